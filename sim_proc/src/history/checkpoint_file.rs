//! Reads and writes checkpoint files: a line of JSON, a line with that line's hash, then two compressed layers.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use farfield_shm::wire::BlobId;

use super::blob_directory::decompress;
use super::format::{Checkpoint, CheckpointHeader, LayerInfo, TickId};
use super::{SaveError, save_folder};
use crate::limits::{MAX_LAYER_BYTES, MAX_SAVED_COUNT};

/// The fastest zstd level, since writing a checkpoint competes with the ticks for a core.
const COMPRESSION: i32 = 1;

/// A world's serialised state, in the two layers that a checkpoint holds.
pub struct CheckpointLayers {
    /// The portable description of the world, which every later release reads.
    pub portable: Vec<u8>,
    /// The solver's internal state, or `None` if that is damaged.
    pub exact: Option<Vec<u8>>,
}

impl Checkpoint {
    pub const EXTENSION: &str = "checkpoint";

    pub fn file(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{:012}.{}", self.entry, Self::EXTENSION))
    }

    pub fn write(&self, folder: &Path, portable: &[u8], exact: &[u8]) -> Result<(), SaveError> {
        let file = self.file(folder);
        check_layer_size(portable.len().max(exact.len()) as u64)?;
        let compress = |layer| zstd::bulk::compress(layer, COMPRESSION).map_err(SaveError::io("compress", &file));
        let (portable, exact) = (compress(portable)?, compress(exact)?);
        let info = |compressed: &[u8]| LayerInfo { bytes: compressed.len() as u64, hash: BlobId::of(compressed) };
        let header = CheckpointHeader { checkpoint: self.clone(), portable: info(&portable), exact: info(&exact) };
        let header = serde_json::to_vec(&header).expect("a header is plain data");
        let hash_line = format!("\n{}\n", BlobId::of(&header));
        save_folder::write_atomically(&file, &[&header, hash_line.as_bytes(), &portable, &exact])
    }

    /// Reads and validates a file's header, without its layers.
    pub fn read_header(file: &Path) -> Result<Self, SaveError> {
        let checkpoint = open(file)?.0.checkpoint;
        let Self { entry, tick_id: TickId { timeline, tick }, .. } = checkpoint;
        if entry.max(timeline).max(tick) > MAX_SAVED_COUNT {
            return Err(SaveError::damaged(file, "its header has a count that no world reaches"));
        } else if file.file_name() != Some(checkpoint.file(Path::new("")).as_os_str()) {
            return Err(SaveError::damaged(file, format!("it is the checkpoint of entry {entry}, under another name")));
        }
        Ok(checkpoint)
    }

    pub fn read(&self, folder: &Path) -> Result<CheckpointLayers, SaveError> {
        let file = self.file(folder);
        let (header, mut rest) = open(&file)?;
        let mut layer = |info: LayerInfo| {
            let mut compressed = Vec::new();
            rest.by_ref().take(info.bytes).read_to_end(&mut compressed).map_err(SaveError::io("read", &file))?;
            if BlobId::of(&compressed) != info.hash {
                return Ok(None);
            }
            decompress(&compressed, MAX_LAYER_BYTES).map_err(SaveError::io("unpack", &file))
        };
        let portable =
            layer(header.portable)?.ok_or_else(|| SaveError::damaged(&file, "its world fails its checksum"))?;
        Ok(CheckpointLayers { portable, exact: layer(header.exact)? })
    }
}

fn check_layer_size(bytes: u64) -> Result<(), SaveError> {
    let limit = MAX_LAYER_BYTES >> 30;
    let refusal = || SaveError::Encoding(format!("the live world takes over {limit} GiB; shorten its `live_radius`"));
    (bytes <= MAX_LAYER_BYTES).then_some(()).ok_or_else(refusal)
}

fn open(file: &Path) -> Result<(CheckpointHeader, impl Read + use<>), SaveError> {
    let mut reader = BufReader::new(File::open(file).map_err(SaveError::io("open", file))?);
    let mut line = || {
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line).map_err(SaveError::io("read", file))?;
        line.pop();
        Ok(line)
    };
    let (header, hash_line) = (line()?, line()?);
    if BlobId::of(&header).to_string().as_bytes() != hash_line {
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
