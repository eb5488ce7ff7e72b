//! The text form of a level: a map of characters for each room.

mod joins;
mod legend;

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, IVec2, Vec3};

use self::legend::{Key, Legend, Storey, clicks, color, pair, read_legend, water};
use super::exterior::exterior;
use super::faces::{Face, Mason, Stuff};
use super::layout::{CLICK, Link, RoomPlan, Square, Start};
use super::masonry::{Masonry, water_model};
use super::{Draft, OUTDOORS, validate_room_name};
use crate::content::invalid::{at_most, require, suggest, within};
use crate::content::rules::SHARES;
use crate::content::source::{Value, read_keys};
use crate::content::{Body, Invalid, Library, Spawn};
use crate::limits::{MAX_COPIED_POINTS, MAX_LEVEL_FIXTURES, MAX_LEVEL_REACH, MAX_LEVEL_ROOMS, MAX_LEVEL_SECTORS};

/// The keys of a `[[level]]` table that are read here.
pub(super) const KEYS: [&str; 6] = ["room", "base", "key", "color", "floor_color", "ambient"];

/// How a room's masonry looks. A level's is that of its outside, and its rooms' default.
#[derive(Clone, Copy)]
struct Style {
    walls: Vec3,
    floor: Vec3,
    ambient: f32,
}

/// What a room's table says beyond its plan.
struct Details<'a> {
    style: Style,
    /// The spot of the map's first character.
    at: IVec2,
    /// The characters that do more than shape a sector.
    marks: HashMap<IVec2, Key<'a>>,
}

struct Reader<'a> {
    names: BTreeMap<&'a str, usize>,
    legend: Legend<'a>,
    style: Style,
    sectors_left: usize,
}

pub(super) fn read_text(
    level: Value<'_>,
    templates: &BTreeMap<String, Spawn>,
    library: &Library,
) -> Result<Draft, Invalid> {
    let tables = level.key("room", |tables| tables.items(Ok))?.unwrap_or_default();
    require(!tables.is_empty(), "", "has no rooms", "add a [[level.room]] table, or name a `file`")?;
    at_most("room", tables.len(), MAX_LEVEL_ROOMS, "rooms")?;
    let in_room = |index: usize| move |error: Invalid| error.under(format_args!("room[{index}]"));
    let stock = Style { walls: Vec3::new(0.62, 0.55, 0.45), floor: Vec3::new(0.42, 0.4, 0.37), ambient: 0.5 };
    let (names, legend) = Default::default();
    let mut reader = Reader { names, legend, style: stock.read(level)?, sectors_left: MAX_LEVEL_SECTORS };
    tables.iter().enumerate().try_for_each(|(index, &table)| reader.name(index, table).map_err(in_room(index)))?;
    reader.legend = reader.legend_of(level)?;

    let (mut draft, mut details) = (Draft::default(), Vec::new());
    for (index, &table) in tables.iter().enumerate() {
        details.push(reader.room(index, table, &mut draft).map_err(in_room(index))?);
    }
    let placed =
        |(index, spot, error): (usize, IVec2, Invalid)| in_room(index)(in_map(error, spot - details[index].at));
    check_puts(&details, templates)?;
    joins::join(&mut draft.layout).map_err(placed)?;
    for (index, details) in details.iter().enumerate() {
        furnish(&mut draft, index, details, templates, library)
            .map_err(|(spot, error)| placed((index, spot, error)))?;
    }
    build(&mut draft, &details, (reader.style, level.key("base", clicks)?), library);
    Ok(draft)
}

/// A fault of the character that is so far across and down a map.
fn in_map(error: Invalid, place: IVec2) -> Invalid {
    let problem = format!("has a character in row {}, column {} that {}", place.y + 1, place.x + 1, error.problem);
    Invalid::new("map", problem, error.cure)
}

impl Style {
    fn read(self, table: Value<'_>) -> Result<Self, Invalid> {
        let ambient = table.key("ambient", Value::read)?.unwrap_or(self.ambient);
        within("ambient", ambient, SHARES)?;
        let [walls, floor] = ["color", "floor_color"].map(|key| table.key(key, color));
        Ok(Self { walls: walls?.unwrap_or(self.walls), floor: floor?.unwrap_or(self.floor), ambient })
    }

    fn color(&self, face: &Face) -> Vec3 {
        if matches!(face.stuff, Stuff::Wall | Stuff::Ceiling) { self.walls } else { self.floor }
    }
}

impl<'a> Reader<'a> {
    fn name(&mut self, index: usize, table: Value<'a>) -> Result<(), Invalid> {
        let name = table.key("name", Value::text)?.ok_or_else(|| Invalid::new("", "has no `name`", "give it one"))?;
        validate_room_name(name)?;
        let problem = format!("is \"{name}\", which an earlier room has");
        require(self.names.insert(name, index).is_none(), "name", &problem, "give each room its own name")
    }

    fn find(&self, value: Value<'_>) -> Result<usize, Invalid> {
        let name = value.text()?;
        self.names.get(name).copied().ok_or_else(|| {
            let cure = suggest(name, &Vec::from_iter(self.names.keys().copied().chain([OUTDOORS])));
            Invalid::new("", format!("is \"{name:.60}\", and the level has no such room"), cure)
        })
    }

    fn legend_of(&self, table: Value<'a>) -> Result<Legend<'a>, Invalid> {
        let link = |value: Value<'_>| match value.text()? {
            OUTDOORS => Ok(Link::Outdoors),
            _ => Ok(Link::Room(self.find(value)? as u32)),
        };
        Ok(table.key("key", |table| read_legend(table, &link))?.unwrap_or_default())
    }

    fn room(&mut self, index: usize, table: Value<'a>, draft: &mut Draft) -> Result<Details<'a>, Invalid> {
        let (mut name, mut at, mut map) = ("", IVec2::ZERO, "");
        let (mut storey, mut alternate) = (Storey { floor: 0, height: 8, water: None }, None);
        read_keys!(table, besides &KEYS[2..], |value| {
            "name" => name = value.text()?,
            "at" => at = pair(value, MAX_LEVEL_REACH)?.into(),
            "floor" => storey.floor = clicks(value)?,
            "height" => storey.height = clicks(value)?,
            "water" => storey.water = water(value)?,
            "alternate" => alternate = Some(self.find(value)?),
            "map" => map = value.text()?,
        })?;
        if let Some(alternate) = alternate {
            let is_paired =
                draft.layout.alternates.as_flattened().iter().any(|&room| room == index || room == alternate);
            let cure = "give each room at most one alternate, which has none itself";
            require(alternate != index && !is_paired, "alternate", "pairs a room that is paired already", cure)?;
            draft.layout.alternates.push([index, alternate]);
        }

        let (rows, legend) = (rows(map), self.legend_of(table)?);
        // A rim of one sector holds the doorways that neighbours open.
        let size = [rows.iter().map(|row| row.chars().count()).max().unwrap_or(0), rows.len()].map(|count| count + 2);
        let too_many =
            || Invalid::new("map", format!("brings the level to over {MAX_LEVEL_SECTORS} sectors"), "shrink it");
        self.sectors_left = self.sectors_left.checked_sub(size[0].saturating_mul(size[1])).ok_or_else(too_many)?;
        let mut plan = RoomPlan::new(name.to_owned(), at - 1, size.map(|count| count as i32).into());
        let mut details = Details { style: self.style.read(table)?, at, marks: HashMap::new() };
        for (row, z) in rows.iter().zip(0..) {
            for (character, x) in row.chars().zip(0..).filter(|(character, _)| *character != ' ') {
                let (place, known) = (IVec2::new(x, z), legend.get(&character).or_else(|| self.legend.get(&character)));
                let key = known.copied().or_else(|| Key::stock(character)).ok_or_else(|| {
                    let cure = "give it a meaning in the room's or the level's `key`";
                    in_map(Invalid::new("", format!("means nothing: {character:?}"), cure), place)
                })?;
                plan.get_mut(at + place).into_iter().for_each(|square| *square = key.square(storey));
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

/// A map's lines, without the blank ones around them or the indentation that they share.
fn rows(map: &str) -> Vec<&str> {
    let mut rows = Vec::from_iter(map.trim_end().lines().map(str::trim_end).skip_while(|row| row.is_empty()));
    let indentation = |row: &&str| row.len() - row.trim_start_matches([' ', '\t']).len();
    let shared = rows.iter().filter(|row| !row.is_empty()).map(indentation).min().unwrap_or(0);
    rows.iter_mut().for_each(|row| *row = row.get(shared..).unwrap_or_default());
    rows
}

/// Holds what the maps put to the limits, before any of it is copied.
fn check_puts(details: &[Details<'_>], templates: &BTreeMap<String, Spawn>) -> Result<(), Invalid> {
    let puts = details.iter().flat_map(|room| room.marks.values()).filter_map(|key| templates.get(key.put?));
    at_most("", puts.clone().count(), MAX_LEVEL_FIXTURES, "entities in its maps")?;
    at_most("", puts.map(Spawn::points).sum(), MAX_COPIED_POINTS, "points and triangles in the shapes that it puts")
}

/// Places the start and the entities that a room's map marks.
fn furnish(
    draft: &mut Draft,
    room: usize,
    details: &Details<'_>,
    templates: &BTreeMap<String, Spawn>,
    library: &Library,
) -> Result<(), (IVec2, Invalid)> {
    for (spot, square) in draft.layout.rooms[room].squares() {
        let (Some(key), Square::Open(sector)) = (details.marks.get(&spot), square) else { continue };
        let (position, fault) = (sector.floor.middle(spot), |problem, cure| (spot, Invalid::new("", problem, cure)));
        if key.start.is_some_and(|yaw| draft.layout.start.replace(Start { room, position, yaw }).is_some()) {
            return Err(fault("is a second start".to_owned(), "keep one".to_owned()));
        }
        let Some(name) = key.put else { continue };
        let Some(template) = templates.get(name) else {
            let cure = suggest(name, &Vec::from_iter(templates.keys().map(String::as_str)));
            return Err(fault(format!("puts \"{name:.60}\", and there is no such template"), cure));
        };
        let extent = template.extent(library).map_err(|error| (spot, error))?;
        let lift = key.lift * CLICK - if extent.is_empty() { 0.0 } else { extent.min.y };
        draft.fixtures.push((Some(room), template.clone().at(template.position + position + DVec3::Y * lift)));
    }
    Ok(())
}

/// Derives the portals, and the entities that are the rooms' masonry and water and the level's outside.
fn build(draft: &mut Draft, details: &[Details<'_>], (outside, base): (Style, Option<i16>), library: &Library) {
    let (mason, masonry, mut openings) = (Mason::new(&draft.layout, false), Masonry::new(library), Vec::new());
    for (room, Details { style, marks, .. }) in details.iter().enumerate() {
        let (shell, anchor) = (mason.shell(room), draft.layout.rooms[room].anchor());
        let own = |face: &Face| marks.get(&face.spot)?.color.filter(|_| face.stuff == Stuff::Floor);
        let solid = shell.faces.iter().filter(|face| face.stuff != Stuff::Water);
        let solid = masonry.model(solid, anchor, style.ambient, |face| own(face).unwrap_or_else(|| style.color(face)));
        let water = water_model(&shell.faces, anchor, library).map(|model| Spawn::model(model).body(Body::None));
        draft.fixtures.extend(solid.map(Spawn::model).into_iter().chain(water).map(|it| (Some(room), it.at(anchor))));
        openings.push(shell.openings());
    }
    draft.layout.rooms.iter_mut().zip(openings).for_each(|(room, openings)| room.openings = openings);
    let anchor = draft.layout.rooms[0].anchor();
    let model = masonry.model(exterior(&draft.layout, base).iter(), anchor, 1.0, |face| outside.color(face));
    draft.fixtures.extend(model.map(|model| (None, Spawn::model(model).at(anchor))));
}
