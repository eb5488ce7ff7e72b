//! Adds bodies and static colliders to a region, and removes them.

use std::collections::btree_map::Entry;

use farfield_shm::wire::EntityId;
use farfield_solver::{Collider, Exclusions, PartRole, PartState, TerrainSolid};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Region;
use crate::content::{Blueprint, Body, CollisionFilter, MassProperties};
use crate::limits::MAX_FALL;
use crate::physics::mass_properties::principal_form;
use crate::physics::{CollisionShape, JointId, Motion, Pose};

/// All that a region needs to know of a body that can move.
pub(crate) struct BodyState<'a> {
    pub blueprint: &'a Blueprint,
    pub solid: Option<&'a CollisionShape>,
    /// The mass properties of a body that has no collider.
    pub mass: Option<MassProperties>,
    pub layers: CollisionFilter,
    pub exclusions: Option<Box<Exclusions>>,
    pub motion: Motion,
    /// In metres a second squared, until it is put again.
    pub acceleration: DVec3,
    /// In newtons, until it is put again.
    pub force: DVec3,
    /// In newton-metres, until it is put again.
    pub torque: DVec3,
    /// Whether it jumped to its pose, and so pushed nothing on the way. If not, a character moves there in the step.
    pub teleported: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum StaticColliderKey {
    Entity(EntityId),
    /// A square of terrain.
    Tile([i64; 2]),
    /// One instance of a tileset's content.
    Tileset([u32; 3]),
}

/// Something solid that doesn't move: a fixed entity, a frozen one, or terrain.
pub(crate) struct StaticCollider<'a> {
    pub blueprint: &'a Blueprint,
    pub solid: CollisionShape,
    pub layers: CollisionFilter,
    pub pose: Pose,
}

impl Region {
    /// Adds a body or brings it up to date, and wakes it.
    pub fn put_body(&mut self, id: EntityId, state: BodyState<'_>) {
        self.disturbed = true;
        let (blueprint, bare) = (state.blueprint, state.mass.as_ref().map(principal_form));
        let mass = state.solid.map(|solid| solid.mass).or(bare).unwrap_or_default();
        let (motion, force, torque) =
            (state.motion.into(), state.force + state.acceleration * mass.mass(), state.torque);
        if let Some(&part) = self.bodies.get(&id) {
            return self.scene.edit_part(part, state.teleported, |part| {
                (part.motion, part.mass, part.force, part.torque) = (motion, mass, force, torque);
                if let Some(collider) = &mut part.collider {
                    (collider.layers, collider.exclusions) = (solver_layers(state.layers), state.exclusions);
                }
            });
        }
        let role = match blueprint.body {
            Body::Dynamic => PartRole::Dynamic,
            Body::Character => PartRole::Character,
            _ => PartRole::Kinematic,
        };
        let (damping, can_sleep) = ([blueprint.drag, blueprint.spin_drag], blueprint.can_sleep);
        let collider = state
            .solid
            .map(|solid| Collider { exclusions: state.exclusions, ..collider(blueprint, solid, state.layers) });
        let part = PartState { tag: id.0, role, motion, mass, force, torque, damping, can_sleep, collider };
        self.bodies.insert(id, self.scene.add_part(part));
    }

    /// Removes a body with its joints, and the proxies that it carries.
    pub fn remove_body(&mut self, id: EntityId) {
        self.remove_carried_by(id);
        if let Some(part) = self.bodies.remove(&id) {
            self.scene.joints_of(part).for_each(|joint| _ = self.joints.remove(&JointId(joint)));
            self.scene.remove_part(part);
            self.disturbed = true;
        }
    }

    /// Adds a static collider, unless it is there under the same `digest`, which changes when it moves.
    pub fn put_static_collider<'a>(
        &mut self,
        key: StaticColliderKey,
        digest: u64,
        make: impl FnOnce() -> Option<StaticCollider<'a>>,
    ) {
        match self.static_colliders.entry(key) {
            Entry::Occupied(entry) if entry.get().1 == digest => return,
            Entry::Occupied(entry) => self.scene.remove_part(entry.remove().0),
            Entry::Vacant(_) => {}
        }
        self.disturbed = true;
        let Some(StaticCollider { blueprint, solid, layers, pose }) = make() else { return };
        let (id, ground) = match key {
            StaticColliderKey::Entity(id) => (id, None),
            StaticColliderKey::Tile(_) => (EntityId::NONE, Some(ground_under(&solid, pose))),
            StaticColliderKey::Tileset(_) => (EntityId::NONE, None),
        };
        let part = PartState {
            tag: id.0,
            role: PartRole::Fixed,
            motion: Motion { pose, ..Motion::default() }.into(),
            mass: solid.mass,
            force: DVec3::ZERO,
            torque: DVec3::ZERO,
            damping: [0.0; 2],
            can_sleep: true,
            collider: Some(Collider { ground, ..collider(blueprint, &solid, layers) }),
        };
        self.static_colliders.insert(key, (self.scene.add_part(part), digest));
    }

    /// Removes each static collider that isn't `wanted`, and wakes what rested on it.
    pub fn retain_static_colliders(&mut self, wanted: impl Fn(StaticColliderKey) -> bool) {
        for (_, (part, _)) in self.static_colliders.extract_if(.., |&key, _| !wanted(key)) {
            self.scene.remove_part(part);
            self.disturbed = true;
        }
    }
}

pub(in crate::physics) fn solver_layers(
    CollisionFilter { own, meets }: CollisionFilter,
) -> farfield_solver::CollisionLayers {
    farfield_solver::CollisionLayers { own, meets }
}

pub(super) fn collider(
    &Blueprint { friction, restitution, sensor, .. }: &Blueprint,
    solid: &CollisionShape,
    layers: CollisionFilter,
) -> Collider {
    Collider {
        shape: solid.shape.clone(),
        friction,
        restitution,
        sensor,
        layers: solver_layers(layers),
        exclusions: None,
        ground: None,
    }
}

/// The solid volume beneath a terrain tile. A planet's centre is the origin of its space.
pub(super) fn ground_under(tile: &CollisionShape, pose: Pose) -> TerrainSolid {
    match tile.shape.as_heightfield() {
        Some(_) => TerrainSolid { up: DVec3::Y, depth: MAX_FALL },
        None => TerrainSolid {
            up: pose.position.normalize_or(DVec3::Y),
            depth: (pose.position.length() / 2.0).min(MAX_FALL),
        },
    }
}
