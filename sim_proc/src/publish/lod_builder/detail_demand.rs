//! Where views need detail in a space, now and along their predicted paths.

use farfield_shm::coords::{SpaceId, WorldPosition};
use farfield_shm::wire::control::View;
use farfield_shm::wire::prefetch_margin;
use glam::DVec3;

use crate::content::Extent;
use crate::world::World;

/// The seconds ahead at which each view's path is sampled.
const LOOKAHEAD_SECONDS: [f64; 4] = [0.0, 0.5, 1.0, 2.0];
/// The detail at which terrain is published while there is no view.
const FALLBACK_DETAIL: f64 = 50.0;

/// A view outside a space is snapped to a grid of this fraction of its distance from the space's bounds. A distant
/// space is then updated only when the view has moved enough to change what it shows.
const FAR_QUANTUM: f64 = 1.0 / 32.0;

/// The views that one space must serve, in that space's coordinates.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct LodDemand {
    pub views: Vec<View>,
    /// The point around which terrain is published while there is no view.
    pub fallback_position: Option<DVec3>,
}

impl Clone for LodDemand {
    fn clone(&self) -> Self {
        Self { views: self.views.clone(), fallback_position: self.fallback_position }
    }

    /// Reuses the buffer, which the derived implementation would not.
    fn clone_from(&mut self, other: &Self) {
        self.views.clone_from(&other.views);
        self.fallback_position = other.fallback_position;
    }
}

/// One point on a view's predicted path. It has no direction, so turning the camera needs nothing new.
#[derive(Clone, Copy, Debug)]
pub(super) struct ViewSample {
    pub position: DVec3,
    /// An error of one metre is visible from within this many metres.
    pub detail: f64,
    /// Seconds until the view is here.
    pub delay: f64,
}

impl LodDemand {
    /// Sets the demand on `space` from `views`, which may be in any space.
    pub fn update(&mut self, space: SpaceId, world: &mut World, views: &[View]) {
        self.views.clear();
        self.views.extend(views.iter().filter_map(|view| view_in_space(view, space, world)));
        let needs_fallback = self.views.is_empty() && world.frozen.procgen(space).has_ground();
        self.fallback_position = needs_fallback.then(|| world.cameras().scene_viewpoint()).and_then(|camera| {
            let view = View { space: camera.space, position: camera.pose.position, ..View::default() };
            let (position, size) = (view_in_space(&view, space, world)?.position, world.settings().cell_size);
            // The position is snapped to a cell's corner, so that a following camera seldom changes it.
            Some(size.corner(size.cell_of(WorldPosition(position))).0)
        });
    }

    pub fn has_views(&self) -> bool {
        !self.views.is_empty()
    }

    pub(super) fn samples(&self) -> Vec<ViewSample> {
        let paths = self.views.iter().flat_map(|view| {
            let delays = LOOKAHEAD_SECONDS.into_iter().filter(|&delay| delay == 0.0 || view.velocity != DVec3::ZERO);
            delays.map(|delay| ViewSample {
                position: view.position + view.velocity * delay,
                detail: view.detail,
                delay,
            })
        });
        let fallback_position =
            self.fallback_position.map(|position| ViewSample { position, detail: FALLBACK_DETAIL, delay: 0.0 });
        paths.chain(fallback_position).filter(|sample| sample.position.is_finite()).collect()
    }
}

impl ViewSample {
    /// Returns whether the view needs, or soon may need, a smaller error than `error` within `extent`.
    pub fn needs_finer(&self, extent: Extent, error: f64, is_refined: bool) -> bool {
        extent.distance(self.position) <= error * self.detail * prefetch_margin(is_refined)
    }

    /// Returns whether the view would, or soon may, accept an error of `error` within `extent`.
    pub fn accepts(&self, extent: Extent, error: f64) -> bool {
        extent.distance(self.position) * prefetch_margin(false) > error * self.detail
    }
}

/// Converts a view to the coordinates of `space`. A distant view is [snapped](FAR_QUANTUM), and loses its velocity.
fn view_in_space(view: &View, space: SpaceId, world: &World) -> Option<View> {
    if view.space == space {
        return Some(*view);
    }
    let relation = world.space_tree().relate(view.space, space)?;
    let position = relation.position(view.position);
    let quantum = (position.length() - world.space(space)?.radius()) * FAR_QUANTUM;
    if quantum < 1.0 {
        return Some(View { space, position, velocity: relation.velocity_at(view.position, view.velocity), ..*view });
    }
    let quantum = quantum.log2().floor().exp2();
    Some(View { space, position: (position / quantum).round() * quantum, velocity: DVec3::ZERO, ..*view })
}

/// Returns the metres from `extent` to the nearest sample, weighted so that later samples count as farther.
pub(super) fn priority_distance(samples: &[ViewSample], extent: Extent) -> f64 {
    samples
        .iter()
        .map(|sample| (extent.distance(sample.position) + 1.0) * (1.0 + sample.delay))
        .fold(f64::INFINITY, f64::min)
}
