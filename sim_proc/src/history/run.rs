//! A world on its timeline, and the only ways in which it changes.

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use farfield_shm::wire::control::Refusal;
use serde_json::{Value, json};

use super::act::act;
use super::checkpoint::Layers;
use super::lookup::find_player;
use super::{Change, Checkpoint, Entry, Fault, Input, Moment, Stage};
use crate::world::{Encoded, Halt, RestoreError, Simulation, Snapshot, Vault, World, WorldError};

/// The players whom clients have brought in, and whether each stays without a connection. A game's own
/// bots aren't among them.
pub type Seats = BTreeMap<String, bool>;

/// A simulation, with what history needs beside it.
pub struct Run {
    simulation: Simulation,
    stage: Stage,
    timeline: u64,
    seats: Seats,
}

/// A run as it stood, to be made a checkpoint of on another thread.
pub struct Capture {
    pub(super) entry: u64,
    pub(super) stage: Stage,
    begins: Option<&'static str>,
    moment: Moment,
    seats: Seats,
    snapshot: Snapshot,
}

impl Run {
    pub fn begin(stage: Stage, seed: u64) -> Result<Self, Fault> {
        Self::set_up(stage, seed, 0, &Seats::new()).map_err(Fault::Scene)
    }

    /// A world that starts afresh on the next timeline, with the same players.
    pub fn succeeded_by(&self, stage: Stage) -> Result<Self, Fault> {
        Self::set_up(stage, self.world().seed(), self.timeline + 1, &self.seats).map_err(Fault::Scene)
    }

    fn set_up(stage: Stage, seed: u64, timeline: u64, seats: &Seats) -> Result<Self, WorldError> {
        let mut simulation =
            placing_panics(|| "its set-up".into(), || Simulation::new(&stage.scene, stage.game, seed))?;
        seats.keys().try_for_each(|player| simulation.world_mut().join(player).map(drop))?;
        Ok(Self { simulation, stage, timeline, seats: seats.clone() })
    }

    /// Also says whether it will go on bit for bit.
    pub(super) fn restore(
        checkpoint: &Checkpoint,
        layers: &Layers,
        stage: Stage,
        vault: &Arc<dyn Vault>,
    ) -> Result<(Self, bool), RestoreError> {
        let (exact, library) = (layers.exact.as_deref(), stage.scene.library.clone());
        let restore = || Simulation::restore(&layers.portable, exact, library, vault, stage.game);
        let (simulation, exact) = placing_panics(|| "reading its saved state".into(), restore)?;
        Ok((Self { simulation, stage, timeline: checkpoint.moment.timeline, seats: checkpoint.seats.clone() }, exact))
    }

    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    /// For casting and publishing, which keep caches in the world. A change made here would be missing
    /// from history.
    pub fn world_to_read(&mut self) -> &mut World {
        self.simulation.world_mut()
    }

    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    pub fn seats(&self) -> &Seats {
        &self.seats
    }

    pub fn moment(&self) -> Moment {
        Moment { timeline: self.timeline, tick: self.world().tick_count() }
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
    pub fn apply(&mut self, input: &Input) -> Result<Value, Refusal> {
        match input {
            Input::Reset { seed } => *self = Self::set_up(self.stage.clone(), *seed, self.timeline + 1, &self.seats)?,
            Input::Join { player, stay } => {
                self.simulation.world_mut().join(player)?;
                self.seats.insert(player.clone(), *stay);
            }
            Input::Leave { player } => {
                let id = find_player(self.world(), player);
                // A seat is given up even if the game has sent its player away already.
                if self.seats.remove(player).is_none() || id.is_ok() {
                    self.simulation.world_mut().disconnect(id?)?;
                }
            }
            Input::LookFrom { player, space, position } => {
                let id = find_player(self.world(), player)?;
                self.simulation.world_mut().look_from(id, *space, *position)?;
            }
            Input::Change(change) => return change.apply(&mut self.simulation),
        }
        Ok(Value::Null)
    }

    /// As [`apply`](Self::apply) with each in turn, but if one is refused then none has happened.
    pub fn apply_all(&mut self, changes: &[Change]) -> Result<Vec<Value>, Refusal> {
        self.simulation.atomically(|simulation| {
            let apply = |(index, change): (_, &Change)| change.apply(simulation).map_err(|why| in_batch(index, why));
            changes.iter().enumerate().map(apply).collect()
        })
    }

    pub fn tick(&mut self) -> Result<(), Halt> {
        let tick = self.moment().tick;
        placing_panics(|| format!("tick {tick}"), || self.simulation.tick())
    }

    /// Does what an entry records, and returns whether that gave the recorded hash.
    pub(super) fn play(&mut self, entry: &Entry) -> Result<bool, Halt> {
        // Only another build refuses what was once accepted, and the hash will tell.
        entry.inputs.iter().for_each(|input| drop(self.apply(input)));
        entry.hash.map_or(Ok(true), |hash| self.tick().map(|()| self.hash() == hash))
    }

    /// A quick copy, for the checkpoint of `entry`, which may be one that [`begins`](Checkpoint::begins) a stretch.
    pub fn capture(&self, entry: u64, begins: Option<&'static str>) -> Capture {
        let (stage, seats) = (self.stage.clone(), self.seats.clone());
        Capture { entry, stage, begins, moment: self.moment(), seats, snapshot: self.simulation.snapshot() }
    }
}

impl Change {
    fn apply(&self, simulation: &mut Simulation) -> Result<Value, Refusal> {
        let tick = simulation.world().tick_count();
        match self {
            Self::Spawn(spawn) => Ok(json!({"entity": simulation.world_mut().spawn((**spawn).clone())?})),
            Self::Act(action) => placing_panics(|| format!("a command at tick {tick}"), || act(simulation, action)),
        }
    }
}

impl Capture {
    /// The checkpoint's `blobs` are only the roots of what it needs. The error is the vault's.
    pub(super) fn encode(self, vault: &Arc<dyn Vault>) -> Result<(Checkpoint, Encoded), String> {
        let Self { entry, stage, begins, moment, seats, snapshot } = self;
        let (mut encoded, origin) = (snapshot.encode(vault)?, stage.origin());
        let blobs = encoded.blobs.drain(..).chain(stage.models()).chain([origin.scene_blob]).collect();
        let (begins, pages) = (begins.map(String::from), std::mem::take(&mut encoded.pages));
        Ok((Checkpoint { entry, moment, begins, origin, seats, blobs, pages }, encoded))
    }
}

/// Says which of a step's actions was refused.
pub fn in_batch(index: usize, refusal: Refusal) -> Refusal {
    Refusal::new(refusal.code, format!("action {index} was refused, so none was applied: {refusal}"))
}

/// Runs code of the game's, and adds the `place` to the message of a panic in it.
fn placing_panics<T>(place: impl FnOnce() -> String, work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        resume_unwind(Box::new(format!("the simulation panicked in {}: {}", place(), panic_message(&*panic))))
    })
}

pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("it gave no message")
}
