//! Conversions between sRGB and linear colour. They use lookup tables, so that every machine gets the same results.

use std::sync::LazyLock;

use glam::Vec3;

/// The linear value, from 0 to 65,535, of each sRGB byte.
pub(in crate::content) static LINEAR_FROM_SRGB: LazyLock<[u16; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let encoded = byte as f64 / 255.0;
        let linear = if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) };
        (linear * 65_535.0 + 0.5) as u16
    })
});

/// The nearest sRGB byte for each linear value from 0 to 65,535.
pub(in crate::content) static SRGB_FROM_LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut table = Vec::with_capacity(1 << 16);
    for (byte, pair) in LINEAR_FROM_SRGB.windows(2).enumerate() {
        table.resize(usize::from(pair[0].midpoint(pair[1])) + 1, byte as u8);
    }
    table.resize(1 << 16, u8::MAX);
    table
});

pub(in crate::content) fn linear_from_srgb(bytes: [u8; 3]) -> Vec3 {
    Vec3::from_array(bytes.map(|byte| f32::from(LINEAR_FROM_SRGB[usize::from(byte)]))) / 65_535.0
}

/// Converts a channel from the range 0 to 1 to the 16 bits of a vertex colour.
pub(in crate::content) fn quantize(channel: f32) -> u16 {
    (channel * 65_535.0 + 0.5) as u16
}

/// Returns an opaque vertex colour.
pub(in crate::content) fn vertex_color(color: Vec3) -> [u16; 4] {
    [color.x, color.y, color.z, 1.0].map(quantize)
}
