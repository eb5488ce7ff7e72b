//! The description of a new entity, which scenes, games and commands share.

use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::blueprint::Blueprint;
use super::space::SpaceRef;
use crate::content::Invalid;
use crate::content::error::validate_geodetic;
use farfield_shm::coords::{Ellipsoid, Geodetic};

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
    /// A place on the planet of its space, in place of `position`. The `rotation` is then from
    /// [level and facing north](Geodetic::level).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub geodetic: Option<Geodetic>,
    /// The velocity as metres a second east, north and up on that planet, in place of `velocity`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enu_velocity: Option<DVec3>,
}

impl Spawn {
    /// Places the entity on the planet of its space. Its yaw is then its compass heading.
    #[must_use]
    pub fn at_geodetic(self, place: impl Into<Geodetic>) -> Self {
        Self { geodetic: Some(place.into()), ..self }
    }

    /// Converts what is given on a planet to the coordinates of the space, whose planet has this figure.
    pub(crate) fn located(mut self, ellipsoid: Option<Ellipsoid>) -> Result<Self, Invalid> {
        if let Some(place) = self.geodetic.take() {
            validate_geodetic(place)?;
            self.position = require_planet(ellipsoid, "geodetic")?.position(place);
            self.rotation = (place.level() * self.rotation).normalize();
            self.velocity = self.enu_velocity.take().map_or(self.velocity, |local| place.east_north_up() * local);
        } else if let Some(local) = self.enu_velocity.take() {
            self.velocity = require_planet(ellipsoid, "enu_velocity")?.geodetic(self.position).east_north_up() * local;
        }
        Ok(self)
    }
}

/// Returns the figure of a space's planet, or an error for the `key` that needs one.
pub(crate) fn require_planet(ellipsoid: Option<Ellipsoid>, key: &str) -> Result<Ellipsoid, Invalid> {
    let help = "give the space a `planet`, or name the planet's `space`";
    ellipsoid.ok_or_else(|| Invalid::new(key, "is given in a space that has no planet", help))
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
            geodetic: None,
            enu_velocity: None,
        }
    }
}
