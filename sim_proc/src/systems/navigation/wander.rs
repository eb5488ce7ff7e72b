//! Characters that wander at random around where they started.

use std::f64::consts::TAU;
use std::ops::Range;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::navmesh::Grid;
use super::path_following::level;
use super::{Agent, Navigator};
use crate::content::random::Random;
use crate::limits::MAX_PATH_METRES;
use crate::physics::arc;
use crate::state::{Route, WanderState, WorldConfig};

/// Seconds of rest between walks. The next goal is chosen first, so its tiles are made in the meantime.
const REST: Range<f64> = 0.5..4.0;
/// How much longer than the straight line a walk may be, and the tile sides that it may add to that.
const DETOUR: (f64, f64) = (1.5, 0.5);
/// The most tile sides from a wanderer to its next goal.
const MAX_WANDER_TILES: f64 = 2.0;

impl Navigator<'_> {
    /// One tick of a character that has no route.
    pub(super) fn wander(&mut self, id: EntityId, agent: Agent, tick: u64, config: &WorldConfig) {
        let Some((entity, character)) =
            self.entities.get(id).and_then(|entity| Some((entity, entity.components.character.as_ref()?)))
        else {
            return;
        };
        let radius = entity.kind.blueprint.wander;
        if radius == 0.0 || character.steering.velocity != DVec3::ZERO || agent.validate().is_err() {
            return;
        }
        let [feet, up] = self.footing(entity, agent);
        let grid = Grid::of(agent, up);
        let WanderState { home, next } = character.wander.unwrap_or(WanderState { home: feet, next: None });
        let (next, route) = match next {
            None => (Some(self.choose_goal((id, entity.space), grid, feet, (home, radius), tick, config)), None),
            Some((goal, 0)) => {
                let max_length = DETOUR.0 * feet.distance(goal) + DETOUR.1 * grid.side;
                (None, Some(Route { goal, wander_length: Some(max_length.min(MAX_PATH_METRES)), ..Route::default() }))
            }
            Some((goal, ticks)) => (Some((goal, ticks - 1)), None),
        };
        self.entities.edit(id, |entity| {
            let character = entity.components.character.get_or_insert_default();
            (character.wander, character.route) = (Some(WanderState { home, next }), route);
        });
    }

    /// A goal within `radius` of `home`, and the ticks to rest first.
    fn choose_goal(
        &mut self,
        (id, space): (EntityId, SpaceId),
        grid: Grid,
        feet: DVec3,
        (home, radius): (DVec3, f64),
        tick: u64,
        config: &WorldConfig,
    ) -> (DVec3, u32) {
        // A separate random stream leaves the game's random numbers unchanged.
        let mut random = Random::new(xxh3_64_with_seed(bytemuck::bytes_of(&[id.0, tick]), config.seed));
        let (sin, cos) = libm::sincos(random.range(0.0..TAU));
        let target =
            home + arc(DVec3::Y, self.up_at(space, home)) * DVec3::new(sin, 0.0, cos) * radius * random.unit().sqrt();
        let goal = feet + level(target - feet, self.up_at(space, feet)).clamp_length_max(MAX_WANDER_TILES * grid.side);
        let rest = (random.range(REST) / config.tick_seconds()) as u32;

        let (margin, [from, to]) = (DETOUR.1 * grid.side / 2.0, [feet, goal].map(|end| grid.axes.inverse() * end));
        let ([west, _, north], [east, _, south]) =
            (grid.tile_of(from.min(to) - margin), grid.tile_of(from.max(to) + margin));
        let [_, storey, _] = grid.tile_of(from);
        for place in (west..=east).flat_map(|column| (north..=south).map(move |row| [column, storey, row])) {
            self.cache.expect(space, grid, place, tick + u64::from(rest));
        }
        (goal, rest)
    }
}
