//! A planet's surface as a cube sphere, with a quadtree of [`TerrainTile`]s on each of its six faces.
//!
//! The faces lie side by side along a tile's `x`. Every vertex is a point of one integer lattice on the cube, so tiles
//! that share a vertex agree on it bit for bit, whichever faces they are on.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2};

use super::heights::{HeightSample, PlanetHeights};
use super::relief::Relief;
use crate::content::assets::TileMesh;
use crate::content::error::require;
use crate::content::maps::Imagery;
use crate::content::math::{grid_points, grid_triangles};
use crate::content::procgen::terrain::TerrainTile;
use crate::content::{Extent, Invalid, Library, Planet};
use crate::limits::MAX_PLANET_STEEPNESS;

/// For each face, the axes of the space that its X, its normal and its Z lie along. The last three face the negative
/// way. Each is a rotation of the first, so that triangles wind the same way on all of them.
const FACE_AXES: [[usize; 3]; 6] = [[0, 1, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0], [0, 2, 1], [1, 0, 2]];
/// The scale at the centre of a face. The edges are stretched to match, so that quads are nearly equal on the sphere.
const CENTRE_SCALE: f64 = 0.76;
/// The least distance from the centre, as a fraction of the radius, at which all the tiles over an area are found.
const MIN_SEARCH_RADIUS: f64 = 0.25;

/// Metres by which sea ice stands out of the water.
const FREEBOARD: f64 = 0.3;

/// A validated planet, ready for queries. It is cheap to clone, and may be shared between threads.
///
/// A *direction* here is the unit normal of its ellipsoid, and a *height* is measured along that from its geoid.
#[derive(Clone, Debug)]
pub struct PlanetSurface {
    planet: Arc<Planet>,
    pub(super) relief: Arc<Relief>,
    pub(super) imagery: Arc<Imagery>,
    top_level: u32,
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

    /// Validates the planet, and prepares its height function. Its maps are in the library.
    #[doc(hidden)]
    pub fn open(&self, library: &Library) -> Result<PlanetSurface, Invalid> {
        self.validate()?;
        let tiles = FRAC_PI_2 * self.radius / (self.spacing * TerrainTile::QUADS as f64);
        let top_level = ((tiles * std::f64::consts::SQRT_2) as u64).checked_ilog2().unwrap_or(0);
        let imagery = Imagery::open(&self.imagery, library).map_err(|error| error.under("imagery"))?.into();
        Ok(PlanetSurface {
            planet: self.clone().into(),
            relief: Relief::open(self, library)?.into(),
            imagery,
            top_level,
        })
    }
}

impl PlanetSurface {
    /// Returns the planet's description.
    pub fn planet(&self) -> &Planet {
        &self.planet
    }

    /// Returns bounds on the least and the greatest distance from the centre of the land, the sea floor and the sea.
    pub fn shell(&self) -> [f64; 2] {
        let ([low, high], &Planet { radius, geoid, .. }) = (self.relief.range, self.planet());
        [
            self.planet.ellipsoid().polar_radius() + geoid + low,
            radius + geoid + self.visible_height(high) + self.freeboard(),
        ]
    }

    /// Returns a line about each of its elevation files.
    pub(in crate::content) fn describe_elevation(&self) -> Vec<String> {
        let describe = |layer: &crate::content::maps::MapLayer| {
            let (middle, pixel) = (
                farfield_shm::coords::Geodetic::facing(layer.footprint().0, 0.0),
                layer.pixel_angle() * self.planet.radius,
            );
            let heights = layer
                .heights()
                .map_or("no heights".into(), |[low, high]| format!("heights from {low:.0} to {high:.0} m"));
            format!(
                "around [{:.4}, {:.4}], with pixels of {pixel:.1} m and {heights}",
                middle.latitude, middle.longitude
            )
        };
        self.relief.elevation.layers().map(describe).collect()
    }

    /// Returns the point at a height along a direction.
    pub(in crate::content) fn point(&self, direction: DVec3, height: f64) -> DVec3 {
        self.planet.ellipsoid().point(direction, height + self.planet.geoid)
    }

    /// Returns the height and the direction of a position.
    pub(in crate::content) fn locate(&self, position: DVec3) -> (f64, DVec3) {
        let (height, direction) = self.planet.ellipsoid().height_and_up(position);
        (height - self.planet.geoid, direction)
    }

    /// Returns the bounds of the whole planet.
    pub fn extent(&self) -> Extent {
        Extent::around(DVec3::ZERO, self.shell()[1])
    }

    /// Returns the point of the land or the sea floor that is directly above or below `position`. Colliders have such
    /// points as vertices, and are flat between them.
    pub fn surface_under(&self, position: DVec3) -> DVec3 {
        let (_, direction) = self.locate(position);
        self.point(direction, self.solid_height(direction, self.relief.sample(direction, 0.0)))
    }

    /// Returns the height of `position` above the land or the sea, in metres.
    pub fn altitude(&self, position: DVec3) -> f64 {
        let (height, direction) = self.locate(position);
        height - self.visible_height(self.relief.sample(direction, 0.0).height)
    }

    /// Returns the distance from `position` beyond which the planet's curvature hides all of its surface.
    pub fn horizon(&self, position: DVec3) -> f64 {
        let [floor, high] = self.shell();
        // From under the sea, its floor is what hides the rest.
        let low = Some(floor + self.visible_height(self.relief.range[0]) - self.relief.range[0])
            .filter(|&sea| sea < position.length())
            .unwrap_or(floor);
        [position.length(), high].map(|radius| (radius * radius - low * low).max(0.0).sqrt()).iter().sum()
    }

    /// Returns the six root tiles, one for each face.
    pub fn faces(&self) -> impl Iterator<Item = TerrainTile> + use<> {
        let level = self.top_level;
        (0..FACE_AXES.len() as i64).map(move |x| TerrainTile { level, x, z: 0 })
    }

    /// Returns the approximate width of a tile at this level, in metres.
    pub fn tile_width(&self, level: u32) -> f64 {
        FRAC_PI_2 * self.planet.radius * (1_u64 << level) as f64 / (1_u64 << self.top_level) as f64
    }

    /// Returns the bounds of what is solid in a tile, if they may overlap `area`.
    pub fn tile_extent_in(&self, tile: TerrainTile, area: Extent) -> Option<Extent> {
        let (middle, chord) = self.cap_of_tile(tile);
        let angular_radius = area.size().length() / 2.0 / area.centre().length();
        // A normal is within an angle of about the flattening from the line through the centre.
        let slack = 1.1 * (angular_radius + self.planet.flattening);
        if angular_radius < 0.5 && area.centre().normalize().distance(middle) > chord + slack {
            return None;
        }
        let level = chord * self.widest_radius();
        let across = middle.map(|along| (1.0 - along * along).max(0.0).sqrt()) * level;
        let [low, high] = self.solid_range(middle, chord);
        let reach = middle.abs() * ((high - low) / 2.0 + chord * level / 2.0) + across;
        let centre = self.point(middle, low.midpoint(high));
        Some(Extent { min: centre - reach, max: centre + reach }).filter(|extent| extent.overlaps(area))
    }

    /// Returns the direction of a tile's middle, and the longest chord from there to another of its directions.
    pub(super) fn cap_of_tile(&self, tile: TerrainTile) -> (DVec3, f64) {
        let middle = self.direction(tile, I64Vec2::splat(TerrainTile::QUADS / 2));
        let corners = grid_points(2, 2).map(|corner| self.direction(tile, corner * TerrainTile::QUADS));
        (middle, corners.map(|corner| corner.distance(middle)).fold(0.0, f64::max))
    }

    /// Returns a bound on the metres of surface that one radian of directions spans.
    pub(super) fn widest_radius(&self) -> f64 {
        self.shell()[1] / (1.0 - self.planet.flattening)
    }

    /// Returns bounds on the height of what is solid within a `chord` of a direction.
    pub(super) fn solid_range(&self, direction: DVec3, chord: f64) -> [f64; 2] {
        let floor = self.relief.range_around(direction, chord, self.widest_radius());
        let ice = floor.map(|height| self.visible_height(height));
        match self.sea_ice_margin(direction) / (2.0 * chord) {
            ..-1.0 => floor,
            1.0.. => [ice[0], ice[1] + FREEBOARD],
            _ => [floor[0], ice[1] + FREEBOARD],
        }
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
        let origin = self.solid_vertex(tile, I64Vec2::splat(TerrainTile::QUADS / 2));
        let side = TerrainTile::QUADS + 1;
        let vertices = grid_points(side, side).map(|vertex| self.solid_vertex(tile, vertex) - origin);
        TileMesh { origin, vertices: vertices.collect(), triangles: grid_triangles(side as usize, side as usize) }
    }

    fn freeboard(&self) -> f64 {
        self.planet.sea.and(self.planet.ice).map_or(0.0, |_| FREEBOARD)
    }

    pub(super) fn solid_vertex(&self, tile: TerrainTile, vertex: I64Vec2) -> DVec3 {
        let (direction, sample) = self.sample(tile, vertex);
        self.point(direction, self.solid_height(direction, sample))
    }

    /// Returns the height of what is solid: the land, the sea floor, or the ice on the sea.
    pub(super) fn solid_height(&self, direction: DVec3, sample: HeightSample) -> f64 {
        let is_under_ice =
            self.planet.sea.is_some_and(|sea| sample.height < sea) && self.sea_ice_margin(direction) > 0.0;
        if is_under_ice { self.visible_height(sample.height) + FREEBOARD } else { sample.height }
    }

    /// Returns the height of the land or the sea, where the ground is at `height`.
    pub(super) fn visible_height(&self, height: f64) -> f64 {
        self.planet.sea.map_or(height, |sea| height.max(sea))
    }

    /// Returns the approximate distance between vertices at this level, in metres.
    pub(super) fn step(&self, level: u32) -> f64 {
        self.tile_width(level) / TerrainTile::QUADS as f64
    }

    /// Returns the direction of a tile's vertex, and the height there at the tile's level of detail.
    pub(super) fn sample(&self, tile: TerrainTile, vertex: I64Vec2) -> (DVec3, HeightSample) {
        let direction = self.direction(tile, vertex);
        (direction, self.relief.sample(direction, if tile.level == 0 { 0.0 } else { self.step(tile.level) }))
    }

    /// Returns the direction of a tile's vertex. A vertex just beyond its face is taken to be on the face's plane.
    pub(super) fn direction(&self, tile: TerrainTile, vertex: I64Vec2) -> DVec3 {
        self.direction_between(tile, vertex.as_dvec2())
    }

    /// The same for any point of the tile, in quads from its first vertex.
    pub(super) fn direction_between(&self, tile: TerrainTile, point: DVec2) -> DVec3 {
        let tiles = 1_i64 << (self.top_level - tile.level);
        let (face, quads) = (tile.x / tiles, (tiles * TerrainTile::QUADS) as f64);
        let [x, z] = [(tile.x % tiles, point.x), (tile.z, point.y)]
            .map(|(tile, point)| stretched((2.0 * ((tile * TerrainTile::QUADS) as f64 + point) - quads) / quads));
        let (axes, mut on_cube) = (FACE_AXES[face as usize], DVec3::ZERO);
        (on_cube[axes[0]], on_cube[axes[1]], on_cube[axes[2]]) = (x, if face < 3 { 1.0 } else { -1.0 }, z);
        on_cube.normalize()
    }

    /// Returns the tile at level 0 that holds a direction, and the point there.
    pub(super) fn tile_of(&self, direction: DVec3) -> (TerrainTile, DVec2) {
        let (major, tiles) = (direction.abs().max_position(), 1_i64 << self.top_level);
        let is_its_face = |&face: &usize| FACE_AXES[face][1] == major && (face < 3) == (direction[major] >= 0.0);
        let face = (0..FACE_AXES.len()).find(is_its_face).unwrap_or_default();
        let on_face =
            DVec2::from([0, 2].map(|axis| unstretched(direction[FACE_AXES[face][axis]] / direction[major].abs())));
        let along = (on_face + 1.0) / 2.0 * tiles as f64;
        let tile = along.as_i64vec2().clamp(I64Vec2::ZERO, I64Vec2::splat(tiles - 1));
        let point = (along - tile.as_dvec2()) * TerrainTile::QUADS as f64;
        (TerrainTile { level: 0, x: face as i64 * tiles + tile.x, z: tile.y }, point)
    }
}

/// Maps evenly spaced points from −1 to 1 onto a face of the cube.
fn stretched(along: f64) -> f64 {
    along - (1.0 - CENTRE_SCALE) * along * (1.0 - along * along)
}

/// Inverts that by Newton's method.
fn unstretched(on_face: f64) -> f64 {
    let slope = |along: f64| CENTRE_SCALE + 3.0 * (1.0 - CENTRE_SCALE) * along * along;
    (0..5).fold(on_face, |along, _| along - (stretched(along) - on_face) / slope(along))
}
