//! Decides whether a body is really inside a ship, and so belongs in the space that rides it.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::SpaceUpdate;
use super::transfer::TransferGroup;
use crate::physics::{Pose, Probe, entity_of_tag};
use crate::state::{Entity, Halt, LiveEntity, QueryError};
use crate::systems::{assemblies, entity_lookup, frames};

/// Of the six directions along a ship's axes, in how many a body must be walled in to come aboard, and to stay.
const WALLS: [usize; 2] = [4, 3];

impl SpaceUpdate<'_> {
    /// Whether a group in `from` belongs in `interior`. Less is needed to stay than to enter, so that nothing goes to and
    /// fro in a doorway.
    pub(super) fn is_aboard(&mut self, group: &TransferGroup, from: SpaceId, interior: SpaceId) -> Result<bool, Halt> {
        let (spaces, node) = (&self.globals.spaces, &self.globals.spaces[interior]);
        let Some(hull) = node.attachment().and_then(|it| self.entities.live_entity(it.hull)) else { return Ok(false) };
        let (stays, is_sealed) = (spaces.is_within(from, interior), frames::is_sealed(self.entities, hull.entity.id));
        let members = || group.members.iter().filter_map(|&id| self.entities.live_entity(id));
        let (to_interior, radius) = (Pose::of_space(&spaces.relate(from, interior)), node.config.radius);
        let centre = to_interior.to_space(group.centre);
        let is_in_bounds = centre.length() <= radius + if stays { group.radius } else { 0.0 };

        if is_sealed && (!stays || members().any(|live| overlaps(hull, live, to_interior))) {
            return Ok(stays);
        } else if !is_in_bounds || (hull.solid.is_none() && node.contents.is_none()) {
            return Ok(is_in_bounds);
        }
        for live in members() {
            if self.is_on_deck(&live.entity, interior)? {
                return Ok(true);
            }
        }

        let down = Some(node.config.gravity)
            .filter(|&it| it != DVec3::ZERO)
            .unwrap_or_else(|| spaces.field(interior).pull(centre, DVec3::ZERO));
        let walls = self.hull_parts(hull.entity.id, is_sealed);
        let mut is_walled = |direction| {
            let probe = Probe { solid: None, from: Pose::at(centre), direction, reach: 2.0 * radius + group.radius };
            self.hits_ship(&probe, interior, &walls)
        };
        let mut count = 0;
        for direction in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            count += usize::from(is_walled(direction)?);
        }
        Ok(count >= WALLS[usize::from(stays)] || (stays && down.length() > 0.1 && is_walled(down.normalize())?))
    }

    /// Whether an entity stands on, or lies against, something that is fixed in `interior`.
    fn is_on_deck(&self, entity: &Entity, interior: SpaceId) -> Result<bool, Halt> {
        let touching = self.contacts.of(entity.id).filter(|(_, sensor)| sensor.is_none()).map(|(other, _)| other);
        for other in touching.chain(entity.ground_contact().map(|it| entity_of_tag(it.ground.0))) {
            if entity_lookup::anywhere(self.entities, self.frozen, other)?
                .is_some_and(|it| it.space == interior && !it.is_movable())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The hull, unless it is sealed, and all that is welded to it. Each has its pose in the hull's axes.
    fn hull_parts(&self, hull: EntityId, is_sealed: bool) -> Vec<(EntityId, Pose)> {
        let mut parts = assemblies::weld_group(self.entities, &self.globals.joints, hull).parts;
        parts.retain(|&(part, _)| part != hull || !is_sealed);
        parts
    }

    /// Whether a ray in `interior` hits what is fixed there, or one of the hull's `parts`.
    fn hits_ship(&mut self, probe: &Probe<'_>, interior: SpaceId, parts: &[(EntityId, Pose)]) -> Result<bool, Halt> {
        let is_wall = |entity: &Entity| !entity.is_movable() && !entity.kind.blueprint.sensor;
        let hits = |live: &LiveEntity, pose| live.solid.as_ref().is_some_and(|solid| probe.cast(solid, pose).is_some());
        let mut is_hit = parts.iter().any(|&(id, pose)| {
            self.entities.live_entity(id).is_some_and(|live| !live.entity.kind.blueprint.sensor && hits(live, pose))
        }) || self
            .entities
            .solids_along(interior, probe)
            .any(|live| is_wall(&live.entity) && hits(live, live.entity.pose()));
        if is_hit {
            return Ok(true);
        }
        let search = self.frozen.for_each_solid_along(interior, probe, |entity| {
            let hit = probe.cast(&is_wall(entity).then(|| entity.solid())??, entity.pose())?;
            is_hit = true;
            Some(hit.distance)
        });
        if let Err(QueryError::Halted(halt)) = search { Err(halt) } else { Ok(is_hit) }
    }
}

/// Whether any part of a body is in a sealed hull. `to_interior` converts from the body's space to the hull's axes.
fn overlaps(hull: &LiveEntity, body: &LiveEntity, to_interior: Pose) -> bool {
    let (Some(shell), pose) = (&hull.solid, to_interior.then(body.entity.pose())) else { return false };
    let point = Probe { solid: None, from: Pose::at(pose.position), direction: DVec3::X, reach: 0.0 };
    point.cast(shell, Pose::default()).is_some()
        || body.solid.as_ref().is_some_and(|solid| shell.separation(Pose::default(), solid, pose, 0.0).is_some())
}
