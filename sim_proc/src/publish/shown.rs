//! Which live entities travel inline, and which are in blobs.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId};
use farfield_shm::wire::{EntityId, Light};

use super::figure::Figure;
use super::moving::Moving;
use super::outgoing::Change;
use crate::world::{Animation, Entity, World};

/// Ticks for which an entity must go unchanged before it leaves the packet for a blob. Entities are
/// also looked over this often, so that those that stop together cost one rewrite of their cell.
const SETTLING_TICKS: u64 = 64;

/// How each entity is being shown.
#[derive(Debug, Default)]
pub(super) struct Shown {
    cell_size: CellSize,
    /// By slot of the world's table.
    places: Vec<Option<(EntityId, Place)>>,
    /// The slots that are inline, and some that were since they were last looked over.
    inline: Vec<u32>,
    last_settled: u64,
    pub moving: Moving,
    /// The inline lights, by slot.
    pub lights: BTreeMap<u32, Light>,
    /// What the inline entities play, by slot.
    pub animations: BTreeMap<u32, (EntityId, Arc<Animation>)>,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    Inline { changed: u64 },
    Still { space: SpaceId, cell: Cell },
}

impl Shown {
    pub fn new(cell_size: CellSize, tick: u64) -> Self {
        Self { cell_size, moving: Moving::new(cell_size), last_settled: tick, ..Self::default() }
    }

    /// Catches up with a slot that has changed, and says whether its pose is all that it needs while it only moves.
    pub fn update(&mut self, slot: u32, entity: Option<&Entity>, tick: u64, changes: &mut Vec<Change>) -> bool {
        if self.places.len() <= slot as usize {
            self.places.resize(slot as usize + 1, None);
        }
        let figure = entity.and_then(Figure::of);
        let before = self.places[slot as usize].take();
        let is_same = before.is_some_and(|(id, _)| figure.as_ref().is_some_and(|figure| figure.id == id));
        match before {
            Some((id, Place::Still { space, cell })) => changes.push(Change::Stirred { id, space, cell }),
            Some((_, Place::Inline { .. })) if !is_same => self.take_inline(slot),
            _ => {}
        }
        let (Some(entity), Some(figure)) = (entity, figure) else { return false };

        if is_at_rest(entity) && !is_same && !figure.is_sun() && entity.played().is_none() {
            self.make_still(slot, figure, changes);
            return false;
        }
        if !matches!(before, Some((_, Place::Inline { .. }))) {
            self.inline.push(slot);
        }
        self.places[slot as usize] = Some((figure.id, Place::Inline { changed: tick }));
        self.moving.put(slot, &figure);
        match entity.played() {
            Some(animation) => self.animations.insert(slot, (figure.id, animation.clone())),
            None => self.animations.remove(&slot),
        };
        let light = figure.light(self.cell_size);
        self.lights.extend(light.map(|light| (slot, light)));
        light.is_none()
    }

    /// Now and then, moves the inline entities that have long gone unchanged into blobs. With
    /// `at_once`, it does so now and takes all that are at rest.
    pub fn settle(&mut self, world: &mut World, at_once: bool, changes: &mut Vec<Change>) {
        let tick = world.tick_count();
        if tick >= self.last_settled + SETTLING_TICKS {
            self.last_settled = tick;
        } else if !at_once {
            return;
        }
        let mut inline = std::mem::take(&mut self.inline);
        inline.sort_unstable();
        inline.dedup();
        inline.retain(|&slot| {
            let Some((_, Place::Inline { changed })) = &mut self.places[slot as usize] else { return false };
            if world.live.news.take_has_moved(slot) {
                *changed = tick;
            }
            let is_overdue = *changed + SETTLING_TICKS <= tick;
            if !is_overdue && !at_once {
                return true;
            }
            let is_due = |entity: &&Entity| is_overdue || is_at_rest(entity);
            let plays =
                |played: &Arc<Animation>| played.playing(EntityId::NONE, tick, world.tick_seconds()).next().is_some();
            let entity = world.live.in_slot(slot).filter(is_due).filter(|entity| !entity.played().is_some_and(plays));
            let Some(figure) = entity.and_then(Figure::of).filter(|figure| !figure.is_sun()) else { return true };
            world.live.news.unfollow(slot);
            self.take_inline(slot);
            self.make_still(slot, figure, changes);
            false
        });
        self.inline = inline;
    }

    fn take_inline(&mut self, slot: u32) {
        self.moving.remove(slot);
        self.lights.remove(&slot);
        self.animations.remove(&slot);
    }

    fn make_still(&mut self, slot: u32, figure: Figure, changes: &mut Vec<Change>) {
        self.places[slot as usize] =
            Some((figure.id, Place::Still { space: figure.space, cell: figure.cell(self.cell_size) }));
        changes.push(Change::Settled(figure));
    }
}

fn is_at_rest(entity: &Entity) -> bool {
    entity.asleep || !(entity.is_movable() || entity.is_driven() || entity.coast.is_some())
}
