//! A value that is loaded when it is wanted, by whichever thread wants it first.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::depot::{Berth, Depot, Lot, Need};

pub(super) struct Slot<T> {
    /// Never held for long, so a tick doesn't wait for a thread that is storing or drawing the value.
    held: Mutex<Option<(Arc<T>, Berth)>>,
    /// Held while it is loaded, so that a thread that needs it waits for one that is at it.
    loading: Mutex<()>,
}

impl<T> Slot<T> {
    pub fn empty() -> Self {
        Self { held: Mutex::default(), loading: Mutex::default() }
    }

    fn held(&self) -> MutexGuard<'_, Option<(Arc<T>, Berth)>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn fill(&self, value: Arc<T>, berth: Berth) {
        *self.held() = Some((value, berth));
    }

    pub fn clear(&self) {
        // The value is freed after the lock is.
        let held = self.held().take();
        drop(held);
    }

    /// The value, if it is in memory.
    pub fn resident(&self, need: Need) -> Option<Arc<T>> {
        let held = self.held();
        let (value, berth) = held.as_ref()?;
        if need == Need::Tick {
            berth.touch();
        }
        Some(value.clone())
    }

    /// The value, from `load` if it isn't in memory. `lot` describes it to the depot.
    pub fn get<E>(
        &self,
        depot: &Arc<Depot>,
        need: Need,
        load: impl FnOnce() -> Result<Arc<T>, E>,
        lot: impl FnOnce(&T) -> Lot,
    ) -> Result<Arc<T>, E> {
        match self.resident(need) {
            Some(value) => return Ok(value),
            None if need == Need::Glance => return load(),
            None => {}
        }
        let started = Instant::now();
        let _loading = self.loading.lock().unwrap_or_else(PoisonError::into_inner);
        let value = match self.resident(need) {
            Some(value) => value,
            None => {
                depot.count_load();
                let value = load()?;
                self.fill(value.clone(), depot.admit(lot(&value)));
                self.resident(need).unwrap_or(value)
            }
        };
        if need == Need::Tick {
            depot.count_stall(started.elapsed());
        }
        Ok(value)
    }
}
