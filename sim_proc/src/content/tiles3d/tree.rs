//! An imported tileset: its tree of tiles, which is in memory, and their contents, which are read when they are needed.

use std::ops::Range;

use farfield_shm::wire::BlobId;
use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use super::content::{Content, ContentInstance, import_content};
use super::folder::malformed;
use super::manifest::UpAxis;
use crate::content::assets::{TileImport, TileMesh};
use crate::content::error::{COORDINATE_RANGE, all_within, require, within};
use crate::content::{Extent, Invalid, Library, SpaceRef, Spawn, appearance, model_triangles};
use crate::limits::MAX_TILE_DEPTH;

/// A `[[tileset]]` table, as scenes and saves hold it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tileset {
    #[serde(rename = "space")]
    pub space: SpaceRef,
    /// The blob of its tree, which refers to those of all its files.
    #[serde(rename = "tree")]
    pub tree: BlobId,
    #[serde(rename = "friction")]
    pub friction: f64,
    #[serde(rename = "bounds")]
    pub bounds: Extent,
    /// The number in its finest level.
    #[serde(rename = "triangles")]
    pub triangles: u64,
}

/// The payload of that blob. It is in saves as postcard, so another layout needs another variant.
#[derive(Serialize, Deserialize)]
pub(super) enum SavedTree {
    First { tiles: Vec<Tile>, contents: Vec<ContentRecord> },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tile {
    /// The bounds of its contents and of all its descendants'.
    pub extent: Extent,
    /// The metres of error if its children are left out. With none, they never are.
    pub error: Option<f64>,
    /// Whether its children add to its contents, and don't replace them.
    pub is_additive: bool,
    /// These come after it.
    pub children: Range<u32>,
    pub contents: Range<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ContentRecord {
    pub file: BlobId,
    /// The files that it names, by their URIs.
    pub resources: Vec<(String, BlobId)>,
    pub transform: DAffine3,
    pub up: UpAxis,
    pub extent: Extent,
    pub has_triangles: bool,
}

#[derive(Debug)]
pub(crate) struct TileTree {
    tiles: Vec<Tile>,
    contents: Vec<ContentRecord>,
    library: Library,
}

impl Tileset {
    pub fn open(&self, library: &Library) -> Result<TileTree, Invalid> {
        within("tileset.friction", self.friction, 0.0..=100.0)?;
        let is_in_range = |extent: Extent| {
            [extent.min, extent.max].iter().all(|&end| all_within::<f64>("", end, COORDINATE_RANGE).is_ok())
        };
        let saved = postcard::from_bytes(library.streamed(self.tree, "tileset")?.payload());
        let SavedTree::First { tiles, contents } =
            saved.unwrap_or(SavedTree::First { tiles: Vec::new(), contents: Vec::new() });
        // Tiles are in breadth-first order, so each has one parent.
        let (mut next, mut depth, mut level_end) = (1, 0, 0);
        let is_sound = (0..).zip(&tiles).all(|(index, tile)| {
            if index == level_end {
                (depth, level_end) = (depth + 1, next);
            }
            let is_in_order = index < next && tile.children.start == next && tile.children.end >= next;
            next = tile.children.end;
            is_in_order
                && depth <= MAX_TILE_DEPTH
                && tile.contents.end as usize <= contents.len()
                && is_in_range(tile.extent)
        });
        let is_whole = is_sound && next as usize == tiles.len() && is_in_range(self.bounds);
        require(is_whole, "tileset", "names a blob that is not a sound tree", "load its scene again")?;
        Ok(TileTree { tiles, contents, library: library.clone() })
    }
}

impl Tile {
    /// Returns whether its contents are part of the finest level.
    pub(super) fn is_solid(&self) -> bool {
        self.is_additive || self.children.is_empty()
    }
}

impl TileTree {
    pub const ROOT: u32 = 0;

    pub fn tile(&self, index: u32) -> &Tile {
        &self.tiles[index as usize]
    }

    pub fn content_extent(&self, index: u32) -> Extent {
        self.contents[index as usize].extent
    }

    /// Returns the contents of the finest level that have triangles, and whose bounds pass `is_near` as those of all
    /// their ancestors must. They come in a fixed order.
    pub fn solid_contents(&self, is_near: impl Fn(Extent) -> bool) -> impl Iterator<Item = u32> {
        let (mut left, mut own) = (Vec::from_iter(std::iter::once(0..1)), 0..0);
        std::iter::from_fn(move || {
            loop {
                let is_wanted =
                    |&index: &u32| self.contents[index as usize].has_triangles && is_near(self.content_extent(index));
                if let Some(found) = own.find(is_wanted) {
                    return Some(found);
                }
                let Some(tile) = left.last_mut()?.map(|index| self.tile(index)).find(|tile| is_near(tile.extent))
                else {
                    left.pop();
                    continue;
                };
                left.push(tile.children.clone());
                own = if tile.is_solid() { tile.contents.clone() } else { 0..0 };
            }
        })
    }

    fn import(&self, index: u32, with_materials: bool, library: &Library) -> Result<Option<Content>, Invalid> {
        let ContentRecord { file, resources, transform, up, .. } = &self.contents[index as usize];
        let fetch = |uri: &str| {
            let (_, id) =
                resources.iter().find(|it| it.0 == uri).ok_or_else(|| malformed(format!("lacks `{uri:.200}`")))?;
            Ok(self.library.streamed(*id, "")?.payload().to_vec())
        };
        import_content(
            self.library.streamed(*file, "")?.payload(),
            (*transform, *up),
            TileImport { fetch: &fetch, with_materials },
            library,
        )
    }

    /// Returns a content's triangles, and the places where they stand.
    pub fn triangles(&self, index: u32) -> (TileMesh, Vec<ContentInstance>) {
        let library = Library::default();
        let read = || {
            let content = self.import(index, false, &library).ok()??;
            Some((model_triangles(content.model, &library).ok()?, content.instances))
        };
        let ((vertices, triangles), instances) = read().unwrap_or_default();
        (TileMesh { origin: DVec3::ZERO, vertices, triangles }, instances)
    }

    /// Returns the least `measure` of a vertex of the finest level.
    pub(in crate::content) fn least(&self, measure: impl Fn(DVec3) -> f64) -> Option<f64> {
        let of_content = |index| {
            let (mesh, instances) = self.triangles(index);
            let lowest_in = |it: &ContentInstance| {
                mesh.vertices
                    .iter()
                    .map(|&vertex| measure(it.position + it.rotation * (it.scale * vertex)))
                    .reduce(f64::min)
            };
            // Copies of one model stand alike, so the lowest of them holds the lowest vertex.
            instances.iter().min_by(|a, b| measure(a.position).total_cmp(&measure(b.position))).and_then(lowest_in)
        };
        self.solid_contents(|_| true).filter_map(of_content).reduce(f64::min)
    }

    /// Adds a content's model to `library`, and returns it with the places where it stands.
    pub fn model(&self, index: u32, library: &Library) -> Option<(BlobId, Vec<ContentInstance>)> {
        let imported = self.import(index, true, library).or_else(|error| {
            tracing::warn!("a tile at {} is drawn without its materials: {error}", self.content_extent(index).centre());
            self.import(index, false, library)
        });
        let Content { model, instances, .. } = imported.ok()??;
        // A model that stands in many places is seen from many distances at once.
        let with_lods = (instances.len() > 1).then(|| appearance(&Spawn::model(model).blueprint, library).ok()?);
        Some((with_lods.flatten().map_or(model, |drawn| drawn.model), instances))
    }
}
