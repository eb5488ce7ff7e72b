//! Reducing a model to triangles of one colour each.

use farfield_shm::wire::{AlphaMode, BlobId, Encoding, Material, Mesh, Model, Texture, TextureUse, Topology, Wrap};
use glam::{Affine2, Vec2, Vec3, Vec4};

use crate::content::Invalid;
use crate::content::assets::blob_library::Library;
use crate::content::assets::mesh::{MeshData, invalid_model, model_from_mesh};
use crate::content::math::linear_from_srgb;

/// A triangle of one colour, wound counter-clockwise from outside.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    pub corners: [Vec3; 3],
    /// The colour, in linear RGB.
    pub color: Vec3,
}

impl Facet {
    /// Returns the triangle's normal, scaled by its area.
    pub fn area(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a) / 2.0
    }
}

/// Returns a model's triangles in its local axes, each with its mean colour. Mostly transparent ones are left out.
pub(super) fn facets_of(model: BlobId, library: &Library) -> Result<Vec<Facet>, Invalid> {
    let mut facets = Vec::new();
    for part in Model::parse(&library.require(model, "model")?).map_err(invalid_model)?.parts.iter() {
        let mesh = MeshData::from(Mesh::parse(&library.require(part.mesh, "model")?).map_err(invalid_model)?);
        if mesh.topology != Topology::TRIANGLES {
            continue;
        }
        let material = Material::parse(&library.require(part.material, "model")?).map_err(invalid_model)?;
        let maps = [material.base_color_map, material.emissive_map];
        let blobs = maps.map(|map| map.texture.some().and_then(|texture| library.get(texture)));
        let textures = blobs.each_ref().map(|bytes| bytes.as_deref().and_then(|bytes| Texture::parse(bytes).ok()));
        let transform = model_from_mesh(&part);
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        for &[a, b, c] in mesh.indices.as_chunks().0 {
            let vertices = if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|index| index as usize);
            let [base, glow] = [0, 1]
                .map(|map| textures[map].map_or(Vec4::ONE, |texture| sample(texture, maps[map], &mesh, vertices)));
            let color = Vec4::from(material.base_color) * base * mean_vertex_color(&mesh, vertices);
            if material.alpha_mode == AlphaMode::OPAQUE || color.w >= 0.25 {
                let corners =
                    vertices.map(|vertex| transform.transform_point3(mesh.positions[vertex].as_dvec3()).as_vec3());
                facets.push(Facet {
                    corners,
                    color: (color.truncate() + material.emissive * glow.truncate()).min(Vec3::ONE),
                });
            }
        }
    }
    Ok(facets)
}

fn mean_vertex_color(mesh: &MeshData, vertices: [usize; 3]) -> Vec4 {
    if mesh.colors.is_empty() {
        return Vec4::ONE;
    }
    vertices.iter().map(|&vertex| Vec4::from(mesh.colors[vertex].map(f32::from))).sum::<Vec4>() / (3.0 * 65_535.0)
}

/// Returns the texel at a triangle's centre, from the first mipmap whose texels are as large as the triangle. A
/// texture's overall mean would be wrong for an atlas.
fn sample(texture: Texture<'_>, map: TextureUse, mesh: &MeshData, vertices: [usize; 3]) -> Vec4 {
    let (uvs, transform) =
        (if map.uv_set == 0 { &mesh.uv0 } else { &mesh.uv1 }, Affine2::from_cols_array(&map.uv_transform));
    let [a, b, c] = vertices.map(|vertex| transform.transform_point2(uvs.get(vertex).copied().unwrap_or_default()));
    let (middle, covered) = ((a + b + c) / 3.0, (b - a).perp_dot(c - a).abs() / 2.0);
    let fitting = texture.mips().find(|(width, height, _)| covered * (width * height) as f32 <= 1.0);
    let Some((width, height, texels)) = fitting.or_else(|| texture.mips().last()) else { return Vec4::ONE };
    let wrapped = Vec2::from_array([0, 1].map(|axis| match map.wrap[axis] {
        Wrap::CLAMP => middle[axis].clamp(0.0, 1.0),
        Wrap::MIRROR => 1.0 - (middle[axis].rem_euclid(2.0) - 1.0).abs(),
        _ => middle[axis].rem_euclid(1.0),
    }));
    let [column, row] =
        [(wrapped.x, width), (wrapped.y, height)].map(|(along, side)| ((along * side as f32) as u32).min(side - 1));
    let [rgb @ .., alpha] = texels.get((row * width + column) as usize).unwrap_or_default().0;
    let is_srgb = texture.info.encoding == Encoding::SRGB;
    if is_srgb { linear_from_srgb(rgb) } else { Vec3::from(rgb.map(f32::from)) / 255.0 }
        .extend(f32::from(alpha) / 255.0)
}
