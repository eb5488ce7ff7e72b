//! Where detail is wanted.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::control::View;
use glam::DVec3;

use crate::content::Extent;

/// The seconds ahead at which each view's path is sampled.
const FORESIGHT: [f64; 4] = [0.0, 0.5, 1.0, 2.0];
/// A branch is opened this many times farther out than a renderer asks for it, so that it is there
/// in time and outlasts the renderer's own hysteresis.
const OPENING: f64 = 1.3;
/// Once open, it stays so up to this.
const CLOSING: f64 = 1.6;
/// The detail of terrain that no view has asked for.
const UNWATCHED_DETAIL: f64 = 50.0;

/// What packets are to show.
#[derive(Debug, Default, PartialEq)]
pub(in crate::publish) struct Demand {
    pub views: Vec<View>,
    /// Where terrain is drawn from while there is no view.
    pub lookout: Option<DVec3>,
}

impl Clone for Demand {
    fn clone(&self) -> Self {
        Self { views: self.views.clone(), lookout: self.lookout }
    }

    /// Keeps its buffer, which a derived one would not.
    fn clone_from(&mut self, other: &Self) {
        self.views.clone_from(&other.views);
        self.lookout = other.lookout;
    }
}

/// One point on a view's predicted path. It looks in all directions, so a turn needs nothing new.
#[derive(Clone, Copy, Debug)]
pub(super) struct Eye {
    pub position: DVec3,
    /// An error of one metre shows from within this many metres.
    pub detail: f64,
    /// Seconds until the view is here.
    pub delay: f64,
}

impl Demand {
    pub fn is_watched(&self) -> bool {
        !self.views.is_empty()
    }

    pub(super) fn eyes(&self) -> Vec<Eye> {
        let views = self.views.iter().filter(|view| view.space == SpaceId::ROOT);
        let paths = views.flat_map(|view| {
            let delays = FORESIGHT.into_iter().filter(|&delay| delay == 0.0 || view.velocity != DVec3::ZERO);
            delays.map(|delay| Eye { position: view.position + view.velocity * delay, detail: view.detail, delay })
        });
        let lookout = self.lookout.map(|position| Eye { position, detail: UNWATCHED_DETAIL, delay: 0.0 });
        paths.chain(lookout).filter(|eye| eye.position.is_finite()).collect()
    }
}

impl Eye {
    /// Whether it needs, or soon may, something finer than an `error` within `extent`.
    pub fn opens(&self, extent: Extent, error: f64, is_open: bool) -> bool {
        extent.distance(self.position) <= error * self.detail * if is_open { CLOSING } else { OPENING }
    }

    /// Whether it would, or soon may, make do with an `error` within `extent`.
    pub fn accepts(&self, extent: Extent, error: f64) -> bool {
        extent.distance(self.position) * OPENING > error * self.detail
    }
}

/// Metres from the nearest of `eyes` to `extent`, counting for more the later that it gets there.
pub(super) fn remoteness(eyes: &[Eye], extent: Extent) -> f64 {
    eyes.iter().map(|eye| (extent.distance(eye.position) + 1.0) * (1.0 + eye.delay)).fold(f64::INFINITY, f64::min)
}
