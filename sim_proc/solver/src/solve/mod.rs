//! The constraint solver, which takes islands of bodies through one step.
//!
//! A step is one or more collision passes, and a pass is several substeps. Each substep applies the forces, resolves
//! bounces, solves the constraints with a bias that undoes overlap, moves the bodies, and solves again without the
//! bias.

mod body_velocities;
mod contact_constraint;
mod direct;
mod iterative_contacts;
mod joint_jacobians;
mod ragdoll_joints;
mod restitution;
mod substep_plan;

use std::borrow::Cow;
use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

pub(crate) use direct::{Cholesky, Six, dot};
pub(crate) use substep_plan::{IslandStats, SolverKind, SubstepPlan};

use crate::body::{Body, BodyMotion};
use crate::collide::CollisionPass;
use crate::joint::JointState;
use crate::part::Part;
use crate::simd::{self, SimdFloat, SimdTask};
use crate::slab::Slab;
use body_velocities::BodyVelocities;
use direct::DirectSolver;
use iterative_contacts::{ContactList, IterativeContacts};
use ragdoll_joints::RagdollJoints;

/// The fewest bodies that are worth handing to another thread.
pub(crate) const MIN_CHUNK: usize = 192;

/// The fraction of its depth by which a pass lifts a body that is buried in terrain.
const UNBURY_RATE: f64 = 0.2;

/// The most substeps that a repeated step may have.
const MAX_REPEATED_SUBSTEPS: u32 = 256;

/// A body that is being stepped.
pub(crate) struct BatchBody<'a> {
    pub body: &'a mut Body,
    pub state: BodyMotion,
}

/// The bodies and the joints of one island, as places in those of its batch.
#[derive(Clone, Debug)]
pub(crate) struct Island {
    pub members: Range<usize>,
    pub joints: Range<usize>,
}

/// The data that all batches share, read-only.
#[derive(Clone, Copy)]
pub(crate) struct StepContext<'a> {
    pub parts: &'a Slab<Part>,
    /// At the start of the step.
    pub states: &'a [BodyMotion],
    /// Each body's place among the members of all batches.
    pub places: &'a [u32],
    pub seconds: f64,
}

/// Islands that have the same plan, and are solved side by side in the lanes. None affects another.
pub(crate) struct Batch<'a, 'b> {
    pub plan: SubstepPlan,
    pub islands: Vec<Island>,
    pub members: &'b mut [BatchBody<'a>],
    pub joints: &'b mut [&'a mut JointState],
    /// The place of its first member.
    pub first: usize,
    pub context: StepContext<'b>,
}

impl Batch<'_, '_> {
    pub fn solve(&mut self) {
        simd::dispatch(self.plan.is_precise, self);
    }

    /// Where in `members` a body is, if it is in `island`.
    fn member_of(&self, island: &Island, body: u32) -> Option<usize> {
        let place = (self.context.places[body as usize] as usize).wrapping_sub(self.first);
        island.members.contains(&place).then_some(place)
    }

    /// A body that is immovable, `time` into the step.
    fn immovable_state(&self, body: u32, time: f64) -> Option<BodyMotion> {
        let state = &self.context.states[body as usize];
        (!state.is_dynamic).then(|| if time == 0.0 || state.is_still() { *state } else { state.extrapolated(time) })
    }

    /// Makes the manifolds again, for a pass that starts `time` into the step.
    fn collide(&mut self, time: f64, seconds: f64) {
        for island in &self.islands {
            for place in island.members.clone() {
                let mut contacts = std::mem::take(&mut self.members[place].body.contacts);
                let BatchBody { body, state, .. } = &self.members[place];
                let pass = CollisionPass { parts: self.context.parts, state, acceleration: body.acceleration, seconds };
                contacts.update(&pass, |other| match self.member_of(island, other) {
                    Some(place) => Some(Cow::Borrowed(&self.members[place].state)),
                    None => self.immovable_state(other, time).map(Cow::Owned),
                });
                self.members[place].body.contacts = contacts;
            }
        }
    }

    /// A light body in a chain can start to oscillate fast within one step. That step is then repeated with more
    /// substeps.
    fn solve_with_retries<W: SimdFloat>(&mut self) {
        let members: Vec<_> = self.members.iter().map(|member| (member.state, member.body.least_inertia)).collect();
        let joints: Vec<_> = self.joints.iter().map(|joint| (**joint).clone()).collect();
        while self.pass::<W>(0.0, self.context.seconds) && self.plan.substeps * 4 <= MAX_REPEATED_SUBSTEPS {
            self.plan.substeps *= 4;
            self.members
                .iter_mut()
                .zip(&members)
                .for_each(|(member, &it)| (member.state, member.body.least_inertia) = it);
            self.joints.iter_mut().zip(&joints).for_each(|(joint, before)| **joint = before.clone());
        }
    }

    /// Says whether its substeps were too long for a direct solver to keep the energy.
    fn pass<W: SimdFloat>(&mut self, time: f64, seconds: f64) -> bool {
        let plan = self.plan;
        // Holding half of a substep's forces back until the end makes the energy second-order accurate.
        let (substep, is_leapfrog) = (seconds / f64::from(plan.substeps), plan.method == SolverKind::Direct);
        let mut bodies = BodyVelocities::<W::Scalar>::new(self, substep);
        let mut list = ContactList::new(self, time == 0.0);
        let mut systems = Vec::new();
        if plan.method != SolverKind::Iterative {
            systems.extend(self.islands.iter().map(|island| DirectSolver::new(self, island, &mut list, &bodies, time)));
        }
        let has_ragdolls = plan.method == SolverKind::Iterative && !self.joints.is_empty();
        let mut ragdolls = has_ragdolls.then(|| RagdollJoints::<W>::new(self, &mut bodies));
        let mut contacts = IterativeContacts::<W>::new(self, &mut list, &mut bodies, seconds);

        for count in 0..plan.substeps {
            let (elapsed, is_last) = (f64::from(count) * substep, count + 1 == plan.substeps);
            let kick = if is_leapfrog && count == 0 { 0.5 } else { 1.0 };
            systems.iter_mut().for_each(|system| system.begin(&bodies));
            W::enabled(
                #[inline(always)]
                || bodies.kick(kick, true),
            );
            let has_bounced =
                plan.has_restitution && restitution::resolve(self, &list, &mut bodies, &mut systems, elapsed, kick);
            if has_bounced {
                contacts.measure(&bodies, elapsed);
            }
            systems.iter_mut().for_each(|system| system.preview(&mut bodies, kick));
            ragdolls.iter_mut().for_each(|ragdolls| ragdolls.solve(&mut bodies));
            (0..plan.iterations).for_each(|_| contacts.solve(&mut bodies));
            if plan.method == SolverKind::Iterative {
                W::enabled(
                    #[inline(always)]
                    || bodies.drift(),
                );
            }
            systems.iter_mut().for_each(|system| system.advance::<W>(&mut bodies, elapsed, kick));

            let last_kick = if is_leapfrog && is_last { 0.5 } else { 0.0 };
            if last_kick > 0.0 {
                systems.iter_mut().for_each(|system| system.begin(&bodies));
                bodies.kick(last_kick, false);
            }
            ragdolls.iter_mut().for_each(|ragdolls| ragdolls.relax(&mut bodies));
            (1..=plan.iterations)
                .for_each(|round| contacts.relax(&mut bodies, elapsed + substep, round == plan.iterations));
            for system in systems.iter_mut().filter(|system| is_last || system.has_pushed) {
                system.relax::<W>(&mut bodies, elapsed + substep, last_kick);
            }
        }

        ragdolls.iter().for_each(|ragdolls| ragdolls.store(self, &bodies));
        systems.iter().for_each(|system| system.store(self, &bodies, seconds));
        let finish = |(share, members): (usize, &mut [BatchBody<'_>])| {
            for (index, place) in (0..members.len()).zip(share * MIN_CHUNK..) {
                members.get(index + 2).into_iter().for_each(|member| member.body.contacts.prefetch());
                let member = &mut members[index];
                contacts.store(place, member, &list, bodies.units[place + 1].mass);
                bodies.finish(place, member, plan.method, seconds);
                member.body.contacts.note_impulses(member.state.position);
                if let Some(lift) = member.body.contacts.terrain_exit().map(|way| way * UNBURY_RATE) {
                    let state = &mut member.state;
                    (state.position, state.shift, state.jumped) = (state.position + lift, state.shift + lift, true);
                }
            }
        };
        self.members.par_chunks_mut(MIN_CHUNK).enumerate().for_each(finish);
        contacts.recycle();
        systems.iter().any(|system| system.is_coarse)
    }
}

impl SimdTask for &mut Batch<'_, '_> {
    fn run<W: SimdFloat>(self) {
        for joint in self.joints.iter_mut() {
            joint.impulse = [DVec3::ZERO; 2];
        }
        if self.plan.is_swinging {
            return self.solve_with_retries::<W>();
        } else if self.plan.passes == 1 {
            self.pass::<W>(0.0, self.context.seconds);
            return;
        }
        let seconds = self.context.seconds / f64::from(self.plan.passes);
        let mut moved = vec![(DVec3::ZERO, 0.0); self.members.len()];
        for count in 0..self.plan.passes {
            self.collide(f64::from(count) * seconds, seconds);
            self.pass::<W>(f64::from(count) * seconds, seconds);
            for ((shift, turn), member) in moved.iter_mut().zip(self.members.iter()) {
                (*shift, *turn) = (*shift + member.state.shift, *turn + member.state.turn);
            }
        }
        for ((shift, turn), member) in moved.into_iter().zip(self.members.iter_mut()) {
            (member.state.shift, member.state.turn) = (shift, turn);
        }
    }
}
