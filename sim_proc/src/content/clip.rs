//! A clip to play, as scenes, games and commands all name it.

use farfield_shm::wire::{self, BlobId, Model};
use serde::{Deserialize, Serialize};

use super::geometry::unreadable;
use super::invalid::{at_most, suggest, within};
use super::source::{FromValue, Value, read_keys};
use super::{Invalid, Library};
use crate::limits::{MAX_BLENDED_CLIPS, MAX_CLIP_SECONDS, MAX_CLIP_SPEED};

/// One of a model's clips, and how to play it.
///
/// ```
/// use farfield_sim::content::Clip;
///
/// let trot = [Clip::named("Walk").weight(0.7), Clip::named("Run").weight(0.3).speed(0.8)];
/// let wave = Clip::named("Wave").once().starting_at(0.0);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clip {
    /// Its name in the model. One that has none there is named by its number, from `"0"`.
    pub name: String,
    /// Its seconds in a simulated second. A negative speed plays it backwards.
    pub speed: f64,
    /// Its share of the pose. Shares that add up to less than 1 leave the rest at rest.
    pub weight: f64,
    /// Whether it starts again at its end. Otherwise it holds its last pose.
    pub loops: bool,
    /// Seconds into it to start from. Without this, a clip that is already playing goes on.
    pub start: Option<f64>,
}

impl Clip {
    /// The clip of that name, looping at full weight and its own speed.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), speed: 1.0, weight: 1.0, loops: true, start: None }
    }

    /// Sets its [`speed`](Self#structfield.speed).
    #[must_use]
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Sets its [`weight`](Self#structfield.weight).
    #[must_use]
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Has it hold its last pose.
    #[must_use]
    pub fn once(self) -> Self {
        Self { loops: false, ..self }
    }

    /// Has it start this many seconds in, even if it is playing already.
    #[must_use]
    pub fn starting_at(self, seconds: f64) -> Self {
        Self { start: Some(seconds), ..self }
    }

    /// Reads a name, an object with the keys of a scene's `animation`, or an array of those.
    pub(crate) fn list_from_json(json: &serde_json::Value) -> Result<Vec<Self>, Invalid> {
        if json.is_null() {
            Ok(Vec::new())
        } else {
            read_clips(Value::Json(json)).map_err(|error| error.under("animation"))
        }
    }

    /// Checks each of `clips`, and finds its index among those that a model has.
    pub(crate) fn find_all(clips: &[Self], known: &[wire::Clip]) -> Result<Vec<usize>, Invalid> {
        Self::indices(clips, known).map_err(|error| error.under("animation"))
    }

    fn indices(clips: &[Self], known: &[wire::Clip]) -> Result<Vec<usize>, Invalid> {
        at_most("", clips.len(), MAX_BLENDED_CLIPS, "clips")?;
        clips.iter().map(|clip| clip.find(known)).collect()
    }

    fn find(&self, known: &[wire::Clip]) -> Result<usize, Invalid> {
        within("speed", self.speed, -MAX_CLIP_SPEED..=MAX_CLIP_SPEED)?;
        within("weight", self.weight, 0.0..=1.0)?;
        within("start", self.start.unwrap_or_default(), 0.0..=MAX_CLIP_SECONDS)?;
        known.iter().position(|clip| clip.name() == self.name).ok_or_else(|| {
            let names: Vec<&str> = known.iter().map(wire::Clip::name).collect();
            let cure =
                if names.is_empty() { "use a model with animations".into() } else { suggest(&self.name, &names) };
            Invalid::new("", format!("names the clip \"{:.100}\", which the entity's model lacks", self.name), cure)
        })
    }
}

/// What a model can do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Repertoire {
    pub clips: Vec<wire::Clip>,
    /// In no pose does it stray farther from its origin, before it is scaled.
    pub reach: f32,
}

impl Repertoire {
    pub fn of(model: Option<BlobId>, library: &Library) -> Result<Self, Invalid> {
        let Some(model) = model else { return Ok(Self::default()) };
        let bytes = library.require(model, "model")?;
        let container = Model::parse(&bytes).map_err(unreadable)?.container;
        let skins = container.records::<wire::Skin>().map_err(unreadable)?;
        let reach = skins.iter().map(|skin| skin.reach).fold(0.0, f32::max);
        Ok(Self { clips: container.records().map_err(unreadable)?.iter().collect(), reach })
    }

    /// What a model plays when nobody has chosen: its first clip.
    pub fn opening(&self) -> Vec<Clip> {
        self.clips.iter().take(1).map(|clip| Clip::named(clip.name())).collect()
    }
}

/// An `animation` key, for an entity that has this model. `true` is its first clip, if it has one.
pub(super) fn read_animation(value: Value<'_>, model: Option<BlobId>, library: &Library) -> Result<Vec<Clip>, Invalid> {
    let repertoire = Repertoire::of(model, library)?;
    let clips = match value.read::<bool>() {
        Ok(plays) => return Ok(if plays { repertoire.opening() } else { Vec::new() }),
        Err(_) => read_clips(value)?,
    };
    Clip::indices(&clips, &repertoire.clips).map(|_| clips)
}

fn read_clips(value: Value<'_>) -> Result<Vec<Clip>, Invalid> {
    if value.is_array() { value.read() } else { Ok(vec![value.read()?]) }
}

impl FromValue for Clip {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        if !value.is_table() {
            return value.text().map(Self::named);
        }
        let mut clip = Self::named("");
        read_keys!(value, |value| {
            "clip" => clip.name = value.text()?.to_owned(),
            "speed" => clip.speed = value.read()?,
            "weight" => clip.weight = value.read()?,
            "loop" => clip.loops = value.read()?,
            "start" => clip.start = value.read()?,
        })?;
        value
            .get("clip")
            .map(|_| clip)
            .ok_or_else(|| Invalid::new("", "names no `clip`", "add one, such as `clip = \"Walk\"`"))
    }
}
