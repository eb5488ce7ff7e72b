//! Tests on packets and blobs that are encoded here. Those through real processes are the launcher's.

mod fixtures;
mod ledger;
mod studio;

mod damage;
mod detail;
mod light;
mod materials;
mod playback;
mod precision;
mod spaces;
mod streaming;
