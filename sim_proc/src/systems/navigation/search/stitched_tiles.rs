//! The navmesh tiles that one search has loaded, joined into one mesh.

use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::Extent;
use crate::limits::MAX_PATH_TILES;
use crate::state::Halt;
use crate::systems::navigation::borrowed_stores::Navigator;
use crate::systems::navigation::geometry_2d;
use crate::systems::navigation::navmesh::{EdgeNeighbour, Grid, Side, Tile, TileGeometry, TileIndex};

/// A floor above a point counts as this many times as far, since things stand on what is below them.
const OVERHEAD_COST: f64 = 2.0;

/// A polygon of the mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PolygonRef {
    patch: usize,
    polygon: u16,
}

/// A point on a face.
#[derive(Clone, Copy, Debug)]
pub(super) struct MeshPoint {
    pub face: PolygonRef,
    pub point: DVec3,
}

/// The edge through which a path enters a face.
#[derive(Clone, Copy, Debug)]
pub(super) struct Portal {
    /// Left and right, for whoever goes through.
    pub ends: [DVec3; 2],
    pub into: PolygonRef,
}

/// An edge by which a face may be left.
#[derive(Clone, Copy, Debug)]
pub(super) enum Exit {
    Portal(Portal),
    /// The tile's own edge. What portals it has is known only once the next tile is made.
    TileEdge([DVec3; 2], Side),
}

impl Exit {
    pub fn ends(self) -> [DVec3; 2] {
        match self {
            Self::Portal(Portal { ends, .. }) | Self::TileEdge(ends, _) => ends,
        }
    }
}

struct LoadedTile {
    /// Its column and row, from the first tile's.
    at: [i64; 2],
    origin: DVec3,
    geometry: TileGeometry,
    tile: Arc<Tile>,
}

pub(super) struct SearchMesh<'a> {
    navigator: Navigator<'a>,
    space: SpaceId,
    pub grid: Grid,
    first: TileIndex,
    patches: Vec<LoadedTile>,
    by_place: FxHashMap<[i64; 2], usize>,
    /// Whether a tile was left out because the search had reached its limit of tiles.
    pub is_cut_short: bool,
}

impl<'a> SearchMesh<'a> {
    pub fn new(navigator: Navigator<'a>, space: SpaceId, grid: Grid, first: TileIndex) -> Self {
        Self { navigator, space, grid, first, patches: Vec::new(), by_place: FxHashMap::default(), is_cut_short: false }
    }

    fn patch(&mut self, at: [i64; 2]) -> Result<Option<usize>, Halt> {
        if let Some(&known) = self.by_place.get(&at) {
            return Ok(Some(known));
        }
        if self.patches.len() == MAX_PATH_TILES {
            self.is_cut_short = true;
            return Ok(None);
        }
        let [column, storey, row] = self.first;
        let geometry = self.navigator.geometry(self.space, self.grid, [column + at[0], storey, row + at[1]])?;
        let tile = self.navigator.cache.get(&geometry);
        self.patches.push(LoadedTile { at, origin: self.grid.origin([at[0], 0, at[1]]), geometry, tile });
        self.by_place.insert(at, self.patches.len() - 1);
        Ok(Some(self.patches.len() - 1))
    }

    /// The nearest place to stand within `reach` of `point`, which is at most a tile's side.
    pub fn locate(&mut self, point: DVec3, mut reach: f64) -> Result<Option<MeshPoint>, Halt> {
        let [column, _, row] = self.grid.tile_of(point);
        let mut best = None;
        // The point's own tile goes first, as it usually rules the others out.
        for at in [0, -1, 1].into_iter().flat_map(|x| [0, -1, 1].map(|z| [column + x, row + z])) {
            let corner = self.grid.origin([at[0], 0, at[1]]).with_y(point.y);
            if (Extent { min: corner, max: corner + self.grid.side }).distance(point) >= reach {
                continue;
            }
            let Some(patch) = self.patch(at)? else { continue };
            let LoadedTile { origin, tile, .. } = &self.patches[patch];
            for (polygon, shape) in (0..).zip(&tile.polygons) {
                if shape.is_buried || shape.extent().distance(point - *origin) >= reach {
                    continue;
                }
                let near = *origin + shape.nearest(point - *origin);
                let offset = near - point;
                let distance = offset.with_y(offset.y.max(offset.y * OVERHEAD_COST)).length();
                if distance < reach {
                    (best, reach) = (Some(MeshPoint { face: PolygonRef { patch, polygon }, point: near }), distance);
                }
            }
        }
        Ok(best)
    }

    /// The point of `face` that is nearest to `point` as seen from above.
    pub fn nearest(&self, face: PolygonRef, point: DVec3) -> DVec3 {
        let LoadedTile { origin, tile, .. } = &self.patches[face.patch];
        *origin + tile.polygons[usize::from(face.polygon)].nearest(point - *origin)
    }

    /// `point`, which is over `face`, moved onto the solid that the face stands for.
    pub fn on_floor(&self, face: PolygonRef, point: DVec3) -> DVec3 {
        let LoadedTile { origin, geometry, .. } = &self.patches[face.patch];
        let rough = point.with_y(self.nearest(face, point).y);
        rough.with_y(geometry.floor_near(rough - *origin, self.grid.agent.height / 2.0).unwrap_or(rough.y))
    }

    pub fn exits(&self, face: PolygonRef) -> Vec<Exit> {
        let LoadedTile { origin, tile, .. } = &self.patches[face.patch];
        let exit = |(ends, beyond): ([DVec3; 2], EdgeNeighbour)| {
            let ends = ends.map(|end| *origin + end);
            match beyond {
                EdgeNeighbour::Nothing => None,
                EdgeNeighbour::Polygon(polygon) => {
                    Some(Exit::Portal(Portal { ends, into: PolygonRef { polygon, ..face } }))
                }
                EdgeNeighbour::Tile(side) => Some(Exit::TileEdge(ends, side)),
            }
        };
        tile.polygons[usize::from(face.polygon)].edges().filter_map(exit).collect()
    }

    /// The portals in an exit of `face`. This may have to make a tile.
    pub fn portals(&mut self, face: PolygonRef, exit: Exit) -> Result<Vec<Portal>, Halt> {
        let (ends, side) = match exit {
            Exit::Portal(portal) => return Ok(vec![portal]),
            Exit::TileEdge(ends, side) => (ends, side),
        };
        let ([column, row], [x, z]) = (self.patches[face.patch].at, side.step());
        let Some(patch) = self.patch([column + x, row + z])? else { return Ok(Vec::new()) };
        let LoadedTile { origin, tile, .. } = &self.patches[patch];
        let portal = |(polygon, [left, right]): (u16, [DVec3; 2])| {
            let ends = [right, left].map(|end| geometry_2d::nearest_on(ends, *origin + end));
            if geometry_2d::distance(ends[0], ends[1]) <= geometry_2d::TOUCH {
                return None;
            }
            // Floors above each other are at least the agent's height apart.
            let (into, middle) = (PolygonRef { patch, polygon }, ends[0].midpoint(ends[1]));
            let rise = self.nearest(into, middle).y - self.nearest(face, middle).y;
            (rise.abs() <= self.grid.climb().max(self.grid.agent.height / 2.0)).then_some(Portal { ends, into })
        };
        Ok(tile.border_edges(side.opposite()).filter_map(portal).collect())
    }

    /// The portals on the straight way from one point to another, if the agent can walk it.
    pub fn line_of_sight(&mut self, from: MeshPoint, to: MeshPoint) -> Result<Option<Vec<Portal>>, Halt> {
        // A line that grazes a corner meets several portals at once, so all that it meets are tried.
        let line = [from.point, to.point];
        let mut entered = FxHashMap::from_iter([(from.face, None)]);
        let mut frontier = vec![from.face];
        while let Some(face) = frontier.pop() {
            if face == to.face {
                let back = std::iter::successors(entered[&face], |(before, _)| entered[before]);
                let mut portals: Vec<_> = back.map(|(_, portal)| portal).collect();
                portals.reverse();
                return Ok(Some(portals));
            }
            for exit in self.exits(face).into_iter().filter(|exit| geometry_2d::meet(exit.ends(), line)) {
                for portal in
                    self.portals(face, exit)?.into_iter().filter(|portal| geometry_2d::meet(portal.ends, line))
                {
                    entered.entry(portal.into).or_insert_with(|| {
                        frontier.push(portal.into);
                        Some((face, portal))
                    });
                }
            }
        }
        Ok(None)
    }

    /// Whether all that can be reached from `goal` lies within `reach` of it, and doesn't include `start`.
    pub fn is_on_island(&mut self, goal: MeshPoint, start: PolygonRef, reach: f64) -> Result<bool, Halt> {
        let (mut seen, mut frontier) = (FxHashSet::from_iter([goal.face]), vec![goal.face]);
        while let Some(face) = frontier.pop() {
            for exit in self.exits(face) {
                if face == start
                    || geometry_2d::distance(geometry_2d::nearest_on(exit.ends(), goal.point), goal.point) > reach
                {
                    return Ok(false);
                }
                frontier.extend(
                    self.portals(face, exit)?.iter().map(|portal| portal.into).filter(|&into| seen.insert(into)),
                );
            }
        }
        Ok(!self.is_cut_short)
    }
}
