//! What the simulation says of itself.

use farfield_shm::WorldName;
use farfield_shm::wire::control::{CellCounts, ClientInfo, Counts, Inspection, Streaming, TickTimes, size_text};

/// The state as lines for people.
pub fn lines(name: &WorldName, world: &Inspection) -> Vec<String> {
    labelled(rows(name, world))
}

/// Lines up rows. Clients and games wrote some of their text, and must not be able to steer the terminal.
pub fn labelled(rows: Vec<(&str, String)>) -> Vec<String> {
    rows.iter().map(|(label, text)| format!("{label:<10}{}", text.replace(char::is_control, " "))).collect()
}

pub fn pace(world: &Inspection) -> String {
    match world.speed {
        _ if world.paused => "paused".into(),
        0.0 => "unpaced".into(),
        speed => format!("running at {speed}×"),
    }
}

fn rows(name: &WorldName, world: &Inspection) -> Vec<(&'static str, String)> {
    let Counts { entities, live, frozen, coasting, set_aside, .. } = world.counts;
    let TickTimes { median, p99, .. } = world.tick_ms;
    let Streaming { cells, loads, evictions, stalls, stall_ms, .. } = world.streaming;
    let CellCounts { live: live_cells, frozen: frozen_cells, unloaded, at_least, .. } = cells;
    let unloaded = format!("{}{unloaded}", if at_least { "at least " } else { "" });
    let history = match (&world.save, world.replay) {
        (None, _) => "not kept".into(),
        (Some(save), Some([first, last])) => format!("replaying ticks {first} to {last} of {save}"),
        (Some(save), None) if world.journal => format!("kept in {save}"),
        (Some(save), None) => format!("checkpoints in {save}, journal off"),
    };
    let mut rows = vec![
        ("world", format!("{name}, game {}, process {}", world.game, world.sim_pid)),
        ("tick", format!("{} on timeline {}, {}", world.tick, world.timeline, pace(world))),
        ("hash", world.hash.clone()),
        ("entities", format!("{entities}: {live} live, {frozen} frozen, {coasting} coasting; {set_aside} set aside")),
        ("spaces", format!("{}, at warp {}", world.spaces, world.warp)),
        ("cells", format!("{live_cells} live, {frozen_cells} frozen in memory, {unloaded} unloaded")),
        ("memory", memory(&world.streaming)),
        ("streaming", format!("{loads} loads, {evictions} evictions; {stalls} stalls, {stall_ms:.1} ms in all")),
        ("tick time", format!("{median:.3} ms median, {p99:.3} ms p99; {} ticks late", world.ticks_late)),
        ("solver", format!("{} instructions; {} contacts left out", world.instructions, world.contacts_left_out)),
        ("history", history),
        ("ring", format!("{}, epoch {}", world.segment, world.epoch)),
        ("refused", format!("{} requests, {} clients", world.requests_refused, world.clients_dropped)),
    ];
    rows.extend(world.notice.lines().map(|line| ("notice", line.into())));
    rows.extend(world.clients.iter().map(|client| ("client", describe(client))));
    rows
}

fn describe(client: &ClientInfo) -> String {
    let playing = client.player.as_ref().map(|player| format!(", playing as {player}")).unwrap_or_default();
    let looking = client.view.map(|view| format!(", looking from {:.1}", view.position)).unwrap_or_default();
    format!("{}, process {}{playing}{looking}", client.kind, client.pid)
}

fn memory(streaming: &Streaming) -> String {
    let [live, frozen, budget] = [streaming.live_bytes, streaming.frozen_bytes, streaming.budget_bytes].map(size_text);
    let verdict = if streaming.over_budget { ", which is too small for the live cells" } else { "" };
    format!("about {live} live and {frozen} frozen; the budget is {budget}{verdict}")
}
