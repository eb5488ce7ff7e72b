//! Reading a `terrain` table.

use std::path::{Path, PathBuf};

use farfield_shm::coords::Convention;
use glam::{DVec2, Vec3Swizzles};

use super::fluid::read_water;
use super::value::{Value, read_keys};
use crate::content::assets::resolve;
use crate::content::error::require;
use crate::content::keys::{ENCODINGS, FlattenKey, Key, NoiseKey, TableSpec, TerrainColorKey, TerrainKey};
use crate::content::maps::{MapOptions, open_heights};
use crate::content::spec::{FlatArea, HeightMap, HeightSource, TerrainNoise, TerrainPalette};
use crate::content::{Invalid, Library, Terrain, TerrainSurface};

/// Reads and opens a terrain, and adds the file of its height map to `sources`.
pub(super) fn read_terrain(
    table: Value<'_>,
    inherited: Convention,
    folder: &Path,
    library: &Library,
    sources: &mut Vec<PathBuf>,
) -> Result<TerrainSurface, Invalid> {
    let (mut terrain, mut file, mut noise, mut scale) = (Terrain::default(), None, None, None);
    let (convention, mut options) = (table.convention(TerrainKey::Convention, inherited)?, MapOptions::default());
    read_keys!(table, |value| {
        TerrainKey::Position => terrain.position = value.point(convention)?,
        TerrainKey::Spacing => terrain.spacing = value.horizontal_extents(convention)?,
        TerrainKey::Heightmap => file = Some(resolve(folder, value.text()?)),
        TerrainKey::HeightScale => scale = Some(value.length(convention)?),
        TerrainKey::Encoding => options.encoding = Some(value.choice(&ENCODINGS)?),
        TerrainKey::Size => options.size = Some(value.read::<[u32; 2]>()?.into()),
        TerrainKey::Noise => noise = Some(read_noise(value, convention)?),
        TerrainKey::Sea => terrain.sea = Some(value.length(convention)?),
        TerrainKey::Water => read_water(value, convention, &mut terrain.water)?,
        TerrainKey::Friction => terrain.friction = value.read()?,
        TerrainKey::Colors => read_palette(value, TerrainColorKey::TABLE, &mut terrain.palette)?,
        // Read separately.
        TerrainKey::Convention | TerrainKey::Flatten => (),
    })?;
    require(file.is_none() || noise.is_none(), "noise", "can't be added to a `heightmap`", "keep one or the other")?;
    require(file.is_some() || scale.is_none(), "height_scale", "scales only a `heightmap`", "set `noise.height`")?;
    for key in [TerrainKey::Encoding, TerrainKey::Size] {
        require(
            file.is_some() || table.get(key).is_none(),
            key.name(),
            "describes only a `heightmap`",
            "leave it out",
        )?;
    }
    terrain.heights = match &file {
        Some(path) => {
            let imported = import(path, options, table.get(TerrainKey::Spacing).is_none(), library);
            let (map, spacing) = imported.map_err(|error| error.of_file(path).under("heightmap"))?;
            terrain.spacing = spacing.unwrap_or(terrain.spacing);
            HeightSource::Map(HeightMap { scale: scale.unwrap_or(1.0), ..map })
        }
        None => HeightSource::Noise(noise.unwrap_or_default()),
    };
    sources.extend(file);
    let natural = terrain.open(library)?;
    let Some(flats) =
        table.key(TerrainKey::Flatten, |tables| tables.one_or_many(|table| read_flat(table, convention, &natural)))?
    else {
        return Ok(natural);
    };
    Terrain { flats, ..terrain }.open(library)
}

/// Imports a height map. If it is `placed_by_file`, this also returns any spacing that the file gives.
fn import(
    path: &Path,
    options: MapOptions,
    placed_by_file: bool,
    library: &Library,
) -> Result<(HeightMap, Option<DVec2>), Invalid> {
    let mut raster = open_heights(path, options)?;
    let or_spacing = |error: Invalid| Invalid { cure: format!("{}, or give the `spacing`", error.cure), ..error };
    let placement = std::mem::replace(&mut raster.placement, Ok(None));
    let placement = if placed_by_file { placement.map_err(or_spacing)? } else { None };
    let spacing = placement.as_ref().map(|it| it.spacing(raster.size)).transpose().map_err(or_spacing)?;
    Ok((HeightMap::import(raster, placement.map_or([false; 2], |it| it.is_reversed()), library)?, spacing))
}

fn read_flat(table: Value<'_>, convention: Convention, natural: &TerrainSurface) -> Result<FlatArea, Invalid> {
    let (mut flat, mut size, mut height, mut blend) = (FlatArea::default(), None::<DVec2>, None, None);
    read_keys!(table, |value| {
        FlattenKey::Centre => flat.centre = value.horizontal_point(convention)?,
        FlattenKey::Size => size = Some(value.horizontal_extents(convention)?),
        FlattenKey::Height => height = Some(value.length(convention)?),
        FlattenKey::Blend => blend = Some(value.length(convention)?),
        FlattenKey::Color => flat.color = Some(value.color()?),
    })?;
    let size = size.ok_or_else(|| Invalid::new("", "has no `size`", "give its metres along X and Z"))?;
    let position = natural.terrain().position;
    // The height is sampled at the nearest vertex, so that it doesn't depend on how far positions round.
    let [natural_height] = natural.heights_at([(flat.centre / natural.terrain().spacing).round().as_i64vec2()]);
    let centre = position.xz() + flat.centre;
    let help = "measure it from the terrain's `position`";
    require(natural.height_at(centre.x, centre.y).is_some(), "centre", "is off the terrain", help)?;
    Ok(FlatArea {
        size,
        height: height.unwrap_or(natural_height),
        blend: blend.unwrap_or(size.min_element() / 2.0),
        ..flat
    })
}

fn read_noise(table: Value<'_>, convention: Convention) -> Result<TerrainNoise, Invalid> {
    let mut noise = TerrainNoise::default();
    read_keys!(table, |value| {
        NoiseKey::Seed => noise.seed = value.read()?,
        NoiseKey::Height => noise.height = value.length(convention)?,
        NoiseKey::Wavelength => noise.wavelength = value.length(convention)?,
        NoiseKey::Octaves => noise.octaves = value.read()?,
    })?;
    Ok(noise)
}

/// Reads the four colours that terrain and planets share, from a table of the kind `spec`.
pub(super) fn read_palette(table: Value<'_>, spec: &TableSpec, palette: &mut TerrainPalette) -> Result<(), Invalid> {
    read_keys!(table, in spec, |value| {
        TerrainColorKey::Low => palette.low = value.color()?,
        TerrainColorKey::Middle => palette.middle = value.color()?,
        TerrainColorKey::High => palette.high = value.color()?,
        TerrainColorKey::Steep => palette.steep = value.color()?,
    })
}
