//! `farfield inspect`: the state of a running world.

use std::process::ExitCode;
use std::time::Duration;

use farfield_shm::wire::control::{CellCounts, Command, Counts, Inspection, Streaming, TickTimes, size_text};
use farfield_shm::{NAME_VARIABLE, WorldName};

use crate::link::{self, Failure};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Shows the state of a running world.
#[derive(Clone, Debug, clap::Args)]
pub struct InspectArgs {
    /// Which running world.
    #[arg(long, env = NAME_VARIABLE, default_value_t)]
    name: WorldName,
    /// Print one JSON object.
    #[arg(long)]
    json: bool,
}

/// Runs the command.
pub fn run(args: InspectArgs) -> ExitCode {
    link::exit_code(inspect(&args))
}

fn inspect(args: &InspectArgs) -> Result<(), Failure> {
    let mut world: Inspection =
        link::connect(&args.name, "inspect", Duration::ZERO, TIMEOUT)?.call(Command::Inspect)?;
    world.clients.retain(|client| !(client.pid == std::process::id() && client.kind == "inspect"));
    if args.json {
        return link::print(serde_json::json!(world));
    }
    // Clients and games wrote some of this, and must not be able to steer the terminal.
    let plain = |text: &str| text.replace(char::is_control, " ");
    rows(&args.name, &world)
        .iter()
        .try_for_each(|(label, text)| link::print(format_args!("{label:<10}{}", plain(text))))
}

fn rows(name: &WorldName, world: &Inspection) -> Vec<(&'static str, String)> {
    let Counts { entities, live, frozen, set_aside } = world.counts;
    let TickTimes { median, p99, .. } = world.tick_ms;
    let Streaming { cells, loads, evictions, stalls, stall_ms, .. } = world.streaming;
    let CellCounts { live: live_cells, frozen: frozen_cells, unloaded } = cells;
    let pace = match world.speed {
        _ if world.paused => "paused".into(),
        0.0 => "unpaced".into(),
        speed => format!("running at {speed}×"),
    };
    let history = match (&world.save, world.replay) {
        (None, _) => "not kept".into(),
        (Some(save), Some([first, last])) => format!("replaying ticks {first} to {last} of {save}"),
        (Some(save), None) if world.journal => format!("kept in {save}"),
        (Some(save), None) => format!("checkpoints in {save}, journal off"),
    };
    let mut rows = vec![
        ("world", format!("{name}, game {}, process {}", world.game, world.sim_pid)),
        ("tick", format!("{} on timeline {}, {pace}", world.tick, world.timeline)),
        ("hash", world.hash.clone()),
        ("entities", format!("{entities}: {live} live, {frozen} frozen; {set_aside} set aside")),
        ("cells", format!("{live_cells} live, {frozen_cells} frozen in memory, {unloaded} unloaded")),
        ("memory", memory(&world.streaming)),
        ("streaming", format!("{loads} loads, {evictions} evictions; {stalls} stalls, {stall_ms:.1} ms in all")),
        ("tick time", format!("{median:.3} ms median, {p99:.3} ms p99; {} ticks late", world.ticks_late)),
        ("history", history),
        ("ring", format!("{}, epoch {}", world.segment, world.epoch)),
        ("refused", format!("{} requests, {} clients", world.requests_refused, world.clients_dropped)),
    ];
    rows.extend(world.notice.lines().map(|line| ("notice", line.into())));
    rows.extend(world.clients.iter().map(|client| {
        let playing = client.player.as_ref().map(|player| format!(", playing as {player}")).unwrap_or_default();
        ("client", format!("{}, process {}{playing}", client.kind, client.pid))
    }));
    rows
}

fn memory(streaming: &Streaming) -> String {
    let [live, frozen, budget] = [streaming.live_bytes, streaming.frozen_bytes, streaming.budget_bytes].map(size_text);
    let verdict = if streaming.over_budget { ", which is too small for the live cells" } else { "" };
    format!("about {live} live and {frozen} frozen; the budget is {budget}{verdict}")
}
