//! The description of an animation clip to play, which scenes, games and commands share.

use farfield_shm::wire;
use serde::{Deserialize, Serialize};

use crate::content::Invalid;
use crate::content::error::{at_most, suggest, within};
use crate::limits::{MAX_BLENDED_CLIPS, MAX_CLIP_SECONDS, MAX_CLIP_SPEED};

/// One of a model's animation clips, and how to play it.
///
/// ```
/// use farfield_sim::content::Clip;
///
/// let trot = [Clip::named("Walk").weight(0.7), Clip::named("Run").weight(0.3).speed(0.8)];
/// let wave = Clip::named("Wave").once().starting_at(0.0);
/// ```
#[doc(alias = "AnimationClip")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clip {
    /// The clip's name in the model. An unnamed clip is named by its index, from `"0"`.
    pub name: String,
    /// The playback rate: the clip's seconds in one simulated second. A negative speed plays it backwards.
    pub speed: f64,
    /// The blend weight. If the weights add up to less than 1, the rest pose makes up the remainder.
    pub weight: f64,
    /// Whether the clip repeats. Otherwise it holds its last pose.
    pub loops: bool,
    /// The time in the clip to start from, in seconds. Without one, a clip that is already playing continues.
    pub start: Option<f64>,
}

impl Clip {
    /// Returns the clip with this name, looping at full weight and normal speed.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), speed: 1.0, weight: 1.0, loops: true, start: None }
    }

    /// Sets the [`speed`](Self#structfield.speed).
    #[must_use]
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Sets the [`weight`](Self#structfield.weight).
    #[must_use]
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Makes the clip play once and hold its last pose.
    #[must_use]
    pub fn once(self) -> Self {
        Self { loops: false, ..self }
    }

    /// Makes the clip start this many seconds in, even if it is already playing.
    #[must_use]
    pub fn starting_at(self, seconds: f64) -> Self {
        Self { start: Some(seconds), ..self }
    }

    /// Validates each of `clips`, and returns its index among the model's `available` clips.
    pub(crate) fn find_all(clips: &[Self], available: &[wire::Clip]) -> Result<Vec<usize>, Invalid> {
        Self::indices(clips, available).map_err(|error| error.under("animation"))
    }

    pub(in crate::content) fn indices(clips: &[Self], available: &[wire::Clip]) -> Result<Vec<usize>, Invalid> {
        at_most("", clips.len(), MAX_BLENDED_CLIPS, "clips")?;
        clips.iter().map(|clip| clip.find(available)).collect()
    }

    fn find(&self, available: &[wire::Clip]) -> Result<usize, Invalid> {
        within("speed", self.speed, -MAX_CLIP_SPEED..=MAX_CLIP_SPEED)?;
        within("weight", self.weight, 0.0..=1.0)?;
        within("start", self.start.unwrap_or_default(), 0.0..=MAX_CLIP_SECONDS)?;
        available.iter().position(|clip| clip.name() == self.name).ok_or_else(|| {
            let names: Vec<&str> = available.iter().map(wire::Clip::name).collect();
            let help =
                if names.is_empty() { "use a model with animations".into() } else { suggest(&self.name, &names) };
            Invalid::new("", format!("names the clip \"{:.100}\", which the entity's model lacks", self.name), help)
        })
    }
}
