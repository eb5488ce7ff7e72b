//! Generating mipmaps, and storing an image as a texture blob.

use bytemuck::cast_slice;
use farfield_shm::limits::MAX_TEXTURE_SIDE;
use farfield_shm::wire::{BlobId, ContainerKind, Encoder, Encoding, Texel, TextureInfo};
use image::RgbaImage;

use super::blob_library::Library;
use crate::content::math::{LINEAR_FROM_SRGB, SRGB_FROM_LINEAR};

/// What a texture holds, which decides how its texels are averaged.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::content) enum TextureKind {
    /// Non-colour data, which is averaged directly.
    Data,
    /// sRGB colour, which is averaged in linear space.
    Color,
    /// sRGB colour that is also weighted by alpha, so that transparent texels don't bleed into their neighbours.
    ColorWithCoverage,
}

pub(in crate::content) fn store_with_mipmaps(mut image: RgbaImage, kind: TextureKind, library: &Library) -> BlobId {
    while image.width().max(image.height()) > MAX_TEXTURE_SIDE {
        image = halve(&image, kind);
    }
    let (width, height) = image.dimensions();
    let encoding = if kind == TextureKind::Data { Encoding::LINEAR } else { Encoding::SRGB };
    let info = TextureInfo { width, height, mip_count: width.max(height).ilog2() + 1, encoding };
    let mut texels = image.to_vec();
    for _ in 1..info.mip_count {
        image = halve(&image, kind);
        texels.extend_from_slice(&image);
    }
    library.add(Encoder::new(ContainerKind::TEXTURE, 2).section(&[info]).section::<Texel>(cast_slice(&texels)).finish())
}

/// Returns the next mipmap. Along a side of odd length, the last texel averages three so that none is dropped.
fn halve(image: &RgbaImage, kind: TextureKind) -> RgbaImage {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let (half_width, half_height) = ((width / 2).max(1), (height / 2).max(1));
    let (source, mut half) = (image.as_raw().as_chunks::<4>().0, Vec::with_capacity(half_width * half_height * 4));
    let is_color = kind != TextureKind::Data;
    let linear = if is_color { *LINEAR_FROM_SRGB } else { std::array::from_fn(|byte| byte as u16) };
    let srgb = SRGB_FROM_LINEAR.as_slice();
    for y in 0..half_height {
        let rows = y * height / half_height..(y + 1) * height / half_height;
        for x in 0..half_width {
            let (left, right) = (x * width / half_width, (x + 1) * width / half_width);
            let (mut sums, mut weights, mut alphas, mut count) = ([0_u32; 3], 0, 0, 0);
            for row in rows.clone() {
                for &[red, green, blue, alpha] in &source[row * width + left..row * width + right] {
                    let weight = if matches!(kind, TextureKind::ColorWithCoverage) { u32::from(alpha) + 1 } else { 1 };
                    sums[0] += linear[red as usize] as u32 * weight;
                    sums[1] += linear[green as usize] as u32 * weight;
                    sums[2] += linear[blue as usize] as u32 * weight;
                    (weights, alphas, count) = (weights + weight, alphas + alpha as u32, count + 1);
                }
            }
            let mean = |sum: u32| (sum + weights / 2) / weights;
            let byte = |sum: u32| if is_color { srgb[mean(sum) as usize] } else { mean(sum) as u8 };
            half.extend_from_slice(&[
                byte(sums[0]),
                byte(sums[1]),
                byte(sums[2]),
                ((alphas + count / 2) / count) as u8,
            ]);
        }
    }
    RgbaImage::from_raw(half_width as u32, half_height as u32, half).expect("each texel was written")
}
