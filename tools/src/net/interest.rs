//! Interest management: decides what is large and near enough to be visible in a client's views.

use farfield_shm::coords::{Cell, SpaceId, WorldPosition};
use farfield_shm::wire::control::View;
use farfield_shm::wire::{BlobId, Bounds, Child, SMALL_OBJECT_FACTOR, Spaces, prefetch_margin};
use glam::DVec3;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::limits::MAX_DETAIL;

/// An object is sent while its width is at least this fraction of the view's error tolerance.
const MIN_VISIBLE_FRACTION: f64 = 0.5;
/// Distances are reduced by this many seconds of travel at the view's speed.
const LOOKAHEAD_SECONDS: f64 = 2.0;

/// Parses the view in a `view` request, and clamps its detail to the limit.
pub fn parse_view(request: &Map<String, Value>) -> Option<View> {
    let mut fields = request.clone();
    fields.retain(|key, _| !["op", "id", "key", "quiet"].contains(&key.as_str()));
    let view = View::deserialize(Value::Object(fields)).ok().filter(|view| view.detail >= 0.0)?;
    Some(View { detail: view.detail.min(MAX_DETAIL), ..view })
}

/// A bounding box, relative to a cell's corner.
#[derive(Clone, Copy, Debug)]
pub struct CellBounds {
    pub space: SpaceId,
    pub cell: Cell,
    pub bounds: Bounds,
}

/// One client's views, with the spaces of one packet. If there are no views, everything is visible.
#[derive(Clone, Copy, Debug)]
pub struct InterestFilter<'a> {
    pub views: &'a [View],
    pub spaces: &'a Spaces,
}

impl InterestFilter<'_> {
    /// Returns the error tolerance at `area`, in metres, for the view that needs most detail there.
    pub fn tolerance(&self, area: &CellBounds) -> f64 {
        self.views.iter().map(|view| self.distance(view, area) / view.detail.max(1.0)).reduce(f64::min).unwrap_or(0.0)
    }

    /// Returns whether an object `size` metres wide is visible at this [tolerance](Self::tolerance).
    pub fn is_visible(size: f32, tolerance: f64) -> bool {
        tolerance == 0.0 || size.is_nan() || f64::from(size) >= tolerance * MIN_VISIBLE_FRACTION
    }

    /// Returns whether a branch's node is needed, because its proxy is too coarse. `is_open` is whether it was needed
    /// before, which gives hysteresis.
    pub fn needs_node(&self, child: &Child, is_open: bool) -> bool {
        let Child { space, cell, bounds, .. } = *child;
        let error = match child.proxy {
            BlobId::NONE => (bounds.max - bounds.min).as_dvec3().length() * f64::from(SMALL_OBJECT_FACTOR),
            _ => child.proxy_error.into(),
        };
        let threshold = error * prefetch_margin(is_open);
        !threshold.is_finite() || self.tolerance(&CellBounds { space, cell, bounds }) <= threshold
    }

    /// Returns the distance in metres from a view to `area`. It is 0 if the two can't be related, so that nothing is
    /// culled by mistake.
    fn distance(&self, view: &View, area: &CellBounds) -> f64 {
        let tree = self.spaces.tree();
        let cell = tree.cell_size().cell_of(WorldPosition(view.position));
        let Some(relation) = tree.relate_cells((view.space, cell), (area.space, area.cell)) else { return 0.0 };
        let eye = relation.position(view.position - tree.cell_size().corner(cell).0);
        let outside = (area.bounds.min.as_dvec3() - eye).max(eye - area.bounds.max.as_dvec3()).max(DVec3::ZERO);
        let metres = outside.length() - view.velocity.length() * LOOKAHEAD_SECONDS;
        if metres.is_finite() { metres.max(0.0) } else { 0.0 }
    }
}
