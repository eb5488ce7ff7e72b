//! Shares the bodies that can move out among regions, which step apart and in parallel.
//!
//! Each body claims the cells that it could reach in a tick. Bodies whose claims overlap, or that
//! are jointed, are in one region. Regions merge the moment that their claims meet, and split at
//! intervals. All of it follows from ids and positions, so it is the same on every run.

mod claims;
mod dormant;
mod obstacles;
mod pull;
mod read_back;
mod split;
mod step;
mod sync;

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::entities::IdMap;
use super::span::{Span, SpanMap};
use super::touching::Pair;
use crate::content::Extent;
use crate::physics::{JointId, Region};

/// A space, and a count of the regions that it has had. What happens in one space thus never decides
/// when another's regions split.
type RegionId = (SpaceId, u64);

/// The solver's side of the world. It can be built again from the entities, though the result
/// won't go on bit for bit as this would have.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Regions {
    all: BTreeMap<RegionId, Territory>,
    founded: BTreeMap<SpaceId, u64>,
    claims: SpanMap<RegionId>,
    members: IdMap<Member>,
    dormant: FxHashSet<EntityId>,
    joints: BTreeMap<JointId, RegionId>,
    pub pending: Pending,
    /// Pairs whose touching must be looked at after the next step.
    #[serde(skip)]
    suspects: Vec<Pair>,
    /// The contacts that the solver has left out since the world was started or opened.
    #[serde(skip)]
    pub left_out: u64,
    /// The joints' loads in the save that the world was opened from, until it has stepped.
    #[serde(skip)]
    pub saved_loads: BTreeMap<JointId, [DVec3; 2]>,
}

/// What has changed since the regions were last told.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Pending {
    pub entities: BTreeSet<EntityId>,
    pub joints: BTreeSet<JointId>,
    /// Bodies that the solver has taken within reach of other cells.
    reaches: BTreeSet<EntityId>,
    /// Places where dormant bodies must wake.
    jolts: Vec<(SpaceId, Extent)>,
    /// Places where obstacles have come or gone.
    pub places: BTreeSet<Span>,
}

/// A region, and the cells that it has claimed.
#[derive(Clone, Serialize, Deserialize)]
struct Territory {
    region: Region,
    claims: BTreeSet<Span>,
    /// How many of them its members needed, when it was last looked at.
    needed: usize,
    /// Claims whose obstacles it has yet to take in.
    fresh: Vec<Span>,
    /// Whether it may hold obstacles that have gone or moved.
    stale: bool,
    /// Whether it may have come apart, or may hold claims that no member needs.
    loose: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Member {
    region: RegionId,
    /// The cells that it could reach, when last looked at.
    reach: Span,
    /// The entity's count of teleports, when the region was last told.
    discontinuity: u16,
}

impl Regions {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn bodies(&self) -> usize {
        self.members.len()
    }

    /// The members that the last step left going faster than `speed`.
    pub fn faster_than(&self, speed: f64) -> impl Iterator<Item = EntityId> {
        self.all.values().flat_map(move |territory| territory.region.faster_than(speed))
    }

    /// The force, and the torque about the anchor, that a joint put on its body over the last tick.
    pub fn joint_load(&self, id: JointId) -> [DVec3; 2] {
        let territory = self.joints.get(&id).and_then(|region| self.all.get(region));
        let load = territory.and_then(|territory| territory.region.joint_load(id));
        load.or_else(|| self.saved_loads.get(&id).copied()).unwrap_or_default()
    }

    /// Forgets a space that is gone for good.
    pub fn forget(&mut self, space: SpaceId) {
        self.founded.remove(&space);
    }

    fn territory(&mut self, id: RegionId) -> &mut Territory {
        self.all.get_mut(&id).expect("members, joints and claims name only regions that exist")
    }
}
