//! Groups the bodies that touch or are jointed into islands, and has each island solved.

use glam::DVec3;
use rayon::prelude::*;

use super::{PhysicsScene, UnionFind};
use crate::JointKind;
use crate::body::{Body, BodyMotion};
use crate::collide::{ContactDemands, Manifold};
use crate::joint::JointState;
use crate::solve::{Batch, BatchBody, Island, IslandStats, MIN_CHUNK, StepContext, SubstepPlan};

/// The bodies that a batch is filled to. Its contacts then stay in the cache from substep to substep.
const BATCH: usize = 192;
/// The bodies in a chain of contacts past which iteration would let a column sway.
const MAX_ITERATED_COLUMN: u32 = 9;
/// The place of a body that is in no batch.
const NO_PLACE: u32 = u32::MAX;

/// One island of a step.
pub(super) struct IslandEntry {
    stats: IslandStats,
    /// Without one, its body is free.
    pub plan: Option<SubstepPlan>,
    /// Where its bodies and its joints start in the lists of all.
    starts: [usize; 2],
    /// Whether something that is immovable holds it.
    pub is_held: bool,
    /// Whether that moves, or a motor turns.
    pub is_driven: bool,
}

#[derive(Default)]
pub(super) struct Islands {
    pub groups: Vec<IslandEntry>,
    /// The bodies, island by island.
    bodies: Vec<u32>,
    joints: Vec<u32>,
}

impl Islands {
    pub fn bodies_of(&self, group: &IslandEntry) -> &[u32] {
        &self.bodies[group.starts[0]..group.starts[0] + group.stats.bodies]
    }
}

impl PhysicsScene {
    /// Wakes each sleeper that something which moves may touch or is jointed to.
    pub(super) fn spread_waking(&mut self, is_active: &[bool], needs: &mut [ContactDemands]) {
        let stirs = |state: &BodyMotion| state.awake && (state.is_dynamic || !state.is_still());
        let mut woken = Vec::new();
        for (number, state) in (0..).zip(&self.states).filter(|&(number, _)| is_active[number as usize]) {
            for pair in self.bodies[number].contacts.pairs.iter().filter(|pair| pair.is_near) {
                let other = &self.states[pair.other_body as usize];
                woken.extend((!state.awake && stirs(other)).then_some(number));
                woken.extend((state.awake && other.is_dynamic && !other.awake).then_some(pair.other_body));
            }
        }
        for (_, JointState { joint, .. }) in self.joints.iter() {
            let bodies = || joint.parts().map(|part| self.parts[part].body);
            if bodies().any(|body| stirs(&self.states[body as usize])) {
                woken.extend(
                    bodies().filter(|&body| self.states[body as usize].is_dynamic && !self.states[body as usize].awake),
                );
            }
        }
        while let Some(number) = woken.pop() {
            let island = self.bodies[number].island.map(|island| self.sleeping[&island].clone());
            self.wake(number);
            for number in island.into_iter().flatten() {
                let contacts = &self.bodies[number].contacts;
                needs[number as usize] = needs[number as usize].with(&contacts.standing_needs());
                let near = contacts.pairs.iter().filter(|pair| pair.is_near && pair.other_is_dynamic);
                woken.extend(near.map(|pair| pair.other_body));
            }
        }
    }

    /// The islands of the bodies that are awake and dynamic.
    pub(super) fn find_islands(&self, needs: &[ContactDemands], seconds: f64) -> Islands {
        let is_in = |body: u32| self.states[body as usize].awake && self.states[body as usize].is_dynamic;
        let members = || (0..self.states.len() as u32).filter(|&body| is_in(body));
        let near = |body: u32| self.bodies[body].contacts.pairs.iter().filter(|pair| pair.is_near);
        let mut sets = UnionFind::new(self.states.len());
        // For each body: its links to others, whether it is held, and whether it is driven.
        let mut ties = vec![(0_u32, false, false); self.states.len()];
        for body in members().filter(|&body| needs[body as usize].is_near) {
            for pair in near(body) {
                let tie = &mut ties[body as usize];
                if pair.other_is_dynamic {
                    sets.join(body, pair.other_body);
                    tie.0 += 1;
                } else {
                    (tie.1, tie.2) =
                        (tie.1 || pair.is_close(), tie.2 || !self.states[pair.other_body as usize].is_still());
                }
            }
        }
        let mut joints = Vec::new();
        for (number, JointState { joint, .. }) in
            self.joints.iter().filter(|(_, state)| state.joint.kind != JointKind::Weld)
        {
            let bodies = joint.ends.map(|end| end.part().map_or(crate::body::GROUND, |part| self.parts[part].body));
            let Some(end) = bodies.iter().position(|&body| is_in(body)).filter(|_| bodies[0] != bodies[1]) else {
                continue;
            };
            let (body, other) = (bodies[end], &self.states[bodies[1 - end] as usize]);
            let is_turning = joint.motor.is_some_and(|motor| motor.rate.is_none() && motor.target != 0.0);
            let tie = &mut ties[body as usize];
            (tie.1, tie.2) =
                (tie.1 || !other.is_dynamic, tie.2 || is_turning || !(other.is_dynamic || other.is_still()));

            if other.is_dynamic {
                sets.join(bodies[0], bodies[1]);
            }
            joints.push((number, body));
        }

        let (mut groups, mut group_of) = (Vec::<IslandEntry>::new(), vec![0; self.states.len()]);
        for body in members() {
            let (first, (links, is_held, is_driven)) = (sets.find(body), ties[body as usize]);
            if first == body {
                group_of[body as usize] = groups.len();
                groups.push(IslandEntry {
                    stats: IslandStats::EMPTY,
                    plan: None,
                    starts: [0; 2],
                    is_held: false,
                    is_driven: false,
                });
            }
            group_of[body as usize] = group_of[first as usize];
            let group = &mut groups[group_of[body as usize]];
            group.stats.add_body(&self.bodies[body], &self.states[body as usize], &needs[body as usize]);
            group.stats.links += links as usize;
            (group.is_held, group.is_driven) = (group.is_held | is_held, group.is_driven | is_driven);
        }
        for &(number, body) in &joints {
            let state = &self.joints[number];
            let ends =
                (0..2).filter_map(|end| Some((&self.parts[state.joint.ends[end].part()?], state.joint.frames[end])));
            let ends = ends.filter(|(part, _)| self.states[part.body as usize].is_dynamic);
            let ends = ends.map(|(part, frame)| (&self.bodies[part.body], part.local * frame.translation));
            groups[group_of[body as usize]].stats.add_joint(state, ends);
        }

        let mut next = [0; 2];
        for group in &mut groups {
            group.starts = next;
            next = [next[0] + group.stats.bodies, next[1] + group.stats.joints];
        }
        let mut islands = Islands { bodies: vec![0; next[0]], joints: vec![0; next[1]], groups: Vec::new() };
        let mut filled: Vec<_> = groups.iter().map(|group| group.starts).collect();
        let mut take = |body: u32, list: usize| {
            let next = &mut filled[group_of[body as usize]][list];
            std::mem::replace(next, *next + 1)
        };
        members().for_each(|body| islands.bodies[take(body, 0)] = body);
        joints.iter().for_each(|&(number, body)| islands.joints[take(body, 1)] = number);
        for group in groups.iter_mut().filter(|group| !group.stats.is_free()) {
            let IslandStats { bodies, links, joints, .. } = group.stats;
            let may_be_tall = bodies > MAX_ITERATED_COLUMN as usize
                && joints == 0
                && links < bodies + (bodies / 4).max(64)
                && group.is_held;
            if group.stats.is_uneven() {
                group.stats.strain = islands.bodies_of(group).iter().map(|&body| self.strain(body)).fold(0.0, f64::max);
            }
            let is_tall = may_be_tall && self.height(islands.bodies_of(group), &ties) > MAX_ITERATED_COLUMN;
            group.plan = Some(group.stats.plan(seconds, group.is_held, is_tall));
        }
        Islands { groups, ..islands }
    }

    /// The greatest load on a contact that a body holds, over the mass and the size of the lighter of its bodies.
    fn strain(&self, number: u32) -> f64 {
        let body = &self.bodies[number];
        let strain = |manifold: &Manifold| {
            let other =
                self.states[manifold.other_body as usize].is_dynamic.then(|| self.bodies[manifold.other_body].mass);
            let load: f64 = manifold.points.iter().map(|point| point.force).sum();
            load / (body.mass.min(other.unwrap_or(f64::INFINITY)) * manifold.scale)
        };
        body.contacts.manifolds.iter().map(strain).fold(0.0, f64::max)
    }

    /// The most bodies in a chain of contacts from one that is held, if they stand in columns and not in a heap.
    fn height(&self, bodies: &[u32], ties: &[(u32, bool, bool)]) -> u32 {
        let mut links = Vec::new();
        for &body in bodies {
            let near = self.bodies[body].contacts.pairs.iter().filter(|pair| pair.is_close() && pair.other_is_dynamic);
            links.extend(near.flat_map(|pair| [(body, pair.other_body), (pair.other_body, body)]));
        }
        if links.len() / 2 >= bodies.len() + bodies.len() / 4 {
            return 0;
        }
        links.sort_unstable();
        let mut level: Vec<_> = bodies.iter().copied().filter(|&body| ties[body as usize].1).collect();
        let (mut seen, mut height): (rustc_hash::FxHashSet<_>, _) = (level.iter().copied().collect(), 0);
        while !level.is_empty() && height <= MAX_ITERATED_COLUMN {
            let from = |body: u32| {
                links[links.partition_point(|link| link.0 < body)..].iter().take_while(move |link| link.0 == body)
            };
            level = level
                .iter()
                .flat_map(|&body| from(body))
                .map(|link| link.1)
                .filter(|&body| seen.insert(body))
                .collect();
            height += 1;
        }
        height
    }

    /// Takes every body that is awake through a step, and returns the state of each before it.
    pub(super) fn solve(&mut self, islands: &Islands, seconds: f64) -> Vec<BodyMotion> {
        let mut order: Vec<_> = islands.groups.iter().filter_map(|group| Some((group.plan?, group))).collect();
        order.sort_by_key(|&(plan, _)| plan);
        let mut bodies: Vec<Option<&mut Body>> = self.bodies.slots.iter_mut().map(Option::as_mut).collect();
        let mut joints: Vec<Option<&mut JointState>> = self.joints.slots.iter_mut().map(Option::as_mut).collect();
        let (mut members, mut held) =
            (Vec::with_capacity(islands.bodies.len()), Vec::with_capacity(islands.joints.len()));
        let mut places = vec![NO_PLACE; self.states.len()];
        for (_, group) in &order {
            for &number in islands.bodies_of(group) {
                places[number as usize] = members.len() as u32;
                let body = bodies[number as usize].take().expect("a body is in one island");
                members.push(BatchBody { body, state: self.states[number as usize] });
            }
            let own = &islands.joints[group.starts[1]..group.starts[1] + group.stats.joints];
            held.extend(own.iter().filter_map(|&joint| joints[joint as usize].take()));
        }

        let context = StepContext { parts: &self.parts, states: &self.states, places: &places, seconds };
        let (mut batches, mut rest, mut first) = (Vec::new(), (&mut members[..], &mut held[..]), 0);
        let mut order = order.into_iter().peekable();
        while let Some(&(plan, _)) = order.peek() {
            let (mut own, mut ends) = (Vec::new(), [0, 0]);
            while let Some((_, group)) = order.next_if(|it| {
                it.0 == plan && (own.is_empty() || !plan.is_swinging && ends[0] + it.1.stats.bodies <= BATCH)
            }) {
                let next = [ends[0] + group.stats.bodies, ends[1] + group.stats.joints];
                own.push(Island { members: ends[0]..next[0], joints: ends[1]..next[1] });
                ends = next;
            }
            let members = rest.0.split_off_mut(..ends[0]).expect("each was listed");
            let joints = rest.1.split_off_mut(..ends[1]).expect("each was listed");
            batches.push(Batch { plan, islands: own, members, joints, first, context });
            first += ends[0];
        }
        let is_shared = first > MIN_CHUNK / 4;
        batches.par_iter_mut().with_min_len(if is_shared { 1 } else { usize::MAX }).for_each(Batch::solve);

        let step = |((body, state), &place): ((Option<&mut Body>, &BodyMotion), &u32)| match body {
            Some(body) if state.awake && state.is_dynamic => {
                body.contacts.given.clear();
                body.integrate_free(state, seconds)
            }
            Some(_) if state.awake => state.extrapolated(seconds),
            _ if place != NO_PLACE => members[place as usize].state,
            _ => BodyMotion { shift: DVec3::ZERO, turn: 0.0, ..*state },
        };
        let states =
            bodies.into_par_iter().zip(&self.states).zip(&places).with_min_len(4 * MIN_CHUNK).map(step).collect();
        std::mem::replace(&mut self.states, states)
    }
}
