//! One player.

use farfield_shm::coords::{forward, yaw_pitch_of};
use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{Camera, Input};

/// Someone who has joined the world. They are saved with it, and outlast their connection.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Player {
    pub(super) id: PlayerId,
    pub(super) name: String,
    pub(super) connected: bool,
    pub(super) input: Input,
    pub(super) entity: Option<EntityId>,
    /// An unseen observer that follows the view of a player who has no entity.
    pub(super) lookout: Option<EntityId>,
    pub(super) camera: Camera,
    /// Counts the jumps of their camera, and wraps.
    pub(super) cuts: u16,
    /// In radians.
    pub(super) yaw: f64,
    /// In radians.
    pub(super) pitch: f64,
}

impl Player {
    /// Their id, which follows from their name.
    pub fn id(&self) -> PlayerId {
        self.id
    }

    /// The name that they joined under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether they are here now.
    pub fn is_connected(&self) -> bool {
        self.connected
    }

    /// Their buttons and axes.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// Their own entity, around which the world stays live while they are connected.
    pub fn entity(&self) -> Option<EntityId> {
        self.entity
    }

    /// Their camera.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// The unit direction that they look in, which the axes `look_x` and `look_y` turn.
    pub fn gaze(&self) -> DVec3 {
        forward(self.yaw, self.pitch)
    }

    pub(in crate::world) fn observer(&self) -> Option<EntityId> {
        self.entity.or(self.lookout)
    }

    pub(in crate::world) fn forget(&mut self, removed: EntityId) {
        self.entity.take_if(|id| *id == removed);
        self.lookout.take_if(|id| *id == removed);
    }

    /// Keeps their gaze as it is in the world, when their entity passes into a space with other axes.
    pub(in crate::world) fn reorient(&mut self, rotation: DQuat) {
        (self.yaw, self.pitch) = yaw_pitch_of(rotation * self.gaze());
    }

    pub(in crate::world) fn end_tick(&mut self) {
        self.input.end_tick();
    }
}
