//! The binary and text messages that the WebSocket carries.

use std::borrow::Cow;
use std::io::{Read, Write};

use farfield_shm::Version;
use farfield_shm::wire::BlobId;
use farfield_shm::wire::control::{ErrorCode, Refusal, Reply};
use flate2::Compression;
use serde::{Deserialize, Serialize};

use super::limits::{MAX_CLIENT_MESSAGE_BYTES, MAX_GATEWAY_MESSAGE_BYTES};
use super::protocol_violation::ProtocolViolation;

/// The WebSocket subprotocol. Its number rises with any change that an older client can't skip.
pub const PROTOCOL: &str = "farfield.1";
/// A browser can't set headers on a WebSocket, so it offers its token as a second subprotocol with this prefix.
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
/// A body shorter than this shrinks too little to be worth starting the compressor.
const MIN_DEFLATED_BYTES: usize = 96;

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
pub enum BinaryMessage<'a> {
    /// A packet, encoded as a [delta](super::delta).
    Packet(&'a [u8]),
    /// Part of a blob of `size` bytes, starting at `offset`.
    BlobPiece { id: BlobId, size: u32, offset: u32, bytes: &'a [u8] },
    /// The gateway doesn't have this blob.
    BlobMissing(BlobId),
    /// A heartbeat. Any kind of message from a later version also decodes to this.
    Heartbeat,
}

impl<'a> BinaryMessage<'a> {
    /// Encodes the message, deflated if that makes it shorter.
    pub fn encode(self) -> Vec<u8> {
        let (kind, body): (u8, Cow<[u8]>) = match self {
            Self::Packet(delta) => (PACKET, delta.into()),
            Self::BlobPiece { id, size, offset, bytes } => {
                (PIECE, [&id.0[..], &size.to_le_bytes(), &offset.to_le_bytes(), bytes].concat().into())
            }
            Self::BlobMissing(id) => (MISSING, id.0.to_vec().into()),
            Self::Heartbeat => (HEARTBEAT, Cow::default()),
        };
        let deflate = || {
            let mut deflater = flate2::write::DeflateEncoder::new(vec![kind | DEFLATED], Compression::new(2));
            deflater.write_all(&body).and_then(|()| deflater.finish()).ok()
        };
        let deflated = (body.len() >= MIN_DEFLATED_BYTES).then(deflate).flatten();
        deflated.filter(|deflated| deflated.len() <= body.len()).unwrap_or_else(|| [&[kind], &*body].concat())
    }

    /// Decodes a message. A deflated one is inflated into `scratch`, which the result then borrows.
    pub fn decode(message: &'a [u8], scratch: &'a mut Vec<u8>) -> Result<Self, ProtocolViolation> {
        let (&kind, mut body) = message.split_first().ok_or("a message is empty")?;
        if kind & DEFLATED != 0 {
            scratch.clear();
            let mut inflater = flate2::read::DeflateDecoder::new(body).take(MAX_GATEWAY_MESSAGE_BYTES as u64 + 1);
            inflater.read_to_end(scratch).map_err(|_| "a message doesn't inflate")?;
            ProtocolViolation::unless(scratch.len() <= MAX_GATEWAY_MESSAGE_BYTES, "a message inflates past the limit")?;
            body = scratch;
        }
        Ok(match kind & !DEFLATED {
            PACKET => Self::Packet(body),
            PIECE => {
                let id = BlobId(read_array(&mut body)?);
                let (size, offset) =
                    (u32::from_le_bytes(read_array(&mut body)?), u32::from_le_bytes(read_array(&mut body)?));
                Self::BlobPiece { id, size, offset, bytes: body }
            }
            MISSING => Self::BlobMissing(BlobId(read_array(&mut body)?)),
            _ => Self::Heartbeat,
        })
    }
}

fn read_array<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], ProtocolViolation> {
    let (first, rest) = bytes.split_first_chunk().ok_or("a message is cut short")?;
    *bytes = rest;
    Ok(*first)
}

/// A text message from the gateway itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "note", rename_all = "snake_case")]
pub enum Note {
    /// The first message. `token` is the one to reconnect with. `role` is a [`Role`]'s name, or one from a later
    /// version.
    Welcome { format: Version, world: String, role: String, player: Option<String>, token: String },
    /// A simulation has started or ended.
    World { running: bool },
    #[serde(other)]
    Other,
}

/// A text message on a channel, which is one connection to the control socket multiplexed over the WebSocket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelMessage<'a> {
    Open,
    Line(&'a str),
    Close,
}

impl<'a> ChannelMessage<'a> {
    pub fn encode(self, channel: u32) -> String {
        match self {
            Self::Open => format!("{channel} open"),
            Self::Line(line) => format!("{channel} {line}"),
            Self::Close => format!("{channel} close"),
        }
    }

    /// Decodes a message, and returns it with its channel's number.
    pub fn decode(text: &'a str) -> Result<(u32, Self), ProtocolViolation> {
        let parts = text.split_once(' ').and_then(|(channel, rest)| Some((channel.parse().ok()?, rest)));
        let (channel, rest) = parts.ok_or("a text message starts with a channel's number and a space")?;
        let message = match rest {
            "open" => Self::Open,
            "close" => Self::Close,
            line => Self::Line(line),
        };
        Ok((channel, message))
    }
}

/// The highest [cost](request_cost) that one message can have.
pub const MAX_REQUEST_COST: f64 = DEFAULT_COST + (MAX_CLIENT_MESSAGE_BYTES / BYTES_PER_COST) as f64;
const DEFAULT_COST: f64 = 5.0;
const BYTES_PER_COST: usize = 512;

/// Returns what a client's text message costs against its rate limit. `op` is the request's operation, if it has one.
pub fn request_cost(text: &str, op: Option<&str>) -> f64 {
    let base = if matches!(op, Some("input" | "view")) { 1.0 } else { DEFAULT_COST };
    base + (text.len() / BYTES_PER_COST) as f64
}

/// Returns the error line that a control connection is sent just before it is closed.
pub fn refusal_line(code: ErrorCode, message: String) -> String {
    let reply = Reply { outcome: Err(Refusal::new(code, message)), ..Reply::default() };
    serde_json::json!(reply).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_read_back_whether_or_not_they_are_deflated() {
        let (id, zeroes) = (BlobId([7; 32]), [0; 5000]);
        let piece = BinaryMessage::BlobPiece { id, size: 9000, offset: 4000, bytes: &zeroes };
        for original in
            [BinaryMessage::Packet(&[1, 2, 3]), piece, BinaryMessage::BlobMissing(id), BinaryMessage::Heartbeat]
        {
            let message = original.encode();
            assert!(message.len() < 100);
            assert_eq!(BinaryMessage::decode(&message, &mut Vec::new()), Ok(original));
        }
    }

    #[test]
    fn notes_roles_and_kinds_of_a_later_version_are_tolerated() {
        let note = |text: &str| serde_json::from_str::<Note>(text).unwrap();
        let welcome = r#"{"note": "welcome", "format": {"major": 1, "minor": 9}, "world": "w", "role": "referee",
            "token": "t", "motto": "new"}"#;
        assert!(matches!(note(welcome), Note::Welcome { role, .. } if role == "referee"));
        assert_eq!(note(r#"{"note": "weather", "rain": true}"#), Note::Other);
        assert_eq!(BinaryMessage::decode(&[99, 1, 2], &mut Vec::new()), Ok(BinaryMessage::Heartbeat));
    }

    #[test]
    fn a_small_message_that_inflates_without_end_is_refused() {
        // Deflate blocks that end on a byte boundary can be concatenated, so only one mebibyte has to be compressed.
        let mut deflater = flate2::write::DeflateEncoder::new(Vec::new(), Compression::fast());
        deflater.write_all(&vec![0; 1 << 20]).and_then(|()| deflater.flush()).unwrap();
        let bomb = [vec![PACKET | DEFLATED], deflater.get_ref().repeat(200)].concat();
        let mut scratch = Vec::new();
        assert_eq!(BinaryMessage::decode(&bomb, &mut scratch), Err("a message inflates past the limit".into()));
        assert_eq!(scratch.len(), MAX_GATEWAY_MESSAGE_BYTES + 1);
    }
}
