//! The configuration that a run starts from: a scene and a game.

use std::sync::{Arc, OnceLock};

use farfield_shm::os::open_current_executable;
use farfield_shm::wire::BlobId;

use super::format::RunOrigin;
use crate::content::{Library, Scene};
use crate::world::GameKind;

/// A scene and a game. With a seed, this is all that is needed to start a world again.
#[derive(Clone)]
pub struct RunConfig {
    pub scene: Arc<Scene>,
    pub source: String,
    pub game: GameKind,
    /// The scene's identity and the id of its blob, computed when history first needs them.
    scene_ids: Arc<OnceLock<(BlobId, BlobId)>>,
}

impl RunConfig {
    pub fn new(scene: Scene, source: String, game: GameKind) -> Self {
        Self { scene: scene.into(), source, game, scene_ids: Arc::default() }
    }

    /// Restores the configuration of a checkpoint whose blobs are in `library`, using `game` as its game.
    pub(super) fn restore(origin: &RunOrigin, library: &Library, game: GameKind) -> Result<Self, String> {
        let bytes = library.get(origin.scene_blob).ok_or("its scene is missing")?;
        let scene = Scene { library: library.clone(), ..read_scene(&bytes)? };
        let scene_ids = Arc::new((origin.scene, origin.scene_blob).into());
        Ok(Self { scene: scene.into(), source: origin.scene_source.clone(), game, scene_ids })
    }

    pub fn origin(&self) -> RunOrigin {
        let (scene, scene_blob) = *self.scene_ids.get_or_init(|| {
            let mut bytes = Vec::new();
            ciborium::into_writer(&*self.scene, &mut bytes).expect("a scene is plain data");
            (self.scene.identity(), self.scene.library.add(&bytes))
        });
        let (game, game_version, build) = (self.game.name.into(), self.game.version, build_id(self.game).into());
        RunOrigin { game, game_version, build, scene, scene_blob, scene_source: self.source.clone() }
    }

    /// Returns the models that a reset would need.
    pub(super) fn models(&self) -> impl Iterator<Item = BlobId> {
        let Scene { placements, templates, player, levels, .. } = &*self.scene;
        let spawns = placements.iter().map(|placement| &placement.spawn).chain(templates.values()).chain(player);
        spawns.filter_map(|spawn| spawn.blueprint.model).chain(levels.iter().map(|level| level.layout))
    }
}

/// Deserialises and validates a stored scene. Its library is left empty.
pub(super) fn read_scene(bytes: &[u8]) -> Result<Scene, String> {
    let scene: Scene = ciborium::from_reader(bytes).map_err(|error| format!("its scene: {error}"))?;
    scene.validate().map(|()| scene).map_err(|error| format!("its scene: {error}"))
}

/// Returns the hash of the game's executable. Without a game, only the engine's version matters.
fn build_id(game: GameKind) -> &'static str {
    static PROGRAM: OnceLock<String> = OnceLock::new();
    if game.name == GameKind::of::<()>().name {
        return env!("CARGO_PKG_VERSION");
    }
    PROGRAM.get_or_init(|| {
        let program = open_current_executable();
        let hash = program.and_then(|program| Ok(blake3::Hasher::new().update_reader(program)?.finalize()));
        hash.map_or_else(|_| format!("unread-{}", std::process::id()), |hash| hash.to_hex()[..16].into())
    })
}
