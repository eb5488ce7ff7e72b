//! A thread that carries on through the faults.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;

/// Its thread ends once this is finished or dropped.
pub struct Worker<T> {
    turns: Arc<AtomicU64>,
    thread: JoinHandle<T>,
}

impl<T: Send + 'static> Worker<T> {
    /// Calls `turn` again and again. It says whether it got anywhere.
    pub fn start(mut state: T, mut turn: impl FnMut(&mut T) -> bool + Send + 'static) -> Self {
        let turns = Arc::new(AtomicU64::new(0));
        let counted = Arc::downgrade(&turns);
        let thread = std::thread::spawn(move || {
            while let Some(turns) = counted.upgrade() {
                turns.fetch_add(turn(&mut state).into(), Relaxed);
            }
            state
        });
        Self { turns, thread }
    }

    /// The turns that have got anywhere. It fails if one has.
    pub fn progress(&self) -> u64 {
        assert!(!self.thread.is_finished(), "a client has failed");
        self.turns.load(Relaxed)
    }

    pub fn finish(self) -> T {
        drop(self.turns);
        self.thread.join().unwrap()
    }
}
