//! The order of the solver's work in a tick.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use glam::DVec3;
use rayon::prelude::*;

use super::islands::Islands;
use super::{BrokenJoint, Load, MovedPart, PhysicsScene};
use crate::body::{Body, BodyMotion};
use crate::collide::{CollisionPass, ContactDemands};
use crate::limits::MAX_STEP;
use crate::simd::prefetch;
use crate::solve::MIN_CHUNK;
use crate::{JointId, PartRole};

/// How often a step may be undone, to be repeated without the joints that it broke.
const MAX_REPEATS: u32 = 6;
/// The bodies whose contacts a thread updates at a time.
const CHUNK: usize = MIN_CHUNK / 2;

impl PhysicsScene {
    /// Advances by one tick.
    pub fn tick(&mut self) {
        self.tick_with_loads(false, |_, _| Vec::new());
    }

    /// The same, with the loads that `loads_of` gives for each step. It is told the seconds before that step in this
    /// tick, and the step's own. Only if it `searches` may it call [`near_in_step`](Self::near_in_step).
    pub fn tick_with_loads(&mut self, searches: bool, mut loads_of: impl FnMut(&Self, [f64; 2]) -> Vec<Load>) {
        self.rebuild_bodies();
        self.report.was_simulated.clear();
        self.report.lost.clear();
        self.begin_touches();
        let steps = (self.tick_seconds / MAX_STEP).ceil().max(1.0);
        let seconds = self.tick_seconds / steps;
        for earlier in (0..steps as u32).map(f64::from) {
            if self.has_loads {
                self.clear_loads();
            }
            if searches {
                self.prepare_queries(seconds);
            }
            let mut loads = loads_of(self, [earlier * seconds, seconds]);
            self.step(seconds, earlier, &mut loads);
        }
        self.report_motions();
        self.end_touches();
    }

    /// Runs one step. `earlier` is the count of steps before it in this tick.
    fn step(&mut self, seconds: f64, earlier: f64, loads: &mut [Load]) {
        let mut repeats = 0;
        let (islands, before) = loop {
            let angles: Vec<_> =
                self.joints.iter().filter(|_| self.breakable > 0).map(|(at, it)| (at, it.joint.angle)).collect();
            let true_inertias = self.apply_loads(loads, seconds, repeats == 0);
            let islands = self.collide(seconds);
            let before = self.solve(&islands, seconds);
            self.restore_inertias(true_inertias);
            self.report.was_simulated.resize(before.len(), false);
            self.report
                .was_simulated
                .iter_mut()
                .zip(&before)
                .for_each(|(was_simulated, state)| *was_simulated |= state.awake);
            self.stop_invalid_motion(&before, seconds);
            self.compute_weld_loads(&before, loads, seconds);

            let broken = self.overloaded(&islands, seconds, repeats == MAX_REPEATS);
            if broken.is_empty() {
                break (islands, before);
            }
            // A joint that breaks must not have slowed anything, so the step is undone.
            angles.into_iter().for_each(|(joint, angle)| self.joints[joint].joint.angle = angle);
            self.undo_step(before);
            for number in broken {
                let state = &self.joints[number];
                self.report
                    .broken
                    .push(BrokenJoint { tag: state.joint.tag, load: state.impulse.map(|it| it / seconds) });
                self.remove_joint(JointId(number));
            }
            self.rebuild_bodies();
            repeats = (repeats + 1).min(MAX_REPEATS);
        };
        for state in self.joints.slots.iter_mut().flatten() {
            let mean =
                |kind: usize| state.load[kind] + (state.impulse[kind] / seconds - state.load[kind]) / (earlier + 1.0);
            state.load = [mean(0), mean(1)];
        }
        self.update_sleep(&islands, &before, seconds);
    }

    /// Brings the pairs and their manifolds up to date, and finds the islands.
    fn collide(&mut self, seconds: f64) -> Islands {
        self.move_boxes(seconds);
        let crowded = self.find_pairs();
        let mut is_active: Vec<_> = self.states.iter().map(|state| state.awake).collect();
        if !self.sleeping.is_empty() {
            for (number, _) in (0..).zip(&self.states).filter(|(_, state)| state.awake) {
                self.bodies[number].owners.iter().for_each(|&owner| is_active[owner as usize] = true);
            }
        }

        let (parts, states, broad, parted) = (&self.parts, &self.states, &self.broad, Mutex::new(Vec::new()));
        let update = |number: usize, body: &mut Body| {
            if broad.has_any_moved() {
                body.contacts.retain(|pair| {
                    let is_kept = pair.is_touching || pair.has_touched || broad.keeps([pair.own, pair.other]);
                    if !is_kept {
                        parted.lock().unwrap_or_else(PoisonError::into_inner).push((number as u32, pair.other_body));
                    }
                    is_kept
                });
            }
            let pass = CollisionPass { parts, state: &states[number], acceleration: body.acceleration, seconds };
            body.contacts.update(&pass, |other| Some(Cow::Borrowed(&states[other as usize])))
        };
        let mut needs = vec![ContactDemands::NONE; states.len()];
        let shares =
            self.bodies.slots.par_chunks_mut(CHUNK).zip(needs.par_chunks_mut(CHUNK)).zip(is_active.par_chunks(CHUNK));
        shares.enumerate().for_each(|(share, ((bodies, needs), is_active))| {
            for index in (0..bodies.len()).filter(|&index| is_active[index]) {
                prefetch(bodies.get(index + 4..index + 5).unwrap_or_default());
                bodies.get(index + 2).into_iter().flatten().for_each(|body| body.contacts.prefetch());
                if let Some(body) = bodies[index].as_mut().filter(|body| !body.contacts.pairs.is_empty()) {
                    needs[index] = update(share * CHUNK + index, body);
                }
            }
        });
        let mut parted = parted.into_inner().unwrap_or_else(PoisonError::into_inner);
        parted.sort_unstable();
        parted.into_iter().for_each(|(holder, body)| self.remove_pair_owner(holder, body));
        self.prune_overlaps();
        self.broad.finish(&crowded);
        self.report.left_out += needs.iter().map(|needs| u64::from(needs.left_out)).sum::<u64>();

        if !self.sleeping.is_empty() {
            self.spread_waking(&is_active, &mut needs);
        }
        self.find_islands(&needs, seconds)
    }

    /// The joints that the step broke: in each island the one that was most overloaded, or else `all`.
    fn overloaded(&self, islands: &Islands, seconds: f64, all: bool) -> Vec<u32> {
        if self.breakable == 0 {
            return Vec::new();
        }
        let mut found = Vec::new();
        for (number, state) in self.joints.iter() {
            let excess = |kind: usize| state.impulse[kind].length() / seconds / state.joint.strength[kind];
            found.extend(Some((excess(0).max(excess(1)), number)).filter(|&(excess, _)| excess > 1.0));
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        if !all && found.len() > 1 {
            let mut leaders: Vec<_> = (0..self.states.len() as u32).collect();
            for bodies in islands.groups.iter().map(|group| islands.bodies_of(group)) {
                bodies.iter().for_each(|&body| leaders[body as usize] = bodies[0]);
            }
            let mut seen = rustc_hash::FxHashSet::default();
            found.retain(|&(_, number)| {
                let bodies = self.joints[number].joint.parts().map(|part| self.parts[part].body);
                seen.insert(
                    bodies.max_by_key(|&body| self.states[body as usize].is_dynamic).map(|body| leaders[body as usize]),
                )
            });
        }
        found.into_iter().map(|(_, number)| number).collect()
    }

    fn undo_step(&mut self, before: Vec<BodyMotion>) {
        self.states = before;
        for (number, state) in (0..).zip(&mut self.states).filter(|(_, state)| state.awake) {
            let body = &mut self.bodies[number];
            (state.jumped, body.slack) = (true, 0.0);
            body.contacts.forget_touches();
            for &part in &body.parts {
                self.parts[part].state.motion = self.parts[part].motion_in(state);
            }
        }
    }

    fn report_motions(&mut self) {
        let (states, report) = (&self.states, &mut self.report);
        let (was_simulated, lost) = (&report.was_simulated, &report.lost);
        let moved = self.parts.slots.par_iter_mut().with_min_len(2 * MIN_CHUNK).filter_map(|part| {
            let part =
                part.as_mut().filter(|part| was_simulated[part.body as usize] && part.state.role != PartRole::Fixed)?;
            let state = &states[part.body as usize];
            part.state.motion = part.motion_in(state);
            Some(MovedPart {
                tag: part.state.tag,
                motion: part.state.motion,
                asleep: !state.awake,
                is_invalid: lost.contains(&part.body),
            })
        });
        report.moved.clear();
        report.moved.par_extend(moved);
    }

    /// Stops the bodies whose numbers are no longer finite, and those that an impact has sent through something thin.
    fn stop_invalid_motion(&mut self, before: &[BodyMotion], seconds: f64) {
        for (number, old) in (0..).zip(before).filter(|(_, old)| old.awake) {
            let state = &mut self.states[number as usize];
            if !state.is_finite() {
                *state = BodyMotion { velocity: DVec3::ZERO, spin: DVec3::ZERO, jumped: true, ..*old };
                self.report.lost.insert(number);
                self.bodies[number].contacts.clear_manifolds();
            } else if state.is_dynamic {
                self.keep_from_tunnelling(number, old, seconds);
            }
        }
    }
}
