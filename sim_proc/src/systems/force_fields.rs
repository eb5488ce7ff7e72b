//! Applies the fields that differ from place to place, which the solver doesn't know of: point gravity, tides, and the
//! fictitious forces of a space that spins or accelerates.
//!
//! Each body is given its mean acceleration over the tick, which gets its velocity right. If it turns out to have hit
//! nothing, its position is then corrected too, so that it keeps to its orbit as a coasting body would.

use farfield_shm::coords::turn;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::movement;
use crate::content::Levels;
use crate::state::{ContactSet, Entities, Globals, Joints, Regions, Spaces};

/// The relative error by which the solver may round a free body's velocity.
const ROUNDING: f64 = 1e-11;

/// How a body ends the tick if it hits nothing.
pub(crate) struct BallisticPrediction {
    id: EntityId,
    centre: DVec3,
    velocity: DVec3,
    tolerance: f64,
    /// What the space's own rotation adds to its angular velocity.
    precession: DVec3,
}

/// Gives each region that is about to step the acceleration of each of its bodies.
pub(crate) fn apply(
    regions: &mut Regions,
    spaces: &Spaces,
    entities: &Entities,
    seconds: f64,
) -> Vec<BallisticPrediction> {
    let mut predictions = Vec::new();
    for (&(space, _), entry) in regions.all.iter_mut().filter(|(_, entry)| entry.region.needs_step()) {
        let field = spaces.field(space);
        if field.is_uniform() {
            entry.region.clear_accelerations();
            continue;
        }
        entry.region.set_accelerations(|id| {
            let live = entities.live_entity(id)?;
            let (motion, thrust, centre) = (live.entity.motion, live.thrust(), live.centre());
            let [travel, gain] = field.gains(centre, motion.velocity, thrust, seconds);
            predictions.push(BallisticPrediction {
                id,
                centre: centre + travel,
                velocity: motion.velocity + gain,
                tolerance: ROUNDING * (motion.velocity.length() + gain.length() + 1.0),
                precession: turn(field.spin * -seconds) * motion.spin - motion.spin - field.twist * seconds,
            });
            Some(gain / seconds - thrust - field.gravity)
        });
    }
    predictions
}

/// Moves the bodies that have flown freely to where they were predicted to be.
pub(crate) fn correct_free_bodies(
    globals: &mut Globals,
    entities: &mut Entities,
    levels: &Levels,
    contacts: &ContactSet,
    predictions: Vec<BallisticPrediction>,
    seconds: f64,
) {
    for BallisticPrediction { id, centre, velocity, tolerance, precession } in predictions {
        let Some(live) = entities.live_entity(id).filter(|it| it.entity.is_movable() && !it.entity.asleep) else {
            continue;
        };
        let mut motion = live.entity.motion;
        if motion.velocity.distance(velocity) <= tolerance && is_free(contacts, &globals.joints, id) {
            let (rotation, arm) = (turn(precession * (seconds / 2.0)), motion.pose.position - live.centre());
            (motion.pose.position, motion.pose.rotation) = (centre + rotation * arm, rotation * motion.pose.rotation);
            motion.spin += precession;
            movement::move_to(globals, entities, levels, id, Some(motion));
        }
    }
}

/// Whether a body has neither a contact nor a joint.
pub(crate) fn is_free(contacts: &ContactSet, joints: &Joints, id: EntityId) -> bool {
    !contacts.is_supported(id) && !joints.has_any(id)
}
