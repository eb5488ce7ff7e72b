//! Every limit of the gateway and the mirror.

use std::time::Duration;

use super::allowance::Rate;

/// Open TCP connections, with a token or without.
pub const MAX_CONNECTIONS: usize = 512;
/// Those from one address that isn't loopback.
pub const MAX_CONNECTIONS_PER_ADDRESS: usize = 64;
/// How long a connection lasts unless it has become a client.
pub const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// Bytes that it may send in that time.
pub const MAX_HANDSHAKE_BYTES: usize = 32 << 10;
/// Clients: connections that have shown a token.
pub const MAX_CLIENTS: usize = 256;
/// Control connections to the simulation, which takes 128. The rest are left for its own machine.
pub const MAX_CHANNELS: usize = 112;
/// Those of one client.
pub const MAX_CHANNELS_PER_CLIENT: usize = 8;
/// New players that invitations may make. Each stays in the world's save.
pub const GUEST_RATE: Rate = Rate { per_second: 0.1, burst: 256.0 };
/// Bytes in the name of a token's player.
pub const MAX_PLAYER_NAME_BYTES: usize = 32;

/// Bytes in a message from a client.
pub const MAX_CLIENT_MESSAGE_BYTES: usize = 64 << 10;
/// What a client's requests may [cost](super::message::cost).
pub const REQUEST_RATE: Rate = Rate { per_second: 1000.0, burst: 4000.0 };
/// Blobs that a client may ask for.
pub const WANT_RATE: Rate = Rate { per_second: 20_000.0, burst: 100_000.0 };
/// Blobs that a client may be waiting for.
pub const MAX_WANTS: usize = 4096;
/// The most `detail` that a remote view gets: eight times what an 8K screen needs.
pub const MAX_DETAIL: f64 = 32_768.0;
/// Bytes of requests that wait for the simulation to read one channel.
pub const MAX_UNREAD_REQUEST_BYTES: usize = 256 << 10;
/// Replies of one channel that the gateway is waiting to rewrite.
pub const MAX_AWAITED_REPLIES: usize = 1024;

/// Packets that are sent and not yet acknowledged: a quarter of a second at 60 Hz.
pub const WINDOW_PACKETS: usize = 16;
/// How long either end waits for the other before it hangs up.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// Moving instances that one client is sent. The farthest groups are left out.
pub const MAX_INSTANCES: usize = 1 << 18;
/// 32-bit words in a packet as it is sent: 64 MiB.
pub const MAX_PACKET_WORDS: usize = 16 << 20;
/// Bytes in a message from a gateway, compressed or not: the worst that such a packet can take.
pub const MAX_GATEWAY_MESSAGE_BYTES: usize = 96 << 20;

/// Bytes of blobs that a mirror keeps.
pub const MAX_MIRROR_BYTES: u64 = 4 << 30;
/// Blobs that it keeps.
pub const MAX_MIRROR_BLOBS: usize = 1 << 20;
/// Bytes of replies and events that wait for one of a mirror's own clients, or for a packet.
pub const MAX_UNREAD_REPLY_BYTES: usize = 32 << 20;

// Tuning: nothing is refused past these, and nothing of the world is lost.

/// Messages that are sent and not yet acknowledged.
pub const WINDOW_MESSAGES: usize = 1024;
/// Bytes that are, before the last message that was let through.
pub const WINDOW_BYTES: usize = 512 << 10;
/// How often a client hears from a gateway with nothing to say.
pub const HEARTBEAT: Duration = Duration::from_secs(2);
/// Bytes of a blob in one message.
pub const PIECE_BYTES: usize = 256 << 10;
/// Bytes of blobs that go unasked ahead of one packet.
pub const MAX_PUSHED_BYTES: usize = 1 << 20;
/// Blobs that the gateway remembers having sent to one client.
pub const MAX_REMEMBERED_BLOBS: usize = 1 << 15;
/// Blobs that a mirror asks for at once.
pub const MIRROR_WANTS: usize = 256;
/// How long a mirror holds a packet back for its still content, or a reply for its packet.
pub const HOLD: Duration = Duration::from_millis(500);
/// A mirror's first and longest wait before it connects again.
pub const BACKOFF: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(3)];
