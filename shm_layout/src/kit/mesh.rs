//! [`Mesh`], and the backend that keeps meshes in main memory in the caller's convention.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::scene::{Backend, LoadError};
use crate::coords::Conversion;
use crate::wire::{self, Influence, Instance, Topology};

/// A mesh in the viewer's convention. Each attribute is either empty or there for every vertex.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mesh {
    /// Whether the indices describe triangles, lines or points.
    pub topology: Topology,
    /// The indices of every level of detail. The cross product of a triangle's first two edges points outward, so
    /// its front is counter-clockwise in a right-handed convention and clockwise in a left-handed one.
    pub indices: Vec<u32>,
    /// Vertex positions.
    pub positions: Vec<Vec3>,
    /// Unit normals. Triangles always have them.
    pub normals: Vec<Vec3>,
    /// The first and second texture coordinates. (0, 0) is an image's top left corner.
    pub uv: [Vec<Vec2>; 2],
    /// Linear RGBA from 0 to 65,535, which multiplies the material's base colour.
    pub colors: Vec<[u16; 4]>,
    /// The joints and weights that skin each vertex. Joint indices count from the start of the draw's
    /// [`joints`](super::Draw::joints).
    pub influences: Vec<Influence>,
    /// The highest joint index in `influences`.
    pub(super) last_joint: usize,
}

/// Keeps converted meshes in main memory. Textures stay on disk until the caller asks for them.
pub(super) struct CpuBackend(pub Conversion);

impl Backend for CpuBackend {
    type Mesh = Arc<Mesh>;
    type Texture = ();
    type Material = ();
    type Instances = Vec<Instance>;

    const KEEPS_PACKETS: bool = true;

    fn mesh(&self, mesh: &wire::Mesh) -> Result<Arc<Mesh>, LoadError> {
        let (Self(convert), topology) = (self, mesh.info.topology);
        let mut indices: Vec<u32> = mesh.indices.iter().map(|index| index.0).collect();
        if topology == Topology::TRIANGLES {
            if mesh.levels.iter().any(|level| !level.first.is_multiple_of(3)) {
                return Err(LoadError::Unusable("one of its levels starts in mid-triangle".into()));
            }
            indices.as_chunks_mut().0.iter_mut().for_each(|triangle| *triangle = convert.triangle(*triangle));
        }
        Ok(Arc::new(Mesh {
            topology,
            indices,
            positions: mesh.positions.iter().map(|position| convert.vector(position.0.into()).as_vec3()).collect(),
            normals: mesh.normals.iter().map(|normal| convert.normal(normal.0.into()).as_vec3()).collect(),
            uv: [mesh.uv0.iter().map(|uv| uv.0).collect(), mesh.uv1.iter().map(|uv| uv.0).collect()],
            colors: mesh.colors.iter().map(|color| color.0).collect(),
            influences: mesh.influences.iter().collect(),
            last_joint: mesh.influences.iter().flat_map(|influence| influence.joints).max().unwrap_or(0).into(),
        }))
    }

    fn texture(&self, _: &wire::Texture) -> Result<(), LoadError> {
        Ok(())
    }

    fn material(&self, _: &wire::Material, _: [Option<Arc<()>>; 5]) {}

    fn instances(&self, instances: &[Instance]) -> Result<Vec<Instance>, LoadError> {
        Ok(instances.into())
    }
}
