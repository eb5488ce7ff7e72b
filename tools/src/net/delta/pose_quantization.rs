//! Quantizes an instance's offset and rotation to fixed point, so that smooth motion gives predictable words.
//!
//! The bits of a float don't change smoothly: its step doubles at each power of two, and near 0 it spends bits on
//! nanometres.

use std::mem::offset_of;
use std::ops::Range;

use farfield_shm::wire::Instance;

const OFFSET: Range<usize> = offset_of!(Instance, offset) / 4..offset_of!(Instance, offset) / 4 + 3;
const ROTATION: Range<usize> = offset_of!(Instance, rotation) / 4..offset_of!(Instance, rotation) / 4 + 4;

/// The precision of an f32, in bits. An offset keeps the precision that an f32 has across a cell, or 2⁻¹⁶ m if that is
/// finer.
const PRECISION: i32 = 24;
const MIN_OFFSET_BITS: i32 = 16;
/// The fractional bits of a rotation, for a radius of up to 1 m. Each doubling of the radius adds one, which keeps the
/// error at the model's edge within 0.03 mm up to 128 m.
const MIN_ROTATION_BITS: i32 = 17;
/// The most significant bits that a fixed-point value may have, which leaves headroom in an i32.
const MAX_TOTAL_BITS: i32 = 30;

/// Quantizes the pose in `row`, and stores the fractional bits of its offset and rotation in the row's last word.
pub(super) fn quantize(row: &mut [u32], radius: f32, cell_log2: u32) {
    let offset = to_fixed(&mut row[OFFSET], MIN_OFFSET_BITS.max(PRECISION - cell_log2 as i32));
    let rotation = to_fixed(&mut row[ROTATION], PRECISION.min(MIN_ROTATION_BITS + integer_bits(radius)));
    row[row.len() - 1] = u32::from_le_bytes([offset as u8, rotation as u8, 0, 0]);
}

/// Converts a quantized pose back to floats.
pub(super) fn dequantize(row: &mut [u32]) {
    let [offset, rotation, ..] = row[row.len() - 1].to_le_bytes();
    for (words, bits) in [(OFFSET, offset), (ROTATION, rotation)] {
        let step = power_of_two(-i32::from(bits as i8));
        row[words].iter_mut().for_each(|word| *word = ((f64::from(*word as i32) * step) as f32).to_bits());
    }
}

/// Converts floats to fixed point with `bits` fractional bits, or as many as fit, and returns the number used.
fn to_fixed(words: &mut [u32], bits: i32) -> i8 {
    let largest = words.iter().fold(0.0, |largest: f32, &word| largest.max(f32::from_bits(word).abs()));
    let bits = bits.min(MAX_TOTAL_BITS - integer_bits(largest));
    let steps = power_of_two(bits);
    words.iter_mut().for_each(|word| *word = (f64::from(f32::from_bits(*word)) * steps).round() as i32 as u32);
    bits as i8
}

/// Returns the number of integer bits that a value up to `size` needs.
fn integer_bits(size: f32) -> i32 {
    if size > 1.0 { (size.to_bits() >> 23) as i32 - 126 } else { 0 }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}
