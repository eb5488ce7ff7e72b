//! A save's immutable content, compressed, one file a blob.

use std::collections::HashSet;
use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use farfield_shm::wire::BlobId;

use super::{SaveError, folder};
use crate::content::Library;

/// Blobs by the hash of their uncompressed bytes.
#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
    /// No blob is larger, so unpacking a damaged one stops there.
    max_bytes: usize,
}

impl Store {
    pub fn new(folder: PathBuf, max_bytes: usize) -> Self {
        Self { folder, max_bytes }
    }

    /// Stores `roots` and all that they name, and returns the names of all of those.
    pub fn put(&self, library: &Library, roots: impl IntoIterator<Item = BlobId>) -> Result<Vec<BlobId>, SaveError> {
        library.closure(roots).iter().map(|(id, bytes)| self.write(*id, bytes)).collect()
    }

    pub fn write(&self, id: BlobId, bytes: &[u8]) -> Result<BlobId, SaveError> {
        let file = self.file(id);
        if !file.exists() {
            let packed = zstd::bulk::compress(bytes, 3).map_err(SaveError::io("compress", &file))?;
            folder::write_atomically(&file, &[&packed])?;
        }
        Ok(id)
    }

    /// Reads into `library` those of `blobs` that it lacks.
    pub fn load(&self, blobs: &[BlobId], library: &Library) -> Result<(), SaveError> {
        for &id in blobs.iter().filter(|&&id| !library.contains(id)) {
            library.add(&self.get(id)?);
        }
        Ok(())
    }

    pub fn get(&self, id: BlobId) -> Result<Vec<u8>, SaveError> {
        let file = self.file(id);
        let packed = fs::read(&file).map_err(|error| match error.kind() {
            ErrorKind::NotFound => SaveError::damaged(&file, "it is missing"),
            _ => SaveError::io("read", &file)(error),
        })?;
        let mut bytes = Vec::new();
        let unpacked = zstd::Decoder::with_buffer(&packed[..])
            .and_then(|decoder| decoder.take(self.max_bytes as u64).read_to_end(&mut bytes));
        if unpacked.is_err() || BlobId::of(&bytes) != id {
            return Err(SaveError::damaged(&file, "its content doesn't match its name"));
        }
        Ok(bytes)
    }

    /// Removes every blob that isn't `named`. Nothing may be put meanwhile.
    pub fn collect(&self, named: &HashSet<BlobId>) -> Result<(), SaveError> {
        let unnamed = self.take_stock()?.into_iter().filter(|id| !named.contains(id));
        unnamed.map(|id| self.file(id)).try_for_each(|file| folder::remove(&file))
    }

    /// Clears what a killed writer left, and names the blobs that there are. Nothing may be put meanwhile.
    pub fn take_stock(&self) -> Result<Vec<BlobId>, SaveError> {
        folder::sweep(&self.folder)?;
        let id_of = |file: &Path| file.file_name()?.to_str()?.strip_suffix(".zst")?.parse::<BlobId>().ok();
        Ok(folder::list(&self.folder)?.iter().filter_map(|file| id_of(file)).collect())
    }

    pub fn file(&self, id: BlobId) -> PathBuf {
        self.folder.join(format!("{id}.zst"))
    }
}
