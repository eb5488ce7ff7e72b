//! Tools that look into and drive a running Farfield world.

#![forbid(unsafe_code)]

pub mod ctl;
pub mod inspect;
mod link;
pub mod net;
