//! A set of entities that welds join into one rigid body.

use farfield_shm::wire::EntityId;

use crate::physics::{JointId, Pose};

/// An entity, and the dynamic entities that are welded to it directly or through other dynamic ones.
#[derive(Debug)]
pub(crate) struct WeldGroup {
    /// In order of id, each with its pose in the axes of the entity that the search began at.
    pub parts: Vec<(EntityId, Pose)>,
    /// The welds that hold the group to the space, or to an entity that isn't dynamic.
    pub anchors: Vec<JointId>,
    /// The digest of the joint table when the group was found.
    pub joints_digest: u64,
}

impl WeldGroup {
    pub fn contains(&self, id: EntityId) -> bool {
        self.parts.binary_search_by_key(&id, |part| part.0).is_ok()
    }
}
