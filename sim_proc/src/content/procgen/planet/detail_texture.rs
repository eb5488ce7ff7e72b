//! The detail texture that breaks up a planet's nearest ground between its vertices.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use farfield_shm::wire::{ContainerKind, Encoder, Encoding, Texel, TextureInfo};
use glam::DVec3;

use crate::content::math::simplex;

const SIDE: usize = 128;
/// The texture's mean, which a material divides out.
pub(super) const DETAIL_MEAN: f32 = 0.75;

/// The blob of a grey, tileable texture.
pub(super) static DETAIL_TEXTURE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut greys: Vec<f64> = (0..SIDE * SIDE).map(|index| grey(index % SIDE, index / SIDE)).collect();
    let mut texels = Vec::new();
    for side in (0..=SIDE.ilog2()).map(|mip| SIDE >> mip) {
        texels.extend(greys.iter().map(|grey| (grey * 255.0 + 0.5) as u8).map(|byte| Texel([byte, byte, byte, 255])));
        let corners = (0..side * side / 4).map(|index| 2 * (index / (side / 2) * side + index % (side / 2)));
        greys = corners.map(|at| (greys[at] + greys[at + 1] + greys[at + side] + greys[at + side + 1]) / 4.0).collect();
    }
    let (width, mip_count) = (SIDE as u32, SIDE.ilog2() + 1);
    let info = TextureInfo { width, height: width, mip_count, encoding: Encoding::LINEAR };
    Encoder::new(ContainerKind::TEXTURE, 2).section(&[info]).section(&texels).finish().to_vec()
});

/// Samples noise on a torus, so that it tiles. Octaves alternate the two axes, which evens out the torus's stretch.
fn grey(column: usize, row: usize) -> f64 {
    let [across, down] = [column, row].map(|texel| libm::sincos(TAU * texel as f64 / SIDE as f64));
    let on_ring =
        |(sin, cos): (f64, f64), (lift, out): (f64, f64)| DVec3::new((1.6 + out) * cos, lift, (1.6 + out) * sin);
    let points = [on_ring(across, down), on_ring(down, across)];
    let octaves =
        (0..5_u64).map(|octave| simplex(octave * 37, points[octave as usize % 2], 1.6 / (1 << octave) as f64));
    (f64::from(DETAIL_MEAN) + 0.085 * octaves.sum::<f64>()).clamp(0.0, 1.0)
}
