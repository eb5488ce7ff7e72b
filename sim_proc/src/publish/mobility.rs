//! Tracks which live entities are moving, and so inline in packets, and which are static, and so in blobs.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId};
use farfield_shm::wire::{EntityId, Light};

use super::moving_instances::MovingInstances;
use super::pending_packet::StaticChange;
use super::renderable::Renderable;
use crate::state::{Animation, Entity, Spaces};
use crate::world::World;

/// The ticks for which an entity must stay unchanged before it becomes static. The sweep for such entities also runs at
/// this interval, so that entities that stop together cost one rewrite of their cell.
const IDLE_TICKS: u64 = 64;

/// The mobility of each visible live entity, and the inline data of those that move.
#[derive(Debug, Default)]
pub(super) struct MobilityTracker {
    cell_size: CellSize,
    /// Indexed by entity slot.
    mobilities: Vec<Option<(EntityId, Mobility)>>,
    /// The slots that are inline. Until the next sweep it may also hold duplicates, and slots that no longer are.
    inline: Vec<u32>,
    last_sweep: u64,
    pub moving: MovingInstances,
    /// The inline lights, by slot.
    pub lights: BTreeMap<u32, Vec<Light>>,
    /// The animations of the inline entities, by slot.
    pub animations: BTreeMap<u32, (EntityId, Arc<Animation>)>,
}

#[derive(Clone, Copy, Debug)]
enum Mobility {
    Inline { changed: u64 },
    Static { space: SpaceId, cell: Cell },
}

impl MobilityTracker {
    pub fn new(cell_size: CellSize, tick: u64) -> Self {
        Self { cell_size, moving: MovingInstances::new(cell_size), last_sweep: tick, ..Self::default() }
    }

    /// Handles a slot that has changed. Returns whether later movement can be published from the pose alone, without
    /// another call.
    pub fn update(
        &mut self,
        slot: u32,
        entity: Option<&Entity>,
        (spaces, tick): (&Spaces, u64),
        changes: &mut Vec<StaticChange>,
    ) -> bool {
        if self.mobilities.len() <= slot as usize {
            self.mobilities.resize(slot as usize + 1, None);
        }
        let renderable = entity.and_then(Renderable::of);
        let before = self.mobilities[slot as usize].take();
        let is_same = before.is_some_and(|(id, _)| renderable.as_ref().is_some_and(|renderable| renderable.id == id));
        match before {
            Some((id, Mobility::Static { space, cell })) => changes.push(StaticChange::Removed { id, space, cell }),
            Some((_, Mobility::Inline { .. })) if !is_same => self.remove_inline(slot),
            _ => {}
        }
        let (Some(entity), Some(renderable)) = (entity, renderable) else { return false };

        if is_at_rest(entity) && !is_same && may_be_static(spaces, &renderable) && entity.current_animation().is_none()
        {
            self.make_static(slot, renderable, changes);
            return false;
        }
        if !matches!(before, Some((_, Mobility::Inline { .. }))) {
            self.inline.push(slot);
        }
        self.mobilities[slot as usize] = Some((renderable.id, Mobility::Inline { changed: tick }));
        self.moving.upsert(slot, &renderable);
        match entity.current_animation() {
            Some(animation) => self.animations.insert(slot, (renderable.id, animation.clone())),
            None => self.animations.remove(&slot),
        };
        let lights = Vec::from_iter(renderable.lights(self.cell_size));
        let is_dark = lights.is_empty();
        self.lights.extend((!is_dark).then_some((slot, lights)));
        is_dark && renderable.fittings.is_empty()
    }

    /// Every [`IDLE_TICKS`], moves the inline entities that have stayed unchanged that long into blobs. With
    /// `immediately`, it does so now, and also takes every entity that is at rest.
    pub fn make_idle_static(&mut self, world: &mut World, immediately: bool, changes: &mut Vec<StaticChange>) {
        let tick = world.tick_count();
        if tick >= self.last_sweep + IDLE_TICKS {
            self.last_sweep = tick;
        } else if !immediately {
            return;
        }
        let mut inline = std::mem::take(&mut self.inline);
        inline.sort_unstable();
        inline.dedup();
        inline.retain(|&slot| {
            let Some((_, Mobility::Inline { changed })) = &mut self.mobilities[slot as usize] else { return false };
            if world.entities.changes.render.take_has_moved(slot) {
                *changed = tick;
            }
            let is_overdue = *changed + IDLE_TICKS <= tick;
            if !is_overdue && !immediately {
                return true;
            }
            let is_due = |entity: &&Entity| is_overdue || is_at_rest(entity);
            let is_playing =
                |played: &Arc<Animation>| played.playing(EntityId::NONE, tick, world.tick_seconds()).next().is_some();
            let entity = world
                .entities
                .in_slot(slot)
                .filter(is_due)
                .filter(|entity| !entity.current_animation().is_some_and(is_playing));
            let Some(renderable) =
                entity.and_then(Renderable::of).filter(|it| may_be_static(&world.globals.spaces, it))
            else {
                return true;
            };
            world.entities.changes.render.stop_polling(slot);
            self.remove_inline(slot);
            self.make_static(slot, renderable, changes);
            false
        });
        self.inline = inline;
    }

    fn remove_inline(&mut self, slot: u32) {
        self.moving.remove(slot);
        self.lights.remove(&slot);
        self.animations.remove(&slot);
    }

    fn make_static(&mut self, slot: u32, renderable: Renderable, changes: &mut Vec<StaticChange>) {
        self.mobilities[slot as usize] =
            Some((renderable.id, Mobility::Static { space: renderable.space, cell: renderable.cell(self.cell_size) }));
        changes.push(StaticChange::Added(renderable));
    }
}

/// An automatic space is soon replaced, so blobs of what rests in it would cost more than they save.
fn may_be_static(spaces: &Spaces, renderable: &Renderable) -> bool {
    !renderable.has_sun() && !spaces[renderable.space].is_automatic()
}

fn is_at_rest(entity: &Entity) -> bool {
    entity.asleep || !(entity.is_movable() || entity.is_driven() || entity.components.orbit.is_some())
}
