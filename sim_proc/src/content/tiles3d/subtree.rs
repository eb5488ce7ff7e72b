//! A subtree file, which says which tiles of an implicit tree exist.

use serde::Deserialize;

use super::folder::{malformed, take, take_words};
use crate::content::Invalid;

/// A bit for each of some tiles, level by level and in Morton order.
pub(super) enum Availability {
    All(bool),
    Bits(Vec<u8>),
}

pub(super) struct Subtree {
    pub tiles: Availability,
    /// For each of a tile's contents.
    pub contents: Vec<Availability>,
    /// For the level below its last.
    pub children: Availability,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SubtreeJson {
    #[serde(default)]
    buffers: Vec<BufferJson>,
    #[serde(default)]
    buffer_views: Vec<ViewJson>,
    tile_availability: AvailabilityJson,
    content_availability: Option<OneOrMany>,
    child_subtree_availability: AvailabilityJson,
}

#[derive(Deserialize)]
struct BufferJson {
    uri: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ViewJson {
    buffer: usize,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
}

#[derive(Clone, Copy, Deserialize)]
struct AvailabilityJson {
    #[serde(alias = "bufferView")]
    bitstream: Option<usize>,
    constant: Option<f64>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    Many(Vec<AvailabilityJson>),
    One(AvailabilityJson),
}

impl Availability {
    pub fn has(&self, index: u64) -> bool {
        match self {
            Self::All(all) => *all,
            Self::Bits(bytes) => bytes.get((index / 8) as usize).is_some_and(|byte| byte >> (index % 8) & 1 == 1),
        }
    }
}

impl Subtree {
    /// Parses either form, for a subtree that has room for so many `tiles` and `children`, and a tile for so many
    /// `contents`. `fetch` reads a buffer that is a file of its own.
    pub fn parse(
        mut bytes: &[u8],
        [tiles, children]: [u64; 2],
        contents: usize,
        fetch: impl Fn(&str) -> Result<Vec<u8>, Invalid>,
    ) -> Result<Self, Invalid> {
        let (text, binary) = if bytes.starts_with(b"subt") {
            let [_, _, json_low, json_high, binary_low, binary_high] = take_words(&mut bytes)?;
            (
                take(&mut bytes, json_high << 32 | json_low, "JSON")?,
                take(&mut bytes, binary_high << 32 | binary_low, "buffer")?,
            )
        } else {
            (bytes, &[][..])
        };
        let json: SubtreeJson =
            serde_json::from_slice(text).map_err(|error| malformed(format!("is not a subtree ({error})")))?;
        let read = |given: AvailabilityJson, bits: u64| {
            let Some(index) = given.bitstream else {
                return given
                    .constant
                    .map(|it| Availability::All(it != 0.0))
                    .ok_or_else(|| malformed("has an empty availability"));
            };
            let view = json.buffer_views.get(index).and_then(|view| Some((view, json.buffers.get(view.buffer)?)));
            let (view, buffer) = view.ok_or_else(|| malformed(format!("has no bitstream {index}")))?;
            let fetched = buffer.uri.as_deref().map(&fetch).transpose()?;
            let mut rest = fetched.as_deref().unwrap_or(binary);
            take(&mut rest, view.byte_offset, "buffer")?;
            Ok(Availability::Bits(
                take(&mut take(&mut rest, view.byte_length, "buffer")?, bits.div_ceil(8), "bitstream")?.to_vec(),
            ))
        };
        let given = match &json.content_availability {
            Some(OneOrMany::Many(all)) => all.as_slice(),
            Some(OneOrMany::One(only)) => std::slice::from_ref(only),
            None => &[],
        };
        Ok(Self {
            tiles: read(json.tile_availability, tiles)?,
            contents: given.iter().take(contents).map(|&it| read(it, tiles)).collect::<Result<_, _>>()?,
            children: read(json.child_subtree_availability, children)?,
        })
    }
}
