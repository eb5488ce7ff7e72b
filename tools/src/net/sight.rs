//! What is large enough, and near enough, for a client's views to show.

use farfield_shm::coords::{Cell, SpaceId, WorldPosition};
use farfield_shm::kit::scene::{SPECK, margin};
use farfield_shm::wire::control::View;
use farfield_shm::wire::{BlobId, Bounds, Child, Spaces};
use glam::DVec3;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::limits::MAX_DETAIL;

/// A thing is sent while it is at least this share of the view's tolerance wide.
const SMALLEST: f64 = 0.5;
/// Seconds of a view's own motion that are allowed for.
const FORESIGHT: f64 = 2.0;

/// The view in a `view` request, with its detail held to the limit.
pub fn view_in(request: &Map<String, Value>) -> Option<View> {
    let mut fields = request.clone();
    fields.retain(|key, _| !["op", "id", "key", "quiet"].contains(&key.as_str()));
    let view = View::deserialize(Value::Object(fields)).ok().filter(|view| view.detail >= 0.0)?;
    Some(View { detail: view.detail.min(MAX_DETAIL), ..view })
}

/// A box, measured from a cell's corner.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub space: SpaceId,
    pub cell: Cell,
    pub bounds: Bounds,
}

/// One client's views, among the spaces of one packet. With no view, it sees everything.
#[derive(Clone, Copy, Debug)]
pub struct Sight<'a> {
    pub views: &'a [View],
    pub spaces: &'a Spaces,
}

impl Sight<'_> {
    /// The least size, in metres, that shows at `site`.
    pub fn grain(&self, site: &Site) -> f64 {
        self.views.iter().map(|view| self.distance(view, site) / view.detail.max(1.0)).reduce(f64::min).unwrap_or(0.0)
    }

    /// Whether something `size` metres wide shows where the [grain](Self::grain) is this.
    pub fn shows(size: f32, grain: f64) -> bool {
        grain == 0.0 || size.is_nan() || f64::from(size) >= grain * SMALLEST
    }

    /// Whether a branch's node is needed, and not only its proxy.
    pub fn opens(&self, child: &Child, is_open: bool) -> bool {
        let Child { space, cell, bounds, .. } = *child;
        let error = match child.proxy {
            BlobId::NONE => (bounds.max - bounds.min).as_dvec3().length() * f64::from(SPECK),
            _ => child.proxy_error.into(),
        };
        let reach = error * margin(is_open);
        !reach.is_finite() || self.grain(&Site { space, cell, bounds }) <= reach
    }

    /// What can't be placed counts as near, so that doubt never hides anything.
    fn distance(&self, view: &View, site: &Site) -> f64 {
        let tree = self.spaces.tree();
        let cell = tree.cell_size().cell_of(WorldPosition(view.position));
        let Some(relation) = tree.relate_cells((view.space, cell), (site.space, site.cell)) else { return 0.0 };
        let eye = relation.position(view.position - tree.cell_size().corner(cell).0);
        let outside = (site.bounds.min.as_dvec3() - eye).max(eye - site.bounds.max.as_dvec3()).max(DVec3::ZERO);
        let metres = outside.length() - view.velocity.length() * FORESIGHT;
        if metres.is_finite() { metres.max(0.0) } else { 0.0 }
    }
}
