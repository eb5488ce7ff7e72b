//! Reading a glTF document's images: PNG, JPEG, WebP, and KTX2 with Basis Universal.

use std::borrow::Cow;
use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageFormat, ImageReader, RgbaImage};

use super::document::{item, malformed};
use super::resources::GltfResources;
use crate::content::Invalid;
use crate::content::assets::image_decoding::decode_image;
use crate::content::error::at_most;
use crate::limits::{MAX_IMAGE_SIDE, MAX_MODEL_TEXELS};

const KTX2_MAGIC: &[u8] = b"\xABKTX 20\xBB\r\n\x1A\n";
/// The offsets in a KTX2 file of its width, its height, and the unpacked length of its largest level.
const KTX2_WIDTH: usize = 20;
const KTX2_HEIGHT: usize = 24;
const KTX2_LEVEL_BYTES: usize = 96;

#[derive(Clone, Copy)]
enum Format {
    Plain(ImageFormat),
    Ktx2,
}

impl Format {
    /// Returns the format of a file, if it is supported.
    fn of(bytes: &[u8]) -> Option<Self> {
        match image::guess_format(bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => Some(Self::Plain(format)),
            _ => bytes.starts_with(KTX2_MAGIC).then_some(Self::Ktx2),
        }
    }

    /// Returns the width and the height that the header declares.
    fn size(self, bytes: &[u8]) -> Result<(u32, u32), Invalid> {
        let word = |at: usize| bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes);
        let size = match self {
            Self::Plain(format) => ImageReader::with_format(Cursor::new(bytes), format).into_dimensions().ok(),
            Self::Ktx2 => word(KTX2_WIDTH).zip(word(KTX2_HEIGHT)),
        };
        let (width, height) = size.ok_or_else(|| damaged("its header can't be read"))?;
        if width.max(height) > MAX_IMAGE_SIDE {
            let help = format!("shrink it to at most {MAX_IMAGE_SIDE} pixels a side");
            return Err(Invalid::new("", format!("is too large at {width} by {height} pixels"), help));
        }
        Ok((width, height))
    }
}

/// Checks the total size that the images' headers declare, before any is decoded. Other errors in an image are reported
/// when it is used.
pub(super) fn check_texels(resources: &GltfResources<'_>) -> Result<(), Invalid> {
    let (fork, mut texels) = (resources.fork(), 0_u64);
    for (index, image) in resources.document.images.iter().enumerate() {
        let bytes = image_bytes(if image.buffer_view.is_some() { resources } else { &fork }, index).ok();
        let (width, height) = bytes.and_then(|bytes| Format::of(&bytes)?.size(&bytes).ok()).unwrap_or_default();
        texels += u64::from(width) * u64::from(height);
    }
    at_most("images", texels, MAX_MODEL_TEXELS, "pixels")
}

/// Checks that every image is there, and has a sound header.
pub(super) fn check_headers(resources: &GltfResources<'_>) -> Result<(), Invalid> {
    (0..resources.document.images.len()).try_for_each(|index| {
        let bytes = image_bytes(resources, index)?;
        let size = Format::of(&bytes).map(|format| format.size(&bytes)).transpose();
        size.map(drop).map_err(|error| of_image(resources, index, error))
    })
}

/// Decodes an image of at most `max_pixels`. Returns `None` if its format isn't supported.
pub(super) fn decode(
    resources: &GltfResources<'_>,
    index: usize,
    max_pixels: u64,
) -> Result<Option<RgbaImage>, Invalid> {
    let bytes = image_bytes(resources, index)?;
    let decoded = Format::of(&bytes).map(|format| match format {
        Format::Plain(format) => decode_image(&bytes, format, max_pixels).map(|image| image.into_rgba8()),
        Format::Ktx2 => decode_ktx2(&bytes, max_pixels),
    });
    decoded.transpose().map_err(|error| of_image(resources, index, error))
}

fn decode_ktx2(bytes: &[u8], max_pixels: u64) -> Result<RgbaImage, Invalid> {
    let (width, height) = Format::Ktx2.size(bytes)?;
    at_most("", u64::from(width) * u64::from(height), max_pixels, "pixels")?;
    // No block is smaller than 4 by 4 pixels, or takes more than 16 bytes.
    let most = u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4)) * 16;
    let declared = bytes.get(KTX2_LEVEL_BYTES..).and_then(<[u8]>::first_chunk).copied().map(u64::from_le_bytes);
    let unreadable = |why: String| {
        let problem = format!("is damaged, or is not one Basis Universal picture ({why})");
        Invalid::new("", problem, "encode it again as ETC1S or UASTC")
    };
    if most == 0 || declared.is_none_or(|declared| declared > most) {
        return Err(unreadable(format!("its length doesn't suit {width} by {height} pixels")));
    }
    let pixels = Transcoder::new(bytes).and_then(|file| file.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE));
    let pixels = pixels.map_err(|error| unreadable(format!("{error:?}")))?;
    RgbaImage::from_raw(width, height, pixels).ok_or_else(|| damaged("it has too few pixels"))
}

fn image_bytes<'a>(resources: &'a GltfResources<'_>, index: usize) -> Result<Cow<'a, [u8]>, Invalid> {
    let image = item(&resources.document.images, index, "images")?;
    match (&image.uri, image.buffer_view) {
        (_, Some(view)) => Ok(Cow::Borrowed(resources.view(view.value())?.0)),
        (Some(uri), None) => resources.fetch(uri).map(Cow::Owned),
        (None, None) => Err(malformed(format!("uses `images[{index}]`, which has no data"))),
    }
}

fn of_image(resources: &GltfResources<'_>, index: usize, error: Invalid) -> Invalid {
    let file = resources.document.images[index].uri.clone().filter(|uri| !uri.starts_with("data:"));
    let name = file.unwrap_or_else(|| format!("images[{index}]"));
    Invalid::new("", format!("uses `{name}`, which {}", error.problem), error.cure)
}

fn damaged(why: &str) -> Invalid {
    Invalid::new("", format!("is truncated or damaged ({why})"), "copy or export it again")
}
