//! A cache that keeps each loaded blob while it is in use, and for a grace period afterwards.

use std::collections::HashMap;
use std::sync::Arc;

use crate::wire::BlobId;

/// How long an unused entry is kept, so that a model which comes and goes isn't reloaded each time.
const GRACE_SECONDS: f64 = 2.0;

/// The value loaded from each blob. An entry of `None` records that the blob is unusable.
pub struct BlobCache<T> {
    entries: HashMap<BlobId, CacheEntry<T>>,
}

struct CacheEntry<T> {
    value: Option<Arc<T>>,
    /// When a sweep first found the entry unused, if it hasn't been requested since.
    idle_since: Option<f64>,
}

impl<T> Default for BlobCache<T> {
    fn default() -> Self {
        Self { entries: HashMap::new() }
    }
}

impl<T> BlobCache<T> {
    pub fn get(&mut self, id: BlobId) -> Option<Option<Arc<T>>> {
        let entry = self.entries.get_mut(&id)?;
        entry.idle_since = None;
        Some(entry.value.clone())
    }

    pub fn insert(&mut self, id: BlobId, value: Option<Arc<T>>) {
        self.entries.insert(id, CacheEntry { value, idle_since: None });
    }

    /// Evicts the entries that have been unused for the grace period.
    pub fn sweep(&mut self, now: f64) {
        self.entries.retain(|_, entry| {
            let used = entry.value.as_ref().is_some_and(|value| Arc::strong_count(value) > 1);
            used || now - *entry.idle_since.get_or_insert(now) < GRACE_SECONDS
        });
    }
}
