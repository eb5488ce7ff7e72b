//! Teleports an entity, with everything that is welded to it.

use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::{assemblies, attached_spaces, joints, rooms};
use crate::content::Levels;
use crate::physics::{JointId, JointInstance, Motion, Pose};
use crate::state::{Entities, Globals, Joints, WorldError, check_point};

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
    check_point("the position", position)?;
    let is_unit = (rotation.length() - 1.0).abs() < 1e-3;
    WorldError::unless(is_unit, "a rotation must be a quaternion of length 1, as x, y, z, w")?;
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
    group.anchors.iter().for_each(|&weld| weld_again(&mut globals.joints, entities, weld));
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
    entities.teleport(id, space, motion);
    globals.lower_kill_plane(space, pose.position);
    attached_spaces::move_to_hull(&mut globals.spaces, entities, id, true);
    rooms::relocate(globals, entities, levels, id);
}

/// Recomputes a weld's frames from the present poses of its ends.
fn weld_again(table: &mut Arc<Joints>, entities: &mut Entities, id: JointId) {
    let Some(weld) = table.get(id) else { return };
    let end = |id| Some((id, entities.get(id)?.pose()));
    let weld = end(weld.body).map(|body| JointInstance::new(weld.spec(), body, weld.base.and_then(end)));
    joints::set(table, entities, id, weld);
}
