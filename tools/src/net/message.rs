//! The messages of the WebSocket.

use std::borrow::Cow;
use std::io::{Read, Write};

use farfield_shm::Version;
use farfield_shm::wire::BlobId;
use farfield_shm::wire::control::{ErrorCode, Refusal, Reply};
use flate2::Compression;
use serde::{Deserialize, Serialize};

use super::Breach;
use super::limits::{MAX_CLIENT_MESSAGE_BYTES, MAX_GATEWAY_MESSAGE_BYTES};

/// The WebSocket subprotocol. Its number rises with any change that an older client can't skip.
pub const PROTOCOL: &str = "farfield.1";
/// A browser can set no header on a WebSocket, so its token is a second subprotocol, after this.
pub const TOKEN_PREFIX: &str = "token.";

/// A client's acknowledgement of one binary message.
pub const ACK: u8 = 1;
/// A client's request for the blobs whose ids follow.
pub const WANT: u8 = 2;

const PACKET: u8 = 1;
const PIECE: u8 = 2;
const MISSING: u8 = 3;
const HEARTBEAT: u8 = 4;
/// Set in the first byte if the rest is deflated.
const DEFLATED: u8 = 0x80;
/// A body shorter than this gains too little to pay for the compressor's start.
const SHORTEST_DEFLATED: usize = 96;

/// What a token lets its holder do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Watch,
    Play,
    Administer,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Watch, Self::Play, Self::Administer];

    pub fn name(self) -> &'static str {
        ["watch", "play", "administer"][self as usize]
    }
}

/// A binary message from a gateway.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery<'a> {
    /// A [delta](super::delta).
    Packet(&'a [u8]),
    /// The bytes from `offset` on of a blob of `size` bytes.
    Piece {
        id: BlobId,
        size: u32,
        offset: u32,
        bytes: &'a [u8],
    },
    Missing(BlobId),
    /// Also stands for any kind from a later version.
    Heartbeat,
}

impl<'a> Delivery<'a> {
    pub fn encode(self) -> Vec<u8> {
        let (kind, body): (u8, Cow<[u8]>) = match self {
            Self::Packet(delta) => (PACKET, delta.into()),
            Self::Piece { id, size, offset, bytes } => {
                (PIECE, [&id.0[..], &size.to_le_bytes(), &offset.to_le_bytes(), bytes].concat().into())
            }
            Self::Missing(id) => (MISSING, id.0.to_vec().into()),
            Self::Heartbeat => (HEARTBEAT, Cow::default()),
        };
        let deflate = || {
            let mut deflater = flate2::write::DeflateEncoder::new(vec![kind | DEFLATED], Compression::new(2));
            deflater.write_all(&body).and_then(|()| deflater.finish()).ok()
        };
        let deflated = (body.len() >= SHORTEST_DEFLATED).then(deflate).flatten();
        deflated.filter(|deflated| deflated.len() <= body.len()).unwrap_or_else(|| [&[kind], &*body].concat())
    }

    /// Reads a message. If it is deflated, `scratch` holds what it borrows.
    pub fn decode(message: &'a [u8], scratch: &'a mut Vec<u8>) -> Result<Self, Breach> {
        let (&kind, mut body) = message.split_first().ok_or("a message is empty")?;
        if kind & DEFLATED != 0 {
            scratch.clear();
            let mut inflater = flate2::read::DeflateDecoder::new(body).take(MAX_GATEWAY_MESSAGE_BYTES as u64 + 1);
            inflater.read_to_end(scratch).map_err(|_| "a message doesn't inflate")?;
            Breach::unless(scratch.len() <= MAX_GATEWAY_MESSAGE_BYTES, "a message inflates past the limit")?;
            body = scratch;
        }
        Ok(match kind & !DEFLATED {
            PACKET => Self::Packet(body),
            PIECE => {
                let id = BlobId(take(&mut body)?);
                let (size, offset) = (u32::from_le_bytes(take(&mut body)?), u32::from_le_bytes(take(&mut body)?));
                Self::Piece { id, size, offset, bytes: body }
            }
            MISSING => Self::Missing(BlobId(take(&mut body)?)),
            _ => Self::Heartbeat,
        })
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Breach> {
    let (first, rest) = bytes.split_first_chunk().ok_or("a message is cut short")?;
    *bytes = rest;
    Ok(*first)
}

/// A text message from the gateway itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "note", rename_all = "snake_case")]
pub enum Note {
    /// The first message. `token` is the one to come back with. `role` is a [`Role`]'s name, or one that only a
    /// later version has.
    Welcome { format: Version, world: String, role: String, player: Option<String>, token: String },
    /// A simulation has started or ended.
    World { running: bool },
    #[serde(other)]
    Other,
}

/// What a text message says about a channel, which stands for one connection to the control socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traffic<'a> {
    Open,
    Line(&'a str),
    Close,
}

impl<'a> Traffic<'a> {
    pub fn encode(self, channel: u32) -> String {
        match self {
            Self::Open => format!("{channel} open"),
            Self::Line(line) => format!("{channel} {line}"),
            Self::Close => format!("{channel} close"),
        }
    }

    pub fn decode(text: &'a str) -> Result<(u32, Self), Breach> {
        let parts = text.split_once(' ').and_then(|(channel, rest)| Some((channel.parse().ok()?, rest)));
        let (channel, rest) = parts.ok_or("a text message starts with a channel's number and a space")?;
        let traffic = match rest {
            "open" => Self::Open,
            "close" => Self::Close,
            line => Self::Line(line),
        };
        Ok((channel, traffic))
    }
}

/// The most that one message [costs](cost).
pub const MAX_COST: f64 = HEAVY + (MAX_CLIENT_MESSAGE_BYTES / BYTES_PER_COST) as f64;
const HEAVY: f64 = 5.0;
const BYTES_PER_COST: usize = 512;

/// What a client's text message counts for against its rate. `op` is that of the request in it, if any.
pub fn cost(text: &str, op: Option<&str>) -> f64 {
    let base = if matches!(op, Some("input" | "view")) { 1.0 } else { HEAVY };
    base + (text.len() / BYTES_PER_COST) as f64
}

/// The line that a control connection gets before it is closed.
pub fn parting_line(code: ErrorCode, message: String) -> String {
    let reply = Reply { outcome: Err(Refusal::new(code, message)), ..Reply::default() };
    serde_json::json!(reply).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_read_back_whether_or_not_they_are_deflated() {
        let (id, zeroes) = (BlobId([7; 32]), [0; 5000]);
        let piece = Delivery::Piece { id, size: 9000, offset: 4000, bytes: &zeroes };
        for delivery in [Delivery::Packet(&[1, 2, 3]), piece, Delivery::Missing(id), Delivery::Heartbeat] {
            let message = delivery.encode();
            assert!(message.len() < 100);
            assert_eq!(Delivery::decode(&message, &mut Vec::new()), Ok(delivery));
        }
    }

    #[test]
    fn notes_roles_and_kinds_of_a_later_version_are_borne() {
        let note = |text: &str| serde_json::from_str::<Note>(text).unwrap();
        let welcome = r#"{"note": "welcome", "format": {"major": 1, "minor": 9}, "world": "w", "role": "referee",
            "token": "t", "motto": "new"}"#;
        assert!(matches!(note(welcome), Note::Welcome { role, .. } if role == "referee"));
        assert_eq!(note(r#"{"note": "weather", "rain": true}"#), Note::Other);
        assert_eq!(Delivery::decode(&[99, 1, 2], &mut Vec::new()), Ok(Delivery::Heartbeat));
    }

    #[test]
    fn a_small_message_that_inflates_without_end_is_refused() {
        // Blocks that end on a byte can be joined, so a mebibyte is compressed only once.
        let mut deflater = flate2::write::DeflateEncoder::new(Vec::new(), Compression::fast());
        deflater.write_all(&vec![0; 1 << 20]).and_then(|()| deflater.flush()).unwrap();
        let bomb = [vec![PACKET | DEFLATED], deflater.get_ref().repeat(200)].concat();
        let mut scratch = Vec::new();
        assert_eq!(Delivery::decode(&bomb, &mut scratch), Err("a message inflates past the limit".into()));
        assert_eq!(scratch.len(), MAX_GATEWAY_MESSAGE_BYTES + 1);
    }
}
