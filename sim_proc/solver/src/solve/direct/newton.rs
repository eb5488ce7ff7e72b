//! Solves constraint rows that have bounds on their impulses, by Newton's method.
//!
//! Each row is a stiff penalty that levels off at its bounds. With the kinetic energy they make a convex function of
//! the velocities, whose least value Newton's method finds, with one factorisation for each set of rows that are
//! between their bounds. Every step goes downhill, so one that is cut short is still safe. The penalties are then
//! centred on the impulses that they gave, friction gets the bounds that those allow, and it may be solved again.

use std::ops::Range;

use glam::{DMat3, DQuat, DVec3};

use super::cholesky::{Cholesky, Six, dot};
use crate::inertia::tensor;
use crate::simd::SimdFloat;
use crate::solve::body_velocities::Twist;

/// Stands for an end that is immovable.
pub(super) const FIXED: u32 = u32::MAX;
const MAX_NEWTON_STEPS: u32 = 40;
const MAX_SEARCH_STEPS: u32 = 40;
/// The slacks by which a row may miss its goal.
const MISS: f64 = 1e3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum BoundSide {
    Lower,
    Between,
    Upper,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ConstraintRow {
    pub nodes: [u32; 2],
    /// Without one between two nodes that are dynamic, the row is only iterated.
    pub link: Option<(u32, bool)>,
    pub jacobian: [Six; 2],
    /// The speed that it asks of its nodes.
    pub goal: f64,
    /// The impulse for each unit of speed that it is short of that.
    pub stiffness: f64,
    /// Its impulse at that speed.
    pub offset: f64,
    pub bounds: [f64; 2],
    /// What the velocities have been given of it.
    pub impulse: f64,
    /// That of its nodes, and what a whole step of Newton's would add.
    pub speed: f64,
    pub step: f64,
    pub side: BoundSide,
    /// Whether `offset` stays as it is, which makes the row a spring or a damper.
    pub is_soft: bool,
    /// The mass that its nodes alone put up against it.
    pub mass: f64,
    /// The speed that counts as none.
    pub slack: f64,
}

/// The rows of one manifold: those of its points, then two of sliding and one of twisting.
#[derive(Clone, Debug)]
pub(super) struct FrictionRows {
    pub rows: Range<usize>,
    pub coefficient: f64,
    pub radii: [f64; 4],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct BodyNode {
    pub mass: f64,
    pub moments: DVec3,
    pub rotation: DQuat,
}

/// The times that the rows may be solved, and the fraction by which a bound of friction may then be off.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct IterationLimit(pub u32, pub f64);

#[derive(Default)]
pub(super) struct NewtonSolver {
    pub nodes: Vec<BodyNode>,
    pub velocities: Vec<Six>,
    pub rows: Vec<ConstraintRow>,
    pub frictions: Vec<FrictionRows>,
    pub matrix: Cholesky,
    pub iteration_limit: IterationLimit,
    inertias: Vec<DMat3>,
    /// What each node has been given by all rows.
    given: Vec<Six>,
    steps: Vec<Six>,
    is_factored: bool,
    /// Otherwise the velocities are safe, but the impulses may be far past their bounds.
    pub has_converged: bool,
}

#[inline(always)]
pub(super) fn six([linear, angular]: Twist) -> Six {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
}

#[inline(always)]
pub(super) fn twist(&[a, b, c, d, e, f]: &Six) -> Twist {
    [DVec3::new(a, b, c), DVec3::new(d, e, f)]
}

impl ConstraintRow {
    #[inline(always)]
    pub fn speed_of(&self, velocities: &[Six]) -> f64 {
        let of = |end: usize| velocities.get(self.nodes[end] as usize).map_or(0.0, |it| dot(&self.jacobian[end], it));
        of(0) + of(1)
    }

    #[inline(always)]
    pub fn is_iterated(&self) -> bool {
        self.link.is_none() && !self.nodes.contains(&FIXED)
    }

    /// Adds an `impulse` along it to those of its nodes.
    #[inline(always)]
    fn add_to(&self, impulses: &mut [Six], impulse: f64) {
        for end in 0..2 {
            if let Some(sum) = impulses.get_mut(self.nodes[end] as usize).filter(|_| impulse != 0.0) {
                sum.iter_mut().zip(&self.jacobian[end]).for_each(|(sum, share)| *sum += share * impulse);
            }
        }
    }

    /// Chooses its first side, from the impulse that its `offset` expects.
    #[inline(always)]
    pub fn start(&mut self) {
        let [least, most] = self.bounds;
        if least > f64::NEG_INFINITY {
            let (short, margin) = (self.goal - self.speed, 1e-3 * least.abs());
            self.side = match self.offset {
                _ if least == most => BoundSide::Lower,
                offset if offset <= least + margin && short <= 0.0 => BoundSide::Lower,
                offset if offset >= most - margin && short >= 0.0 => BoundSide::Upper,
                _ => BoundSide::Between,
            };
            self.offset = self.offset.max(least).min(most);
        }
    }

    /// Its impulse after a `share` of the step, if it had no bounds.
    #[inline(always)]
    fn unbounded(&self, share: f64) -> f64 {
        self.offset + self.stiffness * (self.goal - self.speed - self.step * share)
    }

    /// Its impulse now, on its side.
    #[inline(always)]
    fn on_side(&self) -> f64 {
        match self.side {
            BoundSide::Lower => self.bounds[0],
            BoundSide::Between => self.unbounded(0.0),
            BoundSide::Upper => self.bounds[1],
        }
    }

    /// The side that it is on after a `share` of the step. It stays on its own unless it is clearly past the border.
    #[inline(always)]
    fn side_after(&self, share: f64) -> BoundSide {
        let ([least, most], impulse) = (self.bounds, self.unbounded(share));
        let margin = self.slack * if self.side == BoundSide::Between { -self.mass } else { self.stiffness };
        match self.side {
            _ if least == most => BoundSide::Lower,
            BoundSide::Lower | BoundSide::Between if impulse < least + margin => BoundSide::Lower,
            BoundSide::Upper | BoundSide::Between if impulse > most - margin => BoundSide::Upper,
            BoundSide::Lower if impulse > most => BoundSide::Upper,
            BoundSide::Upper if impulse < least => BoundSide::Lower,
            _ => BoundSide::Between,
        }
    }
}

impl NewtonSolver {
    /// Starts afresh, from the velocities and with the impulses that the rows say that those have had.
    pub fn begin(&mut self) {
        self.inertias.clear();
        self.inertias.extend(self.nodes.iter().map(|node| tensor(node.rotation, node.moments)));
        self.given.clear();
        self.given.resize(self.nodes.len(), [0.0; 6]);
        self.rows.iter().for_each(|row| row.add_to(&mut self.given, row.impulse));
        self.is_factored = false;
    }

    /// Factors the masses with the rows that `is_in`.
    #[inline(always)]
    pub fn factor(&mut self, is_in: impl Fn(&ConstraintRow) -> bool) {
        self.matrix.clear();
        for ((block, node), inertia) in self.matrix.diagonal.iter_mut().zip(&self.nodes).zip(&self.inertias) {
            *block = Default::default();
            for axis in 0..3 {
                block[axis][axis] = node.mass;
                block[3 + axis][3..].copy_from_slice(&inertia.col(axis).to_array());
            }
        }
        for row in &self.rows {
            if !is_in(row) {
                continue;
            }
            let stiffness = if row.is_iterated() { 2.0 * row.stiffness } else { row.stiffness };
            for end in 0..2 {
                if row.nodes[end] != FIXED {
                    self.matrix.add_to_node(row.nodes[end], &row.jacobian[end], stiffness);
                }
            }
            if let Some(link) = row.link {
                self.matrix.add_to_link(link, &row.jacobian, row.stiffness);
            }
        }
        self.matrix.factor(|node, row| {
            let node = &self.nodes[node as usize];
            0.5 * if row < 3 { node.mass } else { node.moments.min_element() }
        });
    }

    /// Changes the velocities until the rows are met. It may be called again once goals have changed.
    pub fn solve<W: SimdFloat>(&mut self) {
        let IterationLimit(rounds, tolerance) = self.iteration_limit;
        for _ in 0..rounds {
            self.has_converged = W::enabled(
                #[inline(always)]
                || {
                    for _ in 0..MAX_NEWTON_STEPS {
                        if self.step() {
                            return true;
                        }
                    }
                    false
                },
            );
            let mut is_settled = true;
            for row in self.rows.iter_mut().filter(|row| !row.is_soft) {
                row.offset = row.impulse.max(row.bounds[0]).min(row.bounds[1]);
                // A row that was centred on the wrong impulse has missed its goal, as after an impact or a release.
                is_settled &= row.side != BoundSide::Between || (row.goal - row.speed).abs() <= MISS * row.slack;
            }
            for friction in &self.frictions {
                let [is_off, has_changed] = friction.bound(&mut self.rows, tolerance);
                (is_settled, self.is_factored) = (is_settled && !is_off, self.is_factored && !has_changed);
            }
            if is_settled || !self.has_converged {
                return;
            }
        }
    }

    /// One step of Newton's. Says whether it reached the least value.
    #[inline(always)]
    fn step(&mut self) -> bool {
        if !self.is_factored {
            self.factor(|row| row.side == BoundSide::Between);
        }
        self.steps.clear();
        self.steps.extend(self.given.iter().map(|given| given.map(|number| -number)));
        for row in &self.rows {
            row.add_to(&mut self.steps, row.on_side());
        }
        self.matrix.solve(&mut self.steps);
        let (mut is_exact, mut is_slight) = (true, true);
        for row in &mut self.rows {
            row.step = row.speed_of(&self.steps);
            is_slight &= row.step.abs() <= row.slack;
            is_exact &= row.bounds[0] == f64::NEG_INFINITY || row.side_after(1.0) == row.side;
        }

        let share = if is_exact { 1.0 } else { self.search() };
        for node in 0..self.nodes.len() {
            let (step, momentum) = (self.steps[node], self.momentum_of_step(node));
            for index in 0..6 {
                self.velocities[node][index] += step[index] * share;
                self.given[node][index] += momentum[index] * share;
            }
        }
        self.is_factored = true;
        for row in &mut self.rows {
            let whole = if row.side == BoundSide::Between { row.unbounded(1.0) } else { row.on_side() };
            row.impulse += (whole - row.impulse) * share;
            if !is_exact && row.bounds[0] > f64::NEG_INFINITY {
                let side = ConstraintRow { slack: 0.0, ..*row }.side_after(share);
                self.is_factored &= std::mem::replace(&mut row.side, side) == side;
            }
            row.speed += row.step * share;
        }
        is_exact || is_slight || (self.is_factored && share == 0.0)
    }

    #[inline(always)]
    fn momentum_of_step(&self, node: usize) -> Six {
        let [linear, angular] = twist(&self.steps[node]);
        six([linear * self.nodes[node].mass, self.inertias[node] * angular])
    }

    /// The fraction of the step at which the function is least. Its slope along the step is piecewise linear.
    #[inline(always)]
    fn search(&self) -> f64 {
        let (mut first, mut rise) = (0.0, 0.0);
        for (node, step) in self.steps.iter().enumerate() {
            (first, rise) = (first + dot(step, &self.given[node]), rise + dot(step, &self.momentum_of_step(node)));
        }
        let mut bounded = Vec::new();
        for row in &self.rows {
            let ([least, most], start, fall) = (row.bounds, row.unbounded(0.0), row.stiffness * row.step);
            let (low, high) = (start.min(start - 2.0 * fall), start.max(start - 2.0 * fall));
            if low >= least && high <= most {
                (first, rise) = (first - row.step * start, rise + row.step * fall);
            } else if high <= least || low >= most {
                first -= row.step * start.max(least).min(most);
            } else {
                bounded.push([row.step, start, fall, least, most]);
            }
        }
        let slope_at = |share: f64| {
            bounded.iter().fold((first + rise * share, rise), |(slope, rise), &[step, start, fall, least, most]| {
                let impulse = start - fall * share;
                let is_between = impulse > least && impulse < most;
                (slope - step * impulse.max(least).min(most), rise + if is_between { step * fall } else { 0.0 })
            })
        };
        if slope_at(0.0).0 >= 0.0 {
            return 0.0;
        }
        let (mut low, mut high, mut share) = (0.0, 2.0, 1.0);
        for _ in 0..MAX_SEARCH_STEPS {
            let (slope, rise) = slope_at(share);
            (low, high) = if slope < 0.0 { (share, high) } else { (low, share) };
            let next = share - slope / rise;
            if (next - share).abs() <= 1e-9 * share {
                return share;
            }
            share = if next > low && next < high { next } else { (low + high) / 2.0 };
        }
        low
    }
}

impl FrictionRows {
    /// Sets the bounds of friction from the points' impulses. Says whether an impulse is off by more than a share
    /// `tolerance` of its bound, and whether the matrix has changed.
    fn bound(&self, rows: &mut [ConstraintRow], tolerance: f64) -> [bool; 2] {
        let (points, slides) = rows[self.rows.clone()].split_at_mut(self.rows.len() - 3);
        let sliding = self.coefficient * points.iter().map(|point| point.offset).sum::<f64>();
        let twisting =
            self.coefficient * points.iter().zip(self.radii).map(|(it, radius)| it.offset * radius).sum::<f64>();
        let (mut is_off, mut has_changed) = (false, false);
        for (row, limit) in slides.iter_mut().zip([sliding, sliding, twisting]) {
            let (was, side) = (row.bounds[1], row.side);
            let error = if side == BoundSide::Between { row.impulse.abs() - limit } else { (limit - was).abs() };
            is_off |= error > tolerance * limit + row.slack * row.mass;
            (row.bounds, row.offset) = ([-limit, limit], row.offset.max(-limit).min(limit));
            row.side = match side {
                _ if limit == 0.0 => BoundSide::Lower,
                BoundSide::Between if error <= 0.0 => side,
                BoundSide::Between => {
                    if row.impulse < 0.0 {
                        BoundSide::Lower
                    } else {
                        BoundSide::Upper
                    }
                }
                // It sticks if its new bound would stop even its own nodes' slip.
                _ if (row.speed - row.goal).abs() * row.mass < limit - was => BoundSide::Between,
                _ => {
                    if row.speed > row.goal {
                        BoundSide::Lower
                    } else {
                        BoundSide::Upper
                    }
                }
            };
            has_changed |= (row.side == BoundSide::Between) != (side == BoundSide::Between);
        }
        let has_turned = self.steer(rows);
        [is_off, has_changed || has_turned]
    }

    /// The first row of sliding lies along the slip or the force. While that one slides, the second is a damper that
    /// turns the force against the slip; while it sticks, so does the second. Says whether the second has changed.
    pub fn steer(&self, rows: &mut [ConstraintRow]) -> bool {
        let [along, across, _] = &mut rows[self.rows.end - 3..self.rows.end] else {
            unreachable!("the range has three")
        };
        let (was, limit, is_soft) = (across.stiffness, along.bounds[1], along.side != BoundSide::Between);
        let damping = limit / (along.speed - along.goal).abs().max(along.slack);
        let stiffness = if is_soft { damping.min(along.stiffness) } else { along.stiffness };
        let is_same = limit == 0.0 || (is_soft == across.is_soft && stiffness <= 2.0 * was && was <= 2.0 * stiffness);
        if !is_same {
            (across.is_soft, across.stiffness, across.side) = (is_soft, stiffness, BoundSide::Between);
            across.offset = if is_soft { 0.0 } else { across.offset };
        }
        !is_same
    }
}
