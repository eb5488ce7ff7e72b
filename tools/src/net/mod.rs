//! A world over the network: `farfield serve`, and `farfield mirror` at the other end.
//!
//! The gateway is a reader of the ring like any renderer, so no client can hold the simulation up.
//! `docs/network.md` has every byte that crosses.

mod allowance;
mod delta;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod limits;
mod message;
mod mirror;
mod pipe;
mod serve;
mod sight;

pub use mirror::{MirrorArgs, mirror};
pub use serve::{ServeArgs, serve};

use crate::failure::{Failure, exit_code};

/// How the other end broke the protocol.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
struct Breach(String);

impl Breach {
    fn unless(holds: bool, problem: &str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(problem.into()) }
    }
}

impl From<&str> for Breach {
    fn from(problem: &str) -> Self {
        Self(problem.to_owned())
    }
}

impl From<farfield_shm::wire::FormatError> for Breach {
    fn from(error: farfield_shm::wire::FormatError) -> Self {
        Self(error.to_string())
    }
}
