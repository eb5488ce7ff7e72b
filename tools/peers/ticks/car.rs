//! A car that drives round a circle, as both engines are given it.

use glam::DVec3;

/// Half the size of its body.
pub const HALF: DVec3 = DVec3::new(0.85, 0.15, 2.0);
/// The hubs at full extension, each with its steering angle in radians to the right.
pub const WHEELS: [(DVec3, f64); 4] = [
    (DVec3::new(-0.8, -0.35, -1.3), 0.17),
    (DVec3::new(0.8, -0.35, -1.3), 0.17),
    (DVec3::new(-0.8, -0.35, 1.3), 0.0),
    (DVec3::new(0.8, -0.35, 1.3), 0.0),
];
/// Of a wheel, in metres.
pub const RADIUS: f64 = 0.33;
pub const TRAVEL: f64 = 0.25;
/// The most N·m on each wheel, and the metres a second that they are driven at.
pub const TORQUE: f64 = 900.0;
pub const SPEED: f64 = 7.0;
