//! The draw list: the batches, lights and lines that are left after culling.

use std::ops::Range;

use glam::Affine3A;

use super::eye_relative::{EyeRelativeLight, EyeRelativeLine};
use super::portals::{RoomFootprint, ScreenRect};
use crate::kit::scene::assets::{Backend, LoadedModel, LoadedPart};
use crate::kit::scene::view::{CellCorner, DitherRange, LodBlend, VisibilityMask};
use crate::wire::{DetailLevel, Instance, Look};

/// Instances that share a model, a LOD and all other draw state.
pub struct DrawBatch<'a, B: Backend> {
    pub model: &'a LoadedModel<B>,
    /// The instance buffer of their static node, or `None` if they are in [`DrawList::moving`].
    pub static_instances: Option<&'a B::Instances>,
    /// The table that their `look` indices refer to.
    pub looks: &'a [Look],
    /// The corner that their offsets are measured from. Their rotations are in its axes.
    pub corner: CellCorner,
    pub mirrored: bool,
    /// The first instance's transform. A batch of a transparent model has only one instance.
    pub cell_from_model: Affine3A,
    /// Metres from the eye to the nearest instance.
    pub distance: f32,
    /// The scissor rectangle for the camera's pass.
    pub scissor: ScreenRect,
    pub(crate) blend: LodBlend,
    pub(crate) dither: DitherRange,
    pub(crate) spans: Range<usize>,
}

impl<B: Backend> DrawBatch<'_, B> {
    /// Returns the levels at which to draw one of the model's parts, each with its dither range.
    pub fn levels(&self, part: &LoadedPart<B>) -> impl Iterator<Item = (DetailLevel, DitherRange)> + use<B> {
        let LodBlend { finer, coarser, fine_steps } = self.blend;
        let levels = [finer, coarser].map(|lod| part.level(self.model.lod_errors[usize::from(lod)]));
        let dithers = if levels[0] == levels[1] { [Some(self.dither), None] } else { self.dither.split(fine_steps) };
        levels.into_iter().zip(dithers).filter_map(|(level, dither)| Some((level, dither?)))
    }

    /// Returns the most indices that one instance draws.
    pub fn max_index_count(&self) -> u64 {
        let [finer, coarser] =
            [self.blend.finer, self.blend.coarser].map(|lod| self.model.lod_index_counts[usize::from(lod)]);
        if self.blend.finer == self.blend.coarser { finer } else { finer + coarser }
    }

    fn can_merge(&self, other: &Self) -> bool {
        let same_buffer =
            self.static_instances.map(std::ptr::from_ref) == other.static_instances.map(std::ptr::from_ref);
        let merge_key = |batch: &Self| (batch.corner, batch.mirrored, batch.blend, batch.dither, batch.scissor);
        same_buffer
            && std::ptr::eq(self.model, other.model)
            && merge_key(self) == merge_key(other)
            && !self.model.is_transparent
    }
}

/// Everything that one frame draws, in all of its passes.
pub struct DrawList<'a, B: Backend> {
    pub batches: Vec<DrawBatch<'a, B>>,
    /// The moving instances, interpolated, with their offsets in render space.
    pub moving: &'a [Instance],
    /// The point and spot lights that reach into view, the nearest first.
    pub lights: Vec<EyeRelativeLight>,
    pub lines: Vec<EyeRelativeLine>,
    /// The number of rooms drawn, not counting the outdoors.
    pub rooms_drawn: u64,
    /// Empty unless the [overlay](super::PortalCuller::overlay) is on.
    pub footprints: Vec<RoomFootprint>,
    /// Whether a LOD cross-fade is in progress.
    pub fading: bool,
    /// The number of items left out for being past a limit.
    pub omitted: u64,
    pub(crate) spans: Vec<(Range<u32>, VisibilityMask)>,
}

impl<'a, B: Backend> DrawList<'a, B> {
    pub(crate) fn new() -> Self {
        let (batches, lights, lines, footprints, spans) = Default::default();
        Self { batches, moving: &[], lights, lines, rooms_drawn: 0, footprints, fading: false, omitted: 0, spans }
    }

    /// Adds instances with the draw state of `batch`, and merges them into the last batch if it matches.
    pub(crate) fn add(&mut self, batch: DrawBatch<'a, B>, instances: Range<u32>, visibility: VisibilityMask) {
        self.fading |= batch.blend.finer != batch.blend.coarser || batch.dither != DitherRange::SOLID;
        match self.batches.last_mut() {
            Some(last) if last.can_merge(&batch) => {
                last.distance = last.distance.min(batch.distance);
                match self.spans.last_mut() {
                    Some((span, mask)) if span.end == instances.start && *mask == visibility => {
                        span.end = instances.end
                    }
                    _ => self.spans.push((instances, visibility)),
                }
                last.spans.end = self.spans.len();
            }
            _ => {
                self.batches.push(DrawBatch { spans: self.spans.len()..self.spans.len() + 1, ..batch });
                self.spans.push((instances, visibility));
            }
        }
    }

    /// Returns the instances of a batch that intersect one frustum, with adjacent ranges merged.
    pub fn ranges(&self, batch: &DrawBatch<B>, frustum: usize) -> impl Iterator<Item = Range<u32>> + use<'_, 'a, B> {
        let spans = self.spans[batch.spans.clone()].iter();
        let mut spans = spans.filter(move |(_, mask)| mask.has(frustum)).map(|(span, _)| span.clone()).peekable();
        std::iter::from_fn(move || {
            let mut range = spans.next()?;
            while let Some(next) = spans.next_if(|next| next.start == range.end) {
                range.end = next.end;
            }
            Some(range)
        })
    }

    /// Returns the range from a batch's first instance to its last. A batch of moving instances has no gaps.
    pub fn span(&self, batch: &DrawBatch<B>) -> Range<u32> {
        self.spans[batch.spans.start].0.start..self.spans[batch.spans.end - 1].0.end
    }

    /// Returns the number of a batch's instances that intersect any frustum.
    pub fn instance_count(&self, batch: &DrawBatch<B>) -> u64 {
        self.spans[batch.spans.clone()].iter().map(|(span, _)| span.len() as u64).sum()
    }
}
