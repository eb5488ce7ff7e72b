//! Turns the solver's contacts into the world's set of touching pairs, and into contact and sensor events.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::entity_lookup;
use crate::physics::{SignedParts, Touch};
use crate::state::{ContactSet, Entities, Event, FrozenEntities, Globals, Halt, Pair, Regions, Spaces};

/// The events whose points and normals are still in a frame: each one's index, with that frame.
pub(crate) type EventFrames = Vec<(usize, SpaceId)>;

/// Asks the solver about each pair that may have begun or ceased to touch.
///
/// This runs before motions are read back, while the entities still have the velocities at which they met.
pub(crate) fn emit(
    globals: &mut Globals,
    contacts: &mut ContactSet,
    regions: &mut Regions,
    entities: &Entities,
    frozen: &FrozenEntities,
) -> EventFrames {
    let (mut pairs, mut frames) = (std::mem::take(&mut regions.dirty_pairs), Vec::new());
    pairs.sort_unstable();
    pairs.dedup();
    for (mut event, frame) in
        pairs.drain(..).filter_map(|pair| update_pair(contacts, regions, (entities, frozen), pair))
    {
        if let Event::ContactBegan { a, b, point, normal, ref mut speed, .. } = event {
            let velocity = |id| velocity_in(&globals.spaces, entities, frozen, id, frame, point);
            *speed = (velocity(a) - velocity(b)).dot(normal).positive_part();
            frames.push((globals.events.len(), frame));
        }
        globals.events.push(event);
    }
    regions.dirty_pairs = pairs;
    frames
}

/// The velocity of an entity, with that of its space at `point` of `frame`.
fn velocity_in(
    spaces: &Spaces,
    entities: &Entities,
    frozen: &FrozenEntities,
    id: EntityId,
    frame: SpaceId,
    point: DVec3,
) -> DVec3 {
    let live = entities.get(id);
    let velocity = live.map_or(DVec3::ZERO, |entity| entity.motion.velocity);
    // What the solver has just touched has been read, so the search can't fail.
    let space =
        live.or_else(|| spaces.is_divided().then(|| frozen.find(id).ok()?)?).map_or(frame, |entity| entity.space);
    if space == frame {
        velocity
    } else {
        spaces.relate(space, frame).velocity_at(spaces.relate(frame, space).position(point), velocity)
    }
}

/// Brings one pair up to date in `contacts`. If that changed it, returns the event and the frame of its vectors.
fn update_pair(
    contacts: &mut ContactSet,
    regions: &Regions,
    (entities, frozen): (&Entities, &FrozenEntities),
    (a, b): Pair,
) -> Option<(Event, SpaceId)> {
    // Any change beside a dormant body wakes it, so the contacts of one that is still dormant haven't changed. Nor have
    // those of a body that coasts, unless the other has gone.
    let coasts = |id| entities.get(id).is_some_and(|entity| entity.components.orbit.is_some());
    let exists = |id| entities.get(id).is_some() || frozen.holder_of(id).is_some();
    if regions.dormant.contains(&a)
        || regions.dormant.contains(&b)
        || (coasts(a) && exists(b))
        || (coasts(b) && exists(a))
    {
        return None;
    }
    let touch = |region, (id, other), sign| Some((regions.all[&region].region.touch(id, other)?, sign, region));
    let mut around = [a, b].into_iter().filter_map(|id| regions.region_of(id));
    let other_than = |sensor| if sensor == a { b } else { a };
    match around.find_map(|region| touch(region, (a, b), 1.0).or_else(|| touch(region, (b, a), -1.0))) {
        Some((Touch::Overlap { sensor }, _, (frame, _))) => {
            let sensor = EntityId(sensor);
            let is_new = contacts.insert((a, b), Some(sensor));
            is_new.then(|| (Event::SensorEntered { sensor, entity: other_than(sensor) }, frame))
        }
        Some((Touch::Contact { point, normal, impulse }, sign, (frame, _))) => {
            let event = Event::ContactBegan { a, b, point, normal: normal * sign, speed: 0.0, impulse };
            contacts.insert((a, b), None).then_some((event, frame))
        }
        None => Some(match contacts.remove((a, b))? {
            Some(sensor) => (Event::SensorLeft { sensor, entity: other_than(sensor) }, SpaceId::ROOT),
            None => (Event::ContactEnded { a, b }, SpaceId::ROOT),
        }),
    }
}

/// Converts each contact's point and normal to the space that its second entity is shown in, once the tick has moved
/// everything.
pub(crate) fn convert_from_frames(
    globals: &mut Globals,
    entities: &Entities,
    frozen: &FrozenEntities,
    frames: EventFrames,
) -> Result<(), Halt> {
    let Globals { spaces, events, .. } = globals;
    for (index, frame) in frames.into_iter().filter(|_| spaces.is_divided()) {
        let Event::ContactBegan { b, point, normal, .. } = &mut events[index] else { continue };
        let space = entity_lookup::anywhere(entities, frozen, *b)?.map(|entity| spaces.shown(entity.space));
        if let Some(relation) = space.filter(|&space| space != frame).map(|space| spaces.relate(frame, space)) {
            (*point, *normal) = (relation.position(*point), relation.direction(*normal));
        }
    }
    Ok(())
}
