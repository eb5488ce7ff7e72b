//! Conversion between coordinate systems with other axes, units and handedness. No other code in Farfield depends on a
//! foreign system's axes.

use std::fmt;
use std::str::FromStr;

use glam::{DMat3, DMat4, DQuat, DVec3, DVec4};
use serde::{Deserialize, Serialize};

use super::{Angle16, rotation_from_ypr};

/// A coordinate system: a choice of axes and units. Each one's number, `convention as u32`, is its index in
/// [`ALL`](Self::ALL).
///
/// In all of them positive yaw turns right, positive pitch looks up and positive roll lowers the right side.
#[doc(alias("coordinate system", "handedness"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Convention {
    /// +X right, +Y up, −Z forward, in metres and degrees.
    #[default]
    Native,
    /// +X right, +Y up, +Z forward, in metres and degrees. Left-handed.
    Direct3d,
    /// +X right, +Y down, +Z forward, with 512 units to the metre and 65,536 to the turn.
    Sector,
    /// +X right, +Z up, +Y forward, in metres and degrees.
    ZUp,
    /// +Y right, +Z up, +X forward, in centimetres and degrees. Left-handed.
    Unreal,
}

impl Convention {
    /// Every convention.
    pub const ALL: &[Self] = &[Self::Native, Self::Direct3d, Self::Sector, Self::ZUp, Self::Unreal];
    /// The width of a sector, in the units of [`Sector`](Self::Sector): 2 m.
    pub const SECTOR_UNITS: i32 = 1024;
    /// The height of a click, in the units of [`Sector`](Self::Sector): 0.5 m.
    pub const CLICK_UNITS: i32 = 256;

    /// Returns the name that scene files and the command line use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Direct3d => "direct3d",
            Self::Sector => "sector",
            Self::ZUp => "z-up",
            Self::Unreal => "unreal",
        }
    }

    /// Returns the unit vectors that point right, up and forward, in this convention's axes.
    pub fn right_up_forward(self) -> [DVec3; 3] {
        match self {
            Self::Native => [DVec3::X, DVec3::Y, DVec3::NEG_Z],
            Self::Direct3d => [DVec3::X, DVec3::Y, DVec3::Z],
            Self::Sector => [DVec3::X, DVec3::NEG_Y, DVec3::Z],
            Self::ZUp => [DVec3::X, DVec3::Z, DVec3::Y],
            Self::Unreal => [DVec3::Y, DVec3::Z, DVec3::X],
        }
    }

    /// Returns how many of this convention's units of length make a metre.
    pub fn units_per_metre(self) -> f64 {
        match self {
            Self::Native | Self::Direct3d | Self::ZUp => 1.0,
            Self::Sector => 512.0,
            Self::Unreal => 100.0,
        }
    }

    /// Returns whether this convention is left-handed, and so a mirror image of the native one.
    pub fn is_left_handed(self) -> bool {
        self.to_native().mirrors()
    }

    /// Converts an angle or an angular speed from this convention's unit to degrees, without wrapping.
    pub fn degrees(self, angle: f64) -> f64 {
        if self == Self::Sector { angle * Angle16::DEGREES_PER_UNIT } else { angle }
    }

    /// Converts Euler angles in this convention's unit to a rotation in its axes. Roll applies first, then pitch, then
    /// yaw.
    ///
    /// For [`Sector`](Self::Sector) that is Ry(yaw) · Rx(pitch) · Rz(roll).
    pub fn rotation_from_ypr(self, yaw: f64, pitch: f64, roll: f64) -> DQuat {
        let [yaw, pitch, roll] = [yaw, pitch, roll].map(|angle| self.degrees(angle).to_radians());
        self.from_native().rotation(rotation_from_ypr(yaw, pitch, roll))
    }

    /// Returns the conversion from this convention to native axes and metres.
    pub fn to_native(self) -> Conversion {
        Conversion::between(self, Self::Native)
    }

    /// Returns the conversion from native axes and metres to this convention.
    #[allow(clippy::wrong_self_convention, reason = "it is the inverse of `to_native`")]
    pub fn from_native(self) -> Conversion {
        Conversion::between(Self::Native, self)
    }
}

impl fmt::Display for Convention {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Convention {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|convention| convention.name() == name).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|convention| convention.name()).collect();
            format!("there is no convention \"{name:.60}\": use one of {}", names.join(", "))
        })
    }
}

/// A change of basis and unit between two conventions, with a method for each kind of quantity.
///
/// Axes are swapped and negated, never multiplied by a matrix, so only a change of unit can round.
///
/// ```
/// use farfield_shm::coords::Convention;
/// use farfield_shm::glam::DVec3;
///
/// let to_native = Convention::Unreal.to_native();
/// assert_eq!(to_native.point(DVec3::new(300.0, 100.0, 200.0)), DVec3::new(1.0, 2.0, -3.0));
/// assert_eq!(to_native.direction(DVec3::Z), DVec3::Y);
/// assert_eq!(to_native.triangle([0, 1, 2]), [0, 2, 1]);
/// ```
#[doc(alias = "change of basis")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    /// For each output axis, the input axis that it is taken from.
    sources: [usize; 3],
    /// For each output axis, whether it is negated.
    negated: [bool; 3],
    mirrors: bool,
    /// Units per metre, before and after. They are kept apart because their quotient would round, where dividing by 100
    /// may not.
    units: [f64; 2],
    /// The position of the old origin in the new convention.
    origin: DVec3,
}

impl Conversion {
    /// Returns the conversion between two conventions that share an origin.
    pub fn between(from: Convention, to: Convention) -> Self {
        let (before, after) = (from.right_up_forward(), to.right_up_forward());
        let (mut sources, mut negated) = ([0; 3], [false; 3]);
        for (old, new) in before.into_iter().zip(after) {
            let axis = new.abs().max_position();
            (sources[axis], negated[axis]) = (old.abs().max_position(), old.element_sum() != new.element_sum());
        }
        let volume = |[right, up, forward]: [DVec3; 3]| right.cross(up).dot(forward);
        let (mirrors, units) = (volume(before) != volume(after), [from, to].map(Convention::units_per_metre));
        Self { sources, negated, mirrors, units, origin: DVec3::ZERO }
    }

    /// Adds a translation that puts the old origin at `origin`, which is given in the new convention.
    #[must_use]
    pub fn placed_at(self, origin: DVec3) -> Self {
        Self { origin, ..self }
    }

    /// Returns the conversion in the opposite direction.
    #[must_use]
    pub fn inverse(self) -> Self {
        let mut inverse = Self { units: [self.units[1], self.units[0]], ..self };
        for (axis, source) in self.sources.into_iter().enumerate() {
            (inverse.sources[source], inverse.negated[source]) = (axis, self.negated[axis]);
        }
        inverse.placed_at(DVec3::ZERO - inverse.vector(self.origin))
    }

    /// Returns whether the conversion changes handedness.
    pub fn mirrors(self) -> bool {
        self.mirrors
    }

    /// Converts a length, a speed or a radius.
    #[inline]
    pub fn length(self, length: f64) -> f64 {
        if self.units[0] == self.units[1] { length } else { length * self.units[1] / self.units[0] }
    }

    /// Converts a position, which includes the [translation](Self::placed_at).
    #[inline]
    pub fn point(self, point: DVec3) -> DVec3 {
        self.vector(point) + self.origin
    }

    /// Converts a displacement, velocity or acceleration, which changes unit and isn't translated.
    #[inline]
    pub fn vector(self, vector: DVec3) -> DVec3 {
        self.direction(vector).map(|length| self.length(length))
    }

    /// Converts a direction, such as a camera's up vector, which keeps its length and isn't translated.
    #[inline]
    pub fn direction(self, direction: DVec3) -> DVec3 {
        let swapped = self.per_axis(direction.to_array());
        // Subtracting leaves a zero positive, where negating would make it print as -0.
        DVec3::from_array(std::array::from_fn(
            |axis| if self.negated[axis] { 0.0 - swapped[axis] } else { swapped[axis] },
        ))
    }

    /// Converts a surface normal. It keeps pointing outward, so a change of handedness doesn't negate it, although it
    /// would negate the cross product of two edges.
    #[inline]
    pub fn normal(self, normal: DVec3) -> DVec3 {
        self.direction(normal)
    }

    /// Converts an angular velocity, and keeps its unit of angle. A change of handedness negates it.
    #[inline]
    pub fn angular_velocity(self, spin: DVec3) -> DVec3 {
        if self.mirrors { DVec3::ZERO - self.direction(spin) } else { self.direction(spin) }
    }

    /// Converts a rotation. The result does to converted vectors what `rotation` did to the originals.
    #[inline]
    pub fn rotation(self, rotation: DQuat) -> DQuat {
        DQuat::from_vec4(self.angular_velocity(rotation.xyz()).extend(rotation.w))
    }

    /// Reorders per-axis values that have no direction, such as scale factors or counts.
    #[inline]
    pub fn per_axis<T: Copy>(self, values: [T; 3]) -> [T; 3] {
        self.sources.map(|source| values[source])
    }

    /// Converts a box's lengths along each axis.
    pub fn extents(self, extents: DVec3) -> DVec3 {
        DVec3::from_array(self.per_axis(extents.to_array()).map(|length| self.length(length)))
    }

    /// Converts a triangle's winding order. A change of handedness reverses it, so that the front face stays in front.
    #[doc(alias = "winding")]
    #[inline]
    pub fn triangle<T>(self, [a, b, c]: [T; 3]) -> [T; 3] {
        if self.mirrors { [a, c, b] } else { [a, b, c] }
    }

    /// Converts an affine transform, such as a world matrix. The result takes the converted model to the converted
    /// world, which for a change of handedness is mirror · `world_from_model` · mirror. The
    /// [translation](Self::placed_at) moves the world, and not the model.
    #[inline]
    pub fn matrix(self, world_from_model: DMat4) -> DMat4 {
        let DMat4 { x_axis, y_axis, z_axis, w_axis } = world_from_model;
        let columns = self.per_axis([x_axis, y_axis, z_axis].map(|column| self.direction(column.truncate())));
        let [x, y, z] = std::array::from_fn(|axis| {
            if self.negated[axis] { DVec3::ZERO - columns[axis] } else { columns[axis] }.extend(0.0)
        });
        DMat4::from_cols(x, y, z, self.point(w_axis.truncate()).extend(1.0))
    }

    /// Returns the conversion as a matrix, which transforms a point as [`point`](Self::point) does.
    pub fn as_matrix(self) -> DMat4 {
        let [x, y, z] = DVec3::AXES.map(|axis| self.vector(axis));
        DMat4 { w_axis: DVec4::from((self.origin, 1.0)), ..DMat4::from_mat3(DMat3::from_cols(x, y, z)) }
    }
}
