//! The drag on a coasting group above a planet's entry height, where the air only slows it.

use std::sync::Arc;

use farfield_shm::coords::{CellSize, Ellipsoid, Orbit, Placement, SpaceId};
use glam::{DMat3, DVec3};

use super::approach::shell_of;
use crate::content::AirModel;
use crate::physics::loads::outer;
use crate::state::Spaces;

/// Radians a second from which a body's drag is averaged over its turning.
const TUMBLING: f64 = 0.02;
/// The scale heights that a flight climbs in the time that its steps are a share of.
const CLIMB: f64 = 10.0;

#[derive(Clone, Debug)]
pub(super) struct ThinAir {
    model: Arc<AirModel>,
    planet: Ellipsoid,
    entry_height: f64,
    scale_height: f64,
    /// Takes a direction of motion to its drag area for each kilogram, in the group's own axes.
    areas: DMat3,
    /// The most that the acceleration can be, until the group lands.
    pub bound: f64,
}

impl ThinAir {
    /// The air of `host`, if a group on this orbit may meet it. `areas` is called only then.
    pub fn around(
        spaces: &Spaces,
        host: SpaceId,
        orbit: &Orbit,
        is_thrusting: bool,
        areas: impl FnOnce() -> DMat3,
    ) -> Option<Self> {
        let (model, planet_radius) = (spaces[host].config.air.as_ref()?, spaces[host].config.planet_radius);
        let entry_height = model.entry_height();
        let lowest = if is_thrusting { entry_height } else { (shell_of(orbit)[0] - planet_radius).max(entry_height) };
        let areas = (planet_radius > 0.0 && lowest < model.top()).then(areas).filter(|&areas| areas != DMat3::ZERO)?;
        let fastest_squared = orbit.velocity.length_squared() + 2.0 * orbit.gm / planet_radius;
        let bound = AirModel::ENTRY_DENSITY * fastest_squared * greatest(areas);
        Some(Self {
            model: model.clone(),
            planet: spaces[host].config.ellipsoid()?,
            entry_height,
            scale_height: model.least_scale_height(),
            areas,
            bound,
        })
    }

    fn density_at(&self, position: DVec3) -> f64 {
        // A step may look a little below the height at which the group lands.
        self.model.at(self.planet.height_and_up(position).0.max(self.entry_height)).map_or(0.0, |air| air.density)
    }

    /// The acceleration of a group that has this `state`. The air is at rest in its host, which has `host_spin`.
    pub fn acceleration(&self, state: &Placement, host_spin: DVec3, size: CellSize) -> DVec3 {
        let (axes, (axis, rate)) = (DMat3::from_quat(state.rotation), (state.spin + host_spin).normalize_and_length());
        let mut areas = axes * self.areas * axes.transpose();
        if rate > TUMBLING {
            let along = axis.dot(areas * axis);
            let across = (areas.diagonal().element_sum() - along) / 2.0;
            areas = DMat3::IDENTITY * across + outer(axis) * (along - across);
        }
        areas * state.velocity * (-self.density_at(state.origin.metres(size)) * state.velocity.length() / 2.0)
    }

    /// How fast the drag changes a group's velocity, and how fast its climb changes the drag, per second.
    pub fn rate(&self, orbit: &Orbit) -> f64 {
        let ((up, distance), speed) = (orbit.position.normalize_and_length(), orbit.velocity.length());
        // Air that thins more quickly than this, so far up, is too thin to matter.
        let scale_height = self.scale_height.max((distance - self.planet.radius - self.entry_height) / 4.0);
        self.density_at(orbit.position) * speed * greatest(self.areas)
            + orbit.velocity.dot(up).abs() / (CLIMB * scale_height)
    }
}

/// A bound on the area in any direction.
fn greatest(areas: DMat3) -> f64 {
    (areas.abs() * DVec3::ONE).max_element()
}
