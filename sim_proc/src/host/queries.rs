//! Answering questions about the world.

use farfield_shm::coords::{GridPosition, SpaceId};
use farfield_shm::wire::control::{self, EntityState, ErrorCode, Journey, Query, Refusal};
use farfield_shm::wire::{EntityId, RoomId};
use glam::DQuat;
use serde_json::{Value, json};

use super::spaces;
use crate::content::{Body, LayerMask, Shape};
use crate::history::{Run, find_entity, find_id, find_room, find_space, hash_text, unknown_op};
use crate::limits::{MAX_PAGE_ENTITIES, MAX_PATH_METRES};
use crate::world::{Agent, EntityView, Hit, JointView, PathQuery, Player, Ray, World, WorldError};

pub fn answer(run: &mut Run, query: &Query) -> Result<Value, Refusal> {
    let world = run.world_to_read();
    Ok(match query {
        Query::Get { entity } => json!(state_of(world, find_entity(world, entity)?)),
        Query::Entities { after, limit } => page(world, *after, limit.unwrap_or(MAX_PAGE_ENTITIES))?,
        Query::CastRay(ray) => cast(world, None, ray)?,
        Query::CastShape { shape, rotation, ray } => {
            cast(world, Some((Shape::from_json(shape).map_err(WorldError::from)?, *rotation)), ray)?
        }
        Query::FindPath(journey) => {
            let path = world.ask_for_path(path_query(world, journey)?)?;
            json!({"length": path.length(), "points": path.points, "shortfall": path.shortfall})
        }
        Query::Sector { space, room, position } => {
            let holder = world.room_at(find_space(world, space.as_deref())?, *position);
            let sector = world.sector(room.as_ref().map_or(Ok(holder), |name| find_room(world, name))?, *position);
            sector.map_or(Value::Null, |sector| {
                let mut fields = json!(sector);
                fields["name"] = json!(world.room_name(sector.room));
                fields
            })
        }
        Query::Rooms => {
            let describe = |(id, name)| json!({"id": id, "name": name, "flipped": world.is_flipped(id)});
            json!({"rooms": world.rooms().map(describe).collect::<Value>()})
        }
        Query::Spaces => json!({"warp": world.warp(), "clock": world.space_clock(), "spaces": spaces::states(world)}),
        Query::Convert { from, to, cell, position, velocity, direction } => {
            let between = [find_space(world, from.as_deref())?, find_space(world, to.as_deref())?];
            spaces::convert(world, between, GridPosition { cell: *cell, offset: *position }, *velocity, *direction)?
        }
        Query::Players => json!({"players": world.players().map(describe).collect::<Value>()}),
        Query::Joints => json!({"joints": Vec::from_iter(world.joints().map(|joint| reported(world, joint)))}),
        Query::Hash => json!({"hash": hash_text(run.hash())}),
        _ => return Err(unknown_op()),
    })
}

pub fn state_of(world: &World, entity: EntityView<'_>) -> EntityState {
    let motion = world.reported(entity).motion;
    let body = entity.blueprint().body;
    let mass = matches!(body, Body::Dynamic | Body::Character).then(|| entity.mass_properties()).flatten();
    let rigid = mass.filter(|_| body == Body::Dynamic);
    let unless = |default, layers: LayerMask| (layers != default).then(|| layers.iter().collect());
    EntityState {
        id: entity.id(),
        name: entity.name().map(String::from),
        space: world.reported_name(entity.space()).into(),
        room: world.room_name(entity.room()).filter(|_| entity.room() != RoomId::OUTDOORS).map(String::from),
        position: motion.pose.position,
        rotation: motion.pose.rotation,
        velocity: motion.velocity,
        spin: motion.spin,
        coasting: entity.is_coasting(),
        universal: (entity.space() != SpaceId::ROOT).then(|| world.universal_position(entity.id())).flatten(),
        color: entity.color(),
        mass: mass.map(|it| it.mass),
        centre_of_mass: rigid.map(|it| it.centre_of_mass),
        inertia: rigid.map(|it| it.inertia.to_cols_array()),
        layers: unless(LayerMask::DEFAULT, entity.layers()),
        collides_with: unless(LayerMask::ALL, entity.collides_with()),
        frozen: entity.is_frozen(),
        data: entity.data().unwrap_or_default(),
        ..EntityState::default()
    }
}

/// A joint, with its load along the axes of the space that its entity is reported in.
fn reported(world: &World, joint: JointView) -> JointView {
    let own = world.entity(joint.entity).map(EntityView::space);
    let Some(outward) = own.and_then(|own| world.relate(own, world.declared(own)?).ok()) else { return joint };
    JointView { force: outward.direction(joint.force), torque: outward.direction(joint.torque), ..joint }
}

fn page(world: &World, after: Option<EntityId>, limit: usize) -> Result<Value, Refusal> {
    if !(1..=MAX_PAGE_ENTITIES).contains(&limit) {
        let message = format!("a page has 1 to {MAX_PAGE_ENTITIES} entities; pass its `next` as `after` for more");
        return Err(Refusal::new(ErrorCode::TooLarge, message));
    }
    let mut rest = world.entities().skip_while(|entity| Some(entity.id()) <= after);
    let entities: Vec<_> = rest.by_ref().take(limit).map(|entity| state_of(world, entity)).collect();
    let next = rest.next().and(entities.last()).map(|last| last.id);
    Ok(json!({"entities": entities, "next": next}))
}

fn describe(player: &Player) -> Value {
    json!({"id": player.id(), "name": player.name(), "present": player.is_connected(), "entity": player.entity()})
}

/// A cast that starts in a space that the engine made is made there.
fn cast(world: &mut World, shape: Option<(Shape, DQuat)>, ray: &control::Ray) -> Result<Value, Refusal> {
    let space = find_space(world, ray.space.as_deref())?;
    let ignored = ray.ignore.as_ref().map(|entity| find_id(world, entity)).transpose()?;
    let room = ray.room.as_ref().map(|name| find_room(world, name)).transpose()?;
    let layers = ray.layers.as_ref().map_or(Ok(LayerMask::ALL), |it| LayerMask::listed("layers", it.iter().copied()));
    let inner = world.made_space_at(space, ray.origin);
    let (inward, outward) = (world.relate(space, inner)?, world.relate(inner, space)?);
    let ray = Ray::new(inward.position(ray.origin), inward.direction(ray.direction), ray.reach)
        .in_space(inner)
        .in_layers(layers.map_err(WorldError::from)?)
        .ignoring(ignored);
    let ray = room.map_or(ray, |room| ray.in_room(room));
    let hit = match shape {
        Some((shape, rotation)) => world.cast_shape(&shape, inward.rotation * rotation, ray)?,
        None => world.cast_ray(ray)?,
    };
    Ok(json!(hit.map(|hit| Hit { point: outward.position(hit.point), normal: outward.direction(hit.normal), ..hit })))
}

fn path_query(world: &World, journey: &Journey) -> Result<PathQuery, Refusal> {
    let Journey { ref space, from, to, ref entity, radius, height, step_height, max_slope, snap, max_length, .. } =
        *journey;
    let space = find_space(world, space.as_deref())?;
    let like = entity.as_ref().map_or(Ok(Agent::default()), |entity| {
        let refusal =
            || Refusal::new(ErrorCode::Refused, format!("`{entity}` is no character; give a radius and a height"));
        find_entity(world, entity)?.agent().ok_or_else(refusal)
    })?;
    let agent = Agent {
        radius: radius.unwrap_or(like.radius),
        height: height.unwrap_or(like.height),
        step_height: step_height.unwrap_or(like.step_height),
        max_slope: max_slope.unwrap_or(like.max_slope),
    };
    Ok(PathQuery { space, from, to, agent, snap, max_length: max_length.unwrap_or(MAX_PATH_METRES) })
}
