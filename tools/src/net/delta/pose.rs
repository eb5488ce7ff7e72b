//! An instance's offset and rotation as fixed-point integers, which change as smoothly as it moves.
//!
//! Floats don't: their steps double at each power of two, and near 0 they spend bits on nanometres.

use std::mem::offset_of;
use std::ops::Range;

use farfield_shm::wire::Instance;

const OFFSET: Range<usize> = offset_of!(Instance, offset) / 4..offset_of!(Instance, offset) / 4 + 3;
const ROTATION: Range<usize> = offset_of!(Instance, rotation) / 4..offset_of!(Instance, rotation) / 4 + 4;

/// Bits of an f32's precision. An offset is kept to what it has across a cell, or to 2⁻¹⁶ m if that is finer.
const PRECISION: i32 = 24;
const LEAST_OFFSET_BITS: i32 = 16;
/// For a radius of up to 1 m. Each doubling adds one, which keeps the rim within 0.03 mm up to 128 m.
const LEAST_ROTATION_BITS: i32 = 17;
/// No integer has more, so that it fits with room to spare.
const MOST_BITS: i32 = 30;

/// Rounds the pose in `row`, and notes in its last word the bits that follow the point in either part.
pub(super) fn round(row: &mut [u32], radius: f32, cell_log2: u32) {
    let offset = to_fixed(&mut row[OFFSET], LEAST_OFFSET_BITS.max(PRECISION - cell_log2 as i32));
    let rotation = to_fixed(&mut row[ROTATION], PRECISION.min(LEAST_ROTATION_BITS + whole_bits(radius)));
    row[row.len() - 1] = u32::from_le_bytes([offset as u8, rotation as u8, 0, 0]);
}

/// Makes floats of a rounded pose.
pub(super) fn restore(row: &mut [u32]) {
    let [offset, rotation, ..] = row[row.len() - 1].to_le_bytes();
    for (words, bits) in [(OFFSET, offset), (ROTATION, rotation)] {
        let step = power_of_two(-i32::from(bits as i8));
        row[words].iter_mut().for_each(|word| *word = ((f64::from(*word as i32) * step) as f32).to_bits());
    }
}

/// Keeps `bits` after the point, or as many as fit, and says how many.
fn to_fixed(words: &mut [u32], bits: i32) -> i8 {
    let largest = words.iter().fold(0.0, |largest: f32, &word| largest.max(f32::from_bits(word).abs()));
    let bits = bits.min(MOST_BITS - whole_bits(largest));
    let steps = power_of_two(bits);
    words.iter_mut().for_each(|word| *word = (f64::from(f32::from_bits(*word)) * steps).round() as i32 as u32);
    bits as i8
}

/// The bits before the point in a number up to `size`.
fn whole_bits(size: f32) -> i32 {
    if size > 1.0 { (size.to_bits() >> 23) as i32 - 126 } else { 0 }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}
