//! A scene: the state that a world starts in.

use std::collections::BTreeMap;
use std::path::PathBuf;

use farfield_shm::coords::CellSize;
use farfield_shm::wire::Environment;
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{Library, Spawn};

/// A validated scene, in native axes and metres, with its models imported.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scene {
    /// The `[world]` table.
    pub settings: Settings,
    /// The `[camera]` table, with what it leaves out chosen to frame the entities.
    pub camera: SceneCamera,
    /// The entities, in the file's order.
    pub placements: Vec<Placement>,
    /// Entities that games and commands may spawn by name.
    pub templates: BTreeMap<String, Spawn>,
    /// The `[player]` table: the entity that each player gets on joining.
    pub player: Option<Spawn>,
    /// The blobs of its models.
    pub library: Library,
    /// The files that it was read from.
    pub sources: Vec<PathBuf>,
    /// What is odd about it, but not wrong.
    pub warnings: Vec<String>,
}

/// The rules of a world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// In metres a second squared.
    pub gravity: DVec3,
    /// Ticks in a simulated second.
    pub tick_rate: f64,
    /// The width of a cell.
    pub cell_size: CellSize,
    /// Metres around each observer within which cells are live. Without one, nothing freezes.
    pub live_radius: Option<f64>,
    /// The light from all around.
    pub environment: Environment,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: DVec3::new(0.0, -9.81, 0.0),
            tick_rate: 60.0,
            cell_size: CellSize::default(),
            live_radius: None,
            environment: Environment {
                sky: Vec3::new(0.16, 0.30, 0.60),
                horizon: Vec3::new(0.55, 0.64, 0.74),
                ground: Vec3::new(0.20, 0.19, 0.18),
            },
        }
    }
}

/// Where a renderer starts looking from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SceneCamera {
    /// In metres. A camera that follows an entity keeps the offset from it that it starts with.
    pub position: DVec3,
    /// In degrees.
    pub yaw: f64,
    /// In degrees.
    pub pitch: f64,
    /// The vertical field of view, in degrees.
    pub fov: f64,
    /// Metres to what it is meant to show.
    pub focus: f64,
    /// The name of an entity to move with.
    pub follow: Option<String>,
}

impl Default for SceneCamera {
    fn default() -> Self {
        Self { position: DVec3::ZERO, yaw: 0.0, pitch: 0.0, fov: 60.0, focus: 10.0, follow: None }
    }
}

/// One `[[entity]]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Placement {
    /// The first copy.
    pub spawn: Spawn,
    /// Its grid of copies, none of which takes the name.
    pub repeat: Option<Repeat>,
}

/// A grid of copies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    /// How many there are along each axis: at least one.
    pub count: [u32; 3],
    /// Metres from one to the next.
    pub step: DVec3,
}

impl Placement {
    /// One entity, or a grid of copies of it.
    pub fn new(spawn: Spawn, repeat: Option<Repeat>) -> Self {
        Self { spawn, repeat }
    }
}
