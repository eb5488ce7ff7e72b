//! Requests that take ticks to answer: `step`, and a replay's `seek`.

use farfield_shm::wire::control::{Query, Stepped};
use serde_json::{Value, json};

use super::server::{ClientId, Responder};
use crate::commands::{EventFilter, format_hash};
use crate::engine::Engine;
use crate::history::TickId;
use crate::limits::MAX_STEP_EVENTS;
use crate::world::{Event, World};

/// A step or a seek that is in progress. While there is one, ticks run as fast as possible.
pub struct TickRequest {
    pub client: ClientId,
    pub responder: Responder,
    pub goal: TickGoal,
}

/// When a [`TickRequest`] is done.
pub enum TickGoal {
    Step(StepProgress),
    /// The point in the recorded history to reach.
    Seek(TickId),
}

impl TickGoal {
    /// Counts a tick if one has run, and returns whether the goal is reached. `now` is as history numbers it.
    pub fn advance(&mut self, ticked: bool, now: TickId) -> bool {
        match self {
            Self::Step(step) => {
                step.ticks_left -= u64::from(ticked);
                step.ticks_left == 0
            }
            Self::Seek(goal) => now >= *goal,
        }
    }
}

/// What remains of a step after its actions, and the part of its result that is known so far.
pub struct StepProgress {
    ticks_left: u64,
    queries: Vec<Query>,
    events: EventFilter,
    result: Stepped,
}

impl StepProgress {
    pub fn new(action_results: Value, ticks_left: u64, queries: Vec<Query>, events: EventFilter) -> Self {
        let actions = serde_json::from_value(action_results).unwrap_or_default();
        Self { ticks_left, queries, events, result: Stepped { actions, ..Stepped::default() } }
    }

    /// Adds the events that the step asked for to its result, and counts those that don't fit.
    pub fn collect_events(&mut self, events: &[Event], world: &World, TickId { timeline, tick }: TickId) {
        let (mut wanted, room) = (self.events.select(events, world), MAX_STEP_EVENTS - self.result.events.len());
        self.result.events.extend(wanted.by_ref().take(room).map(|event| event.into_notification(timeline, tick)));
        self.result.events_left_out += wanted.count() as u64;
    }

    /// Answers the step's queries, and returns its whole result. A query that is refused gives null.
    pub fn finish(self, engine: &mut Engine) -> Value {
        let queries = self.queries.iter().map(|query| engine.query(query).unwrap_or_default()).collect();
        json!(Stepped { hash: format_hash(engine.hash()), queries, ..self.result })
    }
}
