//! An entity's blueprint: its shape, material, body and other properties that don't depend on where it is.

use std::sync::Arc;

use farfield_shm::wire::BlobId;
use glam::{DMat3, DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::clip::Clip;
use super::craft::Craft;
use super::equipment::{Equipment, Wheel};
use super::layer_mask::LayerMask;
use super::water::Water;

/// An entity's archetype: what it is, apart from where it is. Equal blueprints are stored once. An entity's mass
/// properties and layers can be changed later, and the rest is constant.
#[doc(alias = "Archetype")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Blueprint {
    /// The collision shape, which is also drawn if there is no model.
    pub shape: Option<Shape>,
    /// The model to draw, which also collides if there is no shape.
    pub model: Option<BlobId>,
    /// The kind of collider that is made from the model, if there is no shape.
    pub collider: Collider,
    /// The model's scale, which doesn't affect the shape. A negative product mirrors the model.
    pub scale: DVec3,
    /// The model's animation clips that play from the start.
    pub animation: Vec<Clip>,
    /// The material that a shape is drawn with.
    pub surface: Surface,
    /// Whether the entity is drawn.
    pub visible: bool,
    /// A key for renderers that bring their own art.
    pub asset: String,
    /// The type of rigid body.
    pub body: Body,
    /// The mass, in kilograms. Without one, the body has the density of water.
    pub mass: Option<f64>,
    /// The coefficient of friction. Two surfaces use their mean.
    pub friction: f64,
    /// The coefficient of restitution: the fraction of its speed that the body keeps in a bounce. Two surfaces use
    /// their mean.
    pub restitution: f64,
    /// Linear damping: the rate at which the body's speed decays, per second.
    #[doc(alias = "linear_damping")]
    pub drag: f64,
    /// Angular damping: the rate at which the body's angular velocity decays, per second.
    #[doc(alias = "angular_damping")]
    pub spin_drag: f64,
    /// Whether the body may sleep, and stop being simulated, while it is at rest.
    pub can_sleep: bool,
    /// Whether the entity is a trigger volume, which reports overlaps and blocks nothing.
    #[doc(alias = "trigger")]
    pub sensor: bool,
    /// Whether the world stays live around the entity.
    pub observer: bool,
    /// A light, which points along the entity's −Z.
    pub light: Option<Light>,
    /// The character controller's settings, which apply if the body is a character.
    pub gait: Gait,
    /// The radius in metres around its starting point within which a character walks by itself, or 0.
    pub wander: f64,
    /// Ready-made equipment, with which a player can board and fly the entity.
    pub craft: Option<Craft>,
    // A new field goes last, and into the list in `key`.
    /// A dynamic body's centre of mass, in metres along its local axes. The default is that of its collider.
    #[doc(alias = "center_of_mass")]
    pub centre_of_mass: Option<DVec3>,
    /// A dynamic body's inertia tensor, in kg·m² about its centre of mass and in its local axes. The default follows
    /// from its collider and its mass.
    pub inertia: Option<DMat3>,
    /// The collision layers that the entity is in.
    pub layers: LayerMask,
    /// The collision mask: the layers that the entity collides with.
    #[doc(alias = "collision_mask")]
    pub collides_with: LayerMask,
    /// The shapes that the model was built from. A dynamic body uses them as a compound collider, and for its mass
    /// properties, unless it has a shape or names a collider.
    pub parts: Arc<[Part]>,
    /// A dynamic body's drag coefficient times its area, in m² and the same in every direction. By default its drag in
    /// air and water follows from its collider.
    pub drag_area: Option<f64>,
    /// The water that fills the entity, whose shape must be a box. Its surface is the box's top.
    pub water: Option<Box<Water>>,
    /// A dynamic body's wheels, wings, engines and other working parts.
    pub equipment: Option<Arc<Equipment>>,
}

impl Default for Blueprint {
    fn default() -> Self {
        Self {
            shape: None,
            model: None,
            collider: Collider::default(),
            scale: DVec3::ONE,
            animation: Vec::new(),
            surface: Surface::default(),
            visible: true,
            asset: String::new(),
            body: Body::default(),
            mass: None,
            friction: 0.6,
            restitution: 0.0,
            drag: 0.0,
            spin_drag: 0.0,
            can_sleep: true,
            sensor: false,
            observer: false,
            light: None,
            gait: Gait::default(),
            wander: 0.0,
            craft: None,
            centre_of_mass: None,
            inertia: None,
            layers: LayerMask::DEFAULT,
            collides_with: LayerMask::ALL,
            parts: Arc::default(),
            drag_area: None,
            water: None,
            equipment: None,
        }
    }
}

impl Blueprint {
    /// Returns bytes that identify the blueprint. Saves hold digests of these bytes, so the fields that 0.1.0 lacks are
    /// left off the end while they have their defaults.
    pub(crate) fn key(&self) -> Vec<u8> {
        let later = |it: &Self| {
            let fields = (it.centre_of_mass, it.inertia, it.layers, it.collides_with, &it.parts);
            postcard::to_stdvec(&(fields, it.drag_area, &it.water, &it.equipment)).expect("these are plain data")
        };
        let (mut key, unused) =
            (postcard::to_stdvec(self).expect("a blueprint is plain data"), later(&Self::default()));
        if self.parts.is_empty() && later(self) == unused {
            key.truncate(key.len() - unused.len());
        }
        key
    }

    pub(crate) fn wheels(&self) -> &[Wheel] {
        self.equipment.as_ref().map_or(&[], |equipment| &equipment.wheels)
    }

    /// Returns whether a player can board the entity.
    pub(crate) fn has_seat(&self) -> bool {
        self.craft.is_some() || self.equipment.as_ref().is_some_and(|equipment| equipment.seat.is_some())
    }

    /// Returns whether the collider is a compound of the parts.
    pub(crate) fn collides_as_parts(&self) -> bool {
        !self.parts.is_empty() && self.body == Body::Dynamic && self.shape.is_none() && self.collider == Collider::Auto
    }

    /// Returns whether the blueprint has a light that reaches everywhere.
    pub(crate) fn is_sun(&self) -> bool {
        self.light.is_some_and(|light| light.is_sun())
    }
}

/// A collision shape, in metres relative to the entity's position.
#[doc(alias = "CollisionShape")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// A box with these full extents.
    Box(DVec3),
    /// A sphere of this radius.
    Sphere(f64),
    /// An upright cylinder with round ends.
    Capsule {
        /// The radius.
        radius: f64,
        /// The height from tip to tip, which is at least twice the radius.
        height: f64,
    },
    /// An upright cylinder.
    Cylinder {
        /// The radius.
        radius: f64,
        /// The height from end to end.
        height: f64,
    },
    /// The convex hull of these points.
    Hull(Vec<DVec3>),
    /// A triangle mesh.
    #[doc(alias = "TriMesh")]
    Mesh {
        /// The positions of the vertices.
        vertices: Vec<DVec3>,
        /// Three vertex indices for each triangle, counter-clockwise from outside.
        triangles: Vec<[u32; 3]>,
    },
}

/// One child shape of a compound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Part {
    /// The part's shape.
    pub shape: Shape,
    /// The position, in metres along the model's axes.
    pub position: DVec3,
    /// The rotation, as a unit quaternion.
    pub rotation: DQuat,
}

/// The kind of collider that is made from a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Collider {
    /// A dynamic body uses its parts, or its convex hull if it has none. Any other body uses its triangles.
    #[default]
    Auto,
    /// The model's triangles.
    Mesh,
    /// The model's convex hull.
    Hull,
    /// The model's bounding box.
    Box,
}

/// The type of rigid body, which decides how an entity moves.
#[doc(alias("RigidBody", "MotionType"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Body {
    /// A static body, which is solid and stays where it is put.
    #[doc(alias = "Static")]
    #[default]
    Fixed,
    /// A body that gravity, forces and contacts move.
    Dynamic,
    /// A body that keeps its linear and angular velocity, and pushes dynamic bodies aside.
    Kinematic,
    /// A character controller, which stays upright and walks where it is steered.
    Character,
    /// No body: the entity is only drawn.
    None,
}

/// The material of a shape. The entity's colour is its base colour.
#[doc(alias = "Material")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Surface {
    /// The roughness, from 0 (a mirror) to 1 (matt).
    pub roughness: f32,
    /// How metallic the surface is, from 0 to 1.
    pub metallic: f32,
    /// The emitted colour, in linear RGB that may exceed 1.
    pub emissive: Vec3,
    /// The width in metres of the squares of a faint checker pattern: a power of two, or 0 for none.
    pub checker: f32,
}

impl Default for Surface {
    fn default() -> Self {
        Self { roughness: 0.7, metallic: 0.0, emissive: Vec3::ZERO, checker: 0.0 }
    }
}

/// A source of light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Light {
    /// The type of light.
    pub kind: LightKind,
    /// The colour and intensity, in linear RGB that may exceed 1. It is the colour of a matt white surface that faces
    /// the light, at one metre from a point or spot light.
    pub color: Vec3,
    /// The distance in metres at which a point or spot light has faded to nothing.
    pub range: f32,
    /// The angle in degrees from a spot light's axis within which it is at full strength.
    pub inner_angle: f32,
    /// The angle in degrees from a spot light's axis beyond which it gives no light.
    pub outer_angle: f32,
}

impl Light {
    /// Returns whether the light reaches everywhere.
    pub(crate) fn is_sun(&self) -> bool {
        match self.kind {
            LightKind::Directional => true,
            LightKind::Point => self.range >= farfield_shm::wire::Light::SUN_RANGE,
            LightKind::Spot => false,
        }
    }

    /// Returns the light of a model that is this many times as large, which lights the model as it did before.
    pub(crate) fn scaled(self, factor: f32) -> Self {
        if self.is_sun() {
            return self;
        }
        let color = (self.color * factor * factor).min(Vec3::splat(crate::limits::MAX_BRIGHTNESS as f32));
        Self { color, range: (self.range * factor).min(farfield_shm::wire::Light::SUN_RANGE.next_down()), ..self }
    }

    /// Returns the farthest distance from a model's origin that these lights of it reach, apart from suns.
    pub(crate) fn reach_of(lights: &[(Vec3, Vec3, Self)]) -> f64 {
        let lamps = lights.iter().filter(|(.., light)| !light.is_sun());
        lamps.map(|(position, _, light)| position.as_dvec3().length() + f64::from(light.range)).fold(0.0, f64::max)
    }
}

impl Default for Light {
    fn default() -> Self {
        Self { kind: LightKind::Point, color: Vec3::ONE, range: 50.0, inner_angle: 20.0, outer_angle: 30.0 }
    }
}

/// The type of a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays that reach everywhere.
    Directional,
    /// Light from a point, in all directions.
    Point,
    /// Light from a point, in a cone.
    Spot,
}

/// The settings of a character controller.
#[doc(alias("CharacterConfig", "CharacterController"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Gait {
    /// The walking speed, in metres a second. The running speed is twice this.
    pub speed: f64,
    /// The upward speed at the start of a jump, in metres a second.
    pub jump_speed: f64,
    /// The highest step that the character walks up, in metres.
    pub step_height: f64,
    /// The steepest slope that the character stands on, in degrees.
    pub max_slope: f64,
}

impl Default for Gait {
    fn default() -> Self {
        Self { speed: 4.0, jump_speed: 5.0, step_height: 0.4, max_slope: 46.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_that_of_the_first_release_until_a_later_field_is_used() {
        let it = Blueprint { shape: Some(Shape::Sphere(2.0)), mass: Some(3.0), ..Blueprint::default() };
        let first_released = (
            (&it.shape, it.model, it.collider, it.scale, &it.animation, it.surface, it.visible, &it.asset, it.body),
            (it.mass, it.friction, it.restitution, it.drag, it.spin_drag, it.can_sleep, it.sensor, it.observer),
            (it.light, it.gait, it.wander, it.craft),
        );
        assert_eq!(it.key(), postcard::to_stdvec(&first_released).unwrap());
        assert_ne!(it.key(), Blueprint { layers: LayerMask::ALL, ..it }.key());
    }
}
