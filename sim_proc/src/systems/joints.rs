//! Adds, changes, breaks and removes joints.

use std::sync::Arc;

use farfield_shm::coords::{Relation, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use crate::content::{Joint, JointSpec};
use crate::limits::MAX_JOINTS;
use crate::physics::{JointId, JointInstance};
use crate::state::{Entities, Entity, Event, Globals, Joints, WorldError};

/// Checks a joint, and makes it between two live entities, or between one and its space. Its anchors and
/// axes are `given_in` any space.
pub(crate) fn add(
    globals: &mut Globals,
    entities: &mut Entities,
    entity: EntityId,
    base: Option<EntityId>,
    (spec, given_in): (JointSpec, SpaceId),
) -> Result<JointId, WorldError> {
    spec.validate()?;
    WorldError::at_most(globals.joints.len() + 1, MAX_JOINTS, "live joints")?;
    let (body, base) = (entities.require(entity)?, base.map(|id| entities.require(id)).transpose()?);
    let traits = |end: &Entity| (end.id, end.space, end.kind.blueprint.body);
    JointSpec::validate_ends(traits(body), base.map(traits))?;

    let is_attached = body.parent().is_some() || base.is_some_and(|base| base.parent().is_some());
    WorldError::unless(!is_attached, "an attached entity can't have a joint; join its parent, or detach it first")?;
    let own = JointSpec { joint: converted(spec.joint, &globals.spaces.relate(given_in, body.space)), ..spec };
    let joint = JointInstance {
        joint: spec.joint,
        ..JointInstance::new(own, (body.id, body.pose()), base.map(|base| (base.id, base.pose())))
    };
    let id = JointId(globals.take_ids(1));
    set(&mut globals.joints, entities, id, Some(joint));
    Ok(id)
}

/// The same joint, with its anchors and axes in another space.
fn converted(mut joint: Joint, relation: &Relation) -> Joint {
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

/// Adds, replaces or removes a joint, and has the bodies at its ends updated.
pub(crate) fn set(joints: &mut Arc<Joints>, entities: &mut Entities, id: JointId, joint: Option<JointInstance>) {
    let joints = Arc::make_mut(joints);
    let before = joints.remove(id);
    joint.into_iter().for_each(|joint| joints.insert(id, joint));
    for end in joint.or(before).iter().flat_map(JointInstance::ends) {
        entities.stop_coasting(end);
        entities.wake(end);
    }
    entities.log_joint(id, joint.or(before).iter().flat_map(JointInstance::ends));
}

/// Changes a joint, if the result is valid.
pub(crate) fn edit(
    joints: &mut Arc<Joints>,
    entities: &mut Entities,
    id: JointId,
    change: impl FnOnce(&mut JointInstance),
) -> Result<(), WorldError> {
    let before = *joints.get(id).ok_or(WorldError::NoSuchJoint(id))?;
    let mut joint = before;
    change(&mut joint);
    joint.spec().validate()?;
    if joint != before {
        set(joints, entities, id, Some(joint));
    }
    Ok(())
}

/// Removes a joint that broke under this force and torque, with an event.
pub(crate) fn break_apart(globals: &mut Globals, entities: &mut Entities, id: JointId, force: f64, torque: f64) {
    let Some(&JointInstance { body: entity, base, .. }) = globals.joints.get(id) else { return };
    set(&mut globals.joints, entities, id, None);
    globals.events.push(Event::JointBroke { joint: id, entity, base, force, torque });
}

/// Removes and returns the joints of an entity that is being removed or frozen.
pub(crate) fn take_all(
    joints: &mut Arc<Joints>,
    entities: &mut Entities,
    id: EntityId,
) -> Vec<(JointId, JointInstance)> {
    let taken: Vec<_> = joints.of(id).map(|(joint, instance)| (joint, *instance)).collect();
    for &(joint, _) in &taken {
        Arc::make_mut(joints).remove(joint);
        entities.log_joint(joint, None);
    }
    taken
}

/// Puts back a joint that was frozen with its bodies.
pub(crate) fn restore(joints: &mut Arc<Joints>, entities: &mut Entities, id: JointId, joint: JointInstance) {
    Arc::make_mut(joints).insert(id, joint);
    entities.log_joint(id, None);
}

/// Records what a step did to the joints: the angles of those that have `turned` far, and the loads that have `broken`
/// others.
pub(crate) fn record_step(
    globals: &mut Globals,
    entities: &mut Entities,
    turned: &[(JointId, f64)],
    broken: &[(JointId, [DVec3; 2])],
) {
    for &(id, angle_hint) in turned {
        if let Some(&joint) = globals.joints.get(id) {
            Arc::make_mut(&mut globals.joints).insert(id, JointInstance { angle_hint, ..joint });
        }
    }
    for &(id, [force, torque]) in broken {
        break_apart(globals, entities, id, force.length(), torque.length());
    }
}
