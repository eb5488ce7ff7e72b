//! Splitting regions whose bodies have parted, and giving up the cells that they have left.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::EntityId;

use super::RegionId;
use crate::world::World;
use crate::world::span::{Span, SpanMap};

/// Ticks from one look at a region to the next. Splitting late costs a little speed, while splitting
/// at once would have a body on a cell's edge change regions, and lose its contacts, in every tick.
const INTERVAL: u64 = 128;

/// Members whose reaches and joints connect them.
#[derive(Default)]
struct Part {
    members: Vec<EntityId>,
    claims: BTreeSet<Span>,
}

impl World {
    pub(super) fn split_regions(&mut self) {
        let is_due = |id: RegionId| (self.state.tick + id.1).is_multiple_of(INTERVAL);
        let loose = self
            .regions
            .all
            .iter()
            .filter(|(id, territory)| territory.loose && (is_due(**id) || territory.region.members().len() == 0));
        loose.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.split(id));
    }

    fn split(&mut self, id: RegionId) {
        let mut parts = self.parts_of(id);
        let territory = self.regions.territory(id);
        territory.loose = false;
        if matches!(&parts[..], [whole] if whole.claims == territory.claims) {
            return;
        }
        territory.stale = true;
        for span in std::mem::take(&mut territory.claims) {
            self.regions.claims.remove(span);
        }

        // The largest part stays, so that most bodies keep their contacts.
        parts.sort_by_key(|part| part.members.len());
        let Some(largest) = parts.pop() else {
            self.regions.all.remove(&id);
            return;
        };
        self.grant(id, largest.claims);
        for part in parts {
            let region = self.found_region(id.0);
            part.members.into_iter().for_each(|member| self.reassign(member, region));
            self.grant(region, part.claims);
        }
    }

    fn grant(&mut self, id: RegionId, claims: BTreeSet<Span>) {
        claims.iter().for_each(|&span| self.regions.claims.insert(span, id));
        let territory = self.regions.territory(id);
        (territory.claims, territory.stale) = (claims, true);
    }

    fn parts_of(&self, id: RegionId) -> Vec<Part> {
        let mut by_reach = BTreeMap::<Span, Vec<EntityId>>::new();
        for member in self.regions.all[&id].region.members() {
            by_reach.entry(self.regions.members[&member].reach).or_default().push(member);
        }
        let mut reaches = SpanMap::default();
        by_reach.keys().for_each(|&reach| reaches.insert(reach, ()));

        let mut parts = Vec::new();
        while let Some((&first, _)) = by_reach.first_key_value() {
            let (mut part, mut frontier) = (Part::default(), vec![first]);
            while let Some(reach) = frontier.pop() {
                let Some(members) = by_reach.remove(&reach) else { continue };
                let jointed =
                    members.iter().flat_map(|&member| self.state.joints.of(member)).flat_map(|(_, link)| link.ends());
                frontier.extend(jointed.filter_map(|end| Some(self.regions.members.get(&end)?.reach)));
                frontier.extend(reaches.overlapping(reach).map(|(span, ())| span));
                part.members.extend(members);
                part.claims.insert(reach);
            }
            parts.push(part);
        }
        parts
    }
}
