//! A run: a simulation on a timeline, which changes only in ways that the journal can record.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use farfield_shm::wire::control::{Action, Query, Refusal};
use serde_json::Value;

use super::checkpoint_file::CheckpointLayers;
use super::format::PlayerSessions;
use super::{Checkpoint, JournalEntry, JournalInput, ResolvedAction, RunConfig, TickId};
use crate::commands::{self, find_player, refused_in_step};
use crate::content::Scene;
use crate::world::{ChunkStore, Encoded, Halt, PacketMutation, RestoreError, Simulation, Snapshot, World, WorldError};

/// A simulation, with the state that history keeps beside it.
pub struct Run {
    simulation: Simulation,
    config: RunConfig,
    timeline: u64,
    sessions: PlayerSessions,
}

/// A copy of a run, which another thread can write as a checkpoint.
pub struct RunSnapshot {
    pub(super) entry: u64,
    pub(super) config: RunConfig,
    new_stretch: Option<&'static str>,
    tick_id: TickId,
    sessions: PlayerSessions,
    snapshot: Snapshot,
}

impl Run {
    /// Starts a world at tick 0 of timeline 0.
    pub fn new(config: RunConfig, seed: u64) -> Result<Self, WorldError> {
        Self::set_up(config, seed, 0, &PlayerSessions::new())
    }

    /// Starts a new world from `config` on the next timeline, with the same seed and players.
    pub fn successor(&self, config: RunConfig) -> Result<Self, WorldError> {
        Self::set_up(config, self.world().seed(), self.timeline + 1, &self.sessions)
    }

    fn set_up(config: RunConfig, seed: u64, timeline: u64, sessions: &PlayerSessions) -> Result<Self, WorldError> {
        let mut simulation =
            with_panic_context(|| "its set-up".into(), || Simulation::new(&config.scene, config.game, seed))?;
        sessions.keys().try_for_each(|player| simulation.world_mut().join(player).map(drop))?;
        Ok(Self { simulation, config, timeline, sessions: sessions.clone() })
    }

    /// Restores a checkpoint. Also returns whether the run will continue bit for bit.
    pub(super) fn restore(
        checkpoint: &Checkpoint,
        layers: &CheckpointLayers,
        config: RunConfig,
        chunk_store: &Arc<dyn ChunkStore>,
    ) -> Result<(Self, bool), RestoreError> {
        let (exact, library) = (layers.exact.as_deref(), config.scene.library.clone());
        let restore = || Simulation::restore(&layers.portable, exact, library, chunk_store, config.game);
        let (simulation, exact) = with_panic_context(|| "reading its saved state".into(), restore)?;
        Ok((
            Self { simulation, config, timeline: checkpoint.tick_id.timeline, sessions: checkpoint.sessions.clone() },
            exact,
        ))
    }

    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    /// Returns the world for publishing, which keeps caches in it. Any other change made through this would be missing
    /// from history.
    pub fn world_for_caches(&mut self) -> &mut World {
        self.simulation.world_mut()
    }

    /// Returns how the `conformance` scene wants this tick's packet altered, if it does.
    pub fn packet_mutation(&self) -> Option<PacketMutation> {
        self.simulation.packet_mutation()
    }

    pub fn config(&self) -> &RunConfig {
        &self.config
    }

    pub fn sessions(&self) -> &PlayerSessions {
        &self.sessions
    }

    pub fn tick_id(&self) -> TickId {
        TickId { timeline: self.timeline, tick: self.world().tick_count() }
    }

    pub(super) fn set_timeline(&mut self, timeline: u64) {
        self.timeline = timeline;
    }

    pub fn hash(&self) -> u64 {
        self.simulation.hash()
    }

    pub(super) fn differences(&self, other: &Self) -> Vec<String> {
        self.simulation.differences(&other.simulation)
    }

    /// Applies an input, live or from the journal. One that is refused changes nothing.
    pub fn apply(&mut self, input: &JournalInput) -> Result<Value, Refusal> {
        match input {
            JournalInput::Reset { seed } => {
                *self = Self::set_up(self.config.clone(), *seed, self.timeline + 1, &self.sessions)?
            }
            JournalInput::Join { player, stay } => {
                self.simulation.world_mut().join(player)?;
                self.sessions.insert(player.clone(), *stay);
            }
            JournalInput::Leave { player } => {
                let id = find_player(self.world(), player);
                // The session ends even if the game has already disconnected its player.
                if self.sessions.remove(player).is_none() || id.is_ok() {
                    self.simulation.world_mut().disconnect(id?)?;
                }
            }
            JournalInput::LookFrom { player, space, position } => {
                let id = find_player(self.world(), player)?;
                self.simulation.world_mut().look_from(id, *space, *position)?;
            }
            JournalInput::Action(action) => return action.apply(&mut self.simulation),
        }
        Ok(Value::Null)
    }

    /// Applies `actions` in order. If one is refused, all are undone.
    pub fn apply_all(&mut self, actions: &[ResolvedAction]) -> Result<Vec<Value>, Refusal> {
        self.simulation.atomically(|simulation| {
            let apply = |(index, action): (_, &ResolvedAction)| {
                action.apply(simulation).map_err(|why| refused_in_step(index, why))
            };
            actions.iter().enumerate().map(apply).collect()
        })
    }

    pub fn query(&mut self, query: &Query) -> Result<Value, Refusal> {
        commands::answer_query(&mut self.simulation, query)
    }

    pub fn tick(&mut self) -> Result<(), Halt> {
        let tick = self.tick_id().tick;
        with_panic_context(|| format!("tick {tick}"), || self.simulation.tick())
    }

    /// Replays an entry, and returns whether that gave the recorded hash.
    pub(super) fn play(&mut self, entry: &JournalEntry) -> Result<bool, Halt> {
        // Only another build can refuse an input that was once accepted, and then the hash differs.
        entry.inputs.iter().for_each(|input| drop(self.apply(input)));
        entry.hash.map_or(Ok(true), |hash| self.tick().map(|()| self.hash() == hash))
    }

    /// Takes a cheap snapshot for the checkpoint of `entry`. See [`Checkpoint::new_stretch`] for the other argument.
    pub fn snapshot(&self, entry: u64, new_stretch: Option<&'static str>) -> RunSnapshot {
        let (config, sessions) = (self.config.clone(), self.sessions.clone());
        RunSnapshot {
            entry,
            config,
            new_stretch,
            tick_id: self.tick_id(),
            sessions,
            snapshot: self.simulation.snapshot(),
        }
    }
}

impl ResolvedAction {
    /// Resolves a `spawn` against `scene`, which may read a model file. Any other action is kept as it is.
    pub fn resolve(action: Action, scene: &Scene) -> Result<Self, Refusal> {
        Ok(match action {
            Action::Spawn(keys) => Self::Spawn(Box::new(commands::resolve_spawn(keys, scene)?)),
            action => Self::Act(Box::new(action)),
        })
    }

    /// Resolves each action of a step. The error says which one was refused.
    pub fn resolve_all(actions: Vec<Action>, scene: &Scene) -> Result<Vec<Self>, Refusal> {
        let resolve = |(index, action)| Self::resolve(action, scene).map_err(|why| refused_in_step(index, why));
        actions.into_iter().enumerate().map(resolve).collect()
    }

    fn apply(&self, simulation: &mut Simulation) -> Result<Value, Refusal> {
        let tick = simulation.world().tick_count();
        match self {
            Self::Spawn(spawn) => commands::apply_spawn(simulation, spawn),
            Self::Act(action) => with_panic_context(
                || format!("a command at tick {tick}"),
                || commands::apply_action(simulation, action),
            ),
        }
    }
}

impl RunSnapshot {
    /// Serialises the snapshot, and stores its frozen cells. The checkpoint's `blobs` lists only the roots of what it
    /// needs. An error comes from the chunk store.
    pub(super) fn encode(self, chunk_store: &Arc<dyn ChunkStore>) -> Result<(Checkpoint, Encoded), String> {
        let Self { entry, config, new_stretch, tick_id, sessions, snapshot } = self;
        let (mut encoded, origin) = (snapshot.encode(chunk_store)?, config.origin());
        let blobs = encoded.blobs.drain(..).chain(config.models()).chain([origin.scene_blob]).collect();
        let (new_stretch, pages) = (new_stretch.map(String::from), std::mem::take(&mut encoded.pages));
        Ok((Checkpoint { entry, tick_id, new_stretch, origin, sessions, blobs, pages }, encoded))
    }
}

/// Runs the game's code, and adds `context` to the message of any panic in it.
fn with_panic_context<T>(context: impl FnOnce() -> String, work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        resume_unwind(Box::new(format!("the simulation panicked in {}: {}", context(), panic_message(&*panic))))
    })
}

pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("it gave no message")
}
