//! Between sRGB and linear light, by tables, so that every machine agrees.

use std::sync::LazyLock;

use glam::Vec3;

/// Linear light from 0 to 65,535 for each sRGB byte.
pub(super) static LINEAR_FROM_SRGB: LazyLock<[u16; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let encoded = byte as f64 / 255.0;
        let linear = if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) };
        (linear * 65_535.0 + 0.5) as u16
    })
});

/// The nearest sRGB byte for each linear value from 0 to 65,535.
pub(super) static SRGB_FROM_LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut table = Vec::with_capacity(1 << 16);
    for (byte, pair) in LINEAR_FROM_SRGB.windows(2).enumerate() {
        table.resize(usize::from(pair[0].midpoint(pair[1])) + 1, byte as u8);
    }
    table.resize(1 << 16, u8::MAX);
    table
});

pub(super) fn linear_from_srgb(bytes: [u8; 3]) -> Vec3 {
    Vec3::from_array(bytes.map(|byte| f32::from(LINEAR_FROM_SRGB[usize::from(byte)]))) / 65_535.0
}

/// A channel from 0 to 1 as a vertex colour holds it.
pub(super) fn quantize(channel: f32) -> u16 {
    (channel * 65_535.0 + 0.5) as u16
}

/// An opaque vertex colour.
pub(super) fn vertex_color(color: Vec3) -> [u16; 4] {
    [color.x, color.y, color.z, 1.0].map(quantize)
}
