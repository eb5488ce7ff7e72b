//! The colour of a place on a planet.

use glam::{DVec3, Vec3};

use super::Globe;
use super::relief::{Sample, simplex};
use crate::content::terrain::smoothstep;

impl Globe {
    /// The ground's colour, where the cosine of its slope is `level`.
    pub(super) fn land_color(&self, direction: DVec3, sample: Sample, level: f64) -> Vec3 {
        let (planet, Sample { mottle, .. }) = (self.planet(), sample);
        let (colors, climate) = (&planet.colors, self.climate(direction));
        if !colors.bands.is_empty() {
            return self.band_color(direction, climate);
        }
        let blend = |from: f64, to: f64, value: f64| smoothstep(from, to, value) as f32;
        let altitude = self.altitude_share(sample.height);
        let varied = altitude + 0.1 * mottle;
        // Deserts keep to the warm latitudes, where there are any cold ones.
        let chill = planet.ice.map_or(0.0, |_| 0.9 * direction.y * direction.y - 0.15);
        let shore = planet.sea.map_or(0.0, |_| blend(0.0012, 0.0004, altitude));
        let color = (colors.land.low)
            .lerp(colors.land.middle, blend(-0.1, 0.45, varied))
            .lerp(colors.dry, blend(0.1, 0.6, climate - chill + 0.4 * mottle).max(shore))
            .lerp(colors.land.high, blend(0.45, 0.8, varied))
            .lerp(colors.ice, self.iciness(direction, varied, mottle))
            .lerp(colors.land.steep, blend(0.9, 0.76, level + 0.02 * mottle));
        color * (1.0 + 0.2 * mottle).max(0.4) as f32
    }

    /// The colour of the sea over ground that is under it.
    pub(super) fn sea_color(&self, direction: DVec3, sample: Sample) -> Vec3 {
        let colors = &self.planet().colors;
        let depth = (-self.altitude_share(sample.height)).max(0.0).sqrt();
        let water = colors.shallows.lerp(colors.sea, smoothstep(0.0, 0.25, depth) as f32);
        water.lerp(colors.ice, self.iciness(direction, -0.15, sample.mottle))
    }

    /// 0 at the sea or in lowlands, and about 1 on the highest tops.
    fn altitude_share(&self, height: f64) -> f64 {
        let planet = self.planet();
        let lowest = planet.sea.unwrap_or(-0.3 * planet.continents.height);
        (height - lowest) / (0.3 * planet.continents.height + 0.8 * planet.mountains.height).max(1.0)
    }

    /// From −1 to 1, over regions as large as the continents.
    fn climate(&self, direction: DVec3) -> f64 {
        let planet = self.planet();
        let octave = |index: u64, width: f64| simplex(!planet.seed ^ index << 4, direction, width);
        0.75 * octave(1, 0.8) + 0.35 * octave(2, 0.27) + 0.15 * octave(3, 0.09)
    }

    /// How much of a place is snow or ice. The line above which it lies falls toward the poles.
    fn iciness(&self, direction: DVec3, altitude: f64, mottle: f64) -> f32 {
        let Some(cap) = self.planet().ice else { return 0.0 };
        let poleward = libm::asin(direction.y.abs().min(1.0)).to_degrees() / cap + 0.04 * mottle;
        let line = 0.95 * (1.0 - poleward * poleward * poleward);
        smoothstep(-0.04, 0.04, altitude - line) as f32
    }

    fn band_color(&self, direction: DVec3, climate: f64) -> Vec3 {
        let (bands, seed) = (&self.planet().colors.bands, self.planet().seed);
        let streaks = simplex(seed, direction * DVec3::new(1.0, 7.0, 1.0), 0.4);
        let northward = (0.5 + direction.y / 2.0 + 0.008 * climate + 0.012 * streaks).clamp(0.0, 1.0);
        let along = northward * (bands.len() - 1) as f64;
        let next = bands[(along as usize + 1).min(bands.len() - 1)];
        bands[along as usize].lerp(next, smoothstep(0.0, 1.0, along.fract()) as f32)
    }
}
