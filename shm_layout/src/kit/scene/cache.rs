//! Keeping what was made from a blob for as long as anything uses it, and a little longer.

use std::collections::HashMap;
use std::sync::Arc;

use crate::wire::BlobId;

/// How long an unused thing is kept, so that a look which comes and goes isn't loaded each time.
const GRACE_SECONDS: f64 = 2.0;

/// What was made from each blob. `None` remembers that a blob is unusable.
pub struct Cache<T> {
    entries: HashMap<BlobId, Entry<T>>,
}

struct Entry<T> {
    value: Option<Arc<T>>,
    /// When a sweep first found it unused, if nothing has asked for it since.
    idle_since: Option<f64>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { entries: HashMap::new() }
    }
}

impl<T> Cache<T> {
    pub fn get(&mut self, id: BlobId) -> Option<Option<Arc<T>>> {
        let entry = self.entries.get_mut(&id)?;
        entry.idle_since = None;
        Some(entry.value.clone())
    }

    pub fn insert(&mut self, id: BlobId, value: Option<Arc<T>>) {
        self.entries.insert(id, Entry { value, idle_since: None });
    }

    /// Frees what nothing has used for the grace period.
    pub fn sweep(&mut self, now: f64) {
        self.entries.retain(|_, entry| {
            let used = entry.value.as_ref().is_some_and(|value| Arc::strong_count(value) > 1);
            used || now - *entry.idle_since.get_or_insert(now) < GRACE_SECONDS
        });
    }
}
