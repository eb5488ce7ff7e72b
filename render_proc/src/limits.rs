//! Every limit on what the renderer takes on. What goes past one is left out and counted.

/// Pixels along either side of a picture, which is WebGPU's baseline.
pub const MAX_PICTURE_SIDE: u32 = 8192;
/// Bytes in one attribute or index list of a mesh, or in one node's instances: WebGPU's baseline.
pub const MAX_BUFFER_BYTES: usize = 256 << 20;
/// Parts in one model.
pub const MAX_MODEL_PARTS: usize = 1 << 17;
/// Branches of still content that one view holds, counting each time that a shared one appears.
pub const MAX_BRANCHES: usize = 1 << 18;
/// Moving instances drawn in one frame.
pub const MAX_MOVING_INSTANCES: usize = MAX_BUFFER_BYTES / 64;
/// Parts drawn in one frame, each for any number of neighbouring instances.
pub const MAX_DRAWS: usize = 1 << 19;
/// Indices drawn in one frame, counting every instance. More would hang any GPU.
pub const MAX_FRAME_INDICES: u64 = 1 << 32;
/// Debug lines in one frame.
pub const MAX_LINES: usize = 1 << 20;
/// Directional lights in one frame. The brightest are kept.
pub const MAX_DIRECTIONAL_LIGHTS: usize = 4;
/// Point and spot lights in view in one frame. The nearest are kept.
pub const MAX_LOCAL_LIGHTS: usize = 256;
/// Bytes of one kind of text on the screen.
pub const MAX_HUD_BYTES: usize = 8192;
/// Packets waiting for their turn on the screen.
pub const MAX_QUEUED_PACKETS: usize = 32;
/// Messages waiting to go to the simulation.
pub const MAX_QUEUED_COMMANDS: usize = 1024;
