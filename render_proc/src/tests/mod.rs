//! Tests on packets and blobs that are encoded here. Those through real processes are the launcher's.

pub(crate) mod fixtures;
pub(crate) mod ledger;
mod studio;

mod air;
mod animation;
mod damage;
mod detail;
mod light;
mod materials;
mod orbits;
mod overlays;
mod playback;
mod precision;
mod spaces;
mod streaming;
