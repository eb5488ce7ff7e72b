//! From the clips that an entity plays to a matrix for each joint.

use glam::{Mat4, Quat, Vec4};

use super::{Bone, Channel, Clip, Easing, Keyframe, Playing, Rig, Track};

impl Rig {
    /// Appends each joint's `model_from_mesh` to `out`, for the blend of `playing`. A vertex is placed
    /// by the weighted sum of its joints' matrices, in place of its part's own.
    ///
    /// # Panics
    /// If the rig would not pass [`Rig::of`].
    pub fn pose(&self, playing: impl IntoIterator<Item = Playing>, out: &mut Vec<Mat4>) {
        // For each channel of each bone, the weighted sum of how far clips take it from rest.
        let (mut moved, mut total) = (vec![[Vec4::ZERO; 3]; self.bones.len()], 0.0);
        for playing in playing.into_iter().filter(|playing| playing.weight > 0.0) {
            let Some(clip) = self.clips.get(playing.clip as usize) else { continue };
            let time = time_in(clip, &playing);
            total += playing.weight;
            for track in &self.tracks[clip.first as usize..][..clip.count as usize] {
                let (bone, channel) = (track.bone as usize, usize::from(track.channel.0));
                let keyframes = &self.keyframes[track.first as usize..][..track.count as usize];
                let (Some(&rest), Some(value)) =
                    (at_rest(&self.bones[bone]).get(channel), sample(track, keyframes, time))
                else {
                    continue;
                };
                // q and −q are one rotation, and only those on one side of the sphere can be added.
                let so_far = rest * total + moved[bone][channel];
                let flipped = track.channel == Channel::ROTATION && value.dot(so_far) < 0.0;
                moved[bone][channel] += (if flipped { -value } else { value } - rest) * playing.weight;
            }
        }

        let mut model_from_bone: Vec<Mat4> = Vec::with_capacity(self.bones.len());
        for (bone, moved) in self.bones.iter().zip(moved) {
            let rest = at_rest(bone);
            let [translation, rotation, scale] = std::array::from_fn(|at| rest[at] + moved[at] / f32::max(total, 1.0));
            let rotation = Quat::from_vec4(rotation.normalize_or(Vec4::W));
            let local = Mat4::from_scale_rotation_translation(scale.truncate(), rotation, translation.truncate());
            model_from_bone.push(model_from_bone.get(bone.parent as usize).map_or(local, |parent| *parent * local));
        }
        let placed = |bone: u32, from_mesh| model_from_bone[bone as usize] * Mat4::from_cols_array(from_mesh);
        out.extend(self.joints.iter().map(|joint| placed(joint.bone, &joint.bone_from_mesh)));
    }
}

/// By channel.
fn at_rest(bone: &Bone) -> [Vec4; 3] {
    [bone.translation.extend(0.0), Vec4::from_array(bone.rotation), bone.scale.extend(0.0)]
}

fn time_in(clip: &Clip, playing: &Playing) -> f32 {
    let loops = playing.flags & Playing::LOOPS != 0 && clip.seconds > 0.0;
    if loops { playing.time.rem_euclid(clip.seconds) } else { playing.time }
}

/// A track's value at `time`. Beyond its first and last keyframe it holds still.
fn sample(track: &Track, keyframes: &[Keyframe], time: f32) -> Option<Vec4> {
    let value = |keyframe: &Keyframe| Vec4::from_array(keyframe.value);
    let turns = track.channel == Channel::ROTATION;
    if track.easing == Easing::CUBIC {
        let (from, to, t) = around(keyframes.as_chunks::<3>().0, time, |knot| knot[1].time)?;
        let (seconds, u) = (to[1].time - from[1].time, 1.0 - t);
        let slopes = (value(&from[2]) * u - value(&to[0]) * t) * (t * u * seconds);
        let curve = value(&from[1]).lerp(value(&to[1]), t * t * (3.0 - 2.0 * t)) + slopes;
        return Some(if turns { curve.normalize_or(Vec4::W) } else { curve });
    }
    let (from, to, t) = around(keyframes, time, |keyframe| keyframe.time)?;
    Some(match track.easing {
        Easing::STEP => value(from),
        _ if turns => Quat::from_array(from.value).slerp(Quat::from_array(to.value), t).into(),
        _ => value(from).lerp(value(to), t),
    })
}

/// The knots on either side of `time`, and how far it is from the one to the other.
fn around<T>(knots: &[T], time: f32, time_of: impl Fn(&T) -> f32) -> Option<(&T, &T, f32)> {
    let next = knots.partition_point(|knot| time_of(knot) <= time);
    let from = knots.get(next.saturating_sub(1))?;
    let to = knots.get(next).unwrap_or(from);
    let span = time_of(to) - time_of(from);
    Some((from, to, if span > 0.0 { (time - time_of(from)) / span } else { 0.0 }))
}
