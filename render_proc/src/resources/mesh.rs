//! A mesh as the GPU holds it.

/// A mesh's vertex and index buffers.
pub struct GpuMesh {
    pub indices: wgpu::Buffer,
    /// Positions, normals, both UV sets and colours.
    pub attributes: [wgpu::Buffer; 5],
    /// Which of those attributes the mesh has. The others are the uploader's defaults.
    pub present: [bool; 5],
    pub influences: wgpu::Buffer,
    pub has_influences: bool,
    pub morph_targets: Option<MorphTargets>,
}

/// The offsets of a mesh's vertices in each of its morph targets.
pub struct MorphTargets {
    pub deltas: wgpu::Buffer,
    pub count: u32,
    pub vertex_count: u32,
}
