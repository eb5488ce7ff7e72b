//! Reading values that have axes or a unit. They are written in a table's convention, and returned in native axes and
//! units.

use farfield_shm::coords::Convention;
use glam::{DMat3, DQuat, DVec2, DVec3, DVec4, Vec3Swizzles};

use super::value::{FromValue, Value};
use crate::content::keys::Key;
use crate::content::{Invalid, LayerMask, MassProperties};
use crate::limits::MAX_LAYER;

impl FromValue for Convention {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        value.choice(&Vec::from_iter(Self::ALL.iter().map(|&convention| (convention.name(), convention))))
    }
}

impl FromValue for LayerMask {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        let help = format!("list layers from 0 to {MAX_LAYER}, such as [0, 3]");
        if !value.is_array() {
            return Err(value.type_error("an array", &help));
        }
        Self::listed("", value.items(|layer| layer.read::<i64>().map_err(|_| layer.type_error("a layer", &help)))?)
    }
}

impl Value<'_> {
    /// Reads a table's own convention from `key`, or returns the one that it `inherits`.
    pub fn convention(self, key: impl Key, inherits: Convention) -> Result<Convention, Invalid> {
        Ok(self.key(key, Value::read)?.unwrap_or(inherits))
    }

    /// Reads a length in metres, or a speed in metres a second.
    pub fn length(self, convention: Convention) -> Result<f64, Invalid> {
        Ok(convention.to_native().length(self.read()?))
    }

    pub fn point(self, convention: Convention) -> Result<DVec3, Invalid> {
        Ok(convention.to_native().point(self.read()?))
    }

    pub fn points(self, convention: Convention) -> Result<Vec<DVec3>, Invalid> {
        self.items(|point| point.point(convention))
    }

    /// Reads a displacement, a velocity or an acceleration.
    pub fn vector(self, convention: Convention) -> Result<DVec3, Invalid> {
        Ok(convention.to_native().vector(self.read()?))
    }

    /// Reads a length along each axis, or one for all three.
    pub fn extents(self, convention: Convention) -> Result<DVec3, Invalid> {
        Ok(convention.to_native().extents(self.one_or_three()?))
    }

    /// Reads a point along the convention's two horizontal axes, and returns its X and Z.
    pub fn horizontal_point(self, convention: Convention) -> Result<DVec2, Invalid> {
        Ok(convention.to_native().point(from_horizontal(self.read()?, convention)).xz())
    }

    /// Reads a length along each horizontal axis, or one for both.
    pub fn horizontal_extents(self, convention: Convention) -> Result<DVec2, Invalid> {
        Ok(convention.to_native().extents(from_horizontal(self.one_or_two()?, convention)).xz())
    }

    /// Reads a whole number for each horizontal axis, or one for both.
    pub fn horizontal_counts(self, convention: Convention) -> Result<[u32; 2], Invalid> {
        let counts: [u32; 2] = if self.is_array() { self.read()? } else { [self.read()?; 2] };
        let [x, _, z] =
            convention.to_native().per_axis(from_horizontal(counts.map(f64::from).into(), convention).into());
        Ok([x as u32, z as u32])
    }

    /// Reads an angle in degrees. In the `sector` convention it wraps like a 16-bit angle, but keeps any fraction.
    pub fn degrees(self, convention: Convention) -> Result<f64, Invalid> {
        let degrees = convention.degrees(self.read()?);
        let wraps = convention == Convention::Sector && !(-180.0..180.0).contains(&degrees);
        Ok(if wraps { (degrees + 180.0).rem_euclid(360.0) - 180.0 } else { degrees })
    }

    /// Reads yaw, pitch and roll in degrees. They mean the same in every convention.
    pub fn ypr(self, convention: Convention) -> Result<DVec3, Invalid> {
        self.read::<DVec3>()?;
        Ok(DVec3::from_slice(&self.items(|angle| angle.degrees(convention))?))
    }

    /// Reads an angular velocity in radians a second.
    pub fn spin(self, convention: Convention) -> Result<DVec3, Invalid> {
        let radians = self.read::<DVec3>()?.map(|angle| convention.degrees(angle).to_radians());
        Ok(convention.to_native().angular_velocity(radians))
    }

    /// Reads an inertia tensor from three or nine numbers. Its axes are the convention's, and its unit is always kg·m².
    pub fn inertia(self, convention: Convention) -> Result<DMat3, Invalid> {
        let inertia = MassProperties::inertia_from(&self.read::<Vec<f64>>()?);
        let inertia = inertia.map_err(|error| Invalid { key: String::new(), ..error })?;
        let turned = |matrix: DMat3| {
            let [x, y, z] = [0, 1, 2].map(|axis| convention.to_native().direction(matrix.col(axis)));
            DMat3::from_cols(x, y, z).transpose()
        };
        Ok(turned(turned(inertia)))
    }

    /// Reads a quaternion, and normalises it unless it is already of unit length to within rounding.
    pub fn rotation(self, convention: Convention) -> Result<DQuat, Invalid> {
        let help = "write [x, y, z, w], such as [0, 0, 0, 1], or give `ypr = [yaw, pitch, roll]`";
        let xyzw = self.read().map(DVec4::from_array).map_err(|error| Invalid { cure: help.to_owned(), ..error })?;
        let unit = if (xyzw.length_squared() - 1.0).abs() < 1e-14 { Some(xyzw) } else { xyzw.try_normalize() };
        let unit = unit.ok_or_else(|| Invalid::new("", "has no length, so it is no rotation", help))?;
        Ok(convention.to_native().rotation(DQuat::from_vec4(unit)))
    }
}

fn from_horizontal(pair: DVec2, convention: Convention) -> DVec3 {
    let [_, up, _] = convention.right_up_forward();
    if up.y == 0.0 { pair.extend(0.0) } else { DVec3::new(pair.x, 0.0, pair.y) }
}

impl Invalid {
    /// Adds the units to an error that quotes a number, because validation sees values after their conversion.
    pub(super) fn converted_from(mut self, convention: Convention) -> Self {
        if convention != Convention::Native && self.problem.contains(|letter: char| letter.is_ascii_digit()) {
            self.cure += &format!(" (these figures are in metres and degrees, converted from `{convention}`)");
        }
        self
    }
}

/// Reads a non-zero vector, and normalises it.
pub(super) fn read_direction(value: Value<'_>) -> Result<DVec3, Invalid> {
    let unit = value.read::<DVec3>()?.try_normalize();
    unit.ok_or_else(|| Invalid::new("", "points nowhere", "give the way that the light travels, such as [0, -1, 0]"))
}
