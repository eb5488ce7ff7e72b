//! Farfield's simulation: a deterministic f64 world that can be programmed, saved and replayed.

#![forbid(unsafe_code)]

pub mod content;
pub mod limits;
