//! The world's clock, settings, events and counts.

use farfield_shm::wire::control::{Controls, Counts};

use super::World;
use crate::content::random::Random;
use crate::content::{Library, Settings};
use crate::state::{ComponentType, Event};

impl World {
    /// How many ticks have been simulated.
    pub fn tick_count(&self) -> u64 {
        self.globals.tick
    }

    /// Simulated seconds in a tick.
    pub fn tick_seconds(&self) -> f64 {
        self.config.tick_seconds()
    }

    /// The scene's `[world]` table.
    pub fn settings(&self) -> &Settings {
        &self.config.settings
    }

    /// The seed that the world began with.
    pub fn seed(&self) -> u64 {
        self.config.seed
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
        &mut self.globals.random
    }

    /// What has happened since the game last ticked, in a fixed order.
    pub fn events(&self) -> &[Event] {
        &self.globals.events
    }

    /// How many entities there are.
    pub fn counts(&self) -> Counts {
        let (live, frozen) = (self.entities.len() as u64, self.frozen.entities());
        let coasting = self.entities.with(ComponentType::Orbit).len() as u64;
        Counts {
            entities: live + frozen,
            live: live - coasting,
            frozen,
            coasting,
            set_aside: self.entities.set_aside() + self.frozen.set_aside(),
            frozen_in_motion: self.globals.frozen_in_motion,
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
