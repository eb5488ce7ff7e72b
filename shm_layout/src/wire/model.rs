//! The model blob: meshes with their materials and transforms.

use bytemuck::{Pod, Zeroable};

use super::layout::record;
use super::{BlobId, Bounds, Container, ContainerKind, FormatError, Records};

record! {
    /// The header record of a model.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct ModelInfo {
        /// The bounding box of all parts, in model space.
        pub bounds: Bounds,
    }
}

record! {
    /// A submesh: one mesh of a model, with its material and transform.
    #[doc(alias = "Submesh", alias = "Primitive")]
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Part {
        /// A mesh blob.
        pub mesh: BlobId,
        /// A material blob.
        pub material: BlobId,
        /// A column-major matrix. A negative determinant mirrors the mesh, whose front faces then wind clockwise.
        pub model_from_mesh: [f32; 16],
    }
}

/// A validated model.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Model<'a> {
    /// The header record.
    pub info: ModelInfo,
    /// The submeshes.
    pub parts: Records<'a, Part>,
    /// All sections, including those of the model's [`Rig`](super::Rig).
    pub container: Container<'a>,
}

impl<'a> Model<'a> {
    /// Validates a model blob.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let container = Container::parse_as(bytes, ContainerKind::MODEL)?;
        Ok(Self { info: container.required()?, parts: container.records()?, container })
    }
}
