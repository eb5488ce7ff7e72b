//! The thread that prepares what views need: proxies, cells that aren't live, and terrain.
//!
//! It works from a copy of the cells' stocks that may be some packets old, and hands back whole
//! [`Plan`]s. Neither side holds the mailbox for longer than it takes to move them in or out.

mod census;
mod land;
mod plan;
mod sight;
mod sketches;
mod survey;
mod workshop;

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use farfield_shm::coords::Cell;
use rustc_hash::FxHashMap;

use super::still::{Branch, BundleId, Setting, Shelf, Stock};
pub(super) use plan::Plan;
pub(super) use sight::Demand;
use workshop::Workshop;

/// How often what is no longer needed is dropped, and its blobs are looked for.
const TIDYING_INTERVAL: Duration = Duration::from_secs(3);
/// The least time from one survey to the next, however fast views and cells change.
const SURVEY_INTERVAL: Duration = Duration::from_millis(30);

/// A cell that has changed.
pub(super) struct Delivery {
    pub stock: Stock,
    /// Its bundles that are on show already.
    pub written: Vec<(BundleId, Branch)>,
}

/// What the builder has yet to hear. Newer news of a cell replaces older, so it can't pile up.
#[derive(Default)]
struct News {
    serial: u64,
    restart: Option<Setting>,
    /// Present whenever there is anything to do.
    demand: Option<Demand>,
    cells: FxHashMap<Cell, Delivery>,
}

#[derive(Default)]
struct Mailbox {
    news: News,
    /// The serial of the packet that began the world. Older plans are for another.
    began: u64,
    plan: Option<io::Result<Plan>>,
    is_closed: bool,
}

#[derive(Default)]
struct Post {
    mailbox: Mutex<Mailbox>,
    bell: Condvar,
}

/// The other threads' end. Dropping it ends the thread.
pub(super) struct Builder {
    shelf: Shelf,
    budget: u64,
    post: Arc<Post>,
    thread: Option<JoinHandle<()>>,
}

impl Builder {
    pub fn new(shelf: Shelf, budget: u64) -> Self {
        Self { shelf, budget, post: Arc::default(), thread: None }
    }

    /// Turns to another world, in which nothing is wanted yet.
    pub fn restart(&mut self, setting: Setting, serial: u64) -> io::Result<()> {
        let mut mailbox = self.post.mailbox();
        mailbox.news = News { restart: Some(setting), ..News::default() };
        (mailbox.began, mailbox.plan) = (serial, None);
        drop(mailbox);
        if self.thread.is_none() {
            let (post, shelf, budget) = (self.post.clone(), self.shelf.clone(), self.budget);
            let work = move || {
                let Err(error) = run(&post, &shelf, budget) else { return };
                post.mailbox().plan = Some(Err(error));
            };
            self.thread = Some(thread::Builder::new().name("scenery".into()).spawn(work)?);
        }
        Ok(())
    }

    /// Says how things stand in the packet with that serial.
    pub fn post(&self, serial: u64, demand: &Demand, cells: impl Iterator<Item = (Cell, Delivery)>) {
        let (cells, demand) = (cells.collect::<Vec<_>>(), demand.clone());
        let news = &mut self.post.mailbox().news;
        if !demand.is_watched() {
            news.cells.clear();
        }
        news.cells.extend(cells);
        (news.serial, news.demand) = (serial, Some(demand));
        self.post.bell.notify_one();
    }

    /// The newest plan, if there has been one since the last call.
    pub fn take_plan(&self) -> io::Result<Option<Plan>> {
        let has_ended = self.thread.as_ref().is_some_and(JoinHandle::is_finished);
        match self.post.mailbox().plan.take().transpose()? {
            _ if has_ended => Err(io::Error::other("the thread that prepares far content has panicked")),
            plan => Ok(plan),
        }
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        self.post.mailbox().is_closed = true;
        self.post.bell.notify_one();
        // A panic has been printed already, and `take_plan` has told of it.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Post {
    fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The news, as soon as there is any or `patience` runs out. Nothing once the mailbox is closed.
    fn wait(&self, patience: Duration) -> Option<News> {
        let is_quiet = |mailbox: &mut Mailbox| mailbox.news.demand.is_none() && !mailbox.is_closed;
        let waited = self.bell.wait_timeout_while(self.mailbox(), patience, is_quiet);
        let (mut mailbox, _) = waited.unwrap_or_else(PoisonError::into_inner);
        (!mailbox.is_closed).then(|| std::mem::take(&mut mailbox.news))
    }

    fn hand_over(&self, plan: Plan) {
        let mut mailbox = self.mailbox();
        let unread = (plan.serial >= mailbox.began).then(|| mailbox.plan.replace(Ok(plan)));
        // The one that went unread is freed outside the lock.
        drop((mailbox, unread));
    }
}

fn run(post: &Post, shelf: &Shelf, budget: u64) -> io::Result<()> {
    let (mut workshop, mut serial, mut is_busy, mut tidied) = (None, 0, false, Instant::now());
    while let Some(news) = post.wait(if is_busy { Duration::ZERO } else { TIDYING_INTERVAL }) {
        let began = Instant::now();
        if let Some(setting) = news.restart {
            workshop = Some(Workshop::new(setting, shelf.clone()));
        }
        let Some(workshop) = &mut workshop else { continue };
        if let Some(demand) = news.demand {
            workshop.hear(demand, news.cells);
            (serial, is_busy) = (news.serial, true);
        }
        if is_busy {
            let plan = workshop.survey(serial)?;
            is_busy = plan.is_partial;
            post.hand_over(plan);
            // However long a survey takes, most of the time goes to building.
            workshop.build(SURVEY_INTERVAL.max(4 * began.elapsed()))?;
            if !is_busy {
                thread::sleep(SURVEY_INTERVAL.saturating_sub(began.elapsed()));
            }
        }
        if tidied.elapsed() >= TIDYING_INTERVAL {
            workshop.tidy(budget);
            shelf.collect();
            tidied = Instant::now();
        }
    }
    Ok(())
}
