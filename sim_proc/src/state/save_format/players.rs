//! The saved form of players. It is also what the state hash covers of them, so keep the order of the fields.

use std::collections::BTreeMap;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{EntityId, PlayerId};
use glam::DQuat;

use super::Save;
use crate::content::Spawn;
use crate::state::game_data::GameData;
use crate::state::players::{Camera, Horizon, Input, Player, StowedCharacter};

serde_as_saved!(Player, Input);

saved_struct! {
    #[derive(Default)]
    #[serde(default)]
    struct SavedPlayer for Player {
        id: PlayerId = id,
        name: String = name,
        connected: bool = connected,
        input: SavedInput = input,
        entity: Option<EntityId> = entity,
        lookout: Option<EntityId> = view_observer,
        camera: Camera = camera,
        cuts: u16 = camera_cuts,
        yaw: f64 = yaw,
        pitch: f64 = pitch,
        horizon: SavedHorizon = horizon,
        ashore: Option<SavedStowedCharacter> = stowed_character,
        flies_by_hand: bool = is_flying_manually,
    }

    #[derive(Default)]
    #[serde(default)]
    struct SavedInput for Input {
        down: Vec<String> = down,
        pressed: Vec<String> = pressed,
        held: BTreeMap<String, f64> = held,
        gained: BTreeMap<String, f64> = gained,
    }

    #[derive(Default)]
    struct SavedHorizon for Horizon {
        space: SpaceId = space,
        declared: DQuat = declared,
        rotation: DQuat = rotation,
        #[serde(default)]
        shows_declared: bool = shows_declared,
    }

    struct SavedStowedCharacter for StowedCharacter {
        spawn: Spawn = spawn,
        data: Option<GameData> = data,
        #[serde(default)]
        values: Option<BTreeMap<String, GameData>> = values,
        camera: Camera = camera,
    }
}
