//! An editable mesh, and its conversion to and from a mesh blob.

use bytemuck::{cast_slice, pod_collect_to_vec};
use farfield_shm::wire::{
    BlobId, ContainerKind, DetailLevel, Encoder, Influence, Mesh, MeshInfo, MorphDelta, Normal, Position, Topology,
    Uv0, Uv1, VertexColor, VertexIndex,
};
use glam::{DVec3, Vec2, Vec3};

use crate::content::Extent;
use crate::content::assets::blob_library::Library;

/// The attributes and indices of a mesh. Each attribute is either empty or has a value for every vertex.
#[derive(Clone, Debug)]
pub(in crate::content) struct MeshData {
    pub topology: Topology,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uv0: Vec<Vec2>,
    pub uv1: Vec<Vec2>,
    pub colors: Vec<[u16; 4]>,
    pub influences: Vec<Influence>,
    /// The offsets of every vertex in each morph target that a clip plays.
    pub morph_deltas: Vec<MorphDelta>,
    pub indices: Vec<u32>,
    /// The error and the indices of each coarser LOD.
    pub lods: Vec<(f32, Vec<u32>)>,
}

impl Default for MeshData {
    fn default() -> Self {
        Self {
            topology: Topology::TRIANGLES,
            positions: Vec::new(),
            normals: Vec::new(),
            uv0: Vec::new(),
            uv1: Vec::new(),
            colors: Vec::new(),
            influences: Vec::new(),
            morph_deltas: Vec::new(),
            indices: Vec::new(),
            lods: Vec::new(),
        }
    }
}

impl MeshData {
    /// Builds a flat-shaded mesh.
    pub fn faceted(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        let mut mesh = Self::default();
        for triangle in triangles {
            mesh.add_face(&triangle.map(|index| vertices[index as usize]));
        }
        mesh
    }

    /// Adds a flat, convex face whose corners run counter-clockwise.
    pub fn add_face(&mut self, corners: &[DVec3]) {
        let first = self.positions.len() as u32;
        self.positions.extend(corners.iter().map(|corner| corner.as_vec3()));
        self.normals.resize(self.positions.len(), face_normal([corners[0], corners[1], corners[2]]));
        self.indices.extend((2..corners.len() as u32).flat_map(|corner| [first, first + corner - 1, first + corner]));
    }

    /// Returns the bounds of the vertices.
    pub fn extent(&self) -> Extent {
        Extent::of(self.positions.iter().map(|position| position.as_dvec3()))
    }

    /// Adds the mesh to the library as a blob.
    pub fn store(&self, library: &Library) -> BlobId {
        let lods = self.lods.iter().map(|(error, indices)| (*error, indices));
        let (mut levels, mut indices) = (Vec::new(), Vec::new());
        for (error, level) in std::iter::once((0.0, &self.indices)).chain(lods) {
            levels.push(DetailLevel { first: indices.len() as u32, count: level.len() as u32, error });
            indices.extend_from_slice(level);
        }
        let deformers = usize::from(!self.influences.is_empty()) + usize::from(!self.morph_deltas.is_empty());
        let mut encoder = Encoder::new(ContainerKind::MESH, 8 + deformers);
        encoder
            .section(&[MeshInfo { topology: self.topology, bounds: self.extent().to_bounds() }])
            .section(&levels)
            .section::<VertexIndex>(cast_slice(&indices))
            .section::<Position>(cast_slice(&self.positions))
            .section::<Normal>(cast_slice(&self.normals))
            .section::<Uv0>(cast_slice(&self.uv0))
            .section::<Uv1>(cast_slice(&self.uv1))
            .section::<VertexColor>(cast_slice(&self.colors))
            .section(&self.influences)
            .section(&self.morph_deltas);
        library.add(encoder.finish())
    }
}

/// Returns the unit normal of a counter-clockwise triangle, or +Y if it has no area.
pub(in crate::content) fn face_normal([a, b, c]: [DVec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize_or(DVec3::Y).as_vec3()
}

impl From<Mesh<'_>> for MeshData {
    /// Copies the mesh's finest LOD.
    fn from(mesh: Mesh<'_>) -> Self {
        Self {
            topology: mesh.info.topology,
            positions: pod_collect_to_vec(&mesh.positions.packed()),
            normals: pod_collect_to_vec(&mesh.normals.packed()),
            uv0: pod_collect_to_vec(&mesh.uv0.packed()),
            uv1: pod_collect_to_vec(&mesh.uv1.packed()),
            colors: pod_collect_to_vec(&mesh.colors.packed()),
            influences: mesh.influences.iter().collect(),
            morph_deltas: mesh.morph_deltas.iter().collect(),
            indices: pod_collect_to_vec(&mesh.finest_indices().packed()),
            lods: Vec::new(),
        }
    }
}

/// The collision mesh of a tile of a planet or of a tileset.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileMesh {
    /// A point near the tile's centre.
    pub origin: DVec3,
    /// The vertices, in metres from `origin`.
    pub vertices: Vec<DVec3>,
    /// The triangles, counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}
