//! Locating the sections of a `.phd` file.

use glam::DVec3;

use super::cursor::{PhdCursor, PhdRecord, PhdTable, damaged, native, too_many};
use crate::content::Invalid;
use crate::limits::{MAX_LEVEL_FACES, MAX_LEVEL_FIXTURES, MAX_LEVEL_ROOMS, MAX_LEVEL_SECTORS};

const VERSION: u32 = 0x20;
/// The later versions of the format, with their usual file extensions.
const LATER_VERSIONS: [(u32, &str); 5] = [
    (0x2d, "the second version of the format (.tr2)"),
    (0xff08_0038, "the third version of the format (.tr2)"),
    (0xff18_0038, "the third version of the format (.tr2)"),
    (0xff18_0034, "the third version of the format (.tr2)"),
    (0x0034_5254, "the fourth or fifth version of the format (.tr4, .trc)"),
];
/// The width and height of a texture page, in texels.
pub(super) const PAGE: u32 = 256;

pub(super) struct PhdSections<'a> {
    pub pages: PhdTable<'a>,
    pub rooms: Vec<RoomRecord<'a>>,
    pub floor_data: PhdTable<'a>,
    pub mesh_data: PhdTable<'a>,
    pub mesh_pointers: PhdTable<'a>,
    pub static_kinds: PhdTable<'a>,
    pub textures: PhdTable<'a>,
    pub entities: PhdTable<'a>,
    pub palette: PhdRecord<'a>,
}

pub(super) struct RoomRecord<'a> {
    /// The room's header, which starts with the X and Z of the grid's least corner.
    pub head: PhdRecord<'a>,
    pub vertices: PhdTable<'a>,
    /// The quads, and then the triangles.
    pub faces: [PhdTable<'a>; 2],
    pub sprites: PhdTable<'a>,
    pub portals: PhdTable<'a>,
    /// The number of sectors along the file's X and Z. Z varies fastest.
    pub size: [usize; 2],
    pub sectors: PhdTable<'a>,
    pub ambient: i16,
    pub lights: PhdTable<'a>,
    pub statics: PhdTable<'a>,
    /// The index of the alternate room, and then the flags.
    pub tail: PhdRecord<'a>,
}

impl<'a> PhdSections<'a> {
    /// Walks the whole file, so that one which is truncated anywhere is refused.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Invalid> {
        let mut cursor = PhdCursor::new(PhdRecord { offset: 0, bytes });
        check_version(cursor.row(4, "the version")?.u32(0))?;
        let pages = cursor.list((PAGE * PAGE) as usize, "texture pages")?;
        cursor.row(4, "an unused word")?;
        let rooms = rooms(&mut cursor)?;
        let floor_data = cursor.list(2, "words of floor data")?;
        let (mesh_data, mesh_pointers) = (cursor.list(2, "words of mesh data")?, cursor.list(4, "mesh pointers")?);
        let skip = |cursor: &mut PhdCursor<'a>, lists: &[(usize, &str)]| {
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

    /// Checks a room index that was read at `offset`. `what` describes the reference, such as "a portal to".
    pub fn room(&self, room: usize, what: &str, offset: usize) -> Result<usize, Invalid> {
        let count = self.rooms.len();
        let missing = || damaged(offset, format_args!("{what} room {room}, though its rooms are 0 to {}", count - 1));
        (room < count).then_some(room).ok_or_else(missing)
    }
}

impl RoomRecord<'_> {
    /// Returns the origin of the room's vertices and portal corners.
    pub fn origin(&self) -> DVec3 {
        native([self.head.i32(0).into(), 0.0, self.head.i32(4).into()])
    }

    pub fn is_flooded(&self) -> bool {
        self.tail.u16(2) & 1 != 0
    }
}

fn check_version(version: u32) -> Result<(), Invalid> {
    let help = "use a level of version 0x20, the first version of the format";
    let problem = match LATER_VERSIONS.iter().find(|later| later.0 == version) {
        _ if version == VERSION => return Ok(()),
        Some((_, name)) => format!("is a level in {name}: it has version {version:#x} at offset 0"),
        None => format!("is not a level of any known version: it has {version:#x} at offset 0"),
    };
    Err(Invalid::new("", problem, help))
}

fn rooms<'a>(cursor: &mut PhdCursor<'a>) -> Result<Vec<RoomRecord<'a>>, Invalid> {
    let count = cursor.row(2, "the count of rooms")?;
    if !(1..=MAX_LEVEL_ROOMS).contains(&count.index(0)) {
        let problem = format_args!("a count of {} rooms, where 1 to {MAX_LEVEL_ROOMS} are allowed", count.index(0));
        return Err(damaged(count.offset, problem));
    }
    let (mut rooms, mut totals) = (Vec::new(), [0; 3]);
    for _ in 0..count.index(0) {
        let room = room(cursor)?;
        // A static mesh makes two entities: a visible model and a box collider.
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

fn room<'a>(cursor: &mut PhdCursor<'a>) -> Result<RoomRecord<'a>, Invalid> {
    let head = cursor.row(16, "a room")?;
    let mut geometry = PhdCursor::new(cursor.list(2, "words of a room's geometry")?.whole);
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
