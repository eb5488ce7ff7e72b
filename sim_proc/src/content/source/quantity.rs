//! Values that have axes or a unit: read in a table's convention, and returned as native.

use farfield_shm::coords::Convention;
use glam::{DMat3, DQuat, DVec2, DVec3, DVec4, Vec3Swizzles};

use super::{FromValue, Value};
use crate::content::{Invalid, LayerMask, MassProperties};
use crate::limits::MAX_LAYER;

impl FromValue for Convention {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        value.choice(&Vec::from_iter(Self::ALL.iter().map(|&convention| (convention.name(), convention))))
    }
}

impl FromValue for LayerMask {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        let cure = format!("list layers from 0 to {MAX_LAYER}, such as [0, 3]");
        if !value.is_array() {
            return Err(value.not("an array", &cure));
        }
        Self::listed("", value.items(|layer| layer.read::<i64>().map_err(|_| layer.not("a layer", &cure)))?)
    }
}

impl Value<'_> {
    /// A table's own `convention`, or else the one that it `inherits`.
    pub fn convention(self, inherits: Convention) -> Result<Convention, Invalid> {
        Ok(self.key("convention", Value::read)?.unwrap_or(inherits))
    }

    /// In metres. It suits a speed too.
    pub fn length(self, convention: Convention) -> Result<f64, Invalid> {
        Ok(convention.to_native().length(self.read()?))
    }

    pub fn point(self, convention: Convention) -> Result<DVec3, Invalid> {
        Ok(convention.to_native().point(self.read()?))
    }

    pub fn points(self, convention: Convention) -> Result<Vec<DVec3>, Invalid> {
        self.items(|point| point.point(convention))
    }

    /// A displacement, velocity or acceleration.
    pub fn vector(self, convention: Convention) -> Result<DVec3, Invalid> {
        Ok(convention.to_native().vector(self.read()?))
    }

    /// Lengths along each axis, or one for all three.
    pub fn extents(self, convention: Convention) -> Result<DVec3, Invalid> {
        Ok(convention.to_native().extents(self.one_or_three()?))
    }

    /// A point on the level, given along the two axes that aren't upright. It is returned as X and Z.
    pub fn level_point(self, convention: Convention) -> Result<DVec2, Invalid> {
        Ok(convention.to_native().point(on_the_level(self.read()?, convention)).xz())
    }

    /// Lengths along those two axes, or one for both.
    pub fn level_extents(self, convention: Convention) -> Result<DVec2, Invalid> {
        Ok(convention.to_native().extents(on_the_level(self.one_or_two()?, convention)).xz())
    }

    /// Whole numbers along those two axes, or one for both.
    pub fn level_counts(self, convention: Convention) -> Result<[u32; 2], Invalid> {
        let counts: [u32; 2] = if self.is_array() { self.read()? } else { [self.read()?; 2] };
        let [x, _, z] = convention.to_native().per_axis(on_the_level(counts.map(f64::from).into(), convention).into());
        Ok([x as u32, z as u32])
    }

    /// An angle. A `sector` one wraps as its 16 bits would, but keeps any fraction.
    pub fn degrees(self, convention: Convention) -> Result<f64, Invalid> {
        let degrees = convention.degrees(self.read()?);
        let wraps = convention == Convention::Sector && !(-180.0..180.0).contains(&degrees);
        Ok(if wraps { (degrees + 180.0).rem_euclid(360.0) - 180.0 } else { degrees })
    }

    /// Yaw, pitch and roll, in degrees. They mean the same in every convention.
    pub fn ypr(self, convention: Convention) -> Result<DVec3, Invalid> {
        self.read::<DVec3>()?;
        Ok(DVec3::from_slice(&self.items(|angle| angle.degrees(convention))?))
    }

    /// An angular velocity, in radians a second.
    pub fn spin(self, convention: Convention) -> Result<DVec3, Invalid> {
        let radians = self.read::<DVec3>()?.map(|angle| convention.degrees(angle).to_radians());
        Ok(convention.to_native().angular_velocity(radians))
    }

    /// An inertia tensor, from three or nine numbers. Its axes are the convention's, and its unit is always kg·m².
    pub fn inertia(self, convention: Convention) -> Result<DMat3, Invalid> {
        let inertia = MassProperties::inertia_from(&self.read::<Vec<f64>>()?);
        let inertia = inertia.map_err(|error| Invalid { key: String::new(), ..error })?;
        let turned = |matrix: DMat3| {
            let [x, y, z] = [0, 1, 2].map(|axis| convention.to_native().direction(matrix.col(axis)));
            DMat3::from_cols(x, y, z).transpose()
        };
        Ok(turned(turned(inertia)))
    }

    /// A quaternion, made unit unless it already is to within rounding.
    pub fn rotation(self, convention: Convention) -> Result<DQuat, Invalid> {
        let cure = "write [x, y, z, w], such as [0, 0, 0, 1], or give `ypr = [yaw, pitch, roll]`";
        let xyzw = self.read().map(DVec4::from_array).map_err(|error| Invalid { cure: cure.to_owned(), ..error })?;
        let unit = if (xyzw.length_squared() - 1.0).abs() < 1e-14 { Some(xyzw) } else { xyzw.try_normalize() };
        let unit = unit.ok_or_else(|| Invalid::new("", "has no length, so it is no rotation", cure))?;
        Ok(convention.to_native().rotation(DQuat::from_vec4(unit)))
    }
}

fn on_the_level(pair: DVec2, convention: Convention) -> DVec3 {
    let [_, up, _] = convention.right_up_forward();
    if up.y == 0.0 { pair.extend(0.0) } else { DVec3::new(pair.x, 0.0, pair.y) }
}

impl Invalid {
    /// Rules judge native values, so a fault that quotes a number says what it is measured in.
    pub(in crate::content) fn converted_from(mut self, convention: Convention) -> Self {
        if convention != Convention::Native && self.problem.contains(|letter: char| letter.is_ascii_digit()) {
            self.cure += &format!(" (these figures are in metres and degrees, converted from `{convention}`)");
        }
        self
    }
}
