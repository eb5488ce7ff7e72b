//! The floors, ceilings, walls and portals that follow from a room's sectors.

use glam::{DVec3, IVec2, IVec3};

use super::block::{Block, merged};
use super::layout::{Arranged, CLICK, Layout, Link, Opening, Sector, Slope, Square};

/// A sector's sides: the step to its neighbour, and its corners there, left and right as seen from inside.
pub(super) const SIDES: [(IVec2, [usize; 2]); 4] =
    [(IVec2::NEG_Y, [0, 1]), (IVec2::X, [1, 3]), (IVec2::Y, [3, 2]), (IVec2::NEG_X, [2, 0])];
/// A sector's corners, counter-clockwise from above and from below.
pub(super) const UPWARD: [usize; 4] = [0, 2, 3, 1];
pub(super) const DOWNWARD: [usize; 4] = [0, 1, 3, 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stuff {
    Wall,
    Floor,
    DeadlyFloor,
    Ceiling,
    /// The surface of water, which alone isn't solid.
    Water,
}

#[derive(Clone, Debug)]
pub(super) struct Face {
    pub stuff: Stuff,
    pub spot: IVec2,
    /// Three or four, counter-clockwise from the front.
    pub corners: Vec<DVec3>,
}

/// The faces of one room, and the portals between them.
#[derive(Default)]
pub(super) struct Shell {
    pub faces: Vec<Face>,
    gaps: Vec<((Link, [i32; 3]), Block)>,
}

/// One side of one sector.
#[derive(Clone, Copy)]
struct Edge<'a> {
    spot: IVec2,
    sector: &'a Sector,
    side: (IVec2, [usize; 2]),
}

/// Derives the shells of a level's rooms.
///
/// A doorway's walls depend on the sectors on both sides. Where only one of the two rooms has an
/// alternate, that one gets the walls of both sides, so that they change with it.
pub(super) struct Mason<'a> {
    layout: &'a Layout,
    /// Before and after a flip.
    contents: [Vec<usize>; 2],
    /// For each place that changes, the edges of unchanging rooms that open into it.
    thresholds: Vec<Vec<Edge<'a>>>,
    /// Whether a sector's side is open as far as its neighbour's air goes, through other rooms above and below.
    sees_through_openings: bool,
}

impl<'a> Mason<'a> {
    pub fn new(layout: &'a Layout, sees_through_openings: bool) -> Self {
        let (contents, thresholds) =
            ([false, true].map(|is_flipped| layout.contents(is_flipped)), vec![Vec::new(); layout.rooms.len()]);
        let mut mason = Self { layout, contents, thresholds, sees_through_openings };
        for room in 0..layout.rooms.len() {
            for edge in mason.edges(room) {
                if let Some(changing) = mason.keeper(room, edge) {
                    mason.thresholds[changing].push(edge);
                }
            }
        }
        mason
    }

    /// The shell of a room's contents, as they are when they are in use.
    pub fn shell(&self, room: usize) -> Shell {
        let is_alternate = self.layout.alternates.iter().any(|&[_, alternate]| alternate == room);
        let arranged = Arranged { layout: self.layout, contents: &self.contents[usize::from(is_alternate)] };
        let place = arranged.contents.iter().position(|&content| content == room).unwrap_or(room);
        let mut shell = Shell::default();
        for (spot, sector) in self.layout.rooms[room].sectors() {
            shell.add_levels(arranged, spot, sector);
        }
        for edge in self.edges(room) {
            let next = edge.spot + edge.side.0;
            match *self.layout.rooms[room].get(next) {
                Square::Beside(to) if to == Link::Outdoors || self.keeper(room, edge).is_some() => {
                    shell.add_doorway(edge, to, [edge.sector.floor, edge.sector.ceiling], 0);
                }
                square => {
                    let beyond = self.air(arranged, place, next);
                    shell.add_walls(edge, beyond);
                    if let (Square::Beside(to), Some(beyond)) = (square, beyond) {
                        shell.add_doorway(edge, to, beyond, edge.mirror());
                    }
                }
            }
        }
        for &edge in &self.thresholds[place] {
            shell.add_walls(edge, self.air(arranged, place, edge.spot + edge.side.0));
        }
        shell
    }

    fn edges(&self, room: usize) -> impl Iterator<Item = Edge<'a>> + use<'a> {
        self.layout.rooms[room].sectors().flat_map(|(spot, sector)| SIDES.map(|side| Edge { spot, sector, side }))
    }

    /// The place that keeps the walls of an edge of `room`, if that is another.
    fn keeper(&self, room: usize, edge: Edge<'_>) -> Option<usize> {
        let changes = |place: usize| self.contents[1][place] != place;
        let Square::Beside(Link::Room(next)) = *self.layout.rooms[room].get(edge.spot + edge.side.0) else {
            return None;
        };
        Some(next as usize).filter(|&next| changes(next) && !changes(room))
    }

    /// The floor and ceiling at `spot`, as seen from a room's `place`.
    fn air(&self, arranged: Arranged<'_>, place: usize, spot: IVec2) -> Option<[Slope; 2]> {
        let (_, sector) = arranged.sector(place, spot)?;
        if !self.sees_through_openings {
            return Some([sector.floor, sector.ceiling]);
        }
        Some([arranged.end(sector, spot, |it| it.below).floor, arranged.end(sector, spot, |it| it.above).ceiling])
    }
}

impl Edge<'_> {
    /// The bit by which the neighbour's number for a shared corner differs.
    fn mirror(self) -> usize {
        if self.side.0.x == 0 { 2 } else { 1 }
    }

    /// A slope's clicks at the left and right ends.
    fn ends(self, slope: Slope, mirror: usize) -> [i16; 2] {
        self.side.1.map(|corner| slope.0[corner ^ mirror])
    }
}

impl Shell {
    pub fn openings(&self) -> Vec<Opening> {
        let opening = |((to, normal), block): ((Link, [i32; 3]), Block)| {
            let bounds = block.bounds();
            Opening { to, normal: IVec3::from(normal).as_vec3(), min: bounds.min, max: bounds.max }
        };
        merged(self.gaps.clone()).into_iter().map(opening).collect()
    }

    fn add_level(&mut self, stuff: Stuff, spot: IVec2, slope: Slope, order: [usize; 4]) {
        let corners = slope.corners(spot);
        self.faces.push(Face { stuff, spot, corners: order.map(|corner| corners[corner]).into() });
    }

    /// Adds a sector's floor, ceiling and water.
    fn add_levels(&mut self, arranged: Arranged<'_>, spot: IVec2, sector: &Sector) {
        let floor = if sector.deadly { Stuff::DeadlyFloor } else { Stuff::Floor };
        for (link, slope, stuff, order, normal) in [
            (sector.below, sector.floor, floor, UPWARD, IVec3::Y),
            (sector.above, sector.ceiling, Stuff::Ceiling, DOWNWARD, IVec3::NEG_Y),
        ] {
            match link {
                Some(to) => self.gaps.push(((to, normal.into()), Block::column(spot, slope.0[0], slope.0[0]))),
                None => self.add_level(stuff, spot, slope, order),
            }
        }
        let Some(water) = sector.water.filter(|&water| water > sector.floor.lowest()) else { return };
        let is_dry_above = sector.above.is_some_and(|link| match link {
            Link::Room(room) => arranged.sector(room as usize, spot).is_some_and(|(_, above)| above.water.is_none()),
            Link::Outdoors => true,
        });
        if water < sector.ceiling.highest() || is_dry_above {
            self.add_level(Stuff::Water, spot, Slope([water.min(sector.ceiling.highest()); 4]), UPWARD);
        }
    }

    /// Adds the portal where an edge is open to the air `beyond`.
    fn add_doorway(&mut self, edge: Edge<'_>, to: Link, [floor, ceiling]: [Slope; 2], mirror: usize) {
        let least = |slope, mirror| edge.ends(slope, mirror).into_iter().fold(i16::MAX, i16::min);
        let most = |slope, mirror| edge.ends(slope, mirror).into_iter().fold(i16::MIN, i16::max);
        let low = least(edge.sector.floor, 0).max(least(floor, mirror));
        let high = most(edge.sector.ceiling, 0).min(most(ceiling, mirror));
        let outward = IVec3::new(edge.side.0.x, 0, edge.side.0.y);
        if low < high {
            self.gaps.push(((to, (-outward).into()), Block::column(edge.spot, low, high).side(outward)));
        }
    }

    /// Closes all of an edge that isn't open to the air `beyond`.
    fn add_walls(&mut self, edge: Edge<'_>, beyond: Option<[Slope; 2]>) {
        let own = [edge.sector.floor, edge.sector.ceiling].map(|slope| edge.ends(slope, 0).map(f64::from));
        let other = beyond.map_or([own[1]; 2], |air| air.map(|slope| edge.ends(slope, edge.mirror()).map(f64::from)));
        // Between the shares of the edge at which two lines cross, every strip is a trapezium.
        let mut shares = vec![0.0, 1.0];
        for (a, b) in own.iter().flat_map(|a| other.iter().map(move |b| (a, b))) {
            let [left, right] = [a[0] - b[0], a[1] - b[1]];
            shares.extend((left * right < 0.0).then(|| left / (left - right)));
        }
        shares.sort_by(f64::total_cmp);
        shares.dedup();

        let corners = edge.sector.floor.corners(edge.spot);
        let [left, right] = edge.side.1.map(|corner| corners[corner]);
        let posts = |share: f64| {
            let at = |line: [f64; 2]| line[0] + (line[1] - line[0]) * share;
            let (floor, ceiling) = (at(own[0]), at(own[1]).max(at(own[0])));
            let sill = at(other[0]).clamp(floor, ceiling);
            let heights = [floor, sill, at(other[1]).clamp(sill, ceiling), ceiling];
            heights.map(|clicks| left.lerp(right, share).with_y(clicks * CLICK))
        };
        for strip in shares.windows(2) {
            let (left, right) = (posts(strip[0]), posts(strip[1]));
            for low in [0, 2] {
                let mut corners = vec![left[low], right[low], right[low + 1], left[low + 1]];
                corners.dedup_by(|a, b| a.abs_diff_eq(*b, 1e-9));
                if corners[0].abs_diff_eq(corners[corners.len() - 1], 1e-9) {
                    corners.pop();
                }
                if corners.len() >= 3 {
                    self.faces.push(Face { stuff: Stuff::Wall, spot: edge.spot, corners });
                }
            }
        }
    }
}
