//! Builds and caches hierarchical LOD (HLOD) proxies, each of which stands in for all the entities of a cube.
//!
//! A small cube's proxy is merged from its entities, so that its children need no proxies until a view comes near. The
//! proxy of a large or crowded cube is merged from those of its children, so that a change costs little.

use std::hash::{Hash, Hasher};
use std::io;
use std::time::Instant;

use farfield_shm::coords::WorldPosition;
use farfield_shm::wire::{BlobId, EntityId, Instance, Light};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::Xxh3;

use super::occupancy::Occupancy;
use crate::content::{Extent, Library, ProxyMerger, ProxyPiece};
use crate::limits::{MAX_PROXY_LANDMARKS, MAX_PROXY_LIGHTS, MAX_SPARE_PROXY_BYTES};
use crate::publish::renderable::Renderable;
use crate::publish::static_tree::{BlobHandle, Branch, LeafNodeBuilder, OctreeCube, RefCountedBlobStore, SpaceContext};

/// An entity whose radius is this many times the proxy's error is a landmark: it is large enough on screen for its
/// textures to show, so the proxy draws it unmerged.
const LANDMARK_ERROR_RATIO: f32 = 16.0;
/// Up to this many entities are not worth merging either.
const MAX_UNMERGED: usize = 16;
/// The highest level at which a cube is small. It then has 512 cells.
const MAX_SMALL_LEVEL: u32 = 3;
/// A cube with more entities than this is crowded. The limit is needed because a merge can't stop at a deadline.
const MAX_DIRECT_MERGE: u64 = 1 << 15;

/// A cube's proxy, with the data needed to merge it into its parent's.
pub(super) struct HlodProxy {
    /// The branch has no proxy if the cube turned out to be empty.
    pub branch: Branch,
    /// Whether the cube is unchanged since the proxy was built.
    pub is_fresh: bool,
    /// A hash of the input, which lets a stale proxy be reused if its input turns out the same.
    input_hash: u64,
    mesh: Option<MergedMesh>,
    landmarks: Vec<Renderable>,
    lights: Vec<Light>,
}

#[derive(Clone)]
struct MergedMesh {
    model: BlobHandle,
    error: f32,
    origin: WorldPosition,
    /// The approximate size on disk.
    bytes: u64,
}

/// What a proxy is built from.
struct ProxyInput {
    input_hash: u64,
    renderables: Vec<Renderable>,
    meshes: Vec<MergedMesh>,
    lights: Vec<Light>,
    extent: Extent,
    instances: u64,
}

#[derive(Default)]
pub(super) struct HlodCache {
    built: FxHashMap<OctreeCube, HlodProxy>,
    /// The cubes whose proxies are waiting for those of their children.
    in_progress: FxHashSet<OctreeCube>,
    /// The cubes in progress that were found to be crowded, and haven't changed since.
    crowded: FxHashSet<OctreeCube>,
    merger: ProxyMerger,
}

impl HlodCache {
    pub fn get(&self, cube: OctreeCube) -> Option<&HlodProxy> {
        self.built.get(&cube)
    }

    pub fn mark_stale(&mut self, cube: OctreeCube) {
        self.built.entry(cube).and_modify(|hlod| hlod.is_fresh = false);
        self.crowded.remove(&cube);
    }

    /// Works towards an up-to-date proxy of `cube`, and returns whether it is done. It stops at the `deadline`, but not
    /// before it has built something.
    pub fn build(
        &mut self,
        cube: OctreeCube,
        occupancy: &Occupancy,
        store: &RefCountedBlobStore,
        deadline: Instant,
    ) -> io::Result<bool> {
        let input = if let Some(renderables) = self.direct_input(cube, occupancy) {
            ProxyInput::from_renderables(renderables, &occupancy.context)
        } else {
            let children: Vec<_> = occupancy.occupied_children(cube).collect();
            self.in_progress.insert(cube);
            for &child in &children {
                let is_fresh = self.get(child).is_some_and(|hlod| hlod.is_fresh);
                if !is_fresh && (!self.build(child, occupancy, store, deadline)? || Instant::now() >= deadline) {
                    return Ok(false);
                }
            }
            ProxyInput::from_children(children.iter().map(|child| &self.built[child]))
        };
        self.in_progress.remove(&cube);
        self.crowded.remove(&cube);
        let hlod = match self.built.remove(&cube) {
            Some(same) if same.input_hash == input.input_hash => HlodProxy { is_fresh: true, ..same },
            _ => self.merge(cube, input, &occupancy.context, store)?,
        };
        self.built.insert(cube, hlod);
        Ok(true)
    }

    /// Returns all the renderables in a cube, or `None` if its proxy is to be merged from those of its children.
    fn direct_input(&mut self, cube: OctreeCube, occupancy: &Occupancy) -> Option<Vec<Renderable>> {
        if cube.level == 0 {
            return Some(occupancy.renderables(cube.cell()));
        }
        // Whether a cube is crowded depends only on its entities. The known counts merely save collecting them.
        let built = cube.children().filter_map(|child| self.get(child)).filter(|hlod| hlod.is_fresh);
        let known = built.map(|hlod| hlod.branch.instances).sum::<u64>().max(occupancy.live(cube));
        if cube.level > MAX_SMALL_LEVEL || known > MAX_DIRECT_MERGE || self.crowded.contains(&cube) {
            return None;
        }
        let (mut renderables, mut stack) = (Vec::new(), vec![cube]);
        while let Some(child) = stack.pop() {
            stack.extend(occupancy.occupied_children(child));
            if child.level == 0 {
                renderables.append(&mut occupancy.renderables(child.cell()));
            }
            if renderables.len() as u64 > MAX_DIRECT_MERGE {
                self.crowded.insert(cube);
                return None;
            }
        }
        Some(renderables)
    }

    fn merge(
        &mut self,
        cube: OctreeCube,
        input: ProxyInput,
        context: &SpaceContext,
        store: &RefCountedBlobStore,
    ) -> io::Result<HlodProxy> {
        let ProxyInput { input_hash, mut renderables, meshes, mut lights, mut extent, instances } = input;
        let (size, mut error) = (context.cell_size, cube.error(context.cell_size) as f32);
        let is_too_few = meshes.is_empty() && renderables.len() <= MAX_UNMERGED;
        let is_landmark =
            |renderable: &mut Renderable| is_too_few || renderable.radius() > LANDMARK_ERROR_RATIO * error;
        let mut landmarks: Vec<_> = renderables.extract_if(.., is_landmark).collect();
        landmarks.sort_by(|a, b| b.radius().total_cmp(&a.radius()));
        renderables.extend(landmarks.drain(MAX_PROXY_LANDMARKS.min(landmarks.len())..));
        lights.retain(|light| light.range > error);
        lights.sort_by(|a, b| b.range.total_cmp(&a.range));
        lights.truncate(MAX_PROXY_LIGHTS);

        let (library, origin) = (context.library.overlay(), size.corner(cube.cell()));
        meshes.iter().try_for_each(|mesh| store.load_into(&mesh.model, &library))?;
        let finer =
            meshes.iter().map(|mesh| ProxyPiece::proxy(mesh.model.id(), mesh.error, mesh.origin.offset_from(origin)));
        let pieces = renderables.iter().filter_map(|renderable| renderable.proxy_piece(origin)).chain(finer);
        // The merge fails only if a model has left the library, and then an update of its cell is on the way.
        let proxy = self.merger.merge_proxy(pieces, error, &library).ok();

        let (mut leaf, mut mesh) = (LeafNodeBuilder::new(size), None);
        if let Some((proxy, id)) = proxy.and_then(|proxy| Some((proxy, proxy.model?))) {
            let drawn = Extent::from(proxy.bounds).shifted(origin.0);
            leaf.add_model(id, origin, drawn);
            (extent, error) = (extent.union(drawn), error.max(proxy.error));
            let bytes = disk_bytes(id, &library);
            mesh = store.put_from_library(&library, id)?.map(|model| MergedMesh {
                model,
                error: proxy.error,
                origin,
                bytes,
            });
        }
        for (renderable, look) in landmarks.iter().filter_map(|renderable| Some((renderable, renderable.look()?))) {
            let instance = Instance { id: EntityId::NONE, discontinuity: 0, ..renderable.instance() };
            leaf.add(look, renderable.room, WorldPosition(renderable.pose.position), instance, renderable.extent());
        }
        leaf.lights.clone_from(&lights);
        let proxy = if extent.is_empty() { None } else { Some((leaf.write(&library, store)?, error)) };
        let branch = Branch { cell: cube.cell(), level: cube.level, extent, instances, proxy, ..Branch::EMPTY };
        Ok(HlodProxy { branch, is_fresh: true, input_hash, mesh, landmarks, lights })
    }

    /// Evicts the proxies that no view needs. `visited` has the cubes that the last traversal visited, and whether it
    /// refined them. Proxies below an unrefined cube are kept for when it is refined or changes, as far as `budget`
    /// bytes of memory and the limit on disk allow.
    pub fn evict_unused(&mut self, visited: &FxHashMap<OctreeCube, bool>, occupancy: &Occupancy, budget: u64) {
        let is_under_proxy =
            |cube: OctreeCube| cube.self_and_ancestors().find_map(|cube| visited.get(&cube)) == Some(&false);
        self.in_progress.retain(|&cube| visited.contains_key(&cube) || is_under_proxy(cube));
        self.crowded.retain(|cube| self.in_progress.contains(cube));
        let is_in_use = |cube: OctreeCube| {
            visited.contains_key(&cube) || cube.parent().is_some_and(|parent| self.in_progress.contains(&parent))
        };
        self.built.retain(|&cube, hlod| is_in_use(cube) || (hlod.is_fresh && is_under_proxy(cube)));

        // Proxies beside live entities, which may change at any time, are kept first, and then the costliest to
        // rebuild.
        let mut unused: Vec<_> = self.built.keys().copied().filter(|&cube| !is_in_use(cube)).collect();
        unused.sort_unstable_by_key(|&cube| (cube.parent().is_some_and(|parent| occupancy.live(parent) > 0), cube));
        let (mut memory, mut disk) = (0, 0);
        for cube in unused.into_iter().rev() {
            let hlod = &self.built[&cube];
            (memory, disk) = (memory + hlod.memory(), disk + hlod.mesh.as_ref().map_or(0, |mesh| mesh.bytes));
            if memory > budget || disk > MAX_SPARE_PROXY_BYTES {
                self.built.remove(&cube);
            }
        }
    }
}

impl HlodProxy {
    fn memory(&self) -> u64 {
        // The node, the model and the mesh each have an entry in the blob store.
        const RECORDS: usize = 3 * 200;
        (size_of::<Self>() + RECORDS + size_of_val(&*self.landmarks) + size_of_val(&*self.lights)) as u64
    }
}

impl ProxyInput {
    fn from_renderables(mut renderables: Vec<Renderable>, context: &SpaceContext) -> Self {
        let lights: Vec<_> =
            renderables.iter().flat_map(|renderable| renderable.local_lights(context.cell_size)).collect();
        let extent = renderables.iter().map(Renderable::extent).fold(Extent::EMPTY, Extent::union);
        let mut input_hash = Xxh3::new();
        renderables.iter().for_each(|renderable| renderable.hash(&mut input_hash));
        renderables.retain(|renderable| renderable.look().is_some());
        Self {
            input_hash: input_hash.finish(),
            instances: renderables.len() as u64,
            renderables,
            meshes: Vec::new(),
            lights,
            extent,
        }
    }

    fn from_children<'a>(children: impl Iterator<Item = &'a HlodProxy> + Clone) -> Self {
        let mut input_hash = Xxh3::new();
        children
            .clone()
            .filter(|child| child.branch.proxy.is_some())
            .for_each(|child| child.input_hash.hash(&mut input_hash));
        Self {
            input_hash: input_hash.finish(),
            renderables: children.clone().flat_map(|child| &child.landmarks).cloned().collect(),
            meshes: children.clone().filter_map(|child| child.mesh.clone()).collect(),
            lights: children.clone().flat_map(|child| &child.lights).copied().collect(),
            extent: children.clone().map(|child| child.branch.extent).fold(Extent::EMPTY, Extent::union),
            instances: children.map(|child| child.branch.instances).sum(),
        }
    }
}

fn disk_bytes(model: BlobId, library: &Library) -> u64 {
    library.closure([model]).into_iter().filter_map(|id| library.get(id)).map(|bytes| bytes.len() as u64).sum()
}
