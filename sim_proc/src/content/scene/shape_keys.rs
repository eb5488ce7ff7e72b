//! The tables within an entity's: `shape`, `light` and `gait`.

use farfield_shm::coords::Convention;
use glam::DVec3;

use super::settings::direction;
use crate::content::invalid::{require, within};
use crate::content::source::{Value, read_keys};
use crate::content::{Gait, Invalid, Light, LightKind, Shape};
use crate::limits::MAX_BRIGHTNESS;

impl Shape {
    /// Reads a JSON object with the keys of a scene file's `shape` table.
    pub(crate) fn from_json(json: &serde_json::Value) -> Result<Self, Invalid> {
        read_shape(Value::Json(json), Convention::Native).map_err(|error| error.under("shape"))
    }
}

pub(super) fn read_shape(table: Value<'_>, convention: Convention) -> Result<Shape, Invalid> {
    let example = "give one, such as `{ box = [1, 1, 1] }` or `{ sphere = 0.5 }`";
    if !table.is_table() {
        return Err(table.not("a table", example));
    }
    let mut shapes = Vec::new();
    read_keys!(table, |value| {
        "box" => shapes.push(Shape::Box(value.extents(convention)?)),
        "sphere" => shapes.push(Shape::Sphere(value.length(convention)?)),
        "capsule" => shapes.push(round(value, convention, |radius, height| Shape::Capsule { radius, height })?),
        "cylinder" => shapes.push(round(value, convention, |radius, height| Shape::Cylinder { radius, height })?),
        "hull" => shapes.push(Shape::Hull(value.points(convention)?)),
        "mesh" => shapes.push(mesh(value, convention)?),
    })?;
    let count = shapes.len();
    shapes.pop().filter(|_| count == 1).ok_or_else(|| Invalid::new("", format!("names {count} shapes"), example))
}

fn round(table: Value<'_>, convention: Convention, shape: fn(f64, f64) -> Shape) -> Result<Shape, Invalid> {
    let example = "write `{ radius = 0.5, height = 2 }`";
    if !table.is_table() {
        return Err(table.not("a table", example));
    }
    let (mut radius, mut height) = (None, None);
    read_keys!(table, |value| {
        "radius" => radius = Some(value.length(convention)?),
        "height" => height = Some(value.length(convention)?),
    })?;
    let (radius, height) =
        radius.zip(height).ok_or_else(|| Invalid::new("", "needs a radius and a height", example))?;
    Ok(shape(radius, height))
}

fn mesh(table: Value<'_>, convention: Convention) -> Result<Shape, Invalid> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    read_keys!(table, |value| {
        "vertices" => vertices = value.points(convention)?,
        "triangles" => triangles = value.items(|corners| Ok(convention.to_native().triangle(corners.read()?)))?,
    })?;
    Ok(Shape::Mesh { vertices, triangles })
}

/// Changes a light by a table's keys, and returns the `direction` that it gives.
pub(super) fn read_light(
    table: Value<'_>,
    convention: Convention,
    light: &mut Light,
) -> Result<Option<DVec3>, Invalid> {
    let kinds = [("directional", LightKind::Directional), ("point", LightKind::Point), ("spot", LightKind::Spot)];
    let (mut intensity, mut aim) = (1.0_f32, None);
    read_keys!(table, |value| {
        "kind" => light.kind = value.choice(&kinds)?,
        "color" => light.color = value.color()?,
        "intensity" => intensity = value.read()?,
        "direction" => aim = Some(convention.to_native().direction(direction(value)?)),
        "range" => light.range = value.length(convention)? as f32,
        "inner_angle" => light.inner_angle = value.degrees(convention)? as f32,
        "outer_angle" => light.outer_angle = value.degrees(convention)? as f32,
    })?;
    within("intensity", intensity, 0.0..=MAX_BRIGHTNESS)?;
    let cure = "set `kind` to \"spot\" or \"directional\"";
    require(aim.is_none() || light.kind != LightKind::Point, "direction", "means nothing to a point light", cure)?;
    light.color *= intensity;
    if table.get("inner_angle").is_none() && table.get("outer_angle").is_some() {
        light.inner_angle = light.outer_angle * 2.0 / 3.0;
    }
    Ok(aim)
}

/// Changes a gait by a table's keys.
pub(super) fn read_gait(table: Value<'_>, convention: Convention, gait: &mut Gait) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        "speed" => gait.speed = value.length(convention)?,
        "jump_speed" => gait.jump_speed = value.length(convention)?,
        "step_height" => gait.step_height = value.length(convention)?,
        "max_slope" => gait.max_slope = value.degrees(convention)?,
    })
}
