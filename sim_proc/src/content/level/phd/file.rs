//! Where each part of a level file lies.

use glam::DVec3;

use super::cursor::{Cursor, Row, Table, damaged, native, too_many};
use crate::content::Invalid;
use crate::limits::{MAX_LEVEL_FACES, MAX_LEVEL_FIXTURES, MAX_LEVEL_ROOMS, MAX_LEVEL_SECTORS};

const VERSION: u32 = 0x20;
/// The versions that followed it, with the files' usual extensions.
const LATER_VERSIONS: [(u32, &str); 5] = [
    (0x2d, "the second version of the format (.tr2)"),
    (0xff08_0038, "the third version of the format (.tr2)"),
    (0xff18_0038, "the third version of the format (.tr2)"),
    (0xff18_0034, "the third version of the format (.tr2)"),
    (0x0034_5254, "the fourth or fifth version of the format (.tr4, .trc)"),
];
/// Texels along each side of a texture page.
pub(super) const PAGE: u32 = 256;

pub(super) struct File<'a> {
    pub pages: Table<'a>,
    pub rooms: Vec<RoomRecord<'a>>,
    pub floor_data: Table<'a>,
    pub mesh_data: Table<'a>,
    pub mesh_pointers: Table<'a>,
    pub static_kinds: Table<'a>,
    pub textures: Table<'a>,
    pub entities: Table<'a>,
    pub palette: Row<'a>,
}

pub(super) struct RoomRecord<'a> {
    /// Starts with the X and Z of the grid's least corner.
    pub head: Row<'a>,
    pub vertices: Table<'a>,
    /// Quads, then triangles.
    pub faces: [Table<'a>; 2],
    pub sprites: Table<'a>,
    pub portals: Table<'a>,
    /// The file's sectors along X and Z. Z runs fastest.
    pub size: [usize; 2],
    pub sectors: Table<'a>,
    pub ambient: i16,
    pub lights: Table<'a>,
    pub statics: Table<'a>,
    /// The alternate room, then the flags.
    pub tail: Row<'a>,
}

impl<'a> File<'a> {
    /// Steps through the whole file, so that one which is cut short anywhere is refused.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Invalid> {
        let mut cursor = Cursor::new(Row { offset: 0, bytes });
        check_version(cursor.row(4, "the version")?.u32(0))?;
        let pages = cursor.list((PAGE * PAGE) as usize, "texture pages")?;
        cursor.row(4, "an unused word")?;
        let rooms = rooms(&mut cursor)?;
        let floor_data = cursor.list(2, "words of floor data")?;
        let (mesh_data, mesh_pointers) = (cursor.list(2, "words of mesh data")?, cursor.list(4, "mesh pointers")?);
        let skip = |cursor: &mut Cursor<'a>, lists: &[(usize, &str)]| {
            lists.iter().try_for_each(|&(stride, what)| cursor.list(stride, what).map(drop))
        };
        skip(&mut cursor, &[(32, "animations"), (6, "state changes"), (8, "animation dispatches")])?;
        skip(&mut cursor, &[(2, "animation commands"), (4, "words of mesh trees"), (2, "words of frames")])?;
        cursor.list(18, "models")?;
        let (static_kinds, textures) = (cursor.list(32, "kinds of static mesh")?, cursor.list(20, "object textures")?);
        skip(&mut cursor, &[(16, "sprite textures"), (8, "sprite sequences"), (16, "cameras"), (16, "sound sources")])?;
        let boxes = cursor.list(20, "path boxes")?;
        cursor.list(2, "overlaps")?;
        cursor.row(12 * boxes.len(), "zones")?;
        cursor.list(2, "words of animated textures")?;
        let entities = cursor.list(22, "entities")?;
        cursor.row(8192, "the light map")?;
        let palette = cursor.row(768, "the palette")?;
        cursor.short_list(16, "cinematic frames")?;
        cursor.short_list(1, "bytes of demo input")?;
        cursor.row(512, "the sound map")?;
        skip(&mut cursor, &[(8, "sound details"), (1, "bytes of samples"), (4, "sample offsets")])?;
        Ok(Self { pages, rooms, floor_data, mesh_data, mesh_pointers, static_kinds, textures, entities, palette })
    }

    /// Checks the room that the field at `offset` names. `what` leads to it, as "a portal to" does.
    pub fn room(&self, room: usize, what: &str, offset: usize) -> Result<usize, Invalid> {
        let count = self.rooms.len();
        let missing = || damaged(offset, format_args!("{what} room {room}, though its rooms are 0 to {}", count - 1));
        (room < count).then_some(room).ok_or_else(missing)
    }
}

impl RoomRecord<'_> {
    /// What its vertices and its portals' corners are measured from.
    pub fn origin(&self) -> DVec3 {
        native([self.head.i32(0).into(), 0.0, self.head.i32(4).into()])
    }

    pub fn is_flooded(&self) -> bool {
        self.tail.u16(2) & 1 != 0
    }
}

fn check_version(version: u32) -> Result<(), Invalid> {
    let cure = "use a level of version 0x20, the first version of the format";
    let problem = match LATER_VERSIONS.iter().find(|later| later.0 == version) {
        _ if version == VERSION => return Ok(()),
        Some((_, name)) => format!("is a level in {name}: it has version {version:#x} at offset 0"),
        None => format!("is not a level of any known version: it has {version:#x} at offset 0"),
    };
    Err(Invalid::new("", problem, cure))
}

fn rooms<'a>(cursor: &mut Cursor<'a>) -> Result<Vec<RoomRecord<'a>>, Invalid> {
    let count = cursor.row(2, "the count of rooms")?;
    if !(1..=MAX_LEVEL_ROOMS).contains(&count.index(0)) {
        let problem = format_args!("a count of {} rooms, where 1 to {MAX_LEVEL_ROOMS} are allowed", count.index(0));
        return Err(damaged(count.offset, problem));
    }
    let (mut rooms, mut totals) = (Vec::new(), [0; 3]);
    for _ in 0..count.index(0) {
        let room = room(cursor)?;
        // A static mesh is what is drawn, and a box that collides.
        let fixtures = room.lights.len() + 2 * room.statics.len();
        let counts = [
            (room.sectors, room.sectors.len(), MAX_LEVEL_SECTORS, "sectors"),
            (room.faces[0], room.faces[0].len() + room.faces[1].len(), MAX_LEVEL_FACES, "faces"),
            (room.lights, fixtures, MAX_LEVEL_FIXTURES, "lights and static meshes"),
        ];
        for (total, (table, count, limit, things)) in totals.iter_mut().zip(counts) {
            *total += count;
            if *total > limit {
                return Err(too_many(table.whole.offset, limit, things));
            }
        }
        rooms.push(room);
    }
    Ok(rooms)
}

fn room<'a>(cursor: &mut Cursor<'a>) -> Result<RoomRecord<'a>, Invalid> {
    let head = cursor.row(16, "a room")?;
    let mut geometry = Cursor::new(cursor.list(2, "words of a room's geometry")?.whole);
    let vertices = geometry.short_list(8, "vertices")?;
    let faces = [geometry.short_list(10, "quads")?, geometry.short_list(8, "triangles")?];
    let (sprites, portals) = (geometry.short_list(4, "sprites")?, cursor.short_list(32, "portals")?);
    let counts = cursor.row(4, "a room's size")?;
    let size = [counts.index(2), counts.index(0)];
    let sectors = cursor.table(size[0] * size[1], 8, "sectors", counts.offset)?;
    let ambient = cursor.row(2, "a room's shade")?.i16(0);
    let (lights, statics) = (cursor.short_list(18, "lights")?, cursor.short_list(18, "static meshes")?);
    let tail = cursor.row(4, "a room's flags")?;
    Ok(RoomRecord { head, vertices, faces, sprites, portals, size, sectors, ambient, lights, statics, tail })
}
