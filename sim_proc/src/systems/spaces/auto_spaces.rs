//! Automatic spaces, which the engine makes for ships in deep space. They are a floating origin for position and
//! velocity.
//!
//! Each falls freely without turning, and starts at rest on its occupant. So a ship and all that is
//! near it have small positions and velocities, wherever they are and however fast they go. It holds
//! nothing fixed, and is given up when it nears anything that is.

use std::sync::Arc;

use farfield_shm::coords::{GridPosition, Placement, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::SpaceUpdate;
use super::transfer::{TransferGroup, can_change_space, distance_to_sphere};
use crate::content::Extent;
use crate::limits::{DEEP_SPACE_DISTANCE, DEEP_SPACE_RADIUS, DEEP_SPACE_SPEED, MAX_COORDINATE, MAX_MADE_SPACES};
use crate::state::{
    BodyClass, CellRange, Entities, FrozenEntities, Regions, SpaceConfig, SpaceNode, Spaces, Trajectory,
};

/// A space is made only with twice the room that it needs to stay, and this many seconds of it ahead.
const CLEAR_SECONDS: f64 = 2.0;
/// It is replaced once its lead is this fraction of its radius from the middle, and merged with one that
/// comes as near.
const RECENTRE_SHARE: f64 = 0.25;
/// Under warp it must follow a lead that isn't coasting to within this many metres, and metres a second.
const WARP_TOLERANCE: [f64; 2] = [1.0, 0.01];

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
    pub(crate) fn update_auto_spaces(&mut self) {
        // One that was emptied in this tick stays until the next, so that its events can be told.
        let (mut made, ships): (Vec<_>, _) = (self.globals.spaces.automatic().collect(), self.ships());
        made.retain(|&space| self.entities.has_any_in(space));
        for (index, &space) in made.iter().enumerate() {
            let older = made[..index].iter().copied().find(|&older| self.have_met(space, older));
            let to = older.or_else(|| self.successor(space, &ships));
            // Only a ship nested to the limit is refused, and it does no harm where it is.
            let _ = to.map(|to| self.move_entities(self.entities.in_space(space), space, to));
        }
        ships.into_iter().for_each(|ship| self.give_own_space(ship));
    }

    /// Gives a ship a space of its own, if it is fast or far out, and has room for one.
    fn give_own_space(&mut self, ship: EntityId) {
        let Some(entity) = self.entities.get(ship).filter(|entity| entity.is_movable()) else { return };
        let (from, node) = (entity.space, &self.globals.spaces[entity.space]);
        let is_deep =
            entity.motion.velocity.length() > DEEP_SPACE_SPEED || entity.position().length() > DEEP_SPACE_DISTANCE;
        if !is_deep || node.is_automatic() || node.config.gravity != DVec3::ZERO {
            return;
        }
        let (group, bounds) = (self.transfer_group(ship), node.config.radius);
        let has_room =
            group.centre.length() + group.velocity.length() * CLEAR_SECONDS + 2.0 * self.auto_space_radius(&group)
                < bounds;
        if let Some(to) = (has_room && !group.is_anchored).then(|| self.create_auto_space(&group, from, from)).flatten()
        {
            let _ = self.move_entities(group.members.iter().copied(), from, to);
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
        is_far.then(|| self.create_auto_space(group, from, host))?
    }

    /// The space that an automatic space's occupants must move to, if they must.
    fn successor(&mut self, space: SpaceId, ships: &[EntityId]) -> Option<SpaceId> {
        let node = &self.globals.spaces[space];
        let (host, radius, placement) = (node.parent, node.config.radius, node.placement);
        if !self.is_clear(host, &placement, radius, 2.0 * self.config.tick_seconds()) {
            return Some(host);
        }
        let is_here = |id: &EntityId| {
            self.entities.get(*id).is_some_and(|entity| entity.space == space && can_change_space(entity))
        };
        let lead = ships.iter().copied().find(is_here).or_else(|| self.entities.in_space(space).first().copied())?;
        let (group, is_carried) =
            (self.transfer_group(lead), self.is_warping() && self.entities.get(lead)?.components.orbit.is_none());
        let [metres, speed] =
            if is_carried { WARP_TOLERANCE } else { [RECENTRE_SHARE * radius, RECENTRE_SHARE * DEEP_SPACE_SPEED] };
        if group.centre.length() <= metres && group.velocity.length() <= speed {
            return None;
        }
        let is_held_by_host = placement.origin.metres(self.config.settings.cell_size).length() < DEEP_SPACE_DISTANCE;
        self.create_auto_space(&group, space, host).or(is_held_by_host.then_some(host))
    }

    fn have_met(&self, space: SpaceId, other: SpaceId) -> bool {
        let spaces = &self.globals.spaces;
        let meets = || {
            let (position, velocity) = spaces.origin_in(space, other);
            distance_to_sphere(
                position,
                velocity * self.config.tick_seconds(),
                RECENTRE_SHARE * spaces[other].config.radius,
            )
            .is_some()
        };
        spaces[space].parent == spaces[other].parent && meets() && self.entities.has_any_in(other)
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
            spin: -spaces.tree().absolute_spin(host),
        };
        let gravity = start.rotation.inverse() * spaces[host].config.gravity;
        let config =
            SpaceConfig { name: None, radius, gm: 0.0, gravity, feels_acceleration: false, planet_radius: 0.0 };
        let node = SpaceNode::new(config, host, Trajectory::Kepler(spaces.fall(host, start)), start);
        let has_room =
            spaces.automatic().len() < MAX_MADE_SPACES && self.is_clear(host, &start, 2.0 * radius, CLEAR_SECONDS);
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
        // The box around a planet says nothing of where its surface is, so the surface radius is used for it.
        let is_obstacle = |extent: Extent| surface == 0.0 || extent.distance(DVec3::ZERO) > 0.0;
        let procgen = self.frozen.procgen(host);
        let land = procgen.terrain().and_then(|ground| ground.extent_under(area));
        (surface == 0.0 || distance_to_sphere(position, travel, surface + radius).is_none())
            && land.is_none_or(|land| !land.overlaps(area))
            && !procgen.may_hold(CellRange::of(host, area.grown(procgen.reach()), size))
            && !self.frozen.chunks_in(host, area).any(|chunk| is_obstacle(chunk.summary.extent))
            && !self
                .entities
                .solids_of_class(host, area, BodyClass::Fixed)
                .any(|live| is_obstacle(live.entity.extent()))
    }
}
