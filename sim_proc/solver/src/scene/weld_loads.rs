//! The force and torque on each weld, computed from the motion of its rigid body.
//!
//! A weld bears whatever the parts beyond it need to move as they do, less what else acts on them. Where welds form
//! loops, that doesn't settle it, and they share the load as equally stiff springs would.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::{Load, PhysicsScene};
use crate::body::BodyMotion;
use crate::inertia::tensor;
use crate::solve::{Cholesky, Six, dot};
use crate::{Joint, JointKind};

/// The products of blocks that sharing a body's loads may take: so many, and so many more for each part. Past it, the
/// welds that close loops bear nothing.
const BUDGET: [usize; 2] = [16_384, 16];

/// A force, and a torque about the body's centre of mass.
type Wrench = [DVec3; 2];

fn add(to: &mut Wrench, [force, torque]: Wrench, factor: f64) {
    *to = [to[0] + force * factor, to[1] + torque * factor];
}

/// One welded body.
struct WeldedBody<'a> {
    scene: &'a PhysicsScene,
    number: u32,
    state: &'a BodyMotion,
    /// Each part's place in the body's list.
    places: FxHashMap<u32, usize>,
}

impl PhysicsScene {
    /// Sets the impulse of each weld whose body, or anything on it, was awake in a step of `seconds`.
    pub(super) fn compute_weld_loads(&mut self, before: &[BodyMotion], applied: &[Load], seconds: f64) {
        if self.welds == 0 {
            return;
        }
        let mut loads = Vec::new();
        for (number, body) in self.bodies.iter().filter(|(_, body)| !body.welds.is_empty()) {
            let (state, is_awake) = (&self.states[number as usize], |body: u32| self.states[body as usize].awake);
            let jointed = body
                .parts
                .iter()
                .flat_map(|&part| &self.parts[part].joints)
                .flat_map(|&it| self.joints[it].joint.parts());
            let mut neighbours = body.owners.iter().copied().chain(jointed.map(|part| self.parts[part].body));
            if state.awake || (!state.is_dynamic && neighbours.any(is_awake)) {
                let structure =
                    WeldedBody { scene: self, number, state, places: body.parts.iter().copied().zip(0..).collect() };
                let mut needs = structure.needs(&before[number as usize], seconds);
                self.loads_on(applied, number).iter().for_each(|load| structure.relieve(&mut needs, load));
                structure.find_loads(needs, &mut loads);
            }
        }
        for (weld, load) in loads {
            self.joints[weld].impulse = load.map(|it| it * seconds);
        }
    }
}

impl WeldedBody<'_> {
    /// From the centre of mass to a point of a part.
    fn arm(&self, part: u32, point: DVec3) -> DVec3 {
        self.state.rotation * (self.scene.parts[part].local * point)
    }

    /// From the centre of mass to the frame of a joint's second end.
    fn anchor(&self, joint: &Joint) -> DVec3 {
        let point = joint.frames[1].translation;
        match joint.ends[1].part() {
            Some(part) if self.places.contains_key(&part) => self.arm(part, point),
            Some(part) => self.scene.pose_of(&self.scene.parts[part]) * point - self.state.position,
            None => point - self.state.position,
        }
    }

    /// What each part must have from its welds.
    fn needs(&self, before: &BodyMotion, seconds: f64) -> Vec<Wrench> {
        let (scene, state, body) = (self.scene, self.state, &self.scene.bodies[self.number]);
        let (gain, spin_gain) = ((state.velocity - before.velocity) / seconds, (state.spin - before.spin) / seconds);
        let need = |&number: &u32| {
            let part = &scene.parts[number];
            let (arm, mass, spin) = (self.arm(number, part.state.mass.local_com), part.state.mass.mass(), state.spin);
            let inertia =
                tensor(state.rotation * (part.local * part.state.principal_frame()).rotation, part.state.moments());
            let drag = state.velocity * body.damping[0] + spin.cross(arm) * body.damping[1];
            let acceleration = gain + spin_gain.cross(arm) + spin.cross(spin.cross(arm)) + drag;
            let force = (acceleration - scene.gravity - part.pull) * mass - part.state.force;
            let turning = inertia * (spin_gain + spin * body.damping[1]) + spin.cross(inertia * spin);
            [force, turning - part.state.torque - part.pull_torque + arm.cross(force)]
        };
        let mut needs: Vec<_> = body.parts.iter().map(need).collect();

        let mut holders = body.owners.clone();
        holders.push(self.number);
        holders.sort_unstable();
        holders.dedup();
        for holder in holders {
            let apart = scene.states[holder as usize].position - state.position;
            for &(parts, [impulse, angular]) in &scene.bodies[holder].contacts.given {
                let (part, sign) = if holder == self.number { (parts[0], -1.0) } else { (parts[1], 1.0) };
                if let Some(&place) = self.places.get(&part) {
                    add(&mut needs[place], [impulse, angular + apart.cross(impulse)], sign / seconds);
                }
            }
        }
        for (&part, need) in body.parts.iter().zip(&mut needs) {
            let joints = scene.parts[part].joints.iter().map(|&joint| &scene.joints[joint]);
            for state in joints.filter(|state| state.joint.kind != JointKind::Weld) {
                let ([impulse, angular], is_second) = (state.impulse, state.joint.ends[1].part() == Some(part));
                add(
                    need,
                    [impulse, angular + self.anchor(&state.joint).cross(impulse)],
                    if is_second { -1.0 } else { 1.0 } / seconds,
                );
            }
        }
        needs
    }

    /// Takes a load off the needs of the parts that it acts on.
    fn relieve(&self, needs: &mut [Wrench], load: &Load) {
        let (scene, body) = (self.scene, &self.scene.bodies[self.number]);
        let moved = (load.about + self.state.shift - self.state.position).cross(load.force);
        let own = &mut needs[self.places[&load.part.0]];
        add(own, [if load.is_shared { DVec3::ZERO } else { load.force }, load.torque + moved], -1.0);
        for (&number, need) in body.parts.iter().zip(needs).filter(|_| load.is_shared) {
            let mass = &scene.parts[number].state.mass;
            add(need, [load.force, self.arm(number, mass.local_com).cross(load.force)], -mass.mass() / body.mass);
        }
    }

    /// Adds each weld with the force and the torque that it puts on its second end.
    fn find_loads(&self, mut needs: Vec<Wrench>, loads: &mut Vec<(u32, Wrench)>) {
        let (scene, body) = (self.scene, &self.scene.bodies[self.number]);
        let places_of = |joint: &Joint| joint.ends.map(|end| self.places.get(&end.part()?).copied());
        let mut report = |weld: u32, [force, torque]: Wrench| {
            loads.push((weld, [force, torque - self.anchor(&scene.joints[weld].joint).cross(force)]));
        };
        let mut welds: Vec<_> =
            body.parts.iter().flat_map(|&part| scene.welds_of(part)).map(|(weld, _)| weld).collect();
        welds.sort_unstable();
        welds.dedup();
        if welds.len() > body.welds.iter().flatten().count() {
            for (weld, load) in welds.iter().copied().zip(self.share(&welds, &needs)) {
                let ends = places_of(&scene.joints[weld].joint);
                if ends.iter().flatten().all(|&place| body.welds[place] != Some(weld)) {
                    ends.iter()
                        .zip([1.0, -1.0])
                        .for_each(|(end, sign)| end.iter().for_each(|&end| add(&mut needs[end], load, sign)));
                    report(weld, load);
                }
            }
        }
        for (place, weld) in body.welds.iter().enumerate().rev().filter_map(|(place, weld)| Some((place, (*weld)?))) {
            let (ends, need) = (places_of(&scene.joints[weld].joint), needs[place]);
            let is_second = ends[1] == Some(place);
            report(weld, if is_second { need } else { need.map(|it| -it) });
            if let Some(parent) = ends[usize::from(!is_second)] {
                add(&mut needs[parent], need, 1.0);
            }
        }
    }

    /// What each weld would put on its second end if all were springs.
    fn share(&self, welds: &[u32], needs: &[Wrench]) -> Vec<Wrench> {
        let (scene, body) = (self.scene, &self.scene.bodies[self.number]);
        // The first part stands still, unless welds to something fixed hold the body.
        let is_free = |&place: &usize| place > 0 || body.welds[0].is_some();
        let ends_of = |weld: u32| {
            let parts = scene.joints[weld].joint.ends.map(crate::JointEnd::part);
            parts.map(|part| self.places.get(&part?).copied().filter(is_free).map(|place| place as u32))
        };
        let edges: Vec<_> = welds.iter().map(|&weld| ends_of(weld)).filter_map(|[a, b]| Some([a?, b?])).collect();
        let Some(mut matrix) = Cholesky::new(needs.len(), &edges, BUDGET[0] + BUDGET[1] * needs.len()) else {
            return vec![[DVec3::ZERO; 2]; welds.len()];
        };
        let rows_of = |weld: u32| -> [Six; 6] {
            let parts = || scene.joints[weld].joint.parts().filter(|part| self.places.contains_key(part));
            let centres = parts().map(|part| self.arm(part, scene.parts[part].state.mass.local_com));
            let (middle, lever) = (centres.sum::<DVec3>() / parts().count() as f64, body.scale / 4.0);
            std::array::from_fn(|row| {
                let axis = DVec3::AXES[row % 3];
                let [linear, angular] = if row < 3 { [axis, middle.cross(axis)] } else { [DVec3::ZERO, axis * lever] };
                [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
            })
        };
        for &weld in welds {
            let ends = ends_of(weld);
            let link = ends[0].zip(ends[1]).and_then(|(a, b)| matrix.link([a, b]));
            for row in rows_of(weld) {
                ends.iter().flatten().for_each(|&end| matrix.add_to_node(end, &row, 1.0));
                link.into_iter().for_each(|link| matrix.add_to_link(link, &[row; 2], -1.0));
            }
        }
        matrix.factor(|_, row| if row < 3 { 1e-12 } else { 1e-12 * body.scale * body.scale });
        let mut strains: Vec<Six> =
            needs.iter().map(|[force, torque]| [force.x, force.y, force.z, torque.x, torque.y, torque.z]).collect();
        matrix.solve(&mut strains);
        let load = |&weld: &u32| {
            let (ends, mut load) = (ends_of(weld), [DVec3::ZERO; 2]);
            for row in rows_of(weld) {
                let [first, second] = ends.map(|end| end.map_or(0.0, |end| dot(&row, &strains[end as usize])));
                add(&mut load, [DVec3::from_slice(&row[..3]), DVec3::from_slice(&row[3..])], second - first);
            }
            load
        };
        welds.iter().map(load).collect()
    }
}
