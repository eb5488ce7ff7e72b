//! Finds the bodies that lie at rest in the way of a moving space, and are frozen or about to be passed by the warp.

use std::collections::BTreeSet;

use glam::DVec3;

use super::Activator;
use crate::content::Extent;
use crate::state::{BodyClass, Entity, Halt, Trajectory};

impl Activator<'_> {
    /// Thaws and wakes them. Only where there is no gravity can anything be at rest in the open.
    pub fn wake_overtaken(&mut self) -> Result<(), Halt> {
        let (spaces, settings, mut found) = (&self.globals.spaces, &self.config.settings, BTreeSet::new());
        let clock = spaces.clock();
        if clock.warp == 1.0 && settings.live_radius.is_none() {
            return Ok(());
        }
        let seconds = (clock.ticked(settings.tick_rate).now - clock.now).max(self.config.tick_seconds());
        for (space, node) in spaces.iter().filter(|(_, node)| node.trajectory.is_timed() && !node.is_automatic()) {
            let parent = &spaces[node.parent].config;
            if parent.gm > 0.0 || parent.gravity != DVec3::ZERO {
                continue;
            }
            let pull =
                if matches!(node.trajectory, Trajectory::NBody(_)) { spaces.n_body_pull(space).length() } else { 0.0 };
            let (origin, travel) =
                (node.placement.origin.metres(spaces.cell_size()), node.placement.velocity * seconds);
            let radius = node.contents.map_or(0.0, |it| it.radius).max(node.config.radius) + pull * seconds * seconds;
            let is_in_the_way = |entity: &Entity| {
                let apart = entity.position() - origin;
                let share = (apart.dot(travel) / travel.length_squared()).clamp(0.0, 1.0);
                entity.is_dynamic() && entity.radius() < node.config.radius && apart.distance(travel * share) < radius
            };
            let area = Extent::around(origin, radius).swept(travel);
            found.extend(
                self.frozen.bodies_in(node.parent, area, false)?.iter().filter(|it| is_in_the_way(it)).map(|it| it.id),
            );
            if clock.warp != 1.0 {
                let sleepers =
                    self.entities.solids_of_class(node.parent, area, BodyClass::Asleep).map(|live| &live.entity);
                found.extend(
                    sleepers.filter(|it| is_in_the_way(it) && !self.contacts.is_supported(it.id)).map(|it| it.id),
                );
            }
        }
        self.thaw_and_wake(&found)
    }
}
