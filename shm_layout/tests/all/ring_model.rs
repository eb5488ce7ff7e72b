//! The ring's own source, compiled against loom's atomics and run through every interleaving and every
//! reordering that the memory model allows.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{catch_unwind, resume_unwind};
use std::sync::Arc;

use ring::{ReadOutcome, Ring, RingLayout};

#[path = "../../src/transport/ring.rs"]
#[expect(dead_code, reason = "opening a ring involves no ordering")]
mod ring;

// Loom runs all of a model's threads on the test's own.
thread_local! {
    /// The lines of the ring's source that have a fence.
    static FENCES: RefCell<BTreeSet<u32>> = RefCell::default();
    static FENCE_LEFT_OUT: Cell<Option<u32>> = Cell::default();
    static OUTCOMES: RefCell<BTreeSet<Outcome>> = RefCell::default();
}

mod primitives {
    use std::sync::atomic::Ordering::{self, Relaxed};

    pub use loom::sync::atomic::AtomicU64;

    #[track_caller]
    pub fn fence(ordering: Ordering) {
        let line = std::panic::Location::caller().line();
        super::FENCES.with_borrow_mut(|fences| fences.insert(line));
        if super::FENCE_LEFT_OUT.get() != Some(line) {
            loom::sync::atomic::fence(ordering);
        }
    }

    // The checksum is constant, so that it can't cover for the orderings.
    pub fn store_words(from: &[[u8; 8]], to: &[AtomicU64]) -> [u64; 2] {
        from.iter().zip(to).for_each(|(from, to)| to.store(u64::from_le_bytes(*from), Relaxed));
        [0; 2]
    }

    pub fn load_words(from: &[AtomicU64], to: &mut [u64]) -> [u64; 2] {
        from.iter().zip(to).for_each(|(from, to)| *to = from.load(Relaxed));
        [0; 2]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Whole(u64),
    Overtaken,
    Torn,
}

/// Returns every outcome of one read while three packets go through two slots. The search stops early once it finds the
/// outcome `enough`.
fn outcomes(fence_left_out: Option<u32>, enough: Outcome) -> BTreeSet<Outcome> {
    const LAYOUT: RingLayout = RingLayout { slots: 2, capacity: 2 };

    FENCE_LEFT_OUT.set(fence_left_out);
    let model = move || {
        let words: Arc<[_]> = (0..LAYOUT.words().unwrap()).map(|_| primitives::AtomicU64::new(0)).collect();
        let shared = words.clone();
        let reader = loom::thread::spawn(move || {
            let (ring, mut copy) = (Ring { words: &shared, layout: LAYOUT }, Vec::new());
            let head = ring.head();
            if head.newest() > 0 {
                let outcome = match ring.read(head, &mut copy) {
                    ReadOutcome::Complete(2) if copy == [head.newest(); 2] => Outcome::Whole(head.newest()),
                    ReadOutcome::Lapped => Outcome::Overtaken,
                    _ => Outcome::Torn,
                };
                OUTCOMES.with_borrow_mut(|outcomes| outcomes.insert(outcome));
            }
        });
        let ring = Ring { words: &words, layout: LAYOUT };
        for number in 1..=3_u64 {
            ring.write(number, &[number.to_le_bytes(); 2]);
        }
        reader.join().unwrap();
        if OUTCOMES.with_borrow(|outcomes| outcomes.contains(&enough)) {
            resume_unwind(Box::new(enough));
        }
    };
    if let Err(reason) = catch_unwind(|| loom::model(model)) {
        assert!(reason.is::<Outcome>(), "the model failed");
    }
    OUTCOMES.take()
}

#[test]
fn no_interleaving_gives_a_torn_packet() {
    let expected = [Outcome::Whole(1), Outcome::Whole(2), Outcome::Whole(3), Outcome::Overtaken];
    assert_eq!(outcomes(None, Outcome::Torn), expected.into());
}

#[test]
fn leaving_out_any_one_fence_gives_a_torn_packet() {
    outcomes(None, Outcome::Whole(1));
    let fences = FENCES.take();
    assert_eq!(fences.len(), 4);
    for line in fences {
        assert!(
            outcomes(Some(line), Outcome::Torn).contains(&Outcome::Torn),
            "the fence on line {line} was not missed"
        );
    }
}
