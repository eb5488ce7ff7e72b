//! `farfield run`: runs a simulation and its renderers under supervision.

use std::path::PathBuf;
use std::process::ExitCode;

use farfield_shm::process::{
    Heartbeat, MEMORY_BUDGET_VARIABLE, SAVE_VARIABLE, SCENE_VARIABLE, TEMPORARY_SAVE_VARIABLE, WATCH_VARIABLE,
};
use farfield_shm::{NAME_VARIABLE, WorldName};
use farfield_sim::internals::MemoryBudget;

use super::supervised_run::SupervisionArgs;
use crate::failure::CommandFailure;
use crate::scratch::ScratchDir;
use crate::supervise::HotSwap;

#[derive(clap::Args)]
pub struct RunArgs {
    /// A scene file, a model or a built-in scene's name. By default the save's own, or else `vale`.
    scene: Option<PathBuf>,
    /// The name by which other commands find this world.
    #[arg(long, env = NAME_VARIABLE, default_value_t)]
    name: WorldName,
    /// Keep the world in this folder, and resume it from there. Otherwise it lasts as long as the run.
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Reload the scene when it is edited, and swap in the --sim program when it is rebuilt.
    #[arg(long)]
    watch: bool,
    /// Memory for the world's cells, such as 64MiB, or `unlimited`. Frozen cells beyond it go to disk.
    #[arg(long, value_name = "SIZE", env = MEMORY_BUDGET_VARIABLE, default_value_t)]
    memory_budget: MemoryBudget,
    #[command(flatten)]
    supervision: SupervisionArgs,
    #[command(flatten, next_help_heading = "For the stock simulation (with --sim, write them in CMD)")]
    stock: StockSimArgs,
}

#[derive(clap::Args)]
#[group(conflicts_with = "sim")]
struct StockSimArgs {
    /// End the run when the tick count reaches T.
    #[arg(long, value_name = "T")]
    ticks: Option<u64>,
    /// Seed the world's random numbers.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Threads for physics. One per core by default.
    #[arg(long, value_name = "K")]
    threads: Option<u64>,
    /// Start with the clock stopped.
    #[arg(long)]
    paused: bool,
}

impl StockSimArgs {
    fn flags(&self) -> impl Iterator<Item = String> {
        let numbers = [("--ticks", self.ticks), ("--seed", self.seed), ("--threads", self.threads)];
        let numbers = numbers.into_iter().filter_map(|(flag, value)| Some(format!("{flag}={}", value?)));
        numbers.chain(self.paused.then(|| "--paused".to_owned()))
    }
}

pub fn run(args: &RunArgs) -> Result<ExitCode, CommandFailure> {
    // The signal handlers come first, because from here on Ctrl-C must leave time to clean up.
    Heartbeat::from_env();
    let scratch = ScratchDir::create()?;
    let sim = args
        .supervision
        .sim_program(&args.name)?
        .args(args.stock.flags())
        .env(SCENE_VARIABLE, args.scene.as_ref())
        .env(SAVE_VARIABLE, Some(args.save.clone().unwrap_or_else(|| scratch.save_folder())))
        .env(TEMPORARY_SAVE_VARIABLE, args.save.is_none().then_some("1"))
        .env(MEMORY_BUDGET_VARIABLE, Some(args.memory_budget.to_string()))
        .env(WATCH_VARIABLE, args.watch.then_some("1"));
    let hot_swap = (args.watch && !sim.is_stock).then(|| HotSwap::new(&sim, scratch.path()));
    args.supervision.supervise(&args.name, sim, hot_swap, &scratch)
}
