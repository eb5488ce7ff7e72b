//! The noise that a planet's invented land is made of.
//!
//! It sums octaves of three-dimensional simplex noise, so there are no seams at the cube's edges or at the poles. It
//! uses only arithmetic that every machine rounds the same way.

use glam::{DMat3, DQuat, DVec3, DVec4};

use crate::content::Planet;
use crate::content::math::{Random, simplex, smoothstep};
use crate::content::spec::NoiseLayer;

/// The first octave's amplitude, as a fraction of its layer's height.
const FIRST_OCTAVE: f64 = 0.6;
/// The vertices that an octave needs in one wavelength. With fewer, it would alias.
const SAMPLES_PER_WAVE: f64 = 2.5;
/// The most octaves for continents and for mountains.
const MAX_OCTAVES: [usize; 2] = [11, 24];
/// The number of mountain octaves that use ridged noise.
const RIDGED_OCTAVES: usize = 5;
/// The mean of a ridged octave. It is subtracted, so that omitting an octave doesn't shift the mean height.
const MEAN_RIDGE: f64 = 0.51;
/// The factor for a ridged octave, which is also about the factor for its slopes.
const RIDGE_SCALE: f64 = 1.5;
/// The mountains' base height, as a fraction of their height.
const MOUNTAIN_BASE: f64 = 0.45;
/// The fraction of the mountains' height that remains in plains and under the sea.
const PLAINS: f64 = 0.05;
/// The fraction of the continents' height over which mountains rise from the coast.
const COAST: f64 = 0.1;
/// The fraction of the continents' height that is kept above sea level.
const LOWLANDS: f64 = 0.35;
/// How far each ridged octave displaces the later ones, in its own wavelengths.
const DOMAIN_WARP: f64 = 0.08;
/// An upper bound on an octave's slope, in amplitudes per wavelength.
const OCTAVE_SLOPE: f64 = 6.0;

#[derive(Clone, Copy, Debug)]
struct SimplexOctave {
    seed: u64,
    height: f64,
    wavelength: f64,
    /// Each octave has its own rotation, so that the lattices don't line up visibly.
    rotation: DMat3,
}

impl SimplexOctave {
    fn new(random: &mut Random, height: f64, wavelength: f64) -> Self {
        let rotation = DVec4::from([(); 4].map(|()| random.between([-1.0, 1.0]))).normalize_or(DVec4::W);
        Self { seed: random.bits(), height, wavelength, rotation: DMat3::from_quat(DQuat::from_vec4(rotation)) }
    }

    fn at(&self, point: DVec3) -> f64 {
        simplex(self.seed, self.rotation * point, self.wavelength)
    }
}

/// The result of the height function at one point.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeightSample {
    /// The height of the ground, even where the sea covers it.
    pub height: f64,
    /// How far finer octaves may change the height, as a fraction of [`PlanetHeights::omitted`].
    pub ruggedness: f64,
    /// A sum of all the octaves with similar weights: about −1 in hollows and 1 on rises of any size.
    pub color_noise: f64,
    /// How far the detail of elevation files that was left out may change the height, in metres.
    pub map_error: f64,
}

#[derive(Clone, Debug)]
pub(super) struct PlanetHeights {
    radius: f64,
    continents: Vec<SimplexOctave>,
    mountains: Vec<SimplexOctave>,
    /// Mountains rise in chains where the sum of these octaves is near zero.
    chains: [SimplexOctave; 2],
    /// The continent heights between which mountains rise from the sea.
    coast: Option<[f64; 2]>,
    mountain_height: f64,
    /// An upper bound on the absolute height.
    pub peak: f64,
    /// An estimate of the steepest slope, as rise over run. The octaves' slopes are summed in quadrature.
    pub steepness: f64,
}

impl PlanetHeights {
    pub fn of(planet: &Planet) -> Self {
        let octaves = |layer: usize, noise_layer: NoiseLayer| -> Vec<SimplexOctave> {
            let mut random = Random::at(planet.seed, layer as i64, 0);
            let halved = |&(height, wavelength): &(f64, f64)| Some((height * noise_layer.roughness, wavelength / 2.0));
            std::iter::successors(Some((noise_layer.height * FIRST_OCTAVE, noise_layer.wavelength)), halved)
                .take(MAX_OCTAVES[layer])
                .take_while(|&(height, wavelength)| height > 0.0 && wavelength >= SAMPLES_PER_WAVE * planet.spacing)
                .map(|(height, wavelength)| SimplexOctave::new(&mut random, height, wavelength))
                .collect()
        };
        let (continents, mountains) = (octaves(0, planet.continents), octaves(1, planet.mountains));
        let slope = |octaves: &[SimplexOctave]| {
            let slopes = octaves.iter().map(|octave| OCTAVE_SLOPE * octave.height / octave.wavelength);
            slopes.map(|slope| slope * slope).sum::<f64>().sqrt()
        };
        let (rise, mountain_height) = (COAST * planet.continents.height, planet.mountains.height);
        let coast = planet.sea.filter(|_| rise > 0.0).map(|sea| [sea, sea + rise]);
        // Mountains that rise from a coast magnify the slope of the continent under them.
        let magnified = 1.0 + coast.map_or(0.0, |_| MOUNTAIN_BASE * mountain_height / rise);
        let mut random = Random::at(planet.seed, 2, 0);
        let apart = (planet.continents.wavelength / 2.5).max(10.0 * planet.mountains.wavelength);
        Self {
            radius: planet.radius,
            chains: [(0.8, 1.0), (0.35, 0.3)]
                .map(|(height, fraction)| SimplexOctave::new(&mut random, height, fraction * apart)),
            peak: MOUNTAIN_BASE * mountain_height
                + continents.iter().chain(&mountains).map(|octave| octave.height).sum::<f64>(),
            steepness: magnified * slope(&continents) + RIDGE_SCALE * slope(&mountains),
            continents,
            mountains,
            coast,
            mountain_height,
        }
    }

    /// Samples the height along a unit `direction`, omitting octaves that are too fine for vertices `step` metres
    /// apart.
    pub fn sample(&self, direction: DVec3, step: f64) -> HeightSample {
        let (point, finest) = (direction * self.radius, SAMPLES_PER_WAVE * step);
        let (mut base, mut color_noise) = (0.0, 0.0);
        for octave in self.continents.iter().take_while(|octave| octave.wavelength >= finest) {
            let noise = octave.at(point);
            (base, color_noise) = (base + octave.height * noise, color_noise + 0.25 * noise);
        }
        let inland = self.coast.map_or(1.0, |[shore, upland]| smoothstep(shore, upland, base));
        let base = self.coast.map_or(base, |[shore, _]| base.min(shore + LOWLANDS * (base - shore)));
        let chain: f64 = self.chains.iter().map(|octave| octave.height * octave.at(point)).sum();
        let range = smoothstep(0.34, 0.06, chain.abs());
        let fraction = PLAINS + (1.0 - PLAINS) * inland * range;

        let (mut ridges, mut weight, mut point) = (MOUNTAIN_BASE * self.mountain_height, 1.0, point);
        for (index, octave) in self.mountains.iter().take_while(|octave| octave.wavelength >= finest).enumerate() {
            let mut noise = octave.at(point);
            if index < RIDGED_OCTAVES {
                point += octave.rotation.x_axis * (DOMAIN_WARP * octave.wavelength * noise);
                noise = RIDGE_SCALE * ((1.0 - noise.abs()) * (1.0 - noise.abs()) - MEAN_RIDGE);
            }
            (ridges, color_noise) =
                (ridges + weight * octave.height * noise, color_noise + (0.12 + 0.2 * fraction) * noise);
            // Weighting later octaves by height makes valleys smooth and peaks rough.
            weight = (0.25 + ridges / self.mountain_height).clamp(0.25, 1.0);
        }
        HeightSample { height: base + fraction * ridges, ruggedness: fraction * weight, color_noise, map_error: 0.0 }
    }

    /// Returns the total amplitude of the continent octaves, and of the mountain octaves, that vertices `step` metres
    /// apart omit or undersample.
    pub fn omitted(&self, step: f64) -> [f64; 2] {
        let missed = |octave: &SimplexOctave| {
            let coarseness = SAMPLES_PER_WAVE * step / octave.wavelength;
            octave.height * (coarseness * coarseness).min(1.0)
        };
        [&self.continents, &self.mountains].map(|octaves| octaves.iter().map(missed).sum())
    }
}
