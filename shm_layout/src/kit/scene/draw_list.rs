//! What one frame draws.

use std::ops::Range;

use glam::{Affine3A, Vec3};

use super::detail::Blend;
use super::{Backend, Corner, Dither, Footprint, Model, Part, Visibility, Window};
use crate::wire::{DetailLevel, Instance, Light, Look};

/// Instances that are drawn alike.
pub struct Run<'a, B: Backend> {
    pub model: &'a Model<B>,
    /// Where they are kept: in a node, or else in [`DrawList::moving`].
    pub still: Option<&'a B::Instances>,
    /// The looks that they name.
    pub looks: &'a [Look],
    /// What their offsets are from. Their poses are in its axes.
    pub corner: Corner,
    pub mirrored: bool,
    /// The pose of the first. A run of a model that blends has no other.
    pub cell_from_model: Affine3A,
    /// Metres from the eye to the nearest.
    pub distance: f32,
    /// The part of the camera's picture that they may show in.
    pub window: Window,
    pub(super) blend: Blend,
    pub(super) dither: Dither,
    pub(super) spans: Range<usize>,
}

impl<B: Backend> Run<'_, B> {
    /// The levels at which to draw one of the model's parts, each with its share of the pixels.
    pub fn levels(&self, part: &Part<B>) -> impl Iterator<Item = (DetailLevel, Dither)> + use<B> {
        let Blend { finer, coarser, share } = self.blend;
        let levels = [finer, coarser].map(|rung| part.level(self.model.ladder[usize::from(rung)]));
        let dithers = if levels[0] == levels[1] { [Some(self.dither), None] } else { self.dither.split(share) };
        levels.into_iter().zip(dithers).filter_map(|(level, dither)| Some((level, dither?)))
    }

    /// The most indices that one of its instances draws.
    pub fn indices(&self) -> u64 {
        let [finer, coarser] = [self.blend.finer, self.blend.coarser].map(|rung| self.model.weights[usize::from(rung)]);
        if self.blend.finer == self.blend.coarser { finer } else { finer + coarser }
    }

    fn continues(&self, other: &Self) -> bool {
        let same_store = self.still.map(std::ptr::from_ref) == other.still.map(std::ptr::from_ref);
        let alike = |run: &Self| (run.corner, run.mirrored, run.blend, run.dither, run.window);
        same_store && std::ptr::eq(self.model, other.model) && alike(self) == alike(other) && !self.model.blends
    }
}

/// A light, and its metres from the eye. Its direction is in the axes of the eye's space.
#[derive(Clone, Copy, Debug)]
pub struct PlacedLight {
    pub position: Vec3,
    pub light: Light,
}

/// A debug line, with its ends in metres from the eye.
#[derive(Clone, Copy, Debug)]
pub struct PlacedLine {
    pub ends: [Vec3; 2],
    pub color: Vec3,
}

pub struct DrawList<'a, B: Backend> {
    pub runs: Vec<Run<'a, B>>,
    /// The moving instances, interpolated, with their offsets in render space.
    pub moving: &'a [Instance],
    /// The point and spot lights that reach into view, the nearest first.
    pub lights: Vec<PlacedLight>,
    pub lines: Vec<PlacedLine>,
    /// The outdoors are not a room.
    pub rooms_drawn: u64,
    /// Empty unless the [overlay](super::Rooms::overlay) is on.
    pub footprints: Vec<Footprint>,
    /// Whether a change of detail is under way.
    pub fading: bool,
    /// How many things were left out for being past a limit.
    pub omitted: u64,
    pub(super) spans: Vec<(Range<u32>, Visibility)>,
}

impl<'a, B: Backend> DrawList<'a, B> {
    pub(super) fn new() -> Self {
        let (runs, lights, lines, footprints, spans) = Default::default();
        Self { runs, moving: &[], lights, lines, rooms_drawn: 0, footprints, fading: false, omitted: 0, spans }
    }

    /// Adds instances that are drawn as `run` says, to the last run if they can be.
    pub(super) fn add(&mut self, run: Run<'a, B>, instances: Range<u32>, visibility: Visibility) {
        self.fading |= run.blend.finer != run.blend.coarser || run.dither != Dither::SOLID;
        match self.runs.last_mut() {
            Some(last) if last.continues(&run) => {
                last.distance = last.distance.min(run.distance);
                match self.spans.last_mut() {
                    Some((span, seen)) if span.end == instances.start && *seen == visibility => {
                        span.end = instances.end
                    }
                    _ => self.spans.push((instances, visibility)),
                }
                last.spans.end = self.spans.len();
            }
            _ => {
                self.runs.push(Run { spans: self.spans.len()..self.spans.len() + 1, ..run });
                self.spans.push((instances, visibility));
            }
        }
    }

    /// The instances of a run that touch one volume, in as few ranges as can be.
    pub fn ranges(&self, run: &Run<B>, volume: usize) -> impl Iterator<Item = Range<u32>> + use<'_, 'a, B> {
        let spans = self.spans[run.spans.clone()].iter();
        let mut spans = spans.filter(move |(_, seen)| seen.has(volume)).map(|(span, _)| span.clone()).peekable();
        std::iter::from_fn(move || {
            let mut range = spans.next()?;
            while let Some(next) = spans.next_if(|next| next.start == range.end) {
                range.end = next.end;
            }
            Some(range)
        })
    }

    /// From a run's first instance to its last. A moving run has all those between.
    pub fn span(&self, run: &Run<B>) -> Range<u32> {
        self.spans[run.spans.start].0.start..self.spans[run.spans.end - 1].0.end
    }

    /// How many instances a run has, in any volume.
    pub fn instance_count(&self, run: &Run<B>) -> u64 {
        self.spans[run.spans.clone()].iter().map(|(span, _)| span.len() as u64).sum()
    }
}
