//! A scene: parts, joints, and all that the solver remembers of them from step to step.

mod assemble;
mod broad;
mod edit;
mod islands;
mod loads;
mod sets;
mod sleep;
mod step;
#[cfg(test)]
mod tests;
mod touches;
mod tunnels;

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math::Pose;
use serde::{Deserialize, Serialize};

pub(crate) use sets::Sets;
pub use touches::Touch;

use crate::body::{Body, GROUND, State};
use crate::joint::JointState;
use crate::part::Part;
use crate::slab::Slab;
use crate::{Collider, JointId, Motion, PartId, Role};

/// Rigid bodies that can meet. One that is serialised between two ticks goes on bit for bit as it would have.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scene {
    gravity: DVec3,
    tick_seconds: f64,
    parts: Slab<Part>,
    bodies: Slab<Body>,
    /// One for each slot of `bodies`.
    states: Vec<State>,
    joints: Slab<JointState>,
    broad: broad::BroadPhase,
    /// The bodies of each sleeping island, by the first of them.
    sleeping: BTreeMap<u32, Vec<u32>>,
    /// How many bodies are awake.
    awake: usize,
    /// The tags of parts that joints keep from colliding, the lesser first, with how many joints do.
    muted: BTreeMap<[u64; 2], u32>,
    /// By their parts, of which the first isn't fixed.
    watches: BTreeMap<[u32; 2], touches::Watch>,
    /// The parts whose bodies must be made again.
    unsettled: BTreeSet<u32>,
    /// The parts that have been removed since the last tick. Their numbers aren't free yet.
    removed: BTreeSet<u32>,
    /// How many joints are welds, and how many can break.
    welds: usize,
    breakable: usize,
    is_pulled: bool,
    #[serde(skip)]
    report: Report,
}

/// What the last tick did.
#[derive(Clone, Default)]
struct Report {
    moved: Vec<Moved>,
    /// The tags of pairs whose touching may have changed.
    changed: Vec<[u64; 2]>,
    /// The bodies that may have noted where a pair began to touch.
    began: Vec<u32>,
    broken: Vec<Broken>,
    /// For each body, whether the tick simulated it.
    is_stirred: Vec<bool>,
    /// The bodies whose numbers stopped being finite.
    lost: BTreeSet<u32>,
    left_out: u64,
}

/// A part that a tick simulated.
#[derive(Clone, Copy, Debug)]
pub struct Moved {
    /// The caller's name for it.
    pub tag: u64,
    /// How it ended the tick.
    pub motion: Motion,
    /// Whether it has stopped being simulated.
    pub asleep: bool,
    /// Whether its numbers stopped being finite. `motion` is then the last that was.
    pub is_lost: bool,
}

/// A joint that broke, and has been removed.
#[derive(Clone, Copy, Debug)]
pub struct Broken {
    /// The caller's name for it.
    pub tag: u64,
    /// The force and the torque that it would have had to bear.
    pub load: [DVec3; 2],
}

/// A part with a shape, as it stands between ticks.
#[derive(Clone, Copy)]
pub struct PartView<'a> {
    /// The caller's name for it.
    pub tag: u64,
    /// Its shape.
    pub collider: &'a Collider,
    /// Where that is.
    pub pose: Pose,
    body: &'a Body,
    state: &'a State,
}

impl Scene {
    /// An empty scene.
    pub fn new(gravity: DVec3, tick_seconds: f64) -> Self {
        let mut bodies = Slab::default();
        assert_eq!(bodies.insert(Body::default()), GROUND);
        Self {
            gravity,
            tick_seconds,
            parts: Slab::default(),
            bodies,
            states: vec![State::default()],
            joints: Slab::default(),
            broad: broad::BroadPhase::default(),
            sleeping: BTreeMap::new(),
            awake: 0,
            muted: BTreeMap::new(),
            watches: BTreeMap::new(),
            unsettled: BTreeSet::new(),
            removed: BTreeSet::new(),
            welds: 0,
            breakable: 0,
            is_pulled: false,
            report: Report::default(),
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

    /// Where a part was last put or reported.
    pub fn pose(&self, part: PartId) -> Pose {
        self.parts[part.0].state.motion.pose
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
    pub fn moved(&mut self) -> &mut Vec<Moved> {
        &mut self.report.moved
    }

    /// Takes the tags of the pairs whose touching may have changed.
    pub fn take_changed(&mut self) -> impl Iterator<Item = [u64; 2]> {
        self.report.changed.drain(..)
    }

    /// Takes the joints that have broken, in the order that they did.
    pub fn take_broken(&mut self) -> impl Iterator<Item = Broken> {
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
            PartView { tag: part.state.tag, collider: part.collider(), pose: part.state.motion.pose, body, state }
        })
    }

    fn pose_of(&self, part: &Part) -> Pose {
        if part.state.role == Role::Fixed { part.local } else { self.states[part.body as usize].pose() * part.local }
    }
}

impl PartView<'_> {
    /// The velocity of its body at `point`, and the inverse of the mass that it seems to have when it is pushed there
    /// along the unit `direction`, unless it doesn't yield.
    pub fn resistance(&self, point: DVec3, direction: DVec3) -> Option<(DVec3, f64)> {
        let arm = point - self.state.position;
        let moment = self.state.rotation.inverse() * arm.cross(direction);
        let ease = || self.body.mass.recip() + moment.dot(moment / self.body.moments);
        self.state.yields.then(|| (self.state.velocity + self.state.spin.cross(arm), ease()))
    }
}
