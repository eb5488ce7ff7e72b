//! A planet's surface as a cube sphere, with a quadtree of [`TerrainTile`]s on each of its six faces.
//!
//! The faces lie side by side along a tile's `x`. Every vertex is a point of one integer lattice on the cube, so tiles
//! that share a vertex agree on it bit for bit, whichever faces they are on.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DQuat, DVec3, I64Vec2};

use super::heights::{HeightSample, PlanetHeights};
use crate::content::error::require;
use crate::content::math::{grid_points, grid_triangles};
use crate::content::procgen::terrain::TerrainTile;
use crate::content::{Extent, Invalid, Library, Planet, Spawn};
use crate::limits::MAX_PLANET_STEEPNESS;

const FACES: i64 = 6;
/// The scale at the centre of a face. The edges are stretched to match, so that quads are nearly equal on the sphere.
const CENTRE_SCALE: f64 = 0.76;
/// The least distance from the centre, as a fraction of the radius, at which all the tiles over an area are found.
const MIN_SEARCH_RADIUS: f64 = 0.25;

/// Metres by which sea ice stands out of the water.
const FREEBOARD: f64 = 0.3;

/// A validated planet, ready for queries. It is cheap to clone, and may be shared between threads.
#[derive(Clone, Debug)]
pub struct PlanetSurface {
    planet: Arc<Planet>,
    pub(super) heights: Arc<PlanetHeights>,
    top_level: u32,
}

/// The collision mesh of one tile at level 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileMesh {
    /// A point at the tile's centre.
    pub origin: DVec3,
    /// The vertices, in metres from `origin`.
    pub vertices: Vec<DVec3>,
    /// The triangles, counter-clockwise from above.
    pub triangles: Vec<[u32; 3]>,
}

impl Planet {
    /// Checks every field, and that the terrain which they give is not too steep.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.validate_fields()?;
        let help = "lower the `height` or `roughness` of its mountains and continents, or widen their `wavelength`";
        let steepness = PlanetHeights::of(self).steepness;
        let problem = format!(
            "has land that is too steep: slopes of {steepness:.1} in 1, and the limit is {MAX_PLANET_STEEPNESS}"
        );
        require(steepness <= MAX_PLANET_STEEPNESS, "", &problem, help)
    }

    /// Validates the planet, and prepares its height function.
    pub fn open(&self) -> Result<PlanetSurface, Invalid> {
        self.validate()?;
        let tiles = FRAC_PI_2 * self.radius / (self.spacing * TerrainTile::QUADS as f64);
        let top_level = ((tiles * std::f64::consts::SQRT_2) as u64).checked_ilog2().unwrap_or(0);
        Ok(PlanetSurface { planet: self.clone().into(), heights: PlanetHeights::of(self).into(), top_level })
    }
}

impl PlanetSurface {
    /// Returns the planet's description.
    pub fn planet(&self) -> &Planet {
        &self.planet
    }

    /// Returns bounds on the least and the greatest distance from the centre of the land, the sea floor and the sea.
    pub fn shell(&self) -> [f64; 2] {
        [self.planet.radius - self.heights.peak, self.visible_radius(self.heights.peak) + self.freeboard()]
    }

    /// Returns the bounds of the whole planet.
    pub fn extent(&self) -> Extent {
        Extent::around(DVec3::ZERO, self.shell()[1])
    }

    /// Returns the point of the land or the sea floor that is directly above or below `position`. Colliders have such
    /// points as vertices, and are flat between them.
    pub fn surface_under(&self, position: DVec3) -> DVec3 {
        let direction = position.normalize_or(DVec3::Y);
        direction * self.solid_radius(direction, self.heights.sample(direction, 0.0))
    }

    /// As [`surface_under`](Self::surface_under), but on the sea where that covers the land.
    pub(super) fn visible_surface_under(&self, position: DVec3) -> DVec3 {
        let direction = position.normalize_or(DVec3::Y);
        direction * self.visible_radius(self.heights.sample(direction, 0.0).height)
    }

    /// Returns the height of `position` above the land or the sea, in metres.
    pub fn altitude(&self, position: DVec3) -> f64 {
        position.length() - self.visible_surface_under(position).length()
    }

    /// Moves an entity onto the land or the sea directly above or below it, and tilts its +Y to the local vertical.
    pub(in crate::content) fn place_on_surface(&self, spawn: Spawn, library: &Library) -> Result<Spawn, Invalid> {
        let (ground, extent) = (self.visible_surface_under(spawn.position), spawn.extent(library)?);
        let (up, depth) = (ground.normalize(), if extent.is_empty() { 0.0 } else { -extent.min.y });
        let tip = DQuat::from_vec4(DVec3::Y.cross(up).extend(1.0 + up.y).normalize_or(glam::DVec4::X));
        // The colliders are flat between their vertices, and may lie a little above the true surface.
        Ok(Spawn { position: ground + up * (depth + self.max_error(0) / 4.0), rotation: tip * spawn.rotation, ..spawn })
    }

    /// Returns the distance from `position` beyond which the planet's curvature hides all of its surface.
    pub fn horizon(&self, position: DVec3) -> f64 {
        let [floor, high] = self.shell();
        // From under the sea, its floor is what hides the rest.
        let low = Some(self.visible_radius(-self.heights.peak)).filter(|&sea| sea < position.length()).unwrap_or(floor);
        [position.length(), high].map(|radius| (radius * radius - low * low).max(0.0).sqrt()).iter().sum()
    }

    /// Returns the six root tiles, one for each face.
    pub fn faces(&self) -> impl Iterator<Item = TerrainTile> + use<> {
        let level = self.top_level;
        (0..FACES).map(move |x| TerrainTile { level, x, z: 0 })
    }

    /// Returns the approximate width of a tile at this level, in metres.
    pub fn tile_width(&self, level: u32) -> f64 {
        FRAC_PI_2 * self.planet.radius * (1_u64 << level) as f64 / (1_u64 << self.top_level) as f64
    }

    /// Returns the bounds of what is solid in a tile, if they may overlap `area`. It samples at most one height.
    pub fn tile_extent_in(&self, tile: TerrainTile, area: Extent) -> Option<Extent> {
        let middle = self.direction(tile, I64Vec2::splat(TerrainTile::QUADS / 2));
        let corners = grid_points(2, 2).map(|corner| self.direction(tile, corner * TerrainTile::QUADS));
        let chord = corners.map(|corner| corner.distance(middle)).fold(0.0, f64::max);
        let angular_radius = area.size().length() / 2.0 / area.centre().length();
        if angular_radius < 0.5 && area.centre().normalize().distance(middle) > chord + 1.1 * angular_radius {
            return None;
        }
        let [low, high] = self.shell();
        let level = chord * high;
        let upright = (self.heights.steepness * level).min(high - low) + chord * level / 2.0;
        let reach = middle.abs() * upright + middle.map(|along| (1.0 - along * along).max(0.0).sqrt()) * level;
        let height = self.heights.sample(middle, 0.0).height;
        let around = |radius: f64| Extent { min: middle * radius - reach, max: middle * radius + reach };
        let [floor, ice] = [self.planet.radius + height, self.visible_radius(height)].map(around);
        let extent = match self.sea_ice_margin(middle) / (2.0 * chord) {
            ..-1.0 => floor,
            1.0.. => ice.grown(FREEBOARD),
            _ => floor.union(ice.grown(FREEBOARD)),
        };
        extent.overlaps(area).then_some(extent)
    }

    /// Returns the tiles at level 0 that may overlap `area`, in a fixed order.
    pub fn tiles_in(&self, area: Extent) -> impl Iterator<Item = TerrainTile> {
        self.finest_tiles(area, move |tile| self.tile_extent_in(tile, area).is_some())
    }

    /// Like [`tiles_in`](Self::tiles_in), but includes the tiles above the area. Every tile is above the planet's
    /// centre, so an area deeper than three quarters of the radius is treated as if it were at that depth.
    pub fn tiles_over(&self, area: Extent) -> impl Iterator<Item = TerrainTile> {
        let [low, high] = self.shell();
        let rise = (MIN_SEARCH_RADIUS * low - area.centre().length()).max(0.0);
        let area = area.shifted(area.centre().normalize_or(DVec3::Y) * rise);
        // The column above the area is that area, scaled up about the planet's centre.
        let most = (high / area.distance(DVec3::ZERO)).clamp(1.0, 1e9);
        let column = area.union(Extent { min: area.min * most, max: area.max * most });
        let is_over = move |land: Extent| {
            let bounds = (0..3).flat_map(|axis| [(area.min[axis], land.max[axis]), (-area.max[axis], -land.min[axis])]);
            // Each pair requires that the scale times `edge` be at most `bound`.
            let [least, most] = bounds.fold([1.0, most], |[least, most]: [f64; 2], (edge, bound)| match edge {
                _ if edge > 0.0 => [least, most.min(bound / edge)],
                _ if edge < 0.0 => [least.max(bound / edge), most],
                _ => [least, if bound < 0.0 { 0.0 } else { most }],
            });
            least <= most
        };
        self.finest_tiles(area, move |tile| self.tile_extent_in(tile, column).is_some_and(is_over))
    }

    /// Returns the tiles at level 0 that pass `is_wanted`, as all their ancestors must. There are none if `area` is
    /// above the highest land.
    fn finest_tiles(&self, area: Extent, is_wanted: impl Fn(TerrainTile) -> bool) -> impl Iterator<Item = TerrainTile> {
        let is_near = area.distance(DVec3::ZERO) <= self.shell()[1];
        let mut left: Vec<TerrainTile> = self.faces().filter(|_| is_near).collect();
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

    /// Returns the collision mesh of a tile at level 0.
    pub fn tile_mesh(&self, tile: TerrainTile) -> TileMesh {
        let origin = self.surface_under(self.direction(tile, I64Vec2::splat(TerrainTile::QUADS / 2)));
        let side = TerrainTile::QUADS + 1;
        let vertices = grid_points(side, side).map(|vertex| {
            let (direction, sample) = self.sample(tile, vertex);
            direction * self.solid_radius(direction, sample) - origin
        });
        TileMesh { origin, vertices: vertices.collect(), triangles: grid_triangles(side as usize, side as usize) }
    }

    fn freeboard(&self) -> f64 {
        self.planet.sea.and(self.planet.ice).map_or(0.0, |_| FREEBOARD)
    }

    /// Returns the distance from the centre of what is solid: the land, the sea floor, or the ice on the sea.
    pub(super) fn solid_radius(&self, direction: DVec3, sample: HeightSample) -> f64 {
        let is_under_ice =
            self.planet.sea.is_some_and(|sea| sample.height < sea) && self.sea_ice_margin(direction) > 0.0;
        if is_under_ice { self.visible_radius(sample.height) + FREEBOARD } else { self.planet.radius + sample.height }
    }

    /// Returns the distance from the centre of the land or the sea, where the ground is at `height`.
    pub(super) fn visible_radius(&self, height: f64) -> f64 {
        self.planet.radius + self.planet.sea.map_or(height, |sea| height.max(sea))
    }

    /// Returns the approximate distance between vertices at this level, in metres.
    pub(super) fn step(&self, level: u32) -> f64 {
        self.tile_width(level) / TerrainTile::QUADS as f64
    }

    /// Returns the direction of a tile's vertex, and the height there at the tile's level of detail.
    pub(super) fn sample(&self, tile: TerrainTile, vertex: I64Vec2) -> (DVec3, HeightSample) {
        let direction = self.direction(tile, vertex);
        (direction, self.heights.sample(direction, if tile.level == 0 { 0.0 } else { self.step(tile.level) }))
    }

    /// Returns the unit direction of a tile's vertex. A vertex just beyond its face is taken to be on the face's plane.
    pub(super) fn direction(&self, tile: TerrainTile, vertex: I64Vec2) -> DVec3 {
        let tiles = 1_i64 << (self.top_level - tile.level);
        let (face, quads) = (tile.x / tiles, tiles * TerrainTile::QUADS);
        let [x, z] = [(tile.x % tiles, vertex.x), (tile.z, vertex.y)].map(|(tile, vertex)| {
            let along = (2 * (tile * TerrainTile::QUADS + vertex) - quads) as f64 / quads as f64;
            along - (1.0 - CENTRE_SCALE) * along * (1.0 - along * along)
        });
        // Each face is a rotation of the first, so that triangles wind the same way on all of them.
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
