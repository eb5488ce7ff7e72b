//! The model blob: meshes with their materials and places.

use bytemuck::{Pod, Zeroable};

use super::{BlobId, Bounds, Container, ContainerKind, FormatError, Records};

/// A model as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ModelInfo {
    /// Holds every part, in the model's axes.
    pub bounds: Bounds,
}

/// One mesh of a model.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Part {
    /// A mesh blob.
    pub mesh: BlobId,
    /// A material blob.
    pub material: BlobId,
    /// Column-major. A negative determinant mirrors the mesh, whose front faces then wind clockwise.
    pub model_from_mesh: [f32; 16],
}

/// A validated model.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Model<'a> {
    /// The model as a whole.
    pub info: ModelInfo,
    /// Its parts.
    pub parts: Records<'a, Part>,
    /// Every section, those of its [`Rig`](super::Rig) among them.
    pub container: Container<'a>,
}

impl<'a> Model<'a> {
    /// Validates a model blob.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let container = Container::parse_as(bytes, ContainerKind::MODEL)?;
        Ok(Self { info: container.required()?, parts: container.records()?, container })
    }
}
