//! What the characters of a room's map mean.

use std::collections::HashMap;

use glam::Vec3;

use crate::content::Invalid;
use crate::content::invalid::{all_within, require, within};
use crate::content::level::layout::{Link, Sector, Slope, Square};
use crate::content::rules::SHARES;
use crate::content::source::{Value, read_keys};
use crate::limits::MAX_CLICKS;

/// The meaning of one character. Heights are clicks above the room's floor.
#[derive(Clone, Copy, Default)]
pub(super) struct Key<'a> {
    is_wall: bool,
    beside: Option<Link>,
    floor: i16,
    ceiling: Option<i16>,
    slant: [i16; 2],
    ceiling_slant: [i16; 2],
    /// The room's own, if it is absent.
    water: Option<Option<i16>>,
    /// Only its openings, and its behaviours but for water, are set.
    sector: Sector,
    pub color: Option<Vec3>,
    /// The yaw that the player starts with here.
    pub start: Option<f64>,
    /// The name of a template to put here.
    pub put: Option<&'a str>,
    pub lift: f64,
}

pub(super) type Legend<'a> = HashMap<char, Key<'a>>;

/// What a room gives the sectors that don't say otherwise.
#[derive(Clone, Copy)]
pub(super) struct Storey {
    pub floor: i16,
    pub height: i16,
    pub water: Option<i16>,
}

pub(super) fn read_legend<'a>(
    table: Value<'a>,
    link: &impl Fn(Value<'_>) -> Result<Link, Invalid>,
) -> Result<Legend<'a>, Invalid> {
    let mut legend = Legend::new();
    table.each_key(|name, table| {
        let character = name.parse().ok().filter(|&character| character != ' ');
        let cure = "use the one character, other than a space, that stands for it in maps";
        legend
            .insert(character.ok_or_else(|| Invalid::new("", "is not one character", cure))?, Key::read(table, link)?);
        Ok(())
    })?;
    Ok(legend)
}

impl<'a> Key<'a> {
    /// What a character means if no legend has it.
    pub fn stock(character: char) -> Option<Self> {
        match character {
            '#' => Some(Self { is_wall: true, ..Self::default() }),
            '.' => Some(Self::default()),
            _ => Some(Self { floor: character.to_digit(10)? as i16, ..Self::default() }),
        }
    }

    fn read(table: Value<'a>, link: &impl Fn(Value<'_>) -> Result<Link, Invalid>) -> Result<Self, Invalid> {
        let mut key = Self::default();
        read_keys!(table, |value| {
            "wall" => key.is_wall = value.read()?,
            "beside" => key.beside = Some(link(value)?),
            "above" => key.sector.above = Some(link(value)?),
            "below" => key.sector.below = Some(link(value)?),
            "floor" => key.floor = clicks(value)?,
            "ceiling" => key.ceiling = Some(clicks(value)?),
            "slant" => key.slant = slant(value)?,
            "ceiling_slant" => key.ceiling_slant = slant(value)?,
            "water" => key.water = Some(water(value)?),
            "deadly" => key.sector.deadly = value.read()?,
            "trigger" => key.sector.trigger = Some(whole(value, 0, u16::MAX.into())? as u16),
            "flip" => key.sector.flip = value.read()?,
            "color" => key.color = Some(color(value)?),
            "start" => key.start = value.read()?,
            "put" => key.put = Some(value.text()?),
            "lift" => key.lift = value.read()?,
        })?;
        within("lift", key.lift, (-MAX_CLICKS).into()..=MAX_CLICKS.into())?;
        if key.is_wall || key.beside.is_some() {
            let own = if key.is_wall { "wall" } else { "beside" };
            let cure = "give the sector a character of its own, in the room that has it";
            table.each_key(|name, _| require(name == own, "", &format!("can't go with `{own}`"), cure))?;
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

    pub fn square(&self, storey: Storey) -> Square {
        let water = self.water.unwrap_or(storey.water);
        match self.beside {
            _ if self.is_wall => Square::Wall,
            Some(link) => Square::Beside(link),
            None => Square::Open(Sector {
                floor: Slope::rising(storey.floor + self.floor, self.slant),
                ceiling: Slope::rising(storey.floor + self.ceiling.unwrap_or(storey.height), self.ceiling_slant),
                water: water.map(|depth| if water == Sector::FLOODED { depth } else { storey.floor + depth }),
                ..self.sector
            }),
        }
    }
}

pub(super) fn whole(value: Value<'_>, least: i32, most: i32) -> Result<i32, Invalid> {
    let number: f64 = value.read()?;
    within("", number, least.into()..=most.into())?;
    if number.fract() == 0.0 { Ok(number as i32) } else { Err(value.not("a whole number", "round it")) }
}

pub(super) fn clicks(value: Value<'_>) -> Result<i16, Invalid> {
    Ok(whole(value, (-MAX_CLICKS).into(), MAX_CLICKS.into())? as i16)
}

/// Two whole numbers, along X and Z.
pub(super) fn pair(value: Value<'_>, most: i32) -> Result<[i32; 2], Invalid> {
    value.read::<[f64; 2]>()?;
    let items = value.items(|item| whole(item, -most, most))?;
    Ok([items[0], items[1]])
}

fn slant(value: Value<'_>) -> Result<[i16; 2], Invalid> {
    Ok(pair(value, MAX_CLICKS.into())?.map(|clicks| clicks as i16))
}

/// `true`, `false`, or the height of its surface.
pub(super) fn water(value: Value<'_>) -> Result<Option<i16>, Invalid> {
    value.read().map(|is_full: bool| Sector::FLOODED.filter(|_| is_full)).or_else(|_| clicks(value).map(Some))
}

pub(super) fn color(value: Value<'_>) -> Result<Vec3, Invalid> {
    let color = value.color()?;
    all_within::<f32>("", color, SHARES).map(|()| color)
}
