//! Counting one client's unanswered requests.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

/// The count.
#[derive(Clone, Default)]
pub struct InFlight(Arc<(Mutex<usize>, Condvar)>);

/// One request's place in the count, until it is dropped.
pub struct Ticket(InFlight);

impl InFlight {
    /// Waits until at most `limit` requests are unanswered, and returns how many are.
    pub fn wait_for(&self, limit: usize) -> usize {
        *self.0.1.wait_while(self.count(), |count| *count > limit).unwrap_or_else(PoisonError::into_inner)
    }

    pub fn ticket(&self) -> Ticket {
        *self.count() += 1;
        Ticket(self.clone())
    }

    fn count(&self) -> MutexGuard<'_, usize> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let Self(in_flight) = self;
        *in_flight.count() -= 1;
        in_flight.0.1.notify_one();
    }
}
