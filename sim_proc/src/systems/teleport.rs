//! Teleports an entity, with everything that is welded or attached to it.

use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::{assemblies, attached_spaces, attachments, frames, joints, rooms, spawning};
use crate::content::{Body, Levels};
use crate::physics::{JointId, JointInstance, Motion, Pose};
use crate::state::{Entities, Globals, Joints, LiveEntity, WorldError, check_point};

/// Puts an entity at `pose` in `space` at once. Its velocities are not converted.
pub(crate) fn teleport(
    globals: &mut Globals,
    entities: &mut Entities,
    levels: &Levels,
    id: EntityId,
    space: SpaceId,
    Pose { position, rotation }: Pose,
) -> Result<(), WorldError> {
    globals.spaces.resolve(&space.into())?;
    check_pose(Pose { position, rotation })?;
    let before = entities.require(id)?;
    let rotation = if rotation == before.pose().rotation { rotation } else { rotation.normalize() };
    let (from, pose) = (before.space, Pose { position, rotation });
    let group = assemblies::weld_group(entities, &globals.joints, id);
    let others = group.parts.iter().filter(|&&(part, _)| part != id).map(|&(part, local)| {
        let Pose { position, rotation } = pose.then(local);
        (part, Pose { position, rotation: rotation.normalize() })
    });
    others.clone().try_for_each(|(_, pose)| check_point("the position of what is welded to it", pose.position))?;
    if space != from {
        let parts = group.parts.iter().map(|&(part, _)| part);
        let is_internal = |joint: &JointInstance| joint.base.is_some() && joint.ends().all(|end| group.contains(end));
        let is_free = parts.clone().flat_map(|part| globals.joints.of(part)).all(|(_, joint)| is_internal(joint));
        WorldError::unless(is_free, "a joint can't join two spaces; remove it first")?;
        attached_spaces::reparent_all(&mut globals.spaces, parts, from, space)?;
    }
    move_part(globals, entities, levels, id, (space, pose), None);
    let leader = entities.live_entity(id).map(|live| (live.entity.motion, live.centre()));
    others.for_each(|(part, pose)| move_part(globals, entities, levels, part, (space, pose), leader));
    if let Some(parent) = entities.get(id).and_then(|entity| entity.parent()) {
        attachments::fasten(&globals.spaces, entities, id, parent);
    }
    group.anchors.iter().for_each(|&weld| weld_again(&mut globals.joints, entities, weld));
    Ok(())
}

pub(crate) fn check_pose(Pose { position, rotation }: Pose) -> Result<(), WorldError> {
    check_point("the position", position)?;
    let is_unit = (rotation.length() - 1.0).abs() < 1e-3;
    WorldError::unless(is_unit, "a rotation must be a quaternion of length 1, as x, y, z, w")
}

/// Teleports an entity so that its velocity, spin and thrust keep the numbers that they have in `seen_in`.
pub(crate) fn teleport_as_seen(
    globals: &mut Globals,
    entities: &mut Entities,
    levels: &Levels,
    (id, seen_in): (EntityId, SpaceId),
    space: SpaceId,
    pose: Pose,
) -> Result<(), WorldError> {
    let live = entities.live_entity(id).ok_or(WorldError::NotLive(id))?;
    let (own, spaces) = (live.entity.space, &globals.spaces);
    if own == seen_in {
        return teleport(globals, entities, levels, id, space, pose);
    }
    spaces.resolve(&space.into())?;
    check_pose(pose)?;
    let is_near = || spaces.relate(space, own).position(pose.position).length() < spaces[own].config.radius;
    let to = if space == seen_in && (globals.joints.has_any(id) || is_near()) { own } else { space };
    let (inward, axes) =
        (spaces.relate(space, to), spaces.relate(space, to).rotation * spaces.relate(own, seen_in).rotation);
    let seen = Motion { pose, ..frames::motion_in(spaces, live, seen_in) };
    let motion = seen.converted(&inward, pose.to_space(live.mass_properties().centre_of_mass));
    let is_fixed = live.entity.kind.blueprint.body == Body::Fixed;
    teleport(globals, entities, levels, id, to, motion.pose)?;

    let origin = entities.live_entity(id).map(LiveEntity::centre).unwrap_or_default();
    for (part, _) in assemblies::weld_group(entities, &globals.joints, id).parts.into_iter().filter(|_| !is_fixed) {
        let Some(velocity) = entities.live_entity(part).map(|it| motion.velocity_at(it.centre(), origin)) else {
            continue;
        };
        entities.edit(part, |it| {
            (it.motion.velocity, it.motion.spin, it.acceleration) = (velocity, motion.spin, axes * it.acceleration)
        });
        attached_spaces::move_to_hull(&mut globals.spaces, entities, part, false);
    }
    Ok(())
}

/// Moves one entity. Given the motion and the centre of mass of a `leader`, it moves on as a part of that body.
fn move_part(
    globals: &mut Globals,
    entities: &mut Entities,
    levels: &Levels,
    id: EntityId,
    (space, pose): (SpaceId, Pose),
    leader: Option<(Motion, DVec3)>,
) {
    let Some(live) = entities.live_entity(id) else { return };
    let centre = pose.to_space(live.mass_properties().centre_of_mass);
    let motion = match leader {
        Some((Motion { velocity, spin, .. }, origin)) => {
            Motion { pose, velocity: velocity + spin.cross(centre - origin), spin }
        }
        None => Motion { pose, ..live.entity.motion },
    };
    attached_spaces::wake_around(&globals.spaces, entities, id);
    entities.teleport(id, space, motion);
    attached_spaces::wake_around(&globals.spaces, entities, id);
    globals.lower_kill_plane(space, pose.position);
    attached_spaces::move_to_hull(&mut globals.spaces, entities, id, true);
    rooms::relocate(globals, entities, levels, id);
    entities.get(id).into_iter().for_each(|entity| spawning::allow_for_fixed(globals, entity));
    for child in Vec::from_iter(entities.children_of(id)) {
        let motion = entities.live_entity(child).and_then(|child| attachments::motion_on_parent(entities, child));
        if let Some((_, Motion { pose, .. })) = motion.filter(|_| entities.lineage(Some(id)).all(|it| it != child)) {
            move_part(globals, entities, levels, child, (space, pose), None);
        }
    }
}

/// Recomputes a weld's frames from the present poses of its ends.
fn weld_again(table: &mut Arc<Joints>, entities: &mut Entities, id: JointId) {
    let Some(weld) = table.get(id) else { return };
    let end = |id| Some((id, entities.get(id)?.pose()));
    let weld = end(weld.body).map(|body| JointInstance::new(weld.spec(), body, weld.base.and_then(end)));
    joints::set(table, entities, id, weld);
}
