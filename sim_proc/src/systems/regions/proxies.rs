//! Gives each region proxies of the other spaces' colliders that its bodies could reach.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::other_spaces::Surroundings;
use super::{RegionSync, static_colliders};
use crate::content::Extent;
use crate::physics::{Motion, Mounting, Pose, Proxy, ProxyKey, Region, StaticCollider, StaticColliderKey};
use crate::state::{Entities, Entity, Halt, RegionId, Spaces, pair};
use crate::systems::frames;
use crate::systems::mover_clusters::CLUSTER_SIZE;

/// Puts proxies in one region, and notes which it has put.
struct ProxyWriter<'a> {
    spaces: &'a Spaces,
    entities: &'a Entities,
    frame: SpaceId,
    region: &'a mut Region,
    wanted: BTreeSet<ProxyKey>,
}

impl RegionSync<'_> {
    pub(super) fn sync_proxies(&mut self, all: BTreeMap<RegionId, Surroundings>) -> Result<(), Halt> {
        all.into_iter().try_for_each(|(id, surroundings)| self.sync_region_proxies(id, surroundings))?;
        let carried: BTreeMap<_, _> = self.regions.all.values().flat_map(|entry| entry.region.carried()).collect();
        let before = std::mem::replace(&mut self.regions.carried, carried);
        for id in before.into_keys().filter(|id| !self.regions.carried.contains_key(id)) {
            self.regions.dirty_pairs.extend(self.contacts.of(id).map(|(other, _)| pair(id, other)));
        }
        Ok(())
    }

    fn sync_region_proxies(&mut self, id: RegionId, Surroundings { areas, bodies }: Surroundings) -> Result<(), Halt> {
        // Whole cells are taken, so that the set seldom changes. Each change rebuilds the body of a hull.
        let cells = |(space, Extent { min, max }): (SpaceId, Extent)| {
            (
                space,
                [(min / CLUSTER_SIZE).floor(), (max / CLUSTER_SIZE).ceil()]
                    .map(|corner| corner.to_array().map(|it| it as i64)),
            )
        };
        let metres = |corner: [i64; 3]| DVec3::from_array(corner.map(|it| it as f64)) * CLUSTER_SIZE;
        let areas = BTreeSet::from_iter(areas.into_iter().map(cells))
            .into_iter()
            .map(|(space, ends)| (space, Extent::of(ends.map(metres))));
        let areas = Vec::from_iter(areas);
        let fixed = areas.iter().flat_map(|&(space, area)| {
            Vec::from_iter(self.entities.fixed_solids_in(space, area).iter().map(|it| it.entity.id))
        });
        let live: BTreeSet<_> = fixed.chain(bodies).collect();

        let mut writer =
            ProxyWriter::new(&self.globals.spaces, self.entities, id.0, &mut self.regions.entry(id).region);
        live.into_iter()
            .filter_map(|id| self.entities.get(id))
            .for_each(|entity| writer.put_entity(entity, entity.is_movable()));
        for (space, area) in areas {
            self.frozen.for_each_solid(space, area, |entity| writer.put_entity(entity, false))?;
            let procgen = self.frozen.procgen(space);
            for piece in procgen.ground_in(area) {
                let key = ProxyKey::Collider(space, piece.key());
                if let Some(collider) = (!writer.wanted.contains(&key)).then(|| procgen.collider(piece)).flatten() {
                    let mounting = writer.free(space, Motion { pose: collider.pose, ..Motion::default() });
                    writer.put(key, 0, mounting, None, || Some(collider));
                }
            }
        }
        writer.remove_unwanted();
        Ok(())
    }

    /// Gives a region an anchor for a joint to a fixed `end` in `space`. Returns the region, which may have been joined
    /// to that of the space's hull.
    pub(super) fn put_anchor(&mut self, mut region: RegionId, space: SpaceId, end: Option<EntityId>) -> RegionId {
        let hull = frames::carrier(&self.globals.spaces, self.entities, space)
            .and_then(|hull| self.regions.members.get(&hull.entity.id));
        region = self.join(hull.map(|member| member.region).into_iter().chain([region]).collect()).unwrap_or(region);
        ProxyWriter::new(&self.globals.spaces, self.entities, region.0, &mut self.regions.entry(region).region)
            .put_anchor(space, end);
        region
    }
}

impl<'a> ProxyWriter<'a> {
    fn new(spaces: &'a Spaces, entities: &'a Entities, frame: SpaceId, region: &'a mut Region) -> Self {
        Self { spaces, entities, frame, region, wanted: BTreeSet::new() }
    }

    /// The mounting of something that has this `motion` in `space`, with the velocity of its origin.
    fn free(&self, space: SpaceId, motion: Motion) -> Mounting {
        Mounting::Free(motion.converted(&self.spaces.relate(space, self.frame), motion.pose.position))
    }

    /// The mounting of something that is fixed in `space`.
    fn fixed(&self, space: SpaceId, pose: Pose) -> Mounting {
        let hull = frames::carrier(self.spaces, self.entities, space).map(|hull| hull.entity.id);
        match hull.filter(|&hull| self.region.state_of(hull).is_some()) {
            Some(hull) => Mounting::Carried(hull, pose),
            None => self.free(space, Motion { pose, ..Motion::default() }),
        }
    }

    fn put_entity(&mut self, entity: &Entity, moves: bool) {
        let key = ProxyKey::Collider(entity.space, StaticColliderKey::Entity(entity.id));
        let (mounting, digest) = if self.spaces.attached_to(entity.id) == Some(self.frame) {
            (Mounting::Free(Motion::default()), entity.filter_digest())
        } else if moves {
            let velocity = entity.motion.velocity_at(entity.position(), entity.centre());
            (self.free(entity.space, Motion { velocity, ..entity.motion }), entity.filter_digest())
        } else {
            (self.fixed(entity.space, entity.pose()), entity.collider_digest())
        };
        self.put(key, digest, mounting, entity.parent(), || static_colliders::of_entity(entity));
    }

    fn put_anchor(&mut self, space: SpaceId, end: Option<EntityId>) {
        self.put(ProxyKey::Anchor(space, end), 0, self.fixed(space, Pose::default()), None, || None);
    }

    fn put<'b>(
        &mut self,
        key: ProxyKey,
        digest: u64,
        mounting: Mounting,
        parent: Option<EntityId>,
        collider: impl FnOnce() -> Option<StaticCollider<'b>>,
    ) {
        if self.wanted.insert(key) {
            let is_pushed = matches!(mounting, Mounting::Carried(..));
            let exclusions = || frames::exclusions(self.spaces, self.entities, key.space(), parent, is_pushed);
            self.region.put_proxy(key, digest, mounting, || Proxy { collider: collider(), exclusions: exclusions() });
        }
    }

    /// Removes the proxies that haven't been put. The anchors of joints stay, and are brought up to date.
    fn remove_unwanted(mut self) {
        for key in Vec::from_iter(self.region.proxies().filter(|key| !self.wanted.contains(key))) {
            match key {
                ProxyKey::Anchor(space, end) if self.region.anchors_any(key) && self.spaces.get(space).is_some() => {
                    self.put_anchor(space, end)
                }
                _ => self.region.remove_proxy(key),
            }
        }
    }
}
