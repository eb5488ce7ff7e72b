//! A rigid body that air, water or equipment acts on, through the steps of one tick.

use farfield_shm::coords::{Relation, SpaceId, turn};
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::actuators::{Effort, Situation, WorkingPart};
use super::attitude_hold::{self, Reference};
use super::layout::{equipment_of, hull_of, layout_of};
use super::{controls, wheels};
use crate::content::{Hold, Parachute, VehicleControls};
use crate::physics::loads::{LoadSum, MidStep, add_point_drag};
use crate::physics::{Load, PartId, Pose, SignedParts, StepView};
use crate::state::{Canopy, Entities, EquipmentState, Event, Globals};
use crate::systems::fluids::{Fluids, Hull, Surroundings};
use crate::systems::{assemblies, frames};

/// The greatest rate at which a hold turns a vehicle that is no `craft`, in degrees a second.
const HOLD_RATE: f64 = 60.0;
/// Metres a second through the air below which a parachute hangs limp.
const LIMP: f64 = 1.0;

pub(crate) struct LoadedBody<'a> {
    /// Its first member.
    pub leader: EntityId,
    surroundings: Surroundings<'a>,
    /// Absent if it has nothing around it.
    hull: Option<Hull<'a>>,
    parts: Vec<WorkingPart<'a>>,
    /// The kilograms of fuel that each feed started the tick with, and has left.
    fuel: [Vec<f64>; 2],
    /// The hull that carries the air and the water around it, and takes their reaction.
    ship: Option<EntityId>,
    /// The entities that its wheels pass through.
    ignores: Vec<EntityId>,
    /// Converts from its named space to its frame.
    space: Relation,
    /// The angular velocity of that space against the stars.
    space_spin: DVec3,
    max_rate: f64,
    has_acted: bool,
}

/// The state that a tick leaves an entity's equipment in.
pub(crate) struct EquipmentUpdate(EntityId, EquipmentState);

impl<'a> LoadedBody<'a> {
    /// The body that an entity is a part of, in a tick of some `seconds`, unless nothing acts on it.
    pub fn of(fluids: &Fluids<'a>, id: EntityId, frame: SpaceId, seconds: f64) -> Option<Self> {
        let (Globals { spaces, joints, .. }, entities) = (fluids.globals, fluids.entities);
        let entity = entities.get(id).filter(|entity| entity.is_dynamic())?;
        let may_be_wet = fluids.may_reach(entity.space);
        if !(may_be_wet || entity.is_fitted() || assemblies::has_weld(joints, id)) {
            return None;
        }
        let layout = layout_of(entities, joints, id);
        let leader = entities.get(layout.members[0].0)?;
        let hull = may_be_wet.then(|| hull_of(entities, &layout));
        let reach = hull.as_ref().map(|hull| hull.drag.bounds().farthest());
        let surroundings = reach.map(|reach| fluids.around(leader, reach, frame, seconds)).unwrap_or_default();
        let (mut parts, mut fuel, mut max_rate) =
            (Vec::with_capacity(layout.fitted.len()), vec![0.0; layout.feeds], HOLD_RATE);
        for (part, live) in layout.fitted.iter().filter_map(|part| Some((part, entities.live_entity(part.id)?))) {
            let (state, craft) = (
                live.entity.components.equipment.as_deref().cloned().unwrap_or_default(),
                live.entity.kind.blueprint.craft,
            );
            (fuel[part.feed], max_rate) = (fuel[part.feed] + state.fuel, craft.map_or(max_rate, |craft| craft.turn));
            let (equipment, layers) = (equipment_of(live), live.entity.layers());
            parts.push(WorkingPart {
                id: part.id,
                equipment,
                state,
                feed: part.feed,
                is_craft: craft.is_some(),
                layers,
            });
        }
        let outermost = spaces.fluid_lineage(entity.space).last().filter(|_| !surroundings.is_empty());
        let ship = outermost.and_then(|space| frames::coupled_hull(spaces, entities, space));
        let named = spaces.declared(entity.space);
        (!parts.is_empty() || !surroundings.is_empty()).then(|| Self {
            leader: leader.id,
            ship: ship.map(|hull| hull.entity.id),
            hull: hull.filter(|_| !surroundings.is_empty()),
            surroundings,
            parts,
            fuel: [fuel.clone(), fuel],
            ignores: frames::ignored(spaces, entities, entity.space, None).collect(),
            space: spaces.relate(named, frame),
            space_spin: spaces.field(named).spin,
            max_rate: max_rate.to_radians(),
            has_acted: false,
        })
    }

    pub fn has_wheels(&self) -> bool {
        self.parts.iter().any(|part| !part.equipment.wheels.is_empty())
    }

    /// Adds its loads in a step of some `seconds`, which starts when others have `passed`.
    pub fn add_loads(&mut self, view: StepView<'_>, times: [f64; 2], loads: &mut Vec<Load>) {
        let Some(root) = view.part_of(self.leader) else { return };
        let (first, mut from_fluid) = (loads.len(), [DVec3::ZERO; 2]);
        self.add_own_loads((view, root), times, loads, &mut from_fluid);
        let ship = self.ship.and_then(|ship| view.part_of(ship));
        if let Some((ship, own)) = ship.zip(loads.get_mut(first)) {
            // The ship feels the weight of what floats aboard, asleep or not.
            (own.reacts_on, own.keeps_awake) = (Some(ship), own.is_support);
            let reaction = LoadSum { force: -from_fluid[0], torque: -from_fluid[1], ..LoadSum::ZERO };
            loads.push(reaction.on(ship, &view.body_of(root)));
        }
    }

    /// Also sums the force and the torque that come `from_fluid`.
    fn add_own_loads(
        &mut self,
        (view, root): (StepView<'_>, PartId),
        [passed, seconds]: [f64; 2],
        loads: &mut Vec<Load>,
        from_fluid: &mut [DVec3; 2],
    ) {
        let mut count = |[force, torque]: [DVec3; 2]| *from_fluid = [from_fluid[0] + force, from_fluid[1] + torque];
        let (body, now, first) = (MidStep::of(view.body_of(root), seconds), passed + seconds / 2.0, loads.len());
        let air = self.surroundings.air_at(body.centre, now);
        let waters = Vec::from_iter(self.surroundings.waters_from(body.centre, now));
        if let Some(hull) = &self.hull {
            let immersion = hull.immerse(&body, body.place(view.place_in_body(root)), air, &waters);
            let (delay, is_support) = (immersion.delay, immersion.share > 0.0);
            loads.push(Load { is_shared: true, delay, is_support, ..immersion.sum.on(root, &body.start) });
            let buoyed = immersion
                .parts
                .into_iter()
                .filter_map(|(index, sum)| Some((view.part_of(hull.parts[index].0.id)?, sum)));
            loads.extend(buoyed.map(|(part, sum)| sum.on(part, &body.start)));
            loads[first..].iter().for_each(|load| count([load.force, load.torque]));
        }
        let place =
            |part: &WorkingPart<'_>| view.part_of(part.id).map(|part| (part, body.place(view.place_in_body(part))));
        let Some(places) = self.parts.iter().map(place).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()) else {
            return;
        };
        let held =
            self.parts.iter().zip(&places).find_map(|(part, place)| Some((part.state.controls?, place.1.rotation)));
        let (controls, axes) = held.unwrap_or((VehicleControls::default(), DQuat::IDENTITY));
        let space_axes = turn(self.space.spin * now) * self.space.rotation;
        let situation =
            Situation { body, places, air, waters: &waters, controls, axes, space_axes, fuel: &self.fuel[1] };

        let mut other: DVec3 = loads[first..].iter().map(|load| load.torque).sum();
        if self.parts.iter().any(|part| !part.equipment.wheels.is_empty()) {
            let fluid_force = loads[first..].iter().map(|load| load.force).sum();
            other += wheels::roll_all(view, &situation, &mut self.parts, &self.ignores, fluid_force, loads);
        }
        for (part, &(solver_part, place)) in self.parts.iter_mut().zip(&situation.places) {
            let sum = part.equipment.parachute.and_then(|it| trail(&situation, (it, place), &mut part.state.canopy));
            if let Some(sum) = sum {
                other += sum.torque;
                count([sum.force, sum.torque]);
                loads.push(sum.on(solver_part, &body.start));
            }
        }
        if self.parts.iter().all(|it| {
            it.equipment.thrusters.is_empty() && it.equipment.wings.is_empty() && it.equipment.reaction_wheel.is_none()
        }) {
            return;
        }
        let command = attitude_hold::command(&situation, &self.parts, self.reference(&situation), other);
        let (efforts, places) = (situation.efforts(&self.parts, command), situation.places);
        let steers = controls.hold.is_some_and(|hold| hold != Hold::Still);
        let mut spent = self.fuel[0].iter().zip(&self.fuel[1]).map(|(start, left)| start - left).sum::<f64>();
        for ((part, (solver_part, _)), Effort { sum, from_fluid, thrust, burnt, torque }) in
            self.parts.iter_mut().zip(places).zip(efforts)
        {
            self.fuel[1][part.feed] = (self.fuel[1][part.feed] - burnt).positive_part();
            (part.state.thrust, part.state.stored_momentum) = (thrust, part.state.stored_momentum - torque * seconds);
            count(from_fluid);
            self.has_acted |= thrust > 0.0 || torque != DVec3::ZERO;
            let spent = std::mem::take(&mut spent) + burnt / 2.0;
            loads.push(Load { spent, keeps_awake: steers || thrust > 0.0, ..sum.on(solver_part, &body.start) });
        }
    }

    fn reference(&self, Situation { body, air, .. }: &Situation<'_>) -> Reference {
        let position = self.space.rotation.inverse() * (body.centre - self.space.translation);
        let at_rest = match air.filter(|air| !air.is_thin) {
            Some(air) => air.sample.wind,
            None => self.space.velocity_at(position, -self.space_spin.cross(position)),
        };
        Reference { spin: self.space.spin, prograde: body.velocity - at_rest, max_rate: self.max_rate }
    }

    /// The states that the tick leaves its equipment in. Tanks that share a feed drain in proportion.
    pub fn finish(self) -> impl Iterator<Item = EquipmentUpdate> {
        let Self { parts, fuel: [start, left], has_acted, .. } = self;
        parts.into_iter().map(move |WorkingPart { id, mut state, feed, .. }| {
            state.fuel *= if left[feed] < start[feed] { left[feed] / start[feed] } else { 1.0 };
            state.is_idle = state.controls.is_some() && !has_acted;
            EquipmentUpdate(id, state)
        })
    }
}

/// Opens a parachute further, and returns its drag.
fn trail(situation: &Situation<'_>, (parachute, place): (Parachute, Pose), canopy: &mut Canopy) -> Option<LoadSum> {
    let (body, arm) = (&situation.body, place.to_space(parachute.position));
    let flow = situation.flow_at(arm);
    let velocity = body.velocity_at(arm) - flow.velocity;
    let is_due = situation
        .air
        .zip(parachute.open_below)
        .is_some_and(|(air, height)| air.height < height && velocity.dot(air.up) < -LIMP);
    let width = match *canopy {
        Canopy::Packed if is_due => 0.0,
        Canopy::Out(width, _) => width,
        _ => return None,
    };
    // It collapses on water, and opens only in air.
    let is_filled = flow.density > 0.0 && !situation.waters.iter().any(|water| water.covers(arm));
    let width = if is_filled { (width + body.seconds / parachute.seconds).min(1.0) } else { width };
    let streams = is_filled && velocity.length() > LIMP;
    *canopy = Canopy::Out(width, if streams { place.rotation.inverse() * -velocity.normalize() } else { DVec3::ZERO });
    let mut sum = LoadSum::ZERO;
    add_point_drag(&mut sum, body, (parachute.drag_area * width * width, arm), flow);
    is_filled.then_some(sum)
}

/// Records what the step did to equipment, with its events.
pub(crate) fn record_equipment(globals: &mut Globals, entities: &mut Entities, updates: Vec<EquipmentUpdate>) {
    for EquipmentUpdate(entity, after) in updates {
        let before = entities.get(entity).and_then(|entity| entity.components.equipment.as_deref());
        let Some(before) = before.filter(|&before| *before != after) else { continue };
        let (has_burnt, has_opened) =
            (after.fuel != before.fuel, before.canopy == Canopy::Packed && after.canopy != Canopy::Packed);
        globals.events.extend((has_burnt && after.fuel == 0.0).then_some(Event::TankEmptied { entity }));
        globals.events.extend(has_opened.then_some(Event::ParachuteOpened { entity }));
        controls::edit(entities, entity, |state| *state = after);
        if has_burnt {
            controls::weigh(entities, entity);
        }
    }
}
