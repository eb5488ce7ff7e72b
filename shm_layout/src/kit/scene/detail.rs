//! Choosing detail by pixels of error, with hysteresis and a dithered fade.

use std::collections::HashMap;

use super::Viewpoint;

/// How long one level takes to give way to another.
pub const FADE_SECONDS: f64 = 0.25;
/// A coarse level comes back only once its error is this far within the tolerance, so a camera that
/// hovers at a threshold changes nothing.
pub const HYSTERESIS: f32 = 0.8;

/// Where detail is wanted, and how much.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    pub viewpoint: Viewpoint,
    /// Pixels per radian, over the pixels of error allowed: an error of `e` metres is too much within
    /// `e * sharpness` metres. Infinite if only the finest will do.
    pub sharpness: f32,
}

impl Focus {
    /// For a picture of `size` that allows `tolerance` pixels of error, if any.
    pub fn new(viewpoint: Viewpoint, size: [u32; 2], tolerance: Option<f32>) -> Self {
        let sharpness = tolerance.map_or(f32::INFINITY, |pixels| viewpoint.pixels_per_radian(size) / pixels);
        Self { viewpoint, sharpness }
    }
}

/// The pixels that something is drawn in: those whose rank in a 4×4 pattern is in `from..to`. The two
/// sides of a fade split one range, so between them they cover each pixel exactly once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dither {
    pub from: u8,
    pub to: u8,
}

impl Dither {
    pub const SOLID: Self = Self { from: 0, to: STEPS };

    /// The parts for the finer and the coarser side, where the finer has `share` sixteenths.
    pub fn split(self, share: u8) -> [Option<Self>; 2] {
        let middle = self.from + (u16::from(self.to - self.from) * u16::from(share) / u16::from(STEPS)) as u8;
        [Self { to: middle, ..self }, Self { from: middle, ..self }].map(|part| (part.from < part.to).then_some(part))
    }
}

const STEPS: u8 = 16;

/// The finer side's sixteenths, in a fade that began at `since`.
pub fn finer_share(refining: bool, since: f64, now: f64) -> u8 {
    let done = ((now - since) / FADE_SECONDS * f64::from(STEPS)).clamp(0.0, STEPS.into()) as u8;
    if refining { done } else { STEPS - done }
}

/// The rungs of a model's ladder that an instance is drawn at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Blend {
    pub finer: u8,
    pub coarser: u8,
    /// The finer rung's sixteenths.
    pub share: u8,
}

impl Blend {
    fn only(rung: u8) -> Self {
        Self { finer: rung, coarser: rung, share: STEPS }
    }
}

#[derive(Clone, Copy, Debug)]
struct Choice {
    rung: u8,
    before: u8,
    since: f64,
}

/// Remembers the rung of everything in the last frame. What comes into view starts at the right one.
#[derive(Debug, Default)]
pub struct Rungs {
    last_frame: HashMap<[u64; 2], Choice>,
    this_frame: HashMap<[u64; 2], Choice>,
}

impl Rungs {
    pub fn begin_frame(&mut self) {
        std::mem::swap(&mut self.last_frame, &mut self.this_frame);
        self.this_frame.clear();
    }

    /// Picks from `ladder`, a model's errors in rising order, where an error of `allowed` is tolerable.
    pub fn choose(&mut self, key: [u64; 2], ladder: &[f32], allowed: f32, now: f64) -> Blend {
        if ladder.len() == 1 {
            return Blend::only(0);
        }
        let coarsest_within = |allowed| ladder[1..].partition_point(|&error| error < allowed) as u8;
        let coarsest = coarsest_within(allowed);
        let fresh = Choice { rung: coarsest, before: coarsest, since: f64::NEG_INFINITY };
        let mut choice = self.last_frame.get(&key).copied().unwrap_or(fresh);
        // Keys are only hashes, so what is remembered may be another ladder's.
        if usize::from(choice.rung.max(choice.before)) >= ladder.len() {
            choice = fresh;
        }
        if now - choice.since >= FADE_SECONDS {
            let rung = choice.rung.clamp(coarsest_within(allowed * HYSTERESIS), coarsest);
            choice = Choice { rung, before: choice.rung, since: if rung == choice.rung { choice.since } else { now } };
        }
        self.this_frame.insert(key, choice);

        let Choice { rung, before, since } = choice;
        if rung == before {
            return Blend::only(rung);
        }
        Blend { finer: rung.min(before), coarser: rung.max(before), share: finer_share(rung < before, since, now) }
    }
}
