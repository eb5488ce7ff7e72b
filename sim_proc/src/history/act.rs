//! What each action does to a world. One that is refused does nothing.

use farfield_shm::wire::control::{Action, Changes, ErrorCode, Push, Refusal};
use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::lookup::{find_entity, find_id, find_player, find_room, find_space, parse};
use crate::content::Clip;
use crate::world::{JointId, OneShot, Simulation, World, WorldError};

/// A call that pushes a body with two vectors.
type Shove = fn(&mut World, EntityId, DVec3, DVec3) -> Result<(), WorldError>;

pub fn act(simulation: &mut Simulation, action: &Action) -> Result<Value, Refusal> {
    let world = simulation.world_mut();
    match action {
        Action::Spawn(_) => {
            return Err(Refusal::new(ErrorCode::Malformed, "a spawn is journalled once it is resolved"));
        }
        Action::Remove { entity } => world.remove(find_id(world, entity)?)?,
        Action::Set(changes) => simulation.atomically(|simulation| set(simulation.world_mut(), changes))?,
        Action::Force(force) => push(simulation, force, World::apply_force, World::apply_force_at)?,
        Action::Impulse(impulse) => push(simulation, impulse, World::apply_impulse, World::apply_impulse_at)?,
        Action::WalkTo { entity, space, to } => {
            find_space(world, space.as_deref())?;
            world.walk_to(find_id(world, entity)?, *to)?;
        }
        Action::StopWalking { entity } => world.stop_walking(find_id(world, entity)?)?,
        Action::Flip { room, flipped } => world.set_flipped(find_room(world, room)?, *flipped)?,
        Action::Animate { entity, animation, fade } => {
            let clips = Clip::list_from_json(animation).map_err(WorldError::from)?;
            world.animate(find_id(world, entity)?, &clips, *fade)?;
        }
        Action::AddJoint { entity, base, joint } => {
            let (body, base) = (find_id(world, entity)?, base.as_ref().map(|base| find_id(world, base)).transpose()?);
            return Ok(json!({"joint": world.add_joint(body, base, parse("joint", joint)?)?}));
        }
        Action::RemoveJoint { joint } => world.remove_joint(JointId(*joint))?,
        Action::SetMotor { joint, motor } => world.set_motor(JointId(*joint), parse("motor", motor)?)?,
        Action::Input(change) => {
            world.set_input(find_player(world, change.player.as_deref().unwrap_or_default())?, change)?;
        }
        Action::Command { name, args, player } => {
            let sender = player.as_deref().map(|name| find_player(world, name)).transpose()?;
            let answer = simulation.command(sender, name, args.clone());
            return answer.map_err(|reason| Refusal::new(ErrorCode::Refused, reason));
        }
        Action::Hud { text, player } => {
            let player = player.as_deref().map_or(Ok(PlayerId::EVERYONE), |name| find_player(world, name))?;
            world.set_hud(player, text)?;
        }
        Action::Attribute { entity, name, value } => match (find_id(world, entity)?, value) {
            (id, Some(value)) => world.set_attribute(id, name, value.clone())?,
            (id, None) => world.clear_attribute(id, name),
        },
        Action::Emit { name, entity, space, position, value } => {
            let entity = entity.as_ref().map_or(Ok(EntityId::NONE), |entity| find_id(world, entity))?;
            let (mut event, space) = (OneShot::new(name).on(entity), find_space(world, space.as_deref())?);
            event = position.iter().fold(event, |event, &position| event.at(space, position));
            event = value.iter().cloned().fold(event, OneShot::with);
            return Ok(json!({"number": world.emit(event)?}));
        }
        Action::Line { space, from, to, color } => {
            world.draw_line(find_space(world, space.as_deref())?, *from, *to, color.unwrap_or(Vec3::ONE))?;
        }
    }
    Ok(Value::Null)
}

fn set(world: &mut World, changes: &Changes) -> Result<(), Refusal> {
    let Changes { entity, space, room, position, rotation, velocity, spin, acceleration, color, data } = changes;
    find_space(world, space.as_deref())?;
    let entity = find_entity(world, entity)?;
    let id = entity.id();
    if position.is_some() || rotation.is_some() {
        world.teleport(id, position.unwrap_or(entity.position()), rotation.unwrap_or(entity.rotation()))?;
    }
    if let Some(room) = room {
        world.set_room(id, find_room(world, room)?)?;
    }
    velocity.map(|velocity| world.set_velocity(id, velocity)).transpose()?;
    spin.map(|spin| world.set_spin(id, spin)).transpose()?;
    acceleration.map(|acceleration| world.set_acceleration(id, acceleration)).transpose()?;
    color.map(|color| world.set_color(id, color)).transpose()?;
    data.as_ref().map(|data| world.set_data(id, data)).transpose()?;
    Ok(())
}

fn push(simulation: &mut Simulation, push: &Push, centred: Shove, at_point: Shove) -> Result<(), Refusal> {
    let id = find_id(simulation.world(), &push.entity)?;
    Ok(match push.at {
        None => centred(simulation.world_mut(), id, push.linear, push.angular),
        Some(point) => simulation.atomically(|simulation| {
            at_point(simulation.world_mut(), id, push.linear, point)?;
            centred(simulation.world_mut(), id, DVec3::ZERO, push.angular)
        }),
    }?)
}
