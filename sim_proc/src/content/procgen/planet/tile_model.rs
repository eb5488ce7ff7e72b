//! Building the model of a planet's tile, with a skirt that hides cracks between it and its neighbours.
//!
//! Land and sea are one surface, split along the shore. Neither overlaps the other, so there is no z-fighting at any
//! distance. A fine tile has the sea floor too, and its sea is [marked](Material::WATER) for renderers that draw water
//! by themselves.

use farfield_shm::wire::{Material, Part, TextureUse};
use glam::{DVec3, I64Vec2, Mat4, Vec2, Vec3};

use super::detail_texture::{DETAIL_MEAN, DETAIL_TEXTURE};
use super::draping::TEXELS_PER_QUAD;
use super::heights::HeightSample;
use super::surface::PlanetSurface;
use crate::content::assets::{MeshData, store_material, store_model};
use crate::content::math::{grid_points, grid_triangles, vertex_color};
use crate::content::procgen::terrain::{TerrainTile, TileModel};
use crate::content::{Extent, Library};

/// The number of vertices along a tile's side.
const SIDE: i64 = TerrainTile::QUADS + 1;
/// A skirt is deep enough for a neighbour that is this many levels coarser.
const SKIRT_LEVELS: u32 = 3;
/// The coarsest level that has the detail texture. Beyond it, only the texture's mean would show.
const MAX_TEXTURED_LEVEL: u32 = 2;
/// The number of level-0 quads over which the detail texture repeats.
const TEXTURE_REPEAT_QUADS: f32 = 2.0;
/// The vertex spacing in metres beyond which a tile is mostly seen from above, so that its colours matter more than its
/// shape.
const MAP_STEP: f64 = 200.0;

/// The vertex spacing in metres up to which a tile has its sea floor.
const SEA_FLOOR_STEP: f64 = 24.0;

/// A tile of open sea has its vertex spacing over this for an error, so that those near a view are fine enough to have
/// a floor.
const OPEN_SEA: f64 = 60.0;

/// The meshes of a tile.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layer {
    /// The land, up to the shore.
    Land,
    /// The land with the sea floor and the sea ice.
    Solid,
    Sea,
}

#[derive(Clone, Copy)]
struct TileVertex {
    /// The position, relative to the tile's origin.
    position: DVec3,
    up: DVec3,
    normal: DVec3,
    uv: Vec2,
    sample: HeightSample,
}

/// Clips a tile's triangles at the shore, and builds one of its meshes.
struct ShoreClipper<'a> {
    surface: &'a PlanetSurface,
    layer: Layer,
    /// Whether a texture has its colours.
    is_draped: bool,
    mesh: MeshData,
    /// The index in the mesh of each of the tile's vertices, once it has been added.
    mesh_indices: Vec<Option<u32>>,
}

impl PlanetSurface {
    /// Builds a tile's model. Pass an [overlay](Library::overlay) or an empty library, so that the blobs can be freed
    /// once they are published.
    pub fn tile_model(&self, tile: TerrainTile, library: &Library) -> TileModel {
        let (middle, sample) = self.sample(tile, I64Vec2::splat(TerrainTile::QUADS / 2));
        let origin = self.point(middle, self.visible_height(sample.height));
        // The samples include a border, so that tiles of one level agree on the normals along their edges.
        let samples: Vec<_> =
            grid_points(SIDE + 2, SIDE + 2).map(|vertex| self.mottled_sample(tile, vertex - 1)).collect();
        let has_floor = self.planet().sea.is_some() && (tile.level == 0 || self.step(tile.level) <= SEA_FLOOR_STEP);
        let (mut parts, mut extent, mut error) = (Vec::new(), Extent::EMPTY, 0.0_f64);
        for layer in [if has_floor { Layer::Solid } else { Layer::Land }, Layer::Sea] {
            let mut vertices = self.vertices(tile, &samples, origin, layer);
            let mut triangles = grid_triangles(SIDE as usize, SIDE as usize);
            let land = |at: I64Vec2| self.color_of(&vertices[(at.y * SIDE + at.x) as usize]);
            let imagery = (layer != Layer::Sea).then(|| self.draped_texture(tile, land, library)).flatten();
            if imagery.is_some() {
                vertices.iter_mut().zip(grid_points(SIDE, SIDE)).for_each(|(vertex, at)| vertex.uv = at.as_vec2());
                error = self.step(tile.level) / TEXELS_PER_QUAD as f64 / 2.0;
            }
            error = if tile.level == 0 { 0.0 } else { error.max(self.error_of(tile, &vertices)) };
            self.add_skirt(tile, &mut vertices, &mut triangles);
            let mesh_indices = vec![None; vertices.len()];
            let mut side = ShoreClipper {
                surface: self,
                layer,
                is_draped: imagery.is_some(),
                mesh: MeshData::default(),
                mesh_indices,
            };
            triangles.iter().for_each(|&triangle| side.add(triangle, &vertices));
            if !side.mesh.indices.is_empty() {
                let draped =
                    imagery.map(|base_color_map| Material { roughness: 1.0, base_color_map, ..Material::default() });
                let mut material = draped.unwrap_or_else(|| material(layer == Layer::Sea, tile.level, library));
                material.flags |= match (layer, has_floor) {
                    (Layer::Sea, true) => Material::WATER,
                    (Layer::Sea, false) => Material::DEEP_WATER,
                    _ => 0,
                };
                let (material, model_from_mesh) = (store_material(material, library), Mat4::IDENTITY.to_cols_array());
                parts.push(Part { mesh: side.mesh.store(library), material, model_from_mesh });
                extent = extent.union(side.mesh.extent());
            }
        }
        // A view from the sea floor must refine the tiles over it, whether or not they draw that.
        let floor = samples.iter().map(|&(up, sample)| self.point(up, sample.height) - origin);
        let extent = self.planet().sea.map_or(extent, |_| extent.union(Extent::of(floor)));
        TileModel {
            model: store_model(&parts, extent, library),
            origin,
            bounds: extent.to_bounds(),
            error: error as f32,
        }
    }

    /// Returns bounds that contain a tile's model and all of its descendants.
    pub(in crate::content::procgen) fn bounds_with_descendants(&self, tile: TerrainTile, model: TileModel) -> Extent {
        let (own, (middle, chord)) = (Extent::from(model.bounds).shifted(model.origin), self.cap_of_tile(tile));
        let edited = self.relief.is_edited_around(middle, chord).then(|| self.tile_extent_in(tile, Extent::EVERYWHERE));
        edited.flatten().into_iter().fold(own.grown(self.max_error(tile.level)), Extent::union)
    }

    fn color_of(&self, &TileVertex { up, normal, sample, .. }: &TileVertex) -> Vec3 {
        let is_ice = self.solid_height(up, sample) > sample.height;
        if is_ice { self.planet().colors.ice } else { self.land_color(up, sample, normal.dot(up)).min(Vec3::ONE) }
    }

    /// Returns an upper bound on the metres between any tile of noise at this level and the colliders.
    pub fn max_error(&self, level: u32) -> f64 {
        let [continents, mountains] = self.relief.noise.omitted(self.step(level));
        // An error in the continents also moves the coasts, and with them the bases of the mountains.
        self.chord_error(level) + 2.0 * continents + mountains
    }

    /// Returns how far the centre of a flat quad lies below the sphere.
    fn chord_error(&self, level: u32) -> f64 {
        self.step(level) * self.step(level) / (3.0 * self.planet().radius)
    }

    fn vertices(
        &self,
        tile: TerrainTile,
        samples: &[(DVec3, HeightSample)],
        origin: DVec3,
        layer: Layer,
    ) -> Vec<TileVertex> {
        let height = |up, sample: HeightSample| match layer {
            Layer::Solid => self.solid_height(up, sample),
            Layer::Land | Layer::Sea => self.visible_height(sample.height),
        };
        let points: Vec<_> = samples.iter().map(|&(up, sample)| self.point(up, height(up, sample)) - origin).collect();
        let (row, repeats) =
            (SIDE as usize + 2, (1 << tile.level.min(MAX_TEXTURED_LEVEL)) as f32 / TEXTURE_REPEAT_QUADS);
        // Coarse tiles have lost their steepest slopes, and would look polished unless the rest were exaggerated.
        let emphasis = 1.0 + 0.5 * (self.step(tile.level) / MAP_STEP).log2().clamp(0.0, 6.0);
        let vertices = grid_points(SIDE, SIDE).map(|vertex| {
            let at = (vertex.y as usize + 1) * row + vertex.x as usize + 1;
            let normal = (points[at + row] - points[at - row]).cross(points[at + 1] - points[at - 1]).normalize();
            let (up, sample) = samples[at];
            let normal = (up + (normal - up) * emphasis).normalize();
            TileVertex { position: points[at], up, normal, uv: vertex.as_vec2() * repeats, sample }
        });
        vertices.collect()
    }

    /// Returns the tile's typical geometric error, or an equivalent error for its coarse colours if that is greater.
    fn error_of(&self, tile: TerrainTile, vertices: &[TileVertex]) -> f64 {
        let step = self.step(tile.level);
        let ([continents, mountains], sea) = (self.relief.noise.omitted(step), self.planet().sea);
        let errors = vertices.iter().filter_map(|TileVertex { sample, .. }| {
            let max_error = continents + sample.ruggedness * mountains + sample.map_error;
            sea.is_none_or(|sea| sample.height + max_error > sea).then_some(max_error / 3.0)
        });
        let colors = step / if step > MAP_STEP { 4.0 } else { 12.0 };
        self.chord_error(tile.level) + errors.reduce(f64::max).map_or(step / OPEN_SEA, |shape| shape.max(colors))
    }

    /// Adds a skirt below each edge. Edges at every level lie in planes through the planet's centre, so the gap to a
    /// neighbour is always vertical.
    fn add_skirt(&self, tile: TerrainTile, vertices: &mut Vec<TileVertex>, triangles: &mut Vec<[u32; 3]>) {
        let (side, last) = (SIDE as u32, SIDE as u32 - 1);
        // Each entry is an edge's grid line at this level, and its vertices in the order that makes the skirt face
        // outward.
        let edges: [(i64, Vec<u32>); 4] = [
            (tile.z, (0..side).collect()),
            (tile.x + 1, (0..side).map(|row| row * side + last).collect()),
            (tile.z + 1, (0..side).rev().map(|column| last * side + column).collect()),
            (tile.x, (0..side).rev().map(|row| row * side).collect()),
        ];
        let (middle, chord) = self.cap_of_tile(tile);
        let edited = self.relief.is_edited_around(middle, 2.0 * chord).then(|| self.solid_range(middle, 2.0 * chord));
        for (line, edge) in edges {
            let coarsest = tile.level + line.trailing_zeros().min(SKIRT_LEVELS);
            let margin =
                0.05 * self.step(tile.level) + edited.map_or(0.0, |[low, high]| (high - low).min(self.step(coarsest)));
            let depth = (self.max_error(tile.level) + self.max_error(coarsest) + margin).min(self.shell()[0] / 2.0);
            let first_below = vertices.len() as u32;
            for &index in &edge {
                let above = vertices[index as usize];
                vertices.push(TileVertex { position: above.position - above.up * depth, ..above });
            }
            for (pair, below) in edge.windows(2).zip(first_below..) {
                triangles.extend([[pair[0], pair[1], below], [pair[1], below + 1, below]]);
            }
        }
    }
}

impl ShoreClipper<'_> {
    /// Adds the part of a triangle that lies on this side of the shore.
    fn add(&mut self, triangle: [u32; 3], vertices: &[TileVertex]) {
        let (sea, layer) = (self.surface.planet().sea.unwrap_or(f64::NEG_INFINITY), self.layer);
        let holds = |index: u32| {
            layer == Layer::Solid || (vertices[index as usize].sample.height < sea) == (layer == Layer::Sea)
        };
        let (mut corners, mut count) = ([0; 4], 0);
        for (from, to) in [(triangle[0], triangle[1]), (triangle[1], triangle[2]), (triangle[2], triangle[0])] {
            if holds(from) {
                let place = self.mesh_indices[from as usize].unwrap_or_else(|| self.push(&vertices[from as usize]));
                (self.mesh_indices[from as usize], corners[count]) = (Some(place), place);
                count += 1;
            }
            if holds(from) != holds(to) {
                // The ends are sorted, so that all four polygons which meet here get the same point.
                corners[count] =
                    self.push(&shore(&vertices[from.min(to) as usize], &vertices[from.max(to) as usize], sea));
                count += 1;
            }
        }
        for corner in 2..count {
            self.mesh.indices.extend([corners[0], corners[corner - 1], corners[corner]]);
        }
    }

    fn push(&mut self, vertex: &TileVertex) -> u32 {
        let TileVertex { position, up, normal, uv, sample } = *vertex;
        let (normal, color) = if self.layer == Layer::Sea {
            (up, self.surface.sea_color(up, sample))
        } else {
            self.mesh.uv0.push(uv);
            (normal, if self.is_draped { Vec3::ONE } else { self.surface.color_of(vertex) })
        };
        self.mesh.positions.push(position.as_vec3());
        self.mesh.normals.push(normal.as_vec3());
        self.mesh.colors.push(vertex_color(color.min(Vec3::ONE)));
        self.mesh.positions.len() as u32 - 1
    }
}

/// Returns the point between two vertices at which the ground is at sea level.
fn shore(from: &TileVertex, to: &TileVertex, sea: f64) -> TileVertex {
    let fraction = (sea - from.sample.height) / (to.sample.height - from.sample.height);
    let color_noise = from.sample.color_noise + (to.sample.color_noise - from.sample.color_noise) * fraction;
    TileVertex {
        position: from.position.lerp(to.position, fraction),
        up: from.up.lerp(to.up, fraction).normalize(),
        normal: from.normal.lerp(to.normal, fraction).normalize(),
        uv: from.uv.lerp(to.uv, fraction as f32),
        sample: HeightSample { height: sea, color_noise, ..from.sample },
    }
}

fn material(is_sea: bool, level: u32, library: &Library) -> Material {
    let plain = Material { roughness: if is_sea { 0.3 } else { 1.0 }, ..Material::default() };
    if is_sea || level > MAX_TEXTURED_LEVEL {
        return plain;
    }
    let base_color_map = TextureUse { texture: library.add(&DETAIL_TEXTURE), ..TextureUse::default() };
    Material { base_color: Vec3::splat(DETAIL_MEAN.recip()).extend(1.0).to_array(), base_color_map, ..plain }
}
