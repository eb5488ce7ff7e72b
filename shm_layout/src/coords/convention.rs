//! Other axes, units and handedness. Nothing else in Farfield knows which way their axes point.

use std::fmt;
use std::str::FromStr;

use glam::{DMat3, DMat4, DQuat, DVec3, DVec4};
use serde::{Deserialize, Serialize};

use super::{Angle16, rotation_from_ypr};

/// A choice of axes and units. Each one's number, `convention as u32`, is its index in [`ALL`](Self::ALL).
///
/// In all of them positive yaw turns right, positive pitch looks up and positive roll lowers the right side.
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

    /// Its name in scene files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Direct3d => "direct3d",
            Self::Sector => "sector",
            Self::ZUp => "z-up",
            Self::Unreal => "unreal",
        }
    }

    /// The unit vectors that point right, up and forward, in its own axes.
    pub fn right_up_forward(self) -> [DVec3; 3] {
        match self {
            Self::Native => [DVec3::X, DVec3::Y, DVec3::NEG_Z],
            Self::Direct3d => [DVec3::X, DVec3::Y, DVec3::Z],
            Self::Sector => [DVec3::X, DVec3::NEG_Y, DVec3::Z],
            Self::ZUp => [DVec3::X, DVec3::Z, DVec3::Y],
            Self::Unreal => [DVec3::Y, DVec3::Z, DVec3::X],
        }
    }

    /// How many of its units of length make a metre.
    pub fn units_per_metre(self) -> f64 {
        match self {
            Self::Native | Self::Direct3d | Self::ZUp => 1.0,
            Self::Sector => 512.0,
            Self::Unreal => 100.0,
        }
    }

    /// Whether it is a mirror image of the native convention.
    pub fn is_left_handed(self) -> bool {
        self.to_native().mirrors()
    }

    /// The degrees in an angle, or an angle a second, that is given in its unit. Nothing wraps.
    pub fn degrees(self, angle: f64) -> f64 {
        if self == Self::Sector { angle * Angle16::DEGREES_PER_UNIT } else { angle }
    }

    /// The rotation, in its own axes, that rolls, then pitches, then yaws. Angles are in its unit.
    ///
    /// For [`Sector`](Self::Sector) that is Ry(yaw) · Rx(pitch) · Rz(roll).
    pub fn rotation_from_ypr(self, yaw: f64, pitch: f64, roll: f64) -> DQuat {
        let [yaw, pitch, roll] = [yaw, pitch, roll].map(|angle| self.degrees(angle).to_radians());
        self.from_native().rotation(rotation_from_ypr(yaw, pitch, roll))
    }

    /// Converts what is written in it to native axes and metres.
    pub fn to_native(self) -> Conversion {
        Conversion::between(self, Self::Native)
    }

    /// Converts native axes and metres to it.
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

/// Takes each kind of quantity from one convention to another.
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
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    /// For each axis of the result, the axis that it is taken from.
    sources: [usize; 3],
    /// For each axis of the result, whether it points the other way.
    negated: [bool; 3],
    mirrors: bool,
    /// Units to the metre, before and after. Their quotient would round, where dividing by 100 may not.
    units: [f64; 2],
    /// Where the old origin lies afterwards.
    origin: DVec3,
}

impl Conversion {
    /// From one convention to another with the same origin.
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

    /// The same, but with the old origin landing at `origin`, which is in the new convention.
    #[must_use]
    pub fn placed_at(self, origin: DVec3) -> Self {
        Self { origin, ..self }
    }

    /// The way back.
    #[must_use]
    pub fn inverse(self) -> Self {
        let mut back = Self { units: [self.units[1], self.units[0]], ..self };
        for (axis, source) in self.sources.into_iter().enumerate() {
            (back.sources[source], back.negated[source]) = (axis, self.negated[axis]);
        }
        back.placed_at(DVec3::ZERO - back.vector(self.origin))
    }

    /// Whether it changes handedness.
    pub fn mirrors(self) -> bool {
        self.mirrors
    }

    /// A length, a speed or a radius.
    #[inline]
    pub fn length(self, length: f64) -> f64 {
        if self.units[0] == self.units[1] { length } else { length * self.units[1] / self.units[0] }
    }

    /// A position. It alone follows the [origin](Self::placed_at).
    #[inline]
    pub fn point(self, point: DVec3) -> DVec3 {
        self.vector(point) + self.origin
    }

    /// A displacement, velocity or acceleration: it changes unit, and takes no translation.
    #[inline]
    pub fn vector(self, vector: DVec3) -> DVec3 {
        self.direction(vector).map(|length| self.length(length))
    }

    /// A direction, such as a camera's up. It keeps its length, and takes no translation.
    #[inline]
    pub fn direction(self, direction: DVec3) -> DVec3 {
        let swapped = self.per_axis(direction.to_array());
        // Subtracting leaves a zero positive, where negating would make it print as -0.
        DVec3::from_array(std::array::from_fn(
            |axis| if self.negated[axis] { 0.0 - swapped[axis] } else { swapped[axis] },
        ))
    }

    /// A surface's normal. It goes on pointing outward, so under a mirror it gains no sign, though
    /// the cross product of two edges would.
    #[inline]
    pub fn normal(self, normal: DVec3) -> DVec3 {
        self.direction(normal)
    }

    /// An angular velocity, whose unit of angle is left as it is. It gains a sign under a mirror.
    #[inline]
    pub fn angular_velocity(self, spin: DVec3) -> DVec3 {
        if self.mirrors { DVec3::ZERO - self.direction(spin) } else { self.direction(spin) }
    }

    /// A rotation: the one that does to converted things what `rotation` did to the originals.
    #[inline]
    pub fn rotation(self, rotation: DQuat) -> DQuat {
        DQuat::from_vec4(self.angular_velocity(rotation.xyz()).extend(rotation.w))
    }

    /// Anything given once for each axis and without a direction, such as scale factors or counts.
    #[inline]
    pub fn per_axis<T: Copy>(self, values: [T; 3]) -> [T; 3] {
        self.sources.map(|source| values[source])
    }

    /// A box's lengths along each axis.
    pub fn extents(self, extents: DVec3) -> DVec3 {
        DVec3::from_array(self.per_axis(extents.to_array()).map(|length| self.length(length)))
    }

    /// A triangle's corners, in the order that keeps its outside outside: reversed under a mirror.
    #[inline]
    pub fn triangle<T>(self, [a, b, c]: [T; 3]) -> [T; 3] {
        if self.mirrors { [a, c, b] } else { [a, b, c] }
    }

    /// An affine transform, such as a world matrix: the one that takes the converted model to the
    /// converted world. Under a mirror that is mirror · `world_from_model` · mirror. The
    /// [origin](Self::placed_at) moves the world, and not the model.
    #[inline]
    pub fn matrix(self, world_from_model: DMat4) -> DMat4 {
        let DMat4 { x_axis, y_axis, z_axis, w_axis } = world_from_model;
        let columns = self.per_axis([x_axis, y_axis, z_axis].map(|column| self.direction(column.truncate())));
        let [x, y, z] = std::array::from_fn(|axis| {
            if self.negated[axis] { DVec3::ZERO - columns[axis] } else { columns[axis] }.extend(0.0)
        });
        DMat4::from_cols(x, y, z, self.point(w_axis.truncate()).extend(1.0))
    }

    /// The conversion itself as a matrix, which does to a point what [`point`](Self::point) does.
    pub fn as_matrix(self) -> DMat4 {
        let [x, y, z] = DVec3::AXES.map(|axis| self.vector(axis));
        DMat4 { w_axis: DVec4::from((self.origin, 1.0)), ..DMat4::from_mat3(DMat3::from_cols(x, y, z)) }
    }
}
