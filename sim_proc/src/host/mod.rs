//! The process around an [`Engine`](crate::engine::Engine): its command line, clock, control socket, save and ring.
//!
//! One thread, the tick thread, owns the engine. It serves requests between ticks, and hands everything that it has to
//! store, publish or send to the I/O thread as a batch, so it does no I/O of its own.
//!
//! | Part | Job |
//! |---|---|
//! | [`server`] | Reads and writes the control socket, on threads of its own. |
//! | [`output`] | Stores the journal and checkpoints, publishes packets and sends replies, in that order. |
//! | [`runner`] | Changes and ticks the engine, and has each change journalled and shown. |
//! | [`dispatch`] | Carries out each request. |
//! | [`main_loop`] | Owns all of these, and decides when to serve, tick, publish and stop. |
//! | [`startup`] | Builds a host for a new world, a saved one or a replay. |

mod args;
mod clients;
mod clock;
mod dispatch;
mod entry_points;
mod error;
mod journalled_engine;
mod main_loop;
mod no_observer_warning;
mod output;
mod packet_scheduler;
mod players;
mod replay;
mod replay_streamer;
mod request_queue;
mod scene_loader;
mod scene_watcher;
mod server;
mod startup;
mod status_report;
mod step_request;
mod stop_conditions;
mod tick_timer;

pub use args::{ReplayArgs, RunningArgs, SimArgs};
pub use entry_points::{main, run_game, run_replay, run_sim};
#[cfg(any(test, fuzzing))]
pub use {
    clock::check_speed,
    server::{ResolvedCommand, parse_request},
};
