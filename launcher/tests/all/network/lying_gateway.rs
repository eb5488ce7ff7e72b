//! A mirror of a gateway that lies.

use std::net::{TcpListener, TcpStream};

use farfield_shm::wire::{BlobId, ContainerKind, Encoder, Group, MeshInfo, PacketInfo, Record};
use farfield_shm::{Manifest, Reader};
use serde_json::json;
use tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tungstenite::{Message, WebSocket};

use super::world;
use crate::harness::*;

pub fn number(mut value: u32, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// A first packet with one record in each section, coded as docs/network.md says.
pub fn packet(sections: &[(u32, &[u8])]) -> Message {
    let mut out = vec![1, 0, 1, 1, 0, sections.len() as u8];
    for &(kind, record) in sections {
        [kind, 0, record.len() as u32, 1, 1, 0].into_iter().for_each(|value| number(value, &mut out));
    }
    for word in sections.iter().flat_map(|section| section.1.as_chunks().0).map(|&word| i32::from_le_bytes(word)) {
        number(((word << 1) ^ (word >> 31)) as u32, &mut out);
        out.extend((word == 0).then_some(0));
    }
    Message::binary(out)
}

fn piece(id: BlobId, size: usize, offset: u32, bytes: &[u8]) -> Message {
    Message::binary([&[2], &id.0[..], &(size as u32).to_le_bytes(), &offset.to_le_bytes(), bytes].concat())
}

/// The bytes of one record.
pub fn bytes_of<T: Record>(record: T) -> Vec<u8> {
    Encoder::new(ContainerKind::PACKET, 1).section(&[record]).finish()[48..][..size_of::<T>()].to_vec()
}

fn agree(_: &Request, mut response: Response) -> Result<Response, ErrorResponse> {
    response.headers_mut().insert("Sec-WebSocket-Protocol", "farfield.1".parse().unwrap());
    Ok(response)
}

/// Takes the mirror's next call, and tells it of a running world in a format of this major version.
pub fn answer(listener: &TcpListener, major: u16) -> WebSocket<TcpStream> {
    let (stream, _) = wait_for("the mirror's call", || listener.accept().ok());
    let mut socket = tungstenite::accept_hdr(stream, agree).unwrap();
    let format = json!({"major": major, "minor": 0});
    let welcome =
        json!({"note": "welcome", "format": format, "world": "w", "role": "play", "player": "\u{1b}[2J", "token": "t"});
    for note in [welcome, json!({"note": "world", "running": true})] {
        socket.write(Message::text(note.to_string())).unwrap();
    }
    socket.flush().unwrap();
    socket
}

pub fn start(sandbox: &Sandbox, name: &str) -> (TcpListener, Running) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = format!("http://{}/#token=t", listener.local_addr().unwrap());
    (listener, sandbox.start(&["mirror", &address, "--name", name]))
}

#[test]
fn what_a_mirror_cannot_validate_never_reaches_its_ring_or_its_blobs() {
    let sandbox = Sandbox::new();
    let info =
        |tick_seconds| bytes_of(PacketInfo { tick: 7, tick_seconds, cell_size_log2: 8, ..PacketInfo::default() });
    let bad_mesh = Encoder::new(ContainerKind::MESH, 1).section(&[MeshInfo::default()]).finish().to_vec();
    let lies = [
        (packet(&[(1, &info(f64::NAN))]), "tick length"),
        (packet(&[(1, &info(1.0)), (17, &bytes_of(Group { count: 9, ..Group::default() }))]), "past the instances"),
        (Message::binary(vec![1, 0, 1, 1, 0, 1, 18, 2, 64, 0xff, 0xff, 0xff, 0x7f]), "over the limit"),
        (Message::binary(vec![0x81, 0xff, 0xff]), "doesn't inflate"),
        (piece(BlobId([9; 32]), 4, 0, b"FARF"), "don't match its name"),
        (piece(BlobId::of(&bad_mesh), bad_mesh.len(), 0, &bad_mesh), "topology"),
        (piece(BlobId([9; 32]), 2 << 30, 0, b"FARF"), "over its size"),
        (piece(BlobId([9; 32]), 99, 50, b"FARF"), "out of order"),
        (Message::text("1 {}\n{}"), "isn't a JSON object"),
    ];
    for (number, (lie, complaint)) in lies.into_iter().enumerate() {
        let name = format!("copy{number}");
        let ((listener, mirror), name) = (start(&sandbox, &name), world(&sandbox, &name));
        let (mut socket, mut reader) = (answer(&listener, 1), Reader::new(&name));
        socket.send(lie).unwrap();
        mirror.wait_for_log(complaint);
        assert!(reader.poll().is_none() && Manifest::read(&name).is_err());
        assert_eq!(std::fs::read_dir(name.folder().join("blobs")).unwrap().count(), 0);

        // It comes back, and the truth gets through.
        let mut socket = answer(&listener, 1);
        socket.send(packet(&[(1, &info(1.0))])).unwrap();
        assert_eq!(reader.wait(DEADLINE).unwrap().info.tick, 7);
        drop(reader);
        assert!(!mirror.end_with("TERM").expect(0, &[]).stderr.contains('\u{1b}'));
    }
    sandbox.assert_no_leftovers();
}

#[test]
fn a_world_of_another_major_version_is_refused_by_both_numbers() {
    let sandbox = Sandbox::new();
    let (listener, mirror) = start(&sandbox, "copy");
    let _socket = answer(&listener, 9);
    mirror.finish().expect(2, &["format 9.0", "format 1."]);
}
