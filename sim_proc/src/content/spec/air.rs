//! The air of a space, as bodies feel it.

use std::sync::LazyLock;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::standard_atmosphere;
use crate::content::Invalid;
use crate::content::error::{COORDINATE_RANGE, all_within, at_most, require, within};
use crate::limits::{DENSITY_RANGE, MAX_AIR_LEVELS, MAX_SPEED};

static STANDARD_ROWS: LazyLock<[AirLevel; 23]> = LazyLock::new(|| standard_atmosphere::UPPER.map(AirLevel::of_row));

/// The air of a space: how it changes with height, and how it moves. [`Air`](super::Air) is how a sky looks.
///
/// Heights are over the space's planet, or else along its Y. The air turns with its space.
#[doc(alias = "AtmosphereModel")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AirModel {
    /// A table in order of rising height, with no air above its last row. Without one, it is the US Standard Atmosphere
    /// of 1976.
    pub levels: Option<Vec<AirLevel>>,
    /// The wind, in metres a second. On a planet its X is east, its Y is up and its Z is south.
    pub wind: DVec3,
    /// The ratio of the gas's specific heats.
    pub gamma: f64,
}

/// One row of a table of air.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AirLevel {
    /// In metres.
    pub height: f64,
    /// In kg/m³.
    pub density: f64,
    /// In pascals.
    pub pressure: f64,
    /// In kelvins.
    pub temperature: f64,
}

/// The air at one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AirSample {
    /// In kg/m³.
    pub density: f64,
    /// In pascals.
    pub pressure: f64,
    /// In kelvins.
    pub temperature: f64,
    /// In metres a second.
    pub speed_of_sound: f64,
    /// The velocity of the air, in metres a second.
    pub wind: DVec3,
}

impl AirLevel {
    /// Makes a row from its height, density, pressure and temperature.
    pub const fn new(height: f64, density: f64, pressure: f64, temperature: f64) -> Self {
        Self { height, density, pressure, temperature }
    }

    fn of_row([height, density, pressure, temperature]: [f64; 4]) -> Self {
        Self::new(height, density, pressure, temperature)
    }

    /// The level at a height between this one and the next. Density and pressure fall exponentially.
    fn toward(self, next: Self, height: f64) -> Self {
        let along = (height - self.height) / (next.height - self.height);
        let between = |low: f64, high: f64| low * libm::pow(high / low, along);
        let temperature = self.temperature + (next.temperature - self.temperature) * along;
        Self::new(height, between(self.density, next.density), between(self.pressure, next.pressure), temperature)
    }

    fn validate(&self, below: Option<&Self>) -> Result<(), Invalid> {
        within("height", self.height, COORDINATE_RANGE)?;
        if let Some(below) = below.filter(|below| below.height >= self.height) {
            let problem = format!("is {}, which is not above the {} of the row before", self.height, below.height);
            return Err(Invalid::new("height", problem, "list the rows from the lowest to the highest"));
        }
        require(self.density != 0.0, "density", "is 0", "leave the row out: there is no air above the last")?;
        within("density", self.density, DENSITY_RANGE)?;
        within("temperature", self.temperature, 1.0..=1e6)?;
        within("pressure", self.pressure, 1e-30..=1e15)
    }
}

impl Default for AirModel {
    fn default() -> Self {
        Self::earth()
    }
}

impl AirModel {
    /// The density in kg/m³ at which an orbit ends and flight begins. The Earth's air has it at 121 km.
    pub(crate) const ENTRY_DENSITY: f64 = 2e-8;

    /// The US Standard Atmosphere of 1976, up to 1,000 km, with no wind.
    pub fn earth() -> Self {
        Self { levels: None, wind: DVec3::ZERO, gamma: 1.4 }
    }

    /// Air that follows a table.
    pub fn table(levels: impl IntoIterator<Item = AirLevel>) -> Self {
        Self { levels: Some(levels.into_iter().collect()), ..Self::earth() }
    }

    /// No air, for a space that would otherwise have that of its parent.
    pub fn vacuum() -> Self {
        Self::table([])
    }

    fn rows(&self) -> &[AirLevel] {
        self.levels.as_deref().unwrap_or(&*STANDARD_ROWS)
    }

    /// The air at a height, unless there is none. Its wind is as [given](Self::wind).
    pub fn at(&self, height: f64) -> Option<AirSample> {
        let rows = self.rows();
        let level = match rows.partition_point(|row| row.height < height) {
            0 if self.levels.is_none() => AirLevel::of_row(standard_atmosphere::lower(height)),
            0 => *rows.first()?,
            next => rows[next - 1].toward(*rows.get(next)?, height),
        };
        let AirLevel { density, pressure, temperature, .. } = level;
        let speed_of_sound = (self.gamma * pressure / density).sqrt();
        Some(AirSample { density, pressure, temperature, speed_of_sound, wind: self.wind })
    }

    /// The height at which it ends.
    pub(crate) fn top(&self) -> f64 {
        self.rows().last().map_or(f64::MIN, |row| row.height)
    }

    /// The height above which it only slows an orbit.
    pub(crate) fn entry_height(&self) -> f64 {
        let rows = self.rows();
        let Some(last) = rows.iter().rposition(|row| row.density >= Self::ENTRY_DENSITY) else { return f64::MIN };
        let low = rows[last];
        let along =
            |high: &AirLevel| libm::log(Self::ENTRY_DENSITY / low.density) / libm::log(high.density / low.density);
        rows.get(last + 1).map_or(low.height, |high| low.height + (high.height - low.height) * along(high))
    }

    /// The fewest metres over which its density changes by a factor of e, above the entry height.
    pub(crate) fn least_scale_height(&self) -> f64 {
        let thin = self.rows().windows(2).filter(|pair| pair[1].density < Self::ENTRY_DENSITY);
        let heights = thin.map(|pair| (pair[1].height - pair[0].height) / libm::log(pair[0].density / pair[1].density));
        heights.map(f64::abs).fold(f64::INFINITY, f64::min)
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        all_within::<f64>("wind", self.wind, -MAX_SPEED..=MAX_SPEED)?;
        within("gamma", self.gamma, 1.0..=2.0)?;
        let levels = self.levels.as_deref().unwrap_or_default();
        at_most("levels", levels.len(), MAX_AIR_LEVELS, "rows")?;
        levels.iter().enumerate().try_for_each(|(index, level)| {
            level.validate(levels[..index].last()).map_err(|error| error.under(format_args!("levels[{index}]")))
        })
    }
}
