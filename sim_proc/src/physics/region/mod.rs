//! The solver's scene for one group of bodies, with copies of the static colliders that they can reach.
//!
//! A region is changed only just before it steps. Between ticks it is therefore always in the state that a step left.

mod joints;
mod members;
mod proxies;
mod step;
mod step_view;

use std::collections::BTreeMap;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
pub(crate) use farfield_solver::{MovedPart, Touch};
use farfield_solver::{PartId, PhysicsScene};
use glam::DVec3;
pub(super) use members::solver_layers;
pub(crate) use members::{BodyState, StaticCollider, StaticColliderKey};
pub(crate) use proxies::{Mounting, Proxy, ProxyKey, entity_of_tag};
use serde::{Deserialize, Serialize};
pub(crate) use step_view::StepView;

use super::{JointId, Motion, Pose};

/// The tag of a part is its entity's id, and that of terrain is [`EntityId::NONE`].
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Region {
    pub(super) scene: PhysicsScene,
    bodies: BTreeMap<EntityId, PartId>,
    /// Each with the digest that it was inserted under.
    static_colliders: BTreeMap<StaticColliderKey, (PartId, u64)>,
    proxies: BTreeMap<ProxyKey, proxies::ProxyPart>,
    joints: BTreeMap<JointId, farfield_solver::JointId>,
    unanchored_joints: Vec<JointId>,
    /// Whether it has been changed since it last stepped.
    disturbed: bool,
    /// The greatest squared speed of the bodies that the last step moved.
    top_speed_squared: f64,
}

impl Region {
    pub fn new(gravity: DVec3, tick_seconds: f64) -> Self {
        let (scene, (bodies, static_colliders, proxies, joints, unanchored_joints)) =
            (PhysicsScene::new(gravity, tick_seconds), Default::default());
        Self {
            scene,
            bodies,
            static_colliders,
            proxies,
            joints,
            unanchored_joints,
            disturbed: false,
            top_speed_squared: 0.0,
        }
    }

    /// The bodies that can move, in order of id.
    pub fn members(&self) -> impl ExactSizeIterator<Item = EntityId> {
        self.bodies.keys().copied()
    }

    /// The members that the next step will simulate, but for those put in since the last.
    pub fn awake(&self) -> impl Iterator<Item = EntityId> {
        self.awake_if(true).map(|(id, _)| id)
    }

    /// Those of [`awake`](Self::awake) that the last step left going faster than `speed`.
    pub fn faster_than(&self, speed: f64) -> impl Iterator<Item = EntityId> {
        let bodies = self.awake_if(self.top_speed_squared > speed * speed);
        bodies.filter(move |(_, velocity)| velocity.length_squared() > speed * speed).map(|(id, _)| id)
    }

    fn awake_if(&self, is_wanted: bool) -> impl Iterator<Item = (EntityId, DVec3)> {
        let parts = (is_wanted && self.scene.awake_bodies() > 0).then(|| self.scene.awake_parts());
        let members = parts.into_iter().flatten().filter(|&(tag, _)| self.is_member(tag));
        members.map(|(tag, motion)| (EntityId(tag), motion.velocity))
    }

    /// Whether the tag of a part that can move is a member's, and not a proxy's.
    fn is_member(&self, tag: u64) -> bool {
        self.proxies.is_empty() || self.bodies.contains_key(&EntityId(tag))
    }

    /// The motion that the solver has for a member, and whether it is asleep.
    pub fn state_of(&self, id: EntityId) -> Option<(Motion, bool)> {
        let part = *self.bodies.get(&id)?;
        Some((self.scene.motion(part).into(), self.scene.is_asleep(part)))
    }

    /// Where the solver has the ground with this tag, unless it is fixed in the region or in `space`. For another
    /// space's land, this is the pose of that space.
    pub(super) fn pose_of_ground(&self, tag: u64, space: SpaceId) -> Option<Pose> {
        let pose_of = |part| Motion::from(self.scene.motion(part)).pose;
        self.bodies.get(&EntityId(tag)).map(|&part| pose_of(part)).or_else(|| {
            let (_, proxy) = self.proxy_of(tag).filter(|(owner, _)| *owner != space)?;
            let own_pose = if entity_of_tag(tag) == EntityId::NONE { proxy.own_pose } else { Pose::default() };
            Some(pose_of(proxy.part).then(own_pose.inverse()))
        })
    }
}
