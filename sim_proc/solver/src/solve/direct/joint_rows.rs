//! Builds the constraint rows of an island's joints.

use std::ops::Range;

use glam::DVec3;
use parry3d_f64::math::Pose;

use super::DirectSolver;
use super::newton::{BoundSide, ConstraintRow, FIXED, six, twist};
use crate::SignedParts;
use crate::body::{BodyMotion, GROUND};
use crate::joint::{JOINT_ROWS, Joint, JointKind, Motor};
use crate::solve::body_velocities::Twist;
use crate::solve::joint_jacobians::{JacobianRow, JointEnds, JointPlacement, RowKind, add_jacobian_rows};
use crate::solve::{Batch, Island};

/// The stiffness of a motor's row, over that of any other with bounds.
const MOTOR_STIFFNESS: f64 = 0.03;
/// The fraction of an island's energy that raising inertias may take, in a substep that isn't coarse.
const MAX_LOSS: f64 = 1e-4;
/// The fraction of a large error that a substep undoes, beyond what is undone at once.
const RECOVERY: f64 = 0.05;
/// The fraction of the island's size, or the angle, of an error that is undone at once.
const SMALL_ERROR: f64 = 0.01;

/// A joint that is being solved.
pub(super) struct DirectJoint {
    /// In the batch's joints.
    place: usize,
    joint: Joint,
    pub nodes: [u32; 2],
    pub block: Option<(u32, bool)>,
    /// In each end's body.
    frames: [Pose; 2],
    /// An end that is immovable at the start of the pass, from the island's origin and common velocity.
    fixed: BodyMotion,
    /// The range of its Jacobian rows, which are also its constraint rows.
    pub rows: Range<usize>,
    /// Now, and after a trial.
    placements: [JointPlacement; 2],
    pub forces: [f64; JOINT_ROWS],
    curvatures: [f64; JOINT_ROWS],
    /// The error that each row is meant to leave.
    aims: [f64; JOINT_ROWS],
    /// What each row's impulse was when this solution began.
    earlier: [f64; JOINT_ROWS],
    total: Twist,
}

impl DirectJoint {
    pub fn new(batch: &Batch<'_, '_>, island: &Island, place: usize, origin: DVec3, common: DVec3, time: f64) -> Self {
        let state = &*batch.joints[place];
        let JointEnds { bodies, mut frames } = JointEnds::of(&state.joint, batch.context.parts);
        let (mut nodes, mut fixed) = ([FIXED; 2], BodyMotion::default());
        for (end, body) in bodies.into_iter().enumerate() {
            match batch.member_of(island, body) {
                Some(place) => nodes[end] = (place - island.members.start) as u32,
                None => fixed = batch.immovable_state(body, time).expect("a joint's ends that yield are in one island"),
            }
            if body == GROUND {
                fixed.position = std::mem::take(&mut frames[end].translation);
            }
        }
        Self {
            place,
            joint: state.joint,
            nodes,
            block: None,
            frames,
            fixed: BodyMotion { position: fixed.position - origin, velocity: fixed.velocity - common, ..fixed },
            rows: 0..0,
            placements: [JointPlacement { angle: state.joint.angle, ..JointPlacement::default() }; 2],
            forces: state.forces,
            curvatures: state.curvatures,
            aims: [0.0; JOINT_ROWS],
            earlier: [0.0; JOINT_ROWS],
            total: [DVec3::ZERO; 2],
        }
    }

    /// The longest arm on an end that is dynamic.
    pub fn reach(&self) -> f64 {
        let yielding = (0..2).filter(|&end| self.nodes[end] != FIXED);
        yielding.map(|end| self.frames[end].translation.length()).fold(0.0, f64::max)
    }

    /// Whether its rows depend on the speed that it had before a kick.
    pub fn remembers_speed(&self) -> bool {
        self.joint.motor.is_some() || matches!(self.joint.kind, JointKind::Spring { .. })
    }

    fn sum(&self, rows: &[ConstraintRow], amount: impl Fn(usize, &ConstraintRow) -> f64) -> Twist {
        let mut sum = [DVec3::ZERO; 2];
        for (slot, row) in rows[self.rows.clone()].iter().enumerate() {
            let [linear, angular] = twist(&row.jacobian[1]);
            let kind = usize::from(linear == DVec3::ZERO);
            sum[kind] += [linear, angular][kind] * amount(slot, row);
        }
        sum
    }

    /// The impulse of its rows, and the angular impulse of those that hold its axes together.
    pub fn impulse_of(&self, rows: &[ConstraintRow]) -> Twist {
        let is_free = |row: &ConstraintRow| row.bounds[0] > f64::NEG_INFINITY && row.jacobian[1][..3] == [0.0; 3];
        self.sum(rows, |_, row| if is_free(row) { 0.0 } else { row.impulse })
    }

    /// Takes the rows' impulses, which stand for `seconds`.
    pub fn note(&mut self, rows: &[ConstraintRow], seconds: f64) {
        let added = self.sum(rows, |slot, row| row.impulse - self.earlier[slot]);
        self.total = [self.total[0] + added[0], self.total[1] + added[1]];
        for (force, row) in self.forces.iter_mut().zip(&rows[self.rows.clone()]) {
            *force = row.impulse / seconds;
        }
    }

    pub fn store(&self, batch: &mut Batch<'_, '_>) {
        let state = &mut *batch.joints[self.place];
        (state.forces, state.curvatures, state.joint.angle) = (self.forces, self.curvatures, self.placements[0].angle);
        state.impulse = [state.impulse[0] + self.total[0], state.impulse[1] + self.total[1]];
    }

    /// What an end that is immovable adds to a row's speed.
    fn drift(&self, line: &JacobianRow) -> f64 {
        let speed = |end: usize| line.linear.dot(self.fixed.velocity) + line.angular[end].dot(self.fixed.spin);
        match self.nodes {
            [FIXED, _] => -speed(0),
            [_, FIXED] => speed(1),
            _ => 0.0,
        }
    }
}

impl DirectSolver {
    /// Works out the joints' Jacobians for where the bodies are, `elapsed` into the pass.
    pub(super) fn place_joints(&mut self, elapsed: f64) {
        self.place(elapsed, 0.0);
    }

    /// The same for where a trial has taken them.
    pub(super) fn place_joints_after(&mut self, elapsed: f64) {
        self.place(elapsed, self.scales.substep);
    }

    fn place(&mut self, elapsed: f64, ahead: f64) {
        let lines = &mut self.lines[1];
        lines.clear();
        for link in &mut self.links {
            let poses = link.nodes.map(|node| match self.body_states.get(node as usize) {
                Some(body_state) => {
                    let position = body_state.position + twist(&self.problem.velocities[node as usize])[0] * ahead;
                    Pose::from_parts(position, body_state.turned.0)
                }
                None => link.fixed.extrapolated(elapsed).pose(),
            });
            // A rotor may turn by more than half a turn in a substep.
            let spins = link
                .nodes
                .map(|node| self.problem.velocities.get(node as usize).map_or(link.fixed.spin, |it| twist(it)[1]));
            let turn = (poses[0].rotation * link.frames[0].rotation * DVec3::X).dot(spins[1] - spins[0]) * ahead;
            let start = lines.len();
            link.placements[1] =
                add_jacobian_rows(&link.joint, &link.frames, poses, link.placements[0].angle + turn, lines);
            link.rows = start..lines.len();
        }
    }

    /// Makes the Jacobians that were last worked out the present ones.
    pub(super) fn accept_joints(&mut self) {
        self.lines.swap(0, 1);
        self.links.iter_mut().for_each(|link| link.placements[0] = link.placements[1]);
    }

    /// Adds the constraint rows, after a `kick` of so many substeps. If the substep is being `relaxed`, that is the
    /// kick which its rows have had impulses for already.
    pub(super) fn add_joint_rows(&mut self, kick: f64, relaxed: Option<f64>) {
        let (scales, problem) = (&self.scales, &mut self.problem);
        let (substep, seconds) = (scales.substep, kick * scales.substep);
        let earlier = relaxed.unwrap_or(0.0) * substep;
        for link in &mut self.links {
            for (slot, line) in self.lines[0][link.rows.clone()].iter().enumerate() {
                let mut row = scales.row(
                    problem,
                    link.nodes,
                    link.block,
                    (line.linear, line.angular),
                    line.demand == RowKind::Zero,
                );
                let (force, drift, error) = (link.forces[slot], link.drift(line), line.error);
                let (unit, rounding) =
                    if line.linear == DVec3::ZERO { (1.0, 0.0) } else { (scales.length, scales.rounding) };
                let speed_before = |row: &ConstraintRow| {
                    let of = |end: usize| {
                        self.body_states
                            .get(row.nodes[end] as usize)
                            .map(|body_state| super::cholesky::dot(&row.jacobian[end], &body_state.before))
                    };
                    of(0).unwrap_or(0.0) + of(1).unwrap_or(0.0) + drift
                };
                let mut toward = |aim: f64| {
                    link.aims[slot] = aim;
                    (aim - error) / substep - link.curvatures[slot] * substep
                };
                let undone = |share: f64| {
                    let most = SMALL_ERROR * unit + RECOVERY * error.abs();
                    ((error - error.clamp(-rounding, rounding)) * share).clamp(-most, most)
                };
                let is_large = error.abs() > 4.0 * scales.accuracy.tolerance * unit + rounding;
                (row.impulse, row.offset) = (force * earlier, force * (earlier + seconds));
                let goal = match (line.demand, link.joint.kind, link.joint.motor) {
                    (RowKind::Zero, ..) if relaxed.is_some() => 0.0,
                    (RowKind::Zero, ..) => {
                        // Rows that repeat each other would strain against each other more in each substep.
                        if !row.is_iterated() {
                            row.offset = 0.0;
                        }
                        self.has_pushed |= is_large;
                        toward(error - undone(1.0))
                    }
                    (RowKind::NotNegative, ..) => {
                        let is_off = relaxed.is_some() && force <= 0.0 && error > 0.0;
                        row.bounds = [0.0, if is_off { 0.0 } else { f64::INFINITY }];
                        self.has_pushed |= relaxed.is_none() && error < 0.0 && is_large;
                        match relaxed {
                            Some(_) => -(error - scales.accuracy.tolerance * unit - rounding).positive_part() / substep,
                            None => toward(if error > 0.0 { 0.0 } else { error - undone(0.2) }),
                        }
                    }
                    (RowKind::Motor, _, Some(Motor { target, rate, max_force })) => {
                        let most = (max_force * (earlier + seconds)).min(f64::MAX / 4.0);
                        // Until it has built up its force, it must give way to a limit or a contact.
                        (row.bounds, row.stiffness) = ([-most, most], row.stiffness * MOTOR_STIFFNESS);
                        match rate {
                            None => target,
                            Some(_) if kick == 0.0 => row.speed + drift,
                            Some(rate) => {
                                let stiffness = rate * rate * seconds;
                                (speed_before(&row) + stiffness * (target - error))
                                    / (1.0 + 2.0 * rate * seconds + stiffness * seconds)
                            }
                        }
                    }
                    (RowKind::Spring, JointKind::Spring { stiffness, damping, .. }, _) => {
                        // Newmark's average acceleration, which is stable at any stiffness and loses no energy.
                        let (mass, drag) = (row.mass, damping * seconds);
                        let inertia = if kick > 0.0 { stiffness * substep * substep / 4.0 } else { 0.0 };
                        let late = (drag - mass).max(drag / 2.0);
                        let (most, before) = (super::MAX_CONDITION * mass, speed_before(&row));
                        let share = (most / (inertia + late)).min(1.0);
                        row.offset = share * (before * (inertia + late - drag) - stiffness * error * seconds);
                        (row.stiffness, row.impulse, row.is_soft) = (share * (inertia + late), 0.0, true);
                        0.0
                    }
                    _ => unreachable!("a line's demand is one that its joint makes"),
                };
                row.goal = goal - drift;
                row.start();
                link.earlier[slot] = row.impulse;
                problem.rows.push(row);
            }
        }
    }

    /// Learns how each error strayed from its linear course in a trial. Returns the greatest residual, in tolerances.
    pub(super) fn correct_joints(&mut self) -> f64 {
        let (substep, mut worst) = (self.scales.substep, 0.0_f64);
        for link in &mut self.links {
            for (slot, index) in link.rows.clone().enumerate() {
                let (line, error) = (&self.lines[0][index], self.lines[1][index].error);
                if matches!(line.demand, RowKind::Motor | RowKind::Spring) {
                    continue;
                }
                let row = &mut self.problem.rows[index];
                let speed = row.speed + link.drift(line);
                let curvature = ((error - line.error) / substep - speed) / substep;
                let surprise = (curvature - std::mem::replace(&mut link.curvatures[slot], curvature)) * substep;
                row.goal -= surprise;
                if row.side == BoundSide::Between || error < link.aims[slot] {
                    worst =
                        worst.max(surprise.abs() / if line.linear == DVec3::ZERO { 1.0 } else { self.scales.length });
                }
            }
        }
        worst * substep / self.scales.accuracy.tolerance
    }

    pub(super) fn forget_curvatures(&mut self) {
        self.links.iter_mut().for_each(|link| link.curvatures = [0.0; JOINT_ROWS]);
    }

    /// A light body under great tension oscillates faster than any substep. Its inertia is raised until it
    /// doesn't, by too little to slow what it carries. It keeps its angular momentum, and so gains no energy. The rows'
    /// impulses stand for `kick` substeps. Says whether any was too light for their solution to stand.
    pub(super) fn stiffen(&mut self, kick: f64) -> bool {
        let needs = &mut self.needs;
        needs.clear();
        needs.resize(self.body_states.len(), [0.0; 2]);
        let factor = self.scales.substep / kick;
        for link in &self.links {
            let ([force, torque], JointPlacement { arms, span, .. }) =
                (link.impulse_of(&self.problem.rows).map(DVec3::length), link.placements[0]);
            for (&node, arm) in link.nodes.iter().zip(arms).filter(|(node, _)| **node != FIXED) {
                let (need, arm) = (&mut needs[node as usize], arm.length());
                let across = if span > 0.0 { force / span } else { 0.0 };
                need[0] += factor * across;
                need[1] += factor * (force * arm + across * arm * arm + torque);
            }
        }
        let (mut is_any_short, mut lost) = (false, 0.0);
        for ((node, body_state), need) in self.problem.nodes.iter_mut().zip(&mut self.body_states).zip(needs.iter()) {
            body_state.needed = [0, 1].map(|kind| body_state.needed[kind].max(2.0 * need[kind]));
            if need[0] > node.mass || need[1] > node.moments.min_element() {
                body_state.least = [0, 1].map(|kind| body_state.least[kind].max(2.0 * need[kind]));
                let (before, [velocity, spin]) = (node.moments, twist(&body_state.start));
                (node.mass, node.moments) =
                    (node.mass.max(body_state.least[0]), before.max(DVec3::splat(body_state.least[1])));
                body_state.start =
                    six([velocity, node.rotation * (node.rotation.inverse() * spin * before / node.moments)]);
                is_any_short = true;
                lost += (node.moments - before).max_element() * spin.length_squared();
            }
        }
        let energy = self
            .problem
            .nodes
            .iter()
            .zip(&self.body_states)
            .map(|(node, body_state)| node.mass * twist(&body_state.start)[0].length_squared());
        self.is_coarse |= is_any_short && lost > MAX_LOSS * energy.sum::<f64>();
        is_any_short
    }
}
