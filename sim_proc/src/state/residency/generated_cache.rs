//! Generated content, kept for as long as the memory budget has room for it.

use std::convert::Infallible;
use std::hash::Hash;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use farfield_shm::coords::SpaceId;
use rustc_hash::FxHashMap;

use super::{ChunkStore, Evictable, LazyValue, LoadMode, ResidencyEntry, ResidencyTracker};
use crate::content::Extent;

/// About what keeping a value costs, beside the value.
const OVERHEAD_BYTES: u64 = 384;

type Table<K, V> = Mutex<FxHashMap<K, Arc<Entry<K, V>>>>;

/// Values that are pure functions of their keys. Any thread may ask, and each is made once however
/// many do.
pub(crate) struct GeneratedCache<K, V> {
    residency: Arc<ResidencyTracker>,
    /// The space that the values lie in.
    space: SpaceId,
    table: Arc<Table<K, V>>,
    /// The bytes that a value takes.
    bytes_of: fn(&V) -> u64,
    max_bytes: AtomicU64,
}

struct Entry<K, V> {
    key: K,
    slot: LazyValue<V>,
    table: Weak<Table<K, V>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<K: Copy + Eq + Hash + Send + Sync + 'static, V: Send + Sync + 'static> GeneratedCache<K, V> {
    pub fn new(residency: &Arc<ResidencyTracker>, space: SpaceId, bytes_of: fn(&V) -> u64) -> Self {
        Self { residency: residency.clone(), space, table: Arc::default(), bytes_of, max_bytes: AtomicU64::new(0) }
    }

    /// The value of `key`, which lies in `extent`.
    pub fn get(&self, key: K, extent: Extent, mode: LoadMode, make: impl FnOnce() -> V) -> Arc<V> {
        if mode == LoadMode::Uncached {
            return self.resident(key).unwrap_or_else(|| make().into());
        }
        let entry = self.entry(key);
        let describe = |value: &V| self.residency_entry(&entry, extent, value);
        let Ok(value) = entry.slot.get(&self.residency, mode, || Ok::<_, Infallible>(make().into()), describe);
        value
    }

    /// Keeps the value of `key`, which the caller has at hand.
    pub fn put(&self, key: K, extent: Extent, value: V) {
        let entry = self.entry(key);
        let guard = self.residency.admit(self.residency_entry(&entry, extent, &value));
        entry.slot.fill(value.into(), guard);
    }

    fn entry(&self, key: K) -> Arc<Entry<K, V>> {
        let new = || Entry { key, slot: LazyValue::empty(), table: Arc::downgrade(&self.table) }.into();
        lock(&self.table).entry(key).or_insert_with(new).clone()
    }

    fn residency_entry(&self, entry: &Arc<Entry<K, V>>, extent: Extent, value: &V) -> ResidencyEntry {
        let bytes = (self.bytes_of)(value) + OVERHEAD_BYTES;
        self.max_bytes.fetch_max(bytes, Relaxed);
        ResidencyEntry {
            value: Arc::downgrade(entry) as _,
            space: self.space,
            extent,
            bytes,
            is_generated: true,
            read_in: None,
        }
    }

    /// The value of `key`, if it is in memory. Nothing that a tick computes may depend on that.
    pub fn resident(&self, key: K) -> Option<Arc<V>> {
        lock(&self.table).get(&key)?.slot.resident(LoadMode::Uncached)
    }

    /// How many of the values in memory pass `test`.
    pub fn count(&self, test: impl Fn(&V) -> bool) -> u64 {
        lock(&self.table)
            .values()
            .filter_map(|entry| entry.slot.resident(LoadMode::Uncached))
            .filter(|value| test(value))
            .count() as u64
    }

    /// The most bytes that any value has taken, which is the room to make for the next.
    pub fn max_bytes(&self) -> u64 {
        self.max_bytes.load(Relaxed)
    }

    /// Drops a value that won't be wanted soon.
    pub fn forget(&self, key: K) {
        let entry = lock(&self.table).remove(&key);
        drop(entry);
    }
}

impl<K: Eq + Hash + Send + Sync, V: Send + Sync> Evictable for Entry<K, V> {
    fn unload(&self, _: &Arc<dyn ChunkStore>) -> Result<(), String> {
        self.table.upgrade().and_then(|table| lock(&table).remove(&self.key));
        self.slot.clear();
        Ok(())
    }
}
