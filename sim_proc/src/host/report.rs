//! What a simulation says of itself: in packets, to `inspect`, and at its end.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use farfield_shm::wire::control::{Counts, EntityState, Inspection, SpaceState, Streaming, TickTimes};
use serde::Serialize;

use super::Host;
use super::queries::state_of;
use crate::history::{Moment, hash_text};
use crate::limits::MAX_NOTICE_BYTES;
use crate::publish::Status;

/// The messages in every window: the engine's own, and one from a client.
#[derive(Default)]
pub struct Notices {
    engine: String,
    client: String,
    joined: String,
}

impl Notices {
    pub fn engine(&self) -> &str {
        &self.engine
    }

    /// Returns whether that changed what is shown.
    pub fn set_engine(&mut self, text: String) -> bool {
        self.engine = text;
        self.join()
    }

    /// Returns whether that changed what is shown.
    pub fn set_client(&mut self, text: String) -> bool {
        self.client = text;
        self.join()
    }

    fn join(&mut self) -> bool {
        let engine = &self.engine[..self.engine.floor_char_boundary(MAX_NOTICE_BYTES)];
        // A NUL would end a record of the packet early.
        let joined = format!("{engine}\n{}", self.client).trim_matches('\n').replace('\0', " ");
        std::mem::replace(&mut self.joined, joined) != self.joined
    }
}

/// What `--json` prints.
#[derive(Serialize)]
pub struct Summary {
    pub tick: u64,
    timeline: u64,
    pub hash: String,
    counts: Counts,
    streaming: Streaming,
    tick_ms: TickTimes,
    /// Real time from when the world was ready to its last tick.
    seconds: f64,
    entities: BTreeMap<String, EntityState>,
    warp: f64,
    /// Those below the root.
    spaces: BTreeMap<String, SpaceState>,
}

impl Host {
    /// Encodes the world into the batch's packet.
    pub(super) fn publish(&mut self) {
        let timeline = self.moment().timeline;
        self.views.clear();
        self.views.extend(self.clients.iter().filter_map(|client| client.view));
        let status = Status {
            timeline,
            paused: self.clock.is_paused() && self.job.is_none(),
            replay: self.replay.is_some(),
            speed: if self.job.is_some() { 0.0 } else { self.clock.speed() as f32 },
            notice: &self.notices.joined,
            views: &self.views,
            cells: self.streamer.cells(),
        };
        self.publisher.encode(self.run.world_to_read(), &status, &mut self.batch.outgoing);
        (self.batch.has_packet, self.stale, self.last_packet) = (true, false, Instant::now());
    }

    /// All but the ring's part, which the recorder knows.
    pub(super) fn inspection(&self) -> Inspection {
        let Moment { timeline, tick } = self.moment();
        let span = self.replay.as_ref().and_then(|replay| replay.playback.span(self.run.moment().timeline));
        Inspection {
            sim_pid: std::process::id(),
            game: self.run.stage().game.name.into(),
            scene: self.run.stage().source.clone(),
            scenes: self.scenes.clone(),
            timeline,
            tick,
            hash: hash_text(self.run.hash()),
            paused: self.clock.is_paused(),
            speed: self.clock.speed(),
            warp: self.run.world().warp(),
            spaces: self.run.world().spaces().count() as u64,
            replay: span.map(|span| [*span.start(), *span.end()]),
            save: self.save.as_ref().map(|save| save.display().to_string()),
            journal: self.ledger.is_recording(),
            notice: self.notices.joined.clone(),
            counts: self.run.world().counts(),
            streaming: self.streamer.describe(self.run.world()),
            tick_ms: self.timings.summary(),
            ticks_late: self.clock.ticks_late(),
            clients: self.clients.describe(),
            clients_dropped: self.server.clients_dropped(),
            requests_refused: self.requests_refused,
            instructions: crate::physics::instructions().into(),
            contacts_left_out: self.run.world().contacts_left_out(),
            ..Inspection::default()
        }
    }

    pub(super) fn summary(&self, elapsed: Duration) -> Summary {
        let (Moment { timeline, tick }, world) = (self.run.moment(), self.run.world());
        let named = world.entities().filter_map(|entity| Some((entity.name()?.into(), state_of(world, entity))));
        Summary {
            tick,
            timeline,
            hash: hash_text(self.run.hash()),
            counts: world.counts(),
            streaming: self.streamer.describe(world),
            tick_ms: self.timings.summary(),
            seconds: elapsed.as_secs_f64(),
            entities: named.collect(),
            warp: world.warp(),
            spaces: super::spaces::states(world),
        }
    }
}
