//! The description of a new entity, which scenes, games and commands share.

use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::blueprint::Blueprint;
use super::space::SpaceRef;

/// The description of a new entity.
#[doc(alias("EntityBuilder", "Prefab"))]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Spawn {
    /// A name that no other entity has.
    pub name: Option<String>,
    /// The entity's shape, material, body and other constant properties.
    pub blueprint: Blueprint,
    /// The space that the entity starts in. The vectors below are in that space.
    pub space: SpaceRef,
    /// The name of the room that the entity starts in, or `outdoors`. Without one, its position decides.
    pub room: Option<String>,
    /// The position, in metres.
    pub position: DVec3,
    /// The rotation, as a unit quaternion.
    pub rotation: DQuat,
    /// The linear velocity, in metres a second.
    #[doc(alias = "linear_velocity")]
    pub velocity: DVec3,
    /// The angular velocity, in radians a second about the space's axes.
    #[doc(alias = "angular_velocity")]
    pub spin: DVec3,
    /// A constant acceleration, in metres a second squared along the space's axes.
    pub acceleration: DVec3,
    /// The base colour of a shape or the tint of a model, in linear RGB from 0 to 1.
    pub color: Vec3,
}

impl Default for Spawn {
    fn default() -> Self {
        Self {
            name: None,
            blueprint: Blueprint::default(),
            space: SpaceRef::default(),
            room: None,
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            velocity: DVec3::ZERO,
            spin: DVec3::ZERO,
            acceleration: DVec3::ZERO,
            color: Vec3::ONE,
        }
    }
}
