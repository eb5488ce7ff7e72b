//! The renderer's limits. Whatever exceeds one is left out and counted.

/// Pixels along either side of a picture, which is WebGPU's baseline.
pub const MAX_PICTURE_SIDE: u32 = 8192;
/// Bytes in one attribute or index list of a mesh, or in one node's instances: WebGPU's baseline.
pub const MAX_BUFFER_BYTES: usize = 256 << 20;
/// Indices drawn in one frame, over all instances. More would hang any GPU.
pub const MAX_FRAME_INDICES: u64 = 1 << 32;
/// Joints posed in one frame, over all instances. Instances past the limit are drawn in their rest pose.
pub const MAX_FRAME_JOINTS: usize = 1 << 21;
/// Suns in one frame. The brightest are kept.
pub const MAX_DIRECTIONAL_LIGHTS: usize = 4;
/// Point and spot lights in view in one frame. The nearest are kept.
pub const MAX_LOCAL_LIGHTS: usize = 256;
/// Bodies of water in one frame that have waves and depth. Those that appear largest are kept, and the rest are plain.
pub const MAX_WATERS: usize = 8;
