//! The shared lock that keeps a world's blobs on disk while no simulation runs.

use std::fs::File;

use super::lock_file::{self, FIRST_EPOCH, LEASE_BYTE};
use super::{TransportError, WorldName};
use crate::os::{self, ByteLock};

/// A guard that keeps a world's blobs on disk between one simulation and the next. It never delays either of them.
///
/// Every [`Reader`](crate::Reader) that has seen the world holds one, as does the launcher.
#[derive(Debug)]
pub struct Lease {
    file: File,
}

impl Lease {
    /// Takes a lease on a world, which need not have started yet.
    pub fn new(name: &WorldName) -> Result<Self, TransportError> {
        loop {
            let file = lock_file::create(name)?;
            os::try_lock_byte(&file, ByteLock::Shared, LEASE_BYTE)
                .map_err(TransportError::io("lock", &name.lock_path()))?;
            if os::is_unlinked(&file).is_ok_and(|unlinked| !unlinked) {
                return Ok(Self { file });
            }
        }
    }

    /// Takes a lease if the world has a lock file, and creates nothing.
    pub(crate) fn on_existing(name: &WorldName) -> Option<Self> {
        let file = File::open(name.lock_path()).ok()?;
        os::try_lock_byte(&file, ByteLock::Shared, LEASE_BYTE).ok()?;
        Some(Self { file })
    }

    /// Returns whether the simulation that began `epoch` is still running.
    pub(crate) fn is_writer_alive(&self, epoch: u64) -> bool {
        epoch >= FIRST_EPOCH && os::is_byte_locked(&self.file, epoch)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let _ = os::try_lock_byte(&self.file, ByteLock::Release, LEASE_BYTE);
    }
}
