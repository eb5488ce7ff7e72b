//! Solves constraint rows with bounds on their impulses, by an active set.
//!
//! A row that isn't at a bound is a very stiff penalty, and the velocities that balance all of them come from one
//! factorisation. Rows that overshoot their bounds, or that should leave them, change sides, and it is solved again.

use std::ops::Range;

use glam::DVec3;

use super::cholesky::{Cholesky, Six, dot};
use crate::inertia::tensor;
use crate::simd::Wide;
use crate::solve::bodies::Twist;

/// Stands for an end that doesn't yield.
pub(super) const FIXED: u32 = u32::MAX;
/// The rounds after which a row changes sides only the way that holds harder without passing a limit of force, so that
/// the search must end.
const FREE_ROUNDS: u32 = 8;
const MAX_ROUNDS: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Lower,
    Between,
    Upper,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub nodes: [u32; 2],
    /// Without one between two nodes that yield, the row is only iterated.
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
    pub side: Side,
    /// Whether `offset` stays as it is, which makes the row a spring or a damper.
    pub is_soft: bool,
    /// The speed and the impulse that count as none.
    pub tolerances: [f64; 2],
}

/// The rows of one manifold: those of its points, then two of sliding and one of twisting.
#[derive(Clone, Debug)]
pub(super) struct Friction {
    pub rows: Range<usize>,
    pub coefficient: f64,
    pub radii: [f64; 4],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub mass: f64,
    pub moments: DVec3,
    pub rotation: glam::DQuat,
}

#[derive(Default)]
pub(super) struct Problem {
    pub nodes: Vec<Node>,
    pub velocities: Vec<Six>,
    pub rows: Vec<Row>,
    pub frictions: Vec<Friction>,
    pub matrix: Cholesky,
    pub changes: Vec<Six>,
}

#[inline(always)]
pub(super) fn six([linear, angular]: Twist) -> Six {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
}

#[inline(always)]
pub(super) fn twist(&[a, b, c, d, e, f]: &Six) -> Twist {
    [DVec3::new(a, b, c), DVec3::new(d, e, f)]
}

impl Row {
    #[inline(always)]
    pub fn speed(&self, velocities: &[Six]) -> f64 {
        let of = |end: usize| velocities.get(self.nodes[end] as usize).map_or(0.0, |it| dot(&self.jacobian[end], it));
        of(0) + of(1)
    }

    /// Chooses its first side, from the impulse that its `offset` expects.
    #[inline(always)]
    pub fn start(&mut self, velocities: &[Six]) {
        let [least, most] = self.bounds;
        if least == f64::NEG_INFINITY {
            return;
        }
        let (short, margin) = (self.goal - self.speed(velocities), 1e-3 * least.abs());
        self.side = match self.offset {
            _ if least == most => Side::Lower,
            offset if offset <= least + margin && short <= 0.0 => Side::Lower,
            offset if offset >= most - margin && short >= 0.0 => Side::Upper,
            _ => Side::Between,
        };
        self.offset = self.offset.max(least).min(most);
    }

    /// Changes sides if it should, and says whether it did.
    #[inline(always)]
    fn review(&mut self, speed: f64, is_free: bool) -> bool {
        let ([least, most], [slack, trifle]) = (self.bounds, self.tolerances);
        let is_one_way = most == f64::INFINITY;
        let wanted = self.offset + self.stiffness * (self.goal - speed);
        let side = match self.side {
            Side::Between if self.impulse < least - trifle && (is_free || !is_one_way) => Side::Lower,
            Side::Between if self.impulse > most + trifle => Side::Upper,
            _ if least == most || !(is_free || is_one_way) => self.side,
            Side::Lower if wanted > least + self.stiffness * slack => Side::Between,
            Side::Upper if wanted < most - self.stiffness * slack => Side::Between,
            side => side,
        };
        std::mem::replace(&mut self.side, side) != side
    }
}

impl Problem {
    /// Factors the masses with the rows that `is_in`.
    #[inline(always)]
    pub fn factor(&mut self, is_in: impl Fn(&Row) -> bool) {
        self.matrix.clear();
        for (block, node) in self.matrix.diagonal.iter_mut().zip(&self.nodes) {
            let inertia = tensor(node.rotation, node.moments);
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
            let is_iterated = row.link.is_none() && !row.nodes.contains(&FIXED);
            for end in 0..2 {
                if row.nodes[end] != FIXED {
                    let stiffness = if is_iterated { 2.0 * row.stiffness } else { row.stiffness };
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

    /// Changes the velocities until the rows are met. If `is_factored`, the matrix is that of the rows' present sides.
    pub fn solve<W: Wide>(&mut self, mut is_factored: bool) {
        W::enabled(
            #[inline(always)]
            || {
                for round in 0..MAX_ROUNDS {
                    if !is_factored {
                        self.factor(|row| row.side == Side::Between);
                    }
                    is_factored = !self.round(round < FREE_ROUNDS);
                    if is_factored {
                        return;
                    }
                }
                self.factor(|row| row.side == Side::Between);
            },
        );
    }

    /// Solves with the rows on their present sides. Says whether any side or bound has changed since.
    #[inline(always)]
    fn round(&mut self, is_free: bool) -> bool {
        self.changes.clear();
        self.changes.resize(self.nodes.len(), [0.0; 6]);
        for row in &mut self.rows {
            let wanted = match row.side {
                Side::Lower => row.bounds[0],
                Side::Upper => row.bounds[1],
                Side::Between => row.offset + row.stiffness * (row.goal - row.speed(&self.velocities)),
            };
            let change = wanted - std::mem::replace(&mut row.impulse, wanted);
            if change != 0.0 {
                for end in 0..2 {
                    if let Some(sum) = self.changes.get_mut(row.nodes[end] as usize) {
                        (0..6).for_each(|index| sum[index] += row.jacobian[end][index] * change);
                    }
                }
            }
        }
        self.matrix.solve(&mut self.changes);
        for (velocity, change) in self.velocities.iter_mut().zip(&self.changes) {
            (0..6).for_each(|index| velocity[index] += change[index]);
        }

        let mut has_changed = false;
        for row in self.rows.iter_mut().filter(|row| row.side == Side::Between) {
            row.impulse -= row.stiffness * row.speed(&self.changes);
        }
        for friction in &self.frictions {
            has_changed |= friction.bound(&mut self.rows, &self.velocities);
        }
        for row in &mut self.rows {
            if !row.is_soft {
                row.offset = row.impulse.max(row.bounds[0]).min(row.bounds[1]);
            }
            if row.bounds[0] > f64::NEG_INFINITY {
                has_changed |= row.review(row.speed(&self.velocities), is_free);
            }
        }
        for friction in &self.frictions {
            has_changed |= friction.steer(&mut self.rows, &self.velocities);
        }
        has_changed
    }
}

impl Friction {
    /// Sets the bounds of friction from the points' impulses. Says whether one that is in force has changed much.
    pub fn bound(&self, rows: &mut [Row], velocities: &[Six]) -> bool {
        let (points, slides) = rows[self.rows.clone()].split_at_mut(self.rows.len() - 3);
        let pressures = || points.iter().map(|point| point.impulse.max(0.0));
        let sliding = self.coefficient * pressures().sum::<f64>();
        let twisting = self.coefficient * pressures().zip(self.radii).map(|(it, radius)| it * radius).sum::<f64>();
        let mut has_changed = false;
        for (row, limit) in slides.iter_mut().zip([sliding, sliding, twisting]) {
            if row.bounds[1] == 0.0 && row.side != Side::Between {
                row.side = if row.speed(velocities) > row.goal { Side::Lower } else { Side::Upper };
            }
            has_changed |=
                row.side != Side::Between && (limit - row.impulse.abs()).abs() > 2e-3 * limit + row.tolerances[1];
            row.bounds = [-limit, limit];
        }
        has_changed
    }

    /// The first row of sliding lies along the slip or the force. While that one slides, the second is a damper that
    /// turns the force against the slip; while it sticks, so does the second. Says whether the second has changed.
    pub fn steer(&self, rows: &mut [Row], velocities: &[Six]) -> bool {
        let [along, across, _] = &mut rows[self.rows.end - 3..self.rows.end] else {
            unreachable!("the range has three")
        };
        let (was, limit) = (across.stiffness, along.bounds[1]);
        let is_soft = along.side != Side::Between;
        let damping = limit / (along.speed(velocities) - along.goal).abs().max(along.tolerances[0]);
        let stiffness = if is_soft { damping.min(along.stiffness) } else { along.stiffness };
        let is_same = is_soft == across.is_soft && stiffness <= 2.0 * was && was <= 2.0 * stiffness;
        if !is_same {
            (across.is_soft, across.stiffness, across.side) = (is_soft, stiffness, Side::Between);
            across.offset = if is_soft { 0.0 } else { across.offset };
        }
        !is_same
    }
}
