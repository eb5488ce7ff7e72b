//! The Jacobian rows of each kind of joint, with the position error along each row.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};
use parry3d_f64::math::Pose;

use crate::body::GROUND;
use crate::joint::{Joint, JointKind};
use crate::part::Part;
use crate::slab::Slab;

/// The bodies of a joint's ends, and its frame in each.
pub(super) struct JointEnds {
    pub bodies: [u32; 2],
    pub frames: [Pose; 2],
}

/// How a row's error is constrained.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RowKind {
    Zero,
    NotNegative,
    /// The error is the joint's position.
    Motor,
    /// The error is the stretch.
    Spring,
}

/// One degree of freedom. Its speed is the second end's linear and angular velocity along these, less the first's.
#[derive(Clone, Copy, Debug)]
pub(super) struct JacobianRow {
    /// Zero for a row that is purely angular.
    pub linear: DVec3,
    pub angular: [DVec3; 2],
    pub error: f64,
    pub demand: RowKind,
}

/// A joint's anchors and its position.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct JointPlacement {
    /// From each end's centre of mass to where the joint acts on it.
    pub arms: [DVec3; 2],
    /// The length of a spring or a rope.
    pub span: f64,
    /// About the axis, with whole turns.
    pub angle: f64,
}

impl JointEnds {
    pub fn of(joint: &Joint, parts: &Slab<Part>) -> Self {
        let ends = joint.ends.map(|end| end.part().map(|part| &parts[part]));
        let frames = [0, 1].map(|end| ends[end].map_or(joint.frames[end], |part| part.local * joint.frames[end]));
        Self { bodies: ends.map(|part| part.map_or(GROUND, |part| part.body)), frames }
    }
}

/// Adds the rows of a joint whose bodies have these `poses`, and in which it has these `frames`. A joint always has the
/// same rows in the same order. `angle` is within half a turn of its angle.
pub(super) fn add_jacobian_rows(
    joint: &Joint,
    frames: &[Pose; 2],
    poses: [Pose; 2],
    angle: f64,
    lines: &mut Vec<JacobianRow>,
) -> JointPlacement {
    let mut arms = [poses[0].rotation * frames[0].translation, poses[1].rotation * frames[1].translation];
    let apart = (poses[1].translation - poses[0].translation) + (arms[1] - arms[0]);
    if matches!(joint.kind, JointKind::Slider(_)) {
        arms[0] += apart;
    }
    let along = |linear: DVec3, error, demand| JacobianRow {
        linear,
        angular: [arms[0].cross(linear), arms[1].cross(linear)],
        error,
        demand,
    };
    let about = |axis: DVec3, error, demand| JacobianRow { linear: DVec3::ZERO, angular: [axis; 2], error, demand };
    let pinned = |axis: DVec3| along(axis, apart.dot(axis), RowKind::Zero);
    let mut placement = JointPlacement { arms, span: f64::INFINITY, angle };

    let base = poses[0].rotation * frames[0].rotation;
    let (axes, turned) = (DMat3::from_quat(base), base.inverse() * (poses[1].rotation * frames[1].rotation));
    let twist = || {
        let wrapped = 2.0 * libm::atan2(turned.x, turned.w);
        wrapped + TAU * ((angle - wrapped) / TAU).round()
    };
    let aligned = || {
        let axis = turned * DVec3::X;
        let lean = if axis.x > 0.0 { axis } else { axis.with_x(0.0).normalize_or(DVec3::Y) };
        [about(axes.y_axis, -lean.z, RowKind::Zero), about(axes.z_axis, lean.y, RowKind::Zero)]
    };
    let add_limits = |lines: &mut Vec<JacobianRow>, free: JacobianRow, limits: Option<[f64; 2]>| {
        if let Some([least, most]) = limits {
            let (linear, angular, demand) = (-free.linear, free.angular.map(|it| -it), RowKind::NotNegative);
            lines.push(JacobianRow { error: free.error - least, demand, ..free });
            lines.push(JacobianRow { linear, angular, error: most - free.error, demand });
        }
    };

    match joint.kind {
        JointKind::Weld => {}
        JointKind::Hinge(limits) => {
            placement.angle = twist();
            let free = about(axes.x_axis, placement.angle, RowKind::Motor);
            lines.extend(DVec3::AXES.map(pinned).into_iter().chain(aligned()));
            add_limits(lines, free, limits);
            lines.extend(joint.motor.map(|_| free));
        }
        JointKind::Slider(limits) => {
            let (free, turn) =
                (along(axes.x_axis, apart.dot(axes.x_axis), RowKind::Motor), turned.xyz() * 2.0_f64.copysign(turned.w));
            lines.extend([pinned(axes.y_axis), pinned(axes.z_axis)]);
            lines.extend((0..3).map(|axis| about(axes.col(axis), turn[axis], RowKind::Zero)));
            add_limits(lines, free, limits);
            lines.extend(joint.motor.map(|_| free));
        }
        JointKind::Ball { cone, twist: limits } => {
            lines.extend(DVec3::AXES.map(pinned));
            let axis = base * (turned * DVec3::X);
            let (across, cosine) = (axes.x_axis.cross(axis), axes.x_axis.dot(axis));
            match cone {
                Some(0.0) => lines.extend(aligned()),
                Some(cone) => {
                    let swing = libm::atan2(across.length(), cosine);
                    lines.push(about(-across.normalize_or(axes.y_axis), cone - swing, RowKind::NotNegative));
                }
                None => {}
            }
            if limits.is_some() {
                // With the axes opposed, twist has no meaning, and its gradient no bound.
                placement.angle = twist();
                add_limits(
                    lines,
                    about((axes.x_axis + axis) / (1.0 + cosine).max(1e-3), placement.angle, RowKind::Motor),
                    limits,
                );
            }
        }
        JointKind::Rope(0.0) => lines.extend(DVec3::AXES.map(pinned)),
        JointKind::Rope(length) => {
            placement.span = length;
            lines.push(along(-apart.normalize_or(DVec3::Y), length - apart.length(), RowKind::NotNegative));
        }
        JointKind::Spring { length, .. } => {
            placement.span = apart.length().max(length);
            lines.push(along(apart.normalize_or(DVec3::Y), apart.length() - length, RowKind::Spring));
        }
    }
    placement
}
