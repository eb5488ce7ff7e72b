//! One player.

use farfield_shm::coords::{SpaceId, forward};
use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DQuat, DVec3};

use super::{Camera, Input};
use crate::content::Spawn;
use crate::state::components::Values;
use crate::state::game_data::GameData;

/// Someone who has joined the world. They are saved with it, and outlast their connection.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Player {
    pub(crate) id: PlayerId,
    pub(crate) name: String,
    pub(crate) connected: bool,
    pub(crate) input: Input,
    pub(crate) entity: Option<EntityId>,
    /// An unseen observer that follows the view of a player who has no entity.
    pub(crate) view_observer: Option<EntityId>,
    pub(crate) camera: Camera,
    /// Counts the jumps of their camera, and wraps.
    pub(crate) camera_cuts: u16,
    /// In radians.
    pub(crate) yaw: f64,
    /// In radians.
    pub(crate) pitch: f64,
    /// What their yaw and pitch are measured from.
    pub(crate) horizon: Horizon,
    /// The character that they left to take a seat.
    pub(crate) stowed_character: Option<Box<StowedCharacter>>,
    /// Whether they have turned off the help that a vehicle gives.
    pub(crate) is_flying_manually: bool,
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
        self.horizon.shown() * forward(self.yaw, self.pitch)
    }

    /// The unit direction that is up for them, along the same axes. It is against their weight.
    pub fn up(&self) -> DVec3 {
        self.horizon.shown() * DVec3::Y
    }

    /// Their [gaze](Self::gaze) and their [up](Self::up), along the axes of the space that their entity is really in.
    pub(crate) fn own_directions(&self) -> [DVec3; 2] {
        [forward(self.yaw, self.pitch), DVec3::Y].map(|direction| self.horizon.rotation * direction)
    }

    /// The level directions ahead of them and to their right.
    pub(crate) fn heading(&self) -> [DVec3; 2] {
        let ahead = forward(self.yaw, 0.0);
        [ahead, ahead.cross(DVec3::Y)].map(|direction| self.horizon.rotation * direction)
    }

    /// Whether they have nothing in the world and hold no key, so that only a game could notice them.
    pub(crate) fn is_bystander(&self) -> bool {
        self.observer().is_none() && self.input.is_idle()
    }

    pub(crate) fn observer(&self) -> Option<EntityId> {
        self.entity.or(self.view_observer)
    }

    pub(crate) fn forget(&mut self, removed: EntityId) {
        self.entity.take_if(|id| *id == removed);
        self.view_observer.take_if(|id| *id == removed);
    }

    /// Keeps their gaze as it is in the world, when their entity passes into a space with other axes.
    pub(crate) fn reorient(&mut self, rotation: DQuat, is_hidden: bool) {
        (self.horizon.rotation, self.horizon.shows_declared) = (rotation * self.horizon.rotation, is_hidden);
    }

    pub(crate) fn end_tick(&mut self) {
        self.input.end_tick();
    }
}

/// A rotation that takes +Y to a player's up. It follows them round a planet, and keeps its bearing across spaces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Horizon {
    /// The declared space that the player is in. Unlike an automatic space, it lasts.
    pub space: SpaceId,
    /// The rotation along the axes of that space.
    pub declared: DQuat,
    /// The rotation along the axes of the space that their entity is in.
    pub rotation: DQuat,
    /// Whether games are shown the declared space in place of that one.
    pub shows_declared: bool,
}

impl Horizon {
    fn shown(&self) -> DQuat {
        if self.shows_declared { self.declared } else { self.rotation }
    }
}

/// The character of a player who is in a seat. It is out of the world until they step out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StowedCharacter {
    pub spawn: Spawn,
    pub data: Option<GameData>,
    pub values: Option<Values>,
    pub camera: Camera,
}
