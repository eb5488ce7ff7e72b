//! Importing a height map from a PNG, and looking up its heights.

use std::sync::Arc;

use glam::I64Vec2;
use image::{DynamicImage, ImageFormat};

use crate::content::assets::decode_image;
use crate::content::error::require;
use crate::content::spec::HeightMap;
use crate::content::{Invalid, Library};
use crate::limits::MAX_HEIGHT_MAP_PIXELS;

/// The smallest blocks of the min-max pyramid are `2^BLOCK_LOG2` pixels wide.
const BLOCK_LOG2: u32 = 3;
/// A range query uses the finest level at which at most this many blocks span the area.
const BLOCKS_ACROSS: i64 = 8;

impl HeightMap {
    /// Adds the pixels of a grey PNG to the library, with a scale of 1. They keep their values: up
    /// to 65,535 at 16 bits, and up to 255 at 8.
    pub fn from_png(png: &[u8], library: &Library) -> Result<Self, Invalid> {
        let save_grey = "save it as a 16-bit greyscale PNG";
        require(png.starts_with(b"\x89PNG"), "", "is not a PNG file", save_grey)?;
        let image = decode_image(png, ImageFormat::Png, MAX_HEIGHT_MAP_PIXELS)?;
        let (columns, rows) = (image.width(), image.height());
        require(columns.min(rows) >= 2, "", "is less than 2 pixels across", "use a larger one")?;
        let values = grey_values(image).map_err(|(pixel, fault)| {
            let (column, row) = (pixel % columns as usize, pixel / columns as usize);
            Invalid::new("", format!("is {fault} at column {column}, row {row}, which says no height"), save_grey)
        })?;
        Ok(Self { pixels: library.add(bytemuck::cast_slice(&values)), columns, rows, scale: 1.0 })
    }
}

/// Returns each pixel's grey value, or the index of the first pixel that is coloured or transparent.
fn grey_values(image: DynamicImage) -> Result<Vec<u16>, (usize, &'static str)> {
    let channels = image.color();
    let full = if channels.bytes_per_pixel() == channels.channel_count() { 255 } else { 65_535 };
    let samples: Vec<u16> = match full {
        255 => image.into_bytes().into_iter().map(u16::from).collect(),
        _ => bytemuck::pod_collect_to_vec(image.as_bytes()),
    };
    if channels.channel_count() == 1 {
        return Ok(samples);
    }
    let grey = |(index, pixel): (usize, &[u16])| match pixel {
        [red, green, blue, ..] if red != green || red != blue => Err((index, "coloured")),
        [.., alpha] if channels.has_alpha() && *alpha != full => Err((index, "transparent")),
        _ => Ok(pixel[0]),
    };
    samples.chunks_exact(channels.channel_count().into()).enumerate().map(grey).collect()
}

/// A height map's pixels, with a min-max pyramid for range queries.
#[derive(Debug)]
pub(super) struct LoadedHeightMap {
    pub map: HeightMap,
    bytes: Arc<[u8]>,
    /// For each block size, the number of blocks in a row, and each block's least and greatest value.
    pyramid: Vec<(usize, Vec<[u16; 2]>)>,
}

impl LoadedHeightMap {
    pub fn open(map: HeightMap, library: &Library) -> Result<Self, Invalid> {
        let (bytes, columns) = (library.require(map.pixels, "heightmap")?, map.columns as usize);
        let fits = bytes.len() == 2 * columns * map.rows as usize;
        require(fits, "heightmap", "names a blob of another size", "import the map again")?;
        let values = bytes.as_chunks().0.iter().map(|&value| [u16::from_le_bytes(value); 2]);
        let mut pyramid = vec![coarsen(columns, values, BLOCK_LOG2)];
        while let Some((columns, ranges)) = pyramid.last().filter(|(_, ranges)| ranges.len() > 1) {
            pyramid.push(coarsen(*columns, ranges.iter().copied(), 1));
        }
        Ok(Self { map, bytes, pyramid })
    }

    /// Returns the height of a pixel that is within the map.
    pub fn at(&self, pixel: I64Vec2) -> f64 {
        let at = 2 * (pixel.y as usize * self.map.columns as usize + pixel.x as usize);
        f64::from(u16::from_le_bytes([self.bytes[at], self.bytes[at + 1]])) * self.map.scale
    }

    /// Returns bounds on the heights of the pixels from `first` to `last`, which must be within the map.
    pub fn range(&self, first: I64Vec2, last: I64Vec2) -> [f64; 2] {
        let blocks = ((last - first).max_element() >> BLOCK_LOG2) / BLOCKS_ACROSS;
        let level = (blocks.checked_ilog2().map_or(0, |log| log as usize + 1)).min(self.pyramid.len() - 1);
        let ((columns, ranges), shift) = (&self.pyramid[level], BLOCK_LOG2 + level as u32);
        let [first, last] = [first, last].map(|pixel| (pixel >> shift).as_usizevec2());
        let rows = (first.y..=last.y).flat_map(|row| &ranges[row * columns..][first.x..=last.x]);
        rows.copied().fold(NO_RANGE, widen).map(|value| f64::from(value) * self.map.scale)
    }
}

const NO_RANGE: [u16; 2] = [u16::MAX, 0];

fn widen([low, high]: [u16; 2], [other_low, other_high]: [u16; 2]) -> [u16; 2] {
    [low.min(other_low), high.max(other_high)]
}

/// Merges a grid of ranges into blocks that are `2^shift` wide.
fn coarsen(columns: usize, ranges: impl ExactSizeIterator<Item = [u16; 2]>, shift: u32) -> (usize, Vec<[u16; 2]>) {
    let [across, down] = [columns, ranges.len() / columns].map(|count| count.div_ceil(1 << shift));
    let mut blocks = vec![NO_RANGE; across * down];
    for (index, range) in ranges.enumerate() {
        let block = &mut blocks[((index / columns) >> shift) * across + ((index % columns) >> shift)];
        *block = widen(*block, range);
    }
    (across, blocks)
}
