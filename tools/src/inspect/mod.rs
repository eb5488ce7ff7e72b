//! `farfield inspect`: the state of a running world, its rates, and its packets and blobs.

mod dump;
mod fields;
mod live;
mod source;
mod state;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use farfield_shm::endpoint::ControlClient;
use farfield_shm::wire::control::{Command, Inspection};
use farfield_shm::{NAME_VARIABLE, WorldName};

use crate::failure::{Failure, exit_code, print};
use crate::link;

const KIND: &str = "inspect";
const TIMEOUT: Duration = Duration::from_secs(10);

/// Shows the state of a running world, or one of its packets or blobs.
#[derive(Clone, Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("dump").conflicts_with("live"))]
pub struct InspectArgs {
    /// Which running world.
    #[arg(long, env = NAME_VARIABLE, default_value_t)]
    name: WorldName,
    /// Print one JSON object, or with --live one a line.
    #[arg(long)]
    json: bool,

    /// Keep showing rates, lag and readers, through restarts.
    #[arg(long, help_heading = "Watching")]
    live: bool,
    /// Seconds between two views: 1 by default.
    #[arg(long, value_name = "SECONDS", requires = "live", value_parser = interval, help_heading = "Watching")]
    every: Option<Duration>,
    /// Stop after this many views.
    #[arg(long, value_name = "N", requires = "live", help_heading = "Watching")]
    count: Option<u64>,

    /// Dump the newest packet.
    #[arg(long, group = "dump", help_heading = "Dumping")]
    packet: bool,
    /// Dump the blob whose name starts with these digits, or the newest packet's `root`.
    #[arg(long, value_name = "HASH", group = "dump", help_heading = "Dumping")]
    blob: Option<String>,
    /// Dump the packet or blob in a file. No world need run.
    #[arg(long, value_name = "PATH", group = "dump", help_heading = "Dumping")]
    file: Option<PathBuf>,
    /// Show only this section, by its record's name or its number. May be repeated.
    #[arg(long, value_name = "NAME", requires = "dump", help_heading = "Dumping")]
    section: Vec<String>,
    /// Records to show of each section, or `all`: 8 by default.
    #[arg(long, value_name = "N", requires = "dump", value_parser = limit, help_heading = "Dumping")]
    limit: Option<usize>,
    /// Also save its bytes in this file.
    #[arg(long, value_name = "PATH", requires = "dump", help_heading = "Dumping")]
    out: Option<PathBuf>,
}

fn interval(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.05..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.05 to 3600")
}

fn limit(text: &str) -> Result<usize, &'static str> {
    if text == "all" { Ok(usize::MAX) } else { text.parse().map_err(|_| "give a whole number, or `all`") }
}

/// Runs the command.
pub fn run(args: InspectArgs) -> ExitCode {
    exit_code(inspect(&args))
}

fn inspect(args: &InspectArgs) -> Result<(), Failure> {
    let bytes = match (&args.blob, &args.file) {
        (Some(start), _) => source::blob(&args.name, start)?,
        (_, Some(path)) => source::file(path)?,
        _ if args.packet => source::packet(&args.name)?,
        _ if args.live => return live::watch(args),
        _ => {
            let world = ask(&mut link::connect(&args.name, KIND, Duration::ZERO, TIMEOUT)?)?;
            let text = if args.json {
                serde_json::json!(world).to_string()
            } else {
                state::lines(&args.name, &world).join("\n")
            };
            return print(text);
        }
    };
    if let Some(path) = &args.out {
        std::fs::write(path, &bytes)
            .map_err(|error| Failure::BadInput(format!("can't write {}: {error}", path.display())))?;
    }
    dump::dump(&bytes, args)
}

/// The world's state, without the connection that asks.
fn ask(client: &mut ControlClient) -> Result<Inspection, Failure> {
    let mut world: Inspection = client.call(Command::Inspect)?;
    world.clients.retain(|client| !(client.pid == std::process::id() && client.kind == KIND));
    Ok(world)
}
