//! The half of publishing that runs on the tick thread.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{ContainerKind, Encoder, Group, Light, LightKind, PacketInfo, Playing, SectionLayout};

use super::camera_and_hud_sections::OverlayEncoder;
use super::mobility::MobilityTracker;
use super::paths::PathEncoder;
use super::pending_packet::{PendingPacket, StaticChange, Status};
use super::renderable::Renderable;
use super::static_tree::SpaceContext;
use super::views_of_removed_spaces::ViewRemapper;
use crate::world::World;

/// Encodes packets. The cost is proportional to what has changed since the last one.
#[derive(Debug, Default)]
pub struct Publisher {
    /// The identity of the world that was last encoded, used to notice when it is replaced.
    world: Weak<()>,
    mobility: MobilityTracker,
    /// The spaces that have, or have had, static content.
    opened: BTreeSet<SpaceId>,
    views: ViewRemapper,
    /// The directional lights of frozen entities.
    frozen_suns: Vec<Light>,
    overlay: OverlayEncoder,
    paths: PathEncoder,
    groups: Vec<Group>,
    playing: Vec<Playing>,
    /// Whether the last packet to be finished was [loading](PacketInfo::LOADING).
    pub(super) is_loading: Arc<AtomicBool>,
}

impl Publisher {
    /// Encodes the world's current state. Pass each `pending` to
    /// [`StaticPublisher::finish`](super::StaticPublisher::finish), in order.
    pub fn encode(&mut self, world: &mut World, status: &Status<'_>, pending: &mut PendingPacket) {
        let (tick, cell_size) = (world.tick_count(), world.settings().cell_size);
        if self.world.as_ptr() != Arc::as_ptr(&world.identity) {
            (self.world, self.mobility) = (Arc::downgrade(&world.identity), MobilityTracker::new(cell_size, tick));
            self.frozen_suns.clear();
            (self.views, self.paths) = Default::default();
            world.entities.changes.render.mark_all();
            pending.restart = Some(world.library().clone());
            self.opened = world.frozen.all_procgen().map(|procgen| procgen.space).collect();
            pending.opened = self.opened.iter().map(|&space| SpaceContext::of(world, space)).collect();
        }
        let now = (&*world.globals.spaces, tick);
        world
            .entities
            .take_render_changes(|slot, entity| self.mobility.update(slot, entity, now, &mut pending.changes));
        // While paused, entities at rest become static at once, so that the image doesn't depend on which ticks were
        // published.
        self.mobility.make_idle_static(world, status.paused && !status.views.is_empty(), &mut pending.changes);
        self.list_frozen(world, pending);
        self.list_spaces(world, status, pending);

        let flag = |is_set: bool, flag: u64| if is_set { flag } else { 0 };
        pending.info = PacketInfo {
            timeline: status.timeline,
            tick,
            tick_seconds: world.tick_seconds(),
            speed: status.speed,
            cell_size_log2: cell_size.log2(),
            flags: flag(status.paused, PacketInfo::PAUSED) | flag(status.replay, PacketInfo::REPLAY),
            ..PacketInfo::default()
        };
        pending.models.clear();
        pending.models.extend(self.mobility.moving.models());
        pending.models.extend(world.levels.iter().map(|level| level.blob(world.globals.flips)));

        let encoder = &mut pending.encoder;
        encoder.begin(ContainerKind::PACKET, SectionLayout::all_in(ContainerKind::PACKET).count());
        super::sky::encode(world, encoder);
        super::water::encode(world, encoder);
        self.paths.encode(world, status.paused, encoder);
        let spaces = world.globals.spaces.records();
        encoder.reserve(spaces.len()).iter_mut().zip(spaces).for_each(|(out, space)| *out = space);
        encoder.section(&[world.settings().environment]);
        self.mobility.moving.encode(world.entities.changes.render.poses(), encoder, &mut self.groups);
        self.playing.clear();
        let played = self.mobility.animations.values();
        self.playing.extend(played.flat_map(|(id, animation)| animation.playing(*id, tick, world.tick_seconds())));
        encoder.section(&self.playing);
        self.encode_lights(world, encoder);
        self.overlay.encode(world, status.notice, encoder);
        world.globals.signals.encode(cell_size, encoder);
        encoder.section(status.cells);
        pending.mutation = status.mutation;
    }

    /// Returns whether another packet of the same tick would show more, because content is still loading.
    pub fn wants_packet(&self) -> bool {
        self.is_loading.load(Ordering::Relaxed)
    }

    /// Lists the cell ranges whose frozen chunks have changed, or all of them for a new world.
    fn list_frozen(&mut self, world: &mut World, pending: &mut PendingPacket) {
        let mut ranges = world.frozen.take_unpublished();
        let frozen = &world.frozen;
        if pending.restart.is_some() {
            ranges.extend(frozen.entries().map(|entry| entry.chunk.summary.cells));
            ranges.extend(frozen.index().records().map(|(cell, _)| cell));
        }
        if !ranges.is_empty() {
            let suns = frozen.all_tracked().filter_map(Renderable::of);
            let own = |it: Renderable| Vec::from_iter(it.suns(world.settings().cell_size));
            self.frozen_suns = suns.flat_map(own).collect();
        }
        pending.changes.extend(ranges.into_iter().map(|range| StaticChange::Frozen {
            range,
            frozen_chunks: frozen.at(range).iter().map(|entry| entry.chunk.clone()).collect(),
            is_instantiated: frozen.is_instantiated(range.space, range.min),
        }));
        pending.frozen = frozen.entities();
    }

    /// Opens the spaces that have static content for the first time, and updates each space's LOD demand.
    fn list_spaces(&mut self, world: &mut World, status: &Status<'_>, pending: &mut PendingPacket) {
        for space in pending.changes.iter().map(StaticChange::space).chain(world.config.procgen.keys().copied()) {
            pending.opened.extend(self.opened.insert(space).then(|| SpaceContext::of(world, space)));
        }
        self.opened.retain(|&space| world.globals.spaces.get(space).is_some());
        pending.demands.retain(|space, _| self.opened.contains(space));
        let views = self.views.remap(world, status.views);
        for &space in &self.opened {
            pending.demands.entry(space).or_default().update(space, world, views);
        }
    }

    fn encode_lights(&self, world: &World, encoder: &mut Encoder) {
        let sun = world.sun().map(|sun| Light {
            kind: LightKind::DIRECTIONAL,
            direction: sun.direction,
            color: sun.color,
            ..Light::default()
        });
        let lights = sun.iter().chain(&self.frozen_suns).chain(self.mobility.lights.values().flatten());
        let slots = encoder.reserve(lights.clone().count());
        slots.iter_mut().zip(lights).for_each(|(slot, light)| *slot = *light);
    }
}
