//! The list of fuzz targets.

use super::mutate::{mutate_binary, mutate_text};
use super::{control, geo, journal, level, reader_kit, save};
use crate::world::Random;

/// Derives a new input from another, given the target's seeds.
pub type Mutator = fn(&[u8], &[Vec<u8>], &mut Random) -> Vec<u8>;

/// One parser under test.
#[derive(Clone, Copy)]
pub struct FuzzTarget {
    /// Returns the seed corpus: inputs that are valid.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Mutates an input and preserves its structure, which changes to single bytes seldom do.
    pub mutate: Mutator,
    /// Parses an input and uses it. An error says why the product rejected it.
    pub run: fn(&[u8]) -> Result<(), String>,
}

/// Packets, which the reader kit turns into a draw list.
pub const PACKET: FuzzTarget =
    FuzzTarget { seeds: reader_kit::packets, mutate: mutate_binary, run: reader_kit::draw_packet };
/// Blobs of any kind, which the reader kit turns into a draw list.
pub const BLOB: FuzzTarget = FuzzTarget { seeds: reader_kit::blobs, mutate: mutate_binary, run: reader_kit::draw_blob };
/// Requests of the control socket, served to a world that then ticks and is saved.
pub const CONTROL: FuzzTarget = FuzzTarget { seeds: control::seeds, mutate: mutate_text, run: control::run };
/// A journal's rows and damage to its files. The history is verified and resumed.
pub const JOURNAL: FuzzTarget = FuzzTarget { seeds: journal::seeds, mutate: mutate_text, run: journal::run };
/// Edits to a checkpoint and to the files that it refers to. The world is restored and ticks.
pub const SAVE: FuzzTarget = FuzzTarget { seeds: save::seeds, mutate: save::mutate, run: save::run };
/// Scenes that describe levels in text. A player walks in the level.
pub const LEVEL: FuzzTarget = FuzzTarget { seeds: level::texts, mutate: mutate_text, run: level::run_text };
/// Binary level files. A player walks in the level.
pub const PHD: FuzzTarget = FuzzTarget { seeds: level::files, mutate: mutate_binary, run: level::run_file };
/// GeoTIFFs, as flat terrain and on a planet. A ray is dropped on each.
pub const MAP: FuzzTarget = FuzzTarget { seeds: geo::maps, mutate: mutate_binary, run: geo::run_map };
/// The files of a tileset, on which a ray is dropped.
pub const TILES: FuzzTarget = FuzzTarget { seeds: geo::tiles, mutate: mutate_binary, run: geo::run_tiles };

/// Makes worlds step on the calling thread alone, so that an input always takes the same path.
pub fn keep_to_this_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("no world has ticked");
}
