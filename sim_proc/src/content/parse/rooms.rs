//! Reading the `[[level.room]]` tables of a level that is written as text.

use std::collections::{BTreeMap, HashMap};

use glam::{IVec2, Vec3};

use super::legend::{read_clicks, read_color, read_legend, read_pair, read_water};
use super::value::{Value, read_keys};
use crate::content::error::{UNIT_RANGE, at_most, require, suggest, within};
use crate::content::keys::{LevelKey, RoomKey, RoomStyleKey};
use crate::content::level::{
    Legend, LegendEntry, LevelDraft, OUTDOORS, RoomConnection, RoomDefaults, RoomDetails, RoomGrid, RoomStyle,
    build_meshes, connect_and_populate, in_map, in_room, validate_room_name,
};
use crate::content::{Invalid, Library, Spawn};
use crate::limits::{MAX_LEVEL_REACH, MAX_LEVEL_ROOMS, MAX_LEVEL_SECTORS};

struct RoomReader<'a> {
    names: BTreeMap<&'a str, usize>,
    legend: Legend<'a>,
    style: RoomStyle,
    sectors_left: usize,
}

pub(super) fn read_rooms(
    level: Value<'_>,
    templates: &BTreeMap<String, Spawn>,
    library: &Library,
) -> Result<LevelDraft, Invalid> {
    let tables = level.key(LevelKey::Room, |tables| tables.items(Ok))?.unwrap_or_default();
    require(!tables.is_empty(), "", "has no rooms", "add a [[level.room]] table, or name a `file`")?;
    at_most("room", tables.len(), MAX_LEVEL_ROOMS, "rooms")?;
    let default_style =
        RoomStyle { walls: Vec3::new(0.62, 0.55, 0.45), floor: Vec3::new(0.42, 0.4, 0.37), ambient: 0.5 };
    let (names, legend) = Default::default();
    let mut reader = RoomReader { names, legend, style: default_style.read(level)?, sectors_left: MAX_LEVEL_SECTORS };
    tables.iter().enumerate().try_for_each(|(index, &table)| reader.name(index, table).map_err(in_room(index)))?;
    reader.legend = reader.legend_of(level)?;

    let (mut draft, mut details) = (LevelDraft::default(), Vec::new());
    for (index, &table) in tables.iter().enumerate() {
        details.push(reader.room(index, table, &mut draft).map_err(in_room(index))?);
    }
    connect_and_populate(&mut draft, &details, templates, library)?;
    build_meshes(&mut draft, &details, (reader.style, level.key(LevelKey::Base, read_clicks)?), library);
    Ok(draft)
}

impl RoomStyle {
    fn read(self, table: Value<'_>) -> Result<Self, Invalid> {
        let ambient = table.key(RoomStyleKey::Ambient, Value::read)?.unwrap_or(self.ambient);
        within("ambient", ambient, UNIT_RANGE)?;
        let [walls, floor] = [RoomStyleKey::Color, RoomStyleKey::FloorColor].map(|key| table.key(key, read_color));
        Ok(Self { walls: walls?.unwrap_or(self.walls), floor: floor?.unwrap_or(self.floor), ambient })
    }
}

impl<'a> RoomReader<'a> {
    fn name(&mut self, index: usize, table: Value<'a>) -> Result<(), Invalid> {
        let name =
            table.key(RoomKey::Name, Value::text)?.ok_or_else(|| Invalid::new("", "has no `name`", "give it one"))?;
        validate_room_name(name)?;
        let problem = format!("is \"{name}\", which an earlier room has");
        require(self.names.insert(name, index).is_none(), "name", &problem, "give each room its own name")
    }

    fn find(&self, value: Value<'_>) -> Result<usize, Invalid> {
        let name = value.text()?;
        self.names.get(name).copied().ok_or_else(|| {
            let help = suggest(name, &Vec::from_iter(self.names.keys().copied().chain([OUTDOORS])));
            Invalid::new("", format!("is \"{name:.60}\", and the level has no such room"), help)
        })
    }

    fn legend_of(&self, table: Value<'a>) -> Result<Legend<'a>, Invalid> {
        let link = |value: Value<'_>| match value.text()? {
            OUTDOORS => Ok(RoomConnection::Outdoors),
            _ => Ok(RoomConnection::Room(self.find(value)? as u32)),
        };
        Ok(table.key(RoomStyleKey::Key, |table| read_legend(table, &link))?.unwrap_or_default())
    }

    fn room(&mut self, index: usize, table: Value<'a>, draft: &mut LevelDraft) -> Result<RoomDetails<'a>, Invalid> {
        let (mut name, mut at, mut map) = ("", IVec2::ZERO, "");
        let (mut defaults, mut alternate) = (RoomDefaults { floor: 0, height: 8, water: None }, None);
        read_keys!(table, |value| {
            RoomKey::Name => name = value.text()?,
            RoomKey::At => at = read_pair(value, MAX_LEVEL_REACH)?.into(),
            RoomKey::Floor => defaults.floor = read_clicks(value)?,
            RoomKey::Height => defaults.height = read_clicks(value)?,
            RoomKey::Water => defaults.water = read_water(value)?,
            RoomKey::Alternate => alternate = Some(self.find(value)?),
            RoomKey::Map => map = value.text()?,
        })?;
        if let Some(alternate) = alternate {
            let is_paired =
                draft.layout.alternates.as_flattened().iter().any(|&room| room == index || room == alternate);
            let help = "give each room at most one alternate, which has none itself";
            require(alternate != index && !is_paired, "alternate", "pairs a room that is paired already", help)?;
            draft.layout.alternates.push([index, alternate]);
        }

        let (rows, legend) = (rows(map), self.legend_of(table)?);
        // A border of one sector leaves room for the doorways that neighbours open.
        let size = [rows.iter().map(|row| row.chars().count()).max().unwrap_or(0), rows.len()].map(|count| count + 2);
        let too_many =
            || Invalid::new("map", format!("brings the level to over {MAX_LEVEL_SECTORS} sectors"), "shrink it");
        self.sectors_left = self.sectors_left.checked_sub(size[0].saturating_mul(size[1])).ok_or_else(too_many)?;
        let mut plan = RoomGrid::new(name.to_owned(), at - 1, size.map(|count| count as i32).into());
        let mut details = RoomDetails { style: self.style.read(table)?, at, marks: HashMap::new() };
        for (row, z) in rows.iter().zip(0..) {
            for (character, x) in row.chars().zip(0..).filter(|(character, _)| *character != ' ') {
                let (place, known) = (IVec2::new(x, z), legend.get(&character).or_else(|| self.legend.get(&character)));
                let key = known.copied().or_else(|| LegendEntry::built_in(character)).ok_or_else(|| {
                    let help = "give it a meaning in the room's or the level's `key`";
                    in_map(Invalid::new("", format!("means nothing: {character:?}"), help), place)
                })?;
                plan.get_mut(at + place).into_iter().for_each(|square| *square = key.square(defaults));
                if key.color.is_some() || key.start.is_some() || key.put.is_some() {
                    details.marks.insert(at + place, key);
                }
            }
        }
        require(plan.sectors().next().is_some(), "map", "has no open sector", "draw the floor with `.`")?;
        draft.layout.rooms.push(plan);
        Ok(details)
    }
}

/// Returns a map's lines, without the blank ones around them or their common indentation.
fn rows(map: &str) -> Vec<&str> {
    let mut rows = Vec::from_iter(map.trim_end().lines().map(str::trim_end).skip_while(|row| row.is_empty()));
    let indentation = |row: &&str| row.len() - row.trim_start_matches([' ', '\t']).len();
    let shared = rows.iter().filter(|row| !row.is_empty()).map(indentation).min().unwrap_or(0);
    rows.iter_mut().for_each(|row| *row = row.get(shared..).unwrap_or_default());
    rows
}
