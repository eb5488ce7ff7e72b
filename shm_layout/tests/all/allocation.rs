//! Publishing and reading a packet don't allocate.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::time::Duration;

use farfield_shm::{Reader, Writer};

use crate::support::{packet, private_world};

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is forwarded to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn publishing_and_reading_allocate_nothing_once_the_largest_packet_has_been_seen() {
    let (_runtime, name) = private_world();
    let (mut writer, mut reader) = (Writer::create(&name).unwrap(), Reader::new(&name));
    let packets = [packet(1, 20_000), packet(2, 20_000), packet(3, 10)];
    let mut allocations_in_a_round = || {
        let before = ALLOCATIONS.get();
        for packet in &packets {
            writer.publish(packet).unwrap();
            assert!(reader.poll().is_some());
            assert!(reader.wait(Duration::from_micros(10)).is_none());
        }
        ALLOCATIONS.get() - before
    };
    assert!(allocations_in_a_round() > 0, "growing the ring and the buffers should be counted");
    assert_eq!((0..20).map(|_| allocations_in_a_round()).sum::<u64>(), 0);
}
