//! A seated player's view of their vehicle, and the turning of their input into its controls.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use farfield_shm::coords::{SpaceId, yaw_pitch_of};
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::{driving, flying, hovering};
use crate::content::{Equipment, Landscape, Levels, Medium, SeatMode, VehicleControls};
use crate::physics::SignedParts;
use crate::physics::loads::WheelState;
use crate::state::{Camera, ContactSet, Entities, Entity, FrozenEntities, Globals, Joints, Player, VehicleLayout};
use crate::systems::fluids::Fluids;
use crate::systems::{forces, vehicles};

/// The rates at which a chase view and a view from the seat swing round to the way ahead, per second.
const FOLLOW_RATES: [f64; 2] = [3.0, 9.0];
/// The speed from which they do so in full, in metres a second.
const FOLLOW_SPEED: f64 = 6.0;
/// Radians by which a chase view looks down on a vehicle.
const CHASE_PITCH: f64 = 0.2;

/// The stores that tell what is around a vehicle.
pub(crate) type Environment<'a> = (&'a ContactSet, &'a FrozenEntities, &'a Levels);

/// What a seat's controller knows of its vehicle. Vectors are along the axes of the vehicle's named space.
pub(super) struct Cockpit<'a> {
    pub globals: &'a Globals,
    pub entities: &'a Entities,
    environment: Environment<'a>,
    /// The part that has the seat.
    pub entity: &'a Entity,
    pub layout: Arc<VehicleLayout>,
    pub mode: SeatMode,
    pub controls: VehicleControls,
    pub space: SpaceId,
    pub position: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    /// The acceleration that it would have in free fall.
    pub pull: DVec3,
}

/// The equipment of each part of a vehicle, but for what a `craft` adds.
fn equipment_in<'a>(entities: &'a Entities, layout: &'a VehicleLayout) -> impl Iterator<Item = &'a Equipment> + Clone {
    layout.fitted.iter().filter_map(|part| entities.get(part.id)?.equipment())
}

/// What the buttons do in an entity's seat, if it has one.
fn mode_of(entities: &Entities, layout: &VehicleLayout, entity: &Entity) -> Option<SeatMode> {
    let seat = entity.equipment().and_then(|equipment| equipment.seat);
    if let Some(mode) = seat.and_then(|seat| seat.mode).or(entity.kind.blueprint.craft.map(|_| SeatMode::Hover)) {
        return Some(mode);
    }
    let all = equipment_in(entities, layout);
    let (mut wheels, mut wings) = (all.clone().flat_map(|it| &it.wheels), all.clone().flat_map(|it| &it.wings));
    let (mut main, mut rcs) =
        [false, true].map(|rcs| all.clone().flat_map(|it| &it.thrusters).filter(move |it| it.rcs == rcs)).into();
    seat.map(|_| {
        if wings.clone().any(|wing| wing.elevator > 0.0) {
            SeatMode::Fly
        } else if wheels.clone().any(|it| it.torque > 0.0 || it.steer != 0.0)
            || main.clone().any(|it| it.medium != Medium::Any)
        {
            SeatMode::Drive
        } else if main.next().is_some() {
            SeatMode::Fly
        } else if rcs.next().is_some() {
            SeatMode::Hover
        } else if wheels.next().is_some() || wings.any(|wing| wing.rudder > 0.0) {
            SeatMode::Drive
        } else {
            SeatMode::Passenger
        }
    })
}

impl<'a> Cockpit<'a> {
    /// That of a player who is in a seat.
    pub fn of(
        globals: &'a Globals,
        entities: &'a Entities,
        environment: Environment<'a>,
        player: &Player,
    ) -> Option<Self> {
        let live = entities.live_entity(player.entity?).filter(|live| live.entity.kind.blueprint.has_seat())?;
        let (entity, spaces) = (&live.entity, &globals.spaces);
        let (layout, space) =
            (vehicles::layout_of(entities, &globals.joints, entity.id), spaces.declared(entity.space));
        let there = spaces.relate(entity.space, space);
        let (position, velocity) =
            (there.position(entity.position()), there.velocity_at(live.centre(), entity.motion.velocity));
        Some(Self {
            globals,
            entities,
            environment,
            entity,
            mode: mode_of(entities, &layout, entity)?,
            controls: vehicles::controls_of(entities, &layout).map(|(_, controls)| controls).unwrap_or_default(),
            layout,
            space,
            position,
            rotation: there.rotation * entity.pose().rotation,
            velocity,
            pull: spaces.field(space).pull(position, velocity),
        })
    }

    pub fn equipment(&self) -> impl Iterator<Item = &Equipment> + Clone {
        equipment_in(self.entities, &self.layout)
    }

    /// The wheels that stand on something.
    pub fn grounded_wheels(&self) -> impl Iterator<Item = &WheelState> + Clone {
        let states =
            self.layout.fitted.iter().filter_map(|part| self.entities.get(part.id)?.components.equipment.as_ref());
        states.flat_map(|state| &state.wheels).filter(|wheel| wheel.ground.is_some())
    }

    /// Whether it flies on wings.
    pub fn is_aeroplane(&self) -> bool {
        self.equipment().flat_map(|it| &it.wings).any(|wing| wing.elevator > 0.0)
    }

    /// Its velocity through the air, along its own axes, if it is in any.
    pub fn airspeed(&self) -> Option<DVec3> {
        let (_, frozen, levels) = self.environment;
        let fluids = Fluids::without_boxes(self.globals, self.entities, frozen, levels);
        let air = fluids.around(self.entity, 0.0, self.space, 0.0).air_at(self.position, 0.0)?;
        (!air.is_thin).then(|| self.rotation.inverse() * (self.velocity - air.sample.wind))
    }

    /// Metres between its underside and the land or the sea, if there is any.
    pub fn altitude(&self) -> Option<f64> {
        let DVec3 { x, y, z } = self.position;
        let altitude = match &self.environment.1.procgen(self.space).land.as_ref()?.shape {
            Landscape::Flat(ground) => {
                let sea = ground.terrain().sea.map(|sea| ground.terrain().position.y + sea);
                y - ground.height_at(x, z).into_iter().chain(sea).reduce(f64::max)?
            }
            Landscape::Round(globe) => globe.altitude(self.position),
        };
        Some((altitude + self.entity.local_extent().min.y).positive_part())
    }

    /// Whether it touches anything outside it, with a part, with a wheel or with what is fixed in an interior.
    pub fn is_grounded(&self) -> bool {
        let (entities, members) = (self.entities, self.layout.members.iter().map(|&(id, _)| id));
        let interiors = members.clone().filter_map(|id| self.globals.spaces.attached_to(id));
        let mut own = Vec::from_iter(interiors.flat_map(|space| entities.in_space(space)).chain(members));
        own.sort_unstable();
        let is_structure =
            |&&id: &&EntityId| self.layout.has(id) || entities.get(id).is_some_and(|entity| !entity.is_movable());
        let mut touched = own.iter().filter(is_structure).flat_map(|&id| self.environment.0.of(id));
        self.grounded_wheels().next().is_some()
            || touched.any(|(other, sensor)| sensor.is_none() && own.binary_search(&other).is_err())
    }

    /// The yaw and the pitch that a player's view has after following the vehicle for some `seconds`.
    fn followed_view(&self, player: &Player, seconds: f64) -> Option<(f64, f64)> {
        let is_looking = player.input.axis("look_x") != 0.0 || player.input.axis("look_y") != 0.0;
        let has_heading = self.mode == SeatMode::Drive || (self.mode == SeatMode::Fly && self.is_aeroplane());
        let (yaw, pitch) = yaw_pitch_of(player.horizon.declared.inverse() * self.rotation * DVec3::NEG_Z);
        let (rate, pitch) = match player.camera {
            Camera::FirstPerson => (FOLLOW_RATES[1], pitch),
            _ => (FOLLOW_RATES[0], pitch / 2.0 - CHASE_PITCH),
        };
        let share = -libm::expm1(-rate * (self.velocity.length() / FOLLOW_SPEED).min(1.0) * seconds);
        let yaw = player.yaw + libm::remainder(yaw - player.yaw, TAU) * share;
        (has_heading && !is_looking).then(|| (yaw % TAU, player.pitch + (pitch - player.pitch) * share))
    }
}

/// Sets the controls of each vehicle that a player steers. Of several aboard one, the first who is connected does.
pub(crate) fn apply_seat_controls(
    globals: &mut Globals,
    entities: &mut Entities,
    environment: Environment<'_>,
    seconds: f64,
) {
    globals.players.values_mut().for_each(|player| player.is_flying_manually ^= player.input.was_pressed("assist"));
    let (mut pilots, mut views) = (BTreeMap::<_, ((bool, EntityId), _, _, _)>::new(), Vec::new());
    for player in globals.players.values() {
        let Some(cockpit) = Cockpit::of(globals, entities, environment, player) else { continue };
        views.extend(cockpit.followed_view(player, seconds).map(|view| (player.id, view)));
        let controls = match cockpit.mode {
            SeatMode::Drive => driving::controls(&cockpit, player, seconds),
            SeatMode::Fly => flying::controls(&cockpit, player, seconds),
            SeatMode::Hover => hovering::controls(&cockpit, player, seconds),
            SeatMode::Passenger => continue,
        };
        let (rank, leader) = ((!player.connected, cockpit.entity.id), cockpit.layout.members[0].0);
        if pilots.get(&leader).is_none_or(|&(first, ..)| rank < first) {
            pilots.insert(leader, (rank, cockpit.layout, controls, player.input.was_pressed("stage")));
        }
    }
    for (id, view) in views {
        globals.players.entry(id).and_modify(|player| (player.yaw, player.pitch) = view);
    }
    for ((_, seat), layout, controls, stages) in pilots.into_values() {
        if entities.get(seat).is_some_and(|it| it.kind.blueprint.craft.is_some() && it.acceleration != DVec3::ZERO) {
            // A pilot takes the place of a craft's constant thrust. One that has been set aside refuses.
            let _ = forces::set_acceleration(entities, seat, DVec3::ZERO);
        }
        vehicles::store_controls(entities, &layout, seat, controls);
        // It fails only for an entity that has no equipment, and a seat is some.
        let _ = stages.then(|| vehicles::stage(globals, entities, seat));
    }
}

/// Stops the engines and sets the brakes of the vehicle that a player has left, if they steered it.
pub(super) fn park(entities: &mut Entities, joints: &Joints, id: EntityId) {
    let Some(entity) = entities.get(id).filter(|entity| entity.kind.blueprint.has_seat()) else { return };
    let layout = vehicles::layout_of(entities, joints, id);
    if mode_of(entities, &layout, entity) != Some(SeatMode::Passenger) {
        vehicles::store_controls(entities, &layout, id, VehicleControls::parked());
    }
}

/// A control that has moved toward a `target` by at most a `step`.
pub(super) fn slewed(control: f64, target: f64, step: f64) -> f64 {
    if (target - control).abs() <= step { target } else { control + step.copysign(target - control) }
}
