//! The bodies of the fuzz targets in `tools/fuzz`. Each reads its input as the product does, and goes on to
//! use what was accepted. A target fails by a panic, a hang or a large allocation, and never by a refusal.
//!
//! The tests replay every seed, and every finding in `findings/`.

mod control;
mod journal;
mod kit;
mod level;
mod mutate;
mod parts;
mod sample;
mod save;
mod session;
#[cfg(test)]
mod tests;

pub use mutate::{reword, scribble};

use crate::world::Random;

/// Makes one input from another, given the target's seeds.
pub type Mutator = fn(&[u8], &[Vec<u8>], &mut Random) -> Vec<u8>;

/// One reader under test.
#[derive(Clone, Copy)]
pub struct Target {
    /// Sound inputs.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Changes an input, but keeps to its form, which changes to single bytes seldom do.
    pub mutate: Mutator,
    /// Reads an input and uses it. The error is the product's refusal.
    pub run: fn(&[u8]) -> Result<(), String>,
}

/// A packet, through the kit to a draw list.
pub const PACKET: Target = Target { seeds: kit::packets, mutate: scribble, run: kit::draw_packet };
/// A blob of any kind, likewise.
pub const BLOB: Target = Target { seeds: kit::blobs, mutate: scribble, run: kit::draw_blob };
/// Lines for the control socket, to a world that ticks and is saved.
pub const CONTROL: Target = Target { seeds: control::seeds, mutate: reword, run: control::run };
/// A journal's rows and damage to its files, to a verified and resumed history.
pub const JOURNAL: Target = Target { seeds: journal::seeds, mutate: reword, run: journal::run };
/// Edits to a checkpoint and to all that it names, to a restored world that ticks.
pub const SAVE: Target = Target { seeds: save::seeds, mutate: save::mutate, run: save::run };
/// The text of a level, to a world that is walked in.
pub const LEVEL: Target = Target { seeds: level::texts, mutate: reword, run: level::run_text };
/// A level file, likewise.
pub const PHD: Target = Target { seeds: level::files, mutate: scribble, run: level::run_file };

/// Has worlds step on the calling thread alone, so that an input always takes the same path.
pub fn keep_to_this_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("no world has ticked");
}

/// For `map_err`.
fn said(error: impl ToString) -> String {
    error.to_string()
}

fn pick<'a, T>(choices: &'a [T], random: &mut Random) -> &'a T {
    &choices[random.index(choices.len())]
}
