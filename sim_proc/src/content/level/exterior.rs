//! The outside of a level that opens to the outdoors. Rooms' own faces show only from within.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::IVec2;

use super::faces::{DOWNWARD, Face, SIDES, Stuff, UPWARD};
use super::layout::{Layout, Link, Slope, Square};

/// Clicks of masonry above a room's highest ceiling, and below its lowest floor.
const SLAB: i16 = 1;

/// What the building takes up at one spot.
#[derive(Default)]
struct Pillar {
    /// In rising order, with gaps between them.
    built: Vec<Range<i16>>,
    /// The heights at which a room opens to the sky or to the depths.
    hatches: Vec<i16>,
    /// The heights that are open toward each of the [`SIDES`].
    doors: [Vec<Range<i16>>; 4],
}

/// The faces that are seen from outdoors, or none if the level is closed. The walls reach down to
/// the click `base`, if there is one.
pub(super) fn exterior(layout: &Layout, base: Option<i16>) -> Vec<Face> {
    if !layout.rooms.iter().flat_map(|room| &room.openings).any(|opening| opening.to == Link::Outdoors) {
        return Vec::new();
    }
    let (pillars, mut faces) = (pillars(layout, base), Vec::new());
    for (&spot, pillar) in &pillars {
        let spot = IVec2::from(spot);
        let at = |clicks: i16| Slope([clicks; 4]).corners(spot);
        for span in &pillar.built {
            for (clicks, order) in [(span.end, UPWARD), (span.start, DOWNWARD)] {
                let corners = order.map(|corner| at(clicks)[corner]).into();
                faces.extend((!pillar.hatches.contains(&clicks)).then_some(Face {
                    stuff: Stuff::Floor,
                    spot,
                    corners,
                }));
            }
        }
        for ((step, [left, right]), doors) in SIDES.into_iter().zip(&pillar.doors) {
            let neighbour = pillars.get(&(spot + step).to_array()).into_iter().flat_map(|next| &next.built);
            for bare in neighbour.chain(doors).fold(pillar.built.clone(), without) {
                let (low, high) = (at(bare.start), at(bare.end));
                let corners = vec![low[right], low[left], high[left], high[right]];
                faces.push(Face { stuff: Stuff::Wall, spot, corners });
            }
        }
    }
    faces
}

fn pillars(layout: &Layout, base: Option<i16>) -> BTreeMap<[i32; 2], Pillar> {
    let mut pillars = BTreeMap::<[i32; 2], Pillar>::new();
    for room in &layout.rooms {
        let heights = room.sectors().map(|(_, sector)| (sector.floor.lowest(), sector.ceiling.highest()));
        let Some((low, high)) = heights.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { continue };
        for (spot, square) in room.squares().filter(|(_, square)| matches!(square, Square::Wall | Square::Open(_))) {
            let (pillar, mut span) =
                (pillars.entry(spot.into()).or_default(), (low - SLAB).min(base.unwrap_or(low))..high + SLAB);
            if let Square::Open(sector) = square {
                let air = sector.floor.lowest()..sector.ceiling.highest();
                for (link, end, clicks) in
                    [(sector.below, &mut span.start, air.start), (sector.above, &mut span.end, air.end)]
                {
                    // Whatever lies beyond an opening brings its own masonry.
                    *end = link.map_or(*end, |_| clicks);
                    pillar.hatches.extend((link == Some(Link::Outdoors)).then_some(clicks));
                }
                for ((step, _), doors) in SIDES.into_iter().zip(&mut pillar.doors) {
                    doors.extend((*room.get(spot + step) == Square::Beside(Link::Outdoors)).then(|| air.clone()));
                }
            }
            pillar.built.push(span);
        }
    }
    for pillar in pillars.values_mut() {
        pillar.built.sort_by_key(|span| span.start);
        pillar.built.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
    }
    pillars
}

fn without(spans: Vec<Range<i16>>, hole: &Range<i16>) -> Vec<Range<i16>> {
    let parts = |span: Range<i16>| [span.start..span.end.min(hole.start), span.start.max(hole.end)..span.end];
    spans.into_iter().flat_map(parts).filter(|part| !part.is_empty()).collect()
}
