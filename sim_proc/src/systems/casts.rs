//! Raycasts and shape casts. They hit terrain and live, solid entities, and pass through sensors.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{EntityId, RoomId};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::rooms;
use crate::content::{LayerMask, Levels, RoomLayers, Shape};
use crate::limits::MAX_REACH;
use crate::physics::{CastHit, CollisionShape, Pose, Probe};
use crate::state::{Entities, FrozenEntities, Globals, WorldError, check_point};

/// The path of a raycast or a shape cast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Raycast")]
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

/// The first thing that a raycast or a shape cast hit.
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

/// The stores that a cast reads. It changes only the spatial index, which it brings up to date.
pub(crate) struct Caster<'a> {
    pub globals: &'a Globals,
    pub entities: &'a mut Entities,
    pub frozen: &'a FrozenEntities,
    pub levels: &'a Levels,
}

impl Caster<'_> {
    pub fn cast_ray(&mut self, ray: Ray) -> Result<Option<Hit>, WorldError> {
        self.cast(None, DQuat::IDENTITY, ray)
    }

    pub fn cast_shape(&mut self, shape: &Shape, rotation: DQuat, ray: Ray) -> Result<Option<Hit>, WorldError> {
        shape.validate()?;
        WorldError::unless(rotation.is_normalized(), "a rotation must be a quaternion of length 1, as x, y, z, w")?;
        self.cast(Some(&CollisionShape::of_shape(shape).map_err(WorldError::Invalid)?), rotation, ray)
    }

    fn cast(&mut self, solid: Option<&CollisionShape>, rotation: DQuat, ray: Ray) -> Result<Option<Hit>, WorldError> {
        self.globals.spaces.resolve(&ray.space.into())?;
        check_point("the ray's origin", ray.origin)?;
        if !(0.0..=MAX_REACH).contains(&ray.reach) {
            return Err(WorldError::Invalid(format!("a ray's reach must be from 0 to {MAX_REACH:e} m")));
        }
        let direction = ray.direction.try_normalize();
        let direction =
            direction.ok_or_else(|| WorldError::Invalid("a ray's direction must be finite and not zero".into()))?;
        let segments = self.segments(&ray, direction);
        let ends = segments.iter().skip(1).map(|&(start, _)| start).chain([ray.reach]);
        for (&(start, layers), end) in segments.iter().zip(ends) {
            let from = Pose { position: ray.origin + direction * start, rotation };
            if let Some(hit) = self.cast_segment(&ray, Probe { solid, from, direction, reach: end - start }, layers)? {
                return Ok(Some(Hit { distance: start + hit.distance, ..hit }));
            }
        }
        Ok(None)
    }

    /// Splits a ray where it enters a room with other collision layers. Each segment is given by the distance at which
    /// it starts, and its layers. `direction` is of unit length.
    fn segments(&self, ray: &Ray, direction: DVec3) -> Vec<(f64, RoomLayers)> {
        let (levels, flips) = (self.levels, self.globals.flips);
        let caster = ray.ignore.and_then(|id| self.entities.get(id)).filter(|entity| entity.space == ray.space);
        let room = ray.room.or_else(|| Some(rooms::reached_from(levels, flips, caster?, ray.origin)));
        let room = room.unwrap_or_else(|| levels.locate(flips, ray.space, ray.origin, RoomId::OUTDOORS));
        let path = [ray.origin, ray.origin + direction * ray.reach];
        let passed = std::iter::once((0.0, room)).chain(levels.crossings(flips, ray.space, room, path));
        let mut segments = Vec::from_iter(passed.map(|(share, room)| (share * ray.reach, levels.layers(room))));
        segments.dedup_by_key(|(_, layers)| *layers);
        segments
    }

    fn cast_segment(&mut self, ray: &Ray, probe: Probe<'_>, room: RoomLayers) -> Result<Option<Hit>, WorldError> {
        let meets = |other_room, layers| room.meet(other_room) && ray.layers.intersects(layers);
        let land = self.frozen.procgen(ray.space).land.as_ref();
        let land = land.filter(|_| meets(RoomLayers::OUTDOORS, LayerMask::DEFAULT));
        let land = land.map(|land| land.cast(&probe)).transpose()?.flatten();
        let targets = self.entities.solids_along(ray.space, &probe);
        let targets = targets.filter(|target| meets(target.entity.room_layers(), target.entity.filter()[0]));
        let targets =
            targets.filter(|target| Some(target.entity.id) != ray.ignore && !target.entity.kind.blueprint.sensor);
        let hits = targets
            .filter_map(|target| Some((target.entity.id, probe.cast(target.solid.as_ref()?, target.entity.pose())?)));
        let first = hits
            .chain(land.map(|hit| (EntityId::NONE, hit)))
            .min_by(|(a, at_a), (b, at_b)| at_a.distance.total_cmp(&at_b.distance).then(a.cmp(b)));
        Ok(first.map(|(entity, CastHit { distance, point, normal })| Hit { entity, distance, point, normal }))
    }
}
