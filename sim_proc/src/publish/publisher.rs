//! The half of publishing that runs on the tick thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use farfield_shm::coords::WorldPosition;
use farfield_shm::wire::{ContainerKind, Encoder, Group, Light, LightKind, PacketInfo};

use super::builder::Demand;
use super::figure::Figure;
use super::outgoing::{Change, Outgoing, Status};
use super::overlay::Overlay;
use super::shown::Shown;
use super::still::Setting;
use crate::world::{Span, World};

/// Info, environment, looks, instances, groups, lights, cameras, HUD, lines and cells.
const SECTIONS: usize = 10;

/// Encodes packets, at a cost that follows what has changed since the last one.
#[derive(Debug, Default)]
pub struct Publisher {
    world: Weak<()>,
    shown: Shown,
    /// The directional lights of frozen entities.
    frozen_suns: Vec<Light>,
    overlay: Overlay,
    groups: Vec<Group>,
    /// Whether the last packet to be finished was [loading](PacketInfo::LOADING).
    pub(super) is_loading: Arc<AtomicBool>,
}

impl Publisher {
    /// Encodes the world as it stands. Pass each `outgoing` to [`Scenery::finish`](super::Scenery::finish),
    /// in order.
    pub fn encode(&mut self, world: &mut World, status: &Status<'_>, outgoing: &mut Outgoing) {
        let (tick, cell_size) = (world.tick_count(), world.settings().cell_size);
        if self.world.as_ptr() != Arc::as_ptr(&world.identity) {
            (self.world, self.shown) = (Arc::downgrade(&world.identity), Shown::new(cell_size, tick));
            self.frozen_suns.clear();
            world.live.unpublish_all();
            outgoing.restart = Some(Setting::of(world));
        }
        world.live.take_unpublished(|slot, entity| self.shown.update(slot, entity, tick, &mut outgoing.changes));
        // So that a picture of a paused world doesn't depend on which of its ticks had packets.
        self.shown.settle(world, status.paused && !status.views.is_empty(), &mut outgoing.changes);
        self.list_frozen(world, outgoing);
        write_demand(world, status, &mut outgoing.demand);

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
        self.is_loading.load(Ordering::Relaxed)
    }

    fn list_frozen(&mut self, world: &mut World, outgoing: &mut Outgoing) {
        let mut spans = world.frozen.take_unpublished();
        let frozen = &world.frozen;
        if outgoing.restart.is_some() {
            spans.extend(frozen.sleepers().map(|sleeper| sleeper.parcel.label.span));
            spans.extend(frozen.index().receipts().map(|(cell, _)| Span::cell(cell)));
        }
        if !spans.is_empty() {
            let suns = frozen.all_tracked().filter_map(Figure::of).filter(Figure::is_sun);
            self.frozen_suns = suns.filter_map(|sun| sun.light(world.settings().cell_size)).collect();
        }
        outgoing.changes.extend(spans.into_iter().map(|span| Change::Frozen {
            span,
            parcels: frozen.at(span).map(|sleeper| sleeper.parcel.clone()).collect(),
            is_taken: frozen.is_taken(span.min),
        }));
        outgoing.frozen = frozen.entities();
    }

    fn encode_lights(&self, world: &World, encoder: &mut Encoder) {
        let sun = world.settings().sun.map(|sun| Light {
            kind: LightKind::DIRECTIONAL,
            direction: sun.direction,
            color: sun.color,
            ..Light::default()
        });
        let lights = sun.iter().chain(&self.frozen_suns).chain(self.shown.lights.values());
        let slots = encoder.reserve(usize::from(sun.is_some()) + self.frozen_suns.len() + self.shown.lights.len());
        slots.iter_mut().zip(lights).for_each(|(slot, light)| *slot = *light);
    }
}

fn write_demand(world: &World, status: &Status<'_>, demand: &mut Demand) {
    demand.views.clear();
    demand.views.extend(status.views);
    // A corner of a cell, so that a camera which follows something changes it seldom.
    demand.lookout = (status.views.is_empty() && world.frozen.sources.land.is_some()).then(|| {
        let size = world.settings().cell_size;
        size.corner(size.cell_of(WorldPosition(world.scene_viewpoint().pose.position))).0
    });
}
