//! The bodies of the fuzz targets in `tools/fuzz`. Each parses its input as the product does, and then uses whatever
//! was accepted. A panic, a hang or a large allocation is a failure, and a rejected input is not.
//!
//! The tests replay every seed, and every regression case in `findings/`.

mod control;
mod geo;
mod helpers;
mod journal;
mod level;
mod mock_host;
mod mutate;
mod reader_kit;
mod sample_worlds;
mod save;
mod save_parts;
mod targets;
#[cfg(test)]
mod tests;

pub use mutate::{mutate_binary, mutate_text};
pub use targets::{
    BLOB, CONTROL, FuzzTarget, JOURNAL, LEVEL, MAP, Mutator, PACKET, PHD, SAVE, TILES, keep_to_this_thread,
};
