//! Where detail is wanted.

use farfield_shm::coords::{SpaceId, WorldPosition};
use farfield_shm::kit::scene::margin;
use farfield_shm::wire::control::View;
use glam::DVec3;

use crate::content::Extent;
use crate::world::World;

/// The seconds ahead at which each view's path is sampled.
const FORESIGHT: [f64; 4] = [0.0, 0.5, 1.0, 2.0];
/// The detail of terrain that no view has asked for.
const UNWATCHED_DETAIL: f64 = 50.0;

/// From outside a space, a view is placed to within this share of its distance from the bounds. So a
/// far space hears of a move only when that could change what it shows.
const FAR_GRAIN: f64 = 1.0 / 32.0;

/// What packets are to show of one space.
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
    /// Becomes what `views`, which may be in any space, want of `space`.
    pub fn look_into(&mut self, space: SpaceId, world: &World, views: &[View]) {
        let seen_from = |view: &View| {
            if view.space == space {
                return Some(*view);
            }
            let relation = world.space_tree().relate(view.space, space)?;
            let position = relation.position(view.position);
            let grain = (position.length() - world.space(space)?.radius()) * FAR_GRAIN;
            if grain < 1.0 {
                return Some(View {
                    space,
                    position,
                    velocity: relation.velocity_at(view.position, view.velocity),
                    ..*view
                });
            }
            let grain = grain.log2().floor().exp2();
            Some(View { space, position: (position / grain).round() * grain, velocity: DVec3::ZERO, ..*view })
        };
        self.views.clear();
        self.views.extend(views.iter().filter_map(seen_from));
        // A corner of a cell, so that a camera which follows something changes it seldom.
        let has_land = world.frozen.sources(space).land.is_some();
        self.lookout = (self.views.is_empty() && has_land).then(|| world.scene_viewpoint()).and_then(|camera| {
            let view = seen_from(&View { space: camera.space, position: camera.pose.position, ..View::default() })?;
            let size = world.settings().cell_size;
            Some(size.corner(size.cell_of(WorldPosition(view.position))).0)
        });
    }

    pub fn is_watched(&self) -> bool {
        !self.views.is_empty()
    }

    pub(super) fn eyes(&self) -> Vec<Eye> {
        let paths = self.views.iter().flat_map(|view| {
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
        extent.distance(self.position) <= error * self.detail * margin(is_open)
    }

    /// Whether it would, or soon may, make do with an `error` within `extent`.
    pub fn accepts(&self, extent: Extent, error: f64) -> bool {
        extent.distance(self.position) * margin(false) > error * self.detail
    }
}

/// Metres from the nearest of `eyes` to `extent`, counting for more the later that it gets there.
pub(super) fn remoteness(eyes: &[Eye], extent: Extent) -> f64 {
    eyes.iter().map(|eye| (extent.distance(eye.position) + 1.0) * (1.0 + eye.delay)).fold(f64::INFINITY, f64::min)
}
