//! Free bodies that follow their orbits in closed form, and not in the solver: those far from every
//! observer, and all of them while the warp isn't 1.
//!
//! A coasting body stays in the table of live entities, and its motion is brought up to date in every
//! tick. So it passes to and from the solver with no jump.

use farfield_shm::coords::{GridPosition, Orbit, Placement, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::node::Fall;
use crate::content::{Body, Shape};
use crate::physics::{Motion, Pose};
use crate::world::entities::Resident;
use crate::world::{Entity, World};

/// Metres above the floor at which a coast ends. One begins only twice as high.
const CLEARANCE: f64 = 1.0;

/// The orbit of a body's centre of mass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Coast {
    /// The declared space that it is in.
    pub host: SpaceId,
    pub fall: Fall,
    /// The clock when it comes down to the floor, if it does.
    pub lands: Option<f64>,
}

impl Fall {
    /// The clock when it is next `radius` from its space's origin, if it ever is.
    pub(super) fn reaches(&self, radius: f64, world: &World) -> Option<f64> {
        let now = world.space_clock();
        let Placement { origin, velocity, .. } = self.at(now, world.settings().cell_size)?;
        let position = origin.metres(world.settings().cell_size);
        let orbit = Orbit { gm: self.gm, position, velocity: velocity + self.parent_spin.cross(position) };
        Some(now + orbit.seconds_until(radius)?)
    }
}

impl World {
    /// Metres from a space's origin to the top of the planet that is there, or 0.
    pub(super) fn floor_of(&self, space: SpaceId) -> f64 {
        let ceiling = self.frozen.sources(space).land.as_ref().map_or(0.0, |land| land.ceiling());
        ceiling.max(self.state.spaces[space].core)
    }

    /// Notes a fixed solid that lies around the mass of its space, as a planet made of a shape does.
    pub(in crate::world) fn note_core(&mut self, entity: &Entity) {
        let node = &self.state.spaces[entity.space];
        if node.rules.gm > 0.0 && entity.is_solid() && entity.extent().distance(DVec3::ZERO) == 0.0 {
            let is_round = matches!(entity.kind.blueprint.shape, Some(Shape::Sphere(_)));
            let top = entity.position().length()
                + if is_round { entity.extent().size().max_element() / 2.0 } else { entity.radius() };
            if top > node.core {
                self.spaces_mut().edit(entity.space, |node| node.core = top);
            }
        }
    }

    /// Whether an observer is near enough to keep an entity live.
    pub(super) fn is_observed(&self, resident: &Resident) -> bool {
        self.state.area.covers(resident.home, self.settings())
    }

    /// Whether the warp moves an entity, by itself or with a space that the engine made, where it can be seen.
    pub(super) fn is_watched_on_rails(&self, id: EntityId) -> bool {
        self.live.resident(id).is_some_and(|resident| {
            (resident.entity.coast.is_some() || self.state.spaces[resident.entity.space].is_made())
                && self.is_observed(resident)
        })
    }

    pub(super) fn reset_warp(&mut self) {
        self.set_warp(1.0).expect("1 is within the range");
    }

    /// Puts on rails what should coast in this tick, and takes off what shouldn't.
    pub(in crate::world) fn choose_coasters(&mut self) {
        let is_needed = self.warp() != 1.0 || self.settings().live_radius.is_some();
        let has_orbits = || self.state.spaces.iter().any(|(_, node)| node.rules.gm > 0.0 || node.is_made());
        let candidates = if is_needed && has_orbits() { self.movers() } else { self.live.coasting().collect() };
        let residents = candidates.iter().filter_map(|&id| self.live.resident(id));
        if self.warp() != 1.0
            && residents.clone().any(|it| is_under_thrust(it) && self.is_aloft(it) && self.is_observed(it))
        {
            self.reset_warp();
        }
        for id in candidates {
            let Some(resident) = self.live.resident(id) else { continue };
            let is_coasting = resident.entity.coast.is_some();
            let is_free = is_coasting || (self.is_aloft(resident) && self.is_untouched(id));
            let is_observed = is_free && self.is_observed(resident);
            match (is_coasting, is_free && (!is_observed || (self.warp() != 1.0 && !is_under_thrust(resident)))) {
                (false, true) => self.begin_coast(id),
                (true, false) => self.end_coast(id),
                _ => {}
            }
        }
    }

    /// Whether a body is in orbit, or in deep space.
    fn is_aloft(&self, resident: &Resident) -> bool {
        let (entity, spaces) = (&resident.entity, &self.state.spaces);
        let host = spaces.declared(entity.space);
        let is_open =
            (spaces[host].rules.gm > 0.0 || host != entity.space) && spaces[host].rules.gravity == DVec3::ZERO;
        let is_above = || {
            let height = spaces.relate(entity.space, host).position(resident.centre()).length() - self.floor_of(host);
            height > entity.radius() + 2.0 * CLEARANCE && self.frozen.sources(host).terrain().is_none()
        };
        let can_fall = matches!(entity.kind.blueprint.body, Body::Dynamic | Body::Character) && !entity.set_aside;
        let stands = entity.walker.as_ref().is_some_and(|walker| walker.footing.is_some());
        can_fall && !stands && is_open && is_above()
    }

    fn begin_coast(&mut self, id: EntityId) {
        let Some(resident) = self.live.resident(id) else { return };
        let (entity, spaces) = (&resident.entity, &self.state.spaces);
        let Motion { pose: Pose { rotation, .. }, velocity, spin } = entity.motion;
        let origin = GridPosition { offset: resident.centre(), ..GridPosition::default() };
        let (host, start) = (spaces.declared(entity.space), Placement { origin, rotation, velocity, spin });
        let (fall, floor) = (spaces.fall(host, spaces.placed_in_declared(entity.space, start)), self.floor_of(host));
        let lands = (floor > 0.0).then(|| fall.reaches(floor + entity.radius() + CLEARANCE, self)).flatten();
        self.live.edit(id, |entity, _| {
            (entity.coast, entity.asleep, entity.load) = (Some(Coast { host, fall, lands }.into()), false, None);
        });
        self.regions.pending.entities.insert(id);
    }

    /// Gives a body back to the solver, if it is coasting.
    pub(in crate::world) fn end_coast(&mut self, id: EntityId) {
        if self.live.get(id).is_some_and(|entity| entity.coast.is_some()) {
            self.live.edit(id, |entity, _| entity.coast = None);
            self.regions.pending.entities.insert(id);
        }
    }

    /// Brings the coasting bodies up to the clock. One that reaches the floor stops there.
    pub(in crate::world) fn coast(&mut self) {
        for id in self.live.coasting().collect::<Vec<_>>() {
            let Some(resident) = self.live.resident(id) else { continue };
            let Some(&coast) = resident.entity.coast.as_deref() else { continue };
            let landed = coast.lands.filter(|&clock| clock <= self.space_clock());
            self.place(id, self.motion_on(&coast, landed.unwrap_or(self.space_clock()), resident), false);
            if landed.is_some() {
                self.end_coast(id);
            }
            self.carry_rider(id, false);
        }
    }

    /// A coasting body's motion at that time, in the space that it is in.
    fn motion_on(&self, coast: &Coast, clock: f64, resident: &Resident) -> Option<Motion> {
        let Placement { origin, rotation, velocity, spin } = coast.fall.at(clock, self.settings().cell_size)?;
        let space = resident.entity.space;
        let relation = self.space_tree().relate_cells((coast.host, origin.cell), (space, Default::default()))?;
        let rotation = (relation.rotation * rotation).normalize();
        let own_centre = rotation * resident.mass_properties().centre_of_mass;
        Some(Motion {
            pose: Pose { position: relation.position(origin.offset) - own_centre, rotation },
            velocity: relation.velocity_at(origin.offset, velocity),
            spin: relation.spin_of(spin),
        })
    }
}

fn is_under_thrust(resident: &Resident) -> bool {
    let entity = &resident.entity;
    entity.acceleration != DVec3::ZERO || entity.load.as_ref().is_some_and(|load| **load != [DVec3::ZERO; 2])
}
