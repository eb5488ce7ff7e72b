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

/// Gives every opening its other side, and checks what results. A fault comes with its room and spot.
pub(super) fn join(layout: &mut Layout) -> Result<(), (usize, IVec2, Invalid)> {
    let (mut openings, mut base) = (Vec::new(), Vec::from_iter(0..layout.rooms.len()));
    layout.alternates.iter().for_each(|&[room, alternate]| base[alternate] = room);
    for (index, room) in layout.rooms.iter().enumerate() {
        for (spot, sector) in room.sectors() {
            let sideways = SIDES.map(|(step, _)| match *room.get(spot + step) {
                Square::Beside(link) => (Way::Sideways(step), Some(link)),
                _ => (Way::Sideways(step), None),
            });
            let ways = sideways.into_iter().chain([(Way::Down, sector.below), (Way::Up, sector.above)]);
            openings.extend(ways.filter_map(|(way, link)| Some((index, spot, *sector, way, link?))));
        }
    }
    openings.sort_by_key(|&(index, ..)| base[index] != index);
    let flipped = layout.contents(true);
    for (index, spot, sector, way, link) in openings {
        let marked = if let Way::Sideways(step) = way { spot + step } else { spot };
        let fault = |problem: String, cure: &str| (index, marked, Invalid::new("", problem, cure));
        let Link::Room(other) = link else {
            if matches!(way, Way::Sideways(_)) && !(sector.floor.is_flat() && sector.ceiling.is_flat()) {
                return Err(fault(
                    "opens a slanted sector to the outdoors".into(),
                    "put a level sector in the doorway",
                ));
            }
            continue;
        };
        let (other, name) = (other as usize, layout.rooms[other as usize].name.clone());
        if base[other] != other || other == base[index] {
            let cure = "name another room; for a room with two states, name the first";
            return Err(fault(format!("leads to \"{name}\", which is this room or an alternate"), cure));
        }
        // An alternate leads to its base room's neighbours, which lead back to its place.
        let (back, is_first) = (Link::Room(base[index] as u32), base[index] == index);
        let target = if is_first { other } else { flipped[other] };
        let may_change = is_first || target != other;
        answer(layout, target, (spot, sector, way), back, may_change).map_err(|problem| {
            fault(format!("leads to \"{name}\", {problem}"), "check both rooms' `at`, and their maps")
        })?;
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

/// Makes `room` lead `back` through an opening of another's sector, or if it may not change checks that it does.
fn answer(
    layout: &mut Layout,
    room: usize,
    (spot, from, way): (IVec2, Sector, Way),
    back: Link,
    may_change: bool,
) -> Result<(), &'static str> {
    const CLOSED: &str = "which has no open sector there";
    let room = &mut layout.rooms[room];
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
