//! The order of a tick, and the hash of its result.

use glam::DQuat;
use xxhash_rust::xxh3::xxh3_64;

use super::state::State;
use super::{Event, Halt, World};
use crate::content::Body;

impl World {
    /// One tick, of which `play` is the game's share.
    pub(super) fn advance(&mut self, play: impl FnOnce(&mut Self)) -> Result<(), Halt> {
        self.board_players();
        self.steer_players();
        self.conduct_conformance();
        self.fly_players();
        play(self);
        self.halt.take().map_or(Ok(()), Err)?;
        self.state.events.clear();

        self.drop_vacant_spaces();
        self.thaw()?;
        self.choose_coasters();
        self.freeze();
        self.navigate()?;
        self.swim();
        self.drive();
        self.brace_riders();
        self.step_regions()?;
        self.follow_hulls();
        self.drop_loads();
        self.move_spaces();
        self.cross_borders();
        self.tend_deep_space();

        self.level_players();
        self.state.players.values_mut().for_each(|player| player.end_tick());
        self.state.lines.retain(|line| line.drawn == self.state.tick);
        self.state.tick += 1;
        self.expire_one_shots();
        Ok(())
    }

    /// Moves what the solver doesn't: entities that are only drawn, and the speed of kinematic ones.
    fn drive(&mut self) {
        let seconds = self.tick_seconds();
        for id in self.live.driven().collect::<Vec<_>>() {
            let Some(entity) = self.live.get(id) else { continue };
            let (mut motion, gain) = (entity.motion, entity.acceleration * seconds);
            match entity.kind.blueprint.body {
                Body::Kinematic => _ = self.regions.pending.entities.insert(id),
                Body::None => {
                    motion.pose.position += (motion.velocity + gain / 2.0) * seconds;
                    motion.pose.rotation =
                        (DQuat::from_scaled_axis(motion.spin * seconds) * motion.pose.rotation).normalize();
                    self.deepen(entity.space, motion.pose.position);
                }
                _ => continue,
            }
            motion.velocity += gain;
            self.place(id, Some(motion), false);
        }
    }

    /// Forces and torques act for one tick.
    fn drop_loads(&mut self) {
        for id in self.live.driven().collect::<Vec<_>>() {
            if self.live.get(id).is_some_and(|entity| entity.load.is_some()) {
                self.live.edit(id, |entity, _| entity.load = None);
                self.regions.pending.entities.insert(id);
            }
        }
    }

    /// A hash of all that affects the future, but for the solver's caches and the game's own state.
    /// What is large keeps a running digest, so the cost follows what changed.
    ///
    /// Without a game nothing notices a bystander come or go, so a window that only looks changes no hash.
    pub(super) fn digest(&self, has_game: bool) -> u64 {
        let State {
            tick,
            random,
            last_id,
            spaces,
            area,
            flips,
            players,
            events,
            joints,
            hud: _,
            lines: _,
            signals: _,
            models: _,
        } = &self.state;
        let digests =
            [self.live.digest(), self.frozen.digest(), self.touching.digest(), joints.digest(), spaces.digest()];
        let players: Vec<_> = players.values().filter(|player| has_game || !player.is_bystander()).collect();
        let is_news = |event: &&Event| has_game || !matches!(event, Event::Joined { .. } | Event::Left { .. });
        let events: Vec<_> = events.iter().filter(is_news).collect();
        let whole = (tick, random, last_id, area, flips, players, events, digests, self.stage.seed, self.settings());
        xxh3_64(&postcard::to_stdvec(&whole).expect("the state is plain data"))
    }
}
