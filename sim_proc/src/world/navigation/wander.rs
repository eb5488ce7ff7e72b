//! Characters that stroll about by themselves.

use std::f64::consts::TAU;
use std::ops::Range;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::route::feet_of;
use super::tiles::Grid;
use super::{Agent, Route};
use crate::limits::MAX_PATH_METRES;
use crate::world::{Random, World};

/// Seconds between strolls. The next goal is chosen first, so its tiles are made in the meantime.
const REST: Range<f64> = 0.5..4.0;
/// How much longer than the straight line a stroll may be, and the tile sides that it may add to that.
const DETOUR: (f64, f64) = (1.5, 0.5);
/// The most tile sides from a wanderer to its next goal.
const MAX_STROLL_SIDES: f64 = 2.0;

/// The state of a wanderer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Roam {
    /// Where it first stood.
    home: DVec3,
    /// While it rests: where it will go, and in how many ticks.
    next: Option<(DVec3, u32)>,
}

impl World {
    /// One tick of a character that has no route.
    pub(super) fn wander(&mut self, id: EntityId, agent: Agent) {
        let Some((entity, walker)) = self.live.get(id).and_then(|entity| Some((entity, entity.walker.as_ref()?)))
        else {
            return;
        };
        let radius = entity.kind.blueprint.wander;
        if radius == 0.0 || walker.steering.velocity != DVec3::ZERO || agent.validate().is_err() {
            return;
        }
        let (feet, grid) = (feet_of(entity, agent), Grid::of(agent));
        let Roam { home, next } = walker.roam.unwrap_or(Roam { home: feet, next: None });
        let (next, route) = match next {
            None => (Some(self.choose_stroll((id, entity.space), grid, feet, home, radius)), None),
            Some((goal, 0)) => {
                let max_length = DETOUR.0 * feet.distance(goal) + DETOUR.1 * grid.side;
                (None, Some(Route::stroll(goal, max_length.min(MAX_PATH_METRES))))
            }
            Some((goal, ticks)) => (Some((goal, ticks - 1)), None),
        };
        self.live.edit(id, |entity, _| {
            let walker = entity.walker.get_or_insert_default();
            (walker.roam, walker.route) = (Some(Roam { home, next }), route);
        });
    }

    /// A goal within `radius` of `home`, and the ticks to rest first.
    fn choose_stroll(
        &mut self,
        (id, space): (EntityId, SpaceId),
        grid: Grid,
        feet: DVec3,
        home: DVec3,
        radius: f64,
    ) -> (DVec3, u32) {
        // Numbers of its own leave the game's as they would be without it.
        let tick = self.state.tick;
        let mut random = Random::new(xxh3_64_with_seed(bytemuck::bytes_of(&[id.0, tick]), self.seed()));
        let (sin, cos) = libm::sincos(random.range(0.0..TAU));
        let wish = home + DVec3::new(sin, 0.0, cos) * radius * random.unit().sqrt();
        let goal = feet + (wish - feet).with_y(0.0).clamp_length_max(MAX_STROLL_SIDES * grid.side);
        let rest = (random.range(REST) / self.tick_seconds()) as u32;

        let margin = DETOUR.1 * grid.side / 2.0;
        let ([west, _, north], [east, _, south]) =
            (grid.place_of(feet.min(goal) - margin), grid.place_of(feet.max(goal) + margin));
        let [_, storey, _] = grid.place_of(feet);
        for place in (west..=east).flat_map(|column| (north..=south).map(move |row| [column, storey, row])) {
            self.tiles.expect(space, grid, place, tick + u64::from(rest));
        }
        (goal, rest)
    }
}
