//! Applies actions to a world. An action that is refused changes nothing.

use std::path::Path;

use farfield_shm::wire::control::operations::ExhaustiveAction;
use farfield_shm::wire::control::{Action, Changes, ErrorCode, NewJoint, Push, Refusal};
use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DVec3, Vec3};
use serde_json::{Map, Value, json};

use super::coordinate_queries::motion_of_changes;
use super::name_lookup::{find_entity, find_id, find_player, find_room, find_space, parse_field};
use super::vehicles;
use crate::content::{Clip, JointSpec, LayerMask, MassProperties, Scene, SpaceSpec, Spawn};
use crate::physics::Pose;
use crate::world::{FlightPlan, InSpace, JointId, OneShot, Simulation, World, WorldError};

/// Applies a force or an impulse, given as two vectors.
type PushFn = fn(&mut InSpace<'_>, EntityId, DVec3, DVec3) -> Result<(), WorldError>;

/// Reads the keys of a `spawn` action, filling in its template and loading its model into the scene's library.
pub fn resolve_spawn(keys: Map<String, Value>, scene: &Scene) -> Result<Spawn, Refusal> {
    Spawn::from_json(&Value::Object(keys), &scene.templates, &scene.library, Path::new(""))
        .map_err(|invalid| Refusal::new(ErrorCode::Invalid, invalid.to_string()))
}

/// Applies a `spawn` action that has been [resolved](resolve_spawn), and returns its result.
pub fn apply_spawn(simulation: &mut Simulation, spawn: &Spawn) -> Result<Value, Refusal> {
    Ok(json!({"entity": simulation.world_mut().spawn(spawn.clone())?}))
}

/// Adds to a refusal the index of the step's action that caused it.
pub fn refused_in_step(index: usize, refusal: Refusal) -> Refusal {
    Refusal::new(refusal.code, format!("action {index} was refused, so none was applied: {refusal}"))
}

/// Applies any action but `spawn`, and returns its result.
pub fn apply_action(simulation: &mut Simulation, action: &Action) -> Result<Value, Refusal> {
    let world = simulation.world_mut();
    match action.exhaustive() {
        ExhaustiveAction::Spawn(_) => {
            return Err(Refusal::new(ErrorCode::Malformed, "a spawn is journalled once it is resolved"));
        }
        ExhaustiveAction::Remove { entity } => world.remove(find_id(world, entity)?)?,
        ExhaustiveAction::Set(changes) => simulation.atomically(|simulation| set(simulation.world_mut(), changes))?,
        ExhaustiveAction::Force(force) => {
            push(world, force, |it, id, force, torque| it.apply_force(id, force, torque))?
        }
        ExhaustiveAction::Impulse(impulse) => {
            push(world, impulse, |it, id, linear, angular| it.apply_impulse(id, linear, angular))?
        }
        ExhaustiveAction::WalkTo { entity, space, to } => {
            let id = find_id(world, entity)?;
            in_request_space(world, id, space.as_deref())?.walk_to(id, *to)?;
        }
        ExhaustiveAction::StopWalking { entity } => world.stop_walking(find_id(world, entity)?)?,
        ExhaustiveAction::Attach { entity, parent, position, rotation } => {
            let (id, parent) = (find_id(world, entity)?, find_id(world, parent)?);
            match (position, rotation) {
                (None, None) => world.attach(id, parent)?,
                _ => world.attach_at(id, parent, position.unwrap_or_default(), rotation.unwrap_or_default())?,
            }
        }
        ExhaustiveAction::Detach { entity } => world.detach(find_id(world, entity)?)?,
        ExhaustiveAction::Flip { room, flipped } => world.set_flipped(find_room(world, room)?, *flipped)?,
        ExhaustiveAction::Animate { entity, animation, fade } => {
            let clips = Clip::list_from_json(animation).map_err(WorldError::from)?;
            world.animate(find_id(world, entity)?, &clips, *fade)?;
        }
        ExhaustiveAction::AddJoint { entity, base, joint } => {
            let (entity, base, joint) = (entity.clone(), base.clone(), joint.clone());
            return add_joint(world, &NewJoint { entity, base, joint, ..NewJoint::default() });
        }
        ExhaustiveAction::AddJointWith(joint) => return add_joint(world, joint),
        ExhaustiveAction::SetBreakLimits { joint, break_force, break_torque } => {
            world.set_break_limits(JointId(*joint), *break_force, *break_torque)?;
        }
        ExhaustiveAction::RemoveJoint { joint } => world.remove_joint(JointId(*joint))?,
        ExhaustiveAction::SetMotor { joint, motor } => {
            world.set_motor(JointId(*joint), parse_field("motor", motor)?)?
        }
        ExhaustiveAction::SetControls { entity, controls } => {
            vehicles::set_controls(world, find_id(world, entity)?, controls)?
        }
        ExhaustiveAction::Stage { entity } => world.stage(find_id(world, entity)?)?,
        ExhaustiveAction::Decouple { entity } => world.decouple(find_id(world, entity)?)?,
        ExhaustiveAction::Undock { entity } => world.undock(find_id(world, entity)?)?,
        ExhaustiveAction::OpenParachute { entity } => world.open_parachute(find_id(world, entity)?)?,
        ExhaustiveAction::CutParachute { entity } => world.cut_parachute(find_id(world, entity)?)?,
        ExhaustiveAction::SetFuel { entity, fuel } => world.set_fuel(find_id(world, entity)?, *fuel)?,
        ExhaustiveAction::SetWind { space, wind } => world.set_wind(find_space(world, space.as_deref())?, *wind)?,
        ExhaustiveAction::Board { entity, player } => {
            world.board(find_player(world, player)?, find_id(world, entity)?)?
        }
        ExhaustiveAction::Disembark { player } => {
            return Ok(json!({"entity": world.disembark(find_player(world, player)?)?}));
        }
        ExhaustiveAction::Plan(request) => {
            let plan = vehicles::flight_plan(world, request, FlightPlan::default())?;
            world.set_flight_plan(find_id(world, &request.entity)?, Some(plan))?;
        }
        ExhaustiveAction::ClearPlan { entity } => world.set_flight_plan(find_id(world, entity)?, None)?,
        ExhaustiveAction::Transfer { entity, space } => world.transfer(find_id(world, entity)?, space.as_str())?,
        ExhaustiveAction::AddSpace(keys) => {
            let spec =
                SpaceSpec::from_json(&keys.clone().into(), world.settings().gravity).map_err(WorldError::from)?;
            world.add_space(&spec)?;
        }
        ExhaustiveAction::RemoveSpace { space } => world.remove_space(space.as_str())?,
        ExhaustiveAction::Warp { factor } => world.set_warp(*factor)?,
        ExhaustiveAction::Input(change) => {
            world.set_input(find_player(world, change.player.as_deref().unwrap_or_default())?, change)?;
        }
        ExhaustiveAction::Command { name, args, player } => {
            let sender = player.as_deref().map(|name| find_player(world, name)).transpose()?;
            let answer = simulation.command(sender, name, args.clone());
            return answer.map_err(|reason| Refusal::new(ErrorCode::Refused, reason.to_string()));
        }
        ExhaustiveAction::Hud { text, player } => {
            let player = player.as_deref().map_or(Ok(PlayerId::EVERYONE), |name| find_player(world, name))?;
            world.set_hud(player, text)?;
        }
        ExhaustiveAction::Attribute { entity, name, value } => match (find_id(world, entity)?, value) {
            (id, Some(value)) => world.set_attribute(id, name, value.clone())?,
            (id, None) => world.clear_attribute(id, name),
        },
        ExhaustiveAction::Emit { name, entity, space, position, value } => {
            let entity = entity.as_ref().map_or(Ok(EntityId::NONE), |entity| find_id(world, entity))?;
            let (mut event, space) = (OneShot::new(name).on(entity), find_space(world, space.as_deref())?);
            event = position.iter().fold(event, |event, &position| event.at(space, position));
            event = value.iter().cloned().fold(event, OneShot::with);
            return Ok(json!({"number": world.emit(event)?}));
        }
        ExhaustiveAction::Line { space, from, to, color } => {
            world.draw_line(find_space(world, space.as_deref())?, *from, *to, color.unwrap_or(Vec3::ONE))?;
        }
    }
    Ok(Value::Null)
}

/// The world in the space that a request names, or else in the one that the entity is reported in.
fn in_request_space<'a>(world: &'a mut World, id: EntityId, named: Option<&str>) -> Result<InSpace<'a>, Refusal> {
    let space =
        if named.is_some() { find_space(world, named)? } else { world.require(id)?.in_declared_space().space() };
    Ok(world.in_space(space)?)
}

fn add_joint(world: &mut World, new: &NewJoint) -> Result<Value, Refusal> {
    let NewJoint { ref entity, ref base, ref joint, ref motor, break_force, break_torque, .. } = *new;
    let (body, base) = (find_id(world, entity)?, base.as_ref().map(|base| find_id(world, base)).transpose()?);
    let spec = JointSpec {
        joint: parse_field("joint", joint)?,
        motor: parse_field("motor", motor)?,
        break_force,
        break_torque,
    };
    Ok(json!({"joint": in_request_space(world, body, None)?.add_joint_with(body, base, spec)?}))
}

fn set(world: &mut World, changes: &Changes) -> Result<(), Refusal> {
    let Changes { entity, space, room, spin, acceleration, color, data, observer, .. } = changes;
    let (before, space) = (find_entity(world, entity)?.in_declared_space(), space.as_deref());
    let (id, to) = (before.id(), if space.is_some() { find_space(world, space)? } else { before.space() });
    let (position, rotation, velocity) = motion_of_changes(world, changes, before, to)?;
    if let Some(position) = position {
        // The values that the request leaves out keep what `get` reported, even if the entity changes space.
        let pose = Pose { position, rotation: rotation.unwrap_or(before.rotation()) };
        in_request_space(world, id, None)?.teleport_to(id, to, pose)?;
    } else if let Some(rotation) = rotation {
        world.in_space(to)?.set_rotation(id, rotation)?;
    }
    if let Some(room) = room {
        world.set_room(id, find_room(world, room)?)?;
    }
    // The mass properties and the spin go first, since either may change the velocity.
    set_mass_and_layers(world, id, changes)?;
    let mut there = world.in_space(to)?;
    spin.map(|spin| there.set_spin(id, spin)).transpose()?;
    velocity.map(|velocity| there.set_velocity(id, velocity)).transpose()?;
    acceleration.map(|acceleration| there.set_acceleration(id, acceleration)).transpose()?;
    color.map(|color| world.set_color(id, color)).transpose()?;
    data.as_ref().map(|data| world.set_data(id, data)).transpose()?;
    observer.map(|is_observer| world.set_observer(id, is_observer)).transpose()?;
    Ok(())
}

fn set_mass_and_layers(world: &mut World, id: EntityId, changes: &Changes) -> Result<(), WorldError> {
    let Changes { mass, centre_of_mass, ref inertia, ref layers, ref collides_with, .. } = *changes;
    let inertia = inertia.as_deref().map(MassProperties::inertia_from).transpose()?;
    if (mass, centre_of_mass, inertia) != (None, None, None) {
        world.set_mass_properties(id, mass, centre_of_mass, inertia)?;
    }
    if let Some(layers) = layers {
        world.set_layers(id, LayerMask::listed("layers", layers.iter().copied())?)?;
    }
    if let Some(layers) = collides_with {
        world.set_collides_with(id, LayerMask::listed("collides_with", layers.iter().copied())?)?;
    }
    Ok(())
}

fn push(world: &mut World, push: &Push, apply: PushFn) -> Result<(), Refusal> {
    let id = find_id(world, &push.entity)?;
    let mut there = in_request_space(world, id, None)?;
    let moment = push.at.map(|point| there.lever_arm(id, point)).transpose()?.map(|arm| arm.cross(push.linear));
    Ok(apply(&mut there, id, push.linear, push.angular + moment.unwrap_or_default())?)
}
