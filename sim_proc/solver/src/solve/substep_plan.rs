//! Chooses an island's solver, and its counts of collision passes, substeps and iterations.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::body::{Body, BodyMotion};
use crate::collide::ContactDemands;
use crate::inertia::is_isotropic;
use crate::joint::{JointKind, JointState};
use crate::limits::{MAX_PASSES, MAX_SUBSTEPS};

/// Seconds that a substep may last.
const MAX_SUBSTEP: f64 = 1.0 / 239.0;
/// The fraction of its size that a body may fall from rest in a substep.
const SUBSTEP_FALL: f64 = 6e-4;
/// The fraction of its size that a body may fall from rest in a collision pass.
const PASS_FALL: f64 = 0.05;
/// Radians that a body with unequal moments may turn in a pass, so that its precession meets its contacts often enough.
const PASS_SPIN: f64 = 0.5;
/// Radians that a jointed body may turn in a substep, and that if its plan is rough.
const SUBSTEP_TURN: [f64; 2] = [0.06, 0.3];
/// Radians of a spring's cycle that a substep may take.
const SUBSTEP_PHASE: f64 = 0.15;
/// The passes up to which a small island's wobbling is followed, at so much of a body's size each. The energy that
/// rolling loses falls with their count.
const WOBBLES: [f64; 2] = [32.0, 1.5e-4];
/// The passes times the bodies that an island may have. A large one has fewer, and relies on speculative contacts.
const PASS_BUDGET: usize = 1024;
/// The ratio of masses past which iteration lets the heavier crush the lighter.
const MAX_EASY_RATIO: f64 = 12.0;
/// The same for a large island with few loops, for which more substeps are otherwise cheaper.
const MAX_HARD_RATIO: f64 = 300.0;
/// The bodies of an island up to which it is solved directly while one of them bears more than so many times its
/// weight.
const MAX_CRUSHED: usize = 64;
const MAX_EASY_LOAD: f64 = 16.0;
/// The fraction of its size by which a body should sink into an iterated contact, at most.
const MAX_SAG: f64 = 0.005;
/// A column of `n` bodies of thickness `t`, with a load of `a` newtons a kilogram and contacts of angular frequency
/// `ω`, buckles if ω²t / (n²a) is below half of this.
const BUCKLING: f64 = 0.9;
/// The substeps that a cycle of a contact's spring takes, between two bodies and against what is immovable.
/// Much stiffer ones would make a wall shake.
const CYCLES: [f64; 2] = [7.5, 3.5];
/// The same among ragdolls, whose limbs bear many times their own weight and build no walls.
const RAGDOLL_CYCLES: [f64; 2] = [5.0, 2.5];
/// How many times as many substeps a cycle of a contact's spring takes between uneven masses, to be stable.
const SOFTENING: f64 = 2.0;
/// The substeps times the bodies up to which an island gets more substeps for those two.
const SUBSTEP_BUDGET: usize = 16_384;
/// The substeps up to which a link's swing under tension is followed, at so many radians each.
const WHIPS: [f64; 2] = [24.0, 0.7];
/// The sizes a second of relative speed past which f32 is too coarse.
const MAX_SINGLE_RANGE: f64 = 1e3;
/// The bodies of an island that is small enough to be iterated longer when it takes an impact or a first load.
const SMALL: usize = 4;
/// The bodies of an island up to which its contacts are all solved directly even if they form many loops.
const MAX_DENSE: usize = 24;
/// The joints from which an island whose joints are all limbs is a ragdoll.
const MIN_LIMBS: usize = 8;
/// Radians of a limb's swing under tension that a pass may take, and the passes past which it is solved directly.
const PASS_PHASE: f64 = 1.5;
const MAX_WHIPS: f64 = 3.0;

/// Which solver an island's constraints go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SolverKind {
    /// Gauss-Seidel iteration. Any joints are those of ragdolls.
    Iterative,
    /// A factorisation for the joints and for what their bodies touch that is immovable, and iteration for the rest.
    Mixed,
    /// A factorisation for everything.
    Direct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SubstepPlan {
    pub method: SolverKind,
    pub passes: u32,
    /// In each pass.
    pub substeps: u32,
    pub iterations: u32,
    /// Whether it is solved in f64.
    pub is_precise: bool,
    /// Whether its joints are held only as closely as can be seen, and not so closely that a swing lasts for hours.
    pub is_rough: bool,
    is_soft: bool,
    /// Whether it is small and only joints act on it. A step that proves too coarse is then made again.
    pub is_swinging: bool,
    pub has_restitution: bool,
}

impl SubstepPlan {
    /// The substeps that a cycle of a contact's spring takes, between two bodies and against what is immovable.
    pub fn cycles(&self) -> [f64; 2] {
        match self.method {
            SolverKind::Iterative if self.is_rough => RAGDOLL_CYCLES,
            _ if self.is_soft => CYCLES.map(|substeps| substeps * SOFTENING),
            _ => CYCLES,
        }
    }

    /// Whether friction is solved before the bodies move, as well as after. In a large island the warm start does as
    /// well.
    pub fn solves_friction_twice(&self) -> bool {
        self.is_precise || self.iterations > 1
    }
}

/// The statistics of an island, from which its plan is chosen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IslandStats {
    pub bodies: usize,
    pub joints: usize,
    /// Of those, the hinges and balls between two of its bodies that have limits, and no motor or strength.
    limbs: usize,
    /// Pairs of its bodies that may touch.
    pub links: usize,
    needs: ContactDemands,
    masses: [f64; 2],
    velocities: [DVec3; 2],
    scale: f64,
    /// The sum of its bodies'.
    thickness: f64,
    /// The least and the greatest potential energy of a kilogram, from its first body's place.
    heights: [f64; 2],
    origin: DVec3,
    /// The squares of the greatest acceleration, spin, and angular velocity of a body with unequal moments.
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

impl IslandStats {
    pub const EMPTY: Self = Self {
        bodies: 0,
        joints: 0,
        limbs: 0,
        links: 0,
        needs: ContactDemands::NONE,
        masses: [f64::INFINITY, 0.0],
        velocities: [DVec3::INFINITY, DVec3::NEG_INFINITY],
        scale: f64::INFINITY,
        thickness: 0.0,
        heights: [0.0; 2],
        origin: DVec3::ZERO,
        squares: DVec3::ZERO,
        ringing: 0.0,
        whipping: 0.0,
        strain: 0.0,
        is_machine: false,
    };

    pub fn add_body(&mut self, body: &Body, state: &BodyMotion, needs: &ContactDemands) {
        if self.bodies == 0 {
            self.origin = state.position;
        }
        let height = (self.origin - state.position).dot(body.acceleration);
        self.heights = [self.heights[0].min(height), self.heights[1].max(height)];
        (self.bodies, self.thickness) = (self.bodies + 1, self.thickness + body.thickness);
        self.needs = self.needs.with(needs);
        self.masses = [self.masses[0].min(body.mass), self.masses[1].max(body.mass)];
        self.velocities = [self.velocities[0].min(state.velocity), self.velocities[1].max(state.velocity)];
        self.scale = self.scale.min(body.scale);
        let spin = state.spin.length_squared();
        let gyration = if is_isotropic(body.moments) { 0.0 } else { spin };
        self.squares = self.squares.max(DVec3::new(body.acceleration.length_squared(), spin, gyration));
    }

    /// Each end that is dynamic is given by its body, and by the joint's place in that.
    pub fn add_joint<'a>(&mut self, state: &JointState, ends: impl Iterator<Item = (&'a Body, DVec3)>) {
        let (joint, mut inverse_mass, mut count) = (&state.joint, 0.0, 0);
        for (body, arm) in ends {
            let across = (DVec3::splat(arm.length_squared()) - arm * arm) / body.moments;
            let turning = across.max_element() / arm.length().max(f64::MIN_POSITIVE);
            self.whipping = self.whipping.max(state.load[0].length() * turning);
            (inverse_mass, count) = (inverse_mass + body.mass.recip(), count + 1);
        }
        self.joints += 1;
        let is_limited = matches!(joint.kind, JointKind::Hinge(Some(_)) | JointKind::Ball { cone: Some(_), .. });
        self.limbs += usize::from(is_limited && count == 2 && joint.motor.is_none() && !joint.is_breakable());
        self.is_machine |= joint.motor.is_some() || !matches!(joint.kind, JointKind::Hinge(_) | JointKind::Ball { .. });
        if let JointKind::Spring { stiffness, damping, .. } = joint.kind {
            // An overdamped spring has no oscillation to follow.
            self.ringing =
                self.ringing.max(stiffness * inverse_mass - damping * damping * inverse_mass * inverse_mass / 4.0);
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

    /// `is_held` says whether something that is immovable holds it, and `is_tall` whether its bodies stand in a column
    /// that is too high for iteration.
    pub fn plan(&self, seconds: f64, is_held: bool, is_tall: bool) -> SubstepPlan {
        let ContactDemands { is_near, is_loaded, has_restitution, has_new_load, .. } = self.needs;
        let [acceleration, spin, gyration] = self.squares.to_array().map(f64::sqrt);
        let to_fall = |share: f64| seconds * (acceleration / (2.0 * share * self.scale)).sqrt();
        let ratio = self.masses[1] / self.masses[0];
        let whips = seconds * self.whipping.sqrt() / PASS_PHASE;
        let is_ragdoll = self.limbs == self.joints && self.limbs >= MIN_LIMBS;
        let is_sparse = self.links <= self.bodies + self.bodies / 4 || self.bodies <= MAX_DENSE;
        let is_easy_ragdoll = !has_restitution && ratio <= 2.0 * MAX_EASY_RATIO && (whips <= MAX_WHIPS || !is_sparse);
        let is_overloaded = !is_loaded || self.strain * self.scale > MAX_EASY_LOAD * acceleration;
        let is_affordable =
            is_sparse && ratio > MAX_HARD_RATIO || self.bodies <= MAX_CRUSHED && self.links <= 4 * self.bodies;
        let is_crushing = self.is_uneven() && (self.bodies <= 2 * SMALL || is_overloaded && is_affordable);
        let method = match self.joints {
            0 if is_tall || is_crushing => SolverKind::Direct,
            0 => SolverKind::Iterative,
            _ if is_ragdoll && is_near && is_easy_ragdoll => SolverKind::Iterative,
            _ if self.links <= MAX_DENSE || self.bodies <= MAX_DENSE => SolverKind::Direct,
            _ => SolverKind::Mixed,
        };
        let is_rough = method == SolverKind::Mixed || is_ragdoll;

        let turning = match method {
            SolverKind::Iterative if self.joints > 0 => whips.max(spin * seconds / PASS_SPIN),
            SolverKind::Iterative => gyration * seconds / PASS_SPIN,
            _ => 0.0,
        };
        let wobbling = if self.bodies <= SMALL { (self.needs.wobble / WOBBLES[1]).min(WOBBLES[0]) } else { 0.0 };
        let turning = turning.max(wobbling);
        let passes = if is_near { self.needs.passes.max(to_fall(PASS_FALL)).max(turning) } else { 1.0 };
        let passes = if is_ragdoll { (passes / 2.0).max(to_fall(PASS_FALL).min(passes)) } else { passes };
        let passes = (passes.ceil() as usize).min(PASS_BUDGET / self.bodies).clamp(1, MAX_PASSES as usize) as u32;
        // Gravity does nothing to the joints of an island that is falling freely.
        let is_falling = !is_near && !is_held && !self.is_machine;
        let needs_few = is_falling || (is_ragdoll && method == SolverKind::Direct);
        let mut wanted = if needs_few { 1.0 } else { (seconds / MAX_SUBSTEP).max(to_fall(SUBSTEP_FALL)) };
        let is_soft = method != SolverKind::Direct && self.is_uneven() && !is_ragdoll;
        if method != SolverKind::Direct && !is_ragdoll {
            // A contact's spring must bear its load, and keep a wall from buckling. It stiffens with the substeps.
            let thickness = self.thickness / self.bodies as f64;
            let courses = (self.heights[1] - self.heights[0]) / (thickness * acceleration).max(f64::MIN_POSITIVE) + 1.0;
            let load = (acceleration * courses / 2.0).max(self.strain * self.scale);
            let buckling = BUCKLING * load * courses * courses / thickness;
            let cycle = CYCLES[0] * if is_soft { SOFTENING } else { 1.0 };
            let stiff = seconds * buckling.max(self.strain / MAX_SAG).sqrt() * cycle / TAU;
            wanted = wanted.max(stiff.min((SUBSTEP_BUDGET / self.bodies) as f64));
        }
        if self.joints > 0 && method != SolverKind::Iterative {
            let whipping = match is_falling {
                _ if is_rough => 0.0,
                true => self.whipping.sqrt() / SUBSTEP_PHASE,
                false => (self.whipping.sqrt() / WHIPS[1]).min(WHIPS[0] / seconds),
            };
            let turning = spin / SUBSTEP_TURN[usize::from(is_rough)];
            wanted = wanted.max(seconds * turning.max(whipping).max(self.ringing.sqrt() / SUBSTEP_PHASE));
        }
        let speed = self.needs.speed.max(self.velocities[0].distance(self.velocities[1]));
        SubstepPlan {
            method,
            passes,
            substeps: (wanted.ceil() as u32).clamp(1, MAX_SUBSTEPS).div_ceil(passes),
            iterations: if (has_new_load || !is_loaded) && self.bodies <= SMALL && method == SolverKind::Iterative {
                8
            } else {
                1
            },
            is_precise: method != SolverKind::Iterative || self.bodies <= 2 || speed > MAX_SINGLE_RANGE * self.scale,
            is_rough,
            is_soft,
            is_swinging: method == SolverKind::Direct && !is_near && !is_rough && self.bodies <= 3 * SMALL,
            has_restitution,
        }
    }
}
