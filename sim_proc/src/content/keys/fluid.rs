//! The keys of air and water.

use super::declaration_macro::ValueType::*;
use super::declaration_macro::{Key, VECTOR, ValueType, tables};

pub(super) const AIR: ValueType = AnyOf(&[Boolean, Choice(&["earth"]), Table(AirKey::NAME)]);

tables! {
    /// The `air` table of `[world]` or of a space.
    enum AirKey = "air" {
        /// The air at rising heights. Without them, it is the US Standard Atmosphere of 1976.
        Levels = "levels": Array(&Table(AirLevelKey::NAME)),
        /// The wind, in m/s. On a planet its X is east and its Z is south.
        Wind = "wind": VECTOR,
        /// The ratio of the gas's specific heats.
        Gamma = "gamma": Between(1, 2),
    }

    /// One of the air's `levels`.
    enum AirLevelKey = "air_level", requires [Height, Density] {
        /// The height over the planet, or else Y, in metres.
        Height = "height": Number,
        /// The density, in kg/m³.
        Density = "density": Positive,
        /// The temperature, in kelvins.
        Temperature = "temperature": Positive,
        /// The pressure, in pascals. The default is that of the Earth's air at this density and temperature.
        Pressure = "pressure": Positive,
    }

    /// The `water` table of an entity, a terrain or a planet.
    enum WaterKey = "water" {
        /// The density, in kg/m³.
        Density = "density": Positive,
        /// The water's velocity, in m/s.
        Current = "current": VECTOR,
        /// The colour of deep water.
        Color = "color": Color,
        /// The distance through which things can be seen.
        Visibility = "visibility": Positive,
        /// The height of the waves that are drawn.
        Waves = "waves": NonNegative,
    }
}
