//! Heights and colours from ordinary pictures.

use glam::{UVec2, Vec4};
use image::{DynamicImage, GenericImageView, ImageFormat};

use super::raster::{Raster, height_pixel};
use crate::content::Invalid;
use crate::content::assets::decode_image;
use crate::limits::MAX_HEIGHT_MAP_PIXELS;

/// The levels out of 255 by which the channels of a grey pixel may differ, as dithering and colour profiles make them.
const GREY_TOLERANCE: u16 = 2;

/// A way of packing a height into the three channels of a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::content) enum HeightEncoding {
    Terrarium,
    Mapbox,
}

impl HeightEncoding {
    fn metres(self, [red, green, blue]: [u8; 3]) -> f64 {
        let packed = f64::from(u32::from_be_bytes([0, red, green, blue]));
        match self {
            Self::Terrarium => packed / 256.0 - 32_768.0,
            Self::Mapbox => packed / 10.0 - 10_000.0,
        }
    }
}

/// Reads a grey picture's own values, or the heights that are packed in a colour one.
pub(super) fn heights(bytes: &[u8], encoding: Option<HeightEncoding>) -> Result<Raster, Invalid> {
    let Ok(format @ (ImageFormat::Png | ImageFormat::WebP)) = image::guess_format(bytes) else {
        let help = "save it as a 16-bit greyscale PNG, or as one of the others";
        return Err(Invalid::new("", "is not a PNG, WebP, GeoTIFF, .hgt or .r16 file", help));
    };
    let image = decode_image(bytes, format, MAX_HEIGHT_MAP_PIXELS)?;
    let size = UVec2::from(image.dimensions());
    let Some(encoding) = encoding else {
        let values = grey_values(image)?;
        return Ok(Raster::from_fn(size, move |index| height_pixel(values[index].into())));
    };
    if !image.color().has_color() {
        return Err(Invalid::new("", "is grey, so no heights are packed in its colours", "leave out `encoding`"));
    }
    let pixels = image.into_rgba8();
    Ok(Raster::from_fn(size, move |index| match pixels.as_chunks::<4>().0[index] {
        [.., 0] => Vec4::ZERO,
        [red, green, blue, _] => height_pixel(encoding.metres([red, green, blue]) as f32),
    }))
}

/// Returns each pixel's grey value: up to 65,535 at 16 bits, and up to 255 at 8.
fn grey_values(image: DynamicImage) -> Result<Vec<u16>, Invalid> {
    let (channels, columns) = (image.color(), image.width() as usize);
    let full = if channels.bytes_per_pixel() == channels.channel_count() { 255 } else { 65_535 };
    let samples: Vec<u16> = match full {
        255 => image.into_bytes().into_iter().map(u16::from).collect(),
        _ => bytemuck::pod_collect_to_vec(image.as_bytes()),
    };
    if channels.channel_count() == 1 {
        return Ok(samples);
    }
    let grey = |(index, pixel): (usize, &[u16])| {
        let refusal = |fault: &str, help: &str| {
            let problem =
                format!("is {fault} at column {}, row {}, which says no height", index % columns, index / columns);
            Err(Invalid::new("", problem, format!("{help}save it as a 16-bit greyscale PNG")))
        };
        let mut levels = if channels.has_color() { [pixel[0], pixel[1], pixel[2]] } else { [pixel[0]; 3] };
        levels.sort_unstable();
        if levels[2] - levels[0] > GREY_TOLERANCE * (full / 255) {
            refusal(
                "coloured",
                "if heights are packed in its colours, set `encoding` to \"terrarium\" or \"mapbox\"; or else ",
            )
        } else if channels.has_alpha() && pixel[pixel.len() - 1] != full {
            refusal("transparent", "")
        } else {
            Ok(levels[1])
        }
    };
    samples.chunks_exact(channels.channel_count().into()).enumerate().map(grey).collect()
}

pub(super) fn colors(bytes: &[u8]) -> Result<Raster, Invalid> {
    let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) = image::guess_format(bytes) else {
        return Err(Invalid::new("", "is not a GeoTIFF, PNG, JPEG or WebP file", "convert it to one of those"));
    };
    let pixels = decode_image(bytes, format, MAX_HEIGHT_MAP_PIXELS)?.into_rgba8();
    Ok(Raster::from_fn(pixels.dimensions().into(), move |index| {
        let rgba: [u8; 4] = pixels.as_chunks().0[index];
        Vec4::from(rgba.map(f32::from)) / Vec4::new(1.0, 1.0, 1.0, 255.0)
    }))
}
