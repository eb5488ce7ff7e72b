//! The direct solver of one island, in f64: its joints, and its contacts where iteration would fail.
//!
//! Each substep finds the velocities that leave every joint whole *after* the bodies have moved (SHAKE), and the last
//! takes the joints' speeds to zero (RATTLE). That is symplectic, so what swings freely keeps its energy.

mod cholesky;
mod contact_rows;
mod joint_rows;
mod newton;

use glam::{DQuat, DVec3};

pub(crate) use cholesky::{Cholesky, Six, dot};

use super::body_velocities::{BodyVelocities, Twist};
use super::iterative_contacts::ContactList;
use super::joint_jacobians::JacobianRow;
use super::{Batch, BatchBody, Island};
use crate::inertia::turn_freely;
use crate::simd::{Scalar, SimdFloat};
use contact_rows::DirectContact;
use joint_rows::DirectJoint;
use newton::{BodyNode, BoundSide, ConstraintRow, FIXED, IterationLimit, NewtonSolver, six, twist};

/// The times that a substep may be solved again, for what its first solution showed.
const MAX_CORRECTIONS: usize = 8;
/// How closely an island's rows are met, and how closely if its plan is rough.
const ACCURACY: [Accuracy; 2] = [
    Accuracy { tolerance: 1e-6, stiffness: 1e3, iteration_limit: IterationLimit(6, 2e-3) },
    Accuracy { tolerance: 2e-3, stiffness: 30.0, iteration_limit: IterationLimit(2, 0.25) },
];
/// How many times its island's whole mass the stiffness of a row with no bounds is.
const STIFFNESS: f64 = 1e4;
/// Radians that a body may turn in a substep that isn't coarse.
const MAX_TURN: f64 = 0.1;
/// The time constant with which a raised inertia returns to the true one.
const INERTIA_SECONDS: f64 = 0.5;
/// The most that a row's stiffness may be, over the mass that it acts on. Past it, f64 would lose that mass.
const MAX_CONDITION: f64 = 1e11;

#[derive(Clone, Copy, Debug)]
struct Accuracy {
    /// The fraction of the island's size, or the angle, by which a joint may be out after a substep.
    tolerance: f64,
    /// How many times the island's whole mass the stiffness of a row with bounds is.
    stiffness: f64,
    iteration_limit: IterationLimit,
}

/// The typical sizes that an island's tolerances and stiffnesses are scaled by.
#[derive(Clone, Debug)]
struct IslandScales {
    /// More than any row can have to move: a mass and a moment of inertia.
    inertia: [f64; 2],
    /// The size of its smallest body.
    length: f64,
    /// Each body's inverse mass, and the greatest of its inverse moments.
    inverse_inertias: Vec<[f64; 2]>,
    accuracy: Accuracy,
    /// Metres that rounding may have moved a body by.
    rounding: f64,
    substep: f64,
}

/// A body's state beyond its node.
#[derive(Clone, Copy, Debug)]
struct DirectBody {
    /// From where the island's first body began the pass, less the island's common motion.
    position: DVec3,
    /// Where a trial has turned it, and with what angular velocity.
    turned: (DQuat, DVec3),
    /// Before this substep's forces.
    before: Six,
    /// As the records last had it.
    loaded: Six,
    /// What a solution starts from.
    start: Six,
    /// The mass and the moment that it is taken to have at least.
    least: [f64; 2],
    /// What those would have had to be raised to in this pass.
    needed: [f64; 2],
    is_held: bool,
}

pub(super) struct DirectSolver {
    /// The record of its first body.
    first: u32,
    problem: NewtonSolver,
    body_states: Vec<DirectBody>,
    links: Vec<DirectJoint>,
    direct_contacts: Vec<DirectContact>,
    /// The joints' Jacobians now, and after a trial.
    lines: [Vec<JacobianRow>; 2],
    scales: IslandScales,
    /// Whether the last substep undid an error, and so gave speed that must be taken back.
    pub has_pushed: bool,
    /// Whether a body has turned too far in a substep, or lost energy to a raised inertia.
    pub is_coarse: bool,
    has_iterated_contacts: bool,
    /// The changes of velocity that the iterated contacts are being shown.
    previews: Vec<Twist>,
    /// The mass and the moment that each body needs, to be stable.
    needs: Vec<[f64; 2]>,
    /// Whether the matrix is that of the joints alone, for bounces.
    is_ready_to_respond: bool,
    /// The substeps' worth of force that the rows' impulses stand for.
    kick: f64,
}

impl IslandScales {
    fn new(members: &[BatchBody<'_>], links: &[DirectJoint], accuracy: Accuracy, substep: f64) -> Self {
        let (origin, bodies) = (members[0].state.position, members.iter().map(|member| &*member.body));
        let mass: f64 = bodies.clone().map(|body| body.mass).sum();
        let spread = members.iter().map(|member| member.state.position.distance_squared(origin)).fold(0.0, f64::max);
        let extent = spread.sqrt() + links.iter().map(DirectJoint::reach).fold(0.0, f64::max);
        Self {
            inertia: [
                mass,
                mass * extent * extent + bodies.clone().map(|body| body.moments.max_element()).sum::<f64>(),
            ],
            inverse_inertias: bodies
                .clone()
                .map(|body| [body.mass.recip(), body.moments.min_element().recip()])
                .collect(),
            length: bodies.map(|body| body.scale).fold(f64::INFINITY, f64::min),
            accuracy,
            rounding: 4.0 * f64::EPSILON * origin.abs().max_element(),
            substep,
        }
    }

    /// A row with no goal or bounds yet. One that `is_firm` will get none.
    #[inline(always)]
    fn row(
        &self,
        problem: &NewtonSolver,
        nodes: [u32; 2],
        link: Option<(u32, bool)>,
        line: (DVec3, [DVec3; 2]),
        is_firm: bool,
    ) -> ConstraintRow {
        let (linear, angular) = line;
        let (is_turning, mut inverse_mass) = (linear == DVec3::ZERO, 0.0);
        for (node, angular) in nodes.into_iter().zip(angular) {
            if let Some([linear_ease, angular_ease]) = self.inverse_inertias.get(node as usize) {
                inverse_mass += linear.length_squared() * linear_ease + angular.length_squared() * angular_ease;
            }
        }
        let (mass, factor) =
            (inverse_mass.max(1e-300).recip(), if is_firm { STIFFNESS } else { self.accuracy.stiffness });
        let mut row = ConstraintRow {
            nodes,
            link,
            jacobian: [six([-linear, -angular[0]]), six([linear, angular[1]])],
            goal: 0.0,
            stiffness: (factor * self.inertia[usize::from(is_turning)]).min(MAX_CONDITION * mass),
            offset: 0.0,
            bounds: [f64::NEG_INFINITY, f64::INFINITY],
            impulse: 0.0,
            speed: 0.0,
            step: 0.0,
            side: BoundSide::Between,
            is_soft: false,
            mass,
            slack: self.accuracy.tolerance / 10.0 * if is_turning { 1.0 } else { self.length },
        };
        row.speed = row.speed_of(&problem.velocities);
        if row.is_iterated() {
            row.stiffness = mass;
        }
        row
    }
}

impl DirectSolver {
    /// Takes the lanes from the contacts that it will solve. The pass starts `time` into the step.
    pub fn new<S: Scalar>(
        batch: &Batch<'_, '_>,
        island: &Island,
        list: &mut ContactList,
        bodies: &BodyVelocities<S>,
        time: f64,
    ) -> Self {
        let (members, first) = (&batch.members[island.members.clone()], island.members.start as u32 + 1);
        let (origin, common) = (members[0].state.position, bodies.units[first as usize].velocity);
        let (mut problem, mut body_states) = (NewtonSolver::default(), Vec::with_capacity(members.len()));
        for member in members {
            let (least, rotation) = (member.body.least_inertia, member.state.rotation);
            let (mass, moments) = (member.body.mass.max(least[0]), member.body.moments.max(DVec3::splat(least[1])));
            let (position, turned, still) = (member.state.position - origin, (rotation, DVec3::ZERO), [0.0; 6]);
            problem.nodes.push(BodyNode { mass, moments, rotation });
            body_states.push(DirectBody {
                position,
                turned,
                before: still,
                loaded: still,
                start: still,
                least,
                needed: [0.0; 2],
                is_held: false,
            });
        }
        problem.velocities = vec![[0.0; 6]; members.len()];
        let mut links: Vec<_> =
            island.joints.clone().map(|place| DirectJoint::new(batch, island, place, origin, common, time)).collect();
        let mut direct_contacts = contact_rows::choose(batch, island, list, &links, &mut problem.matrix, common);
        for link in &mut links {
            link.block =
                Some(link.nodes).filter(|nodes| !nodes.contains(&FIXED)).and_then(|nodes| problem.matrix.link(nodes));
            link.nodes
                .iter()
                .filter(|&&node| node != FIXED)
                .for_each(|&node| body_states[node as usize].is_held = true);
        }
        for direct_contact in &mut direct_contacts {
            direct_contact.block = Some(direct_contact.nodes)
                .filter(|nodes| !nodes.contains(&FIXED))
                .and_then(|nodes| problem.matrix.link(nodes));
        }

        let scales = IslandScales::new(members, &links, ACCURACY[usize::from(batch.plan.is_rough)], bodies.substep);
        problem.iteration_limit = scales.accuracy.iteration_limit;
        let contacts = list.starts[island.members.end] - list.starts[island.members.start];
        let has_iterated_contacts = direct_contacts.len() < contacts;
        let lines = [Vec::with_capacity(8 * links.len()), Vec::with_capacity(8 * links.len())];
        let mut system = Self {
            first,
            problem,
            body_states,
            links,
            direct_contacts,
            lines,
            scales,
            has_pushed: false,
            is_coarse: false,
            has_iterated_contacts,
            previews: Vec::new(),
            needs: Vec::new(),
            is_ready_to_respond: false,
            kick: 1.0,
        };
        system.place_joints(0.0);
        system.accept_joints();
        system
    }

    /// Whether a joint holds the body with this record.
    pub fn holds(&self, body: u32) -> bool {
        self.body_states.get(body.wrapping_sub(self.first) as usize).is_some_and(|body_state| body_state.is_held)
    }

    /// Notes the velocities before a kick.
    pub fn begin<S: Scalar>(&mut self, bodies: &BodyVelocities<S>) {
        self.is_ready_to_respond = false;
        if self.links.iter().any(DirectJoint::remembers_speed) {
            (self.first..)
                .zip(&mut self.body_states)
                .for_each(|(body, body_state)| body_state.before = six(bodies.velocity(body)));
        }
    }

    /// How each body's velocity changes when two are `given` an impulse and an angular impulse.
    pub fn response(&mut self, ends: [u32; 2], given: [Twist; 2]) -> Vec<(u32, Twist)> {
        if !std::mem::replace(&mut self.is_ready_to_respond, true) {
            self.problem.rows.clear();
            self.add_joint_rows(1.0, None);
            self.problem.begin();
            self.problem.factor(|row| row.bounds[0] == f64::NEG_INFINITY && !row.is_soft);
        }
        let mut changes = vec![[0.0; 6]; self.body_states.len()];
        for (end, given) in ends.into_iter().zip(given) {
            changes.get_mut(end.wrapping_sub(self.first) as usize).into_iter().for_each(|change| *change = six(given));
        }
        self.problem.matrix.solve(&mut changes);
        (self.first..).zip(changes.iter().map(twist)).collect()
    }

    /// Applies the rows' last forces for a `kick` of so many substeps, until the rows are solved. Without them the
    /// iterated contacts would find nothing to bear.
    pub fn preview<S: Scalar>(&mut self, bodies: &mut BodyVelocities<S>, kick: f64) {
        if !self.has_iterated_contacts {
            return;
        }
        self.previews.resize(self.body_states.len(), [DVec3::ZERO; 2]);
        let joints = self.links.iter().flat_map(|link| {
            self.lines[0][link.rows.clone()].iter().zip(link.forces).map(|(line, force)| {
                (link.nodes, [[-line.linear, -line.angular[0]], [line.linear, line.angular[1]]], force)
            })
        });
        for (nodes, loads, force) in joints.chain(
            self.direct_contacts.iter().map(|direct_contact| (direct_contact.nodes, direct_contact.last_load(), 1.0)),
        ) {
            for (node, load) in nodes.into_iter().zip(loads).filter(|&(node, _)| node != FIXED) {
                let sum = &mut self.previews[node as usize];
                *sum = [0, 1].map(|kind| sum[kind] + load[kind] * (force * kick * self.scales.substep));
            }
        }
        for (body, preview) in (self.first..).zip(&mut self.previews) {
            *preview = bodies.response(body, *preview);
            bodies.add_velocity(body, *preview);
        }
    }

    fn load<S: Scalar>(&mut self, bodies: &mut BodyVelocities<S>) {
        (self.first..).zip(self.previews.drain(..)).for_each(|(body, it)| bodies.add_velocity(body, [-it[0], -it[1]]));
        for ((body, body_state), velocity) in
            (self.first..).zip(&mut self.body_states).zip(&mut self.problem.velocities)
        {
            body_state.loaded = six(bodies.velocity(body));
            (*velocity, body_state.start) = (body_state.loaded, body_state.loaded);
        }
    }

    /// Solves the substep that starts `elapsed` into the pass, after a `kick` of so many substeps, and moves the
    /// bodies.
    pub fn advance<W: SimdFloat>(&mut self, bodies: &mut BodyVelocities<W::Scalar>, elapsed: f64, kick: f64) {
        let substep = self.scales.substep;
        self.load(bodies);
        (self.kick, self.has_pushed) = (kick, false);
        let (mut is_fresh, mut has_given_up, mut last_surprise) = (true, false, f64::INFINITY);
        for correction in 0.. {
            if is_fresh {
                self.problem
                    .velocities
                    .iter_mut()
                    .zip(&self.body_states)
                    .for_each(|(velocity, body_state)| *velocity = body_state.start);
                self.problem.rows.clear();
                self.add_joint_rows(kick, None);
                self.add_contact_rows(bodies, elapsed, kick, None);
                self.problem.begin();
            }
            self.problem.solve::<W>();
            is_fresh = correction < MAX_CORRECTIONS && self.stiffen(kick);
            if is_fresh {
                continue;
            }
            for ((body_state, node), velocity) in
                self.body_states.iter_mut().zip(&self.problem.nodes).zip(&self.problem.velocities)
            {
                body_state.turned = turn_freely(node.rotation, twist(velocity)[1], node.moments, substep);
            }
            self.place_joints_after(elapsed + substep);
            if has_given_up {
                break;
            }
            let surprise = self.correct_joints();
            if surprise <= 1.0 || (correction >= MAX_CORRECTIONS && surprise < last_surprise) {
                break;
            }
            // Where the joints can't be made whole, meeting their speeds alone is safe: it only loses energy.
            if surprise >= std::mem::replace(&mut last_surprise, surprise) || surprise.is_nan() {
                self.forget_curvatures();
                (is_fresh, has_given_up, self.has_pushed) = (true, true, true);
            }
        }
        self.note_impulses(kick);

        for (((body, body_state), node), velocity) in
            (self.first..).zip(&mut self.body_states).zip(&mut self.problem.nodes).zip(&self.problem.velocities)
        {
            let ([linear, angular], loaded) = (twist(velocity), twist(&body_state.loaded));
            self.is_coarse |= angular.length_squared() * substep * substep > MAX_TURN * MAX_TURN;
            bodies.add_travel(body, [linear * substep, angular * substep]);
            bodies.add_velocity(body, [linear - loaded[0], body_state.turned.1 - loaded[1]]);
            (body_state.position, node.rotation) = (body_state.position + linear * substep, body_state.turned.0);
        }
        self.accept_joints();
    }

    /// Solves the last substep again for speeds alone, now that the bodies have moved and had a further `kick`.
    pub fn relax<W: SimdFloat>(&mut self, bodies: &mut BodyVelocities<W::Scalar>, elapsed: f64, kick: f64) {
        self.load(bodies);
        self.problem.rows.clear();
        self.add_joint_rows(kick, Some(self.kick));
        self.add_contact_rows(bodies, elapsed, kick, Some(self.kick));
        self.problem.begin();
        self.problem.solve::<W>();
        self.note_impulses(self.kick + kick);
        for ((body, body_state), velocity) in (self.first..).zip(&self.body_states).zip(&self.problem.velocities) {
            bodies.add_velocity(body, twist(&std::array::from_fn(|index| velocity[index] - body_state.loaded[index])));
        }
    }

    /// Keeps the rows' forces, and adds to the totals. The impulses stand for `kick` substeps.
    fn note_impulses(&mut self, kick: f64) {
        // Forces that can't be trusted are better forgotten than started from.
        let (rows, seconds) =
            (&self.problem.rows, if self.problem.has_converged { kick * self.scales.substep } else { f64::INFINITY });
        self.links.iter_mut().for_each(|link| link.note(rows, seconds));
        self.direct_contacts.iter_mut().for_each(|direct_contact| direct_contact.note(rows, seconds));
    }

    pub fn store<S: Scalar>(&self, batch: &mut Batch<'_, '_>, bodies: &BodyVelocities<S>, seconds: f64) {
        let members = batch.members[self.first as usize - 1..].iter_mut();
        for ((member, node), body_state) in members.zip(&self.problem.nodes).zip(&self.body_states) {
            member.state.rotation = node.rotation;
            member.body.least_inertia = [0, 1].map(|kind| {
                body_state.needed[kind]
                    .min(body_state.least[kind])
                    .max(body_state.least[kind] * (1.0 - seconds / INERTIA_SECONDS))
            });
        }
        self.links.iter().for_each(|link| link.store(batch));
        self.direct_contacts.iter().for_each(|direct_contact| direct_contact.store(batch, bodies, seconds));
    }
}
