//! The subcommands of `ctl` that act as a player.

use clap::Subcommand;
use serde_json::{Map, Value, json};

use super::values::{object, value_or_object};

#[derive(Clone, Debug, Subcommand)]
pub enum PlayerSubcommand {
    /// Add a player, who stays until `leave`.
    Join { player: String },
    /// Take a player out.
    Leave { player: String },
    /// Set a player's buttons and axes: input ada jump=true move_y=1
    Input {
        player: String,
        #[arg(value_name = "CONTROL=VALUE", required = true)]
        controls: Vec<String>,
    },
    /// Give the game one of its own commands.
    Command {
        command: String,
        /// One value, or several keys.
        #[arg(value_name = "KEY=VALUE", allow_negative_numbers = true)]
        args: Vec<String>,
        /// Whom it is from.
        #[arg(long)]
        player: Option<String>,
    },
}

impl PlayerSubcommand {
    /// Returns the request's `op` and its other fields.
    pub fn to_json(&self) -> Result<(&'static str, Value), String> {
        Ok(match self {
            Self::Join { player } => ("join", json!({"player": player, "stay": true})),
            Self::Leave { player } => ("leave", json!({"player": player})),
            Self::Input { player, controls } => {
                let (buttons, axes): (Map<_, _>, Map<_, _>) =
                    object(controls)?.into_iter().partition(|(_, value)| value.is_boolean());
                ("input", json!({"player": player, "buttons": buttons, "axes": axes}))
            }
            Self::Command { command, args, player } => {
                ("command", json!({"name": command, "args": value_or_object(args)?, "player": player}))
            }
        })
    }
}
