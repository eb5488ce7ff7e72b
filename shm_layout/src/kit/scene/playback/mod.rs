//! Interpolates between snapshots, on a clock that hides the jitter of their arrival.

mod clock;
mod interpolated_scene;
mod motion;
mod snapshot_playback;

pub use interpolated_scene::InterpolatedScene;
pub use motion::PreviousPose;
pub use snapshot_playback::SnapshotPlayback;
