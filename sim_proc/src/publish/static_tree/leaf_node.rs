//! Leaf nodes of the static tree, which hold instances and lights.

use std::io;

use bytemuck::Zeroable;
use farfield_shm::coords::{Cell, CellSize, WorldPosition};
use farfield_shm::wire::{BlobId, ContainerKind, Encoder, Group, Instance, Light, Look, RoomId};
use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;

use super::child_reference::bounds_from;
use super::{BlobHandle, Branch, RefCountedBlobStore};
use crate::content::{Extent, Library};
use crate::publish::renderable::Renderable;

/// Collects instances and lights, and writes them as one node.
pub(crate) struct LeafNodeBuilder {
    size: CellSize,
    looks: Vec<Look>,
    indices: FxHashMap<Look, u32>,
    instances: Vec<((Cell, RoomId), Instance, Extent)>,
    pub lights: Vec<Light>,
}

impl LeafNodeBuilder {
    pub fn new(size: CellSize) -> Self {
        Self { size, looks: Vec::new(), indices: FxHashMap::default(), instances: Vec::new(), lights: Vec::new() }
    }

    /// Writes a node with the instances and lights of `renderables`, and returns a branch to it in `cell`.
    pub fn write_branch(
        renderables: &[Renderable],
        cell: Cell,
        size: CellSize,
        library: &Library,
        store: &RefCountedBlobStore,
    ) -> io::Result<Branch> {
        let (mut leaf, mut extent) = (Self::new(size), Extent::EMPTY);
        for renderable in renderables.iter().flat_map(|it| std::iter::once(it).chain(&it.fittings)) {
            let bounds = renderable.extent();
            extent = extent.union(bounds);
            leaf.lights.extend(renderable.local_lights(size));
            if let Some(look) = renderable.look() {
                leaf.add(look, renderable.room, WorldPosition(renderable.pose.position), renderable.instance(), bounds);
            }
        }
        let instances = leaf.instances.len() as u64;
        Ok(Branch { cell, extent, instances, node: Some(leaf.write(library, store)?), ..Branch::EMPTY })
    }

    /// Adds an instance whose bounding box is `extent`, and fills in its look index and offset.
    pub fn add(&mut self, look: &Look, room: RoomId, position: WorldPosition, instance: Instance, extent: Extent) {
        let look = *self.indices.entry(*look).or_insert_with(|| {
            self.looks.push(*look);
            self.looks.len() as u32 - 1
        });
        let place = self.size.split(position);
        self.instances.push(((place.cell, room), Instance { look, offset: place.offset, ..instance }, extent));
    }

    /// Adds a model that belongs to no single entity, with no rotation, scale or tint.
    pub fn add_model(&mut self, model: BlobId, origin: WorldPosition, extent: Extent) {
        let (rotation, color) = (Quat::IDENTITY.to_array(), [u16::MAX; 4]);
        let instance = Instance { rotation, scale: Vec3::ONE, color, ..Instance::default() };
        self.add(&Look { model, ..Look::zeroed() }, RoomId::OUTDOORS, origin, instance, extent);
    }

    /// Writes the node, and its models from `library`.
    pub fn write(mut self, library: &Library, store: &RefCountedBlobStore) -> io::Result<BlobHandle> {
        let models: Vec<_> =
            self.looks.iter().map(|look| store.put_from_library(library, look.model)).collect::<Result<_, _>>()?;
        // A model leaves the library only after its last entity has left the world.
        for (look, _) in self.looks.iter_mut().zip(&models).filter(|(_, model)| model.is_none()) {
            look.model = BlobId::NONE;
        }
        // A renderer draws each run of one look with one call.
        self.instances.sort_by_key(|(cell, instance, _)| (*cell, instance.look));
        let (mut groups, mut first) = (Vec::new(), 0);
        for run in self.instances.chunk_by(|a, b| a.0 == b.0) {
            let ((cell, room), count) = (run[0].0, run.len() as u32);
            let extent = run.iter().map(|&(.., extent)| extent).fold(Extent::EMPTY, Extent::union);
            let bounds = bounds_from(self.size.corner(cell), extent);
            groups.push(Group { cell, space: store.space, room, first, count, bounds });
            first += count;
        }
        let mut encoder = Encoder::new(ContainerKind::NODE, 4);
        encoder.section(&self.looks).section(&groups).section(&self.lights);
        for (out, (_, instance, _)) in encoder.reserve(self.instances.len()).iter_mut().zip(&self.instances) {
            *out = *instance;
        }
        store.put(encoder.finish(), models.into_iter().flatten().collect())
    }
}
