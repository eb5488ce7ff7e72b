//! Three-dimensional simplex noise.

use glam::DVec3;

use super::scalar::floor;

/// Returns simplex noise, from −1 to 1.
pub(in crate::content) fn simplex(seed: u64, point: DVec3, wavelength: f64) -> f64 {
    const UNSKEW: f64 = 1.0 / 6.0;
    // Without the shift, every octave would pass through zero at a planet's poles.
    let (scale, shift) = (0.75 / wavelength, (seed & 255) as f64 / 61.0);
    let (x, y, z) = (point.x * scale + shift, point.y * scale + 0.31, point.z * scale - 0.7 * shift);
    let skew = (x + y + z) / 3.0;
    let (i, j, k) = (floor(x + skew), floor(y + skew), floor(z + skew));
    let back = (i + j + k) as f64 * UNSKEW;
    let (x, y, z) = (x - i as f64 + back, y - j as f64 + back, z - k as f64 + back);
    // The simplex's corners step along the axes in descending order of their offsets.
    let ranks = [(x >= y) as i64 + (x >= z) as i64, (y > x) as i64 + (y >= z) as i64, (z > x) as i64 + (z > y) as i64];
    let corner = |steps: i64| {
        let (a, b, c) = ((ranks[0] + steps > 2) as i64, (ranks[1] + steps > 2) as i64, (ranks[2] + steps > 2) as i64);
        let back = steps as f64 * UNSKEW;
        let (x, y, z) = (x - a as f64 + back, y - b as f64 + back, z - c as f64 + back);
        let near = 0.5 - x * x - y * y - z * z;
        if near <= 0.0 {
            return 0.0;
        }
        let bits = hash_point(seed, i + a, j + b, k + c);
        let (first, second) = match bits % 3 {
            0 => (x, y),
            1 => (y, z),
            _ => (z, x),
        };
        let slope = (if bits & 256 == 0 { first } else { -first }) + (if bits & 512 == 0 { second } else { -second });
        near * near * near * near * slope
    };
    76.0 * (corner(0) + corner(1) + corner(2) + corner(3))
}

/// Hashes a lattice point to 32 bits. It is cheaper than `Random`, which matters because a vertex needs a hundred.
fn hash_point(seed: u64, x: i64, y: i64, z: i64) -> u64 {
    let bits = seed
        ^ (x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ (y as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9)
        ^ (z as u64).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits ^ bits >> 29).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32
}
