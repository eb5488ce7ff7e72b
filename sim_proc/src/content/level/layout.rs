//! A level's rooms and sectors, whichever form they were read from.
//!
//! All is in native axes, from the level's own origin. A room's number is a place that portals lead
//! to. Which room's contents are in that place depends on whether the alternates are swapped in.

use std::ops::Range;

use farfield_shm::coords::Convention;
use glam::{DVec2, DVec3, IVec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_LEVEL_ROOMS, MAX_LEVEL_SECTORS, MAX_SECTOR_LINKS};

/// Metres across a sector.
pub(super) const SECTOR: f64 = 2.0;
/// How many clicks wide a sector is.
pub(super) const SECTOR_CLICKS: i32 = Convention::SECTOR_UNITS / Convention::CLICK_UNITS;
/// Metres in a click.
pub(super) const CLICK: f64 = SECTOR / SECTOR_CLICKS as f64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Layout {
    pub rooms: Vec<RoomPlan>,
    /// Each is a room and the one that holds its other state. A flip swaps them in this order.
    pub alternates: Vec<[usize; 2]>,
    pub start: Option<Start>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Start {
    pub room: usize,
    /// Where the feet are.
    pub position: DVec3,
    /// In degrees.
    pub yaw: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct RoomPlan {
    pub name: String,
    /// The grid's least spot. A spot is a sector's place along X and Z.
    origin: IVec2,
    size: IVec2,
    /// Row after row along X.
    squares: Vec<Square>,
    pub openings: Vec<Opening>,
}

/// What a room has at one spot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Square {
    /// No part of the building. From inside it is as a wall.
    Void,
    Wall,
    /// The sector is another room's, and the two adjoin here.
    Beside(Link),
    Open(Sector),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Link {
    Room(u32),
    Outdoors,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Sector {
    pub floor: Slope,
    pub ceiling: Slope,
    /// Where there is one, the floor is an opening.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub below: Option<Link>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub above: Option<Link>,
    /// The click up to which it is under water.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub water: Option<i16>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deadly: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trigger: Option<u16>,
    /// Whether a character who enters swaps the alternates in, or out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flip: Option<bool>,
}

/// A plane, by its clicks at a sector's corners. Bits 0 and 1 of a corner choose the greater x and z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Slope(pub [i16; 4]);

/// A portal out of a room.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Opening {
    pub to: Link,
    /// Into the room that has it.
    pub normal: Vec3,
    pub min: Vec3,
    pub max: Vec3,
}

impl Sector {
    /// The `water` of a sector that is full.
    pub const FLOODED: Option<i16> = Some(i16::MAX);
}

impl Slope {
    /// The plane whose lowest corner is at `lowest`, and which rises so many clicks along X and Z.
    pub fn rising(lowest: i16, [x, z]: [i16; 2]) -> Self {
        let least = lowest - x.min(0) - z.min(0);
        Self([least, least + x, least + z, least + x + z])
    }

    pub fn lowest(self) -> i16 {
        self.0.into_iter().fold(i16::MAX, i16::min)
    }

    pub fn highest(self) -> i16 {
        self.0.into_iter().fold(i16::MIN, i16::max)
    }

    pub fn is_flat(self) -> bool {
        self.lowest() == self.highest()
    }

    /// Metres up, at shares of the sector's width along X and Z.
    pub fn at(self, shares: DVec2) -> f64 {
        let [least, x, z, _] = self.0.map(f64::from);
        CLICK * (least + (x - least) * shares.x + (z - least) * shares.y)
    }

    /// The point at the middle of the sector at `spot`.
    pub fn middle(self, spot: IVec2) -> DVec3 {
        let level = (spot.as_dvec2() + 0.5) * SECTOR;
        DVec3::new(level.x, self.at(DVec2::splat(0.5)), level.y)
    }

    /// The corners of the sector at `spot`.
    pub fn corners(self, spot: IVec2) -> [DVec3; 4] {
        std::array::from_fn(|corner| {
            let level = (spot + IVec2::new(corner as i32 & 1, corner as i32 >> 1)).as_dvec2() * SECTOR;
            DVec3::new(level.x, f64::from(self.0[corner]) * CLICK, level.y)
        })
    }
}

/// The spot that holds `point`, and the point's shares of its width.
pub(super) fn spot_of(point: DVec3) -> (IVec2, DVec2) {
    let sectors = point.xz() / SECTOR;
    (sectors.floor().as_ivec2(), sectors - sectors.floor())
}

impl RoomPlan {
    /// A room that is all void.
    pub fn new(name: String, origin: IVec2, size: IVec2) -> Self {
        Self { name, origin, size, squares: vec![Square::Void; size.element_product() as usize], openings: Vec::new() }
    }

    pub fn get(&self, spot: IVec2) -> &Square {
        self.index(spot).map_or(&Square::Void, |index| &self.squares[index])
    }

    pub fn get_mut(&mut self, spot: IVec2) -> Option<&mut Square> {
        self.index(spot).map(|index| &mut self.squares[index])
    }

    fn index(&self, spot: IVec2) -> Option<usize> {
        let within = spot.saturating_sub(self.origin);
        let is_inside = within.cmpge(IVec2::ZERO).all() && within.cmplt(self.size).all();
        is_inside.then(|| (within.y * self.size.x + within.x) as usize)
    }

    pub fn squares(&self) -> impl Iterator<Item = (IVec2, &Square)> {
        let spot = |index: i32| self.origin + IVec2::new(index % self.size.x, index / self.size.x);
        self.squares.iter().zip(0..).map(move |(square, index)| (spot(index), square))
    }

    pub fn sectors(&self) -> impl Iterator<Item = (IVec2, &Sector)> {
        self.squares().filter_map(|(spot, square)| Some((spot, square.sector()?)))
    }

    /// A corner of a sector near its middle, which its art is measured from.
    pub fn anchor(&self) -> DVec3 {
        let floor = self.sectors().next().map_or(0, |(_, sector)| sector.floor.lowest());
        Slope([floor; 4]).corners(self.origin + self.size / 2)[0]
    }
}

impl Square {
    pub fn sector(&self) -> Option<&Sector> {
        if let Self::Open(sector) = self { Some(sector) } else { None }
    }
}

impl Layout {
    /// Whether one that comes from a save is such as the readers make: all that it names is there.
    pub fn is_sound(&self) -> bool {
        /// Sectors from the origin. A level file's coordinates reach half as far.
        const REACH: i32 = 1 << 22;
        let is_room = |room: usize| room < self.rooms.len();
        let leads = |link: Link| !matches!(link, Link::Room(room) if !is_room(room as usize));
        let is_linked = |square: &Square| match *square {
            Square::Beside(link) => leads(link),
            Square::Open(Sector { below, above, .. }) => below.into_iter().chain(above).all(leads),
            Square::Void | Square::Wall => true,
        };
        let is_whole = |RoomPlan { origin, size, squares, openings, .. }: &RoomPlan| {
            let is_placed = origin.to_array().iter().all(|along| (-REACH..=REACH).contains(along));
            let is_sized = size.min_element() >= 0 && size.max_element() <= REACH;
            (is_placed && is_sized && size.as_i64vec2().element_product() == squares.len() as i64)
                && squares.iter().all(is_linked)
                && openings.iter().all(|opening| leads(opening.to))
        };
        (1..=MAX_LEVEL_ROOMS).contains(&self.rooms.len())
            && self.rooms.iter().map(|room| room.squares.len()).sum::<usize>() <= MAX_LEVEL_SECTORS
            && self.rooms.iter().all(is_whole)
            && self.alternates.as_flattened().iter().copied().chain(self.start.map(|start| start.room)).all(is_room)
    }

    /// For each room's place, the room whose contents are there.
    pub fn contents(&self, is_flipped: bool) -> Vec<usize> {
        let mut contents = Vec::from_iter(0..self.rooms.len());
        self.alternates.iter().filter(|_| is_flipped).for_each(|&[room, alternate]| contents.swap(room, alternate));
        contents
    }
}

/// A layout with its alternates swapped in or not.
#[derive(Clone, Copy)]
pub(super) struct Arranged<'a> {
    pub layout: &'a Layout,
    pub contents: &'a [usize],
}

impl<'a> Arranged<'a> {
    pub fn room(self, room: usize) -> &'a RoomPlan {
        &self.layout.rooms[self.contents[room]]
    }

    /// The sector at `spot` as seen from `room`, with the room that has it.
    pub fn sector(self, room: usize, spot: IVec2) -> Option<(usize, &'a Sector)> {
        self.follow(room, spot, &mut (0..MAX_SECTOR_LINKS))
    }

    /// The last sector that is reached from `sector` through the openings that `way` picks.
    pub fn end(self, mut sector: &'a Sector, spot: IVec2, way: fn(&Sector) -> Option<Link>) -> &'a Sector {
        let mut links = 0..MAX_SECTOR_LINKS;
        while let Some(Link::Room(room)) = way(sector)
            && let Some((_, next)) = self.follow(room as usize, spot, &mut links)
        {
            sector = next;
        }
        sector
    }

    /// Each room that it looks at uses up one of the `links`, since a file's may go round in a circle.
    fn follow(self, mut room: usize, spot: IVec2, links: &mut Range<usize>) -> Option<(usize, &'a Sector)> {
        for _ in links {
            match self.room(room).get(spot) {
                Square::Beside(Link::Room(next)) => room = *next as usize,
                square => return Some((room, square.sector()?)),
            }
        }
        None
    }
}
