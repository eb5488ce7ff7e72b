//! The quadtrees of terrain or a planet. A tile is the proxy of its four children, and each has a skirt, so any
//! cut through the tree is free of cracks.

use std::io;

use farfield_shm::coords::{CellSize, WorldPosition};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::plan::{Job, Need};
use super::sight::{Eye, remoteness};
use crate::content::{Extent, Landscape, Library, Tile};
use crate::limits::{FULL_TERRAIN_TILES, MAX_ENDLESS_TERRAIN_DETAIL, TERRAIN_HORIZON};
use crate::publish::still::{Branch, Fork, Sheet, Shelf};

/// The horizon is at least this many times a view's height away, so within a degree of level.
const HORIZON_IN_HEIGHTS: f64 = 64.0;
/// A tile's error counts as at least this share of a quad's width. Colour and light vary from vertex
/// to vertex, even where the land is level.
const LEAST_ERROR: f64 = 1.0 / 16.0;

pub(super) struct Land {
    shape: Landscape,
    cell_size: CellSize,
    tiles: FxHashMap<Tile, Laid>,
    /// Counts surveys.
    round: u64,
    root: Fork,
    /// What is on show, and the level of its roots.
    shown: Option<(Branch, u32)>,
}

struct Laid {
    /// The tile alone, without its children.
    branch: Branch,
    fork: Fork,
    is_open: bool,
    /// The last survey that looked at it.
    round: u64,
}

impl Land {
    pub fn new(shape: Landscape, cell_size: CellSize) -> Self {
        Self { shape, cell_size, tiles: FxHashMap::default(), round: 0, root: Fork::default(), shown: None }
    }

    /// The branch of all the tiles that `eyes` need and that are ready. The rest go to `needs`.
    pub fn survey(&mut self, eyes: &[Eye], shelf: &Shelf, needs: &mut Vec<Need>) -> io::Result<Option<Branch>> {
        let (level, roots) = self.roots(eyes);
        let (needed, mut branches) = (needs.len(), Vec::new());
        self.round += 1;
        for root in roots {
            let away = self.shape.tile_extent(root).map_or(f64::INFINITY, |extent| remoteness(eyes, extent));
            if self.claim(root, away, needs) {
                branches.push(self.visit(root, eyes, shelf, needs)?);
            }
        }
        // Roots of another level start out coarse, so the old ones stay until they have caught up.
        if needs.len() == needed || self.shown.as_ref().is_none_or(|&(_, shown)| shown == level) {
            let all = self.root.join(&branches, self.cell_size, shelf)?;
            self.shown = branches.first().map(|first| (Branch { cell: first.cell, part: u64::MAX, ..all }, level));
        }
        Ok(self.shown.as_ref().map(|(branch, _)| branch.clone()))
    }

    /// A level, and the tiles of it that reach every eye's horizon.
    fn roots(&self, eyes: &[Eye]) -> (u32, Vec<Tile>) {
        let ground = match &self.shape {
            Landscape::Flat(ground) => ground,
            Landscape::Round(globe) => return (0, globe.faces().filter(|_| !eyes.is_empty()).collect()),
        };
        let (top, whole) = (ground.top_level(), ground.extent());
        if ground.is_bounded() {
            return (top, ground.tiles(top, whole).filter(|_| !eyes.is_empty()).collect());
        }
        let narrowest = |level: u32| (Tile::QUADS << level) as f64 * ground.terrain().spacing.min_element();
        let heights = eyes.iter().map(|eye| HORIZON_IN_HEIGHTS * whole.distance(eye.position));
        let horizon = heights.fold(TERRAIN_HORIZON, f64::max).min(narrowest(top));
        let level = (0..top).find(|&level| narrowest(level) >= horizon).unwrap_or(top);
        let roots = eyes.iter().flat_map(|eye| ground.tiles(level, Extent::around(eye.position, horizon)));
        let mut roots = Vec::from_iter(roots.collect::<FxHashSet<_>>());
        roots.sort_unstable();
        (level, roots)
    }

    /// Keeps a tile and says that it is ready, or else asks for it. It is wanted from `away` metres.
    fn claim(&mut self, tile: Tile, away: f64, needs: &mut Vec<Need>) -> bool {
        if let Some(laid) = self.tiles.get_mut(&tile) {
            laid.round = self.round;
            return true;
        }
        // A tile that is wide for its distance comes before the things that stand on it.
        let remoteness = away * (away / (4.0 * self.shape.tile_width(tile.level))).min(1.0) * 0.5;
        needs.push(Need { job: Job::Tile(tile), remoteness, is_renewal: false });
        false
    }

    fn opens(&self, eye: &Eye, laid: &Laid, error: f64) -> bool {
        let distance = laid.branch.extent.distance(eye.position);
        if self.shape.globe().is_some_and(|globe| distance > globe.horizon(eye.position)) {
            return false;
        }
        if self.shape.ground().is_some_and(|ground| ground.is_bounded()) || eye.detail <= MAX_ENDLESS_TERRAIN_DETAIL {
            return eye.opens(laid.branch.extent, error, laid.is_open);
        }
        // Such a renderer takes all that it is given, so what it is given must not depend on the past.
        distance <= (FULL_TERRAIN_TILES * self.shape.tile_width(0)).max(error * MAX_ENDLESS_TERRAIN_DETAIL)
    }

    fn visit(&mut self, tile: Tile, eyes: &[Eye], shelf: &Shelf, needs: &mut Vec<Need>) -> io::Result<Branch> {
        let laid = &self.tiles[&tile];
        let (mut branch, mut fine) = (laid.branch.clone(), Vec::new());
        let error = branch.proxy.as_ref().map_or(0.0, |&(_, error)| error.into());
        let near: Vec<_> = eyes.iter().filter(|eye| self.opens(eye, laid, error)).copied().collect();
        let Some(children) = tile.children() else { return Ok(branch) };
        if !near.is_empty() {
            let is_there = |tile: &Tile| self.shape.ground().is_none_or(|ground| ground.has_tile(*tile));
            let children: Vec<_> = children.into_iter().filter(is_there).collect();
            // None of them shows until all are ready, so they are as urgent as each other.
            let away = remoteness(&near, branch.extent);
            let missing = children.iter().filter(|&&child| !self.claim(child, away, needs)).count();
            for &child in children.iter().filter(|_| missing == 0) {
                fine.push(self.visit(child, &near, shelf, needs)?);
            }
        }
        let laid = self.tiles.get_mut(&tile).expect("it was there a moment ago");
        (laid.is_open, branch.node) = (!near.is_empty(), laid.fork.join(&fine, self.cell_size, shelf)?.node);
        Ok(branch)
    }

    pub fn build(&mut self, tile: Tile, shelf: &Shelf) -> io::Result<()> {
        let (library, mut sheet) = (Library::default(), Sheet::new(self.cell_size));
        let (made, land) = self.shape.tile_model(tile, &library).expect("only tiles that the land has are asked for");
        let drawn = Extent::from(made.bounds).shifted(made.origin);
        sheet.add_plain(made.model, WorldPosition(made.origin), drawn);
        let (blob, width) = (sheet.write(&library, shelf)?, self.shape.tile_width(tile.level));
        let error = made.error.max((LEAST_ERROR * width / Tile::QUADS as f64) as f32);
        let (node, proxy) = if tile.level == 0 { (Some(blob), None) } else { (None, Some((blob, error))) };
        let branch = Branch {
            cell: self.cell_size.cell_of(WorldPosition(land.min)),
            level: (width / self.cell_size.metres()).log2().ceil() as u32,
            part: xxh3_64(bytemuck::bytes_of(&[tile.level.into(), tile.x, tile.z])) | 1 << 63,
            extent: land.union(drawn),
            instances: 0,
            node,
            proxy,
        };
        self.tiles.insert(tile, Laid { branch, fork: Fork::default(), is_open: false, round: self.round });
        Ok(())
    }

    /// Drops the tiles that the last survey had no use for.
    pub fn tidy(&mut self) {
        self.tiles.retain(|_, laid| laid.round == self.round);
    }
}
