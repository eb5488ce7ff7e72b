//! Converting glTF animations to clips.

use farfield_shm::limits::MAX_CLIP_NAME_BYTES;
use farfield_shm::wire::{Channel, Clip, Easing, Keyframe, Rig, Track};
use glam::Vec4;
use serde::Deserialize;

use super::accessor::Accessor;
use super::document::{item, malformed};
use super::resources::GltfResources;
use crate::content::Invalid;
use crate::content::error::at_most;
use crate::limits::MAX_KEYFRAMES;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct GltfAnimation {
    name: String,
    channels: Vec<AnimationChannel>,
    samplers: Vec<AnimationSampler>,
}

#[derive(Deserialize)]
struct AnimationChannel {
    sampler: usize,
    target: ChannelTarget,
}

#[derive(Deserialize)]
struct ChannelTarget {
    node: Option<usize>,
    path: String,
}

#[derive(Deserialize)]
struct AnimationSampler {
    input: usize,
    output: usize,
    #[serde(default)]
    interpolation: String,
}

impl GltfAnimation {
    /// Adds the animation to `rig` as a clip, unless it moves no node. `bone_of` returns a node's bone.
    pub fn add_to(
        &self,
        rig: &mut Rig,
        resources: &GltfResources<'_>,
        mut bone_of: impl FnMut(&mut Rig, usize) -> Result<u32, Invalid>,
    ) -> Result<(), Invalid> {
        let (first, mut seconds) = (rig.tracks.len() as u32, 0.0_f32);
        for (index, AnimationChannel { sampler, target }) in self.channels.iter().enumerate() {
            let (channel, node) = match (target.path.as_str(), target.node) {
                ("translation", Some(node)) => (Channel::TRANSLATION, node),
                ("rotation", Some(node)) => (Channel::ROTATION, node),
                ("scale", Some(node)) => (Channel::SCALE, node),
                _ => continue,
            };
            let track = bone_of(rig, node).and_then(|bone| {
                item(&self.samplers, *sampler, "samplers")?.read(bone, channel, resources, &mut rig.keyframes)
            });
            rig.tracks.push(track.map_err(|error| error.under(format_args!("channels[{index}]")))?);
            seconds = seconds.max(rig.keyframes.last().map_or(0.0, |last| last.time));
        }
        let count = rig.tracks.len() as u32 - first;
        if count > 0 {
            rig.clips.push(Clip { name: self.name_among(&rig.clips), seconds, first, count });
        }
        Ok(())
    }

    /// Returns the animation's name, truncated to fit. If that is empty or taken, the clip's index is its name.
    fn name_among(&self, earlier: &[Clip]) -> [u8; MAX_CLIP_NAME_BYTES] {
        let printable = self.name.replace(char::is_control, " ");
        let own = &printable[..printable.floor_char_boundary(MAX_CLIP_NAME_BYTES)];
        let is_usable = !own.is_empty() && earlier.iter().all(|clip| clip.name() != own);
        let name = if is_usable { own.to_owned() } else { earlier.len().to_string() };
        std::array::from_fn(|at| name.as_bytes().get(at).copied().unwrap_or(0))
    }
}

impl AnimationSampler {
    fn read(
        &self,
        bone: u32,
        channel: Channel,
        resources: &GltfResources<'_>,
        keyframes: &mut Vec<Keyframe>,
    ) -> Result<Track, Invalid> {
        let (easing, per_time) = match self.interpolation.as_str() {
            "" | "LINEAR" => (Easing::LINEAR, 1),
            "STEP" => (Easing::STEP, 1),
            "CUBICSPLINE" => (Easing::CUBIC, 3),
            other => return Err(malformed(format!("has the unknown interpolation \"{other:.40}\""))),
        };
        let is_rotation = channel == Channel::ROTATION;
        let times = Accessor::open(resources, self.input, &[1])?;
        let values = Accessor::open(resources, self.output, &[if is_rotation { 4 } else { 3 }])?;
        let (first, count) = (keyframes.len(), times.count.saturating_mul(per_time));
        if count == 0 || values.count < count {
            return Err(malformed(format!("has {} times, and {} values for them", times.count, values.count)));
        }
        at_most("", first.saturating_add(count), MAX_KEYFRAMES, "or more keyframes, with those before it")?;
        let mut before = f32::MIN;
        for index in 0..count {
            let ([time], value) = (times.get(index / per_time), Vec4::from_array(values.get(index)));
            if !(value.is_finite() && (std::mem::replace(&mut before, time)..=f32::MAX).contains(&time)) {
                return Err(malformed(format!(
                    "has a keyframe, number {index}, that is out of order, NaN or infinite"
                )));
            }
            let is_tangent = easing == Easing::CUBIC && index % 3 != 1;
            let value = match is_rotation {
                true if is_tangent => value,
                true => value.normalize_or(Vec4::W),
                false => value.with_w(0.0),
            };
            keyframes.push(Keyframe { time, value: value.to_array() });
        }
        Ok(Track { bone, channel, easing, first: first as u32, count: count as u32 })
    }
}
