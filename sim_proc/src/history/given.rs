//! Requests give their vectors in spaces that have names, and an entity may be in one that has none.

use farfield_shm::coords::{Relation, SpaceId};
use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::Refusal;

use super::lookup::find_space;
use crate::world::{Joint, World, WorldError};

/// The space that a request about an entity names, or else the one that the entity is reported in.
pub fn space_for(world: &World, id: EntityId, named: Option<&str>) -> Result<SpaceId, Refusal> {
    let own = world.entity(id).ok_or(WorldError::NotLive(id))?.space();
    if named.is_some() { find_space(world, named) } else { Ok(world.state.spaces.declared(own)) }
}

/// From that space to the one that the entity is in.
pub fn toward(world: &World, id: EntityId, named: Option<&str>) -> Result<Relation, Refusal> {
    let own = world.entity(id).ok_or(WorldError::NotLive(id))?.space();
    Ok(world.relate(space_for(world, id, named)?, own)?)
}

/// A joint, with its points and axes in another space.
pub fn converted(mut joint: Joint, relation: &Relation) -> Joint {
    match &mut joint {
        Joint::Fixed => {}
        Joint::Hinge { anchor, axis, .. } => (*anchor, *axis) = (relation.position(*anchor), relation.direction(*axis)),
        Joint::Slider { axis, .. } => *axis = relation.direction(*axis),
        Joint::Ball { anchor, axis, .. } => {
            (*anchor, *axis) = (relation.position(*anchor), axis.map(|axis| relation.direction(axis)));
        }
        Joint::Spring { anchor, base_anchor, .. } | Joint::Rope { anchor, base_anchor, .. } => {
            [*anchor, *base_anchor] = [*anchor, *base_anchor].map(|point| relation.position(point))
        }
    }
    joint
}
