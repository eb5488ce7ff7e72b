//! The acceleration field of a space: gravity, tides, and the fictitious forces of its own rotation and thrust.

use farfield_shm::coords::SpaceId;
use glam::DVec3;

use super::Spaces;
use super::n_body::pull_toward;
use crate::content::Oblateness;

/// All in the space's own axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ForceField {
    /// The part that is the same everywhere and always, which the solver knows of.
    pub gravity: DVec3,
    gm: f64,
    /// Against the root.
    pub spin: DVec3,
    /// The angular acceleration.
    pub twist: DVec3,
    thrust: DVec3,
    /// The place and gm of the mass that the space falls about, if what is in it feels the tide.
    tide: Option<(DVec3, f64)>,
    /// That of its own mass, or else of the tide's, with the direction of its pole.
    oblateness: Option<(Oblateness, DVec3)>,
}

impl ForceField {
    pub fn is_uniform(&self) -> bool {
        *self == Self { gravity: self.gravity, ..Self::default() }
    }

    /// The acceleration of a free body.
    pub fn pull(&self, position: DVec3, velocity: DVec3) -> DVec3 {
        let tide = self.tide.map_or(DVec3::ZERO, |(mass, gm)| pull_toward(mass - position, gm) - pull_toward(mass, gm));
        let turning = self.spin.cross(2.0 * velocity + self.spin.cross(position)) + self.twist.cross(position);
        let plain = self.gravity + pull_toward(-position, self.gm) + tide - turning - self.thrust;
        match (self.oblateness, self.tide) {
            (Some((bulge, pole)), Some((mass, gm))) => {
                plain + (bulge.pull(gm, position - mass, pole) - bulge.pull(gm, -mass, pole))
            }
            (Some((bulge, pole)), None) => plain + bulge.pull(self.gm, position, pole),
            (None, _) => plain,
        }
    }

    /// What a body that has a `thrust` of its own gains in position and velocity over `seconds`, to the
    /// fourth order.
    pub fn gains(&self, position: DVec3, velocity: DVec3, thrust: DVec3, seconds: f64) -> [DVec3; 2] {
        let slope = |[travel, gain]: [DVec3; 2], share: f64| {
            let (position, velocity) = (position + travel * (share * seconds), velocity + gain * (share * seconds));
            [velocity, self.pull(position, velocity) + thrust]
        };
        let first = slope([DVec3::ZERO; 2], 0.0);
        let second = slope(first, 0.5);
        let third = slope(second, 0.5);
        let fourth = slope(third, 1.0);
        [0, 1].map(|part| (first[part] + 2.0 * (second[part] + third[part]) + fourth[part]) * (seconds / 6.0))
    }
}

impl Spaces {
    pub fn field(&self, id: SpaceId) -> ForceField {
        let node = &self[id];
        let mut field = ForceField { gravity: node.config.gravity, gm: node.config.gm, ..ForceField::default() };
        field.oblateness = node.config.oblateness.map(|bulge| (bulge, DVec3::Y));
        if node.is_automatic() {
            // It stands in for a piece of its parent, so a body must take the same path in either.
            let gm = self[node.parent].config.gm;
            field.tide = (gm > 0.0).then(|| (self.relate(node.parent, id).translation, gm));
            field.oblateness =
                self[node.parent].config.oblateness.map(|bulge| (bulge, node.placement.rotation.inverse() * DVec3::Y));
        } else if node.config.feels_acceleration {
            field.spin = self.tree().absolute_spin(id);
            [field.thrust, field.twist] = node.attachment().map_or([DVec3::ZERO; 2], |attachment| attachment.felt);
        }
        field
    }
}

/// The unit direction that is up for whoever feels `gravity`, unless they are as good as weightless.
pub(crate) fn up_against(gravity: DVec3) -> Option<DVec3> {
    const WEIGHTLESS: f64 = 0.01;
    (gravity.length() >= WEIGHTLESS).then(|| -gravity.normalize())
}
