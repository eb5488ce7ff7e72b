//! Where an observer keeps the world live: in its own space, and in those whose contents it is near.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use crate::limits::MAX_COORDINATE;
use crate::world::{Entity, World};

impl World {
    /// An observer's position in each space that comes within `radius` of it.
    pub(crate) fn sightings(&self, observer: &Entity, radius: f64) -> Vec<((SpaceId, EntityId), DVec3)> {
        let spaces = &self.state.spaces;
        let mut found = vec![((observer.space, observer.id), observer.position())];
        let mut looked_from = 0;
        while let Some(&((space, _), position)) = found.get(looked_from) {
            looked_from += 1;
            let sees_out = position.length() + radius > spaces[space].rules.radius;
            let is_near = |&other: &SpaceId| {
                spaces.origin_in(other, space).0.distance(position) < spaces[other].rules.radius + radius
            };
            let neighbours = spaces.neighbours(space).filter(is_near);
            for other in sees_out.then_some(spaces[space].parent).into_iter().chain(neighbours) {
                let there = spaces.relate(observer.space, other).position(observer.position());
                if there.length() < MAX_COORDINATE && found.iter().all(|&((seen, _), _)| seen != other) {
                    found.push(((other, observer.id), there));
                }
            }
        }
        found
    }
}
