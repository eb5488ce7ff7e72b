//! Queries the simulation's state, and formats it as text.

use std::time::Duration;

use farfield_shm::WorldName;
use farfield_shm::endpoint::ControlClient;
use farfield_shm::wire::control::{
    CellCounts, ClientInfo, Command, Counts, Inspection, StageTime, Streaming, TickTimes, size_text,
};

use crate::failure::Failure;

/// The kind of client that `inspect` connects as.
pub const CLIENT_KIND: &str = "inspect";
/// How long to wait for a reply or a packet.
pub const TIMEOUT: Duration = Duration::from_secs(10);
/// The number of stages in one row of text.
const STAGES_PER_ROW: usize = 4;

/// Queries the world's state, and removes this connection from its list of clients.
pub fn query(client: &mut ControlClient) -> Result<Inspection, Failure> {
    let mut world: Inspection = client.call(Command::Inspect)?;
    world.clients.retain(|client| !(client.pid == std::process::id() && client.kind == CLIENT_KIND));
    Ok(world)
}

/// Formats the state as lines of text.
pub fn lines(name: &WorldName, world: &Inspection) -> Vec<String> {
    align_rows(rows(name, world))
}

/// Aligns rows under their labels. Control characters are removed, because some of the text comes from clients and
/// games, which must not be able to send escape sequences to the terminal.
pub fn align_rows(rows: Vec<(&str, String)>) -> Vec<String> {
    rows.iter().map(|(label, text)| format!("{label:<10}{}", text.replace(char::is_control, " "))).collect()
}

pub fn clock_text(world: &Inspection) -> String {
    match world.speed {
        _ if world.paused => "paused".into(),
        0.0 => "unpaced".into(),
        speed => format!("running at {speed}×"),
    }
}

/// Formats the median time of each stage of the tick, in the order in which the stages run.
pub fn stage_rows(stages: &[StageTime]) -> impl Iterator<Item = (&'static str, String)> {
    stages.chunks(STAGES_PER_ROW).enumerate().map(|(row, stages)| {
        let times = Vec::from_iter(stages.iter().map(|stage| format!("{} {:.3} ms", stage.name, stage.ms)));
        (if row == 0 { "stages" } else { "" }, times.join(", "))
    })
}

fn rows(name: &WorldName, world: &Inspection) -> Vec<(&'static str, String)> {
    let Counts { entities, live, frozen, coasting, set_aside, frozen_in_motion, .. } = world.counts;
    let stopped = if frozen_in_motion > 0 { format!("; {frozen_in_motion} frozen in motion") } else { String::new() };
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
        ("tick", format!("{} on timeline {}, {}", world.tick, world.timeline, clock_text(world))),
        ("hash", world.hash.clone()),
        (
            "entities",
            format!("{entities}: {live} live, {frozen} frozen, {coasting} coasting; {set_aside} set aside{stopped}"),
        ),
        ("spaces", format!("{}, at warp {}", world.spaces, world.warp)),
        ("cells", format!("{live_cells} live, {frozen_cells} frozen in memory, {unloaded} unloaded")),
        ("memory", memory_text(&world.streaming)),
        ("streaming", format!("{loads} loads, {evictions} evictions; {stalls} stalls, {stall_ms:.1} ms in all")),
        ("tick time", format!("{median:.3} ms median, {p99:.3} ms p99; {} ticks late", world.ticks_late)),
    ];
    rows.extend(stage_rows(&world.stages));
    rows.extend([
        ("solver", format!("{} instructions; {} contacts left out", world.instructions, world.contacts_left_out)),
        ("history", history),
        ("ring", format!("{}, epoch {}", world.segment, world.epoch)),
        ("refused", format!("{} requests, {} clients", world.requests_refused, world.clients_dropped)),
    ]);
    rows.extend(world.notice.lines().map(|line| ("notice", line.into())));
    rows.extend(world.clients.iter().map(|client| ("client", client_text(client))));
    rows
}

fn client_text(client: &ClientInfo) -> String {
    let playing = client.player.as_ref().map(|player| format!(", playing as {player}")).unwrap_or_default();
    let looking = client.view.map(|view| format!(", looking from {:.1}", view.position)).unwrap_or_default();
    format!("{}, process {}{playing}{looking}", client.kind, client.pid)
}

fn memory_text(streaming: &Streaming) -> String {
    let [live, frozen, budget] = [streaming.live_bytes, streaming.frozen_bytes, streaming.budget_bytes].map(size_text);
    let warning = if streaming.over_budget { ", which is too small for the live cells" } else { "" };
    format!("about {live} live and {frozen} frozen; the budget is {budget}{warning}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_times_of_the_stages_follow_the_tick_time_and_change_nothing_else() {
        let stages = [("input", 0.0), ("game", 0.0126), ("ccd", 0.25), ("step", 11.5), ("finish", 0.001)];
        let reply = json!({"stages": stages.map(|(name, ms)| json!({"name": name, "ms": ms}))});
        let world: Inspection = serde_json::from_value(reply.clone()).unwrap();
        assert_eq!(json!(world)["stages"], reply["stages"]);

        let mut expected = lines(&WorldName::default(), &Inspection::default());
        let after = 1 + expected.iter().position(|line| line.starts_with("tick time")).unwrap();
        expected.insert(after, "stages    input 0.000 ms, game 0.013 ms, ccd 0.250 ms, step 11.500 ms".into());
        expected.insert(after + 1, "          finish 0.001 ms".into());
        assert_eq!(lines(&WorldName::default(), &world), expected);
    }
}
