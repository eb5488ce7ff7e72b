//! A* over the faces of the mesh.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::stitched_tiles::{Exit, MeshPoint, PolygonRef, Portal, SearchMesh};
use crate::state::{Halt, Shortfall};
use crate::systems::navigation::geometry_2d;

/// The heuristic's weight in weighted A*. A value a little above 1 spares most of the tiles that an exact search would
/// bake, and paths are longer by at most that factor.
const HEURISTIC_WEIGHT: f64 = 1.1;
/// Tile sides around the goal within which an island, such as a roof, is recognised as one. Without
/// that, only the search's limits would end a search for it.
const ISLAND_SIDES: f64 = 2.0;

/// Faces that lead from the start to the goal, or as near to it as they can.
pub(super) struct Corridor {
    pub first: PolygonRef,
    pub portals: Vec<Portal>,
    pub end: DVec3,
    pub shortfall: Option<Shortfall>,
}

/// A face as it is entered by one portal. Faces are large, so the way in matters.
struct SearchNode {
    at: MeshPoint,
    metres: f64,
    /// The visit before, and the portal from there.
    from: Option<(usize, Portal)>,
}

/// What may be done next from a visit.
#[derive(Clone, Copy)]
enum Move {
    Leave(Exit),
    Finish,
}

struct AStar {
    goal: MeshPoint,
    max_length: f64,
    visits: Vec<SearchNode>,
    moves: Vec<(usize, Move)>,
    /// Indices of moves by the bits of their estimates, which order as positive floats do.
    open: BinaryHeap<Reverse<(u64, usize)>>,
    passed: FxHashSet<(PolygonRef, PolygonRef)>,
    /// The visit whose face comes nearest to the goal, and that point of it.
    nearest: (usize, DVec3),
    /// Whether a move was left out for its length.
    is_cut_short: bool,
}

pub(super) fn find(
    mesh: &mut SearchMesh<'_>,
    start: MeshPoint,
    goal: MeshPoint,
    max_length: f64,
) -> Result<Corridor, Halt> {
    let (visits, moves, open, passed) = Default::default();
    let mut search =
        AStar { goal, max_length, visits, moves, open, passed, nearest: (0, start.point), is_cut_short: false };
    search.visit(mesh, SearchNode { at: start, metres: 0.0, from: None });

    let (side, mut is_on_island) = (mesh.grid.side, None);
    while let Some(Reverse((estimate, index))) = search.open.pop() {
        match search.moves[index] {
            (visit, Move::Finish) => return Ok(search.corridor(visit, goal.point, None)),
            (visit, Move::Leave(Exit::Portal(portal))) => search.pass(mesh, visit, portal),
            (visit, Move::Leave(border_edges)) => {
                for portal in mesh.portals(search.visits[visit].at.face, border_edges)? {
                    search.offer(visit, Move::Leave(Exit::Portal(portal)));
                }
            }
        }
        if search.is_circling(f64::from_bits(estimate), side) && is_on_island.is_none() {
            is_on_island = Some(mesh.is_on_island(goal, start.face, ISLAND_SIDES * side)?);
        }
        if is_on_island == Some(true) {
            return Ok(search.short_of_goal(Shortfall::Unreachable));
        }
    }
    let gave_up =
        (search.is_cut_short || mesh.is_cut_short) && !mesh.is_on_island(goal, start.face, ISLAND_SIDES * side)?;
    Ok(search.short_of_goal(if gave_up { Shortfall::TooFar } else { Shortfall::Unreachable }))
}

impl AStar {
    fn visit(&mut self, mesh: &SearchMesh<'_>, visit: SearchNode) {
        let (index, face, goal) = (self.visits.len(), visit.at.face, self.goal.point);
        self.visits.push(visit);
        let near = mesh.nearest(face, goal);
        if near.distance(goal) < self.nearest.1.distance(goal) - geometry_2d::TOUCH {
            self.nearest = (index, near);
        }
        if face == self.goal.face {
            return self.offer(index, Move::Finish);
        }
        mesh.exits(face).into_iter().for_each(|exit| self.offer(index, Move::Leave(exit)));
    }

    /// Where a move leads, and the metres from the start to there.
    fn outcome(&self, visit: usize, next: Move) -> (DVec3, f64) {
        let SearchNode { at, metres, .. } = self.visits[visit];
        let point = match next {
            Move::Leave(exit) => geometry_2d::best_way_through(exit.ends(), at.point, self.goal.point),
            Move::Finish => self.goal.point,
        };
        (point, metres + at.point.distance(point))
    }

    fn offer(&mut self, visit: usize, next: Move) {
        let SearchNode { at, from, .. } = self.visits[visit];
        if let Move::Leave(Exit::Portal(portal)) = next {
            let turns_back = from.is_some_and(|(before, _)| self.visits[before].at.face == portal.into);
            if turns_back || self.passed.contains(&(at.face, portal.into)) {
                return;
            }
        }
        let (point, metres) = self.outcome(visit, next);
        let rest = point.distance(self.goal.point);
        if metres + rest > self.max_length {
            self.is_cut_short = true;
            return;
        }
        self.open.push(Reverse(((metres + HEURISTIC_WEIGHT * rest).to_bits(), self.moves.len())));
        self.moves.push((visit, next));
    }

    fn pass(&mut self, mesh: &SearchMesh<'_>, visit: usize, portal: Portal) {
        if self.passed.insert((self.visits[visit].at.face, portal.into)) {
            let (point, metres) = self.outcome(visit, Move::Leave(Exit::Portal(portal)));
            self.visit(
                mesh,
                SearchNode { at: MeshPoint { face: portal.into, point }, metres, from: Some((visit, portal)) },
            );
        }
    }

    /// Whether the search has been near the goal, and is now trying much longer routes.
    fn is_circling(&self, estimate: f64, side: f64) -> bool {
        let (visit, near) = self.nearest;
        let SearchNode { at, metres, .. } = self.visits[visit];
        let gap = near.distance(self.goal.point);
        geometry_2d::distance(near, self.goal.point) < ISLAND_SIDES * side
            && estimate > metres + at.point.distance(near) + HEURISTIC_WEIGHT * gap + side
    }

    fn short_of_goal(&self, shortfall: Shortfall) -> Corridor {
        self.corridor(self.nearest.0, self.nearest.1, Some(shortfall))
    }

    fn corridor(&self, last: usize, end: DVec3, shortfall: Option<Shortfall>) -> Corridor {
        let back = std::iter::successors(self.visits[last].from, |&(before, _)| self.visits[before].from);
        let mut portals: Vec<_> = back.map(|(_, portal)| portal).collect();
        portals.reverse();
        Corridor { first: self.visits[0].at.face, portals, end, shortfall }
    }
}
