//! The lock file in a world's folder: its byte locks, the record that it holds, and opening it.
//!
//! Ownership and liveness both rest on byte locks, which the kernel releases when their holder dies:
//!
//! | Byte | Held by |
//! |---|---|
//! | 0 | the one process that may change the folder |
//! | 1 | every process that wants the blobs kept, as a shared lock |
//! | an epoch's number | the simulation that began that epoch |

use std::fs::File;
use std::io;

use super::{TransportError, WorldName};
use crate::os;

pub(super) const OWNER_BYTE: u64 = 0;
pub(super) const LEASE_BYTE: u64 = 1;
pub(super) const FIRST_EPOCH: u64 = 2;
/// Epochs up to this one are exact as JSON numbers in every language.
pub(super) const LAST_EPOCH: u64 = 1 << 53;

/// The contents of the lock file. An epoch is recorded before its segment is created, so a kill can't leak a segment.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct OwnerRecord {
    /// The simulation's process id, or 0 if there is none.
    pub pid: u64,
    /// The epoch in use and the one being begun. No other epoch can have a segment.
    pub epochs: [u64; 2],
}

impl OwnerRecord {
    /// Reads the record. A file that is new or too short gives zeroes.
    pub fn read(file: &File) -> Self {
        let mut record = Self::default();
        os::read_exact_at(file, bytemuck::bytes_of_mut(&mut record), 0).map_or_else(|_| Self::default(), |()| record)
    }

    pub fn write(&self, file: &File) -> io::Result<()> {
        os::write_all_at(file, bytemuck::bytes_of(self), 0)
    }
}

/// Opens a world's lock file for writing, if it exists and its folder belongs to this user.
pub(super) fn open(name: &WorldName) -> Option<File> {
    name.check_folder().ok()?;
    File::options().read(true).write(true).open(name.lock_path()).ok()
}

/// Opens a world's lock file for writing, and creates the file and its folder if they are missing.
pub(super) fn create(name: &WorldName) -> Result<File, TransportError> {
    let path = name.lock_path();
    let attempt = || {
        name.create_folder()?;
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        file.map_err(TransportError::io("create", &path))
    };
    // An owner that is exiting may remove the folder between any two of those steps.
    (0..8).fold(attempt(), |result, _| result.or_else(|_| attempt()))
}
