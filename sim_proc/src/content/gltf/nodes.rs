//! Flattening the tree of nodes.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use serde::Deserialize;

use super::document::{Document, broken, item};
use crate::content::Invalid;

/// A node, in f64, so that large translations that cancel lose nothing.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub children: Vec<usize>,
    pub skin: Option<usize>,
    mesh: Option<usize>,
    matrix: Option<[f64; 16]>,
    translation: DVec3,
    rotation: Option<DVec4>,
    scale: Option<DVec3>,
}

/// The roots of one of the document's scenes.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct NodeList {
    nodes: Vec<usize>,
}

/// A mesh, and where a node puts it.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub mesh: usize,
    pub node: Option<usize>,
    pub transform: DAffine3,
}

impl Node {
    pub fn transform(&self) -> DAffine3 {
        if let Some(matrix) = &self.matrix {
            return DAffine3::from_mat4(DMat4::from_cols_array(matrix));
        }
        let (scale, rotation, translation) = self.parts();
        DAffine3::from_scale_rotation_translation(scale, rotation, translation)
    }

    /// Its scale, rotation and translation.
    pub fn parts(&self) -> (DVec3, DQuat, DVec3) {
        let unit = |xyzw: Option<DVec4>| xyzw.and_then(DVec4::try_normalize).map_or(DQuat::IDENTITY, DQuat::from_vec4);
        if self.matrix.is_none() {
            return (self.scale.unwrap_or(DVec3::ONE), unit(self.rotation), self.translation);
        }
        let (scale, rotation, translation) = self.transform().to_scale_rotation_translation();
        (scale, unit(Some(rotation.into())), translation)
    }
}

/// The meshes of the default scene, depth first, under a transform `above` its roots. No node is
/// visited twice, so this is linear.
pub(super) fn placed_meshes(document: &Document, above: DAffine3) -> Result<Vec<Placed>, Invalid> {
    if document.nodes.is_empty() && document.scenes.is_empty() {
        return Ok((0..document.meshes.len()).map(|mesh| Placed { mesh, node: None, transform: above }).collect());
    }
    let (mut placed, mut visited) = (Vec::new(), vec![false; document.nodes.len()]);
    let mut stack: Vec<_> = roots(document)?.into_iter().rev().map(|root| (root, above)).collect();
    while let Some((index, parent)) = stack.pop() {
        let node = item(&document.nodes, index, "nodes")?;
        let fault = |problem| Err(broken(problem).under(format_args!("nodes[{index}]")));
        if std::mem::replace(&mut visited[index], true) {
            return fault("is in a cycle, or has two parents");
        }
        let transform = parent * node.transform();
        if !DMat4::from(transform).as_mat4().is_finite() {
            return fault("has a transform that is too large");
        }
        placed.extend(node.mesh.map(|mesh| Placed { mesh, node: Some(index), transform }));
        stack.extend(node.children.iter().rev().map(|&child| (child, transform)));
    }
    Ok(placed)
}

/// The default scene's nodes, or the first scene's, or without scenes all that have no parent.
fn roots(document: &Document) -> Result<Vec<usize>, Invalid> {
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
