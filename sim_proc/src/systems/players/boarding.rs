//! Getting into a craft, and out of it. A character that boards leaves the world until it steps out.

use std::collections::BTreeMap;

use farfield_shm::coords::rotation_from_ypr;
use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DQuat, DVec3};

use super::connections;
use crate::content::{Extent, Shape, Spawn};
use crate::physics::{Motion, arc};
use crate::state::{Camera, Entities, Entity, Globals, Player, StowedCharacter, WorldError};
use crate::systems::casts::{Caster, Ray};
use crate::systems::spawning;
use crate::systems::spawning::Spawner;

/// Metres from a craft's bounding box within which it can be boarded.
const REACH: f64 = 2.0;
/// Metres left between a craft and whoever steps out of it.
const EXIT_CLEARANCE: f64 = 0.3;

/// Does what each player's `board` button asks: boards a craft that is in reach, or else steps out.
pub(crate) fn apply_board_buttons(spawner: &mut Spawner<'_>) {
    let pressed = spawner.globals.players.values().filter(|player| player.input.was_pressed("board")).map(Player::id);
    for player in Vec::from_iter(pressed) {
        // With no craft in reach, or no room beside it, nothing happens.
        let _ = match craft_in_reach(&spawner.globals.players, spawner.entities, player) {
            Some(craft) => board(spawner.globals, spawner.entities, player, craft),
            None => disembark(spawner, player).map(drop),
        };
    }
}

/// Puts a player into a craft that nobody is flying, and stows their character.
pub(crate) fn board(
    globals: &mut Globals,
    entities: &mut Entities,
    player: PlayerId,
    craft: EntityId,
) -> Result<(), WorldError> {
    let vehicle = entities.require(craft)?;
    let chase = Camera::behind(vehicle);
    let is_vacant = is_vacant_craft(&globals.players, vehicle);
    WorldError::unless(is_vacant, format!("entity {craft} is no craft, or somebody is flying it"))?;
    let (own, camera) = globals.player_mut(player).map(|player| (player.entity, player.camera))?;
    let character = own.and_then(|id| entities.get(id)).filter(|entity| entity.components.character.is_some());
    let character =
        character.ok_or_else(|| WorldError::Invalid("only a player who has a live character can board".into()))?;
    let (name, blueprint) = (character.name.as_deref().map(str::to_owned), character.kind.blueprint.clone());
    let spawn = Spawn { name, blueprint, color: character.color, ..Spawn::default() };
    let stowed = StowedCharacter {
        spawn,
        data: character.components.game_data.clone(),
        values: character.components.values.clone(),
        camera,
    };

    globals.models.extend(stowed.spawn.blueprint.model);
    let character = character.id;
    // What it carried is left behind, and not removed with it.
    for child in Vec::from_iter(entities.children_of(character)) {
        entities.edit(child, |it| {
            (it.components.attached, it.motion) = (None, Motion { pose: it.pose(), ..Motion::default() })
        });
    }
    spawning::remove(globals, entities, character)?;
    connections::possess(globals, entities, player, Some(craft))?;
    let player = globals.player_mut(player)?;
    player.camera = if matches!(camera, Camera::Chase { .. }) { chase } else { camera };
    player.stowed_character = Some(stowed.into());
    Ok(())
}

/// Spawns a player's stowed character beside their craft, and returns its new id.
pub(crate) fn disembark(spawner: &mut Spawner<'_>, id: PlayerId) -> Result<EntityId, WorldError> {
    let player = spawner.globals.players.get(&id).ok_or(WorldError::NoSuchPlayer(id))?;
    let craft = player.entity.and_then(|id| spawner.entities.get(id)).filter(|it| it.kind.blueprint.craft.is_some());
    let aboard = player.stowed_character.as_deref().cloned().zip(craft.cloned());
    let (StowedCharacter { spawn, data, values, camera }, craft) =
        aboard.ok_or_else(|| WorldError::Invalid("that player hasn't boarded a craft".into()))?;
    let level = player.horizon.rotation;
    let rotation = level * rotation_from_ypr(player.yaw, 0.0, 0.0);
    let caster =
        Caster { globals: spawner.globals, entities: spawner.entities, frozen: spawner.frozen, levels: spawner.levels };
    let position = exit_position(caster, &craft, spawn.blueprint.shape.as_ref(), level)?;

    let velocity = craft.motion.velocity;
    let character = spawner.spawn(&Spawn { position, rotation, velocity, ..spawn }.in_space(craft.space))?;
    spawner.entities.edit(character, |entity| (entity.components.game_data, entity.components.values) = (data, values));
    connections::possess(spawner.globals, spawner.entities, id, Some(character))?;
    let player = spawner.globals.player_mut(id)?;
    player.stowed_character = None;
    player.camera = match (player.camera, camera) {
        (Camera::Chase { .. }, Camera::Chase { .. }) => camera,
        (Camera::Chase { .. }, _) => Camera::CHASE,
        (other, _) => other,
    };
    Ok(character)
}

/// The nearest craft that a player who is on foot could board.
pub(crate) fn craft_in_reach(
    players: &BTreeMap<PlayerId, Player>,
    entities: &mut Entities,
    player: PlayerId,
) -> Option<EntityId> {
    let character = entities.get(players.get(&player)?.entity?).filter(|it| it.components.character.is_some())?;
    let (space, position) = (character.space, character.position());
    let near = entities.solids_in(space, Extent::around(position, REACH));
    let crafts = near.into_iter().filter_map(|id| entities.get(id)).filter(|entity| is_vacant_craft(players, entity));
    let distance = |craft: &Entity| craft.position().distance(position);
    crafts.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|craft| craft.id)
}

fn is_vacant_craft(players: &BTreeMap<PlayerId, Player>, entity: &Entity) -> bool {
    entity.kind.blueprint.craft.is_some() && players.values().all(|player| player.entity != Some(entity.id))
}

/// Finds a place for a capsule beside a craft, with no wall in between. It prefers one that has ground under it.
fn exit_position(
    mut caster: Caster<'_>,
    craft: &Entity,
    shape: Option<&Shape>,
    level: DQuat,
) -> Result<DVec3, WorldError> {
    let Some(capsule @ &Shape::Capsule { radius, height }) = shape else {
        unreachable!("a character is always a capsule")
    };
    let (up, turn) = (level * DVec3::Y, craft.pose().rotation);
    let upright = arc((turn * DVec3::Y).normalize(), up) * turn;
    let (above, mut in_the_air) = (craft.position() + up * height / 2.0, None);
    let mut cast = |from, along, reach| {
        caster.cast_shape(capsule, level, Ray::new(from, along, reach).in_space(craft.space).ignoring(craft.id))
    };
    for side in [DVec3::NEG_X, DVec3::X, DVec3::Z, DVec3::NEG_Z].map(|side| upright * side) {
        let corners = craft.kind.bounds.corners().map(|corner| (turn * (corner * craft.scale)).dot(side));
        let out = corners.into_iter().fold(0.0, f64::max) + radius + EXIT_CLEARANCE;
        if cast(above, side, out)?.is_some() {
            continue;
        }
        let beside = above + side * out;
        match cast(beside, -up, craft.radius() + height)? {
            Some(ground) => return Ok(beside - up * (ground.distance - EXIT_CLEARANCE / 10.0)),
            None => in_the_air = in_the_air.or(Some(beside)),
        }
    }
    in_the_air.ok_or_else(|| WorldError::Invalid("there is no room beside the craft to step out".into()))
}
