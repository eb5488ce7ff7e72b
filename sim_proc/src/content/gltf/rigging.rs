//! From glTF's nodes and skins to a rig. Only the nodes that movement passes through become bones.

use std::collections::HashMap;
use std::ops::Range;

use farfield_shm::wire::{self, Bone, Channel, Easing, Influence, Joint, Keyframe, Rig};
use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Vec3};
use serde::Deserialize;

use super::accessor::Accessor;
use super::document::{Document, broken, item};
use super::nodes::Placed;
use super::resources::Resources;
use crate::content::Invalid;
use crate::content::geometry::MeshData;
use crate::content::invalid::at_most;
use crate::limits::{MAX_BONES, MAX_CLIPS, MAX_MODEL_JOINTS};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    joints: Vec<usize>,
    inverse_bind_matrices: Option<usize>,
}

/// What moves a vertex that names no joints.
const RIGID: Influence = Influence { joints: [0; 4], weights: [u16::MAX, 0, 0, 0] };

/// A rig while it is being made.
pub(super) struct Rigging<'a> {
    resources: &'a Resources<'a>,
    rig: Rig,
    skeleton: Skeleton<'a>,
    /// By bone: the most that clips lengthen its translation and its scale, if they move it.
    strays: HashMap<u32, [f32; 2]>,
    /// Whether a clip moves a node or one above it, for the nodes that have been asked about.
    moved: HashMap<usize, bool>,
    /// For each bone so far: the farthest that its origin gets from the model's, and its greatest scale.
    extremes: Vec<[f32; 2]>,
    /// The joints of each of the document's skins.
    skins: HashMap<usize, Range<u32>>,
}

/// Turns nodes into bones as they are asked for.
struct Skeleton<'a> {
    document: &'a Document,
    parents: HashMap<usize, usize>,
    bones: HashMap<usize, u32>,
    /// The first bone is no node's. It takes the file's axes to the model's.
    model_from_bone: Vec<DAffine3>,
}

impl Skeleton<'_> {
    fn bone_of(&mut self, rig: &mut Rig, node: usize) -> Result<u32, Invalid> {
        let lineage = std::iter::successors(Some(node), |node| self.parents.get(node).copied());
        let new: Vec<usize> = lineage.take_while(|node| !self.bones.contains_key(node)).take(MAX_BONES + 1).collect();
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

impl<'a> Rigging<'a> {
    /// Reads the clips. `root` takes the file's axes to the model's.
    pub fn new(resources: &'a Resources<'a>, root: DAffine3) -> Result<Self, Invalid> {
        let document = resources.document;
        at_most("", document.animations.len(), MAX_CLIPS, "animations")?;
        let nodes = document.nodes.iter().enumerate();
        let parents =
            nodes.flat_map(|(parent, node)| node.children.iter().map(move |&child| (child, parent))).collect();
        let mut skeleton = Skeleton { document, parents, bones: HashMap::new(), model_from_bone: vec![root] };
        let mut rig = Rig::default();
        rig.bones.push(bone(Bone::NO_PARENT, root.to_scale_rotation_translation()));
        for (index, animation) in document.animations.iter().enumerate() {
            let added = animation.add_to(&mut rig, resources, |rig, node| skeleton.bone_of(rig, node));
            added.map_err(|error| error.under(format_args!("animations[{index}]")))?;
        }
        let mut strays = HashMap::<u32, [f32; 2]>::new();
        for track in &rig.tracks {
            let most =
                longest(&rig.keyframes[track.first as usize..][..track.count as usize], track.easing, track.channel);
            let [translation, scale] = strays.entry(track.bone).or_default();
            match track.channel {
                Channel::TRANSLATION => *translation = translation.max(most),
                Channel::SCALE => *scale = scale.max(most),
                _ => {}
            }
        }
        let moved = skeleton.bones.iter().filter(|(_, bone)| strays.contains_key(*bone)).map(|(&node, _)| (node, true));
        let moved = moved.collect();
        Ok(Self { resources, rig, skeleton, strays, moved, extremes: Vec::new(), skins: HashMap::new() })
    }

    /// Gives a part a skin if it moves, and returns where it is at rest.
    pub fn add_part(&mut self, part: u32, placed: Placed, mesh: &MeshData) -> Result<DAffine3, Invalid> {
        let Some(node) = placed.node else { return Ok(placed.transform) };
        let skin = self.resources.document.nodes[node].skin.filter(|_| !mesh.influences.is_empty());
        let is_moved = self.is_moved(node);
        let joints = match skin {
            Some(skin) => self.joints_of(skin).map_err(|error| error.under(format_args!("skins[{skin}]")))?,
            None if is_moved => self.add_joints([(node, Mat4::IDENTITY)])?,
            None => return Ok(placed.transform),
        };
        self.extend_extremes();
        let own = &self.rig.joints[joints.start as usize..joints.end as usize];
        let mut reach = 0.0_f32;
        for (vertex, position) in mesh.positions.iter().enumerate() {
            let Influence { joints, weights } = if skin.is_some() { mesh.influences[vertex] } else { RIGID };
            for (joint, _) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight > 0) {
                let joint =
                    item(own, joint.into(), "joints").map_err(|error| error.under(format_args!("nodes[{node}]")))?;
                let [span, stretch] = self.extremes[joint.bone as usize];
                let held = Mat4::from_cols_array(&joint.bone_from_mesh).transform_point3(*position);
                reach = reach.max(span + stretch * held.length());
            }
        }
        if !reach.is_finite() {
            return Err(broken("is moved too far").under(format_args!("nodes[{node}]")));
        }
        self.rig.skins.push(wire::Skin { part, first: joints.start, count: own.len() as u32, reach });

        // A skinned mesh ignores its own node. At rest it is bound as it was made, so any joint places it.
        let Some(Influence { joints, weights }) = mesh.influences.first().filter(|_| skin.is_some()) else {
            return Ok(placed.transform);
        };
        let heaviest = (0..4).max_by_key(|&lane| weights[lane]).unwrap_or_default();
        let joint = own[usize::from(joints[heaviest])];
        let bone_from_mesh = DAffine3::from_mat4(DMat4::from_cols_array(&joint.bone_from_mesh.map(f64::from)));
        Ok(self.skeleton.model_from_bone[joint.bone as usize] * bone_from_mesh)
    }

    /// The rig, which is empty if nothing that is drawn can move.
    pub fn finish(self) -> Rig {
        if self.rig.clips.is_empty() || self.rig.skins.is_empty() { Rig::default() } else { self.rig }
    }

    fn is_moved(&mut self, node: usize) -> bool {
        let (mut unknown, mut next) = (Vec::new(), Some(node));
        // Each is marked on the way up, so that even a cycle ends.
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
            return Err(broken("has no joints, or too few inverse bind matrices"));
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
                return Err(broken("has an inverse bind matrix that is NaN or infinite"));
            }
            let bone = self.skeleton.bone_of(&mut self.rig, node)?;
            self.rig.joints.push(Joint { bone, bone_from_mesh: bone_from_mesh.to_cols_array() });
        }
        Ok(first..self.rig.joints.len() as u32)
    }

    /// Bounds every pose without trying any: each bone is taken to point straight out from its parent.
    fn extend_extremes(&mut self) {
        for (index, bone) in self.rig.bones.iter().enumerate().skip(self.extremes.len()) {
            let [span, stretch] = self.extremes.get(bone.parent as usize).copied().unwrap_or([0.0, 1.0]);
            let [translation, scale] = self.strays.get(&(index as u32)).copied().unwrap_or_default();
            let (translation, scale) =
                (translation.max(bone.translation.length()), scale.max(bone.scale.abs().max_element()));
            self.extremes.push([span + stretch * translation, stretch * scale]);
        }
    }
}

fn bone(parent: u32, (scale, rotation, translation): (DVec3, DQuat, DVec3)) -> Bone {
    Bone { parent, translation: translation.as_vec3(), rotation: rotation.as_quat().to_array(), scale: scale.as_vec3() }
}

/// No value of a track is a longer translation, or a greater scale, than this.
fn longest(keyframes: &[Keyframe], easing: Easing, channel: Channel) -> f32 {
    let size = |keyframe: &Keyframe| {
        let value = Vec3::from_slice(&keyframe.value);
        if channel == Channel::SCALE { value.abs().max_element() } else { value.length() }
    };
    let most = keyframes.iter().map(size).fold(0.0, f32::max);
    let gap = keyframes.windows(2).map(|pair| pair[1].time - pair[0].time).fold(0.0, f32::max);
    // Each of a spline's two slopes takes it at most 4/27 of the way that it would go straight.
    if easing == Easing::CUBIC { most * (1.0 + gap * 8.0 / 27.0) } else { most }
}
