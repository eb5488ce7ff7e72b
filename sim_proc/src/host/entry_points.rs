//! The entry points, which turn a command line into an exit status.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{Args, FromArgMatches};
use farfield_shm::process::{EXIT_BAD_INPUT, Heartbeat, init_logging};
use serde_json::json;

use super::args::{ReplayArgs, RunningArgs, SimArgs};
use super::error::{HostError, catch_panic};
use super::main_loop::Host;
use super::replay_streamer::ReplayStreamer;
use super::startup::{start_live, start_replay};
use crate::history::{self, Replayer, Save};
use crate::world::{Game, GameKind};

/// Runs a game, with all the flags of `farfield sim`. A game's `main` needs nothing else.
///
/// ```no_run
/// # type Skittles = ();
/// fn main() -> std::process::ExitCode {
///     farfield_sim::main::<Skittles>()
/// }
/// ```
pub fn main<G: Game>() -> ExitCode {
    run_game::<G>(std::env::args_os().skip(1))
}

/// Runs a game as [`main`] does, with these `arguments` in place of the program's own. A game that has flags of its own
/// removes them, and passes the rest.
pub fn run_game<G: Game>(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let command = SimArgs::augment_args(clap::Command::new(G::NAME)).about("Runs a Farfield simulation");
    let program = std::env::args_os().next().unwrap_or_else(|| G::NAME.into());
    let matches = command.try_get_matches_from([program].into_iter().chain(arguments.into_iter().map(Into::into)));
    match matches.and_then(|matches| SimArgs::from_arg_matches(&matches)) {
        Ok(args) => simulate(&args, GameKind::of::<G>()),
        Err(error) => {
            // If the output is closed, nobody can read the usage anyway.
            let _ = error.print();
            if error.use_stderr() { EXIT_BAD_INPUT.into() } else { ExitCode::SUCCESS }
        }
    }
}

/// Runs a world that has no game, as `farfield sim` does.
pub fn run_sim(args: SimArgs) -> ExitCode {
    simulate(&args, GameKind::of::<()>())
}

/// Plays or verifies the history of a world that has no game, as `farfield replay` does.
pub fn run_replay(args: ReplayArgs) -> ExitCode {
    replay(&args.save, args.verify, &args.running, GameKind::of::<()>())
}

fn simulate(args: &SimArgs, game: GameKind) -> ExitCode {
    match &args.replay {
        Some(save) => replay(save, args.verify, &args.running, game),
        None if args.verify => {
            eprintln!("error: --verify checks a history; name its save with --replay DIR");
            EXIT_BAD_INPUT.into()
        }
        None => in_pool(&args.running, |heartbeat| run_host(start_live(args, game, heartbeat)?, &args.running)),
    }
}

fn replay(save: &Path, verify: bool, args: &RunningArgs, game: GameKind) -> ExitCode {
    in_pool(args, |heartbeat| {
        if !verify {
            return run_host(start_replay(save, args, game, heartbeat)?, args);
        }
        let _loading = heartbeat.loading();
        let (replayer, run) = Replayer::open(Save::for_reading(save)?, game)?;
        let mut streamer = ReplayStreamer::start("verifying", args)?;
        let report = history::verify(replayer, run, move |world, progress| {
            streamer.follow(world, progress);
            !heartbeat.should_stop()
        })?;
        print(if args.json { json!(report).to_string() } else { report.to_string() })?;
        Ok(if report.verified { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    })
}

fn run_host(host: Host, args: &RunningArgs) -> Result<ExitCode, HostError> {
    let summary = host.run_to_end()?;
    tracing::info!("stopped at tick {}, with hash {}", summary.tick, summary.hash);
    if args.json {
        print(json!(summary).to_string())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs all of `work` on a thread of the pool that steps the world, so that a tick never has to change threads.
fn in_pool(args: &RunningArgs, work: impl FnOnce(Heartbeat) -> Result<ExitCode, HostError> + Send) -> ExitCode {
    /// The usual stack size of a main thread, since a game's code runs here.
    const STACK_BYTES: usize = 8 << 20;

    init_logging();
    let heartbeat = Heartbeat::from_env();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from));
    let pool = pool.stack_size(STACK_BYTES).thread_name(|index| format!("tick {index}")).build();
    let pool = pool.map_err(io::Error::other).map_err(HostError::system("start the threads; try fewer --threads"));
    let outcome = pool.and_then(|pool| pool.install(|| catch_panic(|| work(heartbeat))));
    outcome.unwrap_or_else(|error| {
        match &error {
            HostError::Scene(error) => eprintln!("{}", error.for_stderr()),
            _ => tracing::error!("{error}"),
        }
        error.exit_status().into()
    })
}

fn print(line: String) -> Result<(), HostError> {
    writeln!(io::stdout(), "{line}").map_err(HostError::system("write to standard output"))
}
