//! The vault of a world that has no save to write to.
//!
//! It is one file without a name, so the system reclaims it however the process ends.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farfield_shm::wire::BlobId;
use rustc_hash::FxHashMap;

use crate::world::{Holds, Vault};

const COMPRESSION: i32 = 1;

pub(super) struct Scratch {
    folder: PathBuf,
    holds: Holds,
    shelves: Mutex<Shelves>,
}

#[derive(Default)]
struct Shelves {
    /// Made when it is first needed.
    file: Option<File>,
    end: u64,
    places: FxHashMap<BlobId, Place>,
    /// The offsets of unused room, by its size.
    free: BTreeMap<u64, Vec<u64>>,
    /// The number of places at which those that nobody holds are next looked for.
    sweep_at: usize,
}

#[derive(Clone, Copy)]
struct Place {
    offset: u64,
    bytes: usize,
}

/// The room that `bytes` take. With four sizes to each doubling, freed room soon finds a taker.
fn room_for(bytes: usize) -> u64 {
    bytes.next_multiple_of((bytes.next_power_of_two() / 8).max(64)) as u64
}

impl Scratch {
    pub fn new() -> Self {
        // `/tmp` is often memory, which would defeat the purpose.
        let on_disk = std::env::var_os("TMPDIR").is_none() && tempfile::tempfile_in("/var/tmp").is_ok();
        Self::within(&if on_disk { "/var/tmp".into() } else { std::env::temp_dir() })
    }

    fn within(folder: &Path) -> Self {
        Self { folder: folder.into(), holds: Holds::default(), shelves: Mutex::default() }
    }

    fn shelves(&self) -> MutexGuard<'_, Shelves> {
        self.shelves.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self, id: BlobId, bytes: &[u8]) -> io::Result<()> {
        let packed = zstd::bulk::compress(bytes, COMPRESSION)?;
        let mut shelves = self.shelves();
        if shelves.places.contains_key(&id) {
            return Ok(());
        }
        shelves.sweep_if_due(&self.holds);
        let room = room_for(packed.len());
        let reused = shelves.free.get(&room).and_then(|offsets| offsets.last().copied());
        let offset = reused.unwrap_or(shelves.end);
        shelves.file_at(offset, &self.folder)?.write_all(&packed)?;
        match reused {
            Some(_) => _ = shelves.free.entry(room).or_default().pop(),
            None => shelves.end += room,
        }
        shelves.places.insert(id, Place { offset, bytes: packed.len() });
        Ok(())
    }

    fn read(&self, id: BlobId) -> io::Result<Vec<u8>> {
        let mut shelves = self.shelves();
        let Place { offset, bytes } = *shelves.places.get(&id).ok_or(io::ErrorKind::NotFound)?;
        let mut packed = vec![0; bytes];
        shelves.file_at(offset, &self.folder)?.read_exact(&mut packed)?;
        drop(shelves);
        let bytes = zstd::decode_all(&packed[..])?;
        if BlobId::of(&bytes) == id { Ok(bytes) } else { Err(io::Error::other("what it holds is damaged")) }
    }
}

impl Shelves {
    fn file_at(&mut self, offset: u64, folder: &Path) -> io::Result<&mut File> {
        let file = self.file.take().map_or_else(|| tempfile::tempfile_in(folder), Ok)?;
        let file = self.file.insert(file);
        file.seek(SeekFrom::Start(offset))?;
        Ok(file)
    }

    fn sweep_if_due(&mut self, holds: &Holds) {
        if self.places.len() >= self.sweep_at {
            for (_, place) in self.places.extract_if(|&id, _| !holds.is_held(id)) {
                self.free.entry(room_for(place.bytes)).or_default().push(place.offset);
            }
            self.sweep_at = self.places.len() + self.places.len() / 8 + 1;
        }
    }
}

impl Vault for Scratch {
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
        self.holds.hold(id)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;
    use crate::world::Random;

    #[test]
    fn what_is_held_reads_back_while_the_room_of_the_rest_is_used_again() {
        let folder = tempfile::tempdir().unwrap();
        let (scratch, mut random) = (Scratch::within(folder.path()), Random::new(7));
        let (mut held, mut written) = (VecDeque::new(), 0);
        for _ in 0..2_000 {
            let bytes: Vec<_> = (0..500 + random.index(500)).map(|_| random.index(256) as u8).collect();
            let hold = scratch.hold(BlobId::of(&bytes));
            written += bytes.len() as u64;
            held.push_back((scratch.store(&bytes).unwrap(), bytes, hold));
            if held.len() > 20 {
                let (id, bytes, _) = held.pop_front().unwrap();
                assert_eq!(scratch.fetch(id), Ok(bytes));
            }
        }
        assert!(scratch.shelves().end < written / 20, "{} of {written}", scratch.shelves().end);
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0, "it has no name that could be left behind");
    }
}
