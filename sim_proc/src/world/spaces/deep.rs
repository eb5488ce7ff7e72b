//! The spaces that the engine makes for what is in deep space.
//!
//! Each falls freely without turning, and starts at rest on its occupant. So a ship and all that is
//! near it have small positions and velocities, wherever they are and however fast they go. It holds
//! nothing fixed, and is given up when it nears anything that is.

use farfield_shm::coords::{GridPosition, Placement, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::Rules;
use super::crossing::{can_travel, entry};
use super::node::{Course, Node};
use super::transfer::Party;
use crate::content::Extent;
use crate::limits::{DEEP_SPACE_DISTANCE, DEEP_SPACE_RADIUS, DEEP_SPACE_SPEED, MAX_COORDINATE, MAX_MADE_SPACES};
use crate::world::entities::Sort;
use crate::world::{Span, World};

/// A space is made only with twice the room that it needs to stay, and this many seconds of it ahead.
const FORESIGHT_SECONDS: f64 = 2.0;
/// It is replaced once its lead is this share of its radius from the middle, and merged with one that
/// comes as near.
const STRAY: f64 = 0.25;
/// Under warp it must follow a lead that isn't coasting to within this many metres, and metres a second.
const CARRYING: [f64; 2] = [1.0, 0.01];

impl World {
    /// The entities that keep the world live, and those that spaces ride, in order of id.
    pub(super) fn ships(&self) -> Vec<EntityId> {
        let mut ships: Vec<_> = self.observers().map(|entity| entity.id).chain(self.state.spaces.hulls()).collect();
        ships.sort_unstable();
        ships.dedup();
        ships
    }

    pub(in crate::world) fn tend_deep_space(&mut self) {
        // One that was emptied in this tick stays until the next, so that its events can be told.
        let (mut made, ships): (Vec<_>, _) = (self.state.spaces.made().collect(), self.ships());
        made.retain(|&space| self.live.has_any_in(space));
        for (index, &space) in made.iter().enumerate() {
            let older = made[..index].iter().copied().find(|&older| self.have_met(space, older));
            let to = older.or_else(|| self.successor(space, &ships));
            // Only a ship nested to the limit is refused, and it does no harm where it is.
            let _ = to.map(|to| self.move_across(self.live.in_space(space), space, to));
        }
        ships.into_iter().for_each(|ship| self.launch(ship));
    }

    pub(in crate::world) fn drop_vacant_spaces(&mut self) {
        for space in self.state.spaces.made().filter(|&space| self.is_vacant(space)).collect::<Vec<_>>() {
            self.spaces_mut().remove(space);
            self.regions.forget(space);
        }
    }

    /// Gives a ship a space of its own, if it is fast or far out, and has room for one.
    fn launch(&mut self, ship: EntityId) {
        let Some(entity) = self.live.get(ship).filter(|entity| entity.is_movable()) else { return };
        let (from, node) = (entity.space, &self.state.spaces[entity.space]);
        let is_deep =
            entity.motion.velocity.length() > DEEP_SPACE_SPEED || entity.position().length() > DEEP_SPACE_DISTANCE;
        if !is_deep || node.is_made() || node.rules.gravity != DVec3::ZERO {
            return;
        }
        let (party, bounds) = (self.party_of(ship), node.rules.radius);
        let has_room =
            party.centre.length() + party.velocity.length() * FORESIGHT_SECONDS + 2.0 * self.deep_radius(&party)
                < bounds;
        if let Some(to) = (has_room && !party.is_moored).then(|| self.make_space(&party, from, from)).flatten() {
            let _ = self.move_across(party.members.iter().copied(), from, to);
        }
    }

    /// A space for a party that is passing into `host`, if it would be too far from that one's origin.
    pub(super) fn shelter(&mut self, party: &Party, from: SpaceId, host: SpaceId) -> Option<SpaceId> {
        let is_far = self.state.spaces.relate(from, host).position(party.centre).length() > DEEP_SPACE_DISTANCE;
        is_far.then(|| self.make_space(party, from, host))?
    }

    /// The space that a made one's occupants must move to, if they must.
    fn successor(&mut self, space: SpaceId, ships: &[EntityId]) -> Option<SpaceId> {
        let node = &self.state.spaces[space];
        let (host, radius, placement) = (node.parent, node.rules.radius, node.placement);
        if !self.is_clear(host, &placement, radius, 2.0 * self.tick_seconds()) {
            return Some(host);
        }
        let is_here =
            |id: &EntityId| self.live.get(*id).is_some_and(|entity| entity.space == space && can_travel(entity));
        let lead = ships.iter().copied().find(is_here).or_else(|| self.live.in_space(space).first().copied())?;
        let (party, is_carried) = (self.party_of(lead), self.warp() != 1.0 && self.live.get(lead)?.coast.is_none());
        let [metres, speed] = if is_carried { CARRYING } else { [STRAY * radius, STRAY * DEEP_SPACE_SPEED] };
        if party.centre.length() <= metres && party.velocity.length() <= speed {
            return None;
        }
        let is_held_by_host = placement.origin.metres(self.settings().cell_size).length() < DEEP_SPACE_DISTANCE;
        self.make_space(&party, space, host).or(is_held_by_host.then_some(host))
    }

    fn have_met(&self, space: SpaceId, other: SpaceId) -> bool {
        let spaces = &self.state.spaces;
        let meets = || {
            let (position, velocity) = spaces.origin_in(space, other);
            entry(position, velocity * self.tick_seconds(), STRAY * spaces[other].rules.radius).is_some()
        };
        spaces[space].parent == spaces[other].parent && meets() && self.live.has_any_in(other)
    }

    fn deep_radius(&self, party: &Party) -> f64 {
        DEEP_SPACE_RADIUS.max(2.0 * self.settings().live_radius.unwrap_or_default()).max(8.0 * party.radius)
    }

    /// Makes a space in `host` that is at rest on a party in `from`, if there is room.
    fn make_space(&mut self, party: &Party, from: SpaceId, host: SpaceId) -> Option<SpaceId> {
        let (spaces, radius) = (&self.state.spaces, self.deep_radius(party));
        let relation = spaces.relate(from, host);
        let start = Placement {
            origin: spaces.tree().locate(
                GridPosition { offset: party.centre, ..GridPosition::default() },
                from,
                host,
            )?,
            // One that replaces another keeps its axes, so what a game holds in them stays true.
            rotation: if spaces[from].is_made() { relation.rotation } else { Default::default() },
            velocity: relation.velocity_at(party.centre, party.velocity),
            spin: -spaces.tree().absolute_spin(host),
        };
        let gravity = start.rotation.inverse() * spaces[host].rules.gravity;
        let rules = Rules { name: None, radius, gm: 0.0, gravity, feels_acceleration: false, planet_radius: 0.0 };
        let node = Node::new(rules, host, Course::Fall(spaces.fall(host, start)), start);
        let has_room =
            spaces.made().len() < MAX_MADE_SPACES && self.is_clear(host, &start, 2.0 * radius, FORESIGHT_SECONDS);
        has_room.then(|| self.spaces_mut().insert(None, node).ok())?
    }

    /// Whether a sphere meets nothing fixed, frozen or generated in `host` for some `seconds`.
    fn is_clear(&mut self, host: SpaceId, placement: &Placement, radius: f64, seconds: f64) -> bool {
        let size = self.settings().cell_size;
        let (position, travel) = (placement.origin.metres(size), placement.velocity * seconds);
        let (area, floor) = (Extent::around(position, radius).swept(travel), self.floor_of(host));
        if !area.overlaps(Extent::around(DVec3::ZERO, MAX_COORDINATE)) {
            return true;
        }
        // The box around a planet says nothing of where its surface is. The floor does.
        let is_obstacle = |extent: Extent| floor == 0.0 || extent.distance(DVec3::ZERO) > 0.0;
        let sources = self.frozen.sources(host);
        let land = sources.terrain().and_then(|ground| ground.extent_under(area));
        (floor == 0.0 || entry(position, travel, floor + radius).is_none())
            && land.is_none_or(|land| !land.overlaps(area))
            && !sources.may_hold(Span::of(host, area.grown(sources.reach()), size))
            && !self.frozen.parcels_in(host, area).any(|parcel| is_obstacle(parcel.label.extent))
            && !self.live.solids_of_sort(host, area, Sort::Fixed).any(|resident| is_obstacle(resident.entity.extent()))
    }
}
