//! The contract, tested from outside the crate.

mod allocation;
mod any_bytes;
mod blobs;
mod conventions;
mod coordinates;
mod discovery;
mod endpoints;
mod exhibit;
mod growth_of_formats;
mod kit;
mod lapping;
mod orbits;
mod ring_model;
mod support;
