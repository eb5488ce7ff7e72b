//! glTF accessors: typed elements in buffers, which may be interleaved, quantised or sparse.

use gltf::json::accessor::{ComponentType, Type, sparse};
use gltf::json::validation::Checked;

use super::document::{item, malformed};
use super::resources::GltfResources;
use crate::content::Invalid;

/// An accessor whose every element is known to lie within its buffer.
pub(super) struct Accessor<'a> {
    pub count: usize,
    pub component: ComponentType,
    /// The number of components in an element: 1 to 4, or 16.
    pub width: usize,
    normalized: bool,
    /// The stored elements. Without any, every element is zero.
    dense: Option<BufferSlice<'a>>,
    /// The ascending indices of the elements that are replaced, and their replacements.
    sparse: Option<(Vec<usize>, BufferSlice<'a>)>,
}

#[derive(Clone, Copy)]
struct BufferSlice<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> BufferSlice<'a> {
    /// Locates `count` elements of `size` bytes, starting at `offset` in a buffer view.
    fn new(
        resources: &'a GltfResources<'_>,
        view: usize,
        offset: u64,
        count: u64,
        size: usize,
    ) -> Result<Self, Invalid> {
        let (bytes, stride) = resources.view(view)?;
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(malformed(format!(
                "has elements of {size} bytes, but `bufferViews[{view}]` strides by {stride}"
            )));
        }
        let end = u128::from(count.saturating_sub(1)) * stride as u128 + u128::from(offset) + size as u128;
        if end > bytes.len() as u128 {
            return Err(malformed(format!("has {count} elements, which run past the end of `bufferViews[{view}]`")));
        }
        Ok(Self { bytes: &bytes[offset as usize..], stride })
    }

    fn component(self, element: usize, lane: usize, kind: ComponentType) -> f64 {
        let bytes = &self.bytes[element * self.stride + lane * kind.size()..];
        match kind {
            ComponentType::I8 => (bytes[0] as i8).into(),
            ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}

impl<'a> Accessor<'a> {
    /// Opens an accessor whose elements must have one of these `widths`.
    pub fn open(resources: &'a GltfResources<'_>, index: usize, widths: &[usize]) -> Result<Self, Invalid> {
        let json = item(&resources.document.accessors, index, "accessors")?;
        let (Checked::Valid(component), Checked::Valid(shape)) = (json.component_type, json.type_) else {
            return Err(malformed(format!("uses `accessors[{index}]`, whose type is unknown")));
        };
        let (component, width, count) = (component.0, shape.multiplicity(), json.count.0);
        if !widths.contains(&width) || shape == Type::Mat2 {
            return Err(malformed(format!("uses `accessors[{index}]`, whose type {shape:?} doesn't suit it")));
        }
        let (size, offset) = (component.size() * width, json.byte_offset.map_or(0, |offset| offset.0));
        let dense = json.buffer_view.map(|view| BufferSlice::new(resources, view.value(), offset, count, size));
        let sparse = json.sparse.as_ref().map(|sparse| open_sparse(resources, sparse, count, size));
        Ok(Self {
            count: usize::try_from(count).unwrap_or(usize::MAX),
            component,
            width,
            normalized: json.normalized,
            dense: dense.transpose()?,
            sparse: sparse.transpose()?,
        })
    }

    /// Wraps tightly packed elements that were decompressed.
    pub fn packed(bytes: &'a [u8], component: ComponentType, width: usize, normalized: bool) -> Self {
        let stride = component.size() * width;
        let dense = Some(BufferSlice { bytes, stride });
        Self { count: bytes.len() / stride, component, width, normalized, dense, sparse: None }
    }

    /// Returns one component of an element, unscaled. `element` must be below [`count`](Self::count).
    pub fn raw(&self, element: usize, lane: usize) -> f64 {
        if let Some((indices, values)) = &self.sparse
            && let Ok(replacement) = indices.binary_search(&element)
        {
            return values.component(replacement, lane, self.component);
        }
        self.dense.map_or(0.0, |dense| dense.component(element, lane, self.component))
    }

    /// Returns an element, scaled if it is normalised. Missing components are 1, which suits a colour's alpha.
    pub fn get<const N: usize>(&self, element: usize) -> [f32; N] {
        let full = match self.component {
            _ if !self.normalized => None,
            ComponentType::I8 => Some(127.0),
            ComponentType::U8 => Some(255.0),
            ComponentType::I16 => Some(32_767.0),
            ComponentType::U16 => Some(65_535.0),
            ComponentType::U32 | ComponentType::F32 => None,
        };
        let mut lanes = [1.0; N];
        for (lane, value) in lanes.iter_mut().enumerate().take(self.width) {
            let raw = self.raw(element, lane);
            *value = full.map_or(raw, |full| (raw / full).max(-1.0)) as f32;
        }
        lanes
    }

    /// Treats integers as normalised. Colours always are, whether or not their exporter says so.
    pub fn normalized(self) -> Self {
        Self { normalized: true, ..self }
    }
}

fn open_sparse<'a>(
    resources: &'a GltfResources<'_>,
    sparse: &sparse::Sparse,
    elements: u64,
    size: usize,
) -> Result<(Vec<usize>, BufferSlice<'a>), Invalid> {
    let sparse::Sparse { count, indices, values, .. } = sparse;
    let Checked::Valid(kind) = indices.component_type else {
        return Err(malformed("has sparse indices of no known type"));
    };
    let stored =
        BufferSlice::new(resources, indices.buffer_view.value(), indices.byte_offset.0, count.0, kind.0.size())?;
    let values = BufferSlice::new(resources, values.buffer_view.value(), values.byte_offset.0, count.0, size)?;
    let indices: Vec<usize> = (0..count.0 as usize).map(|at| stored.component(at, 0, kind.0) as usize).collect();
    if !indices.is_sorted_by(|a, b| a < b) || indices.last().is_some_and(|&last| last as u64 >= elements) {
        return Err(malformed("has sparse indices that are out of order or out of range"));
    }
    Ok((indices, values))
}
