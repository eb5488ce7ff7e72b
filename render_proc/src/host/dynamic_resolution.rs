//! Dynamic resolution, which keeps a software-rendered window interactive while its picture changes.

/// The render scales, as fractions of the window's width and height.
const SCALES: [f32; 4] = [1.0, 0.8, 0.64, 0.5];
/// The target frame time. The range is wider than the effect of one step, so the scale doesn't oscillate.
const TARGET_FRAME_SECONDS: std::ops::Range<f64> = 0.036..0.066;
/// The number of frames timed before each decision. The fastest counts, since a stall says nothing about fill cost.
const SAMPLE_FRAMES: u32 = 4;

/// Chooses a render scale from recent frame times.
#[derive(Debug)]
pub struct DynamicResolution {
    step: usize,
    frames: u32,
    min_frame_seconds: f64,
}

impl DynamicResolution {
    pub fn new() -> Self {
        Self { step: 0, frames: 0, min_frame_seconds: f64::INFINITY }
    }

    pub fn scale(&self) -> f32 {
        SCALES[self.step]
    }

    /// Records the time between two frames. Call it only while the picture is changing.
    pub fn observe(&mut self, seconds: f64) {
        (self.frames, self.min_frame_seconds) = (self.frames + 1, self.min_frame_seconds.min(seconds));
        if self.frames == SAMPLE_FRAMES {
            let step = self.step + usize::from(self.min_frame_seconds >= TARGET_FRAME_SECONDS.end);
            let step = step
                .saturating_sub(usize::from(self.min_frame_seconds < TARGET_FRAME_SECONDS.start))
                .min(SCALES.len() - 1);
            *self = Self { step, ..Self::new() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_settles_on_the_most_pixels_that_are_quick_enough_and_ignores_a_stall() {
        let mut dynamic_resolution = DynamicResolution::new();
        for (seconds_for_all, scale) in [(0.15, 0.64), (5.0, 0.5), (0.02, 1.0)] {
            let scales: Vec<_> = (0..100)
                .map(|frame| {
                    let stall = if frame % 9 == 0 { 1.0 } else { 0.0 };
                    dynamic_resolution.observe(seconds_for_all * f64::from(dynamic_resolution.scale()).powi(2) + stall);
                    dynamic_resolution.scale()
                })
                .collect();
            assert_eq!(scales[50..], [scale; 50]);
        }
    }
}
