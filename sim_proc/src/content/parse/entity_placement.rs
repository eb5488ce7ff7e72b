//! Reading `[[entity]]` and `[template.NAME]` tables, with the `repeat` and `on_terrain` keys that place an entity.

use glam::DVec3;

use super::entity::{EntityReader, Templates};
use super::value::{Value, read_keys};
use crate::content::error::{require, validate_name};
use crate::content::keys::{EntityKey, Key, PlacementKey, RepeatKey, TableSpec, TemplateKey};
use crate::content::procgen::tilt_to;
use crate::content::scene::{PlanetGrid, Repeat, TerrainsBySpace};
use crate::content::{EntityPlacement, Extent, Invalid, Landscape, Library, PlanetSurface, Scene, Spawn};
use farfield_shm::coords::Geodetic;

pub(super) fn read_templates(tables: Value<'_>, reader: &mut EntityReader<'_>) -> Result<Templates, Invalid> {
    let mut templates = Templates::new();
    tables.each_entry(|name, table| {
        validate_name(name).map_err(|error| Invalid { key: String::new(), ..error })?;
        let is_own = table.get(EntityKey::Template).is_none();
        require(is_own, "template", "can't be used in a template", "write out the keys that it would bring")?;
        require_unnamed(table)?;
        templates.insert(name.to_owned(), reader.read_template(table, &Templates::new(), TemplateKey::TABLE)?);
        Ok(())
    })?;
    Ok(templates)
}

/// Reads an entity that may have many instances, and so can't have a name.
pub(super) fn read_unnamed(
    table: Value<'_>,
    templates: &Templates,
    spec: &TableSpec,
    reader: &mut EntityReader<'_>,
) -> Result<Spawn, Invalid> {
    require_unnamed(table)?;
    reader.read(table, templates, spec)
}

fn require_unnamed(table: Value<'_>) -> Result<(), Invalid> {
    require(table.get(EntityKey::Name).is_none(), "name", "would be shared by many entities", "leave it out")
}

pub(super) fn read_placement(
    table: Value<'_>,
    templates: &Templates,
    reader: &mut EntityReader<'_>,
) -> Result<EntityPlacement, Invalid> {
    let spawn = reader.read(table, templates, PlacementKey::TABLE)?;
    let convention = table.convention(EntityKey::Convention, reader.convention)?;
    let repeat = table.key(PlacementKey::Repeat, |table| {
        let size = spawn.extent(reader.library)?.size().max(DVec3::ZERO);
        let to_native = convention.to_native();
        // By default, copies run along the positive axes of the table's convention.
        let mut repeat = Repeat { count: [1; 3], step: size * to_native.direction(DVec3::ONE) };
        read_keys!(table, |value| {
            RepeatKey::Count => repeat.count = to_native.per_axis(value.read()?),
            RepeatKey::Step => repeat.step = to_native.vector(value.one_or_three()?),
        })?;
        Ok(repeat)
    })?;
    repeat.map_or(Ok(()), |repeat| repeat.validate(spawn.position))?;
    Ok(EntityPlacement::new(spawn, repeat))
}

/// Converts a placement's geodetic place. If the `on_terrain` key is true, it also moves it onto the terrain or the
/// planet. On terrain, the y of its position becomes the gap under its lowest point.
pub(super) fn place_on_surface(
    mut placement: EntityPlacement,
    table: Value<'_>,
    on_terrain: impl Key,
    scene: &Scene,
    terrains: &TerrainsBySpace,
) -> Result<EntityPlacement, Invalid> {
    let land = terrains.get(&scene.find_space("space", &placement.spawn.space)?);
    let stands = table.key(on_terrain, Value::read)? == Some(true);
    if let Some(planet) = land.and_then(Landscape::planet) {
        return place_on_planet(placement, planet, stands, &scene.library);
    }
    placement.spawn = placement.spawn.located(None)?;
    if !stands {
        return Ok(placement);
    }
    let missing = || Invalid::new("on_terrain", "has no terrain to stand on", "add a [terrain] or [planet] table");
    let ground = land.and_then(Landscape::ground).ok_or_else(missing)?;
    let Extent { min, max } = placement.span(None);
    let is_over_land = [min, max].iter().all(|end| ground.height_at(end.x, end.z).is_some());
    require(is_over_land, "on_terrain", "is set for a place beyond the terrain's edge", "move it onto the terrain")?;
    let extent = placement.spawn.extent(&scene.library)?;
    placement.spawn.position.y -= if extent.is_empty() { 0.0 } else { extent.min.y };
    placement.on_terrain = true;
    if placement.repeat.is_none() {
        placement = EntityPlacement::new(Spawn { position: placement.position(0, land), ..placement.spawn }, None);
    }
    placement.spawn.validate().map(|()| placement)
}

/// Copies follow the curve of the planet if they stand on it, or if the first has a geodetic place.
fn place_on_planet(
    EntityPlacement { spawn, repeat, .. }: EntityPlacement,
    planet: &PlanetSurface,
    stands: bool,
    library: &Library,
) -> Result<EntityPlacement, Invalid> {
    let axes = spawn.geodetic.map(Geodetic::level).or(stands.then(|| tilt_to(planet.locate(spawn.position).1)));
    let spawn = if stands { planet.place_on_surface(spawn, library)? } else { spawn };
    let spawn = spawn.located(Some(planet.planet().ellipsoid()))?;
    spawn.validate()?;
    let on_planet =
        repeat.zip(axes).map(|(repeat, axes)| PlanetGrid::new(repeat, planet, spawn.position, axes, stands));
    Ok(EntityPlacement { on_planet, ..EntityPlacement::new(spawn, repeat) })
}
