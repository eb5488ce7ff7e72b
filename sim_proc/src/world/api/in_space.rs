//! The calls that take or give positions and vectors, in a space of the caller's choice.

use farfield_shm::coords::{Relation, SpaceId};
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::{EntityView, World};
use crate::content::{Extent, Joint, JointSpec, Shape, SpaceRef, Spawn};
use crate::limits::{MAX_PUSH, MAX_SPEED, MAX_SPIN};
use crate::physics::{JointId, Pose};
use crate::state::{Route, Steering, WorldError, check_point, check_vector};
use crate::systems::casts::{Hit, Ray};
use crate::systems::{characters, forces, joints, navigation, ship_reactions, teleport};

/// A world whose positions and vectors are all in one space, whichever spaces its entities are in.
/// [`World::in_space`] returns it. Each call does what the [`World`]'s of that name does.
///
/// ```
/// use farfield_sim::prelude::*;
///
/// let scene = Scene::parse("[[space]]\nname = 'station'\nposition = [1000, 0, 0]\nvelocity = [0, 0, 5]")?;
/// let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 0)?;
/// let pod = simulation.world_mut().spawn(Spawn::sphere(1.0).dynamic().in_space("station"))?;
/// let mut root = simulation.world_mut().in_space("root")?;
/// root.set_velocity(pod, DVec3::ZERO)?;
/// assert_eq!(root.entity(pod).map(|pod| pod.position().x), Some(1000.0));
/// assert_eq!(simulation.world().entity(pod).map(|pod| pod.velocity().z), Some(-5.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct InSpace<'a> {
    world: &'a mut World,
    space: SpaceId,
}

impl World {
    /// The same world, with positions and vectors in one space.
    pub fn in_space(&mut self, space: impl Into<SpaceRef>) -> Result<InSpace<'_>, WorldError> {
        Ok(InSpace { space: self.resolve(&space.into())?, world: self })
    }

    /// The same, in the space that an entity is shown in.
    pub(super) fn in_space_of(&mut self, id: EntityId) -> Result<InSpace<'_>, WorldError> {
        Ok(InSpace { space: self.require(id)?.space(), world: self })
    }
}

impl InSpace<'_> {
    /// An entity, with its position, rotation and motion in this space.
    pub fn entity(&self, id: EntityId) -> Option<EntityView<'_>> {
        self.world.entity(id).map(|entity| entity.seen_in(self.space))
    }

    /// Creates an entity in this space.
    pub fn spawn(&mut self, spawn: Spawn) -> Result<EntityId, WorldError> {
        self.world.spawn(spawn.in_space(self.space))
    }

    /// Casts a ray in this space.
    pub fn cast_ray(&mut self, ray: Ray) -> Result<Option<Hit>, WorldError> {
        self.world.cast_ray(ray.in_space(self.space))
    }

    /// Casts a shape in this space.
    pub fn cast_shape(&mut self, shape: &Shape, rotation: DQuat, ray: Ray) -> Result<Option<Hit>, WorldError> {
        self.world.cast_shape(shape, rotation, ray.in_space(self.space))
    }

    /// The solid entities whose bounding boxes overlap an area of this space.
    pub fn entities_in(&mut self, area: Extent) -> Vec<EntityId> {
        self.world.entities_in(self.space, area)
    }

    /// Puts an entity at a position in this space, with the velocity that it has in this space.
    pub fn teleport(&mut self, id: EntityId, position: DVec3, rotation: DQuat) -> Result<(), WorldError> {
        self.teleport_to(id, self.space, Pose { position, rotation })
    }

    /// Puts an entity in any space, where its velocity has the numbers that it had in this one.
    pub(crate) fn teleport_to(&mut self, id: EntityId, space: SpaceId, pose: Pose) -> Result<(), WorldError> {
        let seen = (id, self.space);
        self.world.with_live([id], |World { globals, entities, levels, .. }| {
            teleport::teleport_as_seen(globals, entities, levels, seen, space, pose)
        })
    }

    /// Turns an entity where it is.
    pub(crate) fn set_rotation(&mut self, id: EntityId, rotation: DQuat) -> Result<(), WorldError> {
        self.change(id, |World { globals, entities, levels, .. }, inward| {
            let (space, position) = entities.require(id).map(|entity| (entity.space, entity.position()))?;
            teleport::teleport(
                globals,
                entities,
                levels,
                id,
                space,
                Pose { position, rotation: inward.rotation * rotation },
            )
        })
    }

    /// Sets an entity's velocity against this space.
    pub fn set_velocity(&mut self, id: EntityId, velocity: DVec3) -> Result<(), WorldError> {
        check_vector("the velocity", velocity, MAX_SPEED)?;
        let space = self.space;
        self.change(id, |World { globals, entities, .. }, inward| {
            let live = entities.live_entity(id).ok_or(WorldError::NotLive(id))?;
            let carried = globals.spaces.relate(live.entity.space, space).velocity_at(live.centre(), DVec3::ZERO);
            forces::set_velocity(entities, &globals.joints, id, inward.direction(velocity - carried))
        })
    }

    /// Sets an entity's angular velocity against this space.
    pub fn set_spin(&mut self, id: EntityId, spin: DVec3) -> Result<(), WorldError> {
        check_vector("the spin", spin, MAX_SPIN)?;
        self.change(id, |world, inward| {
            forces::set_spin(&mut world.entities, &world.globals.joints, id, inward.spin_of(spin))
        })
    }

    /// Sets an entity's constant thrust. It is given along this space's axes as they are now, and turns with the
    /// entity's own space from then on.
    pub fn set_acceleration(&mut self, id: EntityId, acceleration: DVec3) -> Result<(), WorldError> {
        check_vector("the acceleration", acceleration, MAX_SPEED)?;
        self.change(id, |world, inward| {
            forces::set_acceleration(&mut world.entities, id, inward.direction(acceleration))
        })
    }

    /// Applies a force through the centre of mass and a torque, for the next tick.
    pub fn apply_force(&mut self, id: EntityId, force: DVec3, torque: DVec3) -> Result<(), WorldError> {
        check_vector("the force", force, MAX_PUSH)?;
        check_vector("the torque", torque, MAX_PUSH)?;
        self.change(id, |world, inward| {
            forces::apply_force(&mut world.entities, id, inward.direction(force), inward.direction(torque))
        })
    }

    /// Applies a force at a point, for the next tick.
    pub fn apply_force_at(&mut self, id: EntityId, force: DVec3, point: DVec3) -> Result<(), WorldError> {
        self.apply_force(id, force, self.lever_arm(id, point)?.cross(force))
    }

    /// Applies an impulse through the centre of mass and an angular impulse.
    pub fn apply_impulse(&mut self, id: EntityId, impulse: DVec3, angular: DVec3) -> Result<(), WorldError> {
        check_vector("the impulse", impulse, MAX_PUSH)?;
        check_vector("the angular impulse", angular, MAX_PUSH)?;
        self.change(id, |World { globals, entities, .. }, inward| {
            let impulses = [impulse, angular].map(|it| inward.direction(it));
            let (id, [impulse, angular]) = ship_reactions::bearer_of(globals, entities, id, impulses);
            forces::apply_impulse(entities, &globals.joints, id, impulse, angular)
        })
    }

    /// Applies an impulse at a point.
    pub fn apply_impulse_at(&mut self, id: EntityId, impulse: DVec3, point: DVec3) -> Result<(), WorldError> {
        self.apply_impulse(id, impulse, self.lever_arm(id, point)?.cross(impulse))
    }

    /// Steers a character. The velocity is along this space's axes, and against the character's own space.
    pub fn steer(&mut self, id: EntityId, steering: Steering) -> Result<(), WorldError> {
        check_vector("the velocity", steering.velocity, MAX_SPEED)?;
        self.change(id, |world, inward| {
            characters::steer(
                &mut world.entities,
                id,
                Steering { velocity: inward.direction(steering.velocity), ..steering },
            )
        })
    }

    /// Sends a character to where a point of this space now is.
    pub fn walk_to(&mut self, id: EntityId, goal: DVec3) -> Result<(), WorldError> {
        check_point("the goal", goal)?;
        self.change(id, |world, inward| {
            world.agent_of(id)?.validate()?;
            navigation::set_route(
                &mut world.entities,
                id,
                Some(Route { goal: inward.position(goal), ..Route::default() }),
            );
            Ok(())
        })
    }

    /// Holds `entity` to `base`, or to its own space, by a joint whose anchors and axes are in this space.
    pub fn add_joint(&mut self, entity: EntityId, base: Option<EntityId>, joint: Joint) -> Result<JointId, WorldError> {
        self.add_joint_with(entity, base, joint.into())
    }

    /// The same, with its motor and break limits.
    pub(crate) fn add_joint_with(
        &mut self,
        entity: EntityId,
        base: Option<EntityId>,
        spec: JointSpec,
    ) -> Result<JointId, WorldError> {
        let space = self.space;
        let add =
            move |world: &mut World| joints::add(&mut world.globals, &mut world.entities, entity, base, (spec, space));
        self.world.with_live(base.into_iter().chain([entity]), |world| {
            let (spaces, own) = (&world.globals.spaces, world.entities.require(entity)?.space);
            let other = base.map_or(Ok(spaces.shown(own)), |base| world.entities.require(base).map(|it| it.space))?;
            if own == other || spaces.declared(own) != spaces.declared(other) {
                return add(world);
            }
            // The engine has put them in different spaces, so one goes to the other.
            world.undone_on_error(|world| {
                let mut update = world.space_update();
                update.transfer(entity, other).or_else(|refusal| update.transfer(base.ok_or(refusal)?, own))?;
                add(world)
            })
        })
    }

    /// The vector from an entity's centre of mass to a point.
    pub(crate) fn lever_arm(&self, id: EntityId, point: DVec3) -> Result<DVec3, WorldError> {
        check_point("the point", point)?;
        let entity = self.world.require(id)?.seen_in(self.space);
        Ok(point - entity.motion().pose.to_space(entity.entity.mass_properties().centre_of_mass))
    }

    /// Calls `change` with an entity live, and with the conversion from this space to the entity's own.
    fn change(
        &mut self,
        id: EntityId,
        change: impl FnOnce(&mut World, Relation) -> Result<(), WorldError>,
    ) -> Result<(), WorldError> {
        let space = self.space;
        self.world.with_live([id], |world| {
            let inward = world.globals.spaces.relate(space, world.entities.require(id)?.space);
            change(world, inward)
        })
    }
}
