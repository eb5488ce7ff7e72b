//! Deciding, at the end of each tick, what has crossed a space's bounds.
//!
//! A body enters a space when its path through the next tick touches the bounds, so nothing is too
//! fast to meet what is inside. It leaves when it is wholly outside, and not on its way back.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::{Relation, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::SpaceUpdate;
use super::transfer::{TransferGroup, can_change_space, distance_to_sphere};
use crate::content::{Body, Extent};
use crate::limits::{MAX_COORDINATE, MAX_REACH};
use crate::state::BodyClass;
use crate::systems::casts::{Caster, Ray};
use crate::systems::force_fields;

/// Something that may cross, in the coordinates of the space that it is in.
#[derive(Clone, Copy)]
struct TransferCandidate {
    position: DVec3,
    velocity: DVec3,
    radius: f64,
}

/// The bounds of a space, as seen from another.
struct SpaceBounds {
    space: SpaceId,
    /// Takes the candidate's coordinates to that space's.
    relation: Relation,
    /// How that space turns against the root, in its own axes.
    spin: DVec3,
    radius: f64,
}

impl SpaceBounds {
    /// The metres that a candidate goes before it is within the bounds, if it is by the end of `seconds`.
    fn reached_by(&self, candidate: TransferCandidate, seconds: f64) -> Option<f64> {
        let position = self.relation.position(candidate.position);
        let velocity = self.relation.velocity_at(candidate.position, candidate.velocity) + self.spin.cross(position);
        distance_to_sphere(position, velocity * seconds, self.radius)
    }

    fn is_left_by(&self, candidate: TransferCandidate, seconds: f64) -> bool {
        self.relation.position(candidate.position).length() > self.radius + candidate.radius
            && self.reached_by(candidate, seconds).is_none()
    }
}

impl SpaceUpdate<'_> {
    pub(crate) fn transfer_crossing_entities(&mut self) {
        if self.globals.spaces.children(SpaceId::ROOT).next().is_none() {
            return;
        }
        let mut by_space = BTreeMap::<SpaceId, Vec<(EntityId, TransferCandidate)>>::new();
        for id in self.regions.moving_entities(self.entities).into_iter().chain(self.overtaken_sleepers()) {
            let Some(entity) = self.entities.get(id).filter(|entity| can_change_space(entity)) else { continue };
            let (position, velocity) = (entity.position(), entity.motion.velocity);
            by_space.entry(entity.space).or_default().push((id, TransferCandidate { position, velocity, radius: 0.0 }));
        }
        let (seconds, mut decided) = (self.config.tick_seconds(), BTreeSet::new());
        for (space, candidates) in by_space {
            let (exits, entries) = self.bounds_near(space, &candidates);
            for (id, candidate) in candidates {
                let may_cross = exits.iter().any(|bounds| bounds.is_left_by(candidate, seconds))
                    || entries.iter().any(|bounds| bounds.reached_by(candidate, seconds).is_some());
                if may_cross && !decided.contains(&id) {
                    let group = self.transfer_group(id);
                    decided.extend(group.members.iter().copied());
                    self.transfer_if_crossing(&group, space);
                }
            }
        }
    }

    /// The sleeping bodies that a moving space has come upon.
    fn overtaken_sleepers(&mut self) -> Vec<EntityId> {
        let (size, seconds, mut found) = (self.config.settings.cell_size, self.config.tick_seconds(), Vec::new());
        for (_, node) in self.globals.spaces.iter().take_while(|_| self.entities.has_sleepers()).collect::<Vec<_>>() {
            if node.placement.velocity != DVec3::ZERO {
                let bounds = Extent::around(node.placement.origin.metres(size), node.config.radius);
                let near = self.entities.solids_of_class(
                    node.parent,
                    bounds.swept(node.placement.velocity * seconds),
                    BodyClass::Asleep,
                );
                found.extend(near.map(|live| live.entity.id));
            }
        }
        found.retain(|&id| force_fields::is_free(self.contacts, &self.globals.joints, id));
        found.sort_unstable();
        found
    }

    fn bounds(&self, seen_from: SpaceId, space: SpaceId) -> SpaceBounds {
        let spaces = &self.globals.spaces;
        let (relation, spin) = (spaces.relate(seen_from, space), spaces.tree().absolute_spin(space));
        SpaceBounds { space, relation, spin, radius: spaces[space].config.radius }
    }

    /// The bounds that what is in `space` may leave, and those that some of `candidates` may enter.
    fn bounds_near(
        &self,
        space: SpaceId,
        candidates: &[(EntityId, TransferCandidate)],
    ) -> (Vec<SpaceBounds>, Vec<SpaceBounds>) {
        let spaces = &self.globals.spaces;
        let own = BTreeSet::from([space, spaces.declared(space)]);
        let exits = own.into_iter().filter(|&own| own != SpaceId::ROOT).map(|own| self.bounds(space, own)).collect();

        let extent = Extent::of(candidates.iter().map(|(_, candidate)| candidate.position));
        let speed = candidates.iter().map(|(_, candidate)| candidate.velocity.length()).fold(0.0, f64::max);
        let is_near = |&other: &SpaceId| {
            let (position, velocity) = spaces.origin_in(other, space);
            extent.distance(position)
                <= spaces[other].config.radius + 2.0 * (speed + velocity.length()) * self.config.tick_seconds()
        };
        (exits, spaces.neighbours(space).filter(is_near).map(|other| self.bounds(space, other)).collect())
    }

    /// Moves a group to the space that it now belongs in.
    fn transfer_if_crossing(&mut self, group: &TransferGroup, from: SpaceId) {
        let mut to = self.destination(group, from);
        if group.is_anchored || to == from {
            return;
        }
        let (host, was_in) = (self.globals.spaces.declared(to), self.globals.spaces.declared(from));
        if host == to {
            to = self.space_for_far_arrival(group, from, to).unwrap_or(to);
        }
        let fits = self.globals.spaces.relate(from, to).position(group.centre).abs().max_element() <= MAX_COORDINATE;
        let was_on_rails = group.members.iter().any(|&id| self.is_observed_on_rails(id));
        // If it can't go, it stays where it is as exactly as that space holds it.
        if fits && self.move_entities(group.members.iter().copied(), from, to).is_ok() && was_on_rails && host != was_in
        {
            self.globals.set_warp(1.0);
        }
    }

    /// Out of each space that it has left, and then into the narrowest that takes it, again and again.
    fn destination(&mut self, group: &TransferGroup, from: SpaceId) -> SpaceId {
        let candidate = TransferCandidate { position: group.centre, velocity: group.velocity, radius: group.radius };
        let (spaces, seconds, mut at) = (self.globals.spaces.clone(), self.config.tick_seconds(), from);
        let is_out = |space| space != SpaceId::ROOT && self.bounds(from, space).is_left_by(candidate, seconds);
        while is_out(at) || is_out(spaces.declared(at)) {
            at = spaces[at].parent;
        }
        let mut tried = BTreeSet::from([at]);
        loop {
            let all_bounds =
                spaces.neighbours(at).filter(|other| !tried.contains(other)).map(|other| self.bounds(from, other));
            let reached = all_bounds.filter_map(|bounds| Some((bounds.reached_by(candidate, seconds)?, bounds)));
            let taking = reached.filter(|(_, bounds)| self.takes(bounds, group, from, at));
            let Some((metres, next)) = taking.min_by(|a, b| a.1.radius.total_cmp(&b.1.radius)) else { return at };
            if at == from && self.is_blocked(group, from, metres) {
                return at;
            }
            tried.insert(next.space);
            at = next.space;
        }
    }

    /// Whether a space whose bounds a group has reached takes it from `at`.
    fn takes(&self, bounds: &SpaceBounds, group: &TransferGroup, from: SpaceId, at: SpaceId) -> bool {
        let (spaces, node) = (&self.globals.spaces, &self.globals.spaces[bounds.space]);
        if node.is_automatic() {
            // Between two such spaces a body goes to the far nearer middle, so it doesn't go to and fro.
            let off_centre = |space| spaces.relate(from, space).position(group.centre).length();
            let is_nearer = !spaces[at].is_automatic() || 2.0 * off_centre(bounds.space) < off_centre(at);
            return is_nearer && !group.is_on_ground && self.entities.has_any_in(bounds.space);
        }
        let Some(attachment) = node.attachment() else { return group.radius < bounds.radius };
        // What lies on the ground beside a ship that has landed stays there.
        let walks =
            |id: &EntityId| self.entities.get(*id).is_some_and(|entity| entity.kind.blueprint.body == Body::Character);
        let is_free = !group.is_on_ground || group.members.iter().all(walks);
        is_free && 2.0 * group.radius < bounds.radius && !group.members.contains(&attachment.hull)
    }

    /// Whether something in a group's own space stands in the next `metres` of its way.
    fn is_blocked(&mut self, group: &TransferGroup, space: SpaceId, metres: f64) -> bool {
        let start = group.centre + group.velocity.normalize_or_zero() * group.radius;
        let ray = Ray::new(start, group.velocity, (metres - group.radius).min(MAX_REACH)).in_space(space);
        let mut caster =
            Caster { globals: self.globals, entities: self.entities, frozen: self.frozen, levels: self.levels };
        metres > group.radius && matches!(caster.cast_ray(ray.ignoring(group.members.first().copied())), Ok(Some(_)))
    }
}
