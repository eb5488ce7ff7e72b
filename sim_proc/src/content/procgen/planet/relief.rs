//! A planet's height function: noise, with elevation files over it and flat areas over those.

use glam::{DVec2, DVec3};

use super::chart::Chart;
use super::heights::{HeightSample, PlanetHeights};
use crate::content::maps::Elevation;
use crate::content::spec::FlatArea;
use crate::content::{Invalid, Library, Planet};

/// The longest side of a collider's triangle, in the planet's `spacing`.
const LONGEST_SIDE: f64 = 2.2;

#[derive(Debug)]
pub(super) struct Relief {
    pub noise: PlanetHeights,
    pub elevation: Elevation,
    flats: Vec<(Chart, FlatArea)>,
    radius: f64,
    /// The metres beyond a flat area that are flat too, so that every triangle under it is.
    flat_margin: f64,
    /// Bounds on all heights.
    pub range: [f64; 2],
}

impl Relief {
    pub fn open(planet: &Planet, library: &Library) -> Result<Self, Invalid> {
        let elevation =
            Elevation::open(&planet.elevation, planet.radius, library).map_err(|error| error.under("elevation"))?;
        let is_too_far = |height: &f64| height.abs() > planet.radius / 10.0;
        if let Some(height) = elevation.layers().filter_map(|layer| layer.heights()).flatten().find(is_too_far) {
            let problem = format!("has a height of {height} m, which is over a tenth of the planet's radius");
            let help = "if that stands for no data, say so with `gdal_edit -a_nodata`; or set a `height_scale`";
            return Err(Invalid::new("elevation", problem, help));
        }
        let chart = |axes, height| Chart::equidistant(planet.ellipsoid(), axes, height + planet.geoid);
        let flats = Vec::from_iter(planet.flats.iter().map(|flat| (chart(flat.axes, flat.area.height), flat.area)));
        let noise = PlanetHeights::of(planet);
        let others = elevation.range().into_iter().flatten().chain(flats.iter().map(|(_, area)| area.height));
        let range = others.fold([-noise.peak, noise.peak], widened);
        Ok(Self { noise, elevation, flats, radius: planet.radius, flat_margin: LONGEST_SIDE * planet.spacing, range })
    }

    /// Returns whether anything but noise shapes the land.
    pub fn is_edited(&self) -> bool {
        !self.flats.is_empty() || self.elevation.layers().next().is_some()
    }

    /// Samples the height along a direction, omitting detail that is too fine for vertices `step` metres apart.
    pub fn sample(&self, direction: DVec3, step: f64) -> HeightSample {
        let mut sample = self.noise.sample(direction, step);
        let mut replace = |height: f64, error: f64, weight: f64| {
            sample.height = height + (sample.height - height) * (1.0 - weight);
            sample.map_error = error + (sample.map_error - error) * (1.0 - weight);
            sample.ruggedness *= 1.0 - weight;
        };
        let mapped = self.elevation.sample(direction, step / self.radius);
        if mapped.weight > 0.0 {
            replace(mapped.height, mapped.error, mapped.weight);
        }
        self.flats_at(direction).for_each(|(area, weight)| replace(area.height, 0.0, weight));
        sample
    }

    /// Returns the flat areas that affect a direction, each with its weight there.
    pub fn flats_at(&self, direction: DVec3) -> impl Iterator<Item = (&FlatArea, f64)> {
        let weighted = self
            .flats_near(direction, 0.0)
            .map(move |(chart, area)| (area, area.weight(chart.project(direction), DVec2::splat(self.flat_margin))));
        weighted.filter(|&(_, weight)| weight > 0.0)
    }

    fn flats_near(&self, direction: DVec3, chord: f64) -> impl Iterator<Item = &(Chart, FlatArea)> {
        self.flats.iter().filter(move |(chart, area)| {
            let reach = (area.size / 2.0 + self.flat_margin).length() + area.blend;
            chart.up().distance(direction) <= chord + chart.angle_of(reach)
        })
    }

    /// Returns bounds on the heights within a `chord` of a direction. A radian spans at most `radius` metres.
    pub fn range_around(&self, direction: DVec3, chord: f64, radius: f64) -> [f64; 2] {
        let natural = || {
            let (middle, change) = (self.noise.sample(direction, 0.0).height, self.noise.steepness * chord * radius);
            [(middle - change).max(-self.noise.peak), (middle + change).min(self.noise.peak)]
        };
        let unflattened = match self.elevation.range_around(direction, angle_of(chord)) {
            Some((mapped, true)) => mapped,
            Some((mapped, false)) => mapped.into_iter().fold(natural(), widened),
            None => natural(),
        };
        self.flats_near(direction, chord).map(|(_, area)| area.height).fold(unflattened, widened)
    }

    /// Returns whether anything but noise shapes the land within a `chord` of a direction.
    pub fn is_edited_around(&self, direction: DVec3, chord: f64) -> bool {
        self.flats_near(direction, chord).next().is_some()
            || self.elevation.range_around(direction, angle_of(chord)).is_some()
    }
}

/// Returns a bound on the radians between two unit directions that are a `chord` apart.
pub(super) fn angle_of(chord: f64) -> f64 {
    chord * (1.0 + chord * chord / 6.0)
}

fn widened([low, high]: [f64; 2], height: f64) -> [f64; 2] {
    [low.min(height), high.max(height)]
}
