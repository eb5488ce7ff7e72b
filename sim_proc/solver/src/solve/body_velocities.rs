//! The velocities of a batch's bodies during one collision pass, in the form that the lanes read.
//!
//! Velocities count from their island's common velocity, and masses from a power of two near its greatest, so neither
//! speed nor size costs precision. An angular velocity is kept in the body's principal axes, times the root of each
//! moment. Its inertia is then the identity, so one vector serves a constraint both to measure an angular velocity and
//! to change it.

use glam::{DQuat, DVec3};

use super::{Batch, BatchBody, SolverKind};
use crate::inertia::{is_isotropic, turn_freely};
use crate::simd::{BodyRecord, Scalar};

/// A linear and an angular quantity.
pub(super) type Twist = [DVec3; 2];

/// What converts one body's records.
#[derive(Clone, Copy, Default)]
pub(super) struct BodyUnits {
    /// Of its principal axes, at the start of the pass.
    pub rotation: DQuat,
    roots: DVec3,
    inverse_roots: DVec3,
    /// In kilograms.
    pub mass: f64,
    pub velocity: DVec3,
}

/// Each list has a record of zeros, and then one for each member.
pub(super) struct BodyVelocities<S> {
    pub velocities: Vec<BodyRecord<S>>,
    /// What the velocities would be without this substep's iterated contacts.
    bases: Vec<BodyRecord<S>>,
    /// How far each has moved and turned in the pass.
    pub travels: Vec<BodyRecord<S>>,
    /// What a substep's forces add to a velocity, and the fraction of it that damping takes.
    gains: Vec<[BodyRecord<S>; 2]>,
    /// The rotation, the inverse roots of the moments, and the inverse mass.
    pub frames: Vec<BodyRecord<S>>,
    pub units: Vec<BodyUnits>,
    pub substep: f64,
}

#[inline(always)]
fn each<S>(number: impl Fn(usize) -> S) -> BodyRecord<S> {
    BodyRecord([number(0), number(1), number(2), number(3), number(4), number(5), number(6), number(7)])
}

#[inline(always)]
fn record<S: Scalar>([linear, angular]: Twist) -> BodyRecord<S> {
    let numbers = [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z, 0.0, 0.0];
    each(|index| S::of(numbers[index]))
}

#[inline(always)]
fn twist<S: Scalar>(record: &BodyRecord<S>) -> Twist {
    let [a, b, c, d, e, f, ..] = record.0.map(Into::into);
    [DVec3::new(a, b, c), DVec3::new(d, e, f)]
}

fn add<S: Scalar>(to: &mut BodyRecord<S>, change: &BodyRecord<S>) {
    to.0.iter_mut().zip(change.0).for_each(|(number, change)| *number = *number + change);
}

impl BodyUnits {
    #[inline(always)]
    fn to_record<S: Scalar>(self, [linear, angular]: Twist) -> BodyRecord<S> {
        record([linear, self.rotation.inverse() * angular * self.roots])
    }

    #[inline(always)]
    fn to_twist<S: Scalar>(self, record: &BodyRecord<S>) -> Twist {
        let [linear, angular] = twist(record);
        [linear, self.rotation * (angular * self.inverse_roots)]
    }
}

impl<S: Scalar> BodyVelocities<S> {
    pub fn new(batch: &Batch<'_, '_>, substep: f64) -> Self {
        let list = || {
            let mut list = Vec::with_capacity(batch.members.len() + 1);
            list.push(BodyRecord::default());
            list
        };
        let (mut velocities, mut gains, mut frames) = (list(), Vec::with_capacity(batch.members.len() + 1), list());
        gains.push([BodyRecord::default(); 2]);
        let mut units = Vec::with_capacity(batch.members.len() + 1);
        units.push(BodyUnits::default());
        for members in batch.islands.iter().map(|island| &batch.members[island.members.clone()]) {
            let greatest = members.iter().map(|member| member.body.mass).fold(0.0, f64::max);
            let mass = f64::from_bits(greatest.to_bits() & 0x7FF << 52);
            let (velocity, per_mass) = (members[0].state.velocity, mass.recip());
            for BatchBody { body, state, .. } in members {
                let roots = (body.moments * per_mass).map(f64::sqrt);
                let own = BodyUnits { rotation: state.rotation, roots, inverse_roots: roots.recip(), mass, velocity };
                velocities.push(own.to_record([state.velocity - velocity, state.spin]));
                let kept = body.kept(substep);
                let lasting = if kept[0] < 1.0 - 1e-9 { (1.0 - kept[0]) / body.damping[0] } else { substep };
                let torque = match body.torque {
                    DVec3::ZERO => DVec3::ZERO,
                    torque => state.rotation.inverse() * torque * own.inverse_roots * (substep * per_mass),
                };
                let gain = [body.acceleration * lasting + velocity * (kept[0] - 1.0), torque];
                gains.push([record(gain), record([DVec3::splat(1.0 - kept[0]), DVec3::splat(1.0 - kept[1])])]);
                let ([x, y, z, w], ease) = (state.rotation.to_array(), own.inverse_roots);
                frames.push(BodyRecord([x, y, z, w, ease.x, ease.y, ease.z, mass / body.mass].map(S::of)));
                units.push(own);
            }
        }
        let travels = vec![BodyRecord::default(); velocities.len()];
        Self { bases: velocities.clone(), velocities, travels, gains, frames, units, substep }
    }

    /// Has the first substep start from these changes of velocity, which the contacts' last forces would make.
    pub fn warm_start(&mut self, changes: &[BodyRecord<S>]) {
        for (base, change) in self.bases.iter_mut().zip(changes) {
            base.0.iter_mut().zip(change.0).for_each(|(number, change)| *number = *number - change);
        }
    }

    /// Applies a fraction of a substep's forces. A kick that `starts` a substep also repeats the last one's contact
    /// impulses, which is the warm start at the cost of a sum for each body.
    #[inline(always)]
    pub fn kick(&mut self, share: f64, starts: bool) {
        let share = S::of(share);
        for ((velocity, base), [gain, loss]) in self.velocities.iter_mut().zip(&mut self.bases).zip(&self.gains) {
            let after = each(|index| velocity.0[index] + (gain.0[index] - velocity.0[index] * loss.0[index]) * share);
            let contacts = each(|index| velocity.0[index] - base.0[index]);
            (*base, *velocity) = match starts {
                true => (after, each(|index| after.0[index] + contacts.0[index])),
                false => (each(|index| after.0[index] - contacts.0[index]), after),
            };
        }
    }

    /// Moves the bodies for a substep. One that nothing has touched follows its parabola exactly.
    #[inline(always)]
    pub fn drift(&mut self) {
        let (substep, half) = (S::of(self.substep), S::of(0.5));
        for (((travel, velocity), base), [gain, _]) in
            self.travels.iter_mut().zip(&self.velocities).zip(&self.bases).zip(&self.gains)
        {
            let lag = if velocity.0[..3] == base.0[..3] { half } else { S::default() };
            *travel = each(|index| travel.0[index] + (velocity.0[index] - gain.0[index] * lag) * substep);
        }
    }

    /// From its island's common velocity.
    pub fn velocity(&self, body: u32) -> Twist {
        self.units[body as usize].to_twist(&self.velocities[body as usize])
    }

    /// From where its island's common velocity would have taken it.
    pub fn travel(&self, body: u32) -> Twist {
        self.units[body as usize].to_twist(&self.travels[body as usize])
    }

    /// What a whole kick adds to its velocity, unless contacts bear it.
    pub fn free_gain(&self, body: u32) -> DVec3 {
        let body = body as usize;
        if self.velocities[body].0[..3] == self.bases[body].0[..3] {
            twist(&self.gains[body][0])[0]
        } else {
            DVec3::ZERO
        }
    }

    /// Changes a velocity by something other than the iterated contacts.
    pub fn add_velocity(&mut self, body: u32, change: Twist) {
        let change = self.units[body as usize].to_record(change);
        add(&mut self.velocities[body as usize], &change);
        add(&mut self.bases[body as usize], &change);
    }

    pub fn add_travel(&mut self, body: u32, change: Twist) {
        add(&mut self.travels[body as usize], &self.units[body as usize].to_record(change));
    }

    /// The change of velocity that an impulse and an angular impulse give a body that no joint holds.
    pub fn response(&self, body: u32, [impulse, angular]: Twist) -> Twist {
        let BodyUnits { rotation, inverse_roots, mass, .. } = self.units[body as usize];
        let ease: f64 = self.frames[body as usize].0[7].into();
        [impulse * (ease / mass), rotation * (rotation.inverse() * angular * inverse_roots * inverse_roots) / mass]
    }

    /// Gives a member the state that it ends a pass of `seconds` with. A direct solver has turned it already.
    pub fn finish(
        &self,
        place: usize,
        BatchBody { body, state, .. }: &mut BatchBody<'_>,
        method: SolverKind,
        seconds: f64,
    ) {
        let (number, common) = (place as u32 + 1, self.units[place + 1].velocity);
        let ([velocity, mut spin], [shift, turn]) = (self.velocity(number), self.travel(number));
        if method == SolverKind::Iterative {
            let (before, mean) = (state.rotation, turn * seconds.recip());
            let (rotation, precessed) = turn_freely(before, mean, body.moments, seconds);
            if !is_isotropic(body.moments) {
                // Precession does no work.
                let energy = |rotation: DQuat, spin: DVec3| {
                    let own = rotation.inverse() * spin;
                    own.dot(own * body.moments)
                };
                let turned = spin + (precessed - mean);
                let share = energy(before, spin) / energy(rotation, turned);
                spin = if share.is_finite() { turned * share.sqrt() } else { spin };
            }
            state.rotation = rotation;
        }
        (state.velocity, state.spin, state.jumped) = (velocity + common, spin, false);
        (state.shift, state.turn) = (shift + common * seconds, turn.length());
        state.position += state.shift;
    }
}
