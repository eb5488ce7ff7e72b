//! What is drawn: a model for any tile, with a skirt that hides the gap to a neighbour of any level.

use farfield_shm::wire::{BlobId, Bounds, Material};
use glam::{DVec2, DVec3, I64Vec2, Vec3};

use super::ground::{grid_triangles, lattice, on_quad};
use super::noise::gradient_noise;
use super::{Ground, Tile, smoothstep};
use crate::content::Library;
use crate::content::color::vertex_color;
use crate::content::geometry::{MeshData, store_plain_model};

/// The share of a quad's width by which every skirt hangs lower than it must, to cover rounding.
const HEM: f64 = 0.05;
/// The widths, in vertices of the grid, of the patches that vary the land's colour.
const PATCH_WIDTHS: [f64; 3] = [5.3, 23.0, 97.0];

/// One tile, ready to draw unturned, unscaled and white.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileModel {
    /// A model blob in the library. It doesn't depend on where the terrain is.
    pub model: BlobId,
    /// Where the model's origin goes: the tile's first vertex.
    pub origin: DVec3,
    /// Holds the model, from its origin.
    pub bounds: Bounds,
    /// How far it strays from the colliders, in metres: 0 at level 0. It is exact for a height map,
    /// and estimated from the next finer level for noise.
    pub error: f32,
}

/// The vertices that a tile keeps.
struct Samples {
    /// Its lines of the grid along X, and along Z.
    lines: [Vec<i64>; 2],
    /// Row after row.
    heights: Vec<f64>,
}

impl Samples {
    fn vertex(&self, index: usize) -> I64Vec2 {
        let [columns, rows] = &self.lines;
        I64Vec2::new(columns[index % columns.len()], rows[index / columns.len()])
    }

    /// The height of the tile's triangles at any vertex of the grid under it.
    fn height_over(&self, vertex: I64Vec2) -> f64 {
        let [(column, along_x), (row, along_z)] = [0, 1].map(|axis| {
            let lines = &self.lines[axis];
            let quad = lines[..lines.len() - 1].partition_point(|&line| line <= vertex[axis]) - 1;
            (quad, (vertex[axis] - lines[quad]) as f64 / (lines[quad + 1] - lines[quad]) as f64)
        });
        let corner = |x: i64, z: i64| self.heights[(row + z as usize) * self.lines[0].len() + column + x as usize];
        on_quad(corner, DVec2::new(along_x, along_z))
    }
}

impl Ground {
    /// Builds a tile's model, if the terrain has that tile. To let its blobs go once they are
    /// published, pass an [overlay](Library::overlay) or an empty library.
    pub fn tile_model(&self, tile: Tile, library: &Library) -> Option<TileModel> {
        let [first, last] = self.vertices_of(tile)?;
        let lines = [0, 1].map(|axis| {
            let inner = (first[axis].div_euclid(tile.step()) + 1..).map(|line| line * tile.step());
            [first[axis]].into_iter().chain(inner.take_while(|&line| line < last[axis])).chain([last[axis]]).collect()
        });
        let mut samples = Samples { lines, heights: Vec::new() };
        let count = samples.lines[0].len() * samples.lines[1].len();
        samples.heights = (0..count).map(|index| self.height(samples.vertex(index))).collect();

        let error = self.error_of(&samples, tile, [first, last]);
        let mut mesh = self.surface(&samples, tile.step());
        self.add_skirt(&mut mesh, &samples, tile, error);
        Some(TileModel {
            model: store_plain_model(&mesh, Material { roughness: 0.95, ..Material::default() }, library),
            origin: self.base_of(first) + DVec3::Y * samples.heights[0],
            bounds: mesh.extent().narrowed(),
            error: error as f32,
        })
    }

    fn error_of(&self, samples: &Samples, tile: Tile, [first, last]: [I64Vec2; 2]) -> f64 {
        if tile.level == 0 {
            return 0.0;
        }
        let stride = if self.is_bounded() { 1 } else { tile.step() / 2 };
        let count = (last - first) / stride + 1;
        let probes = lattice(count.x, count.y).map(|probe| first + probe * stride);
        let found = probes.map(|vertex| (self.height(vertex) - samples.height_over(vertex)).abs()).fold(0.0, f64::max);
        // Each finer level adds about half as much again.
        found * (2.0 - 1.0 / stride as f64)
    }

    fn surface(&self, samples: &Samples, step: i64) -> MeshData {
        let (mut mesh, color_range) = (MeshData::default(), self.color_range());
        for (index, &height) in samples.heights.iter().enumerate() {
            let vertex = samples.vertex(index);
            let (offset, normal) = (self.offset_of(vertex - samples.vertex(0)), self.normal(vertex, step));
            mesh.positions.push(DVec3::new(offset.x, height - samples.heights[0], offset.y).as_vec3());
            mesh.normals.push(normal.as_vec3());
            let altitude = (height - color_range[0]) / (color_range[1] - color_range[0]).max(f64::MIN_POSITIVE);
            mesh.colors.push(vertex_color(self.color(vertex, step, altitude, normal)));
        }
        mesh.indices = grid_triangles(samples.lines[0].len(), samples.lines[1].len()).into_flattened();
        mesh
    }

    /// From the neighbours on either side, so that tiles of one level agree along their edges.
    fn normal(&self, vertex: I64Vec2, step: i64) -> DVec3 {
        let [x, z] = [I64Vec2::X, I64Vec2::Y].map(|axis| {
            let [from, to] = [-step, step].map(|step| (vertex + axis * step).clamp(self.grid[0], self.grid[1]));
            (self.height(from) - self.height(to)) / self.offset_of(to - from).max_element()
        });
        DVec3::new(x, 1.0, z).normalize()
    }

    /// The colour at an `altitude` from 0 to 1.
    fn color(&self, vertex: I64Vec2, step: i64, altitude: f64, normal: DVec3) -> Vec3 {
        let terrain = self.terrain();
        // Patches too small for this level to sample would only sparkle.
        let widths = PATCH_WIDTHS.iter().filter(|&&width| width > step as f64);
        let patch: f64 = widths.map(|width| gradient_noise(0, vertex.x as f64 / width, vertex.y as f64 / width)).sum();
        let altitude = altitude + 0.12 * patch;
        let color = (terrain.palette.low)
            .lerp(terrain.palette.middle, smoothstep(0.05, 0.5, altitude) as f32)
            .lerp(terrain.palette.high, smoothstep(0.55, 1.0, altitude) as f32)
            .lerp(terrain.palette.steep, smoothstep(0.9, 0.76, normal.y) as f32);
        let under = terrain.flats.iter().filter(|flat| flat.weight(self.offset_of(vertex), terrain.spacing) == 1.0);
        under.filter_map(|flat| flat.color).next_back().unwrap_or(color * (1.0 + 0.16 * patch) as f32)
    }

    /// Hangs a strip from each edge, down past any neighbour's: a finer one is within `error` of
    /// this tile, and the edges of coarser ones are worked out.
    fn add_skirt(&self, mesh: &mut MeshData, samples: &Samples, tile: Tile, error: f64) {
        let [columns, rows] = [0, 1].map(|axis| samples.lines[axis].len());
        let hem = 1.5 * error + HEM * tile.step() as f64 * self.terrain().spacing.max_element();
        // Each edge's axis and vertices, in the order that makes its strip face outward.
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
                let bottom = coarser.fold(samples.heights[index], f64::min) - hem - samples.heights[0];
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

    /// The height at `vertex` of each tile above `level` that has an edge through it along `axis`.
    fn coarser_edge_heights(&self, vertex: I64Vec2, axis: usize, level: u32) -> impl Iterator<Item = f64> {
        let line = vertex[1 - axis];
        let levels = (level + 1..=self.top_level()).take_while(move |level| line % (Tile::QUADS << level) == 0);
        levels.map(move |level| {
            let (mut from, mut to) = (vertex, vertex);
            from[axis] = (vertex[axis] >> level << level).max(self.grid[0][axis]);
            to[axis] = (((vertex[axis] >> level) + 1) << level).min(self.grid[1][axis]);
            let along = (vertex[axis] - from[axis]) as f64 / (to[axis] - from[axis]).max(1) as f64;
            self.height(from) * (1.0 - along) + self.height(to) * along
        })
    }
}
