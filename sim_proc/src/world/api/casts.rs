//! Casting rays and shapes. They see terrain and live, solid entities, and pass through sensors.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{EntityId, RoomId};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::check_point;
use crate::content::{LayerMask, RoomLayers, Shape};
use crate::limits::MAX_REACH;
use crate::physics::{Impact, Pose, Probe, Solid};
use crate::world::{World, WorldError};

/// The path of a cast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// The space that it lies in. It meets nothing of any other.
    pub space: SpaceId,
    /// The room that it starts in. Without one, that follows from the entity that it ignores, or else
    /// from its origin. It passes through whatever is in a room that overlaps the one that it is in.
    pub room: Option<RoomId>,
    /// Where it starts.
    pub origin: DVec3,
    /// Its length doesn't matter.
    pub direction: DVec3,
    /// In metres.
    pub reach: f64,
    /// An entity that it passes through, such as the one that casts it.
    pub ignore: Option<EntityId>,
    /// It meets only what is in one of these collision layers, whatever that collides with. Terrain is in layer 0.
    pub layers: LayerMask,
}

impl Ray {
    /// The ray that runs for `reach` metres from `origin`, in the root.
    pub fn new(origin: DVec3, direction: DVec3, reach: f64) -> Self {
        Self { space: SpaceId::ROOT, room: None, origin, direction, reach, ignore: None, layers: LayerMask::ALL }
    }

    /// The same ray, in another space.
    #[must_use]
    pub fn in_space(self, space: SpaceId) -> Self {
        Self { space, ..self }
    }

    /// The same ray, from a room that shares its space with another.
    #[must_use]
    pub fn in_room(self, room: RoomId) -> Self {
        Self { room: Some(room), ..self }
    }

    /// The same ray, meeting only what is in one of these layers.
    #[must_use]
    pub fn in_layers(self, layers: LayerMask) -> Self {
        Self { layers, ..self }
    }

    /// The same ray, passing through `entity`.
    #[must_use]
    pub fn ignoring(self, entity: impl Into<Option<EntityId>>) -> Self {
        Self { ignore: entity.into(), ..self }
    }
}

/// What a cast met first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// The entity. Terrain is [`EntityId::NONE`].
    pub entity: EntityId,
    /// Metres travelled: 0 if the cast began inside it.
    pub distance: f64,
    /// Where they touch.
    pub point: DVec3,
    /// Out of the entity's surface there.
    pub normal: DVec3,
}

impl World {
    /// The first thing on a ray. It changes nothing in the world; it is `&mut` only to bring the
    /// index of places up to date.
    pub fn cast_ray(&mut self, ray: Ray) -> Result<Option<Hit>, WorldError> {
        self.cast(None, DQuat::IDENTITY, ray)
    }

    /// The first thing that a shape meets when its origin moves along a ray.
    pub fn cast_shape(&mut self, shape: &Shape, rotation: DQuat, ray: Ray) -> Result<Option<Hit>, WorldError> {
        shape.validate()?;
        WorldError::unless(rotation.is_normalized(), "a rotation must be a quaternion of length 1, as x, y, z, w")?;
        self.cast(Some(&Solid::of_shape(shape).map_err(WorldError::Invalid)?), rotation, ray)
    }

    /// The height of a space's terrain, where there is any.
    pub fn terrain_height(&self, space: SpaceId, x: f64, z: f64) -> Option<f64> {
        self.frozen.sources(space).terrain()?.height_at(x, z)
    }

    fn cast(&mut self, solid: Option<&Solid>, rotation: DQuat, ray: Ray) -> Result<Option<Hit>, WorldError> {
        self.resolve(&ray.space.into())?;
        check_point("the ray's origin", ray.origin)?;
        if !(0.0..=MAX_REACH).contains(&ray.reach) {
            return Err(WorldError::Invalid(format!("a ray's reach must be from 0 to {MAX_REACH:e} m")));
        }
        let direction = ray.direction.try_normalize();
        let direction =
            direction.ok_or_else(|| WorldError::Invalid("a ray's direction must be finite and not zero".into()))?;
        let legs = self.legs(&ray, direction);
        let ends = legs.iter().skip(1).map(|&(start, _)| start).chain([ray.reach]);
        for (&(start, layers), end) in legs.iter().zip(ends) {
            let from = Pose { position: ray.origin + direction * start, rotation };
            if let Some(hit) = self.cast_leg(&ray, Probe { solid, from, direction, reach: end - start }, layers)? {
                return Ok(Some(Hit { distance: start + hit.distance, ..hit }));
            }
        }
        Ok(None)
    }

    fn cast_leg(&mut self, ray: &Ray, probe: Probe<'_>, rooms: RoomLayers) -> Result<Option<Hit>, WorldError> {
        let meets = |room, layers| rooms.meet(room) && ray.layers.intersects(layers);
        let land = self.frozen.sources(ray.space).land.as_ref();
        let land = land.filter(|_| meets(RoomLayers::OUTDOORS, LayerMask::DEFAULT));
        let land = land.map(|land| land.cast(&probe)).transpose()?.flatten();
        let targets = self.live.solids_along(ray.space, &probe);
        let targets = targets.filter(|target| meets(target.entity.room_layers(), target.entity.filter()[0]));
        let targets =
            targets.filter(|target| Some(target.entity.id) != ray.ignore && !target.entity.kind.blueprint.sensor);
        let impacts = targets
            .filter_map(|target| Some((target.entity.id, probe.cast(target.solid.as_ref()?, target.entity.pose())?)));
        let first = impacts
            .chain(land.map(|impact| (EntityId::NONE, impact)))
            .min_by(|(a, at_a), (b, at_b)| at_a.distance.total_cmp(&at_b.distance).then(a.cmp(b)));
        Ok(first.map(|(entity, Impact { distance, point, normal })| Hit { entity, distance, point, normal }))
    }
}
