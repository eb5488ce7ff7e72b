//! Loads: forces that the caller works out afresh for each step, such as drag, lift, thrust and suspension.
//!
//! They may be far too stiff to integrate explicitly. So each comes with the inertia that a linearly implicit step
//! would add to its body, which changes no steady state. A free body takes that inertia as the matrix that it is. One
//! with contacts or joints takes a diagonal bound on it, which the constraints then see as its mass.

use std::iter::Sum;
use std::ops::AddAssign;

use glam::{DMat3, DVec3};
use parry3d_f64::math::Pose;

use super::PhysicsScene;
use crate::body::{AppliedLoad, GROUND};
use crate::inertia::tensor;
use crate::{JointKind, Motion, PartId};

/// The added mass, over a body's own, from which its velocity changes too unevenly in a step to take the mean.
const UNEVEN: f64 = 0.02;

/// What acts on one part in one step.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// The part that it acts on.
    pub part: PartId,
    /// Whether it acts on all the parts of that body by their masses, so that no weld bears it.
    pub is_shared: bool,
    /// In newtons.
    pub force: DVec3,
    /// In newton-metres, about the point `about`.
    pub torque: DVec3,
    /// The centre of mass of the part's body, at the start of the step.
    pub about: DVec3,
    /// Inertia that is added to the body's in this step.
    pub added: Inertia,
    /// Inertia that the body must have at least, for this load to be stable.
    pub least: Inertia,
    /// Kilograms that the body has lost since it was given its mass.
    pub spent: f64,
    /// The fraction of the step that passes before a drag sets in.
    pub delay: f64,
    /// Whether it holds the body up, so that the body may sleep on it.
    pub is_support: bool,
    /// Whether the body must not sleep.
    pub keeps_awake: bool,
    /// The part that is given the opposite by a load of its own. It is spared what the added inertia takes up.
    pub reacts_on: Option<PartId>,
}

/// Resistance to a change of velocity and of angular velocity, along the scene's axes.
#[derive(Clone, Copy, Debug)]
pub struct Inertia {
    /// In kilograms.
    pub linear: DMat3,
    /// In kg·m².
    pub angular: DMat3,
    /// The momentum for each unit of angular velocity, in kg·m. Only a [least](Load::least) inertia may have any.
    pub coupling: DMat3,
}

/// A rigid body at the start of a step.
#[derive(Clone, Copy, Debug)]
pub struct BodySnapshot {
    /// Tells it from the scene's other bodies in this step.
    pub number: u32,
    /// Of its centre of mass and its principal axes.
    pub motion: Motion,
    /// In kilograms.
    pub mass: f64,
    /// The principal moments, in kg·m².
    pub moments: DVec3,
    /// What it would gain each second with no loads, contacts or joints.
    pub acceleration: DVec3,
    /// Whether forces move it.
    pub is_dynamic: bool,
    /// Whether it is the body of all fixed parts.
    pub is_fixed: bool,
}

/// The true mass and moments of the bodies that have others in this step.
pub(super) type TrueInertias = Vec<(u32, f64, DVec3)>;

impl Inertia {
    /// None at all.
    pub const ZERO: Self = Self { linear: DMat3::ZERO, angular: DMat3::ZERO, coupling: DMat3::ZERO };
}

impl AddAssign for Inertia {
    fn add_assign(&mut self, other: Self) {
        (self.linear, self.angular) = (self.linear + other.linear, self.angular + other.angular);
        self.coupling += other.coupling;
    }
}

impl Sum for Inertia {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut sum = Self::ZERO;
        all.for_each(|inertia| sum += inertia);
        sum
    }
}

/// A diagonal matrix that is at least as great as a symmetric one.
fn diagonal_bound(matrix: DMat3) -> DVec3 {
    matrix.abs() * DVec3::ONE
}

/// The part of a `least` inertia that a body lacks, if it is `ratio` times what the body has.
fn lacking(least: DMat3, ratio: f64) -> DMat3 {
    if ratio > 1.0 { least * (1.0 - ratio.recip()) } else { DMat3::ZERO }
}

/// Solves a symmetric, positive definite system, whose rows may differ in size by any factor.
fn solve(matrix: DMat3, right: DVec3) -> DVec3 {
    let scale = DMat3::from_diagonal(matrix.diagonal().map(|it| it.sqrt().recip()));
    scale * ((scale * matrix * scale + DMat3::IDENTITY * 1e-14).inverse() * (scale * right))
}

/// The acceleration and the angular acceleration that a force and a torque give to a coupled `inertia`.
fn solve_coupled(Inertia { linear, angular, coupling }: Inertia, [force, torque]: [DVec3; 2]) -> [DVec3; 2] {
    let row = |index: usize| {
        let (left, right, load) = match index.checked_sub(3) {
            None => (linear.row(index), coupling.row(index), force[index]),
            Some(index) => (coupling.col(index), angular.row(index), torque[index]),
        };
        let mut row = [left.x, left.y, left.z, right.x, right.y, right.z, load];
        // This keeps it positive definite against rounding.
        row[index] *= 1.0 + 1e-12;
        row
    };
    // Elimination stays accurate where the matrix is nearly singular, as an inverse by cofactors doesn't.
    let mut rows: [[f64; 7]; 6] = std::array::from_fn(row);
    for index in 0..6 {
        let pivot = rows[index].map(|it| it / rows[index][index]);
        for row in &mut rows {
            *row = std::array::from_fn(|column| row[column] - row[index] * pivot[column]);
        }
        rows[index] = pivot;
    }
    [0, 3].map(|first| DVec3::new(rows[first][6], rows[first + 1][6], rows[first + 2][6]))
}

/// The fraction of its change of velocity that a body takes at once, so that with the rest spread evenly it goes as far
/// as quadratic drag lets it. That drag adds `ratio` times its mass, after a `delay`.
fn early_fraction(ratio: f64, delay: f64) -> f64 {
    2.0 * (1.0 - delay) * (1.0 - libm::log1p(ratio) / ratio) * (1.0 + ratio) / ratio - 1.0
}

impl PhysicsScene {
    /// The tag of one part of each body that the next step will simulate. Call it before giving any loads.
    pub fn awake_tags(&mut self) -> impl Iterator<Item = u64> {
        self.rebuild_bodies();
        self.has_loads = true;
        let awake = self.bodies.iter().filter(|&(number, _)| self.states[number as usize].awake);
        awake.map(|(_, body)| self.parts[body.parts[0]].state.tag)
    }

    /// The body that a part belongs to.
    pub fn body_of(&self, PartId(part): PartId) -> BodySnapshot {
        let number = self.parts[part].body;
        let (body, state) = (&self.bodies[number], &self.states[number as usize]);
        BodySnapshot {
            number,
            motion: Motion { pose: state.pose(), velocity: state.velocity, spin: state.spin },
            mass: body.mass,
            moments: body.moments,
            acceleration: body.acceleration,
            is_dynamic: state.is_dynamic,
            is_fixed: number == GROUND,
        }
    }

    /// The pose of a part from its body's centre of mass, in that body's principal axes.
    pub fn place_in_body(&self, PartId(part): PartId) -> Pose {
        self.parts[part].local
    }

    /// Takes the last step's loads off the bodies that are awake. A sleeper keeps those that hold it up, for the step
    /// in which it is struck.
    pub(super) fn clear_loads(&mut self) {
        for (body, state) in self.bodies.slots.iter_mut().zip(&self.states).filter(|(_, state)| state.awake) {
            let Some(body) = body else { continue };
            if std::mem::take(&mut body.load) != AppliedLoad::default() || body.has_new_forces {
                Self::sum_forces(body, state, &self.parts, self.gravity);
            }
        }
    }

    /// Puts loads on their bodies for one step, and sorts them by body. A step that is repeated isn't `first`.
    pub(super) fn apply_loads(&mut self, loads: &mut [Load], seconds: f64, first: bool) -> TrueInertias {
        loads.sort_by_key(|load| self.parts[load.part.0].body);
        let mut true_inertias = Vec::new();
        for loads in Vec::from_iter(loads.chunk_by(|a, b| self.parts[a.part.0].body == self.parts[b.part.0].body)) {
            let number = self.parts[loads[0].part.0].body;
            self.wake(number);
            true_inertias.extend(self.load_body(number, loads, seconds, first));
        }
        true_inertias
    }

    pub(super) fn restore_inertias(&mut self, true_inertias: TrueInertias) {
        for (number, mass, moments) in true_inertias {
            (self.bodies[number].mass, self.bodies[number].moments) = (mass, moments);
        }
    }

    /// Returns the body's true inertia, if it has been given another.
    fn load_body(&mut self, number: u32, loads: &[Load], seconds: f64, first: bool) -> Option<(u32, f64, DVec3)> {
        let is_free = self.is_free(number);
        let (body, state) = (&mut self.bodies[number], &mut self.states[number as usize]);
        let mass = body.mass - loads.iter().map(|load| load.spent).sum::<f64>();
        body.load = AppliedLoad {
            acceleration: loads.iter().map(|load| load.force).sum::<DVec3>() / mass,
            torque: loads.iter().map(|load| load.torque + (load.about - state.position).cross(load.force)).sum(),
            is_support: loads.iter().any(|load| load.is_support),
            keeps_awake: loads.iter().any(|load| load.keeps_awake),
        };
        Self::sum_forces(body, state, &self.parts, self.gravity);
        body.has_new_forces = false;
        if !state.is_dynamic {
            return None;
        }

        let axes = DMat3::from_quat(state.rotation);
        let bounds = |it: Inertia| (diagonal_bound(it.linear), diagonal_bound(axes.transpose() * it.angular * axes));
        let (drag, least) = (loads.iter().map(|it| it.added).sum::<Inertia>(), loads.iter().map(|it| it.least).sum());
        let (least_mass, least_moments) = bounds(least);
        let mut ratios = [least_mass.max_element() / mass, (least_moments / body.moments).max_element()];
        let is_coupled = least.coupling != DMat3::ZERO;
        if is_coupled {
            ratios = [ratios[0].max(ratios[1]).max((ratios[0] + ratios[1]) / 1.5); 2];
        }
        // Twice the blocks on its diagonal are a bound on a coupled inertia.
        let factor = if is_coupled && !is_free { 2.0 } else { 1.0 };
        let added = Inertia {
            linear: drag.linear + lacking(least.linear, ratios[0]) * factor,
            angular: drag.angular + lacking(least.angular, ratios[1]) * factor,
            coupling: lacking(least.coupling, ratios[0]),
        };
        if !is_free {
            let (own, (added_mass, added_moments)) = ((number, body.mass, body.moments), bounds(added));
            (body.mass, body.moments) = (mass + added_mass.max_element(), body.moments + added_moments);
            body.acceleration *= mass / body.mass;
            return Some(own);
        }

        let (own, explicit) = (|| tensor(state.rotation, body.moments), [body.acceleration, body.torque]);
        if added.coupling != DMat3::ZERO {
            let (own, linear) = (own(), DMat3::IDENTITY * mass + added.linear);
            let whole = Inertia { linear, angular: own + added.angular, ..added };
            let [acceleration, turning] = solve_coupled(whole, [body.acceleration * mass, body.torque]);
            (body.acceleration, body.torque) = (acceleration, own * turning);
        } else {
            if added.linear != DMat3::ZERO {
                body.acceleration = solve(DMat3::IDENTITY + added.linear / mass, body.acceleration);
            }
            if added.angular != DMat3::ZERO {
                let own = own();
                body.torque = own * solve(own + added.angular, body.torque);
            }
        }
        let taken_up = [(explicit[0] - body.acceleration) * mass, explicit[1] - body.torque].map(|it| it * seconds);
        let along = body.acceleration.normalize_or_zero();
        let ratio = along.dot(drag.linear * along) / mass;
        if ratio > UNEVEN {
            let early = early_fraction(ratio, loads.iter().map(|load| load.delay).fold(0.0, f64::max));
            state.velocity += body.acceleration * if first { early * seconds } else { 0.0 };
            body.acceleration *= 1.0 - early;
        }
        let centre = state.position;
        if let Some(part) = loads.iter().find_map(|load| load.reacts_on).filter(|_| first) {
            self.give_impulse(part, taken_up, centre);
        }
        None
    }

    /// Gives a part's body an impulse at a point, and an angular impulse.
    fn give_impulse(&mut self, PartId(part): PartId, [impulse, angular]: [DVec3; 2], point: DVec3) {
        let number = self.parts[part].body;
        let (body, state) = (&self.bodies[number], &mut self.states[number as usize]);
        if state.is_dynamic {
            let about_centre = state.rotation.inverse() * (angular + (point - state.position).cross(impulse));
            state.velocity += impulse / body.mass;
            state.spin += state.rotation * (about_centre / body.moments);
        }
    }

    /// Whether a body was near nothing in the last step, and has no joints but welds.
    fn is_free(&self, number: u32) -> bool {
        let body = &self.bodies[number];
        let leans = |&owner: &u32| {
            self.bodies[owner].contacts.pairs.iter().any(|pair| pair.other_body == number && pair.is_near)
        };
        let mut joints = body.parts.iter().flat_map(|&part| &self.parts[part].joints);
        !body.contacts.pairs.iter().any(|pair| pair.is_near)
            && !body.owners.iter().any(leans)
            && (self.joints.len() == self.welds || joints.all(|&it| self.joints[it].joint.kind == JointKind::Weld))
    }

    /// Those of some sorted loads that act on a body.
    pub(super) fn loads_on<'a>(&self, loads: &'a [Load], number: u32) -> &'a [Load] {
        let end = |number: u32| loads.partition_point(|load| self.parts[load.part.0].body < number);
        &loads[end(number)..end(number + 1)]
    }
}
