//! The change log: what has happened to the live entities since the physics and the publisher last read it.
//!
//! Only the entity table writes here. It works out from each change who needs to know, so no system marks anything
//! dirty.

use std::collections::BTreeSet;

use farfield_shm::coords::{CellSize, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Entity;
use super::slot_set::SlotSet;
use crate::content::{CollisionFilter, Extent};
use crate::physics::{JointId, Motion, Pose};
use crate::state::cell_range::{CellRange, claim_grid};
use crate::state::components::ExternalForce;

#[derive(Debug, Default)]
pub(crate) struct ChangeLog {
    pub physics: PhysicsChanges,
    pub render: RenderChanges,
}

/// Why an entity is added to the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Insertion {
    /// It comes from the scene, from a save or from another space, and wakes nothing.
    Placed,
    /// It is new, so the bodies that sleep where it appears must wake.
    Spawned,
    /// It was frozen, so regions may still hold it as a static collider.
    Thawed,
}

/// Why an entity is taken out of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Removal {
    /// It is gone from where it was, so the bodies that sleep against it must wake.
    Removed,
    /// It passes to another space, and stays where it is in the world.
    Transferred,
    /// It stays where it is, as a static collider.
    Frozen,
}

/// What worked out an entity's new motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MotionSource {
    /// The solver, which therefore needn't be told.
    Solver,
    Other,
}

/// What the regions must bring up to date before they next step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PhysicsChanges {
    /// Entities whose bodies must be added, updated or removed.
    pub(super) bodies: BTreeSet<EntityId>,
    pub(super) joints: BTreeSet<JointId>,
    /// Boxes in which dormant bodies must wake.
    pub(super) wake_areas: Vec<(SpaceId, Extent)>,
    /// Boxes in which a collider has appeared, changed or gone, for the frozen bodies there and for other spaces.
    pub(super) disturbed_areas: Vec<(SpaceId, Extent)>,
    /// Boxes that water has come to or gone from.
    flooded_areas: Vec<(SpaceId, Extent)>,
    /// Cells of the claim grid in which static colliders have been added, changed or removed.
    pub(super) static_cells: BTreeSet<CellRange>,
}

/// The parts of an entity that the solver keeps a copy of.
#[derive(PartialEq)]
pub(super) struct BodyInputs {
    pub layers: CollisionFilter,
    pub parent: Option<EntityId>,
    /// Whether it coasts, and whether it has been set aside. Either takes it out of the solver.
    pub exclusions: [bool; 2],
    pub dynamics: (Motion, DVec3, Option<ExternalForce>, bool),
}

impl BodyInputs {
    pub fn of(entity: &Entity) -> Self {
        let force = entity.components.external_force.as_deref().copied();
        Self {
            layers: entity.layers(),
            parent: entity.parent(),
            exclusions: [entity.components.orbit.is_some(), entity.set_aside],
            dynamics: (entity.motion, entity.acceleration, force, entity.asleep),
        }
    }
}

impl PhysicsChanges {
    /// The entities whose bodies have changed, in order of id.
    pub fn bodies(&self) -> impl Iterator<Item = EntityId> {
        self.bodies.iter().copied()
    }

    pub fn has_body(&self, id: EntityId) -> bool {
        self.bodies.contains(&id)
    }

    pub fn take_bodies(&mut self) -> BTreeSet<EntityId> {
        std::mem::take(&mut self.bodies)
    }

    pub fn take_joints(&mut self) -> BTreeSet<JointId> {
        std::mem::take(&mut self.joints)
    }

    pub fn take_wake_areas(&mut self) -> Vec<(SpaceId, Extent)> {
        std::mem::take(&mut self.wake_areas)
    }

    pub fn take_disturbed_areas(&mut self) -> Vec<(SpaceId, Extent)> {
        std::mem::take(&mut self.disturbed_areas)
    }

    pub fn take_flooded_areas(&mut self) -> Vec<(SpaceId, Extent)> {
        std::mem::take(&mut self.flooded_areas)
    }

    /// Adds the changes that were logged after these.
    pub(super) fn extend(&mut self, later: Self) {
        let Self { bodies, joints, wake_areas, disturbed_areas, flooded_areas, static_cells } = later;
        self.bodies.extend(bodies);
        self.joints.extend(joints);
        self.wake_areas.extend(wake_areas);
        self.disturbed_areas.extend(disturbed_areas);
        self.flooded_areas.extend(flooded_areas);
        self.static_cells.extend(static_cells);
    }

    pub fn take_static_cells(&mut self) -> BTreeSet<CellRange> {
        std::mem::take(&mut self.static_cells)
    }

    /// Logs that a static collider has appeared or gone where `entity` stands.
    pub(super) fn static_collider(&mut self, entity: &Entity, cell_size: CellSize) {
        if entity.is_solid() {
            self.static_cells.insert(CellRange::of(entity.space, entity.extent(), claim_grid(cell_size)));
        }
    }

    /// Logs that a collider has appeared, changed or gone where `entity` stands, which may disturb sleeping bodies.
    pub(super) fn disturbance(&mut self, entity: &Entity, cell_size: CellSize, has_sleepers: bool) {
        if entity.is_solid() && has_sleepers {
            self.wake_areas.push((entity.space, entity.extent()));
        }
        if entity.is_solid() && !entity.kind.blueprint.sensor {
            self.disturbed_areas.push((entity.space, entity.extent()));
        }
        self.flooded_areas.extend(entity.components.water.map(|_| (entity.space, entity.extent())));
        if !entity.is_movable() {
            self.static_collider(entity, cell_size);
        }
    }
}

/// How the publisher hears of one slot's moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subscription {
    /// Every move is logged as a change.
    Logged,
    /// A move within a cell only sets the flag, since the publisher reads the pose for every packet anyway.
    Polled { has_moved: bool },
}

/// What the publisher has yet to read, by the table's slots.
///
/// Nearly every change is a body that has moved within its cell. The publisher reads those poses from a dense array, in
/// the pass that encodes them.
#[derive(Debug, Default)]
pub(crate) struct RenderChanges {
    poses: Vec<Pose>,
    subscriptions: Vec<Subscription>,
    changed: SlotSet,
}

impl RenderChanges {
    /// Logs any change to a slot, with the pose that it holds afterwards.
    pub(super) fn change(&mut self, slot: u32, pose: Pose) {
        if self.poses.len() <= slot as usize {
            self.poses.resize(slot as usize + 1, pose);
            self.subscriptions.resize(slot as usize + 1, Subscription::Logged);
        }
        self.poses[slot as usize] = pose;
        self.changed.mark(slot);
    }

    /// Logs a change of nothing but the pose, within one cell.
    pub(super) fn change_pose(&mut self, slot: u32, pose: Pose) {
        self.poses[slot as usize] = pose;
        match &mut self.subscriptions[slot as usize] {
            Subscription::Polled { has_moved } => *has_moved = true,
            Subscription::Logged => self.changed.mark(slot),
        }
    }

    /// Visits each changed slot. `visit` returns whether the publisher will poll that slot's pose from now on.
    pub(super) fn take(&mut self, mut visit: impl FnMut(u32) -> bool) {
        self.changed.take(|slot| {
            self.subscriptions[slot as usize] =
                if visit(slot) { Subscription::Polled { has_moved: false } } else { Subscription::Logged };
        });
    }

    /// Marks every slot as changed, for a publisher that has seen none of them.
    pub fn mark_all(&mut self) {
        (0..self.poses.len() as u32).for_each(|slot| self.changed.mark(slot));
    }

    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// Whether a polled slot has moved since this was last asked.
    pub fn take_has_moved(&mut self, slot: u32) -> bool {
        match &mut self.subscriptions[slot as usize] {
            Subscription::Polled { has_moved } => std::mem::take(has_moved),
            Subscription::Logged => false,
        }
    }

    pub fn stop_polling(&mut self, slot: u32) {
        self.subscriptions[slot as usize] = Subscription::Logged;
    }
}
