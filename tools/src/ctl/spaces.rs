//! The subcommands of `ctl` that concern spaces.

use clap::Subcommand;
use serde_json::{Value, json};

use super::values::{self, object};

#[derive(Clone, Debug, Subcommand)]
pub enum SpaceSubcommand {
    /// List the spaces.
    Spaces,
    /// Set how many seconds spaces and coasting bodies move for in a simulated second.
    Warp {
        #[arg(value_parser = values::number, allow_negative_numbers = true)]
        factor: f64,
    },
    /// Show a position, velocity or direction as another space sees it: convert station earth position=0,2,0
    Convert {
        from: String,
        to: String,
        /// Any of position, cell, velocity and direction.
        #[arg(value_name = "KEY=VALUE")]
        keys: Vec<String>,
    },
    /// Show a place on a planet, with its axes and its ground: geodetic geodetic=51.5,-0.12,35
    Geodetic {
        /// Either geodetic or position, and the planet's space unless that is the root.
        #[arg(value_name = "KEY=VALUE", required = true)]
        keys: Vec<String>,
    },
    /// Move an entity into another space, without moving it in the world.
    Transfer { entity: String, space: String },
    /// Make a space from a scene's keys: add-space name=depot parent=earth orbit.periapsis=7e6
    AddSpace {
        #[arg(value_name = "KEY=VALUE", required = true)]
        keys: Vec<String>,
    },
    /// Remove an empty space that `add-space` made.
    RemoveSpace { space: String },
}

impl SpaceSubcommand {
    /// Returns the request's `op` and its other fields.
    pub fn to_json(&self) -> Result<(&'static str, Value), String> {
        Ok(match self {
            Self::Spaces => ("spaces", json!({})),
            Self::Warp { factor } => ("warp", json!({"factor": factor})),
            Self::Convert { from, to, keys } => {
                let spaces = [("from".into(), json!(from)), ("to".into(), json!(to))];
                ("convert", object(keys)?.into_iter().chain(spaces).collect())
            }
            Self::Geodetic { keys } => ("geodetic", object(keys)?.into()),
            Self::Transfer { entity, space } => ("transfer", json!({"entity": entity, "space": space})),
            Self::AddSpace { keys } => ("add_space", object(keys)?.into()),
            Self::RemoveSpace { space } => ("remove_space", json!({"space": space})),
        })
    }
}
