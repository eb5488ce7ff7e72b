//! The process around a world: its clock, its control socket, its save and its packets.
//!
//! One thread owns the world. It serves requests between ticks, and hands all that it has to say to the
//! recorder's thread as a batch, so it does no I/O of its own.

mod archivist;
mod args;
mod clients;
mod clock;
mod entry_points;
mod escort;
mod events;
mod failure;
mod ledger;
mod players;
mod queries;
mod receipts;
mod recorder;
mod replay;
mod report;
mod run_loop;
mod scenes;
mod serve;
mod server;
mod spaces;
mod startup;
mod step;
mod vigil;
mod watch;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

pub use args::{ReplayArgs, RunningArgs, SimArgs};
use crossbeam::channel::Receiver;
pub use entry_points::{main, run_game, run_replay, run_sim};
use failure::Failure;
use farfield_shm::process::Lifeline;
use farfield_shm::wire::control::View;
#[cfg(any(test, fuzzing))]
pub use {
    queries::answer,
    server::{Order, check_speed, parse_request},
};

use crate::history::{Moment, Run};
use crate::publish::Publisher;
use crate::stream::Streamer;

/// All that the tick thread owns.
struct Host {
    run: Run,
    /// Where ticks come from, if not from simulating what clients ask.
    replay: Option<replay::Replay>,
    /// The tick at which to stop.
    last_tick: Option<u64>,
    clock: clock::Clock,
    timings: clock::Timings,
    lifeline: Lifeline,
    edits: Option<Receiver<watch::Edit>>,
    /// Those that a client may load.
    scenes: Vec<String>,

    server: server::Server,
    clients: clients::Clients,
    /// The step or seek that is under way.
    job: Option<step::Job>,
    /// What came while it was.
    deferred: VecDeque<(server::ClientId, server::Post)>,
    /// Those who asked to stop.
    stoppers: Vec<server::Caller>,
    /// When players who lost their connection with the last simulation leave, unless they are back.
    roll_call: Option<Instant>,
    receipts: receipts::Receipts,
    requests_refused: u64,

    save: Option<PathBuf>,
    ledger: ledger::Ledger,
    streamer: Streamer,
    publisher: Publisher,
    /// Kept so that gathering them allocates nothing.
    views: Vec<View>,
    notices: report::Notices,
    vigil: vigil::Vigil,
    /// Whether a new packet would show something that the last didn't.
    stale: bool,
    last_packet: Instant,
    batch: recorder::Batch,
    recorder: recorder::Recorder,
}

impl Host {
    /// The tick and timeline that clients are told. A replay numbers its own timelines.
    fn moment(&self) -> Moment {
        let moment = self.run.moment();
        self.replay.as_ref().map_or(moment, |replay| Moment { timeline: replay.timeline, ..moment })
    }
}
