//! Claiming cells, and merging the regions whose claims meet.

use std::collections::BTreeSet;

use farfield_shm::coords::{CellSize, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::{RegionId, Territory};
use crate::content::Extent;
use crate::limits::MAX_LOOK_AHEAD;
use crate::physics::{Motion, Region};
use crate::world::entities::Resident;
use crate::world::{Entity, Span, World};

/// Claims are never made on a finer grid than this, as a power of two: 64 m. On a finer one most
/// bodies would change their claims in most ticks.
const MIN_GRID_LOG2: u32 = 6;
/// Metres that a body may be pushed in a tick, beyond what its own speed explains.
const MARGIN: f64 = 2.0;

impl World {
    /// The grid that claims are made on.
    pub(in crate::world) fn claim_grid(&self) -> CellSize {
        let cell_size = self.settings().cell_size;
        CellSize::from_log2(cell_size.log2().max(MIN_GRID_LOG2)).unwrap_or(cell_size)
    }

    /// The cells that an entity could touch in the next tick.
    pub(super) fn reach_of(&self, resident: &Resident) -> Span {
        self.reach_with(resident, &resident.entity.motion)
    }

    /// The same, once it has this `motion`.
    pub(super) fn reach_with(&self, Resident { entity, radius, .. }: &Resident, motion: &Motion) -> Span {
        let near = Extent::around(motion.pose.position, radius + MARGIN);
        Span::of(entity.space, near.swept(self.look_ahead(entity, motion.velocity)), self.claim_grid())
    }

    /// Twice as far as `entity` will go in the next tick from this `velocity`, if it meets nothing.
    pub(super) fn look_ahead(&self, entity: &Entity, velocity: DVec3) -> DVec3 {
        let seconds = self.tick_seconds();
        let gain = (entity.acceleration + self.state.spaces[entity.space].rules.gravity) * seconds;
        (2.0 * (velocity + gain) * seconds).clamp_length_max(MAX_LOOK_AHEAD)
    }

    /// Claims `reach` for `owner`, or for a body that has no region yet. Returns the region that has
    /// it afterwards, into which every other with a claim there has been merged.
    pub(super) fn claim(&mut self, reach: Span, owner: Option<RegionId>) -> RegionId {
        let (mut rivals, mut is_claimed) = (BTreeSet::from_iter(owner), false);
        for (span, &region) in self.regions.claims.overlapping(reach) {
            rivals.insert(region);
            is_claimed |= span.contains(reach);
        }
        let id = self.merge(rivals).unwrap_or_else(|| self.found_region(reach.space));
        if !is_claimed {
            self.regions.claims.insert(reach, id);
            let territory = self.regions.territory(id);
            territory.claims.insert(reach);
            territory.fresh.push(reach);
        }
        id
    }

    pub(super) fn found_region(&mut self, space: SpaceId) -> RegionId {
        let region = Region::new(self.state.spaces[space].rules.gravity, self.tick_seconds());
        let territory =
            Territory { region, claims: BTreeSet::new(), needed: 0, fresh: Vec::new(), stale: false, loose: false };
        let founded = self.regions.founded.entry(space).or_default();
        *founded += 1;
        self.regions.all.insert((space, *founded), territory);
        (space, *founded)
    }

    /// Merges regions into the largest of them, whose solver keeps its contacts.
    pub(super) fn merge(&mut self, ids: BTreeSet<RegionId>) -> Option<RegionId> {
        let kept = ids.iter().copied().max_by_key(|id| self.regions.all[id].region.members().len())?;
        for id in ids.into_iter().filter(|&id| id != kept) {
            let Territory { region, claims, .. } = self.regions.territory(id);
            let (members, claims): (Vec<_>, _) = (region.members().collect(), std::mem::take(claims));
            members.into_iter().for_each(|member| self.reassign(member, kept));
            claims.iter().for_each(|&span| self.regions.claims.insert(span, kept));
            self.regions.all.remove(&id);

            let territory = self.regions.territory(kept);
            territory.fresh.extend(&claims);
            territory.claims.extend(claims);
            territory.loose = true;
        }
        Some(kept)
    }

    /// Moves a member to another region, unless it can lie dormant. Its joints follow before the next step.
    pub(super) fn reassign(&mut self, id: EntityId, to: RegionId) {
        let Some(reach) = self.dismiss(id) else { return };
        if self.can_lie_dormant(id) {
            self.regions.dormant.insert(id);
        } else {
            self.admit(id, to, reach);
        }
    }
}
