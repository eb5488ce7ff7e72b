//! Takes islands of bodies through one step.
//!
//! A step is one or more collision passes, and a pass is several substeps. Each substep applies the forces, resolves
//! bounces, solves the constraints with a bias that undoes overlap, moves the bodies, and solves again without the bias.

mod bodies;
mod bundle;
mod contacts;
mod direct;
mod impacts;
mod limbs;
mod lines;
mod plan;

use std::borrow::Cow;
use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

pub(crate) use direct::{Cholesky, Six, dot};
pub(crate) use plan::{Method, Plan, Survey};

use crate::body::{Body, State};
use crate::collide::Pass;
use crate::joint::JointState;
use crate::part::Part;
use crate::simd::{self, Task, Wide};
use crate::slab::Slab;
use bodies::Bodies;
use contacts::{Contacts, List};
use direct::System;
use limbs::Limbs;

/// The fewest bodies that are worth handing to another thread.
pub(crate) const MIN_SHARE: usize = 192;

/// The share of its depth by which a pass lifts a body that is buried in terrain.
const LIFT: f64 = 0.2;

/// The substeps up to which a step is made again.
const MAX_REPEATED_SUBSTEPS: u32 = 256;

/// A body that is being stepped.
pub(crate) struct Member<'a> {
    pub body: &'a mut Body,
    pub state: State,
}

/// The bodies and the joints of one island, as places in those of its batch.
#[derive(Clone, Debug)]
pub(crate) struct Island {
    pub members: Range<usize>,
    pub joints: Range<usize>,
}

/// What every batch may read.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub parts: &'a Slab<Part>,
    /// At the start of the step.
    pub states: &'a [State],
    /// Each body's place among the members of all batches.
    pub places: &'a [u32],
    pub seconds: f64,
}

/// Islands that have the same plan, and are solved side by side in the lanes. None affects another.
pub(crate) struct Batch<'a, 'b> {
    pub plan: Plan,
    pub islands: Vec<Island>,
    pub members: &'b mut [Member<'a>],
    pub joints: &'b mut [&'a mut JointState],
    /// The place of its first member.
    pub first: usize,
    pub around: Surroundings<'b>,
}

impl Batch<'_, '_> {
    pub fn solve(&mut self) {
        simd::dispatch(self.plan.is_precise, self);
    }

    /// Where in `members` a body is, if it is in `island`.
    fn member_of(&self, island: &Island, body: u32) -> Option<usize> {
        let place = (self.around.places[body as usize] as usize).wrapping_sub(self.first);
        island.members.contains(&place).then_some(place)
    }

    /// A body that doesn't yield, `time` into the step.
    fn unyielding(&self, body: u32, time: f64) -> Option<State> {
        let state = &self.around.states[body as usize];
        (!state.yields).then(|| if time == 0.0 || state.is_still() { *state } else { state.coasted(time) })
    }

    /// Makes the manifolds again, for a pass that starts `time` into the step.
    fn collide(&mut self, time: f64, seconds: f64) {
        for island in &self.islands {
            for place in island.members.clone() {
                let mut contacts = std::mem::take(&mut self.members[place].body.contacts);
                let Member { body, state, .. } = &self.members[place];
                let pass = Pass { parts: self.around.parts, state, acceleration: body.acceleration, seconds };
                contacts.update(&pass, |other| match self.member_of(island, other) {
                    Some(place) => Some(Cow::Borrowed(&self.members[place].state)),
                    None => self.unyielding(other, time).map(Cow::Owned),
                });
                self.members[place].body.contacts = contacts;
            }
        }
    }

    /// A link can whip with no warning from the step before, so a step in which one did is made again in finer substeps.
    fn swing<W: Wide>(&mut self) {
        let members: Vec<_> = self.members.iter().map(|member| (member.state, member.body.least_inertia)).collect();
        let joints: Vec<_> = self.joints.iter().map(|joint| (**joint).clone()).collect();
        while self.pass::<W>(0.0, self.around.seconds) && self.plan.substeps * 4 <= MAX_REPEATED_SUBSTEPS {
            self.plan.substeps *= 4;
            self.members
                .iter_mut()
                .zip(&members)
                .for_each(|(member, &it)| (member.state, member.body.least_inertia) = it);
            self.joints.iter_mut().zip(&joints).for_each(|(joint, before)| **joint = before.clone());
        }
    }

    /// Says whether its substeps were too long for a direct solver to keep the energy.
    fn pass<W: Wide>(&mut self, time: f64, seconds: f64) -> bool {
        let plan = self.plan;
        // Holding half of a substep's forces back until the end makes the energy second-order accurate.
        let (substep, is_leapfrog) = (seconds / f64::from(plan.substeps), plan.method == Method::Direct);
        let mut bodies = Bodies::<W::Scalar>::new(self, substep);
        let mut list = List::new(self, time == 0.0);
        let mut systems = Vec::new();
        if plan.method != Method::Iterative {
            systems.extend(self.islands.iter().map(|island| System::new(self, island, &mut list, &bodies, time)));
        }
        let has_limbs = plan.method == Method::Iterative && !self.joints.is_empty();
        let mut limbs = has_limbs.then(|| Limbs::<W>::new(self, &mut bodies));
        let mut contacts = Contacts::<W>::new(self, &mut list, &mut bodies, seconds);

        for count in 0..plan.substeps {
            let (elapsed, is_last) = (f64::from(count) * substep, count + 1 == plan.substeps);
            let kick = if is_leapfrog && count == 0 { 0.5 } else { 1.0 };
            systems.iter_mut().for_each(|system| system.begin(&bodies));
            W::enabled(
                #[inline(always)]
                || bodies.kick(kick, true),
            );
            let has_bounced = plan.is_bouncy && impacts::resolve(self, &list, &mut bodies, &mut systems, elapsed, kick);
            if has_bounced {
                contacts.measure(&bodies, elapsed);
            }
            systems.iter_mut().for_each(|system| system.preview(&mut bodies, kick));
            limbs.iter_mut().for_each(|limbs| limbs.solve(&mut bodies));
            (0..plan.iterations).for_each(|_| contacts.solve(&mut bodies));
            if plan.method == Method::Iterative {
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
            limbs.iter_mut().for_each(|limbs| limbs.relax(&mut bodies));
            (1..=plan.iterations)
                .for_each(|round| contacts.relax(&mut bodies, elapsed + substep, round == plan.iterations));
            for system in systems.iter_mut().filter(|system| is_last || system.has_pushed) {
                system.relax::<W>(&mut bodies, elapsed + substep, last_kick);
            }
        }

        limbs.iter().for_each(|limbs| limbs.store(self, &bodies));
        systems.iter().for_each(|system| system.store(self, &bodies, seconds));
        let finish = |(share, members): (usize, &mut [Member<'_>])| {
            for (index, place) in (0..members.len()).zip(share * MIN_SHARE..) {
                members.get(index + 2).into_iter().for_each(|member| member.body.contacts.prefetch());
                let member = &mut members[index];
                contacts.store(place, member, &list, bodies.units[place + 1].mass);
                bodies.finish(place, member, plan.method, seconds);
                member.body.contacts.note_impulses(member.state.position);
                if let Some(lift) = member.body.contacts.way_out().map(|way| way * LIFT) {
                    let state = &mut member.state;
                    (state.position, state.shift, state.jumped) = (state.position + lift, state.shift + lift, true);
                }
            }
        };
        self.members.par_chunks_mut(MIN_SHARE).enumerate().for_each(finish);
        contacts.recycle();
        systems.iter().any(|system| system.is_coarse)
    }
}

impl Task for &mut Batch<'_, '_> {
    fn run<W: Wide>(self) {
        for joint in self.joints.iter_mut() {
            joint.impulse = [DVec3::ZERO; 2];
        }
        if self.plan.is_swinging {
            return self.swing::<W>();
        } else if self.plan.passes == 1 {
            self.pass::<W>(0.0, self.around.seconds);
            return;
        }
        let seconds = self.around.seconds / f64::from(self.plan.passes);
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
