//! Choosing the model and scale that a renderer draws for a blueprint.

use farfield_shm::wire::{AlphaMode, BlobId, Bounds, Material, Model};
use glam::{DAffine3, DVec3, Vec3};

use super::lod::with_lods;
use super::mesh_data::MeshData;
use super::model_blob::{invalid_model, store_plain_model};
use super::primitives::{capsule, cube, cylinder};
use crate::content::assets::blob_library::Library;
use crate::content::math::convex_hull;
use crate::content::spec::shape_extent;
use crate::content::{Blueprint, Extent, Invalid, Shape, Spawn, Surface};

/// A model, and the scale to draw it at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// A model blob in the library.
    pub model: BlobId,
    /// The scale along the model's axes.
    pub scale: Vec3,
    /// The bounds of the scaled model, in the entity's local axes.
    pub bounds: Bounds,
}

/// Returns what is drawn for a valid blueprint, if anything is.
///
/// A shape's model is added to the library on first use. Boxes, spheres and cylinders share one unit model for each
/// material and are scaled to their full extents, so they can be drawn instanced. An imported model is drawn as a copy
/// with LODs, which is also built on first use.
pub fn appearance(blueprint: &Blueprint, library: &Library) -> Result<Option<Appearance>, Invalid> {
    let (model, scale) = match (blueprint.model, &blueprint.shape) {
        (Some(model), _) => (library.get_or_build(&model.0, || with_lods(model, library))?, blueprint.scale.as_vec3()),
        (None, Some(Shape::Box(size))) if let Some(water) = &blueprint.water => {
            let material = water_material(water.color);
            let key = [b"water".as_slice(), bytemuck::bytes_of(&material)].concat();
            (library.get_or_build(&key, || Ok(store_plain_model(&cube(), material, library)))?, size.as_vec3())
        }
        (None, Some(shape)) if blueprint.visible => shape_model(shape, blueprint.surface, library)?,
        (None, _) => return Ok(None),
    };
    let Bounds { min, max } = Model::parse(&library.require(model, "model")?).map_err(invalid_model)?.info.bounds;
    let (a, b) = (min * scale, max * scale);
    Ok(blueprint.visible.then_some(Appearance { model, scale, bounds: Bounds { min: a.min(b), max: a.max(b) } }))
}

/// Returns the shared unit shape that is drawn for `shape`, and the scale to draw it at.
pub(super) fn unit_shape(shape: &Shape) -> (&Shape, DVec3) {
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
    // A triangle mesh need not be closed, and collides from both sides.
    let flags = if matches!(shape, Shape::Mesh { .. }) { Material::DOUBLE_SIDED } else { 0 };
    Material { roughness, metallic, emissive, checker, flags, ..Material::default() }
}

/// Returns the material of a surface of water, for renderers that don't draw a packet's water by themselves.
pub(in crate::content) fn water_material(color: Vec3) -> Material {
    let base_color = (color * 3.0).min(Vec3::ONE).extend(0.8).to_array();
    Material { base_color, roughness: 0.2, alpha_mode: AlphaMode::BLEND, flags: Material::WATER, ..Material::default() }
}

fn shape_model(shape: &Shape, surface: Surface, library: &Library) -> Result<(BlobId, Vec3), Invalid> {
    let (unit, scale) = unit_shape(shape);
    let cache_key = postcard::to_stdvec(&(unit, surface)).expect("shapes and surfaces are plain data");
    let model = library.get_or_build(&cache_key, || {
        Ok(store_plain_model(&unit_mesh(shape)?, shape_material(shape, surface), library))
    })?;
    Ok((model, scale.as_vec3()))
}

pub(super) fn unit_mesh(shape: &Shape) -> Result<MeshData, Invalid> {
    shape.validate()?;
    Ok(match shape {
        Shape::Box(_) => cube(),
        Shape::Sphere(_) => capsule(0.5, 1.0),
        Shape::Cylinder { .. } => cylinder(),
        Shape::Capsule { radius, height } => capsule(*radius, *height),
        Shape::Hull(points) => convex_hull(points).map(|(vertices, faces)| MeshData::faceted(&vertices, &faces))?,
        Shape::Mesh { vertices, triangles } => MeshData::faceted(vertices, triangles).with_generated_lods(),
    })
}

impl Spawn {
    /// Returns the bounds of all that the entity draws or collides with, relative to its position.
    pub(in crate::content) fn extent(&self, library: &Library) -> Result<Extent, Invalid> {
        let blueprint = &self.blueprint;
        let mut extent = blueprint.shape.as_ref().map_or(Extent::EMPTY, |shape| shape_extent(shape, self.rotation));
        if blueprint.model.is_some() {
            let drawn = appearance(&Blueprint { visible: true, ..blueprint.clone() }, library)?;
            let drawn = drawn.map_or(Extent::EMPTY, |drawn| drawn.bounds.into());
            extent = extent.union(drawn.transformed(DAffine3::from_quat(self.rotation)));
        }
        let wheels = blueprint.wheels().iter().map(|it| Extent::around(self.rotation * it.position, it.radius));
        Ok(wheels.fold(extent, Extent::union))
    }
}
