//! Records where entities have moved to, moves those that the solver doesn't, and enforces the kill plane.

use farfield_shm::wire::EntityId;
use glam::DQuat;

use super::sector_effects;
use crate::content::{Body, Levels};
use crate::limits::{MAX_COORDINATE, MAX_FALL};
use crate::physics::Motion;
use crate::state::{Entities, Entity, Event, Globals, MotionSource, Spaces};

/// Records an entity's motion and follows it through rooms. Without a valid motion, the entity is set aside.
pub(crate) fn record(
    globals: &mut Globals,
    entities: &mut Entities,
    levels: &Levels,
    id: EntityId,
    motion: Option<Motion>,
    (asleep, source): (bool, MotionSource),
) {
    let Some(entity) = entities.get(id) else { return };
    let before = entity.position();
    let Some(motion) = motion.filter(|motion| is_valid(&globals.spaces, entity, motion)) else {
        return set_aside(&mut globals.events, entities, id);
    };
    entities.set_motion(id, &motion, asleep, source);
    if !levels.is_empty() {
        sector_effects::after_move(globals, entities, levels, id, before);
    }
}

/// As [`record`], for a motion that some system other than the solver has worked out.
pub(crate) fn move_to(
    globals: &mut Globals,
    entities: &mut Entities,
    levels: &Levels,
    id: EntityId,
    motion: Option<Motion>,
) {
    record(globals, entities, levels, id, motion, (false, MotionSource::Other));
}

/// Whether a motion is finite, within the coordinate range and above the kill plane.
pub(crate) fn is_valid(spaces: &Spaces, entity: &Entity, motion: &Motion) -> bool {
    let (space, position) = (&spaces[entity.space], motion.pose.position);
    motion.is_finite()
        && position.abs().max_element() <= MAX_COORDINATE
        && space.depth_of(position) <= space.max_spawn_depth + MAX_FALL
}

/// Integrates what the solver doesn't: the motion of entities that have no body, and the thrust of kinematic ones.
pub(crate) fn integrate_driven(globals: &mut Globals, entities: &mut Entities, levels: &Levels, seconds: f64) {
    for id in Vec::from_iter(entities.driven()) {
        let Some(entity) = entities.get(id) else { continue };
        let (mut motion, gain) = (entity.motion, entity.acceleration * seconds);
        match entity.kind.blueprint.body {
            Body::Kinematic => {}
            Body::None => {
                motion.pose.position += (motion.velocity + gain / 2.0) * seconds;
                motion.pose.rotation =
                    (DQuat::from_scaled_axis(motion.spin * seconds) * motion.pose.rotation).normalize();
                globals.lower_kill_plane(entity.space, motion.pose.position);
            }
            _ => continue,
        }
        motion.velocity += gain;
        move_to(globals, entities, levels, id, Some(motion));
    }
}

/// Stops an entity and takes it out of the simulation, until it is teleported.
fn set_aside(events: &mut Vec<Event>, entities: &mut Entities, id: EntityId) {
    let is_new = entities.edit(id, |entity| {
        entity.motion = Motion { pose: entity.pose(), ..Motion::default() };
        (entity.components.external_force, entity.components.orbit) = (None, None);
        !std::mem::replace(&mut entity.set_aside, true)
    });
    events.extend((is_new == Some(true)).then_some(Event::SetAside { entity: id }));
}
