//! The level of detail of a tileset. A tile's own content is the proxy of what refines it.

use std::io;
use std::sync::Arc;

use bytemuck::Zeroable;
use farfield_shm::coords::{CellSize, WorldPosition};
use farfield_shm::wire::{Instance, Look, RoomId};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::detail_demand::{ViewSample, priority_distance};
use super::plan::{LodJob, PendingJob};
use crate::content::{Library, TileTree};
use crate::limits::MAX_ENDLESS_TERRAIN_DETAIL;
use crate::publish::static_tree::{BlobHandle, Branch, InnerNode, LeafNodeBuilder, RefCountedBlobStore};

pub(super) struct TilesetLodCache {
    /// Its place among the space's tilesets.
    number: usize,
    tree: Arc<TileTree>,
    cell_size: CellSize,
    tiles: FxHashMap<u32, CachedTile>,
    /// The number of the current traversal.
    traversal: u64,
}

struct CachedTile {
    /// The node of its own content, which may be empty.
    own: BlobHandle,
    inner_node: InnerNode,
    is_refined: bool,
    /// The last traversal that visited the tile.
    traversal: u64,
}

impl TilesetLodCache {
    pub fn new(number: usize, tree: Arc<TileTree>, cell_size: CellSize) -> Self {
        Self { number, tree, cell_size, tiles: FxHashMap::default(), traversal: 0 }
    }

    /// Returns a branch with all the tiles that `samples` need and that are ready. Missing tiles are added to `jobs`.
    pub fn traverse(
        &mut self,
        samples: &[ViewSample],
        store: &RefCountedBlobStore,
        jobs: &mut Vec<PendingJob>,
    ) -> io::Result<Option<Branch>> {
        self.traversal += 1;
        // A renderer that declines every proxy would otherwise be sent the whole of a tileset of any size.
        let bounded = Vec::from_iter(
            samples.iter().map(|it| ViewSample { detail: it.detail.min(MAX_ENDLESS_TERRAIN_DETAIL), ..*it }),
        );
        if samples.is_empty() { Ok(None) } else { self.visit(TileTree::ROOT, &bounded, store, jobs) }
    }

    /// Returns the branch of a tile, unless showing it now would leave a hole.
    fn visit(
        &mut self,
        index: u32,
        samples: &[ViewSample],
        store: &RefCountedBlobStore,
        jobs: &mut Vec<PendingJob>,
    ) -> io::Result<Option<Branch>> {
        let tree = self.tree.clone();
        let tile = tree.tile(index);
        let Some(cached) = self.tiles.get_mut(&index) else {
            let priority_distance = priority_distance(samples, tile.extent);
            jobs.push(PendingJob { job: LodJob::Tileset(self.number, index), priority_distance, is_refresh: false });
            return Ok(None);
        };
        cached.traversal = self.traversal;
        let (own, was_refined) = (cached.own.clone(), cached.is_refined);
        let branch = Branch {
            cell: self.cell_size.cell_of(WorldPosition(tile.extent.min)),
            level: (tile.extent.size().max_element() / self.cell_size.metres()).log2().ceil() as u32,
            part: xxh3_64_with_seed(&index.to_le_bytes(), self.number as u64) | 1 << 63,
            extent: tile.extent,
            node: Some(own.clone()),
            ..Branch::EMPTY
        };
        if tile.children.is_empty() {
            return Ok(Some(branch));
        }
        let needs =
            |sample: &ViewSample, extent| tile.error.is_none_or(|error| sample.needs_finer(extent, error, was_refined));
        let near = Vec::from_iter(samples.iter().filter(|sample| needs(sample, tile.extent)).copied());
        let (mut fine, mut is_whole) = (Vec::new(), !near.is_empty());
        for child in tile.children.clone() {
            // What a child only adds is needed no sooner than if its parent were as small as it is.
            if near.iter().any(|sample| !tile.is_additive || needs(sample, tree.tile(child).extent)) {
                let shown = self.visit(child, &near, store, jobs)?;
                is_whole &= shown.is_some() || (tile.is_additive && tile.error.is_some());
                fine.extend(shown);
            }
        }
        if tile.is_additive && !tile.contents.is_empty() {
            fine.push(Branch { part: branch.part ^ 1, ..branch.clone() });
        }
        let cached = self.tiles.get_mut(&index).expect("the tile was looked up above");
        let node = cached.inner_node.join(if is_whole { &fine } else { &[] }, self.cell_size, store)?.node;
        cached.is_refined = !near.is_empty();
        let proxy = tile.error.map(|error| (own, error as f32));
        Ok((node.is_some() || proxy.is_some()).then_some(Branch { node, proxy, ..branch }))
    }

    pub fn build(&mut self, index: u32, store: &RefCountedBlobStore) -> io::Result<()> {
        let (library, mut leaf) = (Library::default(), LeafNodeBuilder::new(self.cell_size));
        for (model, instances) in self.tree.tile(index).contents.clone().filter_map(|it| self.tree.model(it, &library))
        {
            for placed in instances {
                let (rotation, scale) = (placed.rotation.as_quat().to_array(), placed.scale.as_vec3());
                let instance = Instance { rotation, scale, color: [u16::MAX; 4], ..Instance::default() };
                leaf.add(
                    &Look { model, ..Look::zeroed() },
                    RoomId::OUTDOORS,
                    WorldPosition(placed.position),
                    instance,
                    placed.extent,
                );
            }
        }
        let own = leaf.write(&library, store)?;
        self.tiles.insert(
            index,
            CachedTile { own, inner_node: InnerNode::default(), is_refined: false, traversal: self.traversal },
        );
        Ok(())
    }

    /// Evicts the tiles that the last traversal didn't visit.
    pub fn evict_unused(&mut self) {
        self.tiles.retain(|_, cached| cached.traversal == self.traversal);
    }
}
