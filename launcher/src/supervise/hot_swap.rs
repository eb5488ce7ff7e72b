//! Hot swapping: detects that a game has been rebuilt, and keeps the previous build to fall back on.
//!
//! The file is polled instead of watched, because linkers replace it and `cargo clean` removes its folder. It would
//! have to be polled until it stops changing in any case.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use farfield_shm::os::FileStamp;

use super::program::Program;
use crate::limits::REBUILD_DEBOUNCE;

/// Which build is running.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BuildState {
    /// The newest build, which hasn't yet run for long.
    OnTrial,
    /// The newest build, which has run for long enough to be trusted.
    Proven,
    /// The copy of an earlier build.
    Fallback,
}

pub struct HotSwap {
    program: Program,
    build: BuildState,
    /// The file's stamp when the newest build was started.
    started: Option<FileStamp>,
    /// The file's stamp at the last poll, and when it last changed.
    seen: (Option<FileStamp>, Instant),
    /// A copy of the newest build, taken while its file was still there to copy.
    newest_copy: PathBuf,
    fallback_copy: PathBuf,
}

impl HotSwap {
    /// Watches `program`'s file, and keeps copies of it in `folder`.
    pub fn new(program: &Program, folder: &Path) -> Self {
        let started = FileStamp::of(&program.path);
        let swap = Self {
            program: program.clone(),
            build: BuildState::Proven,
            started,
            seen: (started, Instant::now()),
            newest_copy: folder.join("newest-build"),
            fallback_copy: folder.join("previous-build"),
        };
        swap.copy_newest();
        swap
    }

    /// Returns whether there is a build that hasn't been started, and that the linker has finished writing.
    pub fn is_rebuilt(&mut self) -> bool {
        let stamp = FileStamp::of(&self.program.path);
        if stamp != self.seen.0 {
            self.seen = (stamp, Instant::now());
        }
        stamp.is_some() && stamp != self.started && self.seen.1.elapsed() >= REBUILD_DEBOUNCE
    }

    /// Puts the new build on trial, and returns it to be started. The old one must have exited.
    pub fn take_new(&mut self) -> Program {
        if self.build == BuildState::Proven {
            // The rename fails only if there is no copy, which has been reported already.
            let _ = fs::rename(&self.newest_copy, &self.fallback_copy);
        }
        (self.build, self.started) = (BuildState::OnTrial, FileStamp::of(&self.program.path));
        self.copy_newest();
        self.program.clone()
    }

    /// Records that the running build has passed its trial.
    pub fn approve(&mut self) {
        if self.build == BuildState::OnTrial {
            self.build = BuildState::Proven;
        }
    }

    pub fn is_on_trial(&self) -> bool {
        self.build == BuildState::OnTrial
    }

    /// Switches to the last good build before the newest, and returns it. Returns `None` if there is no such build, or
    /// if it is the one that has just failed.
    pub fn fall_back(&mut self) -> Option<Program> {
        (self.build != BuildState::Fallback && self.fallback_copy.exists()).then(|| {
            self.build = BuildState::Fallback;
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
