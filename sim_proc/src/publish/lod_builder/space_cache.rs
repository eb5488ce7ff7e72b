//! The LOD builder's state for one space: its caches for entities and terrain, and its pending jobs.

use std::io;
use std::time::{Duration, Instant};

use farfield_shm::coords::Cell;
use rustc_hash::{FxHashMap, FxHashSet};

use super::detail_demand::{LodDemand, ViewSample};
use super::hlod::HlodCache;
use super::occupancy::Occupancy;
use super::plan::{LodJob, LodPlan, PendingJob};
use super::terrain::TerrainLodCache;
use super::tileset::TilesetLodCache;
use super::traversal::{LodTraversal, TraversalResult};
use crate::publish::static_tree::{
    Branch, InactiveChunkId, OctreeCube, RefCountedBlobStore, SpaceContext, StaticCellContent,
};

/// The new state of a cell that has changed.
pub(crate) struct CellUpdate {
    pub content: StaticCellContent,
    /// The cell's chunks that the static publisher has already written and shown.
    pub written: Vec<(InactiveChunkId, Branch)>,
}

pub(super) struct SpaceLodCache {
    store: RefCountedBlobStore,
    samples: Vec<ViewSample>,
    context: SpaceContext,
    /// Absent while there is no view.
    entities: Option<EntityLodCache>,
    terrain: Option<TerrainLodCache>,
    tilesets: Vec<TilesetLodCache>,
    /// What the last traversal found missing, most urgent first.
    jobs: Vec<PendingJob>,
}

/// The LOD state of a space's entities.
struct EntityLodCache {
    occupancy: Occupancy,
    hlods: HlodCache,
    /// The chunks that have been written, or found to have nothing visible.
    written: FxHashMap<InactiveChunkId, Option<Branch>>,
    /// The cubes whose children are shown.
    refined: FxHashSet<OctreeCube>,
    /// See [`TraversalResult::visited`].
    visited: FxHashMap<OctreeCube, bool>,
}

impl SpaceLodCache {
    pub fn new(context: SpaceContext, store: RefCountedBlobStore) -> Self {
        let terrain =
            context.procgen.land.as_ref().map(|terrain| TerrainLodCache::new(terrain.shape.clone(), context.cell_size));
        let tilesets = context.procgen.tilesets.iter().enumerate();
        let tilesets =
            tilesets.map(|(number, it)| TilesetLodCache::new(number, it.tree.clone(), context.cell_size)).collect();
        Self { store, samples: Vec::new(), context, entities: None, terrain, tilesets, jobs: Vec::new() }
    }

    pub fn update(&mut self, demand: LodDemand, cells: FxHashMap<Cell, CellUpdate>) {
        self.samples = demand.samples();
        if !demand.has_views() {
            self.entities = None;
            return;
        }
        let entities = self.entities.get_or_insert_with(|| EntityLodCache::new(self.context.clone()));
        let contents = cells.into_iter().map(|(cell, CellUpdate { content, written })| {
            entities.refined.extend(OctreeCube::from(cell).self_and_ancestors().take_while(|_| !written.is_empty()));
            entities.written.extend(written.into_iter().map(|(id, branch)| (id, Some(branch))));
            (cell, content)
        });
        entities.occupancy.update_cells(contents, |cube| entities.hlods.mark_stale(cube));
        entities.occupancy.update_horizon(&self.samples, |cube| entities.hlods.mark_stale(cube));
    }

    /// Returns the plan of what can be shown now, and queues jobs for what is missing.
    pub fn plan(&mut self, serial: u64) -> io::Result<LodPlan> {
        let mut plan = LodPlan { serial, ..LodPlan::default() };
        self.jobs =
            self.entities.as_mut().map(|entities| entities.traverse(&self.samples, &mut plan)).unwrap_or_default();
        if let Some(terrain) = &mut self.terrain {
            plan.terrain.extend(terrain.traverse(&self.samples, &self.store, &mut self.jobs)?);
        }
        for tileset in &mut self.tilesets {
            plan.terrain.extend(tileset.traverse(&self.samples, &self.store, &mut self.jobs)?);
        }
        self.jobs.sort_by(|a, b| a.priority_distance.total_cmp(&b.priority_distance));
        Ok(LodPlan { is_partial: !self.jobs.is_empty(), ..plan })
    }

    /// Runs pending jobs for about `time`. Refreshes get the first quarter of it, so that neither they nor the jobs for
    /// missing content can starve the other.
    pub fn build(&mut self, time: Duration) -> io::Result<()> {
        let started = Instant::now();
        let (refreshes, missing): (Vec<_>, Vec<_>) = self.jobs.drain(..).partition(|pending| pending.is_refresh);
        let share = if missing.is_empty() { time } else { time / 4 };
        for (jobs, deadline) in [(refreshes, started + share), (missing, started + time)] {
            for pending in jobs {
                self.run_job(pending.job, deadline)?;
                if Instant::now() >= deadline {
                    break;
                }
            }
        }
        Ok(())
    }

    fn run_job(&mut self, job: LodJob, deadline: Instant) -> io::Result<()> {
        match (job, &mut self.entities, &mut self.terrain) {
            (LodJob::Proxy(cube), Some(entities), _) => {
                _ = entities.hlods.build(cube, &entities.occupancy, &self.store, deadline)?
            }
            (LodJob::Chunk(chunk), Some(entities), _) => {
                _ = entities.written.insert(chunk.id(), chunk.write(&self.context, &self.store)?)
            }
            (LodJob::Tile(tile), _, Some(terrain)) => terrain.build(tile, &self.store)?,
            (LodJob::Tileset(number, tile), ..) => self.tilesets[number].build(tile, &self.store)?,
            _ => unreachable!("a job comes from a traversal of the cache that it fills"),
        }
        Ok(())
    }

    /// Evicts what no view needs, except for `budget` bytes of proxies that one soon may.
    pub fn evict_unused(&mut self, budget: u64) {
        self.terrain.iter_mut().for_each(TerrainLodCache::evict_unused);
        self.tilesets.iter_mut().for_each(TilesetLodCache::evict_unused);
        if let Some(EntityLodCache { occupancy, hlods, visited, .. }) = &mut self.entities {
            hlods.evict_unused(visited, occupancy, budget);
            occupancy.retain_generator_cache(|cube| cube.parent().is_none_or(|parent| visited.contains_key(&parent)));
        }
    }
}

impl EntityLodCache {
    fn new(context: SpaceContext) -> Self {
        let (hlods, written, refined, visited) = Default::default();
        Self { occupancy: Occupancy::new(context), hlods, written, refined, visited }
    }

    fn traverse(&mut self, samples: &[ViewSample], plan: &mut LodPlan) -> Vec<PendingJob> {
        let Self { occupancy, hlods, written, refined, .. } = self;
        let mut traversal = LodTraversal {
            occupancy,
            hlods,
            written,
            samples,
            was_refined: refined,
            result: TraversalResult::default(),
        };
        OctreeCube::octants().for_each(|octant| _ = traversal.visit(octant, samples));
        let TraversalResult { proxies, inactive_chunks, refined, jobs, visited, wanted_chunks } = traversal.result;
        (plan.proxies, plan.inactive_chunks) = (proxies.into_iter().collect(), inactive_chunks.into_iter().collect());
        self.written.retain(|id, _| wanted_chunks.contains(id));
        (self.refined, self.visited) = (refined.into_iter().collect(), visited);
        jobs
    }
}
