//! Reading an entity's `shape` table.

use farfield_shm::coords::Convention;

use super::value::{Value, read_keys};
use crate::content::keys::{MeshKey, RoundShapeKey, ShapeKey};
use crate::content::{Invalid, Shape};

impl Shape {
    /// Reads a JSON object with the keys of a scene file's `shape` table.
    pub(crate) fn from_json(json: &serde_json::Value) -> Result<Self, Invalid> {
        read_shape(Value::Json(json), Convention::Native).map_err(|error| error.under("shape"))
    }
}

pub(super) fn read_shape(table: Value<'_>, convention: Convention) -> Result<Shape, Invalid> {
    let example = "give one, such as `{ box = [1, 1, 1] }` or `{ sphere = 0.5 }`";
    if !table.is_table() {
        return Err(table.type_error("a table", example));
    }
    let mut shapes = Vec::new();
    read_keys!(table, |value| {
        ShapeKey::Box => shapes.push(Shape::Box(value.extents(convention)?)),
        ShapeKey::Sphere => shapes.push(Shape::Sphere(value.length(convention)?)),
        ShapeKey::Capsule => {
            shapes.push(read_round(value, convention, |radius, height| Shape::Capsule { radius, height })?);
        },
        ShapeKey::Cylinder => {
            shapes.push(read_round(value, convention, |radius, height| Shape::Cylinder { radius, height })?);
        },
        ShapeKey::Hull => shapes.push(Shape::Hull(value.points(convention)?)),
        ShapeKey::Mesh => shapes.push(read_mesh(value, convention)?),
    })?;
    let count = shapes.len();
    shapes.pop().filter(|_| count == 1).ok_or_else(|| Invalid::new("", format!("names {count} shapes"), example))
}

fn read_round(table: Value<'_>, convention: Convention, shape: fn(f64, f64) -> Shape) -> Result<Shape, Invalid> {
    let example = "write `{ radius = 0.5, height = 2 }`";
    if !table.is_table() {
        return Err(table.type_error("a table", example));
    }
    let (mut radius, mut height) = (None, None);
    read_keys!(table, |value| {
        RoundShapeKey::Radius => radius = Some(value.length(convention)?),
        RoundShapeKey::Height => height = Some(value.length(convention)?),
    })?;
    let (radius, height) =
        radius.zip(height).ok_or_else(|| Invalid::new("", "needs a radius and a height", example))?;
    Ok(shape(radius, height))
}

fn read_mesh(table: Value<'_>, convention: Convention) -> Result<Shape, Invalid> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    read_keys!(table, |value| {
        MeshKey::Vertices => vertices = value.points(convention)?,
        MeshKey::Triangles => triangles = value.items(|corners| Ok(convention.to_native().triangle(corners.read()?)))?,
    })?;
    Ok(Shape::Mesh { vertices, triangles })
}
