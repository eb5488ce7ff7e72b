//! The physics regions: groups of bodies that each have a solver scene of their own, and the cells that they claim.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::entities::IdMap;
use super::{CellRange, CellRangeMap, ComponentType, Entities, Pair};
use crate::physics::{JointId, Region};

/// A space, and a count of the regions that it has had. What happens in one space thus never decides
/// when another's regions split.
pub(crate) type RegionId = (SpaceId, u64);

/// The solver's side of the world. It can be built again from the entities, though the result
/// won't go on bit for bit as this would have.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Regions {
    pub all: BTreeMap<RegionId, RegionEntry>,
    pub created: BTreeMap<SpaceId, u64>,
    pub claims: CellRangeMap<RegionId>,
    pub members: IdMap<RegionMember>,
    pub dormant: FxHashSet<EntityId>,
    pub joints: BTreeMap<JointId, RegionId>,
    /// Bodies that the solver has taken within reach of other cells.
    pub stale_claims: BTreeSet<EntityId>,
    /// Pairs whose touching must be looked at after the next step.
    #[serde(skip)]
    pub dirty_pairs: Vec<Pair>,
    /// The contacts that the solver has left out since the world was started or opened.
    #[serde(skip)]
    pub left_out: u64,
    /// The joints' loads in the save that the world was opened from, until it has stepped.
    #[serde(skip)]
    pub saved_loads: BTreeMap<JointId, [DVec3; 2]>,
}

/// A region, and the cells that it has claimed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RegionEntry {
    pub region: Region,
    pub claims: BTreeSet<CellRange>,
    /// How many of them its members needed, when it was last looked at.
    pub needed_claims: usize,
    /// Claims whose static colliders it has yet to add.
    pub new_claims: Vec<CellRange>,
    /// Whether it may hold static colliders that have gone or moved.
    pub has_stale_colliders: bool,
    /// Whether it may have come apart, or may hold claims that no member needs.
    pub may_split: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RegionMember {
    pub region: RegionId,
    /// The cells that it could reach, when last looked at.
    pub reach: CellRange,
    /// The entity's count of teleports, when the region was last told.
    pub discontinuity: u16,
}

impl Regions {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn bodies(&self) -> usize {
        self.members.len()
    }

    /// The members that are awake.
    pub fn awake(&self) -> impl Iterator<Item = EntityId> {
        self.all.values().flat_map(|entry| entry.region.awake())
    }

    /// The entities that may have moved in the last tick or since, in order of id.
    pub fn moving_entities(&self, entities: &Entities) -> Vec<EntityId> {
        let others =
            entities.changes.physics.bodies().chain(entities.driven()).chain(entities.with(ComponentType::Orbit));
        let mut moving: Vec<_> = self.awake().chain(others).collect();
        moving.sort_unstable();
        moving.dedup();
        moving
    }

    /// The members that the last step left going faster than `speed`.
    pub fn faster_than(&self, speed: f64) -> impl Iterator<Item = EntityId> {
        self.all.values().flat_map(move |entry| entry.region.faster_than(speed))
    }

    /// The force, and the torque about the anchor, that a joint put on its body over the last tick.
    pub fn joint_load(&self, id: JointId) -> [DVec3; 2] {
        let entry = self.joints.get(&id).and_then(|region| self.all.get(region));
        let load = entry.and_then(|entry| entry.region.joint_load(id));
        load.or_else(|| self.saved_loads.get(&id).copied()).unwrap_or_default()
    }

    /// Forgets a space that is gone for good.
    pub fn forget(&mut self, space: SpaceId) {
        self.created.remove(&space);
    }

    pub fn entry(&mut self, id: RegionId) -> &mut RegionEntry {
        self.all.get_mut(&id).expect("members, joints and claims name only regions that exist")
    }
}
