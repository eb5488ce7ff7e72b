//! What each child's exit means for the run.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use farfield_shm::endpoint::ControlClient;
use farfield_shm::process::{EXIT_BAD_INPUT, Lifeline};
use farfield_shm::wire::control::Command;
use farfield_shm::{Manifest, WorldName};

use super::child::{Cause, Child, Exit};
use super::desk::Desk;
use super::ending::Ending;
use super::hot_swap::HotSwap;
use super::program::Program;
use super::renderers::Renderers;
use super::service::Service;
use crate::limits::{CONTROL_TIMEOUT, POLL_INTERVAL, RENDERER_DELAY, SHORT_GRACE, SIM_GRACE, TRIAL};

pub struct Supervisor {
    world: WorldName,
    sim: Service,
    renderers: Renderers,
    desk: Desk,
    hot_swap: Option<HotSwap>,
    started: Instant,
    /// Whether any simulation has published the world yet.
    world_seen: bool,
    /// What to show in the windows once a simulation is there to carry it.
    notice: Option<String>,
}

impl Supervisor {
    pub fn new(
        world: &WorldName,
        sim: Program,
        renderers: Vec<Program>,
        desk: Desk,
        hot_swap: Option<HotSwap>,
        hang_timeout: Option<Duration>,
    ) -> Self {
        Self {
            world: world.clone(),
            sim: Service::new(sim, hang_timeout),
            renderers: Renderers::new(renderers, hang_timeout),
            desk,
            hot_swap,
            started: Instant::now(),
            world_seen: false,
            notice: None,
        }
    }

    /// Keeps everything running until the run is over, and returns when every child is gone.
    pub fn run(mut self, lifeline: &Lifeline) -> Ending {
        let ending = loop {
            if lifeline.should_stop() {
                break Ending::Asked;
            }
            lifeline.beat();
            if let Break(ending) = self.turn() {
                break ending;
            }
            std::thread::sleep(POLL_INTERVAL);
        };
        match (ending, self.stop_all()) {
            (Ending::Asked, Some(exit)) if exit.worked.is_some() && exit.greeted && exit.cause != Cause::Status(0) => {
                Ending::Failed { message: format!("instead of saving and stopping, sim {exit:#}"), mid_history: false }
            }
            (ending, _) => ending,
        }
    }

    fn turn(&mut self) -> ControlFlow<Ending> {
        self.watch_world();
        self.watch_build();
        self.tend_sim()?;
        self.tend_renderers()
    }

    fn watch_world(&mut self) {
        if (!self.world_seen || self.notice.is_some())
            && let Ok(manifest) = Manifest::read(&self.world)
        {
            self.world_seen = true;
            if let Some(text) = self.notice.take() {
                std::thread::spawn(move || show_notice(&manifest, text));
            }
        }
    }

    fn watch_build(&mut self) {
        let Some(swap) = &mut self.hot_swap else { return };
        if self.sim.child().and_then(Child::worked) >= Some(TRIAL) {
            swap.approve();
        }
        if !self.sim.child().is_some_and(Child::is_stopping) && swap.is_rebuilt() {
            tracing::info!("the game has been rebuilt; handing the world over");
            self.notice = None;
            self.sim.stop(SIM_GRACE);
            if self.sim.is_down() {
                self.sim.replace(swap.take_new());
            }
        }
    }

    fn tend_sim(&mut self) -> ControlFlow<Ending> {
        let handing_over = self.sim.child().is_some_and(Child::is_stopping);
        let Some(exit) = self.sim.poll() else { return Continue(()) };
        let on_trial = self.hot_swap.as_ref().is_some_and(HotSwap::is_on_trial);
        if let Some(swap) = self.hot_swap.as_mut().filter(|_| handing_over) {
            self.sim.replace(swap.take_new());
            return Continue(());
        }
        let ending = match exit.cause {
            // One that leaves without a word or a world hasn't done its job, whatever its status.
            Cause::Status(0) if exit.greeted || (self.world_seen && !on_trial) => return Break(Ending::Asked),
            Cause::Status(EXIT_BAD_INPUT) => Ending::BadInput,
            Cause::NotStarted if self.sim.is_first_start() => return Break(Ending::refusing(self.sim.label(), &exit)),
            cause => {
                if on_trial && !matches!(cause, Cause::Killed(_)) && self.fall_back(&exit) {
                    return Continue(());
                }
                match self.sim.restart(&exit) {
                    Ok(()) => return Continue(()),
                    Err(message) => Ending::Failed { message, mid_history: self.sim.has_ticked() },
                }
            }
        };
        if self.fall_back(&exit) { Continue(()) } else { Break(ending) }
    }

    /// Goes back to the previous build of a watched game, if there is one.
    fn fall_back(&mut self, exit: &Exit) -> bool {
        let Some(previous) = self.hot_swap.as_mut().and_then(HotSwap::fall_back) else { return false };
        let notice = format!("Running the previous build, because the new one {exit:#}");
        tracing::warn!("{notice}");
        self.notice = Some(notice);
        self.sim.replace(previous);
        true
    }

    fn tend_renderers(&mut self) -> ControlFlow<Ending> {
        if !self.world_seen && self.started.elapsed() < RENDERER_DELAY {
            return Continue(());
        }
        while let Some((order, caller)) = self.desk.next_order() {
            self.renderers.obey(order, caller);
        }
        self.renderers.tend()
    }

    /// Stops every child at once, and returns the simulation's exit if it was still running.
    fn stop_all(&mut self) -> Option<Exit> {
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
