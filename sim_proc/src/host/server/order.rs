//! Commands as the tick thread gets them: checked against the limits, with their files read.

use std::path::Path;

use farfield_shm::limits::MAX_LABEL_BYTES;
use farfield_shm::wire::control::{Action, Command, ErrorCode, Query, Refusal, Step, VERSION};
use serde_json::Value;

use crate::content::{Scene, Spawn};
use crate::history::{Change, in_batch};
use crate::host::events::EventFilter;
use crate::limits::{MAX_NOTICE_BYTES, MAX_STEP_LISTINGS, MAX_STEP_PARTS, MAX_STEP_PATHS, MAX_STEP_TICKS, SPEED_RANGE};

/// A [`Command`] that needs no more I/O.
#[expect(clippy::large_enum_variant, reason = "most orders are the large kind, and each is moved only once")]
pub enum Order {
    Apply(Change),
    Step(StepOrder),
    Subscribe(EventFilter),
    /// Any other, as it came.
    Plain(Command),
}

/// A [`Step`] that needs no more I/O.
pub struct StepOrder {
    pub changes: Vec<Change>,
    pub ticks: u64,
    pub queries: Vec<Query>,
    pub events: EventFilter,
}

impl Order {
    pub fn resolve(command: Command, scene: &Scene) -> Result<Self, Refusal> {
        match &command {
            Command::Hello(hello) if hello.version != VERSION => {
                let message =
                    format!("this simulation speaks version {VERSION} of the control messages, not {}", hello.version);
                return Err(Refusal::new(ErrorCode::Version, message));
            }
            Command::Hello(hello) => at_most(hello.kind.len(), MAX_LABEL_BYTES, "bytes in a client's kind")?,
            Command::Notice { text } => at_most(text.len(), MAX_NOTICE_BYTES, "bytes in a notice")?,
            Command::Speed { speed } => {
                check_speed(*speed).map_err(|message| Refusal::new(ErrorCode::Invalid, message))?
            }
            Command::View(view) if view.detail < 0.0 => {
                return Err(Refusal::new(ErrorCode::Invalid, "a view's `detail` can't be negative"));
            }
            _ => {}
        }
        Ok(match command {
            Command::Act(action) => Self::Apply(change(action, scene)?),
            Command::Step(step) => Self::Step(StepOrder::resolve(step, scene)?),
            Command::Subscribe { events } => Self::Subscribe(EventFilter::new(&events)?),
            command => Self::Plain(command),
        })
    }

    pub(super) fn waits_for_disk(&self) -> bool {
        matches!(self, Self::Plain(Command::Save))
    }

    /// Whether it may be served in the middle of another client's step. `pause` and `stop` cut that short.
    pub fn may_interrupt(&self) -> bool {
        use Command::{Hello, Inspect, Notice, Pause, Progress, Stop, View};
        matches!(
            self,
            Self::Subscribe(_) | Self::Plain(Hello(_) | Inspect | View(_) | Progress(_) | Notice { .. } | Pause | Stop)
        )
    }
}

impl StepOrder {
    fn resolve(step: Step, scene: &Scene) -> Result<Self, Refusal> {
        let Step { actions, ticks, queries, events, .. } = step;
        let lists = |query: &&Query| {
            matches!(query, Query::Entities { .. } | Query::Players | Query::Joints | Query::Rooms | Query::Spaces)
        };
        at_most(ticks, MAX_STEP_TICKS, "ticks in a step")?;
        at_most(actions.len(), MAX_STEP_PARTS, "actions in a step")?;
        at_most(queries.len(), MAX_STEP_PARTS, "queries in a step")?;
        at_most(queries.iter().filter(lists).count(), MAX_STEP_LISTINGS, "listings in a step")?;
        let paths = queries.iter().filter(|query| matches!(query, Query::FindPath(_)));
        at_most(paths.count(), MAX_STEP_PATHS, "paths in a step")?;
        let resolve = |(index, action)| change(action, scene).map_err(|refusal| in_batch(index, refusal));
        let changes = actions.into_iter().enumerate().map(resolve).collect::<Result<_, _>>()?;
        Ok(Self { changes, ticks, queries, events: EventFilter::new(&events)? })
    }
}

fn change(action: Action, scene: &Scene) -> Result<Change, Refusal> {
    let Action::Spawn(keys) = action else { return Ok(Change::Act(Box::new(action))) };
    let spawn = Spawn::from_json(&Value::Object(keys), &scene.templates, &scene.library, Path::new(""));
    Ok(Change::Spawn(Box::new(spawn.map_err(|invalid| Refusal::new(ErrorCode::Invalid, invalid.to_string()))?)))
}

pub fn check_speed(speed: f64) -> Result<(), String> {
    if speed == 0.0 || SPEED_RANGE.contains(&speed) {
        return Ok(());
    }
    Err(format!("a speed is from {} to {}, or 0 for as fast as possible", SPEED_RANGE.start(), SPEED_RANGE.end()))
}

fn at_most<T: PartialOrd + std::fmt::Display>(count: T, limit: T, things: &str) -> Result<(), Refusal> {
    if count <= limit {
        return Ok(());
    }
    Err(Refusal::new(ErrorCode::TooLarge, format!("{count} {things} are too many; the limit is {limit}")))
}
