//! Adds points to a path so that it follows the height of the ground.

use glam::DVec3;

use super::funnel::Segment;
use super::stitched_tiles::SearchMesh;
use crate::systems::navigation::geometry_2d;

/// The agent's radii between the places where the ground is sampled.
const SPACING: f64 = 2.0;
/// The agent's radii by which a path may pass above or below those places.
const TOLERANCE: f64 = 0.5;

/// The ends of the segments, and as many points between as it takes to follow the ground.
pub(super) fn follow_ground(mesh: &SearchMesh<'_>, segments: &[Segment]) -> Vec<DVec3> {
    let mut points = Vec::new();
    for segment in segments {
        let samples = sample_ground(mesh, segment);
        points.extend(points.is_empty().then_some(samples[0]));
        keep_bends(&samples, TOLERANCE * mesh.grid.agent.radius, &mut points);
    }
    points.dedup_by(|next, last| geometry_2d::distance(*next, *last) <= geometry_2d::TOUCH);
    points
}

/// Evenly spaced points of the ground along a segment, with both its ends.
fn sample_ground(mesh: &SearchMesh<'_>, Segment { from, to, portals }: &Segment) -> Vec<DVec3> {
    let line = [from.point, to.point];
    let steps = (geometry_2d::distance(from.point, to.point) / (SPACING * mesh.grid.agent.radius)).ceil().max(1.0);
    let (mut face, mut ahead) = (from.face, portals.iter().peekable());
    let between = (1..steps as usize).map(|step| {
        let share = step as f64 / steps;
        while let Some(portal) =
            ahead.next_if(|portal| geometry_2d::crossing(line, portal.ends).is_none_or(|at| at <= share))
        {
            face = portal.into;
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
    while let Some(scale) = stretches.pop() {
        let last = scale.len() - 1;
        let error = |index: usize| (scale[0].lerp(scale[last], index as f64 / last as f64).y - scale[index].y).abs();
        match (1..last).max_by(|&a, &b| error(a).total_cmp(&error(b))).filter(|&worst| error(worst) > tolerance) {
            Some(worst) => stretches.extend([&scale[worst..], &scale[..=worst]]),
            None => kept.push(scale[last]),
        }
    }
}
