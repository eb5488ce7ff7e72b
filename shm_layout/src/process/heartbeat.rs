//! A child's heartbeat to the launcher, and the flag that tells the child to stop.
//!
//! The main loop only touches atomics. A helper thread sends the reports, since `ipc-channel`'s `send` blocks when the
//! launcher isn't reading.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use ipc_channel::TryRecvError;
use ipc_channel::ipc::{self, IpcReceiver, IpcSender};
use serde::{Deserialize, Serialize};

use super::exit_status::EXIT_FAILURE;
use super::variables::LIFELINE_VARIABLE;
use crate::os;

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// How long a child has to save and exit once the launcher is dead.
const ORPHAN_GRACE: Duration = Duration::from_secs(3);
/// A second Ctrl-C this long after the first ends the process at once. An earlier one is taken for a duplicate, because
/// `timeout` signals both a process and its group.
const FORCE_QUIT_DELAY: Duration = Duration::from_millis(500);

/// A child's first message, which hands the launcher its ends of both channels.
#[derive(Serialize, Deserialize)]
pub struct Handshake {
    /// Receives ten reports a second, and one more at a panic.
    pub reports: IpcReceiver<HeartbeatReport>,
    /// Sends the request to stop. Dropping it tells the child that the launcher is dead.
    pub stop: IpcSender<StopRequest>,
}

/// The launcher's request that a child save and exit.
#[derive(Serialize, Deserialize)]
pub struct StopRequest;

/// A child's periodic report of its progress.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeartbeatReport {
    /// The number of iterations of the child's main loop.
    pub beats: u64,
    /// The last tick that the child finished.
    pub tick: u64,
    /// Whether the main loop is in a long operation, during which it isn't expected to beat.
    pub loading: bool,
}

#[derive(Default)]
struct HeartbeatState {
    beats: AtomicU64,
    tick: AtomicU64,
    loading_guards: AtomicU32,
    stop: Arc<AtomicBool>,
    reports: OnceLock<Mutex<IpcSender<HeartbeatReport>>>,
}

/// A process's heartbeat: it tells the launcher that the process isn't hung, and tells the process when to stop. Clones
/// share their state.
///
/// The default value is inert: it has no launcher and handles no signal.
#[derive(Clone, Default)]
pub struct Heartbeat(Arc<HeartbeatState>);

impl Heartbeat {
    /// Returns this process's heartbeat. The first call installs handlers for SIGTERM, SIGINT and SIGHUP, and connects
    /// to the launcher if there is one. Make that call early, on the main thread.
    pub fn from_env() -> Self {
        static PROCESS: OnceLock<Heartbeat> = OnceLock::new();
        let start = || {
            let heartbeat = Self::default();
            if let Err(error) = os::handle_stop_signals(&heartbeat.0.stop, FORCE_QUIT_DELAY) {
                tracing::warn!("can't handle signals, so one will end this process unsaved: {error}");
            }
            // A grandchild inherits an address that has been used, and is then simply unsupervised.
            if let Some(Err(error)) = std::env::var(LIFELINE_VARIABLE).ok().map(|address| heartbeat.connect(address)) {
                tracing::debug!("unsupervised: {error}");
            }
            heartbeat
        };
        PROCESS.get_or_init(start).clone()
    }

    /// Returns whether a launcher supervises this process.
    pub fn is_supervised(&self) -> bool {
        self.0.reports.get().is_some()
    }

    /// Records an iteration of the main loop. Call it at least once a second, even while idle. The first call marks the
    /// end of start-up, and the process has no deadline until then.
    pub fn beat(&self) {
        self.0.beats.fetch_add(1, Relaxed);
    }

    /// Records the last finished tick, from which the launcher tells whether a crash recurs at one point.
    pub fn progress(&self, tick: u64) {
        self.0.tick.store(tick, Relaxed);
    }

    /// Suspends hang detection until the guard is dropped.
    #[must_use = "loading ends when the guard is dropped"]
    pub fn loading(&self) -> LoadingGuard {
        self.0.loading_guards.fetch_add(1, Relaxed);
        LoadingGuard(self.clone())
    }

    /// Returns whether to save and exit, which follows a signal, the launcher's request or the launcher's death.
    pub fn should_stop(&self) -> bool {
        self.0.stop.load(Relaxed)
    }

    /// Makes [`should_stop`](Self::should_stop) true.
    pub fn stop(&self) {
        self.0.stop.store(true, Relaxed);
    }

    fn connect(&self, address: String) -> Result<(), Box<dyn std::error::Error>> {
        let (report_sender, reports) = ipc::channel()?;
        let (stop, stop_receiver) = ipc::channel()?;
        IpcSender::connect(address)?.send(Handshake { reports, stop })?;
        self.0.reports.get_or_init(|| Mutex::new(report_sender));

        let heartbeat = self.clone();
        std::thread::Builder::new()
            .name("heartbeat".into())
            .spawn(move || heartbeat.report_until_orphaned(&stop_receiver))?;
        os::survive_parent_death();

        let (heartbeat, print_panic) = (self.clone(), std::panic::take_hook());
        std::panic::set_hook(Box::new(move |panic| {
            print_panic(panic);
            heartbeat.report();
        }));
        Ok(())
    }

    /// Sends reports until the launcher dies. It then gives the process a grace period, and ends it.
    fn report_until_orphaned(&self, stop: &IpcReceiver<StopRequest>) {
        loop {
            self.report();
            match stop.try_recv_timeout(REPORT_INTERVAL) {
                Ok(StopRequest) => self.stop(),
                Err(TryRecvError::IpcError(ipc_channel::IpcError::Disconnected)) => break,
                // The wait timed out, or a signal interrupted it.
                Err(_) => {}
            }
        }
        self.stop();
        std::thread::sleep(ORPHAN_GRACE);
        os::exit_immediately(EXIT_FAILURE);
    }

    fn report(&self) {
        let HeartbeatState { beats, tick, loading_guards, reports, .. } = &*self.0;
        if let Some(Ok(sender)) = reports.get().map(Mutex::lock) {
            let (beats, tick, loading) = (beats.load(Relaxed), tick.load(Relaxed), loading_guards.load(Relaxed) > 0);
            // A dead launcher is noticed on the other channel.
            let _ = sender.send(HeartbeatReport { beats, tick, loading });
        }
    }
}

/// A guard that keeps the launcher from taking a silent main loop for a hung one.
pub struct LoadingGuard(Heartbeat);

impl Drop for LoadingGuard {
    fn drop(&mut self) {
        self.0.0.loading_guards.fetch_sub(1, Relaxed);
    }
}
