//! Caches navmesh tiles, and bakes others on background threads before they are needed.
//!
//! Nothing here can change an outcome. Whoever needs a tile makes it, or waits for the thread that
//! is making it, and gets the same tile either way.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, Weak};
use std::thread;

use crossbeam::channel::{Receiver, Sender, bounded};
use farfield_shm::coords::SpaceId;
use rustc_hash::FxHashMap;

use super::bake::bake;
use super::{Grid, Tile, TileGeometry, TileIndex};
use crate::limits::{MAX_TILE_CACHE_BYTES, MAX_TILES_AHEAD};

/// Tiles that may be waiting for a baking thread. It is also the most whose geometry a tick gathers in advance.
const BACKLOG: usize = 8;
const MAX_BAKERS: usize = 4;
/// Bytes that a tile costs the cache even when it is empty.
const OVERHEAD: usize = 256;

type Slot = OnceLock<Arc<Tile>>;

/// A tile of a space, and the bits of the grid that it belongs to.
type TileKey = (SpaceId, TileIndex, [[u64; 4]; 2]);

#[derive(Default)]
pub(crate) struct TileCache {
    /// By the digest of their geometry, each with the time on `clock` when it was last asked for.
    slots: FxHashMap<u128, (Arc<Slot>, u64)>,
    clock: u64,
    /// The tiles that are expected to be needed, with the tick at which they first will be.
    wanted: BTreeMap<TileKey, (u64, Grid)>,
    /// The baking threads start when they are first needed, and end when this is dropped.
    jobs: Option<Sender<(Weak<Slot>, TileGeometry)>>,
}

impl TileCache {
    /// The tile of a geometry, made now if need be.
    pub(in crate::systems::navigation) fn get(&mut self, geometry: &TileGeometry) -> Arc<Tile> {
        self.slot(geometry.digest).get_or_init(|| bake(geometry).into()).clone()
    }

    /// Notes that a tile will probably be needed at `tick`.
    pub(in crate::systems::navigation) fn expect(&mut self, space: SpaceId, grid: Grid, place: TileIndex, tick: u64) {
        if self.wanted.len() < MAX_TILES_AHEAD {
            let (due, _) = self
                .wanted
                .entry((space, place, [grid.key(), grid.axes.to_array().map(f64::to_bits)]))
                .or_insert((tick, grid));
            *due = tick.min(*due);
        }
    }

    fn slot(&mut self, digest: u128) -> Arc<Slot> {
        if !self.slots.contains_key(&digest) {
            self.trim(MAX_TILE_CACHE_BYTES);
        }
        self.clock += 1;
        let (slot, used) = self.slots.entry(digest).or_default();
        *used = self.clock;
        slot.clone()
    }

    /// If the tiles take more than `limit` bytes, keeps those last used that fit in three quarters of it.
    fn trim(&mut self, limit: usize) {
        let bytes = |slot: &Slot| OVERHEAD + slot.get().map_or(0, |tile| tile.bytes);
        if self.slots.values().map(|(slot, _)| bytes(slot)).sum::<usize>() <= limit {
            return;
        }
        let mut slots: Vec<_> = self.slots.drain().collect();
        slots.sort_unstable_by_key(|&(_, (_, used))| std::cmp::Reverse(used));
        let mut total = 0;
        self.slots.extend(slots.into_iter().take_while(|(_, (slot, _))| {
            total += bytes(slot);
            total <= limit / 4 * 3
        }));
    }

    /// Removes and returns the expected tile that is needed soonest. Tiles whose tick has passed are dropped.
    pub(in crate::systems::navigation) fn take_expected(&mut self, tick: u64) -> Option<(SpaceId, Grid, TileIndex)> {
        self.wanted.retain(|_, &mut (due, _)| due >= tick);
        let (&key, &(_, grid)) = self.wanted.iter().min_by_key(|(_, (due, _))| *due)?;
        self.wanted.remove(&key);
        Some((key.0, grid, key.1))
    }

    /// How many more tiles the baking threads can be handed.
    pub(in crate::systems::navigation) fn spare_capacity(&self) -> usize {
        BACKLOG.saturating_sub(self.jobs.as_ref().map_or(0, Sender::len))
    }

    /// Has a tile baked on another thread, unless it is already known.
    pub(in crate::systems::navigation) fn bake_in_background(&mut self, geometry: TileGeometry) {
        let is_new = !self.slots.contains_key(&geometry.digest);
        let slot = self.slot(geometry.digest);
        if is_new {
            // If no thread takes it, the search that needs it bakes it.
            let _ = self.jobs.get_or_insert_with(start_baking_threads).try_send((Arc::downgrade(&slot), geometry));
        }
    }
}

/// They have threads of their own, since a tick would wait behind them in rayon's pool.
fn start_baking_threads() -> Sender<(Weak<Slot>, TileGeometry)> {
    let (jobs, inbox) = bounded(BACKLOG);
    let spare_cores = thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
    for inbox in std::iter::repeat_n(inbox, spare_cores.clamp(1, MAX_BAKERS)) {
        if let Err(error) = thread::Builder::new().name("navigation".into()).spawn(|| run_baker(inbox)) {
            tracing::warn!("a thread to build navigation tiles didn't start ({error}), so ticks may wait for them");
        }
    }
    jobs
}

fn run_baker(inbox: Receiver<(Weak<Slot>, TileGeometry)>) {
    for (slot, geometry) in inbox {
        if let Some(slot) = slot.upgrade() {
            slot.get_or_init(|| bake(&geometry).into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_forgets_the_tiles_that_were_used_longest_ago() {
        let mut tiles = TileCache::default();
        for digest in [1, 2, 3, 4, 5, 1] {
            tiles.slot(digest).get_or_init(|| {
                let mut tile = Tile::default();
                tile.bytes = 1000 - OVERHEAD;
                tile.into()
            });
        }
        let kept = |tiles: &TileCache| (1..=5).filter(|digest| tiles.slots.contains_key(digest)).collect::<Vec<_>>();
        tiles.trim(5000);
        assert_eq!(kept(&tiles), [1, 2, 3, 4, 5]);
        tiles.trim(4000);
        assert_eq!(kept(&tiles), [1, 4, 5]);
    }
}
