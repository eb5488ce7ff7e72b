//! Converts a request's vectors into an entity's own space. Requests use named spaces, but an entity may be in an
//! unnamed one that the engine created.

use farfield_shm::coords::{Relation, SpaceId};
use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::Refusal;

use super::name_lookup::find_space;
use crate::world::{Joint, World, WorldError};

/// Returns the space of a request's vectors: the one that it names, or else the one that the entity is reported in.
pub fn request_space(world: &World, id: EntityId, named: Option<&str>) -> Result<SpaceId, Refusal> {
    let own = world.entity(id).ok_or(WorldError::NotLive(id))?.space();
    if named.is_some() { find_space(world, named) } else { Ok(world.declared(own).unwrap_or(own)) }
}

/// Returns the transform from the [request's space](request_space) to the space that the entity is in.
pub fn into_entity_space(world: &World, id: EntityId, named: Option<&str>) -> Result<Relation, Refusal> {
    let own = world.entity(id).ok_or(WorldError::NotLive(id))?.space();
    Ok(world.relate(request_space(world, id, named)?, own)?)
}

/// Returns `joint` with its anchors and axes transformed by `relation`.
pub fn convert_joint(mut joint: Joint, relation: &Relation) -> Joint {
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
