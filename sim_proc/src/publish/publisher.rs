//! The half of publishing that runs on the tick thread.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use farfield_shm::coords::{Cell, CellSize};
use farfield_shm::wire::{ContainerKind, Encoder, EntityId, Group, Light, LightKind, PacketInfo};

use super::figure::Figure;
use super::moving::Moving;
use super::outgoing::{Change, Outgoing, Status};
use super::overlay::Overlay;
use crate::world::{Entity, World};

/// Ticks for which an entity must go unchanged before it leaves the packet for a blob. Entities are
/// also looked over this often, so that those that stop together cost one rewrite of their cell.
const SETTLING_TICKS: u64 = 64;
/// Info, environment, looks, instances, groups, lights, cameras, HUD, lines and cells.
const SECTIONS: usize = 10;

/// Encodes packets, at a cost that follows what has changed since the last one.
#[derive(Debug, Default)]
pub struct Publisher {
    world: Weak<()>,
    shown: Shown,
    overlay: Overlay,
    groups: Vec<Group>,
    last_settled: u64,
}

/// How each entity is being shown.
#[derive(Debug, Default)]
struct Shown {
    cell_size: CellSize,
    /// By slot of the world's table.
    places: Vec<Option<(EntityId, Place)>>,
    /// The slots that are inline, and some that were since they were last looked over.
    inline: Vec<u32>,
    moving: Moving,
    /// The inline lights, by slot.
    lights: BTreeMap<u32, Light>,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    Inline { changed: u64 },
    Still { cell: Cell },
}

impl Publisher {
    /// Encodes the world as it stands. Pass each `outgoing` to [`Scenery::finish`](super::Scenery::finish),
    /// in order.
    pub fn encode(&mut self, world: &mut World, status: &Status<'_>, outgoing: &mut Outgoing) {
        let (tick, cell_size) = (world.tick_count(), world.settings().cell_size);
        if self.world.as_ptr() != Arc::as_ptr(&world.identity) {
            self.world = Arc::downgrade(&world.identity);
            self.shown = Shown { cell_size, moving: Moving::new(cell_size), ..Shown::default() };
            self.last_settled = tick;
            world.live.unpublish_all();
            outgoing.changes.push(Change::Restart { cell_size, library: world.library().clone() });
        }
        world.live.take_unpublished(|slot, entity| self.shown.update(slot, entity, tick, &mut outgoing.changes));
        if tick >= self.last_settled + SETTLING_TICKS {
            self.last_settled = tick;
            self.shown.settle(world, &mut outgoing.changes);
        }

        let flag = |is_set: bool, flag: u64| if is_set { flag } else { 0 };
        outgoing.info = PacketInfo {
            timeline: status.timeline,
            tick,
            tick_seconds: world.tick_seconds(),
            speed: status.speed,
            cell_size_log2: cell_size.log2(),
            flags: flag(status.paused, PacketInfo::PAUSED) | flag(status.replay, PacketInfo::REPLAY),
            ..PacketInfo::default()
        };
        outgoing.models.clear();
        outgoing.models.extend(self.shown.moving.models());

        let encoder = &mut outgoing.encoder;
        encoder.begin(ContainerKind::PACKET, SECTIONS);
        encoder.section(&[world.settings().environment]);
        self.shown.moving.encode(encoder, &mut self.groups);
        self.encode_lights(world, encoder);
        self.overlay.encode(world, status.notice, encoder);
        encoder.section(status.cells);
    }

    /// Whether another packet of the same tick would show more.
    pub fn wants_packet(&self) -> bool {
        false
    }

    fn encode_lights(&self, world: &World, encoder: &mut Encoder) {
        let sun = world.settings().sun.map(|sun| Light {
            kind: LightKind::DIRECTIONAL,
            direction: sun.direction,
            color: sun.color,
            ..Light::default()
        });
        let slots = encoder.reserve(usize::from(sun.is_some()) + self.shown.lights.len());
        slots.iter_mut().zip(sun.iter().chain(self.shown.lights.values())).for_each(|(slot, light)| *slot = *light);
    }
}

impl Shown {
    /// Catches up with a slot that has changed.
    fn update(&mut self, slot: u32, entity: Option<&Entity>, tick: u64, changes: &mut Vec<Change>) {
        if self.places.len() <= slot as usize {
            self.places.resize(slot as usize + 1, None);
        }
        let figure = entity.and_then(Figure::of);
        let before = self.places[slot as usize].take();
        let is_same = before.is_some_and(|(id, _)| figure.as_ref().is_some_and(|figure| figure.id == id));
        match before {
            Some((id, Place::Still { cell })) => changes.push(Change::Stirred { id, cell }),
            Some((_, Place::Inline { .. })) if !is_same => self.take_inline(slot),
            _ => {}
        }
        let (Some(entity), Some(figure)) = (entity, figure) else { return };

        let is_at_rest = entity.asleep || !(entity.is_movable() || entity.is_driven());
        if is_at_rest && !is_same && !figure.is_sun() {
            return self.make_still(slot, figure, changes);
        }
        if !matches!(before, Some((_, Place::Inline { .. }))) {
            self.inline.push(slot);
        }
        self.places[slot as usize] = Some((figure.id, Place::Inline { changed: tick }));
        self.moving.put(slot, &figure);
        self.lights.extend(figure.light(self.cell_size).map(|light| (slot, light)));
    }

    /// Moves the inline entities that have long gone unchanged into blobs.
    fn settle(&mut self, world: &World, changes: &mut Vec<Change>) {
        let mut inline = std::mem::take(&mut self.inline);
        inline.sort_unstable();
        inline.dedup();
        inline.retain(|&slot| {
            let Some((_, Place::Inline { changed })) = self.places[slot as usize] else { return false };
            let entity = world.live.in_slot(slot).filter(|_| changed + SETTLING_TICKS <= world.tick_count());
            let Some(figure) = entity.and_then(Figure::of).filter(|figure| !figure.is_sun()) else { return true };
            self.take_inline(slot);
            self.make_still(slot, figure, changes);
            false
        });
        self.inline = inline;
    }

    fn take_inline(&mut self, slot: u32) {
        self.moving.remove(slot);
        self.lights.remove(&slot);
    }

    fn make_still(&mut self, slot: u32, figure: Figure, changes: &mut Vec<Change>) {
        self.places[slot as usize] = Some((figure.id, Place::Still { cell: figure.cell(self.cell_size) }));
        changes.push(Change::Settled(figure));
    }
}
