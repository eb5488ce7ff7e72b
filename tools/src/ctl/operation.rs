//! The subcommands of `ctl`, and the request that each stands for.

use clap::Subcommand;
use serde_json::{Value, json};

use super::bodies::BodyOperation;
use super::clock::ClockOperation;
use super::levels::LevelOperation;
use super::players::PlayerOperation;
use super::queries::QueryOperation;
use super::signals::SignalOperation;
use super::spaces::SpaceOperation;
use super::values;

#[derive(Clone, Debug, Subcommand)]
pub enum Operation {
    #[command(flatten)]
    Clock(ClockOperation),
    #[command(flatten)]
    Body(BodyOperation),
    #[command(flatten)]
    Player(PlayerOperation),
    #[command(flatten)]
    Signal(SignalOperation),
    #[command(flatten)]
    Query(QueryOperation),
    #[command(flatten)]
    Level(LevelOperation),
    #[command(flatten)]
    Space(SpaceOperation),
    /// Print events as they happen, one JSON object a line.
    Events {
        /// Their kinds.
        #[arg(default_value = "*")]
        kinds: Vec<String>,
        /// Stop after this many.
        #[arg(long)]
        count: Option<u64>,
    },
    /// Send any request: raw '{"op": "inspect"}'
    Raw {
        #[arg(value_name = "JSON", value_parser = values::json)]
        request: Value,
    },
}

impl Operation {
    pub fn to_json(&self) -> Result<Value, String> {
        let (op, mut fields) = match self {
            Self::Clock(operation) => operation.to_json(),
            Self::Body(operation) => operation.to_json()?,
            Self::Player(operation) => operation.to_json()?,
            Self::Signal(operation) => operation.to_json()?,
            Self::Query(operation) => operation.to_json()?,
            Self::Level(operation) => operation.to_json(),
            Self::Space(operation) => operation.to_json()?,
            Self::Events { kinds, .. } => ("subscribe", json!({"events": kinds})),
            Self::Raw { request } => return Ok(request.clone()),
        };
        fields["op"] = op.into();
        Ok(fields)
    }
}
