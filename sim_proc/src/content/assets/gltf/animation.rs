//! Converting glTF animations to clips.

use farfield_shm::limits::MAX_CLIP_NAME_BYTES;
use farfield_shm::wire::{Channel, Clip, Easing, Keyframe, Rig, Track};
use glam::Vec4;
use serde::Deserialize;

use super::accessor::Accessor;
use super::document::{item, malformed};
use super::morph::rest_weights;
use super::resources::GltfResources;
use super::rig::BoneBuilder;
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

/// The values of a sampler that one track takes.
#[derive(Clone, Copy)]
enum Lane {
    /// All of them, for this property of a node.
    Node(Channel),
    /// Those for one of `targets` morph targets. The track holds their difference from the weight at `rest`.
    Weight { target: usize, targets: usize, rest: f32 },
}

impl AnimationChannel {
    /// Returns the bone and the lane of each track that the channel becomes.
    fn lanes(&self, rig: &mut Rig, skeleton: &mut BoneBuilder<'_>) -> Result<Vec<(u32, Lane)>, Invalid> {
        let Some(node) = self.target.node else { return Ok(Vec::new()) };
        let channel = match self.target.path.as_str() {
            "translation" => Channel::TRANSLATION,
            "rotation" => Channel::ROTATION,
            "scale" => Channel::SCALE,
            "weights" => {
                let Some(mesh) = item(&skeleton.document.nodes, node, "nodes")?.mesh else { return Ok(Vec::new()) };
                let weights = rest_weights(skeleton.document, mesh, Some(node))?;
                let targets = weights.len();
                let lanes =
                    weights.into_iter().enumerate().map(|(target, rest)| Lane::Weight { target, targets, rest });
                return Ok(skeleton.weight_bones_of(rig, node, targets)?.zip(lanes).collect());
            }
            _ => return Ok(Vec::new()),
        };
        Ok(vec![(skeleton.bone_of(rig, node)?, Lane::Node(channel))])
    }
}

impl GltfAnimation {
    /// Adds the animation to `rig` as a clip, unless it moves no node and no morph target.
    pub fn add_to(
        &self,
        rig: &mut Rig,
        resources: &GltfResources<'_>,
        skeleton: &mut BoneBuilder<'_>,
    ) -> Result<(), Invalid> {
        let (first, mut seconds) = (rig.tracks.len() as u32, 0.0_f32);
        for (index, channel) in self.channels.iter().enumerate() {
            let added = channel.lanes(rig, skeleton).and_then(|lanes| {
                for (bone, lane) in lanes {
                    let sampler = item(&self.samplers, channel.sampler, "samplers")?;
                    rig.tracks.push(sampler.read(bone, lane, resources, &mut rig.keyframes)?);
                    seconds = seconds.max(rig.keyframes.last().map_or(0.0, |last| last.time));
                }
                Ok(())
            });
            added.map_err(|error| error.under(format_args!("channels[{index}]")))?;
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
        lane: Lane,
        resources: &GltfResources<'_>,
        keyframes: &mut Vec<Keyframe>,
    ) -> Result<Track, Invalid> {
        let (easing, per_time) = match self.interpolation.as_str() {
            "" | "LINEAR" => (Easing::LINEAR, 1),
            "STEP" => (Easing::STEP, 1),
            "CUBICSPLINE" => (Easing::CUBIC, 3),
            other => return Err(malformed(format!("has the unknown interpolation \"{other:.40}\""))),
        };
        let (channel, width, per_key) = match lane {
            Lane::Node(channel) => (channel, if channel == Channel::ROTATION { 4 } else { 3 }, 1),
            Lane::Weight { targets, .. } => (Channel::TRANSLATION, 1, targets),
        };
        let times = Accessor::open(resources, self.input, &[1])?;
        let values = Accessor::open(resources, self.output, &[width])?;
        let (first, count) = (keyframes.len(), times.count.saturating_mul(per_time));
        if count == 0 || values.count / per_key < count {
            return Err(malformed(format!("has {} times, and {} values for them", times.count, values.count)));
        }
        at_most("", first.saturating_add(count), MAX_KEYFRAMES, "or more keyframes, with those before it")?;
        let mut before = f32::MIN;
        for index in 0..count {
            let ([time], is_tangent) = (times.get(index / per_time), easing == Easing::CUBIC && index % 3 != 1);
            let value = match lane {
                Lane::Node(_) => Vec4::from_array(values.get(index)),
                Lane::Weight { target, rest, .. } => {
                    let [weight] = values.get(index * per_key + target);
                    Vec4::ZERO.with_x(if is_tangent { weight } else { weight - rest })
                }
            };
            if !(value.is_finite() && (std::mem::replace(&mut before, time)..=f32::MAX).contains(&time)) {
                return Err(malformed(format!(
                    "has a keyframe, number {index}, that is out of order, NaN or infinite"
                )));
            }
            let value = match channel == Channel::ROTATION {
                true if is_tangent => value,
                true => value.normalize_or(Vec4::W),
                false => value.with_w(0.0),
            };
            keyframes.push(Keyframe { time, value: value.to_array() });
        }
        Ok(Track { bone, channel, easing, first: first as u32, count: count as u32 })
    }
}
