//! Reading a `planet` table.

use farfield_shm::coords::Convention;

use super::fluid::read_water;
use super::terrain::read_palette;
use super::value::{FromValue, Value, read_keys};
use super::world::read_atmosphere;
use crate::content::error::require;
use crate::content::keys::{Key, NoiseLayerKey, PlanetColorKey, PlanetKey, WaterKey};
use crate::content::spec::{NoiseLayer, PlanetColors};
use crate::content::{Invalid, Planet};

impl FromValue for Planet {
    fn from_value(table: Value<'_>) -> Result<Self, Invalid> {
        let radius: Option<f64> = table.key(PlanetKey::Radius, Value::read)?;
        let mut planet = radius.map_or_else(Self::default, Self::new);
        read_keys!(table, |value| {
            PlanetKey::Spacing => planet.spacing = value.read()?,
            PlanetKey::Seed => planet.seed = value.read()?,
            PlanetKey::Continents => read_noise_layer(value, &mut planet.continents)?,
            PlanetKey::Mountains => read_noise_layer(value, &mut planet.mountains)?,
            PlanetKey::Sea => planet.sea = value.read()?,
            PlanetKey::Water => {
                require(value.get(WaterKey::Color).is_none(), "color", "is not for a planet", "set `colors.sea`")?;
                read_water(value, Convention::Native, &mut planet.water)?;
            },
            PlanetKey::Ice => planet.ice = value.read()?,
            PlanetKey::Colors => planet.colors = value.read()?,
            PlanetKey::Atmosphere => planet.atmosphere = read_atmosphere(value)?,
            PlanetKey::Friction => planet.friction = value.read()?,
            // Read separately.
            PlanetKey::Radius => (),
        })?;
        radius.ok_or_else(|| Invalid::new("", "has no `radius`", "give it in metres, such as `radius = 1738e3`"))?;
        planet.validate().map(|()| planet)
    }
}

fn read_noise_layer(table: Value<'_>, layer: &mut NoiseLayer) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        NoiseLayerKey::Height => layer.height = value.read()?,
        NoiseLayerKey::Wavelength => layer.wavelength = value.read()?,
        NoiseLayerKey::Roughness => layer.roughness = value.read()?,
    })
}

impl FromValue for PlanetColors {
    fn from_value(table: Value<'_>) -> Result<Self, Invalid> {
        let mut colors = Self::default();
        read_palette(table, PlanetColorKey::TABLE, &mut colors.land)?;
        read_keys!(table, |value| {
            PlanetColorKey::Dry => colors.dry = value.color()?,
            PlanetColorKey::Sea => colors.sea = value.color()?,
            PlanetColorKey::Shallows => colors.shallows = value.color()?,
            PlanetColorKey::Ice => colors.ice = value.color()?,
            PlanetColorKey::Bands => colors.bands = value.items(Value::color)?,
        })?;
        Ok(colors)
    }
}
