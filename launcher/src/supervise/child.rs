//! One child process: starting it, detecting a hang, and stopping it.

use std::io;
use std::process::Stdio;
use std::time::{Duration, Instant};

use farfield_shm::os::ProcessGroup;
use farfield_shm::process::LIFELINE_VARIABLE;

use super::exit::{ChildExit, ExitCause};
use super::heartbeat_monitor::HeartbeatMonitor;
use super::output_relay::OutputRelay;
use super::program::Program;
use crate::limits::SHORT_GRACE;

/// How long to wait for a dead child's remaining output and reports.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

/// A running program and every process that it has started. Dropping it kills them all.
pub struct ChildProcess {
    process: ProcessGroup,
    monitor: HeartbeatMonitor,
    output: OutputRelay,
    started: Instant,
    is_stock: bool,
    hang_timeout: Option<Duration>,
    /// The deadline for killing the child, once it has been asked to stop.
    kill_at: Option<Instant>,
    hung: Option<Duration>,
    exit: Option<ChildExit>,
}

impl ChildProcess {
    /// Starts a program. Call it on the main thread, because the child is killed when the calling thread ends.
    pub fn spawn(program: &Program, hang_timeout: Option<Duration>) -> io::Result<Self> {
        let (pipe_reader, pipe_writer) = io::pipe()?;
        let output = OutputRelay::start(&program.label, pipe_reader)?;
        let mut command = program.command();
        command.stdin(Stdio::null()).stdout(pipe_writer.try_clone()?).stderr(pipe_writer);
        let mut monitor = HeartbeatMonitor::listen(program.is_stock)?;
        command.env(LIFELINE_VARIABLE, monitor.address());
        let process = ProcessGroup::spawn(command).inspect_err(|_| monitor.finish(Instant::now() + DRAIN_TIMEOUT))?;
        tracing::debug!("{} is process {}", program.label, process.id());
        Ok(Self {
            process,
            monitor,
            output,
            started: Instant::now(),
            is_stock: program.is_stock,
            hang_timeout,
            kill_at: None,
            hung: None,
            exit: None,
        })
    }

    /// Returns how the child ended, if it has. Kills the child if it is hung, or has missed its deadline to stop.
    pub fn poll(&mut self) -> Option<ChildExit> {
        if self.exit.is_none() {
            self.exit = self.check();
        }
        self.exit.clone()
    }

    fn check(&mut self) -> Option<ChildExit> {
        let silence = self.monitor.silence();
        let Ok(Some(termination)) = self.process.try_wait() else {
            if self.kill_at.is_none() {
                self.hung = self.hung.or(self.hang_timeout.filter(|&timeout| silence > timeout));
            }
            if self.hung.is_some() || self.kill_at.is_some_and(|deadline| Instant::now() > deadline) {
                self.process.kill();
            }
            return None;
        };
        // The child's own children would otherwise keep its world or its window open.
        self.process.kill();
        let deadline = Instant::now() + DRAIN_TIMEOUT;
        self.monitor.finish(deadline);
        Some(ChildExit {
            cause: self.hung.map_or(termination.into(), ExitCause::Hung),
            connected: self.monitor.is_connected(),
            uptime: self.uptime(),
            tick: self.monitor.tick(),
            last_output: self.output.finish(deadline),
        })
    }

    /// Returns how long the child has run since start-up, or `None` if it is still starting. A program without a
    /// heartbeat is assumed to start in one second.
    pub fn uptime(&self) -> Option<Duration> {
        if self.is_stock || self.monitor.is_connected() {
            self.monitor.uptime()
        } else {
            self.started.elapsed().checked_sub(Duration::from_secs(1))
        }
    }

    /// Asks the child to save and exit within `grace`. One that is still starting has nothing to save, and gets
    /// [`SHORT_GRACE`].
    pub fn stop(&mut self, grace: Duration) {
        if self.kill_at.is_none() {
            self.kill_at = Some(Instant::now() + self.monitor.uptime().map_or(SHORT_GRACE, |_| grace));
            self.monitor.request_stop();
            self.process.terminate();
        }
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn is_stopping(&self) -> bool {
        self.kill_at.is_some()
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        if self.exit.is_none() {
            self.process.kill();
            let _ = self.process.wait();
        }
    }
}
