//! Requests that take ticks to answer: `step`, and a replay's `seek`.

use std::time::Instant;

use farfield_shm::wire::control::{Query, Stepped};
use serde_json::{Value, json};

use super::events::EventFilter;
use super::serve::Outcome;
use super::server::{Caller, ClientId, StepOrder};
use super::{Host, queries};
use crate::history::{Change, Input, Moment, hash_text, in_batch};

/// A request that is under way.
pub struct Job {
    pub client: ClientId,
    pub caller: Caller,
    pub goal: Goal,
}

pub enum Goal {
    Step {
        ticks_left: u64,
        queries: Vec<Query>,
        events: EventFilter,
        result: Stepped,
    },
    /// A moment of the recorded history.
    Seek(Moment),
}

impl Host {
    pub(super) fn step(&mut self, client: ClientId, caller: Caller, key: Option<String>, step: StepOrder) {
        let StepOrder { changes, ticks, queries, events } = step;
        let now = self.moment();
        // A step that a crash cut short has had its actions, and has only the rest of its ticks to run.
        let (actions, end) = match key.as_deref().and_then(|key| self.receipts.get(key)) {
            Some(done) => done,
            None => match self.apply_batch(client, changes) {
                Ok(actions) => {
                    let end = Moment { tick: now.tick + ticks, ..now };
                    self.keep_receipt(key, end, &actions);
                    (actions, end)
                }
                refused => return self.reply(caller, refused),
            },
        };
        let ticks_left = if end.timeline == now.timeline { end.tick.saturating_sub(now.tick) } else { 0 };
        let result = Stepped { actions: serde_json::from_value(actions).unwrap_or_default(), ..Stepped::default() };
        self.begin_job(Job { client, caller, goal: Goal::Step { ticks_left, queries, events, result } });
    }

    /// Applies all of `changes`, or none.
    fn apply_batch(&mut self, client: ClientId, changes: Vec<Change>) -> Outcome {
        if changes.is_empty() {
            return Ok(json!([]));
        }
        self.ensure_live()?;
        let attribute = |(index, change)| self.clients.attribute(client, change).map_err(|why| in_batch(index, why));
        let changes = changes.into_iter().enumerate().map(attribute).collect::<Result<Vec<_>, _>>()?;
        let (started, events_told) = (Instant::now(), self.run.world().events().len());
        let results = self.run.apply_all(&changes)?;
        self.ledger.applied(changes.into_iter().map(Input::Change), started.elapsed());
        self.tell_events(events_told);
        Ok(results.into())
    }

    pub(super) fn begin_job(&mut self, job: Job) {
        let paused = self.clock.is_paused() || matches!(job.goal, Goal::Step { .. });
        let _ = self.set_clock(paused, self.clock.speed());
        self.job = Some(job);
        self.count_toward_job(false);
    }

    pub(super) fn is_seeking(&self) -> bool {
        matches!(self.job, Some(Job { goal: Goal::Seek(_), .. }))
    }

    /// Ends the job if the world has got where it leads.
    pub(super) fn count_toward_job(&mut self, ticked: bool) {
        let arrived = match self.job.as_mut().map(|job| &mut job.goal) {
            Some(Goal::Step { ticks_left, .. }) => {
                *ticks_left -= u64::from(ticked);
                *ticks_left == 0
            }
            Some(Goal::Seek(goal)) => self.run.moment() >= *goal,
            None => false,
        };
        if arrived {
            self.finish_job();
        }
    }

    /// Answers the job, if there is one, from wherever it has got to.
    pub(super) fn finish_job(&mut self) {
        let Some(Job { caller, goal, .. }) = self.job.take() else { return };
        let result = match goal {
            Goal::Step { queries, result, .. } => {
                let answer = |query| queries::answer(&mut self.run, query).unwrap_or_default();
                let queries = queries.iter().map(answer).collect();
                json!(Stepped { hash: hash_text(self.run.hash()), queries, ..result })
            }
            Goal::Seek(_) => {
                self.clock.restart();
                Value::Null
            }
        };
        self.stale = true;
        self.reply(caller, Ok(result));
    }
}
