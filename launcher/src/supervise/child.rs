//! One run of one program.

use std::fmt;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use farfield_shm::process::{LIFELINE_VARIABLE, Signal, Tether, signal_group, spawn_tethered};

use super::health::Health;
use super::output::Output;
use super::program::Program;
use crate::limits::SHORT_GRACE;

/// How long a dead child's last words may take to come through.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// Why a child is no longer running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Status(u8),
    /// By a signal that somebody sent.
    Killed(i32),
    /// By a signal that it brought on itself, such as SIGSEGV or SIGABRT.
    Faulted(i32),
    Hung(Duration),
    /// The system wouldn't run the program.
    NotStarted,
}

impl From<ExitStatus> for Cause {
    fn from(status: ExitStatus) -> Self {
        /// SIGHUP, SIGINT, SIGKILL and SIGTERM, whose numbers POSIX fixes.
        const SENT: [i32; 4] = [1, 2, 9, 15];

        match status.signal() {
            Some(signal) if SENT.contains(&signal) => Self::Killed(signal),
            Some(signal) => Self::Faulted(signal),
            None => Self::Status(status.code().unwrap_or_default() as u8),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => write!(f, "exited with status {status}"),
            Self::Killed(signal) => write!(f, "was killed by signal {signal}"),
            Self::Faulted(signal) => write!(f, "crashed with signal {signal}"),
            Self::Hung(silence) => write!(f, "hung for {} s", silence.as_secs()),
            Self::NotStarted => write!(f, "couldn't be started"),
        }
    }
}

/// How a child ended.
#[derive(Clone, Debug)]
pub struct Exit {
    pub cause: Cause,
    /// Whether it ever took up its lifeline.
    pub greeted: bool,
    /// How long it worked, if it got past starting up.
    pub worked: Option<Duration>,
    /// The last tick that it reported.
    pub tick: u64,
    pub last_output: Vec<String>,
}

impl Exit {
    pub fn not_started(program: &Program, error: &io::Error) -> Self {
        let last_output = vec![format!("{}: {error}", program.path.display())];
        Self { cause: Cause::NotStarted, greeted: false, worked: None, tick: 0, last_output }
    }
}

impl fmt::Display for Exit {
    /// Continues a sentence whose subject is the child. The alternate form adds its last output.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)?;
        if self.tick > 0 {
            write!(f, " after tick {}", self.tick)?;
        }
        match &self.last_output[..] {
            _ if !f.alternate() => Ok(()),
            [] => write!(f, ", and printed nothing"),
            lines => write!(f, ". Its last output:\n    {}", lines.join("\n    ")),
        }
    }
}

/// A running program and all that it has started. Dropping it kills them.
pub struct Child {
    process: std::process::Child,
    health: Health,
    output: Output,
    started: Instant,
    is_stock: bool,
    hang_timeout: Option<Duration>,
    /// Once it has been asked to stop, when it will be killed.
    kill_at: Option<Instant>,
    hung: Option<Duration>,
    exit: Option<Exit>,
    _tether: Tether,
}

impl Child {
    /// Starts a program. Call it on the main thread, whose end is what kills an orphan.
    pub fn spawn(program: &Program, hang_timeout: Option<Duration>) -> io::Result<Self> {
        let (pipe, into_pipe) = io::pipe()?;
        let output = Output::relay(&program.label, pipe)?;
        let mut command = program.command();
        command.stdin(Stdio::null()).stdout(into_pipe.try_clone()?).stderr(into_pipe);
        let mut health = Health::listen(program.is_stock)?;
        command.env(LIFELINE_VARIABLE, health.address());
        let (process, tether) = spawn_tethered(command).inspect_err(|_| health.finish(Instant::now() + LAST_WORDS))?;
        tracing::debug!("{} is process {}", program.label, process.id());
        Ok(Self {
            process,
            health,
            output,
            started: Instant::now(),
            is_stock: program.is_stock,
            hang_timeout,
            kill_at: None,
            hung: None,
            exit: None,
            _tether: tether,
        })
    }

    /// How it ended, if it has. Kills it if it is hung, or is late in stopping.
    pub fn poll(&mut self) -> Option<Exit> {
        if self.exit.is_none() {
            self.exit = self.look();
        }
        self.exit.clone()
    }

    fn look(&mut self) -> Option<Exit> {
        let silence = self.health.silence();
        let Ok(Some(status)) = self.process.try_wait() else {
            if self.kill_at.is_none() {
                self.hung = self.hung.or(self.hang_timeout.filter(|&timeout| silence > timeout));
            }
            if self.hung.is_some() || self.kill_at.is_some_and(|deadline| Instant::now() > deadline) {
                signal_group(&self.process, Signal::Kill);
            }
            return None;
        };
        // What it started would otherwise hold on to its world, or its window.
        signal_group(&self.process, Signal::Kill);
        let deadline = Instant::now() + LAST_WORDS;
        self.health.finish(deadline);
        Some(Exit {
            cause: self.hung.map_or(status.into(), Cause::Hung),
            greeted: self.health.has_greeted(),
            worked: self.worked(),
            tick: self.health.tick(),
            last_output: self.output.finish(deadline),
        })
    }

    /// How long it has worked, if it is past starting up. A program without a lifeline can't say, so
    /// for that it is any time after its first second.
    pub fn worked(&self) -> Option<Duration> {
        if self.is_stock || self.health.has_greeted() {
            self.health.worked()
        } else {
            self.started.elapsed().checked_sub(Duration::from_secs(1))
        }
    }

    /// Asks it to save and exit, within `grace` if it has got far enough to have anything to save.
    pub fn stop(&mut self, grace: Duration) {
        if self.kill_at.is_none() {
            self.kill_at = Some(Instant::now() + self.health.worked().map_or(SHORT_GRACE, |_| grace));
            self.health.ask_to_stop();
            signal_group(&self.process, Signal::Terminate);
            signal_group(&self.process, Signal::Continue);
        }
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn is_stopping(&self) -> bool {
        self.kill_at.is_some()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.exit.is_none() {
            signal_group(&self.process, Signal::Kill);
            let _ = self.process.wait();
        }
    }
}
