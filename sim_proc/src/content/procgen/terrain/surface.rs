//! Height and bounds queries on a terrain.

use std::cell::LazyCell;
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::height_map::LoadedHeightMap;
use crate::content::math::{grid_crossings, height_on_quad, smoothstep};
use crate::content::spec::{FlatArea, HeightSource, TerrainNoise};
use crate::content::{Extent, Invalid, Library, Terrain};
use crate::limits::MAX_TERRAIN_REACH;

/// The metres by which colliders extend past a height map's outermost pixels, so that rounding can't make a ray at one
/// of those pixels miss.
pub(super) const EDGE_MARGIN: f64 = 1e-5;
/// Noise is sampled this many times across an area to bound its heights.
const RANGE_SAMPLES: usize = 8;

/// A validated terrain, ready for queries. It is cheap to clone, and may be shared between threads.
#[derive(Clone, Debug)]
pub struct TerrainSurface {
    terrain: Arc<Terrain>,
    source: LoadedHeights,
    /// The first and last vertices of the grid.
    pub(super) grid: [I64Vec2; 2],
}

#[derive(Clone, Debug)]
enum LoadedHeights {
    Map(Arc<LoadedHeightMap>),
    Noise(TerrainNoise),
}

impl Terrain {
    /// Validates the terrain, and loads its height map from the library.
    pub fn open(&self, library: &Library) -> Result<TerrainSurface, Invalid> {
        self.validate()?;
        let (source, grid) = match self.heights {
            HeightSource::Map(map) => {
                let last = I64Vec2::new(map.columns.into(), map.rows.into()) - 1;
                (LoadedHeights::Map(LoadedHeightMap::open(map, library)?.into()), [I64Vec2::ZERO, last])
            }
            HeightSource::Noise(noise) => {
                let last = (MAX_TERRAIN_REACH / self.spacing).as_i64vec2();
                (LoadedHeights::Noise(noise), [-last, last])
            }
        };
        Ok(TerrainSurface { terrain: self.clone().into(), source, grid })
    }
}

impl TerrainSurface {
    /// Returns the terrain's description.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Returns whether the terrain has edges, as a height map does. Noise ends only at
    /// [`MAX_TERRAIN_REACH`](crate::limits::MAX_TERRAIN_REACH).
    pub fn is_bounded(&self) -> bool {
        matches!(self.source, LoadedHeights::Map(_))
    }

    /// Returns the bounds of the whole terrain.
    pub fn extent(&self) -> Extent {
        self.extent_of(self.grid)
    }

    /// Returns the height of the colliders at a position, or `None` beyond the terrain's edge.
    pub fn height_at(&self, x: f64, z: f64) -> Option<f64> {
        let Terrain { position, spacing, .. } = *self.terrain;
        let ([first, last], offset) = (self.grid, DVec2::new(x, z) - position.xz());
        let inside = offset.clamp(self.offset_of(first), self.offset_of(last));
        if !inside.abs_diff_eq(offset, EDGE_MARGIN) {
            return None;
        }
        let quad = (inside / spacing).floor().as_i64vec2().clamp(first, last - 1);
        let corners = |corners: [I64Vec2; 3]| self.heights_at(corners.map(|corner| quad + corner));
        Some(position.y + height_on_quad(corners, inside / spacing - quad.as_dvec2()))
    }

    /// Returns the bounds of the terrain above or below `area`, if there is any. It is fast for an area of any size, so
    /// the bounds may be taller than necessary.
    pub fn extent_under(&self, area: Extent) -> Option<Extent> {
        self.vertices_under(area).map(|vertices| self.extent_of(vertices))
    }

    /// Returns the first and last vertices of the quads above or below `area`.
    pub(super) fn vertices_under(&self, area: Extent) -> Option<[I64Vec2; 2]> {
        let ([first, last], Terrain { position, spacing, .. }) = (self.grid, &*self.terrain);
        let (min, max) = (area.min.xz() - position.xz(), area.max.xz() - position.xz());
        let overlaps = min.cmple(self.offset_of(last) + EDGE_MARGIN)
            & max.cmpge(self.offset_of(first) - EDGE_MARGIN)
            & min.cmple(max);
        let quad = |offset: DVec2| (offset / spacing).floor().as_i64vec2().clamp(first, last - 1);
        overlaps.all().then(|| [quad(min), quad(max) + 1])
    }

    /// Returns the bounds of the terrain between two vertices.
    pub(super) fn extent_of(&self, [first, last]: [I64Vec2; 2]) -> Extent {
        let (min, max) = (self.offset_of(first), self.offset_of(last));
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        let mut is_flat = false;
        for flat in self.terrain.flats.iter().rev() {
            if flat.weight(flat.centre.clamp(min, max), self.terrain.spacing) > 0.0 {
                (low, high) = (low.min(flat.height), high.max(flat.height));
            }
            is_flat = [min, max].iter().all(|&corner| flat.weight(corner, self.terrain.spacing) == 1.0);
            if is_flat {
                break;
            }
        }
        if !is_flat {
            let [natural_low, natural_high] = self.natural_range([first, last]);
            (low, high) = (low.min(natural_low), high.max(natural_high));
        }
        let position = self.terrain.position;
        Extent { min: position + DVec3::new(min.x, low, min.y), max: position + DVec3::new(max.x, high, max.y) }
    }

    fn natural_range(&self, [first, last]: [I64Vec2; 2]) -> [f64; 2] {
        let noise = match &self.source {
            LoadedHeights::Map(pixels) => return pixels.range(first, last),
            LoadedHeights::Noise(noise) => noise,
        };
        let step = (self.offset_of(last) - self.offset_of(first)) / RANGE_SAMPLES as f64;
        let [columns, rows]: [[f64; RANGE_SAMPLES + 1]; 2] =
            [0, 1].map(|axis| std::array::from_fn(|sample| self.offset_of(first)[axis] + step[axis] * sample as f64));
        let heights = noise.over(&columns, &rows).into_iter();
        let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), height| (low.min(height), high.max(height)));
        let margin = noise.margin(step.max_element());
        [(low - margin).max(-noise.peak()), (high + margin).min(noise.peak())]
    }

    /// Returns the heights, relative to the terrain's position, that the low and high colours apply to.
    pub(super) fn color_range(&self) -> [f64; 2] {
        match &self.source {
            LoadedHeights::Map(pixels) => pixels.range(self.grid[0], self.grid[1]),
            LoadedHeights::Noise(noise) => [-0.5 * noise.height, 0.7 * noise.height],
        }
    }

    /// Returns a vertex's offset from the terrain's position, in metres along X and Z.
    pub(super) fn offset_of(&self, vertex: I64Vec2) -> DVec2 {
        vertex.as_dvec2() * self.terrain.spacing
    }

    /// Returns the heights of a few vertices, relative to the terrain's position. Vertices are clamped to the grid.
    pub(in crate::content) fn heights_at<const N: usize>(&self, vertices: [I64Vec2; N]) -> [f64; N] {
        let vertices = vertices.map(|vertex| vertex.clamp(self.grid[0], self.grid[1]));
        let natural = LazyCell::new(|| match &self.source {
            LoadedHeights::Map(pixels) => vertices.map(|vertex| pixels.at(vertex)),
            LoadedHeights::Noise(noise) => noise.at(vertices.map(|vertex| self.offset_of(vertex))),
        });
        std::array::from_fn(|index| self.flattened(vertices[index], || natural[index]))
    }

    /// Returns the heights where some grid lines along X and Z cross, in row-major order. It is several times as fast
    /// as [`heights_at`](Self::heights_at).
    pub(super) fn heights_over(&self, lines: [&[i64]; 2]) -> Vec<f64> {
        let natural = LazyCell::new(|| match &self.source {
            LoadedHeights::Map(pixels) => grid_crossings(lines).map(|vertex| pixels.at(vertex)).collect(),
            LoadedHeights::Noise(noise) => {
                let metres =
                    |axis: usize| lines[axis].iter().map(move |&line| line as f64 * self.terrain.spacing[axis]);
                noise.over(&Vec::from_iter(metres(0)), &Vec::from_iter(metres(1)))
            }
        });
        let mut heights = Vec::with_capacity(lines[0].len() * lines[1].len());
        grid_crossings(lines).for_each(|vertex| {
            let index = heights.len();
            heights.push(self.flattened(vertex, || natural[index]));
        });
        heights
    }

    /// Returns a vertex's height after the flat areas are blended over its `natural` height.
    fn flattened(&self, vertex: I64Vec2, natural: impl FnOnce() -> f64) -> f64 {
        // The areas are applied from last to first, because one that covers the vertex hides all earlier ones.
        let (mut height, mut left) = (0.0, 1.0);
        for flat in self.terrain.flats.iter().rev() {
            let weight = flat.weight(self.offset_of(vertex), self.terrain.spacing);
            height += left * weight * flat.height;
            if weight == 1.0 {
                return height;
            }
            left *= 1.0 - weight;
        }
        height + left * natural()
    }
}

impl FlatArea {
    /// Returns the area's blend weight at `point`, from 0 to 1. It is still 1 at one `spacing` outside the area, so
    /// that every triangle under the area is flat.
    pub(in crate::content::procgen) fn weight(&self, point: DVec2, spacing: DVec2) -> f64 {
        let outside = ((point - self.centre).abs() - self.size / 2.0 - spacing).max(DVec2::ZERO);
        // Most vertices are far from the area, and this saves them a square root and a division.
        if outside.max_element() > self.blend {
            return 0.0;
        }
        let outside = outside.length();
        if outside == 0.0 { 1.0 } else { 1.0 - smoothstep(0.0, self.blend, outside) }
    }
}
