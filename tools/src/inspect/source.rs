//! Fetches the bytes of a packet or blob.

use std::fs;
use std::path::Path;

use farfield_shm::endpoint::ControlError;
use farfield_shm::limits::MAX_PACKET_BYTES;
use farfield_shm::wire::{BlobId, Packet};
use farfield_shm::{Link, Manifest, Reader, WorldName};

use super::state::TIMEOUT;
use crate::failure::Failure;

/// Returns the newest packet.
pub fn packet(name: &WorldName) -> Result<Vec<u8>, Failure> {
    Manifest::read(name)?;
    let mut reader = Reader::new(name);
    if !matches!(reader.link(), Link::Incompatible { .. }) {
        reader.wait(TIMEOUT);
    }
    match (reader.packet_bytes(), reader.link()) {
        (Some(bytes), _) => Ok(bytes.to_vec()),
        (None, Link::Incompatible { message }) => Err(Failure::BadInput(message.clone())),
        (None, _) => Err(ControlError::TimedOut(TIMEOUT).into()),
    }
}

/// Returns the one blob whose id starts with `prefix`, or the root node for `root`. The bytes aren't validated, so that
/// a damaged blob can be inspected.
pub fn blob(name: &WorldName, prefix: &str) -> Result<Vec<u8>, Failure> {
    let folder = name.folder().join(Manifest::read(name)?.blobs.address);
    let prefix = if prefix == "root" { root(name)?.to_string() } else { prefix.to_ascii_lowercase() };
    let names =
        fs::read_dir(&folder).into_iter().flatten().flatten().filter_map(|it| it.file_name().into_string().ok());
    let found: Vec<BlobId> =
        names.filter(|name| name.starts_with(&prefix)).filter_map(|name| name.parse().ok()).collect();
    let problem = match found[..] {
        [id] => {
            let bytes = file(&folder.join(id.to_string()))?;
            if BlobId::of(&bytes) != id {
                eprintln!("warning: the bytes of blob {id:.12} don't have that hash, so readers refuse it");
            }
            return Ok(bytes);
        }
        [] => format!(
            "no blob's name starts with \"{prefix:.64}\"; `farfield inspect --packet` shows some that are in use"
        ),
        _ => format!("the names of {} blobs start with \"{prefix}\"; give more digits", found.len()),
    };
    Err(Failure::BadInput(problem))
}

fn root(name: &WorldName) -> Result<BlobId, Failure> {
    let root = Packet::parse(&packet(name)?).ok().and_then(|packet| packet.info.root.some());
    root.ok_or_else(|| Failure::BadInput("the newest packet has no still content, and so no root".into()))
}

pub fn file(path: &Path) -> Result<Vec<u8>, Failure> {
    let bad_input =
        |problem: &dyn std::fmt::Display| Failure::BadInput(format!("can't read {}: {problem}", path.display()));
    match fs::metadata(path).map_err(|error| bad_input(&error))? {
        found if !found.is_file() => Err(bad_input(&"it is not a file")),
        found if found.len() > MAX_PACKET_BYTES as u64 => Err(bad_input(&"it is larger than any packet or blob")),
        _ => fs::read(path).map_err(|error| bad_input(&error)),
    }
}
