//! The clips that entities play. Each is a function of the tick, so playing costs a tick nothing.

use std::sync::Arc;

use farfield_shm::wire::{self, EntityId, Playing};
use serde::{Deserialize, Serialize};

use super::{Entity, EntityView, World, WorldError};
use crate::content::{Clip, Invalid};
use crate::limits::{MAX_BLENDED_CLIPS, MAX_CLIP_SECONDS};

/// A fade from one blend of clips to another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Animation {
    /// The tick at which it began.
    since: u64,
    /// The seconds that it takes.
    fade: f64,
    layers: Vec<Layer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Layer {
    clip: u32,
    length: f64,
    loops: bool,
    /// Seconds into the clip, when the fade began.
    time: f64,
    speed: f64,
    /// Before and after the fade.
    weights: [f64; 2],
}

impl Layer {
    fn time_after(&self, seconds: f64) -> f64 {
        let time = self.time + self.speed * seconds;
        if self.loops && self.length > 0.0 { time.rem_euclid(self.length) } else { time.min(self.length).max(0.0) }
    }

    fn weight_at(&self, progress: f64) -> f64 {
        self.weights[0] * (1.0 - progress) + self.weights[1] * progress
    }
}

impl Animation {
    /// The seconds since it began, and the share of the fade that is done.
    fn progress(&self, tick: u64, tick_seconds: f64) -> (f64, f64) {
        let seconds = tick.saturating_sub(self.since) as f64 * tick_seconds;
        (seconds, if seconds < self.fade { seconds / self.fade } else { 1.0 })
    }

    /// A fade that starts at `tick`, from wherever this one has got to, and ends at `clips`.
    pub fn toward(
        &self,
        clips: &[Clip],
        known: &[wire::Clip],
        fade: f64,
        (tick, tick_seconds): (u64, f64),
    ) -> Result<Self, Invalid> {
        let (seconds, progress) = self.progress(tick, tick_seconds);
        let leaving =
            |old: &Layer| Layer { time: old.time_after(seconds), weights: [old.weight_at(progress), 0.0], ..*old };
        let (mut old, mut layers): (Vec<_>, _) = (self.layers.iter().map(leaving).collect(), Vec::new());
        for (clip, index) in clips.iter().zip(Clip::find_all(clips, known)?) {
            let goes_on = old.iter().position(|old| old.clip == index as u32).filter(|_| clip.start.is_none());
            let (was, length) = (goes_on.map(|at| old.remove(at)), f64::from(known[index].seconds));
            let beginning = if clip.speed < 0.0 { length } else { 0.0 };
            let time = clip.start.or(was.map(|was| was.time)).unwrap_or(beginning);
            let weights = [was.map_or(0.0, |was| was.weights[0]), clip.weight];
            layers.push(Layer { clip: index as u32, length, loops: clip.loops, time, speed: clip.speed, weights });
        }
        // A game that restarts a clip at every tick would otherwise leave a trail of them without end.
        old.retain(|old| fade > 0.0 && old.weights[0] > 1e-3);
        old.sort_by(|a, b| b.weights[0].total_cmp(&a.weights[0]));
        layers.extend(old.into_iter().take(MAX_BLENDED_CLIPS));
        Ok(Self { since: tick, fade, layers })
    }

    /// What has any weight at a tick, as a packet has it.
    pub fn playing(&self, id: EntityId, tick: u64, tick_seconds: f64) -> impl Iterator<Item = Playing> {
        let (seconds, progress) = self.progress(tick, tick_seconds);
        self.layers.iter().filter(move |layer| layer.weight_at(progress) > 0.0).map(move |layer| {
            let time = layer.time_after(seconds);
            let is_over = !layer.loops && time != layer.time + layer.speed * seconds;
            Playing {
                id,
                clip: layer.clip,
                flags: if layer.loops { Playing::LOOPS } else { 0 },
                time: time as f32,
                speed: if is_over { 0.0 } else { layer.speed as f32 },
                weight: layer.weight_at(progress) as f32,
                weight_rate: if progress < 1.0 {
                    ((layer.weights[1] - layer.weights[0]) / self.fade) as f32
                } else {
                    0.0
                },
            }
        })
    }
}

impl Entity {
    /// What it has been told to play, or else what its blueprint has played since the world began.
    pub(crate) fn played(&self) -> Option<&Arc<Animation>> {
        self.animation.as_ref().or(self.kind.animation.as_ref()).filter(|animation| !animation.layers.is_empty())
    }

    /// Has its blueprint's clips begin now.
    pub(super) fn begin_clips(&mut self, tick: u64) {
        self.animation =
            self.kind.animation.as_deref().map(|first| Arc::new(Animation { since: tick, ..first.clone() }));
    }
}

impl<'a> EntityView<'a> {
    /// The name of each clip that its model has, and its length in seconds.
    pub fn clips(self) -> impl Iterator<Item = (&'a str, f64)> {
        self.entity.kind.repertoire.clips.iter().map(|clip| (clip.name(), clip.seconds.into()))
    }
}

impl World {
    /// Has an entity play a blend of its model's clips, and fades to that over `fade` seconds from what
    /// it was playing. A clip that is in both goes on from where it is, so a game may call this at every
    /// tick with new weights. With no clips it returns to rest. Clips change only what is drawn.
    pub fn animate(&mut self, id: EntityId, clips: &[Clip], fade: f64) -> Result<(), WorldError> {
        WorldError::unless((0.0..=MAX_CLIP_SECONDS).contains(&fade), "a fade takes from 0 to a million seconds")?;
        let entity = self.live.get(id).ok_or(WorldError::NotLive(id))?;
        let (now, at_rest) = ((self.tick_count(), self.tick_seconds()), Animation::default());
        let next = entity.played().map_or(&at_rest, |played| &**played).toward(
            clips,
            &entity.kind.repertoire.clips,
            fade,
            now,
        )?;
        self.live.edit(id, |entity, _| entity.animation = Some(Arc::new(next))).ok_or(WorldError::NotLive(id))
    }

    /// The clips that have any weight in an entity's pose, each with its time as its `start`.
    pub fn playing(&self, id: EntityId) -> Vec<Clip> {
        let Some(EntityView { entity, .. }) = self.entity(id) else { return Vec::new() };
        let playing =
            entity.played().into_iter().flat_map(|played| played.playing(id, self.tick_count(), self.tick_seconds()));
        let describe = |playing: Playing| {
            let mut clip = Clip::named(entity.kind.repertoire.clips.get(playing.clip as usize)?.name());
            clip.loops = playing.flags & Playing::LOOPS != 0;
            Some(clip.speed(playing.speed.into()).weight(playing.weight.into()).starting_at(playing.time.into()))
        };
        playing.filter_map(describe).collect()
    }
}
