//! The set of renderers that a launcher supervises, and the requests that add, restart, replace and remove them.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use farfield_shm::process::{EXIT_BAD_INPUT, EXIT_NO_GRAPHICS};

use super::admin_socket::{AdminClient, AdminRequest, RendererStatus};
use super::child::ChildProcess;
use super::exit::{ChildExit, ExitCause};
use super::outcome::RunOutcome;
use super::program::Program;
use super::service::Service;
use crate::failure::CommandFailure;
use crate::limits::{MAX_RENDERERS, SHORT_GRACE};

/// How far a renderer is through an admin request. The client gets its reply when the request is complete.
enum SwapPhase {
    Idle,
    /// The renderer is stopping, and will be started again.
    Restarting(AdminClient),
    /// The renderer hasn't finished starting. Any renderer that it replaces keeps running until it has.
    OnTrial {
        client: AdminClient,
        is_new: bool,
    },
    /// The renderer is stopping, and will be removed.
    Removing(AdminClient),
}

struct SupervisedRenderer {
    /// The number that users know it by. During a swap the old and the new renderer share it.
    number: u32,
    service: Service,
    phase: SwapPhase,
    /// Whether the run's own command line named it, in which case bad input at its first start ends the run.
    is_from_command_line: bool,
}

pub struct RendererSet {
    all: Vec<SupervisedRenderer>,
    last_number: u32,
    hang_timeout: Option<Duration>,
    /// False for a run that began headless, which outlasts any windows that are added to it.
    ends_run_when_all_close: bool,
}

impl RendererSet {
    pub fn new(programs: Vec<Program>, hang_timeout: Option<Duration>) -> Self {
        let original = |(number, program)| SupervisedRenderer {
            number,
            service: Service::new(program, hang_timeout),
            phase: SwapPhase::Idle,
            is_from_command_line: true,
        };
        let all: Vec<SupervisedRenderer> = (1..).zip(programs).map(original).collect();
        Self { last_number: all.len() as u32, ends_run_when_all_close: !all.is_empty(), all, hang_timeout }
    }

    pub fn services(&mut self) -> impl Iterator<Item = &mut Service> {
        self.all.iter_mut().map(|renderer| &mut renderer.service)
    }

    /// Begins to carry out a request, or replies at once if it is a listing or is invalid.
    pub fn handle_request(&mut self, request: AdminRequest, client: AdminClient) {
        let index = match &request {
            AdminRequest::List => return client.reply(&Ok(self.list())),
            AdminRequest::Add(_) => self.make_room(),
            AdminRequest::Restart(number) | AdminRequest::Replace(number, _) | AdminRequest::Remove(number) => {
                self.find(*number)
            }
        };
        match (index, request) {
            (Err(failure), _) => client.reply(&Err(failure)),
            (Ok(_), AdminRequest::Add(program)) => {
                self.last_number += 1;
                self.start_on_trial(self.last_number, program, client);
            }
            (Ok(_), AdminRequest::Replace(number, program)) => self.start_on_trial(number, program, client),
            (Ok(index), AdminRequest::Restart(_)) => self.stop(index, SwapPhase::Restarting(client)),
            (Ok(index), _) => self.stop(index, SwapPhase::Removing(client)),
        }
    }

    /// Makes room for another renderer, by dropping a closed one if the set is full. Returns the new one's index.
    fn make_room(&mut self) -> Result<usize, CommandFailure> {
        if self.all.len() >= MAX_RENDERERS {
            let closed = self.all.iter().position(|other| other.service.is_down() && self.find(other.number).is_ok());
            let full = format!("a launcher runs at most {MAX_RENDERERS} renderers; remove one, or start this by hand");
            self.all.remove(closed.ok_or_else(|| CommandFailure::bad_input(full))?);
        }
        Ok(self.all.len())
    }

    fn find(&self, number: u32) -> Result<usize, CommandFailure> {
        if self.all.iter().any(|other| other.number == number && !matches!(other.phase, SwapPhase::Idle)) {
            return Err(CommandFailure::other(format!(
                "renderer {number} is being swapped already; try again in a moment"
            )));
        }
        let missing =
            || CommandFailure::bad_input(format!("there is no renderer {number}; `farfield renderers` lists them"));
        self.all.iter().position(|other| other.number == number).ok_or_else(missing)
    }

    fn start_on_trial(&mut self, number: u32, mut program: Program, client: AdminClient) {
        program.label = format!("render {number}");
        tracing::info!("starting {}: {}", program.label, program.command_line());
        let (service, phase) = (Service::new(program, self.hang_timeout), SwapPhase::OnTrial { client, is_new: true });
        self.all.push(SupervisedRenderer { number, service, phase, is_from_command_line: false });
    }

    fn stop(&mut self, index: usize, phase: SwapPhase) {
        let renderer = &mut self.all[index];
        (renderer.phase, renderer.is_from_command_line) = (phase, false);
        renderer.service.stop(SHORT_GRACE);
    }

    fn list(&self) -> Vec<RendererStatus> {
        let describe = |SupervisedRenderer { number, service, .. }: &SupervisedRenderer| {
            let state = match service.child() {
                Some(child) if child.is_stopping() => "stopping",
                Some(child) if child.uptime().is_some() => "running",
                None if service.is_down() => "closed",
                _ => "starting",
            };
            let (pid, command) = (service.child().map(ChildProcess::pid), service.program().command_line());
            RendererStatus { number: *number, state: state.into(), pid, starts: service.starts(), command }
        };
        let mut list: Vec<RendererStatus> = self.all.iter().map(describe).collect();
        list.sort_by_key(|status| status.number);
        list
    }

    /// Starts, restarts and removes the renderers that are due for it.
    pub fn poll(&mut self) -> ControlFlow<RunOutcome> {
        let mut closed = false;
        // The loop runs backward, because an iteration may remove its own renderer.
        for index in (0..self.all.len()).rev() {
            let renderer = &mut self.all[index];
            match (renderer.service.poll(), std::mem::replace(&mut renderer.phase, SwapPhase::Idle)) {
                (Some(exit), SwapPhase::Idle) => {
                    closed |= exit.cause == ExitCause::Status(0);
                    renderer.handle_unexpected_exit(&exit)?;
                }
                (exit, phase) => self.advance(index, phase, exit),
            }
        }
        let is_over = closed && self.ends_run_when_all_close && self.services().all(|service| service.is_down());
        if is_over { Break(RunOutcome::Stopped) } else { Continue(()) }
    }

    /// Advances the request that a renderer is part of to its next phase, if it is ready.
    fn advance(&mut self, index: usize, phase: SwapPhase, exit: Option<ChildExit>) {
        let SupervisedRenderer { number, service, .. } = &mut self.all[index];
        let (number, is_working) = (*number, service.child().and_then(ChildProcess::uptime).is_some());
        match (phase, exit) {
            (SwapPhase::Restarting(client), _) if service.is_down() => {
                service.replace(service.program().clone());
                self.all[index].phase = SwapPhase::OnTrial { client, is_new: false };
            }
            (SwapPhase::Removing(client), _) if service.is_down() => {
                self.all.remove(index);
                client.reply(&Ok(self.list()));
            }
            (SwapPhase::OnTrial { client, is_new }, Some(exit)) => {
                if is_new {
                    self.all.remove(index);
                }
                let outcome = if is_new { "nothing has changed" } else { "it stays closed" };
                let message = format!("the renderer didn't get going, so {outcome}. It {exit:#}");
                let is_bad_input = matches!(exit.cause, ExitCause::NotStarted | ExitCause::Status(EXIT_BAD_INPUT));
                client.reply(&Err(if is_bad_input {
                    CommandFailure::bad_input(message)
                } else {
                    CommandFailure::other(message)
                }));
            }
            (SwapPhase::OnTrial { client, .. }, None) if is_working => {
                match self.all[..index].iter().position(|earlier| earlier.number == number) {
                    Some(replaced) => self.stop(replaced, SwapPhase::Removing(client)),
                    None => client.reply(&Ok(self.list())),
                }
            }
            (phase, _) => self.all[index].phase = phase,
        }
    }
}

impl SupervisedRenderer {
    /// Handles an exit that no request asked for.
    fn handle_unexpected_exit(&mut self, exit: &ChildExit) -> ControlFlow<RunOutcome> {
        let (label, is_first) =
            (self.service.label().to_owned(), self.is_from_command_line && self.service.is_first_start());
        match exit.cause {
            ExitCause::Status(0) => {}
            ExitCause::Status(EXIT_NO_GRAPHICS) => {
                tracing::warn!("running headless, without {label}; Ctrl-C stops");
                if let Some(fallback) = self.service.program().fallback.clone() {
                    tracing::info!("open one of these addresses in a browser to see the world");
                    self.service.replace(*fallback);
                }
            }
            ExitCause::Status(EXIT_BAD_INPUT) if is_first => return Break(RunOutcome::BadInput),
            ExitCause::Status(EXIT_BAD_INPUT) => tracing::error!("the world runs on without {label}, which {exit}"),
            ExitCause::NotStarted if is_first => return Break(RunOutcome::not_started(&label, exit)),
            _ => {
                if let Err(message) = self.service.restart(exit) {
                    tracing::error!("{message}\nThe world runs on without it; Ctrl-C stops.");
                }
            }
        }
        Continue(())
    }
}
