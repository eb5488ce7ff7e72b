//! Branches of the tree, and the two kinds of node that they lead to.

use std::io;

use bytemuck::Zeroable;
use farfield_shm::coords::{Cell, CellSize, SpaceId, WorldPosition};
use farfield_shm::wire::{BlobId, Bounds, Child, ContainerKind, Encoder, Group, Instance, Light, Look, RoomId};
use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;

use super::{Blob, Shelf};
use crate::content::{Extent, Library};
use crate::publish::figure::Figure;

/// A [`Child`] that holds on to its blobs.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::publish) struct Branch {
    pub cell: Cell,
    pub level: u32,
    pub part: u64,
    pub extent: Extent,
    pub instances: u64,
    pub node: Option<Blob>,
    /// With its error in metres.
    pub proxy: Option<(Blob, f32)>,
}

impl Branch {
    pub const EMPTY: Self =
        Self { cell: Cell([0; 3]), level: 0, part: 0, extent: Extent::EMPTY, instances: 0, node: None, proxy: None };

    fn child(&self, space: SpaceId, size: CellSize) -> Child {
        Child {
            space,
            cell: self.cell,
            level: self.level,
            part: self.part,
            bounds: bounds_from(size.corner(self.cell), self.extent),
            instances: self.instances,
            node: self.node.as_ref().map_or(BlobId::NONE, Blob::id),
            proxy: self.proxy.as_ref().map_or(BlobId::NONE, |(proxy, _)| proxy.id()),
            proxy_error: self.proxy.as_ref().map_or(0.0, |&(_, error)| error),
            ..Child::default()
        }
    }
}

/// Far from the corner, narrowing could round a bound inward.
fn bounds_from(corner: WorldPosition, extent: Extent) -> Bounds {
    Bounds {
        min: WorldPosition(extent.min).offset_from(corner).map(f32::next_down),
        max: WorldPosition(extent.max).offset_from(corner).map(f32::next_up),
    }
}

/// A node of branches, which is written again only when they have changed.
#[derive(Debug, Default)]
pub(in crate::publish) struct Fork {
    written: Option<(Vec<Branch>, Blob)>,
}

impl Fork {
    /// Writes a node of branches, each in its own space.
    pub fn write<'a>(
        children: impl Iterator<Item = (SpaceId, &'a Branch)>,
        size: CellSize,
        shelf: &Shelf,
    ) -> io::Result<Blob> {
        let (mut records, mut names) = (Vec::new(), Vec::new());
        for (space, branch) in children {
            records.push(branch.child(space, size));
            names.extend(branch.node.iter().chain(branch.proxy.as_ref().map(|(proxy, _)| proxy)).cloned());
        }
        shelf.put(Encoder::new(ContainerKind::NODE, 1).section(&records).finish(), names)
    }

    /// A branch whose node has `children`. Its place in the tree is the caller's to fill in.
    pub fn join(&mut self, children: &[Branch], size: CellSize, shelf: &Shelf) -> io::Result<Branch> {
        let node = match (children, &self.written) {
            ([], _) => None,
            ([only], _) if only.proxy.is_none() => only.node.clone(),
            (_, Some((before, node))) if before == children => Some(node.clone()),
            _ => Some(Self::write(children.iter().map(|branch| (shelf.space, branch)), size, shelf)?),
        };
        self.written = node.clone().map(|node| (children.to_vec(), node));
        Ok(Branch {
            extent: children.iter().map(|branch| branch.extent).fold(Extent::EMPTY, Extent::union),
            instances: children.iter().map(|branch| branch.instances).sum(),
            node,
            ..Branch::EMPTY
        })
    }
}

/// A node of instances and lights, while it is being made.
pub(in crate::publish) struct Sheet {
    size: CellSize,
    looks: Vec<Look>,
    indices: FxHashMap<Look, u32>,
    instances: Vec<((Cell, RoomId), Instance, Extent)>,
    pub lights: Vec<Light>,
}

impl Sheet {
    pub fn new(size: CellSize) -> Self {
        Self { size, looks: Vec::new(), indices: FxHashMap::default(), instances: Vec::new(), lights: Vec::new() }
    }

    /// The branch, in `cell`, whose node draws and lights as `figures` do.
    pub fn of(figures: &[Figure], cell: Cell, size: CellSize, library: &Library, shelf: &Shelf) -> io::Result<Branch> {
        let (mut sheet, mut extent) = (Self::new(size), Extent::EMPTY);
        for figure in figures {
            let own = figure.extent();
            extent = extent.union(own);
            sheet.lights.extend(figure.lamp(size));
            if let Some(look) = figure.look() {
                sheet.add(look, figure.room, WorldPosition(figure.pose.position), figure.instance(), own);
            }
        }
        let instances = sheet.instances.len() as u64;
        Ok(Branch { cell, extent, instances, node: Some(sheet.write(library, shelf)?), ..Branch::EMPTY })
    }

    /// Adds an instance that draws within `extent`. Its look and offset are filled in.
    pub fn add(&mut self, look: &Look, room: RoomId, position: WorldPosition, instance: Instance, extent: Extent) {
        let look = *self.indices.entry(*look).or_insert_with(|| {
            self.looks.push(*look);
            self.looks.len() as u32 - 1
        });
        let place = self.size.split(position);
        self.instances.push(((place.cell, room), Instance { look, offset: place.offset, ..instance }, extent));
    }

    /// Adds a model that stands for no one entity, unturned, unscaled and white.
    pub fn add_plain(&mut self, model: BlobId, origin: WorldPosition, extent: Extent) {
        let (rotation, color) = (Quat::IDENTITY.to_array(), [u16::MAX; 4]);
        let instance = Instance { rotation, scale: Vec3::ONE, color, ..Instance::default() };
        self.add(&Look { model, ..Look::zeroed() }, RoomId::OUTDOORS, origin, instance, extent);
    }

    /// Writes the node, and its models from `library`.
    pub fn write(mut self, library: &Library, shelf: &Shelf) -> io::Result<Blob> {
        let models: Vec<_> =
            self.looks.iter().map(|look| shelf.put_from(library, look.model)).collect::<Result<_, _>>()?;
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
            groups.push(Group { cell, space: shelf.space, room, first, count, bounds });
            first += count;
        }
        let mut encoder = Encoder::new(ContainerKind::NODE, 4);
        encoder.section(&self.looks).section(&groups).section(&self.lights);
        for (out, (_, instance, _)) in encoder.reserve(self.instances.len()).iter_mut().zip(&self.instances) {
            *out = *instance;
        }
        shelf.put(encoder.finish(), models.into_iter().flatten().collect())
    }
}
