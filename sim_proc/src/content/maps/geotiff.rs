//! Reading the pixels of a TIFF file, one row of strips or tiles at a time.

use std::fs::File;
use std::io::BufReader;

use glam::{UVec2, Vec3, Vec4};
use tiff::ColorType;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::geotiff_keys::{GeoKeys, Tiff, tiff_error};
use super::raster::{Raster, damaged, height_pixel};
use crate::content::Invalid;
use crate::content::error::require;
use crate::limits::{MAX_HEIGHT_MAP_BYTES, MAX_MAP_PIXELS, MAX_MAP_SIDE};

/// The most bytes that any of the compressions packs into one. It is zstd's, which is the greatest.
const MOST_COMPRESSION: u64 = 1 << 15;
/// The heights that stand for no data in files that don't say which does.
const USUAL_NO_DATA: [f64; 3] = [-32_768.0, -32_767.0, -9_999.0];
/// A height beyond this stands for no data in any file.
const NO_HEIGHT: f64 = 1e30;
const MAX_BANDS: usize = 16;

/// A TIFF file whose declared sizes have been checked. A *chunk* is a strip or a tile.
pub(super) struct GeoTiff {
    tiff: Tiff,
    size: UVec2,
    color: ColorType,
    bands: usize,
    /// Either 1, or `bands` if each band has chunks of its own.
    planes: usize,
    chunk_size: UVec2,
    /// A chunk of no bytes has no data.
    chunk_bytes: Vec<u64>,
    /// The current row of chunks, for each plane in turn.
    chunks: Vec<Option<DecodingResult>>,
    next_row: u32,
}

impl GeoTiff {
    pub fn open(file: File, length: u64) -> Result<Self, Invalid> {
        let mut limits = Limits::default();
        limits.decoding_buffer_size = MAX_HEIGHT_MAP_BYTES as usize;
        limits.intermediate_buffer_size = length as usize;
        let mut tiff = Decoder::new(BufReader::new(file)).map_err(tiff_error)?.with_limits(limits);
        let (size, color) =
            (UVec2::from(tiff.dimensions().map_err(tiff_error)?), tiff.colortype().map_err(tiff_error)?);
        let problem = format!("is too large at {} by {} pixels", size.x, size.y);
        let help = format!("split it into files of at most {MAX_MAP_SIDE} pixels a side, and {MAX_MAP_PIXELS} in all");
        let fits = size.max_element() <= MAX_MAP_SIDE && size.as_u64vec2().element_product() <= MAX_MAP_PIXELS;
        require(fits, "", &problem, &help)?;
        let (bands, bits) = (usize::from(color.num_samples()), color.bit_depth());
        let problem = format!("has {bands} bands of {bits} bits");
        let is_readable = (1..=MAX_BANDS).contains(&bands) && bits >= 8 && bits.is_power_of_two();
        require(is_readable, "", &problem, "convert it with `gdal_translate -b 1 -ot Float32`")?;
        let is_planar = tiff.find_tag_unsigned(Tag::PlanarConfiguration).map_err(tiff_error)? == Some(2_u16);
        let tags = match tiff.get_chunk_type() {
            ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
            ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
        };
        let [offsets, chunk_bytes] = tags.map(|tag| tiff.get_tag_u64_vec(tag).map_err(tiff_error));
        let opened = Self {
            chunk_size: UVec2::from(tiff.chunk_dimensions()).max(UVec2::ONE),
            planes: if is_planar { bands } else { 1 },
            chunk_bytes: chunk_bytes?,
            chunks: Vec::new(),
            next_row: 0,
            tiff,
            size,
            color,
            bands,
        };
        opened.check_chunks(&offsets?, length).map(|()| opened)
    }

    /// Checks that the file holds its chunks, and that they could hold their pixels.
    fn check_chunks(&self, offsets: &[u64], length: u64) -> Result<(), Invalid> {
        let [across, down] = self.chunk_counts();
        if self.chunk_bytes.len() != across * down * self.planes {
            return Err(damaged(format!(
                "it lists {} strips or tiles, and needs {}",
                self.chunk_bytes.len(),
                across * down
            )));
        }
        let end = offsets.iter().zip(&self.chunk_bytes).map(|(offset, &bytes)| offset.saturating_add(bytes)).max();
        if let Some(end) = end.filter(|&end| end > length) {
            return Err(damaged(format!("it needs {end} bytes and has {length}")));
        }
        let pixel_bytes = self.bands as u64 * u64::from(self.color.bit_depth() / 8);
        let padded_width = across as u64 * u64::from(self.chunk_size.x);
        let row_bytes = padded_width * u64::from(self.chunk_size.y.min(self.size.y)) * pixel_bytes;
        let problem =
            format!("has {row_bytes} bytes in a row of strips or tiles, and the limit is {MAX_HEIGHT_MAP_BYTES}");
        require(row_bytes <= MAX_HEIGHT_MAP_BYTES, "", &problem, "convert it with `gdal_translate -co TILED=YES`")?;
        if self.size.as_u64vec2().element_product() * pixel_bytes > length.saturating_mul(MOST_COMPRESSION) {
            return Err(damaged(format!("{length} bytes can't hold {} by {} pixels", self.size.x, self.size.y)));
        }
        Ok(())
    }

    fn chunk_counts(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.size[axis].div_ceil(self.chunk_size[axis]) as usize)
    }

    /// Reads the first band as heights.
    pub fn heights(mut self) -> Result<Raster, Invalid> {
        let is_grey = matches!(self.color, ColorType::Gray(_) | ColorType::GrayA(_) | ColorType::Multiband { .. });
        require(
            is_grey,
            "",
            "is a colour picture, and has no heights",
            "list it as `imagery`, or download the elevation",
        )?;
        let keys = GeoKeys::read(&mut self.tiff)?;
        let (no_data, [scale, offset]) = (keys.no_data, keys.metres_from_value);
        Ok(self.into_raster(&keys, move |bands| {
            let value = bands[0];
            let is_void = no_data.map_or(USUAL_NO_DATA.contains(&value), |none| value as f32 == none as f32);
            if is_void || value.abs() > NO_HEIGHT { Vec4::ZERO } else { height_pixel((value * scale + offset) as f32) }
        }))
    }

    /// Reads the first three bands as a colour, or the only one as a grey.
    pub fn colors(mut self) -> Result<Raster, Invalid> {
        let (color, keys) = (self.color, GeoKeys::read(&mut self.tiff)?);
        let is_plain =
            color.bit_depth() == 8 && !matches!(color, ColorType::CMYK(_) | ColorType::CMYKA(_) | ColorType::Lab(_));
        require(is_plain, "", "is not RGB or grey of 8 bits", "convert it with `gdal_translate -ot Byte -scale`")?;
        // A fourth band may be infrared instead.
        let extras: Option<Vec<u16>> = self.tiff.find_tag_unsigned_vec(Tag::ExtraSamples).map_err(tiff_error)?;
        let has_alpha = extras.is_some_and(|kinds| matches!(kinds[..], [1 | 2]));
        let no_data = keys.no_data.map(|none| Vec3::splat(none as f32));
        Ok(self.into_raster(&keys, move |bands| {
            let mut rgb = Vec3::from([0, 1, 2].map(|band| bands[if bands.len() < 3 { 0 } else { band }] as f32));
            if matches!(color, ColorType::YCbCr(_)) {
                let (blue, red) = (rgb.y - 128.0, rgb.z - 128.0);
                rgb = rgb.x + Vec3::new(1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue);
            }
            let alpha = if has_alpha { bands[bands.len() - 1] as f32 / 255.0 } else { 1.0 };
            if Some(rgb) == no_data { Vec4::ZERO } else { rgb.extend(alpha) }
        }))
    }

    fn into_raster(mut self, keys: &GeoKeys, pixel: impl Fn(&[f64]) -> Vec4 + 'static) -> Raster {
        Raster {
            size: self.size,
            placement: keys.placement(),
            next_row: Box::new(move |row| self.read_row(row, &pixel)),
        }
    }

    fn read_row(&mut self, row: &mut [Vec4], pixel: impl Fn(&[f64]) -> Vec4) -> Result<(), Invalid> {
        let ([across, down], within) = (self.chunk_counts(), (self.next_row % self.chunk_size.y) as usize);
        if within == 0 {
            self.chunks.clear();
            let first = (self.next_row / self.chunk_size.y) as usize * across;
            for index in
                (0..self.planes).flat_map(|plane| (0..across).map(move |at| plane * across * down + first + at))
            {
                let chunk = (self.chunk_bytes[index] > 0).then(|| self.tiff.read_chunk(index as u32));
                self.chunks.push(chunk.transpose().map_err(tiff_error)?);
            }
        }
        self.next_row += 1;
        let (interleaved, mut bands) = (self.bands / self.planes, [0.0; MAX_BANDS]);
        for (column, part) in row.chunks_mut(self.chunk_size.x as usize).enumerate() {
            for (at, out) in (within * part.len()..).zip(part) {
                let has_data = bands[..self.bands].iter_mut().enumerate().all(|(band, value)| {
                    let chunk = self.chunks[band / interleaved * across + column].as_ref();
                    chunk
                        .and_then(|it| sample(it, at * interleaved + band % interleaved))
                        .map(|it| *value = it)
                        .is_some()
                });
                *out = if has_data { pixel(&bands[..self.bands]) } else { Vec4::ZERO };
            }
        }
        Ok(())
    }
}

fn sample(chunk: &DecodingResult, index: usize) -> Option<f64> {
    Some(match chunk {
        DecodingResult::U8(all) => (*all.get(index)?).into(),
        DecodingResult::U16(all) => (*all.get(index)?).into(),
        DecodingResult::U32(all) => (*all.get(index)?).into(),
        DecodingResult::U64(all) => *all.get(index)? as f64,
        DecodingResult::I8(all) => (*all.get(index)?).into(),
        DecodingResult::I16(all) => (*all.get(index)?).into(),
        DecodingResult::I32(all) => (*all.get(index)?).into(),
        DecodingResult::I64(all) => *all.get(index)? as f64,
        DecodingResult::F16(all) => (*all.get(index)?).into(),
        DecodingResult::F32(all) => (*all.get(index)?).into(),
        DecodingResult::F64(all) => *all.get(index)?,
    })
}
