//! The physics scene: parts, joints, and the state that the solver keeps from step to step.

mod add_remove;
mod broad_phase;
mod contact_reports;
mod islands;
mod loads;
mod sleep;
mod step;
#[cfg(test)]
mod tests;
mod tunnelling;
mod union_find;
mod weld_loads;
mod welded_bodies;

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math::Pose;
use serde::{Deserialize, Serialize};

pub use contact_reports::Touch;
pub use loads::{BodySnapshot, Inertia, Load};
pub(crate) use union_find::UnionFind;

use crate::body::{Body, BodyMotion, GROUND};
use crate::joint::JointState;
use crate::part::Part;
use crate::slab::Slab;
use crate::{Collider, JointId, Motion, PartId, PartRole, PartState};

/// A physics world. If it is serialised between two ticks, the copy continues bit for bit as the original does.
#[derive(Clone, Serialize, Deserialize)]
pub struct PhysicsScene {
    gravity: DVec3,
    tick_seconds: f64,
    parts: Slab<Part>,
    bodies: Slab<Body>,
    /// One for each slot of `bodies`.
    states: Vec<BodyMotion>,
    joints: Slab<JointState>,
    broad: broad_phase::BroadPhase,
    /// The bodies of each sleeping island, by the first of them.
    sleeping: BTreeMap<u32, Vec<u32>>,
    /// How many bodies are awake.
    awake: usize,
    /// The tags of parts that joints keep from colliding, the lesser first, with how many joints do.
    no_collision: BTreeMap<[u64; 2], u32>,
    /// The pairs that are only tested for overlap, by their parts. The first part isn't fixed.
    overlaps: BTreeMap<[u32; 2], contact_reports::OverlapPair>,
    /// The parts whose bodies must be rebuilt.
    dirty_parts: BTreeSet<u32>,
    /// The parts that have been removed since the last tick. Their numbers aren't free yet.
    removed: BTreeSet<u32>,
    /// How many joints are welds, and how many can break.
    welds: usize,
    breakable: usize,
    has_accelerations: bool,
    /// Whether any body may have a load.
    has_loads: bool,
    #[serde(skip)]
    report: TickReport,
}

/// What the last tick did.
#[derive(Clone, Default)]
struct TickReport {
    moved: Vec<MovedPart>,
    /// The tags of pairs whose touching may have changed.
    changed: Vec<[u64; 2]>,
    /// The bodies that may have noted where a pair began to touch.
    began: Vec<u32>,
    broken: Vec<BrokenJoint>,
    /// For each body, whether the tick simulated it.
    was_simulated: Vec<bool>,
    /// The bodies whose numbers stopped being finite.
    lost: BTreeSet<u32>,
    left_out: u64,
}

/// A part that a tick simulated.
#[derive(Clone, Copy, Debug)]
pub struct MovedPart {
    /// The caller's tag for it.
    pub tag: u64,
    /// Its motion at the end of the tick.
    pub motion: Motion,
    /// Whether it has stopped being simulated.
    pub asleep: bool,
    /// Whether its numbers stopped being finite. `motion` is then the last that was.
    pub is_invalid: bool,
}

/// A joint that broke, and has been removed.
#[derive(Clone, Copy, Debug)]
pub struct BrokenJoint {
    /// The caller's tag for it.
    pub tag: u64,
    /// The force and the torque that it would have had to bear.
    pub load: [DVec3; 2],
}

/// A part with a shape, as it stands between ticks.
#[derive(Clone, Copy)]
pub struct PartView<'a> {
    /// Its id in the scene.
    pub id: PartId,
    /// The caller's tag for it.
    pub tag: u64,
    /// Its shape.
    pub collider: &'a Collider,
    /// What moves it.
    pub role: PartRole,
    /// The shape's pose.
    pub pose: Pose,
    body: &'a Body,
    state: &'a BodyMotion,
}

impl PhysicsScene {
    /// An empty scene.
    pub fn new(gravity: DVec3, tick_seconds: f64) -> Self {
        let mut bodies = Slab::default();
        assert_eq!(bodies.insert(Body::default()), GROUND);
        Self {
            gravity,
            tick_seconds,
            parts: Slab::default(),
            bodies,
            states: vec![BodyMotion::default()],
            joints: Slab::default(),
            broad: broad_phase::BroadPhase::default(),
            sleeping: BTreeMap::new(),
            awake: 0,
            no_collision: BTreeMap::new(),
            overlaps: BTreeMap::new(),
            dirty_parts: BTreeSet::new(),
            removed: BTreeSet::new(),
            welds: 0,
            breakable: 0,
            has_accelerations: false,
            has_loads: false,
            report: TickReport::default(),
        }
    }

    /// The length of a tick.
    pub fn tick_seconds(&self) -> f64 {
        self.tick_seconds
    }

    /// How many bodies are awake.
    pub fn awake_bodies(&self) -> usize {
        self.awake
    }

    /// The tags and motions of the parts that the last tick left awake, and of those that have been woken since.
    pub fn awake_parts(&self) -> impl Iterator<Item = (u64, &Motion)> {
        let bodies = (0..).zip(&self.states).filter(|(_, state)| state.awake);
        let parts = bodies.flat_map(|(body, _)| &self.bodies[body].parts).map(|&part| &self.parts[part].state);
        parts.map(|state| (state.tag, &state.motion))
    }

    /// A part's motion as it was last put or reported.
    pub fn motion(&self, part: PartId) -> Motion {
        self.parts[part.0].state.motion
    }

    /// Whether a part that isn't fixed is asleep.
    pub fn is_asleep(&self, part: PartId) -> bool {
        self.bodies[self.parts[part.0].body].island.is_some()
    }

    /// The mean force and torque that a joint put on its second end in the last tick that simulated it.
    pub fn load(&self, joint: JointId) -> [DVec3; 2] {
        self.joints[joint.0].load
    }

    /// The tag and the angle of each joint that has turned by more than `angle` since it was given or last listed.
    pub fn take_turned(&mut self, angle: f64) -> impl Iterator<Item = (u64, f64)> {
        let turned =
            self.joints.slots.iter_mut().flatten().filter(move |it| (it.joint.angle - it.known_angle).abs() > angle);
        turned.map(|state| {
            state.known_angle = state.joint.angle;
            (state.joint.tag, state.joint.angle)
        })
    }

    /// The parts that the last tick simulated. The caller may take the list, and give it back to be filled again.
    pub fn moved_parts(&mut self) -> &mut Vec<MovedPart> {
        &mut self.report.moved
    }

    /// Takes the tags of the pairs whose touching may have changed.
    pub fn take_changed(&mut self) -> impl Iterator<Item = [u64; 2]> {
        self.report.changed.drain(..)
    }

    /// Takes the joints that have broken, in the order that they did.
    pub fn take_broken(&mut self) -> impl Iterator<Item = BrokenJoint> {
        self.report.broken.drain(..)
    }

    /// Takes the count of the pairs and manifolds that have been left out, past the [limits](crate::limits).
    pub fn take_left_out(&mut self) -> u64 {
        std::mem::take(&mut self.report.left_out)
    }

    /// The parts with shapes that may reach into `area`, in an order that depends on nothing but the scene. There must
    /// have been a tick since the scene was made or deserialised.
    pub fn near(&self, area: Aabb) -> impl Iterator<Item = PartView<'_>> {
        let mut found = self.broad.near(&area);
        found.sort_unstable();
        found.into_iter().map(|number| {
            let part = &self.parts[number];
            let (body, state) = (&self.bodies[part.body], &self.states[part.body as usize]);
            let PartState { tag, role, motion: Motion { pose, .. }, .. } = part.state;
            PartView { id: PartId(number), tag, collider: part.collider(), role, pose, body, state }
        })
    }

    /// As [`near`](Self::near), with the poses that the parts have at the start of a step.
    pub fn near_in_step(&self, area: Aabb) -> impl Iterator<Item = PartView<'_>> {
        self.near(area).map(|view| PartView { pose: self.pose_of(&self.parts[view.id.0]), ..view })
    }

    fn pose_of(&self, part: &Part) -> Pose {
        if part.state.role == PartRole::Fixed {
            part.local
        } else {
            self.states[part.body as usize].pose() * part.local
        }
    }
}

impl PartView<'_> {
    /// The velocity of its body at `point`, and its inverse effective mass there along the unit `direction`. An
    /// immovable body gives `None`.
    pub fn response_at(&self, point: DVec3, direction: DVec3) -> Option<(DVec3, f64)> {
        let arm = point - self.state.position;
        let moment = self.state.rotation.inverse() * arm.cross(direction);
        let inverse_mass = || self.body.mass.recip() + moment.dot(moment / self.body.moments);
        self.state.is_dynamic.then(|| (self.state.velocity + self.state.spin.cross(arm), inverse_mass()))
    }
}
