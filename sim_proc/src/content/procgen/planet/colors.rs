//! The vertex colours of a planet's land and sea.

use glam::{DVec3, I64Vec2, Vec3};

use super::heights::HeightSample;
use super::surface::PlanetSurface;
use crate::content::math::{simplex, smoothstep};
use crate::content::procgen::terrain::TerrainTile;

/// The mean latitude of the sea ice's edge over the planet's `ice`, how far it strays from that, and over what angle.
const SEA_ICE_EDGE: [f64; 3] = [1.05, 0.04, 0.3];
/// A bound on the slope of simplex noise whose features are 1 wide.
const NOISE_SLOPE: f64 = 8.0;
/// The metres across the patches of colour on real land.
const PATCH_WIDTHS: [f64; 5] = [30.0, 130.0, 700.0, 4_000.0, 30_000.0];
/// The range of heights, in metres, that the colour of real land's highest ground may start at.
const REAL_PEAKS: [f64; 2] = [2_000.0, 4_500.0];

impl PlanetSurface {
    /// Returns the colour of the land. `level` is the cosine of its slope.
    pub(super) fn land_color(&self, direction: DVec3, sample: HeightSample, level: f64) -> Vec3 {
        let (planet, HeightSample { color_noise, .. }) = (self.planet(), sample);
        let (colors, climate) = (&planet.colors, self.climate(direction));
        let paved =
            self.relief.flats_at(direction).filter(|&(_, weight)| weight == 1.0).filter_map(|(area, _)| area.color);
        if let Some(color) = paved.last() {
            return color;
        }
        if !colors.bands.is_empty() {
            return self.band_color(direction, climate);
        }
        let blend = |from: f64, to: f64, value: f64| smoothstep(from, to, value) as f32;
        let altitude = self.relative_altitude(sample.height);
        let varied = altitude + 0.1 * color_noise;
        // On a planet with ice caps, deserts keep to the warm latitudes.
        let chill = planet.ice.map_or(0.0, |_| 0.9 * direction.y * direction.y - 0.15);
        let shore = planet.sea.map_or(0.0, |_| blend(0.0012, 0.0004, altitude));
        let climate = if self.is_real() { -1.0 } else { climate };
        let color = (colors.land.low)
            .lerp(colors.land.middle, blend(-0.1, 0.45, varied))
            .lerp(colors.dry, blend(0.1, 0.6, climate - chill + 0.4 * color_noise).max(shore))
            .lerp(colors.land.high, blend(0.45, 0.8, varied))
            .lerp(colors.ice, self.ice_cover(direction, varied, color_noise))
            .lerp(colors.land.steep, blend(0.9, 0.76, level + 0.02 * color_noise));
        color * (1.0 + 0.2 * color_noise).max(0.4) as f32
    }

    /// Returns whether the land stands for a real one, and so has no invented deserts.
    fn is_real(&self) -> bool {
        super::relief::is_real(self.planet(), &self.relief.noise)
    }

    /// Samples a tile's vertex. Land that has no noise to vary its colour is given some.
    pub(super) fn mottled_sample(&self, tile: TerrainTile, vertex: I64Vec2) -> (DVec3, HeightSample) {
        let ((direction, mut sample), step) = (self.sample(tile, vertex), self.step(tile.level));
        if self.is_real() && self.relief.noise.peak == 0.0 {
            let widths = PATCH_WIDTHS.into_iter().filter(|&width| width > 2.5 * step);
            sample.color_noise =
                widths.map(|width| 0.2 * simplex(width as u64, direction * self.planet().radius, width)).sum();
        }
        (direction, sample)
    }

    /// Returns the colour of the sea over a submerged sample.
    pub(super) fn sea_color(&self, direction: DVec3, sample: HeightSample) -> Vec3 {
        let colors = &self.planet().colors;
        let depth = (-self.relative_altitude(sample.height)).max(0.0).sqrt();
        let water = colors.shallows.lerp(colors.sea, smoothstep(0.0, 0.25, depth) as f32);
        water.lerp(colors.ice, smoothstep(-0.002, 0.002, self.sea_ice_margin(direction)) as f32)
    }

    /// Returns a bound on the radians from a direction to the edge of the sea ice. It is positive on the ice.
    pub(super) fn sea_ice_margin(&self, direction: DVec3) -> f64 {
        let (planet, [mean, stray, width]) = (self.planet(), SEA_ICE_EDGE);
        let Some(cap) = planet.sea.and(planet.ice).map(f64::to_radians) else { return f64::NEG_INFINITY };
        let edge = cap * (mean + stray * simplex(!planet.seed, direction, width));
        (libm::asin(direction.y.abs().min(1.0)) - edge) / (1.0 + cap * stray * NOISE_SLOPE / width)
    }

    /// Returns a height on a scale from 0, at the sea or in lowlands, to about 1 on the highest peaks.
    fn relative_altitude(&self, height: f64) -> f64 {
        let planet = self.planet();
        let lowest = planet.sea.unwrap_or(-0.3 * planet.continents.height);
        let least = if self.is_real() { self.relief.range[1].clamp(REAL_PEAKS[0], REAL_PEAKS[1]) } else { 1.0 };
        (height - lowest) / (0.3 * planet.continents.height + 0.8 * planet.mountains.height).max(least)
    }

    /// Returns a dryness from −1 to 1, which varies on the scale of the continents.
    fn climate(&self, direction: DVec3) -> f64 {
        let planet = self.planet();
        let octave = |index: u64, width: f64| simplex(!planet.seed ^ index << 4, direction, width);
        0.75 * octave(1, 0.8) + 0.35 * octave(2, 0.27) + 0.15 * octave(3, 0.09)
    }

    /// Returns the fraction of snow or ice at a point. The snow line falls toward the poles.
    fn ice_cover(&self, direction: DVec3, altitude: f64, color_noise: f64) -> f32 {
        let Some(cap) = self.planet().ice else { return 0.0 };
        let poleward = libm::asin(direction.y.abs().min(1.0)).to_degrees() / cap + 0.04 * color_noise;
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
