//! Watches a scene's files, and reads the scene again whenever they change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam::channel::{self, Receiver, Sender};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::content::Scene;
use crate::history::RunConfig;
use crate::world::GameKind;

/// An editor's save is several file events. They are taken to be over once this long has passed without one.
const DEBOUNCE: Duration = Duration::from_millis(100);
/// The least time after which a broken scene is read again without a file event. The fix may be in a folder that isn't
/// watched, or that doesn't exist yet.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// The scene after an edit, or its error.
pub type SceneEdit = Result<RunConfig, String>;

/// Starts watching the scene `file`, which was last read from `sources`. The first edit sent is the current scene, so
/// that no change is missed.
pub fn start(file: PathBuf, sources: &[PathBuf], game: GameKind) -> notify::Result<Receiver<SceneEdit>> {
    let (changes, changed) = channel::unbounded();
    let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
            // This fails only when the simulation is ending.
            let _ = changes.send(event.paths);
        }
    })?;
    let (edits, edited) = channel::bounded(1);
    let mut scene_watcher =
        SceneWatcher { sources: BTreeSet::new(), folders: BTreeSet::new(), file: file.clone(), game, watcher, changed };
    sources.iter().chain([&file]).for_each(|source| scene_watcher.add(source));
    thread::Builder::new().name("watch".into()).spawn(move || scene_watcher.run(&edits))?;
    Ok(edited)
}

struct SceneWatcher {
    file: PathBuf,
    game: GameKind,
    sources: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    watcher: RecommendedWatcher,
    changed: Receiver<Vec<PathBuf>>,
}

impl SceneWatcher {
    fn run(mut self, edits: &Sender<SceneEdit>) -> Option<()> {
        loop {
            let (started, folders) = (Instant::now(), self.folders.len());
            let edit = Scene::load(&self.file).map_err(|error| error.to_string());
            edit.iter().flat_map(|scene| &scene.sources).for_each(|source| self.add(source));
            if self.folders.len() > folders {
                // A file there may have changed after it was read and before its folder was watched.
                continue;
            }
            // A scene that is slow to read is retried more rarely, so that it doesn't keep a core busy.
            let retry = edit.is_err().then(|| RETRY_INTERVAL.max(started.elapsed() * 10));
            let edit = edit.map(|scene| RunConfig::new(scene, source_name(&self.file), self.game));
            // Compute the origin here, so that the tick thread finds it cached.
            edit.iter().for_each(|config| drop(config.origin()));
            edits.send(edit).ok()?;

            let is_source = |path: &PathBuf| self.sources.contains(path);
            match retry {
                // The fix for a broken scene may be in a file that loading never got as far as reading.
                Some(retry) => drop(self.changed.recv_timeout(retry)),
                None => drop(self.changed.iter().find(|paths| paths.iter().any(is_source))?),
            }
            loop {
                thread::sleep(DEBOUNCE);
                if self.changed.try_iter().filter(|paths| paths.iter().any(is_source)).count() == 0 {
                    break;
                }
            }
        }
    }

    /// Watches a file's folder, since editors replace files as often as they write them.
    fn add(&mut self, source: &Path) {
        let Ok(source) = source.canonicalize().or_else(|_| std::path::absolute(source)) else { return };
        let folder = source.parent().unwrap_or(&source).to_owned();
        self.folders.insert(folder.clone());
        if self.sources.insert(source)
            && let Err(error) = self.watcher.watch(&folder, RecursiveMode::NonRecursive)
        {
            tracing::warn!("can't watch {} for edits: {error}", folder.display());
        }
    }
}

/// Returns the name that a save records for a scene's source: its full path, or its built-in name.
pub fn source_name(scene: &Path) -> String {
    scene.canonicalize().as_deref().unwrap_or(scene).display().to_string()
}
