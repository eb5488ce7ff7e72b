//! Flattening a glTF node hierarchy into a list of placed nodes.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use serde::Deserialize;

use super::document::{GltfDocument, item, malformed};
use super::extensions::Extensions;
use crate::content::Invalid;

/// A glTF node. It is read in f64, so that large translations that cancel out lose no precision.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct GltfNode {
    pub children: Vec<usize>,
    pub skin: Option<usize>,
    pub mesh: Option<usize>,
    /// The weights of its mesh's morph targets, in place of the mesh's own.
    pub weights: Option<Vec<f32>>,
    pub extensions: Option<Extensions>,
    matrix: Option<[f64; 16]>,
    translation: DVec3,
    rotation: Option<DVec4>,
    scale: Option<DVec3>,
}

/// The root nodes of one of the document's scenes.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct GltfScene {
    nodes: Vec<usize>,
}

impl GltfNode {
    pub fn transform(&self) -> DAffine3 {
        if let Some(matrix) = &self.matrix {
            return DAffine3::from_mat4(DMat4::from_cols_array(matrix));
        }
        let (scale, rotation, translation) = self.parts();
        DAffine3::from_scale_rotation_translation(scale, rotation, translation)
    }

    /// Returns the node's scale, rotation and translation.
    pub fn parts(&self) -> (DVec3, DQuat, DVec3) {
        let unit = |xyzw: Option<DVec4>| xyzw.and_then(DVec4::try_normalize).map_or(DQuat::IDENTITY, DQuat::from_vec4);
        if self.matrix.is_none() {
            return (self.scale.unwrap_or(DVec3::ONE), unit(self.rotation), self.translation);
        }
        let (scale, rotation, translation) = self.transform().to_scale_rotation_translation();
        (scale, unit(Some(rotation.into())), translation)
    }
}

/// Returns the default scene's nodes in depth-first order with their transforms, `above` being applied to its roots. No
/// node is visited twice, so the time is linear.
pub(super) fn placed_nodes(document: &GltfDocument, above: DAffine3) -> Result<Vec<(usize, DAffine3)>, Invalid> {
    let (mut placed, mut visited) = (Vec::new(), vec![false; document.nodes.len()]);
    let mut stack: Vec<_> = roots(document)?.into_iter().rev().map(|root| (root, above)).collect();
    while let Some((index, parent)) = stack.pop() {
        let node = item(&document.nodes, index, "nodes")?;
        let error = |problem| Err(malformed(problem).under(format_args!("nodes[{index}]")));
        if std::mem::replace(&mut visited[index], true) {
            return error("is in a cycle, or has two parents");
        }
        let transform = parent * node.transform();
        if !DMat4::from(transform).as_mat4().is_finite() {
            return error("has a transform that is too large");
        }
        placed.push((index, transform));
        stack.extend(node.children.iter().rev().map(|&child| (child, transform)));
    }
    Ok(placed)
}

/// Returns the root nodes of the default scene, or of the first. Without scenes, they are the nodes with no parent.
fn roots(document: &GltfDocument) -> Result<Vec<usize>, Invalid> {
    if !document.scenes.is_empty() {
        return Ok(item(&document.scenes, document.scene.unwrap_or(0), "scenes")?.nodes.clone());
    }
    let mut is_root = vec![true; document.nodes.len()];
    for &child in document.nodes.iter().flat_map(|node| &node.children) {
        item(&document.nodes, child, "nodes")?;
        is_root[child] = false;
    }
    Ok((0..is_root.len()).filter(|&index| is_root[index]).collect())
}
