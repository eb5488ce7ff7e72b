//! Velocities, forces and impulses. All vectors are in the entity's space.

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::World;
use crate::state::{Steering, WorldError};

impl World {
    /// Sets an entity's velocity, in metres a second. A character that is given one leaves the ground.
    ///
    /// What is welded to a dynamic body moves with it. If that is anything but dynamic bodies, nothing changes.
    pub fn set_velocity(&mut self, id: EntityId, velocity: DVec3) -> Result<(), WorldError> {
        self.in_space_of(id)?.set_velocity(id, velocity)
    }

    /// Sets an entity's angular velocity, in radians a second.
    ///
    /// Dynamic bodies that are welded together turn about their common centre of mass, and keep their momentum. If
    /// they are welded to anything else, nothing changes.
    #[doc(alias = "set_angular_velocity")]
    pub fn set_spin(&mut self, id: EntityId, spin: DVec3) -> Result<(), WorldError> {
        self.in_space_of(id)?.set_spin(id, spin)
    }

    /// Sets an entity's constant thrust, in metres a second squared. It goes on acting under warp.
    pub fn set_acceleration(&mut self, id: EntityId, acceleration: DVec3) -> Result<(), WorldError> {
        self.in_space_of(id)?.set_acceleration(id, acceleration)
    }

    /// Applies a force through the centre of mass and a torque, in newtons and newton-metres, for
    /// the next tick.
    pub fn apply_force(&mut self, id: EntityId, force: DVec3, torque: DVec3) -> Result<(), WorldError> {
        self.in_space_of(id)?.apply_force(id, force, torque)
    }

    /// Applies a force at a point, for the next tick.
    pub fn apply_force_at(&mut self, id: EntityId, force: DVec3, point: DVec3) -> Result<(), WorldError> {
        self.in_space_of(id)?.apply_force_at(id, force, point)
    }

    /// Applies an impulse through the centre of mass and an angular impulse, in newton-seconds and
    /// newton-metre-seconds. The velocity changes at once.
    ///
    /// The impulse acts through this entity's own centre of mass, and moves all the dynamic bodies that are welded to
    /// it. If they are welded to anything else, nothing changes.
    pub fn apply_impulse(&mut self, id: EntityId, impulse: DVec3, angular: DVec3) -> Result<(), WorldError> {
        self.in_space_of(id)?.apply_impulse(id, impulse, angular)
    }

    /// Applies an impulse at a point.
    pub fn apply_impulse_at(&mut self, id: EntityId, impulse: DVec3, point: DVec3) -> Result<(), WorldError> {
        self.in_space_of(id)?.apply_impulse_at(id, impulse, point)
    }

    /// Steers a character. A player's own is steered from their input just before the game ticks,
    /// so this overrides that.
    pub fn steer(&mut self, id: EntityId, steering: Steering) -> Result<(), WorldError> {
        self.in_space_of(id)?.steer(id, steering)
    }
}
