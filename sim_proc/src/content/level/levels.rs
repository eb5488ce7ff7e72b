//! A world's levels, opened: which room a point is in, and what its sector is like.

use std::collections::BTreeMap;

use farfield_shm::coords::{SpaceId, rotation_from_ypr};
use farfield_shm::limits::MAX_LEVELS;
use farfield_shm::wire::{BlobId, RoomGraph, RoomId};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::layout::{self, Arranged, CLICK, Layout, Link, spot_of};
use super::survey::{Survey, layers};
use super::{Level, OUTDOORS, RoomLayers};
use crate::content::invalid::{at_most, suggest};
use crate::content::{Extent, Invalid, Library};
use crate::limits::MAX_PORTALS_CROSSED;

/// What a level is like above and below a point. Heights are Y in the level's space, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sector {
    /// The room that has the sector. Past a doorway that is not the room that was asked about.
    pub room: RoomId,
    /// The floor, through any openings to rooms below. Absent if one leads outdoors.
    pub floor: Option<f64>,
    /// The ceiling, through any openings to rooms above. Absent under the open sky.
    pub ceiling: Option<f64>,
    /// Whether the point is under water.
    pub water: bool,
    /// Whether the floor is deadly.
    pub deadly: bool,
    /// The number of its trigger.
    pub trigger: Option<u16>,
    /// Whether a character who comes here swaps the level's alternate rooms in, or out.
    pub flip: Option<bool>,
}

/// What the levels of a scene hold.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LevelReport {
    /// With the alternates.
    pub rooms: usize,
    /// Each side of a doorway between two rooms counts as one.
    pub portals: usize,
    /// The first that any of them has.
    pub start: Option<LevelStart>,
}

/// Where a player begins.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LevelStart {
    /// The room's place in its level, counted from 0.
    pub room: usize,
    /// The room's name.
    pub name: String,
    /// Where the feet are, in metres.
    pub position: DVec3,
    /// Takes −Z to the way that they face.
    pub rotation: DQuat,
    /// The level's space.
    #[serde(skip)]
    pub space: SpaceId,
}

/// A bit for each level, which is set while its alternates are swapped in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Flips(u64);

/// Rooms have ids from 1 up, level after level.
#[derive(Debug, Default)]
pub(crate) struct Levels {
    all: Vec<Opened>,
    /// In order of id.
    names: Vec<String>,
    by_name: BTreeMap<String, RoomId>,
}

#[derive(Debug)]
pub(crate) struct Opened {
    pub level: Level,
    bit: u64,
    first: u32,
    layout: Layout,
    /// As it begins, and flipped if it has alternates.
    surveys: Vec<Survey>,
    layers: Vec<RoomLayers>,
}

impl Levels {
    /// Opens the levels of a scene, and adds the blobs of their rooms to the library.
    pub fn open(levels: &[Level], library: &Library) -> Result<Self, Invalid> {
        at_most("level", levels.len(), MAX_LEVELS, "tables")?;
        let mut opened = Self::default();
        for level in levels {
            let unreadable = || Invalid::new("level", "has a layout that can't be read", "load its scene again");
            let layout = ciborium::from_reader(&*library.require(level.layout, "level")?).ok();
            let layout = layout.filter(Layout::is_sound).ok_or_else(unreadable)?;
            opened.add(level.clone(), layout, levels.len() > 1, library)?;
        }
        Ok(opened)
    }

    pub(super) fn add(
        &mut self,
        level: Level,
        layout: Layout,
        is_one_of_many: bool,
        library: &Library,
    ) -> Result<(), Invalid> {
        let first = self.names.len() as u32 + 1;
        let states = [false].into_iter().chain((!layout.alternates.is_empty()).then_some(true));
        let surveys: Vec<_> = states.map(|it| Survey::new(&layout, first, it, library)).collect::<Result<_, _>>()?;
        for (room, id) in layout.rooms.iter().zip(first..) {
            let name = if is_one_of_many { format!("{}/{}", level.name, room.name) } else { room.name.clone() };
            self.by_name.insert(name.clone(), RoomId(id));
            self.names.push(name);
        }
        let (bit, layers) = (1 << self.all.len(), layers(&layout, &surveys)?);
        self.all.push(Opened { level, bit, first, layout, surveys, layers });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Opened> {
        self.all.iter()
    }

    /// Every room's id and name.
    pub fn rooms(&self) -> impl Iterator<Item = (RoomId, &str)> {
        (1..).map(RoomId).zip(self.names.iter().map(String::as_str))
    }

    /// The name of a room, or of the outdoors.
    pub fn name(&self, room: RoomId) -> Option<&str> {
        room.0.checked_sub(1).map_or(Some(OUTDOORS), |index| self.names.get(index as usize).map(String::as_str))
    }

    /// The room of that name, or the outdoors.
    pub fn find(&self, name: &str) -> Result<RoomId, Invalid> {
        self.by_name.get(name).copied().or((name == OUTDOORS).then_some(RoomId::OUTDOORS)).ok_or_else(|| {
            let cure = suggest(name, &Vec::from_iter(self.names.iter().map(String::as_str)));
            Invalid::new("room", format!("is \"{name:.60}\", and there is no such room"), cure)
        })
    }

    /// The room of that name, for something in `space`.
    pub fn find_in(&self, name: &str, space: SpaceId) -> Result<RoomId, Invalid> {
        let room = self.find(name)?;
        let cure = "give the same `space` as the room's level has";
        match self.of(room) {
            Some(it) if it.level.space != space => Err(Invalid::new("room", "is in another space", cure)),
            _ => Ok(room),
        }
    }

    /// The level that has `room`.
    pub fn of(&self, room: RoomId) -> Option<&Opened> {
        let index = self.all.partition_point(|level| level.first <= room.0).checked_sub(1)?;
        Some(&self.all[index]).filter(|_| room.0 as usize <= self.names.len())
    }

    pub fn layers(&self, room: RoomId) -> RoomLayers {
        self.of(room).map_or(RoomLayers::OUTDOORS, |level| level.layers[level.index(room)])
    }

    /// Whether any room may reach into `area`.
    pub fn reach_into(&self, space: SpaceId, area: Extent) -> bool {
        self.all.iter().filter(|it| it.level.space == space).any(|it| {
            let area = Extent::of(area.corners().map(|corner| it.level.to_local(corner)));
            it.graph(Flips::default()).rooms().any(|room| area.overlaps(room.bounds.into()))
        })
    }

    /// The room that holds `point`. Where rooms overlap, `near` and those that adjoin it come first.
    pub fn locate(&self, flips: Flips, space: SpaceId, point: DVec3, near: RoomId) -> RoomId {
        let mut levels = self.of(near).into_iter().chain(&self.all).filter(|it| it.level.space == space);
        levels.find_map(|it| it.graph(flips).locate(it.level.to_local(point), near)).unwrap_or(RoomId::OUTDOORS)
    }

    /// The portals that a straight path from `room` goes through: the share of it at which it does, and
    /// the room that it enters.
    pub fn crossings(
        &self,
        flips: Flips,
        space: SpaceId,
        room: RoomId,
        path: [DVec3; 2],
    ) -> impl Iterator<Item = (f64, RoomId)> {
        let next = move |&(done, room): &(f64, RoomId)| {
            let exit = |it: &Opened| it.graph(flips).exit(room, path.map(|end| it.level.to_local(end)), done);
            self.around(space, room).filter_map(exit).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        std::iter::successors(Some((0.0, room)), next).skip(1).take(MAX_PORTALS_CROSSED)
    }

    /// The room that something is in after a straight path from `room`. It leaves a room only for one
    /// that adjoins it, and so stays in its own where another overlaps it.
    pub fn follow(&self, flips: Flips, space: SpaceId, room: RoomId, path: [DVec3; 2]) -> RoomId {
        let room = self.of(room).filter(|it| it.level.space == space).map_or(RoomId::OUTDOORS, |_| room);
        let room = self.crossings(flips, space, room, path).last().map_or(room, |(_, room)| room);
        // A path that curves round a door's frame ends beyond it without its chord having passed through.
        self.around(space, room).find_map(|it| it.graph(flips).beside(room, it.level.to_local(path[1]))).unwrap_or(room)
    }

    /// The levels that have portals out of `room`.
    fn around(&self, space: SpaceId, room: RoomId) -> impl Iterator<Item = &Opened> {
        let levels = self.of(room).map_or(&self.all[..], std::slice::from_ref);
        levels.iter().filter(move |it| it.level.space == space)
    }

    /// The sector at `point` as seen from `room`, unless there is a wall.
    pub fn sector(&self, flips: Flips, room: RoomId, point: DVec3) -> Option<Sector> {
        let it = self.of(room)?;
        let (arranged, local) =
            (Arranged { layout: &it.layout, contents: &it.survey(flips).contents }, it.level.to_local(point));
        let (spot, shares) = spot_of(local);
        let (place, own) = arranged.sector(it.index(room), spot)?;
        let (bottom, top) = (arranged.end(own, spot, |it| it.below), arranged.end(own, spot, |it| it.above));
        let height =
            |slope: layout::Slope, link: Option<Link>| link.is_none().then(|| it.level.position.y + slope.at(shares));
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

    /// Where a player begins in the level of `room`.
    pub fn start(&self, room: RoomId) -> Option<(RoomId, LevelStart)> {
        let it = self.of(room)?;
        let layout::Start { room, position, yaw } = it.layout.start?;
        let (position, name) = (it.level.to_space(position), self.name(it.id(room))?.to_owned());
        let rotation = it.level.rotation * rotation_from_ypr(yaw.to_radians(), 0.0, 0.0);
        Some((it.id(room), LevelStart { room, name, position, rotation, space: it.level.space }))
    }

    /// Absent if there are no levels.
    pub fn report(&self) -> Option<LevelReport> {
        let portals = self.all.iter().flat_map(|it| &it.layout.rooms).map(|room| room.openings.len()).sum();
        let start = self.all.iter().find_map(|it| self.start(it.id(0))).map(|(_, start)| start);
        (!self.is_empty()).then_some(LevelReport { rooms: self.names.len(), portals, start })
    }
}

impl Opened {
    /// One without alternates is not, whatever a save says.
    pub fn is_flipped(&self, flips: Flips) -> bool {
        flips.0 & self.bit != 0 && self.surveys.len() > 1
    }

    /// `flips` with this level's changed. A level without alternates is never flipped.
    pub fn flipped(&self, flips: Flips, is_flipped: bool) -> Flips {
        Flips(if is_flipped && self.surveys.len() > 1 { flips.0 | self.bit } else { flips.0 & !self.bit })
    }

    /// The blob of its rooms.
    pub fn blob(&self, flips: Flips) -> BlobId {
        self.survey(flips).blob
    }

    /// The room whose contents are in the place of `room`, unless that never changes.
    pub fn contents(&self, flips: Flips, room: RoomId) -> Option<RoomId> {
        let place = self.index(room);
        (self.surveys.get(1)?.contents[place] != place).then(|| self.id(self.survey(flips).contents[place]))
    }

    /// The place that has the contents of `room`.
    pub fn place_of(&self, flips: Flips, room: RoomId) -> RoomId {
        let place = self.survey(flips).contents.iter().position(|&contents| contents == self.index(room));
        place.map_or(room, |place| self.id(place))
    }

    pub(super) fn id(&self, index: usize) -> RoomId {
        RoomId(self.first + index as u32)
    }

    fn index(&self, room: RoomId) -> usize {
        (room.0 - self.first) as usize
    }

    fn survey(&self, flips: Flips) -> &Survey {
        &self.surveys[usize::from(self.is_flipped(flips))]
    }

    fn graph(&self, flips: Flips) -> &RoomGraph {
        &self.survey(flips).graph
    }
}
