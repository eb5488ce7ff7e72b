//! Decides how much work an island gets.

use glam::DVec3;

use crate::body::{Body, State};
use crate::collide::Needs;
use crate::inertia::is_isotropic;
use crate::joint::{JointKind, JointState};
use crate::limits::{MAX_PASSES, MAX_SUBSTEPS};

/// Seconds that a substep may last.
const MAX_SUBSTEP: f64 = 1.0 / 239.0;
/// The share of its size that a body may fall from rest in a substep.
const SUBSTEP_FALL: f64 = 6e-4;
/// The share of its size that a body may fall from rest in a collision pass.
const PASS_FALL: f64 = 0.05;
/// Radians that a body with unequal moments may turn in a pass, so that its precession meets its contacts often enough.
const PASS_SPIN: f64 = 0.5;
/// Radians that a jointed body may turn in a substep, and that if its plan is rough.
const SUBSTEP_TURN: [f64; 2] = [0.06, 0.3];
/// Radians of a spring's cycle that a substep may take.
const SUBSTEP_PHASE: f64 = 0.15;
/// The passes times the bodies that an island may have. A large one has fewer, and relies on speculative contacts.
const PASS_BUDGET: usize = 1024;
/// The ratio of masses past which iteration lets the heavier crush the lighter.
const MAX_EASY_RATIO: f64 = 12.0;
/// The same for an island of more than a few bodies, for which more substeps are the cheaper cure.
const MAX_HARD_RATIO: f64 = 300.0;
/// The share of its size that the load on a contact would move the lighter body in a substep, at most.
const MAX_STRAIN: f64 = 0.01;
/// The sizes a second of relative speed past which f32 is too coarse.
const MAX_SINGLE_RANGE: f64 = 1e3;
/// The bodies of an island that is small enough to be iterated longer when it takes a blow or a first load.
const SMALL: usize = 4;
/// The bodies of an island up to which its contacts are all solved directly even if they form many loops.
const MAX_DENSE: usize = 24;
/// The joints from which an island whose joints are all limbs is a ragdoll.
const MIN_LIMBS: usize = 8;
/// Radians of a limb's swing under tension that a pass may take, and the passes past which it is solved directly.
const PASS_PHASE: f64 = 1.5;
const MAX_WHIPS: f64 = 3.0;

/// What solves an island's constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Method {
    /// Gauss-Seidel iteration. Any joints are those of ragdolls.
    Iterative,
    /// A factorisation for the joints and for what their bodies touch that doesn't yield, and iteration for the rest.
    Mixed,
    /// A factorisation for everything.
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
    /// Whether its joints are held only as closely as can be seen, and not so closely that a swing lasts for hours.
    pub is_rough: bool,
    pub is_bouncy: bool,
}

/// What is known of an island.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Survey {
    pub bodies: usize,
    pub joints: usize,
    /// Of those, the hinges and balls between two of its bodies that have limits, and no motor or strength.
    limbs: usize,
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
    /// The same for a body that the tension in a joint swings back into line.
    whipping: f64,
    /// The greatest load on a contact, over the mass and the size of its lighter body.
    pub strain: f64,
    /// Whether it has a motor, or any joint but hinges and balls. Those can press its bodies together with any force.
    is_machine: bool,
}

impl Survey {
    pub const EMPTY: Self = Self {
        bodies: 0,
        joints: 0,
        limbs: 0,
        links: 0,
        needs: Needs::NONE,
        masses: [f64::INFINITY, 0.0],
        velocities: [DVec3::INFINITY, DVec3::NEG_INFINITY],
        scale: f64::INFINITY,
        squares: DVec3::ZERO,
        ringing: 0.0,
        whipping: 0.0,
        strain: 0.0,
        is_machine: false,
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

    /// Each end that yields is given by its body, and by the joint's place in that.
    pub fn add_joint<'a>(&mut self, state: &JointState, ends: impl Iterator<Item = (&'a Body, DVec3)>) {
        let (joint, mut ease, mut count) = (&state.joint, 0.0, 0);
        for (body, arm) in ends {
            let across = (DVec3::splat(arm.length_squared()) - arm * arm) / body.moments;
            let turning = across.max_element() / arm.length().max(f64::MIN_POSITIVE);
            self.whipping = self.whipping.max(state.load[0].length() * turning);
            (ease, count) = (ease + body.mass.recip(), count + 1);
        }
        self.joints += 1;
        let is_limited = matches!(joint.kind, JointKind::Hinge(Some(_)) | JointKind::Ball { cone: Some(_), .. });
        self.limbs += usize::from(is_limited && count == 2 && joint.motor.is_none() && !joint.is_breakable());
        self.is_machine |= joint.motor.is_some() || !matches!(joint.kind, JointKind::Hinge(_) | JointKind::Ball { .. });
        if let JointKind::Spring { stiffness, damping, .. } = joint.kind {
            // A spring that is damped past ringing has no cycle to follow.
            self.ringing = self.ringing.max(stiffness * ease - damping * damping * ease * ease / 4.0);
        }
    }

    /// Whether its masses differ by more than iteration is sure to cope with.
    pub fn is_uneven(&self) -> bool {
        self.masses[1] > self.masses[0] * MAX_EASY_RATIO
    }

    /// Whether nothing touches or holds its one body.
    pub fn is_free(&self) -> bool {
        self.bodies == 1 && self.joints == 0 && !self.needs.is_near
    }

    /// `is_held` says whether something that doesn't yield holds it, and `is_tall` whether its bodies stand in a column
    /// that is too high for iteration.
    pub fn plan(&self, seconds: f64, is_held: bool, is_tall: bool) -> Plan {
        let Needs { is_near, is_loaded, is_bouncy, is_struck, .. } = self.needs;
        let [acceleration, spin, gyration] = self.squares.to_array().map(f64::sqrt);
        let to_fall = |share: f64| seconds * (acceleration / (2.0 * share * self.scale)).sqrt();
        let ratio = self.masses[1] / self.masses[0];
        let whips = seconds * self.whipping.sqrt() / PASS_PHASE;
        let is_ragdoll = self.limbs == self.joints && self.limbs >= MIN_LIMBS;
        let is_sparse = self.links <= self.bodies + self.bodies / 4 || self.bodies <= MAX_DENSE;
        let is_easy_ragdoll = !is_bouncy && ratio <= 2.0 * MAX_EASY_RATIO && (whips <= MAX_WHIPS || !is_sparse);
        let is_crushing = ratio > if self.bodies <= 2 * SMALL { MAX_EASY_RATIO } else { MAX_HARD_RATIO };
        let method = match self.joints {
            0 if is_tall || (is_crushing && is_sparse) => Method::Direct,
            0 => Method::Iterative,
            _ if is_ragdoll && is_near && is_easy_ragdoll => Method::Iterative,
            _ if self.links <= MAX_DENSE || self.bodies <= MAX_DENSE => Method::Direct,
            _ => Method::Mixed,
        };
        let is_rough = method == Method::Mixed || is_ragdoll;

        let turning = match method {
            Method::Iterative if self.joints > 0 => whips.max(spin * seconds / PASS_SPIN),
            Method::Iterative => gyration * seconds / PASS_SPIN,
            _ => 0.0,
        };
        let passes = if is_near { self.needs.passes.max(to_fall(PASS_FALL)).max(turning) } else { 1.0 };
        let passes = if is_ragdoll { (passes / 2.0).max(to_fall(PASS_FALL).min(passes)) } else { passes };
        let passes = (passes.ceil() as usize).min(PASS_BUDGET / self.bodies).clamp(1, MAX_PASSES as usize) as u32;
        // Gravity does nothing to the joints of an island that is falling freely.
        let is_falling = !is_near && !is_held && !self.is_machine;
        let needs_few = is_falling || (is_ragdoll && method == Method::Direct);
        let mut wanted = if needs_few { 1.0 } else { (seconds / MAX_SUBSTEP).max(to_fall(SUBSTEP_FALL)) };
        if method != Method::Direct && self.is_uneven() {
            // A contact is stiffer by the square of the substeps.
            wanted = wanted.max(seconds * (self.strain / MAX_STRAIN).sqrt());
        }
        if self.joints > 0 && method != Method::Iterative {
            let whipping = if is_falling && !is_ragdoll { self.whipping.sqrt() / SUBSTEP_PHASE } else { 0.0 };
            let turning = spin / SUBSTEP_TURN[usize::from(is_rough)];
            wanted = wanted.max(seconds * turning.max(whipping).max(self.ringing.sqrt() / SUBSTEP_PHASE));
        }
        let speed = self.needs.speed.max(self.velocities[0].distance(self.velocities[1]));
        Plan {
            method,
            passes,
            substeps: (wanted.ceil() as u32).clamp(1, MAX_SUBSTEPS).div_ceil(passes),
            iterations: if (is_struck || !is_loaded) && self.bodies <= SMALL && method == Method::Iterative {
                8
            } else {
                1
            },
            is_precise: method != Method::Iterative || self.bodies <= 2 || speed > MAX_SINGLE_RANGE * self.scale,
            is_rough,
            is_bouncy,
        }
    }
}
