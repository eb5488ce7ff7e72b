//! What games and commands can do with spaces.

use std::sync::Arc;

use farfield_shm::coords::{GridPosition, Orbit, Placement, Relation, SpaceId, SpaceTree};
use farfield_shm::wire::{EntityId, SpaceMotion};
use glam::DVec3;

use super::World;
use crate::content::{Extent, Movement, Planet, SpaceRef, SpaceSpec};
use crate::limits::WARP_RANGE;
use crate::state::{Entity, ProcGen, ProcGenConfig, SpaceNode, WorldError};
use crate::systems::{attached_spaces, spaces};

/// One space, to read.
#[derive(Clone, Copy, Debug)]
pub struct SpaceView<'a> {
    id: SpaceId,
    node: &'a SpaceNode,
    /// Its parent and its placement there, as games are shown them.
    parent: SpaceId,
    placement: Placement,
}

impl<'a> SpaceView<'a> {
    /// Its id.
    pub fn id(self) -> SpaceId {
        self.id
    }

    /// Its name. One that the engine made has none, and those are shown only beyond 1e12 m from their parent's origin.
    pub fn name(self) -> Option<&'a str> {
        self.node.config.name.as_deref()
    }

    /// The space that it lies in. The root has none.
    pub fn parent(self) -> Option<SpaceId> {
        (self.id != SpaceId::ROOT).then_some(self.parent)
    }

    /// Where it lies in its parent, and how it moves there.
    pub fn placement(self) -> Placement {
        self.placement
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
        let spaces = &self.globals.spaces;
        spaces.iter().filter(|&(id, _)| spaces.shown(id) == id).filter_map(|(id, _)| self.space(id))
    }

    /// One space, by its name or its id.
    pub fn space(&self, space: impl Into<SpaceRef>) -> Option<SpaceView<'_>> {
        let id = self.resolve(&space.into()).ok()?;
        let (spaces, node) = (&self.globals.spaces, &self.globals.spaces[id]);
        let parent = spaces.shown(node.parent);
        let placement =
            if parent == node.parent { node.placement } else { spaces.placed_in_declared(node.parent, node.placement) };
        Some(SpaceView { id, node, parent, placement })
    }

    /// Where every space lies, with those that the engine has made and doesn't show.
    pub fn space_tree(&self) -> &SpaceTree {
        self.globals.spaces.tree()
    }

    /// Converts positions, directions, velocities and spins from one space to another, as things stand.
    pub fn relate(&self, from: impl Into<SpaceRef>, to: impl Into<SpaceRef>) -> Result<Relation, WorldError> {
        Ok(self.globals.spaces.relate(self.resolve(&from.into())?, self.resolve(&to.into())?))
    }

    /// Where an entity is in the root, as exactly as in its own space, unless that is beyond the grid.
    pub fn universal_position(&self, id: EntityId) -> Option<GridPosition> {
        let entity = self.entity(id)?.entity;
        let position = GridPosition { offset: entity.position(), ..GridPosition::default() };
        self.space_tree().locate(position, entity.space, SpaceId::ROOT)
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
        let (entity, spaces) = (self.entity(id)?.in_declared_space(), &self.globals.spaces);
        let (host, position) = (entity.space(), entity.position());
        let (gm, velocity) =
            (spaces[host].config.gm, entity.velocity() + spaces.tree().absolute_spin(host).cross(position));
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

    /// Makes a space, which may have a [planet](SpaceSpec::planet).
    pub fn add_space(&mut self, spec: &SpaceSpec) -> Result<SpaceId, WorldError> {
        WorldError::unless(
            spec.terrain.is_none(),
            "only a scene can give a space a `terrain`; a `planet` can be added",
        )?;
        let hull = if let Movement::Ride(name) = &spec.motion {
            let missing = || WorldError::Invalid(format!("no entity is named `{name:.128}`, so none can be ridden"));
            Some(self.find(name).ok_or_else(missing)?)
        } else {
            None
        };
        self.undone_on_error(|world| {
            spec.planet.iter().try_for_each(|planet| planet.validate().map_err(|error| error.under("planet")))?;
            let id = world.with_live(hull, |world| world.create_space(spec, hull))?;
            spec.planet.iter().try_for_each(|planet| world.add_planet(id, planet))?;
            Ok(id)
        })
    }

    fn create_space(&mut self, spec: &SpaceSpec, hull: Option<EntityId>) -> Result<SpaceId, WorldError> {
        let (table, hull) = (&self.globals.spaces, hull.map(|id| self.entities.require(id)).transpose()?);
        let parent = hull.map_or_else(|| self.resolve(&spec.parent), |hull| Ok(hull.space))?;
        WorldError::unless(
            hull.is_none_or(|it| table.attached_to(it.id).is_none()),
            "another space rides that entity already",
        )?;
        WorldError::unless(
            hull.is_none_or(|it| it.parent().is_none()),
            "that entity is attached to another; ride its parent",
        )?;
        let can_stay = hull.is_some() || !table[parent].is_automatic();
        WorldError::unless(can_stay, "a space that the engine made may go at any time, and so can't be a parent")?;
        let (hull, radius) = (hull.map_or(EntityId::NONE, |hull| hull.id), hull.map(Entity::radius));
        let id =
            spaces::create(&mut self.globals.spaces, None, parent, spec, (hull, radius), self.config.settings.date)?;
        attached_spaces::move_to_hull(&mut self.globals.spaces, &self.entities, hull, false);
        self.entities.activate(hull);
        let (spaces, node) = (&self.globals.spaces, &self.globals.spaces[id]);
        if hull == EntityId::NONE && (node.config.gm > 0.0 || node.config.gravity != spaces[parent].config.gravity) {
            let bounds = Extent::around(node.placement.origin.metres(spaces.cell_size()), node.config.radius);
            self.entities.wake_all_in(parent, bounds);
        }
        Ok(id)
    }

    fn add_planet(&mut self, space: SpaceId, planet: &Planet) -> Result<(), WorldError> {
        let land = ProcGenConfig { planet: Some(planet.clone()), ..ProcGenConfig::default() };
        Arc::make_mut(&mut self.config).procgen.insert(space, land.into());
        let procgen = ProcGen::new(space, &self.config, None, &self.kinds, &self.frozen.residency)?;
        spaces::allow_for_procgen(&mut self.globals, &procgen);
        self.frozen.set_land(space, Some(procgen.into()));
        Ok(())
    }

    /// Has the engine make no spaces of its own from now on, so that a test can compare the results.
    #[doc(hidden)]
    pub fn forbid_automatic_spaces(&mut self) {
        self.makes_spaces = false;
    }

    /// Removes a space that was added at run time, with its planet. It must hold no entity and no other space.
    pub fn remove_space(&mut self, space: impl Into<SpaceRef>) -> Result<(), WorldError> {
        let id = self.resolve(&space.into())?;
        WorldError::unless(id > self.config.last_space, "the root and the scene's own spaces can't be removed")?;
        let is_empty = spaces::is_empty(&self.globals.spaces, &self.entities, &self.frozen, id);
        WorldError::unless(is_empty, "the space isn't empty; remove or move what is in it first")?;
        self.globals.spaces_mut().remove(id);
        if self.config.procgen.contains_key(&id) {
            Arc::make_mut(&mut self.config).procgen.remove(&id);
            self.frozen.set_land(id, None);
        }
        Ok(())
    }

    /// The name of the nearest declared space.
    pub(crate) fn reported_name(&self, space: SpaceId) -> &str {
        let declared = self.declared(space).and_then(|declared| self.space(declared));
        declared.and_then(|space| space.name()).unwrap_or_default()
    }

    pub(crate) fn resolve(&self, space: &SpaceRef) -> Result<SpaceId, WorldError> {
        self.globals.spaces.resolve(space)
    }

    /// Moves an entity into another space without moving it in the world: its position, velocity and
    /// spin are converted. What is jointed to it or lies against it goes too. If that leaves it outside
    /// the space's bounds, or outside the ship that the space rides, it passes out again in the next tick.
    pub fn transfer(&mut self, id: EntityId, to: impl Into<SpaceRef>) -> Result<(), WorldError> {
        let to = self.resolve(&to.into())?;
        self.with_live([id], |world| {
            let is_there = world.require(id)?.space() == to;
            if is_there { Ok(()) } else { world.space_update().transfer(id, to) }
        })
    }
}
