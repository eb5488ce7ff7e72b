//! Clusters moving bodies that are near each other, so that one search serves many.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::frames;
use crate::content::Extent;
use crate::physics::MovingBox;
use crate::state::{LiveEntity, Spaces};

/// Metres across the cells that bodies are clustered by.
pub(crate) const CLUSTER_SIZE: f64 = 32.0;

/// Bodies of one space and one cell that share a `key`.
pub(crate) struct Cluster<K> {
    pub space: SpaceId,
    pub key: K,
    /// In order of id.
    pub members: Vec<(EntityId, MovingBox)>,
    pub bounds: MovingBox,
}

/// Bounds on where a body goes in the next two ticks of `seconds`, if it hits nothing.
pub(crate) fn moving_bounds(spaces: &Spaces, live: &LiveEntity, seconds: f64) -> MovingBox {
    let (entity, radius) = (&live.entity, frames::radius_with_interior(spaces, live));
    let swing = (2.0 * seconds * entity.motion.spin.length()).min(2.0) * radius;
    let gain = 2.0 * seconds * (entity.acceleration + spaces[entity.space].config.gravity);
    let wanted = entity.components.character.as_ref().map_or(DVec3::ZERO, |it| it.steering.velocity);
    let velocities = Extent::of([DVec3::ZERO, gain, wanted]).shifted(entity.motion.velocity);
    MovingBox { bounds: frames::extent_with_interior(spaces, entity).grown(swing), velocities }
}

/// The clusters of some bodies, in a fixed order.
pub(crate) fn cluster<'a, K: Copy + Ord>(
    spaces: &Spaces,
    bodies: impl Iterator<Item = (&'a LiveEntity, K)>,
    seconds: f64,
) -> Vec<Cluster<K>> {
    let mut all = Vec::from_iter(bodies.map(|(live, key)| {
        let cell = (live.entity.position() / CLUSTER_SIZE).floor().to_array().map(|index| index as i64);
        ((live.entity.space, key, cell), live.entity.id, live)
    }));
    all.sort_unstable_by_key(|&(key, id, _)| (key, id));
    let clusters = all.chunk_by(|a, b| a.0 == b.0).map(|run| {
        let members = Vec::from_iter(run.iter().map(|&(_, id, live)| (id, moving_bounds(spaces, live, seconds))));
        let ((space, key, _), bounds) = (run[0].0, members.iter().fold(members[0].1, |all, it| all.union(it.1)));
        Cluster { space, key, members, bounds }
    });
    clusters.collect()
}
