//! The texture blob. It holds uncompressed RGBA with mipmaps, so a renderer needs no image decoder.

use bytemuck::{Pod, Zeroable};

use super::container::ensure;
use super::layout::{open_enum, record};
use super::{Container, ContainerKind, FormatError, Record, Records};
use crate::limits::MAX_TEXTURE_SIDE;

open_enum! {
    /// The colour space of a texture's R, G and B. Alpha is always linear.
    #[doc(alias = "ColorSpace")]
    Encoding(u32) {
        /// Data, such as normals.
        LINEAR = 0,
        /// Colour, on the sRGB curve.
        SRGB = 1,
    }
}

record! {
    /// The header record of a texture.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(C)]
    pub struct TextureInfo {
        /// The width of the largest mipmap, in texels.
        pub width: u32,
        /// The height of the largest mipmap, in texels.
        pub height: u32,
        /// The number of mipmaps. Each is half the size of the one before, rounded down but never to 0.
        pub mip_count: u32,
        /// The colour space.
        pub encoding: Encoding,
    }
}

record! {
    /// One texel: R, G, B and A.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Texel(pub [u8; 4]);
}

/// A validated texture.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Texture<'a> {
    /// The header record.
    pub info: TextureInfo,
    /// Every mipmap from the largest down, each in rows from the top.
    pub texels: Records<'a, Texel>,
}

impl<'a> Texture<'a> {
    /// Validates a texture blob.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let container = Container::parse_as(bytes, ContainerKind::TEXTURE)?;
        let texture = Self { info: container.required()?, texels: container.records()? };
        let TextureInfo { width, height, mip_count, .. } = texture.info;
        let sides = 1..=MAX_TEXTURE_SIDE;
        ensure(sides.contains(&width) && sides.contains(&height), TextureInfo::NAME, "its size is out of range")?;
        let max_mips = width.max(height).ilog2() + 1;
        ensure((1..=max_mips).contains(&mip_count), TextureInfo::NAME, "its count of mipmaps is out of range")?;
        let complete = texture.mips().all(|(width, height, texels)| texels.len() == (width * height) as usize);
        ensure(complete, Texel::NAME, "there are too few")?;
        Ok(texture)
    }

    /// Iterates over the width, height and texels of each mipmap.
    pub fn mips(&self) -> impl Iterator<Item = (u32, u32, Records<'a, Texel>)> + use<'a> {
        let Self { info, texels } = *self;
        (0..info.mip_count).scan(0, move |first, mip| {
            let (width, height) = ((info.width >> mip).max(1), (info.height >> mip).max(1));
            let texels = texels.range(*first, width * height);
            *first += width * height;
            Some((width, height, texels))
        })
    }
}
