//! Walking an implicit quadtree or octree.

use std::path::Path;
use std::rc::Rc;

use super::folder::{TilesetFolder, malformed, read_tile_file};
use super::manifest::{ImplicitTiling, Subdivision};
use super::subtree::Subtree;
use crate::content::SceneError;

/// The most levels in one subtree, and in a whole tree.
const MAX_LEVELS: [u32; 2] = [20, 63];

pub(super) struct ImplicitTree<'a> {
    tiling: &'a ImplicitTiling,
    /// The templates of a tile's contents.
    templates: Vec<&'a str>,
    folder: &'a TilesetFolder,
    /// The tileset that it is written in.
    file: &'a Path,
    /// The number of axes that are divided.
    axes: u32,
    levels: u32,
}

/// A tile that exists.
#[derive(Clone)]
pub(super) struct ImplicitTile {
    level: u32,
    place: [u64; 3],
    subtree: Rc<Subtree>,
    /// Its level in that subtree, and its Morton index in that level.
    within: (u32, u64),
}

impl<'a> ImplicitTree<'a> {
    pub fn new(
        tiling: &'a ImplicitTiling,
        templates: Vec<&'a str>,
        folder: &'a TilesetFolder,
        file: &'a Path,
    ) -> Result<Self, SceneError> {
        let levels =
            tiling.available_levels.or(tiling.maximum_level.map(|last| last.saturating_add(1))).unwrap_or_default();
        if !(1..=MAX_LEVELS[0]).contains(&tiling.subtree_levels) || !(1..=MAX_LEVELS[1]).contains(&levels) {
            let problem =
                format!("needs 1 to {} `subtreeLevels` and 1 to {} `availableLevels`", MAX_LEVELS[0], MAX_LEVELS[1]);
            return Err(SceneError::invalid(file, &malformed(problem).under("implicitTiling")));
        }
        let axes = if tiling.subdivision_scheme == Subdivision::Octree { 3 } else { 2 };
        Ok(Self { tiling, templates, folder, file, axes, levels })
    }

    pub fn root(&self) -> Result<Option<ImplicitTile>, SceneError> {
        self.subtree_root(0, [0; 3])
    }

    /// Returns the number of tiles in the levels of a subtree above `level`.
    fn tiles_above(&self, level: u32) -> u64 {
        ((1 << (self.axes * level)) - 1) / ((1 << self.axes) - 1)
    }

    fn subtree_root(&self, level: u32, place: [u64; 3]) -> Result<Option<ImplicitTile>, SceneError> {
        let path = self.folder.locate(self.file, &filled(&self.tiling.subtrees.uri, level, place))?;
        let fetch = |uri: &str| {
            self.folder.locate(&path, uri).and_then(|it| read_tile_file(&it)).map_err(|error| error.named_by(""))
        };
        let room = [self.tiles_above(self.tiling.subtree_levels), 1 << (self.axes * self.tiling.subtree_levels)];
        let subtree = Subtree::parse(&read_tile_file(&path)?, room, self.templates.len(), fetch);
        let subtree = subtree.map_err(|error| SceneError::invalid(&path, &error))?;
        Ok(subtree.tiles.has(0).then(|| ImplicitTile { level, place, subtree: subtree.into(), within: (0, 0) }))
    }

    pub fn children(&self, tile: &ImplicitTile) -> Result<Vec<ImplicitTile>, SceneError> {
        let (level, depth, mut found) = (tile.level + 1, tile.within.0 + 1, Vec::new());
        for corner in (0..1_u64 << self.axes).filter(|_| level < self.levels) {
            let place = [0, 1, 2].map(|axis| 2 * tile.place[axis] + (corner >> axis & 1));
            let morton = tile.within.1 << self.axes | corner;
            if depth < self.tiling.subtree_levels {
                let exists = tile.subtree.tiles.has(self.tiles_above(depth) + morton);
                found.extend(exists.then(|| ImplicitTile {
                    level,
                    place,
                    subtree: tile.subtree.clone(),
                    within: (depth, morton),
                }));
            } else if tile.subtree.children.has(morton) {
                found.extend(self.subtree_root(level, place)?);
            }
        }
        Ok(found)
    }

    pub fn uris(&self, tile: &ImplicitTile) -> Vec<String> {
        let bit = self.tiles_above(tile.within.0) + tile.within.1;
        let present = self.templates.iter().zip(&tile.subtree.contents).filter(|(_, contents)| contents.has(bit));
        present.map(|(template, _)| filled(template, tile.level, tile.place)).collect()
    }
}

fn filled(template: &str, level: u32, [x, y, z]: [u64; 3]) -> String {
    let values = [("{level}", level.into()), ("{x}", x), ("{y}", y), ("{z}", z)];
    values.into_iter().fold(template.to_owned(), |uri, (name, value)| uri.replace(name, &value.to_string()))
}
