//! Copying words into and out of memory that another process may be using, with a checksum.
//!
//! A plain copy that races is undefined behaviour even if its result is thrown away, and a loop of
//! relaxed atomics doesn't vectorise. So the bulk moves in inline assembly, which the compiler must
//! treat as it would that loop, and the remainder moves as atomics.
//!
//! The checksum is two wrapping sums: of the words, and of their running sums. The second makes it
//! depend on order. In numpy they are `words.sum()` and `words.cumsum().sum()`.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

type Checksum = [u64; 2];

fn add_word([sum, weighted]: Checksum, word: u64) -> Checksum {
    let sum = sum.wrapping_add(word);
    [sum, weighted.wrapping_add(sum)]
}

/// Copies into shared memory. The slices must be equally long.
pub(super) fn store_words(from: &[[u8; 8]], to: &[AtomicU64]) -> Checksum {
    assert_eq!(from.len(), to.len());
    // SAFETY: both hold that many words, and atomics may be written through a shared reference.
    // They can't overlap, since `from` is immutable.
    let (done, checksum) = unsafe { copy_blocks(from.as_ptr().cast(), to.as_ptr().cast_mut().cast(), to.len()) };
    from[done..].iter().zip(&to[done..]).fold(checksum, |checksum, (from, to)| {
        let word = u64::from_le_bytes(*from);
        to.store(word, Relaxed);
        add_word(checksum, word)
    })
}

/// Copies out of shared memory. The slices must be equally long.
pub(super) fn load_words(from: &[AtomicU64], to: &mut [u64]) -> Checksum {
    assert_eq!(from.len(), to.len());
    // SAFETY: both hold that many words, and `to` is borrowed exclusively.
    let (done, checksum) = unsafe { copy_blocks(from.as_ptr().cast(), to.as_mut_ptr(), to.len()) };
    from[done..].iter().zip(&mut to[done..]).fold(checksum, |checksum, (from, to)| {
        *to = from.load(Relaxed);
        add_word(checksum, *to)
    })
}

/// Copies as many of the first `words` as this processor can in whole vectors, and says how many.
///
/// # Safety
/// `from` must be readable and `to` writable for `words` words, and they must not overlap.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
unsafe fn copy_blocks(from: *const u64, to: *mut u64, words: usize) -> (usize, Checksum) {
    #[cfg(target_arch = "x86_64")]
    if words >= avx2::LANES && is_x86_feature_detected!("avx2") {
        let blocks = words / avx2::LANES;
        // SAFETY: AVX2 is there, and the blocks lie within what the caller vouched for.
        return (blocks * avx2::LANES, unsafe { avx2::copy(from, to, blocks) });
    }
    (0, [0; 2])
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::asm;
    use std::arch::x86_64::{__m256i, _mm256_setzero_si256};

    use super::Checksum;

    /// Words in a block: one cache line.
    pub const LANES: usize = 8;

    /// # Safety
    /// As [`copy_blocks`](super::copy_blocks), for `blocks` blocks, of which there must be at least one.
    #[target_feature(enable = "avx2")]
    pub unsafe fn copy(from: *const u64, to: *mut u64, blocks: usize) -> Checksum {
        let mut sums = [_mm256_setzero_si256(); 2];
        let mut weighted = sums;
        // SAFETY: the loop touches exactly the blocks. Its loads and stores are ordinary ones, so the
        // ring's fences order them.
        unsafe {
            asm!(
                "2:",
                "vmovdqu {low}, [{from}]",
                "vmovdqu {high}, [{from} + 32]",
                "vmovdqu [{to}], {low}",
                "vmovdqu [{to} + 32], {high}",
                "vpaddq {sum_low}, {sum_low}, {low}",
                "vpaddq {sum_high}, {sum_high}, {high}",
                "vpaddq {weighted_low}, {weighted_low}, {sum_low}",
                "vpaddq {weighted_high}, {weighted_high}, {sum_high}",
                "add {from}, 64",
                "add {to}, 64",
                "dec {blocks}",
                "jnz 2b",
                from = inout(reg) from => _,
                to = inout(reg) to => _,
                blocks = inout(reg) blocks => _,
                low = out(ymm_reg) _,
                high = out(ymm_reg) _,
                sum_low = inout(ymm_reg) sums[0],
                sum_high = inout(ymm_reg) sums[1],
                weighted_low = inout(ymm_reg) weighted[0],
                weighted_high = inout(ymm_reg) weighted[1],
                options(nostack),
            );
        }
        let [sums, weighted] = [sums, weighted].map(bytemuck::cast::<[__m256i; 2], [u64; LANES]>);
        // A word k blocks from the end, in lane j, is in k running sums of its lane, and belongs in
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
    fn copies_and_checksums_match_the_definition_at_every_length() {
        for length in 0..70_u64 {
            let words: Vec<u64> = (1..=length).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
            let wide = || words.iter().map(|&word| u128::from(word));
            let weighted = wide().rev().zip(1..).map(|(word, weight)| word * weight).sum::<u128>();
            let expected = [wide().sum::<u128>() as u64, weighted as u64];

            let shared: Vec<_> = words.iter().map(|_| AtomicU64::new(0)).collect();
            let mut copy = vec![0; words.len()];
            assert_eq!(store_words(bytemuck::cast_slice(&words), &shared), expected);
            assert_eq!(load_words(&shared, &mut copy), expected);
            assert_eq!(copy, words);
        }
    }
}
