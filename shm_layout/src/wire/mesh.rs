//! The mesh blob: one section for each vertex attribute, and indices for each level of detail.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::container::{ensure, within};
use super::layout::{open_enum, record};
use super::{Bounds, Container, ContainerKind, FormatError, Influence, MorphDelta, Record, Records};

open_enum! {
    /// The primitive type of a mesh. Each value is the number of indices in one primitive.
    Topology(u32) {
        /// Points.
        POINTS = 1,
        /// Separate lines.
        LINES = 2,
        /// Separate triangles, counter-clockwise from the front.
        TRIANGLES = 3,
    }
}

record! {
    /// The header record of a mesh.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct MeshInfo {
        /// The primitive type.
        pub topology: Topology,
        /// The bounding box of all indexed vertices.
        pub bounds: Bounds,
    }
}

record! {
    /// A level of detail (LOD). The first level is the original mesh, and each later one is coarser.
    #[doc(alias = "Lod")]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct DetailLevel {
        /// The position of the level's first index.
        pub first: u32,
        /// The number of indices.
        pub count: u32,
        /// The geometric error relative to the first level, in the mesh's own units.
        pub error: f32,
    }
}

macro_rules! vertex_records {
    ($($(#[$doc:meta])* $name:ident($inner:ty);)*) => {$(
        record! {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
            #[repr(transparent)]
            pub struct $name(pub $inner);
        }
    )*};
}

vertex_records! {
    /// An entry in the index buffer.
    VertexIndex(u32);
    /// The position of a vertex.
    Position(Vec3);
    /// The unit normal at a vertex.
    Normal(Vec3);
    /// The first texture coordinates. (0, 0) is an image's top left corner.
    Uv0(Vec2);
    /// The second texture coordinates.
    Uv1(Vec2);
    /// Linear RGBA from 0 to 65,535, which multiplies the material's base colour.
    VertexColor([u16; 4]);
}

/// A validated mesh. Each vertex attribute is either absent or present for every vertex.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Mesh<'a> {
    /// The header record.
    pub info: MeshInfo,
    /// At least one level of detail.
    pub levels: Records<'a, DetailLevel>,
    /// The indices of all levels.
    pub indices: Records<'a, VertexIndex>,
    /// Positions.
    pub positions: Records<'a, Position>,
    /// Normals. Triangles always have them. Points and lines without them are drawn unlit.
    pub normals: Records<'a, Normal>,
    /// First texture coordinates.
    pub uv0: Records<'a, Uv0>,
    /// Second texture coordinates.
    pub uv1: Records<'a, Uv1>,
    /// Vertex colours.
    pub colors: Records<'a, VertexColor>,
    /// The skinning joints and weights of each vertex.
    pub influences: Records<'a, Influence>,
    /// The offsets of every vertex in each morph target.
    pub morph_deltas: Records<'a, MorphDelta>,
}

impl<'a> Mesh<'a> {
    /// Validates a mesh blob, including every index.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let container = Container::parse_as(bytes, ContainerKind::MESH)?;
        let mesh = Self {
            info: container.required()?,
            levels: container.records()?,
            indices: container.records()?,
            positions: container.records()?,
            normals: container.records()?,
            uv0: container.records()?,
            uv1: container.records()?,
            colors: container.records()?,
            influences: container.records()?,
            morph_deltas: container.records()?,
        };
        let (vertices, topology) = (mesh.positions.len(), mesh.info.topology);
        ensure((1..=3).contains(&topology.0), MeshInfo::NAME, "its topology is unknown")?;
        let lengths = [mesh.normals.len(), mesh.uv0.len(), mesh.uv1.len(), mesh.colors.len(), mesh.influences.len()];
        ensure(lengths.iter().all(|&len| len == 0 || len == vertices), "mesh", "its attributes differ in length")?;
        ensure(topology != Topology::TRIANGLES || mesh.normals.len() == vertices, "mesh", "it has no normals")?;
        ensure(
            mesh.indices.iter().all(|index| (index.0 as usize) < vertices),
            VertexIndex::NAME,
            "it names no vertex",
        )?;
        ensure(mesh.morph_deltas.len().is_multiple_of(vertices), MorphDelta::NAME, "it ends in mid-target")?;
        ensure(!mesh.levels.is_empty(), DetailLevel::NAME, "it is missing")?;
        for level in mesh.levels.iter() {
            ensure(
                within(level.first, level.count, mesh.indices.len()),
                DetailLevel::NAME,
                "it runs past the indices",
            )?;
            ensure(level.count.is_multiple_of(topology.0), DetailLevel::NAME, "it ends in mid-primitive")?;
        }
        Ok(mesh)
    }

    /// Returns the indices of the original mesh, which is the first level of detail.
    pub fn finest_indices(&self) -> Records<'a, VertexIndex> {
        let finest = self.levels.get(0).unwrap_or_default();
        self.indices.range(finest.first, finest.count)
    }
}
