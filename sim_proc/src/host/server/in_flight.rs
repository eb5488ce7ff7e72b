//! Counts one client's unanswered requests.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

/// The number of a client's requests that are in flight.
#[derive(Clone, Default)]
pub struct InFlightCount(Arc<(Mutex<usize>, Condvar)>);

/// Counts one request as in flight, until it is dropped.
pub struct InFlightPermit(InFlightCount);

impl InFlightCount {
    /// Waits until at most `limit` requests are unanswered, and returns how many are.
    pub fn wait_for(&self, limit: usize) -> usize {
        *self.0.1.wait_while(self.count(), |count| *count > limit).unwrap_or_else(PoisonError::into_inner)
    }

    pub fn acquire(&self) -> InFlightPermit {
        *self.count() += 1;
        InFlightPermit(self.clone())
    }

    fn count(&self) -> MutexGuard<'_, usize> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for InFlightPermit {
    fn drop(&mut self) {
        let Self(in_flight) = self;
        *in_flight.count() -= 1;
        in_flight.0.1.notify_one();
    }
}
