//! Answering questions about the world.

use farfield_shm::wire::control::{self, EntityState, ErrorCode, Journey, Query, Refusal};
use farfield_shm::wire::{EntityId, RoomId};
use serde_json::{Value, json};

use crate::history::{Run, find_entity, find_id, find_room, find_space, hash_text, parse};
use crate::limits::{MAX_PAGE_ENTITIES, MAX_PATH_METRES};
use crate::world::{Agent, EntityView, PathQuery, Player, Ray, World};

pub fn answer(run: &mut Run, query: &Query) -> Result<Value, Refusal> {
    let world = run.world_to_read();
    Ok(match query {
        Query::Get { entity } => json!(state_of(world, find_entity(world, entity)?)),
        Query::Entities { after, limit } => page(world, *after, limit.unwrap_or(MAX_PAGE_ENTITIES))?,
        Query::CastRay(ray) => json!(world.cast_ray(ray_of(world, ray)?)?),
        Query::CastShape { shape, rotation, ray } => {
            json!(world.cast_shape(&parse("shape", shape)?, *rotation, ray_of(world, ray)?)?)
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
        Query::Players => json!({"players": world.players().map(describe).collect::<Value>()}),
        Query::Joints => json!({"joints": world.joints().collect::<Vec<_>>()}),
        Query::Hash => json!({"hash": hash_text(run.hash())}),
    })
}

pub fn state_of(world: &World, entity: EntityView<'_>) -> EntityState {
    EntityState {
        id: entity.id(),
        name: entity.name().map(String::from),
        space: world.space(entity.space()).and_then(|space| space.name()).unwrap_or_default().into(),
        room: world.room_name(entity.room()).filter(|_| entity.room() != RoomId::OUTDOORS).map(String::from),
        position: entity.position(),
        rotation: entity.rotation(),
        velocity: entity.velocity(),
        spin: entity.spin(),
        color: entity.color(),
        frozen: entity.is_frozen(),
        data: entity.data().unwrap_or_default(),
    }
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

fn ray_of(world: &World, ray: &control::Ray) -> Result<Ray, Refusal> {
    let space = find_space(world, ray.space.as_deref())?;
    let ignored = ray.ignore.as_ref().map(|entity| find_id(world, entity)).transpose()?;
    let room = ray.room.as_ref().map(|name| find_room(world, name)).transpose()?;
    let ray = Ray::new(ray.origin, ray.direction, ray.reach).in_space(space).ignoring(ignored);
    Ok(room.map_or(ray, |room| ray.in_room(room)))
}

fn path_query(world: &World, journey: &Journey) -> Result<PathQuery, Refusal> {
    let Journey { ref space, from, to, ref entity, radius, height, step_height, max_slope, snap, max_length } =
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
