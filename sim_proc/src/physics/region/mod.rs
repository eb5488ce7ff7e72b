//! A rapier world for one group of bodies, with copies of the still things that they can reach.
//!
//! A region is changed only just before it steps. Between ticks it is therefore always in the
//! state that a step left, which is the state that rapier serialises exactly.

mod joints;
mod members;
mod pull;
mod step;

use std::collections::BTreeMap;

use farfield_shm::wire::EntityId;
use glam::DVec3;
use rapier3d_f64::dynamics::{RigidBody, RigidBodyHandle};
use rapier3d_f64::geometry::{Collider, ColliderHandle};
use rapier3d_f64::pipeline::PhysicsWorld;
use serde::{Deserialize, Serialize};

pub(super) use members::groups;
pub(crate) use members::{BodyState, Obstacle, ObstacleKey};
pub(crate) use step::{Moved, Touch};

use super::Pose;

#[derive(Serialize, Deserialize)]
pub(crate) struct Region {
    pub(super) rapier: PhysicsWorld,
    bodies: BTreeMap<EntityId, RigidBodyHandle>,
    /// Each with the stamp that it was inserted under.
    obstacles: BTreeMap<ObstacleKey, (ColliderHandle, u64)>,
    joints: joints::Joints,
    /// Whether it has been changed since it last stepped.
    disturbed: bool,
    #[serde(skip)]
    report: step::Report,
    /// The bodies that are pulled in the next step, each with the force that it has besides.
    #[serde(skip)]
    pulled: Vec<(RigidBodyHandle, DVec3)>,
}

impl Region {
    pub fn new(gravity: DVec3, tick_seconds: f64) -> Self {
        let mut rapier = PhysicsWorld { gravity, ..PhysicsWorld::default() };
        rapier.integration_parameters.dt = tick_seconds;
        rapier.integration_parameters.min_ccd_dt = tick_seconds / 100.0;
        // The default is a silent cap of 400 m/s.
        rapier.integration_parameters.normalized_max_linear_velocity = f64::MAX;
        Self {
            rapier,
            bodies: BTreeMap::new(),
            obstacles: BTreeMap::new(),
            joints: joints::Joints::default(),
            disturbed: false,
            report: step::Report::default(),
            pulled: Vec::new(),
        }
    }

    /// The bodies that can move, in order of id.
    pub fn members(&self) -> impl ExactSizeIterator<Item = EntityId> {
        self.bodies.keys().copied()
    }

    /// The members that the next step will simulate, but for those put in since the last.
    pub fn awake(&self) -> impl Iterator<Item = EntityId> {
        self.awake_bodies().map(id_of)
    }

    /// Those of [`awake`](Self::awake) that the last step left going faster than `speed`.
    pub fn faster_than(&self, speed: f64) -> impl Iterator<Item = EntityId> {
        let is_faster = move |speed_squared: f64| speed_squared > speed * speed;
        let bodies = self.report.top_speed_squared.is_none_or(is_faster).then(|| self.awake_bodies());
        bodies.into_iter().flatten().filter(move |body| is_faster(body.linvel().length_squared())).map(id_of)
    }

    fn awake_bodies(&self) -> impl Iterator<Item = &RigidBody> {
        self.rapier.islands.active_bodies().filter_map(|handle| self.rapier.bodies.get(handle))
    }

    /// Where the solver has a member.
    pub(super) fn pose_of(&self, id: EntityId) -> Option<Pose> {
        Some(Pose::from_rapier(self.rapier.bodies[*self.bodies.get(&id)?].position()))
    }
}

fn id_of(body: &RigidBody) -> EntityId {
    EntityId(body.user_data as u64)
}

/// The entity that a collider stands for. Terrain stands for [`EntityId::NONE`].
pub(super) fn entity_of(collider: &Collider) -> EntityId {
    EntityId(collider.user_data as u64)
}

impl Clone for Region {
    fn clone(&self) -> Self {
        let from = &self.rapier;
        let rapier = PhysicsWorld {
            gravity: from.gravity,
            integration_parameters: from.integration_parameters,
            islands: from.islands.clone(),
            broad_phase: from.broad_phase.clone(),
            narrow_phase: from.narrow_phase.clone(),
            bodies: from.bodies.clone(),
            colliders: from.colliders.clone(),
            impulse_joints: from.impulse_joints.clone(),
            multibody_joints: from.multibody_joints.clone(),
            soft_bodies: from.soft_bodies.clone(),
            ..PhysicsWorld::default()
        };
        Self {
            rapier,
            bodies: self.bodies.clone(),
            obstacles: self.obstacles.clone(),
            joints: self.joints.clone(),
            disturbed: self.disturbed,
            report: step::Report::default(),
            pulled: Vec::new(),
        }
    }
}
