//! Everything that a client can ask.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::growth::More;
use super::{Action, Query, VERSION};
use crate::coords::SpaceId;

/// What a [`Request`](super::Request) asks for. In JSON its name is the `op` key.
///
/// Write and read it as part of a request, which gives actions and queries their own names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Command {
    /// Says who is calling. Replies with a [`Welcome`](super::Welcome).
    Hello(Hello),
    /// Plays as the player of this name, who is made if need be. Replies with [`Joined`](super::Joined).
    Join {
        /// The player's name.
        player: String,
        /// Whether the player stays when this connection closes.
        #[serde(default)]
        stay: bool,
    },
    /// Takes a player out of the world. Their id is kept for when they join again.
    Leave {
        /// Their name. The connection's own by default.
        player: Option<String>,
    },
    /// Says where this client looks from.
    View(View),
    /// Says how far this client has read, for `inspect` to show.
    Progress(Progress),
    /// Chooses the events that this client is sent, in place of its earlier choice.
    Subscribe {
        /// Their kinds, or `"*"` for all.
        events: Vec<String>,
    },
    /// Replies with an [`Inspection`](super::Inspection).
    Inspect,
    /// Stops the clock.
    Pause,
    /// Starts the clock.
    Resume,
    /// Acts, runs ticks unpaced and leaves the world paused. Replies with [`Stepped`](super::Stepped).
    Step(Step),
    /// Sets the simulated seconds that pass in a real one.
    Speed {
        /// 1 is real time, and 0 is as fast as possible.
        speed: f64,
    },
    /// Moves a replay to a tick.
    Seek {
        /// Which.
        tick: u64,
        /// The recorded timeline that it is in. By default the current one if that has the tick, or
        /// else the last that does.
        timeline: Option<u64>,
    },
    /// Starts the scene again at tick 0, on a new timeline.
    Reset {
        /// For the world's random numbers. The last one by default.
        seed: Option<u64>,
    },
    /// Starts another scene in place of this one, on a new timeline.
    Load {
        /// One of the [`scenes`](super::Inspection::scenes) that the simulation offers.
        scene: String,
    },
    /// Writes a checkpoint, and replies once it is on disk.
    Save,
    /// Turns the keeping of history off or on.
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

/// A client's account of itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    /// What it is, such as `renderer`.
    pub kind: String,
    /// Its process id.
    pub pid: u32,
    /// The [`VERSION`] that it speaks.
    pub version: u32,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

impl Default for Hello {
    /// This process, in this version.
    fn default() -> Self {
        Self { kind: String::new(), pid: std::process::id(), version: VERSION, _more: More }
    }
}

/// Where a renderer looks from. It decides what is loaded and published, never what happens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct View {
    /// The space, as packets number it.
    #[serde(default)]
    pub space: SpaceId,
    /// In metres.
    pub position: DVec3,
    /// In metres a second.
    #[serde(default)]
    pub velocity: DVec3,
    /// Pixels per radian, over the pixels of error that the renderer tolerates.
    pub detail: f64,
    /// Asks for packets to carry the [status](crate::wire::CellStatus) of the cells around it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cells: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// A reader's account of its reading. Readers never write the ring, so this is all that is known of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The timeline of the newest packet that it has taken.
    pub timeline: u64,
    /// That packet's tick.
    pub tick: u64,
    /// Packets that it has taken.
    pub read: u64,
    /// Packets that it has passed over, because a newer one was there.
    pub skipped: u64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// One turn of lockstep. Nothing comes between its parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// Applied first: all of them, or none if one is refused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<Action>,
    /// How many to run. One by default.
    pub ticks: u64,
    /// Answered last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub queries: Vec<Query>,
    /// The kinds of event to gather from those ticks, or `"*"` for all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

impl Default for Step {
    fn default() -> Self {
        Self { actions: Vec::new(), ticks: 1, queries: Vec::new(), events: Vec::new(), _more: More }
    }
}
