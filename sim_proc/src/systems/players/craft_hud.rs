//! The HUD text about a craft that a player is flying or could board.

use std::fmt::Write;

use farfield_shm::wire::PlayerId;

use super::boarding;
use super::flight_controls::FlightState;
use crate::state::{ContactSet, Entities, FrozenEntities, Globals};

pub(crate) fn describe_craft(
    globals: &Globals,
    entities: &mut Entities,
    contacts: &ContactSet,
    frozen: &FrozenEntities,
    id: PlayerId,
    text: &mut String,
) {
    let Some(player) = globals.players.get(&id) else { return };
    if let Some(flight) = FlightState::of(&globals.spaces, entities, contacts, frozen, player) {
        let _ = write!(text, "{flight}");
        text.push_str(if player.is_flying_manually { ", by hand" } else { "" });
        text.push_str(if flight.is_resting && player.stowed_character.is_some() { "\nF: step out" } else { "" });
    } else if boarding::craft_in_reach(&globals.players, entities, id).is_some() {
        text.push_str("F: board");
    }
}
