//! What a renderer draws for a blueprint.

use farfield_shm::wire::{BlobId, Bounds, Material, Model};
use glam::{DAffine3, DVec3, Vec3};

use super::levels::with_levels;
use super::mesh_data::MeshData;
use super::model::{store_plain_model, unreadable};
use super::{Extent, convex_hull, primitives, shape_extent};
use crate::content::{Blueprint, Invalid, Library, Shape, Spawn, Surface};

/// A model, and the scale to draw it at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// A model blob in the library.
    pub model: BlobId,
    /// Along the model's axes.
    pub scale: Vec3,
    /// Holds the scaled model, in the entity's axes.
    pub bounds: Bounds,
}

/// What is drawn for a valid blueprint, if anything is.
///
/// A shape's model is added to the library on first use. Boxes, spheres and cylinders share one
/// model a surface, one metre across, and their scale is their full extents: they draw instanced.
/// An imported model is drawn as a copy with coarser levels, which is likewise made on first use.
pub fn appearance(blueprint: &Blueprint, library: &Library) -> Result<Option<Appearance>, Invalid> {
    let (model, scale) = match (blueprint.model, &blueprint.shape) {
        (Some(model), _) => (library.made_from(&model.0, || with_levels(model, library))?, blueprint.scale.as_vec3()),
        (None, Some(shape)) if blueprint.visible => shape_model(shape, blueprint.surface, library)?,
        (None, _) => return Ok(None),
    };
    let Bounds { min, max } = Model::parse(&library.require(model, "model")?).map_err(unreadable)?.info.bounds;
    let (a, b) = (min * scale, max * scale);
    Ok(blueprint.visible.then_some(Appearance { model, scale, bounds: Bounds { min: a.min(b), max: a.max(b) } }))
}

/// The shape that is drawn in place of one, and its scale.
pub(super) fn unit_of(shape: &Shape) -> (&Shape, DVec3) {
    match *shape {
        Shape::Box(size) => (&Shape::Box(DVec3::ONE), size),
        Shape::Sphere(radius) => (&Shape::Sphere(0.5), DVec3::splat(2.0 * radius)),
        Shape::Cylinder { radius, height } => {
            (&Shape::Cylinder { radius: 0.5, height: 1.0 }, DVec3::new(2.0 * radius, height, 2.0 * radius))
        }
        _ => (shape, DVec3::ONE),
    }
}

pub(super) fn shape_material(shape: &Shape, Surface { roughness, metallic, emissive, checker }: Surface) -> Material {
    // A surface of triangles need not be closed, and is solid from both sides.
    let flags = if matches!(shape, Shape::Mesh { .. }) { Material::DOUBLE_SIDED } else { 0 };
    Material { roughness, metallic, emissive, checker, flags, ..Material::default() }
}

fn shape_model(shape: &Shape, surface: Surface, library: &Library) -> Result<(BlobId, Vec3), Invalid> {
    let (unit, scale) = unit_of(shape);
    let recipe = postcard::to_stdvec(&(unit, surface)).expect("shapes and surfaces are plain data");
    let model = library
        .made_from(&recipe, || Ok(store_plain_model(&unit_mesh(shape)?, shape_material(shape, surface), library)))?;
    Ok((model, scale.as_vec3()))
}

pub(super) fn unit_mesh(shape: &Shape) -> Result<MeshData, Invalid> {
    shape.validate()?;
    Ok(match shape {
        Shape::Box(_) => primitives::cube(),
        Shape::Sphere(_) => primitives::capsule(0.5, 1.0),
        Shape::Cylinder { .. } => primitives::cylinder(),
        Shape::Capsule { radius, height } => primitives::capsule(*radius, *height),
        Shape::Hull(points) => convex_hull(points).map(|(vertices, faces)| MeshData::faceted(&vertices, &faces))?,
        Shape::Mesh { vertices, triangles } => MeshData::faceted(vertices, triangles).leveled(),
    })
}

impl Spawn {
    /// Holds all that it draws or collides with, about its position.
    pub(in crate::content) fn extent(&self, library: &Library) -> Result<Extent, Invalid> {
        let blueprint = &self.blueprint;
        let mut extent = blueprint.shape.as_ref().map_or(Extent::EMPTY, |shape| shape_extent(shape, self.rotation));
        if blueprint.model.is_some() {
            let drawn = appearance(&Blueprint { visible: true, ..blueprint.clone() }, library)?;
            let drawn = drawn.map_or(Extent::EMPTY, |drawn| drawn.bounds.into());
            extent = extent.union(drawn.transformed(DAffine3::from_quat(self.rotation)));
        }
        Ok(extent)
    }
}
