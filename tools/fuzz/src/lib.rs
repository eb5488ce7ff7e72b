//! Connects each fuzz target, whose code is beside the parser that it tests, to libFuzzer.

use std::path::Path;
use std::sync::OnceLock;

use farfield_sim::fuzz::{FuzzTarget, keep_to_this_thread, mutate_binary, mutate_text};
use farfield_sim::world::Random;
use farfield_tools::net::fuzz as network;

/// Messages to a gateway and to a mirror, of which some are binary and some text.
pub const NETWORK: FuzzTarget = FuzzTarget {
    seeds: network::seeds,
    mutate: |input, seeds, random| [mutate_binary, mutate_binary, mutate_text][random.index(3)](input, seeds, random),
    run: network::run,
};

static SEEDS: OnceLock<Vec<Vec<u8>>> = OnceLock::new();

/// Puts the seeds in the target's corpus, which libFuzzer has yet to read.
pub fn write_seeds(name: &str, target: FuzzTarget) {
    keep_to_this_thread();
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    std::fs::create_dir_all(&corpus).expect("the corpus can be made");
    for (number, seed) in SEEDS.get_or_init(target.seeds).iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{number}")), seed).expect("and written to");
    }
}

/// Changes the first `size` bytes by the target's own rules, or one time in three by libFuzzer's.
pub fn mutate(target: FuzzTarget, bytes: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Random::new(seed.into());
    if random.index(3) == 0 {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, max_size);
    }
    let changed = (target.mutate)(&bytes[..size], SEEDS.get_or_init(target.seeds), &mut random);
    let size = changed.len().min(max_size);
    bytes[..size].copy_from_slice(&changed[..size]);
    size
}

/// The whole of a target's program.
#[macro_export]
macro_rules! target {
    ($target:expr) => {
        libfuzzer_sys::fuzz_target!(init: $crate::write_seeds(env!("CARGO_BIN_NAME"), $target), |input: &[u8]| {
            let _refusal = ($target.run)(input);
        });

        libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::mutate($target, bytes, size, max_size, seed)
        });
    };
}
