//! The mass properties of shapes, and the form in which a solid holds them.

use glam::{DMat3, DVec3};
use parry3d_f64::mass_properties::MassProperties as PrincipalForm;
use parry3d_f64::shape::{Shape, TypedShape};

use super::Pose;
use crate::content::{Extent, MassProperties};

/// The fraction of its width, cubed, below which a surface's volume is only rounding.
const HOLLOW: f64 = 1e-14;

/// The mass properties of a shape of density 1, if it has a volume. Each part of a compound counts in full, even where
/// parts overlap.
pub(super) fn of_shape(shape: &dyn Shape) -> Option<MassProperties> {
    let enclosed = |vertices: &[DVec3], triangles: &[[u32; 3]]| {
        let (aabb, corner) = (shape.compute_local_aabb(), |index: u32| vertices[index as usize]);
        let (bounds, width) = (Extent { min: aabb.mins, max: aabb.maxs }, aabb.extents().length());
        let mass = MassProperties::enclosed_by(triangles.iter().map(|triangle| triangle.map(corner)), bounds.centre());
        let is_solid = mass.mass > HOLLOW * width * width * width && bounds.distance(mass.centre_of_mass) == 0.0;
        (is_solid && mass.is_sound()).then_some(mass)
    };
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => enclosed(mesh.vertices(), mesh.indices()),
        TypedShape::ConvexPolyhedron(hull) => {
            let (vertices, triangles) = hull.to_trimesh();
            enclosed(&vertices, &triangles)
        }
        TypedShape::Compound(compound) => {
            let parts = Vec::from_iter(compound.shapes().iter().filter_map(|(pose, part)| {
                let Pose { position, rotation } = Pose::from_parry(pose);
                Some(of_shape(&**part)?.placed(position, rotation))
            }));
            (!parts.is_empty()).then(|| MassProperties::combined(parts))
        }
        TypedShape::Cuboid(cuboid) => {
            let size = 2.0 * cuboid.half_extents;
            Some(MassProperties::of_box(size.element_product(), DVec3::ZERO, size))
        }
        TypedShape::HeightField(_) => None,
        _ => Some(tensor_form(&shape.mass_properties(1.0))),
    }
}

/// Parry's form, with principal axes.
pub(super) fn principal_form(properties: &MassProperties) -> PrincipalForm {
    let (moments, from_principal) = properties.principal();
    PrincipalForm::with_principal_inertia_frame(properties.centre_of_mass, properties.mass, moments, from_principal)
}

pub(super) fn tensor_form(form: &PrincipalForm) -> MassProperties {
    let inertia = DMat3::from_diagonal(form.principal_inertia());
    MassProperties { mass: form.mass(), centre_of_mass: DVec3::ZERO, inertia }
        .placed(form.local_com, form.principal_inertia_local_frame)
}
