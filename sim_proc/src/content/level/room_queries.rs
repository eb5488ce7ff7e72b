//! A world's loaded levels, and the queries on them: which room a point is in, and what its sector has.

use std::collections::BTreeMap;

use farfield_shm::coords::{SpaceId, rotation_from_ypr};
use farfield_shm::limits::MAX_LEVELS;
use farfield_shm::wire::{BlobId, RoomGraph, RoomId};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::collision_filter::RoomLayers;
use super::description::{Level, OUTDOORS};
use super::layout::{
    ActiveLayout, CLICK, LevelLayout, PlayerStart, RoomConnection, SectorData, SectorPlane, grid_pos_of,
};
use super::room_graph::{RoomGraphState, assign_layers};
use crate::content::error::{at_most, suggest};
use crate::content::{Extent, Invalid, Library};
use crate::limits::MAX_PORTALS_CROSSED;

/// The floor, ceiling and flags of a level at a point. Heights are Y in the level's space, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sector {
    /// The room that owns the sector. Beyond a doorway, it differs from the room in the query.
    pub room: RoomId,
    /// The height of the floor, through any openings to rooms below. It is absent if an opening leads outdoors.
    pub floor: Option<f64>,
    /// The height of the ceiling, through any openings to rooms above. It is absent under the open sky.
    pub ceiling: Option<f64>,
    /// Whether the point is under water.
    pub water: bool,
    /// Whether the floor is deadly.
    pub deadly: bool,
    /// The sector's trigger number.
    pub trigger: Option<u16>,
    /// Whether a character who comes here swaps the level's alternate rooms in, or out.
    pub flip: Option<bool>,
}

/// A summary of a scene's levels.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LevelReport {
    /// The number of rooms, including alternates.
    #[serde(rename = "rooms")]
    pub rooms: usize,
    /// The number of portals. Each side of a doorway between two rooms counts as one.
    #[serde(rename = "portals")]
    pub portals: usize,
    /// The start of the first level that has one.
    #[serde(rename = "start")]
    pub start: Option<LevelStart>,
}

/// A player's spawn point in a level.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LevelStart {
    /// The room's index in its level.
    #[serde(rename = "room")]
    pub room: usize,
    #[serde(rename = "name")]
    pub name: String,
    /// The position of the player's feet, in metres.
    #[serde(rename = "position")]
    pub position: DVec3,
    /// The rotation from −Z to the direction that the player faces.
    #[serde(rename = "rotation")]
    pub rotation: DQuat,
    /// The level's space.
    #[serde(skip)]
    pub space: SpaceId,
}

/// A bit for each level, which is set while its alternates are swapped in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Flips(u64);

/// All the levels of a world. Room ids count from 1, level after level.
#[derive(Debug, Default)]
pub(crate) struct Levels {
    all: Vec<LoadedLevel>,
    /// The names of the rooms, in order of id.
    names: Vec<String>,
    by_name: BTreeMap<String, RoomId>,
}

#[derive(Debug)]
pub(crate) struct LoadedLevel {
    pub level: Level,
    bit: u64,
    first: u32,
    layout: LevelLayout,
    /// The room graph as the level starts, and then as it is when flipped, if it has alternates.
    states: Vec<RoomGraphState>,
    layers: Vec<RoomLayers>,
}

impl Levels {
    /// Opens the levels of a scene, and adds the blobs of their rooms to the library.
    pub fn open(levels: &[Level], library: &Library) -> Result<Self, Invalid> {
        at_most("level", levels.len(), MAX_LEVELS, "tables")?;
        let mut opened = Self::default();
        for level in levels {
            let invalid_layout = || Invalid::new("level", "has a layout that can't be read", "load its scene again");
            let layout = ciborium::from_reader(&*library.require(level.layout, "level")?).ok();
            let layout = layout.filter(LevelLayout::is_valid).ok_or_else(invalid_layout)?;
            opened.add(level.clone(), layout, levels.len() > 1, library)?;
        }
        Ok(opened)
    }

    pub(super) fn add(
        &mut self,
        level: Level,
        layout: LevelLayout,
        is_one_of_many: bool,
        library: &Library,
    ) -> Result<(), Invalid> {
        let first = self.names.len() as u32 + 1;
        let flip_states = [false].into_iter().chain((!layout.alternates.is_empty()).then_some(true));
        let states: Vec<_> =
            flip_states.map(|it| RoomGraphState::new(&layout, first, it, library)).collect::<Result<_, _>>()?;
        for (room, id) in layout.rooms.iter().zip(first..) {
            let name = if is_one_of_many { format!("{}/{}", level.name, room.name) } else { room.name.clone() };
            self.by_name.insert(name.clone(), RoomId(id));
            self.names.push(name);
        }
        let (bit, layers) = (1 << self.all.len(), assign_layers(&layout, &states)?);
        self.all.push(LoadedLevel { level, bit, first, layout, states, layers });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &LoadedLevel> {
        self.all.iter()
    }

    /// Returns every room's id and name.
    pub fn rooms(&self) -> impl Iterator<Item = (RoomId, &str)> {
        (1..).map(RoomId).zip(self.names.iter().map(String::as_str))
    }

    /// Returns the name of a room, or of the outdoors.
    pub fn name(&self, room: RoomId) -> Option<&str> {
        room.0.checked_sub(1).map_or(Some(OUTDOORS), |index| self.names.get(index as usize).map(String::as_str))
    }

    /// Returns the room with this name, or the outdoors.
    pub fn find(&self, name: &str) -> Result<RoomId, Invalid> {
        self.by_name.get(name).copied().or((name == OUTDOORS).then_some(RoomId::OUTDOORS)).ok_or_else(|| {
            let help = suggest(name, &Vec::from_iter(self.names.iter().map(String::as_str)));
            Invalid::new("room", format!("is \"{name:.60}\", and there is no such room"), help)
        })
    }

    /// Returns the room with this name, and checks that it is in `space`.
    pub fn find_in(&self, name: &str, space: SpaceId) -> Result<RoomId, Invalid> {
        let room = self.find(name)?;
        let help = "give the same `space` as the room's level has";
        match self.of(room) {
            Some(it) if it.level.space != space => Err(Invalid::new("room", "is in another space", help)),
            _ => Ok(room),
        }
    }

    /// Returns the level that has `room`.
    pub fn of(&self, room: RoomId) -> Option<&LoadedLevel> {
        let index = self.all.partition_point(|level| level.first <= room.0).checked_sub(1)?;
        Some(&self.all[index]).filter(|_| room.0 as usize <= self.names.len())
    }

    pub fn layers(&self, room: RoomId) -> RoomLayers {
        self.of(room).map_or(RoomLayers::OUTDOORS, |level| level.layers[level.index(room)])
    }

    /// Returns whether any room's bounds may overlap `area`.
    pub fn reach_into(&self, space: SpaceId, area: Extent) -> bool {
        self.all.iter().filter(|it| it.level.space == space).any(|it| {
            let area = Extent::of(area.corners().map(|corner| it.level.to_local(corner)));
            it.graph(Flips::default()).rooms().any(|room| area.overlaps(room.bounds.into()))
        })
    }

    /// Returns the room that contains `point`. Where rooms overlap, `near` and its neighbours have priority.
    pub fn locate(&self, flips: Flips, space: SpaceId, point: DVec3, near: RoomId) -> RoomId {
        let mut levels = self.of(near).into_iter().chain(&self.all).filter(|it| it.level.space == space);
        levels.find_map(|it| it.graph(flips).locate(it.level.to_local(point), near)).unwrap_or(RoomId::OUTDOORS)
    }

    /// Returns each portal that a straight path from `room` crosses, as the fraction of the path at the crossing and
    /// the room that it enters.
    pub fn crossings(
        &self,
        flips: Flips,
        space: SpaceId,
        room: RoomId,
        path: [DVec3; 2],
    ) -> impl Iterator<Item = (f64, RoomId)> {
        let next = move |&(done, room): &(f64, RoomId)| {
            let exit = |it: &LoadedLevel| it.graph(flips).exit(room, path.map(|end| it.level.to_local(end)), done);
            self.around(space, room).filter_map(exit).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        std::iter::successors(Some((0.0, room)), next).skip(1).take(MAX_PORTALS_CROSSED)
    }

    /// Returns the room at the end of a straight path from `room`. The path can only enter adjoining rooms, so it stays
    /// in its own room where another overlaps it.
    pub fn follow(&self, flips: Flips, space: SpaceId, room: RoomId, path: [DVec3; 2]) -> RoomId {
        let room = self.of(room).filter(|it| it.level.space == space).map_or(RoomId::OUTDOORS, |_| room);
        let room = self.crossings(flips, space, room, path).last().map_or(room, |(_, room)| room);
        // A real path that curves round a door frame can end beyond the portal without this chord crossing it.
        self.around(space, room).find_map(|it| it.graph(flips).beside(room, it.level.to_local(path[1]))).unwrap_or(room)
    }

    /// Returns the levels that have portals out of `room`.
    fn around(&self, space: SpaceId, room: RoomId) -> impl Iterator<Item = &LoadedLevel> {
        let levels = self.of(room).map_or(&self.all[..], std::slice::from_ref);
        levels.iter().filter(move |it| it.level.space == space)
    }

    /// Returns the sector at `point` as seen from `room`, unless there is a wall.
    pub fn sector(&self, flips: Flips, room: RoomId, point: DVec3) -> Option<Sector> {
        let it = self.of(room)?;
        let (active, local) =
            (ActiveLayout { layout: &it.layout, contents: &it.state(flips).contents }, it.level.to_local(point));
        let (grid_pos, fractions) = grid_pos_of(local);
        let (place, own) = active.sector(it.index(room), grid_pos)?;
        let (bottom, top) = (active.end(own, grid_pos, |it| it.below), active.end(own, grid_pos, |it| it.above));
        let height = |slope: SectorPlane, link: Option<RoomConnection>| {
            link.is_none().then(|| it.level.position.y + slope.at(fractions))
        };
        Some(Sector {
            room: it.id(place),
            floor: height(bottom.floor, bottom.below),
            ceiling: height(top.ceiling, top.above),
            water: own.water.is_some_and(|surface| local.y < f64::from(surface) * CLICK),
            deadly: bottom.deadly,
            trigger: own.trigger.or(bottom.trigger),
            flip: own.flip.or(bottom.flip),
        })
    }

    /// Returns the Y of the surface of the water in the column of sectors at `point`, as seen from `room`.
    pub fn water_level(&self, flips: Flips, room: RoomId, point: DVec3) -> Option<f64> {
        let it = self.of(room)?;
        let active = ActiveLayout { layout: &it.layout, contents: &it.state(flips).contents };
        let (grid_pos, _) = grid_pos_of(it.level.to_local(point));
        let (_, own) = active.sector(it.index(room), grid_pos)?;
        let wet = active.end(own, grid_pos, |it| it.below.filter(|_| it.water.is_none()));
        let is_full = |it: &SectorData| it.water.is_some_and(|surface| surface >= it.ceiling.highest());
        let top = active.end(wet, grid_pos, |it| {
            it.above.filter(|_| it.water.is_some_and(|surface| surface >= it.ceiling.highest()))
        });
        let clicks = match top.water {
            _ if wet.water.is_none() => return None,
            Some(_) if is_full(top) => top.ceiling.highest(),
            Some(surface) => surface.max(top.floor.lowest()),
            None => top.floor.lowest(),
        };
        Some(it.level.position.y + f64::from(clicks) * CLICK)
    }

    /// Returns the spawn point of the level that has `room`.
    pub fn start(&self, room: RoomId) -> Option<(RoomId, LevelStart)> {
        let it = self.of(room)?;
        let PlayerStart { room, position, yaw } = it.layout.start?;
        let (position, name) = (it.level.to_space(position), self.name(it.id(room))?.to_owned());
        let rotation = it.level.rotation * rotation_from_ypr(yaw.to_radians(), 0.0, 0.0);
        Some((it.id(room), LevelStart { room, name, position, rotation, space: it.level.space }))
    }

    /// Returns a summary, or `None` if there are no levels.
    pub fn report(&self) -> Option<LevelReport> {
        let portals = self.all.iter().flat_map(|it| &it.layout.rooms).map(|room| room.openings.len()).sum();
        let start = self.all.iter().find_map(|it| self.start(it.id(0))).map(|(_, start)| start);
        (!self.is_empty()).then_some(LevelReport { rooms: self.names.len(), portals, start })
    }
}

impl LoadedLevel {
    /// Returns whether the alternates are swapped in. A level with none is never flipped, whatever a save says.
    pub fn is_flipped(&self, flips: Flips) -> bool {
        flips.0 & self.bit != 0 && self.states.len() > 1
    }

    /// Returns `flips` with this level's bit changed. A level without alternates is never flipped.
    pub fn flipped(&self, flips: Flips, is_flipped: bool) -> Flips {
        Flips(if is_flipped && self.states.len() > 1 { flips.0 | self.bit } else { flips.0 & !self.bit })
    }

    /// Returns the blob of the level's room graph.
    pub fn blob(&self, flips: Flips) -> BlobId {
        self.state(flips).blob
    }

    /// Returns the room whose contents are in the place of `room`, unless that never changes.
    pub fn contents(&self, flips: Flips, room: RoomId) -> Option<RoomId> {
        let place = self.index(room);
        (self.states.get(1)?.contents[place] != place).then(|| self.id(self.state(flips).contents[place]))
    }

    /// Returns the bounds, in the level's space, of each room that a flip may flood or drain.
    pub fn floodable_extents(&self) -> impl Iterator<Item = Extent> {
        let is_wet = move |&room: &usize| self.layout.rooms[room].sectors().any(|(_, sector)| sector.water.is_some());
        let pairs = self.layout.alternates.iter().filter(move |pair| pair.iter().any(is_wet));
        let rooms = pairs
            .flatten()
            .flat_map(move |&room| self.states.iter().filter_map(move |it| it.graph.room(self.id(room))));
        rooms.map(|room| {
            Extent::of(Extent::from(room.bounds).corners().map(|it| self.level.position + self.level.rotation * it))
        })
    }

    /// Returns the place that has the contents of `room`.
    pub fn place_of(&self, flips: Flips, room: RoomId) -> RoomId {
        let place = self.state(flips).contents.iter().position(|&contents| contents == self.index(room));
        place.map_or(room, |place| self.id(place))
    }

    pub(super) fn id(&self, index: usize) -> RoomId {
        RoomId(self.first + index as u32)
    }

    fn index(&self, room: RoomId) -> usize {
        (room.0 - self.first) as usize
    }

    fn state(&self, flips: Flips) -> &RoomGraphState {
        &self.states[usize::from(self.is_flipped(flips))]
    }

    fn graph(&self, flips: Flips) -> &RoomGraph {
        &self.state(flips).graph
    }
}
