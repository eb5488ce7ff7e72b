//! How a model moves: its bones, the parts that they carry, and its clips.
//!
//! All of it is in the model's own axes, so a pose is as exact far from the origin as near it. A
//! reader that ignores it draws each part where its [`Part`](super::Part) says.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::container::{ensure, within};
use super::instance::padded_text;
use super::section::open_enum;
use super::{Encoder, EntityId, FormatError, Model, Record};
use crate::limits::MAX_CLIP_NAME_BYTES;

/// The joints that move a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Influence {
    /// Counted from the first joint of the part's skin.
    pub joints: [u16; 4],
    /// The share of each, from 0 to 65,535.
    pub weights: [u16; 4],
}

/// A frame that clips may move. It is translation · rotation · scale in its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bone {
    /// An earlier bone, or [`NO_PARENT`](Self::NO_PARENT).
    pub parent: u32,
    /// At rest.
    pub translation: Vec3,
    /// At rest: x, y, z, w.
    pub rotation: [f32; 4],
    /// At rest.
    pub scale: Vec3,
}

impl Bone {
    /// The parent of a bone that is placed in the model's own axes.
    pub const NO_PARENT: u32 = u32::MAX;
}

/// Ties a mesh to a bone.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Joint {
    /// The bone.
    pub bone: u32,
    /// Column-major.
    pub bone_from_mesh: [f32; 16],
}

/// The joints that place one part while a clip plays. A mesh with no influences goes with the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Skin {
    /// The part's index. Skins are in rising order of it.
    pub part: u32,
    /// Its first joint.
    pub first: u32,
    /// How many joints it has: at least one.
    pub count: u32,
    /// In no pose or blend does the part stray farther than this from the model's origin.
    pub reach: f32,
}

/// A named movement.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Clip {
    /// UTF-8, padded with zeroes.
    pub name: [u8; MAX_CLIP_NAME_BYTES],
    /// Its length.
    pub seconds: f32,
    /// Its first track.
    pub first: u32,
    /// How many tracks it has.
    pub count: u32,
}

impl Clip {
    /// Its name.
    pub fn name(&self) -> &str {
        padded_text(&self.name)
    }
}

open_enum! {
    /// What a track changes.
    Channel(u16) {
        /// A bone's translation.
        TRANSLATION = 0,
        /// Its rotation.
        ROTATION = 1,
        /// Its scale.
        SCALE = 2,
    }
}

open_enum! {
    /// How a track gets from one keyframe to the next.
    Easing(u16) {
        /// Straight, or for a rotation by the shortest arc.
        LINEAR = 0,
        /// By a jump.
        STEP = 1,
        /// By a cubic spline. Each time has three keyframes: the slope in, the value and the slope out.
        CUBIC = 2,
    }
}

/// One channel of one bone, through a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Track {
    /// The bone.
    pub bone: u32,
    /// What changes.
    pub channel: Channel,
    /// How.
    pub easing: Easing,
    /// Its first keyframe.
    pub first: u32,
    /// How many keyframes it has, in order of time.
    pub count: u32,
}

/// A track's value at one time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Keyframe {
    /// Seconds into the clip.
    pub time: f32,
    /// A quaternion, or a vector and a zero.
    pub value: [f32; 4],
}

/// A clip that a moving instance plays. An entity's records are next to each other, and are blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Playing {
    /// The entity.
    pub id: EntityId,
    /// An index into its model's clips.
    pub clip: u32,
    /// [`LOOPS`](Self::LOOPS).
    pub flags: u32,
    /// Seconds into the clip. Beyond its ends, a clip that doesn't loop holds still.
    pub time: f32,
    /// The clip's seconds in a simulated second.
    pub speed: f32,
    /// Its share of the pose. Shares that add up to less than 1 leave the rest at rest.
    pub weight: f32,
    /// The change of `weight` in a simulated second.
    pub weight_rate: f32,
}

impl Playing {
    /// The clip starts again at its end.
    pub const LOOPS: u32 = 1;

    /// As it was some simulated seconds before its tick.
    #[must_use]
    #[doc(hidden)]
    pub fn rewound(self, seconds: f32) -> Self {
        Self { time: self.time - self.speed * seconds, weight: self.weight - self.weight_rate * seconds, ..self }
    }
}

/// The sections of a model that say how it moves.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rig {
    /// Parents before children.
    pub bones: Vec<Bone>,
    /// The joints of all skins.
    pub joints: Vec<Joint>,
    /// One for each part that moves.
    pub skins: Vec<Skin>,
    /// What can be played.
    pub clips: Vec<Clip>,
    /// The tracks of all clips.
    pub tracks: Vec<Track>,
    /// The keyframes of all tracks.
    pub keyframes: Vec<Keyframe>,
}

impl Rig {
    /// How many sections [`encode`](Self::encode) adds, at most.
    #[doc(hidden)]
    pub const SECTIONS: usize = 6;

    /// Copies and validates a model's rig, which is empty if the model never moves.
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
        };
        let is_bone = |bone: u32| (bone as usize) < rig.bones.len();
        let ordered = (0..).zip(&rig.bones).all(|(index, bone)| bone.parent < index || bone.parent == Bone::NO_PARENT);
        ensure(ordered, Bone::NAME, "it comes before its parent")?;
        ensure(rig.joints.iter().all(|joint| is_bone(joint.bone)), Joint::NAME, "it names no bone")?;
        let jointed = |skin: &Skin| skin.count > 0 && within(skin.first, skin.count, rig.joints.len());
        ensure(rig.skins.iter().all(jointed), Skin::NAME, "it runs past the joints")?;
        ensure(rig.skins.is_sorted_by(|a, b| a.part < b.part), Skin::NAME, "it is out of order")?;
        let tracked = |clip: &Clip| within(clip.first, clip.count, rig.tracks.len());
        ensure(rig.clips.iter().all(tracked), Clip::NAME, "it runs past the tracks")?;
        let keyed = |track: &Track| is_bone(track.bone) && within(track.first, track.count, rig.keyframes.len());
        ensure(rig.tracks.iter().all(keyed), Track::NAME, "it names no bone, or runs past the keyframes")?;
        Ok(rig)
    }

    /// Adds it to a model blob.
    #[doc(hidden)]
    pub fn encode(&self, encoder: &mut Encoder) {
        encoder.section(&self.bones).section(&self.joints).section(&self.skins);
        encoder.section(&self.clips).section(&self.tracks).section(&self.keyframes);
    }

    /// The skin of the part at this index, if that part moves.
    #[doc(hidden)]
    pub fn skin_of(&self, part: u32) -> Option<Skin> {
        self.skins.binary_search_by_key(&part, |skin| skin.part).ok().map(|found| self.skins[found])
    }
}
