//! A supervised service: one program that is kept running through any number of child processes.

use std::time::{Duration, Instant};

use farfield_shm::process::RESUME_VARIABLE;

use super::child::ChildProcess;
use super::exit::ChildExit;
use super::program::Program;
use super::restart_policy::RestartPolicy;

enum ServiceState {
    Scheduled(Instant),
    Running(Box<ChildProcess>),
    Down,
}

/// A program that starts when it is first polled. After each exit it stays down until it is restarted or replaced.
pub struct Service {
    program: Program,
    hang_timeout: Option<Duration>,
    policy: RestartPolicy,
    state: ServiceState,
    starts: u32,
}

impl Service {
    pub fn new(program: Program, hang_timeout: Option<Duration>) -> Self {
        Self {
            program,
            hang_timeout,
            policy: RestartPolicy::default(),
            state: ServiceState::Scheduled(Instant::now()),
            starts: 0,
        }
    }

    /// Starts a child if one is due, and returns its exit once.
    pub fn poll(&mut self) -> Option<ChildExit> {
        let exit = match &mut self.state {
            ServiceState::Scheduled(when) if Instant::now() >= *when => {
                let program = self.program.clone().env(RESUME_VARIABLE, (self.starts > 0).then_some("1"));
                self.starts += 1;
                match ChildProcess::spawn(&program, self.hang_timeout) {
                    Ok(child) => {
                        self.state = ServiceState::Running(Box::new(child));
                        return None;
                    }
                    Err(error) => ChildExit::not_started(&self.program, &error),
                }
            }
            ServiceState::Running(child) => child.poll()?,
            ServiceState::Scheduled(_) | ServiceState::Down => return None,
        };
        self.state = ServiceState::Down;
        Some(exit)
    }

    /// Schedules another start after a failure, or returns the message that says why there will be none.
    pub fn restart(&mut self, exit: &ChildExit) -> Result<(), String> {
        let label = &self.program.label;
        let Some(delay) = self.policy.delay_after(exit) else {
            return Err(format!("gave up on {label} after {} tries. The last time it {exit:#}", self.policy.tries()));
        };
        tracing::warn!("{label} {exit}; starting it again in {} ms", delay.as_millis());
        self.state = ServiceState::Scheduled(Instant::now() + delay);
        Ok(())
    }

    /// Switches to another program, and resets the count of failures. No child may be running.
    pub fn replace(&mut self, program: Program) {
        *self = Self { starts: self.starts, ..Self::new(program, self.hang_timeout) };
    }

    /// Asks the child to exit, or cancels its scheduled start.
    pub fn stop(&mut self, grace: Duration) {
        match &mut self.state {
            ServiceState::Running(child) => child.stop(grace),
            _ => self.state = ServiceState::Down,
        }
    }

    pub fn label(&self) -> &str {
        &self.program.label
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn starts(&self) -> u32 {
        self.starts
    }

    pub fn child(&self) -> Option<&ChildProcess> {
        match &self.state {
            ServiceState::Running(child) => Some(child),
            _ => None,
        }
    }

    pub fn is_down(&self) -> bool {
        matches!(self.state, ServiceState::Down)
    }

    /// Returns whether any child that has failed got past tick 0.
    pub fn has_ticked(&self) -> bool {
        self.policy.furthest_tick() > 0
    }

    /// Returns whether the program has been started at most once.
    pub fn is_first_start(&self) -> bool {
        self.starts <= 1
    }
}
