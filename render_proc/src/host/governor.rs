//! Keeps a window that is drawn in software interactive, by drawing fewer pixels while it moves.

/// Shares of the window's width and height.
const SCALES: [f32; 4] = [1.0, 0.8, 0.64, 0.5];
/// The seconds between frames that it aims for. The range is wider than one step's effect, so it
/// doesn't hunt.
const AIM: std::ops::Range<f64> = 0.036..0.066;
/// Frames that are timed before each decision. The quickest counts, since a stall says nothing of pixels.
const SAMPLE: u32 = 4;

#[derive(Debug)]
pub struct Governor {
    step: usize,
    frames: u32,
    quickest: f64,
}

impl Governor {
    pub fn new() -> Self {
        Self { step: 0, frames: 0, quickest: f64::INFINITY }
    }

    pub fn scale(&self) -> f32 {
        SCALES[self.step]
    }

    /// Notes the time from one frame to the next, while the picture keeps changing.
    pub fn observe(&mut self, seconds: f64) {
        (self.frames, self.quickest) = (self.frames + 1, self.quickest.min(seconds));
        if self.frames == SAMPLE {
            let step = self.step + usize::from(self.quickest >= AIM.end);
            let step = step.saturating_sub(usize::from(self.quickest < AIM.start)).min(SCALES.len() - 1);
            *self = Self { step, ..Self::new() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_settles_on_the_most_pixels_that_are_quick_enough_and_ignores_a_stall() {
        let mut governor = Governor::new();
        for (seconds_for_all, scale) in [(0.15, 0.64), (5.0, 0.5), (0.02, 1.0)] {
            let scales: Vec<_> = (0..100)
                .map(|frame| {
                    let stall = if frame % 9 == 0 { 1.0 } else { 0.0 };
                    governor.observe(seconds_for_all * f64::from(governor.scale()).powi(2) + stall);
                    governor.scale()
                })
                .collect();
            assert_eq!(scales[50..], [scale; 50]);
        }
    }
}
