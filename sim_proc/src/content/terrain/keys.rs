//! Reading the `[terrain]` table.

use std::path::{Path, PathBuf};

use farfield_shm::coords::Convention;
use glam::{DVec2, Vec3Swizzles};

use super::{Flat, Ground, HeightMap, Heights, Noise, Terrain};
use crate::content::invalid::require;
use crate::content::source::{Value, read_file, read_keys, resolve};
use crate::content::{Invalid, Library};
use crate::limits::MAX_HEIGHT_MAP_BYTES;

/// Reads and opens a terrain, and adds the file of its height map to `sources`.
pub(in crate::content) fn read_terrain(
    table: Value<'_>,
    inherited: Convention,
    folder: &Path,
    library: &Library,
    sources: &mut Vec<PathBuf>,
) -> Result<Ground, Invalid> {
    let (mut terrain, mut file, mut noise, mut scale) = (Terrain::default(), None, None, None);
    let convention = table.convention(inherited)?;
    let palette = &mut terrain.palette;
    read_keys!(table, besides &["convention", "flatten"], |value| {
        "position" => terrain.position = value.point(convention)?,
        "spacing" => terrain.spacing = value.level_extents(convention)?,
        "heightmap" => file = Some(resolve(folder, value.text()?)),
        "height_scale" => scale = Some(value.length(convention)?),
        "noise" => noise = Some(read_noise(value, convention)?),
        "friction" => terrain.friction = value.read()?,
        "colors" => read_keys!(value, |value| {
            "low" => palette.low = value.color()?,
            "middle" => palette.middle = value.color()?,
            "high" => palette.high = value.color()?,
            "steep" => palette.steep = value.color()?,
        })?,
    })?;
    require(file.is_none() || noise.is_none(), "noise", "can't be added to a `heightmap`", "keep one or the other")?;
    require(file.is_some() || scale.is_none(), "height_scale", "scales only a `heightmap`", "set `noise.height`")?;
    terrain.heights = match &file {
        Some(path) => Heights::Map(HeightMap { scale: scale.unwrap_or(1.0), ..import(path, library)? }),
        None => Heights::Noise(noise.unwrap_or_default()),
    };
    sources.extend(file);
    let natural = terrain.open(library)?;
    let Some(flats) =
        table.key("flatten", |tables| tables.one_or_many(|table| read_flat(table, convention, &natural)))?
    else {
        return Ok(natural);
    };
    Terrain { flats, ..terrain }.open(library)
}

fn import(path: &Path, library: &Library) -> Result<HeightMap, Invalid> {
    let png = read_file(path, MAX_HEIGHT_MAP_BYTES).map_err(|error| error.named_by("heightmap"))?;
    HeightMap::from_png(&png, library).map_err(|error| {
        Invalid::new("heightmap", format!("names {}, which {}", path.display(), error.problem), error.cure)
    })
}

fn read_flat(table: Value<'_>, convention: Convention, natural: &Ground) -> Result<Flat, Invalid> {
    let (mut flat, mut size, mut height, mut blend) = (Flat::default(), None::<DVec2>, None, None);
    read_keys!(table, |value| {
        "centre" => flat.centre = value.level_point(convention)?,
        "size" => size = Some(value.level_extents(convention)?),
        "height" => height = Some(value.length(convention)?),
        "blend" => blend = Some(value.length(convention)?),
        "color" => flat.color = Some(value.color()?),
    })?;
    let size = size.ok_or_else(|| Invalid::new("", "has no `size`", "give its metres along X and Z"))?;
    let position = natural.terrain().position;
    // At the grid's nearest vertex, so that it doesn't depend on the rounding of far positions.
    let [natural_height] = natural.heights_at([(flat.centre / natural.terrain().spacing).round().as_i64vec2()]);
    let centre = position.xz() + flat.centre;
    let cure = "measure it from the terrain's `position`";
    require(natural.height_at(centre.x, centre.y).is_some(), "centre", "is off the terrain", cure)?;
    Ok(Flat {
        size,
        height: height.unwrap_or(natural_height),
        blend: blend.unwrap_or(size.min_element() / 2.0),
        ..flat
    })
}

fn read_noise(table: Value<'_>, convention: Convention) -> Result<Noise, Invalid> {
    let mut noise = Noise::default();
    read_keys!(table, |value| {
        "seed" => noise.seed = value.read()?,
        "height" => noise.height = value.length(convention)?,
        "wavelength" => noise.wavelength = value.length(convention)?,
        "octaves" => noise.octaves = value.read()?,
    })?;
    Ok(noise)
}
