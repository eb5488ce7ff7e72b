//! Textured models for a room's generated faces: stone walls, flagstone floors and water.

use std::collections::BTreeMap;

use farfield_shm::wire::{AlphaMode, BlobId, Material, Part, TextureUse};
use glam::{DVec3, Mat4, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::layout::SECTOR;
use super::room_mesher::{FaceKind, RoomFace};
use crate::content::assets::{MeshData, TextureKind, store_material, store_model, store_with_mipmaps};
use crate::content::math::{Random, vertex_color};
use crate::content::{Extent, Library};

/// The width in texels of a stone texture, which covers one sector.
const PATTERN: u32 = 128;
const WATER: [f32; 4] = [0.03, 0.3, 0.42, 0.55];
const DEADLY_GLOW: Vec3 = Vec3::new(1.5, 0.22, 0.02);

/// The stone textures, which all the rooms of a level share.
pub(super) struct RoomMaterials<'a> {
    library: &'a Library,
    blocks: TextureUse,
    flagstones: TextureUse,
    black: TextureUse,
}

impl<'a> RoomMaterials<'a> {
    pub fn new(library: &'a Library) -> Self {
        let stored =
            |image, kind| TextureUse { texture: store_with_mipmaps(image, kind, library), ..Default::default() };
        Self {
            library,
            blocks: stored(stone_pattern([PATTERN / 2, PATTERN / 4], PATTERN / 4), TextureKind::Color),
            flagstones: stored(stone_pattern([PATTERN / 2; 2], 0), TextureKind::Color),
            black: stored(RgbaImage::new(1, 1), TextureKind::Data),
        }
    }

    /// Builds a model of `faces`, relative to `anchor`. `ambient` is the fraction of the sky's light that reaches them.
    pub fn model<'f>(
        &self,
        faces: impl Iterator<Item = &'f RoomFace>,
        anchor: DVec3,
        ambient: f32,
        color: impl Fn(&RoomFace) -> Vec3,
    ) -> Option<BlobId> {
        let mut meshes = BTreeMap::<FaceKind, MeshData>::new();
        for face in faces {
            let mesh = meshes.entry(face.kind).or_default();
            let first = add_face(mesh, face, anchor);
            let is_upright = face.kind == FaceKind::Wall;
            let along = if is_upright { Vec3::Y.cross(mesh.normals[first]) } else { Vec3::X };
            let down = if is_upright { Vec3::NEG_Y } else { Vec3::Z };
            // UVs are measured from the level's origin, so that courses of stone line up from room to room.
            let shift = anchor.rem_euclid(DVec3::splat(SECTOR)).as_vec3();
            let uv =
                |&corner: &Vec3| Vec2::new((corner + shift).dot(along), (corner + shift).dot(down)) / SECTOR as f32;
            mesh.uv0.extend(mesh.positions[first..].iter().map(uv));
            mesh.colors.resize(mesh.positions.len(), vertex_color(color(face)));
        }
        store_parts(meshes.into_iter().map(|(kind, mesh)| (mesh, self.material(kind, ambient))), self.library)
    }

    fn material(&self, kind: FaceKind, ambient: f32) -> Material {
        let stone = Material {
            roughness: 0.9,
            base_color_map: if kind == FaceKind::Wall { self.blocks } else { self.flagstones },
            occlusion_map: self.black,
            occlusion_strength: 1.0 - ambient,
            ..Material::default()
        };
        match kind {
            FaceKind::DeadlyFloor => Material {
                base_color: [0.1, 0.02, 0.0, 1.0],
                emissive: DEADLY_GLOW,
                emissive_map: self.flagstones,
                ..stone
            },
            _ => stone,
        }
    }
}

/// Builds a model of the solid faces, for collision only.
pub(super) fn solid_model(faces: &[RoomFace], anchor: DVec3, library: &Library) -> Option<BlobId> {
    plain_model(faces.iter().filter(|face| face.kind != FaceKind::Water), anchor, Material::default(), library)
}

/// Builds a model of the water surfaces.
pub(super) fn water_model(faces: &[RoomFace], anchor: DVec3, library: &Library) -> Option<BlobId> {
    let material = Material {
        base_color: WATER,
        roughness: 0.25,
        alpha_mode: AlphaMode::BLEND,
        flags: Material::DOUBLE_SIDED,
        ..Material::default()
    };
    plain_model(faces.iter().filter(|face| face.kind == FaceKind::Water), anchor, material, library)
}

fn plain_model<'f>(
    faces: impl Iterator<Item = &'f RoomFace>,
    anchor: DVec3,
    material: Material,
    library: &Library,
) -> Option<BlobId> {
    let mut mesh = MeshData::default();
    faces.for_each(|face| _ = add_face(&mut mesh, face, anchor));
    store_parts([(mesh, material)], library)
}

/// Adds a face, and returns the index of its first vertex.
fn add_face(mesh: &mut MeshData, face: &RoomFace, anchor: DVec3) -> usize {
    let first = mesh.positions.len();
    mesh.add_face(&Vec::from_iter(face.corners.iter().map(|corner| corner - anchor)));
    first
}

/// Stores a model of the meshes that have triangles, or returns `None` if none has any.
pub(super) fn store_parts(meshes: impl IntoIterator<Item = (MeshData, Material)>, library: &Library) -> Option<BlobId> {
    let (mut parts, mut extent) = (Vec::new(), Extent::EMPTY);
    for (mut mesh, material) in meshes.into_iter().filter(|(mesh, _)| !mesh.indices.is_empty()) {
        // Simplifying would open cracks between rooms. A dummy LOD, which is used only once the whole mesh is too small
        // to see, stops real ones from being generated.
        mesh.lods = vec![(mesh.extent().size().length() as f32, mesh.indices[..3].to_vec())];
        extent = extent.union(mesh.extent());
        let (mesh, material) = (mesh.store(library), store_material(material, library));
        parts.push(Part { mesh, material, model_from_mesh: Mat4::IDENTITY.to_cols_array() });
    }
    (!parts.is_empty()).then(|| store_model(&parts, extent, library))
}

/// Returns a texture of grey stones of the given size in texels, with every other course shifted by `stagger`.
fn stone_pattern([width, height]: [u32; 2], stagger: u32) -> RgbaImage {
    RgbaImage::from_fn(PATTERN, PATTERN, |x, y| {
        let (course, y_within) = (y / height, y % height);
        let shifted = (x + course % 2 * stagger) % PATTERN;
        let (stone, x_within) = (shifted / width, shifted % width);
        let from_joint = x_within.min(width - 1 - x_within).min(y_within).min(height - 1 - y_within);
        let bevel = [0.62, 0.84, 0.95, 1.0][from_joint.min(3) as usize];
        let vary = |seed, x: u32, y: u32, by: f64| Random::at(seed, x.into(), y.into()).between([1.0 - by, 1.0]);
        let grey = bevel * vary(1, stone, course, 0.13) * vary(2, x, y, 0.05) * vary(3, x / 4, y / 4, 0.03);
        let byte = (255.0 * grey) as u8;
        Rgba([byte, byte, byte, u8::MAX])
    })
}
