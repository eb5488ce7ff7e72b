//! Connects and disconnects players, and gives them entities.

use farfield_shm::wire::{EntityId, PlayerId};
use xxhash_rust::xxh3::xxh3_64;

use super::{cameras, cockpit, spawn_point, up_direction};
use crate::content::Spawn;
use crate::limits::{MAX_NAME_BYTES, MAX_PLAYERS};
use crate::state::{Camera, Entities, Event, Globals, Player, Steering, WorldError};
use crate::systems::spawning::Spawner;
use crate::systems::{characters, spawning};

/// A player's id is 48 bits of their name's hash, so it is the same after a reset, and exact in any language's JSON.
pub(crate) fn id_of(name: &str) -> PlayerId {
    PlayerId((xxh3_64(name.as_bytes()) >> 16).max(1))
}

/// Connects a player. One who has no entity gets a copy of `template`, if there is one.
pub(crate) fn join(spawner: &mut Spawner<'_>, template: Option<&Spawn>, name: &str) -> Result<PlayerId, WorldError> {
    let is_valid = (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control);
    WorldError::unless(
        is_valid,
        format!("a player's name has 1 to {MAX_NAME_BYTES} bytes, and no control characters"),
    )?;
    let id = id_of(name);
    let known = spawner.globals.players.get(&id);
    match known {
        Some(player) if player.name != name => return Err(WorldError::NameTaken(name.into())),
        Some(player) if player.connected => return Ok(id),
        Some(_) => {}
        None => WorldError::at_most(spawner.globals.players.len() + 1, MAX_PLAYERS, "players")?,
    }
    let template = template.filter(|_| known.is_none_or(|player| player.entity.is_none()));
    let spawn = |template: &Spawn| {
        let position = spawn_point::free_position(spawner, template)?;
        spawner.spawn(&Spawn { name: None, position, ..template.clone() })
    };
    let entity = template.map(spawn).transpose()?;

    let Spawner { globals, entities, .. } = spawner;
    globals.players.entry(id).or_insert_with(|| Player { id, name: name.into(), ..Player::default() }).connected = true;
    globals.events.push(Event::Joined { player: id });
    entity.map_or(Ok(()), |entity| possess(globals, entities, id, Some(entity)))?;
    Ok(id)
}

pub(crate) fn disconnect(globals: &mut Globals, entities: &mut Entities, id: PlayerId) -> Result<(), WorldError> {
    let player = globals.player_mut(id)?;
    player.input.release();
    if std::mem::take(&mut player.connected) {
        let (entity, view_observer) = (player.entity, player.view_observer);
        release(globals, entities, entity, view_observer);
        globals.events.push(Event::Left { player: id });
    }
    Ok(())
}

/// Gives a player an entity of their own, or takes it away.
pub(crate) fn possess(
    globals: &mut Globals,
    entities: &mut Entities,
    id: PlayerId,
    entity: Option<EntityId>,
) -> Result<(), WorldError> {
    let possessed = entity.map(|id| entities.require(id)).transpose()?;
    let facing = possessed.map(|entity| up_direction::facing(&globals.spaces, entity));
    let chase = possessed.map(|entity| cameras::chase_camera(entities, &globals.joints, entity));
    let player = globals.player_mut(id)?;
    let (former, view_observer) = (std::mem::replace(&mut player.entity, entity), player.view_observer);
    (player.horizon, (player.yaw, player.pitch)) = facing.unwrap_or((player.horizon, (player.yaw, player.pitch)));
    player.camera_cuts = player.camera_cuts.wrapping_add(1);
    player.camera = chase.filter(|_| player.camera == Camera::Scene).unwrap_or(player.camera);
    release(globals, entities, former, view_observer);
    former.into_iter().for_each(|former| cockpit::park(entities, &globals.joints, former));
    Ok(())
}

/// Stops the character that a player has let go of, and removes the observer that followed their view. Either may be
/// gone, frozen or not a character, and then needs nothing.
fn release(globals: &mut Globals, entities: &mut Entities, entity: Option<EntityId>, view_observer: Option<EntityId>) {
    let _ = entity.map(|entity| characters::steer(entities, entity, Steering::default()));
    let _ = view_observer.map(|observer| spawning::remove(globals, entities, observer));
}
