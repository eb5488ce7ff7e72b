//! The command-line flags of a simulation and of a replay.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::FalseyValueParser;
use clap::value_parser;
use farfield_shm::process::{
    MEMORY_BUDGET_VARIABLE, REPLAY_VARIABLE, RESUME_VARIABLE, SAVE_VARIABLE, SCENE_VARIABLE, TEMPORARY_SAVE_VARIABLE,
    VERIFY_VARIABLE, WATCH_VARIABLE,
};
use farfield_shm::{NAME_VARIABLE, WorldName};

use super::clock::check_speed;
use super::error::HostError;
use crate::limits::{MAX_LOAD_DELAY_MS, MAX_THREADS};
use crate::stream::{MemoryBudget, Streamer};
use crate::world::ChunkStore;

/// Runs the simulation alone.
#[derive(Clone, Debug, clap::Args)]
#[non_exhaustive]
pub struct SimArgs {
    /// A scene file, a model, or the name of a built-in scene. A save needs none.
    #[arg(env = SCENE_VARIABLE)]
    pub scene: Option<PathBuf>,
    /// Keep the world's history in this folder, and resume it if it is there.
    #[arg(long, value_name = "DIR", env = SAVE_VARIABLE)]
    pub save: Option<PathBuf>,
    /// Nobody will keep the save, so another scene may be loaded into it.
    #[arg(long, hide = true, env = TEMPORARY_SAVE_VARIABLE, value_parser = FalseyValueParser::new())]
    pub temporary_save: bool,
    /// Stop when the tick count reaches this.
    #[arg(long, value_name = "T")]
    pub ticks: Option<u64>,
    /// For the random numbers of a new world. 0 by default.
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Reload the scene when it is edited.
    #[arg(long, env = WATCH_VARIABLE, value_parser = FalseyValueParser::new())]
    pub watch: bool,
    /// Record no ticks. The save gets a checkpoint only on `ctl save` and at the end.
    #[arg(long)]
    pub no_journal: bool,
    /// Carry on just as the save was, paused or not, even if the scene has since been edited or removed.
    #[arg(long, env = RESUME_VARIABLE, value_parser = FalseyValueParser::new())]
    pub resume: bool,
    /// Play this save's history, as `farfield replay` does.
    #[arg(long, value_name = "DIR", env = REPLAY_VARIABLE)]
    pub replay: Option<PathBuf>,
    /// With --replay, check it against its recorded hashes.
    #[arg(long, env = VERIFY_VARIABLE, value_parser = FalseyValueParser::new())]
    pub verify: bool,
    /// How to run.
    #[command(flatten)]
    pub running: RunningArgs,
}

/// Plays a save's history.
#[derive(Clone, Debug, clap::Args)]
#[non_exhaustive]
pub struct ReplayArgs {
    /// The save.
    #[arg(value_name = "DIR")]
    pub save: PathBuf,
    /// Check it, unpaced, against its recorded hashes.
    #[arg(long)]
    pub verify: bool,
    /// How to run.
    #[command(flatten)]
    pub running: RunningArgs,
}

/// What a simulation and a replay both take.
#[derive(Clone, Debug, clap::Args)]
#[non_exhaustive]
pub struct RunningArgs {
    /// What renderers and tools call this world.
    #[arg(long, env = NAME_VARIABLE, default_value_t)]
    pub name: WorldName,
    /// Start with the clock stopped.
    #[arg(long)]
    pub paused: bool,
    /// Tick as fast as possible.
    #[arg(long, conflicts_with = "speed")]
    pub unpaced: bool,
    /// Simulated seconds per real second.
    #[arg(long, default_value_t = 1.0, value_parser = parse_speed)]
    pub speed: f64,
    /// Threads that step the world: one a core by default. The outcome is the same for any number.
    #[arg(long, value_name = "K", value_parser = value_parser!(u16).range(1..=i64::from(MAX_THREADS)))]
    pub threads: Option<u16>,
    /// Memory for the world's cells, such as 64MiB, or `unlimited`. Frozen cells beyond it go to disk.
    #[arg(long, value_name = "SIZE", env = MEMORY_BUDGET_VARIABLE, default_value_t)]
    pub memory_budget: MemoryBudget,
    /// Hold each load of a cell up by a random time up to this, to try the world as on a slow disk.
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u64).range(..=MAX_LOAD_DELAY_MS))]
    pub load_delay: u64,
    /// Print the final state as one JSON object.
    #[arg(long)]
    pub json: bool,
}

impl RunningArgs {
    /// Starts a streamer that evicts frozen cells to `chunk_store`, or else to a temporary store.
    pub(super) fn streamer(&self, chunk_store: Option<Arc<dyn ChunkStore>>) -> Result<Streamer, HostError> {
        let streamer = Streamer::start(self.memory_budget, Duration::from_millis(self.load_delay), chunk_store);
        streamer.map_err(HostError::system("start a thread"))
    }

    pub(super) fn clock_speed(&self) -> f64 {
        if self.unpaced { 0.0 } else { self.speed }
    }
}

fn parse_speed(text: &str) -> Result<f64, String> {
    let speed = text.parse().unwrap_or(f64::NAN);
    check_speed(speed).map(|()| speed)
}
