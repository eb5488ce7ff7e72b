//! The settings that a scene fixes for the whole life of a world, and the land of each space.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{BlobId, EntityId};
use glam::DVec3;

use crate::content::{EntityPlacement, Level, Planet, Scatter, SceneCamera, Settings, Spawn, Terrain, Tileset};

/// Everything that the world keeps of its scene, besides the entities, spaces and joints that it made.
#[derive(Clone, Debug)]
pub(crate) struct WorldConfig {
    pub seed: u64,
    pub settings: Settings,
    pub camera: SceneCamera,
    /// The entity that the scene's camera follows, and the camera's offset from it.
    pub camera_mount: Option<(EntityId, DVec3)>,
    pub templates: BTreeMap<String, Spawn>,
    /// The entity that each player is given on joining.
    pub player: Option<Spawn>,
    pub levels: Vec<Level>,
    /// Whether this is the built-in `conformance` scene.
    pub is_conformance: bool,
    /// Whether players get the flight controls.
    pub has_craft: bool,
    /// The highest id among the scene's own spaces.
    pub last_space: SpaceId,
    /// The cells along each axis, as powers of two, of the blocks in which generated entities' ids are numbered.
    pub id_block_log2: [u32; 3],
    /// One for the root, and one for each other space that has land or generated content.
    pub procgen: BTreeMap<SpaceId, Arc<ProcGenConfig>>,
}

/// The land of one space, and the content that is generated in it cell by cell.
#[derive(Clone, Debug, Default)]
pub(crate) struct ProcGenConfig {
    pub terrain: Option<Terrain>,
    pub planet: Option<Planet>,
    pub scatters: Vec<Scatter>,
    /// Each repeat with the id of its first copy. The other copies have the ids that follow.
    pub repeats: Vec<(EntityId, EntityPlacement)>,
    pub tilesets: Vec<Tileset>,
}

impl WorldConfig {
    /// The length of a tick, in simulated seconds.
    pub fn tick_seconds(&self) -> f64 {
        self.settings.tick_rate.recip()
    }

    /// The models, level layouts and height maps that the scene needs from the library, whatever entities there are.
    pub fn blobs(&self) -> impl Iterator<Item = BlobId> {
        let models = self.templates.values().chain(&self.player).filter_map(|spawn| spawn.blueprint.model);
        let layouts = self.levels.iter().map(|level| level.layout);
        models.chain(layouts).chain(self.procgen.values().flat_map(|procgen| procgen.blobs()))
    }
}

impl ProcGenConfig {
    /// The models, maps and tilesets that this content needs from the library.
    pub fn blobs(&self) -> impl Iterator<Item = BlobId> {
        let repeated = self.repeats.iter().map(|(_, placement)| &placement.spawn);
        let spawns = self.scatters.iter().flat_map(Scatter::kinds).chain(repeated);
        let maps = self.terrain.iter().filter_map(Terrain::blob).chain(self.planet.iter().flat_map(Planet::blobs));
        spawns
            .filter_map(|spawn| spawn.blueprint.model)
            .chain(maps)
            .chain(self.tilesets.iter().map(|tileset| tileset.tree))
    }
}
