//! Level of detail (LOD) selection by screen-space error, with hysteresis and a dithered cross-fade.

use std::collections::HashMap;

use super::viewpoint::Viewpoint;

/// The duration of a cross-fade between two levels.
pub const FADE_SECONDS: f64 = 0.25;
/// A coarser level is chosen again only once its error is below this fraction of the tolerance, so that a camera
/// which hovers at a threshold causes no flicker.
pub const HYSTERESIS: f32 = 0.8;

/// The camera and the error tolerance for which LODs are chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LodView {
    pub viewpoint: Viewpoint,
    /// Pixels per radian, divided by the pixels of error allowed. An error of `e` metres is too large within `e *
    /// lod_scale` metres. It is infinite if only the finest level will do.
    pub lod_scale: f32,
}

impl LodView {
    /// Makes a view for a picture of `size` that allows `tolerance` pixels of error, or none for `None`.
    pub fn new(viewpoint: Viewpoint, size: [u32; 2], tolerance: Option<f32>) -> Self {
        let lod_scale = tolerance.map_or(f32::INFINITY, |pixels| viewpoint.pixels_per_radian(size) / pixels);
        Self { viewpoint, lod_scale }
    }
}

/// The pixels that a draw covers: those whose rank in a 4×4 Bayer pattern is in `from..to`. The two sides of a
/// cross-fade split one range, so together they cover each pixel exactly once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DitherRange {
    pub from: u8,
    pub to: u8,
}

impl DitherRange {
    pub const SOLID: Self = Self { from: 0, to: STEPS };

    /// Splits the range between the finer and the coarser level. The finer gets `fine_steps` sixteenths.
    pub fn split(self, fine_steps: u8) -> [Option<Self>; 2] {
        let middle = self.from + (u16::from(self.to - self.from) * u16::from(fine_steps) / u16::from(STEPS)) as u8;
        [Self { to: middle, ..self }, Self { from: middle, ..self }].map(|part| (part.from < part.to).then_some(part))
    }
}

const STEPS: u8 = 16;

/// Returns the finer level's coverage in sixteenths, for a fade that began at `since`.
pub fn fade_steps(refining: bool, since: f64, now: f64) -> u8 {
    let done = ((now - since) / FADE_SECONDS * f64::from(STEPS)).clamp(0.0, STEPS.into()) as u8;
    if refining { done } else { STEPS - done }
}

/// The two LODs of a model between which an instance is fading. They are equal if it isn't.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LodBlend {
    pub finer: u8,
    pub coarser: u8,
    /// The finer LOD's coverage, in sixteenths.
    pub fine_steps: u8,
}

impl LodBlend {
    fn single(lod: u8) -> Self {
        Self { finer: lod, coarser: lod, fine_steps: STEPS }
    }
}

#[derive(Clone, Copy, Debug)]
struct LodState {
    lod: u8,
    previous: u8,
    since: f64,
}

/// Remembers the LOD of everything in the last frame. An instance that comes into view starts with no fade.
#[derive(Debug, Default)]
pub struct LodHistory {
    last_frame: HashMap<[u64; 2], LodState>,
    this_frame: HashMap<[u64; 2], LodState>,
}

impl LodHistory {
    pub fn begin_frame(&mut self) {
        std::mem::swap(&mut self.last_frame, &mut self.this_frame);
        self.this_frame.clear();
    }

    /// Chooses among `lod_errors`, which rise, given that an error of `allowed` is tolerable.
    pub fn choose_lod(&mut self, key: [u64; 2], lod_errors: &[f32], allowed: f32, now: f64) -> LodBlend {
        if lod_errors.len() == 1 {
            return LodBlend::single(0);
        }
        let coarsest_within = |allowed| lod_errors[1..].partition_point(|&error| error < allowed) as u8;
        let coarsest = coarsest_within(allowed);
        let initial = LodState { lod: coarsest, previous: coarsest, since: f64::NEG_INFINITY };
        let mut state = self.last_frame.get(&key).copied().unwrap_or(initial);
        // Keys are only hashes, so the remembered state may belong to another model.
        if usize::from(state.lod.max(state.previous)) >= lod_errors.len() {
            state = initial;
        }
        if now - state.since >= FADE_SECONDS {
            let lod = state.lod.clamp(coarsest_within(allowed * HYSTERESIS), coarsest);
            state = LodState { lod, previous: state.lod, since: if lod == state.lod { state.since } else { now } };
        }
        self.this_frame.insert(key, state);

        let LodState { lod, previous, since } = state;
        if lod == previous {
            return LodBlend::single(lod);
        }
        LodBlend {
            finer: lod.min(previous),
            coarser: lod.max(previous),
            fine_steps: fade_steps(lod < previous, since, now),
        }
    }
}
