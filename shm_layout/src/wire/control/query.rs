//! Requests that read the world.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::EntityRef;
use super::growth::More;
use crate::coords::Cell;
use crate::wire::EntityId;

/// A question about the world. Asking never changes what happens next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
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
    /// Replies with the `points` of a way over the ground, its `length`, and its `shortfall` if it
    /// doesn't reach the goal.
    FindPath(Journey),
    /// Replies with the `room`, `floor`, `ceiling` and behaviours at a point of a level, or with null in
    /// a wall or outdoors.
    Sector {
        /// The space of `position`. The root by default.
        space: Option<String>,
        /// The room to ask from. By default, the one that holds `position`.
        room: Option<String>,
        /// In metres.
        position: DVec3,
    },
    /// Replies with the `id` and `name` of every room, and whether its level is `flipped`.
    Rooms,
    /// Replies with the `warp`, the spaces' `clock`, and a [`SpaceState`](super::SpaceState) for each of
    /// the named `spaces` below the root.
    Spaces,
    /// Replies with a `position`, `velocity` and `direction` as another space sees them, and with the
    /// position as a `cell` and an `offset`, which are exact however far apart the spaces are.
    Convert {
        /// The space that they are given in. The root by default.
        from: Option<String>,
        /// The space that they are wanted in. The root by default.
        to: Option<String>,
        /// The cell that `position` is measured from.
        #[serde(default)]
        cell: Cell,
        /// In metres.
        #[serde(default)]
        position: DVec3,
        /// Of something at that position.
        #[serde(default)]
        velocity: DVec3,
        /// Any vector that only turns with the axes.
        direction: Option<DVec3>,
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
    /// The room that it starts in, for where rooms overlap.
    pub room: Option<String>,
    /// Its start.
    pub origin: DVec3,
    /// Of any length but zero.
    pub direction: DVec3,
    /// Its length in metres.
    pub reach: f64,
    /// An entity that it passes through.
    pub ignore: Option<EntityRef>,
    /// It meets only what is in one of these collision layers. All of them by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<Vec<i64>>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// The ends of a path, and whom it is for. What is left out is as for `entity`, or else as for the
/// stock character.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Journey {
    /// The space that it lies in. The root by default.
    pub space: Option<String>,
    /// Its start.
    pub from: DVec3,
    /// Its goal.
    pub to: DVec3,
    /// A character whose size and gait it must suit.
    pub entity: Option<EntityRef>,
    /// Metres to keep from walls and drops.
    pub radius: Option<f64>,
    /// Metres of headroom.
    pub height: Option<f64>,
    /// The highest step, in metres.
    pub step_height: Option<f64>,
    /// The steepest slope, in degrees.
    pub max_slope: Option<f64>,
    /// Metres within which each end is moved to the nearest place to stand.
    pub snap: Option<f64>,
    /// Metres beyond which no way is tried.
    pub max_length: Option<f64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}
