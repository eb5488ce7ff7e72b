//! The reports that a simulation makes of itself: the reply to `inspect`, and the summary at its end.

use std::collections::BTreeMap;
use std::time::Duration;

use farfield_shm::wire::control::{Counts, EntityState, Inspection, SpaceState, Streaming, TickTimes};
use serde::Serialize;

use super::clients::Clients;
use super::journalled_engine::JournalledEngine;
use super::scene_loader::SceneLoader;
use super::server::ControlServer;
use super::tick_timer::TickTimer;
use crate::commands::{entity_state, format_hash, space_states};
use crate::engine::Engine;
use crate::history::TickId;

/// Returns the reply to `inspect`, without the ring's epoch and segment, which only the I/O thread knows.
pub fn inspection(
    runner: &JournalledEngine,
    timer: &TickTimer,
    clients: &Clients,
    server: &ControlServer,
    scenes: &SceneLoader,
) -> Inspection {
    let (TickId { timeline, tick }, world, config) = (runner.tick_id(), runner.world(), runner.run().config());
    let replayed = runner.replay.as_ref().and_then(|replay| replay.tick_range(runner.engine.timeline()));
    Inspection {
        sim_pid: std::process::id(),
        game: config.game.name.into(),
        scene: config.source.clone(),
        scenes: scenes.loadable().into(),
        timeline,
        tick,
        hash: format_hash(runner.engine.hash()),
        paused: runner.clock.is_paused(),
        speed: runner.clock.speed(),
        warp: world.warp(),
        spaces: world.globals.spaces.iter().count() as u64,
        replay: replayed.map(|ticks| [*ticks.start(), *ticks.end()]),
        save: runner.output.save_path.as_ref().map(|save| save.display().to_string()),
        journal: runner.output.journal.is_recording(),
        notice: runner.packets.notices.text().into(),
        counts: world.counts(),
        streaming: runner.engine.streaming_stats(),
        tick_ms: timer.tick_times(),
        stages: timer.stage_times(),
        ticks_late: runner.clock.ticks_late(),
        clients: clients.describe(),
        clients_dropped: server.clients_dropped(),
        requests_refused: runner.output.requests_refused(),
        instructions: crate::physics::instructions().into(),
        contacts_left_out: world.contacts_left_out(),
        ..Inspection::default()
    }
}

/// The final state of a run. Its field names are the keys that `--json` prints.
#[derive(Serialize)]
pub struct RunSummary {
    pub tick: u64,
    timeline: u64,
    pub hash: String,
    counts: Counts,
    streaming: Streaming,
    tick_ms: TickTimes,
    /// The real time from when the world was ready to its last tick.
    seconds: f64,
    /// The entities that have names.
    entities: BTreeMap<String, EntityState>,
    warp: f64,
    /// The named spaces below the root.
    spaces: BTreeMap<String, SpaceState>,
}

impl RunSummary {
    pub fn new(engine: &Engine, timer: &TickTimer, elapsed: Duration) -> Self {
        let world = engine.world();
        let named = world.entities().filter_map(|entity| Some((entity.name()?.into(), entity_state(world, entity))));
        Self {
            tick: world.tick_count(),
            timeline: engine.timeline(),
            hash: format_hash(engine.hash()),
            counts: world.counts(),
            streaming: engine.streaming_stats(),
            tick_ms: timer.tick_times(),
            seconds: elapsed.as_secs_f64(),
            entities: named.collect(),
            warp: world.warp(),
            spaces: space_states(world),
        }
    }
}
