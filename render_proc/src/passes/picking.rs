//! Picking: finds the entity under a pixel by drawing that pixel alone, with ids in place of colours.

use farfield_shm::wire::EntityId;
use glam::{Mat4, Vec2, Vec3};
use wgpu::{TextureFormat, TextureUsages};

use crate::gpu::{DEPTH_FORMAT, Gpu, Readback, begin_pass, texture_descriptor};

/// The channels are the id's two halves, the distance, and whether anything was hit.
pub const PICK_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

/// The entity and the surface point under a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PickHit {
    /// [`EntityId::NONE`] for scenery, such as terrain.
    pub entity: EntityId,
    /// Metres from the eye, along its space's axes.
    pub point: Vec3,
}

/// Returns a matrix that maps one pixel to the whole of clip space. `at` is from the top left of a picture of
/// `size`.
pub fn pick_matrix(clip_from_eye: Mat4, at: Vec2, size: [u32; 2]) -> Mat4 {
    let size = Vec2::from_array(size.map(|side| side as f32));
    let centre = (2.0 * at / size - 1.0) * Vec2::new(1.0, -1.0);
    Mat4::from_scale(size.extend(1.0)) * Mat4::from_translation(-centre.extend(0.0)) * clip_from_eye
}

/// Calls `draw` to render one pixel through a [`pick_matrix`], and waits for the result.
pub fn pick(gpu: &Gpu, clip_from_eye: Mat4, draw: impl FnOnce(&mut wgpu::RenderPass)) -> Option<PickHit> {
    let (ids, depth) = (
        Readback::new(gpu, [1, 1], PICK_FORMAT),
        texture_descriptor("pick", [1, 1], DEPTH_FORMAT, TextureUsages::RENDER_ATTACHMENT),
    );
    let depth = gpu.device.create_texture(&depth).create_view(&Default::default());
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    draw(&mut begin_pass(&mut encoder, &ids.view, None, &depth));
    gpu.queue.submit([encoder.finish()]);
    let [low, high, metres, is_hit]: [u32; 4] = ids.read(gpu, |row| bytemuck::pod_read_unaligned(&row[..16])).ok()?;

    let [right, up, ahead] = [0, 1, 3].map(|row| clip_from_eye.row(row).truncate().as_dvec3());
    let ray = right.cross(up).normalize();
    let point = (ray * ray.dot(ahead).signum()).as_vec3() * f32::from_bits(metres);
    (is_hit == 1).then_some(PickHit { entity: EntityId(u64::from(high) << 32 | u64::from(low)).owner(), point })
}
