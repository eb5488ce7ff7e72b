//! Generating the floors, ceilings, walls and portals of a room from its sectors.

use glam::{DVec3, IVec2, IVec3};

use super::integer_box::{ClickBox, merge_boxes};
use super::layout::{
    ActiveLayout, CLICK, GridSquare, LevelLayout, RoomConnection, RoomPortal, SectorData, SectorPlane,
};

/// A sector's four sides: the step to the neighbour there, and the side's left and right corners as seen from inside.
pub(super) const SIDES: [(IVec2, [usize; 2]); 4] =
    [(IVec2::NEG_Y, [0, 1]), (IVec2::X, [1, 3]), (IVec2::Y, [3, 2]), (IVec2::NEG_X, [2, 0])];
/// A sector's corners in counter-clockwise order, as seen from above and as seen from below.
pub(super) const UPWARD: [usize; 4] = [0, 2, 3, 1];
pub(super) const DOWNWARD: [usize; 4] = [0, 1, 3, 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FaceKind {
    Wall,
    Floor,
    DeadlyFloor,
    Ceiling,
    /// The surface of water, which is the only kind that isn't solid.
    Water,
}

#[derive(Clone, Debug)]
pub(super) struct RoomFace {
    pub kind: FaceKind,
    pub grid_pos: IVec2,
    /// Three or four corners, counter-clockwise from the front.
    pub corners: Vec<DVec3>,
}

/// The faces and portals of one room.
#[derive(Default)]
pub(super) struct RoomShell {
    pub faces: Vec<RoomFace>,
    gaps: Vec<((RoomConnection, [i32; 3]), ClickBox)>,
}

/// One side of one sector.
#[derive(Clone, Copy)]
struct SectorEdge<'a> {
    grid_pos: IVec2,
    sector: &'a SectorData,
    side: (IVec2, [usize; 2]),
}

/// Generates the faces and portals of a level's rooms.
///
/// A doorway's walls depend on the sectors on both sides. Where only one of the two rooms has an alternate, that room
/// gets the walls of both sides, so that they change with it.
pub(super) struct RoomMesher<'a> {
    layout: &'a LevelLayout,
    /// The contents of each place, before and after a flip.
    contents: [Vec<usize>; 2],
    /// For each place that a flip changes, the edges of unchanging rooms that open into it.
    adopted_edges: Vec<Vec<SectorEdge<'a>>>,
    /// Whether a neighbouring sector's open height extends through its openings to the rooms above and below.
    sees_through_openings: bool,
}

impl<'a> RoomMesher<'a> {
    pub fn new(layout: &'a LevelLayout, sees_through_openings: bool) -> Self {
        let (contents, adopted_edges) =
            ([false, true].map(|is_flipped| layout.contents(is_flipped)), vec![Vec::new(); layout.rooms.len()]);
        let mut mesher = Self { layout, contents, adopted_edges, sees_through_openings };
        for room in 0..layout.rooms.len() {
            for edge in mesher.edges(room) {
                if let Some(changing) = mesher.wall_owner(room, edge) {
                    mesher.adopted_edges[changing].push(edge);
                }
            }
        }
        mesher
    }

    /// Returns a room's faces and portals, as they are while the room is swapped in.
    pub fn shell(&self, room: usize) -> RoomShell {
        let is_alternate = self.layout.alternates.iter().any(|&[_, alternate]| alternate == room);
        let active = ActiveLayout { layout: self.layout, contents: &self.contents[usize::from(is_alternate)] };
        let place = active.contents.iter().position(|&content| content == room).unwrap_or(room);
        let mut shell = RoomShell::default();
        for (grid_pos, sector) in self.layout.rooms[room].sectors() {
            shell.add_horizontal_faces(active, grid_pos, sector);
        }
        for edge in self.edges(room) {
            let next = edge.grid_pos + edge.side.0;
            match *self.layout.rooms[room].get(next) {
                GridSquare::Beside(to) if to == RoomConnection::Outdoors || self.wall_owner(room, edge).is_some() => {
                    shell.add_doorway(edge, to, [edge.sector.floor, edge.sector.ceiling], 0);
                }
                square => {
                    let beyond = self.air(active, place, next);
                    shell.add_walls(edge, beyond);
                    if let (GridSquare::Beside(to), Some(beyond)) = (square, beyond) {
                        shell.add_doorway(edge, to, beyond, edge.mirror());
                    }
                }
            }
        }
        for &edge in &self.adopted_edges[place] {
            shell.add_walls(edge, self.air(active, place, edge.grid_pos + edge.side.0));
        }
        shell
    }

    fn edges(&self, room: usize) -> impl Iterator<Item = SectorEdge<'a>> + use<'a> {
        self.layout.rooms[room]
            .sectors()
            .flat_map(|(grid_pos, sector)| SIDES.map(|side| SectorEdge { grid_pos, sector, side }))
    }

    /// Returns the place that owns the walls of an edge of `room`, if that is not `room` itself.
    fn wall_owner(&self, room: usize, edge: SectorEdge<'_>) -> Option<usize> {
        let changes = |place: usize| self.contents[1][place] != place;
        let GridSquare::Beside(RoomConnection::Room(next)) = *self.layout.rooms[room].get(edge.grid_pos + edge.side.0)
        else {
            return None;
        };
        Some(next as usize).filter(|&next| changes(next) && !changes(room))
    }

    /// Returns the floor and ceiling at `grid_pos`, as seen from `place`.
    fn air(&self, active: ActiveLayout<'_>, place: usize, grid_pos: IVec2) -> Option<[SectorPlane; 2]> {
        let (_, sector) = active.sector(place, grid_pos)?;
        if !self.sees_through_openings {
            return Some([sector.floor, sector.ceiling]);
        }
        Some([active.end(sector, grid_pos, |it| it.below).floor, active.end(sector, grid_pos, |it| it.above).ceiling])
    }
}

impl SectorEdge<'_> {
    /// Returns the bit by which the neighbouring sector's index for a shared corner differs.
    fn mirror(self) -> usize {
        if self.side.0.x == 0 { 2 } else { 1 }
    }

    /// Returns a plane's heights in clicks at the edge's left and right ends.
    fn ends(self, slope: SectorPlane, mirror: usize) -> [i16; 2] {
        self.side.1.map(|corner| slope.0[corner ^ mirror])
    }
}

impl RoomShell {
    pub fn openings(&self) -> Vec<RoomPortal> {
        let opening = |((to, normal), block): ((RoomConnection, [i32; 3]), ClickBox)| {
            let bounds = block.bounds();
            RoomPortal { to, normal: IVec3::from(normal).as_vec3(), min: bounds.min, max: bounds.max }
        };
        merge_boxes(self.gaps.clone()).into_iter().map(opening).collect()
    }

    fn add_horizontal_face(&mut self, kind: FaceKind, grid_pos: IVec2, slope: SectorPlane, order: [usize; 4]) {
        let corners = slope.corners(grid_pos);
        self.faces.push(RoomFace { kind, grid_pos, corners: order.map(|corner| corners[corner]).into() });
    }

    /// Adds a sector's floor, ceiling and water.
    fn add_horizontal_faces(&mut self, active: ActiveLayout<'_>, grid_pos: IVec2, sector: &SectorData) {
        let floor = if sector.deadly { FaceKind::DeadlyFloor } else { FaceKind::Floor };
        for (link, slope, kind, order, normal) in [
            (sector.below, sector.floor, floor, UPWARD, IVec3::Y),
            (sector.above, sector.ceiling, FaceKind::Ceiling, DOWNWARD, IVec3::NEG_Y),
        ] {
            match link {
                Some(to) => self.gaps.push(((to, normal.into()), ClickBox::column(grid_pos, slope.0[0], slope.0[0]))),
                None => self.add_horizontal_face(kind, grid_pos, slope, order),
            }
        }
        let Some(water) = sector.water.filter(|&water| water > sector.floor.lowest()) else { return };
        let is_dry_above = sector.above.is_some_and(|link| match link {
            RoomConnection::Room(room) => {
                active.sector(room as usize, grid_pos).is_some_and(|(_, above)| above.water.is_none())
            }
            RoomConnection::Outdoors => true,
        });
        if water < sector.ceiling.highest() || is_dry_above {
            self.add_horizontal_face(
                FaceKind::Water,
                grid_pos,
                SectorPlane([water.min(sector.ceiling.highest()); 4]),
                UPWARD,
            );
        }
    }

    /// Adds the portal where an edge opens into the next room, whose floor and ceiling are given.
    fn add_doorway(
        &mut self,
        edge: SectorEdge<'_>,
        to: RoomConnection,
        [floor, ceiling]: [SectorPlane; 2],
        mirror: usize,
    ) {
        let least = |slope, mirror| edge.ends(slope, mirror).into_iter().fold(i16::MAX, i16::min);
        let most = |slope, mirror| edge.ends(slope, mirror).into_iter().fold(i16::MIN, i16::max);
        let low = least(edge.sector.floor, 0).max(least(floor, mirror));
        let high = most(edge.sector.ceiling, 0).min(most(ceiling, mirror));
        let outward = IVec3::new(edge.side.0.x, 0, edge.side.0.y);
        if low < high {
            self.gaps.push(((to, (-outward).into()), ClickBox::column(edge.grid_pos, low, high).side(outward)));
        }
    }

    /// Adds walls over all of an edge that isn't open between the floor and ceiling `beyond`.
    fn add_walls(&mut self, edge: SectorEdge<'_>, beyond: Option<[SectorPlane; 2]>) {
        let own = [edge.sector.floor, edge.sector.ceiling].map(|slope| edge.ends(slope, 0).map(f64::from));
        let other = beyond.map_or([own[1]; 2], |air| air.map(|slope| edge.ends(slope, edge.mirror()).map(f64::from)));
        // The edge is split wherever two height lines cross, so that every strip is a trapezium.
        let mut fractions = vec![0.0, 1.0];
        for (a, b) in own.iter().flat_map(|a| other.iter().map(move |b| (a, b))) {
            let [left, right] = [a[0] - b[0], a[1] - b[1]];
            fractions.extend((left * right < 0.0).then(|| left / (left - right)));
        }
        fractions.sort_by(f64::total_cmp);
        fractions.dedup();

        let corners = edge.sector.floor.corners(edge.grid_pos);
        let [left, right] = edge.side.1.map(|corner| corners[corner]);
        let posts = |fraction: f64| {
            let at = |line: [f64; 2]| line[0] + (line[1] - line[0]) * fraction;
            let (floor, ceiling) = (at(own[0]), at(own[1]).max(at(own[0])));
            let sill = at(other[0]).clamp(floor, ceiling);
            let heights = [floor, sill, at(other[1]).clamp(sill, ceiling), ceiling];
            heights.map(|clicks| left.lerp(right, fraction).with_y(clicks * CLICK))
        };
        for strip in fractions.windows(2) {
            let (left, right) = (posts(strip[0]), posts(strip[1]));
            for low in [0, 2] {
                let mut corners = vec![left[low], right[low], right[low + 1], left[low + 1]];
                corners.dedup_by(|a, b| a.abs_diff_eq(*b, 1e-9));
                if corners[0].abs_diff_eq(corners[corners.len() - 1], 1e-9) {
                    corners.pop();
                }
                if corners.len() >= 3 {
                    self.faces.push(RoomFace { kind: FaceKind::Wall, grid_pos: edge.grid_pos, corners });
                }
            }
        }
    }
}
