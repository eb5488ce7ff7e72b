//! A* over the faces of the mesh.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::mesh::{Exit, Face, Gate, Mesh, Spot};
use crate::world::navigation::plane;
use crate::world::{Halt, Shortfall};

/// How much more the way still to go counts than the way already gone. A little more spares most of
/// the tiles that an exact search would make, for paths that are at most as much longer.
const GREED: f64 = 1.1;
/// Tile sides around the goal within which an island, such as a roof, is recognised as one. Without
/// that, only the search's limits would end a search for it.
const ISLAND_SIDES: f64 = 2.0;

/// Faces that lead from the start to the goal, or as near to it as they can.
pub(super) struct Corridor {
    pub first: Face,
    pub gates: Vec<Gate>,
    pub end: DVec3,
    pub shortfall: Option<Shortfall>,
}

/// A face as it is entered by one gate. Faces are large, so the way in matters.
struct Visit {
    at: Spot,
    metres: f64,
    /// The visit before, and the gate from there.
    from: Option<(usize, Gate)>,
}

/// What may be done next from a visit.
#[derive(Clone, Copy)]
enum Move {
    Leave(Exit),
    Finish,
}

struct Search {
    goal: Spot,
    max_length: f64,
    visits: Vec<Visit>,
    moves: Vec<(usize, Move)>,
    /// Indices of moves by the bits of their estimates, which order as positive floats do.
    open: BinaryHeap<Reverse<(u64, usize)>>,
    passed: FxHashSet<(Face, Face)>,
    /// The visit whose face comes nearest to the goal, and that point of it.
    nearest: (usize, DVec3),
    /// Whether a move was left out for its length.
    is_cut_short: bool,
}

pub(super) fn find(mesh: &mut Mesh<'_>, start: Spot, goal: Spot, max_length: f64) -> Result<Corridor, Halt> {
    let (visits, moves, open, passed) = Default::default();
    let mut search =
        Search { goal, max_length, visits, moves, open, passed, nearest: (0, start.point), is_cut_short: false };
    search.visit(mesh, Visit { at: start, metres: 0.0, from: None });

    let (side, mut is_marooned) = (mesh.grid.side, None);
    while let Some(Reverse((estimate, index))) = search.open.pop() {
        match search.moves[index] {
            (visit, Move::Finish) => return Ok(search.corridor(visit, goal.point, None)),
            (visit, Move::Leave(Exit::Gate(gate))) => search.pass(mesh, visit, gate),
            (visit, Move::Leave(shore)) => {
                for gate in mesh.gates(search.visits[visit].at.face, shore)? {
                    search.offer(visit, Move::Leave(Exit::Gate(gate)));
                }
            }
        }
        if search.is_circling(f64::from_bits(estimate), side) && is_marooned.is_none() {
            is_marooned = Some(mesh.is_marooned(goal, start.face, ISLAND_SIDES * side)?);
        }
        if is_marooned == Some(true) {
            return Ok(search.short_of_goal(Shortfall::Unreachable));
        }
    }
    let gave_up =
        (search.is_cut_short || mesh.is_cut_short) && !mesh.is_marooned(goal, start.face, ISLAND_SIDES * side)?;
    Ok(search.short_of_goal(if gave_up { Shortfall::TooFar } else { Shortfall::Unreachable }))
}

impl Search {
    fn visit(&mut self, mesh: &Mesh<'_>, visit: Visit) {
        let (index, face, goal) = (self.visits.len(), visit.at.face, self.goal.point);
        self.visits.push(visit);
        let near = mesh.nearest(face, goal);
        if near.distance(goal) < self.nearest.1.distance(goal) - plane::TOUCH {
            self.nearest = (index, near);
        }
        if face == self.goal.face {
            return self.offer(index, Move::Finish);
        }
        mesh.exits(face).into_iter().for_each(|exit| self.offer(index, Move::Leave(exit)));
    }

    /// Where a move leads, and the metres from the start to there.
    fn outcome(&self, visit: usize, next: Move) -> (DVec3, f64) {
        let Visit { at, metres, .. } = self.visits[visit];
        let point = match next {
            Move::Leave(exit) => plane::best_way_through(exit.ends(), at.point, self.goal.point),
            Move::Finish => self.goal.point,
        };
        (point, metres + at.point.distance(point))
    }

    fn offer(&mut self, visit: usize, next: Move) {
        let Visit { at, from, .. } = self.visits[visit];
        if let Move::Leave(Exit::Gate(gate)) = next {
            let turns_back = from.is_some_and(|(before, _)| self.visits[before].at.face == gate.into);
            if turns_back || self.passed.contains(&(at.face, gate.into)) {
                return;
            }
        }
        let (point, metres) = self.outcome(visit, next);
        let rest = point.distance(self.goal.point);
        if metres + rest > self.max_length {
            self.is_cut_short = true;
            return;
        }
        self.open.push(Reverse(((metres + GREED * rest).to_bits(), self.moves.len())));
        self.moves.push((visit, next));
    }

    fn pass(&mut self, mesh: &Mesh<'_>, visit: usize, gate: Gate) {
        if self.passed.insert((self.visits[visit].at.face, gate.into)) {
            let (point, metres) = self.outcome(visit, Move::Leave(Exit::Gate(gate)));
            self.visit(mesh, Visit { at: Spot { face: gate.into, point }, metres, from: Some((visit, gate)) });
        }
    }

    /// Whether it has been near the goal, and is now trying ways that are well longer than that one.
    fn is_circling(&self, estimate: f64, side: f64) -> bool {
        let (visit, near) = self.nearest;
        let Visit { at, metres, .. } = self.visits[visit];
        let gap = near.distance(self.goal.point);
        plane::distance(near, self.goal.point) < ISLAND_SIDES * side
            && estimate > metres + at.point.distance(near) + GREED * gap + side
    }

    fn short_of_goal(&self, shortfall: Shortfall) -> Corridor {
        self.corridor(self.nearest.0, self.nearest.1, Some(shortfall))
    }

    fn corridor(&self, last: usize, end: DVec3, shortfall: Option<Shortfall>) -> Corridor {
        let back = std::iter::successors(self.visits[last].from, |&(before, _)| self.visits[before].from);
        let mut gates: Vec<_> = back.map(|(_, gate)| gate).collect();
        gates.reverse();
        Corridor { first: self.visits[0].at.face, gates, end, shortfall }
    }
}
