//! Builder methods for describing entities in code. None of them fails: [`Spawn::validate`] checks the result.

use farfield_shm::coords::{rotation_from_ypr, yaw_pitch_of};
use farfield_shm::wire::BlobId;
use glam::{DMat3, DQuat, DVec3, Vec3};

use super::blueprint::{Blueprint, Body, Collider, Gait, Light, LightKind, Shape};
use super::equipment::Equipment;
use super::layer_mask::LayerMask;
use super::space::SpaceRef;
use super::spawn::Spawn;
use super::water::Water;
use crate::content::math::stretched_inertia;

impl From<Blueprint> for Spawn {
    fn from(blueprint: Blueprint) -> Self {
        Self { blueprint, ..Self::default() }
    }
}

impl From<Shape> for Spawn {
    fn from(shape: Shape) -> Self {
        Blueprint { shape: Some(shape), ..Blueprint::default() }.into()
    }
}

/// Constructors. Each entity starts white, fixed and at the origin, unless its constructor says otherwise.
///
/// ```
/// use farfield_sim::content::Spawn;
///
/// let ball = Spawn::sphere(0.5).at([4e7, 10.0, 0.0]).colored([0.8, 0.1, 0.1]).dynamic().restitution(0.8);
/// assert!(ball.validate().is_ok());
/// ```
impl Spawn {
    /// Creates a box with these full extents, in metres.
    pub fn cuboid(size: impl Into<DVec3>) -> Self {
        Shape::Box(size.into()).into()
    }

    /// Creates a box of water with these full extents.
    pub fn water(size: impl Into<DVec3>, water: Water) -> Self {
        let blueprint = Self::cuboid(size).blueprint;
        Blueprint { body: Body::None, water: Some(water.into()), ..blueprint }.into()
    }

    /// Creates a sphere.
    pub fn sphere(radius: f64) -> Self {
        Shape::Sphere(radius).into()
    }

    /// Creates an upright capsule that is `height` from tip to tip.
    pub fn capsule(radius: f64, height: f64) -> Self {
        Shape::Capsule { radius, height }.into()
    }

    /// Creates an upright cylinder.
    pub fn cylinder(radius: f64, height: f64) -> Self {
        Shape::Cylinder { radius, height }.into()
    }

    /// Creates the convex hull of some points.
    pub fn hull(points: impl IntoIterator<Item = impl Into<DVec3>>) -> Self {
        Shape::Hull(points.into_iter().map(Into::into).collect()).into()
    }

    /// Creates a triangle mesh, whose triangles wind counter-clockwise from outside.
    pub fn mesh(
        vertices: impl IntoIterator<Item = impl Into<DVec3>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        let vertices = vertices.into_iter().map(Into::into).collect();
        Shape::Mesh { vertices, triangles: triangles.into_iter().collect() }.into()
    }

    /// Creates an instance of an imported model.
    pub fn model(model: BlobId) -> Self {
        Self::default().drawn_as(model)
    }

    /// Creates the default character: a capsule 1.8 m tall, whose position is its centre.
    pub fn character() -> Self {
        Self::from(Shape::DEFAULT_CHARACTER).body(Body::Character)
    }

    /// Creates a light with no body.
    pub fn light(light: Light) -> Self {
        Self::default().shining(light).body(Body::None)
    }
}

impl Shape {
    pub(in crate::content) const DEFAULT_CHARACTER: Self = Self::Capsule { radius: 0.35, height: 1.8 };
}

macro_rules! setters {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) { $($field:ident).+ = $value:expr })*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $($argument: $type),*) -> Self {
            self.$($field).+ = $value;
            self
        }
    )*};
}

/// Setters for the entity's placement, appearance and physics.
impl Spawn {
    /// Sets the position, in metres.
    #[must_use]
    pub fn at(self, position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), geodetic: None, ..self }
    }

    /// Draws a model in place of the entity's parts or shape. A shape still collides.
    #[must_use]
    pub fn drawn_as(mut self, model: BlobId) -> Self {
        (self.blueprint.model, self.blueprint.parts) = (Some(model), Default::default());
        self
    }

    setters! {
        /// Sets the name, which no other entity may have.
        fn named(name: impl Into<String>) { name = Some(name.into()) }
        /// Places the entity in a space other than the root.
        fn in_space(space: impl Into<SpaceRef>) { space = space.into() }
        /// Places the entity in the named room, which matters where rooms overlap.
        fn in_room(name: impl Into<String>) { room = Some(name.into()) }
        /// Sets the rotation, as a unit quaternion.
        fn rotated(rotation: DQuat) { rotation = rotation }
        /// Sets the rotation, as a yaw, pitch and roll in degrees.
        fn turned(yaw: f64, pitch: f64, roll: f64) {
            rotation = rotation_from_ypr(yaw.to_radians(), pitch.to_radians(), roll.to_radians())
        }
        /// Points the entity's −Z, and so its light, along `direction`.
        fn facing(direction: impl Into<DVec3>) { rotation = rotation_facing(direction.into()) }
        /// Sets the linear velocity, in metres a second.
        #[doc(alias = "linear_velocity")]
        fn moving(velocity: impl Into<DVec3>) { velocity = velocity.into() }
        /// Sets the angular velocity, in radians a second about the space's axes.
        #[doc(alias = "angular_velocity")]
        fn spinning(spin: impl Into<DVec3>) { spin = spin.into() }
        /// Sets a constant acceleration, in metres a second squared.
        fn accelerating(acceleration: impl Into<DVec3>) { acceleration = acceleration.into() }

        /// Gives a dynamic body wheels, wings, engines or other working parts.
        fn equipped(equipment: Equipment) { blueprint.equipment = Some(equipment.into()) }
        /// Sets the drag coefficient times the area, in m², in place of the drag that follows from the shape.
        fn drag_area(area: f64) { blueprint.drag_area = Some(area) }

        /// Colours a shape or tints a model, in linear RGB from 0 to 1.
        fn colored(color: impl Into<Vec3>) { color = color.into() }
        /// Sets a shape's roughness, from 0 (a mirror) to 1 (matt).
        fn roughness(roughness: f32) { blueprint.surface.roughness = roughness }
        /// Sets how metallic a shape is, from 0 to 1.
        fn metallic(metallic: f32) { blueprint.surface.metallic = metallic }
        /// Sets a shape's emissive colour, in linear RGB that may exceed 1.
        #[doc(alias = "emissive")]
        fn glowing(color: impl Into<Vec3>) { blueprint.surface.emissive = color.into() }
        /// Gives a shape a faint checker pattern. The width of its squares must be a power of two, in metres.
        fn checkered(width: f32) { blueprint.surface.checker = width }
        /// Scales the model.
        fn scaled(scale: impl Into<DVec3>) { blueprint.scale = scale.into() }
        /// Hides the entity, which still collides.
        fn invisible() { blueprint.visible = false }
        /// Sets a key for renderers that bring their own art.
        fn asset(key: impl Into<String>) { blueprint.asset = key.into() }
        /// Attaches a light.
        fn shining(light: Light) { blueprint.light = Some(light) }

        /// Sets the type of rigid body.
        fn body(body: Body) { blueprint.body = body }
        /// Makes the body dynamic, so that gravity, forces and contacts move it.
        fn dynamic() { blueprint.body = Body::Dynamic }
        /// Makes the body kinematic, so that it keeps its linear and angular velocity whatever it hits.
        fn kinematic() { blueprint.body = Body::Kinematic }
        /// Sets the kind of collider that is made from the model.
        fn collider(collider: Collider) { blueprint.collider = collider }
        /// Makes the entity a trigger volume, which reports overlaps and blocks nothing.
        #[doc(alias = "trigger")]
        fn sensor() { blueprint.sensor = true }
        /// Keeps the world live around the entity.
        fn observer() { blueprint.observer = true }
        /// Stops the body from sleeping while it rests.
        fn sleepless() { blueprint.can_sleep = false }
        /// Sets the mass, in kilograms.
        fn mass(kilograms: f64) { blueprint.mass = Some(kilograms) }
        /// Sets the centre of mass, in metres along the local axes.
        #[doc(alias = "center_of_mass")]
        fn centre_of_mass(centre: impl Into<DVec3>) { blueprint.centre_of_mass = Some(centre.into()) }
        /// Sets the inertia tensor, in kg·m² about the centre of mass and in the local axes.
        fn inertia(inertia: DMat3) { blueprint.inertia = Some(inertia) }
        /// Sets the inertia from three moments, for a body whose local axes are its principal axes.
        fn principal_inertia(moments: impl Into<DVec3>) {
            blueprint.inertia = Some(DMat3::from_diagonal(moments.into()))
        }
        /// Sets the collision layers that the entity is in.
        fn in_layers(layers: LayerMask) { blueprint.layers = layers }
        /// Sets the collision mask: the layers that the entity collides with.
        #[doc(alias = "collision_mask")]
        fn collides_with(layers: LayerMask) { blueprint.collides_with = layers }
        /// Sets the coefficient of friction.
        fn friction(friction: f64) { blueprint.friction = friction }
        /// Sets the coefficient of restitution: the fraction of its speed that the body keeps in a bounce.
        fn restitution(restitution: f64) { blueprint.restitution = restitution }
        /// Sets the linear damping: the rate at which speed decays, per second.
        #[doc(alias = "linear_damping")]
        fn drag(rate: f64) { blueprint.drag = rate }
        /// Sets the angular damping: the rate at which angular velocity decays, per second.
        #[doc(alias = "angular_damping")]
        fn spin_drag(rate: f64) { blueprint.spin_drag = rate }
        /// Sets the character controller's settings.
        fn gait(gait: Gait) { blueprint.gait = gait }
        /// Makes a character walk about by itself, within `metres` of its starting point.
        fn wandering(metres: f64) { blueprint.wander = metres }
    }
}

fn rotation_facing(direction: DVec3) -> DQuat {
    let (yaw, pitch) = yaw_pitch_of(direction);
    rotation_from_ypr(yaw, pitch, 0.0)
}

impl Light {
    /// Creates a directional light, such as the sun.
    pub fn directional(color: impl Into<Vec3>) -> Self {
        Self { kind: LightKind::Directional, color: color.into(), ..Self::default() }
    }

    /// Creates a point light that has faded to nothing at `range` metres.
    pub fn point(color: impl Into<Vec3>, range: f32) -> Self {
        Self { kind: LightKind::Point, color: color.into(), range, ..Self::default() }
    }

    /// Creates a spot light that fades between two angles from its axis, in degrees.
    pub fn spot(color: impl Into<Vec3>, range: f32, inner_angle: f32, outer_angle: f32) -> Self {
        Self { kind: LightKind::Spot, color: color.into(), range, inner_angle, outer_angle }
    }
}

impl Gait {
    /// Returns the default settings, with these walking and jumping speeds in metres a second.
    pub fn new(speed: f64, jump_speed: f64) -> Self {
        Self { speed, jump_speed, ..Self::default() }
    }
}

impl Blueprint {
    /// Returns the blueprint scaled along its local axes, with its mass in proportion. A round shape takes its radius
    /// from the scale's x.
    #[must_use]
    pub(crate) fn resized(&self, scale: DVec3) -> Self {
        let scaled = |points: &[DVec3]| points.iter().map(|&point| point * scale).collect();
        let shape = self.shape.as_ref().map(|shape| match shape {
            Shape::Box(size) => Shape::Box(size * scale),
            Shape::Sphere(radius) => Shape::Sphere(radius * scale.x),
            Shape::Capsule { radius, height } => Shape::Capsule { radius: radius * scale.x, height: height * scale.y },
            Shape::Cylinder { radius, height } => {
                Shape::Cylinder { radius: radius * scale.x, height: height * scale.y }
            }
            Shape::Hull(points) => Shape::Hull(scaled(points)),
            Shape::Mesh { vertices, triangles } => {
                Shape::Mesh { vertices: scaled(vertices), triangles: triangles.clone() }
            }
        });
        Self {
            shape,
            scale: if self.model.is_some() { self.scale * scale } else { self.scale },
            mass: self.mass.map(|mass| mass * scale.element_product()),
            centre_of_mass: self.centre_of_mass.map(|centre| centre * scale),
            inertia: self.inertia.map(|inertia| stretched_inertia(inertia, scale)),
            ..self.clone()
        }
    }
}
