//! The command-line arguments of `farfield inspect`.

use std::path::PathBuf;
use std::time::Duration;

use farfield_shm::{NAME_VARIABLE, WorldName};

/// Shows the state of a running world, or one of its packets or blobs.
#[derive(Clone, Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("dump").conflicts_with("live"))]
pub struct InspectArgs {
    /// Which running world.
    #[arg(long, env = NAME_VARIABLE, default_value_t)]
    pub(super) name: WorldName,
    /// Print one JSON object, or with --live one a line.
    #[arg(long)]
    pub(super) json: bool,

    /// Keep showing rates, lag and readers, through restarts.
    #[arg(long, help_heading = "Watching")]
    pub(super) live: bool,
    /// Seconds between two views: 1 by default.
    #[arg(long, value_name = "SECONDS", requires = "live", value_parser = parse_interval, help_heading = "Watching")]
    pub(super) every: Option<Duration>,
    /// Stop after this many views.
    #[arg(long, value_name = "N", requires = "live", help_heading = "Watching")]
    pub(super) count: Option<u64>,

    /// Dump the newest packet.
    #[arg(long, group = "dump", help_heading = "Dumping")]
    pub(super) packet: bool,
    /// Dump the blob whose name starts with these digits, or the newest packet's `root`.
    #[arg(long, value_name = "HASH", group = "dump", help_heading = "Dumping")]
    pub(super) blob: Option<String>,
    /// Dump the packet or blob in a file. No world need run.
    #[arg(long, value_name = "PATH", group = "dump", help_heading = "Dumping")]
    pub(super) file: Option<PathBuf>,
    /// Show only this section, by its record's name or its number. May be repeated.
    #[arg(long, value_name = "NAME", requires = "dump", help_heading = "Dumping")]
    pub(super) section: Vec<String>,
    /// Records to show of each section, or `all`: 8 by default.
    #[arg(long, value_name = "N", requires = "dump", value_parser = parse_limit, help_heading = "Dumping")]
    pub(super) limit: Option<usize>,
    /// Also save its bytes in this file.
    #[arg(long, value_name = "PATH", requires = "dump", help_heading = "Dumping")]
    pub(super) out: Option<PathBuf>,
}

fn parse_interval(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.05..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.05 to 3600")
}

fn parse_limit(text: &str) -> Result<usize, &'static str> {
    if text == "all" { Ok(usize::MAX) } else { text.parse().map_err(|_| "give a whole number, or `all`") }
}
