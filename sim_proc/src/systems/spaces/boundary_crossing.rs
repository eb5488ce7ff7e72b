//! Decides, at the end of each tick, what has crossed a space's bounds.
//!
//! A body enters a space when its centre is inside the bounds, and leaves when it is wholly outside. It meets the solids
//! of every space either way, so its space decides only its coordinates and the gravity that it feels.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::SpaceUpdate;
use super::transfer::{TransferGroup, can_change_space};
use crate::content::Extent;
use crate::limits::MAX_COORDINATE;
use crate::state::{BodyClass, Entity, Halt, SpaceProximity, Spaces};
use crate::systems::{force_fields, frames};

/// The most spaces around a space's bodies that are quicker to try for each body than to search.
const FEW_SPACES: usize = 4;

impl SpaceUpdate<'_> {
    pub fn transfer_crossing_entities(&mut self) -> Result<(), Halt> {
        if !self.globals.spaces.is_divided() {
            return Ok(());
        }
        let (proximity, mut decided) = (self.globals.spaces.proximity(), BTreeSet::new());
        for (space, candidates) in self.crossing_candidates() {
            let spaces = &self.globals.spaces;
            let may_take = |&other: &SpaceId| {
                !spaces.is_within(space, other)
                    && spaces[other].attachment().is_none_or(|it| !frames::is_sealed(self.entities, it.hull))
            };
            let around = |area| Vec::from_iter(proximity.around(spaces, space, area).into_iter().filter(may_take));
            let bounds = |other: SpaceId| (spaces.origin_in(other, space).0, spaces[other].config.radius);
            let near_all = around(Extent::of(candidates.iter().map(|it| it.1)));
            let entries = (near_all.len() <= FEW_SPACES).then(|| Vec::from_iter(near_all.into_iter().map(bounds)));
            let exits = [space, spaces.declared(space)].map(bounds);
            let may_cross = |&(_, position): &(EntityId, DVec3)| {
                let holds = |&(origin, radius): &(DVec3, f64)| position.distance(origin) <= radius;
                let enters = || around(Extent::around(position, 0.0)).into_iter().map(bounds).any(|it| holds(&it));
                spaces[space].attachment().is_some()
                    || !exits.iter().all(holds)
                    || entries.as_ref().map_or_else(enters, |all| all.iter().any(holds))
            };
            for (id, _) in Vec::from_iter(candidates.into_iter().filter(may_cross)) {
                if !decided.contains(&id) {
                    decided.extend(self.transfer_if_crossing(id, space, &proximity)?);
                }
            }
        }
        Ok(())
    }

    /// The entities that may have moved against any bounds, by space, each with its position.
    fn crossing_candidates(&mut self) -> BTreeMap<SpaceId, Vec<(EntityId, DVec3)>> {
        let mut ids = self.regions.moving_entities(self.entities);
        ids.extend(self.overtaken_sleepers());
        ids.extend(self.globals.spaces.automatic().flat_map(|space| self.entities.in_space(space)));
        ids.sort_unstable();
        ids.dedup();
        let mut by_space = BTreeMap::<_, Vec<_>>::new();
        for entity in ids.into_iter().filter_map(|id| self.entities.get(id)).filter(|entity| can_change_space(entity)) {
            by_space.entry(entity.space).or_default().push((entity.id, entity.position()));
        }
        by_space
    }

    /// The sleeping bodies that a moving space has come upon.
    fn overtaken_sleepers(&mut self) -> Vec<EntityId> {
        let (spaces, mut found) = (&self.globals.spaces, Vec::new());
        for (_, node) in
            spaces.iter().filter(|(_, node)| node.placement.velocity != DVec3::ZERO && node.attachment().is_none())
        {
            if self.entities.has_sleepers() {
                let bounds = Extent::around(node.placement.origin.metres(spaces.cell_size()), node.config.radius);
                found.extend(self.entities.solids_of_classes(node.parent, bounds, &[BodyClass::Asleep]));
            }
        }
        found.retain(|&id| force_fields::is_free(self.contacts, &self.globals.joints, id));
        found
    }

    /// Moves a body to the space that it now belongs in, and returns all that were decided with it.
    fn transfer_if_crossing(
        &mut self,
        id: EntityId,
        from: SpaceId,
        proximity: &SpaceProximity,
    ) -> Result<BTreeSet<EntityId>, Halt> {
        let mut group = self.transfer_group(id, |_| false);
        let mut to = if group.is_anchored { from } else { self.destination(&group, from, proximity)? };
        // Bodies that touch cross bounds together, which keeps their contacts. Each boards or leaves a ship by itself.
        if to != from
            && self.globals.spaces.between(from, to).all(|space| self.globals.spaces[space].attachment().is_none())
        {
            let whole = self.transfer_group(id, |_| true);
            if whole.members != group.members {
                to = if whole.is_anchored { from } else { self.destination(&whole, from, proximity)? };
                group = whole;
            }
            let boards =
                self.globals.spaces.between(from, to).find(|&space| self.globals.spaces[space].attachment().is_some());
            to = boards.map_or(to, |ship| self.globals.spaces[ship].parent);
        }
        if to != from {
            let correction =
                late_crossing_correction(&self.globals.spaces, &group, [from, to], self.config.tick_seconds());
            if self.move_group(&group, from, to) {
                self.add_velocity(&group, self.globals.spaces.declared(to), correction);
            }
        }
        Ok(group.members)
    }

    /// Moves coasting bodies, which have come to the bounds of `to`, into it. Returns whether they could go.
    pub fn cross(&mut self, ids: impl Iterator<Item = EntityId>, to: SpaceId) -> bool {
        let group = TransferGroup { members: ids.collect(), ..TransferGroup::default() };
        let Some(first) = group.members.first().and_then(|&id| self.entities.get(id)) else { return false };
        let (from, group) = (first.space, self.weigh(group, first.id));
        self.move_group(&group, from, to)
    }

    /// If it can't go, it stays where it is as exactly as that space holds it.
    fn move_group(&mut self, group: &TransferGroup, from: SpaceId, mut to: SpaceId) -> bool {
        if !self.globals.spaces[to].is_automatic() {
            to = self.space_for_far_arrival(group, from, to).unwrap_or(to);
        }
        let fits = self.globals.spaces.relate(from, to).position(group.centre).abs().max_element() <= MAX_COORDINATE;
        fits && self.move_all(group.members.iter().copied(), to)
    }

    fn add_velocity(&mut self, group: &TransferGroup, space: SpaceId, velocity: DVec3) {
        for &id in group.members.iter().filter(|_| velocity != DVec3::ZERO) {
            let Some(entity) = self.entities.get(id).filter(|entity| entity.falls()) else { continue };
            let gain = self.globals.spaces.relate(space, entity.space).direction(velocity);
            self.entities.edit(id, |entity| entity.motion.velocity += gain);
        }
    }

    /// Out of each space that it has left, and then into the narrowest that takes it, again and again.
    fn destination(
        &mut self,
        group: &TransferGroup,
        from: SpaceId,
        proximity: &SpaceProximity,
    ) -> Result<SpaceId, Halt> {
        // A coasting body has crossed the bounds of declared spaces at the very moment that it came to them.
        let coasts =
            group.members.iter().any(|&id| self.entities.get(id).is_some_and(|it| it.components.orbit.is_some()));
        let mut at = from;
        while at != SpaceId::ROOT && self.has_left(group, from, at, coasts)? {
            at = self.globals.spaces[at].parent;
        }
        let spaces = &self.globals.spaces;
        let mut holding = proximity.around(spaces, from, Extent::around(group.centre, 0.0));
        holding.retain(|&it| {
            (spaces[it].is_automatic() || !coasts)
                && !spaces.is_within(from, it)
                && spaces.relate(from, it).position(group.centre).length() <= spaces[it].config.radius
        });
        holding.sort_by(|&a, &b| spaces[b].config.radius.total_cmp(&spaces[a].config.radius).then(b.cmp(&a)));
        'deeper: loop {
            for index in (0..holding.len()).rev() {
                if self.takes(holding[index], group, from, at)? {
                    at = holding.remove(index);
                    continue 'deeper;
                }
            }
            return Ok(at);
        }
    }

    fn has_left(&mut self, group: &TransferGroup, from: SpaceId, space: SpaceId, coasts: bool) -> Result<bool, Halt> {
        let spaces = &self.globals.spaces;
        if spaces[space].attachment().is_some() && self.all_fall(group) {
            return Ok(!self.is_aboard(group, from, space)?);
        }
        let is_outside = |space: SpaceId| {
            let distance = spaces.relate(from, space).position(group.centre).length();
            (spaces[space].is_automatic() || !coasts) && distance > spaces[space].config.radius + group.radius
        };
        Ok(is_outside(space) || is_outside(spaces.declared(space)))
    }

    /// Whether a space whose bounds hold a group takes it from `at`.
    fn takes(&mut self, space: SpaceId, group: &TransferGroup, from: SpaceId, at: SpaceId) -> Result<bool, Halt> {
        let (spaces, node) = (&self.globals.spaces, &self.globals.spaces[space]);
        if node.attachment().is_some() {
            let is_outside = spaces.hulls_around(space).all(|hull| !group.members.contains(&hull));
            let is_open = spaces[at].attachment().is_none() || node.parent == at;
            let may_board = is_outside
                && is_open
                && !spaces.is_within(at, space)
                && group.radius < node.config.radius
                && self.all_fall(group);
            return Ok(may_board && self.is_aboard(group, from, space)?);
        } else if !node.is_automatic() {
            return Ok(spaces.is_neighbour(at, space) && group.radius < node.config.radius);
        }
        // Between two automatic spaces a body goes to the far nearer middle, so it doesn't go to and fro.
        let off_centre = |space| spaces.relate(from, space).position(group.centre).length();
        let is_nearer = !spaces[at].is_automatic() || 2.0 * off_centre(space) < off_centre(at);
        Ok(spaces.is_neighbour(at, space)
            && is_nearer
            && self.entities.has_any_in(space)
            && self.may_join(group, from, space))
    }

    /// Whether gravity moves all of a group.
    pub(super) fn all_fall(&self, group: &TransferGroup) -> bool {
        group.members.iter().all(|&id| self.entities.get(id).is_some_and(Entity::falls))
    }
}

/// A body crosses into or out of a sphere of influence within a tick, and has felt the old space's gravity for the rest
/// of that. Returns what its velocity lacks, along the axes of the new declared space.
fn late_crossing_correction(
    spaces: &Spaces,
    group: &TransferGroup,
    [own, to]: [SpaceId; 2],
    tick_seconds: f64,
) -> DVec3 {
    let [from, to] = [own, to].map(|space| spaces.declared(space));
    let enters = spaces[to].config.radius < spaces[from].config.radius;
    let inner = if enters { to } else { from };
    if from == to || spaces[inner].config.gm == 0.0 {
        return DVec3::ZERO;
    }
    let state_in = |space| {
        let relation = spaces.relate(own, space);
        (relation.position(group.centre), relation.velocity_at(group.centre, group.velocity))
    };
    let (position, velocity) = state_in(inner);
    let edge = spaces[inner].config.radius + if enters { 0.0 } else { group.radius };
    let seconds = (position.length() - edge) / velocity.dot(position.normalize_or_zero());
    if !(0.0..=tick_seconds).contains(&seconds) {
        return DVec3::ZERO;
    }
    let ((old_position, old_velocity), (position, velocity)) = (state_in(from), state_in(to));
    (spaces.field(to).pull(position, velocity) - spaces.pull_seen_from(from, old_position, old_velocity, to)) * seconds
}
