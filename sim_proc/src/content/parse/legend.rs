//! Reading the legend of a level's maps, and the heights and colours that rooms use too.

use glam::Vec3;

use super::value::{Value, read_keys};
use crate::content::Invalid;
use crate::content::error::{UNIT_RANGE, all_within, require, within};
use crate::content::keys::LegendKey;
use crate::content::level::{Legend, LegendEntry, RoomConnection, SectorData};
use crate::limits::MAX_CLICKS;

pub(super) fn read_legend<'a>(
    table: Value<'a>,
    link: &impl Fn(Value<'_>) -> Result<RoomConnection, Invalid>,
) -> Result<Legend<'a>, Invalid> {
    let mut legend = Legend::new();
    table.each_entry(|name, table| {
        let character = name.parse().ok().filter(|&character| character != ' ');
        let help = "use the one character, other than a space, that stands for it in maps";
        legend.insert(
            character.ok_or_else(|| Invalid::new("", "is not one character", help))?,
            LegendEntry::read(table, link)?,
        );
        Ok(())
    })?;
    Ok(legend)
}

impl<'a> LegendEntry<'a> {
    fn read(table: Value<'a>, link: &impl Fn(Value<'_>) -> Result<RoomConnection, Invalid>) -> Result<Self, Invalid> {
        let mut key = Self::default();
        read_keys!(table, |value| {
            LegendKey::Wall => key.is_wall = value.read()?,
            LegendKey::Beside => key.beside = Some(link(value)?),
            LegendKey::Above => key.sector.above = Some(link(value)?),
            LegendKey::Below => key.sector.below = Some(link(value)?),
            LegendKey::Floor => key.floor = read_clicks(value)?,
            LegendKey::Ceiling => key.ceiling = Some(read_clicks(value)?),
            LegendKey::Slant => key.slant = read_slant(value)?,
            LegendKey::CeilingSlant => key.ceiling_slant = read_slant(value)?,
            LegendKey::Water => key.water = Some(read_water(value)?),
            LegendKey::Deadly => key.sector.deadly = value.read()?,
            LegendKey::Trigger => key.sector.trigger = Some(read_whole(value, 0, u16::MAX.into())? as u16),
            LegendKey::Flip => key.sector.flip = value.read()?,
            LegendKey::Color => key.color = Some(read_color(value)?),
            LegendKey::Start => key.start = value.read()?,
            LegendKey::Put => key.put = Some(value.text()?),
            LegendKey::Lift => key.lift = value.read()?,
        })?;
        within("lift", key.lift, (-MAX_CLICKS).into()..=MAX_CLICKS.into())?;
        if key.is_wall || key.beside.is_some() {
            let own = if key.is_wall { "wall" } else { "beside" };
            let help = "give the sector a character of its own, in the room that has it";
            table.each_entry(|name, _| require(name == own, "", &format!("can't go with `{own}`"), help))?;
        }
        for (name, link, slant) in
            [("below", key.sector.below, key.slant), ("above", key.sector.above, key.ceiling_slant)]
        {
            require(
                link.is_none() || slant == [0; 2],
                name,
                "is an opening, which can't slant",
                "leave the slant out",
            )?;
        }
        Ok(key)
    }
}

pub(super) fn read_whole(value: Value<'_>, least: i32, most: i32) -> Result<i32, Invalid> {
    let number: f64 = value.read()?;
    within("", number, least.into()..=most.into())?;
    if number.fract() == 0.0 { Ok(number as i32) } else { Err(value.type_error("a whole number", "round it")) }
}

pub(super) fn read_clicks(value: Value<'_>) -> Result<i16, Invalid> {
    Ok(read_whole(value, (-MAX_CLICKS).into(), MAX_CLICKS.into())? as i16)
}

/// Reads two whole numbers, along X and Z.
pub(super) fn read_pair(value: Value<'_>, most: i32) -> Result<[i32; 2], Invalid> {
    value.read::<[f64; 2]>()?;
    let items = value.items(|item| read_whole(item, -most, most))?;
    Ok([items[0], items[1]])
}

fn read_slant(value: Value<'_>) -> Result<[i16; 2], Invalid> {
    Ok(read_pair(value, MAX_CLICKS.into())?.map(|clicks| clicks as i16))
}

/// Reads `true`, `false`, or the height of the water's surface.
pub(super) fn read_water(value: Value<'_>) -> Result<Option<i16>, Invalid> {
    value.read().map(|is_full: bool| SectorData::FLOODED.filter(|_| is_full)).or_else(|_| read_clicks(value).map(Some))
}

pub(super) fn read_color(value: Value<'_>) -> Result<Vec3, Invalid> {
    let color = value.color()?;
    all_within::<f32>("", color, UNIT_RANGE).map(|()| color)
}
