//! The texture of a planet's tile that has imagery on it.

use farfield_shm::wire::{TextureUse, Wrap};
use glam::{DVec2, I64Vec2, Vec3};
use image::RgbaImage;

use super::relief::angle_of;
use super::surface::PlanetSurface;
use crate::content::Library;
use crate::content::assets::{TextureKind, store_with_mipmaps};
use crate::content::math::{SRGB_FROM_LINEAR, grid_points, quantize};
use crate::content::procgen::terrain::TerrainTile;

pub(super) const TEXELS_PER_QUAD: i64 = 4;
/// The texels along a side. The outermost lie on the tile's edges, so that neighbours agree there.
const SIDE: i64 = TerrainTile::QUADS * TEXELS_PER_QUAD + 1;

impl PlanetSurface {
    /// Returns the texture, unless no imagery shows on the tile. Its coordinates are in quads. Where there is no
    /// imagery it has the colours that `land` gives for the tile's vertices.
    pub(super) fn draped_texture(
        &self,
        tile: TerrainTile,
        land: impl Fn(I64Vec2) -> Vec3,
        library: &Library,
    ) -> Option<TextureUse> {
        let ((middle, chord), texel) = (self.cap_of_tile(tile), self.step(tile.level) / TEXELS_PER_QUAD as f64);
        let mut imagery = self.imagery.sampler(middle, angle_of(chord), texel / self.planet().radius)?;
        let point = |texel: I64Vec2| texel.as_dvec2() / TEXELS_PER_QUAD as f64;
        let colors = Vec::from_iter(
            grid_points(SIDE, SIDE).map(|at| imagery(self.direction_between(tile, point(at))).as_vec4()),
        );
        colors.iter().find(|color| color.w > 0.0)?;
        let side = TerrainTile::QUADS + 1;
        let srgb = |color: Vec3| color.map(|channel| SRGB_FROM_LINEAR[usize::from(quantize(channel))].into());
        let own = Vec::from_iter(grid_points(side, side).map(|vertex| srgb(land(vertex))));
        let beneath = |point: DVec2| -> Vec3 {
            let quad = point.as_i64vec2().min(I64Vec2::splat(TerrainTile::QUADS - 1));
            let weighted = |vertex: I64Vec2| {
                own[(vertex.y * side + vertex.x) as usize]
                    * (1.0 - (point - vertex.as_dvec2()).abs()).element_product() as f32
            };
            grid_points(2, 2).map(|corner| weighted(quad + corner)).sum()
        };
        let texels = grid_points(SIDE, SIDE).zip(colors).flat_map(|(at, color)| {
            let rgb = if color.w < 1.0 { beneath(point(at)).lerp(color.truncate(), color.w) } else { color.truncate() };
            rgb.extend(255.0).to_array().map(|channel| (channel + 0.5) as u8)
        });
        let image = RgbaImage::from_raw(SIDE as u32, SIDE as u32, texels.collect())?;
        let (scale, offset) = (TEXELS_PER_QUAD as f32 / SIDE as f32, 0.5 / SIDE as f32);
        Some(TextureUse {
            texture: store_with_mipmaps(image, TextureKind::Color, library),
            uv_transform: [scale, 0.0, 0.0, scale, offset, offset],
            wrap: [Wrap::CLAMP; 2],
            ..TextureUse::default()
        })
    }
}
