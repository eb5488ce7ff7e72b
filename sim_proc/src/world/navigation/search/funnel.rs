//! Pulls a corridor taut, into straight legs.

use glam::DVec3;

use super::corridor::Corridor;
use super::mesh::{Gate, Mesh, Spot};
use crate::world::Halt;
use crate::world::navigation::plane;

/// A part of a path that is straight as seen from above.
pub(super) struct Leg {
    pub from: Spot,
    pub to: Spot,
    pub gates: Vec<Gate>,
}

pub(super) fn legs(mesh: &mut Mesh<'_>, start: DVec3, corridor: &Corridor) -> Result<Vec<Leg>, Halt> {
    let mut legs = Vec::<Leg>::new();
    let (mut from, mut gates) = (Spot { face: corridor.first, point: start }, &corridor.gates[..]);
    loop {
        let corner = next_corner(from.point, gates, corridor.end);
        let (point, count) = corner.unwrap_or((corridor.end, gates.len()));
        let (passed, rest) = gates.split_at(count);
        let to = Spot { face: passed.last().map_or(from.face, |gate| gate.into), point };
        let mut leg = Leg { from, to, gates: passed.to_vec() };
        // Some corners are only the corridor's, such as where four tiles meet in the open.
        while let Some(last) = legs.last() {
            let Some(gates) = mesh.straight_way(last.from, to)? else { break };
            leg = Leg { from: last.from, to, gates };
            legs.pop();
        }
        legs.push(leg);
        if corner.is_none() {
            return Ok(legs);
        }
        (from, gates) = (to, rest);
    }
}

/// The first gatepost that the shortest way to `end` bends around, and how many gates it has passed
/// by then, that one included.
fn next_corner(apex: DVec3, gates: &[Gate], end: DVec3) -> Option<(DVec3, usize)> {
    // A gate that the apex stands in hides nothing, and has no left or right.
    let openings = gates.iter().map(|gate| gate.ends).zip(1..).skip_while(|&(ends, _)| plane::lies_on(ends, apex));
    let mut openings = openings.chain([([end; 2], gates.len() + 1)]);
    let (mut left, mut right) = openings.next().map(|([left, right], count)| ((left, count), (right, count)))?;
    for ([next_left, next_right], count) in openings {
        if plane::turn(apex, left.0, next_right) > 0.0 && plane::turn(apex, right.0, next_right) >= 0.0 {
            return Some(left);
        }
        if plane::turn(apex, right.0, next_left) < 0.0 && plane::turn(apex, left.0, next_left) <= 0.0 {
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
