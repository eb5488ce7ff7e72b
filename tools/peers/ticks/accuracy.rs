//! How well an engine keeps bodies apart, still and joined.

use crate::scene::{Pose, Scene};
use crate::{measure, overlap};

/// All in metres.
#[derive(Clone, Copy, Default)]
pub struct Accuracy {
    /// The deepest overlap in any sample.
    pub peak_overlap: f64,
    /// The deepest in the last sample.
    pub final_overlap: f64,
    /// How far bodies move that should be at rest.
    pub drift: f64,
    /// The furthest that any joint's two anchors are apart, in any sample.
    pub joint_gap: f64,
}

impl Accuracy {
    pub fn sample(&mut self, scene: &Scene, poses: &[Pose]) {
        assert!(poses.len() == scene.bodies.len() && poses.iter().all(|pose| pose.position.is_finite()));
        self.final_overlap = overlap::deepest(scene, poses);
        self.peak_overlap = self.peak_overlap.max(self.final_overlap);
        for joint in &scene.joints {
            let anchor = |end: usize| poses[end].to_world(scene.bodies[end].pose.to_local(joint.anchor));
            self.joint_gap = self.joint_gap.max(anchor(joint.body).distance(anchor(joint.base)));
        }
    }
}

/// The furthest that any body is from where it started.
pub fn drift_from_start(scene: &Scene, poses: &[Pose]) -> f64 {
    scene.bodies.iter().zip(poses).map(|(body, pose)| body.pose.position.distance(pose.position)).fold(0.0, f64::max)
}

/// The distance that nine bodies in ten stay within. In a heap there are always a few that still topple.
pub fn drift_between(before: &[Pose], after: &[Pose]) -> f64 {
    measure::quantile(before.iter().zip(after).map(|(before, after)| before.position.distance(after.position)), 0.9)
}
