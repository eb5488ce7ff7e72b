//! Fields that differ from place to place, which the solver knows nothing of.
//!
//! Each body is given its mean pull over the tick, as a force. That gets its velocity right. The
//! position of one that turns out to have met nothing is then put right too, so that it keeps to its
//! orbit as a body on rails would.

use farfield_shm::coords::turn;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use crate::world::World;

/// The share of its speed and its gain by which the solver may round a free body's velocity.
const ROUNDING: f64 = 1e-11;

/// How a body ends the tick if it meets nothing.
pub(super) struct Curve {
    id: EntityId,
    centre: DVec3,
    velocity: DVec3,
    tolerance: f64,
    /// What the space's own turning adds to its spin.
    precession: DVec3,
}

impl World {
    /// Tells each region that is about to step what pulls at its bodies.
    pub(super) fn pull_bodies(&mut self) -> Vec<Curve> {
        let (seconds, mut curves) = (self.tick_seconds(), Vec::new());
        for (&(space, _), territory) in self.regions.all.iter_mut().filter(|(_, it)| it.region.is_restless()) {
            let field = self.state.spaces.field(space);
            if field.is_uniform() {
                territory.region.release();
                continue;
            }
            territory.region.pull(|id| {
                let resident = self.live.resident(id)?;
                let (motion, thrust, centre) = (resident.entity.motion, resident.thrust(), resident.centre());
                let [travel, gain] = field.gains(centre, motion.velocity, thrust, seconds);
                curves.push(Curve {
                    id,
                    centre: centre + travel,
                    velocity: motion.velocity + gain,
                    tolerance: ROUNDING * (motion.velocity.length() + gain.length() + 1.0),
                    precession: turn(field.spin * -seconds) * motion.spin - motion.spin - field.twist * seconds,
                });
                Some(gain / seconds - thrust - field.gravity)
            });
        }
        curves
    }

    /// Puts the bodies that have flown freely at the ends of their curves.
    pub(super) fn finish_curves(&mut self, curves: Vec<Curve>) {
        for Curve { id, centre, velocity, tolerance, precession } in curves {
            let Some(resident) = self.live.resident(id).filter(|it| it.entity.is_movable() && !it.entity.asleep) else {
                continue;
            };
            let mut motion = resident.entity.motion;
            if motion.velocity.distance(velocity) <= tolerance && self.is_untouched(id) {
                let (twirl, arm) =
                    (turn(precession * (self.tick_seconds() / 2.0)), motion.pose.position - resident.centre());
                (motion.pose.position, motion.pose.rotation) = (centre + twirl * arm, twirl * motion.pose.rotation);
                motion.spin += precession;
                self.place(id, Some(motion), false);
                self.regions.pending.entities.insert(id);
            }
        }
    }

    /// Whether nothing presses on a body or holds it.
    pub(in crate::world) fn is_untouched(&self, id: EntityId) -> bool {
        self.touching.of(id).all(|(_, sensor)| sensor.is_some()) && self.state.joints.of(id).next().is_none()
    }

    /// The entities that may have moved in the last tick or since, in order of id.
    pub(in crate::world) fn movers(&self) -> Vec<EntityId> {
        let awake = self.regions.all.values().flat_map(|territory| territory.region.awake());
        let others =
            self.regions.pending.entities.iter().copied().chain(self.live.driven()).chain(self.live.coasting());
        let mut movers: Vec<_> = awake.chain(others).collect();
        movers.sort_unstable();
        movers.dedup();
        movers
    }
}
