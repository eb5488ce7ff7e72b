//! The stores that bringing the regions up to date uses.

use std::collections::BTreeSet;

use crate::physics::JointId;
use crate::state::{ContactSet, Entities, FrozenEntities, Globals, Regions, WorldConfig};

pub(crate) struct RegionSync<'a> {
    pub config: &'a WorldConfig,
    pub globals: &'a Globals,
    pub contacts: &'a ContactSet,
    pub frozen: &'a FrozenEntities,
    /// Its change log is read, and dormant bodies are woken.
    pub entities: &'a mut Entities,
    pub regions: &'a mut Regions,
    /// The joints that must be made again before the step. It starts empty.
    pub dirty_joints: BTreeSet<JointId>,
}
