//! Plays snapshots back evenly, a little behind the newest.

use std::collections::VecDeque;
use std::sync::Arc;

use super::clock::Clock;
use super::motion::Motion;
use super::{Backend, Bearings, Snapshot, Tick, Viewpoint};
use crate::limits::MAX_QUEUED_PACKETS;
use crate::wire::{Camera, CameraMode, EntityId, PlayerId, Playing, Spaces};

pub struct Playback<B: Backend> {
    /// In order of tick, from the last that the clock has passed.
    queue: VecDeque<Arc<Snapshot<B>>>,
    clock: Clock,
    motion: Motion,
    /// The ticks that `motion` is between.
    paired: Option<[Arc<Tick>; 2]>,
    /// The spaces between those ticks, and the rewind that they were worked out for.
    spaces: (Spaces, Option<f64>),
}

/// An instant between two ticks. What exists is what the later one has.
pub struct Moment<'a, B: Backend> {
    pub snapshot: &'a Arc<Snapshot<B>>,
    /// How far back toward the earlier tick it is, from 0 to 1.
    pub rewind: f64,
    /// Where the spaces are at this instant.
    pub spaces: &'a Spaces,
    pub(super) motion: &'a Motion,
    earlier: &'a Tick,
}

impl<B: Backend> Playback<B> {
    pub fn new(first: Arc<Snapshot<B>>, now: f64) -> Self {
        let clock = Clock::new(first.tick.info, now);
        Self { queue: [first].into(), clock, motion: Motion::default(), paired: None, spaces: Default::default() }
    }

    pub fn newest(&self) -> &Arc<Snapshot<B>> {
        &self.queue[self.queue.len() - 1]
    }

    /// Adds a snapshot that arrived `at` this time. One from another timeline starts afresh.
    pub fn push(&mut self, snapshot: Arc<Snapshot<B>>, at: f64) {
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

    /// What to show `now`.
    pub fn moment(&mut self, now: f64) -> Moment<'_, B> {
        let shown = self.clock.advance(now);
        let time_of = |snapshot: &Arc<Snapshot<B>>| self.clock.scale(snapshot.tick.info.tick);
        while self.queue.len() > 2 && time_of(&self.queue[1]) < shown {
            self.queue.pop_front();
        }
        let (earlier, later) = (&self.queue[0], self.queue.get(1).unwrap_or(&self.queue[0]));
        let span = time_of(later) - time_of(earlier);
        let rewind = if span > 0.0 { ((time_of(later) - shown) / span).clamp(0.0, 1.0) } else { 0.0 };

        let pair = [&earlier.tick, &later.tick];
        if !self.paired.as_ref().is_some_and(|paired| paired.iter().zip(pair).all(|(a, b)| Arc::ptr_eq(a, b))) {
            self.motion.between(&earlier.tick, later);
            (self.paired, self.spaces.1) = (Some(pair.map(Arc::clone)), None);
        }
        let still = rewind == 0.0 || earlier.tick.has_spaces_like(&later.tick);
        if !still && self.spaces.1.replace(rewind) != Some(rewind) {
            self.spaces.0.interpolate(&earlier.tick.spaces, &later.tick.spaces, 1.0 - rewind);
        }
        let spaces = if still { &later.tick.spaces } else { &self.spaces.0 };
        Moment { snapshot: later, rewind, spaces, motion: &self.motion, earlier: &earlier.tick }
    }
}

impl<'a, B: Backend> Moment<'a, B> {
    /// How the spaces lie from `viewpoint`.
    pub fn bearings(&self, viewpoint: Viewpoint) -> Bearings<'a> {
        Bearings::new(self.spaces.tree(), viewpoint)
    }

    /// The clips that an entity plays, at this instant.
    pub fn playing(&self, id: EntityId) -> impl Iterator<Item = Playing> {
        let Tick { info, playing, .. } = &*self.snapshot.tick;
        let seconds =
            (self.rewind * info.tick.saturating_sub(self.earlier.info.tick) as f64 * info.tick_seconds) as f32;
        let from = &playing[playing.partition_point(|playing| playing.id < id)..];
        from.iter().take_while(move |playing| playing.id == id).map(move |playing| playing.rewound(seconds))
    }

    /// Where `player` looks from, if the simulation drives their camera.
    pub fn driven(&self, player: PlayerId) -> Option<Viewpoint> {
        let tick = &self.snapshot.tick;
        let camera = tick.camera_for(player).filter(|camera| camera.mode == CameraMode::DRIVEN)?;
        let mut viewpoint = Viewpoint::of(camera, tick.cell_size);
        if let Some(earlier) = self.earlier_camera(player).map(|earlier| Viewpoint::of(earlier, tick.cell_size))
            && let Some(earlier) = earlier.carried(self.motion.spaces.tree(), camera.space)
            && let Some(back) = viewpoint.place.to(&earlier.place, tick.cell_size)
        {
            viewpoint.place = viewpoint.place.moved(back * self.rewind, tick.cell_size);
            if viewpoint.rotation != earlier.rotation {
                viewpoint.rotation = viewpoint.rotation.slerp(earlier.rotation, self.rewind).normalize();
            }
            viewpoint.fov += (earlier.fov - viewpoint.fov) * self.rewind as f32;
        }
        Some(viewpoint)
    }

    /// Whether `player`'s camera has jumped between the two ticks.
    pub fn is_cut(&self, player: PlayerId) -> bool {
        self.snapshot.tick.camera_for(player).is_some() && self.earlier_camera(player).is_none()
    }

    fn earlier_camera(&self, player: PlayerId) -> Option<&Camera> {
        let identity = |camera: &Camera| (camera.player, camera.mode, camera.discontinuity);
        let later = identity(self.snapshot.tick.camera_for(player)?);
        self.earlier.camera_for(player).filter(|earlier| identity(earlier) == later)
    }

    /// Whether everything stands just where the later tick has it.
    pub fn is_motionless(&self) -> bool {
        self.rewind == 0.0 || self.earlier.is_posed_like(&self.snapshot.tick)
    }
}
