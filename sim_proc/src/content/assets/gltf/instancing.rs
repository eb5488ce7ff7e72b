//! The copies of a node's mesh that `EXT_mesh_gpu_instancing` places.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec4, Vec3, Vec4};
use serde::Deserialize;

use super::accessor::Accessor;
use super::document::malformed;
use super::extensions::extension;
use super::nodes::GltfNode;
use super::resources::GltfResources;
use crate::content::Invalid;
use crate::content::error::at_most;
use crate::limits::MAX_MODEL_PARTS;

const NAME: &str = "EXT_mesh_gpu_instancing";

#[derive(Deserialize)]
struct Instancing {
    attributes: BTreeMap<String, usize>,
}

/// Returns the transform of each copy within the node, or `None` if the node has its mesh once.
pub(super) fn copies_of(node: &GltfNode, resources: &GltfResources<'_>) -> Result<Option<Vec<DAffine3>>, Invalid> {
    let instancing = extension::<Instancing>(node.extensions.as_ref(), NAME)?;
    instancing.map_or(Ok(None), |instancing| instancing.read(resources).map_err(|error| error.under(NAME)))
}

impl Instancing {
    fn read(&self, resources: &GltfResources<'_>) -> Result<Option<Vec<DAffine3>>, Invalid> {
        let open = |key: &str, width| {
            let opened = self.attributes.get(key).map(|&index| Accessor::open(resources, index, &[width]));
            opened.transpose().map_err(|error| error.under(key))
        };
        let (translations, rotations, scales) = (open("TRANSLATION", 3)?, open("ROTATION", 4)?, open("SCALE", 3)?);
        let mut counts = [&translations, &rotations, &scales].into_iter().flatten().map(|accessor| accessor.count);
        let Some(count) = counts.next() else { return Ok(None) };
        if counts.any(|other| other != count) {
            return Err(malformed("has attributes of different lengths"));
        }
        at_most("", count, MAX_MODEL_PARTS, "instances")?;
        let copy = |at| {
            let vector =
                |from: &Option<Accessor<'_>>, default| from.as_ref().map_or(default, |it| Vec3::from(it.get(at)));
            let rotation = rotations.as_ref().map_or(Vec4::W, |it| Vec4::from(it.get(at))).as_dvec4();
            let transform = DAffine3::from_scale_rotation_translation(
                vector(&scales, Vec3::ONE).as_dvec3(),
                DQuat::from_vec4(rotation.normalize_or(DVec4::W)),
                vector(&translations, Vec3::ZERO).as_dvec3(),
            );
            transform
                .is_finite()
                .then_some(transform)
                .ok_or_else(|| malformed(format!("is NaN or infinite at instance {at}")))
        };
        (0..count).map(copy).collect::<Result<_, _>>().map(Some)
    }
}
