//! Joining rooms. A map names its neighbour on one side of an opening, and the other side follows.

use glam::IVec2;

use crate::content::Invalid;
use crate::content::level::faces::SIDES;
use crate::content::level::layout::{Layout, Link, Sector, Square};

/// One way in which a sector opens into another room.
#[derive(Clone, Copy)]
enum Way {
    /// Toward the sector that is this step away.
    Sideways(IVec2),
    Down,
    Up,
}

/// A fault, with its room and spot.
type Fault = (usize, IVec2, Invalid);

/// An opening of one sector.
#[derive(Clone, Copy)]
struct Passage {
    room: usize,
    spot: IVec2,
    sector: Sector,
    way: Way,
    to: Link,
}

/// Gives every opening its other side, and checks what results.
pub(super) fn join(layout: &mut Layout) -> Result<(), Fault> {
    let (mut base, flipped) = (Vec::from_iter(0..layout.rooms.len()), layout.contents(true));
    layout.alternates.iter().for_each(|&[room, alternate]| base[alternate] = room);
    let (firsts, alternates): (Vec<_>, Vec<_>) = passages(layout).into_iter().partition(|it| base[it.room] == it.room);
    for passage in firsts {
        let Some(other) = passage.target(layout, &base)? else { continue };
        answer(layout, other, passage, passage.room, true).map_err(|problem| passage.fault(layout, other, problem))?;
    }
    // An alternate has its first state's openings, but may wall a doorway up.
    for passage in passages(layout).into_iter().filter(|it| base[it.room] == it.room) {
        let Some(other) = passage.target(layout, &base)?.filter(|&other| flipped[other] != other) else { continue };
        let answered = answer(layout, flipped[other], passage, passage.room, true);
        if !matches!(passage.way, Way::Sideways(_)) {
            answered.map_err(|problem| passage.fault(layout, flipped[other], problem))?;
        }
    }
    // It can add an opening only to a room that changes with it.
    for passage in alternates {
        let Some(other) = passage.target(layout, &base)? else { continue };
        answer(layout, flipped[other], passage, base[passage.room], flipped[other] != other)
            .map_err(|problem| passage.fault(layout, other, problem))?;
    }
    for (index, room) in layout.rooms.iter().enumerate() {
        let is_crushed = |sector: &Sector| (0..4).any(|corner| sector.floor.0[corner] > sector.ceiling.0[corner]);
        if let Some((spot, _)) = room.sectors().find(|(_, sector)| is_crushed(sector)) {
            return Err((
                index,
                spot,
                Invalid::new("", "has its floor above its ceiling", "raise `height` or `ceiling`"),
            ));
        }
    }
    Ok(())
}

fn passages(layout: &Layout) -> Vec<Passage> {
    let mut passages = Vec::new();
    for (room, plan) in layout.rooms.iter().enumerate() {
        for (spot, &sector) in plan.sectors() {
            let sideways = SIDES.map(|(step, _)| match *plan.get(spot + step) {
                Square::Beside(link) => (Way::Sideways(step), Some(link)),
                _ => (Way::Sideways(step), None),
            });
            let ways = sideways.into_iter().chain([(Way::Down, sector.below), (Way::Up, sector.above)]);
            passages.extend(ways.filter_map(|(way, link)| Some(Passage { room, spot, sector, way, to: link? })));
        }
    }
    passages
}

impl Passage {
    /// The room that it leads to, unless it leads outdoors. `base` has each room's first state.
    fn target(self, layout: &Layout, base: &[usize]) -> Result<Option<usize>, Fault> {
        let is_level = self.sector.floor.is_flat() && self.sector.ceiling.is_flat();
        match self.to {
            Link::Outdoors if is_level || !matches!(self.way, Way::Sideways(_)) => Ok(None),
            Link::Outdoors => {
                Err(self.placed("opens a slanted sector to the outdoors", "put a level one in the doorway"))
            }
            Link::Room(other) if base[other as usize] != other as usize || base[self.room] == other as usize => {
                let name = &layout.rooms[other as usize].name;
                let problem = format!("leads to \"{name}\", which is this room or an alternate");
                Err(self.placed(&problem, "name another room; for a room with two states, name the first"))
            }
            Link::Room(other) => Ok(Some(other as usize)),
        }
    }

    fn fault(self, layout: &Layout, other: usize, problem: &str) -> Fault {
        let problem = format!("leads to \"{}\", {problem}", layout.rooms[other].name);
        self.placed(&problem, "check both rooms' `at`, and their maps")
    }

    fn placed(self, problem: &str, cure: &str) -> Fault {
        let marked = if let Way::Sideways(step) = self.way { self.spot + step } else { self.spot };
        (self.room, marked, Invalid::new("", problem, cure))
    }
}

/// Makes `room` lead `back` through an opening of another's sector, or if it may not change checks that it does.
fn answer(
    layout: &mut Layout,
    room: usize,
    Passage { spot, sector: from, way, .. }: Passage,
    back: usize,
    may_change: bool,
) -> Result<(), &'static str> {
    const CLOSED: &str = "which has no open sector there";
    let (room, back) = (&mut layout.rooms[room], Link::Room(back as u32));
    let answer = match (way, *room.get(spot)) {
        (Way::Sideways(step), _) if room.get(spot + step).sector().is_none() => return Err(CLOSED),
        (Way::Sideways(_), Square::Open(_)) => return Err("which has a sector of its own on this side of the doorway"),
        (Way::Sideways(_), Square::Beside(link)) if link != back => return Err("which leads elsewhere from there"),
        (Way::Sideways(_), _) => Square::Beside(back),
        (Way::Down, Square::Open(sector))
            if sector.above.is_none_or(|it| it == back && sector.ceiling == from.floor) =>
        {
            Square::Open(Sector { above: Some(back), ceiling: from.floor, ..sector })
        }
        (Way::Up, Square::Open(sector)) if sector.below.is_none_or(|it| it == back && sector.floor == from.ceiling) => {
            Square::Open(Sector { below: Some(back), floor: from.ceiling, ..sector })
        }
        (_, Square::Open(_)) => return Err("which opens there to another room, or at another height"),
        _ => return Err(CLOSED),
    };
    let square = room.get_mut(spot).ok_or(CLOSED)?;
    if !may_change && *square != answer {
        return Err("which this room's first state doesn't open into there");
    }
    *square = answer;
    Ok(())
}
