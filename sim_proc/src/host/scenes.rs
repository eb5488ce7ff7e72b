//! Changing to another scene while the simulation runs.

use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::Value;

use super::serve::Outcome;
use super::watch::source_name;
use super::{Host, SimArgs};
use crate::content::Scene;
use crate::history::Stage;
use crate::world::GameKind;

/// The scenes that may be loaded: the one that was asked for, and the built-in ones. A game needs its
/// own scene, and a save that is to be kept belongs to one.
pub(super) fn on_offer(args: &SimArgs, game: GameKind) -> Vec<String> {
    if game.name != GameKind::of::<()>().name || (args.save.is_some() && !args.temporary_save) {
        return Vec::new();
    }
    let own = args.scene.as_deref().map(source_name).filter(|own| Scene::built_in().all(|name| name != own));
    own.into_iter().chain(Scene::built_in().map(str::to_owned)).collect()
}

impl Host {
    pub(super) fn load(&mut self, name: &str) -> Outcome {
        if self.scenes.is_empty() {
            let why = "a game, a replay and a world with a --save keep their scene; start another world instead";
            return Err(Refusal::new(ErrorCode::Unavailable, why));
        }
        let invalid = |problem: String| Refusal::new(ErrorCode::Invalid, problem);
        if !self.scenes.iter().any(|offered| offered == name) {
            return Err(invalid(format!("\"{name:.80}\" can't be loaded; use one of {}", self.scenes.join(", "))));
        }
        let _loading = self.lifeline.loading();
        let scene = Scene::load(name).map_err(|error| invalid(error.to_string()))?;
        self.reload(Stage::new(scene, name.into(), self.run.stage().game)).map_err(invalid)?;
        Ok(Value::Null)
    }
}
