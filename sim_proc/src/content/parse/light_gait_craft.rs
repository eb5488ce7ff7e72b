//! Reading an entity's `light`, `gait` and `craft` tables.

use farfield_shm::coords::Convention;
use glam::DVec3;

use super::value::{FromValue, Value, read_keys};
use super::values_with_units::read_direction;
use crate::content::error::{require, within};
use crate::content::keys::{CraftKey, GaitKey, LIGHT_KINDS, LightKey};
use crate::content::{Craft, Gait, Invalid, Light, LightKind};
use crate::limits::MAX_BRIGHTNESS;

/// Applies a table's keys to a light, and returns its `direction`.
pub(super) fn read_light(
    table: Value<'_>,
    convention: Convention,
    light: &mut Light,
) -> Result<Option<DVec3>, Invalid> {
    let (mut intensity, mut aim) = (1.0_f32, None);
    read_keys!(table, |value| {
        LightKey::Kind => light.kind = value.choice(&LIGHT_KINDS)?,
        LightKey::Color => light.color = value.color()?,
        LightKey::Intensity => intensity = value.read()?,
        LightKey::Direction => aim = Some(convention.to_native().direction(read_direction(value)?)),
        LightKey::Range => light.range = value.length(convention)? as f32,
        LightKey::InnerAngle => light.inner_angle = value.degrees(convention)? as f32,
        LightKey::OuterAngle => light.outer_angle = value.degrees(convention)? as f32,
    })?;
    within("intensity", intensity, 0.0..=MAX_BRIGHTNESS)?;
    let help = "set `kind` to \"spot\" or \"directional\"";
    require(aim.is_none() || light.kind != LightKind::Point, "direction", "means nothing to a point light", help)?;
    light.color *= intensity;
    if table.get(LightKey::InnerAngle).is_none() && table.get(LightKey::OuterAngle).is_some() {
        light.inner_angle = light.outer_angle * 2.0 / 3.0;
    }
    Ok(aim)
}

/// Applies a table's keys to a character's settings.
pub(super) fn read_gait(table: Value<'_>, convention: Convention, gait: &mut Gait) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        GaitKey::Speed => gait.speed = value.length(convention)?,
        GaitKey::JumpSpeed => gait.jump_speed = value.length(convention)?,
        GaitKey::StepHeight => gait.step_height = value.length(convention)?,
        GaitKey::MaxSlope => gait.max_slope = value.degrees(convention)?,
    })
}

/// Reads `true`, `false`, or a table.
pub(super) fn read_craft(value: Value<'_>) -> Result<Option<Craft>, Invalid> {
    let mut craft = Craft::default();
    if !value.is_table() {
        let flies =
            bool::from_value(value).map_err(|_| value.type_error("a table, true or false", "write `craft = true`"))?;
        return Ok(flies.then_some(craft));
    }
    read_keys!(value, |value| {
        CraftKey::Thrust => craft.thrust = value.read()?,
        CraftKey::Turn => craft.turn = value.read()?,
    })?;
    Ok(Some(craft))
}
