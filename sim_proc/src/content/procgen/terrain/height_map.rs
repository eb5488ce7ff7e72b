//! Importing a height map, and looking up its heights.

use std::sync::Arc;

use glam::{I64Vec2, UVec2, Vec4};

use crate::content::error::require;
use crate::content::maps::Raster;
use crate::content::math::grid_points;
use crate::content::spec::HeightMap;
use crate::content::{Invalid, Library};
use crate::limits::{MAX_HEIGHT_MAP_PIXELS, MAX_IMAGE_SIDE, MAX_MAP_HEIGHT};

/// The smallest blocks of the min-max pyramid are `2^BLOCK_LOG2` pixels wide.
const BLOCK_LOG2: u32 = 3;
/// A range query uses the finest level at which at most this many blocks span the area.
const BLOCKS_ACROSS: i64 = 8;

impl HeightMap {
    /// Adds a raster's heights to the library, with a scale of 1. Its voids are filled, and its columns or its rows may
    /// be `reversed`.
    pub(in crate::content) fn import(
        mut raster: Raster,
        reversed: [bool; 2],
        library: &Library,
    ) -> Result<Self, Invalid> {
        let UVec2 { x: columns, y: rows } = raster.size;
        require(columns.min(rows) >= 2, "", "is less than 2 pixels across", "use a larger one")?;
        let fits = columns.max(rows) <= MAX_IMAGE_SIDE && u64::from(columns) * u64::from(rows) <= MAX_HEIGHT_MAP_PIXELS;
        let help = format!(
            "shrink it to at most {MAX_IMAGE_SIDE} pixels a side and {MAX_HEIGHT_MAP_PIXELS} in all, or make it a planet's `elevation`"
        );
        require(fits, "", &format!("is too large at {columns} by {rows} pixels"), &help)?;
        let (mut heights, mut row) = (Vec::new(), vec![Vec4::ZERO; columns as usize]);
        for _ in 0..rows {
            (raster.next_row)(&mut row)?;
            if reversed[0] != reversed[1] {
                row.reverse();
            }
            heights.extend(row.iter().map(|pixel| if pixel.w > 0.0 { pixel.x } else { f32::NAN }));
        }
        if reversed[1] {
            heights.reverse();
        }
        require(heights.iter().any(|height| !height.is_nan()), "", "has no data in any pixel", "download it again")?;
        if let Some(height) = heights.iter().find(|height| f64::from(height.abs()) > MAX_MAP_HEIGHT) {
            let problem = format!("has a height of {height:e}, and the limit is {MAX_MAP_HEIGHT:e}");
            return Err(Invalid::new("", problem, "if that stands for no data, say so with `gdal_edit -a_nodata`"));
        }
        fill_voids(&mut heights, raster.size.as_i64vec2());
        let is_float = heights.iter().any(|&height| f32::from(height as u16) != height);
        let pixels = if is_float {
            library.add(bytemuck::cast_slice(&heights))
        } else {
            library.add(bytemuck::cast_slice(&Vec::from_iter(heights.into_iter().map(|height| height as u16))))
        };
        Ok(Self { pixels, columns, rows, scale: 1.0, is_float })
    }
}

/// Replaces each NaN by interpolating in a map of half the size, which is filled in the same way.
fn fill_voids(heights: &mut [f32], size: I64Vec2) {
    if !heights.iter().any(|height| height.is_nan()) {
        return;
    }
    let at = |grid: &[f32], size: I64Vec2, pixel: I64Vec2| {
        let pixel = pixel.clamp(I64Vec2::ZERO, size - 1);
        grid[(pixel.y * size.x + pixel.x) as usize]
    };
    let half = (size + 1) / 2;
    let mut coarse = Vec::from_iter(grid_points(half.x, half.y).map(|pixel| {
        let known = grid_points(2, 2).map(|it| at(heights, size, 2 * pixel + it)).filter(|height| !height.is_nan());
        let (sum, count) = known.fold((0.0, 0.0), |(sum, count), height| (sum + height, count + 1.0));
        sum / count
    }));
    fill_voids(&mut coarse, half);
    for (height, pixel) in heights.iter_mut().zip(grid_points(size.x, size.y)).filter(|(height, _)| height.is_nan()) {
        let (own, toward) = (pixel / 2, pixel % 2 * 2 - 1);
        let weighted = |step: I64Vec2| at(&coarse, half, own + step * toward) * (3 - 2 * step).element_product() as f32;
        *height = grid_points(2, 2).map(weighted).sum::<f32>() / 16.0;
    }
}

/// A height map's pixels, with a min-max pyramid for range queries.
#[derive(Debug)]
pub(super) struct LoadedHeightMap {
    pub map: HeightMap,
    bytes: Arc<[u8]>,
    /// For each block size, the number of blocks in a row, and each block's least and greatest value.
    pyramid: Vec<(usize, Vec<[f32; 2]>)>,
}

impl LoadedHeightMap {
    pub fn open(map: HeightMap, library: &Library) -> Result<Self, Invalid> {
        let (bytes, columns) = (library.require(map.pixels, "heightmap")?, map.columns as usize);
        let fits = bytes.len() == (2 << u8::from(map.is_float)) * columns * map.rows as usize;
        require(fits, "heightmap", "names a blob of another size", "import the map again")?;
        let values = (0..columns * map.rows as usize).map(|index| [value_at(&bytes, map, index); 2]);
        let is_sound = !map.is_float || values.clone().all(|[value, _]| f64::from(value.abs()) <= MAX_MAP_HEIGHT);
        require(is_sound, "heightmap", "names a blob with a height that is out of range", "import the map again")?;
        let mut pyramid = vec![coarsen(columns, values, BLOCK_LOG2)];
        while let Some((columns, ranges)) = pyramid.last().filter(|(_, ranges)| ranges.len() > 1) {
            pyramid.push(coarsen(*columns, ranges.iter().copied(), 1));
        }
        Ok(Self { map, bytes, pyramid })
    }

    /// Returns the height of a pixel that is within the map.
    pub fn at(&self, pixel: I64Vec2) -> f64 {
        let index = pixel.y as usize * self.map.columns as usize + pixel.x as usize;
        f64::from(value_at(&self.bytes, self.map, index)) * self.map.scale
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

fn value_at(bytes: &[u8], map: HeightMap, index: usize) -> f32 {
    if map.is_float {
        f32::from_le_bytes(bytes.as_chunks().0[index])
    } else {
        u16::from_le_bytes(bytes.as_chunks().0[index]).into()
    }
}

const NO_RANGE: [f32; 2] = [f32::MAX, f32::MIN];

fn widen([low, high]: [f32; 2], [other_low, other_high]: [f32; 2]) -> [f32; 2] {
    [low.min(other_low), high.max(other_high)]
}

/// Merges a grid of ranges into blocks that are `2^shift` wide.
fn coarsen(columns: usize, ranges: impl ExactSizeIterator<Item = [f32; 2]>, shift: u32) -> (usize, Vec<[f32; 2]>) {
    let [across, down] = [columns, ranges.len() / columns].map(|count| count.div_ceil(1 << shift));
    let mut blocks = vec![NO_RANGE; across * down];
    for (index, range) in ranges.enumerate() {
        let block = &mut blocks[((index / columns) >> shift) * across + ((index % columns) >> shift)];
        *block = widen(*block, range);
    }
    (across, blocks)
}
