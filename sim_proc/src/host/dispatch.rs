//! Carries out clients' requests, between ticks. Each command's handler is here, or is called from here.

use std::time::Instant;

use farfield_shm::wire::control::operations::ExhaustiveCommand;
use farfield_shm::wire::control::{Command, ErrorCode, Reading, Refusal, VERSION, Welcome};
use serde_json::{Value, json};

use super::clients::Clients;
use super::error::HostError;
use super::journalled_engine::JournalledEngine;
use super::output::Outbound;
use super::scene_loader::SceneLoader;
use super::server::{
    ClientId, ClientMessage, ClientRequest, ControlServer, Outcome, ResolvedCommand, ResolvedStep, Responder,
};
use super::step_request::{StepProgress, TickGoal, TickRequest};
use super::tick_timer::TickTimer;
use super::{players, status_report};
use crate::commands::refused_in_step;
use crate::history::{JournalInput, ResolvedAction, TickId};

/// Handles a message from one client. It borrows the parts of the host that a request can read or change.
pub struct Dispatcher<'a> {
    pub client: ClientId,
    pub runner: &'a mut JournalledEngine,
    pub clients: &'a mut Clients,
    pub stop_requests: &'a mut Vec<Responder>,
    pub server: &'a ControlServer,
    pub scenes: &'a SceneLoader,
    pub timer: &'a TickTimer,
}

impl Dispatcher<'_> {
    /// Handles `message`. A refused request gets its reply, and is no error.
    pub fn handle(mut self, message: ClientMessage) -> Result<(), HostError> {
        match message {
            ClientMessage::Connected(outbox) => self.clients.add(self.client, outbox),
            ClientMessage::Request(request) => self.request(*request)?,
            ClientMessage::Disconnected => players::disconnect(self.runner, self.clients, self.client),
        }
        Ok(())
    }

    fn request(&mut self, request: ClientRequest) -> Result<(), HostError> {
        let ClientRequest { responder, key, command } = request;
        let outcome = match command.map(|(command, _)| command) {
            Err(refusal) => Err(refusal),
            Ok(ResolvedCommand::Action(action)) => self.once(key, |this| {
                let action = this.clients.fill_in_player(this.client, action)?;
                this.runner.apply(JournalInput::Action(action), this.clients)
            }),
            Ok(ResolvedCommand::Subscribe(events)) => {
                self.clients.get(self.client).events = events;
                Ok(Value::Null)
            }
            Ok(ResolvedCommand::Step(step)) => {
                self.step(responder, key, step);
                return Ok(());
            }
            Ok(ResolvedCommand::Other(command)) => return self.command(responder, key, &command),
        };
        self.runner.reply(responder, outcome);
        Ok(())
    }

    fn command(&mut self, responder: Responder, key: Option<String>, command: &Command) -> Result<(), HostError> {
        let (client, paused, speed) = (self.client, self.runner.clock.is_paused(), self.runner.clock.speed());
        let outcome = match command.exhaustive() {
            ExhaustiveCommand::Hello(hello) => {
                self.clients.get(client).hello = Some(hello.clone());
                let (game, replay) = (self.runner.run().config().game.name.into(), self.runner.replay.is_some());
                Ok(json!(Welcome { version: VERSION, game, replay, ..Welcome::default() }))
            }
            ExhaustiveCommand::Join { player, stay } => players::join(self.runner, self.clients, client, player, *stay),
            ExhaustiveCommand::Leave { player } => {
                self.once(key, |this| players::leave(this.runner, this.clients, client, player.as_ref()))
            }
            ExhaustiveCommand::View(&view) => {
                // Detail is built only for the views of a packet, and a paused world has no next packet otherwise.
                let has_moved = paused && self.clients.get(client).view != Some(view);
                self.runner.packets.is_dirty |= has_moved || !responder.quiet;
                players::set_view(self.runner, self.clients, client, view)
            }
            ExhaustiveCommand::Progress(&progress) => {
                let TickId { timeline, tick } = self.runner.tick_id();
                self.clients.get(client).reading = Some((Reading::heard(progress, timeline, tick), Instant::now()));
                Ok(Value::Null)
            }
            ExhaustiveCommand::Ask(query) => self.runner.engine.query(query),
            ExhaustiveCommand::Pause => self.once(key, |this| this.set_clock(true, speed)),
            ExhaustiveCommand::Resume => self.once(key, |this| this.set_clock(false, speed)),
            ExhaustiveCommand::Speed { speed } => self.once(key, |this| this.set_clock(paused, *speed)),
            ExhaustiveCommand::Reset { seed } => self.once(key, |this| this.reset(*seed)),
            ExhaustiveCommand::Load { scene } => {
                self.once(key, |this| this.scenes.load(scene, this.runner, this.server))
            }
            ExhaustiveCommand::Journal { enabled } => self.once(key, |this| this.set_journal(*enabled)),
            ExhaustiveCommand::Notice { text } => {
                self.runner.packets.is_dirty |= self.runner.packets.notices.set_client(text.clone());
                Ok(Value::Null)
            }
            ExhaustiveCommand::Save if !self.runner.output.journal.has_save() => Err(no_save()),

            // These are answered later, or by another thread.
            ExhaustiveCommand::Seek { tick, timeline } => return self.seek(responder, *tick, *timeline),
            ExhaustiveCommand::Save => {
                self.runner.output.journal.request_checkpoint(responder);
                return Ok(());
            }
            ExhaustiveCommand::Stop => {
                self.stop_requests.push(responder);
                return Ok(());
            }
            ExhaustiveCommand::Inspect => {
                let inspection =
                    status_report::inspection(self.runner, self.timer, self.clients, self.server, self.scenes);
                self.runner.output.send(Outbound::Inspection(responder, self.runner.tick_id(), Box::new(inspection)));
                return Ok(());
            }

            ExhaustiveCommand::Act(_) | ExhaustiveCommand::Step(_) | ExhaustiveCommand::Subscribe { .. } => {
                unreachable!("these have variants of their own in `ResolvedCommand`")
            }
        };
        self.runner.reply(responder, outcome);
        Ok(())
    }

    /// Makes a change, unless a request with this idempotency key already has. That one's result is then returned.
    fn once(&mut self, key: Option<String>, change: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if let Some((result, _)) = key.as_deref().and_then(|key| self.runner.output.idempotency.get(key)) {
            return Ok(result);
        }
        let result = change(self)?;
        self.runner.output.remember_result(key, self.runner.tick_id(), &result);
        Ok(result)
    }

    fn set_clock(&mut self, paused: bool, speed: f64) -> Outcome {
        self.runner.set_clock(paused, speed);
        Ok(Value::Null)
    }

    fn reset(&mut self, seed: Option<u64>) -> Outcome {
        let runner = &mut *self.runner;
        let _loading = runner.heartbeat.loading();
        let result = runner.apply(JournalInput::Reset { seed: seed.unwrap_or(runner.world().seed()) }, self.clients)?;
        runner.packets.is_dirty = true;
        // The reset gets an entry of its own, which marks where the new timeline begins.
        runner.output.end_entry(runner.engine.run());
        Ok(result)
    }

    fn set_journal(&mut self, enabled: bool) -> Outcome {
        let runner = &mut *self.runner;
        runner.ensure_live()?;
        if enabled && !runner.output.journal.has_save() {
            return Err(no_save());
        }
        if enabled != runner.output.journal.is_recording() {
            runner.flush();
            runner.output.journal.set_recording(enabled);
            if enabled {
                runner.output.begin_stretch(runner.engine.run(), "the journal was turned on");
            }
            runner.flush();
        }
        Ok(Value::Null)
    }

    fn step(&mut self, responder: Responder, key: Option<String>, step: ResolvedStep) {
        let ResolvedStep { actions, ticks, queries, events } = step;
        let now = self.runner.tick_id();
        // A step that a crash cut short has applied its actions already, so a retry runs only its remaining ticks.
        let (results, end) = match key.as_deref().and_then(|key| self.runner.output.idempotency.get(key)) {
            Some(stored) => stored,
            None => match self.apply_step_actions(actions) {
                Ok(results) => {
                    let end = TickId { tick: now.tick + ticks, ..now };
                    self.runner.output.remember_result(key, end, &results);
                    (results, end)
                }
                refused => return self.runner.reply(responder, refused),
            },
        };
        let ticks_left = if end.timeline == now.timeline { end.tick.saturating_sub(now.tick) } else { 0 };
        let goal = TickGoal::Step(StepProgress::new(results, ticks_left, queries, events));
        self.runner.begin_request(TickRequest { client: self.client, responder, goal });
    }

    fn apply_step_actions(&mut self, actions: Vec<ResolvedAction>) -> Outcome {
        if actions.is_empty() {
            return Ok(json!([]));
        }
        self.runner.ensure_live()?;
        let fill_in = |(index, action)| {
            self.clients.fill_in_player(self.client, action).map_err(|why| refused_in_step(index, why))
        };
        let actions = actions.into_iter().enumerate().map(fill_in).collect::<Result<_, _>>()?;
        self.runner.apply_all(actions, self.clients)
    }

    fn seek(&mut self, responder: Responder, tick: u64, timeline: Option<u64>) -> Result<(), HostError> {
        let runner = &mut *self.runner;
        let live = || Refusal::new(ErrorCode::Unavailable, "only a replay can seek; start one with `farfield replay`");
        let (now, replay) = (runner.run().tick_id(), runner.replay.as_mut().ok_or_else(live));
        match replay.and_then(|replay| Ok((replay.find_tick(now, tick, timeline)?, replay))) {
            Ok((goal, replay)) => {
                let _loading = runner.heartbeat.loading();
                replay.begin_seek(goal, runner.engine.run_mut(), &mut runner.packets.notices)?;
                runner.begin_request(TickRequest { client: self.client, responder, goal: TickGoal::Seek(goal) });
            }
            Err(refusal) => runner.reply(responder, Err(refusal)),
        }
        Ok(())
    }
}

fn no_save() -> Refusal {
    Refusal::new(ErrorCode::Unavailable, "this simulation writes no save; start one with --save DIR")
}
