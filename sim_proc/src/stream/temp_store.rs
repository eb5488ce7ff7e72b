//! The chunk store of a world that has no save to write to.
//!
//! It is one unnamed temporary file, so the system reclaims it however the process ends.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farfield_shm::wire::BlobId;
use rustc_hash::FxHashMap;

use crate::state::{ChunkStore, Pins};

const ZSTD_LEVEL: i32 = 1;

pub(super) struct TempChunkStore {
    folder: PathBuf,
    pins: Pins,
    chunks: Mutex<ChunkFile>,
}

#[derive(Default)]
struct ChunkFile {
    /// Created on the first write.
    file: Option<File>,
    end: u64,
    ranges: FxHashMap<BlobId, FileRange>,
    /// The offsets of free ranges, by size class.
    free: BTreeMap<u64, Vec<u64>>,
    /// The number of ranges at which the next sweep for unpinned chunks runs.
    sweep_at: usize,
}

#[derive(Clone, Copy)]
struct FileRange {
    offset: u64,
    bytes: usize,
}

/// Returns the space allocated for `bytes`. With four size classes to each doubling, a freed range is soon reused.
fn size_class(bytes: usize) -> u64 {
    bytes.next_multiple_of((bytes.next_power_of_two() / 8).max(64)) as u64
}

impl TempChunkStore {
    pub fn new() -> Self {
        let on_disk = farfield_shm::os::disk_temp_dir().filter(|folder| tempfile::tempfile_in(folder).is_ok());
        Self::in_folder(&on_disk.unwrap_or_else(std::env::temp_dir))
    }

    fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.into(), pins: Pins::default(), chunks: Mutex::default() }
    }

    fn chunks(&self) -> MutexGuard<'_, ChunkFile> {
        self.chunks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self, id: BlobId, bytes: &[u8]) -> io::Result<()> {
        let compressed = zstd::bulk::compress(bytes, ZSTD_LEVEL)?;
        let mut chunks = self.chunks();
        if chunks.ranges.contains_key(&id) {
            return Ok(());
        }
        chunks.sweep_if_due(&self.pins);
        let size = size_class(compressed.len());
        let reused = chunks.free.get(&size).and_then(|offsets| offsets.last().copied());
        let offset = reused.unwrap_or(chunks.end);
        chunks.file_at(offset, &self.folder)?.write_all(&compressed)?;
        match reused {
            Some(_) => _ = chunks.free.entry(size).or_default().pop(),
            None => chunks.end += size,
        }
        chunks.ranges.insert(id, FileRange { offset, bytes: compressed.len() });
        Ok(())
    }

    fn read(&self, id: BlobId) -> io::Result<Vec<u8>> {
        let mut chunks = self.chunks();
        let FileRange { offset, bytes } = *chunks.ranges.get(&id).ok_or(io::ErrorKind::NotFound)?;
        let mut compressed = vec![0; bytes];
        chunks.file_at(offset, &self.folder)?.read_exact(&mut compressed)?;
        drop(chunks);
        let bytes = zstd::decode_all(&compressed[..])?;
        if BlobId::of(&bytes) == id { Ok(bytes) } else { Err(io::Error::other("what it holds is damaged")) }
    }
}

impl ChunkFile {
    fn file_at(&mut self, offset: u64, folder: &Path) -> io::Result<&mut File> {
        let file = self.file.take().map_or_else(|| tempfile::tempfile_in(folder), Ok)?;
        let file = self.file.insert(file);
        file.seek(SeekFrom::Start(offset))?;
        Ok(file)
    }

    fn sweep_if_due(&mut self, pins: &Pins) {
        if self.ranges.len() >= self.sweep_at {
            for (_, range) in self.ranges.extract_if(|&id, _| !pins.is_held(id)) {
                self.free.entry(size_class(range.bytes)).or_default().push(range.offset);
            }
            self.sweep_at = self.ranges.len() + self.ranges.len() / 8 + 1;
        }
    }
}

impl ChunkStore for TempChunkStore {
    fn store(&self, bytes: &[u8]) -> Result<BlobId, String> {
        let id = BlobId::of(bytes);
        self.write(id, bytes).map(|()| id).map_err(|error| {
            let folder = self.folder.display();
            format!("can't write a temporary file in {folder}: {error}. Make room there, or set TMPDIR")
        })
    }

    fn fetch(&self, id: BlobId) -> Result<Vec<u8>, String> {
        self.read(id).map_err(|error| format!("can't read a temporary file in {}: {error}", self.folder.display()))
    }

    fn hold(&self, id: BlobId) -> Arc<()> {
        self.pins.hold(id)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;
    use crate::world::Random;

    #[test]
    fn pinned_chunks_read_back_while_the_space_of_the_rest_is_reused() {
        let folder = tempfile::tempdir().unwrap();
        let (store, mut random) = (TempChunkStore::in_folder(folder.path()), Random::new(7));
        let (mut held, mut written) = (VecDeque::new(), 0);
        for _ in 0..2_000 {
            let bytes: Vec<_> = (0..500 + random.index(500)).map(|_| random.index(256) as u8).collect();
            let hold = store.hold(BlobId::of(&bytes));
            written += bytes.len() as u64;
            held.push_back((store.store(&bytes).unwrap(), bytes, hold));
            if held.len() > 20 {
                let (id, bytes, _) = held.pop_front().unwrap();
                assert_eq!(store.fetch(id), Ok(bytes));
            }
        }
        assert!(store.chunks().end < written / 20, "{} of {written}", store.chunks().end);
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0, "it has no name that could be left behind");
    }
}
