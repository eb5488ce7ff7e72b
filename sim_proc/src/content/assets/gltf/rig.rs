//! Building a skeleton from glTF nodes and skins. Only animated nodes, joints and their ancestors become bones.

use std::collections::HashMap;
use std::ops::Range;

use farfield_shm::wire::{self, Bone, Channel, Easing, Influence, Joint, Keyframe, Morph, Rig};
use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Vec3};
use serde::Deserialize;

use super::accessor::Accessor;
use super::document::{GltfDocument, item, malformed};
use super::resources::GltfResources;
use super::rest_pose::RestPose;
use crate::content::Invalid;
use crate::content::assets::mesh::MeshData;
use crate::content::error::at_most;
use crate::limits::{MAX_BONES, MAX_CLIPS, MAX_MODEL_JOINTS, MAX_MORPH_DELTAS};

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
    /// The first joint of each list of bones and matrices that was added for posed or morphed meshes.
    shared_joints: HashMap<Vec<(u32, [u32; 16])>, u32>,
    /// The bone that holds a morph weight of 1.
    full_weight: Option<u32>,
}

/// How a mesh follows the rig, in whichever part it is used.
#[derive(Default)]
pub(super) struct Binding {
    /// For a skinned mesh, its skin and its transform at rest.
    skin: Option<(wire::Skin, DAffine3)>,
    morph: Option<Morph>,
    /// How far the morph targets can move each vertex. It is empty if none is played.
    travel: Vec<f32>,
}

/// Turns nodes into bones on demand.
pub(super) struct BoneBuilder<'a> {
    pub document: &'a GltfDocument,
    parents: HashMap<usize, usize>,
    bones: HashMap<usize, u32>,
    /// For each node whose morph targets are played, the bones whose X translations are their weights.
    weight_bones: HashMap<usize, Range<u32>>,
    /// Each bone's rest transform. The first bone has no node: it transforms the file's axes to the model's.
    model_from_bone: Vec<DAffine3>,
}

impl Binding {
    pub fn is_skinned(&self) -> bool {
        self.skin.is_some()
    }
}

impl BoneBuilder<'_> {
    /// Returns the bones that hold the weights of a node's morph targets.
    pub fn weight_bones_of(&mut self, rig: &mut Rig, node: usize, targets: usize) -> Result<Range<u32>, Invalid> {
        if let Some(known) = self.weight_bones.get(&node) {
            return Ok(known.clone());
        }
        at_most("", rig.bones.len() + targets, MAX_BONES, "or more nodes and morph targets that move")?;
        let first = rig.bones.len() as u32;
        (0..targets).for_each(|_| self.add_weight_bone(rig, 0.0));
        Ok(self.weight_bones.entry(node).or_insert(first..rig.bones.len() as u32).clone())
    }

    fn add_weight_bone(&mut self, rig: &mut Rig, weight: f64) {
        self.model_from_bone.push(DAffine3::IDENTITY);
        rig.bones.push(bone(Bone::NO_PARENT, (DVec3::ONE, DQuat::IDENTITY, DVec3::X * weight)));
    }

    pub fn bone_of(&mut self, rig: &mut Rig, node: usize) -> Result<u32, Invalid> {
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
    /// Reads the clips, if they are wanted. `root` transforms the file's axes to the model's.
    pub fn new(resources: &'a GltfResources<'a>, root: DAffine3, with_clips: bool) -> Result<Self, Invalid> {
        let document = resources.document;
        let animations = if with_clips { &document.animations[..] } else { &[] };
        at_most("", animations.len(), MAX_CLIPS, "animations")?;
        let nodes = document.nodes.iter().enumerate();
        let parents =
            nodes.flat_map(|(parent, node)| node.children.iter().map(move |&child| (child, parent))).collect();
        let mut skeleton = BoneBuilder {
            document,
            parents,
            bones: HashMap::new(),
            weight_bones: HashMap::new(),
            model_from_bone: vec![root],
        };
        let mut rig = Rig::default();
        rig.bones.push(bone(Bone::NO_PARENT, root.to_scale_rotation_translation()));
        for (index, animation) in animations.iter().enumerate() {
            let added = animation.add_to(&mut rig, resources, &mut skeleton);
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
        Ok(Self {
            resources,
            rig,
            skeleton,
            animated_maxima,
            moved,
            bone_bounds: Vec::new(),
            skins: HashMap::new(),
            shared_joints: HashMap::new(),
            full_weight: None,
        })
    }

    /// Returns whether a clip plays the morph targets of a node's mesh.
    pub fn is_morphed(&self, node: usize) -> bool {
        self.skeleton.weight_bones.get(&node).is_some_and(|bones| !bones.is_empty())
    }

    /// Binds a node's mesh to its skin and its morph weights, and puts it in the skin's rest pose.
    pub fn bind(&mut self, node: usize, mesh: &mut MeshData) -> Result<Binding, Invalid> {
        let first_weight = self.skeleton.weight_bones.get(&node).map_or(0, |bones| bones.start);
        let mut weights = Vec::from_iter((first_weight..).take(mesh.morph_deltas.len() / mesh.positions.len()));
        let mut binding = Binding { travel: self.travel(mesh, &weights), ..Binding::default() };
        let mut first_joint = 0;
        if let Some(skin) = self.resources.document.nodes[node].skin.filter(|_| !mesh.influences.is_empty()) {
            let joints = self.joints_of(skin).map_err(|error| error.under(format_args!("skins[{skin}]")))?;
            let mut skin = self.skin(node, joints.clone(), mesh, &binding.travel)?;
            let own = self.rig.joints[joints.start as usize..joints.end as usize].to_vec();
            let at_rest = |joint: &Joint| {
                let bone_from_mesh = DMat4::from_cols_array(&joint.bone_from_mesh.map(f64::from));
                self.skeleton.model_from_bone[joint.bone as usize] * DAffine3::from_mat4(bone_from_mesh)
            };
            let RestPose { model_from_mesh, to_bind_pose } =
                RestPose::bake(mesh, &Vec::from_iter(own.iter().map(at_rest)));
            if !mesh.positions.iter().all(|position| position.is_finite()) {
                return Err(moved_too_far(node));
            }
            first_joint = joints.start;
            // Skinning posed vertices again is only close, so a morph target that is always on takes them back first.
            // The joints that start from the rest pose are for readers that know no morphs.
            if !to_bind_pose.is_empty() && !self.rig.clips.is_empty() {
                let first =
                    self.share_joints(own.iter().map(|joint| self.rebased(joint, model_from_mesh)).collect())?;
                let reach = self.skin(node, first..first + skin.count, mesh, &[])?.reach;
                skin = wire::Skin { first, reach: reach.max(skin.reach), ..skin };
                if mesh.morph_deltas.len() + to_bind_pose.len() <= MAX_MORPH_DELTAS {
                    mesh.morph_deltas.extend(to_bind_pose);
                    weights.push(self.full_weight());
                } else {
                    (mesh.morph_deltas, weights) = Default::default();
                }
            }
            binding.skin = Some((skin, model_from_mesh));
        } else if !weights.is_empty() {
            mesh.influences.clear();
        }
        if !weights.is_empty() {
            let bone_from_mesh = Mat4::IDENTITY.to_cols_array();
            let first_weight =
                self.share_joints(weights.iter().map(|&bone| Joint { bone, bone_from_mesh }).collect())?;
            binding.morph = Some(Morph { part: 0, first_weight, count: weights.len() as u32, first_joint });
        }
        Ok(binding)
    }

    /// Gives a part a skin if it is animated. `copy` places its mesh within the node. Returns the transform at rest of
    /// a skinned mesh, which ignores its node's.
    pub fn add_part(
        &mut self,
        part: u32,
        (node, copy): (usize, DAffine3),
        mesh: &MeshData,
        binding: &Binding,
    ) -> Result<Option<DAffine3>, Invalid> {
        let skin = match binding.skin {
            Some((skin, _)) => skin,
            None if self.is_moved(node) || binding.morph.is_some() => {
                let joints = self.add_joints([(node, DMat4::from(copy).as_mat4())])?;
                self.skin(node, joints, mesh, &binding.travel)?
            }
            None => return Ok(None),
        };
        self.rig.skins.push(wire::Skin { part, ..skin });
        self.rig.morphs.extend(binding.morph.map(|morph| Morph {
            part,
            first_joint: if binding.skin.is_some() { morph.first_joint } else { skin.first },
            ..morph
        }));
        Ok(binding.skin.map(|(_, transform)| transform))
    }

    /// Returns the skin with which a mesh follows these joints, after checking that it names no others.
    fn skin(
        &mut self,
        node: usize,
        joints: Range<u32>,
        mesh: &MeshData,
        travel: &[f32],
    ) -> Result<wire::Skin, Invalid> {
        self.extend_bone_bounds();
        let own = &self.rig.joints[joints.start as usize..joints.end as usize];
        let mut reach = 0.0_f32;
        for (vertex, position) in mesh.positions.iter().enumerate() {
            let Influence { joints, weights } = mesh.influences.get(vertex).copied().unwrap_or(RIGID);
            for (joint, _) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight > 0) {
                let joint =
                    item(own, joint.into(), "joints").map_err(|error| error.under(format_args!("nodes[{node}]")))?;
                let [span, stretch] = self.bone_bounds[joint.bone as usize];
                let bone_from_mesh = Mat4::from_cols_array(&joint.bone_from_mesh);
                let morphed = travel.get(vertex).map_or(0.0, |travel| travel * greatest_stretch(bone_from_mesh));
                reach = reach.max(span + stretch * (bone_from_mesh.transform_point3(*position).length() + morphed));
            }
        }
        let skin = wire::Skin { part: 0, first: joints.start, count: own.len() as u32, reach };
        if reach.is_finite() { Ok(skin) } else { Err(moved_too_far(node)) }
    }

    /// Returns how far each vertex can be moved by the targets whose weights these bones hold.
    fn travel(&self, mesh: &MeshData, weights: &[u32]) -> Vec<f32> {
        let mut travel = vec![0.0; if weights.is_empty() { 0 } else { mesh.positions.len() }];
        for (deltas, bone) in mesh.morph_deltas.chunks(mesh.positions.len()).zip(weights) {
            let [most, _] = self.animated_maxima.get(bone).copied().unwrap_or_default();
            travel.iter_mut().zip(deltas).for_each(|(travel, delta)| *travel += most * delta.position.length());
        }
        travel
    }

    /// Returns a joint that leaves a posed mesh where it is while the bone is at rest.
    fn rebased(&self, joint: &Joint, model_from_mesh: DAffine3) -> Joint {
        let matrix =
            DMat4::from(self.skeleton.model_from_bone[joint.bone as usize].inverse() * model_from_mesh).as_mat4();
        if matrix.is_finite() { Joint { bone_from_mesh: matrix.to_cols_array(), ..*joint } } else { *joint }
    }

    fn full_weight(&mut self) -> u32 {
        *self.full_weight.get_or_insert_with(|| {
            self.skeleton.add_weight_bone(&mut self.rig, 1.0);
            self.rig.bones.len() as u32 - 1
        })
    }

    /// Adds joints unless the same ones were added before, and returns the index of the first.
    fn share_joints(&mut self, joints: Vec<Joint>) -> Result<u32, Invalid> {
        let key = joints.iter().map(|joint| (joint.bone, joint.bone_from_mesh.map(f32::to_bits))).collect();
        let next = self.rig.joints.len() as u32;
        let first = *self.shared_joints.entry(key).or_insert(next);
        if first == next {
            at_most("", self.rig.joints.len() + joints.len(), MAX_MODEL_JOINTS, "or more joints")?;
            self.rig.joints.extend(joints);
        }
        Ok(first)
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

fn moved_too_far(node: usize) -> Invalid {
    malformed("is moved too far").under(format_args!("nodes[{node}]"))
}

/// Returns an upper bound on the factor by which a transform lengthens a vector.
fn greatest_stretch(matrix: Mat4) -> f32 {
    (0..3).map(|axis| matrix.col(axis).truncate().length_squared()).sum::<f32>().sqrt()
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
