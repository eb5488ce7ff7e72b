//! Standing things on a planet, and finding the cells that those things lie in.

use std::f64::consts::PI;

use farfield_shm::coords::{Cell, CellSize, Geodetic, WorldPosition};
use glam::{DQuat, DVec3, DVec4, I64Vec2, I64Vec3};

use super::surface::PlanetSurface;
use crate::content::math::{cell_extent, height_on_quad};
use crate::content::procgen::terrain::TerrainTile;
use crate::content::{Extent, Invalid, Library, Spawn};

impl PlanetSurface {
    /// Returns the height above the ellipsoid of the colliders along a direction: the land, the sea floor or the ice.
    pub fn ground_height(&self, direction: DVec3) -> f64 {
        let (tile, point) = self.tile_of(direction);
        let quad = point.as_i64vec2().clamp(I64Vec2::ZERO, I64Vec2::splat(TerrainTile::QUADS - 1));
        let foot = self.planet().ellipsoid().point(direction, 0.0);
        let height = |corner: I64Vec2| (self.solid_vertex(tile, quad + corner) - foot).dot(direction);
        height_on_quad(|corners| corners.map(height), point - quad.as_dvec2())
    }

    /// Returns the height above the ellipsoid at which something stands along a direction: on the ground, or on the sea.
    pub(in crate::content) fn standing_height(&self, direction: DVec3) -> f64 {
        self.ground_height(direction).max(self.planet().sea_level().unwrap_or(f64::MIN))
    }

    /// Moves an entity onto the land or the sea directly above or below it. One that has a `geodetic` place keeps that
    /// height as the gap beneath it. Any other has its +Y tilted to the local vertical.
    pub(in crate::content) fn place_on_surface(&self, spawn: Spawn, library: &Library) -> Result<Spawn, Invalid> {
        let extent = spawn.extent(library)?;
        let depth = if extent.is_empty() { 0.0 } else { -extent.min.y };
        if let Some(place) = spawn.geodetic {
            let height = place.height + depth + self.standing_height(place.up());
            return Ok(spawn.at_geodetic(Geodetic { height, ..place }));
        }
        let (_, direction) = self.locate(spawn.position);
        let (position, up) = if self.relief.is_edited() || self.planet().flattening > 0.0 {
            (self.planet().ellipsoid().point(direction, depth + self.standing_height(direction)), direction)
        } else {
            // The colliders are flat between their vertices, and may lie a little above the true surface.
            let ground = self.point(direction, self.visible_height(self.relief.sample(direction, 0.0).height));
            (ground + ground.normalize() * (depth + self.max_error(0) / 4.0), ground.normalize())
        };
        Ok(Spawn { position, rotation: tilt_to(up) * spawn.rotation, ..spawn })
    }

    /// Returns a direction, and the radians from it within which all of `area` lies.
    pub(in crate::content) fn cap_of(&self, area: Extent) -> (DVec3, f64) {
        let nearest_centre = area.centre().length() - 2.0 * self.planet().flattening * self.planet().radius;
        let ratio = area.size().length() / 2.0 / nearest_centre;
        if (0.0..0.5).contains(&ratio) { (self.locate(area.centre()).1, ratio / (1.0 - ratio)) } else { (DVec3::Y, PI) }
    }

    /// Returns bounds on the heights above the ellipsoid at which things stand, within `angle` radians of a direction.
    pub(in crate::content) fn standing_range(&self, (direction, angle): (DVec3, f64)) -> [f64; 2] {
        // The colliders' vertices may be up to a quad away, and they sag between those.
        let [low, high] = self.solid_range(direction, angle + 2.0 * self.step(0) / self.shell()[0]);
        [low - self.max_error(0), self.visible_height(high)].map(|height| height + self.planet().geoid)
    }

    /// Returns whether `area` may reach between two heights above the ellipsoid.
    pub(in crate::content) fn reaches_heights(&self, area: Extent, [low, high]: [f64; 2]) -> bool {
        let ((height, up), half) = (self.planet().ellipsoid().height_and_up(area.centre()), area.size() / 2.0);
        let bulge = half.length_squared() / (area.centre().length() / 2.0);
        let reach = (half.dot(up.abs()) + bulge).min(half.length()) + 1e-6;
        height - reach <= high && height + reach >= low
    }

    /// Returns bounds on all that is between two heights above the ellipsoid, within `angle` radians of a direction.
    pub(in crate::content) fn extent_of_cap(&self, (direction, angle): (DVec3, f64), [low, high]: [f64; 2]) -> Extent {
        let (ellipsoid, above) = (self.planet().ellipsoid(), high.abs().max(low.abs()));
        let ends = Extent::of([low, high].map(|height| ellipsoid.point(direction, height)));
        let whole = Extent::around(DVec3::ZERO, ellipsoid.radius + above);
        ends.grown(angle * (self.widest_radius() + above) + 1e-3).intersection(whole)
    }

    /// Returns the direction of the finest elevation or imagery file, and the metres across it.
    pub(in crate::content) fn finest_map(&self) -> Option<(DVec3, f64)> {
        let layer = self.relief.elevation.layers().next_back().or(self.imagery.layers().next_back())?;
        let (direction, angle) = layer.footprint();
        Some((direction, angle * self.planet().radius))
    }
}

/// Returns the shortest rotation from +Y to a unit direction.
pub(in crate::content) fn tilt_to(up: DVec3) -> DQuat {
    DQuat::from_vec4(DVec3::Y.cross(up).extend(1.0 + up.y).normalize_or(DVec4::X))
}

/// Returns the cells of `area` that pass `may_hold`. That must pass any box of cells which holds one that does.
pub(in crate::content) fn cells_where(
    area: Extent,
    size: CellSize,
    may_hold: impl Fn(Extent) -> bool,
) -> impl Iterator<Item = Cell> {
    let ends =
        (!area.is_empty()).then(|| [area.min, area.max].map(|end| I64Vec3::from(size.cell_of(WorldPosition(end)).0)));
    let mut left = Vec::from_iter(ends);
    std::iter::from_fn(move || {
        loop {
            let [first, last] = left.pop()?;
            let [near, far] = [first, last].map(|cell| cell_extent(Cell(cell.to_array()), size));
            if !may_hold(near.union(far)) {
                continue;
            } else if first == last {
                return Some(Cell(first.to_array()));
            }
            let (axis, mut lower_last, mut upper_first) = ((last - first).max_position(), last, first);
            lower_last[axis] = first[axis] + (last[axis] - first[axis]) / 2;
            upper_first[axis] = lower_last[axis] + 1;
            left.extend([[upper_first, last], [first, lower_last]]);
        }
    })
}
