//! The sky that a scene gets for what its `[world]` table leaves unsaid.

use farfield_shm::wire::Environment;
use glam::Vec3;

use super::Scene;
use crate::content::source::Value;

/// Enough light to make out the night side of things in space.
const STARLIGHT: Vec3 = Vec3::new(0.018, 0.02, 0.026);

impl Scene {
    /// Air needs a sun to light it, and gives way to a scene's own colours or bare stars.
    pub(super) fn choose_sky(&mut self, world: Option<Value<'_>>) {
        let is_set = |key| world.is_some_and(|world| world.get(key).is_some());
        let is_sunny = self.settings.sun.is_some() || self.placements.iter().any(|one| one.spawn.blueprint.is_sun());
        let has_planets =
            self.planet.is_some() || self.spaces.iter().any(|space| space.planet.is_some() || space.gm > 0.0);
        let is_in_space = has_planets || self.settings.gm > 0.0;
        let settings = &mut self.settings;
        if !is_set("atmosphere")
            && (!is_sunny || is_in_space || is_set("environment") || (is_set("stars") && settings.stars > 0.0))
        {
            settings.atmosphere = None;
        }
        match &mut settings.atmosphere {
            Some(air) => air.level = air.level.or(self.terrain.as_ref().map(|terrain| terrain.position.y)),
            None if !is_set("stars") && !is_in_space => settings.stars = 0.0,
            None if settings.stars > 0.0 && !is_set("environment") => {
                settings.environment = Environment { sky: STARLIGHT, horizon: STARLIGHT, ground: STARLIGHT };
            }
            None => {}
        }
    }
}
