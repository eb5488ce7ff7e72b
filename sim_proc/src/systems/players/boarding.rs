//! Getting into a seat, and out of it. A character that boards leaves the world until it steps out.

use farfield_shm::coords::rotation_from_ypr;
use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DQuat, DVec3};

use super::{cameras, connections};
use crate::content::{Extent, Seat, Shape, Spawn};
use crate::physics::{Motion, arc};
use crate::state::{Camera, Entities, Entity, Globals, Player, StowedCharacter, WorldError};
use crate::systems::casts::{Caster, Ray};
use crate::systems::spawning::Spawner;
use crate::systems::{spawning, vehicles};

/// Metres from a vehicle's bounding box, or inside it from the seat, within which it can be boarded.
const REACH: f64 = 2.0;
/// Metres left between a vehicle and whoever steps out of it.
const EXIT_CLEARANCE: f64 = 0.3;

fn seat_of(entity: &Entity) -> Seat {
    entity.equipment().and_then(|equipment| equipment.seat).unwrap_or_default()
}

/// Does what each player's `board` button asks: takes a seat that is in reach, or else steps out.
pub(crate) fn apply_board_buttons(spawner: &mut Spawner<'_>) {
    let pressed = spawner.globals.players.values().filter(|player| player.input.was_pressed("board")).map(Player::id);
    for player in Vec::from_iter(pressed) {
        // With no seat in reach, or no room beside it, nothing happens.
        let _ = match seat_in_reach(spawner.globals, spawner.entities, player) {
            Some(seat) => board(spawner, player, seat),
            None => disembark(spawner, player).map(drop),
        };
    }
}

/// Puts a player into a seat, and stows their character. One who disconnected in it changes places with them.
pub(crate) fn board(spawner: &mut Spawner<'_>, player: PlayerId, seat: EntityId) -> Result<(), WorldError> {
    let Spawner { globals, entities, .. } = spawner;
    let vehicle = entities.require(seat)?;
    WorldError::unless(vehicle.kind.blueprint.has_seat(), format!("entity {seat} has no `seat`, and is no `craft`"))?;
    WorldError::unless(is_vacant(globals, vehicle), format!("entity {seat} is taken: somebody is flying it"))?;
    let chase = cameras::chase_camera(entities, &globals.joints, vehicle);
    let (own, camera) = globals.player_mut(player).map(|player| (player.entity, player.camera))?;
    let character = own.and_then(|id| entities.get(id)).filter(|entity| entity.components.character.is_some());
    let character = character
        .cloned()
        .ok_or_else(|| WorldError::Invalid("only a player who has a live character can board".into()))?;
    let Motion { pose, velocity, .. } = character.motion;
    let place = Spawn { position: pose.position, rotation: pose.rotation, velocity, ..Spawn::default() }
        .in_space(character.space);
    let is_inside = globals.spaces[character.space].attachment().is_some();

    let absent =
        globals.players.values().filter(|it| it.entity == Some(seat)).map(|it| (it.id, it.stowed_character.is_some()));
    for (absent, has_character) in Vec::from_iter(absent) {
        match has_character {
            true => step_out(spawner, absent, &place).map(drop)?,
            false => connections::possess(spawner.globals, spawner.entities, absent, None)?,
        }
    }

    let Spawner { globals, entities, .. } = spawner;
    let (name, blueprint) = (character.name.as_deref().map(str::to_owned), character.kind.blueprint.clone());
    // One who boards from an interior goes back to where they stood.
    let spawn = Spawn { name, blueprint, color: character.color, ..if is_inside { place } else { Spawn::default() } };
    let stowed =
        StowedCharacter { spawn, data: character.components.game_data, values: character.components.values, camera };
    globals.models.extend(stowed.spawn.blueprint.model);
    // What it carried is left behind, and not removed with it.
    for child in Vec::from_iter(entities.children_of(character.id)) {
        entities.edit(child, |it| {
            (it.components.attached, it.motion) = (None, Motion { pose: it.pose(), ..Motion::default() })
        });
    }
    spawning::remove(globals, entities, character.id)?;
    connections::possess(globals, entities, player, Some(seat))?;
    let player = globals.player_mut(player)?;
    player.camera = if matches!(camera, Camera::Chase { .. }) { chase } else { camera };
    player.stowed_character = Some(stowed.into());
    Ok(())
}

/// Spawns a player's stowed character at their seat's exit, and returns its new id.
pub(crate) fn disembark(spawner: &mut Spawner<'_>, id: PlayerId) -> Result<EntityId, WorldError> {
    let Spawner { globals, entities, frozen, levels, .. } = spawner;
    let player = globals.players.get(&id).ok_or(WorldError::NoSuchPlayer(id))?;
    let vehicle =
        player.entity.and_then(|id| entities.live_entity(id)).filter(|it| it.entity.kind.blueprint.has_seat());
    let (stowed, live) = (player.stowed_character.as_ref().map(|it| &it.spawn).zip(vehicle))
        .ok_or_else(|| WorldError::Invalid("that player hasn't boarded anything".into()))?;
    let Some(capsule @ &Shape::Capsule { height, .. }) = stowed.blueprint.shape.as_ref() else {
        unreachable!("a character is always a capsule")
    };
    let (vehicle, centre, level) = (live.entity.clone(), live.centre(), player.horizon.rotation);
    let (interior, exit) = (globals.spaces.attached_to(vehicle.id), seat_of(&vehicle).exit);
    let inner_exit = interior.zip(exit.filter(|&exit| vehicle.local_extent().distance(exit) == 0.0));
    let came_from = globals.spaces.resolve(&stowed.space).ok().filter(|&space| {
        let hull = globals.spaces[space].attachment().map(|attachment| attachment.hull);
        exit.is_none() && hull.is_some_and(|hull| vehicles::layout_of(entities, &globals.joints, vehicle.id).has(hull))
    });
    let place = if let Some((interior, exit)) = inner_exit {
        Spawn::default().in_space(interior).at(exit + DVec3::Y * height / 2.0)
    } else if came_from.is_some() {
        Spawn { velocity: DVec3::ZERO, ..stowed.clone() }
    } else {
        let position = match exit {
            Some(exit) => vehicle.pose().to_space(exit) + level * DVec3::Y * height / 2.0,
            None => position_beside(Caster { globals, entities, frozen, levels }, &vehicle, capsule, level)?,
        };
        let (rotation, velocity) =
            (level * rotation_from_ypr(player.yaw, 0.0, 0.0), vehicle.motion.velocity_at(vehicle.position(), centre));
        Spawn { position, rotation, velocity, ..Spawn::default() }.in_space(vehicle.space)
    };
    step_out(spawner, id, &place)
}

/// Brings back a player's stowed character, in the space and with the motion of `place`.
fn step_out(spawner: &mut Spawner<'_>, id: PlayerId, place: &Spawn) -> Result<EntityId, WorldError> {
    let stowed = spawner.globals.player_mut(id)?.stowed_character.clone().ok_or(WorldError::NoSuchPlayer(id))?;
    let StowedCharacter { spawn: Spawn { name, blueprint, color, .. }, data, values, camera } = *stowed;
    let character = spawner.spawn(&Spawn { name, blueprint, color, ..place.clone() })?;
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

/// The nearest free seat that a player who is on foot could take.
pub(super) fn seat_in_reach(globals: &Globals, entities: &mut Entities, player: PlayerId) -> Option<EntityId> {
    let character =
        entities.get(globals.players.get(&player)?.entity?).filter(|it| it.components.character.is_some())?;
    let (space, position) = (character.space, character.position());
    let (mut near, hull) =
        (entities.solids_in(space, Extent::around(position, REACH)), globals.spaces[space].attachment());
    near.retain(|&id| entities.get(id).is_some_and(Entity::is_dynamic));
    let parts_of = |id| vehicles::layout_of(entities, &globals.joints, id).fitted.clone();
    let seats =
        near.into_iter().chain(hull.map(|it| it.hull)).flat_map(parts_of).filter_map(|part| entities.get(part.id));
    let distances = seats.filter(|it| it.kind.blueprint.has_seat() && is_vacant(globals, it)).filter_map(|entity| {
        let seat = entity.pose().to_space(seat_of(entity).position.unwrap_or_default());
        let distance = globals.spaces.relate(entity.space, space).position(seat).distance(position);
        (entity.space == space || distance <= REACH).then_some((distance, entity.id))
    });
    distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
}

fn is_vacant(globals: &Globals, seat: &Entity) -> bool {
    globals.players.values().all(|player| !player.connected || player.entity != Some(seat.id))
}

/// Finds a place for a capsule beside a vehicle, with no wall in between. It prefers one that has ground under it.
fn position_beside(mut caster: Caster<'_>, seat: &Entity, capsule: &Shape, level: DQuat) -> Result<DVec3, WorldError> {
    let &Shape::Capsule { radius, height } = capsule else { unreachable!("a character is always a capsule") };
    let (layout, (up, turn)) = (
        vehicles::layout_of(caster.entities, &caster.globals.joints, seat.id),
        (level * DVec3::Y, seat.pose().rotation),
    );
    let members = layout.members.iter().filter_map(|&(id, _)| caster.entities.get(id));
    let corners =
        members.flat_map(|it| it.local_extent().corners().map(|corner| it.pose().to_space(corner) - seat.position()));
    let (corners, upright) = (Vec::from_iter(corners), arc((turn * DVec3::Y).normalize(), up) * turn);
    let reach_along = |direction: DVec3| corners.iter().map(|corner| corner.dot(direction)).fold(0.0, f64::max);
    let (above, mut in_the_air) = (seat.position() + up * height / 2.0, None);
    let mut cast = |from, along, reach| {
        let ray = Ray::new(from, along, reach).in_space(seat.space).ignoring(seat.id);
        caster.cast_shape_past(capsule, level, ray, &|entity| layout.has(entity.id))
    };
    for side in [DVec3::NEG_X, DVec3::X, DVec3::Z, DVec3::NEG_Z].map(|side| upright * side) {
        let out = reach_along(side) + radius + EXIT_CLEARANCE;
        if cast(above, side, out)?.is_some() {
            continue;
        }
        let beside = above + side * out;
        match cast(beside, -up, corners.iter().map(|corner| corner.length()).fold(0.0, f64::max) + height)? {
            Some(ground) => return Ok(beside - up * (ground.distance - EXIT_CLEARANCE / 10.0)),
            None => in_the_air = in_the_air.or(Some(beside)),
        }
    }
    in_the_air.ok_or_else(|| WorldError::Invalid("there is no room beside the vehicle to step out".into()))
}
