//! Warns that nothing in a world can move, because it has no observer.

use std::time::{Duration, Instant};

use crate::world::World;

/// How long a window or a client has to join before the warning.
const GRACE_PERIOD: Duration = Duration::from_secs(10);

/// Warns once if a world with a `live_radius` ticks without ever having had an observer.
#[derive(Default)]
pub enum NoObserverWarning {
    #[default]
    BeforeFirstTick,
    Unobserved {
        since: Instant,
    },
    Done,
}

impl NoObserverWarning {
    pub fn ticked(&mut self, world: &World, now: Instant) {
        match *self {
            Self::Done => {}
            _ if world.settings().live_radius.is_none() || world.observers().next().is_some() => *self = Self::Done,
            Self::BeforeFirstTick => *self = Self::Unobserved { since: now },
            Self::Unobserved { since } if now - since >= GRACE_PERIOD => self.end(),
            Self::Unobserved { .. } => {}
        }
    }

    /// Ends the grace period, and warns now if there has been no observer.
    pub fn end(&mut self) {
        if let Self::Unobserved { .. } = std::mem::replace(self, Self::Done) {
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
    fn the_warning_comes_after_the_grace_period_without_waiting_for_the_run_to_end() {
        let scene = Scene::parse("world.live_radius = 50").unwrap();
        let simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap();
        let (mut warning, started) = (NoObserverWarning::default(), Instant::now());
        for (seconds, is_done) in [(0, false), (9, false), (10, true)] {
            warning.ticked(simulation.world(), started + Duration::from_secs(seconds));
            assert_eq!(matches!(warning, NoObserverWarning::Done), is_done, "after {seconds} s");
        }
    }
}
