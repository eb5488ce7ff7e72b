//! Validation of an entity's description, whether it comes from a scene, a game or a command.

use farfield_shm::limits::MAX_ASSET_KEY_BYTES;
use glam::DVec3;

use super::blueprint::{Blueprint, Body, Gait, Light, LightKind, Part, Shape, Surface};
use super::craft::Craft;
use super::equipment::Equipment;
use super::spawn::Spawn;
use crate::content::error::{
    COORDINATE_RANGE, SIZE_RANGE, UNIT_RANGE, all_within, at_most, require, validate_name, validate_rotation, within,
};
use crate::content::math::convex_hull;
use crate::content::{Invalid, MassProperties};
use crate::limits::{
    AGENT_RADIUS_RANGE, MAX_AGENT_SLENDERNESS, MAX_AREA, MAX_BRIGHTNESS, MAX_COORDINATE, MAX_ENTITY_PARTS,
    MAX_HULL_POINTS, MAX_SCALE, MAX_SHAPE_MESH, MAX_SIZE, MAX_SPEED, MAX_SPIN, MIN_SIZE,
};

impl Spawn {
    /// Checks every field, including the blueprint's.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.name.as_deref().map_or(Ok(()), validate_name)?;
        all_within::<f64>("position", self.position, COORDINATE_RANGE)?;
        validate_rotation(self.rotation)?;
        all_within::<f64>("velocity", self.velocity, -MAX_SPEED..=MAX_SPEED)?;
        all_within::<f64>("spin", self.spin, -MAX_SPIN..=MAX_SPIN)?;
        all_within::<f64>("acceleration", self.acceleration, -MAX_SPEED..=MAX_SPEED)?;
        all_within::<f32>("color", self.color, UNIT_RANGE)?;
        self.blueprint.validate()
    }

    /// Returns the number of points and triangles in the shape, which each copy of the entity duplicates.
    pub(in crate::content) fn points(&self) -> usize {
        self.blueprint.shape.as_ref().map_or(0, Shape::points)
    }

    /// Returns the number of points and triangles in the parts, plus one for each part. Only a dynamic copy keeps them.
    pub(in crate::content) fn points_of_parts(&self) -> usize {
        self.blueprint.parts.iter().map(|part| 1 + part.shape.points()).sum()
    }
}

impl Blueprint {
    /// Checks every field, and that they are consistent. It doesn't check that the model exists: `appearance` and
    /// `model_triangles` do.
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.shape.as_ref().map_or(Ok(()), Shape::validate)?;
        all_within::<f64>("scale", self.scale.abs(), MAX_SCALE.recip()..=MAX_SCALE)?;
        self.surface.validate()?;
        at_most("asset", self.asset.len(), MAX_ASSET_KEY_BYTES, "bytes")?;
        require(!self.asset.contains(char::is_control), "asset", "holds a control character", "use printable text")?;
        MassProperties::validate(self.mass, self.centre_of_mass, self.inertia)?;
        at_most("parts", self.parts.len(), MAX_ENTITY_PARTS, "parts")?;
        self.parts.iter().try_for_each(Part::validate).map_err(|error| error.under("parts"))?;
        within("friction", self.friction, 0.0..=100.0)?;
        within("restitution", self.restitution, UNIT_RANGE)?;
        within("drag", self.drag, 0.0..=1e6)?;
        within("spin_drag", self.spin_drag, 0.0..=1e6)?;
        self.light.as_ref().map_or(Ok(()), Light::validate)?;
        self.gait.validate()?;
        self.craft.as_ref().map_or(Ok(()), Craft::validate)?;
        let can_fly = self.craft.is_none() || self.body == Body::Dynamic;
        require(can_fly, "craft", "needs a body that forces move", "add `body = \"dynamic\"`")?;
        self.validate_equipment()?;
        self.validate_water()?;
        self.validate_body()?;
        self.validate_wander()
    }

    fn validate_equipment(&self) -> Result<(), Invalid> {
        within("drag_area", self.drag_area.unwrap_or_default(), 0.0..=MAX_AREA)?;
        let Some(equipment) = &self.equipment else { return Ok(()) };
        let is_inert =
            Equipment { docking_port: None, seat: None, ..Equipment::clone(equipment) } == Equipment::default();
        let can_work = self.body == Body::Dynamic || (is_inert && self.body != Body::Character);
        require(can_work, "body", "is not dynamic, so the entity's equipment can't work", "add `body = \"dynamic\"`")?;
        equipment.validate()
    }

    fn validate_water(&self) -> Result<(), Invalid> {
        let Some(water) = &self.water else { return Ok(()) };
        let is_box = matches!(self.shape, Some(Shape::Box(_))) && self.model.is_none();
        require(is_box, "water", "fills only a plain box", "give the entity a shape such as `{ box = [10, 2, 25] }`")?;
        let help = "leave `body` out, or make it \"none\"";
        require(self.body == Body::None, "water", "can't be solid", help)?;
        water.validate().map_err(|error| error.under("water"))
    }

    fn validate_wander(&self) -> Result<(), Invalid> {
        within("wander", self.wander, 0.0..=MAX_SIZE)?;
        match self.shape {
            _ if self.wander == 0.0 => Ok(()),
            Some(Shape::Capsule { radius, height }) if self.body == Body::Character => {
                within("shape.capsule.radius", radius, AGENT_RADIUS_RANGE)?;
                within("shape.capsule.height", height, 0.0..=radius * MAX_AGENT_SLENDERNESS)
            }
            _ => Err(Invalid::new("wander", "is only for characters", "add `body = \"character\"`")),
        }
    }

    fn validate_body(&self) -> Result<(), Invalid> {
        let (solid, add_one) = (self.shape.is_some() || self.model.is_some(), "give it a `shape` or a `model`");
        require(solid || self.body != Body::Dynamic, "body", "is dynamic, with nothing to give it mass", add_one)?;
        require(solid || !self.sensor, "sensor", "has nothing to sense with", add_one)?;
        require(
            self.body != Body::Character || matches!(self.shape, Some(Shape::Capsule { .. })),
            "body",
            "is a character, which needs a capsule",
            "give it `shape = { capsule = { radius = 0.35, height = 1.8 } }`",
        )?;
        require(
            !self.sensor || !matches!(self.body, Body::None | Body::Character),
            "sensor",
            "needs a fixed, kinematic or dynamic body",
            "change `body`, or leave `sensor` out",
        )
    }
}

impl Part {
    fn validate(&self) -> Result<(), Invalid> {
        self.shape.validate()?;
        all_within::<f64>("position", self.position, COORDINATE_RANGE)?;
        validate_rotation(self.rotation)
    }
}

impl Shape {
    fn points(&self) -> usize {
        match self {
            Self::Hull(points) => points.len(),
            Self::Mesh { vertices, triangles } => vertices.len() + triangles.len(),
            _ => 0,
        }
    }

    /// Checks that the shape is finite, within the limits, and not degenerate.
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        match self {
            Self::Box(size) => all_within::<f64>("shape.box", *size, SIZE_RANGE),
            Self::Sphere(radius) => within("shape.sphere", *radius, SIZE_RANGE),
            Self::Capsule { radius, height } => {
                within("shape.capsule.radius", *radius, SIZE_RANGE)?;
                within("shape.capsule.height", *height, SIZE_RANGE)?;
                let help = "measure it from tip to tip";
                require(*height >= 2.0 * radius, "shape.capsule.height", "is less than twice the radius", help)
            }
            Self::Cylinder { radius, height } => {
                within("shape.cylinder.radius", *radius, SIZE_RANGE)?;
                within("shape.cylinder.height", *height, SIZE_RANGE)
            }
            Self::Hull(points) => {
                validate_points("shape.hull", points, MAX_HULL_POINTS)?;
                convex_hull(points).map(drop)
            }
            Self::Mesh { vertices, triangles } => validate_mesh(vertices, triangles),
        }
    }
}

fn validate_points(key: &str, points: &[DVec3], limit: usize) -> Result<(), Invalid> {
    at_most(key, points.len(), limit, "points")?;
    points.iter().try_for_each(|&point| all_within::<f64>(key, point, -MAX_SIZE..=MAX_SIZE))
}

fn validate_mesh(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Result<(), Invalid> {
    const KEY: &str = "shape.mesh.triangles";
    validate_points("shape.mesh.vertices", vertices, MAX_SHAPE_MESH)?;
    at_most(KEY, triangles.len(), MAX_SHAPE_MESH, "triangles")?;
    let count = vertices.len();
    if let Some(at) = triangles.as_flattened().iter().position(|&index| index as usize >= count) {
        return Err(Invalid::new(
            format!("{KEY}[{}]", at / 3),
            format!("has index {}, which is out of range for {count} vertices", triangles.as_flattened()[at]),
            "count vertices from 0",
        ));
    }
    let has_area = triangles.iter().any(|triangle| {
        let [a, b, c] = triangle.map(|index| vertices[index as usize]);
        (b - a).cross(c - a).length() >= MIN_SIZE * MIN_SIZE
    });
    require(has_area, KEY, "has no triangle with any area", "give at least one whose corners are not in a line")
}

impl Surface {
    fn validate(&self) -> Result<(), Invalid> {
        within("roughness", self.roughness, UNIT_RANGE)?;
        within("metallic", self.metallic, UNIT_RANGE)?;
        all_within::<f32>("emissive", self.emissive, 0.0..=MAX_BRIGHTNESS)?;
        within("checker", self.checker, 0.0..=65_536.0)?;
        let is_power_of_two = self.checker >= 1.0 / 1024.0 && libm::frexpf(self.checker).0 == 0.5;
        let help = "use a width such as 0.5, 1 or 4, or 0 for no pattern";
        require(self.checker == 0.0 || is_power_of_two, "checker", "is not a power of two from 1/1024 up", help)
    }
}

impl Light {
    fn validate(&self) -> Result<(), Invalid> {
        all_within::<f32>("light.color", self.color, 0.0..=MAX_BRIGHTNESS)?;
        within("light.range", self.range, MIN_SIZE..=MAX_COORDINATE)?;
        within("light.outer_angle", self.outer_angle, 0.01..=90.0)?;
        within("light.inner_angle", self.inner_angle, 0.0..=90.0)?;
        let nested = self.kind != LightKind::Spot || self.inner_angle <= self.outer_angle;
        require(nested, "light.inner_angle", "is wider than `outer_angle`", "narrow it, or widen the other")
    }
}

impl Gait {
    fn validate(&self) -> Result<(), Invalid> {
        within("gait.speed", self.speed, 0.0..=1e4)?;
        within("gait.jump_speed", self.jump_speed, 0.0..=1e4)?;
        within("gait.step_height", self.step_height, 0.0..=1e3)?;
        within("gait.max_slope", self.max_slope, 0.0..=89.0)
    }
}
