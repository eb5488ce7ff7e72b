//! The live area: the cells near enough to an observer to be simulated.

use std::collections::BTreeMap;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::Serialize;

use super::CellRange;
use crate::content::{Extent, Settings};

/// How far an observer may stray from its anchor, as a fraction of the live radius.
const SLACK: f64 = 1.0 / 8.0;

/// The cells that are live: those near an anchor.
///
/// An anchor stays put until its observer strays from it by more than the slack, and then jumps to
/// the observer. So all within the radius of an observer is live, and one that paces to and fro
/// freezes and thaws nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct LiveArea {
    /// An observer has one in its own space, and in each other whose contents it is near.
    pub anchors: BTreeMap<(SpaceId, EntityId), DVec3>,
}

impl LiveArea {
    pub fn slack(live_radius: f64) -> f64 {
        live_radius * SLACK
    }

    /// Follows the observers, and returns the boxes in which cells may have come alive. Returns
    /// nothing if the area is as it was.
    pub fn follow(
        &mut self,
        observers: BTreeMap<(SpaceId, EntityId), DVec3>,
        live_radius: f64,
    ) -> Option<Vec<(SpaceId, Extent)>> {
        let (slack, before) = (Self::slack(live_radius), self.anchors.len());
        self.anchors.retain(|id, _| observers.contains_key(id));
        let has_shrunk = self.anchors.len() < before;
        let mut gained = Vec::new();
        for (id, position) in observers {
            if self.anchors.get(&id).is_none_or(|anchor| anchor.distance(position) > slack) {
                self.anchors.insert(id, position);
                gained.push((id.0, Extent::around(position, live_radius + slack)));
            }
        }
        (has_shrunk || !gained.is_empty()).then_some(gained)
    }

    /// Whether any of these cells is live.
    pub fn covers(&self, range: CellRange, settings: &Settings) -> bool {
        let Some(radius) = settings.live_radius else { return true };
        let extent = range.extent(settings.cell_size);
        let mut anchors = self.anchors.range((range.space, EntityId(0))..=(range.space, EntityId(u64::MAX)));
        anchors.any(|(_, &anchor)| extent.distance(anchor) < radius + Self::slack(radius))
    }
}
