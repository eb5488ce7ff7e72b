//! Poses and velocities, in absolute f64.

use bytemuck::{Pod, Zeroable};
use farfield_shm::coords::{Relation, turn};
use glam::{DMat3, DQuat, DVec3};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math;
use serde::{Deserialize, Serialize};

use crate::content::Extent;

/// A position and a rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    pub fn at(position: DVec3) -> Self {
        Self { position, rotation: DQuat::IDENTITY }
    }

    /// The pose of one space in another, which converts from the first to the second.
    pub fn of_space(relation: &Relation) -> Self {
        Self { position: relation.translation, rotation: relation.rotation }
    }

    /// Converts a point from local coordinates to the space's.
    pub fn to_space(self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local
    }

    /// Converts a point from the space's coordinates to local ones.
    pub fn to_local(self, point: DVec3) -> DVec3 {
        self.rotation.inverse() * (point - self.position)
    }

    /// `other` as seen from this pose.
    pub fn relative(self, other: Self) -> Self {
        Self { position: self.to_local(other.position), rotation: self.rotation.inverse() * other.rotation }
    }

    /// Converts a pose from local coordinates to the space's.
    pub fn then(self, local: Self) -> Self {
        Self { position: self.to_space(local.position), rotation: self.rotation * local.rotation }
    }

    pub fn inverse(self) -> Self {
        self.relative(Self::default())
    }

    /// The bounding box, in the space, of a box that is given in local coordinates.
    pub fn place(self, local: Extent) -> Extent {
        let (centre, half) =
            (self.to_space(local.centre()), DMat3::from_quat(self.rotation).abs() * (local.size() / 2.0));
        Extent { min: centre - half, max: centre + half }
    }

    pub(super) fn parry(self) -> math::Pose {
        math::Pose::from_parts(self.position, self.rotation)
    }

    pub(super) fn from_parry(pose: &math::Pose) -> Self {
        Self { position: pose.translation, rotation: pose.rotation }
    }
}

/// A pose and its rates of change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Motion {
    pub pose: Pose,
    /// Of the centre of mass, in metres a second.
    pub velocity: DVec3,
    /// In radians a second.
    pub spin: DVec3,
}

impl Motion {
    pub fn is_finite(&self) -> bool {
        bytemuck::cast_ref::<Self, [f64; 13]>(self).iter().all(|number| number.is_finite())
    }

    /// The same motion in another space. `centre` is where the centre of mass is now.
    pub fn converted(&self, relation: &Relation, centre: DVec3) -> Self {
        let rotation = (relation.rotation * self.pose.rotation).normalize();
        Self {
            pose: Pose { position: relation.position(self.pose.position), rotation },
            velocity: relation.velocity_at(centre, self.velocity),
            spin: relation.spin_of(self.spin),
        }
    }

    /// The velocity of the body at `point`, given where its centre of mass is.
    pub fn velocity_at(&self, point: DVec3, centre: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - centre)
    }

    /// The same after `seconds` at its velocities, about a centre of mass that is given in its own axes.
    pub fn extrapolated(&self, own_centre: DVec3, seconds: f64) -> Self {
        let Pose { position, rotation } = self.pose;
        let turned =
            if self.spin == DVec3::ZERO { rotation } else { (turn(self.spin * seconds) * rotation).normalize() };
        let travel = self.velocity * seconds + (rotation * own_centre - turned * own_centre);
        Self { pose: Pose { position: position + travel, rotation: turned }, ..*self }
    }

    pub fn is_at_rest(&self) -> bool {
        self.velocity == DVec3::ZERO && self.spin == DVec3::ZERO
    }
}

impl From<farfield_solver::Motion> for Motion {
    fn from(farfield_solver::Motion { pose, velocity, spin }: farfield_solver::Motion) -> Self {
        Self { pose: Pose::from_parry(&pose), velocity, spin }
    }
}

impl From<Motion> for farfield_solver::Motion {
    fn from(Motion { pose, velocity, spin }: Motion) -> Self {
        Self { pose: pose.parry(), velocity, spin }
    }
}

/// The least rotation that takes one unit direction to another. Every machine gives the same bits.
pub(crate) fn arc(from: DVec3, to: DVec3) -> DQuat {
    let halfway = (from + to).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
    DQuat::from_vec4(from.cross(halfway).extend(from.dot(halfway)))
}

pub(super) fn parry_box(extent: Extent) -> Aabb {
    Aabb::new(extent.min, extent.max)
}
