//! Reading a `planet` table.

use farfield_shm::coords::{Convention, Ellipsoid};

use super::fluid::read_water;
use super::terrain::read_palette;
use super::value::{FromValue, Value, read_keys};
use super::world::read_atmosphere;
use crate::content::error::{require, within};
use crate::content::keys::{EllipsoidKey, Key, NoiseLayerKey, PlanetColorKey, PlanetKey, WaterKey};
use crate::content::spec::{NoiseLayer, PlanetColors};
use crate::content::{Invalid, Planet};
use crate::limits::PLANET_RADIUS_RANGE;

/// The ellipsoids that have names.
const ELLIPSOIDS: [(&str, Ellipsoid); 1] = [("wgs84", Ellipsoid::WGS84)];

impl FromValue for Ellipsoid {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        if !value.is_table() {
            let own = "write \"wgs84\", or a table of `radius` and `flattening`";
            let name = value.text().map_err(|_| value.type_error("a name or a table", own))?;
            let found = ELLIPSOIDS.iter().find(|it| it.0 == name.to_ascii_lowercase().replace([' ', '-'], ""));
            return found.map(|it| it.1).ok_or_else(|| Invalid::new("", format!("can't be \"{name:.60}\""), own));
        }
        let (mut radius, mut flattening, mut polar) = (None::<f64>, None, None::<f64>);
        read_keys!(value, |value| {
            EllipsoidKey::Radius => radius = value.read()?,
            EllipsoidKey::Flattening => flattening = value.read()?,
            EllipsoidKey::PolarRadius => polar = value.read()?,
        })?;
        let radius = radius.ok_or_else(|| Invalid::new("", "has no `radius`", "give the equator's, in metres"))?;
        within("radius", radius, PLANET_RADIUS_RANGE)?;
        let flattening = match (flattening, polar) {
            (Some(flattening), None) => flattening,
            (None, Some(polar)) => {
                within("polar_radius", polar, radius * (1.0 - Self::MAX_FLATTENING)..=radius)?;
                (1.0 - polar / radius).min(Self::MAX_FLATTENING)
            }
            _ => return Err(Invalid::new("", "needs one shape", "give either a `flattening` or a `polar_radius`")),
        };
        Ok(Self { radius, flattening })
    }
}

impl Planet {
    /// Reads all of a planet but its maps and its flat areas.
    pub(super) fn read_figure(table: Value<'_>) -> Result<Self, Invalid> {
        let (radius, ellipsoid) = (
            table.key(PlanetKey::Radius, Value::read::<f64>)?,
            table.key(PlanetKey::Ellipsoid, Value::read::<Ellipsoid>)?,
        );
        require(
            radius.is_none() || ellipsoid.is_none(),
            "ellipsoid",
            "can't be given with `radius`",
            "keep one or the other",
        )?;
        let figure = ellipsoid.or(radius.map(|radius| Ellipsoid { radius, flattening: 0.0 }));
        let mut planet =
            figure.map_or_else(Self::default, |it| Self { flattening: it.flattening, ..Self::new(it.radius) });
        // A real planet has only the noise that is asked for.
        if (ellipsoid.is_some() || table.get(PlanetKey::Elevation).is_some()) && table.get(PlanetKey::Seed).is_none() {
            let layers =
                [(PlanetKey::Continents, &mut planet.continents), (PlanetKey::Mountains, &mut planet.mountains)];
            layers.into_iter().filter(|&(key, _)| table.get(key).is_none()).for_each(|(_, layer)| layer.height = 0.0);
        }
        read_keys!(table, |value| {
            PlanetKey::Spacing => planet.spacing = value.read()?,
            PlanetKey::Geoid => planet.geoid = value.read()?,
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
            PlanetKey::Radius | PlanetKey::Ellipsoid | PlanetKey::Elevation | PlanetKey::Imagery | PlanetKey::Flatten => (),
        })?;
        figure.ok_or_else(|| {
            Invalid::new("", "has no `radius`", "give it in metres, such as `radius = 1738e3`, or give an `ellipsoid`")
        })?;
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
