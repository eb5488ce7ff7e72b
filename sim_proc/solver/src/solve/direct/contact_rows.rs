//! Chooses the contacts that an island's direct solver takes, and builds their constraint rows.

use std::ops::Range;

use glam::DVec3;

use super::DirectSolver;
use super::cholesky::{Cholesky, dot};
use super::joint_rows::DirectJoint;
use super::newton::{BoundSide, ConstraintRow, FIXED, FrictionRows, NewtonSolver, six, twist};
use crate::SignedParts;
use crate::collide::{Manifold, SLOP};
use crate::simd::{NO_BODY, Scalar};
use crate::solve::body_velocities::{BodyVelocities, Twist};
use crate::solve::iterative_contacts::{ContactList, ContactRef};
use crate::solve::{Batch, Island, SolverKind};

/// The fraction of an overlap that a substep undoes.
const RECOVERY: f64 = 0.1;
/// The products of blocks that a factorisation with contacts may take: so many, and so many more for each body.
const DIRECT_BUDGET: [usize; 2] = [8192, 16];
/// The same for one of joints alone. Past it, the joints that close loops are iterated.
const JOINT_BUDGET: [usize; 2] = [65_536, 32];

/// A manifold that is being solved.
pub(super) struct DirectContact {
    contact: ContactRef,
    manifold: Manifold,
    surface: Twist,
    pub nodes: [u32; 2],
    pub block: Option<(u32, bool)>,
    rows: Range<usize>,
    /// What its rows had given when this solution began.
    earlier: Twist,
}

/// Chooses the contacts of an island that are solved directly, takes their lanes, and lays out the `matrix`.
pub(super) fn choose(
    batch: &Batch<'_, '_>,
    island: &Island,
    list: &mut ContactList,
    links: &[DirectJoint],
    matrix: &mut Cholesky,
    common: DVec3,
) -> Vec<DirectContact> {
    let (count, first) = (island.members.len(), island.members.start as u32 + 1);
    let contacts = &mut list.contacts[list.starts[island.members.start]..list.starts[island.members.end]];
    let nodes_of = |contact: &ContactRef| contact.ends.map(|end| if end == NO_BODY { FIXED } else { end - first });
    let is_edge = |nodes: &[u32; 2]| !nodes.contains(&FIXED);
    let mut chosen: Vec<_> = (0..contacts.len()).collect();
    let with_contacts = || {
        let edges = contacts.iter().map(nodes_of).chain(links.iter().map(|link| link.nodes)).filter(is_edge);
        Cholesky::new(count, &edges.collect::<Vec<_>>(), DIRECT_BUDGET[0] + DIRECT_BUDGET[1] * count)
    };
    *matrix = (batch.plan.method == SolverKind::Direct).then(with_contacts).flatten().unwrap_or_else(|| {
        let mut is_held = vec![false; count];
        links
            .iter()
            .flat_map(|link| link.nodes)
            .filter(|&node| node != FIXED)
            .for_each(|node| is_held[node as usize] = true);
        // These link no two bodies, so they cost the matrix nothing.
        chosen.retain(|&index| matches!(nodes_of(&contacts[index]), [FIXED, node] if is_held[node as usize]));
        lay_out_joints(count, links)
    });

    let direct_contact = |index: usize| {
        contacts[index].lane = None;
        let contact = contacts[index];
        let (manifold, surface) = (*contact.manifold(batch.members), contact.surface(batch, common));
        DirectContact {
            contact,
            manifold,
            surface,
            nodes: nodes_of(&contact),
            block: None,
            rows: 0..0,
            earlier: [DVec3::ZERO; 2],
        }
    };
    chosen.into_iter().map(direct_contact).collect()
}

/// The matrix of so many bodies with their joints alone.
fn lay_out_joints(count: usize, links: &[DirectJoint]) -> Cholesky {
    let mut edges: Vec<_> = links.iter().map(|link| link.nodes).filter(|nodes| !nodes.contains(&FIXED)).collect();
    Cholesky::new(count, &edges, JOINT_BUDGET[0] + JOINT_BUDGET[1] * count).unwrap_or_else(|| {
        let mut sets = crate::scene::UnionFind::new(count);
        edges.retain(|&[a, b]| sets.join(a, b));
        Cholesky::new(count, &edges, usize::MAX).expect("there is no budget")
    })
}

impl DirectContact {
    fn line(&self, direction: DVec3, arm: DVec3) -> (DVec3, [DVec3; 2]) {
        (direction, [(arm + self.manifold.offset).cross(direction), arm.cross(direction)])
    }

    /// The velocity or the travel of the mover's point at `arm` from the support's, which `of` gives for each node.
    fn relative(&self, of: impl Fn(u32) -> Twist, surface: Twist, arm: DVec3) -> DVec3 {
        let at = |[linear, angular]: Twist, arm: DVec3| linear + angular.cross(arm);
        let support =
            if self.nodes[0] == FIXED { at(surface, arm) } else { at(of(self.nodes[0]), arm + self.manifold.offset) };
        at(of(self.nodes[1]), arm) - support
    }

    fn separations<S: Scalar>(&self, bodies: &BodyVelocities<S>, elapsed: f64) -> [f64; 4] {
        let travels = self.contact.ends.map(|end| bodies.travel(end));
        let (of, surface) = (|node| travels[usize::from(node == self.nodes[1])], self.surface.map(|it| it * elapsed));
        self.manifold
            .points
            .map(|point| point.separation + self.relative(of, surface, point.arm).dot(self.manifold.normal))
    }

    fn given(rows: &[ConstraintRow]) -> Twist {
        let add = |sum: [f64; 6], row: &ConstraintRow| {
            std::array::from_fn(|index| sum[index] + row.jacobian[1][index] * row.impulse)
        };
        twist(&rows.iter().fold([0.0; 6], add))
    }

    /// The force and the torque that it last put on each end.
    pub fn last_load(&self) -> [Twist; 2] {
        let Manifold { normal, friction_force, friction_torque, offset, .. } = self.manifold;
        let force = normal * self.manifold.points.iter().map(|point| point.force).sum::<f64>() + friction_force;
        let torque = self.manifold.centre_of_pressure().cross(force) + normal * friction_torque;
        [[-force, -torque - offset.cross(force)], [force, torque]]
    }

    /// Takes the rows' impulses, which stand for `seconds`.
    pub fn note(&mut self, rows: &[ConstraintRow], seconds: f64) {
        let (rows, manifold) = (&rows[self.rows.clone()], &mut self.manifold);
        let (points, friction) = rows.split_at(rows.len() - 3);
        manifold
            .points
            .iter_mut()
            .zip(points)
            .for_each(|(point, row)| point.force = row.impulse.positive_part() / seconds);
        (manifold.friction_force, manifold.friction_torque) =
            (Self::given(&friction[..2])[0] / seconds, friction[2].impulse / seconds);
        let given = Self::given(rows);
        manifold.given = [0, 1].map(|kind| manifold.given[kind] + given[kind] - self.earlier[kind]);
    }

    pub fn store<S: Scalar>(&self, batch: &mut Batch<'_, '_>, bodies: &BodyVelocities<S>, seconds: f64) {
        let manifold = self.contact.manifold_mut(batch.members);
        let given = [0, 1].map(|kind| manifold.given[kind] + self.manifold.given[kind]);
        *manifold = Manifold { given, ..self.manifold };
        manifold
            .points
            .iter_mut()
            .zip(self.separations(bodies, seconds))
            .for_each(|(point, gap)| point.separation = gap);
    }
}

impl DirectSolver {
    /// Adds the rows of the contacts, `elapsed` into the pass. The rest is as for [`Self::add_joint_rows`].
    pub(super) fn add_contact_rows<S: Scalar>(
        &mut self,
        bodies: &BodyVelocities<S>,
        elapsed: f64,
        kick: f64,
        relaxed: Option<f64>,
    ) {
        let (scales, problem) = (&self.scales, &mut self.problem);
        let (substep, earlier) = (scales.substep, relaxed.unwrap_or(0.0) * scales.substep);
        let seconds = earlier + kick * substep;
        problem.frictions.clear();
        for direct_contact in &mut self.direct_contacts {
            let (manifold, start) = (&direct_contact.manifold, problem.rows.len());
            let (normal, slop, gaps) =
                (manifold.normal, SLOP * manifold.scale, direct_contact.separations(bodies, elapsed));
            let velocity_at = |arm| {
                direct_contact.relative(|node| twist(&problem.velocities[node as usize]), direct_contact.surface, arm)
            };
            let row_of = |problem: &NewtonSolver, line: (DVec3, [DVec3; 2]), force: f64| {
                let row = scales.row(problem, direct_contact.nodes, direct_contact.block, line, false);
                let goal = dot(&row.jacobian[1], &six(direct_contact.surface));
                ConstraintRow { goal, offset: force * seconds, impulse: force * earlier, ..row }
            };

            let (mut weights, mut centre) = (0.0, DVec3::ZERO);
            for (point, gap) in manifold.points().iter().zip(gaps) {
                let mut row = row_of(problem, direct_contact.line(normal, point.arm), point.force);
                let overlap = -gap - slop / 20.0 - scales.rounding;
                let is_off = relaxed.is_some() && point.force <= 0.0 && gap > slop / 20.0;
                row.bounds = [0.0, if is_off { 0.0 } else { f64::INFINITY }];
                row.goal -= gap.positive_part() / substep;
                if relaxed.is_none() && overlap > 0.0 {
                    row.goal += (overlap * RECOVERY / substep).min(manifold.max_push);
                    self.has_pushed |= overlap > slop / 100.0;
                }
                row.start();
                let impact_speed =
                    (row.goal - row.speed).positive_part() + row.slack * slop / (slop + gap.positive_part());
                let weight = row.offset + impact_speed * row.mass;
                (weights, centre) = (weights + weight, centre + point.arm * weight);
                problem.rows.push(row);
            }
            let centre = centre / weights;
            let radii = manifold.points.map(|point| (point.arm - centre).cross(normal).length());
            let pressure: f64 = manifold.points.iter().map(|point| point.force).sum();
            let twist_limit: f64 = manifold.points.iter().zip(radii).map(|(point, radius)| point.force * radius).sum();

            let force = manifold.friction_force.reject_from_normalized(normal);
            let sticks = force.length() < 0.99 * manifold.friction * pressure;
            let heading = if sticks { -force } else { velocity_at(centre) };
            let along =
                normal.cross(heading).cross(normal).try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
            let lines = [
                direct_contact.line(along, centre),
                direct_contact.line(normal.cross(along), centre),
                (DVec3::ZERO, [normal; 2]),
            ];
            let forces = [force.dot(along), force.dot(lines[1].0), manifold.friction_torque];
            for ((line, force), limit) in lines.into_iter().zip(forces).zip([pressure, pressure, twist_limit]) {
                let limit = limit * manifold.friction * seconds;
                let mut row = ConstraintRow { bounds: [-limit, limit], ..row_of(problem, line, force) };
                row.start();
                problem.rows.push(row);
            }
            let (rows, coefficient) = (start..problem.rows.len(), manifold.friction);
            if !sticks && pressure > 0.0 {
                problem.rows[rows.end - 3].side = BoundSide::Lower;
            }
            let friction = FrictionRows { rows: rows.clone(), coefficient, radii };
            friction.steer(&mut problem.rows);
            problem.frictions.push(friction);
            (direct_contact.earlier, direct_contact.rows) = (DirectContact::given(&problem.rows[rows.clone()]), rows);
        }
    }
}
