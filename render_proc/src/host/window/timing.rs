//! How long frames take, while the picture keeps changing.

use std::collections::VecDeque;

/// How many the HUD plots.
pub const PLOTTED_FRAMES: usize = 100;

#[derive(Debug, Default)]
pub struct Timing {
    /// When the last frame was drawn, if the picture has kept changing since.
    changed_at: Option<f64>,
    /// The mean seconds between frames. Absent while the picture is at rest.
    pub mean: Option<f64>,
    /// The oldest first.
    pub recent: VecDeque<f32>,
}

impl Timing {
    /// Notes a frame, and returns the seconds since the last if both showed a change.
    pub fn frame(&mut self, now: f64, changed: bool) -> Option<f64> {
        let seconds = now - std::mem::replace(&mut self.changed_at, changed.then_some(now)).filter(|_| changed)?;
        self.mean = Some(self.mean.map_or(seconds, |mean| mean + (seconds - mean) * (seconds * 2.0).min(1.0)));
        if self.recent.len() == PLOTTED_FRAMES {
            self.recent.pop_front();
        }
        self.recent.push_back(seconds as f32);
        Some(seconds)
    }

    /// Notes that there is nothing new to draw, and whether that has `lasted`.
    pub fn rest(&mut self, lasted: bool) {
        (self.changed_at, self.mean) = (None, self.mean.filter(|_| !lasted));
    }
}
