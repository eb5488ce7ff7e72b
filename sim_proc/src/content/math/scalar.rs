//! Small functions of one number.

/// Rounds down to an integer. It avoids `f64::floor`, which is a library call on baseline x86-64.
pub(in crate::content) fn floor(value: f64) -> i64 {
    let truncated = value as i64;
    truncated - i64::from(truncated as f64 > value)
}

pub(in crate::content) fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}
