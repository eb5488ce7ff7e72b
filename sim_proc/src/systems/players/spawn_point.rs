//! Finds a place for a new player, beside those who already stand at the spawn point.

use glam::DVec3;

use crate::content::{Body, Extent, Spawn};
use crate::physics::{GOLDEN_ANGLE, SignedParts};
use crate::state::{Entity, QueryError, WorldError, up_against};
use crate::systems::casts::{Caster, Ray};
use crate::systems::entity_lookup;
use crate::systems::spawning::Spawner;

/// The places that are tried, on a spiral around the spawn point.
const PLACES: u32 = 16_384;
/// The distance between neighbouring places, in widths of a player.
const SPACING: f64 = 1.25;
/// Metres below the spawn point within which ground is looked for.
const GROUND_REACH: f64 = 50.0;

/// The nearest place where `template` overlaps no other player, with no wall in between, and with ground under it if
/// the spawn point has any. If there is none it is the spawn point, and the players push each other apart.
pub(super) fn free_position(spawner: &mut Spawner<'_>, template: &Spawn) -> Result<DVec3, QueryError> {
    template.validate().map_err(WorldError::from)?;
    let (space, kind) = (spawner.globals.spaces.resolve(&template.space)?, spawner.kinds.of(&template.blueprint)?);
    let Some(solid) = kind.solid.as_ref().filter(|_| kind.blueprint.body != Body::Fixed) else {
        return Ok(template.position);
    };
    let (origin, size) = (template.position, solid.bounds.size());
    let up = up_against(spawner.globals.spaces.field(space).pull(origin, DVec3::ZERO))
        .unwrap_or(template.rotation * DVec3::Y);
    let (width, (east, north)) = (size.x.max(size.z), up.any_orthonormal_pair());

    let is_player = |entity: &Entity| entity.kind.digest == kind.digest || entity.components.character.is_some();
    let mut scene =
        Caster { globals: spawner.globals, entities: spawner.entities, frozen: spawner.frozen, levels: spawner.levels };
    let cast = |scene: &mut Caster<'_>, from, along, reach| {
        scene.cast_ray_past(Ray::new(from, along, reach).in_space(space), &is_player)
    };
    let height = cast(&mut scene, origin, -up, GROUND_REACH)?.map(|ground| ground.distance);
    for index in 0..PLACES {
        // Each place of a sunflower's spiral is at least 1.6 of its units from every other, but for the middle one.
        let distance = if index == 0 { 0.0 } else { SPACING * width * (f64::from(index) + 1.6).sqrt() / 1.6 };
        let (sin, cos) = libm::sincos(f64::from(index) * GOLDEN_ANGLE);
        let (outward, position) = (east * cos + north * sin, origin + (east * cos + north * sin) * distance);
        let mut is_taken = false;
        for id in scene.solids_in(space, Extent::around(position, width / 2.0))? {
            let other = entity_lookup::anywhere(scene.entities, scene.frozen, id)?.filter(|it| is_player(it));
            is_taken |= other.is_some_and(|it| {
                let apart = scene.globals.spaces.relate(it.space, space).position(it.position()) - position;
                apart.reject_from_normalized(up).length() < width
            });
        }
        if is_taken {
            continue;
        } else if index == 0 {
            break;
        }
        let is_open = cast(&mut scene, origin, outward, distance + width / 2.0)?.is_none();
        let ground = height.map(|height| cast(&mut scene, position, -up, height + size.y + distance)).transpose()?;
        match ground.zip(height) {
            Some((Some(ground), height)) if is_open => {
                return Ok(position + up * (height - ground.distance).positive_part());
            }
            None if is_open => return Ok(position),
            _ => {}
        }
    }
    Ok(origin)
}
