//! [`Picture`], an image in main memory, and its [`Size`].

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use image::ImageEncoder;
use image::codecs::png::PngEncoder;

use crate::error::RenderError;
use crate::gpu::{Gpu, Readback};
use crate::limits::MAX_PICTURE_SIDE;
use crate::renderer::{FrameStats, Renderer};

/// A picture's width and height in pixels. As text it is `1280x720`, which is the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub(crate) [u32; 2]);

impl Size {
    /// Returns the size, if both sides are from 1 to 8,192.
    pub fn new(width: u32, height: u32) -> Option<Self> {
        [width, height].iter().all(|side| (1..=MAX_PICTURE_SIDE).contains(side)).then_some(Self([width, height]))
    }

    /// Returns the width in pixels.
    pub fn width(self) -> u32 {
        self.0[0]
    }

    /// Returns the height in pixels.
    pub fn height(self) -> u32 {
        self.0[1]
    }
}

impl Default for Size {
    fn default() -> Self {
        Self([1280, 720])
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width(), self.height())
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let size = text
            .split_once(['x', 'X'])
            .and_then(|(width, height)| Self::new(width.parse().ok()?, height.parse().ok()?));
        size.ok_or_else(|| format!("write WIDTHxHEIGHT, such as 1280x720, with each from 1 to {MAX_PICTURE_SIDE}"))
    }
}

/// An image of one frame, without the HUD.
#[derive(Clone)]
#[non_exhaustive]
#[doc(alias = "Image")]
pub struct Picture {
    /// The width and height.
    pub size: Size,
    /// Three bytes a pixel, in rows from the top.
    pub rgb: Vec<u8>,
    /// The statistics of the frame.
    pub stats: FrameStats,
}

impl Picture {
    /// Reads back what the renderer last drew, at `size`.
    pub(crate) fn read_back(
        gpu: &Gpu,
        renderer: &mut Renderer,
        size: Size,
        stats: FrameStats,
    ) -> Result<Self, RenderError> {
        let readback = Readback::new(gpu, size.0, renderer.format);
        renderer.resolve_and_submit(&readback.view);
        Ok(Self { size, rgb: readback.read_rgb(gpu)?, stats })
    }

    /// Writes the image as a PNG file.
    pub fn save(&self, path: &Path) -> Result<(), RenderError> {
        let mut png = Vec::new();
        PngEncoder::new(&mut png)
            .write_image(&self.rgb, self.size.width(), self.size.height(), image::ExtendedColorType::Rgb8)
            .map_err(std::io::Error::other)
            .and_then(|()| std::fs::write(path, png))
            .map_err(|source| RenderError::Output { path: path.into(), source })
    }
}
