//! The heights of a terrain.

use std::cell::LazyCell;
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::height_map::Pixels;
use super::{Heights, Noise, Terrain};
use crate::content::{Extent, Invalid, Library};
use crate::limits::MAX_TERRAIN_REACH;

/// Metres by which colliders are stretched past a height map's outermost pixels, so that rounding
/// can't make a ray at one of them miss.
pub(super) const RIM: f64 = 1e-5;
/// Noise is sampled this many times across an area to bound its heights.
const RANGE_SAMPLES: usize = 8;

/// A terrain that is ready to answer. It is cheap to clone, and may be shared between threads.
#[derive(Clone, Debug)]
pub struct Ground {
    terrain: Arc<Terrain>,
    source: Source,
    /// The first and last vertices of the grid.
    pub(super) grid: [I64Vec2; 2],
}

#[derive(Clone, Debug)]
enum Source {
    Map(Arc<Pixels>),
    Noise(Noise),
}

impl Terrain {
    /// Validates it, and finds its height map in the library.
    pub fn open(&self, library: &Library) -> Result<Ground, Invalid> {
        self.validate()?;
        let (source, grid) = match self.heights {
            Heights::Map(map) => {
                let last = I64Vec2::new(map.columns.into(), map.rows.into()) - 1;
                (Source::Map(Pixels::open(map, library)?.into()), [I64Vec2::ZERO, last])
            }
            Heights::Noise(noise) => {
                let last = (MAX_TERRAIN_REACH / self.spacing).as_i64vec2();
                (Source::Noise(noise), [-last, last])
            }
        };
        Ok(Ground { terrain: self.clone().into(), source, grid })
    }
}

impl Ground {
    /// Its description.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Whether it has edges, as a height map does. Noise ends only at
    /// [`MAX_TERRAIN_REACH`](crate::limits::MAX_TERRAIN_REACH).
    pub fn is_bounded(&self) -> bool {
        matches!(self.source, Source::Map(_))
    }

    /// Holds all of it.
    pub fn extent(&self) -> Extent {
        self.extent_of(self.grid)
    }

    /// The height of the colliders' triangles at a place, if the land is there.
    pub fn height_at(&self, x: f64, z: f64) -> Option<f64> {
        let Terrain { position, spacing, .. } = *self.terrain;
        let ([first, last], offset) = (self.grid, DVec2::new(x, z) - position.xz());
        let inside = offset.clamp(self.offset_of(first), self.offset_of(last));
        if !inside.abs_diff_eq(offset, RIM) {
            return None;
        }
        let quad = (inside / spacing).floor().as_i64vec2().clamp(first, last - 1);
        let corners = |corners: [I64Vec2; 3]| self.heights_at(corners.map(|corner| quad + corner));
        Some(position.y + on_quad(corners, inside / spacing - quad.as_dvec2()))
    }

    /// Holds all the land that is over or under `area`, if any is. It is quick for an area of any
    /// size, and so may be somewhat taller than it needs to be.
    pub fn extent_under(&self, area: Extent) -> Option<Extent> {
        self.vertices_under(area).map(|vertices| self.extent_of(vertices))
    }

    /// The first and last vertices of the quads over or under `area`.
    pub(super) fn vertices_under(&self, area: Extent) -> Option<[I64Vec2; 2]> {
        let ([first, last], Terrain { position, spacing, .. }) = (self.grid, &*self.terrain);
        let (min, max) = (area.min.xz() - position.xz(), area.max.xz() - position.xz());
        let overlaps = min.cmple(self.offset_of(last) + RIM) & max.cmpge(self.offset_of(first) - RIM) & min.cmple(max);
        let quad = |offset: DVec2| (offset / spacing).floor().as_i64vec2().clamp(first, last - 1);
        overlaps.all().then(|| [quad(min), quad(max) + 1])
    }

    /// Holds the land between two vertices.
    pub(super) fn extent_of(&self, [first, last]: [I64Vec2; 2]) -> Extent {
        let (min, max) = (self.offset_of(first), self.offset_of(last));
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        let mut is_level = false;
        for flat in self.terrain.flats.iter().rev() {
            if flat.weight(flat.centre.clamp(min, max), self.terrain.spacing) > 0.0 {
                (low, high) = (low.min(flat.height), high.max(flat.height));
            }
            is_level = [min, max].iter().all(|&corner| flat.weight(corner, self.terrain.spacing) == 1.0);
            if is_level {
                break;
            }
        }
        if !is_level {
            let [natural_low, natural_high] = self.natural_range([first, last]);
            (low, high) = (low.min(natural_low), high.max(natural_high));
        }
        let position = self.terrain.position;
        Extent { min: position + DVec3::new(min.x, low, min.y), max: position + DVec3::new(max.x, high, max.y) }
    }

    fn natural_range(&self, [first, last]: [I64Vec2; 2]) -> [f64; 2] {
        let noise = match &self.source {
            Source::Map(pixels) => return pixels.range(first, last),
            Source::Noise(noise) => noise,
        };
        let step = (self.offset_of(last) - self.offset_of(first)) / RANGE_SAMPLES as f64;
        let [columns, rows]: [[f64; RANGE_SAMPLES + 1]; 2] =
            [0, 1].map(|axis| std::array::from_fn(|sample| self.offset_of(first)[axis] + step[axis] * sample as f64));
        let heights = noise.over(&columns, &rows).into_iter();
        let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), height| (low.min(height), high.max(height)));
        let margin = noise.margin(step.max_element());
        [(low - margin).max(-noise.peak()), (high + margin).min(noise.peak())]
    }

    /// The heights, above the terrain's position, between which its colours run from low to high.
    pub(super) fn color_range(&self) -> [f64; 2] {
        match &self.source {
            Source::Map(pixels) => pixels.range(self.grid[0], self.grid[1]),
            Source::Noise(noise) => [-0.5 * noise.height, 0.7 * noise.height],
        }
    }

    /// Metres along X and Z from the terrain's position to a vertex.
    pub(super) fn offset_of(&self, vertex: I64Vec2) -> DVec2 {
        vertex.as_dvec2() * self.terrain.spacing
    }

    /// The heights of a few vertices above the terrain's position. Past the grid's edge, they are the edge's.
    pub(super) fn heights_at<const N: usize>(&self, vertices: [I64Vec2; N]) -> [f64; N] {
        let vertices = vertices.map(|vertex| vertex.clamp(self.grid[0], self.grid[1]));
        let natural = LazyCell::new(|| match &self.source {
            Source::Map(pixels) => vertices.map(|vertex| pixels.at(vertex)),
            Source::Noise(noise) => noise.at(vertices.map(|vertex| self.offset_of(vertex))),
        });
        std::array::from_fn(|index| self.levelled(vertices[index], || natural[index]))
    }

    /// The same for each crossing of some of the grid's lines along X and along Z, row after row. It is several
    /// times as quick.
    pub(super) fn heights_over(&self, lines: [&[i64]; 2]) -> Vec<f64> {
        let natural = LazyCell::new(|| match &self.source {
            Source::Map(pixels) => crossings(lines).map(|vertex| pixels.at(vertex)).collect(),
            Source::Noise(noise) => {
                let metres =
                    |axis: usize| lines[axis].iter().map(move |&line| line as f64 * self.terrain.spacing[axis]);
                noise.over(&Vec::from_iter(metres(0)), &Vec::from_iter(metres(1)))
            }
        });
        let mut heights = Vec::with_capacity(lines[0].len() * lines[1].len());
        crossings(lines).for_each(|vertex| {
            let index = heights.len();
            heights.push(self.levelled(vertex, || natural[index]));
        });
        heights
    }

    /// A vertex's height once the flats have had their way with its `natural` one.
    fn levelled(&self, vertex: I64Vec2, natural: impl FnOnce() -> f64) -> f64 {
        // From the last flat back, as one that covers the vertex hides all beneath it.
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

/// The vertices where lines along X and along Z cross, row after row.
pub(super) fn crossings([columns, rows]: [&[i64]; 2]) -> impl Iterator<Item = I64Vec2> {
    rows.iter().flat_map(move |&row| columns.iter().map(move |&column| I64Vec2::new(column, row)))
}

/// The points of a grid from (0, 0), row after row.
pub(in crate::content) fn lattice(columns: i64, rows: i64) -> impl Iterator<Item = I64Vec2> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| I64Vec2::new(column, row)))
}

/// The height at a share of the way across a quad, which is cut from corner (1, 0) to corner (0, 1).
/// `heights` gives those of the three corners that it needs.
pub(super) fn on_quad(heights: impl FnOnce([I64Vec2; 3]) -> [f64; 3], along: DVec2) -> f64 {
    if along.x + along.y <= 1.0 {
        let [near, right, down] = heights([I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y]);
        near + (right - near) * along.x + (down - near) * along.y
    } else {
        let [right, far, down] = heights([I64Vec2::X, I64Vec2::ONE, I64Vec2::Y]);
        far + (down - far) * (1.0 - along.x) + (right - far) * (1.0 - along.y)
    }
}

/// The upward triangles of a grid of vertices that lie row after row, cut as [`on_quad`] has it.
pub(in crate::content) fn grid_triangles(columns: usize, rows: usize) -> Vec<[u32; 3]> {
    let quads = lattice(columns as i64 - 1, rows as i64 - 1).map(|quad| (quad.y * columns as i64 + quad.x) as u32);
    let down = columns as u32;
    quads.flat_map(|near| [[near, near + down, near + 1], [near + 1, near + down, near + down + 1]]).collect()
}
