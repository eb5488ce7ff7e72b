//! A level's rooms and sectors, in the form that both text maps and level files are converted to.
//!
//! Coordinates are in native axes, relative to the level's origin. Each room index is also a *place* that portals lead
//! to. Flipping a level swaps the contents of some places with those of their alternates.

use std::ops::Range;

use farfield_shm::coords::Convention;
use glam::{DVec2, DVec3, IVec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_LEVEL_ROOMS, MAX_LEVEL_SECTORS, MAX_SECTOR_LINKS};

/// The width of a sector, in metres.
pub(super) const SECTOR: f64 = 2.0;
/// The width of a sector, in clicks.
pub(super) const SECTOR_CLICKS: i32 = Convention::SECTOR_UNITS / Convention::CLICK_UNITS;
/// The length of a click, the unit of height, in metres.
pub(super) const CLICK: f64 = SECTOR / SECTOR_CLICKS as f64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(in crate::content) struct LevelLayout {
    #[serde(rename = "rooms")]
    pub rooms: Vec<RoomGrid>,
    /// Pairs of a room and its alternate. A flip swaps them in this order.
    #[serde(rename = "alternates")]
    pub alternates: Vec<[usize; 2]>,
    #[serde(rename = "start")]
    pub start: Option<PlayerStart>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(in crate::content) struct PlayerStart {
    #[serde(rename = "room")]
    pub room: usize,
    /// The position of the player's feet.
    #[serde(rename = "position")]
    pub position: DVec3,
    /// The yaw, in degrees.
    #[serde(rename = "yaw")]
    pub yaw: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::content) struct RoomGrid {
    #[serde(rename = "name")]
    pub name: String,
    /// The least grid position. A grid position counts sectors along X and Z.
    #[serde(rename = "origin")]
    origin: IVec2,
    #[serde(rename = "size")]
    size: IVec2,
    /// The grid in row-major order, with X varying fastest.
    #[serde(rename = "squares")]
    squares: Vec<GridSquare>,
    #[serde(rename = "openings")]
    pub openings: Vec<RoomPortal>,
}

/// What a room has at one grid position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::content) enum GridSquare {
    /// Outside the building. From inside, it acts as a wall.
    #[serde(rename = "Void")]
    Void,
    #[serde(rename = "Wall")]
    Wall,
    /// A doorway: the sector belongs to the adjoining room.
    #[serde(rename = "Beside")]
    Beside(RoomConnection),
    #[serde(rename = "Open")]
    Open(SectorData),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::content) enum RoomConnection {
    #[serde(rename = "Room")]
    Room(u32),
    #[serde(rename = "Outdoors")]
    Outdoors,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::content) struct SectorData {
    #[serde(rename = "floor")]
    pub floor: SectorPlane,
    #[serde(rename = "ceiling")]
    pub ceiling: SectorPlane,
    /// The room that the floor opens into, if it is an opening.
    #[serde(rename = "below", skip_serializing_if = "Option::is_none")]
    pub below: Option<RoomConnection>,
    #[serde(rename = "above", skip_serializing_if = "Option::is_none")]
    pub above: Option<RoomConnection>,
    /// The height of the water's surface, in clicks.
    #[serde(rename = "water", skip_serializing_if = "Option::is_none")]
    pub water: Option<i16>,
    #[serde(rename = "deadly", skip_serializing_if = "std::ops::Not::not")]
    pub deadly: bool,
    #[serde(rename = "trigger", skip_serializing_if = "Option::is_none")]
    pub trigger: Option<u16>,
    /// Whether a character who enters swaps the alternates in, or out.
    #[serde(rename = "flip", skip_serializing_if = "Option::is_none")]
    pub flip: Option<bool>,
}

/// A plane, as its heights in clicks at a sector's corners. Bits 0 and 1 of a corner's index choose the greater x and
/// z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::content) struct SectorPlane(pub [i16; 4]);

/// A portal out of a room.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(in crate::content) struct RoomPortal {
    #[serde(rename = "to")]
    pub to: RoomConnection,
    /// The normal, which points into the room that has the portal.
    #[serde(rename = "normal")]
    pub normal: Vec3,
    #[serde(rename = "min")]
    pub min: Vec3,
    #[serde(rename = "max")]
    pub max: Vec3,
}

impl SectorData {
    /// The `water` of a sector that is completely flooded.
    pub const FLOODED: Option<i16> = Some(i16::MAX);
}

impl SectorPlane {
    /// Returns the plane whose lowest corner is at `lowest`, and which rises by `x` and `z` clicks across a sector.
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

    /// Returns the height in metres, at fractions of the sector's width along X and Z.
    pub fn at(self, fractions: DVec2) -> f64 {
        let [least, x, z, _] = self.0.map(f64::from);
        CLICK * (least + (x - least) * fractions.x + (z - least) * fractions.y)
    }

    /// Returns the point on the plane at the centre of a sector.
    pub fn middle(self, grid_pos: IVec2) -> DVec3 {
        let level = (grid_pos.as_dvec2() + 0.5) * SECTOR;
        DVec3::new(level.x, self.at(DVec2::splat(0.5)), level.y)
    }

    /// Returns the points on the plane at the corners of a sector.
    pub fn corners(self, grid_pos: IVec2) -> [DVec3; 4] {
        std::array::from_fn(|corner| {
            let level = (grid_pos + IVec2::new(corner as i32 & 1, corner as i32 >> 1)).as_dvec2() * SECTOR;
            DVec3::new(level.x, f64::from(self.0[corner]) * CLICK, level.y)
        })
    }
}

/// Returns the grid position that contains `point`, and the point's fractional position in that sector.
pub(super) fn grid_pos_of(point: DVec3) -> (IVec2, DVec2) {
    let sectors = point.xz() / SECTOR;
    (sectors.floor().as_ivec2(), sectors - sectors.floor())
}

impl RoomGrid {
    /// Returns a room that is all void.
    pub fn new(name: String, origin: IVec2, size: IVec2) -> Self {
        Self {
            name,
            origin,
            size,
            squares: vec![GridSquare::Void; size.element_product() as usize],
            openings: Vec::new(),
        }
    }

    pub fn get(&self, grid_pos: IVec2) -> &GridSquare {
        self.index(grid_pos).map_or(&GridSquare::Void, |index| &self.squares[index])
    }

    pub fn get_mut(&mut self, grid_pos: IVec2) -> Option<&mut GridSquare> {
        self.index(grid_pos).map(|index| &mut self.squares[index])
    }

    fn index(&self, grid_pos: IVec2) -> Option<usize> {
        let within = grid_pos.saturating_sub(self.origin);
        let is_inside = within.cmpge(IVec2::ZERO).all() && within.cmplt(self.size).all();
        is_inside.then(|| (within.y * self.size.x + within.x) as usize)
    }

    pub fn squares(&self) -> impl Iterator<Item = (IVec2, &GridSquare)> {
        let grid_pos = |index: i32| self.origin + IVec2::new(index % self.size.x, index / self.size.x);
        self.squares.iter().zip(0..).map(move |(square, index)| (grid_pos(index), square))
    }

    pub fn sectors(&self) -> impl Iterator<Item = (IVec2, &SectorData)> {
        self.squares().filter_map(|(grid_pos, square)| Some((grid_pos, square.sector()?)))
    }

    /// Returns the origin of the room's meshes: a sector's corner near the room's centre.
    pub fn anchor(&self) -> DVec3 {
        let floor = self.sectors().next().map_or(0, |(_, sector)| sector.floor.lowest());
        SectorPlane([floor; 4]).corners(self.origin + self.size / 2)[0]
    }
}

impl GridSquare {
    pub fn sector(&self) -> Option<&SectorData> {
        if let Self::Open(sector) = self { Some(sector) } else { None }
    }
}

impl LevelLayout {
    /// Returns whether a layout from a save is within the limits, and every room index in it is valid.
    pub fn is_valid(&self) -> bool {
        /// The greatest distance from the origin, in sectors. A level file's coordinates reach half as far.
        const REACH: i32 = 1 << 22;
        let is_room = |room: usize| room < self.rooms.len();
        let leads = |link: RoomConnection| !matches!(link, RoomConnection::Room(room) if !is_room(room as usize));
        let is_linked = |square: &GridSquare| match *square {
            GridSquare::Beside(link) => leads(link),
            GridSquare::Open(SectorData { below, above, .. }) => below.into_iter().chain(above).all(leads),
            GridSquare::Void | GridSquare::Wall => true,
        };
        let is_whole = |RoomGrid { origin, size, squares, openings, .. }: &RoomGrid| {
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

    /// Returns, for each place, the room whose contents are there.
    pub fn contents(&self, is_flipped: bool) -> Vec<usize> {
        let mut contents = Vec::from_iter(0..self.rooms.len());
        self.alternates.iter().filter(|_| is_flipped).for_each(|&[room, alternate]| contents.swap(room, alternate));
        contents
    }
}

/// A layout with its alternates swapped in or not.
#[derive(Clone, Copy)]
pub(super) struct ActiveLayout<'a> {
    pub layout: &'a LevelLayout,
    pub contents: &'a [usize],
}

impl<'a> ActiveLayout<'a> {
    pub fn room(self, room: usize) -> &'a RoomGrid {
        &self.layout.rooms[self.contents[room]]
    }

    /// Returns the sector at `grid_pos` as seen from `room`, with the room that owns it.
    pub fn sector(self, room: usize, grid_pos: IVec2) -> Option<(usize, &'a SectorData)> {
        self.follow(room, grid_pos, &mut (0..MAX_SECTOR_LINKS))
    }

    /// Returns the last sector that is reached from `sector` through the openings that `direction` selects.
    pub fn end(
        self,
        mut sector: &'a SectorData,
        grid_pos: IVec2,
        direction: fn(&SectorData) -> Option<RoomConnection>,
    ) -> &'a SectorData {
        let mut links = 0..MAX_SECTOR_LINKS;
        while let Some(RoomConnection::Room(room)) = direction(sector)
            && let Some((_, next)) = self.follow(room as usize, grid_pos, &mut links)
        {
            sector = next;
        }
        sector
    }

    /// Follows doorways to a sector. Each step consumes one of `links`, because a file's doorways may form a cycle.
    fn follow(self, mut room: usize, grid_pos: IVec2, links: &mut Range<usize>) -> Option<(usize, &'a SectorData)> {
        for _ in links {
            match self.room(room).get(grid_pos) {
                GridSquare::Beside(RoomConnection::Room(next)) => room = *next as usize,
                square => return Some((room, square.sector()?)),
            }
        }
        None
    }
}
