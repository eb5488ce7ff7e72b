//! An entity as a game reads it.

use std::fmt;

use farfield_shm::coords::{Relation, SpaceId};
use farfield_shm::wire::{EntityId, RoomId};
use glam::{DQuat, DVec3, Vec3};

use crate::content::{Blueprint, Body, LayerMask, MassProperties, SpaceRef};
use crate::physics::{Motion, entity_of_tag};
use crate::state::{Entity, Spaces, WorldError};
use crate::systems::navigation::Agent;

/// One entity, to read.
#[derive(Clone, Copy)]
pub struct EntityView<'a> {
    pub(in crate::world) entity: &'a Entity,
    spaces: &'a Spaces,
    /// The space of its positions and vectors.
    space: SpaceId,
    frozen: bool,
}

impl fmt::Debug for EntityView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EntityView").field("entity", self.entity).field("space", &self.space).finish_non_exhaustive()
    }
}

impl<'a> EntityView<'a> {
    pub(super) fn new(entity: &'a Entity, spaces: &'a Spaces, frozen: bool) -> Self {
        Self { entity, spaces, space: spaces.shown(entity.space), frozen }
    }

    /// The same entity, with its position, rotation and motion in another space.
    pub fn in_space(self, space: impl Into<SpaceRef>) -> Result<Self, WorldError> {
        Ok(self.seen_in(self.spaces.resolve(&space.into())?))
    }

    pub(super) fn seen_in(self, space: SpaceId) -> Self {
        Self { space, ..self }
    }

    /// The same, in the nearest space that has a name.
    pub(crate) fn in_declared_space(self) -> Self {
        self.seen_in(self.spaces.declared(self.entity.space))
    }

    /// The space whose coordinates the engine keeps it in.
    #[doc(hidden)]
    pub fn stored_space(self) -> SpaceId {
        self.entity.space
    }

    /// Converts from that space, unless it is the view's.
    fn relation(self) -> Option<Relation> {
        (self.space != self.entity.space).then(|| self.spaces.relate(self.entity.space, self.space))
    }

    pub(super) fn point(self, point: DVec3) -> DVec3 {
        self.relation().map_or(point, |relation| relation.position(point))
    }

    pub(super) fn vector(self, vector: DVec3) -> DVec3 {
        self.relation().map_or(vector, |relation| relation.direction(vector))
    }

    pub(super) fn motion(self) -> Motion {
        self.relation()
            .map_or(self.entity.motion, |relation| self.entity.motion.converted(&relation, self.entity.centre()))
    }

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
    /// when the entity is [transferred](crate::world::Event::Transferred). For a view from [`in_space`](Self::in_space),
    /// it is that space.
    pub fn space(self) -> SpaceId {
        self.space
    }

    /// The room that it is in, or [`RoomId::OUTDOORS`].
    pub fn room(self) -> RoomId {
        self.entity.room()
    }

    /// In metres.
    pub fn position(self) -> DVec3 {
        self.point(self.entity.position())
    }

    /// A unit quaternion.
    pub fn rotation(self) -> DQuat {
        self.motion().pose.rotation
    }

    /// The linear velocity of its centre of mass, in metres a second.
    pub fn velocity(self) -> DVec3 {
        self.motion().velocity
    }

    /// Its angular velocity, in radians a second about the space's axes.
    #[doc(alias = "angular_velocity")]
    pub fn spin(self) -> DVec3 {
        self.motion().spin
    }

    /// Its constant thrust, in metres a second squared.
    pub fn acceleration(self) -> DVec3 {
        self.vector(self.entity.acceleration)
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
        Some(entity_of_tag(self.entity.ground_contact()?.ground.0))
    }

    /// Whether it has come to rest, and costs nothing until it is disturbed.
    pub fn is_asleep(self) -> bool {
        self.entity.asleep
    }

    /// Whether it is at rest outside the live area, and not simulated. Changing it or striking it thaws it.
    pub fn is_frozen(self) -> bool {
        self.frozen
    }

    /// Whether it follows its orbit outside the solver: it is far from every observer, or the warp isn't 1. It
    /// goes back to the solver before it meets anything.
    #[doc(alias = "on_rails")]
    pub fn is_coasting(self) -> bool {
        self.entity.components.orbit.is_some()
    }

    /// Whether it has been quarantined, or [set aside](crate::world::Event::SetAside).
    #[doc(alias = "quarantined")]
    pub fn is_set_aside(self) -> bool {
        self.entity.set_aside
    }

    /// Whether it keeps the world live around it. A connected player's entity does so without being an observer.
    pub fn is_observer(self) -> bool {
        self.entity.is_observer()
    }

    /// The entity that it is [attached](crate::world::World::attach) to.
    pub fn parent(self) -> Option<EntityId> {
        self.entity.parent()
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
        Some(self.point(self.entity.components.character.as_ref()?.route.as_ref()?.goal))
    }
}
