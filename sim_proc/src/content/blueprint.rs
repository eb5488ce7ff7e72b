//! What an entity is, as apart from where it is. Equal blueprints are stored once.

use std::sync::Arc;

use farfield_shm::wire::BlobId;
use glam::{DMat3, DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{Clip, LayerMask};

/// What an entity is made as. Its mass properties and layers can be changed later, and the rest stays the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Blueprint {
    /// What collides, and what is drawn if there is no model.
    pub shape: Option<Shape>,
    /// What is drawn, and what collides if there is no shape.
    pub model: Option<BlobId>,
    /// How a model without a shape collides.
    pub collider: Collider,
    /// Scales the model, but not the shape. A negative product mirrors it.
    pub scale: DVec3,
    /// The clips of its model that it plays from the start.
    pub animation: Vec<Clip>,
    /// How a shape is drawn.
    pub surface: Surface,
    /// Whether it is drawn at all.
    pub visible: bool,
    /// A key for renderers that bring their own art.
    pub asset: String,
    /// How it moves.
    pub body: Body,
    /// In kilograms. Without one, it has the density of water.
    pub mass: Option<f64>,
    /// The coefficient of friction. Two surfaces use their mean.
    pub friction: f64,
    /// The share of its speed that it keeps in a bounce. Two surfaces use their mean.
    pub restitution: f64,
    /// The rate at which its speed decays, per second.
    pub drag: f64,
    /// The rate at which its spin decays, per second.
    pub spin_drag: f64,
    /// Whether it may stop being simulated while it rests on something.
    pub can_sleep: bool,
    /// Whether things pass through it, and are reported when they do.
    pub sensor: bool,
    /// Whether the world stays live around it.
    pub observer: bool,
    /// The light that it gives, along its −Z.
    pub light: Option<Light>,
    /// How it walks, if it is a character.
    pub gait: Gait,
    /// Metres from where it first stands within which a character strolls by itself, or 0.
    pub wander: f64,
    /// Its engines, if a player can board and fly it.
    pub craft: Option<super::Craft>,
    // A new field goes last, and into the list in `key`.
    /// That of a dynamic body, in metres along its own axes. Without one, it is that of its solid.
    pub centre_of_mass: Option<DVec3>,
    /// That of a dynamic body, in kg·m² about its centre of mass and in its own axes. Without one, it follows
    /// from its solid and its mass.
    pub inertia: Option<DMat3>,
    /// The collision layers that it is in.
    pub layers: LayerMask,
    /// The layers that it collides with.
    pub collides_with: LayerMask,
    /// The shapes that its model was put together from. A dynamic body collides and weighs as these, unless it
    /// has a shape or names a collider.
    pub parts: Arc<[Part]>,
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
        }
    }
}

impl Blueprint {
    /// Bytes that tell it from every other. Saves hold digests of these, so the fields that 0.1.0 lacks are left
    /// off the end while they have their defaults.
    pub(crate) fn key(&self) -> Vec<u8> {
        let later = |it: &Self| {
            let fields = (it.centre_of_mass, it.inertia, it.layers, it.collides_with, &it.parts);
            postcard::to_stdvec(&fields).expect("these are plain data")
        };
        let (mut key, unused) =
            (postcard::to_stdvec(self).expect("a blueprint is plain data"), later(&Self::default()));
        if self.parts.is_empty() && later(self) == unused {
            key.truncate(key.len() - unused.len());
        }
        key
    }

    /// Whether its solid is a compound of its parts.
    pub(crate) fn collides_as_parts(&self) -> bool {
        !self.parts.is_empty() && self.body == Body::Dynamic && self.shape.is_none() && self.collider == Collider::Auto
    }

    /// Whether its light reaches everywhere.
    pub(crate) fn is_sun(&self) -> bool {
        self.light.is_some_and(|light| match light.kind {
            LightKind::Directional => true,
            LightKind::Point => light.range >= farfield_shm::wire::Light::SUN_RANGE,
            LightKind::Spot => false,
        })
    }
}

/// A solid, in metres, about the entity's position.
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
        /// Its radius.
        radius: f64,
        /// From tip to tip: at least twice the radius.
        height: f64,
    },
    /// An upright cylinder.
    Cylinder {
        /// Its radius.
        radius: f64,
        /// From end to end.
        height: f64,
    },
    /// The convex hull of these points.
    Hull(Vec<DVec3>),
    /// A surface of triangles.
    Mesh {
        /// Their corners.
        vertices: Vec<DVec3>,
        /// Three indices each, counter-clockwise from outside.
        triangles: Vec<[u32; 3]>,
    },
}

/// One of the shapes that a model was put together from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Part {
    /// Its shape.
    pub shape: Shape,
    /// In metres along the model's axes.
    pub position: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
}

/// The solid that stands for a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Collider {
    /// For a dynamic body its parts, or its hull if it has none. For any other its triangles.
    #[default]
    Auto,
    /// Its triangles.
    Mesh,
    /// Its convex hull.
    Hull,
    /// Its bounding box.
    Box,
}

/// How an entity moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Body {
    /// It is solid, and stays where it is put.
    #[default]
    Fixed,
    /// Gravity, forces and contacts move it.
    Dynamic,
    /// It keeps its velocity and spin, and pushes dynamic bodies aside.
    Kinematic,
    /// It stays upright, and walks where it is steered.
    Character,
    /// It is only drawn.
    None,
}

/// The material of a shape. The entity's colour is its base colour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Surface {
    /// From 0, a mirror, to 1, chalk.
    pub roughness: f32,
    /// From 0 to 1.
    pub metallic: f32,
    /// Linear RGB that it glows with, which may exceed 1.
    pub emissive: Vec3,
    /// The width in metres of the squares of a faint pattern: a power of two, or 0 for none.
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
    /// How it spreads.
    pub kind: LightKind,
    /// Linear RGB, which may exceed 1: the colour of a matt white surface that faces the light, from
    /// one metre away if the light has a place.
    pub color: Vec3,
    /// Metres at which a point or spot light has faded to nothing.
    pub range: f32,
    /// Degrees from a spot light's axis within which it is at full strength.
    pub inner_angle: f32,
    /// Degrees from a spot light's axis beyond which it gives nothing.
    pub outer_angle: f32,
}

impl Default for Light {
    fn default() -> Self {
        Self { kind: LightKind::Point, color: Vec3::ONE, range: 50.0, inner_angle: 20.0, outer_angle: 30.0 }
    }
}

/// How a light spreads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays, everywhere.
    Directional,
    /// From a point, in all directions.
    Point,
    /// From a point, in a cone.
    Spot,
}

/// What a character can do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Gait {
    /// Walking speed, in metres a second. It runs at twice this.
    pub speed: f64,
    /// Upward speed at the start of a jump, in metres a second.
    pub jump_speed: f64,
    /// The highest step that it walks up, in metres.
    pub step_height: f64,
    /// The steepest slope that it stands on, in degrees.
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
