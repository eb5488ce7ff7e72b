//! Quadtree LOD for terrain and planets. A tile is the proxy of its four children, and each has a skirt, so any cut
//! through the tree is free of cracks.

use std::io;

use farfield_shm::coords::{CellSize, WorldPosition};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::detail_demand::{ViewSample, priority_distance};
use super::plan::{LodJob, PendingJob};
use crate::content::{Extent, Landscape, Library, TerrainTile};
use crate::limits::{FULL_TERRAIN_TILES, MAX_ENDLESS_TERRAIN_DETAIL, TERRAIN_HORIZON};
use crate::publish::static_tree::{Branch, InnerNode, LeafNodeBuilder, RefCountedBlobStore};

/// The horizon is at least this many times a view's height away, so within a degree of level.
const HORIZON_IN_HEIGHTS: f64 = 64.0;
/// A tile's error counts as at least this fraction of a quad's width, because colour and lighting vary from vertex to
/// vertex even on level ground.
const MIN_ERROR_PER_QUAD: f64 = 1.0 / 16.0;

pub(super) struct TerrainLodCache {
    shape: Landscape,
    cell_size: CellSize,
    tiles: FxHashMap<TerrainTile, CachedTile>,
    /// The number of the current traversal.
    traversal: u64,
    root: InnerNode,
    /// The branch that is shown, and the level of its root tiles.
    shown: Option<(Branch, u32)>,
}

struct CachedTile {
    /// The tile alone, without its children.
    branch: Branch,
    inner_node: InnerNode,
    is_refined: bool,
    /// The last traversal that visited the tile.
    traversal: u64,
}

impl TerrainLodCache {
    pub fn new(shape: Landscape, cell_size: CellSize) -> Self {
        Self { shape, cell_size, tiles: FxHashMap::default(), traversal: 0, root: InnerNode::default(), shown: None }
    }

    /// Returns a branch with all the tiles that `samples` need and that are ready. Missing tiles are added to `jobs`.
    pub fn traverse(
        &mut self,
        samples: &[ViewSample],
        store: &RefCountedBlobStore,
        jobs: &mut Vec<PendingJob>,
    ) -> io::Result<Option<Branch>> {
        let (level, roots) = self.roots(samples);
        let (jobs_before, mut branches) = (jobs.len(), Vec::new());
        self.traversal += 1;
        for root in roots {
            let distance =
                self.shape.tile_extent(root).map_or(f64::INFINITY, |extent| priority_distance(samples, extent));
            if self.keep_or_request(root, distance, jobs) {
                branches.push(self.visit(root, samples, store, jobs)?);
            }
        }
        // Roots of another level start out coarse, so the old ones stay until the new ones are fully refined.
        if jobs.len() == jobs_before || self.shown.as_ref().is_none_or(|&(_, shown)| shown == level) {
            let all = self.root.join(&branches, self.cell_size, store)?;
            self.shown = branches.first().map(|first| (Branch { cell: first.cell, part: u64::MAX, ..all }, level));
        }
        Ok(self.shown.as_ref().map(|(branch, _)| branch.clone()))
    }

    /// Returns a level, and the tiles of that level that cover every sample's horizon.
    fn roots(&self, samples: &[ViewSample]) -> (u32, Vec<TerrainTile>) {
        let ground = match &self.shape {
            Landscape::Flat(ground) => ground,
            Landscape::Round(planet) => return (0, planet.faces().filter(|_| !samples.is_empty()).collect()),
        };
        let (top, whole) = (ground.top_level(), ground.extent());
        if ground.is_bounded() {
            return (top, ground.tiles(top, whole).filter(|_| !samples.is_empty()).collect());
        }
        let narrowest = |level: u32| (TerrainTile::QUADS << level) as f64 * ground.terrain().spacing.min_element();
        let heights = samples.iter().map(|sample| HORIZON_IN_HEIGHTS * whole.distance(sample.position));
        let horizon = heights.fold(TERRAIN_HORIZON, f64::max).min(narrowest(top));
        let level = (0..top).find(|&level| narrowest(level) >= horizon).unwrap_or(top);
        let roots = samples.iter().flat_map(|sample| ground.tiles(level, Extent::around(sample.position, horizon)));
        let mut roots = Vec::from_iter(roots.collect::<FxHashSet<_>>());
        roots.sort_unstable();
        (level, roots)
    }

    /// Marks a tile as used and returns true if it is ready. Otherwise requests it, for a view `distance` metres away.
    fn keep_or_request(&mut self, tile: TerrainTile, distance: f64, jobs: &mut Vec<PendingJob>) -> bool {
        if let Some(cached) = self.tiles.get_mut(&tile) {
            cached.traversal = self.traversal;
            return true;
        }
        // A tile that is wide for its distance is built before the entities that stand on it.
        let priority_distance = distance * (distance / (4.0 * self.shape.tile_width(tile.level))).min(1.0) * 0.5;
        jobs.push(PendingJob { job: LodJob::Tile(tile), priority_distance, is_refresh: false });
        false
    }

    fn should_refine(&self, sample: &ViewSample, cached: &CachedTile, error: f64) -> bool {
        let distance = cached.branch.extent.distance(sample.position);
        if self.shape.planet().is_some_and(|planet| distance > planet.horizon(sample.position)) {
            return false;
        }
        if self.shape.ground().is_some_and(|ground| ground.is_bounded()) || sample.detail <= MAX_ENDLESS_TERRAIN_DETAIL
        {
            return sample.needs_finer(cached.branch.extent, error, cached.is_refined);
        }
        // A renderer that asks for this much detail draws all that it is given, so the selection must have no
        // hysteresis.
        distance <= (FULL_TERRAIN_TILES * self.shape.tile_width(0)).max(error * MAX_ENDLESS_TERRAIN_DETAIL)
    }

    fn visit(
        &mut self,
        tile: TerrainTile,
        samples: &[ViewSample],
        store: &RefCountedBlobStore,
        jobs: &mut Vec<PendingJob>,
    ) -> io::Result<Branch> {
        let cached = &self.tiles[&tile];
        let (mut branch, mut fine) = (cached.branch.clone(), Vec::new());
        let error = branch.proxy.as_ref().map_or(0.0, |&(_, error)| error.into());
        let near: Vec<_> = samples.iter().filter(|sample| self.should_refine(sample, cached, error)).copied().collect();
        let Some(children) = tile.children() else { return Ok(branch) };
        if !near.is_empty() {
            let exists = |tile: &TerrainTile| self.shape.ground().is_none_or(|ground| ground.has_tile(*tile));
            let children: Vec<_> = children.into_iter().filter(exists).collect();
            // No child is shown until all are ready, so they get the same priority.
            let distance = priority_distance(&near, branch.extent);
            let missing = children.iter().filter(|&&child| !self.keep_or_request(child, distance, jobs)).count();
            for &child in children.iter().filter(|_| missing == 0) {
                fine.push(self.visit(child, &near, store, jobs)?);
            }
        }
        let cached = self.tiles.get_mut(&tile).expect("the tile was looked up above");
        (cached.is_refined, branch.node) =
            (!near.is_empty(), cached.inner_node.join(&fine, self.cell_size, store)?.node);
        Ok(branch)
    }

    pub fn build(&mut self, tile: TerrainTile, store: &RefCountedBlobStore) -> io::Result<()> {
        let (library, mut leaf) = (Library::default(), LeafNodeBuilder::new(self.cell_size));
        let (built, surface) =
            self.shape.tile_model(tile, &library).expect("only tiles that the terrain has are asked for");
        let drawn = Extent::from(built.bounds).shifted(built.origin);
        leaf.add_model(built.model, WorldPosition(built.origin), drawn);
        let (blob, width) = (leaf.write(&library, store)?, self.shape.tile_width(tile.level));
        let error = built.error.max((MIN_ERROR_PER_QUAD * width / TerrainTile::QUADS as f64) as f32);
        let (node, proxy) = if tile.level == 0 { (Some(blob), None) } else { (None, Some((blob, error))) };
        let branch = Branch {
            cell: self.cell_size.cell_of(WorldPosition(surface.min)),
            level: (width / self.cell_size.metres()).log2().ceil() as u32,
            part: xxh3_64(bytemuck::bytes_of(&[tile.level.into(), tile.x, tile.z])) | 1 << 63,
            extent: surface.union(drawn),
            instances: 0,
            node,
            proxy,
        };
        self.tiles.insert(
            tile,
            CachedTile { branch, inner_node: InnerNode::default(), is_refined: false, traversal: self.traversal },
        );
        Ok(())
    }

    /// Evicts the tiles that the last traversal didn't visit.
    pub fn evict_unused(&mut self) {
        self.tiles.retain(|_, cached| cached.traversal == self.traversal);
    }
}
