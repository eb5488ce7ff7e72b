//! Answers the `spaces`, `convert` and `geodetic` queries. Replies mention only named spaces.

use std::collections::BTreeMap;

use farfield_shm::coords::{GridPosition, SpaceId, rotation_from_ypr};
use farfield_shm::wire::SpaceMotion;
use farfield_shm::wire::control::{Changes, ErrorCode, Refusal, Site, SpaceState};
use glam::{DMat3, DQuat, DVec3};
use serde_json::{Value, json};

use super::name_lookup::find_space;
use crate::content::{require_planet, validate_geodetic};
use crate::state::check_point;
use crate::world::{EntityView, SpaceView, World, WorldError};

/// Returns the state of each named space below the root.
pub fn space_states(world: &World) -> BTreeMap<String, SpaceState> {
    let state = |space: SpaceView<'_>| {
        let (parent, size) = (space.parent()?, world.settings().cell_size);
        let placement = world.globals.spaces.placed_in_declared(parent, space.placement());
        let origin = placement.origin.moved(DVec3::ZERO, size).unwrap_or(placement.origin);
        let motion = match space.motion() {
            SpaceMotion::ORBIT => "orbit",
            SpaceMotion::GRAVITY => "gravity",
            SpaceMotion::RIDE => "ride",
            _ => "fixed",
        };
        let state = SpaceState {
            parent: world.reported_name(parent).into(),
            position: origin.metres(size),
            cell: origin.cell,
            offset: origin.offset,
            rotation: placement.rotation,
            velocity: placement.velocity,
            spin: placement.spin,
            motion: motion.into(),
            radius: space.radius(),
            gm: space.gm(),
            geodetic: world
                .declared(parent)
                .and_then(|it| world.geodetic_state(it, [origin.metres(size); 3]))
                .map(|it| it.place),
            ..SpaceState::default()
        };
        Some((space.name()?.to_owned(), state))
    };
    world.spaces().filter_map(state).collect()
}

/// Converts a position, a velocity at that position and a direction from one space to another.
pub fn convert(
    world: &World,
    [from, to]: [SpaceId; 2],
    position: GridPosition,
    velocity: DVec3,
    direction: Option<DVec3>,
) -> Result<Value, Refusal> {
    let tree = world.space_tree();
    let found = tree.locate(position, from, to).zip(tree.relate_cells((from, position.cell), (to, Default::default())));
    let out_of_range =
        || format!("that position is beyond the grid of `{}`; convert it to a nearer space", world.reported_name(to));
    let (there, relation) = found.ok_or_else(|| Refusal::new(ErrorCode::Invalid, out_of_range()))?;
    Ok(json!({
        "position": there.metres(tree.cell_size()),
        "cell": there.cell,
        "offset": there.offset,
        "velocity": relation.velocity_at(position.offset, velocity),
        "direction": direction.map(|direction| relation.direction(direction)),
    }))
}

/// Describes a place on a planet.
pub fn site(world: &World, site: &Site) -> Result<Value, Refusal> {
    let space = find_space(world, site.space.as_deref())?;
    let planet = require_planet(world.ellipsoid(space), "geodetic").map_err(WorldError::from)?;
    let (position, place) = match (site.position, site.geodetic) {
        (Some(position), None) => {
            check_point("the position", position).map(|()| (position, planet.geodetic(position)))?
        }
        (None, Some(place)) => {
            validate_geodetic(place).map(|()| (planet.position(place), place)).map_err(WorldError::from)?
        }
        _ => return Err(Refusal::new(ErrorCode::Invalid, "give either a `position` or a `geodetic`")),
    };
    let DMat3 { x_axis: east, y_axis: north, z_axis: up } = place.east_north_up();
    let ground = world.terrain_height(space, place.latitude, place.longitude);
    Ok(json!({"position": position, "geodetic": place, "east": east, "north": north, "up": up, "ground": ground}))
}

/// A new position, rotation and velocity, where they change.
type MotionChanges = (Option<DVec3>, Option<DQuat>, Option<DVec3>);

/// Returns the position, rotation and velocity that a `set` request gives for an entity, in the coordinates of `space`.
pub fn motion_of_changes(
    world: &World,
    changes: &Changes,
    before: EntityView<'_>,
    space: SpaceId,
) -> Result<MotionChanges, WorldError> {
    let Changes { position, rotation, velocity, geodetic, heading, enu_velocity, .. } = *changes;
    if (geodetic, heading, enu_velocity) == (None, None, None) {
        return Ok((position, rotation, velocity));
    }
    WorldError::unless(geodetic.and(position).is_none(), "give either a `position` or a `geodetic`")?;
    WorldError::unless(heading.and(rotation).is_none(), "give either a `rotation` or a `heading`")?;
    WorldError::unless(enu_velocity.and(velocity).is_none(), "give either a `velocity` or an `enu_velocity`")?;
    let planet = require_planet(world.ellipsoid(space), "geodetic")?;
    geodetic.map(validate_geodetic).transpose()?;
    let there = world.relate(before.space(), space)?;
    let from = planet.geodetic(there.position(before.position()));
    let to = geodetic.or(position.map(|position| planet.geodetic(position))).unwrap_or(from);
    let carried = geodetic.map(|_| to.level() * from.level().inverse() * there.rotation * before.rotation());
    let headed = heading.map(|degrees| to.level() * rotation_from_ypr(degrees.to_radians(), 0.0, 0.0));
    Ok((
        position.or(geodetic.map(|place| planet.position(place))),
        rotation.or(headed.or(carried).map(DQuat::normalize)),
        velocity.or(enu_velocity.map(|local| to.east_north_up() * local)),
    ))
}
