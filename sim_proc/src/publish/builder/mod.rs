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

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use farfield_shm::coords::{Cell, SpaceId};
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

/// What the builder has yet to hear of a space. Newer news of a cell replaces older, so it can't pile up.
#[derive(Default)]
struct News {
    serial: u64,
    /// Whether what was kept about the space is to be dropped.
    is_closed: bool,
    opened: Option<Setting>,
    /// Present whenever there is anything to do.
    demand: Option<Demand>,
    cells: FxHashMap<Cell, Delivery>,
}

#[derive(Default)]
struct Mailbox {
    news: BTreeMap<SpaceId, News>,
    /// The serial of the packet that opened each space. Older plans are for another world.
    began: BTreeMap<SpaceId, u64>,
    plans: BTreeMap<SpaceId, Plan>,
    failure: Option<io::Error>,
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

    /// Forgets a space.
    pub fn close(&self, space: SpaceId) {
        let mut mailbox = self.post.mailbox();
        mailbox.news.insert(space, News { is_closed: true, ..News::default() });
        mailbox.began.remove(&space);
        mailbox.plans.remove(&space);
    }

    /// Takes on a space, in which nothing is wanted yet.
    pub fn open(&mut self, setting: Setting, serial: u64) -> io::Result<()> {
        let mut mailbox = self.post.mailbox();
        mailbox.began.insert(setting.space, serial);
        mailbox.news.insert(setting.space, News { opened: Some(setting), ..News::default() });
        drop(mailbox);
        if self.thread.is_none() {
            let (post, shelf, budget) = (self.post.clone(), self.shelf.clone(), self.budget);
            let work = move || {
                let Err(error) = run(&post, &shelf, budget) else { return };
                post.mailbox().failure = Some(error);
            };
            self.thread = Some(thread::Builder::new().name("scenery".into()).spawn(work)?);
        }
        Ok(())
    }

    /// Says how a space stands in the packet with that serial.
    pub fn post(&self, space: SpaceId, serial: u64, demand: &Demand, cells: impl Iterator<Item = (Cell, Delivery)>) {
        let (cells, demand) = (cells.collect::<Vec<_>>(), demand.clone());
        let mut mailbox = self.post.mailbox();
        let news = mailbox.news.entry(space).or_default();
        if !demand.is_watched() {
            news.cells.clear();
        }
        news.cells.extend(cells);
        (news.serial, news.demand) = (serial, Some(demand));
        self.post.bell.notify_one();
    }

    /// The newest plan of each space that has had one since the last call.
    pub fn take_plans(&self) -> io::Result<BTreeMap<SpaceId, Plan>> {
        let has_ended = self.thread.as_ref().is_some_and(JoinHandle::is_finished);
        let mut mailbox = self.post.mailbox();
        match mailbox.failure.take() {
            Some(error) => Err(error),
            None if has_ended => Err(io::Error::other("the thread that prepares far content has panicked")),
            None => Ok(std::mem::take(&mut mailbox.plans)),
        }
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        self.post.mailbox().is_closed = true;
        self.post.bell.notify_one();
        // A panic has been printed already, and `take_plans` has told of it.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Post {
    fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The news, as soon as there is any or `patience` runs out. Nothing once the mailbox is closed.
    fn wait(&self, patience: Duration) -> Option<BTreeMap<SpaceId, News>> {
        let is_quiet =
            |mailbox: &mut Mailbox| mailbox.news.values().all(|news| news.demand.is_none()) && !mailbox.is_closed;
        let waited = self.bell.wait_timeout_while(self.mailbox(), patience, is_quiet);
        let (mut mailbox, _) = waited.unwrap_or_else(PoisonError::into_inner);
        (!mailbox.is_closed).then(|| std::mem::take(&mut mailbox.news))
    }

    fn hand_over(&self, space: SpaceId, plan: Plan) {
        let mut mailbox = self.mailbox();
        let is_wanted = mailbox.began.get(&space).is_some_and(|&began| plan.serial >= began);
        let unread = is_wanted.then(|| mailbox.plans.insert(space, plan));
        // The one that went unread is freed outside the lock.
        drop((mailbox, unread));
    }
}

fn run(post: &Post, shelf: &Shelf, budget: u64) -> io::Result<()> {
    let (mut workshops, mut tidied) = (BTreeMap::<SpaceId, Workshop>::new(), Instant::now());
    // The spaces that have work to do, each with the last packet that it has heard of.
    let mut busy = BTreeMap::<SpaceId, u64>::new();
    while let Some(all_news) = post.wait(if busy.is_empty() { TIDYING_INTERVAL } else { Duration::ZERO }) {
        let began = Instant::now();
        for (space, news) in all_news {
            if news.is_closed || news.opened.is_some() {
                workshops.remove(&space);
                busy.remove(&space);
            }
            workshops.extend(news.opened.map(|setting| (space, Workshop::new(setting, shelf.for_space(space)))));
            if let (Some(workshop), Some(demand)) = (workshops.get_mut(&space), news.demand) {
                workshop.hear(demand, news.cells);
                busy.insert(space, news.serial);
            }
        }
        let surveyed = std::mem::take(&mut busy);
        for (&space, &serial) in &surveyed {
            let Some(workshop) = workshops.get_mut(&space) else { continue };
            let plan = workshop.survey(serial)?;
            busy.extend(plan.is_partial.then_some((space, serial)));
            post.hand_over(space, plan);
        }
        // However long the surveys take, most of the time goes to building.
        let share = SURVEY_INTERVAL.max(4 * began.elapsed()) / busy.len().max(1) as u32;
        for (_, workshop) in workshops.iter_mut().filter(|(space, _)| busy.contains_key(space)) {
            workshop.build(share)?;
        }
        if busy.is_empty() && !surveyed.is_empty() {
            thread::sleep(SURVEY_INTERVAL.saturating_sub(began.elapsed()));
        }
        if tidied.elapsed() >= TIDYING_INTERVAL {
            let share = budget / workshops.len().max(1) as u64;
            workshops.values_mut().for_each(|workshop| workshop.tidy(share));
            shelf.collect();
            tidied = Instant::now();
        }
    }
    Ok(())
}
