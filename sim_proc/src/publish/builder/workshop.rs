//! All that the builder keeps about one space.

use std::io;
use std::time::{Duration, Instant};

use farfield_shm::coords::Cell;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Delivery;
use super::census::Census;
use super::land::Land;
use super::plan::{Job, Need, Plan};
use super::sight::{Demand, Eye};
use super::sketches::Sketches;
use super::survey::{Findings, Survey};
use crate::publish::still::{Branch, BundleId, Cube, Setting, Shelf};

pub(super) struct Workshop {
    shelf: Shelf,
    eyes: Vec<Eye>,
    setting: Setting,
    /// Absent while there is no view.
    town: Option<Town>,
    land: Option<Land>,
    /// What the last survey lacked, the most needed first.
    needs: Vec<Need>,
}

/// What is kept about entities.
struct Town {
    census: Census,
    sketches: Sketches,
    /// The bundles that have been written, or found to show nothing.
    written: FxHashMap<BundleId, Option<Branch>>,
    /// The cubes whose parts are on show.
    open: FxHashSet<Cube>,
    /// As [`Findings::visited`].
    visited: FxHashMap<Cube, bool>,
}

impl Workshop {
    pub fn new(setting: Setting, shelf: Shelf) -> Self {
        let land = setting.sources.land.as_ref().map(|land| Land::new(land.shape.clone(), setting.cell_size));
        Self { shelf, eyes: Vec::new(), setting, town: None, land, needs: Vec::new() }
    }

    pub fn hear(&mut self, demand: Demand, cells: FxHashMap<Cell, Delivery>) {
        self.eyes = demand.eyes();
        if !demand.is_watched() {
            self.town = None;
            return;
        }
        let town = self.town.get_or_insert_with(|| Town::new(self.setting.clone()));
        let stocks = cells.into_iter().map(|(cell, Delivery { stock, written })| {
            town.open.extend(Cube::from(cell).lineage().take_while(|_| !written.is_empty()));
            town.written.extend(written.into_iter().map(|(id, branch)| (id, Some(branch))));
            (cell, stock)
        });
        town.census.restock(stocks, |cube| town.sketches.mark_stale(cube));
        town.census.look_from(&self.eyes, |cube| town.sketches.mark_stale(cube));
    }

    /// What can be shown now.
    pub fn survey(&mut self, serial: u64) -> io::Result<Plan> {
        let mut plan = Plan { serial, ..Plan::default() };
        self.needs = self.town.as_mut().map(|town| town.survey(&self.eyes, &mut plan)).unwrap_or_default();
        if let Some(land) = &mut self.land {
            plan.terrain = land.survey(&self.eyes, &self.shelf, &mut self.needs)?;
        }
        self.needs.sort_by(|a, b| a.remoteness.total_cmp(&b.remoteness));
        Ok(Plan { is_partial: !self.needs.is_empty(), ..plan })
    }

    /// Works on what the last survey lacked, for about that long. Renewals get a quarter of the time
    /// to themselves, so that neither they nor what is missing can starve the other.
    pub fn build(&mut self, time: Duration) -> io::Result<()> {
        let began = Instant::now();
        let (renewals, missing): (Vec<_>, Vec<_>) = self.needs.drain(..).partition(|need| need.is_renewal);
        let share = if missing.is_empty() { time } else { time / 4 };
        for (needs, deadline) in [(renewals, began + share), (missing, began + time)] {
            for need in needs {
                self.work(need.job, deadline)?;
                if Instant::now() >= deadline {
                    break;
                }
            }
        }
        Ok(())
    }

    fn work(&mut self, job: Job, deadline: Instant) -> io::Result<()> {
        match (job, &mut self.town, &mut self.land) {
            (Job::Sketch(cube), Some(town), _) => _ = town.sketches.build(cube, &town.census, &self.shelf, deadline)?,
            (Job::Bundle(bundle), Some(town), _) => {
                _ = town.written.insert(bundle.id(), bundle.write(&self.setting, &self.shelf)?)
            }
            (Job::Tile(tile), _, Some(land)) => land.build(tile, &self.shelf)?,
            _ => unreachable!("a job comes from a survey of what it is done on"),
        }
        Ok(())
    }

    /// Drops what no view needs, but for `budget` bytes of proxies that one soon may.
    pub fn tidy(&mut self, budget: u64) {
        self.land.iter_mut().for_each(Land::tidy);
        if let Some(Town { census, sketches, visited, .. }) = &mut self.town {
            sketches.tidy(visited, census, budget);
            census.retain_answers(|cube| cube.parent().is_none_or(|parent| visited.contains_key(&parent)));
        }
    }
}

impl Town {
    fn new(setting: Setting) -> Self {
        let (sketches, written, open, visited) = Default::default();
        Self { census: Census::new(setting), sketches, written, open, visited }
    }

    fn survey(&mut self, eyes: &[Eye], plan: &mut Plan) -> Vec<Need> {
        let Self { census, sketches, written, open, .. } = self;
        let mut survey = Survey { census, sketches, written, eyes, was_open: open, found: Findings::default() };
        Cube::octants().for_each(|octant| _ = survey.visit(octant, eyes));
        let Findings { covers, bundles, open, needs, visited, wanted_bundles } = survey.found;
        (plan.covers, plan.bundles) = (covers.into_iter().collect(), bundles.into_iter().collect());
        self.written.retain(|id, _| wanted_bundles.contains(id));
        (self.open, self.visited) = (open.into_iter().collect(), visited);
        needs
    }
}
