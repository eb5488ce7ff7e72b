//! One traversal of the octree, which selects the level of detail for the views and finds what is missing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::detail_demand::{ViewSample, priority_distance};
use super::hlod::HlodCache;
use super::occupancy::{NodeSummary, Occupancy};
use super::plan::{LodJob, PendingJob, ProxyRef};
use crate::content::Extent;
use crate::limits::MAX_SIZE;
use crate::publish::static_tree::{Branch, InactiveChunkId, OctreeCube};

/// Up to this many live entities cost no more to draw than a proxy would, and are never stale.
const MAX_UNMERGED_LIVE: u64 = 256;

pub(super) struct LodTraversal<'a> {
    pub occupancy: &'a Occupancy,
    pub hlods: &'a HlodCache,
    /// The chunks that have been written, or found to have nothing visible.
    pub written: &'a FxHashMap<InactiveChunkId, Option<Branch>>,
    pub samples: &'a [ViewSample],
    /// The cubes whose children the last plan showed.
    pub was_refined: &'a FxHashSet<OctreeCube>,
    pub result: TraversalResult,
}

#[derive(Default)]
pub(super) struct TraversalResult {
    pub proxies: Vec<(OctreeCube, ProxyRef)>,
    pub inactive_chunks: Vec<(InactiveChunkId, Branch)>,
    pub refined: Vec<OctreeCube>,
    pub jobs: Vec<PendingJob>,
    /// The chunks that are to be shown, now or once their neighbours are ready.
    pub wanted_chunks: FxHashSet<InactiveChunkId>,
    /// Every cube that was visited, and whether its children were too.
    pub visited: FxHashMap<OctreeCube, bool>,
}

/// The bounding box of what a cube shows, or `None` if it has holes.
type Coverage = Option<Extent>;

impl LodTraversal<'_> {
    /// Selects what to show of `cube`. `samples` are the view samples that need more detail than its parent's proxy
    /// has.
    pub fn visit(&mut self, cube: OctreeCube, samples: &[ViewSample]) -> Coverage {
        let Some(summary) = self.occupancy.summary(cube) else { return Some(Extent::EMPTY) };
        let (error, was_refined) = (cube.error(self.occupancy.context.cell_size), self.was_refined.contains(&cube));
        let is_all_live = !summary.has_inactive;
        if is_all_live && summary.live <= MAX_UNMERGED_LIVE {
            self.result.refined.push(cube);
            return Some(summary.extent);
        }
        let near: Vec<_> =
            samples.iter().filter(|sample| sample.needs_finer(summary.extent, error, was_refined)).copied().collect();
        let (hlod, may_merge) = (self.hlods.get(cube), error * 256.0 <= MAX_SIZE);

        // The nodes above live entities are always in the tree, so their siblings must be too. Detail that is already
        // shown also stays until a proxy can replace it.
        let must_stay_refined = (summary.live > 0 && summary.has_inactive) || (was_refined && hlod.is_none());
        let refines = !near.is_empty() || must_stay_refined || !may_merge;
        self.result.visited.insert(cube, refines);
        let before = (self.result.proxies.len(), self.result.inactive_chunks.len(), self.result.refined.len());
        let mut fine = if refines { self.refine(cube, &summary, &near) } else { None };
        fine = fine.or(is_all_live.then_some(summary.extent));
        // The proxy stays until all the cube's children are ready.
        let is_forced = fine.is_none() && hlod.is_some() && !was_refined;
        if is_forced && summary.live == 0 {
            self.result.proxies.truncate(before.0);
            self.result.inactive_chunks.truncate(before.1);
            self.result.refined.truncate(before.2);
        } else if is_forced && refines {
            // Its live entities stay in the tree, but the cube doesn't count as refined yet.
            self.result.refined.swap_remove(before.2);
        }

        let is_acceptable =
            |extent: Extent| !extent.is_empty() && samples.iter().any(|sample| sample.accepts(extent, error));
        let is_wanted = may_merge && (near.is_empty() || fine.is_some_and(is_acceptable));
        if is_wanted && hlod.is_none_or(|hlod| !hlod.is_fresh) {
            self.request(LodJob::Proxy(cube), summary.extent, hlod.is_some() || fine.is_some());
        }
        // A proxy that is no longer wanted stays too, so that a renderer can fade out of it.
        let Some(hlod) = hlod else { return fine };
        let proxy = ProxyRef {
            branch: hlod.branch.clone(),
            is_fresh: hlod.is_fresh,
            is_complete_below: fine.is_some(),
            is_forced,
        };
        self.result.proxies.extend(proxy.branch.proxy.is_some().then_some((cube, proxy)));
        fine.or(Some(hlod.branch.extent))
    }

    /// Visits the children of `cube`, or selects its chunks if it is a single cell.
    fn refine(&mut self, cube: OctreeCube, summary: &NodeSummary, samples: &[ViewSample]) -> Coverage {
        self.result.refined.push(cube);
        let union = |a: Coverage, b: Coverage| Some(a?.union(b?));
        if cube.level > 0 {
            return cube.children().map(|child| self.visit(child, samples)).fold(Some(Extent::EMPTY), union);
        }
        let mut coverage = Some(self.occupancy.content_extent(cube));
        for chunk in self.occupancy.inactive_chunks(cube.cell()) {
            self.result.wanted_chunks.insert(chunk.id());
            let Some(written) = self.written.get(&chunk.id()) else {
                self.request(LodJob::Chunk(chunk), summary.extent, false);
                coverage = None;
                continue;
            };
            self.result.inactive_chunks.extend(written.clone().map(|branch| (chunk.id(), branch)));
            coverage = union(coverage, Some(written.as_ref().map_or(Extent::EMPTY, |branch| branch.extent)));
        }
        coverage
    }

    fn request(&mut self, job: LodJob, extent: Extent, is_refresh: bool) {
        self.result.jobs.push(PendingJob {
            job,
            priority_distance: priority_distance(self.samples, extent),
            is_refresh,
        });
    }
}
