//! Splitting regions whose bodies have parted, and giving up the cells that they have left.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::EntityId;

use super::RegionSync;
use crate::state::{CellRange, CellRangeMap, RegionEntry, RegionId};

/// Ticks from one look at a region to the next. Splitting late costs a little speed, while splitting
/// at once would have a body on a cell's edge change regions, and lose its contacts, in every tick.
const INTERVAL: u64 = 128;

/// A region is looked at before its time once it has twice the claims that it last needed, and this
/// many more. Each claim keeps all the static colliders in its cells in the solver, and their chunks in memory,
/// so a region that follows a fast observer would otherwise hold the whole of its trail.
const SPARE_CLAIMS: usize = 8;

/// Members whose reaches and joints connect them.
#[derive(Default)]
struct Part {
    members: Vec<EntityId>,
    claims: BTreeSet<CellRange>,
}

impl RegionSync<'_> {
    pub(super) fn split_regions(&mut self) {
        let is_due = |id: RegionId| (self.globals.tick + id.1).is_multiple_of(INTERVAL);
        let is_wasteful = |RegionEntry { region, claims, needed_claims, .. }: &RegionEntry| {
            region.members().len() == 0 || claims.len() > 2 * needed_claims + SPARE_CLAIMS
        };
        let may_split =
            self.regions.all.iter().filter(|(id, entry)| entry.may_split && (is_due(**id) || is_wasteful(entry)));
        may_split.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.split(id));
    }

    fn split(&mut self, id: RegionId) {
        let mut parts = self.parts_of(id);
        parts.retain(|part| !self.send_home(id, &part.members));
        let entry = self.regions.entry(id);
        (entry.may_split, entry.needed_claims) = (false, entry.claims.len());
        if matches!(&parts[..], [whole] if whole.claims == entry.claims) {
            return;
        }
        entry.has_stale_colliders = true;
        for range in std::mem::take(&mut entry.claims) {
            self.regions.claims.remove(range);
        }

        // The largest part stays, so that most bodies keep their contacts.
        parts.sort_by_key(|part| part.members.len());
        let Some(largest) = parts.pop() else {
            self.regions.all.remove(&id);
            return;
        };
        self.set_claims(id, largest.claims);
        for part in parts {
            let region = self.create_region(id.0);
            part.members.into_iter().for_each(|member| self.move_body(member, region));
            self.set_claims(region, part.claims);
        }
    }

    fn set_claims(&mut self, id: RegionId, claims: BTreeSet<CellRange>) {
        claims.iter().for_each(|&range| self.regions.claims.insert(range, id));
        let entry = self.regions.entry(id);
        (entry.needed_claims, entry.claims, entry.has_stale_colliders) = (claims.len(), claims, true);
    }

    fn parts_of(&self, id: RegionId) -> Vec<Part> {
        let mut by_reach = BTreeMap::<CellRange, Vec<EntityId>>::new();
        for member in self.regions.all[&id].region.members() {
            by_reach.entry(self.regions.members[&member].reach).or_default().push(member);
        }
        let mut reaches = CellRangeMap::default();
        by_reach.keys().for_each(|&reach| reaches.insert(reach, ()));

        let mut parts = Vec::new();
        while let Some((&first, _)) = by_reach.first_key_value() {
            let (mut part, mut frontier) = (Part::default(), vec![first]);
            while let Some(reach) = frontier.pop() {
                let Some(members) = by_reach.remove(&reach) else { continue };
                let jointed = members
                    .iter()
                    .flat_map(|&member| self.globals.joints.of(member))
                    .flat_map(|(_, joint)| joint.ends());
                frontier.extend(jointed.filter_map(|end| Some(self.regions.members.get(&end)?.reach)));
                frontier.extend(reaches.overlapping(reach).map(|(range, ())| range));
                part.members.extend(members);
                part.claims.insert(reach);
            }
            parts.push(part);
        }
        parts
    }
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, DVec3};

    use crate::content::{Scene, Spawn};
    use crate::world::{GameKind, Simulation};

    #[test]
    fn a_region_that_follows_an_observer_over_frozen_bodies_gives_up_its_trail() {
        let row = "world = { cell_size = 64, live_radius = 20 }\n\
                   [[scatter]]\nposition = [3101, 9, 32]\narea = [6200, 31]\ngrid.spacing = 31\n\
                   entity = { shape = { sphere = 0.1 }, body = 'dynamic' }";
        let mut simulation = Simulation::new(&Scene::parse(row).unwrap(), GameKind::of::<()>(), 0).unwrap();
        let observer = simulation.world_mut().spawn(Spawn::sphere(3.0).kinematic().observer()).unwrap();
        let mut most = 0;
        for stop in 0..90 {
            let place = DVec3::new(64.0 * f64::from(stop), 32.0, 32.0);
            simulation.world_mut().teleport(observer, place, DQuat::IDENTITY).unwrap();
            simulation.tick().unwrap();
            most = most.max(simulation.world().regions.claims.iter().count());
        }
        assert!(simulation.world().counts().entities > 190);
        assert!(most < 25, "it passed 90 cells, and held {most} claims at once");
    }
}
