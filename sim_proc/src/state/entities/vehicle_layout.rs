//! How the parts of a vehicle are put together, and a cache of that.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use farfield_shm::wire::EntityId;
use rustc_hash::FxHashMap;

use crate::physics::Pose;
use crate::physics::loads::DragModel;

/// One entity, or several that are welded together. It follows from their blueprints and their welds alone.
#[derive(Debug)]
pub(crate) struct VehicleLayout {
    /// In order of id, each with its pose in the axes of the first.
    pub members: Vec<(EntityId, Pose)>,
    /// Those that have equipment, in order of id.
    pub fitted: Vec<FittedPart>,
    /// How many sets of parts share their fuel.
    pub feeds: usize,
    /// A digest of its welds.
    pub digest: u64,
    /// In the axes of the first member.
    pub drag: OnceLock<DragModel>,
}

impl VehicleLayout {
    pub fn has(&self, id: EntityId) -> bool {
        self.members.binary_search_by_key(&id, |&(member, _)| member).is_ok()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FittedPart {
    pub id: EntityId,
    /// The set of parts that it shares its fuel with.
    pub feed: usize,
}

/// The layouts of welded vehicles. Threads may share it, since nothing depends on what it holds.
#[derive(Debug, Default)]
pub(crate) struct LayoutCache(Mutex<Generations>);

#[derive(Debug, Default)]
struct Generations {
    weld_digest: u64,
    current: FxHashMap<EntityId, Arc<VehicleLayout>>,
    /// Those from before any weld last changed, by their digests. Most will be wanted again.
    earlier: FxHashMap<u64, Arc<VehicleLayout>>,
}

impl LayoutCache {
    fn lock(&self) -> MutexGuard<'_, Generations> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The layout that has an entity, in a world whose welds have this digest.
    pub fn get(&self, id: EntityId, weld_digest: u64) -> Option<Arc<VehicleLayout>> {
        let mut all = self.lock();
        if std::mem::replace(&mut all.weld_digest, weld_digest) != weld_digest && !all.current.is_empty() {
            all.earlier = all.current.drain().map(|(_, layout)| (layout.digest, layout)).collect();
        }
        all.current.get(&id).cloned()
    }

    /// Keeps the layout whose welds have this `digest`, and makes it unless it is known.
    pub fn insert(&self, digest: u64, make: impl FnOnce() -> VehicleLayout) -> Arc<VehicleLayout> {
        let known = self.lock().earlier.remove(&digest);
        let layout = known.unwrap_or_else(|| make().into());
        self.lock().current.extend(layout.members.iter().map(|&(id, _)| (id, layout.clone())));
        layout
    }
}
