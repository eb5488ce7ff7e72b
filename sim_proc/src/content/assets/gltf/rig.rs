//! Building a skeleton from glTF nodes and skins. Only animated nodes, joints and their ancestors become bones.

use std::collections::HashMap;
use std::ops::Range;

use farfield_shm::wire::{self, Bone, Channel, Easing, Influence, Joint, Keyframe, Rig};
use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Vec3};
use serde::Deserialize;

use super::accessor::Accessor;
use super::document::{GltfDocument, item, malformed};
use super::nodes::MeshInstance;
use super::resources::GltfResources;
use crate::content::Invalid;
use crate::content::assets::mesh::MeshData;
use crate::content::error::at_most;
use crate::limits::{MAX_BONES, MAX_CLIPS, MAX_MODEL_JOINTS};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct GltfSkin {
    joints: Vec<usize>,
    inverse_bind_matrices: Option<usize>,
}

/// The influence of a vertex that has no skin: it follows the first joint alone.
const RIGID: Influence = Influence { joints: [0; 4], weights: [u16::MAX, 0, 0, 0] };

/// Builds a model's rig as its parts are added.
pub(super) struct RigBuilder<'a> {
    resources: &'a GltfResources<'a>,
    rig: Rig,
    skeleton: BoneBuilder<'a>,
    /// For each animated bone, the longest translation and the greatest scale in any clip.
    animated_maxima: HashMap<u32, [f32; 2]>,
    /// A cache of whether each node, or any of its ancestors, is animated.
    moved: HashMap<usize, bool>,
    /// For each bone so far, bounds on its distance from the model's origin and on its accumulated scale.
    bone_bounds: Vec<[f32; 2]>,
    /// The range of joints for each of the document's skins.
    skins: HashMap<usize, Range<u32>>,
}

/// Turns nodes into bones on demand.
struct BoneBuilder<'a> {
    document: &'a GltfDocument,
    parents: HashMap<usize, usize>,
    bones: HashMap<usize, u32>,
    /// Each bone's rest transform. The first bone has no node: it transforms the file's axes to the model's.
    model_from_bone: Vec<DAffine3>,
}

impl BoneBuilder<'_> {
    fn bone_of(&mut self, rig: &mut Rig, node: usize) -> Result<u32, Invalid> {
        let ancestors = std::iter::successors(Some(node), |node| self.parents.get(node).copied());
        let new: Vec<usize> = ancestors.take_while(|node| !self.bones.contains_key(node)).take(MAX_BONES + 1).collect();
        at_most("", self.bones.len() + new.len(), MAX_BONES, "or more nodes that move, or a cycle of nodes")?;
        for &index in new.iter().rev() {
            let node = item(&self.document.nodes, index, "nodes")?;
            let parent = self.parents.get(&index).map_or(0, |parent| self.bones[parent]);
            self.model_from_bone.push(self.model_from_bone[parent as usize] * node.transform());
            self.bones.insert(index, rig.bones.len() as u32);
            rig.bones.push(bone(parent, node.parts()));
        }
        Ok(self.bones[&node])
    }
}

impl<'a> RigBuilder<'a> {
    /// Reads the clips. `root` transforms the file's axes to the model's.
    pub fn new(resources: &'a GltfResources<'a>, root: DAffine3) -> Result<Self, Invalid> {
        let document = resources.document;
        at_most("", document.animations.len(), MAX_CLIPS, "animations")?;
        let nodes = document.nodes.iter().enumerate();
        let parents =
            nodes.flat_map(|(parent, node)| node.children.iter().map(move |&child| (child, parent))).collect();
        let mut skeleton = BoneBuilder { document, parents, bones: HashMap::new(), model_from_bone: vec![root] };
        let mut rig = Rig::default();
        rig.bones.push(bone(Bone::NO_PARENT, root.to_scale_rotation_translation()));
        for (index, animation) in document.animations.iter().enumerate() {
            let added = animation.add_to(&mut rig, resources, |rig, node| skeleton.bone_of(rig, node));
            added.map_err(|error| error.under(format_args!("animations[{index}]")))?;
        }
        let mut animated_maxima = HashMap::<u32, [f32; 2]>::new();
        for track in &rig.tracks {
            let most =
                longest(&rig.keyframes[track.first as usize..][..track.count as usize], track.easing, track.channel);
            let [translation, scale] = animated_maxima.entry(track.bone).or_default();
            match track.channel {
                Channel::TRANSLATION => *translation = translation.max(most),
                Channel::SCALE => *scale = scale.max(most),
                _ => {}
            }
        }
        let moved = skeleton
            .bones
            .iter()
            .filter(|(_, bone)| animated_maxima.contains_key(*bone))
            .map(|(&node, _)| (node, true));
        let moved = moved.collect();
        Ok(Self { resources, rig, skeleton, animated_maxima, moved, bone_bounds: Vec::new(), skins: HashMap::new() })
    }

    /// Gives a part a skin if it is animated, and returns its transform in the rest pose.
    pub fn add_part(&mut self, part: u32, placed: MeshInstance, mesh: &MeshData) -> Result<DAffine3, Invalid> {
        let Some(node) = placed.node else { return Ok(placed.transform) };
        let skin = self.resources.document.nodes[node].skin.filter(|_| !mesh.influences.is_empty());
        let is_moved = self.is_moved(node);
        let joints = match skin {
            Some(skin) => self.joints_of(skin).map_err(|error| error.under(format_args!("skins[{skin}]")))?,
            None if is_moved => self.add_joints([(node, Mat4::IDENTITY)])?,
            None => return Ok(placed.transform),
        };
        self.extend_bone_bounds();
        let own = &self.rig.joints[joints.start as usize..joints.end as usize];
        let mut reach = 0.0_f32;
        for (vertex, position) in mesh.positions.iter().enumerate() {
            let Influence { joints, weights } = if skin.is_some() { mesh.influences[vertex] } else { RIGID };
            for (joint, _) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight > 0) {
                let joint =
                    item(own, joint.into(), "joints").map_err(|error| error.under(format_args!("nodes[{node}]")))?;
                let [span, stretch] = self.bone_bounds[joint.bone as usize];
                let held = Mat4::from_cols_array(&joint.bone_from_mesh).transform_point3(*position);
                reach = reach.max(span + stretch * held.length());
            }
        }
        if !reach.is_finite() {
            return Err(malformed("is moved too far").under(format_args!("nodes[{node}]")));
        }
        self.rig.skins.push(wire::Skin { part, first: joints.start, count: own.len() as u32, reach });

        // A skinned mesh ignores its node's transform. In the bind pose, every joint gives the same placement.
        let Some(Influence { joints, weights }) = mesh.influences.first().filter(|_| skin.is_some()) else {
            return Ok(placed.transform);
        };
        let heaviest = (0..4).max_by_key(|&lane| weights[lane]).unwrap_or_default();
        let joint = own[usize::from(joints[heaviest])];
        let bone_from_mesh = DAffine3::from_mat4(DMat4::from_cols_array(&joint.bone_from_mesh.map(f64::from)));
        Ok(self.skeleton.model_from_bone[joint.bone as usize] * bone_from_mesh)
    }

    /// Returns the rig, which is empty if no part is animated.
    pub fn finish(self) -> Rig {
        if self.rig.clips.is_empty() || self.rig.skins.is_empty() { Rig::default() } else { self.rig }
    }

    fn is_moved(&mut self, node: usize) -> bool {
        let (mut unknown, mut next) = (Vec::new(), Some(node));
        // Each node is marked on the way up, so that the loop ends even on a cycle.
        while let Some(node) = next.filter(|node| !self.moved.contains_key(node)) {
            self.moved.insert(node, false);
            unknown.push(node);
            next = self.skeleton.parents.get(&node).copied();
        }
        let is_moved = next.is_some_and(|known| self.moved[&known]);
        self.moved.extend(unknown.into_iter().map(|node| (node, is_moved)));
        is_moved
    }

    fn joints_of(&mut self, index: usize) -> Result<Range<u32>, Invalid> {
        if let Some(known) = self.skins.get(&index) {
            return Ok(known.clone());
        }
        let resources = self.resources;
        let skin = item(&resources.document.skins, index, "skins")?;
        let matrices = skin.inverse_bind_matrices.map(|index| Accessor::open(resources, index, &[16])).transpose()?;
        if skin.joints.is_empty() || matrices.as_ref().is_some_and(|matrices| matrices.count < skin.joints.len()) {
            return Err(malformed("has no joints, or too few inverse bind matrices"));
        }
        let matrix = |at| matrices.as_ref().map_or(Mat4::IDENTITY, |matrices| Mat4::from_cols_array(&matrices.get(at)));
        let joints = self.add_joints(skin.joints.iter().enumerate().map(|(at, &node)| (node, matrix(at))))?;
        Ok(self.skins.entry(index).or_insert(joints).clone())
    }

    fn add_joints(&mut self, joints: impl IntoIterator<Item = (usize, Mat4)>) -> Result<Range<u32>, Invalid> {
        let first = self.rig.joints.len() as u32;
        for (node, bone_from_mesh) in joints {
            at_most("", self.rig.joints.len() + 1, MAX_MODEL_JOINTS, "or more joints")?;
            if !bone_from_mesh.is_finite() {
                return Err(malformed("has an inverse bind matrix that is NaN or infinite"));
            }
            let bone = self.skeleton.bone_of(&mut self.rig, node)?;
            self.rig.joints.push(Joint { bone, bone_from_mesh: bone_from_mesh.to_cols_array() });
        }
        Ok(first..self.rig.joints.len() as u32)
    }

    /// Bounds all poses without sampling any, by assuming that each bone points straight away from its parent.
    fn extend_bone_bounds(&mut self) {
        for (index, bone) in self.rig.bones.iter().enumerate().skip(self.bone_bounds.len()) {
            let [span, stretch] = self.bone_bounds.get(bone.parent as usize).copied().unwrap_or([0.0, 1.0]);
            let [translation, scale] = self.animated_maxima.get(&(index as u32)).copied().unwrap_or_default();
            let (translation, scale) =
                (translation.max(bone.translation.length()), scale.max(bone.scale.abs().max_element()));
            self.bone_bounds.push([span + stretch * translation, stretch * scale]);
        }
    }
}

fn bone(parent: u32, (scale, rotation, translation): (DVec3, DQuat, DVec3)) -> Bone {
    Bone { parent, translation: translation.as_vec3(), rotation: rotation.as_quat().to_array(), scale: scale.as_vec3() }
}

/// Returns an upper bound on a track's translation length or scale.
fn longest(keyframes: &[Keyframe], easing: Easing, channel: Channel) -> f32 {
    let size = |keyframe: &Keyframe| {
        let value = Vec3::from_slice(&keyframe.value);
        if channel == Channel::SCALE { value.abs().max_element() } else { value.length() }
    };
    let most = keyframes.iter().map(size).fold(0.0, f32::max);
    let gap = keyframes.windows(2).map(|pair| pair[1].time - pair[0].time).fold(0.0, f32::max);
    // Each of a Hermite spline's two tangents adds at most 4/27 of its value times the interval.
    if easing == Easing::CUBIC { most * (1.0 + gap * 8.0 / 27.0) } else { most }
}
