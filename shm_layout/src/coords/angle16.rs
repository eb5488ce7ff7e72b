//! The 16-bit binary angles of the `sector` convention.

use std::ops::{Add, Neg, Sub};

/// A binary angle, in 65,536ths of a turn. It covers [−180°, 180°), and its arithmetic wraps.
#[doc(alias = "binary angle")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Angle16(pub i16);

impl Angle16 {
    /// The size of one unit, in degrees.
    pub const DEGREES_PER_UNIT: f64 = 360.0 / 65_536.0;

    /// Returns the nearest angle, after removing whole turns. A value that isn't finite gives zero.
    pub fn from_degrees(degrees: f64) -> Self {
        Self((degrees % 360.0 / Self::DEGREES_PER_UNIT).round() as i32 as i16)
    }

    /// Returns the nearest angle, as [`from_degrees`](Self::from_degrees) does.
    pub fn from_radians(radians: f64) -> Self {
        Self::from_degrees(radians.to_degrees())
    }

    /// Returns the exact angle in degrees, in [−180, 180).
    pub fn degrees(self) -> f64 {
        f64::from(self.0) * Self::DEGREES_PER_UNIT
    }

    /// Returns the angle in radians, in [−π, π).
    pub fn radians(self) -> f64 {
        self.degrees().to_radians()
    }
}

impl Add for Angle16 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Angle16 {
    type Output = Self;

    /// Returns the shortest signed angle from `other` to `self`.
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Neg for Angle16 {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}
