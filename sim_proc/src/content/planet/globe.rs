//! The six faces of a cube, blown up into a sphere, with a quadtree of [`Tile`]s on each.
//!
//! The faces lie side by side along a tile's `x`. A vertex is a point of one integer lattice on the
//! cube, so tiles that share it agree on it to the bit, whichever faces they are on.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DQuat, DVec3, I64Vec2};

use super::Planet;
use super::relief::{Heights, Sample};
use crate::content::terrain::{grid_triangles, lattice};
use crate::content::{Extent, Invalid, Library, Spawn, Tile};

const FACES: i64 = 6;
/// How much of a face's middle is kept as it is. The rest is stretched, so that quads are nearly equal.
const EVENNESS: f64 = 0.76;
/// The share of the radius, from the middle, down to which all the tiles over an area are found.
const DEEPEST: f64 = 0.25;

/// A planet that is ready to answer. It is cheap to clone, and may be shared between threads.
#[derive(Clone, Debug)]
pub struct Globe {
    planet: Arc<Planet>,
    pub(super) heights: Arc<Heights>,
    top_level: u32,
}

/// The triangles of one tile of level 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileMesh {
    /// A point in its middle.
    pub origin: DVec3,
    /// Metres from the origin.
    pub vertices: Vec<DVec3>,
    /// Counter-clockwise from above.
    pub triangles: Vec<[u32; 3]>,
}

impl Planet {
    /// Validates it, and works out its octaves.
    pub fn open(&self) -> Result<Globe, Invalid> {
        self.validate()?;
        let tiles = FRAC_PI_2 * self.radius / (self.spacing * Tile::QUADS as f64);
        let top_level = ((tiles * std::f64::consts::SQRT_2) as u64).checked_ilog2().unwrap_or(0);
        Ok(Globe { planet: self.clone().into(), heights: Heights::of(self).into(), top_level })
    }
}

impl Globe {
    /// Its description.
    pub fn planet(&self) -> &Planet {
        &self.planet
    }

    /// The least and the greatest distance from its middle at which its surface may lie.
    pub fn shell(&self) -> [f64; 2] {
        [-self.heights.peak, self.heights.peak].map(|height| self.radius_at(height))
    }

    /// Holds all of it.
    pub fn extent(&self) -> Extent {
        Extent::around(DVec3::ZERO, self.shell()[1])
    }

    /// The point of the land or the sea that is over or under `position`. The colliders' vertices are
    /// such points, and their triangles are flat in between.
    pub fn surface_under(&self, position: DVec3) -> DVec3 {
        let direction = position.normalize_or(DVec3::Y);
        direction * self.radius_at(self.heights.sample(direction, 0.0).height)
    }

    /// Metres from the surface up to `position`.
    pub fn altitude(&self, position: DVec3) -> f64 {
        position.length() - self.surface_under(position).length()
    }

    /// An entity moved onto the surface that is over or under it, and tipped so that its +Y is up there.
    pub(in crate::content) fn stood(&self, spawn: Spawn, library: &Library) -> Result<Spawn, Invalid> {
        let (ground, extent) = (self.surface_under(spawn.position), spawn.extent(library)?);
        let (up, depth) = (ground.normalize(), if extent.is_empty() { 0.0 } else { -extent.min.y });
        let tip = DQuat::from_vec4(DVec3::Y.cross(up).extend(1.0 + up.y).normalize_or(glam::DVec4::X));
        // The colliders are flat between their vertices, and may lie a little above the true surface.
        Ok(Spawn { position: ground + up * (depth + self.stray(0) / 4.0), rotation: tip * spawn.rotation, ..spawn })
    }

    /// Metres from `position` beyond which the planet's own curve hides all of its surface.
    pub fn horizon(&self, position: DVec3) -> f64 {
        let [low, high] = self.shell();
        [position.length(), high].map(|radius| (radius * radius - low * low).max(0.0).sqrt()).iter().sum()
    }

    /// The six tiles that are whole faces.
    pub fn faces(&self) -> impl Iterator<Item = Tile> + use<> {
        let level = self.top_level;
        (0..FACES).map(move |x| Tile { level, x, z: 0 })
    }

    /// About how many metres wide the tiles of a level are.
    pub fn tile_width(&self, level: u32) -> f64 {
        FRAC_PI_2 * self.planet.radius * (1_u64 << level) as f64 / (1_u64 << self.top_level) as f64
    }

    /// Holds a tile's land, if that may reach into `area`. It takes one height, at most.
    pub fn tile_extent_in(&self, tile: Tile, area: Extent) -> Option<Extent> {
        let middle = self.direction(tile, I64Vec2::splat(Tile::QUADS / 2));
        let corners = lattice(2, 2).map(|corner| self.direction(tile, corner * Tile::QUADS));
        let chord = corners.map(|corner| corner.distance(middle)).fold(0.0, f64::max);
        let spread = area.size().length() / 2.0 / area.centre().length();
        if spread < 0.5 && area.centre().normalize().distance(middle) > chord + 1.1 * spread {
            return None;
        }
        let [low, high] = self.shell();
        let level = chord * high;
        let upright = (self.heights.steepness * level).min(high - low) + chord * level / 2.0;
        let reach = middle.abs() * upright + middle.map(|along| (1.0 - along * along).max(0.0).sqrt()) * level;
        let centre = self.surface_under(middle);
        Some(Extent { min: centre - reach, max: centre + reach }).filter(|extent| extent.overlaps(area))
    }

    /// The tiles of level 0 that may reach into `area`, in a fixed order.
    pub fn tiles_in(&self, area: Extent) -> impl Iterator<Item = Tile> {
        self.finest_tiles(area, move |tile| self.tile_extent_in(tile, area).is_some())
    }

    /// The same, with those that lie over it. Every tile is over the planet's middle, so an area that is deeper
    /// than three quarters of the radius gets only the tiles that it would have there.
    pub fn tiles_over(&self, area: Extent) -> impl Iterator<Item = Tile> {
        let [low, high] = self.shell();
        let rise = (DEEPEST * low - area.centre().length()).max(0.0);
        let area = area.shifted(area.centre().normalize_or(DVec3::Y) * rise);
        // What is over the area is that area, enlarged about the planet's middle.
        let most = (high / area.distance(DVec3::ZERO)).clamp(1.0, 1e9);
        let column = area.union(Extent { min: area.min * most, max: area.max * most });
        let is_over = move |land: Extent| {
            let bounds = (0..3).flat_map(|axis| [(area.min[axis], land.max[axis]), (-area.max[axis], -land.min[axis])]);
            // Each asks that the enlargement times the first be at most the second.
            let [least, most] = bounds.fold([1.0, most], |[least, most]: [f64; 2], (edge, bound)| match edge {
                _ if edge > 0.0 => [least, most.min(bound / edge)],
                _ if edge < 0.0 => [least.max(bound / edge), most],
                _ => [least, if bound < 0.0 { 0.0 } else { most }],
            });
            least <= most
        };
        self.finest_tiles(area, move |tile| self.tile_extent_in(tile, column).is_some_and(is_over))
    }

    /// The tiles of level 0 that are wanted, as all their ancestors are. There are none if `area` is above all land.
    fn finest_tiles(&self, area: Extent, is_wanted: impl Fn(Tile) -> bool) -> impl Iterator<Item = Tile> {
        let is_near = area.distance(DVec3::ZERO) <= self.shell()[1];
        let mut left: Vec<Tile> = self.faces().filter(|_| is_near).collect();
        std::iter::from_fn(move || {
            loop {
                let tile = left.pop()?;
                match is_wanted(tile).then(|| tile.children()) {
                    Some(Some(children)) => left.extend(children),
                    Some(None) => return Some(tile),
                    None => {}
                }
            }
        })
    }

    /// What collides, for a tile of level 0.
    pub fn tile_mesh(&self, tile: Tile) -> TileMesh {
        let origin = self.surface_under(self.direction(tile, I64Vec2::splat(Tile::QUADS / 2)));
        let side = Tile::QUADS + 1;
        let vertices = lattice(side, side).map(|vertex| {
            let (direction, sample) = self.sample(tile, vertex);
            direction * self.radius_at(sample.height) - origin
        });
        TileMesh { origin, vertices: vertices.collect(), triangles: grid_triangles(side as usize, side as usize) }
    }

    /// Metres from the middle to the surface, where the ground is at `height`.
    pub(super) fn radius_at(&self, height: f64) -> f64 {
        self.planet.radius + self.planet.sea.map_or(height, |sea| height.max(sea))
    }

    /// About how many metres lie between the vertices of a level.
    pub(super) fn step(&self, level: u32) -> f64 {
        self.tile_width(level) / Tile::QUADS as f64
    }

    /// The direction of one of a tile's vertices, and the land there as that level has it.
    pub(super) fn sample(&self, tile: Tile, vertex: I64Vec2) -> (DVec3, Sample) {
        let direction = self.direction(tile, vertex);
        (direction, self.heights.sample(direction, if tile.level == 0 { 0.0 } else { self.step(tile.level) }))
    }

    /// The unit direction of a tile's vertex. One that is just off its face is on the face's plane.
    pub(super) fn direction(&self, tile: Tile, vertex: I64Vec2) -> DVec3 {
        let tiles = 1_i64 << (self.top_level - tile.level);
        let (face, quads) = (tile.x / tiles, tiles * Tile::QUADS);
        let [x, z] = [(tile.x % tiles, vertex.x), (tile.z, vertex.y)].map(|(tile, vertex)| {
            let along = (2 * (tile * Tile::QUADS + vertex) - quads) as f64 / quads as f64;
            along - (1.0 - EVENNESS) * along * (1.0 - along * along)
        });
        // Each is a turn of the first, so that triangles wind the same way on all.
        let on_cube = match face {
            0 => [x, 1.0, z],
            1 => [z, x, 1.0],
            2 => [1.0, z, x],
            3 => [z, -1.0, x],
            4 => [x, z, -1.0],
            _ => [-1.0, x, z],
        };
        DVec3::from(on_cube).normalize()
    }
}
