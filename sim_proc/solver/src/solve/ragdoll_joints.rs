//! Iterates the joints of ragdolls in lanes, beside their contacts.
//!
//! A ragdoll's joints all have limits, and it lies against things, so it is held up at many places and no swing lasts.
//! Its joints keep their directions for a collision pass, as contacts do. The rows that hold one together are solved as
//! a block, and its limits one at a time.

use glam::DVec3;

use super::Batch;
use super::body_velocities::BodyVelocities;
use super::contact_constraint::{InertiaFrame, Softness, Velocities, inverse};
use super::iterative_contacts::gather;
use super::joint_jacobians::{JointEnds, RowKind, add_jacobian_rows};
use crate::simd::{BodyRecord, ColourSchedule, Scalar, SimdFloat, SimdVec3};

/// The rows of a joint that hold it together, and those with its limits too.
const EQUALITY_ROWS: usize = 5;
const ROWS: usize = 8;
/// The substeps that a cycle of a joint's spring takes, and its damping ratio.
const SPRING: [f64; 2] = [3.0, 2.0];

#[derive(Clone, Copy)]
struct JointRow<W> {
    /// What each end's angular velocity adds to its speed. The first three rows also have the velocities along X, Y and
    /// Z.
    levers: [SimdVec3<W>; 2],
    first_error: W,
    error: W,
    /// For a firm row, the inverse of its pivot.
    mass: W,
    impulse: W,
    total: W,
}

#[derive(Clone, Copy)]
struct JointBundle<W> {
    rows: [JointRow<W>; ROWS],
    inverse_masses: [W; 2],
    /// The strict lower triangle of the firm rows' LDLᵀ factors, row by row.
    lower: [W; EQUALITY_ROWS * (EQUALITY_ROWS - 1) / 2],
}

/// One joint: its ends, the row that each of its lines went to, and the axis of each row that only turns.
struct RagdollJoint {
    ends: [u32; 2],
    rows: [u8; ROWS],
    axes: [DVec3; ROWS],
}

pub(super) struct RagdollJoints<W> {
    schedule: ColourSchedule,
    bundles: Vec<JointBundle<W>>,
    limbs: Vec<RagdollJoint>,
}

impl<W: SimdFloat> JointBundle<W> {
    #[inline(always)]
    fn speed(&self, index: usize, velocities: &Velocities<W>) -> W {
        let (levers, SimdVec3(x, y, z)) = (&self.rows[index].levers, velocities[2] - velocities[0]);
        let turning = levers[1].dot(velocities[3]) - levers[0].dot(velocities[1]);
        if index < 3 { turning + [x, y, z][index] } else { turning }
    }

    #[inline(always)]
    fn turn(&self, index: usize, velocities: &mut Velocities<W>, impulse: W) {
        let levers = &self.rows[index].levers;
        (velocities[1], velocities[3]) = (velocities[1] - levers[0] * impulse, velocities[3] + levers[1] * impulse);
    }

    #[inline(always)]
    fn push(&self, velocities: &mut Velocities<W>, impulse: SimdVec3<W>) {
        velocities[0] = velocities[0] - impulse * self.inverse_masses[0];
        velocities[2] = velocities[2] + impulse * self.inverse_masses[1];
    }

    /// Turns the levers, which are in the scene's axes, into those of the records, and works out the masses.
    #[inline(always)]
    fn prepare(&mut self, records: [[W; 8]; 2]) {
        let frames = [InertiaFrame::new(records[0]), InertiaFrame::new(records[1])];
        self.inverse_masses = [records[0][7], records[1][7]];
        for row in &mut self.rows {
            row.levers = [frames[0].apply(row.levers[0]), frames[1].apply(row.levers[1])];
            (row.error, row.mass) =
                (row.first_error, row.levers[0].dot(row.levers[0]) + row.levers[1].dot(row.levers[1]));
        }
        let mut pivots = [W::splat(0.0); EQUALITY_ROWS];
        for index in 0..EQUALITY_ROWS {
            let (row, start) = (self.rows[index], index * index.saturating_sub(1) / 2);
            pivots[index] = if index < 3 { row.mass + records[0][7] + records[1][7] } else { row.mass };
            for column in 0..index {
                let other = &self.rows[column];
                let mut entry = row.levers[0].dot(other.levers[0]) + row.levers[1].dot(other.levers[1]);
                for (earlier, &pivot) in pivots[..column].iter().enumerate() {
                    entry =
                        entry - self.lower[start + earlier] * self.lower[column * (column - 1) / 2 + earlier] * pivot;
                }
                self.lower[start + column] = entry * other.mass;
                pivots[index] = pivots[index] - entry * self.lower[start + column];
            }
            self.rows[index].mass = inverse(pivots[index].max(row.mass * W::splat(1e-5)));
        }
        for row in &mut self.rows[EQUALITY_ROWS..] {
            row.mass = inverse(row.mass);
        }
    }

    /// One iteration. With a `softness` it undoes errors, and without one it takes back the speed which that gave.
    #[inline(always)]
    fn solve(&mut self, velocities: &mut Velocities<W>, softness: Option<Softness>, substep: f64) {
        let (zero, one) = (W::splat(0.0), W::splat(1.0));
        let (rate, share) = softness.map_or((0.0, 1.0), |softness| (softness.rate, 1.0 - softness.leak));
        let (rate, share) = (W::splat(rate), W::splat(share));
        for index in EQUALITY_ROWS..ROWS {
            let (speed, JointRow { error, mass, impulse, .. }) = (self.speed(index, velocities), self.rows[index]);
            let bias = error * error.if_positive(W::splat(1.0 / substep), rate);
            let wanted = ((impulse - mass * (speed + bias)) * error.if_positive(one, share)).max(zero);
            self.turn(index, velocities, wanted - impulse);
            self.rows[index].impulse = wanted;
        }

        let mut changes = [zero; EQUALITY_ROWS];
        for index in 0..EQUALITY_ROWS {
            changes[index] = self.speed(index, velocities) + self.rows[index].error * rate;
            for column in 0..index {
                changes[index] = changes[index] - self.lower[index * (index - 1) / 2 + column] * changes[column];
            }
        }
        for index in (0..EQUALITY_ROWS).rev() {
            changes[index] = changes[index] * self.rows[index].mass;
            for later in index + 1..EQUALITY_ROWS {
                changes[index] = changes[index] - self.lower[later * (later - 1) / 2 + index] * changes[later];
            }
        }
        for (index, change) in changes.iter_mut().enumerate() {
            let impulse = self.rows[index].impulse;
            self.rows[index].impulse = (impulse - *change) * share;
            *change = self.rows[index].impulse - impulse;
            self.turn(index, velocities, *change);
        }
        self.push(velocities, SimdVec3(changes[0], changes[1], changes[2]));
    }
}

impl<W: SimdFloat> RagdollJoints<W> {
    /// The batch's joints, which must be hinges and balls between its members. Adds their last forces to the warm
    /// start.
    pub fn new(batch: &mut Batch<'_, '_>, bodies: &mut BodyVelocities<W::Scalar>) -> Self {
        let ends: Vec<_> = batch.joints.iter().map(|state| JointEnds::of(&state.joint, batch.context.parts)).collect();
        let record_of = |body: u32| batch.context.places[body as usize] - batch.first as u32 + 1;
        let limb = |ends: &JointEnds| RagdollJoint {
            ends: ends.bodies.map(record_of),
            rows: [u8::MAX; ROWS],
            axes: [DVec3::ZERO; ROWS],
        };
        let (mut limbs, mut schedule): (Vec<_>, _) = (ends.iter().map(limb).collect(), ColourSchedule::default());
        schedule.arrange(W::LANES, bodies.velocities.len(), limbs.iter().map(|limb| limb.ends));

        let zero = W::splat(0.0);
        let none = SimdVec3(zero, zero, zero);
        let row =
            JointRow { levers: [none; 2], first_error: zero, error: zero, mass: zero, impulse: zero, total: zero };
        let mut bundles = vec![
            JointBundle { rows: [row; ROWS], inverse_masses: [zero; 2], lower: [zero; _] };
            schedule.groups().len()
        ];
        let mut lines = Vec::with_capacity(ROWS);
        for (group, bundle) in schedule.groups().iter().zip(&mut bundles) {
            for (lane, place) in group.constraints().iter().map(|&place| place as usize).enumerate() {
                let (state, limb) = (&mut *batch.joints[place], &mut limbs[place]);
                let poses = limb.ends.map(|end| batch.members[end as usize - 1].state.pose());
                lines.clear();
                state.joint.angle =
                    add_jacobian_rows(&state.joint, &ends[place].frames, poses, state.joint.angle, &mut lines).angle;
                let (mut next, to_impulse) =
                    ([0, EQUALITY_ROWS], bodies.substep / bodies.units[limb.ends[1] as usize].mass);
                for (slot, line) in lines.iter().enumerate() {
                    let next = &mut next[usize::from(line.demand != RowKind::Zero)];
                    let row = &mut bundle.rows[*next];
                    (limb.rows[slot], limb.axes[slot], *next) = (*next as u8, line.angular[1], *next + 1);
                    row.levers[0].set(lane, line.angular[0]);
                    row.levers[1].set(lane, line.angular[1]);
                    row.first_error.lanes_mut()[lane] = Scalar::of(line.error);
                    row.impulse.lanes_mut()[lane] = Scalar::of(state.forces[slot] * to_impulse);
                }
            }
        }

        let mut changes = vec![BodyRecord::default(); bodies.velocities.len()];
        schedule.sweep::<W, _>(
            &mut bundles,
            &mut changes,
            #[inline(always)]
            |group, bundle, velocities| {
                bundle.prepare([group.gather(0, &bodies.frames), group.gather(1, &bodies.frames)]);
                for index in 0..ROWS {
                    bundle.turn(index, velocities, bundle.rows[index].impulse);
                }
                bundle
                    .push(velocities, SimdVec3(bundle.rows[0].impulse, bundle.rows[1].impulse, bundle.rows[2].impulse));
            },
        );
        bodies.warm_start(&changes);
        Self { schedule, bundles, limbs }
    }

    pub fn solve(&mut self, bodies: &mut BodyVelocities<W::Scalar>) {
        let (substep, softness) = (bodies.substep, Softness::new(SPRING, bodies.substep));
        self.schedule.sweep::<W, _>(
            &mut self.bundles,
            &mut bodies.velocities,
            #[inline(always)]
            |_, bundle, velocities| bundle.solve(velocities, Some(softness), substep),
        );
    }

    /// Solves again once the bodies have moved, and ends the substep.
    pub fn relax(&mut self, bodies: &mut BodyVelocities<W::Scalar>) {
        let (substep, travels) = (bodies.substep, &bodies.travels);
        self.schedule.sweep::<W, _>(
            &mut self.bundles,
            &mut bodies.velocities,
            #[inline(always)]
            |group, bundle, velocities| {
                let travels = gather(group, travels);
                for index in 0..ROWS {
                    bundle.rows[index].error = bundle.rows[index].first_error + bundle.speed(index, &travels);
                }
                bundle.solve(velocities, None, substep);
                for row in &mut bundle.rows {
                    row.total = row.total + row.impulse;
                }
            },
        );
    }

    pub fn store(&self, batch: &mut Batch<'_, '_>, bodies: &BodyVelocities<W::Scalar>) {
        for (group, bundle) in self.schedule.groups().iter().zip(&self.bundles) {
            for (lane, &place) in group.constraints().iter().enumerate() {
                let (state, limb) = (&mut *batch.joints[place as usize], &self.limbs[place as usize]);
                let unit = bodies.units[limb.ends[1] as usize].mass;
                for (slot, row) in limb.rows.iter().map_while(|&row| bundle.rows.get(usize::from(row))).enumerate() {
                    let [impulse, total]: [f64; 2] = [row.impulse.lanes()[lane].into(), row.total.lanes()[lane].into()];
                    state.forces[slot] = impulse * (unit / bodies.substep);
                    let (kind, axis) = DVec3::AXES.get(slot).map_or((1, limb.axes[slot]), |&axis| (0, axis));
                    state.impulse[kind] += axis * (total * unit);
                }
            }
        }
    }
}
