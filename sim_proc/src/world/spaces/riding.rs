//! Spaces that ride an entity, as a ship's interior rides its hull.
//!
//! What is inside feels the hull's thrust in the tick in which it acts. What can't be known until the
//! hull has stepped, such as a collision, it feels in the next.

use farfield_shm::coords::{GridPosition, Placement, SpaceId, turn};
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::node::{Course, Ride};
use crate::content::Body;
use crate::world::{World, WorldError};

/// An acceleration, in m/s² or rad/s², that is taken for rounding.
const NOISE: f64 = 1e-6;
/// The change in what is felt, in m/s², that wakes what sleeps inside.
const ROUSING: f64 = 0.02;

impl World {
    /// Where an entity's origin is and how that moves, as a space that rides it is placed.
    fn placement_of(&self, id: EntityId) -> Option<Placement> {
        let resident = self.live.resident(id)?;
        let motion = resident.entity.motion;
        Some(Placement {
            origin: GridPosition::default().moved(motion.pose.position, self.settings().cell_size)?,
            rotation: motion.pose.rotation,
            velocity: motion.velocity + motion.spin.cross(motion.pose.position - resident.centre()),
            spin: motion.spin,
        })
    }

    /// Makes the space that rides `hull`, if any does, a child of the space that the hull is about to
    /// be put in.
    pub(in crate::world) fn reparent_rider(&mut self, hull: EntityId, to: SpaceId) -> Result<(), WorldError> {
        let Some(rider) = self.state.spaces.riding(hull).filter(|&rider| self.state.spaces[rider].parent != to) else {
            return Ok(());
        };
        let is_outside = self.state.spaces.lineage(to).all(|around| around != rider);
        WorldError::unless(is_outside, "an entity can't be put inside the space that rides it")?;
        Ok(self.spaces_mut().reparent(rider, to)?)
    }

    /// Brings the space that rides `hull`, if any does, to where that has been put. Nothing in it feels this.
    pub(in crate::world) fn carry_rider(&mut self, hull: EntityId, is_jump: bool) {
        let Some(rider) = self.state.spaces.riding(hull) else { return };
        let Some(placement) = self.placement_of(hull) else { return };
        self.spaces_mut().edit(rider, |node| {
            (node.placement, node.discontinuity) = (placement, node.discontinuity.wrapping_add(is_jump.into()));
        });
    }

    /// Lets the space that rides `hull`, if any does, go on by itself.
    pub(in crate::world) fn release_rider(&mut self, hull: EntityId) {
        let Some(rider) = self.state.spaces.riding(hull) else { return };
        let spaces = &self.state.spaces;
        // One that the engine made may go at any time, so it can't stay the parent.
        let (around, host) = (spaces[rider].parent, spaces.declared(spaces[rider].parent));
        let start = spaces.placed_in_declared(around, spaces[rider].placement);
        let fall = spaces.fall(host, start);
        self.spaces_mut().reparent(rider, host).expect("moving up makes no cycle, and nests no deeper");
        self.spaces_mut().edit(rider, |node| {
            (node.course, node.placement, node.primary) = (Course::Fall(fall), start, (host, fall.gm));
        });
    }

    /// Works out what each riding space will feel in the step to come.
    pub(in crate::world) fn brace_riders(&mut self) {
        self.update_rides(|world, ride, [before, now]| {
            let (seconds, to_own) = (world.tick_seconds(), halfway(now, world.tick_seconds()).inverse());
            let thrust = world.thrust_of(ride.hull) + (now.velocity - before.velocity) / seconds;
            let felt = [to_own * thrust + ride.owed[0], to_own * (now.spin - before.spin) / seconds + ride.owed[1]];
            ride.felt = felt.map(|part| if part.length() < NOISE { DVec3::ZERO } else { part });
        });
        for hull in self.state.spaces.hulls().collect::<Vec<_>>() {
            self.state.spaces.riding(hull).into_iter().for_each(|rider| self.rouse_inside(rider));
        }
    }

    /// Moves each riding space with its hull, and notes what that did beyond what was foreseen.
    pub(in crate::world) fn follow_hulls(&mut self) {
        self.update_rides(|world, ride, [before, now]| {
            let Some(hull) = world.live.get(ride.hull).filter(|hull| hull.coast.is_none()) else {
                ride.owed = [DVec3::ZERO; 2];
                return;
            };
            let (seconds, thrust) = (world.tick_seconds(), world.thrust_of(ride.hull));
            let start = before.origin.metres(world.settings().cell_size);
            let [_, foreseen] = world.state.spaces.field(hull.space).gains(start, before.velocity, thrust, seconds);
            let surprises = [now.velocity - before.velocity - foreseen, now.spin - before.spin];
            ride.owed = surprises.map(|surprise| halfway(before, seconds).inverse() * surprise / seconds);
        });
    }

    /// Brings each riding space to its hull, and has `update` change its ride, given where it was and is.
    fn update_rides(&mut self, update: impl Fn(&Self, &mut Ride, [&Placement; 2])) {
        for hull in self.state.spaces.hulls().collect::<Vec<_>>() {
            let Some((rider, now)) = self.state.spaces.riding(hull).zip(self.placement_of(hull)) else { continue };
            let node = &self.state.spaces[rider];
            let Course::Ride(mut ride) = node.course else { continue };
            update(self, &mut ride, [&node.placement, &now]);
            self.spaces_mut().edit(rider, |node| (node.course, node.placement) = (Course::Ride(ride), now));
        }
    }

    /// What the solver will add to a body's acceleration. Any other body has gained its share already.
    fn thrust_of(&self, id: EntityId) -> DVec3 {
        let dynamic = self.live.resident(id).filter(|it| it.entity.kind.blueprint.body == Body::Dynamic);
        dynamic.map_or(DVec3::ZERO, |resident| resident.thrust())
    }

    /// Wakes all that sleeps in a riding space, if what it feels is no longer what it came to rest under.
    fn rouse_inside(&mut self, rider: SpaceId) {
        let (field, node) = (self.state.spaces.field(rider), &self.state.spaces[rider]);
        let Course::Ride(mut ride) = node.course else { return };
        let felt = [DVec3::X, DVec3::Y, DVec3::Z]
            .map(|axis| field.pull(axis * node.rules.radius, DVec3::ZERO) - field.gravity);
        if felt.iter().zip(ride.at_rest).all(|(now, then)| now.distance(then) < ROUSING) {
            return;
        }
        ride.at_rest = felt;
        self.spaces_mut().edit(rider, |node| node.course = Course::Ride(ride));
        for id in self.live.in_space(rider) {
            if self.live.edit(id, |entity, _| std::mem::take(&mut entity.asleep)) == Some(true) {
                self.regions.pending.entities.insert(id);
            }
        }
    }
}

/// The rotation of something halfway through a tick.
fn halfway(start: &Placement, seconds: f64) -> DQuat {
    turn(start.spin * (seconds / 2.0)) * start.rotation
}
