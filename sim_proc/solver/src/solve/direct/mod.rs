//! The direct solver of one island, in f64: its joints, and its contacts where iteration would fail.
//!
//! Each substep finds the velocities that leave every joint whole *after* the bodies have moved (SHAKE), and the last
//! takes the joints' speeds to zero (RATTLE). That is symplectic, so what swings freely keeps its energy.

mod cholesky;
mod contacts;
mod joints;
mod lines;
mod rows;

use glam::{DQuat, DVec3};

pub(crate) use cholesky::{Cholesky, Six, dot};

use super::bodies::{Bodies, Twist};
use super::contacts::List;
use super::{Batch, Island};
use crate::inertia::turn_freely;
use crate::simd::{Scalar, Wide};
use contacts::Touch;
use joints::Link;
use lines::Line;
use rows::{FIXED, Node, Problem, Row, Side, six, twist};

/// The times that a substep may be solved again, for what its first solution showed.
const MAX_CORRECTIONS: usize = 5;
/// The share of the island's size by which a joint may be out after a substep, when it swings freely and otherwise.
const TOLERANCES: [f64; 2] = [1e-6, 1e-3];
/// The most that a row's stiffness may be, over the mass that it acts on. Past it, f64 would lose that mass.
const MAX_CONDITION: f64 = 1e11;

/// What the rows of an island are measured by.
#[derive(Clone, Copy, Debug)]
struct Scales {
    /// More than any row can have to move: a mass and a moment of inertia.
    inertia: [f64; 2],
    /// The size of its smallest body.
    length: f64,
    /// The share of that, or the angle, by which a joint may be out.
    tolerance: f64,
    /// Metres that rounding may have moved a body by.
    rounding: f64,
    substep: f64,
}

/// A body's state beyond its node.
#[derive(Clone, Copy, Debug)]
struct Limb {
    /// From where the island's first body began the pass, less the island's common motion.
    position: DVec3,
    /// Where a trial has turned it, and with what spin.
    turned: (DQuat, DVec3),
    /// Before this substep's forces.
    before: Six,
    /// As the records last had it.
    loaded: Six,
    is_held: bool,
}

pub(super) struct System {
    /// The record of its first body.
    first: u32,
    problem: Problem,
    limbs: Vec<Limb>,
    links: Vec<Link>,
    touches: Vec<Touch>,
    /// The joints' lines now, and after a trial.
    lines: [Vec<Line>; 2],
    scales: Scales,
    /// Whether the last substep undid an error, and so gave speed that must be taken back.
    pub has_pushed: bool,
    /// Whether the matrix is that of the joints alone, for bounces.
    is_ready_to_respond: bool,
    /// The substeps' worth of force that the rows' impulses stand for.
    kick: f64,
}

impl Scales {
    /// A row that is `factor` times stiffer than it need be to hold anything in the island. It has no goal or bounds yet.
    fn row(
        &self,
        nodes: &[Node],
        ends: [u32; 2],
        link: Option<(u32, bool)>,
        line: (DVec3, [DVec3; 2]),
        factor: f64,
    ) -> Row {
        let (linear, angular) = line;
        let (is_turning, mut ease) = (linear == DVec3::ZERO, 0.0);
        for (node, angular) in ends.iter().zip(angular).filter_map(|(&end, it)| Some((nodes.get(end as usize)?, it))) {
            ease += linear.length_squared() / node.mass + angular.length_squared() / node.moments.min_element();
        }
        let (mass, is_iterated) = (ease.max(1e-300).recip(), link.is_none() && !ends.contains(&FIXED));
        let stiffness = (factor * self.inertia[usize::from(is_turning)]).min(MAX_CONDITION * mass);
        let slack = 1e-7 * if is_turning { 1.0 } else { self.length };
        Row {
            nodes: ends,
            link,
            jacobian: [six([-linear, -angular[0]]), six([linear, angular[1]])],
            goal: 0.0,
            stiffness: if is_iterated { mass } else { stiffness },
            offset: 0.0,
            bounds: [f64::NEG_INFINITY, f64::INFINITY],
            impulse: 0.0,
            side: Side::Between,
            is_soft: false,
            tolerances: [slack, slack * mass],
        }
    }
}

impl System {
    /// Takes the lanes from the contacts that it will solve. The pass starts `time` into the step.
    pub fn new<S: Scalar>(
        batch: &Batch<'_, '_>,
        island: &Island,
        list: &mut List,
        bodies: &Bodies<S>,
        time: f64,
    ) -> Self {
        let (members, first) = (&batch.members[island.members.clone()], island.members.start as u32 + 1);
        let (origin, common) = (members[0].state.position, bodies.units[first as usize].velocity);
        let (mut problem, mut limbs) = (Problem::default(), Vec::with_capacity(members.len()));
        for member in members {
            let (mass, moments, rotation) = (member.body.mass, member.body.moments, member.state.rotation);
            let (position, turned, still) = (member.state.position - origin, (rotation, DVec3::ZERO), [0.0; 6]);
            problem.nodes.push(Node { mass, moments, rotation });
            limbs.push(Limb { position, turned, before: still, loaded: still, is_held: false });
        }
        problem.velocities = vec![[0.0; 6]; members.len()];
        let mut links: Vec<_> =
            island.joints.clone().map(|place| Link::new(batch, island, place, origin, common, time)).collect();
        let mut touches = contacts::choose(batch, island, list, &links, &mut problem.matrix, common);
        for link in &mut links {
            link.block =
                Some(link.nodes).filter(|nodes| !nodes.contains(&FIXED)).and_then(|nodes| problem.matrix.link(nodes));
            link.nodes.iter().filter(|&&node| node != FIXED).for_each(|&node| limbs[node as usize].is_held = true);
        }
        for touch in &mut touches {
            touch.block =
                Some(touch.nodes).filter(|nodes| !nodes.contains(&FIXED)).and_then(|nodes| problem.matrix.link(nodes));
        }

        let mass: f64 = problem.nodes.iter().map(|node| node.mass).sum();
        let arms = links.iter().map(Link::reach).fold(0.0, f64::max);
        let extent = limbs.iter().map(|limb| limb.position.length_squared()).fold(0.0, f64::max).sqrt() + arms;
        let scales = Scales {
            inertia: [
                mass,
                mass * extent * extent + problem.nodes.iter().map(|node| node.moments.max_element()).sum::<f64>(),
            ],
            length: members.iter().map(|member| member.body.scale).fold(f64::INFINITY, f64::min),
            tolerance: TOLERANCES[usize::from(!batch.plan.is_leapfrog)],
            rounding: 4.0 * f64::EPSILON * origin.abs().max_element(),
            substep: bodies.substep,
        };
        let lines = [Vec::with_capacity(8 * links.len()), Vec::with_capacity(8 * links.len())];
        let mut system = Self {
            first,
            problem,
            limbs,
            links,
            touches,
            lines,
            scales,
            has_pushed: false,
            is_ready_to_respond: false,
            kick: 1.0,
        };
        system.place_joints(0.0);
        system.accept_joints();
        system.stiffen(1.0, |link, _| link.last_load);
        system
    }

    /// Whether a joint holds the body with this record.
    pub fn holds(&self, body: u32) -> bool {
        self.limbs.get(body.wrapping_sub(self.first) as usize).is_some_and(|limb| limb.is_held)
    }

    /// Notes the velocities before a kick.
    pub fn begin<S: Scalar>(&mut self, bodies: &Bodies<S>) {
        self.is_ready_to_respond = false;
        if self.links.iter().any(Link::remembers_speed) {
            (self.first..).zip(&mut self.limbs).for_each(|(body, limb)| limb.before = six(bodies.velocity(body)));
        }
    }

    /// How each body's velocity changes when two are `given` an impulse and an angular impulse.
    pub fn response(&mut self, ends: [u32; 2], given: [Twist; 2]) -> Vec<(u32, Twist)> {
        if !std::mem::replace(&mut self.is_ready_to_respond, true) {
            self.problem.rows.clear();
            self.add_joint_rows(1.0, None);
            self.problem.factor(|row| row.bounds[0] == f64::NEG_INFINITY && !row.is_soft);
        }
        let mut changes = vec![[0.0; 6]; self.limbs.len()];
        for (end, given) in ends.into_iter().zip(given) {
            changes.get_mut(end.wrapping_sub(self.first) as usize).into_iter().for_each(|change| *change = six(given));
        }
        self.problem.matrix.solve(&mut changes);
        (self.first..).zip(changes.iter().map(twist)).collect()
    }

    fn load<S: Scalar>(&mut self, bodies: &Bodies<S>) {
        for ((body, limb), velocity) in (self.first..).zip(&mut self.limbs).zip(&mut self.problem.velocities) {
            limb.loaded = six(bodies.velocity(body));
            *velocity = limb.loaded;
        }
    }

    /// Solves the substep that starts `elapsed` into the pass, after a `kick` of so many substeps, and moves the bodies.
    pub fn advance<W: Wide>(&mut self, bodies: &mut Bodies<W::Scalar>, elapsed: f64, kick: f64) {
        let substep = self.scales.substep;
        self.load(bodies);
        (self.kick, self.has_pushed) = (kick, false);
        let mut is_fresh = true;
        for correction in 0..=MAX_CORRECTIONS {
            if is_fresh {
                self.problem
                    .velocities
                    .iter_mut()
                    .zip(&self.limbs)
                    .for_each(|(velocity, limb)| *velocity = limb.loaded);
                self.problem.rows.clear();
                self.add_joint_rows(kick, None);
                self.add_contact_rows(bodies, elapsed, kick, None);
            }
            self.problem.solve::<W>(!is_fresh);
            is_fresh = correction < MAX_CORRECTIONS / 2 && self.stiffen(kick * substep, Link::impulse_of);
            if is_fresh {
                continue;
            }
            for ((limb, node), velocity) in self.limbs.iter_mut().zip(&self.problem.nodes).zip(&self.problem.velocities)
            {
                limb.turned = turn_freely(node.rotation, twist(velocity)[1], node.moments, substep);
            }
            self.place_joints_after(elapsed + substep);
            if !self.correct_joints(correction < MAX_CORRECTIONS) {
                break;
            }
        }
        self.note_impulses(kick);

        for (((body, limb), node), velocity) in
            (self.first..).zip(&mut self.limbs).zip(&mut self.problem.nodes).zip(&self.problem.velocities)
        {
            let ([linear, angular], loaded) = (twist(velocity), twist(&limb.loaded));
            bodies.add_travel(body, [linear * substep, angular * substep]);
            bodies.add_velocity(body, [linear - loaded[0], limb.turned.1 - loaded[1]]);
            (limb.position, node.rotation) = (limb.position + linear * substep, limb.turned.0);
        }
        self.accept_joints();
    }

    /// Solves the last substep again for speeds alone, now that the bodies have moved and had a further `kick`.
    pub fn relax<W: Wide>(&mut self, bodies: &mut Bodies<W::Scalar>, elapsed: f64, kick: f64) {
        self.load(bodies);
        self.problem.rows.clear();
        self.add_joint_rows(kick, Some(self.kick));
        self.add_contact_rows(bodies, elapsed, kick, Some(self.kick));
        self.problem.solve::<W>(false);
        self.note_impulses(self.kick + kick);
        for ((body, limb), velocity) in (self.first..).zip(&self.limbs).zip(&self.problem.velocities) {
            bodies.add_velocity(body, twist(&std::array::from_fn(|index| velocity[index] - limb.loaded[index])));
        }
    }

    /// Keeps the rows' forces, and adds to the totals. The impulses stand for `kick` substeps.
    fn note_impulses(&mut self, kick: f64) {
        let (rows, seconds) = (&self.problem.rows, kick * self.scales.substep);
        self.links.iter_mut().for_each(|link| link.note(rows, seconds));
        self.touches.iter_mut().for_each(|touch| touch.note(rows, seconds));
    }

    pub fn store<S: Scalar>(&self, batch: &mut Batch<'_, '_>, bodies: &Bodies<S>, seconds: f64) {
        for (member, node) in batch.members[self.first as usize - 1..].iter_mut().zip(&self.problem.nodes) {
            member.state.rotation = node.rotation;
        }
        self.links.iter().for_each(|link| link.store(batch));
        self.touches.iter().for_each(|touch| touch.store(batch, bodies, seconds));
    }
}
