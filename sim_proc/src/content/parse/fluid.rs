//! Reading `air` and `water`.

use farfield_shm::coords::Convention;

use super::value::{Value, read_keys};
use crate::content::error::require;
use crate::content::keys::{AirKey, AirLevelKey, WaterKey};
use crate::content::spec::GAS_CONSTANT;
use crate::content::{AirLevel, AirModel, Invalid, Water};

/// The temperature of a level that gives none, in kelvins.
const TEMPERATURE: f64 = 288.15;

/// Reads `"earth"`, a table, or `true` or `false` for the Earth's air or for none.
pub(super) fn read_air(value: Value<'_>, convention: Convention) -> Result<AirModel, Invalid> {
    let mut air = AirModel::earth();
    if let Ok(has_air) = value.read::<bool>() {
        return Ok(if has_air { air } else { AirModel::vacuum() });
    } else if value.text().is_ok() {
        return value.choice(&[("earth", ())]).map(|()| air);
    } else if !value.is_table() {
        let help = "write `air = \"earth\"`, or `air.levels = [{ height = 0, density = 1.2 }, …]`";
        return Err(value.type_error("\"earth\", false or a table", help));
    }
    read_keys!(value, |value| {
        AirKey::Levels => {
            let levels = air.levels.insert(value.items(read_level)?);
            require(levels.len() >= 2, "", "has fewer than two rows", "give the air at the bottom and at the top")?;
        },
        AirKey::Wind => air.wind = value.vector(convention)?,
        AirKey::Gamma => air.gamma = value.read()?,
    })?;
    air.validate().map(|()| air)
}

fn read_level(table: Value<'_>) -> Result<AirLevel, Invalid> {
    let (mut height, mut density, mut temperature, mut pressure) = (None, None, TEMPERATURE, None);
    read_keys!(table, |value| {
        AirLevelKey::Height => height = value.read()?,
        AirLevelKey::Density => density = value.read()?,
        AirLevelKey::Temperature => temperature = value.read()?,
        AirLevelKey::Pressure => pressure = value.read()?,
    })?;
    let lacking = || Invalid::new("", "needs a `height` and a `density`", "write `{ height = 0, density = 1.2 }`");
    let (height, density) = height.zip(density).ok_or_else(lacking)?;
    Ok(AirLevel::new(height, density, pressure.unwrap_or(density * GAS_CONSTANT * temperature), temperature))
}

/// Applies a table's keys to some water.
pub(super) fn read_water(table: Value<'_>, convention: Convention, water: &mut Water) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        WaterKey::Density => water.density = value.read()?,
        WaterKey::Current => water.current = value.vector(convention)?,
        WaterKey::Color => water.color = value.color()?,
        WaterKey::Visibility => water.visibility = value.length(convention)? as f32,
        WaterKey::Waves => water.waves = value.length(convention)? as f32,
    })
}
