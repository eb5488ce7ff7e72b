//! Playing animation clips.

use std::sync::Arc;

use farfield_shm::wire::{EntityId, Playing};

use super::{EntityView, World};
use crate::content::Clip;
use crate::limits::MAX_CLIP_SECONDS;
use crate::state::{Animation, WorldError};

impl World {
    /// Has an entity play a blend of its model's clips, and fades to that over `fade` seconds from what
    /// it was playing. A clip that is in both goes on from where it is, so a game may call this at every
    /// tick with new weights. With no clips it returns to rest. Clips change only what is drawn.
    pub fn animate(&mut self, id: EntityId, clips: &[Clip], fade: f64) -> Result<(), WorldError> {
        WorldError::unless((0.0..=MAX_CLIP_SECONDS).contains(&fade), "a fade takes from 0 to a million seconds")?;
        let entity = self.require(id)?.entity;
        let (now, at_rest) = ((self.tick_count(), self.tick_seconds()), Animation::default());
        let current = entity.current_animation().map_or(&at_rest, |played| &**played);
        let next = current.toward(clips, &entity.kind.clip_set.clips, fade, now)?;
        self.edit_entity(id, |entity| entity.components.animation = Some(Arc::new(next)))
    }

    /// The clips that have any weight in an entity's pose, each with its time as its `start`.
    pub fn playing(&self, id: EntityId) -> Vec<Clip> {
        let Some(EntityView { entity, .. }) = self.entity(id) else { return Vec::new() };
        let playing = entity
            .current_animation()
            .into_iter()
            .flat_map(|played| played.playing(id, self.tick_count(), self.tick_seconds()));
        let describe = |playing: Playing| {
            let mut clip = Clip::named(entity.kind.clip_set.clips.get(playing.clip as usize)?.name());
            clip.loops = playing.flags & Playing::LOOPS != 0;
            Some(clip.speed(playing.speed.into()).weight(playing.weight.into()).starting_at(playing.time.into()))
        };
        playing.filter_map(describe).collect()
    }
}
