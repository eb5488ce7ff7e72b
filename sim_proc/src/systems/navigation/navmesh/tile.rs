//! A tile of the navigation mesh, in metres from its own origin.

use glam::{DVec3, Vec3};

use crate::content::Extent;
use crate::systems::navigation::geometry_2d;

/// An edge of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::systems::navigation) enum Side {
    West,
    South,
    East,
    North,
}

impl Side {
    /// In rerecast's order.
    pub(super) const ALL: [Self; 4] = [Self::West, Self::South, Self::East, Self::North];

    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    /// The columns and rows to the tile on this side.
    pub fn step(self) -> [i64; 2] {
        [[-1, 0], [0, 1], [1, 0], [0, -1]][self as usize]
    }
}

/// What lies across an edge of a polygon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::systems::navigation) enum EdgeNeighbour {
    Nothing,
    Polygon(u16),
    Tile(Side),
}

/// A convex piece of floor, anywhere on which the agent fits.
#[derive(Debug)]
pub(in crate::systems::navigation) struct Polygon {
    /// Its corners, and then the points that its triangles add to follow the ground.
    pub(super) vertices: Box<[Vec3]>,
    /// One for each corner: that from it to the next.
    pub(super) edges: Box<[EdgeNeighbour]>,
    pub(super) triangles: Box<[[u8; 3]]>,
    /// Whether it is inside a solid, where no path may start or end.
    pub is_buried: bool,
}

impl Polygon {
    /// The left and right ends of each edge, as seen from inside, with what lies across it.
    pub fn edges(&self) -> impl Iterator<Item = ([DVec3; 2], EdgeNeighbour)> {
        self.edges.iter().enumerate().map(|(index, &beyond)| (self.edge(index), beyond))
    }

    fn edge(&self, index: usize) -> [DVec3; 2] {
        [index, (index + 1) % self.edges.len()].map(|corner| self.vertices[corner].as_dvec3())
    }

    pub fn extent(&self) -> Extent {
        Extent::of(self.vertices.iter().map(|vertex| vertex.as_dvec3()))
    }

    pub(super) fn middle(&self) -> DVec3 {
        self.nearest(self.edges().map(|([left, _], _)| left).sum::<DVec3>() / self.edges.len() as f64)
    }

    /// Its point that is nearest to `point` as seen from above, at the height of the floor there.
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        let mut best = self.vertices[0].as_dvec3();
        for triangle in &self.triangles {
            let near =
                geometry_2d::nearest_in(triangle.map(|index| self.vertices[usize::from(index)].as_dvec3()), point);
            match geometry_2d::distance(near, point) {
                0.0 => return near,
                gap if gap < geometry_2d::distance(best, point) => best = near,
                _ => {}
            }
        }
        best
    }
}

#[derive(Debug, Default)]
pub(in crate::systems::navigation) struct Tile {
    pub polygons: Vec<Polygon>,
    /// For each side, the polygons that have an edge on it, with that edge.
    border_polygons: [Vec<(u16, u8)>; 4],
    /// The memory that it takes, roughly.
    pub(super) bytes: usize,
}

impl Tile {
    pub(super) fn new(polygons: Vec<Polygon>) -> Self {
        let mut tile = Self::default();
        for (number, polygon) in (0..).zip(&polygons) {
            for (edge, beyond) in (0..).zip(&polygon.edges) {
                if let EdgeNeighbour::Tile(side) = *beyond {
                    tile.border_polygons[side as usize].push((number, edge));
                }
            }
            let Polygon { vertices, edges, triangles, .. } = polygon;
            tile.bytes +=
                2 * size_of::<Polygon>() + size_of_val(&**vertices) + size_of_val(&**edges) + size_of_val(&**triangles);
        }
        Self { polygons, ..tile }
    }

    /// The edges that lie on one side, each with its polygon's number.
    pub fn border_edges(&self, side: Side) -> impl Iterator<Item = (u16, [DVec3; 2])> {
        self.border_polygons[side as usize]
            .iter()
            .map(|&(number, edge)| (number, self.polygons[usize::from(number)].edge(edge.into())))
    }
}
