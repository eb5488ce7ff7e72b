//! Decompressing the buffer views of `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use bytemuck::cast_slice_mut;
use gltf::json::buffer::View;
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;

use super::document::malformed;
use super::extensions::extension;
use crate::content::Invalid;

/// The most bytes that one compressed byte stands for: two bits say that a lane of 256 elements doesn't change.
const MAX_RATIO: u64 = 1024;

/// Where a view's compressed bytes are, and what they hold.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CompressedView {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    byte_stride: u16,
    count: u32,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl CompressedView {
    pub fn of(view: &View) -> Result<Option<Self>, Invalid> {
        let all = view.extensions.as_ref().map(|all| &all.others);
        Ok(extension(all, "KHR_meshopt_compression")?.or(extension(all, "EXT_meshopt_compression")?))
    }

    /// Returns the number of bytes after decompression.
    pub fn size(&self) -> u64 {
        u64::from(self.count) * u64::from(self.byte_stride)
    }

    /// Returns the decompressed bytes, padded to whole words.
    pub fn decode(&self, source: &[u8]) -> Result<Vec<u32>, Invalid> {
        let (count, stride) = (self.count as usize, usize::from(self.byte_stride));
        let is_possible = match self.mode {
            Mode::Attributes => (4..=256).contains(&stride) && stride.is_multiple_of(4),
            Mode::Triangles => matches!(stride, 2 | 4) && count.is_multiple_of(3),
            Mode::Indices => matches!(stride, 2 | 4),
        };
        if !is_possible || self.size() > source.len() as u64 * MAX_RATIO {
            let length = source.len();
            return Err(malformed(format!(
                "can't hold {count} elements of {stride} bytes in {length} bytes of meshopt data"
            )));
        }
        let mut words = vec![0_u32; (count * stride).div_ceil(4)];
        let is_decoded = match (self.mode, stride) {
            (Mode::Attributes, _) => {
                vertexcodec::decode_vertex_buffer(cast_slice_mut(&mut words), count, stride, source).is_ok()
            }
            (Mode::Triangles, 2) => {
                indexcodec::decode_index_buffer::<u16>(&mut cast_slice_mut(&mut words)[..count], source).is_ok()
            }
            (Mode::Triangles, _) => indexcodec::decode_index_buffer(&mut words, source).is_ok(),
            (Mode::Indices, 2) => {
                indexcodec::decode_index_sequence::<u16>(&mut cast_slice_mut(&mut words)[..count], source).is_ok()
            }
            (Mode::Indices, _) => indexcodec::decode_index_sequence(&mut words, source).is_ok(),
        };
        if !is_decoded {
            return Err(malformed("has meshopt data that is truncated or damaged"));
        }
        match (self.filter, stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(&mut words)),
            (Filter::Octahedral, 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(&mut words)),
            (Filter::Quaternion, 8) => vertexfilter::decode_filter_quat(cast_slice_mut(&mut words)),
            (Filter::Exponential, 4..) => vertexfilter::decode_filter_exp(&mut words),
            (Filter::Color, 4) => vertexfilter::decode_filter_color8(cast_slice_mut(&mut words)),
            (Filter::Color, 8) => vertexfilter::decode_filter_color16(cast_slice_mut(&mut words)),
            _ => return Err(malformed(format!("has a meshopt filter that doesn't suit elements of {stride} bytes"))),
        }
        Ok(words)
    }
}
