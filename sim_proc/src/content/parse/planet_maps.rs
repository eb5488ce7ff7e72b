//! Reading a planet's `elevation`, `imagery` and `flatten`.

use std::path::PathBuf;

use farfield_shm::coords::rotation_from_ypr;
use farfield_shm::wire::BlobId;
use glam::DVec3;

use super::entity::EntityReader;
use super::value::{Value, read_keys};
use crate::content::assets::resolve;
use crate::content::error::{at_most, require, within};
use crate::content::keys::{ENCODINGS, ElevationKey, ImageryKey, Key, PlanetFlattenKey, PlanetKey};
use crate::content::maps::{MapKind, MapLayer, MapOptions, MapPlacement, Raster, open_heights, open_imagery};
use crate::content::procgen::tilt_to;
use crate::content::spec::{FlatArea, PlanetFlat};
use crate::content::{Invalid, Planet, PlanetSurface};
use crate::limits::MAX_MAP_FILES;

/// The vertices of a planet's finest tiles are at most this many of its imagery's pixels apart.
const PIXELS_PER_QUAD: f64 = 4.0;

/// Reads a scene's planet, with the files that it names.
pub(super) fn read_planet(table: Value<'_>, reader: &mut EntityReader<'_>) -> Result<Planet, Invalid> {
    let mut planet = Planet::read_figure(table)?;
    let mut read =
        |key, kind| Ok::<_, Invalid>(table.key(key, |files| read_layers(files, kind, reader))?.unwrap_or_default());
    (planet.elevation, planet.imagery) =
        (read(PlanetKey::Elevation, MapKind::Elevation)?, read(PlanetKey::Imagery, MapKind::Imagery)?);
    if table.get(PlanetKey::Spacing).is_none() {
        let elevation = planet.elevation.iter().map(|&id| (id, MapKind::Elevation, 1.0));
        for (id, kind, pixels) in
            elevation.chain(planet.imagery.iter().map(|&id| (id, MapKind::Imagery, PIXELS_PER_QUAD)))
        {
            let metres = MapLayer::open(id, kind, reader.library)?.pixel_angle() * planet.radius * pixels;
            planet.spacing = planet.spacing.min(metres.round().max(1.0));
        }
    }
    with_flats(planet.open(reader.library)?, table)
}

/// Returns a planet with the flat areas that its table gives.
pub(super) fn with_flats(natural: PlanetSurface, table: Value<'_>) -> Result<Planet, Invalid> {
    let flats = table.key(PlanetKey::Flatten, |tables| tables.one_or_many(|table| read_flat(table, &natural)))?;
    let planet = Planet { flats: flats.unwrap_or_default(), ..natural.planet().clone() };
    planet.validate().map(|()| planet)
}

fn read_flat(table: Value<'_>, natural: &PlanetSurface) -> Result<PlanetFlat, Invalid> {
    use PlanetFlattenKey::{Blend, Color, Geodetic, Heading, Height, Position, Size};
    let (mut size, mut height, mut blend, mut color, mut position) = (None, None, None, None, None::<DVec3>);
    read_keys!(table, |value| {
        Position => position = value.read()?,
        Size => size = Some(value.one_or_two()?),
        Height => height = value.read::<Option<f64>>()?,
        Blend => blend = value.read()?,
        Color => color = Some(value.color()?),
        // Read separately.
        Geodetic | Heading => (),
    })?;
    let geodetic = table.geodetic_and_heading([Geodetic, Heading, Position])?;
    let size = size.ok_or_else(|| Invalid::new("", "has no `size`", "give its metres across and along its heading"))?;
    let axes = match (geodetic, position) {
        (Some((place, heading)), _) => {
            let has_height = table.get(Geodetic).is_some_and(|it| it.read::<DVec3>().is_ok());
            require(!has_height || height.is_none(), "height", "is given in `geodetic` too", "keep one or the other")?;
            height = height.or(has_height.then_some(place.height - natural.planet().geoid));
            (place.level() * rotation_from_ypr(heading.to_radians(), 0.0, 0.0)).normalize()
        }
        (None, Some(position)) => tilt_to(natural.locate(position).1),
        (None, None) => return Err(Invalid::new("", "has no place", "give its `geodetic = [latitude, longitude]`")),
    };
    let height = height.unwrap_or_else(|| natural.ground_height(axes * DVec3::Y) - natural.planet().geoid);
    let blend = blend.unwrap_or(size.min_element() / 2.0);
    Ok(PlanetFlat { axes, area: FlatArea { size, height, blend, color, ..FlatArea::default() } })
}

/// Reads one file or a list of them. Each is a path, or a table that says more.
fn read_layers(files: Value<'_>, kind: MapKind, reader: &mut EntityReader<'_>) -> Result<Vec<BlobId>, Invalid> {
    if !files.is_array() {
        return Ok(vec![read_layer(files, kind, reader)?]);
    }
    at_most("", files.items(|_| Ok(()))?.len(), MAX_MAP_FILES, "files")?;
    files.items(|file| read_layer(file, kind, reader))
}

fn read_layer(value: Value<'_>, kind: MapKind, reader: &mut EntityReader<'_>) -> Result<BlobId, Invalid> {
    let (mut file, mut bounds, mut tile, mut options, mut scale) = (None, None, None, MapOptions::default(), 1.0);
    if value.is_table() {
        let spec = if kind == MapKind::Elevation { ElevationKey::TABLE } else { ImageryKey::TABLE };
        read_keys!(value, in spec, |value| {
            ImageryKey::File => file = Some(value.text()?),
            ImageryKey::Bounds => bounds = Some(read_bounds(value)?),
            ImageryKey::Tile => tile = Some(read_tile(value)?),
        })?;
        options.encoding = value.key(ElevationKey::Encoding, |it| it.choice(&ENCODINGS))?;
        options.size = value.key(ElevationKey::Size, |it| Ok(it.read::<[u32; 2]>()?.into()))?;
        scale = value.key(ElevationKey::HeightScale, Value::read)?.unwrap_or(scale);
        within("height_scale", scale, 1e-9..=1e4)?;
        require(bounds.is_none() || tile.is_none(), "tile", "can't be given with `bounds`", "keep one or the other")?;
    } else {
        file = Some(value.text()?);
    }
    let path: PathBuf = resolve(reader.folder, file.ok_or_else(|| Invalid::new("", "has no `file`", "give its path"))?);
    let import = || {
        let mut raster =
            if kind == MapKind::Elevation { open_heights(&path, options)?.scaled(scale) } else { open_imagery(&path)? };
        let placement = match (bounds, tile) {
            (Some(bounds), _) => MapPlacement::within(bounds, raster.size),
            (_, Some(tile)) => MapPlacement::of_web_tile(tile, raster.size)?,
            (None, None) => own_placement(&mut raster)?,
        };
        MapLayer::store(raster, &placement, kind, reader.library)
    };
    let layer = import().map_err(|error| error.of_file(&path))?;
    reader.sources.push(path);
    Ok(layer)
}

fn own_placement(raster: &mut Raster) -> Result<MapPlacement, Invalid> {
    let help = "write it as { file = \"…\", bounds = [west, south, east, north] }, or give its `tile`";
    std::mem::replace(&mut raster.placement, Ok(None))?
        .ok_or_else(|| Invalid::new("", "doesn't say where it lies", help))
}

fn read_bounds(value: Value<'_>) -> Result<[f64; 4], Invalid> {
    let bounds @ [west, south, east, north] = value.read::<[f64; 4]>()?;
    let is_valid = (-90.0 <= south && south < north && north <= 90.0)
        && (west.abs().max(east.abs()) <= 360.0 && west != east && (east - west).abs() <= 360.0);
    require(is_valid, "", "is no rectangle on a globe", "give the degrees of west, south, east and north")
        .map(|()| bounds)
}

fn read_tile(value: Value<'_>) -> Result<[u32; 3], Invalid> {
    let tile @ [zoom, x, y] = value.read::<[u32; 3]>()?;
    let help = "give its zoom level from 0 to 24, then its column and its row";
    require(zoom <= 24 && x.max(y) >> zoom == 0, "", "is no tile of a web map", help).map(|()| tile)
}
