//! The supervisor's main loop, which decides what each child's exit means for the run.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use farfield_shm::endpoint::ControlClient;
use farfield_shm::process::{EXIT_BAD_INPUT, Heartbeat};
use farfield_shm::wire::control::Command;
use farfield_shm::{Manifest, WorldName};

use super::admin_socket::AdminSocket;
use super::child::ChildProcess;
use super::exit::{ChildExit, ExitCause};
use super::hot_swap::HotSwap;
use super::outcome::RunOutcome;
use super::program::Program;
use super::renderers::RendererSet;
use super::service::Service;
use crate::limits::{CONTROL_TIMEOUT, POLL_INTERVAL, RENDERER_DELAY, SHORT_GRACE, SIM_GRACE, TRIAL_UPTIME};

pub struct Supervisor {
    world: WorldName,
    sim: Service,
    renderers: RendererSet,
    admin_socket: AdminSocket,
    hot_swap: Option<HotSwap>,
    started: Instant,
    /// Whether any simulation has published the world yet.
    world_seen: bool,
    /// A notice to show in the windows, once a simulation is running that can publish it.
    notice: Option<String>,
}

impl Supervisor {
    pub fn new(
        world: &WorldName,
        sim: Program,
        renderers: Vec<Program>,
        admin_socket: AdminSocket,
        hot_swap: Option<HotSwap>,
        hang_timeout: Option<Duration>,
    ) -> Self {
        Self {
            world: world.clone(),
            sim: Service::new(sim, hang_timeout),
            renderers: RendererSet::new(renderers, hang_timeout),
            admin_socket,
            hot_swap,
            started: Instant::now(),
            world_seen: false,
            notice: None,
        }
    }

    /// Keeps everything running until the run is over, and returns when every child is gone.
    pub fn run(mut self, heartbeat: &Heartbeat) -> RunOutcome {
        let outcome = loop {
            if heartbeat.should_stop() {
                break RunOutcome::Stopped;
            }
            heartbeat.beat();
            if let Break(outcome) = self.poll() {
                break outcome;
            }
            std::thread::sleep(POLL_INTERVAL);
        };
        match (outcome, self.stop_all()) {
            (RunOutcome::Stopped, Some(exit))
                if exit.uptime.is_some() && exit.connected && exit.cause != ExitCause::Status(0) =>
            {
                RunOutcome::Failed {
                    message: format!("instead of saving and stopping, sim {exit:#}"),
                    has_ticked: false,
                }
            }
            (outcome, _) => outcome,
        }
    }

    fn poll(&mut self) -> ControlFlow<RunOutcome> {
        self.poll_world();
        self.poll_build();
        self.poll_sim()?;
        self.poll_renderers()
    }

    fn poll_world(&mut self) {
        if (!self.world_seen || self.notice.is_some())
            && let Ok(manifest) = Manifest::read(&self.world)
        {
            self.world_seen = true;
            if let Some(text) = self.notice.take() {
                std::thread::spawn(move || show_notice(&manifest, text));
            }
        }
    }

    fn poll_build(&mut self) {
        let Some(swap) = &mut self.hot_swap else { return };
        if self.sim.child().and_then(ChildProcess::uptime) >= Some(TRIAL_UPTIME) {
            swap.approve();
        }
        if !self.sim.child().is_some_and(ChildProcess::is_stopping) && swap.is_rebuilt() {
            tracing::info!("the game has been rebuilt; handing the world over");
            self.notice = None;
            self.sim.stop(SIM_GRACE);
            if self.sim.is_down() {
                self.sim.replace(swap.take_new());
            }
        }
    }

    fn poll_sim(&mut self) -> ControlFlow<RunOutcome> {
        let is_swapping = self.sim.child().is_some_and(ChildProcess::is_stopping);
        let Some(exit) = self.sim.poll() else { return Continue(()) };
        let on_trial = self.hot_swap.as_ref().is_some_and(HotSwap::is_on_trial);
        if let Some(swap) = self.hot_swap.as_mut().filter(|_| is_swapping) {
            self.sim.replace(swap.take_new());
            return Continue(());
        }
        let outcome = match exit.cause {
            // A simulation that exits with neither a heartbeat nor a world has failed, whatever its status.
            ExitCause::Status(0) if exit.connected || (self.world_seen && !on_trial) => {
                return Break(RunOutcome::Stopped);
            }
            ExitCause::Status(EXIT_BAD_INPUT) => RunOutcome::BadInput,
            ExitCause::NotStarted if self.sim.is_first_start() => {
                return Break(RunOutcome::not_started(self.sim.label(), &exit));
            }
            cause => {
                if on_trial && !matches!(cause, ExitCause::Killed(_)) && self.fall_back(&exit) {
                    return Continue(());
                }
                match self.sim.restart(&exit) {
                    Ok(()) => return Continue(()),
                    Err(message) => RunOutcome::Failed { message, has_ticked: self.sim.has_ticked() },
                }
            }
        };
        if self.fall_back(&exit) { Continue(()) } else { Break(outcome) }
    }

    /// Goes back to the previous build of a watched game, if there is one.
    fn fall_back(&mut self, exit: &ChildExit) -> bool {
        let Some(previous) = self.hot_swap.as_mut().and_then(HotSwap::fall_back) else { return false };
        let notice = format!("Running the previous build, because the new one {exit:#}");
        tracing::warn!("{notice}");
        self.notice = Some(notice);
        self.sim.replace(previous);
        true
    }

    fn poll_renderers(&mut self) -> ControlFlow<RunOutcome> {
        if !self.world_seen && self.started.elapsed() < RENDERER_DELAY {
            return Continue(());
        }
        while let Some((request, client)) = self.admin_socket.next_request() {
            self.renderers.handle_request(request, client);
        }
        self.renderers.poll()
    }

    /// Stops every child at once, and returns the simulation's exit if it was still running.
    fn stop_all(&mut self) -> Option<ChildExit> {
        self.sim.stop(SIM_GRACE);
        self.renderers.services().for_each(|renderer| renderer.stop(SHORT_GRACE));
        let mut sim_exit = None;
        while !self.sim.is_down() || !self.renderers.services().all(|renderer| renderer.is_down()) {
            sim_exit = self.sim.poll().or(sim_exit);
            self.renderers.services().for_each(|renderer| drop(renderer.poll()));
            std::thread::sleep(POLL_INTERVAL);
        }
        sim_exit
    }
}

fn show_notice(manifest: &Manifest, text: String) {
    let shown = ControlClient::connect(manifest.socket_path(), "launcher", CONTROL_TIMEOUT)
        .and_then(|mut client| client.call::<serde_json::Value>(Command::Notice { text }));
    if let Err(error) = shown {
        tracing::warn!("can't show that in the window: {error}");
    }
}
