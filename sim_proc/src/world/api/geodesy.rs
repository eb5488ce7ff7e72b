//! Places on planets, the ground beneath a point, and the date.

use farfield_shm::coords::{Ellipsoid, Geodetic, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::World;
use crate::content::{SpaceRef, Sun, sun_direction};

/// Where something is on a planet, and how it moves there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GeodeticState {
    /// The planet's space.
    pub space: SpaceId,
    /// The latitude, longitude and height.
    pub place: Geodetic,
    /// The compass heading of its −Z axis, in degrees.
    pub heading: f64,
    /// Its velocity over the ground, in metres a second east, north and up.
    pub enu_velocity: DVec3,
}

impl World {
    /// The figure of a space's planet, if it has one. It converts between positions and geodetic places.
    pub fn ellipsoid(&self, space: impl Into<SpaceRef>) -> Option<Ellipsoid> {
        self.globals.spaces[self.resolve(&space.into()).ok()?].config.ellipsoid()
    }

    /// Where an entity is over the planet of its space, or else of the nearest space around that which has one.
    pub fn geodetic(&self, id: EntityId) -> Option<GeodeticState> {
        let entity = self.entity(id)?.in_declared_space();
        self.geodetic_state(entity.space(), [entity.position(), entity.velocity(), entity.rotation() * DVec3::NEG_Z])
    }

    /// The same for a position, a velocity and a direction in a space.
    pub(crate) fn geodetic_state(
        &self,
        from: SpaceId,
        [position, velocity, ahead]: [DVec3; 3],
    ) -> Option<GeodeticState> {
        let spaces = &self.globals.spaces;
        let (space, planet) = spaces.lineage(from).find_map(|it| Some((it, spaces[it].config.ellipsoid()?)))?;
        let there = spaces.relate(from, space);
        let place = planet.geodetic(there.position(position));
        let enu_velocity = place.east_north_up().transpose() * there.velocity_at(position, velocity);
        Some(GeodeticState { space, place, heading: place.heading(there.direction(ahead)), enu_velocity })
    }

    /// The Y of a space's terrain at an X and a Z, where there is any. On a planet, `x` is a latitude and `z` a
    /// longitude in degrees, and this is the height of the ground above the ellipsoid.
    pub fn terrain_height(&self, space: SpaceId, x: f64, z: f64) -> Option<f64> {
        self.frozen.procgen(space).landscape()?.height_at(x, z)
    }

    /// The point of a space's terrain or planet that is directly above or below `position`. Under a sea it is the floor.
    pub fn ground_under(&self, space: SpaceId, position: DVec3) -> Option<DVec3> {
        self.frozen.procgen(space).landscape()?.ground_under(position)
    }

    /// The Unix time in seconds, if the scene has a date. It follows the [spaces' clock](Self::space_clock).
    pub fn date(&self) -> Option<f64> {
        Some(self.settings().date? + self.space_clock())
    }

    /// The sun that is not an entity, if there is one, with its direction in the root. A date moves it.
    pub fn sun(&self) -> Option<Sun> {
        let (sun, spaces) = (self.settings().sun?, &self.globals.spaces);
        let Some(start) = self.settings().date else { return Some(sun) };
        let earth = spaces.iter().find(|(_, node)| node.config.ellipsoid() == Some(Ellipsoid::WGS84)).map(|(id, _)| id);
        let earth = earth.unwrap_or(SpaceId::ROOT);
        let toward = spaces.equatorial_axes(earth, start) * sun_direction(start + self.space_clock());
        Some(Sun { direction: -spaces.relate(earth, SpaceId::ROOT).direction(toward).as_vec3().normalize(), ..sun })
    }
}
