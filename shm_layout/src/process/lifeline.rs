//! A child's end of supervision.
//!
//! The main loop only touches atomics. A helper thread does all the talking, since `ipc-channel`'s
//! `send` blocks when the launcher isn't reading.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use ipc_channel::TryRecvError;
use ipc_channel::ipc::{self, IpcReceiver, IpcSender};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::{EXIT_FAILURE, children};

/// The environment variable that holds the address of the launcher's one-shot server.
pub const LIFELINE_VARIABLE: &str = "FARFIELD_LIFELINE";

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// How long a child has to save and leave once the launcher is dead.
const ORPHAN_GRACE: Duration = Duration::from_secs(3);
/// A second Ctrl-C this long after the first ends the process at once. An earlier one is an echo:
/// `timeout` signals both a process and its group.
const INSISTENCE: Duration = Duration::from_millis(500);

/// A child's first message, which hands the launcher its ends of both channels.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    /// Ten reports a second, and one at a panic.
    pub reports: IpcReceiver<Report>,
    /// Dropping it tells the child that the launcher is dead.
    pub stop: IpcSender<Stop>,
}

/// The launcher's word to save and exit.
#[derive(Serialize, Deserialize)]
pub struct Stop;

/// How a child is getting on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// Turns of its main loop.
    pub beats: u64,
    /// The last tick that it finished.
    pub tick: u64,
    /// Its main loop is rightly busy with something long.
    pub loading: bool,
}

#[derive(Default)]
struct State {
    beats: AtomicU64,
    tick: AtomicU64,
    loads: AtomicU32,
    stop: Arc<AtomicBool>,
    reports: OnceLock<Mutex<IpcSender<Report>>>,
}

/// Tells the launcher that this process is well, and this process when to stop. Clones share it.
///
/// The default one is inert: it has no launcher and hears no signal.
#[derive(Clone, Default)]
pub struct Lifeline(Arc<State>);

impl Lifeline {
    /// This process's lifeline. The first call, which belongs early on the main thread, takes over
    /// SIGTERM, SIGINT and SIGHUP and greets the launcher if there is one.
    pub fn from_env() -> Self {
        static PROCESS: OnceLock<Lifeline> = OnceLock::new();
        let start = || {
            let lifeline = Self::default();
            if let Err(error) = lifeline.hear_signals() {
                tracing::warn!("can't handle signals, so one will end this process unsaved: {error}");
            }
            // A grandchild inherits an address that has been used, and is then simply unsupervised.
            if let Some(Err(error)) = std::env::var(LIFELINE_VARIABLE).ok().map(|address| lifeline.connect(address)) {
                tracing::debug!("unsupervised: {error}");
            }
            lifeline
        };
        PROCESS.get_or_init(start).clone()
    }

    /// Whether a launcher is watching.
    pub fn is_supervised(&self) -> bool {
        self.0.reports.get().is_some()
    }

    /// Shows that the main loop turns. Call it at least once a second, even while idle. The first
    /// call says that start-up is over; until then there is no hurry.
    pub fn beat(&self) {
        self.0.beats.fetch_add(1, Relaxed);
    }

    /// Notes the last finished tick, by which the launcher tells a crash that recurs from one that doesn't.
    pub fn progress(&self, tick: u64) {
        self.0.tick.store(tick, Relaxed);
    }

    /// Excuses the main loop from beating until the guard is dropped.
    #[must_use = "loading ends when the guard is dropped"]
    pub fn loading(&self) -> Loading {
        self.0.loads.fetch_add(1, Relaxed);
        Loading(self.clone())
    }

    /// Whether to save and exit: after a signal, the launcher's word or the launcher's death.
    pub fn should_stop(&self) -> bool {
        self.0.stop.load(Relaxed)
    }

    /// Makes [`should_stop`](Self::should_stop) true.
    pub fn stop(&self) {
        self.0.stop.store(true, Relaxed);
    }

    fn hear_signals(&self) -> std::io::Result<()> {
        let (started, first) = (Instant::now(), AtomicU64::new(u64::MAX));
        let end_if_insistent = move || {
            let now = started.elapsed().as_millis() as u64;
            if now.saturating_sub(first.fetch_min(now, Relaxed)) > INSISTENCE.as_millis() as u64 {
                let _ = signal_hook::low_level::emulate_default_handler(SIGINT);
            }
        };
        // SAFETY: reading the clock, an atomic and raising a signal are all safe in a signal handler.
        unsafe { signal_hook::low_level::register(SIGINT, end_if_insistent) }?;
        let hang_up = (!children::is_ignored(SIGHUP)).then_some(SIGHUP);
        for signal in [SIGTERM, SIGINT].into_iter().chain(hang_up) {
            signal_hook::flag::register(signal, self.0.stop.clone())?;
        }
        Ok(())
    }

    fn connect(&self, address: String) -> Result<(), Box<dyn std::error::Error>> {
        let (report_sender, reports) = ipc::channel()?;
        let (stop, stop_receiver) = ipc::channel()?;
        IpcSender::connect(address)?.send(Hello { reports, stop })?;
        self.0.reports.get_or_init(|| Mutex::new(report_sender));

        let lifeline = self.clone();
        std::thread::Builder::new().name("lifeline".into()).spawn(move || lifeline.keep_in_touch(&stop_receiver))?;
        children::outlive_launcher_briefly();

        let (lifeline, print_panic) = (self.clone(), std::panic::take_hook());
        std::panic::set_hook(Box::new(move |panic| {
            print_panic(panic);
            lifeline.report();
        }));
        Ok(())
    }

    fn keep_in_touch(&self, stop: &IpcReceiver<Stop>) {
        loop {
            self.report();
            match stop.try_recv_timeout(REPORT_INTERVAL) {
                Ok(Stop) => self.stop(),
                Err(TryRecvError::IpcError(ipc_channel::IpcError::Disconnected)) => break,
                // Nothing came, or a signal cut the wait short.
                Err(_) => {}
            }
        }
        self.stop();
        std::thread::sleep(ORPHAN_GRACE);
        signal_hook::low_level::exit(EXIT_FAILURE.into());
    }

    fn report(&self) {
        let State { beats, tick, loads, reports, .. } = &*self.0;
        if let Some(Ok(sender)) = reports.get().map(Mutex::lock) {
            let (beats, tick, loading) = (beats.load(Relaxed), tick.load(Relaxed), loads.load(Relaxed) > 0);
            // A dead launcher is noticed on the other channel.
            let _ = sender.send(Report { beats, tick, loading });
        }
    }
}

/// While it lives, a silent main loop isn't taken for a hung one.
pub struct Loading(Lifeline);

impl Drop for Loading {
    fn drop(&mut self) {
        self.0.0.loads.fetch_sub(1, Relaxed);
    }
}
