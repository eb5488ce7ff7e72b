//! The mirror, `farfield mirror`, which connects to a gateway and publishes its world again on this machine.

mod args;
mod blob_cache;
mod command;
mod control_proxy;
mod disconnect;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gateway_socket;
mod gateway_url;
mod ring;
mod session;

pub use args::MirrorArgs;
pub use command::mirror;
