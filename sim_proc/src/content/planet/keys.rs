//! Reading a `planet` table.

use super::{Planet, PlanetColors, Relief};
use crate::content::source::{FromValue, Value, read_keys};
use crate::content::{Air, Invalid};

impl FromValue for Planet {
    fn from_value(table: Value<'_>) -> Result<Self, Invalid> {
        let radius: Option<f64> = table.key("radius", Value::read)?;
        let mut planet = radius.map_or_else(Self::default, Self::new);
        read_keys!(table, besides &["radius"], |value| {
            "spacing" => planet.spacing = value.read()?,
            "seed" => planet.seed = value.read()?,
            "continents" => read_relief(value, &mut planet.continents)?,
            "mountains" => read_relief(value, &mut planet.mountains)?,
            "sea" => planet.sea = value.read()?,
            "ice" => planet.ice = value.read()?,
            "colors" => planet.colors = value.read()?,
            "atmosphere" => planet.atmosphere = Air::read(value)?,
            "friction" => planet.friction = value.read()?,
        })?;
        radius.ok_or_else(|| Invalid::new("", "has no `radius`", "give it in metres, such as `radius = 1738e3`"))?;
        planet.validate().map(|()| planet)
    }
}

fn read_relief(table: Value<'_>, relief: &mut Relief) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        "height" => relief.height = value.read()?,
        "wavelength" => relief.wavelength = value.read()?,
        "roughness" => relief.roughness = value.read()?,
    })
}

impl FromValue for PlanetColors {
    fn from_value(table: Value<'_>) -> Result<Self, Invalid> {
        let mut colors = Self::default();
        read_keys!(table, |value| {
            "low" => colors.land.low = value.color()?,
            "middle" => colors.land.middle = value.color()?,
            "high" => colors.land.high = value.color()?,
            "steep" => colors.land.steep = value.color()?,
            "dry" => colors.dry = value.color()?,
            "sea" => colors.sea = value.color()?,
            "shallows" => colors.shallows = value.color()?,
            "ice" => colors.ice = value.color()?,
            "bands" => colors.bands = value.items(Value::color)?,
        })?;
        Ok(colors)
    }
}
