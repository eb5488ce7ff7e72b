//! Makes solid all that a region's bodies could reach: fixed entities, frozen ones, and terrain.

use rustc_hash::FxHashSet;

use super::RegionId;
use crate::content::{Layers, Tile};
use crate::physics::{Obstacle, ObstacleKey, Region};
use crate::world::freezing::Need;
use crate::world::sources::Land;
use crate::world::{Entity, Halt, Span, World};

impl World {
    /// Notes that `entity`, as it now stands, is an obstacle that has come or is about to go.
    pub(in crate::world) fn disturb_place_of(&mut self, entity: &Entity) {
        if entity.is_solid() {
            self.regions.pending.places.insert(Span::of(entity.space, entity.extent(), self.claim_grid()));
        }
    }

    pub(super) fn sync_obstacles(&mut self) -> Result<(), Halt> {
        for place in std::mem::take(&mut self.regions.pending.places) {
            for (_, id) in self.regions.claims.overlapping(place) {
                self.regions.all.entry(*id).and_modify(|territory| territory.stale = true);
            }
        }
        let behind = self.regions.all.iter().filter(|(_, territory)| territory.stale || !territory.fresh.is_empty());
        behind.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().try_for_each(|id| self.furnish(id))
    }

    fn furnish(&mut self, id: RegionId) -> Result<(), Halt> {
        let (space, grid) = (id.0, self.claim_grid());
        let territory = self.regions.territory(id);
        let (fresh, is_stale) = (std::mem::take(&mut territory.fresh), std::mem::take(&mut territory.stale));
        let claims = if is_stale { territory.claims.iter().copied().collect() } else { fresh };

        let mut wanted = FxHashSet::default();
        for area in claims.into_iter().map(|claim| claim.extent(grid)) {
            let region = &mut territory.region;
            for resident in self.live.fixed_solids_in(space, area) {
                wanted.insert(put_entity(region, &resident.entity));
            }
            self.frozen.for_each_solid(space, area, |entity| _ = wanted.insert(put_entity(region, entity)))?;
            if let Some(land) = &self.frozen.sources(space).land {
                wanted.extend(land.tiles_in(area).map(|tile| put_tile(region, land, tile)));
            }
        }
        if is_stale {
            territory.region.retain_obstacles(|key| wanted.contains(&key));
        }
        Ok(())
    }
}

fn put_entity(region: &mut Region, entity: &Entity) -> ObstacleKey {
    let key = ObstacleKey::Entity(entity.id);
    let obstacle = || {
        Some(Obstacle {
            blueprint: &entity.kind.blueprint,
            solid: entity.solid()?,
            pose: entity.pose(),
            layers: entity.layers(),
        })
    };
    region.put_obstacle(key, entity.stamp(), obstacle);
    key
}

fn put_tile(region: &mut Region, land: &Land, tile: Tile) -> ObstacleKey {
    let key = ObstacleKey::Tile([tile.x, tile.z]);
    let obstacle = || {
        land.solid(tile, Need::Tick).map(|(solid, pose)| Obstacle {
            blueprint: &land.blueprint,
            solid,
            pose,
            layers: Layers::OUTDOORS,
        })
    };
    region.put_obstacle(key, 0, obstacle);
    key
}
