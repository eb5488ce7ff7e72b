//! Buffers snapshots, and interpolates between them a little behind the newest.

use std::collections::VecDeque;
use std::sync::Arc;

use super::clock::PlaybackClock;
use super::interpolated_scene::InterpolatedScene;
use super::motion::TickMotion;
use crate::kit::scene::assets::Backend;
use crate::kit::scene::loading::{RenderSnapshot, TickData};
use crate::limits::MAX_QUEUED_PACKETS;
use crate::wire::Spaces;

/// A queue of snapshots, and the clock that plays them back.
pub struct SnapshotPlayback<B: Backend> {
    /// In order of tick, starting with the last that the clock has passed.
    queue: VecDeque<Arc<RenderSnapshot<B>>>,
    clock: PlaybackClock,
    motion: TickMotion,
    /// The two ticks that `motion` was computed for.
    motion_ticks: Option<[Arc<TickData>; 2]>,
    /// The interpolated spaces, and the `rewind` that they were computed for.
    spaces: (Spaces, Option<f64>),
}

impl<B: Backend> SnapshotPlayback<B> {
    pub fn new(first: Arc<RenderSnapshot<B>>, now: f64) -> Self {
        let clock = PlaybackClock::new(first.tick.info, now);
        Self {
            queue: [first].into(),
            clock,
            motion: TickMotion::default(),
            motion_ticks: None,
            spaces: Default::default(),
        }
    }

    pub fn newest(&self) -> &Arc<RenderSnapshot<B>> {
        &self.queue[self.queue.len() - 1]
    }

    /// Adds a snapshot that arrived at the time `at`. One from another timeline restarts the playback.
    pub fn push(&mut self, snapshot: Arc<RenderSnapshot<B>>, at: f64) {
        let (last, next) = (&self.newest().tick, &snapshot.tick);
        if next.info.timeline != last.info.timeline
            || next.info.tick < last.info.tick
            || next.cell_size != last.cell_size
        {
            *self = Self::new(snapshot, at);
            return;
        }
        if next.info.tick == last.info.tick || self.queue.len() == MAX_QUEUED_PACKETS {
            self.queue.pop_back();
        }
        self.clock.observe(snapshot.tick.info, at);
        self.queue.push_back(snapshot);
    }

    /// Advances the clock, and returns the scene to show at `now`.
    pub fn scene_at(&mut self, now: f64) -> InterpolatedScene<'_, B> {
        let shown = self.clock.advance(now);
        let time_of = |snapshot: &Arc<RenderSnapshot<B>>| self.clock.relative_tick(snapshot.tick.info.tick);
        while self.queue.len() > 2 && time_of(&self.queue[1]) < shown {
            self.queue.pop_front();
        }
        let (earlier, later) = (&self.queue[0], self.queue.get(1).unwrap_or(&self.queue[0]));
        let span = time_of(later) - time_of(earlier);
        let rewind = if span > 0.0 { ((time_of(later) - shown) / span).clamp(0.0, 1.0) } else { 0.0 };

        let pair = [&earlier.tick, &later.tick];
        if !self
            .motion_ticks
            .as_ref()
            .is_some_and(|motion_ticks| motion_ticks.iter().zip(pair).all(|(a, b)| Arc::ptr_eq(a, b)))
        {
            self.motion.compute(&earlier.tick, later);
            (self.motion_ticks, self.spaces.1) = (Some(pair.map(Arc::clone)), None);
        }
        let spaces_are_fixed = rewind == 0.0 || earlier.tick.has_same_spaces(&later.tick);
        if !spaces_are_fixed && self.spaces.1.replace(rewind) != Some(rewind) {
            self.spaces.0.interpolate(&earlier.tick.spaces, &later.tick.spaces, 1.0 - rewind);
        }
        let spaces = if spaces_are_fixed { &later.tick.spaces } else { &self.spaces.0 };
        InterpolatedScene { snapshot: later, rewind, spaces, motion: &self.motion, earlier: &earlier.tick }
    }
}
