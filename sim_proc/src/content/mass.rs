//! Mass, centre of mass and inertia. No tolerance here is absolute, so a grain is as exact as a mountain.

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::Invalid;
use super::invalid::{all_within, require, within};
use crate::limits::{INERTIA_RANGE, MASS_RANGE, MAX_SIZE};

/// The share of its greatest moment by which a given inertia may break a rule, since its numbers are rounded.
const ROUNDING: f64 = 1e-6;
/// Jacobi's method converges quadratically, and needs about five.
const MAX_SWEEPS: usize = 16;

/// How a rigid body resists being moved and turned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MassProperties {
    /// In kilograms.
    pub mass: f64,
    /// In metres.
    pub centre_of_mass: DVec3,
    /// The inertia tensor about the centre of mass, in kg·m².
    pub inertia: DMat3,
}

impl MassProperties {
    /// Those of a uniform box with these full extents.
    pub(crate) fn of_box(mass: f64, centre_of_mass: DVec3, size: DVec3) -> Self {
        let spread = DMat3::from_diagonal(size * size * (mass / 12.0));
        Self { mass, centre_of_mass, inertia: inertia_of(spread) }
    }

    /// Those of what a surface encloses at a density of 1, whichever way its triangles all wind. `middle` is any
    /// point near it. If it encloses nothing they aren't [sound](Self::is_sound).
    pub(crate) fn enclosed_by(triangles: impl Iterator<Item = [DVec3; 3]>, middle: DVec3) -> Self {
        let (mut volume, mut moment, mut spread) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for [a, b, c] in triangles {
            let (a, b, c) = (a - middle, b - middle, c - middle);
            let (tetrahedron, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += tetrahedron;
            moment += sum * (tetrahedron / 4.0);
            spread += (square(a) + square(b) + square(c) + square(sum)) * (tetrahedron / 20.0);
        }
        let centre = moment / volume;
        let spread = (spread - square(centre) * volume) * volume.signum();
        Self { mass: volume.abs(), centre_of_mass: middle + centre, inertia: inertia_of(spread) }
    }

    /// Those of several bodies as one. They must be in the same axes, and there must be at least one.
    pub(crate) fn combined(bodies: impl IntoIterator<Item = Self, IntoIter: Clone>) -> Self {
        let bodies = bodies.into_iter();
        // Sums are taken from the first, so that distance from the origin costs no precision.
        let origin = bodies.clone().next().map_or(DVec3::ZERO, |first| first.centre_of_mass);
        let (mass, moment) = bodies.clone().fold((0.0, DVec3::ZERO), |(mass, moment), body| {
            (mass + body.mass, moment + (body.centre_of_mass - origin) * body.mass)
        });
        let centre = moment / mass;
        let about_centre =
            |body: Self| body.inertia + inertia_of(square(body.centre_of_mass - origin - centre) * body.mass);
        Self { mass, centre_of_mass: origin + centre, inertia: bodies.map(about_centre).sum() }
    }

    /// The same body, turned about the origin and then moved.
    pub(crate) fn placed(&self, position: DVec3, rotation: DQuat) -> Self {
        let turn = DMat3::from_quat(rotation);
        let inertia = symmetric(turn * self.inertia * turn.transpose());
        Self { mass: self.mass, centre_of_mass: position + rotation * self.centre_of_mass, inertia }
    }

    /// The same body, scaled along its axes by positive factors, and as dense as it was.
    pub(crate) fn stretched(&self, stretch: DVec3) -> Self {
        let (mass, centre_of_mass) = (self.mass * stretch.element_product(), self.centre_of_mass * stretch);
        Self { mass, centre_of_mass, inertia: stretched_inertia(self.inertia, stretch) }
    }

    /// The same, but for what is given. Without an inertia, that keeps in proportion to the mass.
    pub(crate) fn with(&self, mass: Option<f64>, centre_of_mass: Option<DVec3>, inertia: Option<DMat3>) -> Self {
        let mass = mass.unwrap_or(self.mass);
        Self {
            mass,
            centre_of_mass: centre_of_mass.unwrap_or(self.centre_of_mass),
            inertia: inertia.map_or_else(|| self.inertia * (mass / self.mass), symmetric),
        }
    }

    /// The principal moments, and the rotation from the principal axes. A moment that rounding has lost, as a
    /// needle's may be, is raised to the least that shows beside the others.
    pub(crate) fn principal(&self) -> (DVec3, DQuat) {
        let (moments, axes) = diagonalised(self.inertia);
        let least = moments.max_element() * f64::EPSILON;
        (moments.map(|moment| if moment > 0.0 { moment } else { least }), DQuat::from_mat3(&axes).normalize())
    }

    /// The angular velocity that an angular impulse gives it.
    pub(crate) fn spin_from(&self, angular_impulse: DVec3) -> DVec3 {
        let (moments, from_principal) = self.principal();
        from_principal * (from_principal.inverse() * angular_impulse / moments)
    }

    /// Whether a body could have them, to within rounding.
    pub(crate) fn is_sound(&self) -> bool {
        let (moments, _) = diagonalised(self.inertia);
        let is_finite = self.mass.is_finite() && self.centre_of_mass.is_finite() && self.inertia.is_finite();
        is_finite && self.mass > 0.0 && moments.max_element() > 0.0 && excess(moments) <= 2.0 * ROUNDING
    }

    /// Checks whichever of the three are given.
    pub(crate) fn validate(mass: Option<f64>, centre: Option<DVec3>, inertia: Option<DMat3>) -> Result<(), Invalid> {
        mass.map_or(Ok(()), |mass| within("mass", mass, MASS_RANGE))?;
        centre.map_or(Ok(()), |centre| all_within::<f64>("centre_of_mass", centre, -MAX_SIZE..=MAX_SIZE))?;
        inertia.map_or(Ok(()), validate_inertia)
    }

    /// An inertia from its three moments about the axes, or from all nine of its numbers.
    pub(crate) fn inertia_from(numbers: &[f64]) -> Result<DMat3, Invalid> {
        match numbers.len() {
            3 => Ok(DMat3::from_diagonal(DVec3::from_slice(numbers))),
            9 => Ok(DMat3::from_cols_slice(numbers)),
            count => {
                let cure = "give the 3 moments about its own axes, or the 9 numbers of the tensor, row after row";
                Err(Invalid::new("inertia", format!("has {count} numbers"), cure))
            }
        }
    }
}

fn validate_inertia(inertia: DMat3) -> Result<(), Invalid> {
    let (diagonal, most) = (inertia.diagonal(), *INERTIA_RANGE.end());
    all_within::<f64>("inertia", diagonal, INERTIA_RANGE)?;
    inertia.to_cols_array().into_iter().try_for_each(|number| within("inertia", number, -most..=most))?;
    let is_symmetric = inertia.abs_diff_eq(inertia.transpose(), ROUNDING * diagonal.max_element());
    require(is_symmetric, "inertia", "is not symmetric", "make its xy equal its yx, and likewise xz and yz")?;
    let (moments, _) = diagonalised(symmetric(inertia));
    let mut sorted = moments.to_array();
    sorted.sort_by(f64::total_cmp);
    let refuse = |fault: &str, cure| {
        let [least, middle, most] = sorted;
        let problem = format!("has the principal moments {least:.4e}, {middle:.4e} and {most:.4e}, {fault}");
        Err(Invalid::new("inertia", problem, cure))
    };
    if sorted[0] <= 0.0 {
        return refuse("which are not all positive", "make the products of inertia smaller, or the diagonal larger");
    }
    if excess(moments) > ROUNDING {
        return refuse("which no body could have", "make the greatest at most the sum of the other two");
    }
    Ok(())
}

/// The share of the greatest moment by which it exceeds the sum of the other two.
fn excess(moments: DVec3) -> f64 {
    2.0 - moments.element_sum() / moments.max_element()
}

/// An inertia, once its body is scaled along its axes at the same density.
pub(super) fn stretched_inertia(inertia: DMat3, stretch: DVec3) -> DMat3 {
    let spread = DMat3::from_diagonal(DVec3::splat(inertia.diagonal().element_sum() / 2.0)) - inertia;
    let scale = DMat3::from_diagonal(stretch);
    symmetric(inertia_of(scale * spread * scale * stretch.element_product()))
}

/// The inertia of a body whose second moment of mass, the integral of r rᵀ, is `spread`.
fn inertia_of(spread: DMat3) -> DMat3 {
    let (mut inertia, DVec3 { x, y, z }) = (DMat3::ZERO - spread, spread.diagonal());
    (inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z) = (y + z, z + x, x + y);
    inertia
}

/// The outer product of a vector with itself.
fn square(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

fn symmetric(matrix: DMat3) -> DMat3 {
    (matrix + matrix.transpose()) * 0.5
}

/// The eigenvalues of a symmetric matrix, and a rotation whose columns are its eigenvectors, by Jacobi's method.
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
            let mut turn = DMat3::IDENTITY;
            (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cosine, -tangent * cosine);
            (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (tangent * cosine, cosine);
            (matrix, axes, is_diagonal) = (turn.transpose() * matrix * turn, axes * turn, false);
            (matrix.col_mut(p)[q], matrix.col_mut(q)[p]) = (0.0, 0.0);
        }
        if is_diagonal {
            break;
        }
    }
    (matrix.diagonal(), axes)
}
