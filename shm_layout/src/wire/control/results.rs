//! The `result` of those replies that have more than a field or two.

use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::growth::{More, if_known};
use super::{Controls, Notification, Progress, Streaming, View};
use crate::coords::{Cell, GridPosition};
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
    pub _more: More,
}

/// The answer to `join`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Joined {
    /// Whose camera and text to take from packets.
    pub player: PlayerId,
    /// The player's own entity, if they have one yet.
    pub entity: Option<EntityId>,
    /// What `input` may name.
    pub controls: Controls,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// The answer to `step`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stepped {
    /// The state hash at its end.
    pub hash: String,
    /// The result of each action.
    pub actions: Vec<Value>,
    /// The result of each query, or null if what it names is gone.
    pub queries: Vec<Value>,
    /// The events asked for.
    pub events: Vec<Notification>,
    /// Those that didn't fit in `events`.
    pub events_left_out: u64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// An entity, at full precision.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EntityState {
    /// Its id.
    pub id: EntityId,
    /// Its name.
    pub name: Option<String>,
    /// The name of its space, or if the engine made that, of the one around it.
    pub space: String,
    /// The name of its room, unless it is outdoors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<String>,
    /// In metres.
    pub position: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// In metres a second.
    pub velocity: DVec3,
    /// In radians a second.
    pub spin: DVec3,
    /// Linear RGB.
    pub color: Vec3,
    /// In kilograms, if it is dynamic or a character.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mass: Option<f64>,
    /// In metres along its own axes, if it is dynamic.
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
    /// Whether it follows its orbit in closed form.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub coasting: bool,
    /// Where it is in the root, exactly. It is left out where `position` says that already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub universal: Option<GridPosition>,
    /// The game's own data on it.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// A space, in the coordinates of its parent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpaceState {
    /// The name of the nearest space around it that has one.
    pub parent: String,
    /// Its origin, in metres.
    pub position: DVec3,
    /// The cell that holds its origin.
    pub cell: Cell,
    /// Metres from that cell's corner. With `cell`, this is exact where `position` is rounded.
    pub offset: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// In metres a second.
    pub velocity: DVec3,
    /// In radians a second.
    pub spin: DVec3,
    /// `fixed`, `orbit`, `gravity` or `ride`.
    pub motion: String,
    /// Metres to its bounds.
    pub radius: f64,
    /// Its mass, in m³/s².
    pub gm: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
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
    /// Those that `load` takes. A game, a replay and a world whose save is to be kept offer none.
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
    /// Seconds that spaces move for in a simulated second.
    pub warp: f64,
    /// How many spaces there are, with the root and those that the engine made.
    pub spaces: u64,
    /// The first and last tick of the history that is being replayed, if any is.
    pub replay: Option<[u64; 2]>,
    /// The save folder.
    pub save: Option<String>,
    /// Whether ticks are being recorded.
    pub journal: bool,
    /// The engine's message in every window.
    pub notice: String,
    /// What the world holds.
    pub counts: Counts,
    /// Its cells, and how it keeps to its memory budget.
    pub streaming: Streaming,
    /// How long recent ticks took.
    pub tick_ms: TickTimes,
    /// Ticks' worth of real time that the clock gave up, because the simulation couldn't keep pace.
    pub ticks_late: u64,
    /// Who is connected.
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
    pub _more: More,
}

/// How many entities there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// All of them.
    pub entities: u64,
    /// Those that are simulated.
    pub live: u64,
    /// Those outside the live area.
    pub frozen: u64,
    /// Those that follow their orbits in closed form.
    pub coasting: u64,
    /// Those that fell for ever or stopped being finite, and were taken out.
    pub set_aside: u64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// The time that a tick takes, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TickTimes {
    /// Half take longer.
    pub median: f64,
    /// One in a hundred takes longer.
    pub p99: f64,
    /// Their mean.
    pub mean: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// A connection.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClientInfo {
    /// Its process id, or 0 if it hasn't said `hello`.
    pub pid: u32,
    /// What it said it is, or `unknown`.
    pub kind: String,
    /// The name of the player that it joined as.
    pub player: Option<String>,
    /// Where it looks from, if it has said.
    #[serde(default, deserialize_with = "if_known")]
    pub view: Option<View>,
    /// How far it has read, if it has said.
    pub reading: Option<Reading>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// A client's last `progress`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// What it said.
    #[serde(flatten)]
    pub progress: Progress,
    /// The ticks that it was behind the world when that arrived. Absent if it was on another timeline.
    pub lag: Option<u64>,
    /// Seconds since then.
    pub age: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

impl Reading {
    /// What is known on hearing `progress` at a `tick` of a `timeline`.
    #[doc(hidden)]
    pub fn heard(progress: Progress, timeline: u64, tick: u64) -> Self {
        let lag = (progress.timeline == timeline).then(|| tick.saturating_sub(progress.tick));
        Self { progress, lag, ..Self::default() }
    }
}
