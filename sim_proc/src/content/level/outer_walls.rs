//! The outside walls and roof of a level that opens to the outdoors. Rooms' own faces are visible only from inside.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::IVec2;

use super::layout::{GridSquare, LevelLayout, RoomConnection, SectorPlane};
use super::room_mesher::{DOWNWARD, FaceKind, RoomFace, SIDES, UPWARD};

/// The thickness in clicks of the slabs above a room's highest ceiling and below its lowest floor.
const SLAB: i16 = 1;

/// The heights that the building occupies at one grid position.
#[derive(Default)]
struct SolidColumn {
    /// Disjoint ranges of heights, in ascending order.
    built: Vec<Range<i16>>,
    /// The heights at which a floor or a ceiling opens to the outdoors.
    outdoor_openings: Vec<i16>,
    /// The heights that are open toward each of the [`SIDES`].
    doors: [Vec<Range<i16>>; 4],
}

/// Returns the faces that are visible from outdoors, or none if the level is closed. The walls reach down to the height
/// `base`, in clicks, if it is given.
pub(super) fn exterior(layout: &LevelLayout, base: Option<i16>) -> Vec<RoomFace> {
    if !layout.rooms.iter().flat_map(|room| &room.openings).any(|opening| opening.to == RoomConnection::Outdoors) {
        return Vec::new();
    }
    let (solid_columns, mut faces) = (solid_columns(layout, base), Vec::new());
    for (&grid_pos, column) in &solid_columns {
        let grid_pos = IVec2::from(grid_pos);
        let at = |clicks: i16| SectorPlane([clicks; 4]).corners(grid_pos);
        for span in &column.built {
            for (clicks, order) in [(span.end, UPWARD), (span.start, DOWNWARD)] {
                let corners = order.map(|corner| at(clicks)[corner]).into();
                faces.extend((!column.outdoor_openings.contains(&clicks)).then_some(RoomFace {
                    kind: FaceKind::Floor,
                    grid_pos,
                    corners,
                }));
            }
        }
        for ((step, [left, right]), doors) in SIDES.into_iter().zip(&column.doors) {
            let neighbour = solid_columns.get(&(grid_pos + step).to_array()).into_iter().flat_map(|next| &next.built);
            for bare in neighbour.chain(doors).fold(column.built.clone(), without) {
                let (low, high) = (at(bare.start), at(bare.end));
                let corners = vec![low[right], low[left], high[left], high[right]];
                faces.push(RoomFace { kind: FaceKind::Wall, grid_pos, corners });
            }
        }
    }
    faces
}

fn solid_columns(layout: &LevelLayout, base: Option<i16>) -> BTreeMap<[i32; 2], SolidColumn> {
    let mut solid_columns = BTreeMap::<[i32; 2], SolidColumn>::new();
    for room in &layout.rooms {
        let heights = room.sectors().map(|(_, sector)| (sector.floor.lowest(), sector.ceiling.highest()));
        let Some((low, high)) = heights.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { continue };
        for (grid_pos, square) in
            room.squares().filter(|(_, square)| matches!(square, GridSquare::Wall | GridSquare::Open(_)))
        {
            let (column, mut span) =
                (solid_columns.entry(grid_pos.into()).or_default(), (low - SLAB).min(base.unwrap_or(low))..high + SLAB);
            if let GridSquare::Open(sector) = square {
                let air = sector.floor.lowest()..sector.ceiling.highest();
                for (link, end, clicks) in
                    [(sector.below, &mut span.start, air.start), (sector.above, &mut span.end, air.end)]
                {
                    // The room beyond an opening has slabs of its own.
                    *end = link.map_or(*end, |_| clicks);
                    column.outdoor_openings.extend((link == Some(RoomConnection::Outdoors)).then_some(clicks));
                }
                for ((step, _), doors) in SIDES.into_iter().zip(&mut column.doors) {
                    doors.extend(
                        (*room.get(grid_pos + step) == GridSquare::Beside(RoomConnection::Outdoors))
                            .then(|| air.clone()),
                    );
                }
            }
            column.built.push(span);
        }
    }
    for column in solid_columns.values_mut() {
        column.built.sort_by_key(|span| span.start);
        column.built.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
    }
    solid_columns
}

fn without(spans: Vec<Range<i16>>, hole: &Range<i16>) -> Vec<Range<i16>> {
    let parts = |span: Range<i16>| [span.start..span.end.min(hole.start), span.start.max(hole.end)..span.end];
    spans.into_iter().flat_map(parts).filter(|part| !part.is_empty()).collect()
}
