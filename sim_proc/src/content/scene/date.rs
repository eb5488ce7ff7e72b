//! What a scene's date does to its spaces.

use glam::DVec3;

use super::description::Scene;
use crate::content::{EARTH_SPIN, Planet, sidereal_turn};

impl Scene {
    /// Takes the date from the first element set if there is none, and turns each Earth to it. The root's turn is implied.
    /// An Earth spins with or without a date, since only then is its gravity vertical.
    pub(in crate::content) fn apply_date(&mut self) {
        self.settings.date = self.settings.date.or(self.spaces.iter().find_map(|space| Some(space.tle?.epoch())));
        for space in self.spaces.iter_mut().filter(|space| space.planet.as_ref().is_some_and(Planet::is_earth)) {
            if let Some(date) = self.settings.date {
                space.rotation = (space.rotation * sidereal_turn(date)).normalize();
            }
            if space.spin == DVec3::ZERO {
                space.spin = EARTH_SPIN;
            }
        }
    }
}
