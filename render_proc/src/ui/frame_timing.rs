//! Measures frame times while the picture is changing.

use std::collections::VecDeque;

/// The number of frames that the HUD plots.
pub const PLOTTED_FRAMES: usize = 100;

#[derive(Debug, Default)]
pub struct FrameTiming {
    /// When the last frame was drawn, if the picture has kept changing since.
    changed_at: Option<f64>,
    /// The mean frame time in seconds. `None` while the picture isn't changing.
    pub mean: Option<f64>,
    /// Recent frame times in seconds, oldest first.
    pub recent: VecDeque<f32>,
}

impl FrameTiming {
    /// Records a frame, and returns the seconds since the previous one if both showed a change.
    pub fn record_frame(&mut self, now: f64, changed: bool) -> Option<f64> {
        let seconds = now - std::mem::replace(&mut self.changed_at, changed.then_some(now)).filter(|_| changed)?;
        self.mean = Some(self.mean.map_or(seconds, |mean| mean + (seconds - mean) * (seconds * 2.0).min(1.0)));
        if self.recent.len() == PLOTTED_FRAMES {
            self.recent.pop_front();
        }
        self.recent.push_back(seconds as f32);
        Some(seconds)
    }

    /// Records that there is nothing new to draw. If that has `lasted`, the mean is cleared.
    pub fn record_idle(&mut self, lasted: bool) {
        (self.changed_at, self.mean) = (None, self.mean.filter(|_| !lasted));
    }
}
