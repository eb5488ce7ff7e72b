//! Yaw, pitch and roll, in radians. The trigonometry is `libm`'s, so every machine agrees.

use glam::{DQuat, DVec3};

/// The direction that a yaw and pitch look along. Yaw 0 is −Z, positive yaw turns toward +X, and
/// positive pitch looks up.
pub fn forward(yaw: f64, pitch: f64) -> DVec3 {
    let (sin_yaw, cos_yaw) = libm::sincos(yaw);
    let (sin_pitch, cos_pitch) = libm::sincos(pitch);
    DVec3::new(sin_yaw * cos_pitch, sin_pitch, -cos_yaw * cos_pitch)
}

/// The yaw and pitch that look along `direction`, which need not be of unit length.
pub fn yaw_pitch_of(direction: DVec3) -> (f64, f64) {
    let level = libm::hypot(direction.x, direction.z);
    let yaw = if level == 0.0 { 0.0 } else { libm::atan2(direction.x, -direction.z) };
    (yaw, libm::atan2(direction.y, level))
}

/// Ry(−yaw) · Rx(pitch) · Rz(−roll): roll applies first, and positive roll lowers the right side.
pub fn rotation_from_ypr(yaw: f64, pitch: f64, roll: f64) -> DQuat {
    about(DVec3::Y, -yaw) * about(DVec3::X, pitch) * about(DVec3::Z, -roll)
}

fn about(axis: DVec3, angle: f64) -> DQuat {
    let (sin, cos) = libm::sincos(angle / 2.0);
    DQuat::from_vec4((axis * sin).extend(cos))
}
