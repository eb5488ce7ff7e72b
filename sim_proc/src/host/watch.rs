//! Reading a scene again whenever its files change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam::channel::{self, Receiver, Sender};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::content::Scene;
use crate::history::Stage;
use crate::world::GameKind;

/// An editor's save is several events. They are over once this long has passed without one.
const SETTLE: Duration = Duration::from_millis(100);
/// The least time after which a broken scene is read again though nothing was heard. What mends it may be in a
/// folder that isn't watched, or isn't there yet.
const RETRY: Duration = Duration::from_secs(1);

/// The scene as it now is, or what is wrong with it.
pub type Edit = Result<Stage, String>;

/// Starts watching the scene `file`, which was last read from `sources`. The first edit is the scene as it is
/// now, so that none is missed.
pub fn start(file: PathBuf, sources: &[PathBuf], game: GameKind) -> notify::Result<Receiver<Edit>> {
    let (changes, changed) = channel::unbounded();
    let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
            // It fails only when the simulation is ending.
            let _ = changes.send(event.paths);
        }
    })?;
    let (edits, edited) = channel::bounded(1);
    let mut watch =
        Watch { sources: BTreeSet::new(), folders: BTreeSet::new(), file: file.clone(), game, watcher, changed };
    sources.iter().chain([&file]).for_each(|source| watch.add(source));
    thread::Builder::new().name("watch".into()).spawn(move || watch.run(&edits))?;
    Ok(edited)
}

struct Watch {
    file: PathBuf,
    game: GameKind,
    sources: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    watcher: RecommendedWatcher,
    changed: Receiver<Vec<PathBuf>>,
}

impl Watch {
    fn run(mut self, edits: &Sender<Edit>) -> Option<()> {
        loop {
            let (started, folders) = (Instant::now(), self.folders.len());
            let edit = Scene::load(&self.file).map_err(|error| error.to_string());
            edit.iter().flat_map(|scene| &scene.sources).for_each(|source| self.add(source));
            if self.folders.len() > folders {
                // A file there may have changed after it was read and before its folder was watched.
                continue;
            }
            // A scene that is slow to read is retried more rarely, so that it doesn't keep a core busy.
            let retry = edit.is_err().then(|| RETRY.max(started.elapsed() * 10));
            let edit = edit.map(|scene| Stage::new(scene, source_name(&self.file), self.game));
            // Worked out here, it is at hand on the tick thread.
            edit.iter().for_each(|stage| drop(stage.origin()));
            edits.send(edit).ok()?;

            let is_source = |path: &PathBuf| self.sources.contains(path);
            match retry {
                // What mends a broken scene may be a file that it never got as far as reading.
                Some(retry) => drop(self.changed.recv_timeout(retry)),
                None => drop(self.changed.iter().find(|paths| paths.iter().any(is_source))?),
            }
            loop {
                thread::sleep(SETTLE);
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

/// What a save calls the place that a scene came from: its full path, or its built-in name.
pub fn source_name(scene: &Path) -> String {
    scene.canonicalize().as_deref().unwrap_or(scene).display().to_string()
}
