//! Entities that are attached to others, and follow them exactly.

use farfield_shm::wire::EntityId;

use crate::content::Body;
use crate::limits::MAX_ATTACHMENT_DEPTH;
use crate::physics::{Motion, Pose};
use crate::state::{Attached, ComponentType, Entities, Entity, Globals, LiveEntity, Spaces, WorldError};

/// Attaches a live entity to another, at a `local` pose in that one's axes or else where it now is.
pub(crate) fn attach(
    Globals { spaces, joints, .. }: &Globals,
    entities: &mut Entities,
    id: EntityId,
    parent: EntityId,
    local: Option<Pose>,
) -> Result<(), WorldError> {
    let (child, _) = (entities.require(id)?, entities.require(parent)?);
    let can_follow = match child.kind.blueprint.body {
        Body::Kinematic | Body::None => true,
        Body::Fixed => child.kind.solid.is_none(),
        _ => false,
    };
    let cure = "give it the body \"kinematic\" or \"none\", or weld it with a fixed joint";
    WorldError::unless(can_follow, format!("entity {id} can't be attached to another; {cure}"))?;
    let is_free = spaces.attached_to(id).is_none();
    WorldError::unless(
        is_free,
        format!("a space rides entity {id}, so it can't be attached; have the space ride its parent"),
    )?;
    let is_outside = entities.lineage(Some(parent)).all(|ancestor| ancestor != id);
    WorldError::unless(is_outside, "an entity can't be attached to itself, or to what is attached to it")?;
    let depth = entities.lineage(Some(parent)).count() + height_of(entities, id);
    WorldError::at_most(depth, MAX_ATTACHMENT_DEPTH, "entities in a chain of attachments")?;
    WorldError::unless(!joints.has_any(id), format!("entity {id} has a joint; join that to its parent instead"))?;
    match local {
        Some(local) => {
            entities.edit(id, |entity| {
                (entity.components.attached, entity.components.orbit) = (Some(Attached { parent, local }.into()), None);
                entity.discontinuity = entity.discontinuity.wrapping_add(1);
            });
        }
        None => fasten(spaces, entities, id, parent),
    }
    Ok(())
}

/// The entities in the longest chain of attachments that starts at `id`.
fn height_of(entities: &Entities, id: EntityId) -> usize {
    let generations = std::iter::successors(Some(vec![id]), |ids| {
        Some(Vec::from_iter(ids.iter().flat_map(|&id| entities.children_of(id))))
            .filter(|children| !children.is_empty())
    });
    generations.take(MAX_ATTACHMENT_DEPTH + 1).count()
}

/// Sets an entity's pose on `parent` from where the two now are.
pub(crate) fn fasten(spaces: &Spaces, entities: &mut Entities, id: EntityId, parent: EntityId) {
    let Some((child, base)) = entities.get(id).zip(entities.get(parent)) else { return };
    let local = base.pose().relative(Pose::of_space(&spaces.relate(child.space, base.space)).then(child.pose()));
    entities.stop_coasting(id);
    entities.edit(id, |entity| entity.components.attached = Some(Attached { parent, local }.into()));
}

/// The attached entities, each after its parent.
pub(crate) fn in_order(entities: &Entities) -> Vec<EntityId> {
    let mut all = Vec::from_iter(entities.with(ComponentType::Attached));
    all.sort_by_cached_key(|&id| entities.lineage(Some(id)).count());
    all
}

/// The parent of an attached entity, and the motion that this gives it in that parent's space.
pub(crate) fn motion_on_parent<'a>(entities: &'a Entities, child: &LiveEntity) -> Option<(&'a Entity, Motion)> {
    let Attached { parent, local } = **child.entity.components.attached.as_ref()?;
    let parent = entities.live_entity(parent).filter(|parent| !parent.entity.set_aside)?;
    let (base, Pose { position, rotation }) = (parent.entity.motion, parent.entity.pose().then(local));
    let pose = Pose { position, rotation: rotation.normalize() };
    let velocity = base.velocity_at(pose.to_space(child.mass_properties().centre_of_mass), parent.centre());
    let is_fixed = child.entity.kind.blueprint.body == Body::Fixed;
    Some((
        &parent.entity,
        if is_fixed { Motion { pose, ..Motion::default() } } else { Motion { pose, velocity, spin: base.spin } },
    ))
}
