//! The saved form of a whole world: the portable layer of a checkpoint.

use std::collections::BTreeMap;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{BlobId, Datum, EntityId, PlayerId};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Save;
use super::SavedEntities;
use super::joints::{SavedContact, SavedJoint};
use super::players::SavedPlayer;
use super::spaces::SavedSpaces;
use crate::content::random::Random;
use crate::content::{EntityPlacement, Flips, Level, Planet, Scatter, SceneCamera, Settings, Spawn, Terrain, Tileset};
use crate::physics::JointId;
use crate::state::config::{ProcGenConfig, WorldConfig};
use crate::state::event::Event;
use crate::state::game_data::{GameData, Stored};
use crate::state::global_state::{DebugLine, Globals};
use crate::state::live_area::LiveArea;
use crate::state::render_events::{OneShot, RenderSignals};

/// The version of the save format.
pub(crate) const FORMAT: u32 = 1;

/// What is read first, since the rest may be in a form that this release doesn't know.
#[derive(Deserialize)]
pub(crate) struct Preamble {
    pub format: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedWorld {
    pub format: u32,
    pub game_name: String,
    pub game: Stored,
    pub stage: SavedConfig,
    pub state: SavedGlobals,
    pub live: SavedEntities,
    /// The pages of the index of frozen chunks.
    pub frozen: Vec<BlobId>,
    /// Copies of the frozen entities that can be read without loading their chunks.
    pub tracked: SavedEntities,
    pub touching: Vec<SavedContact>,
    /// The last load on each joint, so that it reads the same without the solver's state.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub joint_loads: BTreeMap<JointId, [DVec3; 2]>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedLiveArea {
    anchors: BTreeMap<(SpaceId, EntityId), DVec3>,
}

impl Save for LiveArea {
    type Saved = SavedLiveArea;

    fn save(&self) -> SavedLiveArea {
        SavedLiveArea { anchors: self.anchors().clone() }
    }

    fn load(saved: SavedLiveArea) -> Result<Self, String> {
        Ok(Self::with_anchors(saved.anchors))
    }
}

serde_as_saved!(OneShot, Stored);

saved_struct! {
    struct SavedGame for Stored {
        version: u32 = version,
        data: GameData = data,
    }

    struct SavedConfig for WorldConfig {
        seed: u64 = seed,
        settings: Settings = settings,
        camera: SceneCamera = camera,
        camera_mount: Option<(EntityId, DVec3)> = camera_mount,
        templates: BTreeMap<String, Spawn> = templates,
        player: Option<Spawn> = player,
        levels: Vec<Level> = levels,
        is_conformance: bool = is_conformance,
        #[serde(default)]
        has_craft: bool = has_craft,
        last_space: SpaceId = last_space,
        #[serde(default)]
        id_block_log2: [u32; 3] = id_block_log2,
        recipes: BTreeMap<SpaceId, SavedProcGenConfig> = procgen,
    }

    #[derive(Default)]
    #[serde(default)]
    struct SavedProcGenConfig for ProcGenConfig {
        terrain: Option<Terrain> = terrain,
        planet: Option<Planet> = planet,
        scatters: Vec<Scatter> = scatters,
        repeats: Vec<(EntityId, EntityPlacement)> = repeats,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tilesets: Vec<Tileset> = tilesets,
    }

    struct SavedGlobals for Globals {
        tick: u64 = tick,
        random: Random = random,
        last_id: u64 = last_id,
        spaces: SavedSpaces = spaces,
        area: SavedLiveArea = live_area,
        flips: Flips = flips,
        players: BTreeMap<PlayerId, SavedPlayer> = players,
        events: Vec<Event> = events,
        joints: Vec<(JointId, SavedJoint)> = joints,
        hud: BTreeMap<PlayerId, String> = hud,
        lines: Vec<SavedDebugLine> = lines,
        signals: SavedRenderSignals = signals,
        models: Vec<BlobId> = models,
        #[serde(default)]
        frozen_in_motion: u64 = frozen_in_motion,
    }

    struct SavedDebugLine for DebugLine {
        space: SpaceId = space,
        from: DVec3 = from,
        to: DVec3 = to,
        color: Vec3 = color,
        drawn: u64 = drawn,
    }

    struct SavedRenderSignals for RenderSignals {
        attributes: BTreeMap<(EntityId, String), Datum> = attributes,
        recent: Vec<(u64, SavedOneShot)> = recent,
        emitted: u64 = emitted,
    }

    struct SavedOneShot for OneShot {
        name: String = name,
        entity: EntityId = entity,
        place: Option<(SpaceId, DVec3)> = place,
        value: Option<Datum> = value,
    }
}
