//! Claims cells for regions, and merges the regions whose claims overlap.

use std::collections::BTreeSet;

use farfield_shm::coords::SpaceId;

use super::RegionSync;
use crate::physics::Region;
use crate::state::{CellRange, RegionEntry, RegionId};

impl RegionSync<'_> {
    /// Claims `cells` for `owner`, or for a body that has no region yet. Returns the region that has them afterwards,
    /// into which every other region with a claim there has been merged.
    pub(super) fn claim(&mut self, cells: CellRange, owner: Option<RegionId>) -> RegionId {
        let (mut overlapping, mut is_claimed) = (BTreeSet::from_iter(owner), false);
        for (claim, &region) in self.regions.claims.overlapping(cells) {
            overlapping.insert(region);
            is_claimed |= claim.contains(cells);
        }
        let id = self.merge(overlapping).unwrap_or_else(|| self.create_region(cells.space));
        if !is_claimed {
            self.regions.claims.insert(cells, id);
            let entry = self.regions.entry(id);
            entry.claims.insert(cells);
            entry.new_claims.push(cells);
        }
        id
    }

    pub(super) fn create_region(&mut self, space: SpaceId) -> RegionId {
        let entry = RegionEntry {
            region: Region::new(self.globals.spaces[space].config.gravity, self.config.tick_seconds()),
            claims: BTreeSet::new(),
            needed_claims: 0,
            new_claims: Vec::new(),
            has_stale_colliders: false,
            may_split: false,
        };
        let created = self.regions.created.entry(space).or_default();
        *created += 1;
        self.regions.all.insert((space, *created), entry);
        (space, *created)
    }

    /// Merges regions into the largest of them, whose solver keeps its contacts.
    pub(super) fn merge(&mut self, ids: BTreeSet<RegionId>) -> Option<RegionId> {
        let kept = ids.iter().copied().max_by_key(|id| self.regions.all[id].region.members().len())?;
        for id in ids.into_iter().filter(|&id| id != kept) {
            let RegionEntry { region, claims, .. } = self.regions.entry(id);
            let (members, claims): (Vec<_>, _) = (region.members().collect(), std::mem::take(claims));
            members.into_iter().for_each(|member| self.move_body(member, kept));
            claims.iter().for_each(|&claim| self.regions.claims.insert(claim, kept));
            self.regions.all.remove(&id);

            let entry = self.regions.entry(kept);
            entry.new_claims.extend(&claims);
            entry.claims.extend(claims);
            entry.may_split = true;
        }
        Some(kept)
    }
}
