//! Looking after a world while history is played on it as fast as can be.

use super::{Failure, RunningArgs};
use crate::history::Headway;
use crate::stream::{Progress, Streamer};
use crate::world::World;

/// Keeps the world within its memory budget, and shows how far it has got.
pub struct Escort {
    streamer: Streamer,
    progress: Progress,
}

impl Escort {
    /// Cells are unloaded to a temporary vault, so the save stays as it is.
    pub fn start(doing: &str, args: &RunningArgs) -> Result<Self, Failure> {
        Ok(Self { streamer: args.streamer(None)?, progress: Progress::begin(doing, "records") })
    }

    pub fn follow(&mut self, world: &World, Headway { played, total }: Headway) {
        self.streamer.follow(world, std::iter::empty());
        self.progress.set(played, total);
    }
}
