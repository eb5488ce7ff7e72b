//! What games and commands can do with spaces.

use farfield_shm::coords::{GridPosition, Orbit, Placement, Relation, SpaceId, SpaceTree};
use farfield_shm::wire::{EntityId, SpaceMotion};
use glam::DVec3;

use super::World;
use crate::content::{Movement, SpaceRef, SpaceSpec};
use crate::limits::WARP_RANGE;
use crate::state::{Entity, SpaceNode, WorldError};
use crate::systems::{attached_spaces, spaces};

/// One space, to read.
#[derive(Clone, Copy, Debug)]
pub struct SpaceView<'a> {
    id: SpaceId,
    node: &'a SpaceNode,
}

impl<'a> SpaceView<'a> {
    /// Its id.
    pub fn id(self) -> SpaceId {
        self.id
    }

    /// Its name. One that the engine made has none.
    pub fn name(self) -> Option<&'a str> {
        self.node.config.name.as_deref()
    }

    /// The space that it lies in. The root has none.
    pub fn parent(self) -> Option<SpaceId> {
        (self.id != SpaceId::ROOT).then_some(self.node.parent)
    }

    /// Where it lies in its parent, and how it moves there.
    pub fn placement(self) -> Placement {
        self.node.placement
    }

    /// What moves it.
    pub fn motion(self) -> SpaceMotion {
        self.node.motion()
    }

    /// The entity that it rides.
    pub fn rides(self) -> Option<EntityId> {
        self.node.attachment().map(|attachment| attachment.hull)
    }

    /// Metres from its origin to its bounds. The root's is infinite.
    pub fn radius(self) -> f64 {
        self.node.config.radius
    }

    /// The mass at its origin, in m³/s².
    pub fn gm(self) -> f64 {
        self.node.config.gm
    }

    /// Its uniform gravity, in m/s² along its own axes.
    pub fn gravity(self) -> DVec3 {
        self.node.config.gravity
    }
}

impl World {
    /// Every space, in order of id. The root is the first.
    pub fn spaces(&self) -> impl Iterator<Item = SpaceView<'_>> {
        self.globals.spaces.iter().map(|(id, node)| SpaceView { id, node })
    }

    /// One space, by its name or its id.
    pub fn space(&self, space: impl Into<SpaceRef>) -> Option<SpaceView<'_>> {
        let id = self.resolve(&space.into()).ok()?;
        Some(SpaceView { id, node: &self.globals.spaces[id] })
    }

    /// Where every space lies.
    pub fn space_tree(&self) -> &SpaceTree {
        self.globals.spaces.tree()
    }

    /// Converts positions, directions, velocities and spins from one space to another, as things stand.
    pub fn relate(&self, from: impl Into<SpaceRef>, to: impl Into<SpaceRef>) -> Result<Relation, WorldError> {
        Ok(self.globals.spaces.relate(self.resolve(&from.into())?, self.resolve(&to.into())?))
    }

    /// Where an entity is in the root, as exactly as in its own space, unless that is beyond the grid.
    pub fn universal_position(&self, id: EntityId) -> Option<GridPosition> {
        let entity = self.entity(id)?;
        let position = GridPosition { offset: entity.position(), ..GridPosition::default() };
        self.space_tree().locate(position, entity.space(), SpaceId::ROOT)
    }

    /// The nearest space that has a name: `space` itself, unless the engine made it.
    pub fn declared(&self, space: SpaceId) -> Option<SpaceId> {
        self.globals.spaces.get(space).map(|_| self.globals.spaces.declared(space))
    }

    /// The acceleration of a free body that passes `position` at `velocity`: gravity, the centrifugal and
    /// Coriolis terms of a space that spins, and the thrust of the ship that it rides.
    pub fn pull(&self, space: SpaceId, position: DVec3, velocity: DVec3) -> Option<DVec3> {
        self.globals.spaces.get(space).map(|_| self.globals.spaces.field(space).pull(position, velocity))
    }

    /// The declared space that an entity is in and its orbit there, if that space has a mass. The orbit
    /// is along that space's axes as they are now, and takes no account of their turning.
    pub fn orbit_of(&self, id: EntityId) -> Option<(SpaceId, Orbit)> {
        let (entity, spaces) = (self.entity(id)?, &self.globals.spaces);
        let host = spaces.declared(entity.space());
        let (relation, gm) = (spaces.relate(entity.space(), host), spaces[host].config.gm);
        let position = relation.position(entity.position());
        let velocity = relation.velocity_at(entity.position(), entity.velocity())
            + spaces.tree().absolute_spin(host).cross(position);
        (gm > 0.0).then_some((host, Orbit { gm, position, velocity }))
    }

    /// Seconds that spaces have moved for.
    pub fn space_clock(&self) -> f64 {
        self.globals.spaces.clock().now
    }

    /// Seconds that spaces and coasting bodies move for in each simulated second.
    pub fn warp(&self) -> f64 {
        self.globals.spaces.clock().warp
    }

    /// Sets the [warp](Self::warp), from the next tick on.
    pub fn set_warp(&mut self, warp: f64) -> Result<(), WorldError> {
        let (least, most) = WARP_RANGE.into_inner();
        WorldError::unless(WARP_RANGE.contains(&warp), format!("the warp must be from {least} to {most:e}"))?;
        self.globals.set_warp(warp);
        Ok(())
    }

    /// Makes a space.
    pub fn add_space(&mut self, spec: &SpaceSpec) -> Result<SpaceId, WorldError> {
        WorldError::unless(spec.terrain.is_none() && spec.planet.is_none(), "only a scene can give a space land")?;
        let (parent, hull) = match &spec.motion {
            Movement::Ride(name) => {
                let missing =
                    || WorldError::Invalid(format!("no entity is named `{name:.128}`, so none can be ridden"));
                let id = self.find(name).ok_or_else(missing)?;
                WorldError::unless(
                    self.globals.spaces.attached_to(id).is_none(),
                    "another space rides that entity already",
                )?;
                (self.entities.require(id)?.space, id)
            }
            _ => (self.resolve(&spec.parent)?, EntityId::NONE),
        };
        let can_stay = hull != EntityId::NONE || !self.globals.spaces[parent].is_automatic();
        WorldError::unless(can_stay, "a space that the engine made may go at any time, and so can't be a parent")?;
        let id = spaces::create(
            &mut self.globals.spaces,
            None,
            parent,
            spec,
            hull,
            self.entities.get(hull).map(Entity::radius),
        )?;
        attached_spaces::move_to_hull(&mut self.globals.spaces, &self.entities, hull, false);
        Ok(id)
    }

    /// Removes a space that was added at run time, and that holds no entity and no other space.
    pub fn remove_space(&mut self, space: impl Into<SpaceRef>) -> Result<(), WorldError> {
        let id = self.resolve(&space.into())?;
        WorldError::unless(id > self.config.last_space, "the root and the scene's own spaces can't be removed")?;
        let is_empty = spaces::is_empty(&self.globals.spaces, &self.entities, &self.frozen, id);
        WorldError::unless(is_empty, "the space isn't empty; remove or move what is in it first")?;
        self.globals.spaces_mut().remove(id);
        Ok(())
    }

    pub(crate) fn resolve(&self, space: &SpaceRef) -> Result<SpaceId, WorldError> {
        self.globals.spaces.resolve(space)
    }

    /// Moves an entity into another space without moving it in the world: its position, velocity and
    /// spin are converted. What is jointed to it or lies against it goes too. If that leaves it outside
    /// the space's bounds, it passes out again in the next tick.
    pub fn transfer(&mut self, id: EntityId, to: impl Into<SpaceRef>) -> Result<(), WorldError> {
        let to = self.resolve(&to.into())?;
        self.space_update().transfer(id, to)
    }
}
