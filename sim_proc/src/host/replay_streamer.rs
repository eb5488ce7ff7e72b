//! Streams a world while its history is replayed at full speed, to resume or to verify a save.

use super::args::RunningArgs;
use super::error::HostError;
use crate::history::ReplayProgress;
use crate::stream::{ProgressReporter, Streamer};
use crate::world::World;

/// Keeps the world within its memory budget, and shows a progress bar.
pub struct ReplayStreamer {
    streamer: Streamer,
    progress: ProgressReporter,
}

impl ReplayStreamer {
    /// Cells are evicted to a temporary store, so the save is not changed.
    pub fn start(doing: &str, args: &RunningArgs) -> Result<Self, HostError> {
        Ok(Self { streamer: args.streamer(None)?, progress: ProgressReporter::begin(doing, "records") })
    }

    pub fn follow(&mut self, world: &World, ReplayProgress { played, total }: ReplayProgress) {
        self.streamer.follow(world, std::iter::empty());
        self.progress.set(played, total);
    }
}
