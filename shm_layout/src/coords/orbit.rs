//! Kepler's problem in closed form. One formula, in a universal variable, serves ellipses,
//! parabolas, hyperbolas and straight falls, so nothing special happens at escape speed.

use std::f64::consts::TAU;

use glam::DVec3;

/// Newton's method takes about five. Halving the bracket, its fallback, takes about sixty.
const MAX_ITERATIONS: usize = 200;

/// A free fall about a point mass at the origin, in axes that don't turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// The gravitational parameter, in m³/s². With 0 the path is straight.
    pub gm: f64,
    /// Metres from the mass.
    pub position: DVec3,
    /// In metres a second.
    pub velocity: DVec3,
}

impl Orbit {
    /// Seconds in one revolution, if the orbit is closed.
    pub fn period(&self) -> Option<f64> {
        let binding = self.binding();
        (binding > 0.0).then(|| TAU * self.gm / (binding * binding.sqrt()))
    }

    /// Points from the mass to the nearest point of the orbit. Its length is the eccentricity.
    pub fn eccentricity(&self) -> DVec3 {
        self.velocity.cross(self.position.cross(self.velocity)) / self.gm - self.position.normalize()
    }

    /// The least distance from the mass, past or to come.
    pub fn periapsis(&self) -> f64 {
        let momentum = self.position.cross(self.velocity).length_squared();
        momentum / (self.gm + (self.gm * self.gm - self.binding() * momentum).max(0.0).sqrt())
    }

    /// The seconds until it is next `radius` from the mass, if it ever is.
    pub fn seconds_until(&self, radius: f64) -> Option<f64> {
        let (distance, climb) = (self.position.length(), self.position.dot(self.velocity));
        let (now, then) = (self.since_periapsis(distance, true)?.copysign(climb), self.since_periapsis(radius, false)?);
        let passages = [Some(-then), Some(then), self.period().map(|period| period - then)];
        passages.into_iter().flatten().map(|passage| passage - now).find(|&seconds| seconds >= 0.0)
    }

    /// The seconds from its periapsis to `radius`, if it gets there. If it `is_there`, rounding is forgiven.
    fn since_periapsis(&self, radius: f64, is_there: bool) -> Option<f64> {
        let (nearest, binding) = (self.periapsis(), self.binding());
        if self.gm == 0.0 {
            let (speed, nearest) =
                (self.velocity.length(), self.position.cross(self.velocity.try_normalize()?).length());
            return (is_there || radius >= nearest)
                .then(|| (radius * radius - nearest * nearest).max(0.0).sqrt() / speed);
        }
        // The distance is nearest + swing · G2, and the time is nearest · anomaly + swing · G3.
        let swing = self.gm - binding * nearest;
        let half = (radius - nearest) / (2.0 * swing);
        if !(is_there || (half >= 0.0 && half * binding <= 1.0)) {
            return None;
        }
        let (half, root) = (half.max(0.0).sqrt(), binding.abs().sqrt());
        let anomaly = 2.0
            * match binding {
                0.0 => half,
                ..0.0 => libm::asinh(half * root) / root,
                _ => libm::asin((half * root).min(1.0)) / root,
            };
        Some(nearest * anomaly + swing * stiefel(binding, anomaly)[3])
    }

    /// The same orbit `seconds` later, or earlier if that is negative. Every platform gives the same bits.
    #[must_use]
    pub fn after(&self, seconds: f64) -> Self {
        let Self { gm, position, velocity } = *self;
        let start = position.length();
        if gm == 0.0 || start == 0.0 || seconds == 0.0 {
            return Self { position: position + velocity * seconds, ..*self };
        }
        let seconds = self.period().map_or(seconds, |period| libm::remainder(seconds, period));
        if seconds < 0.0 {
            let reversed = Self { velocity: -velocity, ..*self }.after(-seconds);
            return Self { velocity: -reversed.velocity, ..reversed };
        }
        let ([_, g1, g2, _], distance) = self.solve(seconds);
        let lead = start * g1 + position.dot(velocity) * g2;
        Self {
            gm,
            position: position + (velocity * lead - position * (gm * g2 / start)),
            velocity: velocity - (position * (g1 / start) + velocity * g2) * (gm / distance),
        }
    }

    /// Twice the energy that a kilogram lacks to escape.
    fn binding(&self) -> f64 {
        2.0 * self.gm / self.position.length() - self.velocity.length_squared()
    }

    /// Solves Kepler's equation for a time that isn't negative. Gives Stiefel's functions, and the distance.
    fn solve(&self, seconds: f64) -> ([f64; 4], f64) {
        let (start, climb, binding) = (self.position.length(), self.position.dot(self.velocity), self.binding());
        let (mut low, mut high, mut last_step) = (0.0, f64::INFINITY, f64::INFINITY);
        let mut anomaly = (seconds / start).min(TAU / binding.abs().sqrt());
        let mut found = ([1.0, 0.0, 0.0, 0.0], start);
        for _ in 0..MAX_ITERATIONS {
            let g = stiefel(binding, anomaly);
            found = (g, start * g[0] + climb * g[1] + self.gm * g[2]);
            let late = start * g[1] + climb * g[2] + self.gm * g[3] - seconds;
            // An overflow gives NaN, which counts as too late.
            *(if late < 0.0 { &mut low } else { &mut high }) = anomaly;
            let newton = anomaly - late / found.1;
            if (newton - anomaly).abs() <= f64::EPSILON * anomaly || high - low <= f64::EPSILON * anomaly {
                break;
            }
            let next = if high.is_infinite() {
                newton.min(2.0 * anomaly)
            } else if low < newton && newton < high && (newton - anomaly).abs() < last_step / 2.0 {
                newton
            } else {
                (low + high) / 2.0
            };
            (last_step, anomaly) = ((next - anomaly).abs(), next);
        }
        found
    }
}

/// `anomaly^n` times Stumpff's function `c_n(binding · anomaly²)`, for n from 0 to 3.
fn stiefel(binding: f64, anomaly: f64) -> [f64; 4] {
    let z = binding * anomaly * anomaly;
    let angle = z.abs().sqrt();
    let (c2, c3) = if z.abs() < 1.0 {
        // The closed forms cancel near zero.
        let series = |n: f64| {
            let ratio = |term: f64| z / ((n + 2.0 * term - 1.0) * (n + 2.0 * term));
            (1..=9).rev().fold(1.0, |sum, term| 1.0 - ratio(f64::from(term)) * sum)
        };
        (series(2.0) / 2.0, series(3.0) / 6.0)
    } else if z > 0.0 {
        let half = libm::sin(angle / 2.0);
        (2.0 * half * half / z, (angle - libm::sin(angle)) / (z * angle))
    } else {
        ((1.0 - libm::cosh(angle)) / z, (angle - libm::sinh(angle)) / (z * angle))
    };
    [1.0 - z * c2, anomaly * (1.0 - z * c3), anomaly * anomaly * c2, anomaly * anomaly * anomaly * c3]
}
