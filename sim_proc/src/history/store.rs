//! A save's immutable content, compressed, one file a blob.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind, Read};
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
        let most_packed = zstd::zstd_safe::compress_bound(self.max_bytes) as u64;
        if fs::metadata(&file).is_ok_and(|found| found.len() > most_packed) {
            return Err(SaveError::damaged(&file, format!("it holds over the limit of {} bytes", self.max_bytes)));
        }
        let packed = fs::read(&file).map_err(|error| match error.kind() {
            ErrorKind::NotFound => SaveError::damaged(&file, "it is missing"),
            _ => SaveError::io("read", &file)(error),
        })?;
        let bytes = unpack(&packed, self.max_bytes as u64).map_err(SaveError::io("unpack", &file))?;
        let mismatch = || SaveError::damaged(&file, "its content doesn't match its name");
        bytes.filter(|bytes| BlobId::of(bytes) == id).ok_or_else(mismatch)
    }

    /// Removes every blob that isn't `named`. Nothing may be put meanwhile.
    pub fn collect(&self, named: &HashSet<BlobId>) -> Result<(), SaveError> {
        let unnamed = self.take_stock()?.into_iter().filter(|id| !named.contains(id));
        unnamed.map(|id| self.file(id)).try_for_each(|file| folder::remove(&file))
    }

    /// Clears what a killed writer left. Nothing may be put meanwhile.
    pub fn sweep(&self) -> Result<(), SaveError> {
        folder::sweep(&self.folder)
    }

    /// Names the blobs that there are.
    pub fn take_stock(&self) -> Result<Vec<BlobId>, SaveError> {
        let id_of = |file: &Path| file.file_name()?.to_str()?.strip_suffix(".zst")?.parse::<BlobId>().ok();
        Ok(folder::list(&self.folder)?.iter().filter_map(|file| id_of(file)).collect())
    }

    pub fn file(&self, id: BlobId) -> PathBuf {
        self.folder.join(format!("{id}.zst"))
    }
}

/// What a zstd frame holds, unless it is damaged or that is over `limit` bytes. Running out of memory is
/// an error, since it says nothing against the frame.
pub fn unpack(packed: &[u8], limit: u64) -> io::Result<Option<Vec<u8>>> {
    if matches!(zstd::zstd_safe::get_frame_content_size(packed), Ok(Some(claimed)) if claimed > limit) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    match zstd::Decoder::with_buffer(packed)?.take(limit + 1).read_to_end(&mut bytes) {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(error),
        read => Ok(read.is_ok_and(|read| read as u64 <= limit).then_some(bytes)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unpacking_stops_at_the_limit_whether_or_not_a_frame_says_its_size() {
        let zeroes = [0; 5000];
        for packed in [zstd::bulk::compress(&zeroes, 1), zstd::encode_all(&zeroes[..], 1)].map(Result::unwrap) {
            assert_eq!([5000, 4999].map(|limit| unpack(&packed, limit).unwrap()), [Some(zeroes.into()), None]);
        }
    }
}
