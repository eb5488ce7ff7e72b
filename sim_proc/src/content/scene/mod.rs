//! A scene: the state that a world starts in.

mod audit;
mod camera;
mod checks;
mod copies;
mod document;
mod entity;
mod joints;
mod levels;
mod lint;
mod load;
mod model_keys;
mod parts;
mod placement;
mod report;
mod settings;
mod shape_keys;
mod sky;
mod spaces;
mod spread;
mod subject;
mod syntax;

use std::collections::BTreeMap;
use std::path::PathBuf;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::BlobId;

pub use self::camera::SceneCamera;
use self::joints::SceneJoint;
pub use self::placement::{Placement, Repeat};
pub use self::report::check;
pub use self::settings::{Settings, Sun};
use super::{Globe, Ground, Invalid, Level, Library, Planet, Scatter, SpaceSpec, Spawn, Terrain};

/// A validated scene, in native axes and metres, with its models imported.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Scene {
    /// The `[world]` table.
    pub settings: Settings,
    /// The `[camera]` table, with what it leaves out chosen to frame the entities.
    #[doc(hidden)]
    pub camera: SceneCamera,
    /// The `[[space]]` tables, in the file's order.
    #[doc(hidden)]
    pub spaces: Vec<SpaceSpec>,
    /// The `[[level]]` tables, in the file's order.
    #[doc(hidden)]
    pub levels: Vec<Level>,
    /// The entities, in the file's order, and then those of its levels.
    #[doc(hidden)]
    pub placements: Vec<Placement>,
    /// The `[[joint]]` tables, in the file's order.
    pub(crate) joints: Vec<SceneJoint>,
    /// The `[terrain]` table.
    #[doc(hidden)]
    pub terrain: Option<Terrain>,
    /// The `[planet]` table.
    #[doc(hidden)]
    pub planet: Option<Planet>,
    /// The `[[scatter]]` tables, in the file's order.
    #[doc(hidden)]
    pub scatters: Vec<Scatter>,
    /// Entities that games and commands may spawn by name.
    pub templates: BTreeMap<String, Spawn>,
    /// The `[player]` table: the entity that each player gets on joining.
    pub player: Option<Spawn>,
    /// Whether it is the built-in `conformance` scene.
    pub(crate) is_conformance: bool,
    /// The blobs of its models.
    #[serde(skip)]
    #[doc(hidden)]
    pub library: Library,
    /// The files that it was read from.
    #[serde(skip)]
    #[doc(hidden)]
    pub sources: Vec<PathBuf>,
    /// What is odd about it, but not wrong.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Scene {
    /// A hash of the world that it starts, which tells a save of this scene from a save of another.
    /// Its path, comments, layout, line endings and camera make no difference.
    #[doc(hidden)]
    pub fn identity(&self) -> BlobId {
        // Parts are left out. Their model stands for them, and the scene in a save of 0.1.0 has only that.
        let (mut placements, mut templates) = (self.placements.clone(), self.templates.clone());
        let (mut player, mut scatters) = (self.player.clone(), self.scatters.clone());
        let placed = placements.iter_mut().map(|placement| &mut placement.spawn);
        let scattered = scatters.iter_mut().flat_map(Scatter::kinds_mut);
        for spawn in placed.chain(templates.values_mut()).chain(&mut player).chain(scattered) {
            spawn.blueprint.parts = Default::default();
        }
        let Self { settings, spaces, levels, terrain, planet, joints, .. } = self;
        let world = (settings, spaces, levels, placements, templates, player, terrain, planet, scatters, joints);
        BlobId::of(&postcard::to_stdvec(&world).expect("a scene is plain data"))
    }

    /// Whether any of its entities or templates can be flown.
    pub(crate) fn has_craft(&self) -> bool {
        let placed = self.placements.iter().map(|placement| &placement.spawn);
        let mut spawns = placed
            .chain(self.templates.values())
            .chain(&self.player)
            .chain(self.scatters.iter().flat_map(Scatter::kinds));
        spawns.any(|spawn| spawn.blueprint.craft.is_some())
    }

    /// The planet of a space, opened.
    fn globe(&self, space: SpaceId) -> Result<Option<Globe>, Invalid> {
        self.space(space).map_or(&self.planet, |space| &space.planet).as_ref().map(Planet::open).transpose()
    }

    /// The root's terrain, opened.
    #[doc(hidden)]
    pub fn ground(&self) -> Result<Option<Ground>, Invalid> {
        self.terrain.as_ref().map(|terrain| terrain.open(&self.library)).transpose()
    }
}
