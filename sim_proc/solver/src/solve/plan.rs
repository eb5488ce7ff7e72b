//! Decides how much work an island gets.

use glam::DVec3;

use crate::body::{Body, State};
use crate::collide::Needs;
use crate::inertia::is_isotropic;
use crate::joint::{Joint, JointKind};
use crate::limits::{MAX_PASSES, MAX_SUBSTEPS};

/// Seconds that a substep may last.
const MAX_SUBSTEP: f64 = 1.0 / 239.0;
/// The share of its size that a body may fall from rest in a substep.
const SUBSTEP_FALL: f64 = 6e-4;
/// The share of its size that a body may fall from rest in a collision pass.
const PASS_FALL: f64 = 0.05;
/// Radians that a body with unequal moments may turn in a pass, so that its precession meets its contacts often enough.
const PASS_SPIN: f64 = 0.5;
/// Radians that a jointed body may turn in a substep, when it swings freely and when it is pressed against something.
const SUBSTEP_TURN: [f64; 2] = [0.06, 0.3];
/// Radians of a spring's cycle that a substep may take.
const SUBSTEP_PHASE: f64 = 0.15;
/// The passes times the bodies that an island may have. A large one has fewer, and relies on speculative contacts.
const PASS_BUDGET: usize = 1024;
/// The ratio of masses past which iteration lets the heavier crush the lighter.
const MAX_EASY_RATIO: f64 = 12.0;
/// The ratio of masses, and of speeds to sizes a second, past which f32 is too coarse.
const MAX_SINGLE_RANGE: f64 = 1e3;
/// The bodies of an island that is small enough to be iterated longer when it takes a blow.
const SMALL: usize = 4;

/// What solves an island's constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Method {
    /// Gauss-Seidel iteration. There are no joints.
    Iterative,
    /// A factorisation for the joints, and iteration for the contacts.
    Mixed,
    /// A factorisation for the joints and for as many contacts as it can afford, the most overloaded first.
    Direct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Plan {
    pub method: Method,
    pub passes: u32,
    /// In each pass.
    pub substeps: u32,
    pub iterations: u32,
    /// Whether it is solved in f64.
    pub is_precise: bool,
    /// Whether half of a substep's forces are held back until the end, which makes the energy second-order accurate.
    pub is_leapfrog: bool,
    pub is_bouncy: bool,
}

/// What is known of an island.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Survey {
    pub bodies: usize,
    pub joints: usize,
    /// Pairs of its bodies that may touch.
    pub links: usize,
    needs: Needs,
    masses: [f64; 2],
    velocities: [DVec3; 2],
    scale: f64,
    /// The squares of the greatest acceleration, spin, and spin of a body with unequal moments.
    squares: DVec3,
    /// The square of the highest angular frequency of a spring.
    ringing: f64,
}

impl Survey {
    pub const EMPTY: Self = Self {
        bodies: 0,
        joints: 0,
        links: 0,
        needs: Needs::NONE,
        masses: [f64::INFINITY, 0.0],
        velocities: [DVec3::INFINITY, DVec3::NEG_INFINITY],
        scale: f64::INFINITY,
        squares: DVec3::ZERO,
        ringing: 0.0,
    };

    pub fn add_body(&mut self, body: &Body, state: &State, needs: &Needs) {
        self.bodies += 1;
        self.needs = self.needs.with(needs);
        self.masses = [self.masses[0].min(body.mass), self.masses[1].max(body.mass)];
        self.velocities = [self.velocities[0].min(state.velocity), self.velocities[1].max(state.velocity)];
        self.scale = self.scale.min(body.scale);
        let spin = state.spin.length_squared();
        let gyration = if is_isotropic(body.moments) { 0.0 } else { spin };
        self.squares = self.squares.max(DVec3::new(body.acceleration.length_squared(), spin, gyration));
    }

    /// `ease` is the sum of the inverse masses of its ends.
    pub fn add_joint(&mut self, joint: &Joint, ease: f64) {
        self.joints += 1;
        if let JointKind::Spring { stiffness, damping, .. } = joint.kind {
            // A spring that is damped past ringing has no cycle to follow.
            self.ringing = self.ringing.max(stiffness * ease - damping * damping * ease * ease / 4.0);
        }
    }

    /// Whether nothing touches or holds its one body.
    pub fn is_free(&self) -> bool {
        self.bodies == 1 && self.joints == 0 && !self.needs.is_near
    }

    /// `is_tall` says whether its bodies stand in a column that is too high for iteration.
    pub fn plan(&self, seconds: f64, is_tall: bool) -> Plan {
        let Needs { is_near, is_loaded, is_bouncy, is_struck, .. } = self.needs;
        let [acceleration, spin, gyration] = self.squares.to_array().map(f64::sqrt);
        let ratio = self.masses[1] / self.masses[0];
        let method = match self.joints {
            _ if is_near && (ratio > MAX_EASY_RATIO || is_tall) => Method::Direct,
            0 => Method::Iterative,
            _ => Method::Mixed,
        };
        let to_fall = |share: f64| seconds * (acceleration / (2.0 * share * self.scale)).sqrt();

        let mut passes = 1;
        if is_near {
            let gyration = if method == Method::Iterative { gyration } else { 0.0 };
            let wanted = self.needs.passes.max(to_fall(PASS_FALL)).max(gyration * seconds / PASS_SPIN);
            passes = (wanted.ceil() as u32).clamp(1, MAX_PASSES).min((PASS_BUDGET / self.bodies).max(1) as u32);
        }
        let mut wanted = (seconds / MAX_SUBSTEP).max(to_fall(SUBSTEP_FALL));
        if self.joints > 0 {
            let turning = spin / SUBSTEP_TURN[usize::from(is_loaded)];
            wanted = wanted.max(seconds * turning.max(self.ringing.sqrt() / SUBSTEP_PHASE));
        }
        let speed = self.needs.speed.max(self.velocities[0].distance(self.velocities[1]));
        Plan {
            method,
            passes,
            substeps: (wanted.ceil() as u32).clamp(1, MAX_SUBSTEPS).div_ceil(passes),
            iterations: if is_struck && self.bodies <= SMALL { 8 } else { 1 },
            is_precise: method != Method::Iterative || speed > MAX_SINGLE_RANGE * self.scale,
            is_leapfrog: method != Method::Iterative && !is_loaded,
            is_bouncy,
        }
    }
}
