//! An entity's collision shape, with its mass properties.

use glam::DVec3;
use parry3d_f64::mass_properties::MassProperties as PrincipalForm;
use parry3d_f64::query::{contact, distance};
use parry3d_f64::shape::{HeightFieldFlags, SharedShape, TypedShape};
use parry3d_f64::utils::Array2;

use super::parry_shapes::{bounding_box, half_extents, hull, mesh, shape_of};
use super::{Motion, Pose, compound_shapes, mass_properties};
use crate::content::{
    Blueprint, Body, Collider, Extent, Library, MassProperties, Shape, TileCollider, TileMesh, model_triangles,
};
use crate::limits::MASS_RANGE;
use crate::physics::SignedParts;

/// Kilograms in a cubic metre of a body that is given no mass.
const DENSITY: f64 = 1000.0;

/// A collision shape with its mass. Clones share the geometry.
#[derive(Clone, Debug)]
pub(crate) struct CollisionShape {
    pub(super) shape: SharedShape,
    pub(super) mass: PrincipalForm,
    /// In its own axes.
    pub bounds: Extent,
}

impl CollisionShape {
    /// The collision shape of a blueprint, if it has one, and its mass properties in either case.
    pub fn of(blueprint: &Blueprint, library: &Library) -> Result<(Option<Self>, MassProperties), String> {
        let shape = match (blueprint.body, &blueprint.shape, blueprint.model) {
            (Body::None, ..) | (_, None, None) => None,
            (_, Some(shape), _) => Some(shape_of(shape)?),
            _ if blueprint.collides_as_parts() => Some(compound_shapes::of_parts(&blueprint.parts, blueprint.scale)?),
            (_, None, Some(model)) => {
                let (vertices, triangles) = model_triangles(model, library).map_err(|error| error.to_string())?;
                model_shape(blueprint, vertices, triangles)?
            }
        };
        let natural = shape.as_ref().map_or(MassProperties::of_box(1.0, DVec3::ZERO, DVec3::ONE), natural_mass);
        let mass = match blueprint.body {
            Body::Dynamic => natural.with(blueprint.mass, blueprint.centre_of_mass, blueprint.inertia),
            _ => natural.with(blueprint.mass, None, None),
        };
        let (kilograms, most) = (mass.mass, MASS_RANGE.end());
        if blueprint.body == Body::Dynamic && kilograms > *most {
            return Err(format!("at its size it weighs {kilograms:.1e} kg; give it a `mass` of at most {most:e}"));
        }
        Ok((shape.map(|shape| Self::with_mass(shape, &mass)), mass))
    }

    /// A shape on its own, to cast.
    pub fn of_shape(shape: &Shape) -> Result<Self, String> {
        Ok(Self::new(shape_of(shape)?, None))
    }

    /// A solid box.
    pub fn of_box(bounds: Extent) -> Self {
        Self::new(bounding_box(&[bounds.min, bounds.max]), None)
    }

    pub fn ball(radius: f64) -> Self {
        Self::new(SharedShape::ball(radius), None)
    }

    fn new(shape: SharedShape, kilograms: Option<f64>) -> Self {
        let mass = natural_mass(&shape).with(kilograms, None, None);
        Self::with_mass(shape, &mass)
    }

    fn with_mass(shape: SharedShape, mass: &MassProperties) -> Self {
        Self { bounds: bounds_of(&shape), shape, mass: mass_properties::principal_form(mass) }
    }

    /// A tile of terrain, and where it stands.
    pub fn of_terrain(tile: &TileCollider) -> (Self, Pose) {
        let heights = Array2::from_fn(tile.rows, tile.columns, |row, column| tile.heights[row * tile.columns + column]);
        let size = DVec3::new((tile.columns - 1) as f64 * tile.spacing.x, 1.0, (tile.rows - 1) as f64 * tile.spacing.y);
        let shape = SharedShape::heightfield_with_flags(heights, size, HeightFieldFlags::FIX_INTERNAL_EDGES);
        (Self::new(shape, None), Pose::at(tile.origin + size.with_y(0.0) / 2.0))
    }

    /// A tile of a planet, and where it stands.
    pub fn of_tile(tile: TileMesh) -> Option<(Self, Pose)> {
        let shape = mesh(tile.vertices, tile.triangles).ok()?;
        Some((Self { bounds: bounds_of(&shape), shape, mass: PrincipalForm::default() }, Pose::at(tile.origin)))
    }

    /// The same solid, scaled along its own axes by positive factors, and as dense as it was. Round
    /// shapes stay round, and take their radius from X, unless they are parts of a compound.
    pub fn scaled(&self, scale: DVec3) -> Self {
        if scale == DVec3::ONE {
            return self.clone();
        }
        let shape = match self.shape.as_typed_shape() {
            TypedShape::Ball(ball) => SharedShape::ball(ball.radius * scale.x),
            TypedShape::Cylinder(cylinder) => {
                SharedShape::cylinder(cylinder.half_height * scale.y, cylinder.radius * scale.x)
            }
            TypedShape::Capsule(capsule) => {
                let radius = capsule.radius * scale.x;
                SharedShape::capsule_y((self.bounds.max.y * scale.y - radius).positive_part(), radius)
            }
            TypedShape::Compound(parts) => compound_shapes::scaled(parts, scale),
            // Only round shapes use the count of subdivisions.
            _ => self.shape.scale_dyn(scale, 0).map_or_else(|| self.shape.clone(), |shape| SharedShape(shape.into())),
        };
        Self::new(shape, Some(self.kilograms() * scale.element_product()))
    }

    /// In its own axes.
    pub fn mass_properties(&self) -> MassProperties {
        mass_properties::tensor_form(&self.mass)
    }

    pub fn set_mass_properties(&mut self, properties: &MassProperties) {
        self.mass = mass_properties::principal_form(properties);
    }

    pub fn kilograms(&self) -> f64 {
        self.mass.mass()
    }

    /// Metres from its middle to its nearest side. A mesh has none.
    pub fn thickness(&self) -> f64 {
        self.shape.ccd_thickness()
    }

    /// Whether it is one convex shape, and so has no gap that anything could pass through.
    pub fn is_convex(&self) -> bool {
        self.shape.is_convex() || self.shape.as_compound().is_some_and(|compound| compound.shapes().len() == 1)
    }

    /// The distance to another shape, which is negative if they overlap, and the direction toward it. Returns `None`
    /// if they are more than `within` metres apart.
    pub fn separation(&self, pose: Pose, other: &Self, other_pose: Pose, within: f64) -> Option<(f64, DVec3)> {
        let apart = Pose { position: other_pose.position - pose.position, ..other_pose };
        let own = Pose { position: DVec3::ZERO, ..pose };
        let found = contact(&own.parry(), &*self.shape, &apart.parry(), &*other.shape, within).ok()??;
        Some((found.dist, found.normal1))
    }

    /// The distance to another shape, which is 0 if they overlap. Unlike [`separation`](Self::separation), it is quick
    /// for a mesh at any distance.
    pub fn distance(&self, pose: Pose, other: &Self, other_pose: Pose) -> f64 {
        let apart = Pose { position: other_pose.position - pose.position, ..other_pose };
        let own = Pose { position: DVec3::ZERO, ..pose };
        distance(&own.parry(), &*self.shape, &apart.parry(), &*other.shape).map_or(0.0, |found| found.distance)
    }

    /// The most metres that its surface moves when it turns by a radian about its centre of mass.
    pub fn turning_radius(&self) -> f64 {
        let centre = self.mass.local_com;
        if self.shape.as_ball().is_some() { centre.length() } else { self.bounds.shifted(-centre).farthest() }
    }

    pub fn centre_of_mass(&self, pose: Pose) -> DVec3 {
        pose.to_space(self.mass.local_com)
    }

    /// Changes `motion` by an impulse through the centre of mass and an angular impulse.
    pub fn apply_impulse(&self, motion: &mut Motion, impulse: DVec3, angular: DVec3) {
        let from_principal = motion.pose.rotation * self.mass.principal_inertia_local_frame;
        motion.velocity += impulse * self.mass.inv_mass;
        motion.spin += from_principal * (from_principal.inverse() * angular * self.mass.inv_principal_inertia);
    }
}

fn bounds_of(shape: &SharedShape) -> Extent {
    let aabb = shape.compute_local_aabb();
    Extent { min: aabb.mins, max: aabb.maxs }
}

/// The default mass properties of a shape. A flat mesh encloses nothing, so it is weighed as its bounding box.
fn natural_mass(shape: &SharedShape) -> MassProperties {
    let of_volume = mass_properties::of_shape(&**shape).unwrap_or_else(|| {
        let bounds = bounds_of(shape);
        let size = 2.0 * half_extents(bounds);
        MassProperties::of_box(size.element_product(), bounds.centre(), size)
    });
    of_volume.with(Some(of_volume.mass * DENSITY), None, None)
}

/// A model of only points and lines has no solid.
fn model_shape(
    blueprint: &Blueprint,
    mut vertices: Vec<DVec3>,
    mut triangles: Vec<[u32; 3]>,
) -> Result<Option<SharedShape>, String> {
    if triangles.is_empty() {
        return Ok(None);
    }
    vertices.iter_mut().for_each(|vertex| *vertex *= blueprint.scale);
    if blueprint.scale.element_product() < 0.0 {
        triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    Ok(Some(match (blueprint.collider, blueprint.body) {
        (Collider::Box, _) => bounding_box(&vertices),
        (Collider::Hull, _) | (Collider::Auto, Body::Dynamic | Body::Character) => hull(&vertices),
        (Collider::Mesh | Collider::Auto, _) => mesh(vertices, triangles)?,
    }))
}
