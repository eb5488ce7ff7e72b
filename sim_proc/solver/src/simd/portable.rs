//! Lanes as plain arrays, which the compiler vectorises for the baseline of its target.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{BodyRecord, Scalar, SimdFloat};

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Lanes<S, const N: usize>([S; N]);

impl<S: Scalar, const N: usize> Lanes<S, N> {
    #[inline(always)]
    fn each(lane: impl Fn(usize) -> S) -> Self {
        let mut lanes = [S::default(); N];
        for (index, slot) in lanes.iter_mut().enumerate() {
            *slot = lane(index);
        }
        Self(lanes)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Scalar, const N: usize> $name for Lanes<S, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::each(|lane| self.0[lane].$method(other.0[lane]))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Scalar, const N: usize> Neg for Lanes<S, N> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::each(|lane| -self.0[lane])
    }
}

impl<S: Scalar, const N: usize> SimdFloat for Lanes<S, N> {
    type Scalar = S;
    const LANES: usize = N;

    #[inline(always)]
    fn enabled<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn splat(number: f64) -> Self {
        Self([S::of(number); N])
    }

    #[inline(always)]
    fn lanes(&self) -> &[S] {
        &self.0
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [S] {
        &mut self.0
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::each(|lane| if self.0[lane] > other.0[lane] { self.0[lane] } else { other.0[lane] })
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::each(|lane| if self.0[lane] < other.0[lane] { self.0[lane] } else { other.0[lane] })
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self::each(|lane| self.0[lane].sqrt())
    }

    #[inline(always)]
    fn if_positive(self, yes: Self, no: Self) -> Self {
        Self::each(|lane| if self.0[lane] > S::default() { yes.0[lane] } else { no.0[lane] })
    }

    #[inline(always)]
    fn gather(record_of: impl Fn(usize) -> BodyRecord<S>) -> [Self; 8] {
        let mut numbers = [Self::splat(0.0); 8];
        for lane in 0..N {
            for (number, scalar) in numbers.iter_mut().zip(record_of(lane).0) {
                number.0[lane] = scalar;
            }
        }
        numbers
    }

    #[inline(always)]
    fn scatter(numbers: [Self; 6], mut put: impl FnMut(usize, BodyRecord<S>)) {
        for lane in 0..N {
            let mut record = BodyRecord::default();
            for (scalar, number) in record.0.iter_mut().zip(&numbers) {
                *scalar = number.0[lane];
            }
            put(lane, record);
        }
    }
}
