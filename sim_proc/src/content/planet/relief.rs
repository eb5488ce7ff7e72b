//! A planet's heights: octaves of simplex noise in three dimensions, so that no edge of the cube and
//! neither pole shows. The arithmetic is of the kind that every machine rounds alike.

use glam::{DMat3, DQuat, DVec3, DVec4};

use super::{Planet, Relief};
use crate::content::random::Random;
use crate::content::terrain::{floor, smoothstep};

/// The first octave's height, as a share of its relief's.
const FIRST_OCTAVE: f64 = 0.6;
/// An octave needs this many vertices in a wavelength. With fewer it would only sparkle.
const SAMPLES_PER_WAVE: f64 = 2.5;
/// Octaves of continents and of mountains.
const MAX_OCTAVES: [usize; 2] = [11, 24];
/// Octaves of mountains that are folded into ridges.
const RIDGED_OCTAVES: usize = 5;
/// The mean of a folded octave. Ridges are measured from it, so leaving one out lifts nothing.
const MEAN_RIDGE: f64 = 0.51;
/// What a folded octave is multiplied by, and about what that does to its slopes.
const FOLD: f64 = 1.5;
/// Where mountains start from, as a share of their height.
const FOOT: f64 = 0.45;
/// The share of the mountains' height that is left in plains and under the sea.
const PLAINS: f64 = 0.05;
/// The share of the continents' height over which mountains rise from the coast.
const COAST: f64 = 0.1;
/// The share of the continents' height that is kept above a sea.
const LOWLANDS: f64 = 0.35;
/// How far each ridged octave bends those after it, in its own wavelengths.
const BEND: f64 = 0.08;
/// An octave is no steeper than this many heights in a wavelength.
const OCTAVE_SLOPE: f64 = 6.0;

#[derive(Clone, Copy, Debug)]
struct Octave {
    seed: u64,
    height: f64,
    wavelength: f64,
    /// Each has its own, or their lattices would line up and show.
    turn: DMat3,
}

impl Octave {
    fn new(random: &mut Random, height: f64, wavelength: f64) -> Self {
        let turn = DVec4::from([(); 4].map(|()| random.between([-1.0, 1.0]))).normalize_or(DVec4::W);
        Self { seed: random.bits(), height, wavelength, turn: DMat3::from_quat(DQuat::from_vec4(turn)) }
    }

    fn at(&self, point: DVec3) -> f64 {
        simplex(self.seed, self.turn * point, self.wavelength)
    }
}

/// The land at one place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    /// Of the ground, even where the sea covers it.
    pub height: f64,
    /// How far finer octaves may take the height from this, as a share of [`Heights::omitted`].
    pub ruggedness: f64,
    /// About −1 in hollows and 1 on rises, of whatever size.
    pub mottle: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Heights {
    radius: f64,
    continents: Vec<Octave>,
    mountains: Vec<Octave>,
    /// Mountains rise in chains, where the sum of these is near zero.
    chains: [Octave; 2],
    /// The heights of the continents between which mountains rise from the sea.
    coast: Option<[f64; 2]>,
    mountain_height: f64,
    /// No height is further from zero than this.
    pub peak: f64,
    /// The steepest slope, as rise over run. Octaves are taken to add up as independent ones do.
    pub steepness: f64,
}

impl Heights {
    pub fn of(planet: &Planet) -> Self {
        let octaves = |layer: usize, relief: Relief| -> Vec<Octave> {
            let mut random = Random::at(planet.seed, layer as i64, 0);
            let halved = |&(height, wavelength): &(f64, f64)| Some((height * relief.roughness, wavelength / 2.0));
            std::iter::successors(Some((relief.height * FIRST_OCTAVE, relief.wavelength)), halved)
                .take(MAX_OCTAVES[layer])
                .take_while(|&(height, wavelength)| height > 0.0 && wavelength >= SAMPLES_PER_WAVE * planet.spacing)
                .map(|(height, wavelength)| Octave::new(&mut random, height, wavelength))
                .collect()
        };
        let (continents, mountains) = (octaves(0, planet.continents), octaves(1, planet.mountains));
        let slope = |octaves: &[Octave]| {
            let slopes = octaves.iter().map(|octave| OCTAVE_SLOPE * octave.height / octave.wavelength);
            slopes.map(|slope| slope * slope).sum::<f64>().sqrt()
        };
        let (rise, mountain_height) = (COAST * planet.continents.height, planet.mountains.height);
        let coast = planet.sea.filter(|_| rise > 0.0).map(|sea| [sea, sea + rise]);
        // Mountains that rise from a coast magnify the slope of the continent under them.
        let magnified = 1.0 + coast.map_or(0.0, |_| FOOT * mountain_height / rise);
        let mut random = Random::at(planet.seed, 2, 0);
        let apart = (planet.continents.wavelength / 2.5).max(10.0 * planet.mountains.wavelength);
        Self {
            radius: planet.radius,
            chains: [(0.8, 1.0), (0.35, 0.3)].map(|(height, share)| Octave::new(&mut random, height, share * apart)),
            peak: FOOT * mountain_height + continents.iter().chain(&mountains).map(|octave| octave.height).sum::<f64>(),
            steepness: magnified * slope(&continents) + FOLD * slope(&mountains),
            continents,
            mountains,
            coast,
            mountain_height,
        }
    }

    /// The land along a unit `direction`, without what is too small for vertices `step` metres apart.
    pub fn sample(&self, direction: DVec3, step: f64) -> Sample {
        let (point, finest) = (direction * self.radius, SAMPLES_PER_WAVE * step);
        let (mut base, mut mottle) = (0.0, 0.0);
        for octave in self.continents.iter().take_while(|octave| octave.wavelength >= finest) {
            let noise = octave.at(point);
            (base, mottle) = (base + octave.height * noise, mottle + 0.25 * noise);
        }
        let inland = self.coast.map_or(1.0, |[shore, upland]| smoothstep(shore, upland, base));
        let base = self.coast.map_or(base, |[shore, _]| base.min(shore + LOWLANDS * (base - shore)));
        let chain: f64 = self.chains.iter().map(|octave| octave.height * octave.at(point)).sum();
        let range = smoothstep(0.34, 0.06, chain.abs());
        let share = PLAINS + (1.0 - PLAINS) * inland * range;

        let (mut ridges, mut weight, mut point) = (FOOT * self.mountain_height, 1.0, point);
        for (index, octave) in self.mountains.iter().take_while(|octave| octave.wavelength >= finest).enumerate() {
            let mut noise = octave.at(point);
            if index < RIDGED_OCTAVES {
                point += octave.turn.x_axis * (BEND * octave.wavelength * noise);
                noise = FOLD * ((1.0 - noise.abs()) * (1.0 - noise.abs()) - MEAN_RIDGE);
            }
            (ridges, mottle) = (ridges + weight * octave.height * noise, mottle + (0.12 + 0.2 * share) * noise);
            // Valleys are smooth and tops are rough.
            weight = (0.25 + ridges / self.mountain_height).clamp(0.25, 1.0);
        }
        Sample { height: base + share * ridges, ruggedness: share * weight, mottle }
    }

    /// The heights of all the octaves of continents, and of mountains, that vertices `step` metres apart
    /// leave out or barely follow.
    pub fn omitted(&self, step: f64) -> [f64; 2] {
        let missed = |octave: &Octave| {
            let coarseness = SAMPLES_PER_WAVE * step / octave.wavelength;
            octave.height * (coarseness * coarseness).min(1.0)
        };
        [&self.continents, &self.mountains].map(|octaves| octaves.iter().map(missed).sum())
    }
}

/// Perlin's simplex noise, from −1 to 1.
pub(super) fn simplex(seed: u64, point: DVec3, wavelength: f64) -> f64 {
    const UNSKEW: f64 = 1.0 / 6.0;
    // Shifted, or every octave would pass through zero at the poles.
    let (scale, shift) = (0.75 / wavelength, (seed & 255) as f64 / 61.0);
    let (x, y, z) = (point.x * scale + shift, point.y * scale + 0.31, point.z * scale - 0.7 * shift);
    let skew = (x + y + z) / 3.0;
    let (i, j, k) = (floor(x + skew), floor(y + skew), floor(z + skew));
    let back = (i + j + k) as f64 * UNSKEW;
    let (x, y, z) = (x - i as f64 + back, y - j as f64 + back, z - k as f64 + back);
    // The way through the cube takes the axes in the order of their offsets.
    let ranks = [(x >= y) as i64 + (x >= z) as i64, (y > x) as i64 + (y >= z) as i64, (z > x) as i64 + (z > y) as i64];
    let corner = |steps: i64| {
        let (a, b, c) = ((ranks[0] + steps > 2) as i64, (ranks[1] + steps > 2) as i64, (ranks[2] + steps > 2) as i64);
        let back = steps as f64 * UNSKEW;
        let (x, y, z) = (x - a as f64 + back, y - b as f64 + back, z - c as f64 + back);
        let near = 0.5 - x * x - y * y - z * z;
        if near <= 0.0 {
            return 0.0;
        }
        let bits = scramble(seed, i + a, j + b, k + c);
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

/// 32 bits for a point of the lattice. It is lighter than [`Random`], since a vertex takes a hundred.
fn scramble(seed: u64, x: i64, y: i64, z: i64) -> u64 {
    let bits = seed
        ^ (x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ (y as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9)
        ^ (z as u64).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits ^ bits >> 29).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32
}
