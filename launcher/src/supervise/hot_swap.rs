//! Noticing that a game has been rebuilt, and keeping the build before it to fall back on.
//!
//! The file is polled, not subscribed to: linkers replace it, `cargo clean` removes its folder, and
//! either way it has to be watched until it settles.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use super::program::Program;
use crate::limits::SETTLE;

/// What changes when a file is rewritten or replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    inode: u64,
    bytes: u64,
    mode: u32,
    modified: SystemTime,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        Some(Self { inode: file.ino(), bytes: file.len(), mode: file.mode(), modified: file.modified().ok()? })
    }
}

/// Which build runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Build {
    /// The newest, which hasn't yet worked for long.
    OnTrial,
    /// The newest.
    Proven,
    /// The copy of an earlier one.
    Fallback,
}

pub struct HotSwap {
    program: Program,
    build: Build,
    started: Option<Stamp>,
    /// The file as last seen, and since when it has been so.
    seen: (Option<Stamp>, Instant),
    /// A copy of the newest build, taken while its file was still there to copy.
    newest_copy: PathBuf,
    fallback_copy: PathBuf,
}

impl HotSwap {
    /// Watches `program`'s file, and keeps copies of it in `folder`.
    pub fn new(program: &Program, folder: &Path) -> Self {
        let started = Stamp::of(&program.path);
        let swap = Self {
            program: program.clone(),
            build: Build::Proven,
            started,
            seen: (started, Instant::now()),
            newest_copy: folder.join("newest-build"),
            fallback_copy: folder.join("previous-build"),
        };
        swap.copy_newest();
        swap
    }

    /// Whether there is a build that hasn't been started, and the linker is done with it.
    pub fn is_rebuilt(&mut self) -> bool {
        let stamp = Stamp::of(&self.program.path);
        if stamp != self.seen.0 {
            self.seen = (stamp, Instant::now());
        }
        stamp.is_some() && stamp != self.started && self.seen.1.elapsed() >= SETTLE
    }

    /// The new build, to be started now that the old one has exited.
    pub fn take_new(&mut self) -> Program {
        if self.build == Build::Proven {
            // If it fails there was no copy, which has been reported.
            let _ = fs::rename(&self.newest_copy, &self.fallback_copy);
        }
        (self.build, self.started) = (Build::OnTrial, Stamp::of(&self.program.path));
        self.copy_newest();
        self.program.clone()
    }

    /// Notes that the running build works.
    pub fn approve(&mut self) {
        if self.build == Build::OnTrial {
            self.build = Build::Proven;
        }
    }

    pub fn is_on_trial(&self) -> bool {
        self.build == Build::OnTrial
    }

    /// The last build that worked before the newest, unless that is the one that has just failed.
    pub fn fall_back(&mut self) -> Option<Program> {
        (self.build != Build::Fallback && self.fallback_copy.exists()).then(|| {
            self.build = Build::Fallback;
            let mut program = self.program.clone();
            program.path.clone_from(&self.fallback_copy);
            program
        })
    }

    fn copy_newest(&self) {
        if let Err(error) = fs::copy(&self.program.path, &self.newest_copy) {
            let _ = fs::remove_file(&self.newest_copy);
            tracing::warn!("can't keep a copy of {} to fall back on: {error}", self.program.path.display());
        }
    }
}
