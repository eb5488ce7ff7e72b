//! The live area: the cells near enough to an observer to be simulated.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::Serialize;

use super::{CellRange, CellRangeMap};
use crate::content::{Extent, Settings};

/// How far an observer may stray from its anchor, as a fraction of the live radius.
const SLACK: f64 = 1.0 / 8.0;
/// The most anchors that are quicker to scan than to index.
const FEW_ANCHORS: usize = 16;

/// The cells that are live: those near an anchor.
///
/// An anchor stays put until its observer strays from it by more than the slack, and then jumps to
/// the observer. So all within the radius of an observer is live, and one that paces to and fro
/// freezes and thaws nothing.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct LiveArea {
    /// An observer has one in its own space, and in each other whose contents it is near.
    anchors: BTreeMap<(SpaceId, EntityId), DVec3>,
    /// The anchors by the cells of a coarse grid. It is made when it is first needed after a change.
    #[serde(skip)]
    grid: OnceLock<Arc<CellRangeMap<Vec<DVec3>>>>,
}

/// How the live area has changed.
#[derive(Default)]
pub(crate) struct AreaChange {
    /// The boxes in which cells may have come alive.
    pub gained: Vec<(SpaceId, Extent)>,
    /// The spaces in which any cell may have come alive or ceased to be.
    pub spaces: BTreeSet<SpaceId>,
}

impl LiveArea {
    pub fn with_anchors(anchors: BTreeMap<(SpaceId, EntityId), DVec3>) -> Self {
        Self { anchors, grid: OnceLock::new() }
    }

    pub fn anchors(&self) -> &BTreeMap<(SpaceId, EntityId), DVec3> {
        &self.anchors
    }

    pub fn slack(live_radius: f64) -> f64 {
        live_radius * SLACK
    }

    /// Moves the anchors after the observers.
    pub fn follow(&mut self, observers: BTreeMap<(SpaceId, EntityId), DVec3>, live_radius: f64) -> AreaChange {
        let (slack, mut change) = (Self::slack(live_radius), AreaChange::default());
        change
            .spaces
            .extend(self.anchors.extract_if(.., |id, _| !observers.contains_key(id)).map(|((space, _), _)| space));
        for (id, position) in observers {
            if self.anchors.get(&id).is_none_or(|anchor| anchor.distance(position) > slack) {
                self.anchors.insert(id, position);
                change.gained.push((id.0, Extent::around(position, live_radius + slack)));
                change.spaces.insert(id.0);
            }
        }
        if !change.spaces.is_empty() {
            self.grid.take();
        }
        change
    }

    /// Whether any of these cells is live.
    pub fn covers(&self, range: CellRange, settings: &Settings) -> bool {
        let Some(radius) = settings.live_radius.map(|radius| radius + Self::slack(radius)) else { return true };
        let extent = range.extent(settings.cell_size);
        let is_near = |anchor: &DVec3| extent.distance(*anchor) < radius;
        if self.anchors.len() <= FEW_ANCHORS {
            return self.anchors.iter().any(|(&(space, _), anchor)| space == range.space && is_near(anchor));
        }
        let cell_of = |point: DVec3| Cell((point / (2.0 * radius)).floor().to_array().map(|index| index as i64));
        let grid = self.grid.get_or_init(|| {
            let mut grid = CellRangeMap::<Vec<_>>::default();
            self.anchors
                .iter()
                .for_each(|(&(space, _), &at)| grid.entry(CellRange::cell(space, cell_of(at))).or_default().push(at));
            grid.into()
        });
        let around = CellRange { min: cell_of(extent.min - radius), max: cell_of(extent.max + radius), ..range };
        grid.overlapping(around).any(|(_, anchors)| anchors.iter().any(is_near))
    }
}
