//! The `Scene` type, and the hash that identifies it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use farfield_shm::wire::BlobId;

use super::camera::SceneCamera;
use super::joints::SceneJoint;
use super::repeated_entities::EntityPlacement;
use crate::content::{
    Invalid, Landscape, Level, Library, Planet, Scatter, Settings, SpaceSpec, Spawn, Terrain, TerrainSurface, Tileset,
};

/// A validated scene, in native axes and metres, with its models imported.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Scene {
    /// The `[world]` table.
    pub settings: Settings,
    /// The `[camera]` table, with its missing settings chosen to frame the entities.
    #[doc(hidden)]
    #[serde(rename = "camera")]
    pub camera: SceneCamera,
    /// The `[[space]]` tables, in the file's order.
    #[doc(hidden)]
    #[serde(rename = "spaces")]
    pub spaces: Vec<SpaceSpec>,
    /// The `[[level]]` tables, in the file's order.
    #[doc(hidden)]
    #[serde(rename = "levels")]
    pub levels: Vec<Level>,
    /// The entities, in the file's order, and then those of the levels.
    #[doc(hidden)]
    #[serde(rename = "placements")]
    pub placements: Vec<EntityPlacement>,
    /// The `[[joint]]` tables, in the file's order.
    #[serde(rename = "joints")]
    pub(crate) joints: Vec<SceneJoint>,
    /// The `[terrain]` table.
    #[doc(hidden)]
    #[serde(rename = "terrain")]
    pub terrain: Option<Terrain>,
    /// The `[planet]` table.
    #[doc(hidden)]
    #[serde(rename = "planet")]
    pub planet: Option<Planet>,
    /// The `[[scatter]]` tables, in the file's order.
    #[doc(hidden)]
    #[serde(rename = "scatters")]
    pub scatters: Vec<Scatter>,
    /// The `[[tileset]]` tables, in the file's order.
    #[serde(rename = "tilesets", skip_serializing_if = "Vec::is_empty")]
    pub(crate) tilesets: Vec<Tileset>,
    /// The entity templates (prefabs) that games and commands may spawn by name.
    pub templates: BTreeMap<String, Spawn>,
    /// The `[player]` table: the entity that each player gets on joining.
    pub player: Option<Spawn>,
    /// Whether this is the built-in `conformance` scene.
    #[serde(rename = "is_conformance")]
    pub(crate) is_conformance: bool,
    /// The blobs of the scene's models.
    #[serde(skip)]
    #[doc(hidden)]
    pub library: Library,
    /// The files that the scene was read from.
    #[serde(skip)]
    #[doc(hidden)]
    pub sources: Vec<PathBuf>,
    /// Warnings about what is allowed but probably unintended.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Scene {
    /// Returns a hash of the world that the scene describes, which tells its saves from those of other scenes. The
    /// file's path, comments, layout, line endings and camera don't affect it.
    #[doc(hidden)]
    pub fn identity(&self) -> BlobId {
        // Parts are left out. Their model identifies them, and the scene in a 0.1.0 save has only the model.
        let (mut placements, mut templates) = (self.placements.clone(), self.templates.clone());
        let (mut player, mut scatters) = (self.player.clone(), self.scatters.clone());
        let placed = placements.iter_mut().map(|placement| &mut placement.spawn);
        let scattered = scatters.iter_mut().flat_map(Scatter::kinds_mut);
        for spawn in placed.chain(templates.values_mut()).chain(&mut player).chain(scattered) {
            spawn.blueprint.parts = Default::default();
        }
        let Self { settings, spaces, levels, terrain, planet, joints, .. } = self;
        let world = (settings, spaces, levels, placements, templates, player, terrain, planet, scatters, joints);
        let mut bytes = postcard::to_stdvec(&world).expect("a scene is plain data");
        bytes.extend(self.tilesets.iter().flat_map(|tileset| postcard::to_stdvec(tileset).expect("it is plain data")));
        BlobId::of(&bytes)
    }

    /// Returns whether any entity or template has a seat.
    pub(crate) fn has_craft(&self) -> bool {
        let placed = self.placements.iter().map(|placement| &placement.spawn);
        let mut spawns = placed
            .chain(self.templates.values())
            .chain(&self.player)
            .chain(self.scatters.iter().flat_map(Scatter::kinds));
        spawns.any(|spawn| spawn.blueprint.has_seat())
    }

    /// Opens the root space's terrain or planet, if it has either.
    #[doc(hidden)]
    pub fn land(&self) -> Result<Option<Landscape>, Invalid> {
        Landscape::open(self.terrain.as_ref(), self.planet.as_ref(), &self.library)
    }

    /// Opens the root space's terrain, if it has one.
    #[doc(hidden)]
    pub fn ground(&self) -> Result<Option<TerrainSurface>, Invalid> {
        self.terrain.as_ref().map(|terrain| terrain.open(&self.library)).transpose()
    }
}
