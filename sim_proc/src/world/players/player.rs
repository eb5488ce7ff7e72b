//! One player.

use farfield_shm::coords::forward;
use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::boarding::Ashore;
use super::horizon::Horizon;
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
    /// What their yaw and pitch are measured from.
    pub(super) horizon: Horizon,
    /// The character that they left to board a craft.
    pub(super) ashore: Option<Box<Ashore>>,
    /// Whether they have turned off the help that a craft gives.
    pub(super) flies_by_hand: bool,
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

    /// The unit direction that they look in, which the axes `look_x` and `look_y` turn. It is along the
    /// axes of their entity's space.
    pub fn gaze(&self) -> DVec3 {
        self.horizon.rotation * forward(self.yaw, self.pitch)
    }

    /// The unit direction that is up for them, along the same axes. It follows what they weigh.
    pub fn up(&self) -> DVec3 {
        self.horizon.rotation * DVec3::Y
    }

    /// The level directions ahead of them and to their right.
    pub(super) fn heading(&self) -> [DVec3; 2] {
        let ahead = forward(self.yaw, 0.0);
        [ahead, ahead.cross(DVec3::Y)].map(|direction| self.horizon.rotation * direction)
    }

    /// Whether they have nothing in the world and hold no key, so that only a game could notice them.
    pub(in crate::world) fn is_bystander(&self) -> bool {
        self.observer().is_none() && self.input.is_idle()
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
        self.horizon.rotation = rotation * self.horizon.rotation;
    }

    pub(in crate::world) fn end_tick(&mut self) {
        self.input.end_tick();
    }
}
