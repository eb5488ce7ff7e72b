//! What games and commands can do with spaces.

use std::sync::Arc;

use farfield_shm::coords::{GridPosition, Orbit, Placement, Relation, SpaceId, SpaceTree, TreeError};
use farfield_shm::limits::MAX_SPACES;
use farfield_shm::wire::{EntityId, SpaceMotion};
use glam::DVec3;

use super::node::{Course, Fall, Node, Ride};
use super::{Rules, Spaces};
use crate::content::{Movement, SpaceRef, SpaceSpec};
use crate::limits::{DEFAULT_SPACE_RADIUS, WARP_RANGE};
use crate::world::state::State;
use crate::world::{Entity, Event, World, WorldError};

/// One space, to read.
#[derive(Clone, Copy, Debug)]
pub struct SpaceView<'a> {
    id: SpaceId,
    node: &'a Node,
}

impl<'a> SpaceView<'a> {
    /// Its id.
    pub fn id(self) -> SpaceId {
        self.id
    }

    /// Its name. One that the engine made has none.
    pub fn name(self) -> Option<&'a str> {
        self.node.rules.name.as_deref()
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
        self.node.ride().map(|ride| ride.hull)
    }

    /// Metres from its origin to its bounds. The root's is infinite.
    pub fn radius(self) -> f64 {
        self.node.rules.radius
    }

    /// The mass at its origin, in m³/s².
    pub fn gm(self) -> f64 {
        self.node.rules.gm
    }

    /// Its uniform gravity, in m/s² along its own axes.
    pub fn gravity(self) -> DVec3 {
        self.node.rules.gravity
    }
}

impl World {
    /// Every space, in order of id. The root is the first.
    pub fn spaces(&self) -> impl Iterator<Item = SpaceView<'_>> {
        self.state.spaces.iter().map(|(id, node)| SpaceView { id, node })
    }

    /// One space, by its name or its id.
    pub fn space(&self, space: impl Into<SpaceRef>) -> Option<SpaceView<'_>> {
        let id = self.resolve(&space.into()).ok()?;
        Some(SpaceView { id, node: &self.state.spaces[id] })
    }

    /// Where every space lies.
    pub fn space_tree(&self) -> &SpaceTree {
        self.state.spaces.tree()
    }

    /// Converts positions, directions, velocities and spins from one space to another, as things stand.
    pub fn relate(&self, from: impl Into<SpaceRef>, to: impl Into<SpaceRef>) -> Result<Relation, WorldError> {
        Ok(self.state.spaces.relate(self.resolve(&from.into())?, self.resolve(&to.into())?))
    }

    /// Where an entity is in the root, as exactly as in its own space, unless that is beyond the grid.
    pub fn universal_position(&self, id: EntityId) -> Option<GridPosition> {
        let entity = self.entity(id)?;
        let position = GridPosition { offset: entity.position(), ..GridPosition::default() };
        self.space_tree().locate(position, entity.space(), SpaceId::ROOT)
    }

    /// The nearest space that has a name: `space` itself, unless the engine made it.
    pub fn declared(&self, space: SpaceId) -> Option<SpaceId> {
        self.state.spaces.get(space).map(|_| self.state.spaces.declared(space))
    }

    /// The acceleration of a free body that passes `position` at `velocity`: gravity, the centrifugal and
    /// Coriolis terms of a space that spins, and the thrust of the ship that it rides.
    pub fn pull(&self, space: SpaceId, position: DVec3, velocity: DVec3) -> Option<DVec3> {
        self.state.spaces.get(space).map(|_| self.state.spaces.field(space).pull(position, velocity))
    }

    /// The declared space that an entity is in and its orbit there, if that space has a mass. The orbit
    /// is along that space's axes as they are now, and takes no account of their turning.
    pub fn orbit_of(&self, id: EntityId) -> Option<(SpaceId, Orbit)> {
        let (entity, spaces) = (self.entity(id)?, &self.state.spaces);
        let host = spaces.declared(entity.space());
        let (relation, gm) = (spaces.relate(entity.space(), host), spaces[host].rules.gm);
        let position = relation.position(entity.position());
        let velocity = relation.velocity_at(entity.position(), entity.velocity())
            + spaces.tree().absolute_spin(host).cross(position);
        (gm > 0.0).then_some((host, Orbit { gm, position, velocity }))
    }

    /// Seconds that spaces have moved for.
    pub fn space_clock(&self) -> f64 {
        self.state.spaces.clock().now
    }

    /// Seconds that spaces and coasting bodies move for in each simulated second.
    pub fn warp(&self) -> f64 {
        self.state.spaces.clock().warp
    }

    /// Sets the [warp](Self::warp), from the next tick on.
    pub fn set_warp(&mut self, warp: f64) -> Result<(), WorldError> {
        let (least, most) = WARP_RANGE.into_inner();
        WorldError::unless(WARP_RANGE.contains(&warp), format!("the warp must be from {least} to {most:e}"))?;
        if warp != self.warp() {
            self.spaces_mut().set_warp(warp);
            self.state.events.push(Event::Warped { warp });
        }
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
                WorldError::unless(self.state.spaces.riding(id).is_none(), "another space rides that entity already")?;
                (self.live.get(id).ok_or(WorldError::NotLive(id))?.space, id)
            }
            _ => (self.resolve(&spec.parent)?, EntityId::NONE),
        };
        let can_stay = hull != EntityId::NONE || !self.state.spaces[parent].is_made();
        WorldError::unless(can_stay, "a space that the engine made may go at any time, and so can't be a parent")?;
        let id = self.state.found_space(None, parent, spec, hull, self.live.get(hull).map(Entity::radius))?;
        self.carry_rider(hull, false);
        Ok(id)
    }

    /// Removes a space that was added at run time, and that holds no entity and no other space.
    pub fn remove_space(&mut self, space: impl Into<SpaceRef>) -> Result<(), WorldError> {
        let id = self.resolve(&space.into())?;
        WorldError::unless(id > self.stage.last_space, "the root and the scene's own spaces can't be removed")?;
        WorldError::unless(self.is_vacant(id), "the space isn't empty; remove or move what is in it first")?;
        self.spaces_mut().remove(id);
        Ok(())
    }

    pub(super) fn is_vacant(&self, id: SpaceId) -> bool {
        self.state.spaces.children(id).next().is_none() && !self.live.has_any_in(id) && !self.frozen.has_any_in(id)
    }

    pub(crate) fn resolve(&self, space: &SpaceRef) -> Result<SpaceId, WorldError> {
        let id = match space {
            SpaceRef::Id(id) => self.state.spaces.get(*id).map(|_| *id),
            SpaceRef::Name(name) => self.state.spaces.named(name),
        };
        id.ok_or_else(|| WorldError::NoSuchSpace(space.to_string()))
    }

    pub(in crate::world) fn spaces_mut(&mut self) -> &mut Spaces {
        Arc::make_mut(&mut self.state.spaces)
    }
}

impl State {
    /// Makes a space in `parent`. `hull` is the entity that it rides, if it does.
    pub(in crate::world) fn found_space(
        &mut self,
        id: Option<SpaceId>,
        parent: SpaceId,
        spec: &SpaceSpec,
        hull: EntityId,
        hull_radius: Option<f64>,
    ) -> Result<SpaceId, WorldError> {
        spec.validate()?;
        let (spaces, size) = (&self.spaces, self.spaces.tree().cell_size());
        let taken = format!("a space is already named `{}`; choose another name", spec.name);
        WorldError::unless(spaces.named(&spec.name).is_none(), taken)?;
        let (origin, velocity) = spec.start(spaces[parent].rules.gm, size)?;
        let given = Placement { origin, rotation: spec.rotation, velocity, spin: spec.rotation * spec.spin };

        let (mut fall, arm) = (spaces.fall(parent, given), origin.metres(size));
        (fall.start.velocity, fall.start.spin) =
            (velocity - fall.parent_spin.cross(arm), given.spin - fall.parent_spin);
        let (course, placement) = match spec.motion {
            Movement::Fixed => (Course::Drift { start: given, since: fall.since }, given),
            Movement::Orbit => (Course::Fall(fall), fall.start),
            Movement::Gravity => (Course::Swarm(Fall { gm: 0.0, ..fall }), fall.start),
            Movement::Ride(_) => (Course::Ride(Ride { hull, ..Ride::default() }), Placement::default()),
        };
        let fitting = match hull_radius {
            Some(radius) => radius,
            None if spec.gm > 0.0 => spec.influence((fall.gm > spec.gm).then_some((fall.gm, arm.length()))),
            None => DEFAULT_SPACE_RADIUS,
        };
        let SpaceSpec { ref name, radius, gm, gravity, feels_acceleration, .. } = *spec;
        let planet_radius = spec.planet.as_ref().map_or(0.0, |planet| planet.radius);
        let rules = Rules {
            name: Some(name.clone()),
            radius: radius.unwrap_or(fitting),
            gm,
            gravity,
            feels_acceleration,
            planet_radius,
        };
        Ok(Arc::make_mut(&mut self.spaces).insert(id, Node::new(rules, parent, course, placement))?)
    }
}

impl From<TreeError> for WorldError {
    fn from(error: TreeError) -> Self {
        match error {
            TreeError::TooMany => Self::Limit { what: "spaces", limit: MAX_SPACES },
            other => Self::Invalid(other.to_string()),
        }
    }
}
