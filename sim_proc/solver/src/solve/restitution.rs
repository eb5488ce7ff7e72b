//! Restitution (bounces).
//!
//! Each is resolved between two bodies, at the moment in the substep when they meet, and then the next is looked for.
//! So an impact passes along a row of balls, and no bounce gives back more energy than it took.

use glam::DVec3;

use super::body_velocities::{BodyVelocities, Twist};
use super::direct::DirectSolver;
use super::iterative_contacts::{ContactList, ContactRef};
use super::{Batch, Island};
use crate::SignedParts;
use crate::collide::Manifold;
use crate::simd::{NO_BODY, Scalar};

/// The contacts that may be looked at in one substep of one island, beyond a few rounds of all.
const BUDGET: usize = 16_384;
const MIN_ROUNDS: usize = 3;
/// A contact that closes more slowly than this many substeps of its load or of falling would make it is at rest.
const REST: f64 = 4.0;

/// A contact of two bodies, or of one and a support that is immovable.
struct Impact<'a, S> {
    contact: &'a ContactRef,
    manifold: Manifold,
    surface: Twist,
    bodies: &'a mut BodyVelocities<S>,
}

/// Resolves the bounces of the substep that starts `elapsed` into the pass, after a `kick` of so many substeps.
/// Says whether there were any.
pub(super) fn resolve<S: Scalar>(
    batch: &mut Batch<'_, '_>,
    list: &ContactList,
    bodies: &mut BodyVelocities<S>,
    systems: &mut [DirectSolver],
    elapsed: f64,
    kick: f64,
) -> bool {
    let mut has_bounced = false;
    for index in 0..batch.islands.len() {
        let Island { members, .. } = batch.islands[index].clone();
        let contacts = &list.contacts[list.starts[members.start]..list.starts[members.end]];
        for _ in 0..MIN_ROUNDS + BUDGET / (contacts.len() + 64) {
            let mut is_quiet = true;
            for contact in contacts {
                let manifold = contact.manifold(batch.members);
                if manifold.restitution == 0.0 {
                    continue;
                }
                let surface = contact.surface(batch, bodies.units[contact.ends[1] as usize].velocity);
                let mut impact = Impact { contact, manifold: *manifold, surface, bodies };
                let fall = batch.members[contact.ends[1] as usize - 1].body.acceleration.dot(manifold.normal).abs();
                let system = systems.get_mut(index);
                if let Some(given) = impact.bounce(system, elapsed, kick, fall) {
                    let total = &mut contact.manifold_mut(batch.members).given;
                    (*total, is_quiet) = ([total[0] + given[0], total[1] + given[1]], false);
                }
            }
            if is_quiet {
                break;
            }
            has_bounced = true;
        }
    }
    has_bounced
}

impl<S: Scalar> Impact<'_, S> {
    /// The velocity or displacement of the mover's point at `arm`, relative to the support.
    fn relative(&self, [support, mover]: [Twist; 2], arm: DVec3) -> DVec3 {
        let lever = if self.contact.ends[0] == NO_BODY { arm } else { arm + self.manifold.offset };
        mover[0] + mover[1].cross(arm) - support[0] - support[1].cross(lever)
    }

    fn velocities(&self) -> [Twist; 2] {
        let [support, mover] = self.contact.ends;
        [if support == NO_BODY { self.surface } else { self.bodies.velocity(support) }, self.bodies.velocity(mover)]
    }

    /// The impulse and angular impulse on each end, given those on the mover.
    fn impulses_on_ends(&self, [impulse, angular]: Twist) -> [Twist; 2] {
        [[-impulse, -angular - self.manifold.offset.cross(impulse)], [impulse, angular]]
    }

    /// The ends' changes of velocity under an impulse, if no joint held them.
    fn free_response(&self, given: Twist) -> [Twist; 2] {
        let ([support, mover], [first, second]) = (self.contact.ends, self.impulses_on_ends(given));
        let support = if support == NO_BODY { [DVec3::ZERO; 2] } else { self.bodies.response(support, first) };
        [support, self.bodies.response(mover, second)]
    }

    /// The relative speed of the ends along an impulse, times its size: the power of a force of that size.
    fn speed_along(&self, velocities: [Twist; 2], [impulse, angular]: Twist) -> f64 {
        self.relative(velocities, DVec3::ZERO).dot(impulse) + (velocities[1][1] - velocities[0][1]).dot(angular)
    }

    /// Resolves the bounce if there is one, and returns the impulse on the mover.
    fn bounce(&mut self, mut system: Option<&mut DirectSolver>, elapsed: f64, kick: f64, fall: f64) -> Option<Twist> {
        let (Manifold { normal, scale, .. }, [support, mover]) = (self.manifold, self.contact.ends);
        let (substep, mut velocities) = (self.bodies.substep, self.velocities());
        let speeds = self.manifold.points.map(|point| self.relative(velocities, point.arm).dot(normal));
        let load: f64 = self.manifold.points.iter().map(|point| point.force).sum();
        let pressed = self.speed_along(self.free_response([normal * load, DVec3::ZERO]), [normal, DVec3::ZERO]);
        let resting = REST * substep * fall.max(pressed) + 1e-6 * scale;
        if speeds[..self.manifold.count.into()].iter().all(|&speed| speed > -resting) {
            return None;
        }

        let still = self.surface.map(|velocity| velocity * elapsed);
        let travels = [if support == NO_BODY { still } else { self.bodies.travel(support) }, self.bodies.travel(mover)];
        let gaps = self.manifold.points.map(|point| point.separation + self.relative(travels, point.arm).dot(normal));
        let gain = self.bodies.free_gain(mover) - self.bodies.free_gain(support);
        let (closing_gain, count) = (-gain.dot(normal), usize::from(self.manifold.count));
        // The fraction of the substep after which a point arrives, at the speed that it then truly has.
        let arrival = |index: usize| {
            let (gap, start) = (gaps[index].positive_part() / substep, -speeds[index] - closing_gain * kick);
            let root = (start * start + 2.0 * closing_gain * gap).positive_part().sqrt();
            if gap == 0.0 { 0.0 } else { (2.0 * gap / (start + root)).clamp(0.0, 1.0) }
        };
        let arriving = (0..count)
            .filter(|&index| speeds[index] < -resting && gaps[index] + speeds[index] * substep * 1.0001 < 1e-5 * scale);
        let moment = arriving.map(arrival).min_by(f64::total_cmp)?;
        let is_held = |body| system.as_ref().is_some_and(|system| system.holds(body));
        // A jointed body can't be moved along its old path for a part of the substep, so it bounces at the start.
        let is_timed = !is_held(support) && !is_held(mover);
        let early_gain = gain * (kick - if is_timed { moment } else { 0.0 });
        velocities[1][0] -= early_gain;

        // The impulses that would stop the points which are there by then give the direction of the impact.
        let is_there =
            |index: usize| gaps[index] + speeds[index] * substep * moment < 1e-3 * scale + closing_gain * substep;
        let (mut impulses, mut stopped, mut unit_impulse) = ([0.0; 4], velocities, [DVec3::ZERO; 2]);
        for index in
            (0..if count > 1 { 24 * count } else { 1 }).map(|round| round % count).filter(|&index| is_there(index))
        {
            let unit = [normal, self.manifold.points[index].arm.cross(normal)];
            let response = self.free_response(unit);
            let change = (-self.speed_along(stopped, unit) / self.speed_along(response, unit)).max(-impulses[index]);
            impulses[index] += change;
            stopped = [0, 1].map(|end| [0, 1].map(|kind| stopped[end][kind] + response[end][kind] * change));
            unit_impulse = [unit_impulse[0] + unit[0] * change, unit_impulse[1] + unit[1] * change];
        }
        let normal_impulse = Some(impulses.iter().sum::<f64>()).filter(|&normal_impulse| normal_impulse > 0.0)?;
        let unit_impulse = unit_impulse.map(|vector| vector / normal_impulse);

        let delay = if is_timed { moment * substep } else { 0.0 };
        let speed = -self.speed_along(velocities, unit_impulse) * (1.0 + self.manifold.restitution);
        let normal_impulse = self.apply_impulse(system.as_deref_mut(), unit_impulse, speed, f64::INFINITY, delay);
        let centre = (0..count).map(|index| self.manifold.points[index].arm * impulses[index]).sum::<DVec3>();
        let centre = centre / impulses.iter().sum::<f64>();
        let slip = (self.relative(self.velocities(), centre) - early_gain).reject_from_normalized(normal);
        let unit_friction = [-slip.normalize_or_zero(), centre.cross(-slip.normalize_or_zero())];
        let friction =
            self.apply_impulse(system, unit_friction, slip.length(), normal_impulse * self.manifold.friction, delay);
        (normal_impulse > 0.0)
            .then(|| [0, 1].map(|kind| unit_impulse[kind] * normal_impulse + unit_friction[kind] * friction))
    }

    /// Applies the multiple of `unit`, up to `max_impulse`, that changes its speed by `speed`, as if that came `delay`
    /// seconds into the substep. Returns the multiple.
    fn apply_impulse(
        &mut self,
        system: Option<&mut DirectSolver>,
        unit: Twist,
        speed: f64,
        max_impulse: f64,
        delay: f64,
    ) -> f64 {
        let (ends, can_turn_back) = (self.contact.ends, system.is_none());
        let system = system.filter(|system| ends.iter().any(|&end| system.holds(end)));
        let held = system.map(|system| system.response(ends, self.impulses_on_ends(unit)));
        let of =
            |changes: &[(u32, Twist)], end| changes.iter().find(|it| it.0 == end).map_or([DVec3::ZERO; 2], |it| it.1);
        let response = held.as_ref().map_or_else(|| self.free_response(unit), |held| ends.map(|end| of(held, end)));
        let multiple = (speed / self.speed_along(response, unit)).min(max_impulse);
        if !(multiple > 0.0 && multiple.is_finite()) {
            return 0.0;
        }
        let free = [(ends[0], response[0]), (ends[1], response[1])];
        for &(body, [linear, angular]) in held.as_deref().unwrap_or(&free).iter().filter(|(body, _)| *body != NO_BODY) {
            self.bodies.add_velocity(body, [linear * multiple, angular * multiple]);
            let turn = if can_turn_back { angular } else { DVec3::ZERO };
            self.bodies.add_travel(body, [linear * (-multiple * delay), turn * (-multiple * delay)]);
        }
        multiple
    }
}
