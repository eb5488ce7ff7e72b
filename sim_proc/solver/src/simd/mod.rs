//! Vector arithmetic, with the instructions chosen at run time. This is the only module with unsafe code.
//!
//! Each operation rounds as IEEE 754 says in every lane, so all implementations give the same bits.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod graph_colouring;
mod portable;
mod vector;

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::LazyLock;

pub(crate) use graph_colouring::{ColourSchedule, LaneGroup, NO_BODY};
pub(crate) use vector::SimdVec3;

/// The most lanes that any implementation has.
pub(crate) const MAX_LANES: usize = 8;

/// Eight numbers about one body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(32))]
pub(crate) struct BodyRecord<S>(pub [S; 8]);

/// `f32` or `f64`.
pub(crate) trait Scalar:
    Copy
    + Default
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Into<f64>
    + Send
    + Sync
    + 'static
{
    fn of(number: f64) -> Self;
    fn sqrt(self) -> Self;
}

/// A scalar in each of several lanes.
pub(crate) trait SimdFloat:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Send
    + Sync
    + 'static
{
    type Scalar: Scalar;
    const LANES: usize;

    /// Runs `work` compiled for this type's instructions. It must be inlined, with all that it calls, to gain by them.
    fn enabled<R>(work: impl FnOnce() -> R) -> R;
    fn splat(number: f64) -> Self;
    fn lanes(&self) -> &[Self::Scalar];
    fn lanes_mut(&mut self) -> &mut [Self::Scalar];
    /// `self` where it is the greater, and otherwise `other`.
    fn max(self, other: Self) -> Self;
    /// `self` where it is the lesser, and otherwise `other`.
    fn min(self, other: Self) -> Self;
    fn sqrt(self) -> Self;
    /// `yes` where `self` is above zero, and otherwise `no`.
    fn if_positive(self, yes: Self, no: Self) -> Self;
    /// Turns a record for each lane into eight wide numbers.
    fn gather(record_of: impl Fn(usize) -> BodyRecord<Self::Scalar>) -> [Self; 8];
    /// The reverse, for the first six numbers. The last two of each record are zero.
    fn scatter(numbers: [Self; 6], put: impl FnMut(usize, BodyRecord<Self::Scalar>));
}

/// Work that can be done with any implementation.
pub(crate) trait SimdTask {
    fn run<W: SimdFloat>(self);
}

impl Scalar for f32 {
    #[inline(always)]
    fn of(number: f64) -> Self {
        number as Self
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.sqrt()
    }
}

impl Scalar for f64 {
    #[inline(always)]
    fn of(number: f64) -> Self {
        number
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.sqrt()
    }
}

static HAS_AVX2: LazyLock<bool> = LazyLock::new(|| {
    #[cfg(target_arch = "x86_64")]
    let is_there = std::arch::is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    let is_there = false;
    is_there && std::env::var_os("FARFIELD_SIMD").is_none_or(|setting| setting != "off")
});

/// The instructions in use: "avx2" where the processor has them, unless `FARFIELD_SIMD` is `off`, or else "portable".
pub fn instructions() -> &'static str {
    if *HAS_AVX2 { "avx2" } else { "portable" }
}

/// Starts to bring `items` into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(items).min(2048)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it reads nothing that a program can see.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().cast::<i8>().wrapping_add(offset)) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = items;
}

/// Runs `task` in eight lanes of f32 or, if it must be `precise`, in four of f64.
pub(crate) fn dispatch(precise: bool, task: impl SimdTask) {
    #[cfg(target_arch = "x86_64")]
    if *HAS_AVX2 {
        return if precise { task.run::<avx2::F64x4>() } else { task.run::<avx2::F32x8>() };
    }
    if precise { task.run::<portable::Lanes<f64, 4>>() } else { task.run::<portable::Lanes<f32, 8>>() }
}
