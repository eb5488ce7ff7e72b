//! Turns the solver's contacts into the world's set of touching pairs, and into contact and sensor events.

use farfield_shm::wire::EntityId;
use glam::DVec3;

use crate::physics::SignedParts;
use crate::physics::Touch;
use crate::state::{ContactSet, Entities, Event, Pair, Regions};

/// Asks the solver about each pair that may have begun or ceased to touch.
///
/// This runs before motions are read back, while the entities still have the velocities at which they met.
pub(crate) fn emit(events: &mut Vec<Event>, contacts: &mut ContactSet, regions: &mut Regions, entities: &Entities) {
    let mut pairs = std::mem::take(&mut regions.dirty_pairs);
    pairs.sort_unstable();
    pairs.dedup();
    events.extend(pairs.drain(..).filter_map(|pair| update_pair(contacts, regions, entities, pair)));
    regions.dirty_pairs = pairs;
}

/// Brings one pair up to date in `contacts`, and returns the event if that changed it.
fn update_pair(contacts: &mut ContactSet, regions: &Regions, entities: &Entities, (a, b): Pair) -> Option<Event> {
    // Any change beside a dormant body wakes it, so the contacts of one that is still dormant haven't changed.
    if regions.dormant.contains(&a) || regions.dormant.contains(&b) {
        return None;
    }
    let touch = |id, other| regions.all[&regions.members.get(&id)?.region].region.touch(id, other);
    let other_than = |sensor| if sensor == a { b } else { a };
    match touch(a, b).map(|touch| (touch, 1.0)).or_else(|| Some((touch(b, a)?, -1.0))) {
        Some((Touch::Overlap { sensor }, _)) => {
            let sensor = EntityId(sensor);
            let is_new = contacts.insert((a, b), Some(sensor));
            is_new.then(|| Event::SensorEntered { sensor, entity: other_than(sensor) })
        }
        Some((Touch::Contact { point, normal, impulse }, sign)) => contacts.insert((a, b), None).then(|| {
            let velocity = |id| entities.get(id).map_or(DVec3::ZERO, |entity| entity.motion.velocity);
            let normal = normal * sign;
            let speed = (velocity(a) - velocity(b)).dot(normal).positive_part();
            Event::ContactBegan { a, b, point, normal, speed, impulse }
        }),
        None => Some(match contacts.remove((a, b))? {
            Some(sensor) => Event::SensorLeft { sensor, entity: other_than(sensor) },
            None => Event::ContactEnded { a, b },
        }),
    }
}
