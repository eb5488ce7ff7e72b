//! A planet's height function: noise, with elevation files over it and flat areas over those.

use glam::{DVec2, DVec3};

use super::chart::Chart;
use super::heights::{HeightSample, PlanetHeights};
use crate::content::maps::Elevation;
use crate::content::spec::FlatArea;
use crate::content::{Invalid, Library, Planet};

/// The longest side of a collider's triangle, in the planet's `spacing`.
const LONGEST_SIDE: f64 = 2.2;
/// The depth of a sea whose floor is not known, and how near to the sea's level a height is taken to say so, in metres.
const UNKNOWN_DEPTH: f64 = 40.0;
const AT_SEA_LEVEL: f64 = 1e-3;

#[derive(Debug)]
pub(super) struct Relief {
    pub noise: PlanetHeights,
    pub elevation: Elevation,
    flats: Vec<(Chart, FlatArea)>,
    radius: f64,
    /// The metres beyond a flat area that are flat too, so that every triangle under it is.
    flat_margin: f64,
    /// The level of the sea of a real planet. Elevation files give that height for open water, and so does the lack of any.
    real_sea: Option<f64>,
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
        let real_sea = planet.sea.filter(|_| is_real(planet, &noise));
        let range = with_sea_floor(others.fold([-noise.peak, noise.peak], widened), real_sea);
        Ok(Self {
            noise,
            elevation,
            flats,
            real_sea,
            radius: planet.radius,
            flat_margin: LONGEST_SIDE * planet.spacing,
            range,
        })
    }

    /// Returns whether anything but noise shapes the land.
    pub fn is_edited(&self) -> bool {
        !self.flats.is_empty() || self.elevation.layers().next().is_some()
    }

    /// Samples the height along a direction, omitting detail that is too fine for vertices `step` metres apart.
    pub fn sample(&self, direction: DVec3, step: f64) -> HeightSample {
        let mut sample = self.noise.sample(direction, step);
        let mapped = self.elevation.sample(direction, step / self.radius);
        if mapped.weight > 0.0 {
            sample.replace(mapped.height, mapped.error, mapped.weight);
        }
        if self.real_sea.is_some_and(|sea| (sample.height - sea).abs() < AT_SEA_LEVEL) {
            sample.height -= UNKNOWN_DEPTH;
        }
        self.flats_at(direction).for_each(|(area, weight)| sample.replace(area.height, 0.0, weight));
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
        self.flats_near(direction, chord)
            .map(|(_, area)| area.height)
            .fold(with_sea_floor(unflattened, self.real_sea), widened)
    }

    /// Returns whether anything but noise shapes the land within a `chord` of a direction.
    pub fn is_edited_around(&self, direction: DVec3, chord: f64) -> bool {
        self.flats_near(direction, chord).next().is_some()
            || self.elevation.range_around(direction, angle_of(chord)).is_some()
    }
}

impl HeightSample {
    /// Moves a share of the way to a height that a file or a flat area gives.
    fn replace(&mut self, height: f64, error: f64, weight: f64) {
        self.height = height + (self.height - height) * (1.0 - weight);
        self.map_error = error + (self.map_error - error) * (1.0 - weight);
        self.ruggedness *= 1.0 - weight;
    }
}

/// Returns whether a planet's land stands for a real one.
pub(super) fn is_real(planet: &Planet, noise: &PlanetHeights) -> bool {
    !planet.elevation.is_empty() || (planet.flattening > 0.0 && noise.peak == 0.0)
}

/// Widens bounds on heights by the floor of a real sea, if they reach its level.
fn with_sea_floor([low, high]: [f64; 2], sea: Option<f64>) -> [f64; 2] {
    let reached = sea.filter(|sea| (low - AT_SEA_LEVEL..=high + AT_SEA_LEVEL).contains(sea));
    [reached.map_or(low, |sea| low.min(sea - UNKNOWN_DEPTH - AT_SEA_LEVEL)), high]
}

/// Returns a bound on the radians between two unit directions that are a `chord` apart.
pub(super) fn angle_of(chord: f64) -> f64 {
    chord * (1.0 + chord * chord / 6.0)
}

fn widened([low, high]: [f64; 2], height: f64) -> [f64; 2] {
    [low.min(height), high.max(height)]
}
