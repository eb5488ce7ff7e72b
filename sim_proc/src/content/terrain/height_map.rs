//! Heights from a PNG.

use std::sync::Arc;

use farfield_shm::wire::BlobId;
use glam::I64Vec2;
use image::{DynamicImage, ImageFormat};
use serde::{Deserialize, Serialize};

use crate::content::invalid::{require, within};
use crate::content::source::decode_picture;
use crate::content::{Invalid, Library};
use crate::limits::{MAX_HEIGHT_MAP_PIXELS, MAX_IMAGE_SIDE};

/// The finest blocks whose ranges are kept are `2^BLOCK_LOG2` pixels wide.
const BLOCK_LOG2: u32 = 3;
/// A range is taken from the finest blocks of which at most this many span the area.
const BLOCKS_ACROSS: i64 = 8;

/// A grid of heights. Columns run along +X and rows along +Z, so a map's north is −Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeightMap {
    /// A blob of bare little-endian 16-bit values, row after row.
    pub pixels: BlobId,
    /// Pixels along X.
    pub columns: u32,
    /// Pixels along Z.
    pub rows: u32,
    /// Metres of height for each unit of a pixel's value.
    pub scale: f64,
}

impl HeightMap {
    /// Adds the pixels of a grey PNG to the library, with a scale of 1. They keep their values: up
    /// to 65,535 at 16 bits, and up to 255 at 8.
    pub fn from_png(png: &[u8], library: &Library) -> Result<Self, Invalid> {
        let save_grey = "save it as a 16-bit greyscale PNG";
        require(png.starts_with(b"\x89PNG"), "", "is not a PNG file", save_grey)?;
        let image = decode_picture(png, ImageFormat::Png, MAX_HEIGHT_MAP_PIXELS)?;
        let (columns, rows) = (image.width(), image.height());
        require(columns.min(rows) >= 2, "", "is less than 2 pixels across", "use a larger one")?;
        let values = grey_values(image).map_err(|(pixel, fault)| {
            let (column, row) = (pixel % columns as usize, pixel / columns as usize);
            Invalid::new("", format!("is {fault} at column {column}, row {row}, which says no height"), save_grey)
        })?;
        Ok(Self { pixels: library.add(bytemuck::cast_slice(&values)), columns, rows, scale: 1.0 })
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        within("heightmap", self.columns, 2.0..=MAX_IMAGE_SIDE.into())?;
        within("heightmap", self.rows, 2.0..=MAX_IMAGE_SIDE.into())?;
        within("height_scale", self.scale, 1e-9..=1e4)
    }
}

/// Each pixel's grey, or the first pixel that is not plain grey.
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

/// A height map in memory, with the ranges of ever larger blocks of it.
#[derive(Debug)]
pub(super) struct Pixels {
    pub map: HeightMap,
    bytes: Arc<[u8]>,
    /// For each size of block, how many there are in a row, and their least and greatest values.
    pyramid: Vec<(usize, Vec<[u16; 2]>)>,
}

impl Pixels {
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

    /// The height of a pixel that is within the map.
    pub fn at(&self, pixel: I64Vec2) -> f64 {
        let at = 2 * (pixel.y as usize * self.map.columns as usize + pixel.x as usize);
        f64::from(u16::from_le_bytes([self.bytes[at], self.bytes[at + 1]])) * self.map.scale
    }

    /// Holds the heights of the pixels from `first` to `last`, which are within the map.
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

/// Gathers a grid of ranges into blocks `2^shift` wide.
fn coarsen(columns: usize, ranges: impl ExactSizeIterator<Item = [u16; 2]>, shift: u32) -> (usize, Vec<[u16; 2]>) {
    let [across, down] = [columns, ranges.len() / columns].map(|count| count.div_ceil(1 << shift));
    let mut blocks = vec![NO_RANGE; across * down];
    for (index, range) in ranges.enumerate() {
        let block = &mut blocks[((index / columns) >> shift) * across + ((index % columns) >> shift)];
        *block = widen(*block, range);
    }
    (across, blocks)
}
