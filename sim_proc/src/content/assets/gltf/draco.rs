//! Decompressing the primitives of `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};
use gltf::json::accessor::ComponentType;
use gltf::json::mesh::Primitive;
use serde::Deserialize;

use super::accessor::Accessor;
use super::document::malformed;
use super::extensions::extension;
use super::resources::GltfResources;
use crate::content::Invalid;

const NAME: &str = "KHR_draco_mesh_compression";
/// The most bytes of attributes that a vertex may have.
const MAX_VERTEX_BYTES: u64 = 256;

/// Where a primitive's compressed bytes are, and the id in them of each attribute.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DracoPrimitive {
    buffer_view: usize,
    attributes: BTreeMap<String, u32>,
}

/// A decompressed primitive.
pub(super) struct DracoMesh {
    /// The vertex at each corner of each triangle.
    pub corners: Vec<u32>,
    attributes: BTreeMap<String, Attribute>,
}

/// An attribute with one packed element for each vertex.
struct Attribute {
    bytes: Vec<u8>,
    component: ComponentType,
    width: usize,
}

impl DracoPrimitive {
    pub fn of(primitive: &Primitive) -> Result<Option<Self>, Invalid> {
        extension(primitive.extensions.as_ref().map(|all| &all.others), NAME)
    }

    /// Decompresses the primitive, which may have no more than the `triangles` that its accessors declare.
    pub fn decode(&self, resources: &GltfResources<'_>, triangles: u64) -> Result<DracoMesh, Invalid> {
        self.read(resources, triangles).map_err(|error| error.under(NAME))
    }

    fn read(&self, resources: &GltfResources<'_>, triangles: u64) -> Result<DracoMesh, Invalid> {
        // Encoders split vertices along seams, and not every exporter updates its accessors to match. So the bound is
        // one vertex for each corner, and as many again that no triangle uses.
        let points = 6 * triangles + 1024;
        let limits = DecodeLimits::default()
            .with_max_faces(triangles)
            .with_max_points(points)
            .with_max_decoded_bytes((points * MAX_VERTEX_BYTES).min(resources.bytes_left()));
        let (mut source, mut mesh) =
            (DecoderBuffer::new(resources.view(self.buffer_view)?.0).with_limits(limits), Mesh::new());
        MeshDecoder::new().decode(&mut source, &mut mesh).map_err(|error| {
            malformed(format!("is truncated, damaged or larger than it declares ({:.200})", error.to_string()))
        })?;
        let mut attributes = BTreeMap::new();
        for (key, &id) in &self.attributes {
            let stored =
                mesh.attribute_by_unique_id(id).ok_or_else(|| malformed(format!("has no data for `{key:.40}`")))?;
            if let Some(attribute) = Attribute::unpack(stored, mesh.num_points(), resources)? {
                attributes.insert(key.clone(), attribute);
            }
        }
        Ok(DracoMesh { corners: mesh.faces().iter().flatten().map(|point| point.0).collect(), attributes })
    }
}

impl Attribute {
    /// Returns `None` for a type that glTF lacks, which only an application's own attributes have.
    fn unpack(stored: &PointAttribute, points: usize, resources: &GltfResources<'_>) -> Result<Option<Self>, Invalid> {
        let component = match stored.data_type() {
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            _ => return Ok(None),
        };
        let (width, stride) = (usize::from(stored.num_components()), stored.byte_stride() as usize);
        let size = component.size() * width;
        resources.take_bytes(points as u64 * size as u64)?;
        let mut bytes = Vec::with_capacity(points * size);
        for point in 0..points as u32 {
            let start = (stored.mapped_index(PointIndex(point)).0 as usize).saturating_mul(stride);
            let element = stored.buffer().data().get(start..start.saturating_add(size));
            bytes.extend_from_slice(element.ok_or_else(|| malformed("has a vertex with no data"))?);
        }
        Ok(Some(Self { bytes, component, width }))
    }
}

impl DracoMesh {
    /// Opens an attribute whose elements must have one of these `widths`, unless it isn't compressed.
    pub fn open(&self, key: &str, widths: &[usize], normalized: bool) -> Option<Result<Accessor<'_>, Invalid>> {
        let Attribute { bytes, component, width } = self.attributes.get(key)?;
        let accessor = widths.contains(width).then(|| Accessor::packed(bytes, *component, *width, normalized));
        Some(accessor.ok_or_else(|| malformed(format!("has {width} components, which doesn't suit it"))))
    }
}
