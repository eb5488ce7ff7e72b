//! Free bodies that follow their orbits in closed form, and not in the solver: those far from every
//! observer, and all of them while the warp isn't 1.
//!
//! A coasting body stays in the table of live entities, and its motion is brought up to date in every
//! tick. So it passes to and from the solver with no jump.

use farfield_shm::coords::{GridPosition, Placement};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::SpaceUpdate;
use crate::content::Body;
use crate::physics::{Motion, Pose};
use crate::state::{ComponentType, ExternalForce, KeplerOrbit, LiveEntity};
use crate::systems::{attached_spaces, force_fields, movement};

/// Metres above a planet's surface at which a body stops coasting. It starts to coast only twice as high.
const CLEARANCE: f64 = 1.0;

impl SpaceUpdate<'_> {
    /// Puts on rails what should coast in this tick, and takes off what shouldn't.
    pub(crate) fn update_on_rails(&mut self) {
        let is_needed = self.is_warping() || self.config.settings.live_radius.is_some();
        let has_orbits = || self.globals.spaces.iter().any(|(_, node)| node.config.gm > 0.0 || node.is_automatic());
        let candidates = if is_needed && has_orbits() {
            self.regions.moving_entities(self.entities)
        } else {
            self.entities.with(ComponentType::Orbit).collect()
        };
        let members = candidates.iter().filter_map(|&id| self.entities.live_entity(id));
        if self.is_warping()
            && members.clone().any(|it| is_under_thrust(it) && self.is_in_free_flight(it) && self.is_observed(it))
        {
            self.globals.set_warp(1.0);
        }
        for id in candidates {
            let Some(live) = self.entities.live_entity(id) else { continue };
            let is_coasting = live.entity.components.orbit.is_some();
            let is_free = is_coasting
                || (self.is_in_free_flight(live) && force_fields::is_free(self.contacts, &self.globals.joints, id));
            let is_observed = is_free && self.is_observed(live);
            match (is_coasting, is_free && (!is_observed || (self.is_warping() && !is_under_thrust(live)))) {
                (false, true) => self.start_coasting(id),
                (true, false) => self.entities.stop_coasting(id),
                _ => {}
            }
        }
    }

    /// Whether a body is in orbit, or in deep space.
    fn is_in_free_flight(&self, live: &LiveEntity) -> bool {
        let (entity, spaces) = (&live.entity, &self.globals.spaces);
        let host = spaces.declared(entity.space);
        let is_open =
            (spaces[host].config.gm > 0.0 || host != entity.space) && spaces[host].config.gravity == DVec3::ZERO;
        let is_above = || {
            let height = spaces.relate(entity.space, host).position(live.centre()).length() - self.surface_radius(host);
            height > entity.radius() + 2.0 * CLEARANCE && self.frozen.procgen(host).terrain().is_none()
        };
        let can_fall = matches!(entity.kind.blueprint.body, Body::Dynamic | Body::Character) && !entity.set_aside;
        let stands = entity.ground_contact().is_some();
        can_fall && !stands && is_open && is_above()
    }

    fn start_coasting(&mut self, id: EntityId) {
        let Some(live) = self.entities.live_entity(id) else { return };
        let (entity, spaces) = (&live.entity, &self.globals.spaces);
        let Motion { pose: Pose { rotation, .. }, velocity, spin } = entity.motion;
        let origin = GridPosition { offset: live.centre(), ..GridPosition::default() };
        let (host, start) = (spaces.declared(entity.space), Placement { origin, rotation, velocity, spin });
        let (fall, surface) =
            (spaces.fall(host, spaces.placed_in_declared(entity.space, start)), self.surface_radius(host));
        let lands_at = (surface > 0.0)
            .then(|| fall.reaches(surface + entity.radius() + CLEARANCE, self.now(), self.config.settings.cell_size))
            .flatten();
        self.entities.edit(id, |entity| {
            (entity.components.orbit, entity.asleep, entity.components.external_force) =
                (Some(KeplerOrbit { host, trajectory: fall, lands_at }.into()), false, None);
        });
    }

    /// Brings the coasting bodies up to the clock. One that reaches the surface stops there.
    pub(super) fn advance_coasting_bodies(&mut self) {
        for id in self.entities.with(ComponentType::Orbit).collect::<Vec<_>>() {
            let Some(live) = self.entities.live_entity(id) else { continue };
            let Some(&coast) = live.entity.components.orbit.as_deref() else { continue };
            let landed = coast.lands_at.filter(|&clock| clock <= self.now());
            let motion = self.motion_on(&coast, landed.unwrap_or(self.now()), live);
            movement::move_to(self.globals, self.entities, self.levels, id, motion);
            if landed.is_some() {
                self.entities.stop_coasting(id);
            }
            attached_spaces::move_to_hull(&mut self.globals.spaces, self.entities, id, false);
        }
    }

    /// A coasting body's motion at that time, in the space that it is in.
    fn motion_on(&self, coast: &KeplerOrbit, clock: f64, live: &LiveEntity) -> Option<Motion> {
        let Placement { origin, rotation, velocity, spin } =
            coast.trajectory.at(clock, self.config.settings.cell_size)?;
        let space = live.entity.space;
        let relation =
            self.globals.spaces.tree().relate_cells((coast.host, origin.cell), (space, Default::default()))?;
        let rotation = (relation.rotation * rotation).normalize();
        let own_centre = rotation * live.mass_properties().centre_of_mass;
        Some(Motion {
            pose: Pose { position: relation.position(origin.offset) - own_centre, rotation },
            velocity: relation.velocity_at(origin.offset, velocity),
            spin: relation.spin_of(spin),
        })
    }
}

fn is_under_thrust(live: &LiveEntity) -> bool {
    let entity = &live.entity;
    entity.acceleration != DVec3::ZERO
        || entity.components.external_force.as_ref().is_some_and(|applied| **applied != ExternalForce::default())
}
