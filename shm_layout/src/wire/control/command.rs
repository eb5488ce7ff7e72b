//! Commands: everything that a client can request.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::forward_compat::FutureFields;
use super::{Action, Query};
use crate::coords::SpaceId;

/// The version of the control messages. New operations and new fields of replies don't raise it.
pub const VERSION: u32 = 1;

/// What a [`Request`](super::Request) asks for. In JSON its name is the `op` key.
///
/// Serialise and deserialise it as part of a request, which gives actions and queries their own `op` names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "clients match on `Act`, and a command lives for one request")]
pub enum Command {
    /// Identifies the client. Replies with a [`Welcome`](super::Welcome).
    Hello(Hello),
    /// Joins as the player of this name, creating the player if necessary. Replies with [`Joined`](super::Joined).
    Join {
        /// The player's name.
        player: String,
        /// Whether the player stays when this connection closes.
        #[serde(default)]
        stay: bool,
    },
    /// Takes a player out of the world. Their id is kept for when they join again.
    Leave {
        /// The player's name. The connection's own player by default.
        player: Option<String>,
    },
    /// Reports where this client's camera is.
    View(View),
    /// Reports how far this client has read the ring, for `inspect` to show.
    Progress(Progress),
    /// Chooses the events that this client is sent, replacing its earlier choice.
    Subscribe {
        /// The kinds of event, or `"*"` for all.
        events: Vec<String>,
    },
    /// Replies with an [`Inspection`](super::Inspection).
    Inspect,
    /// Stops the clock.
    Pause,
    /// Starts the clock.
    Resume,
    /// Applies actions, runs ticks as fast as possible and leaves the world paused. Replies with
    /// [`Stepped`](super::Stepped).
    Step(Step),
    /// Sets the simulated seconds that pass in a real one.
    Speed {
        /// 1 is real time, and 0 is as fast as possible.
        speed: f64,
    },
    /// Moves a replay to a tick.
    Seek {
        /// The tick to move to.
        tick: u64,
        /// The recorded timeline that it is in. By default the current one if that has the tick, or
        /// else the last that does.
        timeline: Option<u64>,
    },
    /// Starts the scene again at tick 0, on a new timeline.
    Reset {
        /// The seed of the world's random numbers. The current seed by default.
        seed: Option<u64>,
    },
    /// Starts another scene in place of this one, on a new timeline.
    Load {
        /// One of the [`scenes`](super::Inspection::scenes) that the simulation offers.
        scene: String,
    },
    /// Writes a checkpoint, and replies once it is on disk.
    Save,
    /// Turns the recording of history on or off.
    Journal {
        /// Whether ticks are recorded.
        enabled: bool,
    },
    /// Shows a message from outside the game in every window.
    Notice {
        /// The message. An empty one clears it.
        text: String,
    },
    /// Saves, and ends the simulation.
    Stop,
    /// Changes the world.
    #[serde(skip)]
    Act(Action),
    /// Reads the world.
    #[serde(skip)]
    Ask(Query),
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self::Act(action)
    }
}

impl From<Query> for Command {
    fn from(query: Query) -> Self {
        Self::Ask(query)
    }
}

/// A client's description of itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    /// The kind of client, such as `renderer`.
    pub kind: String,
    /// Its process id.
    pub pid: u32,
    /// The [`VERSION`] that it speaks.
    pub version: u32,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

impl Default for Hello {
    /// Returns a `Hello` with this process's id and the current version.
    fn default() -> Self {
        Self { kind: String::new(), pid: std::process::id(), version: VERSION, _more: FutureFields }
    }
}

/// A renderer's camera position. It decides what is loaded and published, and never affects the simulation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct View {
    /// The space, as packets number it.
    #[serde(default)]
    pub space: SpaceId,
    /// The position, in metres.
    pub position: DVec3,
    /// The velocity, in metres a second.
    #[serde(default)]
    pub velocity: DVec3,
    /// The LOD scale: pixels per radian, divided by the pixels of error that the renderer tolerates.
    pub detail: f64,
    /// Asks for packets to carry the [status](crate::wire::CellStatus) of the cells around it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cells: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// A reader's report of how far it has read. Readers never write to the ring, so the simulation has no other way to
/// know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The timeline of the newest packet that it has taken.
    pub timeline: u64,
    /// That packet's tick.
    pub tick: u64,
    /// The number of packets that it has read.
    pub read: u64,
    /// The number of packets that it has skipped, because a newer one was available.
    pub skipped: u64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// One lockstep update: actions, then ticks, then queries. No other request changes or reads the world in between.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// The actions to apply first. If one is refused, none is applied.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<Action>,
    /// The number of ticks to run. One by default.
    pub ticks: u64,
    /// The queries to answer after the ticks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub queries: Vec<Query>,
    /// The kinds of event to gather from those ticks, or `"*"` for all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

impl Default for Step {
    fn default() -> Self {
        Self { actions: Vec::new(), ticks: 1, queries: Vec::new(), events: Vec::new(), _more: FutureFields }
    }
}
