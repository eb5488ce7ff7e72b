//! The description of a new entity, as scenes, games and commands all give it.

use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{Blueprint, SpaceRef};

/// An entity that is yet to be made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Spawn {
    /// A name that no other entity has.
    pub name: Option<String>,
    /// What it is.
    pub blueprint: Blueprint,
    /// The space that it starts in. The vectors below are in that space.
    pub space: SpaceRef,
    /// The name of the room that it starts in, or `outdoors`. Without one, its position decides.
    pub room: Option<String>,
    /// In metres.
    pub position: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// In metres a second.
    pub velocity: DVec3,
    /// In radians a second, about the space's axes.
    pub spin: DVec3,
    /// Constant thrust, in metres a second squared along the space's axes.
    pub acceleration: DVec3,
    /// Linear RGB from 0 to 1. It tints a model.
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
