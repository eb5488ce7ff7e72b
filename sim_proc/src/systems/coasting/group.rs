//! Bodies that coast as one, about their centre of mass.

use farfield_shm::coords::{GridPosition, Orbit, Placement, SpaceId};
use farfield_shm::wire::EntityId;
use glam::{DMat3, DVec3};

use super::approach::{PullBound, shell_of};
use super::attitude::Attitude;
use super::flight::Flight;
use super::thin_air::ThinAir;
use crate::content::{Hold, MassProperties};
use crate::physics::{Motion, Pose};
use crate::state::{Entities, KeplerOrbit, KeplerTrajectory, LiveEntity, PlaceInGroup, Spaces};
use crate::systems::spaces::SpaceUpdate;
use crate::systems::{assemblies, attached_spaces, frames, movement, vehicles};

/// Metres above a planet's highest ground at which a body stops coasting. It starts to coast only twice as high.
pub(super) const CLEARANCE: f64 = 1.0;

/// The rate at which an attitude hold takes away a coasting vehicle's spin, per second.
const HOLD_DAMPING: f64 = 4.0;

pub(super) struct Member {
    pub id: EntityId,
    /// See [`PlaceInGroup::motion`].
    pub place: Motion,
    /// Its constant thrust, along the host's axes.
    acceleration: DVec3,
}

pub(super) struct CoastingGroup {
    /// The declared space that it coasts in.
    pub host: SpaceId,
    /// In order of id. The first is the leader.
    pub members: Vec<Member>,
    /// Of its centre of mass and its axes, in the host.
    pub state: Placement,
    pub flight: Flight,
    attitude: Attitude,
    kilograms: f64,
    /// Metres from its centre of mass to its farthest solid.
    pub radius: f64,
    pub lands_at: Option<f64>,
    /// The greatest speed of anything aboard against its ship.
    pub cargo_speed: f64,
    /// What the motion aboard takes from the velocities of its members, in its own axes.
    recoil: DVec3,
    /// Whether its members have been taken out of the solver.
    pub is_coasting: bool,
    pub is_observed: bool,
    /// Whether its controls make it thrust or turn, which only the solver can follow.
    pub is_under_power: bool,
    /// The attitude that it is told to hold.
    pub hold: Option<Hold>,
}

/// A mass, with the velocity of its centre and its spin.
type MovingMass = (MassProperties, DVec3, DVec3);

impl CoastingGroup {
    /// A group of live entities as they now move. They are in order of id, and in one declared space.
    pub fn of(update: &SpaceUpdate<'_>, ids: &[EntityId]) -> Option<Self> {
        let (spaces, entities) = (&*update.globals.spaces, &*update.entities);
        let all = ids.iter().map(|&id| entities.live_entity(id)).collect::<Option<Vec<_>>>()?;
        let (space, leader) = (all.first()?.entity.space, all[0].entity.motion);
        // All is measured from the leader, in its axes.
        let back = leader.pose.rotation.inverse();
        let mut motions = Vec::from_iter(all.iter().map(|live| {
            let Motion { pose, velocity, spin } = frames::motion_in(spaces, live, space);
            let pose = if live.entity.id == ids[0] { Pose::default() } else { leader.pose.relative(pose) };
            Motion { pose, velocity: back * (velocity - leader.velocity), spin: back * spin }
        }));
        let is_rigid = is_one_assembly(update, ids);
        if is_rigid && all.len() > 1 {
            merge_motions(&all, &mut motions);
        }
        let mut masses = Vec::<MovingMass>::new();
        for (live, motion) in all.iter().zip(&motions) {
            let own = live.mass_properties().placed(motion.pose.position, motion.pose.rotation);
            masses.push((own, motion.velocity, motion.spin));
            masses.extend(cargo_of(spaces, entities, live.entity.id, motion.pose).into_iter().map(
                |(mass, velocity)| {
                    (mass, motion.velocity_at(mass.centre_of_mass, own.centre_of_mass) + velocity, motion.spin)
                },
            ));
        }
        let (whole, velocity, mut spin) = combined(&masses);
        // Welded parts have one spin already, and what floats aboard takes no part in it.
        if is_rigid {
            spin = motions[0].spin;
        }

        let centre = whole.centre_of_mass;
        let origin = GridPosition { offset: leader.pose.to_space(centre), ..GridPosition::default() };
        let rotation = leader.pose.rotation;
        let own =
            Placement { origin, rotation, velocity: leader.velocity + rotation * velocity, spin: rotation * spin };
        let (host, state) = (spaces.declared(space), spaces.placed_in_declared(space, own));
        let places = all.iter().zip(motions).map(|(live, motion)| {
            let pose = Pose { position: motion.pose.position - centre, ..motion.pose };
            let carried = velocity + spin.cross(pose.to_space(live.mass_properties().centre_of_mass));
            (*live, Motion { pose, velocity: motion.velocity - carried, spin: motion.spin - spin })
        });
        let mut group = Self::new(update, host, spaces.fall_of_body(host, state), state, places.collect());
        group.members.iter_mut().for_each(|member| member.place.velocity += group.recoil);
        let surface = Some(update.surface_radius(host)).filter(|&surface| surface > 0.0 && group.flight.is_ballistic());
        let (fall, size) = (group.flight.trajectory, spaces.cell_size());
        group.lands_at = surface.and_then(|surface| fall.reaches(surface + group.radius + CLEARANCE, fall.since, size));
        Some(group)
    }

    /// The group that some entities have been coasting in, unless it has lost a member or its mass has changed.
    pub fn resume(update: &SpaceUpdate<'_>, ids: &[EntityId]) -> Option<Self> {
        let (spaces, entities) = (&*update.globals.spaces, &*update.entities);
        let place = |id: &EntityId| {
            let live = entities.live_entity(*id)?;
            Some((live, live.entity.components.orbit.as_ref()?.place?.motion))
        };
        let places = ids.iter().map(place).collect::<Option<Vec<_>>>()?;
        let (leader, place) = (&places.first()?.0.entity, places[0].1);
        let KeplerOrbit { host, trajectory, lands_at, place: record } = **leader.components.orbit.as_ref()?;
        let relation = spaces.relate(leader.space, host);
        let rotation = (relation.rotation * leader.pose().rotation).normalize();
        let spin = relation.spin_of(leader.motion.spin) - rotation * place.spin;

        let mut group = Self::new(update, host, trajectory, Placement::default(), places);
        group.state = Placement { rotation, spin, ..group.flight.advance(update.now(), spaces.cell_size(), &mut 0)? };
        let is_whole =
            record.is_some_and(|it| it.leader == leader.id && (it.kilograms / group.kilograms - 1.0).abs() < 1e-13);
        is_whole.then_some(Self { lands_at, is_coasting: true, ..group })
    }

    fn new(
        update: &SpaceUpdate<'_>,
        host: SpaceId,
        trajectory: KeplerTrajectory,
        state: Placement,
        places: Vec<(&LiveEntity, Motion)>,
    ) -> Self {
        let (spaces, entities) = (&*update.globals.spaces, &*update.entities);
        let (mut masses, mut members) = (Vec::with_capacity(places.len()), Vec::with_capacity(places.len()));
        let (mut force, mut torque, mut momentum) = (DVec3::ZERO, DVec3::ZERO, DVec3::ZERO);
        let (mut drag, mut spin_drag, mut radius, mut cargo_speed) = (0.0, 0.0, 0.0_f64, 0.0_f64);
        for &(live, place) in &places {
            let (entity, mass) =
                (&live.entity, live.mass_properties().placed(place.pose.position, place.pose.rotation));
            let in_host = |vector| {
                if vector == DVec3::ZERO { vector } else { spaces.relate(entity.space, host).direction(vector) }
            };
            force += in_host(live.thrust()) * mass.mass;
            torque += in_host(entity.components.external_force.as_ref().map_or(DVec3::ZERO, |applied| applied.torque));
            if entity.is_dynamic() {
                drag += entity.kind.blueprint.drag * mass.mass;
                spin_drag += entity.kind.blueprint.spin_drag * mass.mass;
            }
            radius = radius.max(place.pose.position.length() + frames::radius_with_followers(spaces, entities, live));
            for (cargo, velocity) in cargo_of(spaces, entities, entity.id, place.pose) {
                (momentum, cargo_speed) = (momentum + velocity * cargo.mass, cargo_speed.max(velocity.length()));
                masses.push(cargo);
            }
            masses.push(mass);
            members.push(Member { id: entity.id, place, acceleration: in_host(entity.acceleration) });
        }
        let MassProperties { mass: kilograms, inertia, .. } =
            if let [only] = masses[..] { only } else { MassProperties::combined(masses) };
        let inertia = places[0].0.entity.is_dynamic().then_some(inertia);
        let (thrust, drag) = (force / kilograms + spaces[host].config.gravity, drag / kilograms);
        let (orbit, is_thrusting) = (trajectory.orbit(spaces.cell_size()), thrust != DVec3::ZERO || drag != 0.0);
        let air = ThinAir::around(spaces, host, &orbit, is_thrusting, || drag_areas(update, &places) / kilograms);
        let mut equipment = places.iter().filter_map(|(live, _)| live.entity.components.equipment.as_deref());
        let hold = equipment.clone().filter(|state| !state.is_idle).find_map(|state| state.controls?.hold);
        let damping = if hold.is_none_or(|hold| matches!(hold, Hold::Spin(_))) { 0.0 } else { HOLD_DAMPING };
        Self {
            host,
            members,
            state,
            flight: Flight { trajectory, thrust, drag, air },
            attitude: Attitude { inertia, torque, drag: spin_drag / kilograms + damping },
            is_under_power: equipment.any(|state| state.is_under_power()),
            hold,
            kilograms,
            radius,
            lands_at: None,
            cargo_speed,
            recoil: momentum / kilograms,
            is_coasting: false,
            is_observed: places.iter().any(|(live, _)| update.is_observed(live)),
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = EntityId> + Clone {
        self.members.iter().map(|member| member.id)
    }

    /// The greatest speed of a member against the rest.
    pub fn internal_speed(&self) -> f64 {
        let speed = |it: &Member| it.place.velocity.length() + it.place.spin.length() * self.radius;
        self.members.iter().map(speed).fold(0.0, f64::max)
    }

    /// Whether nothing but gravity and the air acts on it.
    pub fn is_passive(&self) -> bool {
        self.flight.is_passive()
            && !self.is_under_power
            && self.attitude.torque == DVec3::ZERO
            && self.members.iter().all(|it| it.acceleration == DVec3::ZERO)
    }

    /// Its present orbit.
    pub fn orbit(&self, spaces: &Spaces) -> Orbit {
        KeplerTrajectory { start: self.state, ..self.flight.trajectory }.orbit(spaces.cell_size())
    }

    /// A bound on what its thrust and its drag add to its acceleration.
    pub fn thrust_bound(&self) -> f64 {
        let thrust = self.flight.thrust.length() + self.flight.air.as_ref().map_or(0.0, |air| air.bound);
        if self.flight.drag == 0.0 { thrust } else { 2.0 * (thrust + self.flight.drag * self.state.velocity.length()) }
    }

    /// A bound on its acceleration, and the least and the greatest distance from its host's origin that it will have.
    pub fn bounds(&self, orbit: &Orbit) -> (PullBound, [f64; 2]) {
        let shell = if self.flight.is_ballistic() { shell_of(orbit) } else { [0.0, f64::INFINITY] };
        (
            PullBound::of_orbit(
                orbit,
                self.thrust_bound() + self.flight.trajectory.bulge_bound(orbit.position.length()),
            ),
            shell,
        )
    }

    /// The motion of its centre of mass and its axes, in any space.
    pub fn motion_in(&self, spaces: &Spaces, space: SpaceId) -> Motion {
        let relation = spaces.tree().relate_cells((self.host, self.state.origin.cell), (space, Default::default()));
        self.motion_in_cell().converted(&relation.expect("both spaces are in the table"), self.state.origin.offset)
    }

    /// The same, from the corner of its cell of the host.
    pub fn motion_in_cell(&self) -> Motion {
        let Placement { origin, rotation, velocity, spin } = self.state;
        Motion { pose: Pose { position: origin.offset, rotation }, velocity, spin }
    }

    /// Moves it on from the time `since` to the present. Returns whether it is still on the grid.
    pub fn advance(&mut self, spaces: &Spaces, since: f64, steps: &mut usize) -> bool {
        let clock = spaces.clock().now;
        self.attitude.advance(&mut self.state, self.flight.trajectory.parent_spin, clock - since);
        let placement = self.flight.advance(clock, spaces.cell_size(), steps);
        placement.map(|it| (self.state.origin, self.state.velocity) = (it.origin, it.velocity)).is_some()
    }

    /// Takes its members out of the solver, or gives them its changed orbit.
    pub fn record_orbit(&mut self, entities: &mut Entities) {
        for Member { id, place: motion, .. } in &self.members {
            let place = Some(PlaceInGroup { leader: self.members[0].id, kilograms: self.kilograms, motion: *motion });
            let orbit =
                KeplerOrbit { host: self.host, trajectory: self.flight.trajectory, lands_at: self.lands_at, place };
            if entities
                .get(*id)
                .is_some_and(|entity| entity.components.orbit.as_deref() != Some(&orbit) && !entity.set_aside)
            {
                entities.edit(*id, |entity| (entity.components.orbit, entity.asleep) = (Some(orbit.into()), false));
            }
        }
        self.is_coasting = true;
    }

    /// Gives its members their present motions.
    pub fn record_motion(&mut self, update: &mut SpaceUpdate<'_>) {
        for &Member { id, place, acceleration } in &self.members {
            let Some(live) = update.entities.live_entity(id) else { continue };
            let (spaces, space) = (&update.globals.spaces, live.entity.space);
            let whole = self.motion_in(spaces, space);
            let (axes, arm) = (whole.pose.rotation, place.pose.to_space(live.mass_properties().centre_of_mass));
            let motion = Motion {
                pose: whole.pose.then(place.pose),
                velocity: whole.velocity + whole.spin.cross(axes * arm) + axes * (place.velocity - self.recoil),
                spin: whole.spin + axes * place.spin,
            };
            if acceleration != DVec3::ZERO && space != self.host {
                let acceleration = spaces.relate(self.host, space).direction(acceleration);
                update.entities.edit(id, |entity| entity.acceleration = acceleration);
            }
            movement::move_to(update.globals, update.entities, update.levels, id, Some(motion));
            attached_spaces::move_to_hull(&mut update.globals.spaces, update.entities, id, false);
        }
        if !self.flight.is_ballistic() {
            self.record_orbit(update.entities);
        }
    }

    /// Gives its members back to the solver.
    pub fn stop(&self, entities: &mut Entities) {
        self.ids().for_each(|id| entities.stop_coasting(id));
    }
}

/// The matrix that takes a direction of motion to the drag area of some members, in their group's axes.
fn drag_areas(update: &SpaceUpdate<'_>, places: &[(&LiveEntity, Motion)]) -> DMat3 {
    let areas = |(live, place): &(&LiveEntity, Motion)| {
        let layout = vehicles::layout_of(update.entities, &update.globals.joints, live.entity.id);
        let is_leader = live.entity.is_dynamic() && layout.members[0].0 == live.entity.id;
        is_leader.then(|| vehicles::hull_of(update.entities, &layout).drag.thin_air_areas(place.pose))
    };
    places.iter().filter_map(areas).sum()
}

/// Whether some entities are one body, or are all welded together.
fn is_one_assembly(update: &SpaceUpdate<'_>, ids: &[EntityId]) -> bool {
    ids.len() == 1 || assemblies::weld_group(update.entities, &update.globals.joints, ids[0]).parts.len() == ids.len()
}

/// Gives the parts of an assembly one motion with the same momenta, unless they have one. A new weld leaves them several.
fn merge_motions(parts: &[&LiveEntity], motions: &mut [Motion]) {
    let moving = |(live, motion): (&&LiveEntity, &Motion)| {
        (live.mass_properties().placed(motion.pose.position, motion.pose.rotation), motion.velocity, motion.spin)
    };
    let masses = Vec::from_iter(parts.iter().zip(&*motions).map(moving));
    let (whole, velocity, spin) = combined(&masses);
    for (motion, (own, ..)) in motions.iter_mut().zip(&masses) {
        let velocity = velocity + spin.cross(own.centre_of_mass - whole.centre_of_mass);
        if !(motion.velocity.abs_diff_eq(velocity, 1e-9) && motion.spin.abs_diff_eq(spin, 1e-9)) {
            (motion.velocity, motion.spin) = (velocity, spin);
        }
    }
}

/// The mass of a whole, the velocity of its centre, and the spin that gives it its angular momentum.
fn combined(masses: &[MovingMass]) -> MovingMass {
    if let [only] = *masses {
        return only;
    }
    let whole = MassProperties::combined(masses.iter().map(|it| it.0));
    let velocity = masses.iter().map(|(own, velocity, _)| velocity * own.mass).sum::<DVec3>() / whole.mass;
    let momentum = |(own, own_velocity, spin): &MovingMass| {
        own.inertia * spin + (own.centre_of_mass - whole.centre_of_mass).cross(own_velocity - velocity) * own.mass
    };
    (whole, velocity, whole.spin_from(masses.iter().map(momentum).sum()))
}

/// The masses that give their momentum to a hull which has this `pose`, each with its velocity against the hull.
fn cargo_of(spaces: &Spaces, entities: &Entities, hull: EntityId, pose: Pose) -> Vec<(MassProperties, DVec3)> {
    let interior_of = |id| spaces.attached_to(id).filter(|&space| spaces[space].config.feels_acceleration);
    let Some(interior) = interior_of(hull) else { return Vec::new() };
    let (mut cargo, mut holds) = (Vec::new(), vec![interior]);
    while let Some(hold) = holds.pop() {
        let aboard = entities.in_space(hold).into_iter().filter_map(|id| entities.live_entity(id));
        for live in aboard.filter(|it| it.entity.is_dynamic() || it.entity.components.character.is_some()) {
            let motion = frames::motion_in(spaces, live, interior);
            let Pose { position, rotation } = pose.then(motion.pose);
            cargo.push((live.mass_properties().placed(position, rotation), pose.rotation * motion.velocity));
            holds.extend(interior_of(live.entity.id));
        }
    }
    cargo
}
