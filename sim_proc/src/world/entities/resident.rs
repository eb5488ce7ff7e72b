//! An entity while it is live.

use glam::DVec3;

use super::Entity;
use super::entity::digest_with;
use crate::content::MassProperties;
use crate::physics::Solid;
use crate::world::Span;

/// A live entity, with what is derived from it.
#[derive(Debug)]
pub(crate) struct Resident {
    pub entity: Entity,
    pub solid: Option<Solid>,
    pub digest: u64,
    pub(super) digest_but_motion: u64,
    /// Its entity's, which never changes.
    pub radius: f64,
    pub home: Span,
    /// Its number among the places of its space.
    pub(super) seat: u32,
}

impl Resident {
    pub(super) fn new(entity: Entity, home: Span, seat: u32) -> Self {
        let digest_but_motion = entity.digest_but_motion();
        let (solid, digest, radius) = (entity.solid(), digest_with(&entity.motion, digest_but_motion), entity.radius());
        Self { entity, solid, digest, digest_but_motion, radius, home, seat }
    }

    /// Its centre of mass.
    pub fn centre(&self) -> DVec3 {
        let pose = self.entity.pose();
        match &self.solid {
            Some(solid) => solid.centre_of_mass(pose),
            None => pose.to_space(self.mass_properties().centre_of_mass),
        }
    }

    /// Those in force, in its own axes, whether it has a solid or not.
    pub fn mass_properties(&self) -> MassProperties {
        let of_solid = || self.solid.as_ref().map(Solid::mass_properties);
        self.entity.known_mass().or_else(of_solid).unwrap_or(self.entity.kind.mass)
    }

    pub fn kilograms(&self) -> f64 {
        self.solid.as_ref().map_or_else(|| self.mass_properties().mass, Solid::kilograms)
    }

    /// The acceleration that its own thrust and the forces on it give it in the next tick.
    pub fn thrust(&self) -> DVec3 {
        self.entity.acceleration + self.entity.load.as_ref().map_or(DVec3::ZERO, |load| load[0] / self.kilograms())
    }
}
