//! The types of the larger results that replies carry.

use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::forward_compat::{FutureFields, none_if_unknown};
use super::{Controls, Notification, Progress, Streaming, View};
use crate::coords::{Cell, Geodetic, GridPosition};
use crate::wire::{EntityId, PlayerId};

/// The answer to `hello`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    /// The [`VERSION`](super::VERSION) that the simulation speaks.
    pub version: u32,
    /// The game's name.
    pub game: String,
    /// Whether this is a replay, which nobody can join.
    pub replay: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// The answer to `join`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Joined {
    /// The id under which packets carry this player's camera and HUD text.
    pub player: PlayerId,
    /// The player's own entity, if they have one yet.
    pub entity: Option<EntityId>,
    /// The buttons and axes that `input` may name.
    pub controls: Controls,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// The answer to `step`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stepped {
    /// The state hash at the end of the step.
    pub hash: String,
    /// The result of each action.
    pub actions: Vec<Value>,
    /// The result of each query, or null if what it names is gone.
    pub queries: Vec<Value>,
    /// The events asked for.
    pub events: Vec<Notification>,
    /// The number of events that didn't fit in `events`.
    pub events_left_out: u64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// An entity, at full precision.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EntityState {
    /// Its id.
    pub id: EntityId,
    /// Its name.
    pub name: Option<String>,
    /// The name of its space. If the engine created that space, this is the name of its parent.
    pub space: String,
    /// The name of its room, unless it is outdoors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<String>,
    /// The position, in metres.
    pub position: DVec3,
    /// The rotation, as a unit quaternion.
    pub rotation: DQuat,
    /// The linear velocity, in metres a second.
    pub velocity: DVec3,
    /// The angular velocity, in radians a second.
    #[doc(alias = "angular_velocity")]
    pub spin: DVec3,
    /// The colour, in linear RGB.
    pub color: Vec3,
    /// The mass in kilograms, if it is dynamic or a character.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mass: Option<f64>,
    /// The centre of mass in metres along its local axes, if it is dynamic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub centre_of_mass: Option<DVec3>,
    /// Its inertia tensor in kg·m², about its centre of mass and in its own axes, if it is dynamic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inertia: Option<[f64; 9]>,
    /// The collision layers that it is in, unless that is layer 0 alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layers: Option<Vec<u32>>,
    /// The layers that it collides with, unless that is all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collides_with: Option<Vec<u32>>,
    /// Whether it is outside the live area.
    pub frozen: bool,
    /// Whether it is "on rails": following its Kepler orbit without the solver.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub coasting: bool,
    /// Whether it is an observer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub observer: bool,
    /// The entity that it is attached to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<EntityId>,
    /// Its exact position in the root space. It is left out if `position` is in the root already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub universal: Option<GridPosition>,
    /// Its place over the planet of its space, or else of the nearest space around that which has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub geodetic: Option<Geodetic>,
    /// The compass heading of its −Z axis there, in degrees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heading: Option<f64>,
    /// Its velocity over that planet, in metres a second east, north and up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enu_velocity: Option<DVec3>,
    /// The game's user data for the entity.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// A space, in the coordinates of its parent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpaceState {
    /// The name of the nearest ancestor that has one.
    pub parent: String,
    /// Its origin, in metres.
    pub position: DVec3,
    /// The cell that holds its origin.
    pub cell: Cell,
    /// The origin's offset from that cell's corner, in metres. With `cell`, this is exact where `position` is rounded.
    pub offset: DVec3,
    /// The rotation, as a unit quaternion.
    pub rotation: DQuat,
    /// The linear velocity, in metres a second.
    pub velocity: DVec3,
    /// The angular velocity, in radians a second.
    #[doc(alias = "angular_velocity")]
    pub spin: DVec3,
    /// How it moves: `fixed`, `orbit`, `gravity` or `ride`.
    pub motion: String,
    /// The radius of its bounds, in metres.
    pub radius: f64,
    /// Its gravitational parameter (G times its mass), in m³/s².
    pub gm: f64,
    /// The place of its origin over the planet of the nearest space around it that has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub geodetic: Option<Geodetic>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// The answer to `inspect`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inspection {
    /// The ring's epoch.
    pub epoch: u64,
    /// The operating system's name for the ring's segment.
    pub segment: String,
    /// The simulation's process id.
    pub sim_pid: u32,
    /// The game's name.
    pub game: String,
    /// The scene's file or built-in name.
    pub scene: String,
    /// The scenes that `load` accepts. A game, a replay and a world with a permanent save offer none.
    pub scenes: Vec<String>,
    /// The timeline of `tick`.
    pub timeline: u64,
    /// Ticks simulated so far.
    pub tick: u64,
    /// The state hash.
    pub hash: String,
    /// Whether the clock is stopped.
    pub paused: bool,
    /// Simulated seconds per real second, or 0 if it is unpaced.
    pub speed: f64,
    /// The time warp: the seconds that spaces move for in each simulated second.
    pub warp: f64,
    /// The number of spaces, including the root and those that the engine created.
    pub spaces: u64,
    /// The first and last tick of the history that is being replayed, if any is.
    pub replay: Option<[u64; 2]>,
    /// The save folder.
    pub save: Option<String>,
    /// Whether ticks are being recorded.
    pub journal: bool,
    /// The engine's message in every window.
    pub notice: String,
    /// The numbers of entities.
    pub counts: Counts,
    /// The numbers of cells, and the use of the memory budget.
    pub streaming: Streaming,
    /// How long recent ticks took.
    pub tick_ms: TickTimes,
    /// How long each stage of the tick takes, in the order in which the stages run. JSON leaves an empty list out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<StageTime>,
    /// The real time that the clock skipped because the simulation couldn't keep up, in ticks.
    pub ticks_late: u64,
    /// The connected clients.
    pub clients: Vec<ClientInfo>,
    /// Clients that were dropped for not reading, or turned away.
    pub clients_dropped: u64,
    /// Requests that were answered with an error.
    pub requests_refused: u64,
    /// The processor's instructions that the solver uses: `avx2` or `portable`.
    pub instructions: String,
    /// Contacts that the solver has left out, because a body had more than its limit.
    pub contacts_left_out: u64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// How many entities there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// The total.
    pub entities: u64,
    /// Those that are simulated.
    pub live: u64,
    /// Those outside the live area.
    pub frozen: u64,
    /// Those that are "on rails": following their Kepler orbits without the solver.
    pub coasting: u64,
    /// Those that were quarantined, because they fell past the kill plane or their state stopped being finite.
    #[doc(alias = "quarantined")]
    pub set_aside: u64,
    /// How many times a moving body has been frozen, because too many were moving outside the live area.
    pub frozen_in_motion: u64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// The time that a tick takes, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TickTimes {
    /// The median of recent ticks.
    pub median: f64,
    /// The 99th percentile of recent ticks.
    pub p99: f64,
    /// The mean of all ticks.
    pub mean: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// The time that one stage of the tick takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StageTime {
    /// The stage's name.
    pub name: String,
    /// The median over recent ticks, in milliseconds.
    pub ms: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// A connected client.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClientInfo {
    /// Its process id, or 0 if it hasn't said `hello`.
    pub pid: u32,
    /// The kind that it gave in `hello`, or `unknown`.
    pub kind: String,
    /// The name of the player that it joined as.
    pub player: Option<String>,
    /// Its last `view`, if it has sent one.
    #[serde(default, deserialize_with = "none_if_unknown")]
    pub view: Option<View>,
    /// Its last `progress`, if it has sent one.
    pub reading: Option<Reading>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// A client's last `progress`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The client's report.
    #[serde(flatten)]
    pub progress: Progress,
    /// The number of ticks that the client was behind when the report arrived. Absent if it was on another timeline.
    pub lag: Option<u64>,
    /// The report's age, in seconds.
    pub age: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

impl Reading {
    /// Creates the reading for a `progress` report that arrives at `tick` of `timeline`.
    #[doc(hidden)]
    pub fn heard(progress: Progress, timeline: u64, tick: u64) -> Self {
        let lag = (progress.timeline == timeline).then(|| tick.saturating_sub(progress.tick));
        Self { progress, lag, ..Self::default() }
    }
}
