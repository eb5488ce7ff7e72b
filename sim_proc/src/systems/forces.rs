//! Applies forces and impulses to bodies, and sets their velocities. All vectors are in the space's axes.

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::assemblies::Assembly;
use crate::content::Body;
use crate::state::{ComponentType, Entities, Entity, ExternalForce, Joints, LiveEntity, WorldError};

const CAN_MOVE: &[Body] = &[Body::Dynamic, Body::Kinematic, Body::Character, Body::None];
const CAN_TURN: &[Body] = &[Body::Dynamic, Body::Kinematic, Body::None];

/// Finds a live entity that hasn't been set aside and whose body type is one of `bodies`, or says why it can't `verb`.
pub(crate) fn require_body<'a>(
    entities: &'a Entities,
    id: EntityId,
    bodies: &[Body],
    verb: &str,
) -> Result<&'a LiveEntity, WorldError> {
    let live = entities.live_entity(id).ok_or(WorldError::NotLive(id))?;
    let body = live.entity.kind.blueprint.body;
    if live.entity.set_aside {
        return Err(WorldError::Invalid(format!("entity {id} has been set aside; give it a position first")));
    }
    if !bodies.contains(&body) {
        let (body, cure) = (format!("{body:?}").to_lowercase(), format!("{:?}", bodies[0]).to_lowercase());
        return Err(WorldError::Invalid(format!(
            "entity {id} can't {verb}, as its body is \"{body}\"; make it \"{cure}\""
        )));
    }
    Ok(live)
}

pub(crate) fn set_velocity(
    entities: &mut Entities,
    joints: &Joints,
    id: EntityId,
    velocity: DVec3,
) -> Result<(), WorldError> {
    let live = require_body(entities, id, CAN_MOVE, "have a velocity")?;
    let (origin, spin) = (live.centre(), live.entity.motion.spin);
    match Assembly::of_welded(entities, joints, id) {
        Some(assembly) => assembly.set_velocity(entities, origin, velocity, spin),
        None => activate_and_edit(entities, id, |entity| {
            entity.motion.velocity = velocity;
            entity.leave_ground();
        }),
    }
    Ok(())
}

/// Sets an angular velocity. An assembly turns about its centre of mass, and keeps its momentum.
pub(crate) fn set_spin(entities: &mut Entities, joints: &Joints, id: EntityId, spin: DVec3) -> Result<(), WorldError> {
    require_body(entities, id, CAN_TURN, "spin")?;
    let Some(assembly) = Assembly::of_welded(entities, joints, id) else {
        activate_and_edit(entities, id, |entity| entity.motion.spin = spin);
        return Ok(());
    };
    let parts = assembly.parts.iter().filter_map(|&part| entities.live_entity(part));
    let momentum: DVec3 = parts.map(|part| part.entity.motion.velocity * part.kilograms()).sum();
    assembly.set_velocity(entities, assembly.mass.centre_of_mass, momentum / assembly.mass.mass, spin);
    Ok(())
}

pub(crate) fn set_acceleration(entities: &mut Entities, id: EntityId, acceleration: DVec3) -> Result<(), WorldError> {
    require_body(entities, id, CAN_TURN, "thrust")?;
    activate_and_edit(entities, id, |entity| entity.acceleration = acceleration);
    Ok(())
}

/// Adds to the force and torque that act on a body in the next tick.
pub(crate) fn apply_force(
    entities: &mut Entities,
    id: EntityId,
    force: DVec3,
    torque: DVec3,
) -> Result<(), WorldError> {
    require_body(entities, id, &[Body::Dynamic], "take a force")?;
    activate_and_edit(entities, id, |entity| {
        let applied = entity.components.external_force.get_or_insert_default();
        **applied = ExternalForce { force: applied.force + force, torque: applied.torque + torque };
    });
    Ok(())
}

/// Removes every external force, once the tick that it acted in has stepped.
pub(crate) fn clear_external_forces(entities: &mut Entities) {
    for id in Vec::from_iter(entities.with(ComponentType::ExternalForce)) {
        entities.edit(id, |entity| entity.components.external_force = None);
        // The orbit of one that coasted under the force must begin again without it.
        entities.stop_coasting(id);
    }
}

/// Applies an impulse through the entity's own centre of mass, and an angular impulse.
pub(crate) fn apply_impulse(
    entities: &mut Entities,
    joints: &Joints,
    id: EntityId,
    impulse: DVec3,
    angular: DVec3,
) -> Result<(), WorldError> {
    let live = require_body(entities, id, &[Body::Dynamic, Body::Character], "take an impulse")?;
    let (point, is_solid, mut motion) = (live.centre(), live.solid.is_some(), live.entity.motion);
    live.solid.iter().for_each(|shape| shape.apply_impulse(&mut motion, impulse, angular));
    let find = if is_solid { Assembly::of_welded } else { Assembly::of };
    if let Some(assembly) = find(entities, joints, id) {
        let (mass, origin) = (&assembly.mass, assembly.mass.centre_of_mass);
        let (velocity, spin) = (impulse / mass.mass, mass.spin_from(angular + (point - origin).cross(impulse)));
        assembly.change_motion(entities, |motion, centre| {
            motion.velocity += velocity + spin.cross(centre - origin);
            motion.spin += spin;
        });
        return Ok(());
    }
    activate_and_edit(entities, id, |entity| {
        entity.motion = motion;
        entity.leave_ground();
    });
    Ok(())
}

pub(crate) fn apply_impulse_at(
    entities: &mut Entities,
    joints: &Joints,
    id: EntityId,
    impulse: DVec3,
    point: DVec3,
) -> Result<(), WorldError> {
    let angular = (point - entities.live_entity(id).ok_or(WorldError::NotLive(id))?.centre()).cross(impulse);
    WorldError::unless(impulse.is_finite() && angular.is_finite(), "an impulse must be finite")?;
    apply_impulse(entities, joints, id, impulse, angular)
}

/// Changes something that moves an entity, and has the solver simulate it.
pub(crate) fn activate_and_edit(entities: &mut Entities, id: EntityId, change: impl FnOnce(&mut Entity)) {
    entities.activate(id);
    entities.edit(id, change);
}
