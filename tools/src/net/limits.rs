//! The limits of the gateway and the mirror.

use std::time::Duration;

use farfield_shm::rate::Rate;

/// Open TCP connections, whether or not they have presented a token.
pub const MAX_CONNECTIONS: usize = 512;
/// Open TCP connections from one IP address, other than loopback.
pub const MAX_CONNECTIONS_PER_ADDRESS: usize = 64;
/// How long a connection may stay open without being accepted as a client.
pub const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// Bytes that a connection may send before it is accepted as a client.
pub const MAX_HANDSHAKE_BYTES: usize = 32 << 10;
/// Clients, which are connections that have presented a valid token.
pub const MAX_CLIENTS: usize = 256;
/// Control connections to the simulation. It accepts 128, and the rest are left for local clients.
pub const MAX_CHANNELS: usize = 112;
/// Control connections of one client.
pub const MAX_CHANNELS_PER_CLIENT: usize = 8;
/// The rate at which invitations may create players. Each one stays in the world's save.
pub const GUEST_RATE: Rate = Rate { per_second: 0.1, burst: 256.0 };
/// Bytes in the name of a token's player.
pub const MAX_PLAYER_NAME_BYTES: usize = 32;

/// Bytes in a message from a client.
pub const MAX_CLIENT_MESSAGE_BYTES: usize = 64 << 10;
/// The rate limit on the [cost](super::message::request_cost) of a client's requests.
pub const REQUEST_RATE: Rate = Rate { per_second: 1000.0, burst: 4000.0 };
/// The rate limit on the blobs that a client requests.
pub const WANT_RATE: Rate = Rate { per_second: 20_000.0, burst: 100_000.0 };
/// Blobs that a client has requested and not yet been sent.
pub const MAX_WANTS: usize = 4096;
/// The highest `detail` of a remote view, which is eight times what an 8K screen needs.
pub const MAX_DETAIL: f64 = 32_768.0;
/// Bytes of requests on one channel that the simulation hasn't yet read.
pub const MAX_UNREAD_REQUEST_BYTES: usize = 256 << 10;
/// Replies on one channel that the gateway is waiting to rewrite.
pub const MAX_AWAITED_REPLIES: usize = 1024;

/// Unacknowledged packets of one client, which is a quarter of a second at 60 Hz.
pub const WINDOW_PACKETS: usize = 16;
/// The idle timeout: how long either end waits for the other before it disconnects.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// Moving instances that one client is sent. The farthest groups are left out.
pub const MAX_INSTANCES: usize = 1 << 18;
/// 32-bit words in a packet as it is sent, which is 64 MiB.
pub const MAX_PACKET_WORDS: usize = 16 << 20;
/// Bytes in a message from a gateway, compressed or not. It allows for the worst case of the largest packet.
pub const MAX_GATEWAY_MESSAGE_BYTES: usize = 96 << 20;

/// Bytes of blobs that a mirror keeps.
pub const MAX_MIRROR_BYTES: u64 = 4 << 30;
/// Blobs that a mirror keeps.
pub const MAX_MIRROR_BLOBS: usize = 1 << 20;
/// Bytes of replies and events that a mirror's client hasn't read, or that are held until their packet arrives.
pub const MAX_UNREAD_REPLY_BYTES: usize = 32 << 20;

// Tuning: nothing is refused beyond these, and no part of the world is lost.

/// Unacknowledged messages of one client.
pub const WINDOW_MESSAGES: usize = 1024;
/// Unacknowledged bytes of one client. The last message sent may overshoot this.
pub const WINDOW_BYTES: usize = 512 << 10;
/// The interval between heartbeats to a client that has acknowledged everything.
pub const HEARTBEAT: Duration = Duration::from_secs(2);
/// Bytes of a blob in one message.
pub const PIECE_BYTES: usize = 256 << 10;
/// Bytes of blobs that the gateway pushes, without a request, ahead of one packet.
pub const MAX_PUSHED_BYTES: usize = 1 << 20;
/// Blobs that the gateway remembers having sent to one client.
pub const MAX_REMEMBERED_BLOBS: usize = 1 << 15;
/// Blobs that a mirror has requested at any one time.
pub const MIRROR_WANTS: usize = 256;
/// How long a mirror delays a packet for its static content, or a reply for its packet.
pub const MAX_HOLD_TIME: Duration = Duration::from_millis(500);
/// A mirror's first and longest delay before it reconnects.
pub const BACKOFF: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(3)];
