//! Where each player, and everyone else, looks from.

use farfield_shm::coords::{LookAt, SpaceId, rotation_from_ypr, yaw_pitch_of};
use farfield_shm::wire::{EntityId, PlayerId, RoomId};
use glam::{DQuat, DVec3};

use crate::content::Shape;
use crate::physics::{Pose, arc};
use crate::state::{Camera, Entities, Entity, Joints, WorldConfig, up_against};
use crate::systems::casts::{Caster, Ray};
use crate::systems::{entity_lookup, rooms, vehicles};

/// How far up from an entity's origin to its top its eyes are.
const EYE_LEVEL: f64 = 0.85;
/// Metres that a chase camera keeps from walls.
const CLEARANCE: f64 = 0.2;
/// How many of its radii a chase camera stays behind a vehicle, and the fewest metres that it stays clear of it.
const VEHICLE_CHASE: [f64; 2] = [2.2, 5.0];

/// A camera's pose and settings for this tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Viewpoint {
    pub space: SpaceId,
    pub pose: Pose,
    /// Metres to what it shows.
    pub focus: f64,
    /// Whether the world moves it, or only says where it starts.
    pub is_driven: bool,
    pub follows: EntityId,
    pub hides: EntityId,
    pub discontinuity: u16,
}

/// The stores that placing a camera reads. A chase camera casts a shape, which updates the spatial index.
pub(crate) struct CameraRig<'a> {
    pub config: &'a WorldConfig,
    pub scene: Caster<'a>,
}

impl CameraRig<'_> {
    /// The room that a camera is in. One that follows an entity is found by way of that entity's room.
    pub fn room_of(&self, viewpoint: &Viewpoint) -> RoomId {
        let (levels, flips, eye) = (self.scene.levels, self.scene.globals.flips, viewpoint.pose.position);
        let named = || levels.find(self.config.camera.room.as_deref()?).ok();
        let near = self.entity(viewpoint.follows).map(|entity| rooms::reached_from(levels, flips, entity, eye));
        levels.locate(flips, viewpoint.space, eye, near.or_else(named).unwrap_or_default())
    }

    fn entity(&self, id: EntityId) -> Option<&Entity> {
        entity_lookup::by_id(self.scene.entities, self.scene.frozen, id)
    }

    /// The rotation from +Y to the local up direction.
    fn level_at(&self, space: SpaceId, position: DVec3) -> DQuat {
        up_against(self.scene.globals.spaces.field(space).pull(position, DVec3::ZERO))
            .map_or(DQuat::IDENTITY, |up| arc(DVec3::Y, up))
    }

    /// The scene's camera.
    pub(crate) fn scene_viewpoint(&self) -> Viewpoint {
        let camera = &self.config.camera;
        let rotation = rotation_from_ypr(camera.yaw.to_radians(), camera.pitch.to_radians(), 0.0);
        let space = self.scene.globals.spaces.resolve(&camera.space).unwrap_or_default();
        // Near a planet it looks the same way, but is rolled until the horizon is level.
        let planet = self.scene.frozen.procgen(space).land.as_ref().and_then(|land| land.shape.planet());
        let is_near = planet.is_some_and(|planet| camera.position.length() < 2.0 * planet.planet().radius);
        let view = LookAt {
            eye: DVec3::ZERO,
            target: rotation * DVec3::NEG_Z,
            up: planet.map_or(DVec3::Y, |it| it.planet().ellipsoid().height_and_up(camera.position).1),
        };
        let rotation = view.rotation().filter(|_| is_near).unwrap_or(rotation);
        let start = Viewpoint {
            space,
            pose: Pose { position: camera.position, rotation },
            focus: camera.focus,
            ..Viewpoint::default()
        };
        let carrier = self.config.camera_mount.zip(camera.mount);
        if let Some(carried) = carrier.and_then(|((id, _), view)| self.carried_viewpoint(id, view)) {
            return Viewpoint { focus: camera.focus, ..carried };
        }
        let mount = self.config.camera_mount.and_then(|(id, offset)| Some((self.entity(id)?, offset)));
        mount.map_or(start, |(entity, offset)| {
            // It keeps to the axes of the space that it began in, so a transfer doesn't swing it round.
            let axes = self.scene.globals.spaces.relate(start.space, entity.space).rotation;
            Viewpoint {
                space: entity.space,
                pose: Pose { position: entity.position() + axes * offset, rotation: axes * rotation },
                is_driven: true,
                follows: entity.id,
                discontinuity: entity.discontinuity,
                ..start
            }
        })
    }

    /// A camera in an entity's model space.
    fn carried_viewpoint(&self, id: EntityId, view: LookAt) -> Option<Viewpoint> {
        let entity = self.entity(id)?;
        let (position, rotation) = view.carried(entity.position(), entity.pose().rotation)?;
        Some(Viewpoint {
            space: entity.space,
            pose: Pose { position, rotation },
            focus: view.eye.distance(view.target),
            is_driven: true,
            follows: id,
            discontinuity: entity.discontinuity,
            ..Viewpoint::default()
        })
    }

    /// A player's camera, unless it is the scene's.
    pub(crate) fn viewpoint(&mut self, id: PlayerId) -> Option<Viewpoint> {
        let player = self.scene.globals.players.get(&id)?;
        let (camera, [gaze, up]) = (player.camera, player.own_directions());
        let own = player.entity.and_then(|id| self.entity(id)).map(|entity| entity.space);
        let space = own.unwrap_or_else(|| self.scene_viewpoint().space);
        let driven = Viewpoint { space, is_driven: true, discontinuity: player.camera_cuts, ..Viewpoint::default() };
        if let Camera::Placed { eye, target } = camera {
            let space = self.scene.globals.spaces.shown(space);
            let level = self.level_at(space, eye);
            let (yaw, pitch) = yaw_pitch_of(level.inverse() * (target - eye));
            let pose = Pose { position: eye, rotation: level * rotation_from_ypr(yaw, pitch, 0.0) };
            return Some(Viewpoint { space, pose, focus: eye.distance(target), ..driven });
        }
        if let Camera::Mounted { entity, view } = camera {
            let carried = self.carried_viewpoint(entity, view)?;
            return Some(Viewpoint {
                discontinuity: player.camera_cuts.wrapping_add(carried.discontinuity),
                ..carried
            });
        }
        let entity = self.entity(player.entity?)?;
        let at_eyes = Viewpoint {
            pose: Pose {
                position: eye_of(entity, up),
                rotation: player.horizon.rotation * rotation_from_ypr(player.yaw, player.pitch, 0.0),
            },
            focus: 4.0 * entity.radius().max(CLEARANCE),
            follows: entity.id,
            discontinuity: player.camera_cuts.wrapping_add(entity.discontinuity),
            ..driven
        };
        match camera {
            Camera::FirstPerson if seated_eye(entity).is_some() => Some(at_eyes),
            Camera::FirstPerson => Some(Viewpoint { hides: entity.id, ..at_eyes }),
            Camera::Chase { distance } => {
                // Looking over the head keeps the entity out of the line of sight.
                let (radius, pivot) = (entity.radius(), top_of(entity, up));
                let rise = radius.min(distance / if entity.kind.blueprint.has_seat() { 20.0 } else { 8.0 });
                let back = -gaze * distance + at_eyes.pose.rotation * DVec3::Y * rise;
                let ray = Ray::new(pivot, back, back.length()).in_space(space).ignoring(entity.id);
                let layout = vehicles::layout_of(self.scene.entities, &self.scene.globals.joints, at_eyes.follows);
                let (lens, is_own) = (Shape::Sphere(CLEARANCE), |entity: &Entity| layout.has(entity.id));
                let wall = self.scene.cast_shape_past(&lens, DQuat::IDENTITY, ray, &is_own).ok().flatten();
                let back = wall.map_or(back, |wall| back.normalize() * wall.distance);
                let hides = if back.length() < radius { at_eyes.follows } else { EntityId::NONE };
                Some(Viewpoint { pose: Pose { position: pivot + back, ..at_eyes.pose }, hides, ..at_eyes })
            }
            Camera::Scene | Camera::Placed { .. } | Camera::Mounted { .. } => None,
        }
    }
}

/// A chase camera that suits a person, or the whole of a vehicle.
pub(super) fn chase_camera(entities: &Entities, joints: &Joints, entity: &Entity) -> Camera {
    if !entity.kind.blueprint.has_seat() {
        return Camera::CHASE;
    }
    let layout = vehicles::layout_of(entities, joints, entity.id);
    let members = layout.members.iter().filter_map(|&(id, _)| entities.get(id));
    let radius = members.map(|it| it.position().distance(entity.position()) + it.radius()).fold(0.0, f64::max);
    Camera::Chase { distance: (VEHICLE_CHASE[0] * radius).max(radius + VEHICLE_CHASE[1]) }
}

pub(crate) fn eye_of(entity: &Entity, up: DVec3) -> DVec3 {
    seated_eye(entity).unwrap_or_else(|| top_of(entity, up))
}

fn seated_eye(entity: &Entity) -> Option<DVec3> {
    Some(entity.pose().to_space(entity.equipment()?.seat?.position?))
}

fn top_of(entity: &Entity, up: DVec3) -> DVec3 {
    entity.position() + up * (entity.kind.bounds.max.y * entity.scale.y * EYE_LEVEL)
}
