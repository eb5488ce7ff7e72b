//! Commands as the tick thread receives them: checked against the limits, and with their files already read.

use farfield_shm::limits::MAX_LABEL_BYTES;
use farfield_shm::wire::control::operations::OperationFlag;
use farfield_shm::wire::control::{Command, ErrorCode, Query, Refusal, Step, VERSION};

use crate::commands::EventFilter;
use crate::content::Scene;
use crate::history::ResolvedAction;
use crate::host::clock::check_speed;
use crate::limits::{MAX_NOTICE_BYTES, MAX_STEP_LISTINGS, MAX_STEP_PARTS, MAX_STEP_PATHS, MAX_STEP_TICKS};

/// A [`Command`] that needs no more I/O.
#[expect(clippy::large_enum_variant, reason = "most commands are the large kind, and each is moved only once")]
pub enum ResolvedCommand {
    Action(ResolvedAction),
    Step(ResolvedStep),
    Subscribe(EventFilter),
    /// Any other command, unchanged.
    Other(Command),
}

/// A [`Step`] that needs no more I/O.
pub struct ResolvedStep {
    pub actions: Vec<ResolvedAction>,
    pub ticks: u64,
    pub queries: Vec<Query>,
    pub events: EventFilter,
}

impl ResolvedCommand {
    pub fn resolve(command: Command, scene: &Scene) -> Result<Self, Refusal> {
        validate(&command)?;
        Ok(match command {
            Command::Act(action) => Self::Action(ResolvedAction::resolve(action, scene)?),
            Command::Step(step) => Self::Step(ResolvedStep::resolve(step, scene)?),
            Command::Subscribe { events } => Self::Subscribe(EventFilter::new(&events)?),
            command => Self::Other(command),
        })
    }
}

impl ResolvedStep {
    fn resolve(step: Step, scene: &Scene) -> Result<Self, Refusal> {
        let Step { actions, ticks, queries, events, .. } = step;
        let count = |flag| queries.iter().filter(|query| query.operation().has(flag)).count();
        at_most(ticks, MAX_STEP_TICKS, "ticks in a step")?;
        at_most(actions.len(), MAX_STEP_PARTS, "actions in a step")?;
        at_most(queries.len(), MAX_STEP_PARTS, "queries in a step")?;
        at_most(count(OperationFlag::Listing), MAX_STEP_LISTINGS, "listings in a step")?;
        at_most(count(OperationFlag::Pathfinding), MAX_STEP_PATHS, "paths in a step")?;
        let actions = ResolvedAction::resolve_all(actions, scene)?;
        Ok(Self { actions, ticks, queries, events: EventFilter::new(&events)? })
    }
}

/// Checks the arguments that can be checked without the world.
fn validate(command: &Command) -> Result<(), Refusal> {
    match command {
        Command::Hello(hello) if hello.version != VERSION => {
            let message =
                format!("this simulation speaks version {VERSION} of the control messages, not {}", hello.version);
            Err(Refusal::new(ErrorCode::Version, message))
        }
        Command::Hello(hello) => at_most(hello.kind.len(), MAX_LABEL_BYTES, "bytes in a client's kind"),
        Command::Notice { text } => at_most(text.len(), MAX_NOTICE_BYTES, "bytes in a notice"),
        Command::Speed { speed } => check_speed(*speed).map_err(|message| Refusal::new(ErrorCode::Invalid, message)),
        Command::View(view) if view.detail < 0.0 => {
            Err(Refusal::new(ErrorCode::Invalid, "a view's `detail` can't be negative"))
        }
        _ => Ok(()),
    }
}

fn at_most<T: PartialOrd + std::fmt::Display>(count: T, limit: T, things: &str) -> Result<(), Refusal> {
    if count <= limit {
        return Ok(());
    }
    Err(Refusal::new(ErrorCode::TooLarge, format!("{count} {things} are too many; the limit is {limit}")))
}
