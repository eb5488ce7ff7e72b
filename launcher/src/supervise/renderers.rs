//! A launcher's renderers, as they come, go and are swapped.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use farfield_shm::process::{EXIT_BAD_INPUT, EXIT_NO_GRAPHICS};

use super::child::{Cause, Child, Exit};
use super::desk::{Caller, Listing, Order};
use super::ending::Ending;
use super::program::Program;
use super::service::Service;
use crate::failure::Failure;
use crate::limits::{MAX_RENDERERS, SHORT_GRACE};

/// Where a renderer stands in an order. The caller is answered when that is over.
enum Stage {
    Settled,
    /// Stopping, to be started again.
    Restarting(Caller),
    /// Started, but not yet seen to work. A renderer that it replaces runs on until then.
    OnTrial {
        caller: Caller,
        is_new: bool,
    },
    /// Stopping for good.
    Leaving(Caller),
}

struct Renderer {
    /// A replacement shares it for a while with the renderer that it replaces.
    number: u32,
    service: Service,
    stage: Stage,
    /// Whether the run's own command line named it, so that a fault in it is a fault in that.
    is_original: bool,
}

pub struct Renderers {
    all: Vec<Renderer>,
    last_number: u32,
    hang_timeout: Option<Duration>,
    /// A run that began headless outlasts the windows that it is given.
    ends_with_last: bool,
}

impl Renderers {
    pub fn new(programs: Vec<Program>, hang_timeout: Option<Duration>) -> Self {
        let original = |(number, program)| Renderer {
            number,
            service: Service::new(program, hang_timeout),
            stage: Stage::Settled,
            is_original: true,
        };
        let all: Vec<Renderer> = (1..).zip(programs).map(original).collect();
        Self { last_number: all.len() as u32, ends_with_last: !all.is_empty(), all, hang_timeout }
    }

    pub fn services(&mut self) -> impl Iterator<Item = &mut Service> {
        self.all.iter_mut().map(|renderer| &mut renderer.service)
    }

    /// Begins an order, or answers it at once.
    pub fn obey(&mut self, order: Order, caller: Caller) {
        let index = match &order {
            Order::List => return caller.answer(&Ok(self.list())),
            Order::Add(_) => self.make_room(),
            Order::Restart(number) | Order::Replace(number, _) | Order::Remove(number) => self.find(*number),
        };
        match (index, order) {
            (Err(failure), _) => caller.answer(&Err(failure)),
            (Ok(_), Order::Add(program)) => {
                self.last_number += 1;
                self.try_out(self.last_number, program, caller);
            }
            (Ok(_), Order::Replace(number, program)) => self.try_out(number, program, caller),
            (Ok(index), Order::Restart(_)) => self.stop(index, Stage::Restarting(caller)),
            (Ok(index), _) => self.stop(index, Stage::Leaving(caller)),
        }
    }

    /// Forgets a closed renderer if that is the only way to have another, and gives the new one's index.
    fn make_room(&mut self) -> Result<usize, Failure> {
        if self.all.len() >= MAX_RENDERERS {
            let closed = self.all.iter().position(|it| it.service.is_down() && self.find(it.number).is_ok());
            let full = format!("a launcher runs at most {MAX_RENDERERS} renderers; remove one, or start this by hand");
            self.all.remove(closed.ok_or_else(|| Failure::bad_input(full))?);
        }
        Ok(self.all.len())
    }

    fn find(&self, number: u32) -> Result<usize, Failure> {
        if self.all.iter().any(|it| it.number == number && !matches!(it.stage, Stage::Settled)) {
            return Err(Failure::other(format!("renderer {number} is being swapped already; try again in a moment")));
        }
        let missing = || Failure::bad_input(format!("there is no renderer {number}; `farfield renderers` lists them"));
        self.all.iter().position(|it| it.number == number).ok_or_else(missing)
    }

    fn try_out(&mut self, number: u32, mut program: Program, caller: Caller) {
        program.label = format!("render {number}");
        tracing::info!("starting {}: {}", program.label, program.command_line());
        let (service, stage) = (Service::new(program, self.hang_timeout), Stage::OnTrial { caller, is_new: true });
        self.all.push(Renderer { number, service, stage, is_original: false });
    }

    fn stop(&mut self, index: usize, stage: Stage) {
        let renderer = &mut self.all[index];
        (renderer.stage, renderer.is_original) = (stage, false);
        renderer.service.stop(SHORT_GRACE);
    }

    fn list(&self) -> Vec<Listing> {
        let describe = |Renderer { number, service, .. }: &Renderer| {
            let state = match service.child() {
                Some(child) if child.is_stopping() => "stopping",
                Some(child) if child.worked().is_some() => "running",
                None if service.is_down() => "closed",
                _ => "starting",
            };
            let (pid, command) = (service.child().map(Child::pid), service.program().command_line());
            Listing { number: *number, state: state.into(), pid, starts: service.starts(), command }
        };
        let mut list: Vec<Listing> = self.all.iter().map(describe).collect();
        list.sort_by_key(|listing| listing.number);
        list
    }

    /// Starts, restarts and retires whatever is due.
    pub fn tend(&mut self) -> ControlFlow<Ending> {
        let mut closed = false;
        // Backward, as a renderer may be taken out on its own turn.
        for index in (0..self.all.len()).rev() {
            let renderer = &mut self.all[index];
            match (renderer.service.poll(), std::mem::replace(&mut renderer.stage, Stage::Settled)) {
                (Some(exit), Stage::Settled) => {
                    closed |= exit.cause == Cause::Status(0);
                    renderer.recover(&exit)?;
                }
                (exit, stage) => self.advance(index, stage, exit),
            }
        }
        let is_over = closed && self.ends_with_last && self.services().all(|service| service.is_down());
        if is_over { Break(Ending::Asked) } else { Continue(()) }
    }

    /// Takes the order that a renderer is part of a step further, if it can be.
    fn advance(&mut self, index: usize, stage: Stage, exit: Option<Exit>) {
        let Renderer { number, service, .. } = &mut self.all[index];
        let (number, works) = (*number, service.child().and_then(Child::worked).is_some());
        match (stage, exit) {
            (Stage::Restarting(caller), _) if service.is_down() => {
                service.replace(service.program().clone());
                self.all[index].stage = Stage::OnTrial { caller, is_new: false };
            }
            (Stage::Leaving(caller), _) if service.is_down() => {
                self.all.remove(index);
                caller.answer(&Ok(self.list()));
            }
            (Stage::OnTrial { caller, is_new }, Some(exit)) => {
                if is_new {
                    self.all.remove(index);
                }
                let outcome = if is_new { "nothing has changed" } else { "it stays closed" };
                let message = format!("the renderer didn't get going, so {outcome}. It {exit:#}");
                let is_bad_input = matches!(exit.cause, Cause::NotStarted | Cause::Status(EXIT_BAD_INPUT));
                caller.answer(&Err(if is_bad_input { Failure::bad_input(message) } else { Failure::other(message) }));
            }
            (Stage::OnTrial { caller, .. }, None) if works => {
                match self.all[..index].iter().position(|earlier| earlier.number == number) {
                    Some(replaced) => self.stop(replaced, Stage::Leaving(caller)),
                    None => caller.answer(&Ok(self.list())),
                }
            }
            (stage, _) => self.all[index].stage = stage,
        }
    }
}

impl Renderer {
    /// Deals with an exit that nobody ordered.
    fn recover(&mut self, exit: &Exit) -> ControlFlow<Ending> {
        let (label, is_first) = (self.service.label().to_owned(), self.is_original && self.service.is_first_start());
        match exit.cause {
            Cause::Status(0) => {}
            Cause::Status(EXIT_NO_GRAPHICS) => {
                tracing::warn!("running headless, without {label}; Ctrl-C stops");
                if let Some(stand_in) = self.service.program().stand_in.clone() {
                    tracing::info!("open one of these addresses in a browser to see the world");
                    self.service.replace(*stand_in);
                }
            }
            Cause::Status(EXIT_BAD_INPUT) if is_first => return Break(Ending::BadInput),
            Cause::Status(EXIT_BAD_INPUT) => tracing::error!("the world runs on without {label}, which {exit}"),
            Cause::NotStarted if is_first => return Break(Ending::refusing(&label, exit)),
            _ => {
                if let Err(message) = self.service.restart(exit) {
                    tracing::error!("{message}\nThe world runs on without it; Ctrl-C stops.");
                }
            }
        }
        Continue(())
    }
}
