//! The checkpoint file: a line of JSON, a line with that line's hash, then two compressed layers.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use farfield_shm::wire::BlobId;
use serde::{Deserialize, Serialize};

use super::run::Seats;
use super::store::unpack;
use super::{Moment, Origin, SaveError, folder};
use crate::limits::{MAX_LAYER_BYTES, MAX_SAVED_COUNT};

/// The fastest level: a checkpoint's cost competes with the ticks for a core.
const COMPRESSION: i32 = 1;

/// What a checkpoint says of itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// It holds all entries of the journal up to this number.
    pub entry: u64,
    #[serde(flatten)]
    pub moment: Moment,
    /// Why it doesn't follow from the history before it. Such a checkpoint begins a stretch and is
    /// pinned. It takes an entry's number for itself, which leaves a gap in the journal.
    pub begins: Option<String>,
    pub origin: Origin,
    pub seats: Seats,
    /// The content that it needs from the store.
    pub blobs: Vec<BlobId>,
    /// The pages of its index of frozen cells.
    pub pages: Vec<BlobId>,
}

/// The state of a world.
pub struct Layers {
    /// Farfield's own description, which every later release reads.
    pub portable: Vec<u8>,
    /// The physics engine's own state, or nothing if that is damaged.
    pub exact: Option<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    checkpoint: Checkpoint,
    portable: Extent,
    exact: Extent,
}

/// A layer as it lies in the file.
#[derive(Serialize, Deserialize)]
struct Extent {
    bytes: u64,
    hash: BlobId,
}

impl Checkpoint {
    pub const EXTENSION: &str = "checkpoint";

    pub fn file(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{:012}.{}", self.entry, Self::EXTENSION))
    }

    pub fn write(&self, folder: &Path, portable: &[u8], exact: &[u8]) -> Result<(), SaveError> {
        let file = self.file(folder);
        check_layer_size(portable.len().max(exact.len()) as u64)?;
        let pack = |layer| zstd::bulk::compress(layer, COMPRESSION).map_err(SaveError::io("compress", &file));
        let (portable, exact) = (pack(portable)?, pack(exact)?);
        let extent = |packed: &[u8]| Extent { bytes: packed.len() as u64, hash: BlobId::of(packed) };
        let header = Header { checkpoint: self.clone(), portable: extent(&portable), exact: extent(&exact) };
        let header = serde_json::to_vec(&header).expect("a header is plain data");
        let seal = format!("\n{}\n", BlobId::of(&header));
        folder::write_atomically(&file, &[&header, seal.as_bytes(), &portable, &exact])
    }

    /// Reads a file's header alone.
    pub fn describe(file: &Path) -> Result<Self, SaveError> {
        let checkpoint = open(file)?.0.checkpoint;
        let Self { entry, moment: Moment { timeline, tick }, .. } = checkpoint;
        if entry.max(timeline).max(tick) > MAX_SAVED_COUNT {
            return Err(SaveError::damaged(file, "its header has a count that no world reaches"));
        } else if file.file_name() != Some(checkpoint.file(Path::new("")).as_os_str()) {
            return Err(SaveError::damaged(file, format!("it is the checkpoint of entry {entry}, under another name")));
        }
        Ok(checkpoint)
    }

    pub fn read(&self, folder: &Path) -> Result<Layers, SaveError> {
        let file = self.file(folder);
        let (header, mut rest) = open(&file)?;
        let mut layer = |extent: Extent| {
            let mut packed = Vec::new();
            rest.by_ref().take(extent.bytes).read_to_end(&mut packed).map_err(SaveError::io("read", &file))?;
            if BlobId::of(&packed) != extent.hash {
                return Ok(None);
            }
            unpack(&packed, MAX_LAYER_BYTES).map_err(SaveError::io("unpack", &file))
        };
        let portable =
            layer(header.portable)?.ok_or_else(|| SaveError::damaged(&file, "its world fails its checksum"))?;
        Ok(Layers { portable, exact: layer(header.exact)? })
    }
}

fn check_layer_size(bytes: u64) -> Result<(), SaveError> {
    let limit = MAX_LAYER_BYTES >> 30;
    let refusal = || SaveError::Encoding(format!("the live world takes over {limit} GiB; shorten its `live_radius`"));
    (bytes <= MAX_LAYER_BYTES).then_some(()).ok_or_else(refusal)
}

fn open(file: &Path) -> Result<(Header, impl Read + use<>), SaveError> {
    let mut reader = BufReader::new(File::open(file).map_err(SaveError::io("open", file))?);
    let mut line = || {
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line).map_err(SaveError::io("read", file))?;
        line.pop();
        Ok(line)
    };
    let (header, seal) = (line()?, line()?);
    if BlobId::of(&header).to_string().as_bytes() != seal {
        return Err(SaveError::damaged(file, "its header fails its checksum"));
    }
    Ok((serde_json::from_slice(&header).map_err(|error| SaveError::damaged(file, error))?, reader))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_too_large_to_be_read_back_is_not_written() {
        check_layer_size(MAX_LAYER_BYTES).unwrap();
        assert!(check_layer_size(MAX_LAYER_BYTES + 1).unwrap_err().to_string().contains("over 16 GiB"));
    }
}
