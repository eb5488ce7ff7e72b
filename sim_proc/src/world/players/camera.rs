//! Where each player, and everyone else, looks from.

use farfield_shm::coords::{LookAt, SpaceId, rotation_from_ypr, yaw_pitch_of};
use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::content::Shape;
use crate::limits::MAX_REACH;
use crate::physics::{Pose, arc};
use crate::world::api::check_point;
use crate::world::{Entity, Ray, World, WorldError};

/// How far up from an entity's origin to its top its eyes are.
const EYE_LEVEL: f64 = 0.85;
/// Metres that a chase camera keeps from walls.
const CLEARANCE: f64 = 0.2;
/// How many of its radii a chase camera stays behind a craft.
const CRAFT_CHASE: f64 = 2.2;

/// How a player sees the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Camera {
    /// As the scene's `[camera]` table says.
    #[default]
    Scene,
    /// From the eyes of their entity, along their gaze.
    FirstPerson,
    /// From behind their entity, along their gaze. It comes closer when a wall is in the way.
    Chase {
        /// In metres.
        distance: f64,
    },
    /// From where the game says, in the space of their entity or else of the scene's camera.
    Placed {
        /// Where it is.
        eye: DVec3,
        /// What it looks at.
        target: DVec3,
    },
    /// From a place on an entity, turning and rolling with it: a cockpit, or a rigid chase camera.
    /// While that entity is not live, the scene's camera stands in.
    Mounted {
        /// What carries it.
        entity: EntityId,
        /// In the entity's model space.
        view: LookAt,
    },
}

impl Camera {
    /// A chase camera that suits a person.
    pub const CHASE: Self = Self::Chase { distance: 5.0 };

    /// A chase camera that suits a person, or the whole of a craft.
    pub(super) fn behind(entity: &Entity) -> Self {
        entity.kind.blueprint.craft.map_or(Self::CHASE, |_| Self::Chase { distance: CRAFT_CHASE * entity.radius() })
    }

    pub(in crate::world) fn check(self) -> Result<(), WorldError> {
        match self {
            Self::Scene | Self::FirstPerson => Ok(()),
            Self::Chase { distance } => WorldError::unless(
                distance > 0.0 && distance <= MAX_REACH,
                format!("a chase camera's distance must be positive, and at most {MAX_REACH:e} m"),
            ),
            Self::Placed { eye, target } => check_point("the camera's eye", eye).and(check_point("its target", target)),
            Self::Mounted { view, .. } => {
                Self::Placed { eye: view.eye, target: view.target }.check()?;
                let rule =
                    "a mounted camera's target must be away from its eye, and its up across the line between them";
                WorldError::unless(view.rotation().is_some(), rule)
            }
        }
    }
}

/// A camera, worked out for this tick.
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

impl World {
    /// Where a player's eyes are, if they have an entity. Aim from here along their
    /// [gaze](super::Player::gaze).
    pub fn eye(&self, player: PlayerId) -> Option<DVec3> {
        let player = self.player(player)?;
        Some(eye_of(self.entity(player.entity?)?.entity, player.up()))
    }

    /// Takes +Y to the up at a place.
    fn level_at(&self, space: SpaceId, position: DVec3) -> DQuat {
        super::up_against(self.state.spaces.field(space).pull(position, DVec3::ZERO))
            .map_or(DQuat::IDENTITY, |up| arc(DVec3::Y, up))
    }

    /// The scene's camera.
    pub(crate) fn scene_viewpoint(&self) -> Viewpoint {
        let camera = &self.stage.camera;
        let rotation = rotation_from_ypr(camera.yaw.to_radians(), camera.pitch.to_radians(), 0.0);
        let space = self.resolve(&camera.space).unwrap_or_default();
        // Near a planet it looks the same way, but is rolled until the horizon is level.
        let globe = self.frozen.sources(space).land.as_ref().and_then(|land| land.shape.globe());
        let is_near = globe.is_some_and(|globe| camera.position.length() < 2.0 * globe.planet().radius);
        let view = LookAt { eye: DVec3::ZERO, target: rotation * DVec3::NEG_Z, up: camera.position };
        let rotation = view.rotation().filter(|_| is_near).unwrap_or(rotation);
        let start = Viewpoint {
            space,
            pose: Pose { position: camera.position, rotation },
            focus: camera.focus,
            ..Viewpoint::default()
        };
        let carrier = self.stage.camera_mount.zip(camera.mount);
        if let Some(carried) = carrier.and_then(|((id, _), view)| self.carried_viewpoint(id, view)) {
            return Viewpoint { focus: camera.focus, ..carried };
        }
        let mount = self.stage.camera_mount.and_then(|(id, offset)| Some((self.entity(id)?.entity, offset)));
        mount.map_or(start, |(entity, offset)| {
            // It keeps to the axes of the space that it began in, so a transfer doesn't swing it round.
            let axes = self.state.spaces.relate(start.space, entity.space).rotation;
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
        let entity = self.entity(id)?.entity;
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
        let player = self.player(id)?;
        let (camera, gaze) = (player.camera, player.gaze());
        let own = player.entity.and_then(|id| self.entity(id)).map(|entity| entity.space());
        let space = own.unwrap_or_else(|| self.scene_viewpoint().space);
        let driven = Viewpoint { space, is_driven: true, discontinuity: player.cuts, ..Viewpoint::default() };
        if let Camera::Placed { eye, target } = camera {
            let level = self.level_at(space, eye);
            let (yaw, pitch) = yaw_pitch_of(level.inverse() * (target - eye));
            let pose = Pose { position: eye, rotation: level * rotation_from_ypr(yaw, pitch, 0.0) };
            return Some(Viewpoint { pose, focus: eye.distance(target), ..driven });
        }
        if let Camera::Mounted { entity, view } = camera {
            let carried = self.carried_viewpoint(entity, view)?;
            return Some(Viewpoint { discontinuity: player.cuts.wrapping_add(carried.discontinuity), ..carried });
        }
        let entity = self.entity(player.entity?)?.entity;
        let at_eyes = Viewpoint {
            pose: Pose {
                position: eye_of(entity, player.up()),
                rotation: player.horizon.rotation * rotation_from_ypr(player.yaw, player.pitch, 0.0),
            },
            focus: 4.0 * entity.radius().max(CLEARANCE),
            follows: entity.id,
            discontinuity: player.cuts.wrapping_add(entity.discontinuity),
            ..driven
        };
        match camera {
            Camera::FirstPerson => Some(Viewpoint { hides: entity.id, ..at_eyes }),
            Camera::Chase { distance } => {
                // Looking over the head keeps the entity out of the line of sight.
                let (radius, pivot) = (entity.radius(), at_eyes.pose.position);
                let back = -gaze * distance + at_eyes.pose.rotation * DVec3::Y * radius.min(distance / 8.0);
                let ray = Ray::new(pivot, back, back.length()).in_space(space).ignoring(entity.id);
                let wall = self.cast_shape(&Shape::Sphere(CLEARANCE), DQuat::IDENTITY, ray).ok().flatten();
                let back = wall.map_or(back, |wall| back.normalize() * wall.distance);
                let hides = if back.length() < radius { at_eyes.follows } else { EntityId::NONE };
                Some(Viewpoint { pose: Pose { position: pivot + back, ..at_eyes.pose }, hides, ..at_eyes })
            }
            Camera::Scene | Camera::Placed { .. } | Camera::Mounted { .. } => None,
        }
    }
}

fn eye_of(entity: &Entity, up: DVec3) -> DVec3 {
    entity.position() + up * (entity.kind.bounds.max.y * entity.stretch.y * EYE_LEVEL)
}
