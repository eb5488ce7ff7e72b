//! Automatic spaces, which the engine makes for ships in deep space. They are a floating origin for position and
//! velocity.
//!
//! Each falls freely without turning, and starts at rest on its occupant. So a ship and all that is
//! near it have small positions and velocities, wherever they are and however fast they go. It holds
//! nothing fixed, and is given up when it nears anything that is.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::{GridPosition, Placement, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::SpaceUpdate;
use super::transfer::{TransferGroup, can_change_space, distance_to_sphere};
use crate::content::{Body, Extent};
use crate::limits::{
    DEEP_SPACE_DISTANCE, DEEP_SPACE_RADIUS, DEEP_SPACE_SPEED, MAX_COORDINATE, MAX_MADE_SPACES, SHOWN_DISTANCE,
};
use crate::physics::{KineticBvh, MovingBox};
use crate::state::{
    BodyClass, CellRange, Entities, Entity, FrozenEntities, Regions, SpaceConfig, SpaceNode, SpaceProximity, Spaces,
    Trajectory,
};

/// A space is made only with twice the room that it needs to stay, and this many seconds of it ahead.
const CLEAR_SECONDS: f64 = 2.0;
/// It is replaced once its lead is this fraction of its radius from the middle, and merged with one that
/// comes as near.
const RECENTRE_SHARE: f64 = 0.25;
/// Metres a second against it up to which a body that passes through it is taken in.
const CAPTURE_SPEED: f64 = DEEP_SPACE_SPEED / 2.0;

/// An index of the middles of the automatic spaces.
struct Middles {
    /// Has those that there were when it was made.
    existing: Arc<SpaceProximity>,
    /// The rest, by their parent.
    made: BTreeMap<SpaceId, KineticBvh<SpaceId>>,
}

impl Middles {
    fn insert(&mut self, spaces: &Spaces, space: SpaceId) {
        let (node, origin) = (&spaces[space], spaces[space].placement.origin.metres(spaces.cell_size()));
        let bounds = Extent::around(origin, RECENTRE_SHARE * node.config.radius + 8.0 * f64::EPSILON * origin.length());
        let index = self.made.entry(node.parent).or_insert_with(|| KineticBvh::new(Vec::new(), 0.0));
        index.insert(MovingBox::still(bounds), space);
    }

    /// The oldest that is in use, and whose middle a point of `from` is near and slow against.
    fn find(&self, update: &SpaceUpdate<'_>, from: SpaceId, position: DVec3, velocity: DVec3) -> Option<SpaceId> {
        let (spaces, host) = (&update.globals.spaces, update.globals.spaces.declared(from));
        let point = Extent::around(spaces.relate(from, host).position(position), 0.0);
        let mut near = self.existing.around(spaces, host, point);
        if let Some(made) = self.made.get(&host) {
            made.meeting(MovingBox::still(point), [0.0; 2], |other| near.push(other));
        }
        let takes = |&other: &SpaceId| {
            let (node, relation) = (&spaces[other], spaces.relate(from, other));
            (node.is_automatic() && node.parent == host && update.entities.has_any_in(other))
                && relation.position(position).length() < RECENTRE_SHARE * node.config.radius
                && relation.velocity_at(position, velocity).length() < CAPTURE_SPEED
        };
        near.into_iter().filter(|&other| other != from).filter(takes).min()
    }
}

/// Whether a space holds no entity and no other space.
pub(crate) fn is_empty(spaces: &Spaces, entities: &Entities, frozen: &FrozenEntities, id: SpaceId) -> bool {
    spaces.children(id).next().is_none() && !entities.has_any_in(id) && !frozen.has_any_in(id)
}

pub(crate) fn remove_empty_auto_spaces(
    spaces: &mut Arc<Spaces>,
    regions: &mut Regions,
    entities: &Entities,
    frozen: &FrozenEntities,
) {
    for space in Vec::from_iter(spaces.automatic().filter(|&space| is_empty(spaces, entities, frozen, space))) {
        Arc::make_mut(spaces).remove(space);
        regions.forget(space);
    }
}

impl SpaceUpdate<'_> {
    pub fn update_auto_spaces(&mut self) {
        let (ships, mut leads) = (self.ships(), BTreeMap::new());
        let mut middles = Middles { existing: self.globals.spaces.proximity(), made: BTreeMap::new() };
        for entity in ships.iter().filter_map(|&id| self.entities.get(id)).filter(|entity| can_change_space(entity)) {
            leads.entry(entity.space).or_insert(entity.id);
        }
        // One that was emptied in this tick stays until the next, so that its events can be told.
        for space in Vec::from_iter(self.globals.spaces.automatic().filter(|&space| self.entities.has_any_in(space))) {
            let older = middles.find(self, space, DVec3::ZERO, DVec3::ZERO).filter(|&other| other < space);
            let to = older.or_else(|| self.successor(space, leads.get(&space).copied())).unwrap_or(space);
            // Only a ship nested to the limit is refused, and it does no harm where it is.
            let _ = (to != space).then(|| self.move_entities(self.entities.in_space(space), space, to));
            if older.is_none() && to != space && self.globals.spaces[to].is_automatic() {
                middles.insert(&self.globals.spaces, to);
            }
        }
        ships.into_iter().for_each(|ship| self.give_own_space(ship, &mut middles));
    }

    /// Gives a ship a space of its own, if it is fast or far out, and has room for one.
    fn give_own_space(&mut self, ship: EntityId, middles: &mut Middles) {
        let moves = |it: &&Entity| can_change_space(it) && it.kind.blueprint.body != Body::None;
        let Some(entity) = self.entities.get(ship).filter(moves) else { return };
        let (from, node) = (entity.space, &self.globals.spaces[entity.space]);
        let is_deep =
            entity.motion.velocity.length() > DEEP_SPACE_SPEED || entity.position().length() > DEEP_SPACE_DISTANCE;
        if !is_deep || node.is_automatic() || node.config.gravity != DVec3::ZERO {
            return;
        }
        let (group, bounds) = (self.transfer_group(ship, |_| true), node.config.radius);
        let has_room =
            group.centre.length() + group.velocity.length() * CLEAR_SECONDS + 2.0 * self.auto_space_radius(&group)
                < bounds;
        if !has_room || group.is_anchored || !self.may_fall_in(&group, from) {
            return;
        }
        let joined = middles.find(self, from, group.centre, group.velocity);
        let made =
            || self.create_auto_space(&group, from, from).inspect(|&space| middles.insert(&self.globals.spaces, space));
        if let Some(to) = joined.or_else(made) {
            self.move_all(group.members.iter().copied(), to);
            if joined.is_none() && group.members.len() == 1 {
                self.sleep_if_idle(ship);
            }
        }
    }

    /// A body that is alone in the middle of a new space stays there if nothing acts on it, so it needs no solver.
    fn sleep_if_idle(&mut self, id: EntityId) {
        let is_idle = |entity: &Entity| {
            (entity.is_dynamic() && entity.is_movable() && entity.kind.blueprint.can_sleep)
                && (entity.motion.is_at_rest() && entity.acceleration == DVec3::ZERO)
                && (entity.kind.blueprint.drag == 0.0 && entity.components.external_force.is_none())
                && self.globals.spaces.attached_to(id).is_none()
                && entity.components.equipment.is_none()
        };
        if self.entities.get(id).is_some_and(is_idle) {
            self.entities.edit(id, |entity| entity.asleep = true);
        }
    }

    /// Whether a group takes the same path in an automatic space as in its `host`.
    fn may_fall_in(&self, group: &TransferGroup, host: SpaceId) -> bool {
        let spaces = &self.globals.spaces;
        !group.is_on_ground
            && spaces[host].attachment().is_none()
            && (self.all_fall(group) || spaces.field(host).is_uniform())
    }

    /// Whether a group in `from` may pass into an automatic space that it has come to.
    pub(super) fn may_join(&self, group: &TransferGroup, from: SpaceId, space: SpaceId) -> bool {
        let speed = self.globals.spaces.relate(from, space).velocity_at(group.centre, group.velocity).length();
        speed < CAPTURE_SPEED && self.may_fall_in(group, self.globals.spaces[space].parent)
    }

    /// The constant thrusts of the bodies in automatic spaces whose parents turn, along the axes of those parents.
    pub fn thrusts_in_automatic_spaces(&self) -> Vec<(EntityId, DVec3)> {
        let spaces = &self.globals.spaces;
        let turning = spaces.automatic().filter(|&space| spaces[space].placement.spin != DVec3::ZERO);
        let entities = turning.flat_map(|space| self.entities.in_space(space)).filter_map(|id| self.entities.get(id));
        let thrusting =
            entities.filter(|entity| entity.acceleration != DVec3::ZERO && entity.components.orbit.is_none());
        thrusting
            .map(|it| (it.id, spaces.relate(it.space, spaces[it.space].parent).direction(it.acceleration)))
            .collect()
    }

    /// Gives those bodies the same thrusts along the same axes, once the spaces have moved.
    pub fn restore_thrusts(&mut self, thrusts: Vec<(EntityId, DVec3)>) {
        let spaces = &self.globals.spaces;
        for (id, thrust) in thrusts {
            self.entities
                .edit(id, |it| it.acceleration = spaces.relate(spaces.declared(it.space), it.space).direction(thrust));
        }
    }

    /// A space for a group that is passing into `host`, if it would be too far from that one's origin.
    pub(super) fn space_for_far_arrival(
        &mut self,
        group: &TransferGroup,
        from: SpaceId,
        host: SpaceId,
    ) -> Option<SpaceId> {
        let is_far = self.globals.spaces.relate(from, host).position(group.centre).length() > DEEP_SPACE_DISTANCE;
        (is_far && self.may_fall_in(group, host)).then(|| self.create_auto_space(group, from, host))?
    }

    /// The space that an automatic space's occupants must move to, if they must.
    fn successor(&mut self, space: SpaceId, ship: Option<EntityId>) -> Option<SpaceId> {
        let node = &self.globals.spaces[space];
        let (host, radius, placement) = (node.parent, node.config.radius, node.placement);
        if !self.is_clear(host, &placement, radius, 2.0 * self.config.tick_seconds()) {
            return Some(host);
        }
        let lead = ship.or_else(|| self.entities.in_space(space).first().copied())?;
        let (group, spaces) = (self.transfer_group(lead, |_| true), &self.globals.spaces);
        let distance = placement.origin.metres(spaces.cell_size()).length();
        // Whether games are shown it is decided when it is made.
        let is_outgrown = if spaces.shown(space) == space {
            distance < SHOWN_DISTANCE / 2.0
        } else {
            distance > 2.0 * SHOWN_DISTANCE
        };
        let is_centred = group.centre.length() <= RECENTRE_SHARE * radius
            && group.velocity.length() <= RECENTRE_SHARE * DEEP_SPACE_SPEED;
        if is_centred && !is_outgrown {
            return None;
        }
        self.create_auto_space(&group, space, host).or((distance < DEEP_SPACE_DISTANCE).then_some(host))
    }

    fn auto_space_radius(&self, group: &TransferGroup) -> f64 {
        DEEP_SPACE_RADIUS.max(2.0 * self.config.settings.live_radius.unwrap_or_default()).max(8.0 * group.radius)
    }

    /// Makes a space in `host` that is at rest relative to a group in `from`, if there is room.
    fn create_auto_space(&mut self, group: &TransferGroup, from: SpaceId, host: SpaceId) -> Option<SpaceId> {
        let (spaces, radius) = (&self.globals.spaces, self.auto_space_radius(group));
        let relation = spaces.relate(from, host);
        let start = Placement {
            origin: spaces.tree().locate(
                GridPosition { offset: group.centre, ..GridPosition::default() },
                from,
                host,
            )?,
            // One that replaces another keeps its axes, so what a game holds in them stays true.
            rotation: if spaces[from].is_automatic() { relation.rotation } else { Default::default() },
            velocity: relation.velocity_at(group.centre, group.velocity),
            spin: -spaces.field(host).spin,
        };
        let gravity = start.rotation.inverse() * spaces[host].config.gravity;
        let config =
            SpaceConfig { name: None, radius, gm: 0.0, gravity, feels_acceleration: false, ..SpaceConfig::default() };
        let node = SpaceNode::new(config, host, Trajectory::Kepler(spaces.fall_of_body(host, start)), start);
        let has_room = self.makes_spaces
            && spaces.automatic().len() < MAX_MADE_SPACES
            && self.is_clear(host, &start, 2.0 * radius, CLEAR_SECONDS);
        has_room.then(|| self.globals.spaces_mut().insert(None, node).ok())?
    }

    /// Whether a sphere meets nothing fixed, frozen or generated in `host` for some `seconds`.
    fn is_clear(&mut self, host: SpaceId, placement: &Placement, radius: f64, seconds: f64) -> bool {
        let size = self.config.settings.cell_size;
        let (position, travel) = (placement.origin.metres(size), placement.velocity * seconds);
        let (area, surface) = (Extent::around(position, radius).swept(travel), self.surface_radius(host));
        if !area.overlaps(Extent::around(DVec3::ZERO, MAX_COORDINATE)) {
            return true;
        }
        if self.has_flat_fluid(host) {
            return false;
        }
        // The box around a planet says nothing of where its surface is, so the surface radius is used for it.
        let is_obstacle = |extent: Extent| surface == 0.0 || extent.distance(DVec3::ZERO) > 0.0;
        let procgen = self.frozen.procgen(host);
        let land = procgen.terrain().and_then(|ground| ground.extent_under(area));
        (surface == 0.0 || distance_to_sphere(position, travel, surface + radius).is_none())
            && land.is_none_or(|land| !land.overlaps(area))
            && !procgen.tilesets.iter().any(|tileset| tileset.may_touch(area))
            && !procgen.may_hold(CellRange::of(host, area.grown(procgen.reach()), size))
            && !self.frozen.chunks_in(host, area).any(|chunk| is_obstacle(chunk.summary.extent))
            && !self
                .entities
                .solids_of_class(host, area, BodyClass::Fixed)
                .any(|live| is_obstacle(live.entity.extent()))
    }
}
