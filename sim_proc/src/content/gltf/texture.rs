//! From images to textures with mipmaps.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;

use bytemuck::cast_slice;
use farfield_shm::limits::MAX_TEXTURE_SIDE;
use farfield_shm::wire::{BlobId, ContainerKind, Encoder, Encoding, Texel, TextureInfo};
use image::{ImageFormat, ImageReader, RgbaImage};

use super::document::{broken, item};
use super::resources::Resources;
use crate::content::color::{LINEAR_FROM_SRGB, SRGB_FROM_LINEAR};
use crate::content::invalid::at_most;
use crate::content::source::decode_picture;
use crate::content::{Invalid, Library};
use crate::limits::{MAX_IMAGE_SIDE, MAX_MODEL_TEXELS};

/// What a texture holds, which decides how its texels are averaged.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::content) enum Purpose {
    /// Numbers, averaged as they are.
    Data,
    /// sRGB, averaged as light.
    Color,
    /// The same, weighted by alpha, so that the colour of clear texels doesn't bleed in.
    ColorWithCoverage,
}

/// Holds the pixels that the images' headers claim to the limit, before any is decoded. Their other
/// faults are left until they are used.
pub(super) fn check_texels(resources: &Resources<'_>) -> Result<(), Invalid> {
    let (scout, mut texels) = (resources.scout(), 0_u64);
    for image in &resources.document.images {
        let bytes = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => resources.view(view.value()).ok().map(|view| Cow::Borrowed(view.0)),
            (uri, None) => uri.as_ref().and_then(|uri| scout.fetch(uri).ok()).map(Cow::Owned),
        };
        let reader = bytes.and_then(|bytes| ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok());
        let size = reader.and_then(|reader| reader.into_dimensions().ok());
        let (width, height) = size.filter(|size| size.0.max(size.1) <= MAX_IMAGE_SIDE).unwrap_or_default();
        texels += u64::from(width) * u64::from(height);
    }
    at_most("images", texels, MAX_MODEL_TEXELS, "pixels")
}

/// Stores each image when it is first used.
pub(super) struct Textures<'a> {
    resources: &'a Resources<'a>,
    library: &'a Library,
    stored: HashMap<(usize, Purpose), Option<BlobId>>,
    texels_left: u64,
}

impl<'a> Textures<'a> {
    pub fn new(resources: &'a Resources<'a>, library: &'a Library) -> Self {
        Self { resources, library, stored: HashMap::new(), texels_left: MAX_MODEL_TEXELS }
    }

    /// The blob of an image, unless it is in a format that isn't supported.
    pub fn store(&mut self, index: usize, purpose: Purpose) -> Result<Option<BlobId>, Invalid> {
        if let Some(&stored) = self.stored.get(&(index, purpose)) {
            return Ok(stored);
        }
        let blob = self.decode(index)?.map(|image| store_with_mipmaps(image, purpose, self.library));
        Ok(*self.stored.entry((index, purpose)).or_insert(blob))
    }

    fn decode(&mut self, index: usize) -> Result<Option<RgbaImage>, Invalid> {
        let image = item(&self.resources.document.images, index, "images")?;
        let bytes = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => Cow::Borrowed(self.resources.view(view.value())?.0),
            (Some(uri), None) => Cow::Owned(self.resources.fetch(uri)?),
            (None, None) => return Err(broken(format!("uses `images[{index}]`, which has no data"))),
        };
        let format = match image::guess_format(&bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
            _ => return Ok(None),
        };
        let decoded = decode_picture(&bytes, format, self.texels_left).map_err(|error| {
            let file = image.uri.clone().filter(|uri| !uri.starts_with("data:"));
            let name = file.unwrap_or_else(|| format!("images[{index}]"));
            Invalid::new("", format!("uses `{name}`, which {}", error.problem), error.cure)
        })?;
        self.texels_left -= u64::from(decoded.width()) * u64::from(decoded.height());
        Ok(Some(decoded.into_rgba8()))
    }
}

pub(in crate::content) fn store_with_mipmaps(mut image: RgbaImage, purpose: Purpose, library: &Library) -> BlobId {
    while image.width().max(image.height()) > MAX_TEXTURE_SIDE {
        image = halve(&image, purpose);
    }
    let (width, height) = image.dimensions();
    let encoding = if purpose == Purpose::Data { Encoding::LINEAR } else { Encoding::SRGB };
    let info = TextureInfo { width, height, mip_count: width.max(height).ilog2() + 1, encoding };
    let mut texels = image.to_vec();
    for _ in 1..info.mip_count {
        image = halve(&image, purpose);
        texels.extend_from_slice(&image);
    }
    library.add(Encoder::new(ContainerKind::TEXTURE, 2).section(&[info]).section::<Texel>(cast_slice(&texels)).finish())
}

/// The next mipmap. Along an odd side, the last texel takes in three rather than drop one.
fn halve(image: &RgbaImage, purpose: Purpose) -> RgbaImage {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let (half_width, half_height) = ((width / 2).max(1), (height / 2).max(1));
    let (source, mut half) = (image.as_raw().as_chunks::<4>().0, Vec::with_capacity(half_width * half_height * 4));
    let is_color = purpose != Purpose::Data;
    let linear = if is_color { *LINEAR_FROM_SRGB } else { std::array::from_fn(|byte| byte as u16) };
    let srgb = SRGB_FROM_LINEAR.as_slice();
    for y in 0..half_height {
        let rows = y * height / half_height..(y + 1) * height / half_height;
        for x in 0..half_width {
            let (left, right) = (x * width / half_width, (x + 1) * width / half_width);
            let (mut sums, mut weights, mut alphas, mut count) = ([0_u32; 3], 0, 0, 0);
            for row in rows.clone() {
                for &[red, green, blue, alpha] in &source[row * width + left..row * width + right] {
                    let weight = if matches!(purpose, Purpose::ColorWithCoverage) { u32::from(alpha) + 1 } else { 1 };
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
