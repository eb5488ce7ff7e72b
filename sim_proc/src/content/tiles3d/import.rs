//! Importing a tileset: walking its tiles, checking and storing their contents, and measuring them.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use glam::DAffine3;
use rayon::prelude::*;

use super::content::{import_content, split_composite};
use super::feature_table::FROM_Z_UP;
use super::folder::{TilesetFolder, malformed, read_tile_file};
use super::implicit::{ImplicitTile, ImplicitTree};
use super::manifest::{Manifest, TileJson, UpAxis};
use super::tree::{ContentRecord, SavedTree, Tile, Tileset};
use crate::content::assets::{TileImport, count_triangles};
use crate::content::{Extent, Invalid, Library, SceneError, SpaceRef};
use crate::limits::{MAX_TILE_DEPTH, MAX_TILES};

/// A tile as its tileset declares it.
#[derive(Default)]
struct DeclaredTile {
    error: f64,
    is_additive: bool,
    /// Indices into the walk's files.
    files: Vec<usize>,
    children: Vec<Self>,
}

/// What a tile takes from those above it.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    file: &'a Path,
    /// From the tile's coordinates to the space's.
    transform: DAffine3,
    up: UpAxis,
    is_additive: bool,
    depth: usize,
}

struct TileWalk<'a> {
    folder: &'a TilesetFolder,
    /// The tilesets that are being read, outermost first.
    open: Vec<PathBuf>,
    /// The files of contents.
    files: Vec<(PathBuf, DAffine3, UpAxis)>,
    /// The tiles and the contents so far.
    counts: [usize; 2],
}

/// One file's contents, each with its number of triangles, and its warnings.
type ImportedFile = (Vec<(ContentRecord, u64)>, Vec<String>);

/// Imports a tileset, whose origin is at `placement` in its space, and returns it with its warnings.
pub(in crate::content) fn import_tileset(
    file: &Path,
    placement: DAffine3,
    error_scale: f64,
    library: &Library,
) -> Result<(Tileset, Vec<String>), SceneError> {
    let (folder, path) = TilesetFolder::of(file)?;
    let mut walk = TileWalk { folder: &folder, open: Vec::new(), files: Vec::new(), counts: [0; 2] };
    let transform = placement * DAffine3::from_mat3(FROM_Z_UP);
    let mut root = walk.tileset(&path, Inherited { file, transform, up: UpAxis::Y, is_additive: false, depth: 0 })?;
    // The error is that of the first file which has one, whichever thread came to which first.
    let imported = Vec::from_par_iter(walk.files.par_iter().map(|file| import_file(file, &folder, library)));
    let mut imported = imported.into_iter().collect::<Result<Vec<_>, _>>()?;
    let warnings = BTreeSet::from_iter(imported.iter_mut().flat_map(|file| std::mem::take(&mut file.1)));
    if !root.prune(&imported) {
        return Err(SceneError::new(file, "it has nothing to draw", "export it with its contents"));
    }
    let (tiles, contents, triangles) = flatten(root, &mut imported, error_scale);
    let files = contents.iter().flat_map(|it| it.resources.iter().map(|resource| resource.1).chain([it.file]));
    let (references, bounds) = (Vec::from_iter(BTreeSet::from_iter(files)), tiles[0].extent);
    let tree = library
        .add_streamed(&references, &postcard::to_stdvec(&SavedTree::First { tiles, contents }).expect("plain data"));
    let warnings = warnings.iter().map(|warning| format!("{}: in a tile, {}", file.display(), warning.escape_debug()));
    Ok((Tileset { space: SpaceRef::default(), tree, friction: 0.0, bounds, triangles }, warnings.collect()))
}

impl TileWalk<'_> {
    fn tileset(&mut self, path: &Path, above: Inherited<'_>) -> Result<DeclaredTile, SceneError> {
        if self.open.iter().any(|open| open == path) {
            let problem = format!("it names {}, which makes a cycle of tilesets", path.display());
            return Err(SceneError::new(above.file, &problem, "remove that content"));
        }
        let manifest = Manifest::parse(&read_tile_file(path)?, path)?;
        self.open.push(path.to_owned());
        let root = self.explicit(&manifest.root, Inherited { file: path, up: manifest.asset.gltf_up_axis, ..above });
        self.open.pop();
        root
    }

    fn explicit(&mut self, json: &TileJson, above: Inherited<'_>) -> Result<DeclaredTile, SceneError> {
        let invalid = |error: Invalid| SceneError::invalid(above.file, &error);
        let (transform, is_additive) = (above.transform * json.transform(), json.is_additive().map_err(invalid)?);
        let own = Inherited { transform, is_additive: is_additive.unwrap_or(above.is_additive), ..above };
        let error = json.geometric_error * (0..3).map(|axis| transform.matrix3.col(axis).length()).fold(0.0, f64::max);
        if !(transform.is_finite() && error >= 0.0) {
            return Err(invalid(malformed("has a tile with a negative `geometricError`, or too large a `transform`")));
        }
        let Some(tiling) = json.implicit() else {
            let mut tile = self.tile(json.uris(), error, own)?;
            for child in &json.children {
                tile.children.push(self.explicit(child, Inherited { depth: own.depth + 1, ..own })?);
            }
            return Ok(tile);
        };
        let tree = ImplicitTree::new(tiling, json.uris().collect(), self.folder, above.file)?;
        tree.root()?.map_or(Ok(DeclaredTile::default()), |root| self.implicit(&tree, &root, error, own))
    }

    fn implicit(
        &mut self,
        tree: &ImplicitTree<'_>,
        at: &ImplicitTile,
        error: f64,
        own: Inherited<'_>,
    ) -> Result<DeclaredTile, SceneError> {
        let mut tile = self.tile(tree.uris(at).iter().map(String::as_str), error, own)?;
        for child in tree.children(at)? {
            tile.children.push(self.implicit(tree, &child, error / 2.0, Inherited { depth: own.depth + 1, ..own })?);
        }
        Ok(tile)
    }

    /// Returns a tile with its contents. An external tileset among them becomes its child.
    fn tile<'u>(
        &mut self,
        uris: impl Iterator<Item = &'u str>,
        error: f64,
        own: Inherited<'_>,
    ) -> Result<DeclaredTile, SceneError> {
        let mut tile = DeclaredTile { error, is_additive: own.is_additive, ..DeclaredTile::default() };
        self.count(0, own)?;
        for uri in uris {
            self.count(1, own)?;
            let path = self.folder.locate(own.file, uri)?;
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
                tile.children.push(self.tileset(&path, Inherited { depth: own.depth + 1, ..own })?);
                // Its root stands in for this tile, unless this has contents too.
                tile.error = 0.0;
            } else {
                tile.files.push(self.files.len());
                self.files.push((path, own.transform, own.up));
            }
        }
        Ok(tile)
    }

    fn count(&mut self, kind: usize, own: Inherited<'_>) -> Result<(), SceneError> {
        self.counts[kind] += 1;
        let problem = if self.counts[kind] > MAX_TILES {
            format!("it brings the tileset to over {MAX_TILES} tiles or contents")
        } else if own.depth >= MAX_TILE_DEPTH {
            format!("it makes the tileset over {MAX_TILE_DEPTH} tiles deep")
        } else {
            return Ok(());
        };
        Err(SceneError::new(own.file, &problem, "export a smaller area, or fewer levels"))
    }
}

fn import_file(
    &(ref path, transform, up): &(PathBuf, DAffine3, UpAxis),
    folder: &TilesetFolder,
    library: &Library,
) -> Result<ImportedFile, SceneError> {
    let (bytes, invalid) = (read_tile_file(path)?, |error| SceneError::invalid(path, &error));
    let (mut records, mut warnings) = (Vec::new(), Vec::new());
    for part in split_composite(&bytes).map_err(invalid)? {
        let (resources, scratch) = (RefCell::new(BTreeSet::new()), Library::default());
        let fetch = |uri: &str| {
            let bytes =
                folder.locate(path, uri).and_then(|it| read_tile_file(&it)).map_err(|error| error.named_by(""))?;
            resources.borrow_mut().insert((uri.to_owned(), library.add_streamed(&[], &bytes)));
            Ok(bytes)
        };
        let import = TileImport { fetch: &fetch, with_materials: false };
        let Some(content) = import_content(part, (transform, up), import, &scratch).map_err(invalid)? else { continue };
        let triangles = count_triangles(content.model, &scratch).map_err(invalid)? * content.instances.len() as u64;
        let extent = content.instances.iter().map(|instance| instance.extent).fold(Extent::EMPTY, Extent::union);
        let (file, resources) = (library.add_streamed(&[], part), resources.into_inner().into_iter().collect());
        records
            .push((ContentRecord { file, resources, transform, up, extent, has_triangles: triangles > 0 }, triangles));
        warnings.extend(content.warnings);
    }
    Ok((records, warnings))
}

impl DeclaredTile {
    /// Drops the descendants that have nothing to draw, and returns whether anything is left.
    fn prune(&mut self, imported: &[ImportedFile]) -> bool {
        self.files.retain(|&file| !imported[file].0.is_empty());
        self.children.retain_mut(|child| child.prune(imported));
        !(self.files.is_empty() && self.children.is_empty())
    }
}

/// Lists the tiles breadth first, with their contents, and counts the triangles of the finest level.
fn flatten(
    root: DeclaredTile,
    imported: &mut [ImportedFile],
    error_scale: f64,
) -> (Vec<Tile>, Vec<ContentRecord>, u64) {
    let (mut tiles, mut contents, mut triangles) = (Vec::new(), Vec::<ContentRecord>::new(), 0);
    // Each has with it whether it replaces something that is drawn.
    let mut queue = VecDeque::from([(root, false)]);
    while let Some((DeclaredTile { error, is_additive, files, children }, replaces)) = queue.pop_front() {
        let (first_child, first) = ((tiles.len() + queue.len() + 1) as u32, contents.len());
        let (own, counts): (Vec<_>, Vec<_>) =
            files.iter().flat_map(|&file| std::mem::take(&mut imported[file].0)).unzip();
        // An empty tile that stood in for its children would leave a hole in what its ancestor drew.
        let may_stand_in = error > 0.0 && !(own.is_empty() && replaces);
        let tile = Tile {
            extent: own.iter().map(|content| content.extent).fold(Extent::EMPTY, Extent::union),
            error: may_stand_in.then_some((error * error_scale).min(1e30)),
            is_additive,
            children: first_child..first_child + children.len() as u32,
            contents: first as u32..(first + own.len()) as u32,
        };
        triangles += if tile.is_solid() { counts.iter().sum() } else { 0 };
        queue.extend(children.into_iter().map(|child| (child, if own.is_empty() { replaces } else { !is_additive })));
        contents.extend(own);
        tiles.push(tile);
    }
    for index in (0..tiles.len()).rev() {
        let children = tiles[index].children.clone().map(|child| tiles[child as usize].extent);
        tiles[index].extent = children.fold(tiles[index].extent, Extent::union);
    }
    (tiles, contents, triangles)
}
