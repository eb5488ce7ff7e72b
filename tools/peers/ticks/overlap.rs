//! How deep solids are in each other, from their poses alone. It shares no code with either engine.

use std::collections::HashSet;

use glam::{DMat3, DVec3};

use crate::scene::{Pose, Scene, Shape, Terrain};

type Solid = (Shape, Pose);

/// The deepest overlap of any two that should collide, in metres.
pub fn deepest(scene: &Scene, poses: &[Pose]) -> f64 {
    let solid = |index: usize| (scene.bodies[index].shape, poses[index]);
    let jointed: HashSet<_> = scene.joints.iter().flat_map(|it| [(it.body, it.base), (it.base, it.body)]).collect();
    let mut sorted: Vec<_> = (0..poses.len()).map(|index| (bounds(solid(index)), index)).collect();
    sorted.sort_by(|(a, _), (b, _)| a[0].x.total_cmp(&b[0].x));

    let mut deepest: f64 = 0.0;
    for (rank, &([min, max], a)) in sorted.iter().enumerate() {
        for &([other_min, other_max], b) in sorted[rank + 1..].iter().take_while(|(other, _)| other[0].x < max.x) {
            if other_min.cmplt(max).all() && min.cmplt(other_max).all() && !jointed.contains(&(a, b)) {
                deepest = deepest.max(between(solid(a), solid(b)));
            }
        }
        deepest = deepest.max(scene.terrain.as_ref().map_or(0.0, |terrain| in_terrain(terrain, solid(a))));
    }
    deepest
}

fn bounds((shape, pose): Solid) -> [DVec3; 2] {
    let reach = match shape {
        Shape::Box(half) => DMat3::from_quat(pose.rotation).abs() * half,
        Shape::Capsule { radius, half_length } => (pose.rotation * DVec3::Y).abs() * half_length + radius,
    };
    [pose.position - reach, pose.position + reach]
}

/// Negative if they are apart.
fn between(a: Solid, b: Solid) -> f64 {
    match (a, b) {
        ((Shape::Box(a_half), a), (Shape::Box(b_half), b)) => between_boxes([(a_half, a), (b_half, b)]),
        ((Shape::Capsule { radius, half_length }, pose), other)
        | (other, (Shape::Capsule { radius, half_length }, pose)) => {
            radius - least(|along| signed_distance(other, pose.to_world(DVec3::Y * along * half_length)))
        }
    }
}

/// By the separating axis theorem.
fn between_boxes(boxes: [(DVec3, Pose); 2]) -> f64 {
    let [a, b] = boxes.map(|(_, pose)| DVec3::AXES.map(|axis| pose.rotation * axis));
    let crossed = a.into_iter().flat_map(|a| b.map(|b| a.cross(b))).filter(|axis| axis.length() > 1e-9);
    let depth = |axis: DVec3| {
        let reaches = boxes.map(|(half, pose)| (pose.rotation.inverse() * axis).abs().dot(half));
        reaches[0] + reaches[1] - (boxes[1].1.position - boxes[0].1.position).dot(axis).abs()
    };
    a.into_iter().chain(b).chain(crossed.map(DVec3::normalize)).map(depth).fold(f64::INFINITY, f64::min)
}

fn signed_distance((shape, pose): Solid, point: DVec3) -> f64 {
    let point = pose.to_local(point);
    match shape {
        Shape::Box(half) => {
            let beyond = point.abs() - half;
            beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
        }
        Shape::Capsule { radius, half_length } => {
            point.distance(DVec3::Y * point.y.clamp(-half_length, half_length)) - radius
        }
    }
}

/// The least value of a convex function from −1 to 1.
fn least(function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (-1.0, 1.0);
    for _ in 0..40 {
        let third = (high - low) / 3.0;
        if function(low + third) < function(high - third) { high -= third } else { low += third }
    }
    function(low)
}

/// At points along a capsule's axis, or at a box's corners and the middles of its edges and faces.
fn in_terrain(terrain: &Terrain, (shape, pose): Solid) -> f64 {
    let depth = |index: i32| match shape {
        Shape::Box(half) => {
            let steps = DVec3::from([index % 3, index / 3 % 3, index / 9].map(f64::from)) - 1.0;
            -terrain.clearance(pose.to_world(steps * half))
        }
        Shape::Capsule { radius, half_length } => {
            radius - terrain.clearance(pose.to_world(DVec3::Y * half_length * (f64::from(index) / 13.0 - 1.0)))
        }
    };
    (0..27).map(depth).fold(f64::NEG_INFINITY, f64::max)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};

    use glam::DQuat;

    use super::*;
    use crate::cases::CASES;

    const CUBE: Shape = Shape::Box(DVec3::splat(0.5));
    const ROD: Shape = Shape::Capsule { radius: 0.1, half_length: 1.0 };

    fn above(height: f64, rotation: DQuat) -> Pose {
        Pose { position: DVec3::Y * height, rotation }
    }

    #[test]
    fn known_overlaps_are_measured() {
        let [level, on_edge, on_other_edge, lying, across] = [
            DQuat::IDENTITY,
            DQuat::from_rotation_x(FRAC_PI_4),
            DQuat::from_rotation_z(FRAC_PI_4),
            DQuat::from_rotation_x(FRAC_PI_2),
            DQuat::from_rotation_z(FRAC_PI_2),
        ];
        for (lower, upper, touching) in [
            ((CUBE, level), (CUBE, level), 1.0),
            ((CUBE, on_edge), (CUBE, on_other_edge), SQRT_2),
            ((CUBE, level), (ROD, level), 1.6),
            ((ROD, lying), (CUBE, level), 0.6),
            ((ROD, lying), (ROD, across), 0.2),
        ] {
            let depth = between((lower.0, above(0.0, lower.1)), (upper.0, above(touching - 0.03, upper.1)));
            assert!((depth - 0.03).abs() < 1e-6, "{depth} at {touching}");
        }
        let ramp = Terrain { side: 2, spacing: 8.0, scale: 1.0, heights: vec![0, 6, 0, 6] };
        for z in [1.0, 7.0] {
            let depth = in_terrain(&ramp, (ROD, Pose::at(DVec3::new(4.0, 4.0, z))));
            assert!((depth - 0.1).abs() < 1e-9, "{depth}");
        }
    }

    #[test]
    fn no_scene_starts_with_an_overlap_and_a_sunken_body_is_found_in_each() {
        for case in CASES {
            let scene = (case.scene)();
            let mut poses: Vec<_> = scene.bodies.iter().map(|body| body.pose).collect();
            assert!(deepest(&scene, &poses) < 1e-9, "{}", case.name);
            poses[1].position.y = 0.0;
            assert!(deepest(&scene, &poses) > 0.1, "{}", case.name);
        }
    }
}
