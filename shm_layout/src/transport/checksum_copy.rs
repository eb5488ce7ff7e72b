//! Copying words into and out of memory that another process may be using, with a checksum.
//!
//! A plain copy that races is undefined behaviour even if its result is thrown away, and a loop of
//! relaxed atomics doesn't vectorise. So whole cache lines move in inline assembly, which the compiler
//! must treat as it would that loop, and the words at either end move as atomics.
//!
//! The checksum is two wrapping sums: of the words, and of their running sums. The second makes it
//! depend on order. In numpy they are `words.sum()` and `words.cumsum().sum()`.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

type Checksum = [u64; 2];

/// Copies words into shared memory, and returns their checksum. The slices must be equally long.
pub(super) fn store_words(from: &[[u8; 8]], to: &[AtomicU64]) -> Checksum {
    assert_eq!(from.len(), to.len());
    let copy_word = |index: usize| {
        let word = u64::from_le_bytes(from[index]);
        to[index].store(word, Relaxed);
        word
    };
    // SAFETY: both hold that many words, and atomics may be written through a shared reference.
    // They can't overlap, since `from` is immutable.
    unsafe { copy(from.as_ptr().cast(), to.as_ptr().cast_mut().cast(), to.len(), copy_word) }
}

/// Copies words out of shared memory, and returns their checksum. The slices must be equally long.
pub(super) fn load_words(from: &[AtomicU64], to: &mut [u64]) -> Checksum {
    assert_eq!(from.len(), to.len());
    let to = std::cell::Cell::from_mut(to).as_slice_of_cells();
    let copy_word = |index: usize| {
        to[index].set(from[index].load(Relaxed));
        to[index].get()
    };
    // SAFETY: both hold that many words, and cells may be written through a shared reference. They
    // can't overlap, since `to` was borrowed exclusively.
    unsafe { copy(from.as_ptr().cast(), to.as_ptr().cast_mut().cast(), to.len(), copy_word) }
}

/// Copies whole cache lines with SIMD, and the rest through `copy_word`, which copies and returns the word at an index.
///
/// # Safety
/// For `words` words, `from` must be readable and `to` writable and aligned. They must not overlap.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
unsafe fn copy(from: *const u64, to: *mut u64, words: usize, copy_word: impl Fn(usize) -> u64) -> Checksum {
    let add_word = |[sum, weighted]: Checksum, index| {
        let sum = sum.wrapping_add(copy_word(index));
        [sum, weighted.wrapping_add(sum)]
    };
    #[cfg(target_arch = "x86_64")]
    {
        let start = to.addr().wrapping_neg() % avx2::LINE_BYTES / size_of::<u64>();
        let lines = words.saturating_sub(start) / avx2::LANES;
        if lines > 0 && is_x86_feature_detected!("avx2") {
            let [sum, weighted] = (0..start).fold([0; 2], add_word);
            // SAFETY: the processor has AVX2, and the lines are aligned and within the range that the caller
            // guarantees.
            let middle = unsafe { avx2::copy(from.add(start), to.add(start), lines) };
            let carried = sum.wrapping_mul((lines * avx2::LANES) as u64);
            let so_far = [sum.wrapping_add(middle[0]), weighted.wrapping_add(carried).wrapping_add(middle[1])];
            return (start + lines * avx2::LANES..words).fold(so_far, add_word);
        }
    }
    (0..words).fold([0; 2], add_word)
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::asm;
    use std::arch::x86_64::{__m256i, _mm256_setzero_si256};

    use super::Checksum;

    pub const LINE_BYTES: usize = 64;
    /// Words in a cache line.
    pub const LANES: usize = 8;
    /// From this size on, a packet, the three slots and a reader's two buffers overflow a last-level cache.
    /// Non-temporal (streaming) stores then save fetching every line that is about to be overwritten.
    const STREAMING_BYTES: usize = 4 << 20;

    /// # Safety
    /// The requirements of [`copy`](super::copy) apply. `lines` must be at least 1, and `to` must be at the start of a
    /// cache line.
    #[target_feature(enable = "avx2")]
    pub unsafe fn copy(from: *const u64, to: *mut u64, lines: usize) -> Checksum {
        let mut sums = [_mm256_setzero_si256(); 2];
        let mut weighted = sums;
        macro_rules! copy_loop {
            ($store:literal, $ahead:literal, $claim:literal, $fence:literal) => {
                asm!(
                    $fence,
                    "2:",
                    concat!("prefetcht0 [{from} + ", $ahead, "]"),
                    $claim,
                    "vmovdqu {low}, [{from}]",
                    "vmovdqu {high}, [{from} + 32]",
                    concat!($store, " [{to}], {low}"),
                    concat!($store, " [{to} + 32], {high}"),
                    "vpaddq {sum_low}, {sum_low}, {low}",
                    "vpaddq {sum_high}, {sum_high}, {high}",
                    "vpaddq {weighted_low}, {weighted_low}, {sum_low}",
                    "vpaddq {weighted_high}, {weighted_high}, {sum_high}",
                    "add {from}, 64",
                    "add {to}, 64",
                    "dec {lines}",
                    "jnz 2b",
                    $fence,
                    from = inout(reg) from => _,
                    to = inout(reg) to => _,
                    lines = inout(reg) lines => _,
                    low = out(ymm_reg) _,
                    high = out(ymm_reg) _,
                    sum_low = inout(ymm_reg) sums[0],
                    sum_high = inout(ymm_reg) sums[1],
                    weighted_low = inout(ymm_reg) weighted[0],
                    weighted_high = inout(ymm_reg) weighted[1],
                    options(nostack),
                )
            };
        }
        // The processor's own prefetching stops at the end of each page, so the loop asks ahead. Streaming
        // stores compete with those requests for the same few buffers, and do better with a short lead.
        // SAFETY: the loop touches exactly the lines, and a prefetch never faults. The ring's fences order
        // ordinary stores, but not streaming ones, which therefore have an `sfence` on either side.
        unsafe {
            if lines * LINE_BYTES < STREAMING_BYTES {
                copy_loop!("vmovdqa", 2048, "prefetchw [{to} + 2048]", "")
            } else {
                copy_loop!("vmovntdq", 512, "", "sfence")
            }
        }
        let [sums, weighted] = [sums, weighted].map(bytemuck::cast::<[__m256i; 2], [u64; LANES]>);
        // A word k lines from the end, in lane j, is in k running sums of its lane, and belongs in
        // LANES · k − j of the whole.
        (0..LANES).fold([0; 2], |[sum, total], lane| {
            let share = weighted[lane].wrapping_mul(LANES as u64).wrapping_sub(sums[lane].wrapping_mul(lane as u64));
            [sum.wrapping_add(sums[lane]), total.wrapping_add(share)]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_and_checksums_match_the_definition_at_every_length_and_alignment() {
        let short = (0..40_u64).flat_map(|length| (0..8).map(move |skew| (length, skew)));
        for (length, skew) in short.chain([(2_200_003, 1)]) {
            let words: Vec<u64> = (1..=length).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
            let wide = || words.iter().map(|&word| u128::from(word));
            let weighted = wide().rev().zip(1..).map(|(word, weight)| word * weight).sum::<u128>();
            let expected = [wide().sum::<u128>() as u64, weighted as u64];

            let shared: Vec<_> = (0..skew + words.len()).map(|_| AtomicU64::new(0)).collect();
            let mut copy = vec![0; skew + words.len()];
            assert_eq!(store_words(bytemuck::cast_slice(&words), &shared[skew..]), expected);
            assert_eq!(load_words(&shared[skew..], &mut copy[skew..]), expected);
            assert!(copy[skew..] == words);
        }
    }
}
