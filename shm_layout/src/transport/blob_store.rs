//! Immutable files named by the hash of their bytes.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use crate::limits::{BLOB_RETENTION, MAX_BLOB_BYTES};
use crate::wire::BlobId;

const DRAFT_EXTENSION: &str = "draft";
/// The permission that an unwanted blob loses. The file's time of change then says since when, so the
/// retention time runs on through restarts, however close together they come.
const OWNER_WRITES: u32 = 0o200;

/// Why a blob can't be stored or fetched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BlobError {
    /// It was never stored, or has been collected. A newer packet won't need it.
    #[error("blob {0} is not in the store")]
    Missing(BlobId),
    /// Its bytes don't hash to its name.
    #[error("blob {0} is damaged: its bytes don't match its name")]
    Damaged(BlobId),
    /// It is over the limit.
    #[error("a blob of {0} bytes is over the limit of {MAX_BLOB_BYTES}; split the mesh or texture")]
    TooLarge(u64),
    /// A file operation failed.
    #[error("can't use {}: {source}", path.display())]
    Io {
        /// The blob's file.
        path: PathBuf,
        /// The system's answer.
        source: io::Error,
    },
}

/// A folder of blobs. Clones share it.
#[derive(Clone, Debug)]
pub struct BlobStore {
    folder: Arc<Path>,
    retention: Duration,
    /// Since when each blob has gone unwanted. Holding it also keeps `put` and `collect` apart.
    unwanted: Arc<Mutex<HashMap<BlobId, Instant>>>,
}

impl BlobStore {
    /// The store in `folder`, which is made if it is missing.
    pub fn create(folder: impl AsRef<Path>) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self::at(folder.as_ref()))
    }

    pub(crate) fn at(folder: &Path) -> Self {
        Self { folder: folder.into(), retention: BLOB_RETENTION, unwanted: Arc::default() }
    }

    /// The same store, keeping unwanted blobs for `retention` instead of [`BLOB_RETENTION`].
    #[must_use]
    #[doc(hidden)]
    pub fn with_retention(self, retention: Duration) -> Self {
        Self { retention, ..self }
    }

    /// The folder. Each file in it is named by its [`BlobId`].
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Stores a blob, unless it is there already. Readers see all of it or none.
    pub fn put(&self, bytes: &[u8]) -> Result<BlobId, BlobError> {
        static DRAFTS: AtomicU64 = AtomicU64::new(0);

        if bytes.len() > MAX_BLOB_BYTES {
            return Err(BlobError::TooLarge(bytes.len() as u64));
        }
        let id = BlobId::of(bytes);
        let path = self.path(id);
        let found = {
            let mut unwanted = self.unwanted();
            unwanted.remove(&id);
            mark_wanted(&path)
        };
        // Blobs aren't synced, so a power cut can leave a short file under the right name.
        if found.is_ok_and(|found| found.len() == bytes.len() as u64) {
            return Ok(id);
        }
        let serial = DRAFTS.fetch_add(1, Ordering::Relaxed);
        let draft = self.folder.join(format!("{}-{serial}.{DRAFT_EXTENSION}", std::process::id()));
        fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, &path)).map(|()| id).map_err(|source| {
            let _ = fs::remove_file(&draft);
            BlobError::Io { path, source }
        })
    }

    /// Whether a blob is stored.
    pub fn contains(&self, id: BlobId) -> bool {
        self.path(id).is_file()
    }

    /// A blob's bytes, checked against its name.
    pub fn get(&self, id: BlobId) -> Result<Vec<u8>, BlobError> {
        let path = self.path(id);
        let failed = |source: io::Error| match source.kind() {
            ErrorKind::NotFound => BlobError::Missing(id),
            _ => BlobError::Io { path: path.clone(), source },
        };
        // Asking before opening, since opening a pipe would block.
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

    /// Deletes the blobs that have been neither in `wanted` nor [put](Self::put) for the retention
    /// time, and says how many. It lists the folder: call it every few seconds, off the tick thread.
    pub fn collect(&self, wanted: &HashSet<BlobId>) -> usize {
        self.unwanted().extract_if(|id, _| wanted.contains(id)).for_each(|(id, _)| _ = mark_wanted(&self.path(id)));
        let stored = self.files().filter_map(|path| path.file_name()?.to_str()?.parse::<BlobId>().ok());
        let mut deleted = 0;
        for id in stored.filter(|id| !wanted.contains(id)) {
            let mut unwanted = self.unwanted();
            let since =
                *unwanted.entry(id).or_insert_with(|| mark_unwanted(&self.path(id)).unwrap_or_else(Instant::now));
            if since.elapsed() >= self.retention && fs::remove_file(self.path(id)).is_ok() {
                unwanted.remove(&id);
                deleted += 1;
            }
        }
        deleted
    }

    pub(super) fn remove_drafts(&self) {
        for draft in self.files().filter(|path| path.extension().is_some_and(|found| found == DRAFT_EXTENSION)) {
            let _ = fs::remove_file(draft);
        }
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path())
    }

    fn path(&self, id: BlobId) -> PathBuf {
        self.folder.join(id.to_string())
    }

    fn unwanted(&self) -> MutexGuard<'_, HashMap<BlobId, Instant>> {
        self.unwanted.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn mark_wanted(blob: &Path) -> io::Result<Metadata> {
    let found = fs::metadata(blob)?;
    if found.mode() & OWNER_WRITES == 0 {
        fs::set_permissions(blob, Permissions::from_mode(found.mode() | OWNER_WRITES))?;
    }
    Ok(found)
}

/// If an earlier process has marked it already, says when.
fn mark_unwanted(blob: &Path) -> Option<Instant> {
    let found = fs::metadata(blob).ok()?;
    if found.mode() & OWNER_WRITES != 0 {
        let _ = fs::set_permissions(blob, Permissions::from_mode(found.mode() & !OWNER_WRITES));
        return None;
    }
    let changed = Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec().try_into().ok()?);
    Instant::now().checked_sub(SystemTime::UNIX_EPOCH.checked_add(changed)?.elapsed().ok()?)
}
