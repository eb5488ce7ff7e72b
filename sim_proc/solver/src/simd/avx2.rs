//! Lanes in AVX2's registers.
//!
//! Only `dispatch` names these types, and only once it has found AVX2. That is what makes each intrinsic here safe.

use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{BodyRecord, SimdFloat};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct F32x8(__m256);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct F64x4(__m256d);

#[target_feature(enable = "avx2")]
fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

macro_rules! operators {
    ($type:ident: $($name:ident $method:ident $intrinsic:ident),*) => {$(
        impl $name for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: the processor has AVX2.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )*};
}
operators!(F32x8: Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);
operators!(F64x4: Add add _mm256_add_pd, Sub sub _mm256_sub_pd, Mul mul _mm256_mul_pd, Div div _mm256_div_pd);

macro_rules! wide {
    ($type:ident, $scalar:ty, $lanes:literal,
     $splat:ident $xor:ident $max:ident $min:ident $sqrt:ident $compare:ident $blend:ident) => {
        impl Neg for $type {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                // SAFETY: the processor has AVX2.
                Self(unsafe { $xor(self.0, $splat(-0.0)) })
            }
        }

        impl SimdFloat for $type {
            type Scalar = $scalar;
            const LANES: usize = $lanes;

            #[inline(always)]
            fn enabled<R>(work: impl FnOnce() -> R) -> R {
                // SAFETY: the processor has AVX2.
                unsafe { with_avx2(work) }
            }

            #[inline(always)]
            fn splat(number: f64) -> Self {
                // SAFETY: the processor has AVX2.
                Self(unsafe { $splat(super::Scalar::of(number)) })
            }

            #[inline(always)]
            fn lanes(&self) -> &[$scalar] {
                // SAFETY: a register is laid out as an array of its lanes.
                unsafe { &*std::ptr::from_ref(self).cast::<[$scalar; $lanes]>() }
            }

            #[inline(always)]
            fn lanes_mut(&mut self) -> &mut [$scalar] {
                // SAFETY: a register is laid out as an array of its lanes, and any bits are valid in both.
                unsafe { &mut *std::ptr::from_mut(self).cast::<[$scalar; $lanes]>() }
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                // SAFETY: the processor has AVX2.
                Self(unsafe { $max(self.0, other.0) })
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                // SAFETY: the processor has AVX2.
                Self(unsafe { $min(self.0, other.0) })
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                // SAFETY: the processor has AVX2.
                Self(unsafe { $sqrt(self.0) })
            }

            #[inline(always)]
            fn if_positive(self, yes: Self, no: Self) -> Self {
                // SAFETY: the processor has AVX2.
                Self(unsafe { $blend(no.0, yes.0, $compare::<_CMP_GT_OQ>(self.0, $splat(0.0))) })
            }

            #[inline(always)]
            fn gather(record_of: impl Fn(usize) -> BodyRecord<$scalar>) -> [Self; 8] {
                Self::from_records(record_of)
            }

            #[inline(always)]
            fn scatter(numbers: [Self; 6], put: impl FnMut(usize, BodyRecord<$scalar>)) {
                Self::into_records(numbers, put);
            }
        }
    };
}
wide!(F32x8, f32, 8, _mm256_set1_ps _mm256_xor_ps _mm256_max_ps _mm256_min_ps _mm256_sqrt_ps _mm256_cmp_ps _mm256_blendv_ps);
wide!(F64x4, f64, 4, _mm256_set1_pd _mm256_xor_pd _mm256_max_pd _mm256_min_pd _mm256_sqrt_pd _mm256_cmp_pd _mm256_blendv_pd);

impl F32x8 {
    /// Transposes the four by four numbers in each half of the registers.
    #[inline(always)]
    fn transpose([a, b, c, d]: [__m256; 4]) -> [__m256; 4] {
        // SAFETY: the processor has AVX2.
        unsafe {
            let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            [
                _mm256_shuffle_ps::<0x44>(ab_low, cd_low),
                _mm256_shuffle_ps::<0xEE>(ab_low, cd_low),
                _mm256_shuffle_ps::<0x44>(ab_high, cd_high),
                _mm256_shuffle_ps::<0xEE>(ab_high, cd_high),
            ]
        }
    }

    #[inline(always)]
    fn from_records(record_of: impl Fn(usize) -> BodyRecord<f32>) -> [Self; 8] {
        let (mut front, mut back) = ([Self::splat(0.0).0; 4], [Self::splat(0.0).0; 4]);
        for lane in 0..4 {
            // SAFETY: the processor has AVX2, and a record is eight floats.
            unsafe {
                let low = transmute::<BodyRecord<f32>, [__m128; 2]>(record_of(lane));
                let high = transmute::<BodyRecord<f32>, [__m128; 2]>(record_of(lane + 4));
                (front[lane], back[lane]) = (_mm256_set_m128(high[0], low[0]), _mm256_set_m128(high[1], low[1]));
            }
        }
        let ([a, b, c, d], [e, f, g, h]) = (Self::transpose(front), Self::transpose(back));
        [Self(a), Self(b), Self(c), Self(d), Self(e), Self(f), Self(g), Self(h)]
    }

    #[inline(always)]
    fn into_records([a, b, c, d, e, f]: [Self; 6], mut put: impl FnMut(usize, BodyRecord<f32>)) {
        let zero = Self::splat(0.0).0;
        let (front, back) = (Self::transpose([a.0, b.0, c.0, d.0]), Self::transpose([e.0, f.0, zero, zero]));
        for lane in 0..4 {
            // SAFETY: the processor has AVX2, and a record is eight floats.
            unsafe {
                put(
                    lane,
                    transmute::<__m256, BodyRecord<f32>>(_mm256_permute2f128_ps::<0x20>(front[lane], back[lane])),
                );
                put(
                    lane + 4,
                    transmute::<__m256, BodyRecord<f32>>(_mm256_permute2f128_ps::<0x31>(front[lane], back[lane])),
                );
            }
        }
    }
}

impl F64x4 {
    #[inline(always)]
    fn transpose([a, b, c, d]: [__m256d; 4]) -> [__m256d; 4] {
        // SAFETY: the processor has AVX2.
        unsafe {
            let (ab_low, ab_high) = (_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_pd(c, d), _mm256_unpackhi_pd(c, d));
            [
                _mm256_permute2f128_pd::<0x20>(ab_low, cd_low),
                _mm256_permute2f128_pd::<0x20>(ab_high, cd_high),
                _mm256_permute2f128_pd::<0x31>(ab_low, cd_low),
                _mm256_permute2f128_pd::<0x31>(ab_high, cd_high),
            ]
        }
    }

    #[inline(always)]
    fn from_records(record_of: impl Fn(usize) -> BodyRecord<f64>) -> [Self; 8] {
        let (mut front, mut back) = ([Self::splat(0.0).0; 4], [Self::splat(0.0).0; 4]);
        for lane in 0..4 {
            // SAFETY: a record is eight doubles.
            [front[lane], back[lane]] = unsafe { transmute::<BodyRecord<f64>, [__m256d; 2]>(record_of(lane)) };
        }
        let ([a, b, c, d], [e, f, g, h]) = (Self::transpose(front), Self::transpose(back));
        [Self(a), Self(b), Self(c), Self(d), Self(e), Self(f), Self(g), Self(h)]
    }

    #[inline(always)]
    fn into_records([a, b, c, d, e, f]: [Self; 6], mut put: impl FnMut(usize, BodyRecord<f64>)) {
        let zero = Self::splat(0.0).0;
        let (front, back) = (Self::transpose([a.0, b.0, c.0, d.0]), Self::transpose([e.0, f.0, zero, zero]));
        for lane in 0..4 {
            // SAFETY: a record is eight doubles.
            put(lane, unsafe { transmute::<[__m256d; 2], BodyRecord<f64>>([front[lane], back[lane]]) });
        }
    }
}
