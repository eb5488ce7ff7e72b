//! What every component must say about itself.

use farfield_shm::coords::Relation;
use glam::DQuat;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::content::Levels;
use crate::state::error::WorldError;
use crate::state::spaces::Spaces;

/// An optional part of an entity's state.
pub(crate) trait Component: Clone + Serialize {
    /// Returns its part of the state hash. This goes through `Serialize`, so reordering its fields changes hashes.
    fn digest(&self) -> u64 {
        xxh3_64(&postcard::to_stdvec(self).expect("a component is plain data"))
    }

    /// Returns the component as it reads in the space that its entity has moved to, or `None` to remove it.
    fn change_space(self, change: &SpaceChange) -> Option<Self>;

    /// Checks a component that comes from a save. It must accept every value that a world can reach.
    fn validate(&self, context: &ComponentContext<'_>) -> Result<(), WorldError>;
}

/// An entity's transfer from one space to another.
pub(crate) struct SpaceChange {
    /// Converts from the old space's coordinates to the new one's.
    pub relation: Relation,
    /// Whether both spaces belong to the same declared space, as an automatic space and its parent do.
    pub keeps_declared_space: bool,
    /// Converts from the axes of the old space's declared space to those of the new one's.
    pub declared_rotation: DQuat,
}

/// The things that a saved component may refer to.
pub(crate) struct ComponentContext<'a> {
    pub spaces: &'a Spaces,
    pub levels: &'a Levels,
}
