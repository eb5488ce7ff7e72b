//! Pulls a corridor taut, into straight legs.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::corridor::Corridor;
use super::mesh::{Face, Gate, Mesh, Spot};
use crate::world::Halt;
use crate::world::navigation::plane;

/// Times that a corridor is laid again, if each makes the path shorter.
const MAX_PULLS: usize = 4;
/// Square metres of [`plane::turn`] that are put down to rounding, so that a post that is only
/// grazed makes no corner.
const STRAIGHT: f64 = 1e-9;

/// A part of a path that is straight as seen from above.
pub(super) struct Leg {
    pub from: Spot,
    pub to: Spot,
    pub gates: Vec<Gate>,
}

/// The shortest way through a corridor may bend at corners that are only the corridor's, such as
/// where four tiles meet in the open. So the corridor is laid again along short cuts, and pulled again.
pub(super) fn legs(mesh: &mut Mesh<'_>, start: DVec3, corridor: &Corridor) -> Result<Vec<Leg>, Halt> {
    let start = Spot { face: corridor.first, point: start };
    let length = |legs: &[Leg]| legs.iter().map(|leg| plane::distance(leg.from.point, leg.to.point)).sum::<f64>();
    let mut legs = pull(start, &corridor.gates, corridor.end);
    for _ in 0..MAX_PULLS {
        let shorter = pull(start, &without_loops(start.face, cut_corners(mesh, &legs)?), corridor.end);
        if length(&shorter) > length(&legs) - plane::TOUCH {
            break;
        }
        legs = shorter;
    }
    Ok(legs)
}

/// The shortest way through the gates. It has at least one leg.
fn pull(mut from: Spot, mut gates: &[Gate], end: DVec3) -> Vec<Leg> {
    let mut legs = Vec::new();
    loop {
        let corner = next_corner(from.point, gates, end);
        let (point, count) = corner.unwrap_or((end, gates.len()));
        let (passed, rest) = gates.split_at(count);
        let to = Spot { face: passed.last().map_or(from.face, |gate| gate.into), point };
        legs.push(Leg { from, to, gates: passed.to_vec() });
        if corner.is_none() {
            return legs;
        }
        (from, gates) = (to, rest);
    }
}

/// The gates of a way that always heads for the farthest point of the legs that it can walk straight to.
fn cut_corners(mesh: &mut Mesh<'_>, legs: &[Leg]) -> Result<Vec<Gate>, Halt> {
    let (mut done, mut anchor, mut ahead) = (Vec::new(), legs[0].from, legs[0].gates.clone());
    for leg in &legs[1..] {
        if let Some(gates) = mesh.straight_way(anchor, leg.to)? {
            ahead = gates;
            continue;
        }
        // A search by halves for the last of the leg's gates that is in sight.
        let (mut seen, mut hidden, mut farthest) = (0, leg.gates.len() + 1, leg.from);
        while hidden - seen > 1 {
            let count = seen.midpoint(hidden);
            let Gate { ends, into } = leg.gates[count - 1];
            let spot = Spot { face: into, point: plane::best_way_through(ends, leg.from.point, leg.to.point) };
            match mesh.straight_way(anchor, spot)? {
                Some(gates) => (seen, farthest, ahead) = (count, spot, gates),
                None => hidden = count,
            }
        }
        done.append(&mut ahead);
        (anchor, ahead) = (farthest, leg.gates[seen..].to_vec());
    }
    done.append(&mut ahead);
    Ok(done)
}

/// Leaves out every part of a corridor that comes back to the face that it left.
fn without_loops(first: Face, gates: Vec<Gate>) -> Vec<Gate> {
    let last_entries: FxHashMap<_, _> = gates.iter().zip(1..).map(|(gate, count)| (gate.into, count)).collect();
    let leaving = |face| gates.get(last_entries.get(&face).copied().unwrap_or(0)).copied();
    std::iter::successors(leaving(first), |gate| leaving(gate.into)).collect()
}

/// The first gatepost that the shortest way to `end` bends around, and how many gates it has passed
/// by then, that one included.
fn next_corner(apex: DVec3, gates: &[Gate], end: DVec3) -> Option<(DVec3, usize)> {
    // A gate that the apex stands in hides nothing, and has no left or right.
    let openings = gates.iter().map(|gate| gate.ends).zip(1..).skip_while(|&(ends, _)| plane::lies_on(ends, apex));
    let mut openings = openings.chain([([end; 2], gates.len() + 1)]);
    let (mut left, mut right) = openings.next().map(|([left, right], count)| ((left, count), (right, count)))?;
    for ([next_left, next_right], count) in openings {
        if plane::turn(apex, left.0, next_right) > STRAIGHT && plane::turn(apex, right.0, next_right) >= 0.0 {
            return Some(left);
        }
        if plane::turn(apex, right.0, next_left) < -STRAIGHT && plane::turn(apex, left.0, next_left) <= 0.0 {
            return Some(right);
        }
        if plane::turn(apex, right.0, next_right) >= 0.0 {
            right = (next_right, count);
        }
        if plane::turn(apex, left.0, next_left) <= 0.0 {
            left = (next_left, count);
        }
    }
    None
}
