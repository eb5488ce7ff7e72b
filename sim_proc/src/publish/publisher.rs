//! The half of publishing that runs on the tick thread.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{ContainerKind, Encoder, Group, Light, LightKind, PacketInfo, Playing};

use super::figure::Figure;
use super::outgoing::{Change, Outgoing, Status};
use super::overlay::Overlay;
use super::shown::Shown;
use super::still::Setting;
use super::views::Views;
use crate::world::World;

/// Info, spaces, environment, looks, instances, groups, clips, lights, cameras, HUD, levels, lines, attributes,
/// events and cells.
const SECTIONS: usize = 15;

/// Encodes packets, at a cost that follows what has changed since the last one.
#[derive(Debug, Default)]
pub struct Publisher {
    world: Weak<()>,
    shown: Shown,
    /// The spaces that have, or have had, still content.
    opened: BTreeSet<SpaceId>,
    views: Views,
    /// The directional lights of frozen entities.
    frozen_suns: Vec<Light>,
    overlay: Overlay,
    groups: Vec<Group>,
    playing: Vec<Playing>,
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
            self.views = Views::default();
            world.live.news.repeat_all();
            outgoing.restart = Some(world.library().clone());
            self.opened = world.frozen.all_sources().map(|sources| sources.space).collect();
            outgoing.opened = self.opened.iter().map(|&space| Setting::of(world, space)).collect();
        }
        world.live.take_news(|slot, entity| self.shown.update(slot, entity, tick, &mut outgoing.changes));
        // So that a picture of a paused world doesn't depend on which of its ticks had packets.
        self.shown.settle(world, status.paused && !status.views.is_empty(), &mut outgoing.changes);
        self.list_frozen(world, outgoing);
        self.list_spaces(world, status, outgoing);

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
        outgoing.models.extend(world.levels.iter().map(|level| level.blob(world.state.flips)));

        let encoder = &mut outgoing.encoder;
        encoder.begin(ContainerKind::PACKET, SECTIONS + super::sky::SECTIONS);
        super::sky::encode(world, encoder);
        let spaces = world.state.spaces.records();
        encoder.reserve(spaces.len()).iter_mut().zip(spaces).for_each(|(out, space)| *out = space);
        encoder.section(&[world.settings().environment]);
        self.shown.moving.encode(world.live.news.poses(), encoder, &mut self.groups);
        self.playing.clear();
        let played = self.shown.animations.values();
        self.playing.extend(played.flat_map(|(id, animation)| animation.playing(*id, tick, world.tick_seconds())));
        encoder.section(&self.playing);
        self.encode_lights(world, encoder);
        self.overlay.encode(world, status.notice, encoder);
        world.encode_signals(encoder);
        encoder.section(status.cells);
        outgoing.drill = world.drill();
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
            spans.extend(frozen.index().receipts().map(|(cell, _)| cell));
        }
        if !spans.is_empty() {
            let suns = frozen.all_tracked().filter_map(Figure::of).filter(Figure::is_sun);
            self.frozen_suns = suns.filter_map(|sun| sun.light(world.settings().cell_size)).collect();
        }
        outgoing.changes.extend(spans.into_iter().map(|span| Change::Frozen {
            span,
            parcels: frozen.at(span).map(|sleeper| sleeper.parcel.clone()).collect(),
            is_taken: frozen.is_taken(span.space, span.min),
        }));
        outgoing.frozen = frozen.entities();
    }

    /// Opens the spaces that have their first still content, and says what each is wanted for.
    fn list_spaces(&mut self, world: &World, status: &Status<'_>, outgoing: &mut Outgoing) {
        for space in outgoing.changes.iter().map(Change::space) {
            outgoing.opened.extend(self.opened.insert(space).then(|| Setting::of(world, space)));
        }
        self.opened.retain(|&space| world.state.spaces.get(space).is_some());
        outgoing.demands.retain(|space, _| self.opened.contains(space));
        let views = self.views.place(world, status.views);
        for &space in &self.opened {
            outgoing.demands.entry(space).or_default().look_into(space, world, views);
        }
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
