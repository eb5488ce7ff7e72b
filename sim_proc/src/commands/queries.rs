//! Answers queries about a world.

use farfield_shm::coords::{GridPosition, SpaceId};
use farfield_shm::wire::control::operations::ExhaustiveQuery;
use farfield_shm::wire::control::{self, EntityState, ErrorCode, Journey, Query, Refusal};
use farfield_shm::wire::{EntityId, RoomId};
use glam::DQuat;
use serde_json::{Value, json};

use super::coordinate_queries::{convert, site, space_states};
use super::name_lookup::{find_entity, find_id, find_room, find_space};
use super::vehicles;
use crate::content::{Body, LayerMask, Shape, format_date};
use crate::limits::{MAX_PAGE_ENTITIES, MAX_PATH_METRES};
use crate::world::{Agent, EntityView, JointView, PathQuery, Player, Ray, Simulation, World, WorldError};

/// Returns a query's result. It needs the simulation mutably only because casts and path searches fill caches.
pub fn answer_query(simulation: &mut Simulation, query: &Query) -> Result<Value, Refusal> {
    // An earlier action's failure has been reported already.
    let _ = simulation.world_mut().end_request();
    let answer = answer(simulation, query);
    simulation.world_mut().end_request()?;
    answer
}

fn answer(simulation: &mut Simulation, query: &Query) -> Result<Value, Refusal> {
    let world = simulation.world_mut();
    Ok(match query.exhaustive() {
        ExhaustiveQuery::Get { entity } => json!(entity_state(world, find_entity(world, entity)?)),
        ExhaustiveQuery::Entities { after, limit } => entity_page(world, *after, limit.unwrap_or(MAX_PAGE_ENTITIES))?,
        ExhaustiveQuery::CastRay(ray) => cast(world, None, ray)?,
        ExhaustiveQuery::CastShape { shape, rotation, ray } => {
            cast(world, Some((Shape::from_json(shape).map_err(WorldError::from)?, *rotation)), ray)?
        }
        ExhaustiveQuery::FindPath(request) => {
            let path = world.find_path(path_query(world, request)?)?;
            json!({"length": path.length(), "points": path.points, "shortfall": path.shortfall})
        }
        ExhaustiveQuery::Sector { space, room, position } => {
            let holder = world.room_at(find_space(world, space.as_deref())?, *position);
            let sector = world.sector(room.as_ref().map_or(Ok(holder), |name| find_room(world, name))?, *position);
            sector.map_or(Value::Null, |sector| {
                let mut fields = json!(sector);
                fields["name"] = json!(world.room_name(sector.room));
                fields
            })
        }
        ExhaustiveQuery::Rooms => {
            let describe = |(id, name)| json!({"id": id, "name": name, "flipped": world.is_flipped(id)});
            json!({"rooms": world.rooms().map(describe).collect::<Value>()})
        }
        ExhaustiveQuery::Spaces => {
            let mut reply = json!({"warp": world.warp(), "clock": world.space_clock(), "spaces": space_states(world)});
            if let Some(date) = world.date() {
                (reply["date"], reply["sun"]) =
                    (json!(format_date(date)), json!(world.sun().map(|sun| -sun.direction)));
            }
            reply
        }
        ExhaustiveQuery::Convert { from, to, cell, position, velocity, direction } => {
            let between = [find_space(world, from.as_deref())?, find_space(world, to.as_deref())?];
            convert(world, between, GridPosition { cell: *cell, offset: *position }, *velocity, *direction)?
        }
        ExhaustiveQuery::Vehicle { entity } => json!(world.vehicle(find_id(world, entity)?)?),
        ExhaustiveQuery::Air(place) => vehicles::air(world, place)?,
        ExhaustiveQuery::Geodetic(place) => site(world, place)?,
        ExhaustiveQuery::Water(place) => vehicles::water(world, place)?,
        ExhaustiveQuery::Predict(plan) => vehicles::predict(world, plan)?,
        ExhaustiveQuery::Players => json!({"players": world.players().map(describe_player).collect::<Value>()}),
        ExhaustiveQuery::Joints => {
            json!({"joints": Vec::from_iter(world.joints().map(|joint| reported_joint(world, joint)))})
        }
        ExhaustiveQuery::Hash => json!({"hash": format_hash(simulation.hash())}),
    })
}

/// Formats a state hash as replies and logs show it.
pub fn format_hash(hash: u64) -> String {
    format!("{hash:016x}")
}

/// Describes an entity as `get` does, in the named space that it is reported in.
pub fn entity_state(world: &World, entity: EntityView<'_>) -> EntityState {
    let entity = entity.in_declared_space();
    let body = entity.blueprint().body;
    let mass = matches!(body, Body::Dynamic | Body::Character).then(|| entity.mass_properties()).flatten();
    let rigid = mass.filter(|_| body == Body::Dynamic);
    let unless = |default, layers: LayerMask| (layers != default).then(|| layers.iter().collect());
    let over_planet = world.geodetic(entity.id());
    EntityState {
        id: entity.id(),
        name: entity.name().map(String::from),
        space: world.reported_name(entity.space()).into(),
        room: world.room_name(entity.room()).filter(|_| entity.room() != RoomId::OUTDOORS).map(String::from),
        position: entity.position(),
        rotation: entity.rotation(),
        velocity: entity.velocity(),
        spin: entity.spin(),
        coasting: entity.is_coasting(),
        universal: (entity.stored_space() != SpaceId::ROOT).then(|| world.universal_position(entity.id())).flatten(),
        geodetic: over_planet.map(|it| it.place),
        heading: over_planet.map(|it| it.heading),
        enu_velocity: over_planet.map(|it| it.enu_velocity),
        color: entity.color(),
        mass: mass.map(|it| it.mass),
        centre_of_mass: rigid.map(|it| it.centre_of_mass),
        inertia: rigid.map(|it| it.inertia.to_cols_array()),
        layers: unless(LayerMask::DEFAULT, entity.layers()),
        collides_with: unless(LayerMask::ALL, entity.collides_with()),
        frozen: entity.is_frozen(),
        observer: entity.is_observer(),
        parent: entity.parent(),
        data: entity.data().unwrap_or_default(),
        ..EntityState::default()
    }
}

/// Returns `joint` with its force and torque rotated into the space that its entity is reported in.
fn reported_joint(world: &World, joint: JointView) -> JointView {
    let own = world.entity(joint.entity).map(EntityView::space);
    let Some(outward) = own.and_then(|own| world.relate(own, world.declared(own)?).ok()) else { return joint };
    JointView { force: outward.direction(joint.force), torque: outward.direction(joint.torque), ..joint }
}

fn entity_page(world: &World, after: Option<EntityId>, limit: usize) -> Result<Value, Refusal> {
    if !(1..=MAX_PAGE_ENTITIES).contains(&limit) {
        let message = format!("a page has 1 to {MAX_PAGE_ENTITIES} entities; pass its `next` as `after` for more");
        return Err(Refusal::new(ErrorCode::TooLarge, message));
    }
    let mut rest = world.entities_after(after.unwrap_or(EntityId::NONE));
    let entities: Vec<_> = rest.by_ref().take(limit).map(|entity| entity_state(world, entity)).collect();
    let next = rest.next().and(entities.last()).map(|last| last.id);
    Ok(json!({"entities": entities, "next": next}))
}

fn describe_player(player: &Player) -> Value {
    json!({"id": player.id(), "name": player.name(), "present": player.is_connected(), "entity": player.entity()})
}

/// Casts a ray, or a shape if there is one.
fn cast(world: &mut World, shape: Option<(Shape, DQuat)>, ray: &control::Ray) -> Result<Value, Refusal> {
    let space = find_space(world, ray.space.as_deref())?;
    let ignored = ray.ignore.as_ref().map(|entity| find_id(world, entity)).transpose()?;
    let room = ray.room.as_ref().map(|name| find_room(world, name)).transpose()?;
    let layers = ray.layers.as_ref().map_or(Ok(LayerMask::ALL), |it| LayerMask::listed("layers", it.iter().copied()));
    let ray = Ray::new(ray.origin, ray.direction, ray.reach)
        .in_space(space)
        .in_layers(layers.map_err(WorldError::from)?)
        .ignoring(ignored);
    let ray = room.map_or(ray, |room| ray.in_room(room));
    let hit = match shape {
        Some((shape, rotation)) => world.cast_shape(&shape, rotation, ray)?,
        None => world.cast_ray(ray)?,
    };
    Ok(json!(hit))
}

fn path_query(world: &World, request: &Journey) -> Result<PathQuery, Refusal> {
    let Journey { ref space, from, to, ref entity, radius, height, step_height, max_slope, snap, max_length, .. } =
        *request;
    let space = find_space(world, space.as_deref())?;
    let defaults = entity.as_ref().map_or(Ok(Agent::default()), |entity| {
        let refusal =
            || Refusal::new(ErrorCode::Refused, format!("`{entity}` is no character; give a radius and a height"));
        find_entity(world, entity)?.agent().ok_or_else(refusal)
    })?;
    let agent = Agent {
        radius: radius.unwrap_or(defaults.radius),
        height: height.unwrap_or(defaults.height),
        step_height: step_height.unwrap_or(defaults.step_height),
        max_slope: max_slope.unwrap_or(defaults.max_slope),
    };
    Ok(PathQuery { space, from, to, agent, snap, max_length: max_length.unwrap_or(MAX_PATH_METRES) })
}
