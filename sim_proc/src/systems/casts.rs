//! Raycasts and shape casts. They hit terrain and solid entities, live or frozen, in every space along their way, and
//! pass through sensors.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{EntityId, RoomId};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{frames, rooms};
use crate::content::{Extent, LayerMask, Levels, RoomLayers, Shape};
use crate::limits::MAX_REACH;
use crate::physics::{CastHit, CollisionShape, Pose, Probe};
use crate::state::{Entities, Entity, FrozenEntities, Globals, Halt, LiveEntity, QueryError, WorldError, check_point};

/// Metres beyond which there is nothing, in any space.
const FARTHEST: f64 = 1e30;

/// The path of a raycast or a shape cast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Raycast")]
pub struct Ray {
    /// The space that it lies in. It meets the solids of every space that it passes through.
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
    /// An entity that it passes through, such as the one that casts it. A ray from outside a ship passes through
    /// what is aboard it too.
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

/// Picks out some entities.
type Filter<'a> = &'a dyn Fn(&Entity) -> bool;

/// The stores that a cast reads. It changes only the spatial index, which it brings up to date.
pub(crate) struct Caster<'a> {
    pub globals: &'a Globals,
    pub entities: &'a mut Entities,
    pub frozen: &'a FrozenEntities,
    pub levels: &'a Levels,
}

impl Caster<'_> {
    pub fn cast_ray(&mut self, ray: Ray) -> Result<Option<Hit>, QueryError> {
        self.cast_ray_past(ray, &|_| false)
    }

    /// Casts a ray that also `passes` through some entities.
    pub fn cast_ray_past(&mut self, ray: Ray, passes: Filter<'_>) -> Result<Option<Hit>, QueryError> {
        self.cast(None, DQuat::IDENTITY, ray, passes)
    }

    pub fn cast_shape(&mut self, shape: &Shape, rotation: DQuat, ray: Ray) -> Result<Option<Hit>, QueryError> {
        self.cast_shape_past(shape, rotation, ray, &|_| false)
    }

    /// Casts a shape that also `passes` through some entities.
    pub fn cast_shape_past(
        &mut self,
        shape: &Shape,
        rotation: DQuat,
        ray: Ray,
        passes: Filter<'_>,
    ) -> Result<Option<Hit>, QueryError> {
        shape.validate().map_err(WorldError::from)?;
        WorldError::unless(rotation.is_normalized(), "a rotation must be a quaternion of length 1, as x, y, z, w")?;
        self.cast(Some(&CollisionShape::of_shape(shape).map_err(WorldError::Invalid)?), rotation, ray, passes)
    }

    fn cast(
        &mut self,
        solid: Option<&CollisionShape>,
        rotation: DQuat,
        ray: Ray,
        passes: Filter<'_>,
    ) -> Result<Option<Hit>, QueryError> {
        self.globals.spaces.resolve(&ray.space.into())?;
        check_point("the ray's origin", ray.origin)?;
        if !(0.0..=MAX_REACH).contains(&ray.reach) {
            return Err(WorldError::Invalid(format!("a ray's reach must be from 0 to {MAX_REACH:e} m")).into());
        }
        let direction = ray.direction.try_normalize();
        let direction =
            direction.ok_or_else(|| WorldError::Invalid("a ray's direction must be finite and not zero".into()))?;
        let spaces = &self.globals.spaces;
        // A sealed hull isn't solid to what starts inside it.
        let starts_inside = |hull: &EntityId| {
            self.entities.live_entity(*hull).is_some_and(|LiveEntity { entity, solid: shell, .. }| {
                let start = Probe { solid, from: Pose { position: ray.origin, rotation }, direction, reach: 0.0 };
                let start = start.converted(&spaces.relate(ray.space, entity.space));
                shell.as_ref().is_some_and(|shell| start.cast(shell, entity.pose()).is_some())
            })
        };
        let hulls = frames::ignored(spaces, self.entities, ray.space, None).filter(starts_inside);
        let ignored = Vec::from_iter(hulls.chain(ray.ignore));
        let ignored = |entity: &Entity| ignored.contains(&entity.id) || passes(entity);
        let mut probe = Probe { solid, from: Pose { position: ray.origin, rotation }, direction, reach: ray.reach };
        let mut first = self.cast_in_space(&ray, &probe, &ignored)?;

        probe.reach = first.map_or(ray.reach, |hit| hit.distance);
        let is_outside = |hull| spaces.hulls_around(ray.space).all(|around| around != hull);
        let skipped_ship = ray.ignore.filter(|&hull| is_outside(hull)).and_then(|hull| spaces.attached_to(hull));
        for space in spaces
            .is_divided()
            .then(|| spaces.proximity().around(spaces, ray.space, probe.extent()))
            .into_iter()
            .flatten()
        {
            if skipped_ship.is_some_and(|ship| spaces.is_within(space, ship)) {
                continue;
            }
            let (there, back) = (probe.converted(&spaces.relate(ray.space, space)), spaces.relate(space, ray.space));
            let ray = Ray { space, room: None, origin: there.from.position, reach: there.reach, ..ray };
            if let Some(hit) =
                self.cast_in_space(&ray, &there, &ignored)?.filter(|hit| first.is_none() || hit.distance < probe.reach)
            {
                first = Some(Hit { point: back.position(hit.point), normal: back.direction(hit.normal), ..hit });
                probe.reach = hit.distance;
            }
        }
        Ok(first)
    }

    /// The first hit among the solids of the ray's own space.
    fn cast_in_space(&mut self, ray: &Ray, probe: &Probe<'_>, ignored: Filter<'_>) -> Result<Option<Hit>, QueryError> {
        let segments = self.segments(ray, probe.direction);
        let ends = segments.iter().skip(1).map(|&(start, _)| start).chain([ray.reach]);
        for (&(start, layers), end) in segments.iter().zip(ends) {
            if let Some(hit) = self.cast_segment(ray, &probe.between(start, end), layers, ignored)? {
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

    fn cast_segment(
        &mut self,
        ray: &Ray,
        probe: &Probe<'_>,
        room: RoomLayers,
        ignored: Filter<'_>,
    ) -> Result<Option<Hit>, QueryError> {
        let meets = |other_room, layers| room.meet(other_room) && ray.layers.intersects(layers);
        let is_target =
            |it: &Entity| meets(it.room_layers(), it.filter()[0]) && !it.kind.blueprint.sensor && !ignored(it);
        let has_statics =
            self.globals.spaces[ray.space].contents.is_some_and(|contents| probe.enters(contents.extent).is_some());

        let meets_ground = has_statics && meets(RoomLayers::OUTDOORS, LayerMask::DEFAULT);
        let ground = meets_ground.then(|| self.frozen.procgen(ray.space).cast_on_ground(probe)).transpose()?.flatten();
        let mut hits = Vec::from_iter(ground.map(|hit| (EntityId::NONE, hit)));
        let live = self.entities.solids_along(ray.space, probe).filter(|live| is_target(&live.entity));
        hits.extend(
            live.filter_map(|live| Some((live.entity.id, probe.cast(live.solid.as_ref()?, live.entity.pose())?))),
        );
        if has_statics {
            let reach = hits.iter().map(|(_, hit)| hit.distance).fold(probe.reach, f64::min);
            self.frozen.for_each_solid_along(ray.space, &Probe { reach, ..*probe }, |entity| {
                let hit = probe.cast(&is_target(entity).then(|| entity.solid())??, entity.pose())?;
                hits.push((entity.id, hit));
                Some(hit.distance)
            })?;
        }
        let first =
            hits.into_iter().min_by(|(a, at_a), (b, at_b)| at_a.distance.total_cmp(&at_b.distance).then(a.cmp(b)));
        Ok(first.map(|(entity, CastHit { distance, point, normal })| Hit { entity, distance, point, normal }))
    }

    /// The solid entities of every space whose bounding boxes overlap `area` of `space`, in order of id.
    pub fn solids_in(&mut self, space: SpaceId, area: Extent) -> Result<Vec<EntityId>, Halt> {
        let (spaces, mut found) = (&self.globals.spaces, Vec::new());
        let area = area.intersection(Extent::around(DVec3::ZERO, FARTHEST));
        if area.is_empty() || spaces.get(space).is_none() {
            return Ok(found);
        }
        for other in spaces.proximity().around(spaces, space, area).into_iter().chain([space]) {
            let to_other = Pose::of_space(&spaces.relate(space, other));
            let there = if other == space { area } else { to_other.place(area) };
            let overlaps =
                |it: &Entity| other == space || to_other.relative(it.pose()).place(it.local_extent()).overlaps(area);
            let live = self.entities.solids_in(other, there);
            found.extend(live.into_iter().filter(|&id| self.entities.get(id).is_some_and(overlaps)));
            self.frozen.for_each_solid(other, there, |entity| found.extend(overlaps(entity).then_some(entity.id)))?;
        }
        found.sort_unstable();
        Ok(found)
    }
}
