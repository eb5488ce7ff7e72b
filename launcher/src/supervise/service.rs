//! A program that is to be kept running, through any number of children.

use std::time::{Duration, Instant};

use farfield_shm::process::RESUME_VARIABLE;

use super::child::{Child, Exit};
use super::program::Program;
use super::restart::RestartPolicy;

enum State {
    Due(Instant),
    Running(Box<Child>),
    Down,
}

/// Starts when first polled. After each exit it stays down until told otherwise.
pub struct Service {
    program: Program,
    hang_timeout: Option<Duration>,
    policy: RestartPolicy,
    state: State,
    starts: u32,
}

impl Service {
    pub fn new(program: Program, hang_timeout: Option<Duration>) -> Self {
        Self { program, hang_timeout, policy: RestartPolicy::default(), state: State::Due(Instant::now()), starts: 0 }
    }

    /// Starts a child if one is due, and returns its exit once.
    pub fn poll(&mut self) -> Option<Exit> {
        let exit = match &mut self.state {
            State::Due(when) if Instant::now() >= *when => {
                let program = self.program.clone().setting(RESUME_VARIABLE, (self.starts > 0).then_some("1"));
                self.starts += 1;
                match Child::spawn(&program, self.hang_timeout) {
                    Ok(child) => {
                        self.state = State::Running(Box::new(child));
                        return None;
                    }
                    Err(error) => Exit::not_started(&self.program, &error),
                }
            }
            State::Running(child) => child.poll()?,
            State::Due(_) | State::Down => return None,
        };
        self.state = State::Down;
        Some(exit)
    }

    /// Arranges another start after a failure, or else says why there will be none.
    pub fn restart(&mut self, exit: &Exit) -> Result<(), String> {
        let label = &self.program.label;
        let Some(wait) = self.policy.after(exit) else {
            return Err(format!("gave up on {label} after {} tries. The last time it {exit:#}", self.policy.tries()));
        };
        tracing::warn!("{label} {exit}; starting it again in {} ms", wait.as_millis());
        self.state = State::Due(Instant::now() + wait);
        Ok(())
    }

    /// Goes on with another program, whose record is clean. No child may be running.
    pub fn replace(&mut self, program: Program) {
        *self = Self { starts: self.starts, ..Self::new(program, self.hang_timeout) };
    }

    /// Asks the child to exit, or calls off its start.
    pub fn stop(&mut self, grace: Duration) {
        match &mut self.state {
            State::Running(child) => child.stop(grace),
            _ => self.state = State::Down,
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

    pub fn child(&self) -> Option<&Child> {
        match &self.state {
            State::Running(child) => Some(child),
            _ => None,
        }
    }

    pub fn is_down(&self) -> bool {
        matches!(self.state, State::Down)
    }

    /// Whether any child that has failed got past tick 0.
    pub fn has_ticked(&self) -> bool {
        self.policy.furthest_tick() > 0
    }

    /// Whether there has been no child but the first.
    pub fn is_first_start(&self) -> bool {
        self.starts <= 1
    }
}
