//! Reading a `[[tileset]]` table.

use farfield_shm::coords::rotation_from_ypr;
use glam::{DAffine3, DQuat, DVec3};

use super::entity::EntityReader;
use super::value::{Value, read_keys};
use crate::content::assets::resolve;
use crate::content::error::{COORDINATE_RANGE, all_within, require, within};
use crate::content::keys::TilesetKey;
use crate::content::scene::TerrainsBySpace;
use crate::content::tiles3d::import_tileset;
use crate::content::{Invalid, Landscape, Scene, SpaceRef, Tileset, require_planet};

/// A tileset that is farther than this many metres from its own origin is taken to be placed on a globe.
pub(super) const GEOREFERENCED: f64 = 1e6;

pub(super) fn read_tileset(
    table: Value<'_>,
    scene: &Scene,
    terrains: &TerrainsBySpace,
    reader: &mut EntityReader<'_>,
) -> Result<Tileset, Invalid> {
    let (mut file, mut space, mut position) = (None, SpaceRef::default(), DVec3::ZERO);
    let (mut friction, mut error_scale) = (0.8, 1.0);
    read_keys!(table, |value| {
        TilesetKey::File => file = Some(resolve(reader.folder, value.text()?)),
        TilesetKey::Space => space = value.text()?.into(),
        TilesetKey::Position => position = value.point(reader.convention)?,
        TilesetKey::Friction => friction = value.read()?,
        TilesetKey::ErrorScale => error_scale = value.read()?,
        // Read separately.
        TilesetKey::Geodetic | TilesetKey::Heading => (),
    })?;
    let geodetic = table.geodetic_and_heading([TilesetKey::Geodetic, TilesetKey::Heading, TilesetKey::Position])?;
    let file = file.ok_or_else(|| Invalid::new("", "has no `file`", "give the path of its tileset.json"))?;
    let file = if file.is_dir() { file.join("tileset.json") } else { file };
    all_within::<f64>("position", position, COORDINATE_RANGE)?;
    within("friction", friction, 0.0..=100.0)?;
    within("error_scale", error_scale, 1e-3..=1e3)?;
    let planet = terrains.get(&scene.find_space("space", &space)?).and_then(Landscape::planet);
    let mut rotation = DQuat::IDENTITY;
    if let Some((place, heading)) = geodetic {
        position = require_planet(planet.map(|it| it.planet().ellipsoid()), "geodetic")?.position(place);
        rotation = place.level() * rotation_from_ypr(heading.to_radians(), 0.0, 0.0);
    }
    let placement = DAffine3::from_rotation_translation(rotation, position);
    let imported =
        import_tileset(&file, placement, error_scale, reader.library).map_err(|error| error.named_by("file"))?;
    let (tileset, warnings) = (Tileset { space, friction, ..imported.0 }, imported.1);
    let is_local = tileset.bounds.distance(position) < GEOREFERENCED;
    require(
        is_local || geodetic.is_none(),
        "geodetic",
        "places a tileset that has its own place on the globe",
        "leave it out",
    )?;
    if let Some(planet) = planet.filter(|planet| tileset.bounds.corners().iter().all(|&it| planet.altitude(it) < 0.0)) {
        let depth = -planet.altitude(tileset.bounds.centre());
        let help =
            if is_local && geodetic.is_none() { "give its `geodetic` place" } else { "check the planet's heights" };
        reader.warnings.push(format!("{} lies {depth:.0} m under the planet's surface; {help}", file.display()));
    }
    reader.warnings.extend(warnings);
    reader.sources.push(file);
    Ok(tileset)
}
