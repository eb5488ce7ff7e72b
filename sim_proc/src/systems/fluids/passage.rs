//! The closed form of a straight flight through a layer of fluid, under quadratic drag.

use glam::DVec3;

/// A body's way through a fluid. Distances are the seconds that they would take at its first speed.
pub(crate) struct Passage {
    /// Through the fluid, at first.
    pub velocity: DVec3,
    /// The fraction of its speed that it loses each second, at that speed.
    pub rate: f64,
    /// The distances at which it enters and leaves.
    pub span: [f64; 2],
}

impl Passage {
    /// The natural logarithm of the speed that it enters with, over the one that it leaves with.
    pub fn loss(&self) -> f64 {
        self.rate * (self.span[1] - self.span[0])
    }

    pub fn seconds_inside(&self) -> f64 {
        libm::expm1(self.loss()) / self.rate
    }

    /// The distance that it has gone after some `seconds`, and the fraction of its speed that it has left.
    pub fn after(&self, seconds: f64) -> [f64; 2] {
        let ([enters, leaves], inside) = (self.span, self.seconds_inside());
        if seconds - enters < inside {
            let slowing = self.rate * (seconds - enters);
            return [enters + libm::log1p(slowing) / self.rate, 1.0 / (1.0 + slowing)];
        }
        let left = libm::exp(-self.loss());
        [leaves + (seconds - enters - inside) * left, left]
    }
}
