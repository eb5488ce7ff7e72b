//! Records where entities have moved to, moves those that the solver doesn't, and enforces the kill plane.

use farfield_shm::wire::EntityId;
use glam::DVec3;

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

/// Adds their thrust to the velocities of kinematic bodies, and of entities that have no body.
pub(crate) fn accelerate_driven(globals: &mut Globals, entities: &mut Entities, levels: &Levels, seconds: f64) {
    for id in Vec::from_iter(entities.driven()) {
        let is_thrust = |it: &&Entity| {
            matches!(it.kind.blueprint.body, Body::Kinematic | Body::None) && it.acceleration != DVec3::ZERO
        };
        let Some(entity) = entities.get(id).filter(is_thrust) else { continue };
        let motion = Motion { velocity: entity.motion.velocity + entity.acceleration * seconds, ..entity.motion };
        move_to(globals, entities, levels, id, Some(motion));
    }
}

/// Moves the entities that have no body, which have already been [accelerated](accelerate_driven). They move when the
/// solver's bodies do, since a space may ride one.
pub(crate) fn move_bodiless(globals: &mut Globals, entities: &mut Entities, levels: &Levels, seconds: f64) {
    for id in Vec::from_iter(entities.driven()) {
        let Some(entity) = entities.get(id).filter(|entity| entity.kind.blueprint.body == Body::None) else { continue };
        let mut motion = entity.motion.extrapolated(DVec3::ZERO, seconds);
        motion.pose.position -= entity.acceleration * (seconds * seconds / 2.0);
        globals.lower_kill_plane(entity.space, motion.pose.position);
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
