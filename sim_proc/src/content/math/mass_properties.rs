//! Mass, centre of mass and inertia. Every tolerance is relative, so precision is the same at any scale.

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::content::Invalid;
use crate::content::error::{all_within, require, within};
use crate::limits::{INERTIA_RANGE, MASS_RANGE, MAX_SIZE};

/// The fraction of its greatest moment by which an authored inertia may break a rule, to allow for rounding.
const INERTIA_TOLERANCE: f64 = 1e-6;
/// Jacobi's method converges quadratically, and needs about five sweeps.
const MAX_SWEEPS: usize = 16;

/// The mass, centre of mass and inertia tensor of a rigid body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MassProperties {
    /// The mass, in kilograms.
    pub mass: f64,
    /// The centre of mass, in metres.
    #[doc(alias = "center_of_mass")]
    pub centre_of_mass: DVec3,
    /// The inertia tensor about the centre of mass, in kg·m².
    pub inertia: DMat3,
}

impl MassProperties {
    /// Returns the properties of a uniform box with these full extents.
    pub(crate) fn of_box(mass: f64, centre_of_mass: DVec3, size: DVec3) -> Self {
        let second_moment = DMat3::from_diagonal(size * size * (mass / 12.0));
        Self { mass, centre_of_mass, inertia: inertia_of(second_moment) }
    }

    /// Returns the properties of the volume inside a closed mesh, at a density of 1. The triangles may all wind either
    /// way, and `middle` is any point near them. If they enclose nothing, the result fails [`Self::is_sound`].
    pub(crate) fn enclosed_by(triangles: impl Iterator<Item = [DVec3; 3]>, middle: DVec3) -> Self {
        let (mut volume, mut moment, mut second_moment) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for [a, b, c] in triangles {
            let (a, b, c) = (a - middle, b - middle, c - middle);
            let (tetrahedron, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += tetrahedron;
            moment += sum * (tetrahedron / 4.0);
            second_moment +=
                (outer_square(a) + outer_square(b) + outer_square(c) + outer_square(sum)) * (tetrahedron / 20.0);
        }
        let centre = moment / volume;
        let second_moment = (second_moment - outer_square(centre) * volume) * volume.signum();
        Self { mass: volume.abs(), centre_of_mass: middle + centre, inertia: inertia_of(second_moment) }
    }

    /// Combines several bodies into one. They must be in the same axes, and there must be at least one.
    pub(crate) fn combined(bodies: impl IntoIterator<Item = Self, IntoIter: Clone>) -> Self {
        let bodies = bodies.into_iter();
        // Sums are relative to the first body, so that distance from the origin costs no precision.
        let origin = bodies.clone().next().map_or(DVec3::ZERO, |first| first.centre_of_mass);
        let (mass, moment) = bodies.clone().fold((0.0, DVec3::ZERO), |(mass, moment), body| {
            (mass + body.mass, moment + (body.centre_of_mass - origin) * body.mass)
        });
        let centre = moment / mass;
        let about_centre =
            |body: Self| body.inertia + inertia_of(outer_square(body.centre_of_mass - origin - centre) * body.mass);
        Self { mass, centre_of_mass: origin + centre, inertia: bodies.map(about_centre).sum() }
    }

    /// Returns the properties after a rotation about the origin and then a translation.
    pub(crate) fn placed(&self, position: DVec3, rotation: DQuat) -> Self {
        let rotation_matrix = DMat3::from_quat(rotation);
        let inertia = symmetric(rotation_matrix * self.inertia * rotation_matrix.transpose());
        Self { mass: self.mass, centre_of_mass: position + rotation * self.centre_of_mass, inertia }
    }

    /// Returns the properties after scaling by positive factors along the axes, at the same density.
    pub(crate) fn stretched(&self, stretch: DVec3) -> Self {
        let (mass, centre_of_mass) = (self.mass * stretch.element_product(), self.centre_of_mass * stretch);
        Self { mass, centre_of_mass, inertia: stretched_inertia(self.inertia, stretch) }
    }

    /// Overrides whichever properties are given. Unless an inertia is given, it scales with the mass.
    pub(crate) fn with(&self, mass: Option<f64>, centre_of_mass: Option<DVec3>, inertia: Option<DMat3>) -> Self {
        let mass = mass.unwrap_or(self.mass);
        Self {
            mass,
            centre_of_mass: centre_of_mass.unwrap_or(self.centre_of_mass),
            inertia: inertia.map_or_else(|| self.inertia * (mass / self.mass), symmetric),
        }
    }

    /// Returns the principal moments, and the rotation from the principal axes. A moment that rounds to zero, as a
    /// needle's may, is raised to the least that is significant beside the others.
    pub(crate) fn principal(&self) -> (DVec3, DQuat) {
        let (moments, axes) = diagonalised(self.inertia);
        let least = moments.max_element() * f64::EPSILON;
        (moments.map(|moment| if moment > 0.0 { moment } else { least }), DQuat::from_mat3(&axes).normalize())
    }

    /// Returns the change in angular velocity that an angular impulse causes.
    pub(crate) fn spin_from(&self, angular_impulse: DVec3) -> DVec3 {
        let (moments, from_principal) = self.principal();
        from_principal * (from_principal.inverse() * angular_impulse / moments)
    }

    /// Returns whether the properties are physically possible, to within rounding.
    pub(crate) fn is_sound(&self) -> bool {
        let (moments, _) = diagonalised(self.inertia);
        let is_finite = self.mass.is_finite() && self.centre_of_mass.is_finite() && self.inertia.is_finite();
        is_finite
            && self.mass > 0.0
            && moments.max_element() > 0.0
            && triangle_excess(moments) <= 2.0 * INERTIA_TOLERANCE
    }

    /// Checks whichever of the three are given.
    pub(crate) fn validate(mass: Option<f64>, centre: Option<DVec3>, inertia: Option<DMat3>) -> Result<(), Invalid> {
        mass.map_or(Ok(()), |mass| within("mass", mass, MASS_RANGE))?;
        centre.map_or(Ok(()), |centre| all_within::<f64>("centre_of_mass", centre, -MAX_SIZE..=MAX_SIZE))?;
        inertia.map_or(Ok(()), validate_inertia)
    }

    /// Builds an inertia tensor from its three diagonal moments, or from all nine of its numbers.
    pub(crate) fn inertia_from(numbers: &[f64]) -> Result<DMat3, Invalid> {
        match numbers.len() {
            3 => Ok(DMat3::from_diagonal(DVec3::from_slice(numbers))),
            9 => Ok(DMat3::from_cols_slice(numbers)),
            count => {
                let help = "give the 3 moments about its own axes, or the 9 numbers of the tensor, row after row";
                Err(Invalid::new("inertia", format!("has {count} numbers"), help))
            }
        }
    }
}

fn validate_inertia(inertia: DMat3) -> Result<(), Invalid> {
    let (diagonal, most) = (inertia.diagonal(), *INERTIA_RANGE.end());
    all_within::<f64>("inertia", diagonal, INERTIA_RANGE)?;
    inertia.to_cols_array().into_iter().try_for_each(|number| within("inertia", number, -most..=most))?;
    let is_symmetric = inertia.abs_diff_eq(inertia.transpose(), INERTIA_TOLERANCE * diagonal.max_element());
    require(is_symmetric, "inertia", "is not symmetric", "make its xy equal its yx, and likewise xz and yz")?;
    let (moments, _) = diagonalised(symmetric(inertia));
    let mut sorted = moments.to_array();
    sorted.sort_by(f64::total_cmp);
    let error = |reason: &str, help| {
        let [least, middle, most] = sorted;
        let problem = format!("has the principal moments {least:.4e}, {middle:.4e} and {most:.4e}, {reason}");
        Err(Invalid::new("inertia", problem, help))
    };
    if sorted[0] <= 0.0 {
        return error("which are not all positive", "make the products of inertia smaller, or the diagonal larger");
    }
    if triangle_excess(moments) > INERTIA_TOLERANCE {
        return error("which no body could have", "make the greatest at most the sum of the other two");
    }
    Ok(())
}

/// Returns how far the greatest moment exceeds the sum of the other two, as a fraction of itself.
fn triangle_excess(moments: DVec3) -> f64 {
    2.0 - moments.element_sum() / moments.max_element()
}

/// Returns the inertia of a body after it is scaled along its axes at the same density.
pub(in crate::content) fn stretched_inertia(inertia: DMat3, stretch: DVec3) -> DMat3 {
    let second_moment = DMat3::from_diagonal(DVec3::splat(inertia.diagonal().element_sum() / 2.0)) - inertia;
    let scale = DMat3::from_diagonal(stretch);
    symmetric(inertia_of(scale * second_moment * scale * stretch.element_product()))
}

/// Returns the inertia of a body from its second moment of mass, the integral of r rᵀ.
fn inertia_of(second_moment: DMat3) -> DMat3 {
    let (mut inertia, DVec3 { x, y, z }) = (DMat3::ZERO - second_moment, second_moment.diagonal());
    (inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z) = (y + z, z + x, x + y);
    inertia
}

/// Returns the outer product of a vector with itself.
fn outer_square(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

fn symmetric(matrix: DMat3) -> DMat3 {
    (matrix + matrix.transpose()) * 0.5
}

/// Returns the eigenvalues of a symmetric matrix, and a rotation whose columns are its eigenvectors, by Jacobi's
/// method.
fn diagonalised(mut matrix: DMat3) -> (DVec3, DMat3) {
    let mut axes = DMat3::IDENTITY;
    for _ in 0..MAX_SWEEPS {
        let mut is_diagonal = true;
        for (p, q) in [(0, 1), (0, 2), (1, 2)] {
            let (first, second, product) = (matrix.col(p)[p], matrix.col(q)[q], matrix.col(q)[p]);
            if product.abs() <= f64::EPSILON * (first * second).abs().sqrt() {
                continue;
            }
            let cotangent = (second - first) / (2.0 * product);
            let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
            let cosine = (tangent * tangent + 1.0).sqrt().recip();
            let mut rotation_matrix = DMat3::IDENTITY;
            (rotation_matrix.col_mut(p)[p], rotation_matrix.col_mut(p)[q]) = (cosine, -tangent * cosine);
            (rotation_matrix.col_mut(q)[p], rotation_matrix.col_mut(q)[q]) = (tangent * cosine, cosine);
            (matrix, axes, is_diagonal) =
                (rotation_matrix.transpose() * matrix * rotation_matrix, axes * rotation_matrix, false);
            (matrix.col_mut(p)[q], matrix.col_mut(q)[p]) = (0.0, 0.0);
        }
        if is_diagonal {
            break;
        }
    }
    (matrix.diagonal(), axes)
}
