//! The subcommands of `ctl` that concern levels.

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Subcommand};
use serde_json::{Value, json};

use super::values;

#[derive(Clone, Debug, Subcommand)]
pub enum LevelSubcommand {
    /// List the rooms of every level.
    Rooms,
    /// Show the floor, ceiling and behaviours at a point of a level: sector 13,1,23
    Sector {
        #[arg(value_parser = values::vector, allow_hyphen_values = true)]
        position: [f64; 3],
        /// The room to ask from, where rooms overlap.
        #[arg(long)]
        room: Option<String>,
        /// The level's space.
        #[arg(long)]
        space: Option<String>,
    },
    /// Swap the alternate rooms of the level that has a room in, or back out.
    Flip {
        room: String,
        #[arg(value_name = "on|off", action = ArgAction::Set, value_parser = BoolishValueParser::new())]
        flipped: bool,
    },
}

impl LevelSubcommand {
    /// Returns the request's `op` and its other fields.
    pub fn to_json(&self) -> (&'static str, Value) {
        match self {
            Self::Rooms => ("rooms", json!({})),
            Self::Sector { position, room, space } => {
                ("sector", json!({"position": position, "room": room, "space": space}))
            }
            Self::Flip { room, flipped } => ("flip", json!({"room": room, "flipped": flipped})),
        }
    }
}
