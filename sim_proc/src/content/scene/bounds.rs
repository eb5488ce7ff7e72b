//! The bounds of a scene's contents, for framing the camera and for reports.

use farfield_shm::coords::SpaceId;
use glam::DVec3;

use super::description::Scene;
use super::repeated_entities::EntityPlacement;
use super::spaces::TerrainsBySpace;
use crate::content::{Extent, Invalid, Landscape, PlanetSurface, TerrainSurface};

/// An entity this many times wider than all the others together counts as the ground, and is not framed.
const GROUND_RATIO: f64 = 8.0;
/// The distance in metres to each side that is framed of a terrain without bounds.
const TERRAIN_VIEW_RADIUS: f64 = 1_000.0;

impl Scene {
    /// Returns the space and bounds of each placement's copies, and then of each scatter that has bounds and each tileset.
    pub(in crate::content) fn extents(&self, terrains: &TerrainsBySpace) -> Result<Vec<(SpaceId, Extent)>, Invalid> {
        let placed = self.placements.iter().map(|placement| {
            let space = self.find_space("space", &placement.spawn.space)?;
            let (span, about) = (placement.span(terrains.get(&space)), placement.spawn.extent(&self.library)?);
            Ok((space, Extent { min: span.min + about.min, max: span.max + about.max }))
        });
        let scattered = self.scatters.iter().filter(|scatter| scatter.total().is_some()).filter_map(|scatter| {
            let space = self.space_id(&scatter.space)?;
            let span = scatter.extent_under(Extent::EVERYWHERE, terrains.get(&space))?;
            Some(Ok((space, span.grown(scatter.reach()))))
        });
        let tiled = self.tilesets.iter().map(|tileset| Ok((self.find_space("space", &tileset.space)?, tileset.bounds)));
        placed.chain(scattered).chain(tiled).collect()
    }

    /// Returns the middle and the size of the real place that a planet's scene is about: a tileset, or else a map.
    pub(in crate::content) fn place_of_interest(&self, space: SpaceId, planet: &PlanetSurface) -> Option<(DVec3, f64)> {
        let tileset = self.tilesets.iter().find(|tileset| self.space_id(&tileset.space) == Some(space));
        let mapped = || {
            let (direction, width) = planet.finest_map()?;
            Some((planet.planet().ellipsoid().point(direction, planet.ground_height(direction)), width / 2.0))
        };
        let found = tileset.map(|tileset| (tileset.bounds.centre(), tileset.bounds.size().length())).or_else(mapped);
        found.filter(|&(_, size)| size < planet.planet().radius / 4.0)
    }

    /// Returns the bounds that a camera in `space` should show: the entity that it follows, or else all entities but a
    /// much larger ground, or the terrain if there are no entities.
    pub(in crate::content) fn framed_bounds(
        &self,
        space: SpaceId,
        followed: Option<&str>,
        terrains: &TerrainsBySpace,
    ) -> Result<Extent, Invalid> {
        let own = |(of, extent)| if of == space { extent } else { Extent::EMPTY };
        let (mut extents, ground): (Vec<_>, _) =
            (self.extents(terrains)?.into_iter().map(own).collect(), terrains.get(&space));
        let is_followed =
            |placement: &EntityPlacement| placement.repeat.is_none() && placement.spawn.name.as_deref() == followed;
        if let Some(index) = followed.and_then(|_| self.placements.iter().position(is_followed)) {
            let (position, size) = (self.placements[index].spawn.position, extents[index].size().max_element());
            let margin = if size > 0.0 { 2.0 * size } else { 1.0 };
            return Ok(extents[index].union(Extent { min: position - margin, max: position + margin }));
        }
        if let Some(planet) = ground.and_then(Landscape::planet) {
            return Ok(Extent::around(DVec3::ZERO, 0.7 * planet.shell()[1]));
        }
        extents.retain(|extent| !extent.is_empty());
        let width = |extent: &Extent| extent.size().max_element();
        let Some(widest) = (0..extents.len()).max_by(|&a, &b| width(&extents[a]).total_cmp(&width(&extents[b]))) else {
            return Ok(ground.and_then(Landscape::ground).and_then(terrain_view_bounds).unwrap_or(Extent::EMPTY));
        };
        let widest = extents.swap_remove(widest);
        let rest = extents.into_iter().fold(Extent::EMPTY, Extent::union);
        let is_ground = !rest.is_empty() && width(&widest) > GROUND_RATIO * width(&rest);
        Ok(if is_ground { rest } else { rest.union(widest) })
    }
}

fn terrain_view_bounds(ground: &TerrainSurface) -> Option<Extent> {
    let (position, reach) = (ground.terrain().position, DVec3::splat(TERRAIN_VIEW_RADIUS));
    let around = Extent { min: position - reach, max: position + reach };
    ground.extent_under(if ground.is_bounded() { Extent::EVERYWHERE } else { around })
}
