//! The contacts of a batch during one collision pass: packs them into lanes, iterates them, and stores their forces.

use std::any::Any;
use std::cell::RefCell;

use glam::DVec3;
use rayon::prelude::*;

use super::body_velocities::{BodyVelocities, Twist};
use super::contact_constraint::{ContactBundle, ContactInput, Softness, Velocities};
use super::{Batch, BatchBody, MIN_CHUNK, SubstepPlan};
use crate::collide::{Manifold, SLOP};
use crate::simd::{BodyRecord, ColourSchedule, LaneGroup, NO_BODY, Scalar, SimdFloat, SimdVec3, prefetch};

const DAMPING_RATIO: f64 = 10.0;

/// A manifold that is being solved.
#[derive(Clone, Copy, Debug)]
pub(super) struct ContactRef {
    /// The support's record, or [`NO_BODY`], and the mover's.
    pub ends: [u32; 2],
    /// Its place in the mover's manifolds.
    pub manifold: u32,
    /// Its place in the lanes, unless a direct solver has it.
    pub lane: Option<u32>,
}

/// The manifolds of a batch, in order of their movers.
pub(super) struct ContactList {
    pub contacts: Vec<ContactRef>,
    /// Where each member's start, and at last where they end.
    pub starts: Vec<usize>,
}

pub(super) struct IterativeContacts<W: SimdFloat> {
    schedule: ColourSchedule,
    bundles: Vec<ContactBundle<W>>,
    substep: f64,
    plan: SubstepPlan,
}

thread_local! {
    /// Bundles of earlier passes, so that their memory stays in the cache.
    static SPARE: RefCell<Vec<Box<dyn Any>>> = RefCell::default();
}

impl ContactList {
    /// Also clears what the manifolds have given and, if the pass `is_first`, what the bodies have been given.
    pub fn new(batch: &mut Batch<'_, '_>, is_first: bool) -> Self {
        let (mut contacts, mut starts) = (Vec::new(), Vec::with_capacity(batch.members.len() + 1));
        let Batch { islands, members, first, context, .. } = batch;
        for island in islands {
            for place in island.members.clone() {
                starts.push(contacts.len());
                members.get(place + 3).into_iter().for_each(|member| member.body.contacts.prefetch());
                if is_first {
                    members[place].body.contacts.given.clear();
                }
                for (index, manifold) in (0..).zip(&mut members[place].body.contacts.manifolds) {
                    manifold.given = [DVec3::ZERO; 2];
                    let other = (context.places[manifold.other_body as usize] as usize).wrapping_sub(*first);
                    let support = match island.members.contains(&other) {
                        true => other as u32 + 1,
                        false if context.states[manifold.other_body as usize].is_dynamic => continue,
                        false => NO_BODY,
                    };
                    contacts.push(ContactRef { ends: [support, place as u32 + 1], manifold: index, lane: Some(0) });
                }
            }
        }
        starts.push(contacts.len());
        Self { contacts, starts }
    }
}

impl ContactRef {
    pub fn manifold<'a>(&self, members: &'a [BatchBody<'_>]) -> &'a Manifold {
        &members[self.ends[1] as usize - 1].body.contacts.manifolds[self.manifold as usize]
    }

    pub fn manifold_mut<'a>(&self, members: &'a mut [BatchBody<'_>]) -> &'a mut Manifold {
        &mut members[self.ends[1] as usize - 1].body.contacts.manifolds[self.manifold as usize]
    }

    /// If the support is immovable, its angular velocity, and its velocity at the mover's centre of mass from the
    /// `common` one.
    pub fn surface(&self, batch: &Batch<'_, '_>, common: DVec3) -> Twist {
        if self.ends[0] != NO_BODY {
            return [DVec3::ZERO; 2];
        }
        let manifold = self.manifold(batch.members);
        let support = &batch.context.states[manifold.other_body as usize];
        [support.velocity - common + support.spin.cross(manifold.offset), support.spin]
    }
}

#[inline(always)]
pub(super) fn gather<W: SimdFloat>(group: &LaneGroup, records: &[BodyRecord<W::Scalar>]) -> Velocities<W> {
    let [a, b, c, d, e, f, ..] = if group.is_one_sided { [W::splat(0.0); 8] } else { group.gather(0, records) };
    let [g, h, i, j, k, l, ..] = group.gather(1, records);
    [SimdVec3(a, b, c), SimdVec3(d, e, f), SimdVec3(g, h, i), SimdVec3(j, k, l)]
}

/// Calls a method of a bundle in the form that suits its group.
macro_rules! by_sides {
    ($group:expr, $bundle:ident.$method:ident($($argument:expr),*)) => {
        if $group.is_one_sided { $bundle.$method::<false>($($argument),*) } else { $bundle.$method::<true>($($argument),*) }
    };
}

impl<W: SimdFloat> IterativeContacts<W> {
    /// Takes each contact that has a lane, and says which.
    pub fn new(
        batch: &Batch<'_, '_>,
        list: &mut ContactList,
        bodies: &mut BodyVelocities<W::Scalar>,
        seconds: f64,
    ) -> Self {
        let spare = SPARE.with_borrow_mut(|spare| {
            let index = spare.iter().position(|it| it.is::<(ColourSchedule, Vec<ContactBundle<W>>)>())?;
            spare.swap_remove(index).downcast::<(ColourSchedule, Vec<ContactBundle<W>>)>().ok()
        });
        let ((mut schedule, mut bundles), substep) = (spare.map(|spare| *spare).unwrap_or_default(), bodies.substep);
        let mut iterated: Vec<_> = list.contacts.iter_mut().filter(|contact| contact.lane.is_some()).collect();
        schedule.arrange(W::LANES, bodies.velocities.len(), iterated.iter().map(|contact| contact.ends));
        let groups = schedule.groups();
        for (first, group) in (0..).step_by(W::LANES).zip(groups) {
            (first..).zip(group.constraints()).for_each(|(lane, &index)| iterated[index as usize].lane = Some(lane));
        }
        bundles.resize(bundles.len().max(groups.len()), ContactBundle::zero());

        let prepare = |(groups, bundles): (&[LaneGroup], &mut [ContactBundle<W>])| {
            W::enabled(
                #[inline(always)]
                || {
                    for (place, (group, bundle)) in groups.iter().zip(bundles).enumerate() {
                        for &index in groups.get(place + 1).map_or(&[][..], LaneGroup::constraints) {
                            prefetch(std::slice::from_ref(iterated[index as usize].manifold(batch.members)));
                        }

                        let mut source = ContactInput::<W>::zero();
                        for (lane, &index) in group.constraints().iter().enumerate() {
                            pack(&mut source, lane, batch, iterated[index as usize], bodies);
                        }
                        let frames = [group.gather(0, &bodies.frames), group.gather(1, &bodies.frames)];
                        let velocities = gather(group, &bodies.velocities);
                        by_sides!(group, bundle.prepare(&source, frames, &velocities, seconds, seconds / substep));
                    }
                },
            );
        };
        groups.par_chunks(MIN_CHUNK / 2).zip(bundles.par_chunks_mut(MIN_CHUNK / 2)).for_each(prepare);

        let mut changes = vec![BodyRecord::default(); bodies.velocities.len()];
        let count = groups.len();
        schedule.sweep::<W, _>(
            &mut bundles[..count],
            &mut changes,
            #[inline(always)]
            |group, bundle, velocities| by_sides!(group, bundle.warm_start(velocities)),
        );
        bodies.warm_start(&changes);
        Self { schedule, bundles, substep, plan: batch.plan }
    }

    /// Works out the separations again, after something else has moved the bodies.
    pub fn measure(&mut self, bodies: &BodyVelocities<W::Scalar>, elapsed: f64) {
        W::enabled(
            #[inline(always)]
            || {
                for (group, bundle) in self.schedule.groups().iter().zip(&mut self.bundles) {
                    by_sides!(group, bundle.measure(&gather(group, &bodies.travels), elapsed));
                }
            },
        );
    }

    pub fn solve(&mut self, bodies: &mut BodyVelocities<W::Scalar>) {
        let (substep, count) = (self.substep, self.schedule.groups().len());
        let softness = self.plan.cycles().map(|substeps| Softness::new([substeps, DAMPING_RATIO], substep));
        let has_friction = self.plan.solves_friction_twice();
        self.schedule.sweep::<W, _>(
            &mut self.bundles[..count],
            &mut bodies.velocities,
            #[inline(always)]
            |group, bundle, velocities| {
                let softness = Some(softness[usize::from(group.is_one_sided)]);
                by_sides!(group, bundle.solve(velocities, softness, has_friction, substep));
            },
        );
    }

    /// Solves again once the bodies have moved. The iteration that `is_last` ends the substep.
    pub fn relax(&mut self, bodies: &mut BodyVelocities<W::Scalar>, elapsed: f64, is_last: bool) {
        let (substep, count, travels) = (self.substep, self.schedule.groups().len(), &bodies.travels);
        self.schedule.sweep::<W, _>(
            &mut self.bundles[..count],
            &mut bodies.velocities,
            #[inline(always)]
            |group, bundle, velocities| {
                by_sides!(group, bundle.measure(&gather(group, travels), elapsed));
                by_sides!(group, bundle.solve(velocities, None, true, substep));
                if is_last {
                    bundle.add_to_totals();
                }
            },
        );
    }

    /// Gives the manifolds of the member at `place` their forces and separations. `unit` is its island's mass.
    pub fn store(&self, place: usize, member: &mut BatchBody<'_>, list: &ContactList, unit: f64) {
        let per_second = unit / self.substep;
        for contact in &list.contacts[list.starts[place]..list.starts[place + 1]] {
            let Some(lane) = contact.lane.map(|lane| lane as usize) else { continue };
            let (bundle, lane) = (&self.bundles[lane / W::LANES], lane % W::LANES);
            let manifold = &mut member.body.contacts.manifolds[contact.manifold as usize];
            let read = |number: &W| -> f64 { number.lanes()[lane].into() };
            let (mut pressure, mut moment) = (0.0, DVec3::ZERO);
            for (index, point) in manifold.points[..manifold.count.into()].iter_mut().enumerate() {
                let row = &bundle.points[index];
                (point.force, point.separation) = (read(&row.impulse) * per_second, read(&bundle.separations[index]));
                (pressure, moment) = (pressure + read(&row.total), moment + point.arm * read(&row.total));
            }
            let ([x, y], [first, second]) =
                ([bundle.tangents[0].lane(lane), bundle.tangents[1].lane(lane)], &bundle.slides);
            manifold.friction_force = (x * read(&first.impulse) + y * read(&second.impulse)) * per_second;
            manifold.friction_torque = read(&bundle.twist.impulse) * per_second;
            let (normal, slide) = (manifold.normal, x * read(&first.total) + y * read(&second.total));
            let angular =
                moment.cross(normal) + bundle.centre.lane(lane).cross(slide) + normal * read(&bundle.twist.total);
            manifold.given =
                [manifold.given[0] + (normal * pressure + slide) * unit, manifold.given[1] + angular * unit];
        }
    }

    pub fn recycle(self) {
        SPARE.with_borrow_mut(|spare| spare.push(Box::new((self.schedule, self.bundles))));
    }
}

#[inline(always)]
fn pack<W: SimdFloat>(
    source: &mut ContactInput<W>,
    lane: usize,
    batch: &Batch<'_, '_>,
    contact: &ContactRef,
    bodies: &BodyVelocities<W::Scalar>,
) {
    let (manifold, units) = (contact.manifold(batch.members), &bodies.units[contact.ends[1] as usize]);
    let to_impulse = bodies.substep / units.mass;
    let set = |numbers: &mut W, number: f64| numbers.lanes_mut()[lane] = Scalar::of(number);
    source.normal.set(lane, manifold.normal);
    for (index, point) in manifold.points.iter().enumerate() {
        source.arms[index].set(lane, point.arm);
        set(&mut source.separations[index], point.separation);
        set(&mut source.impulses[index], point.force * to_impulse);
    }
    source.slide_impulse.set(lane, manifold.friction_force * to_impulse);
    set(&mut source.twist_impulse, manifold.friction_torque * to_impulse);
    set(&mut source.friction, manifold.friction);
    set(&mut source.max_push, manifold.max_push);
    set(&mut source.slop, manifold.scale * SLOP);
    set(&mut source.counts, manifold.count.into());
    source.count = source.count.max(manifold.count.into());
    if contact.ends[0] == NO_BODY {
        let [velocity, spin] = contact.surface(batch, units.velocity);
        source.surface[0].set(lane, velocity);
        source.surface[1].set(lane, spin);
    } else {
        source.offset.set(lane, manifold.offset);
    }
}
