//! Building a layout from a `.phd` file's rooms, portals and floor data.

use farfield_shm::coords::{Angle16, Convention};
use glam::{DVec3, IVec2};

use super::cursor::{PhdRecord, damaged, native};
use super::file::{PhdSections, RoomRecord};
use crate::content::level::layout::{
    CLICK, GridSquare, LevelLayout, PlayerStart, RoomConnection, RoomGrid, RoomPortal, SectorData, SectorPlane,
    grid_pos_of,
};
use crate::content::{Extent, Invalid};
use crate::limits::MAX_FLOOR_DATA_WORDS;

/// The floor and ceiling height that marks a solid sector.
const WALL: i8 = -127;
const NO_ROOM: u8 = 255;
/// The bit that marks the last record of a chain, and the last action of a trigger.
const LAST: u16 = 0x8000;
const PLAYER: i16 = 0;

/// A sector's chain of floor data, decoded.
#[derive(Default)]
struct FloorData {
    beside: Option<usize>,
    /// The slants of the floor and of the ceiling, along X and Z.
    slants: [[i8; 2]; 2],
    /// Only the `deadly`, `trigger` and `flip` fields are set.
    sector: SectorData,
}

impl PhdSections<'_> {
    pub fn layout(&self) -> Result<LevelLayout, Invalid> {
        let mut layout = LevelLayout::default();
        for (index, record) in self.rooms.iter().enumerate() {
            layout.rooms.push(self.plan(index, record)?);
            let Ok(alternate) = usize::try_from(record.tail.i16(0)) else { continue };
            let alternate = self.room(alternate, "an alternate", record.tail.offset)?;
            // Two rooms that name each other are one pair. Swapping them twice would change nothing.
            if alternate != index && !(alternate < index && self.rooms[alternate].tail.index(0) == index) {
                layout.alternates.push([index, alternate]);
            }
        }
        if let Some(player) = self.entities.rows().find(|entity| entity.i16(0) == PLAYER) {
            let room = self.room(player.index(2), "a start in", player.offset + 2)?;
            layout.start =
                Some(PlayerStart { room, position: player.point(4), yaw: Angle16(player.i16(16)).degrees() });
        }
        Ok(layout)
    }

    fn plan(&self, index: usize, record: &RoomRecord<'_>) -> Result<RoomGrid, Invalid> {
        if [0, 4].iter().any(|&at| record.head.i32(at) % Convention::SECTOR_UNITS != 0) {
            return Err(damaged(record.head.offset, "a room that doesn't start at a sector's corner"));
        }
        let at = |[x, z]: [f64; 2], clicks: f64| {
            let [width, click] = [Convention::SECTOR_UNITS, Convention::CLICK_UNITS].map(f64::from);
            record.origin() + native([x * width, clicks * click, z * width])
        };
        let least = at([0.0; 2], 0.0).min(at(record.size.map(|count| count as f64), 0.0));
        let size = IVec2::from(record.size.map(|count| count as i32));
        let mut plan = RoomGrid::new(index.to_string(), grid_pos_of(least).0, size);
        for (number, row) in record.sectors.rows().enumerate() {
            let [x, z] = [number / record.size[1], number % record.size[1]].map(|whole| whole as f64);
            let grid_pos = grid_pos_of(at([x + 0.5, z + 0.5], 0.0)).0;
            let slope = |height: &dyn Fn(f64, f64) -> f64| {
                let mut slope = SectorPlane::default();
                for [u, v] in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
                    let corner = at([x + u, z + v], height(u, v));
                    let bits = grid_pos_of(corner).0 - grid_pos;
                    slope.0[(bits.x + 2 * bits.y) as usize] = (corner.y / CLICK) as i16;
                }
                slope
            };
            let square = self.square(row, record.is_flooded(), slope)?;
            plan.get_mut(grid_pos).into_iter().for_each(|place| *place = square);
        }
        plan.openings =
            record.portals.rows().map(|row| self.opening(row, record.origin())).collect::<Result<_, _>>()?;
        Ok(plan)
    }

    /// Converts a sector. `slope` builds a plane from a function that gives the file's height in clicks, at fractions
    /// of the sector's width along the file's X and Z.
    fn square(
        &self,
        row: PhdRecord<'_>,
        is_flooded: bool,
        slope: impl Fn(&dyn Fn(f64, f64) -> f64) -> SectorPlane,
    ) -> Result<GridSquare, Invalid> {
        let FloorData { beside, slants: [floor_slant, ceiling_slant], sector } = self.chain(row)?;
        let link = |at: usize| {
            let room = Some(row.bytes[at]).filter(|&room| room != NO_ROOM);
            room.map(|room| Ok(RoomConnection::Room(self.room(room.into(), "an opening to", row.offset + at)? as u32)))
                .transpose()
        };
        let (below, above): (Result<_, Invalid>, Result<_, Invalid>) = (link(4), link(6));
        let (below, above, [floor, ceiling]) = (below?, above?, [5, 7].map(|at| row.bytes[at].cast_signed()));
        if let Some(room) = beside {
            return Ok(GridSquare::Beside(RoomConnection::Room(room as u32)));
        } else if [floor, ceiling] == [WALL; 2] {
            return Ok(GridSquare::Wall);
        }
        // The file stores the floor's highest corner, and the ceiling's lowest.
        let fall = |slant: i8, fraction: f64| f64::from(slant) * if slant > 0 { 1.0 - fraction } else { -fraction };
        let floor = slope(&|u, v| f64::from(floor) + fall(floor_slant[0], u) + fall(floor_slant[1], v));
        let ceiling = slope(&|u, v| f64::from(ceiling) - fall(ceiling_slant[0], 1.0 - u) - fall(ceiling_slant[1], v));
        if floor.lowest() >= ceiling.highest() && below.or(above).is_none() {
            return Ok(GridSquare::Wall);
        }
        let water = SectorData::FLOODED.filter(|_| is_flooded);
        Ok(GridSquare::Open(SectorData { floor, ceiling, below, above, water, ..sector }))
    }

    fn chain(&self, sector: PhdRecord<'_>) -> Result<FloorData, Invalid> {
        let (first, mut chain) = (sector.index(0), FloorData::default());
        let mut indices = first..first + MAX_FLOOR_DATA_WORDS;
        let mut next = || {
            let endless = || {
                damaged(
                    sector.offset,
                    format_args!("a sector whose floor data doesn't end within {MAX_FLOOR_DATA_WORDS} words"),
                )
            };
            self.floor_data.named(indices.next().ok_or_else(endless)?, "floor data word", sector.offset)
        };
        let mut is_done = first == 0;
        while !is_done {
            let header = next()?;
            match header.u16(0) & 0x1f {
                1 => {
                    let word = next()?;
                    chain.beside = Some(self.room(word.index(0), "a portal to", word.offset)?);
                }
                kind @ (2 | 3) => chain.slants[kind as usize - 2] = next()?.u16(0).to_le_bytes().map(u8::cast_signed),
                4 => read_trigger(header.bytes[1] & 0x7f, &mut chain.sector, || Ok(next()?.u16(0)))?,
                5 => chain.sector.deadly = true,
                kind => return Err(damaged(header.offset, format_args!("floor data of unknown kind {kind}"))),
            }
            is_done = header.u16(0) & LAST != 0;
        }
        Ok(chain)
    }

    fn opening(&self, row: PhdRecord<'_>, origin: DVec3) -> Result<RoomPortal, Invalid> {
        let to = RoomConnection::Room(self.room(row.index(0), "a portal to", row.offset)? as u32);
        let given = row.short_vector(2);
        let axis = given.abs().max_position();
        if given == DVec3::ZERO {
            return Err(damaged(row.offset + 2, "a portal that faces nowhere"));
        }
        let Extent { mut min, mut max } = Extent::of([8, 14, 20, 26].map(|at| origin + row.short_vector(at)));
        // The two sides of a doorway lie one unit apart, which would leave a gap that is in neither room.
        min[axis] = (min[axis].midpoint(max[axis]) / CLICK).round() * CLICK;
        max[axis] = min[axis];
        let normal = DVec3::AXES[axis] * given[axis].signum() + 0.0;
        Ok(RoomPortal { to, normal: normal.as_vec3(), min: min.as_vec3(), max: max.as_vec3() })
    }
}

/// Reads a trigger's words. The trigger number is the argument of its first action.
fn read_trigger(
    condition: u8,
    sector: &mut SectorData,
    mut next: impl FnMut() -> Result<u16, Invalid>,
) -> Result<(), Invalid> {
    const ON_ENTERING_OR_STANDING: [u8; 2] = [0, 1];
    const DUMMY: u8 = 8;
    let _setup = next()?;
    loop {
        let mut word = next()?;
        sector.trigger = sector.trigger.or(Some(word & 0x3ff)).filter(|_| condition != DUMMY);
        match word >> 10 & 0x1f {
            1 => word = next()?,
            action @ 3..=5 if ON_ENTERING_OR_STANDING.contains(&condition) => sector.flip = Some(action != 5),
            _ => {}
        }
        if word & LAST != 0 {
            return Ok(());
        }
    }
}
