//! Building the model of a terrain tile, with a skirt that hides cracks between it and a neighbour of any level.

use std::collections::BTreeSet;

use farfield_shm::wire::{BlobId, Bounds, Material, Part};
use glam::{DVec2, DVec3, I64Vec2, Mat4, Vec3};

use super::surface::TerrainSurface;
use super::tile::TerrainTile;
use crate::content::assets::{MeshData, store_material, store_model, water_material};
use crate::content::math::{
    PerlinAxis, add_noise, grid_crossings, grid_triangles, height_on_quad, smoothstep, vertex_color,
};
use crate::content::{Extent, Library};

/// The extra depth of every skirt, as a fraction of a quad's width, to allow for rounding.
const SKIRT_MARGIN: f64 = 0.05;
/// The widths, in vertices of the grid, of the patches that vary the land's colour.
const PATCH_WIDTHS: [f64; 3] = [5.3, 23.0, 97.0];
/// The number of grid rows that are sampled at a time to measure a tile's error. A height map may have thousands under
/// one tile.
const PROBED_ROWS: usize = 128;

/// The model of one tile, to be drawn with no rotation, scale or tint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileModel {
    /// A model blob in the library. It doesn't depend on where the terrain is.
    pub model: BlobId,
    /// The position of the model's origin, which is the tile's first vertex.
    pub origin: DVec3,
    /// The model's bounds, relative to its origin.
    pub bounds: Bounds,
    /// The model's greatest distance from the colliders in metres, which is 0 at level 0. It is exact for a height map,
    /// and estimated from the next finer level for noise.
    pub error: f32,
}

/// The heights at the crossings of a subset of the grid's lines.
struct HeightGrid {
    /// The lines along X and along Z, in ascending order.
    lines: [Vec<i64>; 2],
    /// The heights, in row-major order.
    heights: Vec<f64>,
}

impl HeightGrid {
    fn of(surface: &TerrainSurface, lines: [Vec<i64>; 2]) -> Self {
        Self { heights: surface.heights_over([&lines[0], &lines[1]]), lines }
    }

    fn vertex(&self, index: usize) -> I64Vec2 {
        let [columns, rows] = &self.lines;
        I64Vec2::new(columns[index % columns.len()], rows[index / columns.len()])
    }

    fn height(&self, column: usize, row: usize) -> f64 {
        self.heights[row * self.lines[0].len() + column]
    }

    /// Returns the quad that any line of the full grid runs through, and the line's fractional position in it.
    fn locate(&self, axis: usize, line: i64) -> (usize, f64) {
        let lines = &self.lines[axis];
        let quad = lines[..lines.len() - 1].partition_point(|&own| own <= line) - 1;
        (quad, (line - lines[quad]) as f64 / (lines[quad + 1] - lines[quad]) as f64)
    }

    /// Returns the interpolated height where two [located](Self::locate) lines cross.
    fn height_over(&self, (column, along_x): (usize, f64), (row, along_z): (usize, f64)) -> f64 {
        let corner = |corner: I64Vec2| self.height(column + corner.x as usize, row + corner.y as usize);
        height_on_quad(|corners| corners.map(corner), DVec2::new(along_x, along_z))
    }
}

impl TerrainSurface {
    /// Builds a tile's model, if the terrain has that tile. Pass an [overlay](Library::overlay) or an empty library, so
    /// that the blobs can be freed once they are published.
    pub fn tile_model(&self, tile: TerrainTile, library: &Library) -> Option<TileModel> {
        let [first, last] = self.vertices_of(tile)?;
        let lines = [0, 1].map(|axis| {
            let inner = (first[axis].div_euclid(tile.step()) + 1..).map(|line| line * tile.step());
            [first[axis]].into_iter().chain(inner.take_while(|&line| line < last[axis])).chain([last[axis]]).collect()
        });
        let samples = HeightGrid::of(self, lines);
        let error = self.error_of(&samples, tile, [first, last]);
        let mut mesh = self.surface(&samples, tile.step());
        self.add_skirt(&mut mesh, &samples, tile, error);
        let sea = self.terrain().sea.filter(|&sea| samples.heights.iter().any(|&height| height < sea));
        let sea = sea.map(|sea| {
            (
                sea_mesh(self.offset_of(last - first), sea - samples.heights[0]),
                water_material(self.terrain().water.color),
            )
        });
        let meshes =
            Vec::from_iter([(mesh, Material { roughness: 0.95, ..Material::default() })].into_iter().chain(sea));
        let extent = meshes.iter().fold(Extent::EMPTY, |all, (mesh, _)| all.union(mesh.extent()));
        let part = |(mesh, material): &(MeshData, Material)| Part {
            mesh: mesh.store(library),
            material: store_material(*material, library),
            model_from_mesh: Mat4::IDENTITY.to_cols_array(),
        };
        Some(TileModel {
            model: store_model(&Vec::from_iter(meshes.iter().map(part)), extent, library),
            origin: self.base_of(first) + DVec3::Y * samples.heights[0],
            bounds: extent.to_bounds(),
            error: error as f32,
        })
    }

    fn error_of(&self, samples: &HeightGrid, tile: TerrainTile, [first, last]: [I64Vec2; 2]) -> f64 {
        if tile.level == 0 {
            return 0.0;
        }
        let stride = if self.is_bounded() { 1 } else { tile.step() / 2 };
        let [columns, rows] = [0, 1].map(|axis| Vec::from_iter((first[axis]..=last[axis]).step_by(stride as usize)));
        let (located, mut found) = (Vec::from_iter(columns.iter().map(|&column| samples.locate(0, column))), 0.0_f64);
        for rows in rows.chunks(PROBED_ROWS) {
            for (heights, &row) in self.heights_over([&columns, rows]).chunks(columns.len()).zip(rows) {
                let row = samples.locate(1, row);
                let errors =
                    heights.iter().zip(&located).map(|(height, &column)| height - samples.height_over(column, row));
                found = errors.map(f64::abs).fold(found, f64::max);
            }
        }
        // Each finer level adds about half as much error as the one before.
        found * (2.0 - 1.0 / stride as f64)
    }

    fn surface(&self, samples: &HeightGrid, step: i64) -> MeshData {
        let (mut mesh, [low, high], first) = (MeshData::default(), self.color_range(), samples.vertex(0));
        let (normals, patches) = (self.normals(samples, step), patches(samples, step));
        for (index, vertex) in grid_crossings([&samples.lines[0], &samples.lines[1]]).enumerate() {
            let (offset, height) = (self.offset_of(vertex - first), samples.heights[index]);
            mesh.positions.push(DVec3::new(offset.x, height - samples.heights[0], offset.y).as_vec3());
            mesh.normals.push(normals[index].as_vec3());
            let altitude = (height - low) / (high - low).max(f64::MIN_POSITIVE);
            mesh.colors.push(vertex_color(self.color(vertex, altitude, normals[index], patches[index])));
        }
        mesh.indices = grid_triangles(samples.lines[0].len(), samples.lines[1].len()).into_flattened();
        mesh
    }

    /// Returns normals by central differences, so that tiles of one level agree along their edges.
    fn normals(&self, samples: &HeightGrid, step: i64) -> Vec<DVec3> {
        let triples = |axis: usize| {
            let within = move |line: i64| line.clamp(self.grid[0][axis], self.grid[1][axis]);
            samples.lines[axis].iter().map(move |&line| [line - step, line, line + step].map(within))
        };
        let around =
            HeightGrid::of(self, [0, 1].map(|axis| BTreeSet::from_iter(triples(axis).flatten()).into_iter().collect()));
        // For each line, this finds its and its neighbours' indices in `around`, and the metres between the neighbours.
        let [columns, rows] = [0, 1].map(|axis| {
            let place = |line| around.lines[axis].partition_point(|&own| own < line);
            Vec::from_iter(
                triples(axis)
                    .map(|triple| (triple.map(place), (triple[2] - triple[0]) as f64 * self.terrain().spacing[axis])),
            )
        });
        let mut normals = Vec::with_capacity(samples.heights.len());
        for &([before, row, after], depth) in &rows {
            normals.extend(columns.iter().map(|&([left, column, right], width)| {
                let x = (around.height(left, row) - around.height(right, row)) / width;
                DVec3::new(x, 1.0, (around.height(column, before) - around.height(column, after)) / depth).normalize()
            }));
        }
        normals
    }

    /// Returns the colour at an `altitude` from 0 to 1.
    fn color(&self, vertex: I64Vec2, altitude: f64, normal: DVec3, patch: f64) -> Vec3 {
        let terrain = self.terrain();
        let altitude = altitude + 0.12 * patch;
        let color = (terrain.palette.low)
            .lerp(terrain.palette.middle, smoothstep(0.05, 0.5, altitude) as f32)
            .lerp(terrain.palette.high, smoothstep(0.55, 1.0, altitude) as f32)
            .lerp(terrain.palette.steep, smoothstep(0.9, 0.76, normal.y) as f32);
        let under = terrain.flats.iter().filter(|flat| flat.weight(self.offset_of(vertex), terrain.spacing) == 1.0);
        under.filter_map(|flat| flat.color).next_back().unwrap_or(color * (1.0 + 0.16 * patch) as f32)
    }

    /// Adds a skirt below each edge, deep enough for any neighbour. A finer neighbour is within `error` of this tile,
    /// and the edges of coarser ones are computed.
    fn add_skirt(&self, mesh: &mut MeshData, samples: &HeightGrid, tile: TerrainTile, error: f64) {
        let [columns, rows] = [0, 1].map(|axis| samples.lines[axis].len());
        let margin = 1.5 * error + SKIRT_MARGIN * tile.step() as f64 * self.terrain().spacing.max_element();
        // Each entry is an edge's axis, and its vertices in the order that makes the skirt face outward.
        let edges: [(usize, Vec<usize>); 4] = [
            (0, (0..columns).collect()),
            (1, (0..rows).map(|row| row * columns + columns - 1).collect()),
            (0, (0..columns).rev().map(|column| (rows - 1) * columns + column).collect()),
            (1, (0..rows).rev().map(|row| row * columns).collect()),
        ];
        for (axis, edge) in edges {
            let first_below = mesh.positions.len() as u32;
            for &index in &edge {
                let coarser = self.coarser_edge_heights(samples.vertex(index), axis, tile.level);
                let bottom = coarser.fold(samples.heights[index], f64::min) - margin - samples.heights[0];
                mesh.positions.push(mesh.positions[index].with_y(bottom as f32));
                mesh.normals.push(mesh.normals[index]);
                mesh.colors.push(mesh.colors[index]);
            }
            for (pair, below) in edge.windows(2).zip(first_below..) {
                let (from, to) = (pair[0] as u32, pair[1] as u32);
                mesh.indices.extend([from, to, below, to, below + 1, below]);
            }
        }
    }

    /// Returns the height at `vertex` of each tile above `level` that has an edge through it along `axis`.
    fn coarser_edge_heights(&self, vertex: I64Vec2, axis: usize, level: u32) -> impl Iterator<Item = f64> {
        let line = vertex[1 - axis];
        let levels = (level + 1..=self.top_level()).take_while(move |level| line % (TerrainTile::QUADS << level) == 0);
        levels.map(move |level| {
            let (mut from, mut to) = (vertex, vertex);
            from[axis] = (vertex[axis] >> level << level).max(self.grid[0][axis]);
            to[axis] = (((vertex[axis] >> level) + 1) << level).min(self.grid[1][axis]);
            let along = (vertex[axis] - from[axis]) as f64 / (to[axis] - from[axis]).max(1) as f64;
            let [from, to] = self.heights_at([from, to]);
            from * (1.0 - along) + to * along
        })
    }
}

/// Returns the sea over a tile of this `size`, at a `height` over its first vertex.
fn sea_mesh(size: DVec2, height: f64) -> MeshData {
    let corners =
        [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|it| DVec3::new(it.x * size.x, height, it.y * size.y));
    MeshData::faceted(&corners, &grid_triangles(2, 2))
}

/// Returns each vertex's colour variation, from about −1 to 1.
fn patches(samples: &HeightGrid, step: i64) -> Vec<f64> {
    let mut sums = vec![0.0; samples.heights.len()];
    // Patches that are too small for this level to sample would alias.
    for width in PATCH_WIDTHS.into_iter().filter(|&width| width > step as f64) {
        let along = |axis: usize| samples.lines[axis].iter().map(move |&line| PerlinAxis::new(line as f64 / width));
        add_noise(&mut sums, 0, 1.0, along(0), along(1));
    }
    sums
}
