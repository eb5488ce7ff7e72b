//! A directory of compressed, immutable blobs, with one file for each.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use farfield_shm::wire::BlobId;

use super::{SaveError, save_folder};
use crate::content::Library;

/// Stores blobs under the hash of their uncompressed bytes.
#[derive(Debug)]
pub struct BlobDirectory {
    folder: PathBuf,
    /// The size of the largest valid blob. Decompressing a damaged one stops there.
    max_bytes: usize,
}

impl BlobDirectory {
    pub fn new(folder: PathBuf, max_bytes: usize) -> Self {
        Self { folder, max_bytes }
    }

    /// Stores `roots` and every blob that they refer to, and returns the ids of all of those.
    pub fn put(&self, library: &Library, roots: impl IntoIterator<Item = BlobId>) -> Result<Vec<BlobId>, SaveError> {
        let ids = library.closure(roots);
        let new = ids.iter().filter(|&&id| !self.file(id).exists());
        new.filter_map(|&id| Some((id, library.get(id)?)))
            .try_for_each(|(id, bytes)| self.write(id, &bytes).map(drop))?;
        Ok(ids)
    }

    pub fn write(&self, id: BlobId, bytes: &[u8]) -> Result<BlobId, SaveError> {
        let file = self.file(id);
        if !file.exists() {
            let compressed = zstd::bulk::compress(bytes, 3).map_err(SaveError::io("compress", &file))?;
            save_folder::write_atomically(&file, &[&compressed])?;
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
        let max_compressed = zstd::zstd_safe::compress_bound(self.max_bytes) as u64;
        if fs::metadata(&file).is_ok_and(|found| found.len() > max_compressed) {
            return Err(SaveError::damaged(&file, format!("it holds over the limit of {} bytes", self.max_bytes)));
        }
        let compressed = fs::read(&file).map_err(|error| match error.kind() {
            ErrorKind::NotFound => SaveError::damaged(&file, "it is missing"),
            _ => SaveError::io("read", &file)(error),
        })?;
        let bytes = decompress(&compressed, self.max_bytes as u64).map_err(SaveError::io("unpack", &file))?;
        let mismatch = || SaveError::damaged(&file, "its content doesn't match its name");
        bytes.filter(|bytes| BlobId::of(bytes) == id).ok_or_else(mismatch)
    }

    /// Removes every blob that isn't in `named`. No blob may be stored meanwhile.
    pub fn collect(&self, named: &HashSet<BlobId>) -> Result<(), SaveError> {
        let unnamed = self.list()?.into_iter().filter(|id| !named.contains(id));
        unnamed.map(|id| self.file(id)).try_for_each(|file| save_folder::remove(&file))
    }

    /// Removes the files that a killed writer left half written. No blob may be stored meanwhile.
    pub fn remove_partial_files(&self) -> Result<(), SaveError> {
        save_folder::remove_partial_files(&self.folder)
    }

    /// Returns the ids of the stored blobs.
    pub fn list(&self) -> Result<Vec<BlobId>, SaveError> {
        let id_of = |file: &Path| file.file_name()?.to_str()?.strip_suffix(".zst")?.parse::<BlobId>().ok();
        Ok(save_folder::list(&self.folder)?.iter().filter_map(|file| id_of(file)).collect())
    }

    pub fn file(&self, id: BlobId) -> PathBuf {
        self.folder.join(format!("{id}.zst"))
    }
}

/// Decompresses a zstd frame. Returns `None` if it is damaged or holds over `limit` bytes. Running out of memory is an
/// error instead, since the frame may be intact.
pub fn decompress(compressed: &[u8], limit: u64) -> io::Result<Option<Vec<u8>>> {
    if matches!(zstd::zstd_safe::get_frame_content_size(compressed), Ok(Some(claimed)) if claimed > limit) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    match zstd::Decoder::with_buffer(compressed)?.take(limit + 1).read_to_end(&mut bytes) {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(error),
        read => Ok(read.is_ok_and(|read| read as u64 <= limit).then_some(bytes)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decompression_stops_at_the_limit_whether_or_not_a_frame_declares_its_size() {
        let zeroes = [0; 5000];
        for compressed in [zstd::bulk::compress(&zeroes, 1), zstd::encode_all(&zeroes[..], 1)].map(Result::unwrap) {
            assert_eq!([5000, 4999].map(|limit| decompress(&compressed, limit).unwrap()), [Some(zeroes.into()), None]);
        }
    }
}
