//! The contract, tested from outside the crate.

mod allocation;
mod any_bytes;
mod blobs;
mod conventions;
mod coordinates;
mod discovery;
mod endpoints;
mod forward_compatibility;
#[cfg(feature = "kit")]
mod kit;
mod orbits;
mod os;
mod ring_model;
#[cfg(feature = "kit")]
mod sample_world;
mod slow_readers;
mod support;
