//! Euler angles: yaw, pitch and roll, in radians. The trigonometry is `libm`'s, so every platform gives the same bits.

use glam::{DQuat, DVec3};

/// Returns the unit direction for a yaw and a pitch. Yaw 0 is −Z, positive yaw turns toward +X, and positive pitch
/// looks up.
pub fn forward(yaw: f64, pitch: f64) -> DVec3 {
    let (sin_yaw, cos_yaw) = libm::sincos(yaw);
    let (sin_pitch, cos_pitch) = libm::sincos(pitch);
    DVec3::new(sin_yaw * cos_pitch, sin_pitch, -cos_yaw * cos_pitch)
}

/// Returns the yaw and pitch that look along `direction`, which need not be of unit length.
pub fn yaw_pitch_of(direction: DVec3) -> (f64, f64) {
    let horizontal = libm::hypot(direction.x, direction.z);
    let yaw = if horizontal == 0.0 { 0.0 } else { libm::atan2(direction.x, -direction.z) };
    (yaw, libm::atan2(direction.y, horizontal))
}

/// Converts Euler angles to the rotation Ry(−yaw) · Rx(pitch) · Rz(−roll). Roll applies first, and positive roll lowers
/// the right side.
#[doc(alias("euler", "from_euler"))]
pub fn rotation_from_ypr(yaw: f64, pitch: f64, roll: f64) -> DQuat {
    axis_angle(DVec3::Y, -yaw) * axis_angle(DVec3::X, pitch) * axis_angle(DVec3::Z, -roll)
}

fn axis_angle(axis: DVec3, angle: f64) -> DQuat {
    let (sin, cos) = libm::sincos(angle / 2.0);
    DQuat::from_vec4((axis * sin).extend(cos))
}
