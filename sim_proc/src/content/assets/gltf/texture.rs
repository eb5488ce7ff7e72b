//! Decoding a glTF document's images into textures.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;

use farfield_shm::wire::BlobId;
use image::{ImageFormat, ImageReader, RgbaImage};

use super::document::{item, malformed};
use super::resources::GltfResources;
use crate::content::Invalid;
use crate::content::assets::blob_library::Library;
use crate::content::assets::image_decoding::decode_image;
use crate::content::assets::mipmaps::{TextureKind, store_with_mipmaps};
use crate::content::error::at_most;
use crate::limits::{MAX_IMAGE_SIDE, MAX_MODEL_TEXELS};

/// Checks the total size that the images' headers declare, before any is decoded. Other errors in an image are reported
/// when it is used.
pub(super) fn check_texels(resources: &GltfResources<'_>) -> Result<(), Invalid> {
    let (fork, mut texels) = (resources.fork(), 0_u64);
    for image in &resources.document.images {
        let bytes = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => resources.view(view.value()).ok().map(|view| Cow::Borrowed(view.0)),
            (uri, None) => uri.as_ref().and_then(|uri| fork.fetch(uri).ok()).map(Cow::Owned),
        };
        let reader = bytes.and_then(|bytes| ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok());
        let size = reader.and_then(|reader| reader.into_dimensions().ok());
        let (width, height) = size.filter(|size| size.0.max(size.1) <= MAX_IMAGE_SIDE).unwrap_or_default();
        texels += u64::from(width) * u64::from(height);
    }
    at_most("images", texels, MAX_MODEL_TEXELS, "pixels")
}

/// Stores each image when it is first used.
pub(super) struct TextureImporter<'a> {
    resources: &'a GltfResources<'a>,
    library: &'a Library,
    stored: HashMap<(usize, TextureKind), Option<BlobId>>,
    texels_left: u64,
}

impl<'a> TextureImporter<'a> {
    pub fn new(resources: &'a GltfResources<'a>, library: &'a Library) -> Self {
        Self { resources, library, stored: HashMap::new(), texels_left: MAX_MODEL_TEXELS }
    }

    /// Returns the blob of an image, or `None` if its format isn't supported.
    pub fn store(&mut self, index: usize, kind: TextureKind) -> Result<Option<BlobId>, Invalid> {
        if let Some(&stored) = self.stored.get(&(index, kind)) {
            return Ok(stored);
        }
        let blob = self.decode(index)?.map(|image| store_with_mipmaps(image, kind, self.library));
        Ok(*self.stored.entry((index, kind)).or_insert(blob))
    }

    fn decode(&mut self, index: usize) -> Result<Option<RgbaImage>, Invalid> {
        let image = item(&self.resources.document.images, index, "images")?;
        let bytes = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => Cow::Borrowed(self.resources.view(view.value())?.0),
            (Some(uri), None) => Cow::Owned(self.resources.fetch(uri)?),
            (None, None) => return Err(malformed(format!("uses `images[{index}]`, which has no data"))),
        };
        let format = match image::guess_format(&bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
            _ => return Ok(None),
        };
        let decoded = decode_image(&bytes, format, self.texels_left).map_err(|error| {
            let file = image.uri.clone().filter(|uri| !uri.starts_with("data:"));
            let name = file.unwrap_or_else(|| format!("images[{index}]"));
            Invalid::new("", format!("uses `{name}`, which {}", error.problem), error.cure)
        })?;
        self.texels_left -= u64::from(decoded.width()) * u64::from(decoded.height());
        Ok(Some(decoded.into_rgba8()))
    }
}
