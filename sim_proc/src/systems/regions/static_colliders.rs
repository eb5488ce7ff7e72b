//! Makes solid all that a region's bodies could reach: fixed entities, frozen ones, and terrain.

use rustc_hash::FxHashSet;

use super::RegionSync;
use crate::content::{CollisionFilter, TerrainTile};
use crate::physics::{Region, StaticCollider, StaticColliderKey};
use crate::state::{Entity, Halt, LandCollider, LoadMode, RegionId, claim_grid};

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
            if let Some(land) = &self.frozen.procgen(space).land {
                wanted.extend(land.tiles_in(area).map(|tile| put_tile(region, land, tile)));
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

fn put_tile(region: &mut Region, land: &LandCollider, tile: TerrainTile) -> StaticColliderKey {
    let key = StaticColliderKey::Tile([tile.x, tile.z]);
    region.put_static_collider(key, 0, || of_tile(land, tile));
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

pub(super) fn of_tile(land: &LandCollider, tile: TerrainTile) -> Option<StaticCollider<'_>> {
    let (solid, pose) = land.solid(tile, LoadMode::Tick)?;
    Some(StaticCollider { blueprint: &land.blueprint, solid, pose, layers: CollisionFilter::OUTDOORS })
}
