//! The physics regions: groups of bodies that each have a solver scene of their own, and the cells that they claim.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::entities::IdMap;
use super::{CellRange, CellRangeMap, ComponentType, Entities, Pair, Spaces};
use crate::physics::{JointId, Region};

/// The region's frame, which is the space that it has its coordinates in, and a count of the regions that this has had.
/// What happens in one space thus never decides when another's regions split.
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
    /// The joints that were lost with the hulls that carried their anchors, and must be made again.
    pub unanchored_joints: BTreeSet<JointId>,
    /// The guests: members that are in another space than their region's.
    pub guests: BTreeSet<EntityId>,
    /// For each attached space, how its hull was simulated when the regions were last brought up to date.
    pub ships: BTreeMap<SpaceId, ShipState>,
    /// The fixed entities whose colliders a hull carries, each with that hull.
    pub carried: BTreeMap<EntityId, EntityId>,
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
    /// The frame that it would be in by itself. Its region has another while it is near a body of that one.
    pub home_frame: SpaceId,
    /// The cells of its region's frame that it could reach, when last looked at.
    pub reach: CellRange,
    /// The entity's count of teleports, when the region was last told.
    pub discontinuity: u16,
}

/// What decides the frames of the bodies aboard a ship, and their places in those frames.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ShipState {
    pub home_frame: SpaceId,
    pub is_hull_simulated: bool,
    pub discontinuity: u16,
}

impl Regions {
    /// The region of a member, or of the hull that carries a fixed entity's collider.
    pub fn region_of(&self, id: EntityId) -> Option<RegionId> {
        self.members.get(&id).or_else(|| self.members.get(self.carried.get(&id)?)).map(|member| member.region)
    }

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
        // A guest that is at rest in its region's frame may be moving in its own space.
        let guests = self.guests.iter().copied().filter(|&id| entities.get(id).is_some_and(|entity| !entity.asleep));
        let mut moving: Vec<_> = self.awake().chain(others).chain(guests).collect();
        moving.sort_unstable();
        moving.dedup();
        moving
    }

    /// The members that the last step left going faster than `speed`.
    pub fn faster_than(&self, speed: f64) -> impl Iterator<Item = EntityId> {
        self.all.values().flat_map(move |entry| entry.region.faster_than(speed))
    }

    /// The force, and the torque about the anchor, that a joint put on its body over the last tick. They are along the
    /// axes of `space`, which the body is in.
    pub fn joint_load(&self, id: JointId, spaces: &Spaces, space: SpaceId) -> [DVec3; 2] {
        let solved = self.joints.get(&id).and_then(|region| {
            let load = self.all.get(region)?.region.joint_load(id)?;
            let relation = spaces.tree().relate(region.0, space).filter(|_| region.0 != space);
            Some(relation.map_or(load, |relation| load.map(|vector| relation.direction(vector))))
        });
        solved.or_else(|| self.saved_loads.get(&id).copied()).unwrap_or_default()
    }

    /// Forgets a space that is gone for good.
    pub fn forget(&mut self, space: SpaceId) {
        self.created.remove(&space);
    }

    pub fn entry(&mut self, id: RegionId) -> &mut RegionEntry {
        self.all.get_mut(&id).expect("members, joints and claims name only regions that exist")
    }
}
