//! The subcommands of `ctl` that concern the clock and history.

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Subcommand};
use serde_json::{Value, json};

use super::values;

#[derive(Clone, Debug, Subcommand)]
pub enum ClockSubcommand {
    /// Stop the clock.
    Pause,
    /// Start the clock.
    Resume,
    /// Run ticks as fast as possible, then stay paused.
    Step {
        /// How many.
        #[arg(default_value_t = 1)]
        ticks: u64,
        /// A request to apply first. All are applied, or none.
        #[arg(long = "action", value_name = "JSON", value_parser = values::json)]
        actions: Vec<Value>,
        /// An entity to show afterwards.
        #[arg(long, value_name = "ENTITY")]
        get: Vec<String>,
        /// A kind of event to show, or '*'.
        #[arg(long = "event", value_name = "KIND")]
        events: Vec<String>,
    },
    /// Set the pace: 1 is real time, and 0 is as fast as possible.
    Speed {
        #[arg(value_parser = values::number, allow_negative_numbers = true)]
        speed: f64,
    },
    /// Move a replay to a tick.
    Seek {
        tick: u64,
        /// The recorded timeline, if several have that tick.
        #[arg(long)]
        timeline: Option<u64>,
    },
    /// Start the scene again at tick 0.
    Reset {
        /// For the world's random numbers. The last one by default.
        #[arg(long)]
        seed: Option<u64>,
    },
    /// Change to a built-in scene, or back to the one that the world was started with.
    Load { scene: String },
    /// Write a checkpoint now.
    Save,
    /// Turn the keeping of history on or off.
    Journal {
        #[arg(value_name = "on|off", action = ArgAction::Set, value_parser = BoolishValueParser::new())]
        enabled: bool,
    },
    /// Save, and end the simulation.
    Stop,
}

impl ClockSubcommand {
    /// Returns the request's `op` and its other fields.
    pub fn to_json(&self) -> (&'static str, Value) {
        match self {
            Self::Pause => ("pause", json!({})),
            Self::Resume => ("resume", json!({})),
            Self::Step { ticks, actions, get, events } => {
                let queries: Value = get.iter().map(|entity| json!({"op": "get", "entity": entity})).collect();
                ("step", json!({"ticks": ticks, "actions": actions, "queries": queries, "events": events}))
            }
            Self::Speed { speed } => ("speed", json!({"speed": speed})),
            Self::Seek { tick, timeline } => ("seek", json!({"tick": tick, "timeline": timeline})),
            Self::Reset { seed } => ("reset", json!({"seed": seed})),
            Self::Load { scene } => ("load", json!({"scene": scene})),
            Self::Save => ("save", json!({})),
            Self::Journal { enabled } => ("journal", json!({"enabled": enabled})),
            Self::Stop => ("stop", json!({})),
        }
    }
}
