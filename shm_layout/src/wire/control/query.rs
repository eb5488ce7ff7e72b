//! Queries: the requests that read the world.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::forward_compat::FutureFields;
use super::{EntityRef, Plan};
use crate::coords::{Cell, Geodetic};
use crate::wire::EntityId;

/// A question about the world. A query never affects the simulation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Query {
    /// Replies with one [`EntityState`](super::EntityState).
    Get {
        /// The entity to describe.
        entity: EntityRef,
    },
    /// Replies with a page of `entities` in order of id, and the `next` page's `after` if there is one.
    Entities {
        /// The last id of the page before.
        after: Option<EntityId>,
        /// The maximum number of entities to list.
        limit: Option<usize>,
    },
    /// Replies with the first hit along a ray, or null.
    CastRay(Ray),
    /// Replies with the first hit of a shape that moves along a ray, or null.
    CastShape {
        /// The shape, as in a scene file.
        shape: Value,
        /// The shape's rotation, as a unit quaternion.
        #[serde(default)]
        rotation: DQuat,
        /// The ray that the shape is swept along.
        ray: Ray,
    },
    /// Finds a path on the navmesh. Replies with its `points`, its `length`, and its `shortfall` if it doesn't reach
    /// the goal.
    FindPath(Journey),
    /// Replies with the `room`, `floor`, `ceiling` and behaviours at a point of a level, or with null in
    /// a wall or outdoors.
    Sector {
        /// The space of `position`. The root by default.
        space: Option<String>,
        /// The room to ask from. By default, the one that holds `position`.
        room: Option<String>,
        /// The point, in metres.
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
        /// The position to convert, in metres.
        #[serde(default)]
        position: DVec3,
        /// The velocity of something at that position.
        #[serde(default)]
        velocity: DVec3,
        /// A vector that is only rotated.
        direction: Option<DVec3>,
    },
    /// Replies with the `controls`, `mass`, `fuel`, `thrust`, `stage` and `parts` of a vehicle.
    Vehicle {
        /// Any part of it.
        entity: EntityRef,
    },
    /// Replies with the air at a place, or with null. For an entity it adds the airspeed, the dynamic pressure and the
    /// Mach number.
    Air(Place),
    /// Replies with the `depth`, `density` and `velocity` of the water at a place, or with null.
    Water(Place),
    /// Replies with a place on a planet: its `position` and `geodetic`, the directions `east`, `north` and `up` there,
    /// and the height of the `ground`.
    Geodetic(Site),
    /// Replies with the `legs` of an entity's path and its `closest_approach`. What the request leaves out is taken from
    /// the entity's own plan.
    Predict(Plan),
    /// Replies with every player.
    Players,
    /// Replies with every joint.
    Joints,
    /// Replies with the state `hash`.
    Hash,
}

/// An entity, or else a position.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Place {
    /// The entity.
    pub entity: Option<EntityRef>,
    /// The space of `position`. The root by default.
    pub space: Option<String>,
    /// In metres.
    pub position: Option<DVec3>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// A place on a planet, given in one of two ways.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    /// The planet's space. The root by default.
    pub space: Option<String>,
    /// In metres.
    pub position: Option<DVec3>,
    /// The latitude, longitude and height. In JSON, a height of 0 may be left out.
    #[serde(default, deserialize_with = "with_optional_height")]
    pub geodetic: Option<Geodetic>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

fn with_optional_height<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Geodetic>, D::Error> {
    match Option::<Vec<f64>>::deserialize(deserializer)?.as_deref() {
        None => Ok(None),
        Some(&[latitude, longitude]) => Ok(Some(Geodetic::new(latitude, longitude, 0.0))),
        Some(&[latitude, longitude, height]) => Ok(Some(Geodetic::new(latitude, longitude, height))),
        Some(other) => {
            Err(serde::de::Error::invalid_length(other.len(), &"a latitude, a longitude and perhaps a height"))
        }
    }
}

/// A ray for a ray cast or a shape cast.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ray {
    /// The space that it lies in. The root by default.
    pub space: Option<String>,
    /// The room that it starts in, for where rooms overlap.
    pub room: Option<String>,
    /// The ray's start.
    pub origin: DVec3,
    /// The ray's direction, of any length but zero.
    pub direction: DVec3,
    /// The maximum distance, in metres.
    pub reach: f64,
    /// An entity that the cast ignores.
    pub ignore: Option<EntityRef>,
    /// The collision layers that the cast can hit. All of them by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<Vec<i64>>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// A path request: the ends of a path, and the size of the agent that walks it. A value that is left out is taken from
/// `entity`, or else from the stock character.
#[doc(alias = "PathRequest")]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Journey {
    /// The space that it lies in. The root by default.
    pub space: Option<String>,
    /// The path's start.
    pub from: DVec3,
    /// The path's goal.
    pub to: DVec3,
    /// A character whose size and gait the path must suit.
    pub entity: Option<EntityRef>,
    /// The distance to keep from walls and drops, in metres.
    pub radius: Option<f64>,
    /// The headroom needed, in metres.
    pub height: Option<f64>,
    /// The highest step, in metres.
    pub step_height: Option<f64>,
    /// The steepest slope, in degrees.
    pub max_slope: Option<f64>,
    /// The furthest that each end may be moved to reach walkable ground, in metres.
    pub snap: Option<f64>,
    /// The length of the longest path to search for, in metres.
    pub max_length: Option<f64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}
