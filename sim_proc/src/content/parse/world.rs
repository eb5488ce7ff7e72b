//! Reading the `[world]` table, and choosing the sky that it leaves unspecified.

use farfield_shm::coords::{CellSize, Convention};
use farfield_shm::wire::Environment;
use glam::{DVec3, Vec3};

use super::date::read_date;
use super::fluid::read_air;
use super::value::{FromValue, Value, read_keys};
use super::values_with_units::read_direction;
use crate::content::error::{require, within};
use crate::content::keys::{AtmosphereKey, EnvironmentKey, SunKey, WorldKey};
use crate::content::{Air, Invalid, Scene, Settings, Sun};
use crate::limits::MAX_BRIGHTNESS;

/// The ambient light in space, which is just enough to make out the night side of an object.
const STARLIGHT: Vec3 = Vec3::new(0.018, 0.02, 0.026);

impl FromValue for Settings {
    fn from_value(table: Value<'_>) -> Result<Self, Invalid> {
        let mut settings = Self::default();
        let environment = &mut settings.environment;
        read_keys!(table, |value| {
            WorldKey::Gravity => settings.gravity = value.read()?,
            WorldKey::TickRate => settings.tick_rate = value.read()?,
            WorldKey::CellSize => settings.cell_size = read_cell_size(value)?,
            WorldKey::LiveRadius => settings.live_radius = value.read()?,
            WorldKey::Gm => settings.gm = value.read()?,
            WorldKey::J2 => settings.j2 = value.read()?,
            WorldKey::J2Radius => settings.j2_radius = value.read()?,
            WorldKey::Date => settings.date = Some(read_date(value)?),
            WorldKey::Air => settings.air = Some(read_air(value, Convention::Native)?),
            WorldKey::Warp => settings.warp = value.read()?,
            WorldKey::Sun => settings.sun = read_sun(value)?,
            WorldKey::Atmosphere => settings.atmosphere = read_atmosphere(value)?,
            WorldKey::Stars => {
                settings.stars = value.read().map(|shine: bool| u8::from(shine).into()).or_else(|_| value.read())?;
            },
            WorldKey::Environment => read_keys!(value, |value| {
                EnvironmentKey::Sky => environment.sky = value.color()?,
                EnvironmentKey::Horizon => environment.horizon = value.color()?,
                EnvironmentKey::Ground => environment.ground = value.color()?,
            })?,
        })?;
        if settings.gm > 0.0 && table.get(WorldKey::Gravity).is_none() {
            settings.gravity = DVec3::ZERO;
        }
        let is_aimed = table.get(WorldKey::Sun).is_some_and(|sun| sun.get(SunKey::Direction).is_some());
        let help = "leave it out, since the `date` places the sun";
        require(settings.date.is_none() || !is_aimed, "sun.direction", "can't be given with `date`", help)?;
        settings.validate().map(|()| settings)
    }
}

fn read_cell_size(value: Value<'_>) -> Result<CellSize, Invalid> {
    CellSize::try_from(value.read::<u32>()?)
        .map_err(|rule| Invalid::new("", format!("is not allowed: {rule}"), "use a size such as 64, 256 or 1024"))
}

/// Reads `true`, `false`, or a table.
fn read_sun(value: Value<'_>) -> Result<Option<Sun>, Invalid> {
    let (mut sun, mut intensity) = (Sun::default(), 1.0_f32);
    if !value.is_table() {
        let shines: bool =
            value.read().map_err(|_| value.type_error("a table, true or false", "write `sun = false` for none"))?;
        return Ok(shines.then_some(sun));
    }
    read_keys!(value, |value| {
        SunKey::Direction => sun.direction = read_direction(value)?.as_vec3(),
        SunKey::Color => sun.color = value.color()?,
        SunKey::Intensity => intensity = value.read()?,
    })?;
    within("intensity", intensity, 0.0..=MAX_BRIGHTNESS)?;
    Ok(Some(Sun { color: sun.color * intensity, ..sun }))
}

/// Reads `true`, `false`, or a table.
pub(super) fn read_atmosphere(value: Value<'_>) -> Result<Option<Air>, Invalid> {
    let mut air = Air::default();
    if !value.is_table() {
        let help = "write `atmosphere = false` for none";
        return Ok(value.read::<bool>().map_err(|_| value.type_error("a table, true or false", help))?.then_some(air));
    }
    read_keys!(value, |value| {
        AtmosphereKey::Level => air.level = value.read()?,
        AtmosphereKey::Density => air.density = value.read()?,
        AtmosphereKey::Color => air.color = Some(value.color()?),
        AtmosphereKey::Haze => air.haze = value.read()?,
        AtmosphereKey::Height => air.height = value.read()?,
        AtmosphereKey::Ground => air.ground = value.color()?,
        AtmosphereKey::Clouds => air.clouds = value.read()?,
    })?;
    air.validate().map(|()| Some(air))
}

impl Scene {
    /// Chooses the defaults for the sky. The default atmosphere needs a sun, and is dropped in space or if the scene
    /// asks for its own ambient colours or for stars.
    pub(super) fn choose_sky(&mut self, world: Option<Value<'_>>) {
        let is_set = |key: WorldKey| world.is_some_and(|world| world.get(key).is_some());
        let is_sunny = self.settings.sun.is_some() || self.placements.iter().any(|one| one.spawn.blueprint.is_sun());
        let has_planets =
            self.planet.is_some() || self.spaces.iter().any(|space| space.planet.is_some() || space.gm > 0.0);
        let is_in_space = has_planets || self.settings.gm > 0.0;
        let settings = &mut self.settings;
        if !is_set(WorldKey::Atmosphere)
            && (!is_sunny
                || is_in_space
                || is_set(WorldKey::Environment)
                || (is_set(WorldKey::Stars) && settings.stars > 0.0))
        {
            settings.atmosphere = None;
        }
        match &mut settings.atmosphere {
            Some(air) => {
                air.level = air.level.or(self.terrain.as_ref().map(|it| it.position.y + it.sea.unwrap_or_default()))
            }
            None if !is_set(WorldKey::Stars) && !is_in_space => settings.stars = 0.0,
            None if settings.stars > 0.0 && !is_set(WorldKey::Environment) => {
                settings.environment = Environment { sky: STARLIGHT, horizon: STARLIGHT, ground: STARLIGHT };
            }
            None => {}
        }
    }
}
