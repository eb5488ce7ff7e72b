//! Seeded draws of sizes, directions and rotations.

use farfield_sim::glam::{DQuat, DVec3, DVec4};
use farfield_sim::world::Random;

pub struct RandomValues(Random);

impl RandomValues {
    pub fn new(seed: u64) -> Self {
        Self(Random::new(seed))
    }

    pub fn between(&mut self, least: f64, most: f64) -> f64 {
        self.0.range(least..most)
    }

    /// Each power of ten is as likely as any other.
    pub fn size(&mut self, least: f64, most: f64) -> f64 {
        self.between(least.ln(), most.ln()).exp()
    }

    /// Each component is between the two.
    pub fn vector(&mut self, least: f64, most: f64) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| self.between(least, most)))
    }

    pub fn direction(&mut self) -> DVec3 {
        self.vector(-1.0, 1.0).normalize()
    }

    pub fn rotation(&mut self) -> DQuat {
        DQuat::from_vec4(DVec4::from_array([(); 4].map(|()| self.between(-1.0, 1.0))).normalize())
    }
}
