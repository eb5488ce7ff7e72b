//! The HUD's data: what it shows, and the options that it edits.

use farfield_shm::coords::Cell;
use farfield_shm::wire::PacketInfo;
use glam::DVec3;

use super::action::UiAction;
use super::cell_map::CellMap;
use super::inspector::SelectedEntity;
use super::planet_place::PlanetPlace;
use super::room_map::RoomMap;
use crate::quality::{Preset, Quality};
use crate::renderer::DebugOverlays;

/// The HUD's values that change every frame. A change to these alone doesn't cause an immediate redraw.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HudStats {
    pub info: PacketInfo,
    pub triangles: u64,
    pub space: String,
    pub cell: Cell,
    pub offset: DVec3,
    pub position: DVec3,
    /// `None` unless the camera is in the space of a planet.
    pub place: Option<PlanetPlace>,
    /// The free camera's speed, in metres a second.
    pub speed: Option<f64>,
    /// `None` while the picture isn't changing.
    pub frames_per_second: Option<f64>,
    /// Recent frame times in seconds, oldest first.
    pub frame_times: Vec<f32>,
    pub selection: Option<SelectedEntity>,
}

/// The HUD's values that change occasionally. Any change causes a redraw.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HudStatus {
    /// Such as "live" or "paused".
    pub state: String,
    /// A description of the connection to the simulation.
    pub link: String,
    /// Why the picture isn't following a world, if it isn't.
    pub waiting: Option<String>,
    /// The first and last tick, in a replay.
    pub replay: Option<[u64; 2]>,
    /// The time warp factor. `None` in a world without spaces.
    pub warp: Option<f64>,
    pub game: String,
    pub notices: Vec<String>,
    /// Keys, and what they do.
    pub help: Vec<(String, String)>,
    pub cells: Option<CellMap>,
    pub rooms: Option<RoomMap>,
    /// The current scene, and those that can be loaded in its place.
    pub scene: String,
    pub scenes: Vec<String>,
    /// The names of the spaces.
    pub space_names: Vec<String>,
    /// The GPU's name, and its default preset.
    pub adapter: Option<(String, Preset)>,
    /// Whether a launcher would restart a killed process.
    pub is_supervised: bool,
}

/// The options that the HUD's widgets edit directly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HudOptions {
    pub quality: Quality,
    pub overlays: DebugOverlays,
    pub shows_cells: bool,
    pub menu: Option<Menu>,
}

/// The inputs and outputs of one layout of the HUD.
pub struct Hud<'a> {
    /// `None` while only the game's text and notices show.
    pub stats: Option<&'a HudStats>,
    pub status: &'a HudStatus,
    pub options: &'a mut HudOptions,
    pub actions: &'a mut Vec<UiAction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    Scenes,
    View,
    Quality,
    Crash,
}

impl Menu {
    pub const ALL: [Self; 4] = [Self::Scenes, Self::View, Self::Quality, Self::Crash];
}
