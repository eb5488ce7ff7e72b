//! The limits on the data that crosses between processes, and on what the reader kit accepts. A later release may raise
//! any of them. `docs/limits.md` lists these and those of the other crates.

/// Narrowest cell, as a power of two: 1 m.
pub(crate) const MIN_CELL_SIZE_LOG2: u32 = 0;
/// Widest cell, as a power of two: 65,536 m, where an f32 offset still resolves 4 mm.
pub(crate) const MAX_CELL_SIZE_LOG2: u32 = 16;

/// Spaces in a world, including the root and those that the engine creates.
pub const MAX_SPACES: usize = 4096;
/// Ancestors of a space.
pub const MAX_SPACE_DEPTH: usize = 16;
/// Bytes of UTF-8 in a space's name.
pub const MAX_SPACE_NAME_BYTES: usize = 64;

/// Sections in one packet or blob.
pub const MAX_SECTIONS: usize = 256;
/// Bytes in one packet: about sixteen million moving instances.
pub const MAX_PACKET_BYTES: usize = 1 << 30;
/// Bytes in one blob.
pub const MAX_BLOB_BYTES: usize = 1 << 30;
/// Depth of the tree of still (static) content.
pub const MAX_TREE_DEPTH: usize = 96;
/// Texels along either side of a texture, which is WebGPU's baseline.
pub const MAX_TEXTURE_SIDE: u32 = 8192;

/// Bytes of UTF-8 in an asset key.
pub const MAX_ASSET_KEY_BYTES: usize = 96;
/// Bytes of UTF-8 in the name of an animation clip.
pub const MAX_CLIP_NAME_BYTES: usize = 96;
/// Bytes of UTF-8 in the name of an attribute or of a one-shot event.
pub const MAX_DATUM_NAME_BYTES: usize = 32;
/// Bytes of UTF-8 in the value of an attribute or of a one-shot event.
pub const MAX_DATUM_BYTES: usize = 48;

/// Bytes in one line from a client of the control socket.
pub const MAX_REQUEST_BYTES: usize = 1 << 20;
/// Bytes in one line to a client.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// Bytes in a request's id or key, or in a client's kind.
pub const MAX_LABEL_BYTES: usize = 128;
/// Events that a control client keeps while it waits for replies.
pub const MAX_UNREAD_MESSAGES: usize = 1 << 16;

/// Parts in one model: its meshes, each counted once for each node that uses it.
pub const MAX_MODEL_PARTS: usize = 1 << 17;
/// Nodes of the tree of still content that one view holds. A shared node counts each time that it appears.
pub const MAX_BRANCHES: usize = 1 << 18;
/// Moving instances drawn in one frame.
#[cfg(feature = "kit")]
pub(crate) const MAX_MOVING_INSTANCES: usize = 1 << 22;
/// Draws in one frame. Each draws one part for a run of neighbouring instances.
pub const MAX_DRAWS: usize = 1 << 19;
/// Meshes and joints that a [`Frame`](crate::kit::Frame) lists, counting each instance.
#[cfg(feature = "kit")]
pub(crate) const MAX_FRAME_DRAWS: usize = 1 << 22;
/// Levels in one world.
pub const MAX_LEVELS: usize = 64;
/// Debug lines in one frame.
#[cfg(feature = "kit")]
pub(crate) const MAX_LINES: usize = 1 << 20;
/// Bytes of UTF-8 in one player's HUD text, and in the HUD text that all players share.
pub const MAX_HUD_BYTES: usize = 16 << 10;
/// Commands that a viewer has queued for the simulation.
pub const MAX_QUEUED_COMMANDS: usize = 1024;

/// Bytes in a world's name.
pub const MAX_WORLD_NAME_BYTES: usize = 64;
/// Bytes in a manifest.
pub(crate) const MAX_MANIFEST_BYTES: usize = 64 << 10;

// Tuning: nothing is refused past these, and nothing of the world is lost.

/// Bytes of UTF-8 in one record of HUD text. A longer line continues in the next record.
pub(crate) const HUD_RECORD_BYTES: usize = 112;
/// The simulated seconds for which packets repeat a one-shot event.
pub const ONE_SHOT_SECONDS: f64 = 2.0;
/// Portals that one frame traverses. Past this, rooms are culled as if they had no portals.
#[cfg(feature = "kit")]
pub(crate) const MAX_PORTAL_STEPS: usize = 1 << 18;
/// Room boxes on the portal overlay's map. The nearest are kept.
#[cfg(feature = "kit")]
pub(crate) const MAX_CHARTED_BOXES: usize = 2048;
/// Packets that are buffered for playback.
#[cfg(feature = "kit")]
pub(crate) const MAX_QUEUED_PACKETS: usize = 32;
/// Slots in a ring: one being written, one newest, and one that a slow reader may still be copying.
pub(crate) const RING_SLOTS: usize = 3;
/// Bytes in each slot of a new ring: about sixteen thousand moving instances. It grows on demand.
pub(crate) const FIRST_SLOT_BYTES: usize = 1 << 20;
/// Attempts at one read while the writer keeps overwriting the slot.
pub(crate) const MAX_READ_ATTEMPTS: usize = 8;
/// How long a blob stays on disk after the last packet that referred to it.
pub const BLOB_RETENTION: std::time::Duration = std::time::Duration::from_secs(30);
