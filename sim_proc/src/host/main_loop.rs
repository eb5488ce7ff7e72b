//! The tick thread's loop: serve requests, tick, publish, and hand the output to the I/O thread.

use std::time::{Duration, Instant};

use farfield_shm::wire::control::{ErrorCode, Refusal};

use super::clients::Clients;
use super::dispatch::Dispatcher;
use super::error::{HostError, catch_panic};
use super::journalled_engine::JournalledEngine;
use super::no_observer_warning::NoObserverWarning;
use super::players::{self, RejoinDeadline};
use super::request_queue::RequestQueue;
use super::scene_loader::SceneLoader;
use super::server::ControlServer;
use super::status_report::RunSummary;
use super::stop_conditions::StopConditions;
use super::tick_timer::TickTimer;

/// The longest wait for a request, after which the loop checks for signals, scene edits and newly built detail.
const MAX_IDLE: Duration = Duration::from_millis(20);
/// How long requests may delay a tick that is due.
const MAX_SERVING_TIME: Duration = Duration::from_millis(2);

/// Everything that the tick thread owns.
pub struct Host {
    pub runner: JournalledEngine,
    pub scenes: SceneLoader,
    pub stop: StopConditions,
    requests: RequestQueue,
    clients: Clients,
    rejoin_deadline: Option<RejoinDeadline>,
    timer: TickTimer,
    no_observer: NoObserverWarning,
}

impl Host {
    pub fn new(runner: JournalledEngine, server: ControlServer) -> Self {
        let (scenes, stop, clients, timer, no_observer) = Default::default();
        let requests = RequestQueue::new(server);
        Self { runner, scenes, stop, requests, clients, rejoin_deadline: None, timer, no_observer }
    }

    /// Gives the players of a resumed world some time to reconnect.
    pub fn await_players(&mut self) {
        self.rejoin_deadline = Some(RejoinDeadline::start(&mut self.runner, &self.clients));
    }

    /// Runs until a stop condition is met, and saves. After a failure, the save stays as it was at the last batch.
    pub fn run_to_end(mut self) -> Result<RunSummary, HostError> {
        let outcome = catch_panic(|| self.run_loop());
        let tick_id = self.runner.tick_id();
        let JournalledEngine { engine, replay, request, output, heartbeat, .. } = self.runner;
        let _saving = heartbeat.loading();
        // The streamer writes to the save too, so it stops first. A large world is slow to drop, so that comes last.
        let _run = engine.into_run();
        let (writer, stored) = output.finish();
        if let (Err(error), Some(request)) = (&outcome, request) {
            request.responder.send(tick_id, Err(Refusal::new(ErrorCode::Crashed, error.to_string())));
        }
        self.requests.server.drain();
        // Unlock the save before freeing the world's name, so that whoever sees the name free can open the save.
        drop(replay);
        drop(writer);
        outcome.and_then(|summary| stored.map(|()| summary))
    }

    fn run_loop(&mut self) -> Result<RunSummary, HostError> {
        let started = Instant::now();
        self.runner.clock.restart();
        self.runner.publish();
        self.runner.flush();
        while !self.should_stop() {
            self.update()?;
        }
        let summary = RunSummary::new(&self.runner.engine, &self.timer, started.elapsed());
        self.no_observer.end();
        self.runner.shut_down(&mut self.stop.requests);
        Ok(summary)
    }

    fn should_stop(&self) -> bool {
        self.stop.are_met(&self.runner, &self.clients)
    }

    /// Runs one iteration of the loop, with at most one tick.
    fn update(&mut self) -> Result<(), HostError> {
        self.runner.heartbeat.beat();
        self.runner.output.check()?;
        self.serve(self.runner.until_tick().map_or(MAX_IDLE, |wait| wait.min(MAX_IDLE)))?;
        if self.runner.request.is_none() {
            if self.rejoin_deadline.take_if(|deadline| deadline.has_passed()).is_some() {
                players::expire_disconnected(&mut self.runner, &self.clients);
            }
            self.scenes.reload_if_edited(&mut self.runner, &self.requests.server);
        }
        if self.runner.until_tick() == Some(Duration::ZERO) && !self.should_stop() {
            self.tick()?;
        } else {
            self.runner.stream();
        }
        self.runner.output.checkpoint_if_due(self.runner.engine.run());
        self.runner.publish_if_due();
        if self.runner.output.needs_flush() {
            self.runner.flush();
        }
        Ok(())
    }

    /// Waits up to `wait` for a message, then serves those that have arrived, for a bounded time.
    fn serve(&mut self, mut wait: Duration) -> Result<(), HostError> {
        let mut deadline = None;
        while let Some((client, message)) =
            self.requests.receive(std::mem::take(&mut wait), self.runner.request.as_ref())
        {
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + MAX_SERVING_TIME);
            if let Some(message) = self.requests.admit(client, message, self.runner.request.as_ref(), &self.clients) {
                let Self { runner, clients, stop, requests, scenes, timer, .. } = self;
                let (stop_requests, server) = (&mut stop.requests, &requests.server);
                Dispatcher { client, runner, clients, stop_requests, server, scenes, timer }.handle(message)?;
            }
            if Instant::now() >= deadline || self.should_stop() {
                break;
            }
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<(), HostError> {
        let (runner, started) = (&mut self.runner, Instant::now());
        let ticked = runner.advance()?;
        if ticked {
            let (world, ended) = (runner.engine.world(), Instant::now());
            self.timer.record(ended - started, world);
            runner.output.journal.add_replay_cost(ended - started);
            if runner.request.is_none() {
                runner.clock.ticked(world.tick_seconds(), ended);
            }
            runner.heartbeat.progress(world.tick_count());
            self.no_observer.ticked(world, ended);
            runner.report_events(0, &self.clients);
            runner.packets.is_dirty = true;
        }
        runner.advance_request(ticked);
        Ok(())
    }
}
