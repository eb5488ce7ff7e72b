//! What a stretch of history comes from: a scene, and a build of a game.

use std::fs::File;
use std::sync::{Arc, OnceLock};

use farfield_shm::wire::BlobId;
use serde::{Deserialize, Serialize};

use crate::content::{Library, Scene};
use crate::world::GameKind;

/// The names of a scene and a program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub game: String,
    pub game_version: u32,
    /// Tells one build of a game from another.
    pub build: String,
    /// The scene's identity.
    pub scene: BlobId,
    /// The scene itself, in the store.
    pub scene_blob: BlobId,
    /// The file or built-in name that it was read from.
    pub scene_source: String,
}

/// A scene and a game: all that it takes, with a seed, to start a world again.
#[derive(Clone)]
pub struct Stage {
    pub scene: Arc<Scene>,
    pub source: String,
    pub game: GameKind,
    /// The scene's identity and its blob, worked out when history first needs them.
    names: Arc<OnceLock<(BlobId, BlobId)>>,
}

impl Stage {
    pub fn new(scene: Scene, source: String, game: GameKind) -> Self {
        Self { scene: scene.into(), source, game, names: Arc::default() }
    }

    /// The stage of a checkpoint whose blobs are in `library`, with `game` in place of the one it had.
    pub(super) fn restore(origin: &Origin, library: &Library, game: GameKind) -> Result<Self, String> {
        let bytes = library.get(origin.scene_blob).ok_or("its scene is missing")?;
        let scene = Scene { library: library.clone(), ..read_scene(&bytes)? };
        let names = Arc::new((origin.scene, origin.scene_blob).into());
        Ok(Self { scene: scene.into(), source: origin.scene_source.clone(), game, names })
    }

    pub fn origin(&self) -> Origin {
        let (scene, scene_blob) = *self.names.get_or_init(|| {
            let mut bytes = Vec::new();
            ciborium::into_writer(&*self.scene, &mut bytes).expect("a scene is plain data");
            (self.scene.identity(), self.scene.library.add(&bytes))
        });
        let (game, game_version, build) = (self.game.name.into(), self.game.version, build(self.game).into());
        Origin { game, game_version, build, scene, scene_blob, scene_source: self.source.clone() }
    }

    /// The models that starting again would need.
    pub(super) fn models(&self) -> impl Iterator<Item = BlobId> {
        let Scene { placements, templates, player, levels, .. } = &*self.scene;
        let spawns = placements.iter().map(|placement| &placement.spawn).chain(templates.values()).chain(player);
        spawns.filter_map(|spawn| spawn.blueprint.model).chain(levels.iter().map(|level| level.layout))
    }
}

/// A scene as a save's store holds it, without its blobs.
pub(super) fn read_scene(bytes: &[u8]) -> Result<Scene, String> {
    let scene: Scene = ciborium::from_reader(bytes).map_err(|error| format!("its scene: {error}"))?;
    scene.validate().map(|()| scene).map_err(|error| format!("its scene: {error}"))
}

/// The hash of a game's program. Without a game only the engine's version matters.
fn build(game: GameKind) -> &'static str {
    static PROGRAM: OnceLock<String> = OnceLock::new();
    if game.name == GameKind::of::<()>().name {
        return env!("CARGO_PKG_VERSION");
    }
    PROGRAM.get_or_init(|| {
        // Linux's link still leads to the running program after a rebuild has replaced its file.
        let program = File::open("/proc/self/exe").or_else(|_| File::open(std::env::current_exe()?));
        let hash = program.and_then(|program| Ok(blake3::Hasher::new().update_reader(program)?.finalize()));
        hash.map_or_else(|_| format!("unread-{}", std::process::id()), |hash| hash.to_hex()[..16].into())
    })
}
