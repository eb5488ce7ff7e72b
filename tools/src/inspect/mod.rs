//! `farfield inspect`: the state of a running world, its rates, and its packets and blobs.

mod args;
mod command;
mod dump;
mod live;
mod source;
mod state;
mod value;

pub use args::InspectArgs;
pub use command::run;
