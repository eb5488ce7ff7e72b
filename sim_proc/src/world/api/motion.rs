//! Moving and pushing entities. All vectors are in the space's axes.

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::{check_point, check_vector};
use crate::content::Body;
use crate::limits::{MAX_PUSH, MAX_SPEED, MAX_SPIN};
use crate::physics::{Motion, Solid};
use crate::world::entities::Resident;
use crate::world::{Entity, Steering, World, WorldError};

const MOVING: &[Body] = &[Body::Dynamic, Body::Kinematic, Body::Character, Body::None];
const TURNING: &[Body] = &[Body::Dynamic, Body::Kinematic, Body::None];

impl World {
    /// Sets an entity's velocity, in metres a second. A character that is given one leaves the ground.
    ///
    /// What is welded to a dynamic body moves with it. If that is anything but dynamic bodies, nothing changes.
    pub fn set_velocity(&mut self, id: EntityId, velocity: DVec3) -> Result<(), WorldError> {
        check_vector("the velocity", velocity, MAX_SPEED)?;
        let resident = self.able(id, MOVING, "have a velocity")?;
        let (origin, spin) = (resident.centre(), resident.entity.motion.spin);
        match self.welded_assembly(id) {
            Some(assembly) => self.stir_assembly(&assembly, |motion, centre| {
                (motion.velocity, motion.spin) = (velocity + spin.cross(centre - origin), spin);
            }),
            None => self.stir_with(id, |entity, _| {
                entity.motion.velocity = velocity;
                entity.walker.iter_mut().for_each(|walker| walker.footing = None);
            }),
        }
        Ok(())
    }

    /// Sets an entity's spin, in radians a second.
    ///
    /// Dynamic bodies that are welded together turn about their common centre of mass, and keep their momentum. If
    /// they are welded to anything else, nothing changes.
    pub fn set_spin(&mut self, id: EntityId, spin: DVec3) -> Result<(), WorldError> {
        check_vector("the spin", spin, MAX_SPIN)?;
        self.able(id, TURNING, "spin")?;
        let Some(assembly) = self.welded_assembly(id) else {
            self.stir_with(id, |entity, _| entity.motion.spin = spin);
            return Ok(());
        };
        let parts = assembly.parts.iter().filter_map(|&part| self.live.resident(part));
        let momentum: DVec3 = parts.map(|part| part.entity.motion.velocity * part.kilograms()).sum();
        let (velocity, origin) = (momentum / assembly.mass.mass, assembly.mass.centre_of_mass);
        self.stir_assembly(&assembly, |motion, centre| {
            (motion.velocity, motion.spin) = (velocity + spin.cross(centre - origin), spin);
        });
        Ok(())
    }

    /// Sets an entity's constant thrust, in metres a second squared.
    pub fn set_acceleration(&mut self, id: EntityId, acceleration: DVec3) -> Result<(), WorldError> {
        check_vector("the acceleration", acceleration, MAX_SPEED)?;
        self.able(id, TURNING, "thrust")?;
        self.stir_with(id, |entity, _| entity.acceleration = acceleration);
        Ok(())
    }

    /// Applies a force through the centre of mass and a torque, in newtons and newton-metres, for
    /// the next tick.
    pub fn apply_force(&mut self, id: EntityId, force: DVec3, torque: DVec3) -> Result<(), WorldError> {
        check_vector("the force", force, MAX_PUSH)?;
        check_vector("the torque", torque, MAX_PUSH)?;
        self.able(id, &[Body::Dynamic], "take a force")?;
        self.stir_with(id, |entity, _| {
            let load = entity.load.get_or_insert_default();
            **load = [load[0] + force, load[1] + torque];
        });
        Ok(())
    }

    /// Applies a force at a point, for the next tick.
    pub fn apply_force_at(&mut self, id: EntityId, force: DVec3, point: DVec3) -> Result<(), WorldError> {
        self.apply_force(id, force, self.lever(id, point)?.cross(force))
    }

    /// Applies an impulse through the centre of mass and an angular impulse, in newton-seconds and
    /// newton-metre-seconds. The velocity changes at once.
    ///
    /// The impulse acts through this entity's own centre of mass, and moves all the dynamic bodies that are welded to it.
    /// If they are welded to anything else, nothing changes.
    pub fn apply_impulse(&mut self, id: EntityId, impulse: DVec3, angular: DVec3) -> Result<(), WorldError> {
        check_vector("the impulse", impulse, MAX_PUSH)?;
        check_vector("the angular impulse", angular, MAX_PUSH)?;
        let resident = self.able(id, &[Body::Dynamic, Body::Character], "take an impulse")?;
        let (point, is_solid) = (resident.centre(), resident.solid.is_some());
        if let Some(assembly) = if is_solid { self.welded_assembly(id) } else { self.assembly(id) } {
            let (mass, origin) = (&assembly.mass, assembly.mass.centre_of_mass);
            let (velocity, spin) = (impulse / mass.mass, mass.spin_from(angular + (point - origin).cross(impulse)));
            self.stir_assembly(&assembly, |motion, centre| {
                motion.velocity += velocity + spin.cross(centre - origin);
                motion.spin += spin;
            });
            return Ok(());
        }
        self.stir_with(id, |entity, solid| {
            solid.inspect(|solid| solid.kick(&mut entity.motion, impulse, angular));
            entity.walker.iter_mut().for_each(|walker| walker.footing = None);
        });
        Ok(())
    }

    /// Applies an impulse at a point.
    pub fn apply_impulse_at(&mut self, id: EntityId, impulse: DVec3, point: DVec3) -> Result<(), WorldError> {
        self.apply_impulse(id, impulse, self.lever(id, point)?.cross(impulse))
    }

    /// Steers a character. A player's own is steered from their input just before the game ticks,
    /// so this overrides that.
    pub fn steer(&mut self, id: EntityId, steering: Steering) -> Result<(), WorldError> {
        check_vector("the velocity", steering.velocity, MAX_SPEED)?;
        self.able(id, &[Body::Character], "be steered")?;
        self.stir_with(id, |entity, _| entity.walker.get_or_insert_default().steer(steering));
        Ok(())
    }

    /// From an entity's centre of mass to `point`.
    fn lever(&self, id: EntityId, point: DVec3) -> Result<DVec3, WorldError> {
        check_point("the point", point)?;
        Ok(point - self.live.resident(id).ok_or(WorldError::NotLive(id))?.centre())
    }

    /// A live entity that hasn't been set aside, and whose body is one of `bodies`.
    pub(super) fn able(&self, id: EntityId, bodies: &[Body], verb: &str) -> Result<&Resident, WorldError> {
        let resident = self.live.resident(id).ok_or(WorldError::NotLive(id))?;
        let body = resident.entity.kind.blueprint.body;
        if resident.entity.set_aside {
            return Err(WorldError::Invalid(format!("entity {id} has been set aside; give it a position first")));
        }
        if !bodies.contains(&body) {
            let (body, cure) = (format!("{body:?}").to_lowercase(), format!("{:?}", bodies[0]).to_lowercase());
            return Err(WorldError::Invalid(format!(
                "entity {id} can't {verb}, as its body is \"{body}\"; make it \"{cure}\""
            )));
        }
        Ok(resident)
    }

    /// Wakes an entity that can move, and tells the solver that it has changed.
    pub(in crate::world) fn wake_body(&mut self, id: EntityId) {
        let Some(entity) = self.live.get(id) else { return };
        self.regions.pending.entities.extend(entity.is_movable().then_some(id));
        if entity.asleep {
            self.live.edit(id, |entity, _| entity.asleep = false);
        }
    }

    /// Gives an entity another motion, and has it simulated.
    pub(in crate::world) fn stir(&mut self, id: EntityId, motion: &Motion) {
        self.end_coast(id);
        self.wake_body(id);
        self.live.set_motion(id, motion);
    }

    /// Changes whatever moves an entity, and has it simulated.
    fn stir_with(&mut self, id: EntityId, change: impl FnOnce(&mut Entity, Option<&Solid>)) {
        self.end_coast(id);
        self.wake_body(id);
        self.live.edit(id, change);
    }
}
