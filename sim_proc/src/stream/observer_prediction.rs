//! Predicts the path of an observer or a view, and so how soon it will need each place.

use farfield_shm::coords::SpaceId;
use glam::DVec3;

use crate::content::Extent;

/// How far ahead loading looks, in simulated seconds.
const HORIZON_SECONDS: f64 = 4.0;
/// Loading looks ahead no farther than this many radii, since the search's cost is proportional to the swept volume.
const HORIZON_RADII: f64 = 4.0;
/// How fast an observer or a view may leave its straight line, as a fraction of its speed.
const DEVIATION: f64 = 0.25;
/// The cells by which it may stray in any direction before the horizon, even from rest. This margin covers the frozen
/// cells that live bodies could run into.
const MARGIN_CELLS: f64 = 1.0;
/// Views get a lower priority by this many seconds. A late cell stalls the tick for an observer, but only leaves a view
/// with a coarse LOD for longer.
const VIEW_DELAY_SECONDS: f64 = 1.0;

/// A sphere that moves along a line and widens as the prediction grows less sure. Positions are
/// absolute f64, never measured from a renderer's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PredictedPath {
    pub space: SpaceId,
    pub position: DVec3,
    velocity: DVec3,
    radius: f64,
    /// Metres a second by which the sphere widens.
    spread: f64,
    horizon: f64,
    /// Seconds added to every time of need, so that other paths are served first.
    priority_delay: f64,
}

impl PredictedPath {
    /// Returns the path of something that needs everything within `radius`.
    pub fn new(space: SpaceId, position: DVec3, velocity: DVec3, radius: f64, cell_metres: f64) -> Self {
        let velocity = if velocity.length().is_finite() { velocity } else { DVec3::ZERO };
        let speed = velocity.length();
        let horizon = HORIZON_SECONDS.min(HORIZON_RADII * radius.max(cell_metres) / speed);
        let spread = DEVIATION * speed + MARGIN_CELLS * cell_metres / horizon;
        Self { space, position, velocity, radius, spread, horizon, priority_delay: 0.0 }
    }

    /// Returns the same path with a view's lower priority.
    pub fn for_view(self) -> Self {
        Self { priority_delay: VIEW_DELAY_SECONDS, ..self }
    }

    /// Returns true for an observer's path, and false for a view's.
    pub fn needs_colliders(&self) -> bool {
        self.priority_delay == 0.0
    }

    /// Returns the bounding box of all that may be needed before the horizon.
    pub fn extent(&self) -> Extent {
        let end = self.position + self.velocity * self.horizon;
        Extent::around(self.position, self.radius).union(Extent::around(end, self.radius + self.spread * self.horizon))
    }

    /// Returns the seconds until `target` may first be needed, if that is before the horizon.
    pub fn seconds_until(&self, target: Extent) -> Option<f64> {
        /// A gap of up to this many metres counts as touching.
        const TOLERANCE: f64 = 0.01;
        // The gap is convex in time, so Newton's method converges on its first root and never passes it.
        let mut seconds = 0.0;
        for _ in 0..16 {
            let centre = self.position + self.velocity * seconds;
            let away = centre - centre.max(target.min).min(target.max);
            let gap = away.length() - self.radius - self.spread * seconds;
            if gap <= TOLERANCE {
                break;
            }
            let closing = self.spread - away.normalize().dot(self.velocity);
            seconds += gap / closing;
            if !(closing > 0.0 && seconds <= self.horizon) {
                return None;
            }
        }
        Some(seconds + self.priority_delay)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_lies_ahead_is_needed_sooner_than_what_is_nearer_but_aside_wherever_the_origin_is() {
        for base in [DVec3::ZERO, DVec3::new(4e7, 0.0, -7.5e6), DVec3::splat(1e13)] {
            // It widens by 25 + 20 / 4 = 30 metres a second.
            let path = PredictedPath::new(SpaceId::ROOT, base, DVec3::X * 100.0, 100.0, 20.0);
            let until = |x, z| path.seconds_until(Extent::around(base + DVec3::new(x, 0.0, z), 10.0));
            assert_eq!(until(50.0, 50.0), Some(0.0));
            assert!((until(370.0, 0.0).unwrap() - 2.0).abs() < 1e-3, "260 m at 130 m/s");
            assert!(until(370.0, 0.0) < until(300.0, 190.0));
            assert_eq!([until(-130.0, 0.0), until(0.0, 300.0), until(700.0, 0.0)], [None; 3]);
            assert!(path.extent().overlaps(Extent::around(base + DVec3::X * 615.0, 0.0)));
        }
    }
}
