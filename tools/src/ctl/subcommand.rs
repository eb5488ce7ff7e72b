//! All subcommands of `ctl`, and their conversion to requests.

use clap::Subcommand;
use serde_json::{Value, json};

use super::bodies::BodySubcommand;
use super::clock::ClockSubcommand;
use super::levels::LevelSubcommand;
use super::players::PlayerSubcommand;
use super::queries::QuerySubcommand;
use super::signals::SignalSubcommand;
use super::spaces::SpaceSubcommand;
use super::values;
use super::vehicles::VehicleSubcommand;

#[derive(Clone, Debug, Subcommand)]
pub enum CtlSubcommand {
    #[command(flatten)]
    Clock(ClockSubcommand),
    #[command(flatten)]
    Body(BodySubcommand),
    #[command(flatten)]
    Vehicle(VehicleSubcommand),
    #[command(flatten)]
    Player(PlayerSubcommand),
    #[command(flatten)]
    Signal(SignalSubcommand),
    #[command(flatten)]
    Query(QuerySubcommand),
    #[command(flatten)]
    Level(LevelSubcommand),
    #[command(flatten)]
    Space(SpaceSubcommand),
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

impl CtlSubcommand {
    /// Returns the request as a JSON object.
    pub fn to_json(&self) -> Result<Value, String> {
        let (op, mut fields) = match self {
            Self::Clock(group) => group.to_json(),
            Self::Body(group) => group.to_json()?,
            Self::Vehicle(group) => group.to_json()?,
            Self::Player(group) => group.to_json()?,
            Self::Signal(group) => group.to_json()?,
            Self::Query(group) => group.to_json()?,
            Self::Level(group) => group.to_json(),
            Self::Space(group) => group.to_json()?,
            Self::Events { kinds, .. } => ("subscribe", json!({"events": kinds})),
            Self::Raw { request } => return Ok(request.clone()),
        };
        fields["op"] = op.into();
        Ok(fields)
    }
}

#[cfg(test)]
mod tests {
    use farfield_shm::wire::control::operations::OPERATIONS;

    use super::*;

    #[test]
    fn every_operation_has_a_subcommand_unless_it_describes_a_connection_or_has_another_command() {
        let lacking = OPERATIONS.iter().map(|operation| operation.name);
        let lacking = lacking.filter(|name| !CtlSubcommand::has_subcommand(&name.replace('_', "-")));
        assert_eq!(Vec::from_iter(lacking), ["hello", "view", "progress", "subscribe", "inspect"]);
    }
}
