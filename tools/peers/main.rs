//! Publishing one packet and reading it into the reader's own memory: the ring beside iceoryx2 and `ipc-channel`.
//!
//! The ring's time holds its checksums and validation, which neither peer has.

#[path = "../benches/measure/mod.rs"]
mod measure;
#[path = "../benches/packet/mod.rs"]
mod packet;

use std::error::Error;
use std::hint::black_box;
use std::sync::mpsc;
use std::time::Instant;

use farfield_shm::{Reader, WorldName, Writer};
use iceoryx2::prelude::{Config, LogLevel, NodeBuilder, Path, SemanticString, ipc, set_log_level};
use measure::{Row, Target, time};

fn main() -> Result<(), Box<dyn Error>> {
    let packet = &packet::packet(100_000)[..];
    let runtime = tempfile::tempdir()?;

    let name = WorldName::default().under(&runtime);
    let (mut writer, mut reader) = (Writer::create(&name)?, Reader::new(&name));
    let mut ring = || {
        time(|| {
            writer.publish(packet).expect("room for the ring");
            black_box(reader.poll().expect("the packet"));
        })
    };

    set_log_level(LogLevel::Error);
    let mut config = Config::default();
    config.global.set_root_path(&Path::new(runtime.path().as_os_str().as_encoded_bytes())?);
    let node = NodeBuilder::new().config(&config).create::<ipc::Service>()?;
    let service = node.service_builder(&"packets".try_into()?).publish_subscribe::<[u8]>().create()?;
    let publisher = service.publisher_builder().initial_max_slice_len(packet.len()).create()?;
    let (subscriber, mut copy) = (service.subscriber_builder().create()?, vec![0; packet.len()]);
    let mut iceoryx = || {
        time(|| {
            let sample = publisher.loan_slice_uninit(packet.len()).expect("a loan");
            sample.write_from_slice(packet).send().expect("a subscriber");
            black_box(&mut copy).copy_from_slice(&subscriber.receive().expect("a publisher").expect("the packet"));
        })
    };

    // Its `send` blocks until the other end has read, so that end needs a thread. Waking that isn't timed.
    let (sender, receiver) = ipc_channel::ipc::bytes_channel()?;
    let ((ask, asked), (start, started)) = (mpsc::channel(), mpsc::channel());
    let turns = std::thread::scope(|scope| {
        scope.spawn(move || {
            for () in asked {
                start.send(Instant::now()).expect("a receiver");
                sender.send(packet).expect("a receiver");
            }
        });
        let mut channel = move || {
            ask.send(()).expect("a sender");
            let (received, ended) = (receiver.recv().expect("the packet"), Instant::now());
            assert_eq!(received.len(), packet.len());
            ended - started.recv().expect("a sender")
        };
        measure::take_turns(41, 6, 9, [&mut ring, &mut iceoryx, &mut channel])
    });
    assert!(reader.packet_bytes() == Some(packet) && copy == packet);

    let row = |work, beside, target, peer: usize| {
        let turns: Vec<_> = turns.iter().map(|turn| [turn[0], turn[peer]]).collect();
        println!("{}", Row { work, beside, target, turns: &turns, hash: None });
    };
    let work = "Publish and read 100,000 moving instances, copied out";
    row(work, "iceoryx2, same bytes, copied out", Target::AtMost(1.0), 1);
    row("The same", "ipc-channel", Target::Faster(2.5), 2);
    Ok(())
}
