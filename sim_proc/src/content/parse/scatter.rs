//! Reading a `[[scatter]]` table.

use farfield_shm::coords::{CellSize, Convention};
use glam::{DVec2, DVec3};

use super::value::{Value, read_keys};
use crate::content::error::{SIZE_RANGE, UNIT_RANGE, all_within, at_most, require, within};
use crate::content::keys::{EntityKey, GridKey, ScatterEntityKey, ScatterKey, VaryKey};
use crate::content::procgen::{PlotAxis, ScatterBuilder, ScatterKind, Variation};
use crate::content::{Invalid, Landscape, Library, Scatter, Spawn};
use crate::limits::{MAX_SCATTER_COLORS, MAX_SCATTER_KINDS, MAX_SCATTER_PER_CELL, MAX_SIZE, MAX_TERRAIN_REACH};

/// Reads a scatter. `index` is its position in the file, which is its default seed. `read_entity` reads the entity keys
/// of a `[[scatter.entity]]` table.
pub(super) fn read_scatter(
    table: Value<'_>,
    convention: Convention,
    index: usize,
    (cell_size, ground, library): (CellSize, Option<&Landscape>, &Library),
    mut read_entity: impl FnMut(Value<'_>) -> Result<Spawn, Invalid>,
) -> Result<Scatter, Invalid> {
    let (mut seed, mut on_terrain, mut kinds, mut layouts) = (index as u64, ground.is_some(), Vec::new(), Vec::new());
    let (mut position, mut area, mut clearing) = (None::<DVec3>, None, DVec2::ZERO);
    read_keys!(table, |value| {
        ScatterKey::Seed => seed = value.read()?,
        ScatterKey::Position => position = Some(value.point(convention)?),
        ScatterKey::Area => area = Some(read_sides(value, convention)?),
        ScatterKey::Clearing => clearing = read_sides(value, convention)?,
        ScatterKey::OnTerrain => on_terrain = value.read()?,
        ScatterKey::Density => layouts.push(("density", read_density(value)?)),
        ScatterKey::Grid => layouts.push(("grid", read_grid(value, convention)?)),
        ScatterKey::Entity => kinds = value.one_or_many(|table| {
            let has_no_space = table.get(EntityKey::Space).is_none();
            require(has_no_space, "space", "belongs to the whole scatter", "move it to [[scatter]]")?;
            let spawn = read_entity(table)?;
            let is_local = spawn.geodetic.is_none() && spawn.enu_velocity.is_none();
            require(is_local, "", "has a `geodetic` or an `enu_velocity`", "give the place in [[scatter]]")?;
            let weight = table.key(ScatterEntityKey::Weight, Value::read)?;
            let convention = table.convention(EntityKey::Convention, convention)?;
            let vary = table.key(ScatterEntityKey::Vary, |table| Variation::read(table, convention))?;
            ScatterKind::new(spawn, weight.unwrap_or(1.0), vary.unwrap_or_default(), library)
        })?,
        // Read separately.
        ScatterKey::Space | ScatterKey::Geodetic | ScatterKey::Heading => (),
    })?;
    let geodetic = table.geodetic_and_heading([ScatterKey::Geodetic, ScatterKey::Heading, ScatterKey::Position])?;
    require(!kinds.is_empty(), "", "has nothing to scatter", "add a [[scatter.entity]] table")?;
    at_most("entity", kinds.len(), MAX_SCATTER_KINDS, "kinds")?;
    let [(layout_key, (axes, jitter))] = layouts[..] else {
        return Err(Invalid::new("", "needs one layout", "give either a `density` or a `grid`"));
    };
    let per_cell: f64 = axes.iter().map(|axis| (cell_size.metres() / axis.spacing).ceil()).product();
    at_most(layout_key, per_cell, MAX_SCATTER_PER_CELL as f64, "plots in a cell")?;
    require(
        ground.is_some() || !on_terrain,
        "on_terrain",
        "has no terrain to stand on",
        "add a [terrain] or [planet] table",
    )?;

    let space = table.key(ScatterKey::Space, Value::text)?.map(Into::into).unwrap_or_default();
    ScatterBuilder { space, seed, position, geodetic, area, clearing, on_terrain, axes, jitter, kinds }.build(ground)
}

fn read_sides(value: Value<'_>, convention: Convention) -> Result<DVec2, Invalid> {
    let sides = value.horizontal_extents(convention)?;
    sides.to_array().into_iter().try_for_each(|side| within("", side, SIZE_RANGE)).map(|()| sides)
}

/// The plots along X and Z, and their jitter.
type PlotLayout = ([PlotAxis; 2], f64);

fn read_density(value: Value<'_>) -> Result<PlotLayout, Invalid> {
    let density: f64 = value.read()?;
    within("", density, 1e-12..=1e4)?;
    Ok(([PlotAxis { spacing: density.sqrt().recip(), block: 1, street: 0.0 }; 2], 1.0))
}

fn read_grid(table: Value<'_>, convention: Convention) -> Result<PlotLayout, Invalid> {
    let (mut spacing, mut block, mut street, mut jitter) = (None, [1_u32; 2], DVec2::ZERO, 0.0);
    read_keys!(table, |value| {
        GridKey::Spacing => spacing = Some(value.horizontal_extents(convention)?),
        GridKey::Block => block = value.horizontal_counts(convention)?,
        GridKey::Street => street = value.horizontal_extents(convention)?,
        GridKey::Jitter => jitter = value.read()?,
    })?;
    let spacing = spacing.ok_or_else(|| Invalid::new("", "has no `spacing`", "give the width of a plot"))?;
    within("jitter", jitter, UNIT_RANGE)?;
    for axis in 0..2 {
        within("spacing", spacing[axis], 0.01..=MAX_TERRAIN_REACH)?;
        within("block", block[axis], 1.0..=1e6)?;
        within("street", street[axis], 0.0..=MAX_SIZE)?;
    }
    Ok(([0, 1].map(|axis| PlotAxis { spacing: spacing[axis], block: block[axis], street: street[axis] }), jitter))
}

impl Variation {
    fn read(table: Value<'_>, convention: Convention) -> Result<Self, Invalid> {
        let (mut vary, two_turns) = (Self::default(), 720.0 / convention.degrees(1.0));
        read_keys!(table, |value| {
            VaryKey::Size => vary.size = read_factors(value)?,
            VaryKey::Width => vary.width = read_factors(value)?,
            VaryKey::Height => vary.height = read_factors(value)?,
            VaryKey::Depth => vary.depth = Some(read_factors(value)?),
            VaryKey::Yaw => vary.yaw = read_range(value, -two_turns..=two_turns)?.map(|yaw| convention.degrees(yaw)),
            VaryKey::Color => vary.colors = value.items(|color| color.color().map_err(with_color_list_help))?,
        })?;
        at_most("color", vary.colors.len(), MAX_SCATTER_COLORS, "colours")?;
        vary.colors.iter().try_for_each(|&color| all_within::<f32>("color", color, UNIT_RANGE))?;
        Ok(vary)
    }
}

fn with_color_list_help(error: Invalid) -> Invalid {
    Invalid { cure: "list colours to range over, such as [\"#803020\", [0.9, 0.8, 0.6]]".to_owned(), ..error }
}

fn read_factors(value: Value<'_>) -> Result<[f64; 2], Invalid> {
    read_range(value, 1e-3..=1e3)
}

fn read_range(value: Value<'_>, allowed: std::ops::RangeInclusive<f64>) -> Result<[f64; 2], Invalid> {
    let [low, high]: [f64; 2] = value.read()?;
    within("", low, allowed.clone()).and_then(|()| within("", high, allowed))?;
    require(low <= high, "", "runs backward", "give the least first").map(|()| [low, high])
}
