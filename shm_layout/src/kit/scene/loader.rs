//! Turns packets into snapshots. It does all the reading and uploading, so it has a thread of its own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::library::{Library, Missing};
use super::tree::{Builder, History, Outlook, Tree};
use super::{Backend, Bearings, Blobs, Focus, Model, Snapshot, Tick};
use crate::wire::Packet;

const SWEEP_SECONDS: f64 = 0.5;

/// How a loader spends its time.
#[derive(Clone, Copy, Debug)]
pub enum Pace {
    /// Each snapshot adds detail for about this long, and fades it in. What the picture can't do
    /// without is loaded however long it takes.
    Gradual(Duration),
    /// Each snapshot has all the detail that its view wants.
    Thorough,
}

/// The packet last loaded.
struct Current<B: Backend> {
    snapshot: Arc<Snapshot<B>>,
    /// When its tree is next worth building again, if the view stays as it is.
    until: f64,
    focus: Focus,
}

impl<B: Backend> Current<B> {
    fn suits(&self, focus: &Focus) -> bool {
        (self.focus.viewpoint.place, self.focus.sharpness) == (focus.viewpoint.place, focus.sharpness)
    }
}

pub struct Loader<B: Backend> {
    library: Library<B>,
    history: History<B>,
    pace: Pace,
    current: Option<Current<B>>,
    swept: f64,
}

impl<B: Backend> Loader<B> {
    pub fn new(backend: B, pace: Pace) -> Self {
        Self { library: Library::new(backend), history: History::new(), pace, current: None, swept: 0.0 }
    }

    /// Loads what `packet` needs. Its own root and its own moving instances always go together, so an
    /// entity that passes between them is drawn exactly once.
    ///
    /// If a blob is missing, keep the last snapshot and try a newer packet: what was loaded is kept.
    pub fn load(
        &mut self,
        packet: &Packet,
        blobs: &dyn Blobs,
        focus: &Focus,
        now: f64,
    ) -> Result<Arc<Snapshot<B>>, Missing> {
        let models = self.library.models(blobs, packet.moving.looks)?;
        self.snapshot(Arc::new(Tick::new(packet)), models, blobs, focus, now)
    }

    /// The last packet again, if the view has moved or there is detail still to add.
    pub fn refine(&mut self, blobs: &dyn Blobs, focus: &Focus, now: f64) -> Option<Arc<Snapshot<B>>> {
        self.sweep(now);
        let Current { snapshot, .. } =
            self.current.as_ref().filter(|current| !current.suits(focus) || now >= current.until)?;
        self.snapshot(snapshot.tick.clone(), snapshot.models.clone(), blobs, focus, now).ok()
    }

    /// Whether the last snapshot has all the detail that `focus` wants, and the simulation has none left to add.
    pub fn is_settled(&self, focus: &Focus) -> bool {
        self.current.as_ref().is_some_and(|current| current.suits(focus) && current.snapshot.is_complete())
    }

    fn snapshot(
        &mut self,
        tick: Arc<Tick>,
        models: Vec<Option<Arc<Model<B>>>>,
        blobs: &dyn Blobs,
        focus: &Focus,
        now: f64,
    ) -> Result<Arc<Snapshot<B>>, Missing> {
        self.sweep(now);
        let mut levels = Vec::new();
        for &interior in &tick.interiors {
            levels.extend(self.library.rooms(blobs, interior.rooms)?.map(|graph| (interior, graph)));
        }
        let (still, until) = self.tree(&tick, blobs, focus, now)?;
        let (settled, unusable) = (until == f64::INFINITY, self.library.unusable.clone());
        let snapshot = Arc::new(Snapshot { tick, models, still, levels, settled, unusable });
        self.current = Some(Current { snapshot: snapshot.clone(), until, focus: *focus });
        Ok(snapshot)
    }

    fn tree(
        &mut self,
        tick: &Tick,
        blobs: &dyn Blobs,
        focus: &Focus,
        now: f64,
    ) -> Result<(Option<Tree<B>>, f64), Missing> {
        let mut builder = Builder {
            library: &mut self.library,
            history: &self.history,
            blobs,
            focus,
            bearings: Bearings::new(tick.spaces.tree(), focus.viewpoint),
            now,
            deadline: match self.pace {
                Pace::Gradual(budget) => Some(Instant::now() + budget),
                Pace::Thorough => None,
            },
            made: Vec::new(),
            branches: 0,
            progressed: false,
        };
        let on_screen = self.current.as_ref().is_some_and(|current| current.snapshot.still.is_some());
        let mut outlook = Outlook::FOR_EVER;
        let tree = builder.tree(tick.info.root, 0, on_screen, &mut outlook)?;
        for branch in builder.made {
            self.history.remember(&branch);
        }
        Ok((tree, outlook.until))
    }

    fn sweep(&mut self, now: f64) {
        if now - self.swept >= SWEEP_SECONDS {
            self.swept = now;
            self.history.sweep();
            self.library.sweep(now);
        }
    }
}
