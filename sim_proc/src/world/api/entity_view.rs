//! An entity as a game reads it.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{EntityId, RoomId};
use glam::{DQuat, DVec3, Vec3};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::content::{Blueprint, Body, LayerMask, MassProperties};
use crate::state::Entity;
use crate::systems::navigation::Agent;

/// One entity, to read.
#[derive(Clone, Copy, Debug)]
pub struct EntityView<'a> {
    pub(in crate::world) entity: &'a Entity,
    pub(in crate::world) frozen: bool,
}

impl<'a> EntityView<'a> {
    /// Its id.
    pub fn id(self) -> EntityId {
        self.entity.id
    }

    /// Its name, if it has one.
    pub fn name(self) -> Option<&'a str> {
        self.entity.name.as_deref()
    }

    /// What it was made as.
    pub fn blueprint(self) -> &'a Blueprint {
        &self.entity.kind.blueprint
    }

    /// The space that it is in, and that its position, rotation and motion are given in. It changes
    /// when the entity is [transferred](crate::world::Event::Transferred).
    pub fn space(self) -> SpaceId {
        self.entity.space
    }

    /// The room that it is in, or [`RoomId::OUTDOORS`].
    pub fn room(self) -> RoomId {
        self.entity.room()
    }

    /// In metres.
    pub fn position(self) -> DVec3 {
        self.entity.position()
    }

    /// A unit quaternion.
    pub fn rotation(self) -> DQuat {
        self.entity.pose().rotation
    }

    /// The linear velocity of its centre of mass, in metres a second.
    pub fn velocity(self) -> DVec3 {
        self.entity.motion.velocity
    }

    /// Its angular velocity, in radians a second about the space's axes.
    #[doc(alias = "angular_velocity")]
    pub fn spin(self) -> DVec3 {
        self.entity.motion.spin
    }

    /// Its constant thrust, in metres a second squared.
    pub fn acceleration(self) -> DVec3 {
        self.entity.acceleration
    }

    /// Linear RGB.
    pub fn color(self) -> Vec3 {
        self.entity.color
    }

    /// In kilograms, if it is solid or dynamic.
    pub fn mass(self) -> Option<f64> {
        self.mass_properties().map(|properties| properties.mass)
    }

    /// Its mass, centre of mass and inertia in its own axes, if it is solid or dynamic. They leave out whatever is
    /// welded to it.
    pub fn mass_properties(self) -> Option<MassProperties> {
        let kind = &self.entity.kind;
        (kind.solid.is_some() || kind.blueprint.body == Body::Dynamic).then(|| self.entity.mass_properties())
    }

    /// The collision layers that it is in.
    pub fn layers(self) -> LayerMask {
        self.entity.filter()[0]
    }

    /// The layers that it collides with.
    pub fn collides_with(self) -> LayerMask {
        self.entity.filter()[1]
    }

    /// What it stands on, if it is a character on the ground. Terrain is [`EntityId::NONE`].
    pub fn ground(self) -> Option<EntityId> {
        Some(self.entity.ground_contact()?.ground)
    }

    /// Whether it has come to rest, and costs nothing until it is disturbed.
    pub fn is_asleep(self) -> bool {
        self.entity.asleep
    }

    /// Whether it is outside the live area, where it can be read but not changed.
    pub fn is_frozen(self) -> bool {
        self.frozen
    }

    /// Whether it follows its orbit in closed form, touching nothing: it is far from every observer, or
    /// the warp isn't 1. Pushing it ends that.
    #[doc(alias = "on_rails")]
    pub fn is_coasting(self) -> bool {
        self.entity.components.orbit.is_some()
    }

    /// Whether it has been quarantined, or [set aside](crate::world::Event::SetAside).
    #[doc(alias = "quarantined")]
    pub fn is_set_aside(self) -> bool {
        self.entity.set_aside
    }

    /// The game's data on it, if it has any that reads as `T`. Fields that `T` has gained since the
    /// data was set take their values from `T::default()`.
    pub fn data<T: DeserializeOwned + Serialize + Default>(self) -> Option<T> {
        self.entity.components.game_data.as_ref()?.read().ok()
    }

    /// The name of each animation clip that its model has, and its length in seconds.
    pub fn clips(self) -> impl Iterator<Item = (&'a str, f64)> {
        self.entity.kind.clip_set.clips.iter().map(|clip| (clip.name(), clip.seconds.into()))
    }

    /// Its size and abilities as a navmesh agent, if it is a character.
    pub fn agent(self) -> Option<Agent> {
        Agent::of(self.entity)
    }

    /// Where it is walking to, if it has been [sent](crate::world::World::walk_to) somewhere or is wandering there.
    pub fn destination(self) -> Option<DVec3> {
        Some(self.entity.components.character.as_ref()?.route.as_ref()?.goal)
    }
}
