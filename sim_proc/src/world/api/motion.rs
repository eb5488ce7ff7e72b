//! Moving and pushing entities. All vectors are in the space's axes.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::{check_point, check_vector};
use crate::content::Body;
use crate::limits::{MAX_PUSH, MAX_SPEED, MAX_SPIN};
use crate::physics::{Pose, Solid};
use crate::world::{Entity, Steering, World, WorldError};

const MOVING: &[Body] = &[Body::Dynamic, Body::Kinematic, Body::Character, Body::None];

impl World {
    /// Puts an entity somewhere else at once, with the velocity that it has. It hits nothing on the
    /// way and draws no streak.
    pub fn teleport(&mut self, id: EntityId, position: DVec3, rotation: DQuat) -> Result<(), WorldError> {
        self.teleport_to(id, self.live.get(id).ok_or(WorldError::NotLive(id))?.space, position, rotation)
    }

    /// The same into any space. Its velocity, spin and thrust keep their numbers, so a body that was at
    /// rest is at rest there.
    pub fn teleport_to(
        &mut self,
        id: EntityId,
        space: SpaceId,
        position: DVec3,
        rotation: DQuat,
    ) -> Result<(), WorldError> {
        self.resolve(&space.into())?;
        check_point("the position", position)?;
        let is_unit = (rotation.length() - 1.0).abs() < 1e-3;
        WorldError::unless(is_unit, "a rotation must be a quaternion of length 1, as x, y, z, w")?;
        let before = self.live.get(id).ok_or(WorldError::NotLive(id))?.clone();
        if space != before.space {
            WorldError::unless(
                self.state.joints.of(id).next().is_none(),
                "a joint can't join two spaces; remove it first",
            )?;
            self.reparent_rider(id, space)?;
            self.live.remove(id);
            self.live.insert(Entity { space, ..before.clone() });
        }
        let after = self.live.edit(id, |entity, _| {
            let rotation = if rotation == entity.pose().rotation { rotation } else { rotation.normalize() };
            entity.motion.pose = Pose { position, rotation };
            entity.discontinuity = entity.discontinuity.wrapping_add(1);
            (entity.asleep, entity.set_aside, entity.coast) = (false, false, None);
            entity.walker.iter_mut().for_each(|walker| walker.footing = None);
            entity.clone()
        });
        for entity in [before].iter().chain(&after) {
            self.jolt(entity);
            if !entity.is_movable() {
                self.disturb_place_of(entity);
            }
        }
        self.deepen(space, position);
        self.carry_rider(id, true);
        self.relocate(id);
        self.regions.pending.entities.insert(id);
        Ok(())
    }

    /// Sets an entity's velocity, in metres a second. A character that is given one leaves the ground.
    pub fn set_velocity(&mut self, id: EntityId, velocity: DVec3) -> Result<(), WorldError> {
        check_vector("the velocity", velocity, MAX_SPEED)?;
        self.stir(id, MOVING, "have a velocity", |entity, _| {
            entity.motion.velocity = velocity;
            entity.walker.iter_mut().for_each(|walker| walker.footing = None);
        })
    }

    /// Sets an entity's spin, in radians a second.
    pub fn set_spin(&mut self, id: EntityId, spin: DVec3) -> Result<(), WorldError> {
        check_vector("the spin", spin, MAX_SPIN)?;
        self.stir(id, &[Body::Dynamic, Body::Kinematic, Body::None], "spin", |entity, _| entity.motion.spin = spin)
    }

    /// Sets an entity's constant thrust, in metres a second squared.
    pub fn set_acceleration(&mut self, id: EntityId, acceleration: DVec3) -> Result<(), WorldError> {
        check_vector("the acceleration", acceleration, MAX_SPEED)?;
        self.stir(id, &[Body::Dynamic, Body::Kinematic, Body::None], "thrust", |entity, _| {
            entity.acceleration = acceleration
        })
    }

    /// Applies a force through the centre of mass and a torque, in newtons and newton-metres, for
    /// the next tick.
    pub fn apply_force(&mut self, id: EntityId, force: DVec3, torque: DVec3) -> Result<(), WorldError> {
        check_vector("the force", force, MAX_PUSH)?;
        check_vector("the torque", torque, MAX_PUSH)?;
        self.stir(id, &[Body::Dynamic], "take a force", |entity, _| {
            let load = entity.load.get_or_insert_default();
            **load = [load[0] + force, load[1] + torque];
        })
    }

    /// Applies a force at a point, for the next tick.
    pub fn apply_force_at(&mut self, id: EntityId, force: DVec3, point: DVec3) -> Result<(), WorldError> {
        self.apply_force(id, force, self.lever(id, point)?.cross(force))
    }

    /// Applies an impulse through the centre of mass and an angular impulse, in newton-seconds and
    /// newton-metre-seconds. The velocity changes at once.
    pub fn apply_impulse(&mut self, id: EntityId, impulse: DVec3, angular: DVec3) -> Result<(), WorldError> {
        check_vector("the impulse", impulse, MAX_PUSH)?;
        check_vector("the angular impulse", angular, MAX_PUSH)?;
        self.stir(id, &[Body::Dynamic, Body::Character], "take an impulse", |entity, solid| {
            match solid {
                Some(solid) => solid.kick(&mut entity.motion, impulse, angular),
                None => entity.motion.velocity += impulse / entity.kind.blueprint.mass.unwrap_or(1.0),
            }
            entity.walker.iter_mut().for_each(|walker| walker.footing = None);
        })
    }

    /// Applies an impulse at a point.
    pub fn apply_impulse_at(&mut self, id: EntityId, impulse: DVec3, point: DVec3) -> Result<(), WorldError> {
        self.apply_impulse(id, impulse, self.lever(id, point)?.cross(impulse))
    }

    /// Steers a character. A player's own is steered from their input just before the game ticks,
    /// so this overrides that.
    pub fn steer(&mut self, id: EntityId, steering: Steering) -> Result<(), WorldError> {
        check_vector("the velocity", steering.velocity, MAX_SPEED)?;
        self.stir(id, &[Body::Character], "be steered", |entity, _| {
            entity.walker.get_or_insert_default().steer(steering);
        })
    }

    /// From an entity's centre of mass to `point`.
    fn lever(&self, id: EntityId, point: DVec3) -> Result<DVec3, WorldError> {
        check_point("the point", point)?;
        Ok(point - self.live.resident(id).ok_or(WorldError::NotLive(id))?.centre())
    }

    /// Changes the motion of an entity whose body is one of `bodies`, and wakes it.
    fn stir(
        &mut self,
        id: EntityId,
        bodies: &[Body],
        verb: &str,
        change: impl FnOnce(&mut Entity, Option<&Solid>),
    ) -> Result<(), WorldError> {
        let entity = self.live.get(id).ok_or(WorldError::NotLive(id))?;
        let body = entity.kind.blueprint.body;
        if entity.set_aside {
            return Err(WorldError::Invalid(format!("entity {id} has been set aside; give it a position first")));
        }
        if !bodies.contains(&body) {
            let (body, cure) = (format!("{body:?}").to_lowercase(), format!("{:?}", bodies[0]).to_lowercase());
            return Err(WorldError::Invalid(format!(
                "entity {id} can't {verb}, as its body is \"{body}\"; make it \"{cure}\""
            )));
        }
        self.regions.pending.entities.extend(entity.is_movable().then_some(id));
        self.end_coast(id);
        self.live.edit(id, |entity, solid| {
            entity.asleep = false;
            change(entity, solid);
        });
        Ok(())
    }
}
