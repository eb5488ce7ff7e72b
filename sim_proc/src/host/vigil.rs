//! Telling whoever runs a world that nothing in it can move, for want of an observer.

use std::time::{Duration, Instant};

use crate::world::World;

/// How long a window or a client gets to join.
const PATIENCE: Duration = Duration::from_secs(10);

/// Warns once of a world that has ticked without ever having had an observer.
#[derive(Default)]
pub enum Vigil {
    #[default]
    BeforeFirstTick,
    Unobserved {
        since: Instant,
    },
    Over,
}

impl Vigil {
    pub fn ticked(&mut self, world: &World, now: Instant) {
        match *self {
            Self::Over => {}
            _ if world.settings().live_radius.is_none() || world.observers().next().is_some() => *self = Self::Over,
            Self::BeforeFirstTick => *self = Self::Unobserved { since: now },
            Self::Unobserved { since } if now - since >= PATIENCE => self.end(),
            Self::Unobserved { .. } => {}
        }
    }

    /// Waits no longer.
    pub fn end(&mut self) {
        if let Self::Unobserved { .. } = std::mem::replace(self, Self::Over) {
            tracing::warn!(
                "every cell is frozen, as the scene has a `live_radius` and no observer. Give an entity \
                 `observer = true`, join as a player, or leave `live_radius` out"
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Scene;
    use crate::world::{GameKind, Simulation};

    #[test]
    fn a_world_that_runs_on_unobserved_is_not_waited_for_to_its_end() {
        let scene = Scene::parse("world.live_radius = 50").unwrap();
        let simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap();
        let (mut vigil, started) = (Vigil::default(), Instant::now());
        for (seconds, is_over) in [(0, false), (9, false), (10, true)] {
            vigil.ticked(simulation.world(), started + Duration::from_secs(seconds));
            assert_eq!(matches!(vigil, Vigil::Over), is_over, "after {seconds} s");
        }
    }
}
