//! Connecting rooms. A map names its neighbour on one side of an opening, and the other side is filled in to match.

use glam::IVec2;

use crate::content::Invalid;
use crate::content::level::layout::{GridSquare, LevelLayout, RoomConnection, SectorData};
use crate::content::level::room_mesher::SIDES;

/// The direction in which a sector opens into another room.
#[derive(Clone, Copy)]
enum OpeningDirection {
    /// Toward the sector that is this step away.
    Sideways(IVec2),
    Down,
    Up,
}

/// An error, with its room and grid position.
type MapError = (usize, IVec2, Invalid);

/// An opening from one sector into another room.
#[derive(Clone, Copy)]
struct SectorOpening {
    room: usize,
    grid_pos: IVec2,
    sector: SectorData,
    direction: OpeningDirection,
    to: RoomConnection,
}

/// Gives every opening its other side, and validates the result.
pub(super) fn connect_rooms(layout: &mut LevelLayout) -> Result<(), MapError> {
    let (mut base, flipped) = (Vec::from_iter(0..layout.rooms.len()), layout.contents(true));
    layout.alternates.iter().for_each(|&[room, alternate]| base[alternate] = room);
    let (firsts, alternates): (Vec<_>, Vec<_>) =
        sector_openings(layout).into_iter().partition(|it| base[it.room] == it.room);
    for opening in firsts {
        let Some(other) = opening.target(layout, &base)? else { continue };
        connect_back(layout, other, opening, opening.room, true)
            .map_err(|problem| opening.error(layout, other, problem))?;
    }
    // An alternate inherits its base room's openings, but may wall up a doorway.
    for opening in sector_openings(layout).into_iter().filter(|it| base[it.room] == it.room) {
        let Some(other) = opening.target(layout, &base)?.filter(|&other| flipped[other] != other) else { continue };
        let answered = connect_back(layout, flipped[other], opening, opening.room, true);
        if !matches!(opening.direction, OpeningDirection::Sideways(_)) {
            answered.map_err(|problem| opening.error(layout, flipped[other], problem))?;
        }
    }
    // An alternate can add an opening only to a room that flips with it.
    for opening in alternates {
        let Some(other) = opening.target(layout, &base)? else { continue };
        connect_back(layout, flipped[other], opening, base[opening.room], flipped[other] != other)
            .map_err(|problem| opening.error(layout, other, problem))?;
    }
    for (index, room) in layout.rooms.iter().enumerate() {
        let is_crushed = |sector: &SectorData| (0..4).any(|corner| sector.floor.0[corner] > sector.ceiling.0[corner]);
        if let Some((grid_pos, _)) = room.sectors().find(|(_, sector)| is_crushed(sector)) {
            return Err((
                index,
                grid_pos,
                Invalid::new("", "has its floor above its ceiling", "raise `height` or `ceiling`"),
            ));
        }
    }
    Ok(())
}

fn sector_openings(layout: &LevelLayout) -> Vec<SectorOpening> {
    let mut sector_openings = Vec::new();
    for (room, plan) in layout.rooms.iter().enumerate() {
        for (grid_pos, &sector) in plan.sectors() {
            let sideways = SIDES.map(|(step, _)| match *plan.get(grid_pos + step) {
                GridSquare::Beside(link) => (OpeningDirection::Sideways(step), Some(link)),
                _ => (OpeningDirection::Sideways(step), None),
            });
            let ways = sideways
                .into_iter()
                .chain([(OpeningDirection::Down, sector.below), (OpeningDirection::Up, sector.above)]);
            sector_openings.extend(
                ways.filter_map(|(direction, link)| {
                    Some(SectorOpening { room, grid_pos, sector, direction, to: link? })
                }),
            );
        }
    }
    sector_openings
}

impl SectorOpening {
    /// Returns the room that the opening leads to, or `None` for the outdoors. `base` maps each alternate to its base
    /// room.
    fn target(self, layout: &LevelLayout, base: &[usize]) -> Result<Option<usize>, MapError> {
        let is_level = self.sector.floor.is_flat() && self.sector.ceiling.is_flat();
        match self.to {
            RoomConnection::Outdoors if is_level || !matches!(self.direction, OpeningDirection::Sideways(_)) => {
                Ok(None)
            }
            RoomConnection::Outdoors => {
                Err(self.placed("opens a slanted sector to the outdoors", "put a level one in the doorway"))
            }
            RoomConnection::Room(other)
                if base[other as usize] != other as usize || base[self.room] == other as usize =>
            {
                let name = &layout.rooms[other as usize].name;
                let problem = format!("leads to \"{name}\", which is this room or an alternate");
                Err(self.placed(&problem, "name another room; for a room with two states, name the first"))
            }
            RoomConnection::Room(other) => Ok(Some(other as usize)),
        }
    }

    fn error(self, layout: &LevelLayout, other: usize, problem: &str) -> MapError {
        let problem = format!("leads to \"{}\", {problem}", layout.rooms[other].name);
        self.placed(&problem, "check both rooms' `at`, and their maps")
    }

    fn placed(self, problem: &str, help: &str) -> MapError {
        let marked =
            if let OpeningDirection::Sideways(step) = self.direction { self.grid_pos + step } else { self.grid_pos };
        (self.room, marked, Invalid::new("", problem, help))
    }
}

/// Makes `room` lead to the room `back` through an opening. Unless `may_change` is set, it only checks that it does
/// already.
fn connect_back(
    layout: &mut LevelLayout,
    room: usize,
    SectorOpening { grid_pos, sector: from, direction, .. }: SectorOpening,
    back: usize,
    may_change: bool,
) -> Result<(), &'static str> {
    const CLOSED: &str = "which has no open sector there";
    let (room, back) = (&mut layout.rooms[room], RoomConnection::Room(back as u32));
    let answer = match (direction, *room.get(grid_pos)) {
        (OpeningDirection::Sideways(step), _) if room.get(grid_pos + step).sector().is_none() => return Err(CLOSED),
        (OpeningDirection::Sideways(_), GridSquare::Open(_)) => {
            return Err("which has a sector of its own on this side of the doorway");
        }
        (OpeningDirection::Sideways(_), GridSquare::Beside(link)) if link != back => {
            return Err("which leads elsewhere from there");
        }
        (OpeningDirection::Sideways(_), _) => GridSquare::Beside(back),
        (OpeningDirection::Down, GridSquare::Open(sector))
            if sector.above.is_none_or(|it| it == back && sector.ceiling == from.floor) =>
        {
            GridSquare::Open(SectorData { above: Some(back), ceiling: from.floor, ..sector })
        }
        (OpeningDirection::Up, GridSquare::Open(sector))
            if sector.below.is_none_or(|it| it == back && sector.floor == from.ceiling) =>
        {
            GridSquare::Open(SectorData { below: Some(back), floor: from.ceiling, ..sector })
        }
        (_, GridSquare::Open(_)) => return Err("which opens there to another room, or at another height"),
        _ => return Err(CLOSED),
    };
    let square = room.get_mut(grid_pos).ok_or(CLOSED)?;
    if !may_change && *square != answer {
        return Err("which this room's first state doesn't open into there");
    }
    *square = answer;
    Ok(())
}
