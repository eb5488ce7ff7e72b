//! What games and commands can do to a [`World`], by topic.

mod casts;
mod display;
mod entities;
mod joints;
mod motion;
mod properties;
mod teleport;

use farfield_shm::wire::control::{Controls, Counts};
use glam::DVec3;

pub use casts::{Hit, Ray};
pub use joints::JointView;

use super::{Event, Random, World, WorldError};
use crate::content::{Library, Settings};
use crate::limits::MAX_COORDINATE;

impl World {
    /// How many ticks have been simulated.
    pub fn tick_count(&self) -> u64 {
        self.state.tick
    }

    /// Simulated seconds in a tick.
    pub fn tick_seconds(&self) -> f64 {
        self.settings().tick_rate.recip()
    }

    /// The scene's `[world]` table.
    pub fn settings(&self) -> &Settings {
        &self.stage.settings
    }

    /// The seed that the world began with.
    pub fn seed(&self) -> u64 {
        self.stage.seed
    }

    /// The game's buttons and axes.
    pub fn controls(&self) -> &Controls {
        &self.controls
    }

    /// The blobs of its models.
    #[doc(hidden)]
    pub fn library(&self) -> &Library {
        &self.kinds.library
    }

    /// The world's random numbers.
    pub fn random(&mut self) -> &mut Random {
        &mut self.state.random
    }

    /// What has happened since the game last ticked, in a fixed order.
    pub fn events(&self) -> &[Event] {
        &self.state.events
    }

    /// How many entities there are.
    pub fn counts(&self) -> Counts {
        let (live, frozen) = (self.live.len() as u64, self.frozen.entities());
        let coasting = self.live.coasting().len() as u64;
        Counts {
            entities: live + frozen,
            live: live - coasting,
            frozen,
            coasting,
            set_aside: self.live.set_aside() + self.frozen.set_aside(),
            ..Counts::default()
        }
    }

    /// How many contacts the solver has left out, because a body had more than its limit.
    pub fn contacts_left_out(&self) -> u64 {
        self.regions.left_out
    }

    /// How many groups of bodies are stepped apart.
    #[doc(hidden)]
    pub fn region_count(&self) -> usize {
        self.regions.len()
    }
}

/// Refuses a vector that isn't finite, or has a component past `limit`.
pub(super) fn check_vector(what: &str, vector: DVec3, limit: f64) -> Result<(), WorldError> {
    if vector.is_finite() && vector.abs().max_element() <= limit {
        return Ok(());
    }
    Err(WorldError::Invalid(format!("{what} is {vector}; each component must be finite and at most {limit:e} in size")))
}

pub(super) fn check_point(what: &str, point: DVec3) -> Result<(), WorldError> {
    check_vector(what, point, MAX_COORDINATE)
}
