//! Carrying out clients' requests, between ticks.

use std::time::{Duration, Instant};

use farfield_shm::wire::control::{Command, ErrorCode, Reading, Refusal, VERSION, Welcome};
use serde_json::{Value, json};

use super::recorder::Mail;
use super::server::{Call, Caller, ClientId, Order, Post};
use super::{Failure, Host, queries};
use crate::history::{Input, Moment, Receipt, unknown_op};

/// How long requests may hold up a tick that is due.
const SERVING_TIME: Duration = Duration::from_millis(2);

/// The result of a request.
pub type Outcome = Result<Value, Refusal>;

impl Host {
    /// Waits up to `wait` for a request, then serves those that there are, for a bounded time.
    pub(super) fn serve(&mut self, mut wait: Duration) -> Result<(), Failure> {
        let mut deadline = None;
        while let Some((client, post)) = self.next_post(std::mem::take(&mut wait)) {
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + SERVING_TIME);
            match post {
                post if self.must_wait(client, &post) => self.deferred.push_back((client, post)),
                Post::Opened(outbox) => self.clients.open(client, outbox),
                Post::Request(call) => self.call(client, *call)?,
                Post::Closed => self.hang_up(client),
            }
            if Instant::now() >= deadline || self.is_ending() {
                break;
            }
        }
        Ok(())
    }

    fn next_post(&mut self, wait: Duration) -> Option<(ClientId, Post)> {
        let deferred = if self.job.is_none() { self.deferred.pop_front() } else { None };
        let inbox = &self.server.inbox;
        deferred.or_else(|| if wait.is_zero() { inbox.try_recv().ok() } else { inbox.recv_timeout(wait).ok() })
    }

    /// Nothing that changes or reads the world comes between the parts of a step, and no client's
    /// replies change their order.
    fn must_wait(&self, client: ClientId, post: &Post) -> bool {
        let Some(job) = &self.job else { return false };
        let harmless = match post {
            Post::Opened(_) => true,
            Post::Request(call) => call.order.as_ref().ok().is_none_or(Order::may_interrupt),
            Post::Closed => self.clients.player_of(client).is_none(),
        };
        !harmless || job.client == client || self.deferred.iter().any(|&(waiting, _)| waiting == client)
    }

    fn call(&mut self, client: ClientId, call: Call) -> Result<(), Failure> {
        let Call { caller, key, order } = call;
        let outcome = match order {
            Err(refusal) => Err(refusal),
            Ok(Order::Apply(change)) => {
                self.once(key, |host| host.apply(Input::Change(host.clients.attribute(client, change)?)))
            }
            Ok(Order::Subscribe(events)) => {
                self.clients.get(client).events = events;
                Ok(Value::Null)
            }
            Ok(Order::Step(step)) => {
                self.step(client, caller, key, step);
                return Ok(());
            }
            Ok(Order::Plain(command)) => return self.command(client, caller, key, command),
        };
        self.reply(caller, outcome);
        Ok(())
    }

    fn command(
        &mut self,
        client: ClientId,
        caller: Caller,
        key: Option<String>,
        command: Command,
    ) -> Result<(), Failure> {
        let outcome = match command {
            Command::Hello(hello) => {
                self.clients.get(client).hello = Some(hello);
                let game = self.run.stage().game.name.into();
                Ok(json!(Welcome { version: VERSION, game, replay: self.replay.is_some(), ..Welcome::default() }))
            }
            Command::Join { player, stay } => self.join(client, player, stay),
            Command::Leave { player } => self.once(key, |host| host.leave(client, player)),
            Command::View(view) => {
                // Detail is prepared for the views that packets know of, and a paused world has no next packet.
                let has_moved = self.clock.is_paused() && self.clients.get(client).view != Some(view);
                self.stale |= has_moved || !caller.quiet;
                self.look(client, view)
            }
            Command::Progress(progress) => {
                let now = self.moment();
                self.clients.get(client).reading =
                    Some((Reading::heard(progress, now.timeline, now.tick), Instant::now()));
                Ok(Value::Null)
            }
            Command::Ask(query) => queries::answer(&mut self.run, &query),
            Command::Pause => self.once(key, |host| host.set_clock(true, host.clock.speed())),
            Command::Resume => self.once(key, |host| host.set_clock(false, host.clock.speed())),
            Command::Speed { speed } => self.once(key, |host| host.set_clock(host.clock.is_paused(), speed)),
            Command::Reset { seed } => self.once(key, |host| host.reset(seed)),
            Command::Load { scene } => self.once(key, |host| host.load(&scene)),
            Command::Journal { enabled } => self.once(key, |host| host.set_journal(enabled)),
            Command::Notice { text } => {
                self.stale |= self.notices.set_client(text);
                Ok(Value::Null)
            }
            Command::Seek { tick, timeline } => return self.seek(client, caller, tick, timeline),
            Command::Save if !self.ledger.has_save() => Err(no_save()),
            Command::Save | Command::Stop | Command::Inspect => {
                self.answer_later(&command, caller);
                return Ok(());
            }
            Command::Act(_) | Command::Step(_) | Command::Subscribe { .. } => unreachable!("these become orders"),
            _ => Err(unknown_op()),
        };
        self.reply(caller, outcome);
        Ok(())
    }

    /// Leaves the reply to a thread that will know more.
    fn answer_later(&mut self, command: &Command, caller: Caller) {
        match command {
            Command::Save => self.ledger.save_for(caller),
            Command::Stop => self.stoppers.push(caller),
            _ => self.batch.mail.push(Mail::Inspection(caller, self.moment(), Box::new(self.inspection()))),
        }
    }

    /// Answers once all that has happened so far is stored.
    pub(super) fn reply(&mut self, caller: Caller, outcome: Outcome) {
        self.requests_refused += u64::from(outcome.is_err());
        if !(caller.quiet && outcome.is_ok()) {
            self.batch.mail.push(Mail::Reply(caller, self.moment(), outcome));
        }
    }

    /// Makes a change, unless one with this key has been made.
    fn once(&mut self, key: Option<String>, change: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if let Some((result, _)) = key.as_deref().and_then(|key| self.receipts.get(key)) {
            return Ok(result);
        }
        change(self).inspect(|result| self.keep_receipt(key, self.moment(), result))
    }

    pub(super) fn keep_receipt(&mut self, key: Option<String>, moment: Moment, result: &Value) {
        if let Some(key) = key {
            let receipt = Receipt { key, moment, result: result.clone() };
            self.ledger.receipt(&receipt, &mut self.batch);
            self.receipts.add(receipt);
        }
    }

    /// Applies an input to the live world, and has it journalled.
    pub(super) fn apply(&mut self, input: Input) -> Outcome {
        self.ensure_live()?;
        let (started, events_told) = (Instant::now(), self.run.world().events().len());
        let result = self.run.apply(&input)?;
        self.ledger.applied([input], started.elapsed());
        self.stale |= self.clock.is_paused();
        self.tell_events(events_told);
        Ok(result)
    }

    pub(super) fn ensure_live(&self) -> Result<(), Refusal> {
        let refusal = || Refusal::new(ErrorCode::Unavailable, "this is a replay, which can be watched but not changed");
        if self.replay.is_some() { Err(refusal()) } else { Ok(()) }
    }

    pub(super) fn set_clock(&mut self, paused: bool, speed: f64) -> Outcome {
        self.finish_job();
        self.clock.set(paused, speed);
        self.replay.iter_mut().for_each(|replay| replay.attended |= paused);
        self.stale = true;
        Ok(Value::Null)
    }

    fn reset(&mut self, seed: Option<u64>) -> Outcome {
        let _loading = self.lifeline.loading();
        let result = self.apply(Input::Reset { seed: seed.unwrap_or(self.run.world().seed()) })?;
        self.stale = true;
        // An entry of its own marks where the new timeline begins.
        self.ledger.end_entry(&self.run, &mut self.batch);
        Ok(result)
    }

    fn set_journal(&mut self, enabled: bool) -> Outcome {
        self.ensure_live()?;
        if enabled && !self.ledger.has_save() {
            return Err(no_save());
        }
        if enabled != self.ledger.is_recording() {
            self.submit(false);
            self.ledger.set_recording(enabled);
            if enabled {
                self.ledger.begin_stretch(&self.run, "the journal was turned on", &mut self.batch);
            }
            self.submit(false);
        }
        Ok(Value::Null)
    }
}

fn no_save() -> Refusal {
    Refusal::new(ErrorCode::Unavailable, "this simulation writes no save; start one with --save DIR")
}
