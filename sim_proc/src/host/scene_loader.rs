//! Replaces the scene while the simulation runs: on a `load` request, or when a watched scene is edited.

use std::sync::Arc;

use crossbeam::channel::Receiver;
use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::Value;

use super::args::SimArgs;
use super::error::{HostError, catch_panic};
use super::journalled_engine::JournalledEngine;
use super::scene_watcher::{self, SceneEdit, source_name};
use super::server::{ControlServer, Outcome};
use crate::content::Scene;
use crate::history::{RunConfig, RunError};
use crate::world::GameKind;

/// The sources of new scenes. The default has none, as in a replay.
#[derive(Default)]
pub struct SceneLoader {
    /// The scenes that a client may load.
    loadable: Vec<String>,
    edits: Option<Receiver<SceneEdit>>,
}

impl SceneLoader {
    /// Starts watching the files of `scene`, if `args` ask for that.
    pub fn start(args: &SimArgs, scene: &Scene, game: GameKind) -> Result<Self, HostError> {
        let file = args.scene.clone().filter(|file| args.watch && file.is_file());
        let edits = file.map(|file| scene_watcher::start(file, &scene.sources, game)).transpose();
        let edits = edits.map_err(std::io::Error::other).map_err(HostError::system("watch the scene for edits"))?;
        Ok(Self { loadable: loadable_scenes(args, game), edits })
    }

    pub fn loadable(&self) -> &[String] {
        &self.loadable
    }

    /// Carries out a `load` request.
    pub fn load(&self, name: &str, runner: &mut JournalledEngine, server: &ControlServer) -> Outcome {
        if self.loadable.is_empty() {
            let why = "a game, a replay and a world with a --save keep their scene; start another world instead";
            return Err(Refusal::new(ErrorCode::Unavailable, why));
        }
        let invalid = |problem: String| Refusal::new(ErrorCode::Invalid, problem);
        if !self.loadable.iter().any(|offered| offered == name) {
            return Err(invalid(format!("\"{name:.80}\" can't be loaded; use one of {}", self.loadable.join(", "))));
        }
        let _loading = runner.heartbeat.loading();
        let scene = Scene::load(name).map_err(|error| invalid(error.to_string()))?;
        replace_scene(RunConfig::new(scene, name.into(), runner.run().config().game), runner, server)
            .map_err(invalid)?;
        Ok(Value::Null)
    }

    /// Reloads the scene if it has been edited. If the edit is broken, the world keeps running and shows the error.
    pub fn reload_if_edited(&self, runner: &mut JournalledEngine, server: &ControlServer) {
        let Some(edit) = self.edits.as_ref().and_then(|edits| edits.try_recv().ok()) else { return };
        let problem = edit.and_then(|config| replace_scene(config, runner, server)).err().unwrap_or_default();
        if !problem.is_empty() && problem != runner.packets.notices.engine() {
            tracing::error!("the edited scene is broken, so the world goes on as it was:\n{problem}");
        }
        runner.packets.is_dirty |= runner.packets.notices.set_engine(problem);
    }
}

/// Returns the scene on the command line and the built-in ones. A game needs its own scene, and a permanent save
/// belongs to one scene, so for those the list is empty.
fn loadable_scenes(args: &SimArgs, game: GameKind) -> Vec<String> {
    if game.name != GameKind::of::<()>().name || (args.save.is_some() && !args.temporary_save) {
        return Vec::new();
    }
    let own = args.scene.as_deref().map(source_name).filter(|own| Scene::built_in().all(|name| name != own));
    own.into_iter().chain(Scene::built_in().map(str::to_owned)).collect()
}

/// Starts the scene of `config` on a new timeline, unless it is the current scene. On an error nothing changes.
fn replace_scene(config: RunConfig, runner: &mut JournalledEngine, server: &ControlServer) -> Result<(), String> {
    if config.origin().scene == runner.run().config().origin().scene {
        return Ok(());
    }
    let _loading = runner.heartbeat.loading();
    let next = catch_panic(|| Ok(runner.run().successor(config).map_err(RunError::Scene)?));
    let next = next.map_err(|error| error.to_string())?;
    runner.flush();
    *runner.engine.run_mut() = next;
    runner.packets.is_dirty = true;

    let run = runner.engine.run();
    server.set_scene(Arc::clone(&run.config().scene));
    runner.output.begin_stretch(run, "the scene was reloaded");
    run.config().scene.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    tracing::info!("reloaded {}", run.config().source);
    Ok(())
}
