//! An entity while it is live.

use glam::DVec3;

use super::Entity;
use super::entity::digest_with;
use crate::content::MassProperties;
use crate::physics::CollisionShape;
use crate::state::cell_range::CellRange;

/// A live entity, with what is derived from it.
#[derive(Debug)]
pub(crate) struct LiveEntity {
    pub entity: Entity,
    pub solid: Option<CollisionShape>,
    pub digest: u64,
    pub(super) digest_but_motion: u64,
    /// The entity's bounding radius, which never changes.
    pub radius: f64,
    pub home: CellRange,
    /// Its proxy id in the spatial index of its space.
    pub(super) proxy: u32,
}

impl LiveEntity {
    pub(super) fn new(entity: Entity, home: CellRange, proxy: u32) -> Self {
        let digest_but_motion = entity.digest_but_motion();
        let (solid, digest, radius) = (entity.solid(), digest_with(&entity.motion, digest_but_motion), entity.radius());
        Self { entity, solid, digest, digest_but_motion, radius, home, proxy }
    }

    /// Its centre of mass.
    pub fn centre(&self) -> DVec3 {
        let pose = self.entity.pose();
        match &self.solid {
            Some(solid) => solid.centre_of_mass(pose),
            None => pose.to_space(self.mass_properties().centre_of_mass),
        }
    }

    /// Its current mass properties, in its own axes, whether or not it has a collider.
    pub fn mass_properties(&self) -> MassProperties {
        let of_solid = || self.solid.as_ref().map(CollisionShape::mass_properties);
        self.entity.known_mass().or_else(of_solid).unwrap_or(self.entity.kind.mass)
    }

    pub fn kilograms(&self) -> f64 {
        self.solid.as_ref().map_or_else(|| self.mass_properties().mass, CollisionShape::kilograms)
    }

    /// The acceleration that its own thrust and the forces on it give it in the next tick.
    pub fn thrust(&self) -> DVec3 {
        self.entity.acceleration
            + self
                .entity
                .components
                .external_force
                .as_ref()
                .map_or(DVec3::ZERO, |applied| applied.force / self.kilograms())
    }
}
