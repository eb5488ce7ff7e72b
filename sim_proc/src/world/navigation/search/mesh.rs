//! The tiles that one search has come to, joined into one mesh.

use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::Extent;
use crate::limits::MAX_PATH_TILES;
use crate::world::navigation::plane;
use crate::world::navigation::tiles::{Beyond, Grid, Place, Side, Survey, Tile};
use crate::world::{Halt, World};

/// A floor above a point counts as this many times as far, since things stand on what is below them.
const OVERHEAD_COST: f64 = 2.0;

/// A polygon of the mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Face {
    patch: usize,
    polygon: u16,
}

/// A point on a face.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub face: Face,
    pub point: DVec3,
}

/// A way into a face.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    /// Left and right, for whoever goes through.
    pub ends: [DVec3; 2],
    pub into: Face,
}

/// An edge by which a face may be left.
#[derive(Clone, Copy, Debug)]
pub(super) enum Exit {
    Gate(Gate),
    /// The tile's own edge. What gates it has is known only once the next tile is made.
    Shore([DVec3; 2], Side),
}

impl Exit {
    pub fn ends(self) -> [DVec3; 2] {
        match self {
            Self::Gate(Gate { ends, .. }) | Self::Shore(ends, _) => ends,
        }
    }
}

struct Patch {
    /// Its column and row, from the first tile's.
    at: [i64; 2],
    origin: DVec3,
    survey: Survey,
    tile: Arc<Tile>,
}

pub(super) struct Mesh<'a> {
    world: &'a mut World,
    space: SpaceId,
    pub grid: Grid,
    first: Place,
    patches: Vec<Patch>,
    by_place: FxHashMap<[i64; 2], usize>,
    /// Whether a tile was left out because the search had its fill of them.
    pub is_cut_short: bool,
}

impl<'a> Mesh<'a> {
    pub fn new(world: &'a mut World, space: SpaceId, grid: Grid, first: Place) -> Self {
        Self { world, space, grid, first, patches: Vec::new(), by_place: FxHashMap::default(), is_cut_short: false }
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
        let survey = self.world.survey(self.space, self.grid, [column + at[0], storey, row + at[1]])?;
        let tile = self.world.tiles.get(&survey);
        self.patches.push(Patch { at, origin: self.grid.origin([at[0], 0, at[1]]), survey, tile });
        self.by_place.insert(at, self.patches.len() - 1);
        Ok(Some(self.patches.len() - 1))
    }

    /// The nearest place to stand within `reach` of `point`, which is at most a tile's side.
    pub fn locate(&mut self, point: DVec3, mut reach: f64) -> Result<Option<Spot>, Halt> {
        let [column, _, row] = self.grid.place_of(point);
        let mut best = None;
        // The point's own tile goes first, as it usually rules the others out.
        for at in [0, -1, 1].into_iter().flat_map(|x| [0, -1, 1].map(|z| [column + x, row + z])) {
            let corner = self.grid.origin([at[0], 0, at[1]]).with_y(point.y);
            if (Extent { min: corner, max: corner + self.grid.side }).distance(point) >= reach {
                continue;
            }
            let Some(patch) = self.patch(at)? else { continue };
            let Patch { origin, tile, .. } = &self.patches[patch];
            for (polygon, shape) in (0..).zip(&tile.polygons) {
                if shape.is_buried || shape.extent().distance(point - *origin) >= reach {
                    continue;
                }
                let near = *origin + shape.nearest(point - *origin);
                let offset = near - point;
                let distance = offset.with_y(offset.y.max(offset.y * OVERHEAD_COST)).length();
                if distance < reach {
                    (best, reach) = (Some(Spot { face: Face { patch, polygon }, point: near }), distance);
                }
            }
        }
        Ok(best)
    }

    /// The point of `face` that is nearest to `point` as seen from above.
    pub fn nearest(&self, face: Face, point: DVec3) -> DVec3 {
        let Patch { origin, tile, .. } = &self.patches[face.patch];
        *origin + tile.polygons[usize::from(face.polygon)].nearest(point - *origin)
    }

    /// `point`, which is over `face`, moved onto the solid that the face stands for.
    pub fn on_floor(&self, face: Face, point: DVec3) -> DVec3 {
        let Patch { origin, survey, .. } = &self.patches[face.patch];
        let rough = point.with_y(self.nearest(face, point).y);
        rough.with_y(survey.floor_near(rough - *origin, self.grid.agent.height / 2.0).unwrap_or(rough.y))
    }

    pub fn exits(&self, face: Face) -> Vec<Exit> {
        let Patch { origin, tile, .. } = &self.patches[face.patch];
        let exit = |(ends, beyond): ([DVec3; 2], Beyond)| {
            let ends = ends.map(|end| *origin + end);
            match beyond {
                Beyond::Nothing => None,
                Beyond::Polygon(polygon) => Some(Exit::Gate(Gate { ends, into: Face { polygon, ..face } })),
                Beyond::Tile(side) => Some(Exit::Shore(ends, side)),
            }
        };
        tile.polygons[usize::from(face.polygon)].edges().filter_map(exit).collect()
    }

    /// The gates in an exit of `face`. This may have to make a tile.
    pub fn gates(&mut self, face: Face, exit: Exit) -> Result<Vec<Gate>, Halt> {
        let (ends, side) = match exit {
            Exit::Gate(gate) => return Ok(vec![gate]),
            Exit::Shore(ends, side) => (ends, side),
        };
        let ([column, row], [x, z]) = (self.patches[face.patch].at, side.step());
        let Some(patch) = self.patch([column + x, row + z])? else { return Ok(Vec::new()) };
        let Patch { origin, tile, .. } = &self.patches[patch];
        let gate = |(polygon, [left, right]): (u16, [DVec3; 2])| {
            let ends = [right, left].map(|end| plane::nearest_on(ends, *origin + end));
            if plane::distance(ends[0], ends[1]) <= plane::TOUCH {
                return None;
            }
            // Floors above each other are at least the agent's height apart.
            let (into, middle) = (Face { patch, polygon }, ends[0].midpoint(ends[1]));
            let rise = self.nearest(into, middle).y - self.nearest(face, middle).y;
            (rise.abs() <= self.grid.climb().max(self.grid.agent.height / 2.0)).then_some(Gate { ends, into })
        };
        Ok(tile.shore(side.opposite()).filter_map(gate).collect())
    }

    /// The gates on the straight way from one spot to another, if the agent can walk it.
    pub fn straight_way(&mut self, from: Spot, to: Spot) -> Result<Option<Vec<Gate>>, Halt> {
        // A line that grazes a corner meets several gates at once, so all that it meets are tried.
        let line = [from.point, to.point];
        let mut entered = FxHashMap::from_iter([(from.face, None)]);
        let mut frontier = vec![from.face];
        while let Some(face) = frontier.pop() {
            if face == to.face {
                let back = std::iter::successors(entered[&face], |(before, _)| entered[before]);
                let mut gates: Vec<_> = back.map(|(_, gate)| gate).collect();
                gates.reverse();
                return Ok(Some(gates));
            }
            for exit in self.exits(face).into_iter().filter(|exit| plane::meet(exit.ends(), line)) {
                for gate in self.gates(face, exit)?.into_iter().filter(|gate| plane::meet(gate.ends, line)) {
                    entered.entry(gate.into).or_insert_with(|| {
                        frontier.push(gate.into);
                        Some((face, gate))
                    });
                }
            }
        }
        Ok(None)
    }

    /// Whether all that can be reached from `goal` lies within `reach` of it, and doesn't include `start`.
    pub fn is_marooned(&mut self, goal: Spot, start: Face, reach: f64) -> Result<bool, Halt> {
        let (mut seen, mut frontier) = (FxHashSet::from_iter([goal.face]), vec![goal.face]);
        while let Some(face) = frontier.pop() {
            for exit in self.exits(face) {
                if face == start || plane::distance(plane::nearest_on(exit.ends(), goal.point), goal.point) > reach {
                    return Ok(false);
                }
                frontier.extend(self.gates(face, exit)?.iter().map(|gate| gate.into).filter(|&into| seen.insert(into)));
            }
        }
        Ok(!self.is_cut_short)
    }
}
