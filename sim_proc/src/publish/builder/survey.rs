//! One walk down the octree, which finds what the views need and how much of it is ready.

use rustc_hash::{FxHashMap, FxHashSet};

use super::census::{Census, Holding};
use super::plan::{Cover, Job, Need};
use super::sight::{Eye, remoteness};
use super::sketches::Sketches;
use crate::content::Extent;
use crate::limits::MAX_SIZE;
use crate::publish::still::{Branch, BundleId, Cube};

/// So few live figures cost no more than a proxy would, and are never stale.
const FEW: u64 = 256;

pub(super) struct Survey<'a> {
    pub census: &'a Census,
    pub sketches: &'a Sketches,
    /// The bundles that have been written, or found to show nothing.
    pub written: &'a FxHashMap<BundleId, Option<Branch>>,
    pub eyes: &'a [Eye],
    /// The cubes whose parts are on show.
    pub was_open: &'a FxHashSet<Cube>,
    pub found: Findings,
}

#[derive(Default)]
pub(super) struct Findings {
    pub covers: Vec<(Cube, Cover)>,
    pub bundles: Vec<(BundleId, Branch)>,
    pub open: Vec<Cube>,
    pub needs: Vec<Need>,
    /// The bundles that are to be shown, now or once their neighbours are ready.
    pub wanted_bundles: FxHashSet<BundleId>,
    /// Every cube that was looked at, and whether its parts were too.
    pub visited: FxHashMap<Cube, bool>,
}

/// The box that holds what a cube shows, unless it has holes.
type Shown = Option<Extent>;

impl Survey<'_> {
    /// `eyes` are those that look into the cube's parent.
    pub fn visit(&mut self, cube: Cube, eyes: &[Eye]) -> Shown {
        let Some(holding) = self.census.holding(cube) else { return Some(Extent::EMPTY) };
        let (error, was_open) = (cube.error(self.census.setting.cell_size), self.was_open.contains(&cube));
        let is_all_live = !holding.has_bundles;
        if is_all_live && holding.live <= FEW {
            self.found.open.push(cube);
            return Some(holding.extent);
        }
        let near: Vec<_> = eyes.iter().filter(|eye| eye.opens(holding.extent, error, was_open)).copied().collect();
        let (sketch, may_merge) = (self.sketches.get(cube), error * 256.0 <= MAX_SIZE);

        // The nodes down to live figures are always in the tree, so what lies beside them must be
        // too. And detail that is on show stays until there is a proxy to take its place.
        let is_held_open = (holding.live > 0 && holding.has_bundles) || (was_open && sketch.is_none());
        let opens = !near.is_empty() || is_held_open || !may_merge;
        self.found.visited.insert(cube, opens);
        let before = (self.found.covers.len(), self.found.bundles.len(), self.found.open.len());
        let mut fine = if opens { self.open(cube, &holding, &near) } else { None };
        fine = fine.or(is_all_live.then_some(holding.extent));
        // The proxy stays until all its parts are ready.
        let is_binding = fine.is_none() && sketch.is_some() && !was_open;
        if is_binding && holding.live == 0 {
            self.found.covers.truncate(before.0);
            self.found.bundles.truncate(before.1);
            self.found.open.truncate(before.2);
        } else if is_binding && opens {
            // Its live figures stay in the tree, but it doesn't count as open yet.
            self.found.open.swap_remove(before.2);
        }

        let is_acceptable = |extent: Extent| !extent.is_empty() && eyes.iter().any(|eye| eye.accepts(extent, error));
        let is_wanted = may_merge && (near.is_empty() || fine.is_some_and(is_acceptable));
        if is_wanted && sketch.is_none_or(|sketch| !sketch.is_fresh) {
            self.need(Job::Sketch(cube), holding.extent, sketch.is_some() || fine.is_some());
        }
        // One that is no longer wanted stays too, for a renderer to fade out of.
        let Some(sketch) = sketch else { return fine };
        let cover = Cover {
            branch: sketch.branch.clone(),
            is_fresh: sketch.is_fresh,
            is_whole_beneath: fine.is_some(),
            is_binding,
        };
        self.found.covers.extend(cover.branch.proxy.is_some().then_some((cube, cover)));
        fine.or(Some(sketch.branch.extent))
    }

    fn open(&mut self, cube: Cube, holding: &Holding, eyes: &[Eye]) -> Shown {
        self.found.open.push(cube);
        let union = |a: Shown, b: Shown| Some(a?.union(b?));
        if cube.level > 0 {
            return cube.children().map(|child| self.visit(child, eyes)).fold(Some(Extent::EMPTY), union);
        }
        let mut shown = Some(self.census.stocked_extent(cube));
        for bundle in self.census.bundles(cube.cell()) {
            self.found.wanted_bundles.insert(bundle.id());
            let Some(written) = self.written.get(&bundle.id()) else {
                self.need(Job::Bundle(bundle), holding.extent, false);
                shown = None;
                continue;
            };
            self.found.bundles.extend(written.clone().map(|branch| (bundle.id(), branch)));
            shown = union(shown, Some(written.as_ref().map_or(Extent::EMPTY, |branch| branch.extent)));
        }
        shown
    }

    fn need(&mut self, job: Job, extent: Extent, is_renewal: bool) {
        self.found.needs.push(Need { job, remoteness: remoteness(self.eyes, extent), is_renewal });
    }
}
