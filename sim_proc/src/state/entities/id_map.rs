//! A map by entity id, in which entities that were made together lie together.
//!
//! A tick looks up every awake body, in about the order of their ids. With an ordinary hash each lookup
//! misses the cache, and those misses were most of what a tick cost beyond the solver.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use farfield_shm::wire::EntityId;
use rustc_hash::FxBuildHasher;

pub(crate) type IdMap<T> = HashMap<EntityId, T, BuildHasherDefault<IdHasher>>;

/// Ids in a run. Longer runs would crowd each other, and make for long probes.
const RUN: u64 = 8;

#[derive(Default)]
pub(crate) struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.0 = self.0 << 8 | u64::from(byte));
    }

    fn write_u64(&mut self, id: u64) {
        self.0 = id;
    }

    /// The table takes a bucket from the lowest bits, and a tag that tells neighbours apart from the highest.
    fn finish(&self) -> u64 {
        let (run, place) = (self.0 / RUN, self.0 % RUN);
        (FxBuildHasher.hash_one(run).wrapping_mul(RUN) + place) ^ place << 61
    }
}
