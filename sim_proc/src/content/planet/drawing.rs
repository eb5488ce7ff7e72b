//! What is drawn: a model for any tile, with a skirt that hides the gap to its neighbours.
//!
//! Land and sea are parts of one surface, cut apart along the shore. Neither lies over the other, so
//! they can't fight for depth from any distance.

use farfield_shm::wire::{Material, Part, TextureUse};
use glam::{DVec3, I64Vec2, Mat4, Vec2, Vec3};

use super::Globe;
use super::grain::{GRAIN, MEAN};
use super::relief::Sample;
use crate::content::color::vertex_color;
use crate::content::geometry::{MeshData, store_material, store_model};
use crate::content::terrain::{grid_triangles, lattice};
use crate::content::{Extent, Library, Tile, TileModel};

/// Vertices along a tile's side.
const SIDE: i64 = Tile::QUADS + 1;
/// A skirt reaches a neighbour that is this many levels coarser.
const SKIRT_LEVELS: u32 = 3;
/// The coarsest level that has a grain. Beyond it the texture would be drawn as its mean.
const GRAINY_LEVEL: u32 = 2;
/// Quads of level 0 that the grain repeats over.
const GRAIN_QUADS: f32 = 2.0;
/// Metres between vertices beyond which a tile is mostly seen from above, where its colours count for
/// more than its shape does.
const MAP_STEP: f64 = 200.0;

#[derive(Clone, Copy)]
struct Vertex {
    /// From the tile's origin.
    position: DVec3,
    up: DVec3,
    normal: DVec3,
    uv: Vec2,
    sample: Sample,
}

/// The land of a tile, or its sea.
struct Side<'a> {
    globe: &'a Globe,
    is_sea: bool,
    mesh: MeshData,
    /// Where each of the tile's vertices is in the mesh, once it is.
    places: Vec<Option<u32>>,
}

impl Globe {
    /// Builds a tile's model. To let its blobs go once they are published, pass an
    /// [overlay](Library::overlay) or an empty library.
    pub fn tile_model(&self, tile: Tile, library: &Library) -> TileModel {
        let origin = self.surface_under(self.direction(tile, I64Vec2::splat(Tile::QUADS / 2)));
        let mut vertices = self.vertices(tile, origin);
        let mut triangles = grid_triangles(SIDE as usize, SIDE as usize);
        let error = self.error_of(tile, &vertices);
        self.add_skirt(tile, &mut vertices, &mut triangles);

        let (mut parts, mut extent) = (Vec::new(), Extent::EMPTY);
        for is_sea in [false, true] {
            let mut side = Side { globe: self, is_sea, mesh: MeshData::default(), places: vec![None; vertices.len()] };
            triangles.iter().for_each(|&triangle| side.add(triangle, &vertices));
            if !side.mesh.indices.is_empty() {
                let material = store_material(material(is_sea, tile.level, library), library);
                let model_from_mesh = Mat4::IDENTITY.to_cols_array();
                parts.push(Part { mesh: side.mesh.store(library), material, model_from_mesh });
                extent = extent.union(side.mesh.extent());
            }
        }
        TileModel {
            model: store_model(&parts, extent, library),
            origin,
            bounds: extent.narrowed(),
            error: error as f32,
        }
    }

    /// The most that any tile of a level strays from the colliders, in metres.
    pub fn stray(&self, level: u32) -> f64 {
        let [continents, mountains] = self.heights.omitted(self.step(level));
        // Coasts shift with the continents, and take the feet of mountains along.
        self.sag(level) + 2.0 * continents + mountains
    }

    /// How far the middle of a flat quad lies under the sphere.
    fn sag(&self, level: u32) -> f64 {
        self.step(level) * self.step(level) / (3.0 * self.planet().radius)
    }

    fn vertices(&self, tile: Tile, origin: DVec3) -> Vec<Vertex> {
        // With a border, so that tiles of one level agree on the normals along their edges.
        let samples: Vec<_> = lattice(SIDE + 2, SIDE + 2).map(|vertex| self.sample(tile, vertex - 1)).collect();
        let points: Vec<_> = samples.iter().map(|&(up, sample)| up * self.radius_at(sample.height) - origin).collect();
        let (row, repeats) = (SIDE as usize + 2, (1 << tile.level.min(GRAINY_LEVEL)) as f32 / GRAIN_QUADS);
        // Coarse tiles have lost their steepest slopes, and would look polished if the rest didn't stand in.
        let emphasis = 1.0 + 0.5 * (self.step(tile.level) / MAP_STEP).log2().clamp(0.0, 6.0);
        let vertices = lattice(SIDE, SIDE).map(|vertex| {
            let at = (vertex.y as usize + 1) * row + vertex.x as usize + 1;
            let normal = (points[at + row] - points[at - row]).cross(points[at + 1] - points[at - 1]).normalize();
            let (up, sample) = samples[at];
            let normal = (up + (normal - up) * emphasis).normalize();
            Vertex { position: points[at], up, normal, uv: vertex.as_vec2() * repeats, sample }
        });
        vertices.collect()
    }

    /// How far the tile typically strays, or what its coarse colours count as if that is more.
    fn error_of(&self, tile: Tile, vertices: &[Vertex]) -> f64 {
        if tile.level == 0 {
            return 0.0;
        }
        let step = self.step(tile.level);
        let ([continents, mountains], sea) = (self.heights.omitted(step), self.planet().sea);
        let strays = vertices.iter().filter_map(|Vertex { sample, .. }| {
            let stray = continents + sample.ruggedness * mountains;
            sea.is_none_or(|sea| sample.height + stray > sea).then_some(stray / 3.0)
        });
        let colors = step / if step > MAP_STEP { 4.0 } else { 12.0 };
        self.sag(tile.level) + strays.reduce(f64::max).map_or(0.0, |shape| shape.max(colors))
    }

    /// Hangs a strip from each edge. Edges of every level lie in planes through the planet's middle, so
    /// the gap to a neighbour is always straight down.
    fn add_skirt(&self, tile: Tile, vertices: &mut Vec<Vertex>, triangles: &mut Vec<[u32; 3]>) {
        let (side, last) = (SIDE as u32, SIDE as u32 - 1);
        // Each edge's line among this level's tiles, and its vertices in the order that faces outward.
        let edges: [(i64, Vec<u32>); 4] = [
            (tile.z, (0..side).collect()),
            (tile.x + 1, (0..side).map(|row| row * side + last).collect()),
            (tile.z + 1, (0..side).rev().map(|column| last * side + column).collect()),
            (tile.x, (0..side).rev().map(|row| row * side).collect()),
        ];
        for (line, edge) in edges {
            let coarsest = tile.level + line.trailing_zeros().min(SKIRT_LEVELS);
            let hem = 0.05 * self.step(tile.level);
            let depth = (self.stray(tile.level) + self.stray(coarsest) + hem).min(self.shell()[0] / 2.0);
            let first_below = vertices.len() as u32;
            for &index in &edge {
                let above = vertices[index as usize];
                vertices.push(Vertex { position: above.position - above.up * depth, ..above });
            }
            for (pair, below) in edge.windows(2).zip(first_below..) {
                triangles.extend([[pair[0], pair[1], below], [pair[1], below + 1, below]]);
            }
        }
    }
}

impl Side<'_> {
    /// Adds as much of a triangle as lies on this side of the shore.
    fn add(&mut self, triangle: [u32; 3], vertices: &[Vertex]) {
        let (sea, is_sea) = (self.globe.planet().sea.unwrap_or(f64::NEG_INFINITY), self.is_sea);
        let holds = |index: u32| (vertices[index as usize].sample.height < sea) == is_sea;
        let (mut corners, mut count) = ([0; 4], 0);
        for (from, to) in [(triangle[0], triangle[1]), (triangle[1], triangle[2]), (triangle[2], triangle[0])] {
            if holds(from) {
                let place = self.places[from as usize].unwrap_or_else(|| self.push(&vertices[from as usize]));
                (self.places[from as usize], corners[count]) = (Some(place), place);
                count += 1;
            }
            if holds(from) != holds(to) {
                // In one order, so that all four polygons which meet there get the same point.
                corners[count] =
                    self.push(&shore(&vertices[from.min(to) as usize], &vertices[from.max(to) as usize], sea));
                count += 1;
            }
        }
        for corner in 2..count {
            self.mesh.indices.extend([corners[0], corners[corner - 1], corners[corner]]);
        }
    }

    fn push(&mut self, &Vertex { position, up, normal, uv, sample }: &Vertex) -> u32 {
        let (normal, color) = if self.is_sea {
            (up, self.globe.sea_color(up, sample))
        } else {
            self.mesh.uv0.push(uv);
            (normal, self.globe.land_color(up, sample, normal.dot(up)))
        };
        self.mesh.positions.push(position.as_vec3());
        self.mesh.normals.push(normal.as_vec3());
        self.mesh.colors.push(vertex_color(color.min(Vec3::ONE)));
        self.mesh.positions.len() as u32 - 1
    }
}

/// Where the ground between two vertices is at the height of the sea.
fn shore(from: &Vertex, to: &Vertex, sea: f64) -> Vertex {
    let share = (sea - from.sample.height) / (to.sample.height - from.sample.height);
    let mottle = from.sample.mottle + (to.sample.mottle - from.sample.mottle) * share;
    Vertex {
        position: from.position.lerp(to.position, share),
        up: from.up.lerp(to.up, share).normalize(),
        normal: from.normal.lerp(to.normal, share).normalize(),
        uv: from.uv.lerp(to.uv, share as f32),
        sample: Sample { height: sea, mottle, ..from.sample },
    }
}

fn material(is_sea: bool, level: u32, library: &Library) -> Material {
    let plain = Material { roughness: if is_sea { 0.3 } else { 1.0 }, ..Material::default() };
    if is_sea || level > GRAINY_LEVEL {
        return plain;
    }
    let base_color_map = TextureUse { texture: library.add(&GRAIN), ..TextureUse::default() };
    Material { base_color: Vec3::splat(MEAN.recip()).extend(1.0).to_array(), base_color_map, ..plain }
}
