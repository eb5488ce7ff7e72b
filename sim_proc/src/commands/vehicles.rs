//! The requests about vehicles, air, water and predicted paths.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::{ErrorCode, Place, Plan, Refusal};
use glam::DVec3;
use serde_json::{Map, Value, json};

use super::name_lookup::{find_id, find_space, parse_field};
use crate::world::{Apsis, FlightPlan, Leg, Target, World};

enum Found {
    Entity(EntityId),
    Position(SpaceId, DVec3),
}

/// Changes the controls that a request names, and keeps the rest.
pub(super) fn set_controls(world: &mut World, id: EntityId, changes: &Map<String, Value>) -> Result<(), Refusal> {
    let mut controls = json!(world.vehicle(id)?.controls);
    changes.iter().for_each(|(key, value)| controls[key] = value.clone());
    Ok(world.set_controls(id, parse_field("controls", &controls)?)?)
}

fn find_place(world: &World, place: &Place) -> Result<Found, Refusal> {
    match (&place.entity, &place.space, place.position) {
        (Some(entity), None, None) => Ok(Found::Entity(find_id(world, entity)?)),
        (None, space, Some(position)) => Ok(Found::Position(find_space(world, space.as_deref())?, position)),
        _ => Err(Refusal::new(ErrorCode::Malformed, "give either an `entity`, or a `position` with its `space`")),
    }
}

pub(super) fn air(world: &World, place: &Place) -> Result<Value, Refusal> {
    Ok(match find_place(world, place)? {
        Found::Entity(id) => json!(world.air_data(id)?),
        Found::Position(space, position) => json!(world.air_at(space, position)?),
    })
}

pub(super) fn water(world: &World, place: &Place) -> Result<Value, Refusal> {
    Ok(json!(match find_place(world, place)? {
        Found::Entity(id) => world.water_around(id)?,
        Found::Position(space, position) => world.water_at(space, position)?,
    }))
}

/// Returns `plan`, with what a request gives in place of its own.
pub(super) fn flight_plan(world: &World, request: &Plan, mut plan: FlightPlan) -> Result<FlightPlan, Refusal> {
    if let Some(burns) = &request.burns {
        plan.burns = burns.iter().map(|burn| parse_field("burns", burn)).collect::<Result<_, _>>()?;
    }
    plan.target = match (&request.target, &request.target_space) {
        (None, None) => plan.target,
        (Some(entity), None) => Some(Target::Entity(find_id(world, entity)?)),
        (None, Some(space)) => Some(Target::Space(find_space(world, Some(space))?)),
        _ => return Err(Refusal::new(ErrorCode::Malformed, "give a `target` or a `target_space`, and not both")),
    };
    plan.seconds = request.seconds.or(plan.seconds);
    Ok(plan)
}

pub(super) fn predict(world: &mut World, request: &Plan) -> Result<Value, Refusal> {
    let id = find_id(world, &request.entity)?;
    let plan = flight_plan(world, request, world.flight_plan(id).cloned().unwrap_or_default())?;
    let prediction = world.predict(id, &plan)?;
    let describe = |leg: &Leg| {
        let spaces = &world.globals.spaces;
        let radius = spaces[leg.space].config.planet_radius_at_apsides(&leg.orbit_in_space(spaces.cell_size()));
        let apsis = |it: Apsis| json!({"distance": it.distance, "altitude": it.distance - radius, "at": it.at});
        json!({
            "space": world.reported_name(leg.space), "start": leg.start, "end": leg.end, "ends_with": leg.ends_with,
            "planned": leg.is_planned, "gm": leg.orbit.gm, "position": leg.orbit.position, "velocity": leg.orbit.velocity,
            "period": leg.orbit.period(), "periapsis": leg.periapsis().map(apsis), "apoapsis": leg.apoapsis().map(apsis),
        })
    };
    let legs = Value::from_iter(prediction.legs.iter().map(describe));
    Ok(json!({"clock": world.space_clock(), "legs": legs, "closest_approach": prediction.closest_approach}))
}
