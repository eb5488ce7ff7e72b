//! From a command line to an exit status.

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;

use clap::{Args, FromArgMatches};
use farfield_shm::process::{EXIT_BAD_INPUT, Lifeline, init_logging};
use serde_json::json;

use super::escort::Escort;
use super::{Failure, Host, ReplayArgs, RunningArgs, SimArgs};
use crate::history::{self, Playback, Save, panic_message};
use crate::world::{Game, GameKind};

/// The whole of a game's `main`: a simulation with all the flags of `farfield sim`.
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

/// As [`main`], with these `arguments` in place of the program's own. A game that has flags of its own
/// takes them out, and passes the rest.
pub fn run_game<G: Game>(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let command = SimArgs::augment_args(clap::Command::new(G::NAME)).about("Runs a Farfield simulation");
    let program = std::env::args_os().next().unwrap_or_else(|| G::NAME.into());
    let matches = command.try_get_matches_from([program].into_iter().chain(arguments.into_iter().map(Into::into)));
    match matches.and_then(|matches| SimArgs::from_arg_matches(&matches)) {
        Ok(args) => simulate(&args, GameKind::of::<G>()),
        Err(error) => {
            // Whoever closed the output has no use for the usage.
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
        None => in_pool(&args.running, |lifeline| host(Host::live(args, game, lifeline)?, &args.running)),
    }
}

fn replay(save: &Path, verify: bool, args: &RunningArgs, game: GameKind) -> ExitCode {
    in_pool(args, |lifeline| {
        if !verify {
            return host(Host::replaying(save, args, game, lifeline)?, args);
        }
        let _loading = lifeline.loading();
        let (playback, run) = Playback::open(Save::for_reading(save)?, game)?;
        let mut escort = Escort::start("verifying", args)?;
        let verdict = history::verify(playback, run, move |world, headway| {
            escort.follow(world, headway);
            !lifeline.should_stop()
        })?;
        print(if args.json { json!(verdict).to_string() } else { verdict.to_string() })?;
        Ok(if verdict.verified { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    })
}

fn host(host: Host, args: &RunningArgs) -> Result<ExitCode, Failure> {
    let summary = host.run_to_end()?;
    tracing::info!("stopped at tick {}, with hash {}", summary.tick, summary.hash);
    if args.json {
        print(json!(summary).to_string())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Does all of `work` on a thread of the pool that steps the world, so a tick never changes threads.
fn in_pool(args: &RunningArgs, work: impl FnOnce(Lifeline) -> Result<ExitCode, Failure> + Send) -> ExitCode {
    /// What a main thread usually has, since a game's code runs here.
    const STACK_BYTES: usize = 8 << 20;

    init_logging();
    let lifeline = Lifeline::from_env();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from));
    let pool = pool.stack_size(STACK_BYTES).thread_name(|index| format!("tick {index}")).build();
    let pool = pool.map_err(io::Error::other).map_err(Failure::system("start the threads; try fewer --threads"));
    let outcome = pool.and_then(|pool| pool.install(|| catching(|| work(lifeline))));
    outcome.unwrap_or_else(|failure| {
        match &failure {
            Failure::Scene(error) => eprintln!("{}", error.for_stderr()),
            _ => tracing::error!("{failure}"),
        }
        failure.exit_status().into()
    })
}

/// Turns a panic into a failure. What `work` was changing must not be saved afterwards.
pub(super) fn catching<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(Failure::Panic(panic_message(&*panic).into())))
}

fn print(line: String) -> Result<(), Failure> {
    writeln!(io::stdout(), "{line}").map_err(Failure::system("write to standard output"))
}
