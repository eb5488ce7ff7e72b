//! Skeletal animation: sampling and blending clips to get a skinning matrix for each joint.

use glam::{Mat4, Quat, Vec4};

use super::{Bone, Channel, Clip, Easing, Keyframe, Playing, Rig, Track};

impl Rig {
    /// Blends the clips in `playing`, and appends each joint's skinning matrix (`model_from_mesh`) to `out`.
    ///
    /// A vertex is transformed by the weighted sum of its joints' matrices, instead of by its part's matrix.
    ///
    /// # Panics
    /// If the rig would not pass [`Rig::of`].
    pub fn pose(&self, playing: impl IntoIterator<Item = Playing>, out: &mut Vec<Mat4>) {
        // For each channel of each bone, this holds the weighted sum of the clips' offsets from the rest pose.
        let (mut deltas, mut total_weight) = (vec![[Vec4::ZERO; 3]; self.bones.len()], 0.0);
        for playing in playing.into_iter().filter(|playing| playing.weight > 0.0) {
            let Some(clip) = self.clips.get(playing.clip as usize) else { continue };
            let time = clip_time(clip, &playing);
            total_weight += playing.weight;
            for track in &self.tracks[clip.first as usize..][..clip.count as usize] {
                let (bone, channel) = (track.bone as usize, usize::from(track.channel.0));
                let keyframes = &self.keyframes[track.first as usize..][..track.count as usize];
                let (Some(&rest), Some(value)) =
                    (rest_pose(&self.bones[bone]).get(channel), sample(track, keyframes, time))
                else {
                    continue;
                };
                // q and −q are the same rotation, and only quaternions in the same hemisphere can be summed.
                let blended = rest * total_weight + deltas[bone][channel];
                let flipped = track.channel == Channel::ROTATION && value.dot(blended) < 0.0;
                deltas[bone][channel] += (if flipped { -value } else { value } - rest) * playing.weight;
            }
        }

        let mut model_from_bone: Vec<Mat4> = Vec::with_capacity(self.bones.len());
        for (bone, deltas) in self.bones.iter().zip(deltas) {
            let rest = rest_pose(bone);
            let [translation, rotation, scale] =
                std::array::from_fn(|channel| rest[channel] + deltas[channel] / f32::max(total_weight, 1.0));
            let rotation = Quat::from_vec4(rotation.normalize_or(Vec4::W));
            let local = Mat4::from_scale_rotation_translation(scale.truncate(), rotation, translation.truncate());
            model_from_bone.push(model_from_bone.get(bone.parent as usize).map_or(local, |parent| *parent * local));
        }
        let skinning_matrix = |bone: u32, from_mesh| model_from_bone[bone as usize] * Mat4::from_cols_array(from_mesh);
        out.extend(self.joints.iter().map(|joint| skinning_matrix(joint.bone, &joint.bone_from_mesh)));
    }
}

/// Returns a bone's rest pose, indexed by channel.
fn rest_pose(bone: &Bone) -> [Vec4; 3] {
    [bone.translation.extend(0.0), Vec4::from_array(bone.rotation), bone.scale.extend(0.0)]
}

fn clip_time(clip: &Clip, playing: &Playing) -> f32 {
    let loops = playing.flags & Playing::LOOPS != 0 && clip.seconds > 0.0;
    if loops { playing.time.rem_euclid(clip.seconds) } else { playing.time }
}

/// Samples a track at `time`. The value is clamped before the first keyframe and after the last.
fn sample(track: &Track, keyframes: &[Keyframe], time: f32) -> Option<Vec4> {
    let value = |keyframe: &Keyframe| Vec4::from_array(keyframe.value);
    let is_rotation = track.channel == Channel::ROTATION;
    if track.easing == Easing::CUBIC {
        let (from, to, t) = surrounding_knots(keyframes.as_chunks::<3>().0, time, |knot| knot[1].time)?;
        let (seconds, u) = (to[1].time - from[1].time, 1.0 - t);
        let tangents = (value(&from[2]) * u - value(&to[0]) * t) * (t * u * seconds);
        let curve = value(&from[1]).lerp(value(&to[1]), t * t * (3.0 - 2.0 * t)) + tangents;
        return Some(if is_rotation { curve.normalize_or(Vec4::W) } else { curve });
    }
    let (from, to, t) = surrounding_knots(keyframes, time, |keyframe| keyframe.time)?;
    Some(match track.easing {
        Easing::STEP => value(from),
        _ if is_rotation => Quat::from_array(from.value).slerp(Quat::from_array(to.value), t).into(),
        _ => value(from).lerp(value(to), t),
    })
}

/// Returns the knots on either side of `time`, and the interpolation factor between them.
fn surrounding_knots<T>(knots: &[T], time: f32, time_of: impl Fn(&T) -> f32) -> Option<(&T, &T, f32)> {
    let next = knots.partition_point(|knot| time_of(knot) <= time);
    let from = knots.get(next.saturating_sub(1))?;
    let to = knots.get(next).unwrap_or(from);
    let span = time_of(to) - time_of(from);
    Some((from, to, if span > 0.0 { (time - time_of(from)) / span } else { 0.0 }))
}
