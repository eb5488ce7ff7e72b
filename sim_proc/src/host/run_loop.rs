//! The tick thread's loop: serve, tick, hand over.

use std::sync::Arc;
use std::time::{Duration, Instant};

use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::Value;

use super::entry_points::catching;
use super::recorder::Mail;
use super::report::Summary;
use super::{Failure, Host};
use crate::history::{Fault, Pace, Stage};

/// The longest wait for a request, after which signals, edits and the publisher are looked at.
const IDLE: Duration = Duration::from_millis(20);
/// Ticks that come faster than this share packets, since no display could show them all.
const MIN_PACKET_INTERVAL: Duration = Duration::from_millis(2);

impl Host {
    /// Runs until told to stop, and saves. After a failure the save stays as it was at the last batch.
    pub(super) fn run_to_end(mut self) -> Result<Summary, Failure> {
        let started = Instant::now();
        self.clock.restart();
        let outcome = catching(|| {
            self.publish();
            self.submit(false);
            while !self.is_ending() {
                self.turn()?;
            }
            let summary = self.summary(started.elapsed());
            self.vigil.end();
            self.wind_down();
            Ok(summary)
        });
        let _saving = self.lifeline.loading();
        let moment = self.moment();
        // It writes to the save too.
        drop(self.streamer);
        let (writer, stored) = self.recorder.finish();
        if let (Err(failure), Some(job)) = (&outcome, self.job.take()) {
            job.caller.answer(moment, Err(Refusal::new(ErrorCode::Crashed, failure.to_string())));
        }
        self.server.drain();
        // Whoever sees the name free finds the save free too.
        drop(self.replay);
        drop(writer);
        outcome.and_then(|summary| stored.map(|()| summary))
    }

    fn turn(&mut self) -> Result<(), Failure> {
        self.lifeline.beat();
        self.recorder.check()?;
        self.serve(self.until_tick().map_or(IDLE, |wait| wait.min(IDLE)))?;
        if self.job.is_none() {
            self.call_roll();
            self.take_edit();
        }
        if self.until_tick() == Some(Duration::ZERO) && !self.is_ending() {
            self.advance()?;
        } else {
            self.stream();
        }
        self.ledger.checkpoint_if_due(&self.run, &mut self.batch);

        let wait = self.until_tick();
        let unshown = self.stale || (wait.is_none() && self.publisher.wants_packet());
        let crowded = wait.is_some_and(|wait| self.last_packet.elapsed() + wait < MIN_PACKET_INTERVAL);
        // A reply follows a packet that shows what it answers, unless a seek is passing through.
        let awaited = self.batch.mail.iter().any(|mail| matches!(mail, Mail::Reply(..)));
        if unshown && (awaited || !crowded) && !self.is_seeking() {
            self.publish();
        }
        let batch = &self.batch;
        if batch.has_packet || !batch.mail.is_empty() || batch.errand.is_some() || batch.checkpoint.is_some() {
            self.submit(false);
        }
        Ok(())
    }

    /// How long it is until the next tick, if one is coming.
    fn until_tick(&self) -> Option<Duration> {
        if self.job.is_some() { Some(Duration::ZERO) } else { self.clock.until_due(Instant::now()) }
    }

    pub(super) fn is_ending(&self) -> bool {
        let reached = self.last_tick.is_some_and(|last| self.run.moment().tick >= last);
        let played = self.replay.as_ref().is_some_and(|replay| replay.is_spent() && self.clients.is_empty());
        reached || played || !self.stoppers.is_empty() || self.lifeline.should_stop()
    }

    fn stream(&mut self) {
        self.stale |= self.streamer.follow(self.run.world(), self.clients.iter().filter_map(|client| client.view));
    }

    fn advance(&mut self) -> Result<(), Failure> {
        let started = Instant::now();
        self.stream();
        let ticked = if self.replay.is_some() {
            self.play()?
        } else {
            self.run.tick().map_err(Fault::from)?;
            self.ledger.ticked(&self.run, &mut self.batch);
            true
        };
        if ticked {
            let ended = Instant::now();
            self.timings.add(ended - started);
            self.ledger.spent(ended - started);
            if self.job.is_none() {
                self.clock.ticked(self.run.world().tick_seconds(), ended);
            }
            self.lifeline.progress(self.run.moment().tick);
            self.vigil.ticked(self.run.world(), ended);
            self.tell_events(0);
            self.stale = true;
        }
        self.count_toward_job(ticked);
        Ok(())
    }

    /// Hands the batch to the recorder, with a record of all that has happened so far.
    pub(super) fn submit(&mut self, ended: bool) {
        let (paused, speed, journal) = (self.clock.is_paused(), self.clock.speed(), self.ledger.is_recording());
        let pace = Pace { paused, speed, journal, timeline: self.run.moment().timeline, ended };
        self.ledger.seal(&self.run, pace, &mut self.batch);
        // Being restarted as hung wouldn't make the disk any faster.
        let _waiting = self.recorder.is_behind().then(|| self.lifeline.loading());
        self.recorder.submit(&mut self.batch);
    }

    /// Reloads the scene if it has been edited. If it is broken, the world goes on and says why.
    fn take_edit(&mut self) {
        let Some(edit) = self.edits.as_ref().and_then(|edits| edits.try_recv().ok()) else { return };
        let problem = edit.and_then(|stage| self.reload(stage)).err().unwrap_or_default();
        if !problem.is_empty() && problem != self.notices.engine() {
            tracing::error!("the edited scene is broken, so the world goes on as it was:\n{problem}");
        }
        self.stale |= self.notices.set_engine(problem);
    }

    pub(super) fn reload(&mut self, stage: Stage) -> Result<(), String> {
        if stage.origin().scene == self.run.stage().origin().scene {
            return Ok(());
        }
        let _loading = self.lifeline.loading();
        let next = catching(|| Ok(self.run.succeeded_by(stage)?)).map_err(|error| error.to_string())?;
        self.submit(false);
        self.run = next;
        self.stale = true;
        self.server.set_scene(Arc::clone(&self.run.stage().scene));
        self.ledger.begin_stretch(&self.run, "the scene was reloaded", &mut self.batch);
        self.run.stage().scene.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        tracing::info!("reloaded {}", self.run.stage().source);
        Ok(())
    }

    /// Shows the last tick, writes the last checkpoint, and answers those who wait for that.
    fn wind_down(&mut self) {
        let _saving = self.lifeline.loading();
        // After a signal there may be a successor, with whom the client can finish its step.
        if !self.lifeline.should_stop() {
            self.finish_job();
        }
        if self.stale {
            self.publish();
        }
        let (capture, savers) = self.ledger.close(&self.run, &mut self.batch);
        self.submit(false);
        self.batch.checkpoint = capture;
        for caller in savers.into_iter().chain(std::mem::take(&mut self.stoppers)) {
            self.reply(caller, Ok(Value::Null));
        }
        self.submit(true);
    }
}
