//! Makes solid all that a region's bodies could reach: fixed entities, frozen ones, and the ground.

use rustc_hash::FxHashSet;

use super::RegionSync;
use crate::physics::{Region, StaticCollider, StaticColliderKey};
use crate::state::{Entity, Halt, RegionId, claim_grid};

impl RegionSync<'_> {
    pub(super) fn sync_static_colliders(&mut self) -> Result<(), Halt> {
        for place in self.entities.changes.physics.take_static_cells() {
            for (_, id) in self.regions.claims.overlapping(place) {
                self.regions.all.entry(*id).and_modify(|entry| entry.has_stale_colliders = true);
            }
        }
        let behind =
            self.regions.all.iter().filter(|(_, entry)| entry.has_stale_colliders || !entry.new_claims.is_empty());
        behind.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().try_for_each(|id| self.sync_region_colliders(id))
    }

    fn sync_region_colliders(&mut self, id: RegionId) -> Result<(), Halt> {
        let (space, grid) = (id.0, claim_grid(self.config.settings.cell_size));
        let entry = self.regions.entry(id);
        let (new_claims, rebuilds) =
            (std::mem::take(&mut entry.new_claims), std::mem::take(&mut entry.has_stale_colliders));
        let claims = if rebuilds { entry.claims.iter().copied().collect() } else { new_claims };

        let mut wanted = FxHashSet::default();
        for area in claims.into_iter().map(|claim| claim.extent(grid)) {
            let region = &mut entry.region;
            for live in self.entities.fixed_solids_in(space, area) {
                wanted.insert(put_entity(region, &live.entity));
            }
            self.frozen.for_each_solid(space, area, |entity| _ = wanted.insert(put_entity(region, entity)))?;
            let procgen = self.frozen.procgen(space);
            for piece in procgen.ground_in(area) {
                region.put_static_collider(piece.key(), 0, || procgen.collider(piece));
                wanted.insert(piece.key());
            }
        }
        if rebuilds {
            entry.region.retain_static_colliders(|key| wanted.contains(&key));
        }
        Ok(())
    }
}

fn put_entity(region: &mut Region, entity: &Entity) -> StaticColliderKey {
    let key = StaticColliderKey::Entity(entity.id);
    region.put_static_collider(key, entity.collider_digest(), || of_entity(entity));
    key
}

pub(super) fn of_entity(entity: &Entity) -> Option<StaticCollider<'_>> {
    Some(StaticCollider {
        blueprint: &entity.kind.blueprint,
        solid: entity.solid()?,
        pose: entity.pose(),
        layers: entity.layers(),
    })
}
