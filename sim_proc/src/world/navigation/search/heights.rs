//! Lays the legs of a path on the ground.

use glam::DVec3;

use super::funnel::Leg;
use super::mesh::Mesh;
use crate::world::navigation::plane;

/// The agent's radii between the places where the ground is felt.
const SPACING: f64 = 2.0;
/// The agent's radii by which a path may pass above or below those places.
const TOLERANCE: f64 = 0.5;

/// The ends of the legs, and as many points between as it takes to follow the ground.
pub(super) fn drape(mesh: &Mesh<'_>, legs: &[Leg]) -> Vec<DVec3> {
    let mut points = Vec::new();
    for leg in legs {
        let samples = feel(mesh, leg);
        points.extend(points.is_empty().then_some(samples[0]));
        keep_bends(&samples, TOLERANCE * mesh.grid.agent.radius, &mut points);
    }
    points.dedup_by(|next, last| plane::distance(*next, *last) <= plane::TOUCH);
    points
}

/// Evenly spaced points of the ground along a leg, with both its ends.
fn feel(mesh: &Mesh<'_>, Leg { from, to, gates }: &Leg) -> Vec<DVec3> {
    let line = [from.point, to.point];
    let steps = (plane::distance(from.point, to.point) / (SPACING * mesh.grid.agent.radius)).ceil().max(1.0);
    let (mut face, mut ahead) = (from.face, gates.iter().peekable());
    let between = (1..steps as usize).map(|step| {
        let share = step as f64 / steps;
        while let Some(gate) = ahead.next_if(|gate| plane::crossing(line, gate.ends).is_none_or(|at| at <= share)) {
            face = gate.into;
        }
        mesh.on_floor(face, from.point.lerp(to.point, share))
    });
    let [first, last] = [from, to].map(|end| mesh.on_floor(end.face, end.point));
    [first].into_iter().chain(between).chain([last]).collect()
}

/// Adds the last of some evenly spaced samples to `kept`, after those without which the line from the
/// first would stray from the ground.
fn keep_bends(samples: &[DVec3], tolerance: f64, kept: &mut Vec<DVec3>) {
    let mut stretches = vec![samples];
    while let Some(stretch) = stretches.pop() {
        let last = stretch.len() - 1;
        let error =
            |index: usize| (stretch[0].lerp(stretch[last], index as f64 / last as f64).y - stretch[index].y).abs();
        match (1..last).max_by(|&a, &b| error(a).total_cmp(&error(b))).filter(|&worst| error(worst) > tolerance) {
            Some(worst) => stretches.extend([&stretch[worst..], &stretch[..=worst]]),
            None => kept.push(stretch[last]),
        }
    }
}
