//! Blobs that are kept in a temporary file and read when they are needed, because together they may not fit in memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farfield_shm::wire::BlobId;

/// Such a blob is this, a 32-bit count, that many ids of the blobs that it refers to, and its payload.
const MAGIC: &[u8; 12] = b"FARFIELD-GEO";
const HEADER_BYTES: usize = MAGIC.len() + size_of::<u32>();
/// The size of the cache until a memory budget sets it.
const DEFAULT_CACHE_BYTES: usize = 16 << 20;

/// One streamed blob in memory. Clones share its bytes.
#[derive(Clone, Debug)]
pub(in crate::content) struct StreamedBlob {
    bytes: Arc<[u8]>,
    payload_at: usize,
}

impl StreamedBlob {
    pub fn encode(references: &[BlobId], payload: &[u8]) -> Vec<u8> {
        [MAGIC, &(references.len() as u32).to_le_bytes()[..], bytemuck::cast_slice(references), payload].concat()
    }

    pub fn parse(bytes: Arc<[u8]>) -> Option<Self> {
        Some(Self { payload_at: HEADER_BYTES + size_of_val(references_of(&bytes)?), bytes })
    }

    pub fn references(&self) -> &[BlobId] {
        bytemuck::cast_slice(&self.bytes[HEADER_BYTES..self.payload_at])
    }

    pub fn payload(&self) -> &[u8] {
        &self.bytes[self.payload_at..]
    }
}

/// Returns the blobs that a streamed blob refers to, or `None` if `bytes` are not one.
pub(super) fn references_of(bytes: &[u8]) -> Option<&[BlobId]> {
    let (count, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    rest.get(..(u32::from_le_bytes(*count) as usize).checked_mul(size_of::<BlobId>())?).map(bytemuck::cast_slice)
}

#[derive(Debug, Default)]
pub(super) struct StreamedBlobs {
    file: Mutex<BlobFile>,
    cache: Mutex<BlobCache>,
}

#[derive(Debug, Default)]
struct BlobFile {
    /// It is made when the first blob is added. It has no name, so nothing is ever left behind.
    file: Option<File>,
    end: u64,
    entries: HashMap<BlobId, FileEntry>,
}

#[derive(Debug)]
struct FileEntry {
    offset: u64,
    bytes: usize,
    references: Box<[BlobId]>,
}

/// The blobs that were used last, each with the time on `clock` when that was.
#[derive(Debug, Default)]
struct BlobCache {
    blobs: HashMap<BlobId, (Arc<[u8]>, u64)>,
    clock: u64,
    bytes: usize,
    limit: Option<usize>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl StreamedBlobs {
    pub fn add(&self, id: BlobId, bytes: &[u8], references: &[BlobId]) -> io::Result<()> {
        let BlobFile { file, end, entries } = &mut *lock(&self.file);
        if entries.contains_key(&id) {
            return Ok(());
        }
        let create = || {
            let on_disk = farfield_shm::os::disk_temp_dir().and_then(|folder| tempfile::tempfile_in(folder).ok());
            on_disk.map_or_else(tempfile::tempfile, Ok)
        };
        let opened = file.take().map_or_else(create, Ok)?;
        let file = file.insert(opened);
        file.seek(SeekFrom::Start(*end))?;
        file.write_all(bytes)?;
        entries.insert(id, FileEntry { offset: *end, bytes: bytes.len(), references: references.into() });
        *end += bytes.len() as u64;
        Ok(())
    }

    pub fn references(&self, id: BlobId) -> Option<Vec<BlobId>> {
        lock(&self.file).entries.get(&id).map(|entry| entry.references.to_vec())
    }

    /// # Panics
    /// If the temporary file can't be read, since no tick could then turn out as it should.
    pub fn read(&self, id: BlobId) -> Option<Arc<[u8]>> {
        let BlobFile { file, entries, .. } = &mut *lock(&self.file);
        let (entry, file) = (entries.get(&id)?, file.as_mut()?);
        let mut bytes = vec![0; entry.bytes];
        if let Err(error) = file.seek(SeekFrom::Start(entry.offset)).and_then(|_| file.read_exact(&mut bytes)) {
            panic!("the temporary file of maps and tiles can't be read ({error}); check the disk of TMPDIR");
        }
        Some(bytes.into())
    }

    /// Returns a blob from the cache, which keeps the result of `read` if it lacks it.
    pub fn cached(&self, id: BlobId, read: impl FnOnce() -> Option<Arc<[u8]>>) -> Option<Arc<[u8]>> {
        if let Some(bytes) = lock(&self.cache).get(id) {
            return Some(bytes);
        }
        read().inspect(|bytes| lock(&self.cache).put(id, bytes.clone()))
    }

    pub fn set_cache_limit(&self, bytes: usize) {
        let mut cache = lock(&self.cache);
        cache.limit = Some(bytes);
        cache.trim();
    }
}

impl BlobCache {
    fn get(&mut self, id: BlobId) -> Option<Arc<[u8]>> {
        let (bytes, used) = self.blobs.get_mut(&id)?;
        self.clock += 1;
        *used = self.clock;
        Some(bytes.clone())
    }

    fn put(&mut self, id: BlobId, bytes: Arc<[u8]>) {
        self.clock += 1;
        self.bytes += bytes.len();
        self.bytes -= self.blobs.insert(id, (bytes, self.clock)).map_or(0, |(replaced, _)| replaced.len());
        self.trim();
    }

    /// If the cache is over its limit, keeps the blobs last used that fit in three quarters of it.
    fn trim(&mut self) {
        let limit = self.limit.unwrap_or(DEFAULT_CACHE_BYTES);
        if self.bytes <= limit {
            return;
        }
        let mut oldest_first = Vec::from_iter(self.blobs.iter().map(|(&id, &(_, used))| (used, id)));
        oldest_first.sort_unstable();
        for (_, id) in oldest_first {
            if self.bytes > limit / 4 * 3 {
                self.bytes -= self.blobs.remove(&id).map_or(0, |(bytes, _)| bytes.len());
            }
        }
    }
}
