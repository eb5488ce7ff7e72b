//! Reading a `[[scatter]]` table.

use std::ops::Range;

use farfield_shm::coords::{CellSize, Convention};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Scatter;
use super::kind::{Kind, Variation};
use super::lattice::Lattice;
use crate::content::invalid::{all_within, at_most, require, within};
use crate::content::rules::{COORDINATES, SHARES, SIZES};
use crate::content::source::{Value, read_keys};
use crate::content::{Ground, Invalid, Library, Spawn};
use crate::limits::{MAX_SCATTER_KINDS, MAX_SCATTER_PER_CELL, MAX_SIZE, MAX_TERRAIN_REACH};

/// Reads the scatter that comes `index`th in its file. `read_entity` reads an entity's table, and
/// passes over the keys that it is given.
pub(in crate::content) fn read_scatter(
    table: Value<'_>,
    convention: Convention,
    index: usize,
    (cell_size, ground, library): (CellSize, Option<&Ground>, &Library),
    mut read_entity: impl FnMut(Value<'_>, &[&str]) -> Result<Spawn, Invalid>,
) -> Result<Scatter, Invalid> {
    let (mut seed, mut on_terrain, mut kinds, mut layouts) = (index as u64, ground.is_some(), Vec::new(), Vec::new());
    let (mut position, mut area, mut clearing) = (None::<DVec3>, None, DVec2::ZERO);
    read_keys!(table, besides &["space"], |value| {
        "seed" => seed = value.read()?,
        "position" => position = Some(value.point(convention)?),
        "area" => area = Some(sides(value, convention)?),
        "clearing" => clearing = sides(value, convention)?,
        "on_terrain" => on_terrain = value.read()?,
        "density" => layouts.push(("density", by_density(value)?)),
        "grid" => layouts.push(("grid", by_grid(value, convention)?)),
        "entity" => kinds = value.one_or_many(|table| {
            require(table.get("space").is_none(), "space", "belongs to the whole scatter", "move it to [[scatter]]")?;
            let spawn = read_entity(table, &["weight", "vary"])?;
            let (weight, convention) = (table.key("weight", Value::read)?, table.convention(convention)?);
            let vary = table.key("vary", |table| Variation::read(table, convention))?;
            Kind::new(spawn, weight.unwrap_or(1.0), vary.unwrap_or_default(), library)
        })?,
    })?;
    require(!kinds.is_empty(), "", "has nothing to scatter", "add a [[scatter.entity]] table")?;
    at_most("entity", kinds.len(), MAX_SCATTER_KINDS, "kinds")?;
    let [(layout_key, (lattice, jitter))] = layouts[..] else {
        return Err(Invalid::new("", "needs one layout", "give either a `density` or a `grid`"));
    };
    let per_cell: f64 = lattice.iter().map(|axis| (cell_size.metres() / axis.spacing).ceil()).product();
    at_most(layout_key, per_cell, MAX_SCATTER_PER_CELL as f64, "plots in a cell")?;
    require(ground.is_some() || !on_terrain, "on_terrain", "has no terrain to stand on", "add a [terrain] table")?;

    let land = ground.filter(|_| on_terrain).map(|ground| (ground.extent(), ground.is_bounded()));
    let position = position.unwrap_or(land.map_or(DVec3::ZERO, |(extent, _)| extent.centre().with_y(0.0)));
    all_within::<f64>("position", position, COORDINATES)?;
    let mut span = [-0.5, 0.5].map(|side| side * area.unwrap_or(DVec2::splat(2.0 * MAX_TERRAIN_REACH)));
    if let Some((extent, _)) = land {
        span = [span[0].max(extent.min.xz() - position.xz()), span[1].min(extent.max.xz() - position.xz())];
    }
    let scatter = Scatter {
        space: table.key("space", Value::text)?.map(Into::into).unwrap_or_default(),
        plots: plots_inside(lattice, span, jitter),
        clearing: plots_inside(lattice, [clearing / -2.0, clearing / 2.0], 0.0),
        is_bounded: area.is_some() || land.is_some_and(|(_, is_bounded)| is_bounded),
        kinds: with_shares(kinds),
        seed,
        position,
        on_terrain,
        lattice,
        jitter,
    };
    let cure = "widen its `area`, make it denser, or move it onto the terrain";
    require(scatter.count_in(&scatter.plots) > 0, "", "has no room for even one entity", cure).map(|()| scatter)
}

/// The plots whose entities stay between two corners, however they jitter.
fn plots_inside(lattice: [Lattice; 2], [min, max]: [DVec2; 2], jitter: f64) -> [Range<i64>; 2] {
    [0, 1].map(|axis| {
        // A hair less than the jitter, or rounding could cost a plot that fits exactly.
        let margin = (jitter - 1e-9) * lattice[axis].spacing / 2.0;
        let within_reach = |offset: f64| offset.clamp(-MAX_TERRAIN_REACH, MAX_TERRAIN_REACH);
        lattice[axis].plots(within_reach(min[axis] + margin), within_reach(max[axis] - margin))
    })
}

/// Turns each kind's weight into the chance of it or an earlier one.
fn with_shares(mut kinds: Vec<Kind>) -> Vec<Kind> {
    let (total, mut so_far): (f64, f64) = (kinds.iter().map(|kind| kind.share_so_far).sum(), 0.0);
    for kind in &mut kinds {
        so_far += kind.share_so_far;
        kind.share_so_far = so_far / total;
    }
    kinds
}

fn sides(value: Value<'_>, convention: Convention) -> Result<DVec2, Invalid> {
    let sides = value.level_extents(convention)?;
    sides.to_array().into_iter().try_for_each(|side| within("", side, SIZES)).map(|()| sides)
}

/// A lattice, and its jitter.
type Layout = ([Lattice; 2], f64);

fn by_density(value: Value<'_>) -> Result<Layout, Invalid> {
    let density: f64 = value.read()?;
    within("", density, 1e-12..=1e4)?;
    Ok(([Lattice { spacing: density.sqrt().recip(), block: 1, street: 0.0 }; 2], 1.0))
}

fn by_grid(table: Value<'_>, convention: Convention) -> Result<Layout, Invalid> {
    let (mut spacing, mut block, mut street, mut jitter) = (None, [1_u32; 2], DVec2::ZERO, 0.0);
    read_keys!(table, |value| {
        "spacing" => spacing = Some(value.level_extents(convention)?),
        "block" => block = value.level_counts(convention)?,
        "street" => street = value.level_extents(convention)?,
        "jitter" => jitter = value.read()?,
    })?;
    let spacing = spacing.ok_or_else(|| Invalid::new("", "has no `spacing`", "give the width of a plot"))?;
    within("jitter", jitter, SHARES)?;
    for axis in 0..2 {
        within("spacing", spacing[axis], 0.01..=MAX_TERRAIN_REACH)?;
        within("block", block[axis], 1.0..=1e6)?;
        within("street", street[axis], 0.0..=MAX_SIZE)?;
    }
    Ok(([0, 1].map(|axis| Lattice { spacing: spacing[axis], block: block[axis], street: street[axis] }), jitter))
}
