//! Requests that read the world.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::EntityRef;
use crate::wire::EntityId;

/// A question about the world. Asking never changes what happens next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum Query {
    /// Replies with one [`EntityState`](super::EntityState).
    Get {
        /// Which.
        entity: EntityRef,
    },
    /// Replies with a page of `entities` in order of id, and the `next` page's `after` if there is one.
    Entities {
        /// The last id of the page before.
        after: Option<EntityId>,
        /// The most to list.
        limit: Option<usize>,
    },
    /// Replies with the first hit along a ray, or null.
    CastRay(Ray),
    /// Replies with the first hit of a shape that moves along a ray, or null.
    CastShape {
        /// As in a scene file.
        shape: Value,
        /// A unit quaternion.
        #[serde(default)]
        rotation: DQuat,
        /// Its path.
        ray: Ray,
    },
    /// Replies with every player.
    Players,
    /// Replies with every joint.
    Joints,
    /// Replies with the state `hash`.
    Hash,
}

/// A straight path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ray {
    /// The space that it lies in. The root by default.
    pub space: Option<String>,
    /// Its start.
    pub origin: DVec3,
    /// Of any length but zero.
    pub direction: DVec3,
    /// Its length in metres.
    pub reach: f64,
    /// An entity that it passes through.
    pub ignore: Option<EntityRef>,
}
