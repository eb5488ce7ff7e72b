//! Skeletal animation data: a model's bones, skins and clips.
//!
//! All of it is in model space, so a pose is as precise far from the origin as near it. A reader that ignores it
//! draws each [`Part`](super::Part) with the part's own transform.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::container::{ensure, within};
use super::layout::{open_enum, record};
use super::padding::padded_text;
use super::{Encoder, EntityId, FormatError, Model, Record};
use crate::limits::MAX_CLIP_NAME_BYTES;

record! {
    /// The skinning joints and weights of one vertex.
    #[doc(alias = "SkinWeights")]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Influence {
        /// Joint indices, relative to the first joint of the part's skin.
        pub joints: [u16; 4],
        /// The weight of each joint, from 0 to 65,535.
        pub weights: [u16; 4],
    }
}

record! {
    /// A bone of the skeleton. Its transform is translation · rotation · scale, relative to its parent.
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Bone {
        /// The index of an earlier bone, or [`NO_PARENT`](Self::NO_PARENT).
        pub parent: u32,
        /// The translation in the rest pose.
        pub translation: Vec3,
        /// The rotation in the rest pose: x, y, z, w.
        pub rotation: [f32; 4],
        /// The scale in the rest pose.
        pub scale: Vec3,
    }
}

impl Bone {
    /// The parent index of a root bone, which is placed directly in model space.
    pub const NO_PARENT: u32 = u32::MAX;
}

record! {
    /// A skinning joint, which binds a mesh to a bone.
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Joint {
        /// The index of the bone.
        pub bone: u32,
        /// The inverse bind matrix, column-major.
        #[doc(alias = "inverse_bind_matrix")]
        pub bone_from_mesh: [f32; 16],
    }
}

record! {
    /// The joints that deform one part while a clip plays. A mesh with no influences follows the first joint.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Skin {
        /// The index of the part. Skins are sorted by it.
        pub part: u32,
        /// The index of the first joint.
        pub first: u32,
        /// The number of joints, which is at least one.
        pub count: u32,
        /// A bounding radius around the model's origin that contains the part in every pose and blend.
        pub reach: f32,
    }
}

record! {
    /// The offset of one vertex in one morph target (blend shape). A mesh's targets follow each other.
    #[doc(alias = "BlendShape")]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct MorphDelta {
        /// What a weight of 1 adds to the position.
        pub position: Vec3,
        /// What it adds to the normal.
        pub normal: Vec3,
    }
}

record! {
    /// The morph targets that deform one part while a clip plays, before its skin does.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Morph {
        /// The index of the part, which has a [`Skin`]. Morphs are sorted by it.
        pub part: u32,
        /// The index of a joint for the first target, which those for the others follow. A target's weight is the X
        /// translation of its joint's matrix.
        pub first_weight: u32,
        /// The number of targets.
        pub count: u32,
        /// The index of the first joint that the morphed vertices follow, in place of the skin's `first`.
        pub first_joint: u32,
    }
}

record! {
    /// A named animation clip.
    #[doc(alias = "Animation")]
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Clip {
        /// The name, as zero-padded UTF-8.
        pub name: [u8; MAX_CLIP_NAME_BYTES] as Text,
        /// The duration.
        pub seconds: f32,
        /// The index of the first track.
        pub first: u32,
        /// The number of tracks.
        pub count: u32,
    }
}

impl Clip {
    /// Returns the name.
    pub fn name(&self) -> &str {
        padded_text(&self.name)
    }
}

open_enum! {
    /// The property of a bone that a track animates.
    Channel(u16) {
        /// The translation.
        TRANSLATION = 0,
        /// The rotation.
        ROTATION = 1,
        /// The scale.
        SCALE = 2,
    }
}

open_enum! {
    /// The interpolation mode between a track's keyframes.
    #[doc(alias = "Interpolation")]
    Easing(u16) {
        /// Linear interpolation, or for a rotation, slerp along the shortest arc.
        LINEAR = 0,
        /// Each value is held until the next keyframe.
        STEP = 1,
        /// A cubic spline. Each time has three keyframes: the in-tangent, the value and the out-tangent.
        CUBIC = 2,
    }
}

record! {
    /// The keyframes of one channel of one bone, within a clip.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Track {
        /// The index of the bone.
        pub bone: u32,
        /// The animated property.
        pub channel: Channel,
        /// The interpolation mode.
        pub easing: Easing,
        /// The index of the first keyframe.
        pub first: u32,
        /// The number of keyframes, which are sorted by time.
        pub count: u32,
    }
}

record! {
    /// A track's value at one time.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Keyframe {
        /// The time, in seconds from the start of the clip.
        pub time: f32,
        /// A quaternion, or a vector and a zero.
        pub value: [f32; 4],
    }
}

record! {
    /// The playback state of a clip on a moving instance. An entity's records are adjacent, and are blended.
    #[doc(alias = "AnimationState")]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Playing {
        /// The entity.
        pub id: EntityId,
        /// An index into its model's clips.
        pub clip: u32,
        /// Bit flags: [`LOOPS`](Self::LOOPS).
        pub flags: u32,
        /// The time, in seconds from the start of the clip. It is clamped to the clip unless the clip loops.
        pub time: f32,
        /// The playback rate, in seconds of the clip per simulated second.
        pub speed: f32,
        /// The blend weight. If the weights sum to less than 1, the remainder goes to the rest pose.
        pub weight: f32,
        /// The change in `weight` per simulated second.
        pub weight_rate: f32,
    }
}

impl Playing {
    /// The clip starts again at its end.
    pub const LOOPS: u32 = 1;

    /// Returns the state as it was `seconds` of simulated time before its tick.
    #[must_use]
    #[doc(hidden)]
    pub fn rewound(self, seconds: f32) -> Self {
        Self { time: self.time - self.speed * seconds, weight: self.weight - self.weight_rate * seconds, ..self }
    }
}

/// A model's skeleton, skins and animation clips.
#[doc(alias = "Skeleton")]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rig {
    /// The bones, parents before children.
    pub bones: Vec<Bone>,
    /// The joints of all skins.
    pub joints: Vec<Joint>,
    /// One skin for each animated part.
    pub skins: Vec<Skin>,
    /// The animation clips.
    pub clips: Vec<Clip>,
    /// The tracks of all clips.
    pub tracks: Vec<Track>,
    /// The keyframes of all tracks.
    pub keyframes: Vec<Keyframe>,
    /// One morph for each part that has morph targets.
    pub morphs: Vec<Morph>,
}

impl Rig {
    /// The maximum number of sections that [`encode`](Self::encode) adds.
    #[doc(hidden)]
    pub const SECTIONS: usize = 7;

    /// Copies and validates a model's rig, which is empty if the model is not animated.
    pub fn of(model: &Model) -> Result<Self, FormatError> {
        fn all<T: Record>(model: &Model) -> Result<Vec<T>, FormatError> {
            Ok(model.container.records()?.iter().collect())
        }
        let rig = Self {
            bones: all(model)?,
            joints: all(model)?,
            skins: all(model)?,
            clips: all(model)?,
            tracks: all(model)?,
            keyframes: all(model)?,
            morphs: all(model)?,
        };
        let is_bone = |bone: u32| (bone as usize) < rig.bones.len();
        let ordered = (0..).zip(&rig.bones).all(|(index, bone)| bone.parent < index || bone.parent == Bone::NO_PARENT);
        ensure(ordered, Bone::NAME, "it comes before its parent")?;
        ensure(rig.joints.iter().all(|joint| is_bone(joint.bone)), Joint::NAME, "it names no bone")?;
        let has_valid_joints = |skin: &Skin| skin.count > 0 && within(skin.first, skin.count, rig.joints.len());
        ensure(rig.skins.iter().all(has_valid_joints), Skin::NAME, "it runs past the joints")?;
        ensure(rig.skins.is_sorted_by(|a, b| a.part < b.part), Skin::NAME, "it is out of order")?;
        let has_valid_tracks = |clip: &Clip| within(clip.first, clip.count, rig.tracks.len());
        ensure(rig.clips.iter().all(has_valid_tracks), Clip::NAME, "it runs past the tracks")?;
        let is_valid_track =
            |track: &Track| is_bone(track.bone) && within(track.first, track.count, rig.keyframes.len());
        ensure(rig.tracks.iter().all(is_valid_track), Track::NAME, "it names no bone, or runs past the keyframes")?;
        let has_valid_weights = |morph: &Morph| {
            within(morph.first_weight, morph.count, rig.joints.len())
                && rig.skin_of(morph.part).is_some_and(|skin| within(morph.first_joint, skin.count, rig.joints.len()))
        };
        ensure(
            rig.morphs.iter().all(has_valid_weights),
            Morph::NAME,
            "its part has no skin, or it runs past the joints",
        )?;
        ensure(rig.morphs.is_sorted_by(|a, b| a.part < b.part), Morph::NAME, "it is out of order")?;
        Ok(rig)
    }

    /// Adds the rig's sections to a model blob.
    #[doc(hidden)]
    pub fn encode(&self, encoder: &mut Encoder) {
        encoder.section(&self.bones).section(&self.joints).section(&self.skins);
        encoder.section(&self.clips).section(&self.tracks).section(&self.keyframes).section(&self.morphs);
    }

    /// Returns the morph of the part at this index, if it has one.
    #[doc(hidden)]
    pub fn morph_of(&self, part: u32) -> Option<Morph> {
        self.morphs.binary_search_by_key(&part, |morph| morph.part).ok().map(|found| self.morphs[found])
    }

    /// Returns the skin of the part at this index, if that part is animated.
    #[doc(hidden)]
    pub fn skin_of(&self, part: u32) -> Option<Skin> {
        self.skins.binary_search_by_key(&part, |skin| skin.part).ok().map(|found| self.skins[found])
    }
}
