//! Applies the fields that differ from place to place, which the solver doesn't know of: point gravity, tides, and the
//! fictitious forces of a space that spins or accelerates. A guest gets the field of its own space, as its frame sees it.
//!
//! Each body is given its mean acceleration over the tick, which gets its velocity right. If it turns out to have hit
//! nothing, its position is then corrected too, so that it keeps to its orbit as a coasting body would.

use std::collections::BTreeSet;

use farfield_shm::coords::{SpaceId, turn};
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::{frames, movement, ship_reactions};
use crate::content::Levels;
use crate::state::{ContactSet, Entities, Globals, Joints, LiveEntity, Regions, Spaces};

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
    contacts: &ContactSet,
    seconds: f64,
) -> Vec<BallisticPrediction> {
    let (mut predictions, reactions) = (Vec::new(), ship_reactions::of_fields(spaces, entities, contacts, regions));
    let hosts: BTreeSet<_> = regions.guests.iter().map(|id| regions.members[id].region).collect();
    for (&region, entry) in
        regions.all.iter_mut().filter(|(_, entry)| entry.region.needs_step() && entry.region.members().len() > 0)
    {
        let (frame, field) = (region.0, spaces.field(region.0));
        if field.is_uniform() && !spaces[frame].is_automatic() && !hosts.contains(&region) {
            entry.region.clear_accelerations();
            continue;
        }
        entry.region.set_accelerations(|id| {
            let live = entities.live_entity(id)?;
            let (is_native, [force, torque]) =
                (live.entity.space == frame, reactions.get(&id).copied().unwrap_or_default());
            let axes = if is_native { DQuat::IDENTITY } else { spaces.relate(live.entity.space, frame).rotation };
            let extra = axes * force / live.kilograms() + wind(spaces, live, frame);
            if !is_native {
                return Some([
                    extra + guest_pull(spaces, entities, live, frame, seconds) - field.gravity,
                    axes * torque,
                ]);
            } else if field.is_uniform() {
                return Some([extra, torque]);
            }
            let (motion, thrust, centre) = (live.entity.motion, live.thrust(), live.centre());
            let [travel, gain] = field.gains(centre, motion.velocity, thrust + extra, seconds);
            predictions.push(BallisticPrediction {
                id,
                centre: centre + travel,
                velocity: motion.velocity + gain,
                tolerance: ROUNDING * (motion.velocity.length() + gain.length() + 1.0),
                precession: turn(field.spin * -seconds) * motion.spin - motion.spin - field.twist * seconds,
            });
            Some([gain / seconds - thrust - field.gravity, torque])
        });
    }
    predictions
}

/// The solver's drag slows a body against its frame. This acceleration makes that a drag against its declared space.
fn wind(spaces: &Spaces, live: &LiveEntity, frame: SpaceId) -> DVec3 {
    let (drag, space) = (live.entity.kind.blueprint.drag, live.entity.space);
    if drag == 0.0 || spaces.declared(space) == frame {
        return DVec3::ZERO;
    }
    let position = spaces.relate(space, spaces.declared(space)).position(live.centre());
    spaces.relate(spaces.declared(space), frame).velocity_at(position, DVec3::ZERO) * drag
}

/// The mean acceleration in `frame` of a body that obeys the field of its own space, with its constant thrust.
fn guest_pull(spaces: &Spaces, entities: &Entities, live: &LiveEntity, frame: SpaceId, seconds: f64) -> DVec3 {
    let (entity, field) = (&live.entity, spaces.field(frame));
    let state_in = |space| {
        let relation = spaces.relate(entity.space, space);
        (
            relation.position(live.centre()),
            relation.velocity_at(live.centre(), entity.motion.velocity),
            relation.rotation,
        )
    };
    let ((position, velocity, axes), home) = (state_in(frame), frames::home_frame(spaces, entities, entity.space));
    let mut own = axes * (entity.acceleration + ship_reactions::artificial_gravity(spaces, entities, entity.space));
    if home != frame {
        let (at_home, velocity_at_home, _) = state_in(home);
        own += spaces.pull_seen_from(home, at_home, velocity_at_home, frame) - field.pull(position, velocity);
    }
    if field.is_uniform() { field.gravity + own } else { field.gains(position, velocity, own, seconds)[1] / seconds }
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
