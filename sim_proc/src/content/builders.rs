//! Describing entities in code. Nothing here fails: [`Spawn::validate`] judges the result.

use farfield_shm::coords::{rotation_from_ypr, yaw_pitch_of};
use farfield_shm::wire::BlobId;
use glam::{DMat3, DQuat, DVec3, Vec3};

use super::mass::stretched_inertia;
use super::{Blueprint, Body, Collider, Gait, LayerMask, Light, LightKind, Shape, SpaceRef, Spawn};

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

/// What it is. Each of these starts white, fixed and at the origin, unless it says otherwise.
///
/// ```
/// use farfield_sim::content::Spawn;
///
/// let ball = Spawn::sphere(0.5).at([4e7, 10.0, 0.0]).colored([0.8, 0.1, 0.1]).dynamic().restitution(0.8);
/// assert!(ball.validate().is_ok());
/// ```
impl Spawn {
    /// A box with these full extents, in metres.
    pub fn cuboid(size: impl Into<DVec3>) -> Self {
        Shape::Box(size.into()).into()
    }

    /// A sphere.
    pub fn sphere(radius: f64) -> Self {
        Shape::Sphere(radius).into()
    }

    /// An upright capsule, `height` from tip to tip.
    pub fn capsule(radius: f64, height: f64) -> Self {
        Shape::Capsule { radius, height }.into()
    }

    /// An upright cylinder.
    pub fn cylinder(radius: f64, height: f64) -> Self {
        Shape::Cylinder { radius, height }.into()
    }

    /// The convex hull of some points.
    pub fn hull(points: impl IntoIterator<Item = impl Into<DVec3>>) -> Self {
        Shape::Hull(points.into_iter().map(Into::into).collect()).into()
    }

    /// A surface of triangles, counter-clockwise from outside.
    pub fn mesh(
        vertices: impl IntoIterator<Item = impl Into<DVec3>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        let vertices = vertices.into_iter().map(Into::into).collect();
        Shape::Mesh { vertices, triangles: triangles.into_iter().collect() }.into()
    }

    /// An imported model.
    pub fn model(model: BlobId) -> Self {
        Self::default().drawn_as(model)
    }

    /// The stock character: a capsule 1.8 m tall, whose position is its middle.
    pub fn character() -> Self {
        Self::from(Shape::STOCK_CHARACTER).body(Body::Character)
    }

    /// A light and nothing else.
    pub fn light(light: Light) -> Self {
        Self::default().shining(light).body(Body::None)
    }
}

impl Shape {
    pub(super) const STOCK_CHARACTER: Self = Self::Capsule { radius: 0.35, height: 1.8 };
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

/// Where it is, how it looks and how it moves.
impl Spawn {
    /// Draws a model in place of its parts, or of its shape, which still collides.
    #[must_use]
    pub fn drawn_as(mut self, model: BlobId) -> Self {
        (self.blueprint.model, self.blueprint.parts) = (Some(model), Default::default());
        self
    }

    setters! {
        /// Gives it a name that no other entity has.
        fn named(name: impl Into<String>) { name = Some(name.into()) }
        /// Puts it in a space other than the root.
        fn in_space(space: impl Into<SpaceRef>) { space = space.into() }
        /// Puts it in the room of that name, for where rooms overlap.
        fn in_room(name: impl Into<String>) { room = Some(name.into()) }
        /// Places it, in metres.
        fn at(position: impl Into<DVec3>) { position = position.into() }
        /// Turns it by a unit quaternion.
        fn rotated(rotation: DQuat) { rotation = rotation }
        /// Turns it by a yaw, pitch and roll in degrees.
        fn turned(yaw: f64, pitch: f64, roll: f64) {
            rotation = rotation_from_ypr(yaw.to_radians(), pitch.to_radians(), roll.to_radians())
        }
        /// Points its −Z, and so its light, along `direction`.
        fn facing(direction: impl Into<DVec3>) { rotation = rotation_facing(direction.into()) }
        /// Starts it moving, in metres a second.
        fn moving(velocity: impl Into<DVec3>) { velocity = velocity.into() }
        /// Starts it spinning, in radians a second about the space's axes.
        fn spinning(spin: impl Into<DVec3>) { spin = spin.into() }
        /// Gives it constant thrust, in metres a second squared.
        fn accelerating(acceleration: impl Into<DVec3>) { acceleration = acceleration.into() }

        /// Colours a shape or tints a model, in linear RGB from 0 to 1.
        fn colored(color: impl Into<Vec3>) { color = color.into() }
        /// Sets a shape's roughness, from 0, a mirror, to 1, chalk.
        fn roughness(roughness: f32) { blueprint.surface.roughness = roughness }
        /// Sets how metallic a shape is, from 0 to 1.
        fn metallic(metallic: f32) { blueprint.surface.metallic = metallic }
        /// Makes a shape glow, in linear RGB that may exceed 1.
        fn glowing(color: impl Into<Vec3>) { blueprint.surface.emissive = color.into() }
        /// Gives a shape a faint pattern of squares, a power of two metres wide.
        fn checkered(width: f32) { blueprint.surface.checker = width }
        /// Scales its model.
        fn scaled(scale: impl Into<DVec3>) { blueprint.scale = scale.into() }
        /// Leaves it undrawn.
        fn invisible() { blueprint.visible = false }
        /// Gives it a key for renderers that bring their own art.
        fn asset(key: impl Into<String>) { blueprint.asset = key.into() }
        /// Makes it give light.
        fn shining(light: Light) { blueprint.light = Some(light) }

        /// Says how it moves.
        fn body(body: Body) { blueprint.body = body }
        /// Lets gravity, forces and contacts move it.
        fn dynamic() { blueprint.body = Body::Dynamic }
        /// Makes it keep its velocity and spin, whatever it meets.
        fn kinematic() { blueprint.body = Body::Kinematic }
        /// Says how its model collides.
        fn collider(collider: Collider) { blueprint.collider = collider }
        /// Lets things pass through it, and reports when they do.
        fn sensor() { blueprint.sensor = true }
        /// Keeps the world live around it.
        fn observer() { blueprint.observer = true }
        /// Keeps it simulated even while it rests.
        fn sleepless() { blueprint.can_sleep = false }
        /// Sets its mass, in kilograms.
        fn mass(kilograms: f64) { blueprint.mass = Some(kilograms) }
        /// Sets its centre of mass, in metres along its own axes.
        fn centre_of_mass(centre: impl Into<DVec3>) { blueprint.centre_of_mass = Some(centre.into()) }
        /// Sets its inertia tensor, in kg·m² about its centre of mass and in its own axes.
        fn inertia(inertia: DMat3) { blueprint.inertia = Some(inertia) }
        /// The same, where its own axes are the principal ones.
        fn principal_inertia(moments: impl Into<DVec3>) {
            blueprint.inertia = Some(DMat3::from_diagonal(moments.into()))
        }
        /// Sets the collision layers that it is in.
        fn in_layers(layers: LayerMask) { blueprint.layers = layers }
        /// Sets the layers that it collides with.
        fn collides_with(layers: LayerMask) { blueprint.collides_with = layers }
        /// Sets its coefficient of friction.
        fn friction(friction: f64) { blueprint.friction = friction }
        /// Sets the share of its speed that it keeps in a bounce.
        fn restitution(restitution: f64) { blueprint.restitution = restitution }
        /// Sets the rate at which its speed decays, per second.
        fn drag(rate: f64) { blueprint.drag = rate }
        /// Sets the rate at which its spin decays, per second.
        fn spin_drag(rate: f64) { blueprint.spin_drag = rate }
        /// Says how a character walks.
        fn gait(gait: Gait) { blueprint.gait = gait }
        /// Has a character stroll by itself, within `metres` of where it first stands.
        fn wandering(metres: f64) { blueprint.wander = metres }
    }
}

fn rotation_facing(direction: DVec3) -> DQuat {
    let (yaw, pitch) = yaw_pitch_of(direction);
    rotation_from_ypr(yaw, pitch, 0.0)
}

impl Light {
    /// Parallel rays, such as the sun's.
    pub fn directional(color: impl Into<Vec3>) -> Self {
        Self { kind: LightKind::Directional, color: color.into(), ..Self::default() }
    }

    /// A lamp that has faded to nothing at `range` metres.
    pub fn point(color: impl Into<Vec3>, range: f32) -> Self {
        Self { kind: LightKind::Point, color: color.into(), range, ..Self::default() }
    }

    /// A cone that fades between two angles from its axis, in degrees.
    pub fn spot(color: impl Into<Vec3>, range: f32, inner_angle: f32, outer_angle: f32) -> Self {
        Self { kind: LightKind::Spot, color: color.into(), range, inner_angle, outer_angle }
    }
}

impl Gait {
    /// The stock gait, with these walking and jumping speeds in metres a second.
    pub fn new(speed: f64, jump_speed: f64) -> Self {
        Self { speed, jump_speed, ..Self::default() }
    }
}

impl Blueprint {
    /// The same thing, enlarged along its own axes, with its mass in proportion. A round shape
    /// takes its radius from the scale's x.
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
