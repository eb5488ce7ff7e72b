//! The body of the `network` fuzz target in `tools/fuzz`: both ends of a connection, without their sockets.
//!
//! An input is a sequence of messages. Each begins with [`MARK`] and a letter that says what it is:
//!
//! | Letter | Message |
//! |---|---|
//! | `p` | A packet that the gateway has read. The resulting messages go to the mirror. |
//! | `b` | A blob, which goes to the mirror in pieces under its true hash. Later references are rewritten to match. |
//! | `g` | A binary message from the gateway, as it is. |
//! | `t` | A text message from the gateway. |
//! | `c` | A text message from a client. |
//! | `w` | A client's request for blobs. |

use std::time::Duration;

use farfield_shm::wire::control::View;
use farfield_shm::wire::{BlobId, Container, Packet, PacketInfo};
use farfield_shm::{BlobStore, WorldName, Writer};
use farfield_sim::content::Scene;
use farfield_sim::internals::publish::{self, PendingPacket, Status};
use farfield_sim::world::{GameKind, Simulation};

use super::message::BinaryMessage;
use super::mirror::fuzz::FuzzMirror;
use super::serve::fuzz::FuzzGateway;

const MARK: &[u8; 7] = b"\0\0MSG\0\0";

const SCENE: &str = "
    world = { cell_size = 32, live_radius = 20 }
    space = [{ name = 'raft', position = [0, 9, 0], velocity = [1, 0, 0], radius = 2 }]
    entity = [
        { shape = { box = 1 }, body = 'dynamic', observer = true, position = [1, 3, 1], light = { range = 9 } },
        { shape = { box = 1 }, body = 'dynamic', space = 'raft' },
        { shape = { box = 1 }, repeat = { count = [2, 1, 1], step = [90, 0, 0] } },
    ]";

const TEXTS: [&str; 8] = [
    r#"t{"note": "welcome", "format": {"major": 1, "minor": 0}, "world": "w", "role": "play", "token": "play.a"}"#,
    r#"t1 {"id": 1, "timeline": 0, "tick": 0, "result": {"epoch": 3, "clients": []}}"#,
    "t1 close",
    "c1 open",
    r#"c1 {"op": "view", "position": [1, 2, 3], "velocity": [0, 0, 1], "detail": 40, "space": 0}"#,
    r#"c1 {"op": "hello", "kind": "rénderer", "pid": 1, "version": 1, "key": "k"}"#,
    r#"c1 {"op": "step", "actions": [{"op": "spawn", "parts": [{"shape": {"box": 1}}], "color": [1, 0, 0]}]}"#,
    r#"c1 {"op": "input", "player": "bob", "axes": {"move_y": 1}}"#,
];

/// Returns valid inputs: a small world's packets with its blobs, the same as the gateway sends them, and text messages.
pub fn seeds() -> Vec<Vec<u8>> {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let blobs = BlobStore::create(&folder).expect("the folder exists");
    let scene = Scene::parse(SCENE).expect("it is valid");
    let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).expect("the scene can be built");
    let ((mut publisher, mut static_publisher), mut pending) =
        (publish::open(blobs.clone(), 1 << 20), PendingPacket::default());
    let status = Status { views: &[View { detail: 1.0, ..View::default() }], ..Status::default() };
    let mut packets = Vec::new();
    while packets.len() < 3 {
        publisher.encode(simulation.world_mut(), &status, &mut pending);
        let bytes = static_publisher.finish(&mut pending).expect("its blobs can be written");
        if Packet::parse(bytes).is_ok_and(|packet| packet.info.flags & PacketInfo::LOADING == 0) {
            packets.push(bytes.to_vec());
            simulation.tick().expect("it ticks");
        }
        std::thread::sleep(Duration::from_millis(1));
    }

    // Each blob comes after all the blobs that it names.
    let mut ids = Vec::from_iter(packets.iter().flat_map(|bytes| {
        let packet = Packet::parse(bytes).expect("the encoder made it");
        packet.container.references().expect("it is valid").into_iter().chain(packet.info.root.some())
    }));
    let mut blob_messages = Vec::new();
    while let Some(id) = ids.pop() {
        let bytes = blobs.get(id).expect("it is stored first");
        ids.extend(Container::parse(&bytes).and_then(|blob| blob.references()).expect("the blob is valid"));
        let message = [&b"b"[..], &id.0, &bytes].concat();
        blob_messages.retain(|earlier| *earlier != message);
        blob_messages.insert(0, message);
    }

    let mut gateway = FuzzGateway::new(blobs);
    let sent = packets.iter().flat_map(|bytes| gateway.publish(bytes).expect("it is valid"));
    let sent = Vec::from_iter(sent.map(|message| [&b"g"[..], &inflated(&message)].concat()));
    let read = Vec::from_iter(packets.iter().map(|bytes| [b"p", &bytes[..]].concat()));
    let (texts, want) = (Vec::from(TEXTS.map(Vec::from)), [&b"w"[..], &blob_messages[0][1..33]].concat());
    let seeds = [[&texts[4..5], &blob_messages, &read, &[want]].concat(), [&texts[4..5], &read].concat(), sent, texts];
    seeds.iter().map(|messages| messages.iter().flat_map(|message| padded(message)).collect()).collect()
}

/// Returns a message with its mark. Text is padded with spaces, so that the next message stays aligned.
fn padded(message: &[u8]) -> Vec<u8> {
    let mut bytes = [MARK, message].concat();
    bytes.resize(if b"tc".contains(&message[0]) { bytes.len().next_multiple_of(8) } else { bytes.len() }, b' ');
    bytes
}

/// Returns a gateway's message in its uncompressed form.
fn inflated(message: &[u8]) -> Vec<u8> {
    let mut body = Vec::new();
    BinaryMessage::decode(message, &mut body).expect("the gateway made it");
    if body.is_empty() { message.into() } else { [&[message[0] & 0x7f], &body[..]].concat() }
}

/// Runs an input. The error is the first protocol violation, after which the connection would be closed.
pub fn run(input: &[u8]) -> Result<(), String> {
    let runtime = tempfile::tempdir().expect("there is a temporary folder");
    let writer = Writer::create(&WorldName::default().under(&runtime)).expect("the name is free");
    let (mut gateway, mut renamed) = (FuzzGateway::new(writer.blobs()), Vec::<[BlobId; 2]>::new());
    let mut mirror = FuzzMirror::new(writer);

    let mut starts = Vec::from_iter((0..input.len()).filter(|&at| input[at..].starts_with(MARK)).take(40));
    starts.push(input.len());
    for message in starts.windows(2).filter_map(|ends| input.get(ends[0] + MARK.len()..ends[1])) {
        let Some((&letter, body)) = message.split_first() else { continue };
        let (name, body) = body.split_first_chunk().filter(|_| letter == b'b').unwrap_or((&[0; 32], body));
        let mut body = body.to_vec();
        for &[old, new] in &renamed {
            let names =
                body.as_chunks::<8>().0.windows(4).enumerate().filter(|(_, words)| words.as_flattened() == old.0);
            Vec::from_iter(names.map(|(at, _)| 8 * at))
                .into_iter()
                .for_each(|at| body[at..][..32].copy_from_slice(&new.0));
        }
        match letter {
            b'p' => gateway.publish(&body)?.iter().try_for_each(|message| mirror.receive_binary(message))?,
            b'b' => {
                let (id, size, (first, rest)) = (BlobId::of(&body), body.len() as u32, body.split_at(body.len() / 2));
                renamed.extend((id.0 != *name).then_some([BlobId(*name), id]));
                let pieces = [(0, first), (first.len() as u32, rest)];
                let pieces =
                    pieces.map(|(offset, bytes)| BinaryMessage::BlobPiece { id, size, offset, bytes }.encode());
                pieces.iter().try_for_each(|message| mirror.receive_binary(message))?;
            }
            b'g' => mirror.receive_binary(&body)?,
            b't' => mirror.receive_text(String::from_utf8_lossy(&body).trim_end())?,
            b'c' => gateway.receive_text(String::from_utf8_lossy(&body).trim_end())?,
            b'w' => gateway.request_blobs(&body)?.iter().try_for_each(|message| mirror.receive_binary(message))?,
            _ => {}
        }
        mirror.publish(gateway.recipient.views.clone())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_seed_is_accepted_and_a_message_that_is_cut_short_is_not() {
        let seeds = seeds();
        seeds.iter().for_each(|seed| assert_eq!(run(seed), Ok(())));
        let refusal = run(&seeds[2][..seeds[2].len() - 1]).unwrap_err();
        assert!(refusal.contains("cut short"), "{refusal}");
    }
}
