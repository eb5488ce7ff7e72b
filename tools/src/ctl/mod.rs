//! `farfield ctl`, which sends one request to a running world.

mod bodies;
mod clock;
mod command;
mod levels;
mod players;
mod queries;
mod signals;
mod spaces;
mod subcommand;
mod values;
mod vehicles;

pub use command::{CtlArgs, run};
