//! The HUD text about a vehicle that a player is in, or could board.

use farfield_shm::wire::PlayerId;

use super::cockpit::{Cockpit, Environment};
use super::{boarding, flying, hovering};
use crate::content::SeatMode;
use crate::state::{Entities, Globals, Player};
use crate::systems::coasting;
use farfield_shm::coords::SpaceId;

pub(crate) fn describe_vehicle(
    globals: &Globals,
    entities: &mut Entities,
    environment: Environment<'_>,
    id: PlayerId,
    text: &mut String,
) {
    let Some(player) = globals.players.get(&id) else { return };
    if let Some(cockpit) = Cockpit::of(globals, entities, environment, player) {
        let lines = [
            Some(motion(&cockpit, player)),
            fuel(&cockpit),
            orbit(&cockpit),
            next_burn(&cockpit),
            hint(&cockpit, player),
        ];
        text.push_str(&Vec::from_iter(lines.into_iter().flatten()).join("\n"));
    } else if boarding::seat_in_reach(globals, entities, id).is_some() {
        text.push_str("F: board");
    }
}

fn metres(metres: f64) -> String {
    match metres.abs() {
        ..1e3 => format!("{metres:.0} m"),
        ..1e6 => format!("{:.1} km", metres / 1e3),
        _ => format!("{:.0} km", metres / 1e3),
    }
}

fn motion(cockpit: &Cockpit<'_>, player: &Player) -> String {
    let (speed, altitude) = (cockpit.velocity.length(), cockpit.altitude());
    let by_hand = if player.is_flying_manually { ", by hand" } else { "" };
    let throttle = format!("throttle {:.0}%{by_hand}", 100.0 * cockpit.controls.throttle);
    let place = cockpit.globals.spaces[cockpit.space].config.name.as_deref().unwrap_or_default();
    let place = if cockpit.space == SpaceId::ROOT { altitude.map_or("the origin", |_| "the surface") } else { place };
    let (distance, relation) = altitude.map_or((cockpit.position.length(), "from"), |altitude| (altitude, "above"));
    let whereabouts = format!("{} {relation} {place}, at {}/s", metres(distance), metres(speed));
    match (cockpit.mode, cockpit.airspeed().filter(|_| cockpit.is_aeroplane())) {
        (SeatMode::Drive, _) => {
            format!("{:.0} km/h", 3.6 * cockpit.grounded_wheels().next().map_or(speed, |it| it.ground_speed.abs()))
        }
        (SeatMode::Fly, Some(airspeed)) => {
            let is_stalled =
                flying::stall_angle(cockpit).is_some_and(|stall| libm::atan2(-airspeed.y, -airspeed.z) > stall);
            let warning = if is_stalled && !cockpit.is_grounded() { ", STALL" } else { "" };
            let height = metres(altitude.unwrap_or(cockpit.position.y));
            format!("{:.0} km/h, {height} up, {throttle}{warning}", 3.6 * airspeed.length())
        }
        (SeatMode::Fly, None) => format!("{whereabouts}, {throttle}"),
        (SeatMode::Hover, _) => format!("{whereabouts}{by_hand}"),
        (SeatMode::Passenger, _) => whereabouts,
    }
}

fn fuel(cockpit: &Cockpit<'_>) -> Option<String> {
    let parts = cockpit.layout.fitted.iter().filter_map(|part| cockpit.entities.get(part.id));
    let tanks = parts.filter_map(|part| part.equipment()?.tank.and(part.components.equipment.as_ref()));
    tanks.map(|state| state.fuel).reduce(|a, b| a + b).map(|fuel| format!("{fuel:.0} kg of fuel"))
}

fn orbit(cockpit: &Cockpit<'_>) -> Option<String> {
    let spaces = &cockpit.globals.spaces;
    let orbit = coasting::notable_orbit(spaces, cockpit.entity)?;
    let height = |distance: f64| metres(distance - spaces[cockpit.space].config.planet_radius_at_apsides(&orbit));
    let apoapsis = orbit.apoapsis().map_or("escaping".into(), |distance| format!("apoapsis {}", height(distance)));
    Some(format!("periapsis {}, {apoapsis}", height(orbit.periapsis())))
}

fn next_burn(cockpit: &Cockpit<'_>) -> Option<String> {
    let (now, plan) = (cockpit.globals.spaces.clock().now, cockpit.entity.components.flight_plan.as_ref()?);
    let burn = plan.burns.iter().find(|burn| burn.at >= now)?;
    Some(format!("burn of {}/s in {:.0} s", metres(burn.delta_v()), burn.at - now))
}

/// The keys, which are shown while it stands still.
fn hint(cockpit: &Cockpit<'_>, player: &Player) -> Option<String> {
    let (keys, is_still) = match cockpit.mode {
        SeatMode::Drive => ("W S: drive   A D: steer   ", cockpit.velocity.length() < 2.0),
        SeatMode::Fly => {
            ("Shift Q: throttle   W S: pitch   A D: turn   Space: brake   ", cockpit.velocity.length() < 2.0)
        }
        SeatMode::Hover | SeatMode::Passenger => ("", hovering::is_resting(cockpit)),
    };
    (is_still && player.stowed_character.is_some()).then(|| format!("{keys}F: step out"))
}
