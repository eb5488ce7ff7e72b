//! The content-addressed store: immutable files named by the hash of their bytes.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::limits::{BLOB_RETENTION, MAX_BLOB_BYTES};
use crate::os;
use crate::wire::BlobId;

const TEMP_EXTENSION: &str = "draft";

/// Why a blob can't be stored or fetched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BlobError {
    /// The blob was never stored, or has been garbage-collected. A newer packet won't need it.
    #[error("blob {0} is not in the store")]
    Missing(BlobId),
    /// The blob's bytes don't hash to its name.
    #[error("blob {0} is damaged: its bytes don't match its name")]
    Damaged(BlobId),
    /// The blob is larger than [`MAX_BLOB_BYTES`].
    #[error("a blob of {0} bytes is over the limit of {MAX_BLOB_BYTES}; split the mesh or texture")]
    TooLarge(u64),
    /// A file operation failed.
    #[error("can't use {}: {source}", path.display())]
    Io {
        /// The blob's file.
        path: PathBuf,
        /// The system's error.
        source: io::Error,
    },
}

/// A content-addressed store of blobs in one folder. Clones share it.
#[doc(alias("content-addressed store", "asset cache"))]
#[derive(Clone, Debug)]
pub struct BlobStore {
    folder: Arc<Path>,
    retention: Duration,
    /// When each unreferenced blob was first found to be so. The mutex also keeps `put` and `collect` from racing.
    unreferenced: Arc<Mutex<HashMap<BlobId, Instant>>>,
}

impl BlobStore {
    /// Opens the store in `folder`, and creates the folder if it is missing.
    pub fn create(folder: impl AsRef<Path>) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self::at(folder.as_ref()))
    }

    pub(crate) fn at(folder: &Path) -> Self {
        Self { folder: folder.into(), retention: BLOB_RETENTION, unreferenced: Arc::default() }
    }

    /// Returns the same store, but keeping unreferenced blobs for `retention` instead of [`BLOB_RETENTION`].
    #[must_use]
    #[doc(hidden)]
    pub fn with_retention(self, retention: Duration) -> Self {
        Self { retention, ..self }
    }

    /// Returns the store's folder, where each file is named by its [`BlobId`].
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Stores a blob, unless it is there already. The write is atomic, so readers never see part of a blob.
    pub fn put(&self, bytes: &[u8]) -> Result<BlobId, BlobError> {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

        if bytes.len() > MAX_BLOB_BYTES {
            return Err(BlobError::TooLarge(bytes.len() as u64));
        }
        let id = BlobId::of(bytes);
        let path = self.path(id);
        let found = {
            let mut unreferenced = self.unreferenced();
            unreferenced.remove(&id);
            mark_referenced(&path)
        };
        // Blobs aren't synced, so a power cut can leave a short file under the right name.
        if found.is_ok_and(|found| found.len() == bytes.len() as u64) {
            return Ok(id);
        }
        let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        let temp = self.folder.join(format!("{}-{serial}.{TEMP_EXTENSION}", std::process::id()));
        fs::write(&temp, bytes).and_then(|()| fs::rename(&temp, &path)).map(|()| id).map_err(|source| {
            let _ = fs::remove_file(&temp);
            BlobError::Io { path, source }
        })
    }

    /// Returns whether a blob is stored.
    pub fn contains(&self, id: BlobId) -> bool {
        self.path(id).is_file()
    }

    /// Reads a blob, and verifies its hash.
    pub fn get(&self, id: BlobId) -> Result<Vec<u8>, BlobError> {
        let path = self.path(id);
        let failed = |source: io::Error| match source.kind() {
            ErrorKind::NotFound => BlobError::Missing(id),
            _ => BlobError::Io { path: path.clone(), source },
        };
        // The file's type is checked before it is opened, since opening a pipe would block.
        let found = fs::metadata(&path).map_err(failed)?;
        if !found.is_file() {
            return Err(BlobError::Damaged(id));
        } else if found.len() > MAX_BLOB_BYTES as u64 {
            return Err(BlobError::TooLarge(found.len()));
        }
        let mut bytes = Vec::with_capacity(found.len() as usize);
        File::open(&path).and_then(|file| file.take(found.len()).read_to_end(&mut bytes)).map_err(failed)?;
        if BlobId::of(&bytes) == id { Ok(bytes) } else { Err(BlobError::Damaged(id)) }
    }

    /// Collects garbage: deletes the blobs that have been neither in `wanted` nor [put](Self::put) for the retention
    /// time, and returns how many. It lists the folder, so call it only every few seconds, and not on the tick thread.
    #[doc(alias("garbage collection", "gc"))]
    pub fn collect(&self, wanted: &HashSet<BlobId>) -> usize {
        self.unreferenced()
            .extract_if(|id, _| wanted.contains(id))
            .for_each(|(id, _)| _ = mark_referenced(&self.path(id)));
        let stored = self.files().filter_map(|path| path.file_name()?.to_str()?.parse::<BlobId>().ok());
        let mut deleted = 0;
        for id in stored.filter(|id| !wanted.contains(id)) {
            let mut unreferenced = self.unreferenced();
            let since = *unreferenced
                .entry(id)
                .or_insert_with(|| mark_unreferenced(&self.path(id)).unwrap_or_else(Instant::now));
            if since.elapsed() >= self.retention && fs::remove_file(self.path(id)).is_ok() {
                unreferenced.remove(&id);
                deleted += 1;
            }
        }
        deleted
    }

    pub(super) fn remove_temp_files(&self) {
        for temp in self.files().filter(|path| path.extension().is_some_and(|found| found == TEMP_EXTENSION)) {
            let _ = fs::remove_file(temp);
        }
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path())
    }

    fn path(&self, id: BlobId) -> PathBuf {
        self.folder.join(id.to_string())
    }

    fn unreferenced(&self) -> MutexGuard<'_, HashMap<BlobId, Instant>> {
        self.unreferenced.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Clears the mark that [`mark_unreferenced`] sets, and returns the blob's metadata.
fn mark_referenced(blob: &Path) -> io::Result<Metadata> {
    let found = fs::metadata(blob)?;
    if !os::is_writable(&found) {
        os::set_writable(blob, &found, true)?;
    }
    Ok(found)
}

/// Marks a blob as unreferenced by making its file read-only. If an earlier process has marked it, returns when.
///
/// The file's status-change time records the moment of marking, so the retention time runs on through restarts,
/// however close together they come.
fn mark_unreferenced(blob: &Path) -> Option<Instant> {
    let found = fs::metadata(blob).ok()?;
    if os::is_writable(&found) {
        let _ = os::set_writable(blob, &found, false);
        return None;
    }
    Instant::now().checked_sub(os::status_change_time(&found)?.elapsed().ok()?)
}
