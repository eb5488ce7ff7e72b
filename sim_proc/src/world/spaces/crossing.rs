//! Deciding, at the end of each tick, what has crossed a space's bounds.
//!
//! A body enters a space when its path through the next tick touches the bounds, so nothing is too
//! fast to meet what is inside. It leaves when it is wholly outside, and not on its way back.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::{Relation, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::transfer::Party;
use crate::content::{Body, Extent};
use crate::limits::{MAX_COORDINATE, MAX_REACH};
use crate::world::entities::Sort;
use crate::world::{Entity, Ray, World};

/// Something that may cross, in the coordinates of the space that it is in.
#[derive(Clone, Copy)]
struct Traveller {
    position: DVec3,
    velocity: DVec3,
    radius: f64,
}

/// The bounds of a space, as seen from another.
struct Border {
    space: SpaceId,
    /// Takes the traveller's coordinates to that space's.
    relation: Relation,
    /// How that space turns against the root, in its own axes.
    spin: DVec3,
    radius: f64,
}

impl Border {
    /// The metres that a traveller goes before it is within the bounds, if it is by the end of `seconds`.
    fn reached_by(&self, traveller: Traveller, seconds: f64) -> Option<f64> {
        let position = self.relation.position(traveller.position);
        let velocity = self.relation.velocity_at(traveller.position, traveller.velocity) + self.spin.cross(position);
        entry(position, velocity * seconds, self.radius)
    }

    fn is_left_by(&self, traveller: Traveller, seconds: f64) -> bool {
        self.relation.position(traveller.position).length() > self.radius + traveller.radius
            && self.reached_by(traveller, seconds).is_none()
    }
}

/// The metres along `travel` after which a point is within `radius` of the origin, if it ever is.
pub(super) fn entry(position: DVec3, travel: DVec3, radius: f64) -> Option<f64> {
    if position.length() <= radius {
        return Some(0.0);
    }
    let (heading, length) = travel.normalize_and_length();
    let ahead = -position.dot(heading);
    let depth = radius * radius - (position + heading * ahead).length_squared();
    (ahead > 0.0 && depth >= 0.0).then(|| ahead - depth.sqrt()).filter(|&metres| metres <= length)
}

impl World {
    pub(in crate::world) fn cross_borders(&mut self) {
        if self.state.spaces.children(SpaceId::ROOT).next().is_none() {
            return;
        }
        let mut by_space = BTreeMap::<SpaceId, Vec<(EntityId, Traveller)>>::new();
        for id in self.movers().into_iter().chain(self.overtaken()) {
            let Some(entity) = self.live.get(id).filter(|entity| can_travel(entity)) else { continue };
            let (position, velocity) = (entity.position(), entity.motion.velocity);
            by_space.entry(entity.space).or_default().push((id, Traveller { position, velocity, radius: 0.0 }));
        }
        let (seconds, mut decided) = (self.tick_seconds(), BTreeSet::new());
        for (space, travellers) in by_space {
            let (exits, entries) = self.borders_near(space, &travellers);
            for (id, traveller) in travellers {
                let may_cross = exits.iter().any(|border| border.is_left_by(traveller, seconds))
                    || entries.iter().any(|border| border.reached_by(traveller, seconds).is_some());
                if may_cross && !decided.contains(&id) {
                    let party = self.party_of(id);
                    decided.extend(party.members.iter().copied());
                    self.send_on(&party, space);
                }
            }
        }
    }

    /// The sleeping bodies that a moving space has come upon.
    fn overtaken(&mut self) -> Vec<EntityId> {
        let (size, seconds, mut found) = (self.settings().cell_size, self.tick_seconds(), Vec::new());
        for (_, node) in self.state.spaces.iter().take_while(|_| self.live.has_sleepers()).collect::<Vec<_>>() {
            if node.placement.velocity != DVec3::ZERO {
                let bounds = Extent::around(node.placement.origin.metres(size), node.rules.radius);
                let near = self.live.solids_of_sort(
                    node.parent,
                    bounds.swept(node.placement.velocity * seconds),
                    Sort::Asleep,
                );
                found.extend(near.map(|resident| resident.entity.id));
            }
        }
        found.retain(|&id| self.is_untouched(id));
        found.sort_unstable();
        found
    }

    fn border(&self, seen_from: SpaceId, space: SpaceId) -> Border {
        let spaces = &self.state.spaces;
        let (relation, spin) = (spaces.relate(seen_from, space), spaces.tree().absolute_spin(space));
        Border { space, relation, spin, radius: spaces[space].rules.radius }
    }

    /// The bounds that what is in `space` may leave, and those that some of `travellers` may enter.
    fn borders_near(&self, space: SpaceId, travellers: &[(EntityId, Traveller)]) -> (Vec<Border>, Vec<Border>) {
        let spaces = &self.state.spaces;
        let own = BTreeSet::from([space, spaces.declared(space)]);
        let exits = own.into_iter().filter(|&own| own != SpaceId::ROOT).map(|own| self.border(space, own)).collect();

        let extent = Extent::of(travellers.iter().map(|(_, traveller)| traveller.position));
        let speed = travellers.iter().map(|(_, traveller)| traveller.velocity.length()).fold(0.0, f64::max);
        let is_near = |&other: &SpaceId| {
            let (position, velocity) = spaces.origin_in(other, space);
            extent.distance(position)
                <= spaces[other].rules.radius + 2.0 * (speed + velocity.length()) * self.tick_seconds()
        };
        (exits, spaces.neighbours(space).filter(is_near).map(|other| self.border(space, other)).collect())
    }

    /// Moves a party to the space that it now belongs in.
    fn send_on(&mut self, party: &Party, from: SpaceId) {
        let mut to = self.destination(party, from);
        if party.is_moored || to == from {
            return;
        }
        let (host, was_in) = (self.state.spaces.declared(to), self.state.spaces.declared(from));
        if host == to {
            to = self.shelter(party, from, to).unwrap_or(to);
        }
        let fits = self.state.spaces.relate(from, to).position(party.centre).abs().max_element() <= MAX_COORDINATE;
        let was_on_rails = party.members.iter().any(|&id| self.is_watched_on_rails(id));
        // If it can't go, it stays where it is as exactly as that space holds it.
        if fits && self.move_across(party.members.iter().copied(), from, to).is_ok() && was_on_rails && host != was_in {
            self.reset_warp();
        }
    }

    /// Out of each space that it has left, and then into the narrowest that takes it, again and again.
    fn destination(&mut self, party: &Party, from: SpaceId) -> SpaceId {
        let traveller = Traveller { position: party.centre, velocity: party.velocity, radius: party.radius };
        let (spaces, seconds, mut at) = (self.state.spaces.clone(), self.tick_seconds(), from);
        let is_out = |space| space != SpaceId::ROOT && self.border(from, space).is_left_by(traveller, seconds);
        while is_out(at) || is_out(spaces.declared(at)) {
            at = spaces[at].parent;
        }
        let mut tried = BTreeSet::from([at]);
        loop {
            let borders =
                spaces.neighbours(at).filter(|other| !tried.contains(other)).map(|other| self.border(from, other));
            let reached = borders.filter_map(|border| Some((border.reached_by(traveller, seconds)?, border)));
            let taking = reached.filter(|(_, border)| self.takes(border, party, from, at));
            let Some((metres, next)) = taking.min_by(|a, b| a.1.radius.total_cmp(&b.1.radius)) else { return at };
            if at == from && self.is_blocked(party, from, metres) {
                return at;
            }
            tried.insert(next.space);
            at = next.space;
        }
    }

    /// Whether a space whose bounds a party has reached takes it from `at`.
    fn takes(&self, border: &Border, party: &Party, from: SpaceId, at: SpaceId) -> bool {
        let (spaces, node) = (&self.state.spaces, &self.state.spaces[border.space]);
        if node.is_made() {
            // Between two such spaces a body goes to the far nearer middle, so it doesn't go to and fro.
            let off_centre = |space| spaces.relate(from, space).position(party.centre).length();
            let is_nearer = !spaces[at].is_made() || 2.0 * off_centre(border.space) < off_centre(at);
            return is_nearer && !party.is_aground && self.live.has_any_in(border.space);
        }
        let Some(ride) = node.ride() else { return party.radius < border.radius };
        // What lies on the ground beside a ship that has landed stays there.
        let walks =
            |id: &EntityId| self.live.get(*id).is_some_and(|entity| entity.kind.blueprint.body == Body::Character);
        let is_free = !party.is_aground || party.members.iter().all(walks);
        is_free && 2.0 * party.radius < border.radius && !party.members.contains(&ride.hull)
    }

    /// Whether something in a party's own space stands in the next `metres` of its way.
    fn is_blocked(&mut self, party: &Party, space: SpaceId, metres: f64) -> bool {
        let start = party.centre + party.velocity.normalize_or_zero() * party.radius;
        let ray = Ray::new(start, party.velocity, (metres - party.radius).min(MAX_REACH)).in_space(space);
        metres > party.radius && matches!(self.cast_ray(ray.ignoring(party.members.first().copied())), Ok(Some(_)))
    }
}

pub(super) fn can_travel(entity: &Entity) -> bool {
    entity.is_movable() || entity.is_driven() || entity.coast.is_some()
}
