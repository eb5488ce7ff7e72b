//! Two-body (Kepler) orbit propagation. The universal-variable formulation covers ellipses, parabolas, hyperbolas and
//! radial falls alike, so escape speed is no special case.

use std::f64::consts::TAU;

use glam::DVec3;

/// Newton's method takes about five iterations. Bisection, its fallback, takes about sixty.
const MAX_ITERATIONS: usize = 200;

/// A Kepler orbit, as a state vector: free fall about a point mass at the origin, in non-rotating axes.
#[doc(alias("Kepler orbit", "state vector"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// The gravitational parameter, in m³/s². With 0 the path is straight.
    pub gm: f64,
    /// The position relative to the mass, in metres.
    pub position: DVec3,
    /// The velocity, in metres a second.
    pub velocity: DVec3,
}

impl Orbit {
    /// Returns the orbital period in seconds, if the orbit is closed.
    pub fn period(&self) -> Option<f64> {
        let beta = self.beta();
        (beta > 0.0).then(|| TAU * self.gm / (beta * beta.sqrt()))
    }

    /// Returns the eccentricity vector, which points from the mass to the periapsis. Its length is the eccentricity.
    pub fn eccentricity(&self) -> DVec3 {
        self.velocity.cross(self.position.cross(self.velocity)) / self.gm - self.position.normalize()
    }

    /// Returns the least distance from the mass, whether that is in the past or the future.
    pub fn periapsis(&self) -> f64 {
        let momentum_squared = self.position.cross(self.velocity).length_squared();
        momentum_squared / (self.gm + (self.gm * self.gm - self.beta() * momentum_squared).max(0.0).sqrt())
    }

    /// Returns the greatest distance from the mass, if the orbit is closed.
    pub fn apoapsis(&self) -> Option<f64> {
        let beta = self.beta();
        (beta > 0.0).then(|| 2.0 * self.gm / beta - self.periapsis())
    }

    /// Returns the seconds since the body passed its periapsis, or the negative of those until it does. On a closed
    /// orbit that is the nearer of the two.
    pub fn seconds_from_periapsis(&self) -> Option<f64> {
        let (distance, r_dot_v, beta) = (self.position.length(), self.position.dot(self.velocity), self.beta());
        if beta <= 0.0 {
            return Some(self.time_from_periapsis(distance, true)?.copysign(r_dot_v));
        }
        // Unlike the distance alone, the eccentric anomaly is well conditioned at the apsides.
        let anomaly = libm::atan2(r_dot_v * beta.sqrt(), self.gm - beta * distance) / beta.sqrt();
        Some(self.periapsis() * anomaly + (self.gm - beta * self.periapsis()) * stiefel(beta, anomaly)[3])
    }

    /// Returns the seconds until the body is next at distance `radius` from the mass, if it ever is.
    pub fn seconds_until(&self, radius: f64) -> Option<f64> {
        let (distance, r_dot_v) = (self.position.length(), self.position.dot(self.velocity));
        let (now, then) =
            (self.time_from_periapsis(distance, true)?.copysign(r_dot_v), self.time_from_periapsis(radius, false)?);
        let crossings = [Some(-then), Some(then), self.period().map(|period| period - then)];
        crossings.into_iter().flatten().map(|crossing| crossing - now).find(|&seconds| seconds >= 0.0)
    }

    /// Returns the seconds from the periapsis to `radius`, if the orbit reaches it. `is_current` says that the body is
    /// at that radius now, so rounding can't put it out of reach.
    fn time_from_periapsis(&self, radius: f64, is_current: bool) -> Option<f64> {
        let (periapsis, beta) = (self.periapsis(), self.beta());
        if self.gm == 0.0 {
            let (speed, periapsis) =
                (self.velocity.length(), self.position.cross(self.velocity.try_normalize()?).length());
            return (is_current || radius >= periapsis)
                .then(|| (radius * radius - periapsis * periapsis).max(0.0).sqrt() / speed);
        }
        // The distance is periapsis + gm_e · G2, and the time is periapsis · anomaly + gm_e · G3.
        let gm_e = self.gm - beta * periapsis;
        let half = (radius - periapsis) / (2.0 * gm_e);
        if !(is_current || (half >= 0.0 && half * beta <= 1.0)) {
            return None;
        }
        let (half, root) = (half.max(0.0).sqrt(), beta.abs().sqrt());
        let anomaly = 2.0
            * match beta {
                0.0 => half,
                ..0.0 => libm::asinh(half * root) / root,
                _ => libm::asin((half * root).min(1.0)) / root,
            };
        Some(periapsis * anomaly + gm_e * stiefel(beta, anomaly)[3])
    }

    /// Propagates the orbit by `seconds`, which may be negative. Every platform gives the same bits.
    #[doc(alias = "propagate")]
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
        let ([_, g1, g2, _], distance) = self.solve_kepler(seconds);
        let lagrange_g = start * g1 + position.dot(velocity) * g2;
        Self {
            gm,
            position: position + (velocity * lagrange_g - position * (gm * g2 / start)),
            velocity: velocity - (position * (g1 / start) + velocity * g2) * (gm / distance),
        }
    }

    /// Returns β = 2·gm/r − v², which is −2 times the specific orbital energy. It is positive for a closed orbit.
    fn beta(&self) -> f64 {
        2.0 * self.gm / self.position.length() - self.velocity.length_squared()
    }

    /// Solves Kepler's equation for a time that isn't negative. Returns Stiefel's G functions and the distance.
    fn solve_kepler(&self, seconds: f64) -> ([f64; 4], f64) {
        let (start, r_dot_v, beta) = (self.position.length(), self.position.dot(self.velocity), self.beta());
        let (mut low, mut high, mut last_step) = (0.0, f64::INFINITY, f64::INFINITY);
        let mut anomaly = (seconds / start).min(TAU / beta.abs().sqrt());
        let mut found = ([1.0, 0.0, 0.0, 0.0], start);
        for _ in 0..MAX_ITERATIONS {
            let g = stiefel(beta, anomaly);
            found = (g, start * g[0] + r_dot_v * g[1] + self.gm * g[2]);
            let residual = start * g[1] + r_dot_v * g[2] + self.gm * g[3] - seconds;
            // An overflow gives NaN, which counts as an upper bound.
            *(if residual < 0.0 { &mut low } else { &mut high }) = anomaly;
            let newton = anomaly - residual / found.1;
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

/// Returns Stiefel's G functions: `anomaly^n` times Stumpff's function `c_n(beta · anomaly²)`, for n from 0 to 3.
fn stiefel(beta: f64, anomaly: f64) -> [f64; 4] {
    let z = beta * anomaly * anomaly;
    let angle = z.abs().sqrt();
    let (c2, c3) = if z.abs() < 1.0 {
        // Near zero the closed forms lose precision to cancellation, so a series takes their place.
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
