//! A three-dimensional vector in each lane.

use std::ops::{Add, Mul, Sub};

use glam::DVec3;

use super::{Scalar, SimdFloat};

#[derive(Clone, Copy)]
pub(crate) struct SimdVec3<W>(pub W, pub W, pub W);

impl<W: SimdFloat> SimdVec3<W> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self(W::splat(0.0), W::splat(0.0), W::splat(0.0))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> W {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self(
            self.1 * other.2 - self.2 * other.1,
            self.2 * other.0 - self.0 * other.2,
            self.0 * other.1 - self.1 * other.0,
        )
    }

    /// Two unit vectors at right angles to this unit vector and to each other.
    #[inline(always)]
    pub fn tangents(self) -> [Self; 2] {
        let (one, zero) = (W::splat(1.0), W::splat(0.0));
        let leans = self.0 * self.0 - W::splat(0.5);
        let across =
            Self(leans.if_positive(self.1, zero), leans.if_positive(-self.0, self.2), leans.if_positive(zero, -self.1));
        let first = across * (one / across.dot(across).max(W::splat(0.25)).sqrt());
        [first, self.cross(first)]
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> DVec3 {
        DVec3::new(self.0.lanes()[lane].into(), self.1.lanes()[lane].into(), self.2.lanes()[lane].into())
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: DVec3) {
        self.0.lanes_mut()[lane] = Scalar::of(vector.x);
        self.1.lanes_mut()[lane] = Scalar::of(vector.y);
        self.2.lanes_mut()[lane] = Scalar::of(vector.z);
    }
}

impl<W: SimdFloat> Add for SimdVec3<W> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl<W: SimdFloat> Sub for SimdVec3<W> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl<W: SimdFloat> Mul<W> for SimdVec3<W> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: W) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}
