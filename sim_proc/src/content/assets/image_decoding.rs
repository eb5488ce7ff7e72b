//! Decoding images without trusting their headers.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::content::Invalid;
use crate::limits::MAX_IMAGE_SIDE;

/// The most pixels that a file can hold per byte: deflate packs at most 1,032 bytes into one, and a pixel takes at
/// least a bit.
const MOST_PIXELS_IN_A_BYTE: u64 = 1_032 * 8;

/// Decodes an image of at most `max_pixels`. Its size is checked before any memory is allocated for it.
pub(in crate::content) fn decode_image(
    bytes: &[u8],
    format: ImageFormat,
    max_pixels: u64,
) -> Result<DynamicImage, Invalid> {
    let damaged = |why: &str| Invalid::new("", format!("is truncated or damaged ({why})"), "copy or export it again");
    let undecodable = |error: ImageError| damaged(error.to_string().trim());
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(undecodable)?;
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    if width.max(height) > MAX_IMAGE_SIDE || pixels > max_pixels {
        let help = format!("shrink it to at most {MAX_IMAGE_SIDE} pixels a side, and {max_pixels} in all");
        return Err(Invalid::new("", format!("is too large at {width} by {height} pixels"), help));
    }
    // WebP holds a plain colour of any size in a few bytes.
    if pixels == 0 || format != ImageFormat::WebP && pixels > bytes.len() as u64 * MOST_PIXELS_IN_A_BYTE {
        return Err(damaged(&format!("{} bytes can't hold {width} by {height} pixels", bytes.len())));
    }
    DynamicImage::from_decoder(decoder).map_err(undecodable)
}
