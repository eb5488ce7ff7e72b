//! Principal moments of inertia, and how a body turns with no torque on it.

use glam::{DMat3, DQuat, DVec3};

/// Radians that one piece of a split rotation may turn. The energy then strays by about a ten-thousandth.
const MAX_SPLIT_ANGLE: f64 = 0.04;
const MAX_SPLITS: f64 = 512.0;

/// The sine and cosine of `angle`.
#[inline]
fn sin_cos(angle: f64) -> (f64, f64) {
    if angle.abs() > 0.125 {
        return libm::sincos(angle);
    }
    let x = angle * angle;
    let sine = 1.0 + x * (-1.0 / 6.0 + x * (1.0 / 120.0 + x * (-1.0 / 5040.0 + x * (1.0 / 362_880.0))));
    (angle * sine, 1.0 + x * (-0.5 + x * (1.0 / 24.0 + x * (-1.0 / 720.0 + x * (1.0 / 40_320.0)))))
}

/// The rotation about `turn`, by its length in radians.
#[inline]
pub(crate) fn rotation_by(turn: DVec3) -> DQuat {
    let x = turn.length_squared() / 4.0;
    if x < 1e-4 {
        let sine = 0.5 + x * (-1.0 / 12.0 + x * (1.0 / 240.0));
        return DQuat::from_vec4((turn * sine).extend(1.0 + x * (-0.5 + x * (1.0 / 24.0))));
    }
    let half = x.sqrt();
    let (sine, cosine) = sin_cos(half);
    DQuat::from_vec4((turn * (sine / (2.0 * half))).extend(cosine))
}

/// A rotation whose length is within rounding of 1, brought back to 1.
#[inline]
fn renormalised(rotation: DQuat) -> DQuat {
    rotation * (1.5 - 0.5 * rotation.length_squared())
}

/// Whether a body with these moments turns alike about every axis.
#[inline]
pub(crate) fn is_isotropic(moments: DVec3) -> bool {
    moments.max_element() - moments.min_element() <= 1e-12 * moments.x
}

/// The rotation and angular velocity of a body after it has turned freely for `seconds`. `rotation` is that of its
/// principal axes.
///
/// The motion is split into a turn about the angular momentum and turns about two of the body's axes. That keeps the
/// angular momentum exactly, has no drift in energy, and is exact at any speed if two of the moments are equal.
pub fn turn_freely(rotation: DQuat, spin: DVec3, moments: DVec3, seconds: f64) -> (DQuat, DVec3) {
    if spin == DVec3::ZERO {
        return (rotation, spin);
    }
    if is_isotropic(moments) || !moments.is_finite() {
        return (renormalised(rotation_by(spin * seconds) * rotation), spin);
    }
    let (least, most, ease) = (moments.min_position(), moments.max_position(), moments.recip());
    let middle = ease[3 - least - most];
    let rates = ease - middle;
    let mut momentum = rotation.inverse() * spin * moments;
    let mut turned = rotation * rotation_by(momentum * (middle * seconds));

    let mut split = |momentum: &mut DVec3, axis: usize, seconds: f64| {
        let (sine, cosine) = sin_cos(rates[axis] * momentum[axis] * seconds / 2.0);
        let about = DQuat::from_vec4((DVec3::AXES[axis] * sine).extend(cosine));
        (turned, *momentum) = (turned * about, about.conjugate() * *momentum);
    };
    if rates[least].abs() <= 1e-12 * middle {
        split(&mut momentum, most, seconds);
    } else if rates[most].abs() <= 1e-12 * middle {
        split(&mut momentum, least, seconds);
    } else {
        // Both bounds are constants of the motion, so every step of a flight is split alike.
        let wobble = (momentum * momentum).dot(ease - ease[most]) * rates[least];
        let coupling = momentum.length_squared() * rates[least] * -rates[most];
        let count = (wobble.max(coupling).sqrt() * seconds / MAX_SPLIT_ANGLE).ceil().clamp(1.0, MAX_SPLITS);
        for _ in 0..count as u32 {
            split(&mut momentum, most, seconds / count / 2.0);
            split(&mut momentum, least, seconds / count);
            split(&mut momentum, most, seconds / count / 2.0);
        }
    }
    let turned = renormalised(turned);
    (turned, turned * (momentum * ease))
}

/// The inertia tensor of a body whose principal axes have this `rotation`.
#[inline]
pub(crate) fn tensor(rotation: DQuat, moments: DVec3) -> DMat3 {
    let axes = DMat3::from_quat(rotation);
    DMat3::from_cols(axes.x_axis * moments.x, axes.y_axis * moments.y, axes.z_axis * moments.z) * axes.transpose()
}

/// The inertia tensor of a point mass at `arm`.
pub(crate) fn point_tensor(mass: f64, arm: DVec3) -> DMat3 {
    let outer = DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
    (DMat3::from_diagonal(DVec3::splat(arm.length_squared())) - outer) * mass
}

/// The principal axes and moments of an inertia tensor, by Jacobi's method, which has no absolute tolerance.
pub(crate) fn principal(mut tensor: DMat3) -> (DQuat, DVec3) {
    let mut axes = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(30) {
        let (first, second, off) = (tensor.col(p)[p], tensor.col(q)[q], tensor.col(q)[p]);
        if off.abs() <= 1e-15 * first.min(second) {
            continue;
        }
        let ratio = (second - first) / (2.0 * off);
        let tangent = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
        let cosine = (tangent * tangent + 1.0).sqrt().recip();
        let mut turn = DMat3::IDENTITY;
        (turn.col_mut(p)[p], turn.col_mut(q)[q]) = (cosine, cosine);
        (turn.col_mut(q)[p], turn.col_mut(p)[q]) = (tangent * cosine, -tangent * cosine);
        (tensor, axes) = (turn.transpose() * tensor * turn, axes * turn);
    }
    let moments = DVec3::new(tensor.x_axis.x, tensor.y_axis.y, tensor.z_axis.z);
    (DQuat::from_mat3(&axes).normalize(), moments.max(DVec3::splat(moments.max_element() * 1e-14)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn principal_axes_give_back_the_tensor_at_any_scale() {
        for scale in [1e-20, 1.0, 1e25] {
            let given = tensor(rotation_by(DVec3::new(0.3, -1.1, 0.7)), DVec3::new(13.0, 10.0, 5.0) * scale);
            let (axes, moments) = principal(given);
            assert!(tensor(axes, moments).abs_diff_eq(given, 1e-12 * scale));
        }
    }

    #[test]
    fn a_symmetric_top_precesses_at_the_textbook_rate() {
        // In the body's axes the angular velocity circles the axis of symmetry at (I₃ − I₁) ω₃ / I₁.
        let (rotation, spin) = turn_freely(DQuat::IDENTITY, DVec3::new(1.0, 0.0, 40.0), DVec3::new(2.0, 2.0, 3.0), 1.0);
        let expected = DVec3::new(libm::cos(20.0), libm::sin(20.0), 40.0);
        assert!((rotation.inverse() * spin).abs_diff_eq(expected, 1e-10));
    }
}
