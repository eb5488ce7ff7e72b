//! Models for derived faces: blocks for walls, flags for floors, and water.

use std::collections::BTreeMap;

use farfield_shm::wire::{AlphaMode, BlobId, Material, Part, TextureUse};
use glam::{DVec3, Mat4, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::faces::{Face, Stuff};
use super::layout::SECTOR;
use crate::content::color::vertex_color;
use crate::content::geometry::{MeshData, store_material, store_model};
use crate::content::gltf::{Purpose, store_with_mipmaps};
use crate::content::random::Random;
use crate::content::{Extent, Library};

/// Texels across a pattern, which covers one sector.
const PATTERN: u32 = 128;
const WATER: [f32; 4] = [0.03, 0.3, 0.42, 0.55];
const DEADLY_GLOW: Vec3 = Vec3::new(1.5, 0.22, 0.02);

/// The patterns, stored once for all the rooms of a level.
pub(super) struct Masonry<'a> {
    library: &'a Library,
    blocks: TextureUse,
    flags: TextureUse,
    black: TextureUse,
}

impl<'a> Masonry<'a> {
    pub fn new(library: &'a Library) -> Self {
        let stored =
            |image, purpose| TextureUse { texture: store_with_mipmaps(image, purpose, library), ..Default::default() };
        Self {
            library,
            blocks: stored(stones([PATTERN / 2, PATTERN / 4], PATTERN / 4), Purpose::Color),
            flags: stored(stones([PATTERN / 2; 2], 0), Purpose::Color),
            black: stored(RgbaImage::new(1, 1), Purpose::Data),
        }
    }

    /// A model of `faces`, measured from `anchor`. `ambient` is the share of the sky's light that reaches them.
    pub fn model<'f>(
        &self,
        faces: impl Iterator<Item = &'f Face>,
        anchor: DVec3,
        ambient: f32,
        color: impl Fn(&Face) -> Vec3,
    ) -> Option<BlobId> {
        let mut meshes = BTreeMap::<Stuff, MeshData>::new();
        for face in faces {
            let mesh = meshes.entry(face.stuff).or_default();
            let first = add_face(mesh, face, anchor);
            let is_upright = face.stuff == Stuff::Wall;
            let along = if is_upright { Vec3::Y.cross(mesh.normals[first]) } else { Vec3::X };
            let down = if is_upright { Vec3::NEG_Y } else { Vec3::Z };
            // From the level's origin, so that courses line up from room to room.
            let shift = anchor.rem_euclid(DVec3::splat(SECTOR)).as_vec3();
            let uv =
                |&corner: &Vec3| Vec2::new((corner + shift).dot(along), (corner + shift).dot(down)) / SECTOR as f32;
            mesh.uv0.extend(mesh.positions[first..].iter().map(uv));
            mesh.colors.resize(mesh.positions.len(), vertex_color(color(face)));
        }
        store_parts(meshes.into_iter().map(|(stuff, mesh)| (mesh, self.material(stuff, ambient))), self.library)
    }

    fn material(&self, stuff: Stuff, ambient: f32) -> Material {
        let stone = Material {
            roughness: 0.9,
            base_color_map: if stuff == Stuff::Wall { self.blocks } else { self.flags },
            occlusion_map: self.black,
            occlusion_strength: 1.0 - ambient,
            ..Material::default()
        };
        match stuff {
            Stuff::DeadlyFloor => {
                Material { base_color: [0.1, 0.02, 0.0, 1.0], emissive: DEADLY_GLOW, emissive_map: self.flags, ..stone }
            }
            _ => stone,
        }
    }
}

/// A model of the faces that are solid, to collide with and not to draw.
pub(super) fn solid_model(faces: &[Face], anchor: DVec3, library: &Library) -> Option<BlobId> {
    plain_model(faces.iter().filter(|face| face.stuff != Stuff::Water), anchor, Material::default(), library)
}

/// A model of the faces that are the surface of water.
pub(super) fn water_model(faces: &[Face], anchor: DVec3, library: &Library) -> Option<BlobId> {
    let material = Material {
        base_color: WATER,
        roughness: 0.25,
        alpha_mode: AlphaMode::BLEND,
        flags: Material::DOUBLE_SIDED,
        ..Material::default()
    };
    plain_model(faces.iter().filter(|face| face.stuff == Stuff::Water), anchor, material, library)
}

fn plain_model<'f>(
    faces: impl Iterator<Item = &'f Face>,
    anchor: DVec3,
    material: Material,
    library: &Library,
) -> Option<BlobId> {
    let mut mesh = MeshData::default();
    faces.for_each(|face| _ = add_face(&mut mesh, face, anchor));
    store_parts([(mesh, material)], library)
}

/// Returns the index of the face's first vertex.
fn add_face(mesh: &mut MeshData, face: &Face, anchor: DVec3) -> usize {
    let first = mesh.positions.len();
    mesh.add_face(&Vec::from_iter(face.corners.iter().map(|corner| corner - anchor)));
    first
}

/// Stores a model of the meshes that have any triangles, unless none has.
pub(super) fn store_parts(meshes: impl IntoIterator<Item = (MeshData, Material)>, library: &Library) -> Option<BlobId> {
    let (mut parts, mut extent) = (Vec::new(), Extent::EMPTY);
    for (mut mesh, material) in meshes.into_iter().filter(|(mesh, _)| !mesh.indices.is_empty()) {
        // Simplifying would open cracks between rooms. A level of its own, which serves only once the
        // whole mesh is a speck, keeps it from being given any.
        mesh.coarser = vec![(mesh.extent().size().length() as f32, mesh.indices[..3].to_vec())];
        extent = extent.union(mesh.extent());
        let (mesh, material) = (mesh.store(library), store_material(material, library));
        parts.push(Part { mesh, material, model_from_mesh: Mat4::IDENTITY.to_cols_array() });
    }
    (!parts.is_empty()).then(|| store_model(&parts, extent, library))
}

/// Grey stones of a size in texels, with every other course shifted by `stagger`.
fn stones([width, height]: [u32; 2], stagger: u32) -> RgbaImage {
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
