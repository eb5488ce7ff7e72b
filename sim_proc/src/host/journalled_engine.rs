//! Changes and ticks the engine, and makes sure that each change is journalled, shown and reported.

use std::time::{Duration, Instant};

use farfield_shm::process::Heartbeat;
use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::Value;

use super::clients::Clients;
use super::clock::TickClock;
use super::error::HostError;
use super::output::{Outbound, OutputQueue};
use super::packet_scheduler::PacketScheduler;
use super::replay::ReplayState;
use super::server::{Outcome, Responder};
use super::step_request::{TickGoal, TickRequest};
use crate::engine::Engine;
use crate::history::{ClockState, JournalInput, ResolvedAction, Run, RunError, TickId};
use crate::publish::Status;
use crate::world::{Event, World};

/// An engine, with what drives its ticks and what takes its output.
pub struct JournalledEngine {
    pub engine: Engine,
    /// The history that ticks come from, if this is a replay.
    pub replay: Option<ReplayState>,
    pub clock: TickClock,
    /// The step or seek that is in progress, which overrides the clock.
    pub request: Option<TickRequest>,
    pub packets: PacketScheduler,
    pub output: OutputQueue,
    pub heartbeat: Heartbeat,
}

impl JournalledEngine {
    pub fn run(&self) -> &Run {
        self.engine.run()
    }

    pub fn world(&self) -> &World {
        self.engine.world()
    }

    /// Returns the tick and timeline that clients are told. A replay numbers its own timelines.
    pub fn tick_id(&self) -> TickId {
        let recorded = self.run().tick_id();
        self.replay.as_ref().map_or(recorded, |replay| TickId { timeline: replay.timeline(), ..recorded })
    }

    /// Refuses a change if this is a replay.
    pub fn ensure_live(&self) -> Result<(), Refusal> {
        let refusal = || Refusal::new(ErrorCode::Unavailable, "this is a replay, which can be watched but not changed");
        if self.replay.is_some() { Err(refusal()) } else { Ok(()) }
    }

    /// Applies an input to the live world, journals it, and reports its events.
    pub fn apply(&mut self, input: JournalInput, clients: &Clients) -> Outcome {
        self.ensure_live()?;
        let (started, first_event) = (Instant::now(), self.world().events().len());
        let result = self.engine.apply_input(&input)?;
        self.output.journal.record_inputs([input], started.elapsed());
        self.packets.is_dirty |= self.clock.is_paused();
        self.report_events(first_event, clients);
        Ok(result)
    }

    /// Applies all of a step's actions, or none of them. The caller has checked that the world is live.
    pub fn apply_all(&mut self, actions: Vec<ResolvedAction>, clients: &Clients) -> Outcome {
        let (started, first_event) = (Instant::now(), self.world().events().len());
        let results = self.engine.apply_resolved(&actions)?;
        self.output.journal.record_inputs(actions.into_iter().map(JournalInput::Action), started.elapsed());
        self.report_events(first_event, clients);
        Ok(results.into())
    }

    /// Returns the time until the next tick is due, or `None` if the world is paused.
    pub fn until_tick(&self) -> Option<Duration> {
        if self.request.is_some() { Some(Duration::ZERO) } else { self.clock.until_due(Instant::now()) }
    }

    pub fn stream(&mut self) {
        self.packets.is_dirty |= self.engine.stream();
    }

    /// Runs and journals a tick, or plays a replay's next entry. Returns whether a tick ran.
    pub fn advance(&mut self) -> Result<bool, HostError> {
        let Some(replay) = &mut self.replay else {
            self.engine.step().map_err(RunError::from)?;
            self.output.record_tick(self.engine.run());
            return Ok(true);
        };
        self.packets.is_dirty |= self.engine.stream();
        let ticked = replay.advance(self.engine.run_mut(), &mut self.packets)?;
        if replay.has_ended() {
            self.clock.set(true, self.clock.speed());
            self.finish_request();
        }
        Ok(ticked)
    }

    /// Sends the world's events, from index `first` on, to the subscribers and to the step that is in progress.
    pub fn report_events(&mut self, first: usize, clients: &Clients) {
        let (tick_id, world) = (self.tick_id(), self.engine.world());
        let events = world.events().get(first..).unwrap_or_default();
        if events.is_empty() || self.is_seeking() {
            return;
        }
        for client in clients.iter() {
            let wanted = Vec::from_iter(client.events.select(events, world));
            if !wanted.is_empty() {
                self.output.send(Outbound::Events(client.outbox.clone(), tick_id, wanted));
            }
        }
        if let Some(TickRequest { goal: TickGoal::Step(step), .. }) = &mut self.request {
            step.collect_events(events, world, tick_id);
        }
        warn_of_quarantined(events, world, tick_id.tick);
    }

    /// Sets the clock, which cuts short any step or seek.
    pub fn set_clock(&mut self, paused: bool, speed: f64) {
        self.finish_request();
        self.clock.set(paused, speed);
        self.replay.iter_mut().for_each(|replay| replay.is_interactive |= paused);
        self.packets.is_dirty = true;
    }

    /// Starts a step or a seek. A step leaves the world paused.
    pub fn begin_request(&mut self, request: TickRequest) {
        self.set_clock(self.clock.is_paused() || matches!(request.goal, TickGoal::Step(_)), self.clock.speed());
        self.request = Some(request);
        self.advance_request(false);
    }

    pub fn is_seeking(&self) -> bool {
        matches!(self.request, Some(TickRequest { goal: TickGoal::Seek(_), .. }))
    }

    /// Counts a tick, if one has run, towards the step or seek, and answers it if it has reached its goal.
    pub fn advance_request(&mut self, ticked: bool) {
        let now = self.run().tick_id();
        if self.request.as_mut().is_some_and(|request| request.goal.advance(ticked, now)) {
            self.finish_request();
        }
    }

    /// Answers the step or seek, if there is one, from wherever it has got to.
    pub fn finish_request(&mut self) {
        let Some(TickRequest { responder, goal, .. }) = self.request.take() else { return };
        let result = match goal {
            TickGoal::Step(step) => step.finish(&mut self.engine),
            TickGoal::Seek(_) => {
                self.clock.restart();
                Value::Null
            }
        };
        self.packets.is_dirty = true;
        self.reply(responder, Ok(result));
    }

    /// Queues a reply, which is sent once everything that has happened so far is stored.
    pub fn reply(&mut self, responder: Responder, outcome: Outcome) {
        self.output.reply(responder, self.tick_id(), outcome);
    }

    /// Publishes a packet if the last one is out of date, unless a newer tick is about to replace it.
    pub fn publish_if_due(&mut self) {
        let wait = self.until_tick();
        let is_outdated = self.packets.is_dirty || (wait.is_none() && self.engine.is_loading());
        let can_skip = wait.is_some_and(|wait| self.packets.can_skip(wait));
        // A reply follows a packet that shows its effect, except during a seek, which shows none of its ticks.
        if is_outdated && (self.output.has_reply() || !can_skip) && !self.is_seeking() {
            self.publish();
        }
    }

    /// Encodes the world into the current batch's packet.
    pub fn publish(&mut self) {
        let status = Status {
            timeline: self.tick_id().timeline,
            paused: self.clock.is_paused() && self.request.is_none(),
            replay: self.replay.is_some(),
            speed: if self.request.is_some() { 0.0 } else { self.clock.speed() as f32 },
            notice: self.packets.notices.text(),
            ..Status::default()
        };
        self.engine.encode(status, self.output.packet_buffer());
        self.packets.mark_published();
    }

    /// Hands the current batch to the I/O thread.
    pub fn flush(&mut self) {
        self.output.flush(self.engine.run(), self.clock_state(), &self.heartbeat);
    }

    /// Publishes the last tick, writes the final checkpoint, and answers the `save` and `stop` requests.
    pub fn shut_down(&mut self, stop_requests: &mut Vec<Responder>) {
        let _saving = self.heartbeat.loading();
        // After a signal the simulation may be restarted, and the client can then finish its step by retrying it.
        if !self.heartbeat.should_stop() {
            self.finish_request();
        }
        if self.packets.is_dirty {
            self.publish();
        }
        let (snapshot, save_requests) = self.output.close_journal(self.engine.run());
        self.flush();
        self.output.set_final_checkpoint(snapshot);
        for responder in save_requests.into_iter().chain(stop_requests.drain(..)) {
            self.reply(responder, Ok(Value::Null));
        }
        self.output.flush(self.engine.run(), ClockState { ended: true, ..self.clock_state() }, &self.heartbeat);
    }

    fn clock_state(&self) -> ClockState {
        ClockState {
            paused: self.clock.is_paused(),
            speed: self.clock.speed(),
            journal: self.output.journal.is_recording(),
            timeline: self.run().tick_id().timeline,
            ended: false,
        }
    }
}

/// Logs the entities that `events` say were quarantined.
fn warn_of_quarantined(events: &[Event], world: &World, tick: u64) {
    let mut quarantined = events.iter().filter_map(|event| match event {
        Event::SetAside { entity } => world.entity(*entity),
        _ => None,
    });
    if let Some(first) = quarantined.next() {
        let name = first.name().map_or_else(|| first.id().to_string(), String::from);
        let others = Some(quarantined.count()).filter(|&count| count > 0).map(|count| format!(" and {count} more"));
        let others = others.unwrap_or_default();
        tracing::warn!("tick {tick}: set aside {name}{others}, for falling without end or ceasing to be finite");
    }
}
