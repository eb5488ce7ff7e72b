//! Runs the character controller for every character, once the solver has stepped.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::{DMat3, DQuat, DVec3};
use rayon::prelude::*;

use super::{forces, frames, movement, ship_reactions};
use crate::content::{Body, Levels};
use crate::physics::{CharacterInput, CharacterOutput, Motion, arc};
use crate::state::{
    ContactSet, Entities, Entity, Globals, LiveEntity, RegionId, Regions, Spaces, Steering, WorldError, up_against,
};

/// How quickly a character turns to face the way that it is steered, per second.
const TURN_RATE: f64 = 14.0;

pub(crate) fn steer(entities: &mut Entities, id: EntityId, steering: Steering) -> Result<(), WorldError> {
    forces::require_body(entities, id, &[Body::Character], "be steered")?;
    forces::activate_and_edit(entities, id, |entity| {
        entity.components.character.get_or_insert_default().steer(steering)
    });
    Ok(())
}

/// Moves all characters in parallel, and then records the results in order of id.
pub(crate) fn walk(
    globals: &mut Globals,
    entities: &mut Entities,
    contacts: &ContactSet,
    levels: &Levels,
    regions: &Regions,
    seconds: f64,
) {
    let spaces = &globals.spaces;
    let characters =
        entities.driven().filter_map(|id| Some((regions.members.get(&id)?.region, entities.live_entity(id)?)));
    let characters = Vec::from_iter(characters);
    let run = |&(region, live): &(RegionId, &LiveEntity)| {
        let ignores = Vec::from_iter(frames::ignored(spaces, entities, live.entity.space, None).map(|id| id.0));
        let input = input_of(spaces, live, region.0, &ignores)?;
        let output = regions.all[&region].region.walk(&input);
        Some((input.id, impulse_from_space(spaces, &input, &output, seconds), output))
    };
    let outputs: Vec<_> = characters.par_iter().with_min_len(8).filter_map(run).collect();
    for (id, impulse, output) in outputs {
        let Some((space, kilograms)) = entities.live_entity(id).map(|live| (live.entity.space, live.kilograms()))
        else {
            continue;
        };
        let motion = entities.edit(id, |entity| finish_move(entity, &output, seconds));
        movement::move_to(globals, entities, levels, id, motion);
        for &(body, impulse, point) in &output.pushes {
            // What is fixed aboard a ship is part of its hull's body.
            let body = regions.carried.get(&body).copied().unwrap_or(body);
            let Some(there) = entities.get(body).map(|entity| globals.spaces.relate(space, entity.space)) else {
                continue;
            };
            if globals.spaces.hulls_around(space).all(|hull| hull != body) {
                // A body that was set aside in this very tick refuses, which does no harm.
                let _ = forces::apply_impulse_at(
                    entities,
                    &globals.joints,
                    body,
                    there.direction(impulse),
                    there.position(point),
                );
                // What it pushes may pass the whole push on to the ship, so the whole must come back.
                ship_reactions::recoil(globals, entities, contacts, space, 0.0, impulse, point);
            }
        }
        ship_reactions::recoil(globals, entities, contacts, space, kilograms, impulse, output.position);
    }
}

/// The momentum that a character has gained in a move, but for what it only seems to gain because its space accelerates.
fn impulse_from_space(spaces: &Spaces, input: &CharacterInput<'_>, output: &CharacterOutput, seconds: f64) -> DVec3 {
    let is_airborne = input.ground_contact.is_none() && output.ground_contact.is_none();
    let fictitious = if is_airborne { input.gravity - spaces[input.space].config.gravity } else { DVec3::ZERO };
    (output.velocity - input.velocity - fictitious * seconds) * input.solid.kilograms()
}

fn input_of<'a>(
    spaces: &Spaces,
    LiveEntity { entity, solid, .. }: &'a LiveEntity,
    frame: SpaceId,
    ignores: &'a [u64],
) -> Option<CharacterInput<'a>> {
    let (character, field) = (entity.components.character.as_ref()?, spaces.field(entity.space));
    Some(CharacterInput {
        id: entity.id,
        space: entity.space,
        to_region: (entity.space != frame).then(|| spaces.relate(entity.space, frame)),
        ignores,
        solid: solid.as_ref()?,
        layers: entity.layers(),
        gait: entity.kind.blueprint.gait,
        position: entity.position(),
        up: up_against(field.pull(entity.position(), DVec3::ZERO))
            .unwrap_or_else(|| (entity.pose().rotation * DVec3::Y).normalize()),
        gravity: field.pull(entity.position(), entity.motion.velocity),
        velocity: entity.motion.velocity,
        ground_contact: character.ground_contact,
        desired_velocity: character.steering.velocity,
        jump: character.steering.jump,
    })
}

/// Updates the character's own state, and returns its new motion: upright, and turned toward where it is steered.
fn finish_move(entity: &mut Entity, output: &CharacterOutput, seconds: f64) -> Motion {
    let mut motion = Motion { velocity: output.velocity, spin: DVec3::ZERO, ..entity.motion };
    motion.pose.position = output.position;
    let character = entity.components.character.get_or_insert_default();
    (character.ground_contact, character.steering.jump) = (output.ground_contact, false);
    let (up, leaning) = (output.up, motion.pose.rotation * DVec3::Y);
    if leaning.distance_squared(up) > 1e-20 {
        motion.pose.rotation = (arc(leaning.normalize(), up) * motion.pose.rotation).normalize();
    }
    if let Some(right) = character.steering.velocity.cross(up).try_normalize() {
        let facing = DQuat::from_mat3(&DMat3::from_cols(right, up, right.cross(up)));
        motion.pose.rotation = motion.pose.rotation.lerp(facing, (TURN_RATE * seconds).min(1.0));
    }
    motion
}
