//! The collider of a tileset: the triangles of its finest level, whatever is drawn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use farfield_shm::coords::SpaceId;

use super::terrain_collider::cast_on_mesh;
use crate::content::{Blueprint, ContentInstance, Extent, Invalid, Library, TileTree, Tileset};
use crate::limits::{MAX_CAST_TILES, MAX_REACHED_TILES};
use crate::physics::{CastHit, CollisionShape, Pose, Probe};
use crate::state::error::WorldError;
use crate::state::residency::{GeneratedCache, LoadMode, ResidencyTracker};

/// The bytes that a mesh takes for each triangle, with its normals and its tree.
const TRIANGLE_BYTES: u64 = 260;

pub(crate) struct TilesetCollider {
    pub tree: Arc<TileTree>,
    pub blueprint: Blueprint,
    /// By the index of the content.
    pub contents: GeneratedCache<u32, ContentSolid>,
}

/// The mesh of one content, and the places where it stands.
pub(crate) struct ContentSolid {
    shape: Option<CollisionShape>,
    instances: Vec<ContentInstance>,
    bytes: u64,
}

impl ContentSolid {
    fn placed(&self, instance: &ContentInstance) -> Option<(CollisionShape, Pose)> {
        let pose = Pose { position: instance.position, rotation: instance.rotation };
        Some((self.shape.as_ref()?.scaled(instance.scale), pose))
    }
}

impl TilesetCollider {
    pub(super) fn new(
        space: SpaceId,
        tileset: &Tileset,
        library: &Library,
        residency: &Arc<ResidencyTracker>,
    ) -> Result<Self, Invalid> {
        Ok(Self {
            tree: tileset.open(library)?.into(),
            blueprint: Blueprint { friction: tileset.friction, ..Blueprint::default() },
            contents: GeneratedCache::new(residency, space, |solid| solid.bytes),
        })
    }

    pub fn may_touch(&self, area: Extent) -> bool {
        self.tree.solid_contents(move |extent| extent.overlaps(area)).next().is_some()
    }

    pub fn content(&self, index: u32, mode: LoadMode) -> Arc<ContentSolid> {
        self.contents.get(index, self.tree.content_extent(index), mode, || {
            let (mesh, instances) = self.tree.triangles(index);
            let bytes = TRIANGLE_BYTES * mesh.triangles.len() as u64 + size_of_val(&instances[..]) as u64;
            ContentSolid { shape: CollisionShape::of_tile(mesh).map(|(shape, _)| shape), instances, bytes }
        })
    }

    /// The contents that reach into `area`, each with one of its instances that does, in a fixed order.
    pub fn pieces_in(&self, area: Extent) -> impl Iterator<Item = [u32; 2]> {
        let pieces = self.tree.solid_contents(move |extent| extent.overlaps(area)).flat_map(move |index| {
            let content = self.content(index, LoadMode::Tick);
            let near = (0..).zip(&content.instances).filter(|(_, instance)| instance.extent.overlaps(area));
            Vec::from_iter(near.map(|(instance, _)| [index, instance]))
        });
        pieces.take(MAX_REACHED_TILES)
    }

    pub fn solid(&self, [index, instance]: [u32; 2]) -> Option<(CollisionShape, Pose)> {
        let content = self.content(index, LoadMode::Tick);
        content.placed(content.instances.get(instance as usize)?)
    }

    /// The first touch. It takes the contents nearest first, and loads none that lies beyond a hit.
    pub fn cast(&self, probe: &Probe<'_>) -> Result<Option<CastHit>, WorldError> {
        // Distances that aren't negative are in the same order as their bits.
        let entry = |index| Some(Reverse((probe.enters(self.tree.content_extent(index))?.to_bits(), index)));
        let mut queue =
            BinaryHeap::from_iter(self.tree.solid_contents(|extent| probe.enters(extent).is_some()).filter_map(entry));
        let (mut first, mut loaded) = (None::<CastHit>, 0);
        let is_nearer = |first: Option<CastHit>, distance: f64| first.is_none_or(|first| distance < first.distance);
        while let Some(Reverse((_, index))) = queue.pop().filter(|next| is_nearer(first, f64::from_bits(next.0.0))) {
            loaded += 1;
            WorldError::at_most(loaded, MAX_CAST_TILES, "tiles that one cast skims")?;
            let content = self.content(index, LoadMode::Tick);
            for instance in &content.instances {
                if probe.enters(instance.extent).is_some_and(|distance| is_nearer(first, distance)) {
                    let hit = content.placed(instance).and_then(|(solid, pose)| cast_on_mesh(probe, &solid, pose));
                    first = hit.filter(|hit| is_nearer(first, hit.distance)).or(first);
                }
            }
        }
        Ok(first)
    }
}
