//! The clips that entities play. Each is a function of the tick, so playing costs a tick nothing.

use std::sync::Arc;

use farfield_shm::wire::{self, EntityId, Playing};
use serde::Serialize;

use super::{Component, ComponentContext, SpaceChange};
use crate::content::{Clip, Invalid};
use crate::limits::MAX_BLENDED_CLIPS;
use crate::physics::SignedParts;
use crate::state::error::WorldError;

/// A fade from one blend of clips to another.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Animation {
    /// The tick at which it began.
    pub since: u64,
    /// The seconds that it takes.
    pub fade: f64,
    pub layers: Vec<AnimationLayer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct AnimationLayer {
    pub clip: u32,
    pub length: f64,
    pub loops: bool,
    /// Seconds into the clip, when the fade began.
    pub time: f64,
    pub speed: f64,
    /// Before and after the fade.
    pub weights: [f64; 2],
}

impl AnimationLayer {
    fn time_after(&self, seconds: f64) -> f64 {
        let time = self.time + self.speed * seconds;
        if self.loops && self.length > 0.0 {
            time.rem_euclid(self.length)
        } else {
            time.min(self.length).positive_part()
        }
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
        let leaving = |old: &AnimationLayer| AnimationLayer {
            time: old.time_after(seconds),
            weights: [old.weight_at(progress), 0.0],
            ..*old
        };
        let (mut old, mut layers): (Vec<_>, _) = (self.layers.iter().map(leaving).collect(), Vec::new());
        for (clip, index) in clips.iter().zip(Clip::find_all(clips, known)?) {
            let goes_on = old.iter().position(|old| old.clip == index as u32).filter(|_| clip.start.is_none());
            let (was, length) = (goes_on.map(|at| old.remove(at)), f64::from(known[index].seconds));
            let beginning = if clip.speed < 0.0 { length } else { 0.0 };
            let time = clip.start.or(was.map(|was| was.time)).unwrap_or(beginning);
            let weights = [was.map_or(0.0, |was| was.weights[0]), clip.weight];
            layers.push(AnimationLayer {
                clip: index as u32,
                length,
                loops: clip.loops,
                time,
                speed: clip.speed,
                weights,
            });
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

impl Component for Arc<Animation> {
    fn change_space(self, _: &SpaceChange) -> Option<Self> {
        Some(self)
    }

    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        Ok(())
    }
}
