//! Storing a glTF document's images as textures, as they are or combined.

use std::collections::HashMap;

use farfield_shm::wire::{BlobId, TextureUse};
use glam::Vec4;
use image::{Rgba, RgbaImage};

use super::images::decode;
use super::resources::GltfResources;
use crate::content::Invalid;
use crate::content::assets::blob_library::Library;
use crate::content::assets::mipmaps::{TextureKind, store_with_mipmaps};
use crate::content::math::{LINEAR_FROM_SRGB, SRGB_FROM_LINEAR, quantize};
use crate::limits::MAX_MODEL_TEXELS;

/// An image as a material uses it.
#[derive(Clone, Copy)]
pub(super) struct Map {
    pub image: usize,
    pub kind: TextureKind,
    /// How it is sampled. The texture is not filled in.
    pub sampling: TextureUse,
}

impl Map {
    /// Returns whether both maps put each point of a surface at the same point of their images.
    pub fn lines_up_with(&self, other: &Self) -> bool {
        let (a, b) = (self.sampling, other.sampling);
        (a.uv_set, a.uv_transform) == (b.uv_set, b.uv_transform)
    }
}

/// The name of a way to combine maps, and the factors that it uses.
pub(super) type Recipe<'a> = (&'static str, &'a [f32]);

/// A recipe, with each map's image and whether it lines up with the first.
type BakeKey = (&'static str, Vec<u32>, Vec<Option<(usize, bool)>>, TextureKind);

/// Stores each texture when it is first used.
pub(super) struct TextureImporter<'a> {
    resources: &'a GltfResources<'a>,
    library: &'a Library,
    stored: HashMap<(usize, TextureKind), Option<BlobId>>,
    baked: HashMap<BakeKey, Option<BlobId>>,
    texels_left: u64,
}

/// One input of a combined texture.
enum Source {
    Constant(Vec4),
    Image(RgbaImage, TextureKind),
}

impl<'a> TextureImporter<'a> {
    pub fn new(resources: &'a GltfResources<'a>, library: &'a Library) -> Self {
        Self { resources, library, stored: HashMap::new(), baked: HashMap::new(), texels_left: MAX_MODEL_TEXELS }
    }

    /// Stores a map's image. Returns `None` if its format isn't supported.
    pub fn store(&mut self, Map { image, kind, sampling }: Map) -> Result<Option<TextureUse>, Invalid> {
        let blob = match self.stored.get(&(image, kind)) {
            Some(&stored) => stored,
            None => {
                let blob = decode(self.resources, image, self.texels_left)?.map(|image| self.add(image, kind));
                *self.stored.entry((image, kind)).or_insert(blob)
            }
        };
        Ok(blob.map(|texture| TextureUse { texture, ..sampling }))
    }

    /// Stores the texture whose texels `combine` makes from the linear texels of several maps. It is laid out as the
    /// first of them. A missing map is white, and one that doesn't line up counts as its mean. Returns `None` if no map
    /// can be read.
    pub fn bake<const N: usize>(
        &mut self,
        (name, factors): Recipe<'_>,
        maps: [Option<Map>; N],
        kind: TextureKind,
        combine: impl Fn([Vec4; N]) -> Vec4,
    ) -> Result<Option<TextureUse>, Invalid> {
        let Some(first) = maps.iter().flatten().next() else { return Ok(None) };
        let inputs = maps.iter().map(|map| map.map(|map| (map.image, map.lines_up_with(first))));
        let key = (name, factors.iter().map(|factor| factor.to_bits()).collect(), inputs.collect(), kind);
        if !self.baked.contains_key(&key) {
            let mut sources = [const { Source::Constant(Vec4::ONE) }; N];
            for (source, map) in sources.iter_mut().zip(&maps).filter_map(|(source, map)| Some((source, (*map)?))) {
                match decode(self.resources, map.image, self.texels_left)? {
                    Some(image) if map.lines_up_with(first) => *source = Source::Image(image, map.kind),
                    Some(image) => *source = Source::Constant(mean(&image, map.kind)),
                    None => {}
                }
            }
            let size = sources.iter().filter_map(Source::size).max_by_key(|&(width, height)| width * height);
            let blob = size.map(|size| {
                let texel = |x, y| encode(combine(sources.each_ref().map(|source| source.at((x, y), size))), kind);
                self.add(RgbaImage::from_fn(size.0, size.1, texel), kind)
            });
            self.baked.insert(key.clone(), blob);
        }
        Ok(self.baked[&key].map(|texture| TextureUse { texture, ..first.sampling }))
    }

    fn add(&mut self, image: RgbaImage, kind: TextureKind) -> BlobId {
        self.texels_left -= u64::from(image.width()) * u64::from(image.height());
        store_with_mipmaps(image, kind, self.library)
    }
}

impl Source {
    fn size(&self) -> Option<(u32, u32)> {
        if let Self::Image(image, _) = self { Some(image.dimensions()) } else { None }
    }

    /// Returns the nearest texel to one of an image of another size.
    fn at(&self, (x, y): (u32, u32), (width, height): (u32, u32)) -> Vec4 {
        match self {
            Self::Constant(value) => *value,
            Self::Image(image, kind) => linear(image[(x * image.width() / width, y * image.height() / height)], *kind),
        }
    }
}

fn mean(image: &RgbaImage, kind: TextureKind) -> Vec4 {
    let sum: glam::DVec4 = image.pixels().map(|&texel| linear(texel, kind).as_dvec4()).sum();
    (sum / image.pixels().len() as f64).as_vec4()
}

fn linear(Rgba(bytes): Rgba<u8>, kind: TextureKind) -> Vec4 {
    let plain = Vec4::from_array(bytes.map(f32::from)) / 255.0;
    if kind == TextureKind::Data {
        return plain;
    }
    (Vec4::from_array(bytes.map(|byte| f32::from(LINEAR_FROM_SRGB[usize::from(byte)]))) / 65_535.0).with_w(plain.w)
}

fn encode(texel: Vec4, kind: TextureKind) -> Rgba<u8> {
    Rgba(std::array::from_fn(|lane| match texel[lane] {
        value if kind == TextureKind::Data || lane == 3 => (value * 255.0 + 0.5) as u8,
        value => SRGB_FROM_LINEAR[usize::from(quantize(value))],
    }))
}
