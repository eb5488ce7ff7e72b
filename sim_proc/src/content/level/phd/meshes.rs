//! Building models from a `.phd` file's faces, vertex shades and texture pages.

use std::collections::BTreeMap;

use farfield_shm::wire::{AlphaMode, BlobId, Filter, Material, TextureUse, Wrap};
use glam::{DVec3, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::cursor::{PhdCursor, PhdRecord, PhdTable, damaged, too_many};
use super::file::{PAGE, PhdSections, RoomRecord};
use crate::content::assets::{MeshData, TextureKind, store_with_mipmaps};
use crate::content::level::room_materials::store_parts;
use crate::content::math::{linear_from_srgb, vertex_color};
use crate::content::{Invalid, Library};
use crate::limits::MAX_LEVEL_FACES;

/// The factor that the brightest shade multiplies linear light by. Vertex colours store a fraction of it.
pub(super) const BRIGHTEST: f32 = 4.6;
const UNDER_WATER: Vec3 = Vec3::new(0.45, 0.75, 1.0);
/// The texels by which a face's UVs are inset, to keep clear of its neighbours on the page.
const INSET: f32 = 0.3;

/// Returns a shade's factor for linear light, as a fraction of [`BRIGHTEST`]. The file's shades apply to gamma-encoded
/// colour.
pub(super) fn brightness(shade: i16) -> f32 {
    (libm::powf((2.0 - f32::from(shade) / 4096.0).clamp(0.0, 2.0), 2.2) / BRIGHTEST).min(1.0)
}

/// The material properties that faces must share to be drawn together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct FaceMaterial {
    /// The texture page. A face without one takes a colour from the palette.
    page: Option<usize>,
    is_cut_out: bool,
    is_double_sided: bool,
}

struct PhdVertex {
    position: DVec3,
    /// The vertex normal, or zero to use the face's.
    normal: DVec3,
    color: Vec3,
}

pub(super) struct PhdMeshBuilder<'a> {
    file: &'a PhdSections<'a>,
    library: &'a Library,
    pages: BTreeMap<usize, BlobId>,
    faces_left: usize,
}

impl<'a> PhdMeshBuilder<'a> {
    pub fn new(file: &'a PhdSections<'a>, library: &'a Library) -> Self {
        Self { file, library, pages: BTreeMap::new(), faces_left: MAX_LEVEL_FACES }
    }

    /// Builds a room's model, relative to `anchor`. It is lit only by its vertex shades.
    pub fn room(&mut self, record: &RoomRecord<'_>, anchor: DVec3) -> Result<Option<BlobId>, Invalid> {
        let (shift, tint) = (record.origin() - anchor, if record.is_flooded() { UNDER_WATER } else { Vec3::ONE });
        let vertex = |row: PhdRecord<'_>, _| PhdVertex {
            position: shift + row.short_vector(0),
            normal: DVec3::ZERO,
            color: tint * brightness(row.i16(6)),
        };
        self.model(record.vertices, vertex, &record.faces, Some(BRIGHTEST))
    }

    /// Builds the model that a mesh pointer refers to, for an entity whose colour is a [`brightness`].
    pub fn mesh(&mut self, pointer: PhdRecord<'_>) -> Result<Option<BlobId>, Invalid> {
        let (data, start) = (self.file.mesh_data.whole, pointer.u32(0) as usize);
        let bytes = data.bytes.get(start..).ok_or_else(|| damaged(pointer.offset, "a pointer past the mesh data"))?;
        let mut cursor = PhdCursor::new(PhdRecord { offset: data.offset + start, bytes });
        cursor.row(10, "a mesh")?;
        let (vertices, count) = (cursor.short_list(6, "vertices")?, cursor.row(2, "a mesh's normals")?);
        let has_normals = count.i16(0) > 0;
        let (length, stride) = (count.i16(0).unsigned_abs().into(), if has_normals { 6 } else { 2 });
        let lighting = cursor.table(length, stride, "normals or shades", count.offset)?;
        let mut list = |stride| cursor.short_list(stride, "faces");
        let faces = [list(10)?, list(8)?, list(10)?, list(8)?];
        let vertex = |row: PhdRecord<'_>, index| {
            let (normal, shade) = match lighting.get(index) {
                Some(normal) if has_normals => (normal.short_vector(0).normalize_or_zero(), 1.0),
                shade => (DVec3::ZERO, shade.map_or(1.0, |shade| brightness(shade.i16(0)))),
            };
            PhdVertex { position: row.short_vector(0), normal, color: Vec3::splat(shade) }
        };
        self.model(vertices, vertex, &faces, (!has_normals).then_some(BRIGHTEST * BRIGHTEST))
    }

    /// Builds a model. `faces` lists textured quads and triangles, and then any coloured ones. With a `gain`, the model
    /// is unlit.
    fn model(
        &mut self,
        vertices: PhdTable<'_>,
        vertex: impl Fn(PhdRecord<'_>, usize) -> PhdVertex,
        faces: &[PhdTable<'_>],
        gain: Option<f32>,
    ) -> Result<Option<BlobId>, Invalid> {
        let mut meshes = BTreeMap::<FaceMaterial, MeshData>::new();
        for (list, table) in faces.iter().enumerate() {
            let too_many = || too_many(table.whole.offset, MAX_LEVEL_FACES, "faces");
            self.faces_left = self.faces_left.checked_sub(table.len()).ok_or_else(too_many)?;
            let count = if list % 2 == 0 { 4 } else { 3 };
            for face in table.rows() {
                let (finish, uvs, paint) = self.finish(face, count, list < 2)?;
                // The file's faces wind clockwise. Keeping the first corner keeps a quad's diagonal too.
                let order = if count == 4 { &[0, 3, 2, 1][..] } else { &[0, 2, 1] };
                let corner = |&corner: &usize| {
                    let index = face.index(2 * corner);
                    Ok(vertex(vertices.named(index, "vertex", face.offset + 2 * corner)?, index))
                };
                let corners = order.iter().map(corner).collect::<Result<Vec<PhdVertex>, Invalid>>()?;
                let mesh = meshes.entry(finish).or_default();
                mesh.add_face(&Vec::from_iter(corners.iter().map(|corner| corner.position)));
                for (normal, corner) in mesh.normals.iter_mut().rev().zip(corners.iter().rev()) {
                    *normal = corner.normal.as_vec3().normalize_or(*normal);
                }
                mesh.uv0.extend(order.iter().map(|&corner| uvs[corner]));
                mesh.colors.extend(corners.iter().map(|corner| vertex_color(corner.color * paint)));
            }
        }
        let parts = Vec::from_iter(meshes.into_iter().map(|(finish, mesh)| (mesh, self.material(finish, gain))));
        Ok(store_parts(parts, self.library))
    }

    /// Returns a face's material, the UVs of its corners, and its colour.
    fn finish(
        &self,
        face: PhdRecord<'_>,
        count: usize,
        is_textured: bool,
    ) -> Result<(FaceMaterial, [Vec2; 4], Vec3), Invalid> {
        let word = face.u16(2 * count);
        if !is_textured {
            let finish = FaceMaterial { page: None, is_cut_out: false, is_double_sided: false };
            return Ok((finish, [Vec2::ZERO; 4], linear_from_srgb(self.color(word as u8))));
        }
        let texture = self.file.textures.named((word & 0x7fff).into(), "texture", face.offset + 2 * count)?;
        let page = texture.index(2) & 0x7fff;
        self.file.pages.named(page, "texture page", texture.offset + 2)?;
        let texels = [4, 8, 12, 16].map(|at| Vec2::new(texture.u16(at).into(), texture.u16(at + 2).into()) / 256.0);
        let middle = texels[..count].iter().sum::<Vec2>() / count as f32;
        let inset = |at: Vec2| (at + (middle - at).clamp(Vec2::splat(-INSET), Vec2::splat(INSET))) / PAGE as f32;
        let finish =
            FaceMaterial { page: Some(page), is_cut_out: texture.u16(0) == 1, is_double_sided: word & 0x8000 != 0 };
        Ok((finish, texels.map(inset), Vec3::ONE))
    }

    fn material(&mut self, finish: FaceMaterial, gain: Option<f32>) -> Material {
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        // Linear filtering would bleed in texels from the next image on the page.
        let base_color_map = TextureUse {
            texture: finish.page.map_or(BlobId::NONE, |page| self.page(page)),
            wrap: [Wrap::CLAMP; 2],
            mag_filter: Filter::NEAREST,
            min_filter: Filter::NEAREST,
            ..TextureUse::default()
        };
        Material {
            base_color: Vec3::splat(gain.unwrap_or(BRIGHTEST)).extend(1.0).into(),
            base_color_map,
            roughness: 1.0,
            alpha_mode: if finish.is_cut_out { AlphaMode::MASK } else { AlphaMode::OPAQUE },
            flags: flag(gain.is_some(), Material::UNLIT) | flag(finish.is_double_sided, Material::DOUBLE_SIDED),
            ..Material::default()
        }
    }

    fn page(&mut self, page: usize) -> BlobId {
        if let Some(&stored) = self.pages.get(&page) {
            return stored;
        }
        let texel = |entry: u8| match (entry, self.color(entry)) {
            (0, _) => Rgba([0; 4]),
            (_, [red, green, blue]) => Rgba([red, green, blue, u8::MAX]),
        };
        let texels: [Rgba<u8>; 256] = std::array::from_fn(|entry| texel(entry as u8));
        let entries = &self.file.pages.whole.bytes[page * (PAGE * PAGE) as usize..];
        let image = RgbaImage::from_fn(PAGE, PAGE, |x, y| texels[usize::from(entries[(y * PAGE + x) as usize])]);
        *self.pages.entry(page).or_insert(store_with_mipmaps(image, TextureKind::ColorWithCoverage, self.library))
    }

    /// Returns a palette entry, with its six-bit channels scaled to eight bits.
    fn color(&self, entry: u8) -> [u8; 3] {
        [0, 1, 2].map(|channel| {
            (u16::from(self.file.palette.bytes[3 * usize::from(entry) + channel].min(63)) * 255 / 63) as u8
        })
    }
}
