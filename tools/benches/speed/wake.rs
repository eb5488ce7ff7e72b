//! From the start of publishing until a reader on another thread has its own copy, through the ring and
//! through a Unix socket.

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use farfield_shm::{Reader, WorldName, Writer};

use crate::measure::{self, Row, Target};
use crate::packet::packet;
use crate::stacks::DEADLINE;

/// Between packets. It is long enough for a reader to fall asleep, and its core with it.
const PAUSE: Duration = Duration::from_millis(1);

pub fn beside_a_socket() {
    let (turns, packets) = if measure::is_full_run() { (11, 500) } else { (1, 10) };
    let (full, empty) = (packet(1000), packet(0));
    let turns = measure::take_turns(
        turns,
        0,
        1,
        [
            &mut || through_the_ring(&full, packets, false),
            &mut || through_a_socket(&full, packets, false),
            &mut || through_the_ring(&empty, packets, false),
            &mut || through_the_ring(&full, packets, true),
            &mut || through_a_socket(&full, packets, true),
        ],
    );
    let row = |work, beside, target, sides: [usize; 2]| {
        let turns: Vec<_> = turns.iter().map(|turn| sides.map(|side| turn[side])).collect();
        println!("{}", Row { work, beside, target, turns: &turns, hash: None });
    };
    let work = "Publish to a waiting reader's wake-up, p99, 1,000 instances";
    row(work, "a Unix socket, same bytes", Target::AtMost(0.5), [0, 1]);
    row("… with an empty packet, so only the wake-up", "that socket", Target::None, [2, 1]);
    row("… with a reader that polls and never sleeps", "the socket, polled too", Target::None, [3, 4]);
}

fn through_the_ring(packet: &[u8], packets: usize, polls: bool) -> Duration {
    let runtime = tempfile::tempdir().expect("a temporary folder");
    let name = WorldName::default().under(&runtime);
    let (mut writer, mut reader) = (Writer::create(&name).expect("a world"), Reader::new(&name));
    let receive = || while (if polls { reader.poll() } else { reader.wait(DEADLINE) }).is_none() {};
    let delay = p99(packets, || writer.publish(packet).expect("room for the ring"), receive);
    assert!(reader.packet_bytes() == Some(packet));
    delay
}

fn through_a_socket(packet: &[u8], packets: usize, polls: bool) -> Duration {
    let (mut near, mut far) = UnixStream::pair().expect("a socket");
    far.set_nonblocking(polls).expect("a socket");
    let mut copy = vec![0; packet.len()];
    let receive = || {
        let mut filled = 0;
        while filled < copy.len() {
            match far.read(&mut copy[filled..]) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                read => filled += read.expect("the packet"),
            }
        }
    };
    let delay = p99(packets, || near.write_all(packet).expect("a reader"), receive);
    assert!(copy == packet);
    delay
}

fn p99(packets: usize, mut send: impl FnMut(), mut receive: impl FnMut() + Send) -> Duration {
    /// These pay for pages that are touched for the first time, and aren't counted.
    const FIRST: usize = 8;

    let (arrived, arrivals) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for _ in 0..FIRST + packets {
                receive();
                arrived.send(Instant::now()).expect("a sender");
            }
        });
        let delay = |_| {
            std::thread::sleep(PAUSE);
            let sent = Instant::now();
            send();
            (arrivals.recv().expect("a reader") - sent).as_secs_f64()
        };
        let delays: Vec<_> = (0..FIRST + packets).map(delay).collect();
        Duration::from_secs_f64(measure::quantile(delays[FIRST..].iter().copied(), 0.99))
    })
}
