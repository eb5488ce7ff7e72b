//! Putting bodies and obstacles into a region, and taking them out.

use std::collections::btree_map::Entry;

use farfield_shm::wire::EntityId;
use glam::DVec3;
use rapier3d_f64::dynamics::{RigidBodyBuilder, RigidBodyHandle, RigidBodyType};
use rapier3d_f64::geometry::{ActiveCollisionTypes, ColliderBuilder, Group, InteractionGroups};
use rapier3d_f64::pipeline::ActiveEvents;
use serde::{Deserialize, Serialize};

use super::Region;
use crate::content::{Blueprint, Body, Layers};
use crate::physics::{Motion, Pose, Solid};

/// All that a region needs to know of a body that can move.
pub(crate) struct BodyState<'a> {
    pub blueprint: &'a Blueprint,
    pub solid: Option<&'a Solid>,
    pub layers: Layers,
    pub motion: Motion,
    /// In metres a second squared, until it is put again.
    pub acceleration: DVec3,
    /// In newtons, until it is put again.
    pub force: DVec3,
    /// In newton-metres, until it is put again.
    pub torque: DVec3,
    /// Whether it jumped to its pose, and so pushed nothing on the way.
    pub teleported: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum ObstacleKey {
    Entity(EntityId),
    /// A square of terrain.
    Tile([i64; 2]),
}

/// Something solid that doesn't move: a fixed entity, a frozen one, or terrain.
pub(crate) struct Obstacle<'a> {
    pub blueprint: &'a Blueprint,
    pub solid: Solid,
    pub layers: Layers,
    pub pose: Pose,
}

impl Region {
    /// Adds a body or brings it up to date, and wakes it.
    pub fn put_body(&mut self, id: EntityId, state: &BodyState<'_>) {
        self.disturbed = true;
        let handle = match self.bodies.get(&id) {
            Some(&handle) => handle,
            None => self.insert_body(id, state),
        };
        let body = &mut self.rapier.bodies[handle];
        // Merely borrowing a collider to change it has rapier look at all its contacts again.
        for &own in body.colliders() {
            if self.rapier.colliders[own].collision_groups() != groups(state.layers) {
                self.rapier.colliders[own].set_collision_groups(groups(state.layers));
            }
        }
        let pose = state.motion.pose.rapier();
        if state.blueprint.body == Body::Character && !state.teleported {
            body.set_next_kinematic_position(pose);
        } else if *body.position() != pose {
            body.set_position(pose, false);
        }
        body.set_linvel(state.motion.velocity, false);
        body.set_angvel(state.motion.spin, false);
        body.reset_forces(false);
        body.reset_torques(false);
        body.add_force(state.force + state.acceleration * kilograms(state), false);
        body.add_torque(state.torque, false);
        body.wake_up(true);
    }

    fn insert_body(&mut self, id: EntityId, state: &BodyState<'_>) -> RigidBodyHandle {
        let blueprint = state.blueprint;
        let body_type = match blueprint.body {
            Body::Dynamic => RigidBodyType::Dynamic,
            Body::Character => RigidBodyType::KinematicPositionBased,
            _ => RigidBodyType::KinematicVelocityBased,
        };
        let mut body = RigidBodyBuilder::new(body_type)
            .user_data(id.0.into())
            .pose(state.motion.pose.rapier())
            .linear_damping(blueprint.drag)
            .angular_damping(blueprint.spin_drag)
            .allow_fast_rotation(true)
            .can_sleep(blueprint.can_sleep);
        if state.solid.is_none() {
            body = body.additional_mass(kilograms(state));
        }
        let handle = self.rapier.insert_body(body);
        if let Some(solid) = state.solid {
            let collider = collider(id, blueprint, solid, state.layers).active_events(ActiveEvents::COLLISION_EVENTS);
            self.rapier.insert_collider(collider, Some(handle));
        }
        self.bodies.insert(id, handle);
        handle
    }

    /// Removes a body with its joints.
    pub fn remove_body(&mut self, id: EntityId) {
        if let Some(handle) = self.bodies.remove(&id) {
            self.remove_joints_of(handle);
            self.rapier.remove_body(handle);
            self.disturbed = true;
        }
    }

    /// Adds an obstacle, unless it is there under the same `stamp`, which changes when it moves.
    pub fn put_obstacle<'a>(&mut self, key: ObstacleKey, stamp: u64, make: impl FnOnce() -> Option<Obstacle<'a>>) {
        match self.obstacles.entry(key) {
            Entry::Occupied(entry) if entry.get().1 == stamp => return,
            Entry::Occupied(entry) => _ = self.rapier.remove_collider(entry.remove().0),
            Entry::Vacant(_) => {}
        }
        let id = match key {
            ObstacleKey::Entity(id) => id,
            ObstacleKey::Tile(_) => EntityId::NONE,
        };
        let Some(Obstacle { blueprint, solid, layers, pose }) = make() else { return };
        let handle = self.rapier.insert_collider(collider(id, blueprint, &solid, layers).position(pose.rapier()), None);
        self.obstacles.insert(key, (handle, stamp));
        self.disturbed = true;
    }

    /// Removes each obstacle that isn't `wanted`, and wakes what rested on it.
    pub fn retain_obstacles(&mut self, wanted: impl Fn(ObstacleKey) -> bool) {
        for (_, (handle, _)) in self.obstacles.extract_if(.., |&key, _| !wanted(key)) {
            self.rapier.remove_collider(handle);
            self.disturbed = true;
        }
    }
}

fn kilograms(state: &BodyState<'_>) -> f64 {
    state.solid.map_or(state.blueprint.mass.unwrap_or(1.0), Solid::kilograms)
}

pub(in crate::physics) fn groups(layers: Layers) -> InteractionGroups {
    let [memberships, filter] = [layers.own as u32, layers.meets as u32].map(Group::from_bits_retain);
    InteractionGroups::all().with_memberships(memberships).with_filter(filter)
}

fn collider(id: EntityId, blueprint: &Blueprint, solid: &Solid, layers: Layers) -> ColliderBuilder {
    // Rapier looks only at pairs with a dynamic body in them, unless it is told otherwise.
    let pairs = if blueprint.sensor || blueprint.body == Body::Character {
        ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED
    } else {
        ActiveCollisionTypes::default()
    };
    solid
        .collider()
        .user_data(id.0.into())
        .friction(blueprint.friction)
        .restitution(blueprint.restitution)
        .sensor(blueprint.sensor)
        .collision_groups(groups(layers))
        .active_collision_types(pairs)
}
