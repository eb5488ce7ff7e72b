//! Builds rigid bodies from parts and the welds between them.

use glam::{DMat3, DVec3};
use parry3d_f64::math::Pose;
use rustc_hash::FxHashSet;

use super::PhysicsScene;
use crate::body::{Body, BodyMotion, GROUND};
use crate::inertia::{point_tensor, principal, tensor};
use crate::slab::put;
use crate::{Joint, JointEnd, JointKind, Motion, PartRole};

/// A part of a body that is being made.
#[derive(Clone, Copy)]
struct PartPlacement {
    part: u32,
    /// The weld that it was reached by.
    weld: Option<u32>,
    /// From the first part, or in the scene if the body is anchored.
    pose: Pose,
}

impl PhysicsScene {
    /// Brings the bodies up to date with the parts and joints.
    pub(super) fn rebuild_bodies(&mut self) {
        self.forget_removed();
        while let Some(part) = self.dirty_parts.pop_first() {
            if self.welds_of(part).next().is_none() {
                self.make_body(&[PartPlacement { part, weld: None, pose: Pose::IDENTITY }]);
            } else {
                self.weld_groups(part).iter().for_each(|places| self.make_body(places));
            }
        }
    }

    pub(super) fn welds_of(&self, part: u32) -> impl Iterator<Item = (u32, &Joint)> {
        let joints = self.parts[part].joints.iter().map(|&number| (number, &self.joints[number].joint));
        joints.filter(|(_, joint)| joint.kind == JointKind::Weld)
    }

    /// The bodies that `part` and all that is welded to it make. What is welded to something fixed goes with that, what
    /// is welded to a kinematic part or a character goes with that, and anything else is one free body.
    fn weld_groups(&mut self, part: u32) -> Vec<Vec<PartPlacement>> {
        let (mut all, mut left) = (vec![part], FxHashSet::from_iter([part]));
        let mut next = 0;
        while let Some(&part) = all.get(next) {
            all.extend(self.welds_of(part).flat_map(|(_, weld)| weld.parts()).filter(|&other| left.insert(other)));
            next += 1;
        }
        all.iter().for_each(|part| _ = self.dirty_parts.remove(part));
        all.sort_unstable_by_key(|&part| self.parts[part].state.tag);
        let (dynamic, driven): (Vec<_>, Vec<_>) =
            all.iter().partition(|&&part| self.parts[part].state.role == PartRole::Dynamic);

        let anchor = |&part: &u32| {
            self.welds_of(part).find_map(|(number, weld)| {
                let end = weld.ends.iter().position(|end| matches!(end, JointEnd::Fixed(_)))?;
                Some(PartPlacement {
                    part,
                    weld: Some(number),
                    pose: weld.frames[end] * weld.frames[1 - end].inverse(),
                })
            })
        };
        let root = |part: u32| vec![PartPlacement { part, weld: None, pose: Pose::IDENTITY }];
        let mut bodies: Vec<Vec<_>> = vec![dynamic.iter().filter_map(anchor).collect()];
        bodies.retain(|anchored| !anchored.is_empty());
        bodies.extend(driven.iter().map(|&part| root(part)));
        if bodies.is_empty() {
            let lighter = |a: &&u32, b: &&u32| {
                self.parts[**a].state.mass.inv_mass.total_cmp(&self.parts[**b].state.mass.inv_mass)
            };
            let massive = dynamic.iter().filter(|&&part| self.parts[part].state.mass.inv_mass > 0.0);
            bodies.extend(massive.min_by(lighter).map(|&heaviest| root(heaviest)));
        }

        bodies.iter().flatten().for_each(|place| _ = left.remove(&place.part));
        for places in &mut bodies {
            let mut next = 0;
            while let Some(&PartPlacement { part, pose, .. }) = places.get(next) {
                for (number, weld) in self.welds_of(part) {
                    let own = usize::from(weld.ends[1].part() == Some(part));
                    if let Some(other) = weld.ends[1 - own].part().filter(|other| left.remove(other)) {
                        let pose = pose * weld.frames[own] * weld.frames[1 - own].inverse();
                        places.push(PartPlacement { part: other, weld: Some(number), pose });
                    }
                }
                next += 1;
            }
        }
        bodies
    }

    /// Makes a body, or brings it up to date if it has these very parts.
    fn make_body(&mut self, places: &[PartPlacement]) {
        let first = &self.parts[places[0].part];
        let is_dynamic = places[0].weld.is_none() && first.state.role == PartRole::Dynamic;
        let mut number = first.body;
        let is_same = number != GROUND && self.bodies[number].parts.iter().eq(places.iter().map(|place| &place.part));
        if !is_same {
            places.iter().for_each(|place| self.dissolve(self.parts[place.part].body));
            places.iter().for_each(|place| _ = self.dirty_parts.remove(&place.part));
            let (parts, can_sleep) = (places.iter().map(|place| place.part).collect(), true);
            number = self.bodies.insert(Body { parts, can_sleep, ..Body::default() });
            put(&mut self.states, number, BodyMotion { awake: true, ..BodyMotion::default() });
            self.awake += 1;
        }
        self.wake(number);

        let (frame, mass, moments) = self.combined_mass_properties(if is_dynamic { places } else { &places[..1] });
        let (root, is_anchored) = (self.parts[places[0].part].state.motion, places[0].weld.is_some());
        let (pose, inverse) = (if is_anchored { frame } else { root.pose * frame }, frame.inverse());
        let before = self.states[number as usize];
        let mut has_jumped = !is_same || pose != before.pose();
        for place in places {
            let (part, local) = (&mut self.parts[place.part], inverse * place.pose);
            has_jumped |= part.local != local;
            part.place_in_body(number, local);
        }
        let mut state =
            BodyMotion { position: pose.translation, rotation: pose.rotation, awake: true, is_dynamic, ..before };
        (state.velocity, state.spin) = match places {
            _ if is_anchored => (DVec3::ZERO, DVec3::ZERO),
            [_, _, ..] if is_dynamic => self.common_motion(places, &state, mass, moments),
            _ => (root.velocity, root.spin),
        };
        state.jumped |= has_jumped;
        self.states[number as usize] = state;

        let (body, parts) = (&mut self.bodies[number], places.iter().map(|place| &self.parts[place.part]));
        (body.mass, body.moments, body.has_new_forces, body.rest) = (mass, moments, true, Default::default());
        body.scale = parts.clone().map(|part| part.size.scale).fold(f64::INFINITY, f64::min);
        body.thickness = parts.clone().map(|part| part.size.thickness()).fold(0.0, f64::max);
        body.reach = parts.clone().map(|part| part.reach).fold(0.0, f64::max);
        body.can_sleep = parts.clone().all(|part| part.state.can_sleep);
        let share = |kind: usize| {
            parts.clone().map(|part| part.state.damping[kind] * part.state.mass.mass()).sum::<f64>() / mass
        };
        body.damping = if places.len() == 1 { self.parts[places[0].part].state.damping } else { [share(0), share(1)] };
        body.welds.clear();
        body.welds.extend(places.iter().map(|place| place.weld).filter(|_| is_anchored || places.len() > 1));
        if has_jumped {
            body.slack = 0.0;
            self.wake_neighbours(number);
        }
    }

    /// The centre of mass and principal axes, the mass, and the principal moments of some parts together.
    fn combined_mass_properties(&self, places: &[PartPlacement]) -> (Pose, f64, DVec3) {
        let each = places.iter().map(|place| {
            let state = &self.parts[place.part].state;
            (place.pose * state.principal_frame(), state.mass.mass(), state.moments())
        });
        if let ([_], Some(only)) = (places, each.clone().next()) {
            return only;
        }
        let mass: f64 = each.clone().map(|(_, mass, _)| mass).sum();
        let centre = each.clone().map(|(frame, own, _)| frame.translation * (own / mass)).sum::<DVec3>();
        let about = each.map(|(frame, mass, moments)| {
            tensor(frame.rotation, moments) + point_tensor(mass, frame.translation - centre)
        });
        let (axes, moments) = principal(about.sum::<DMat3>());
        (Pose::from_parts(centre, axes), mass, moments)
    }

    /// The velocity and the angular velocity that give a body the momentum and the angular momentum of its parts.
    fn common_motion(&self, places: &[PartPlacement], state: &BodyMotion, mass: f64, moments: DVec3) -> (DVec3, DVec3) {
        let parts = places.iter().map(|place| &self.parts[place.part]);
        let first = self.parts[places[0].part].state.motion.velocity;
        let shares = parts.clone().map(|part| (part.state.motion.velocity - first) * (part.state.mass.mass() / mass));
        let velocity = first + shares.sum::<DVec3>();
        let momentum = parts.map(|part| {
            let (frame, motion) = (part.local * part.state.principal_frame(), part.state.motion);
            let [velocity, spin] = [motion.velocity - velocity, motion.spin].map(|it| state.rotation.inverse() * it);
            tensor(frame.rotation, part.state.moments()) * spin
                + frame.translation.cross(velocity) * part.state.mass.mass()
        });
        (velocity, state.rotation * (momentum.sum::<DVec3>() / moments))
    }

    /// Removes a body. Its parts keep their motions, and are made into bodies again before the next step.
    pub(super) fn dissolve(&mut self, number: u32) {
        if number == GROUND {
            return;
        }
        self.wake(number);
        self.wake_neighbours(number);
        self.drop_pairs(number);
        self.states[number as usize] = BodyMotion::default();
        self.awake -= 1;
        for part in self.bodies.remove(number).parts {
            self.parts[part].body = GROUND;
            self.dirty_parts.insert(part);
        }
    }

    /// Sums the forces on a body's parts.
    pub(super) fn sum_forces(
        body: &mut Body,
        state: &BodyMotion,
        parts: &crate::slab::Slab<crate::part::Part>,
        gravity: DVec3,
    ) {
        body.has_new_forces = false;
        let first = &parts[body.parts[0]];
        if body.parts.len() == 1 {
            let pushed = first.state.force * first.state.mass.inv_mass;
            let torque = first.state.torque + first.pull_torque + body.load.torque;
            return (body.acceleration, body.torque) = (gravity + first.pull + pushed + body.load.acceleration, torque);
        }
        let (mut force, mut torque) = (DVec3::ZERO, body.load.torque);
        for part in body.parts.iter().map(|&part| &parts[part]) {
            let own = part.state.force + (part.pull - first.pull) * part.state.mass.mass();
            force += own;
            torque += part.state.torque
                + part.pull_torque
                + (state.rotation * (part.local * part.state.mass.local_com)).cross(own);
            // Its lever turns with the body.
            body.has_new_forces |= own != DVec3::ZERO;
        }
        (body.acceleration, body.torque) = (gravity + first.pull + force / body.mass + body.load.acceleration, torque);
    }
}

impl crate::part::Part {
    /// Its motion when its body has this `state`.
    pub(super) fn motion_in(&self, state: &BodyMotion) -> Motion {
        let arm = self.local * self.state.mass.local_com;
        let velocity =
            if arm == DVec3::ZERO { state.velocity } else { state.velocity + state.spin.cross(state.rotation * arm) };
        let pose = if self.local == Pose::IDENTITY { state.pose() } else { state.pose() * self.local };
        Motion { pose, velocity, spin: state.spin }
    }
}
