//! A value that is loaded when it is wanted, by whichever thread wants it first.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::tracker::ResidencyGuard;
use super::{LoadMode, ResidencyEntry, ResidencyTracker};

pub(crate) struct LazyValue<T> {
    /// Never held for long, so a tick doesn't wait for a thread that is storing or drawing the value.
    held: Mutex<Option<(Arc<T>, ResidencyGuard)>>,
    /// Held while it is loaded, so that a thread that needs it waits for one that is at it.
    loading: Mutex<()>,
}

impl<T> LazyValue<T> {
    pub fn empty() -> Self {
        Self { held: Mutex::default(), loading: Mutex::default() }
    }

    fn held(&self) -> MutexGuard<'_, Option<(Arc<T>, ResidencyGuard)>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn fill(&self, value: Arc<T>, guard: ResidencyGuard) {
        *self.held() = Some((value, guard));
    }

    pub fn clear(&self) {
        // The value is freed after the lock is.
        let held = self.held().take();
        drop(held);
    }

    /// The value, if it is in memory.
    pub fn resident(&self, mode: LoadMode) -> Option<Arc<T>> {
        let held = self.held();
        let (value, guard) = held.as_ref()?;
        if mode == LoadMode::Tick {
            guard.touch();
        }
        Some(value.clone())
    }

    /// The value, from `load` if it isn't in memory. `describe` makes its entry for the residency tracker.
    pub fn get<E>(
        &self,
        residency: &Arc<ResidencyTracker>,
        mode: LoadMode,
        load: impl FnOnce() -> Result<Arc<T>, E>,
        describe: impl FnOnce(&T) -> ResidencyEntry,
    ) -> Result<Arc<T>, E> {
        match self.resident(mode) {
            Some(value) => return Ok(value),
            None if mode == LoadMode::Uncached => return load(),
            None => {}
        }
        let started = Instant::now();
        let _loading = self.loading.lock().unwrap_or_else(PoisonError::into_inner);
        let value = match self.resident(mode) {
            Some(value) => value,
            None => {
                residency.count_load();
                let value = load()?;
                self.fill(value.clone(), residency.admit(describe(&value)));
                self.resident(mode).unwrap_or(value)
            }
        };
        if mode == LoadMode::Tick {
            residency.count_stall(started.elapsed());
        }
        Ok(value)
    }
}
