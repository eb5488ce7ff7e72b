//! Reading an entity's `animation` and `fit`, which depend on its model.

use farfield_shm::coords::Convention;
use farfield_shm::wire::BlobId;
use glam::DVec2;

use super::value::{FromValue, Value, read_keys};
use crate::content::error::{SIZE_RANGE, require, within};
use crate::content::keys::{ClipKey, EntityKey};
use crate::content::{Blueprint, Clip, ClipSet, Invalid, Library, appearance};

pub(super) fn read_model_keys(
    table: Value<'_>,
    convention: Convention,
    blueprint: &mut Blueprint,
    library: &Library,
) -> Result<(), Invalid> {
    if let Some(clips) = table.key(EntityKey::Animation, |value| read_animation(value, blueprint.model, library))? {
        blueprint.animation = clips;
    }
    let fit =
        table.key(EntityKey::Fit, Value::one_or_two)?.map(|fit| fit.map(|size| convention.to_native().length(size)));
    let Some(DVec2 { x: least, y: most }) = fit else { return Ok(()) };
    within("fit", least, SIZE_RANGE)?;
    within("fit", most, least..=*SIZE_RANGE.end())?;
    require(blueprint.model.is_some(), "fit", "has no `model` to scale", "give a shape its own size")?;
    let drawn = appearance(&Blueprint { visible: true, ..blueprint.clone() }, library)?;
    let longest = drawn.map_or(0.0, |drawn| f64::from((drawn.bounds.max - drawn.bounds.min).max_element()));
    if longest > 0.0 {
        blueprint.scale *= longest.clamp(least, most) / longest;
    }
    Ok(())
}

/// Reads an `animation` key for an entity with this model. `true` means the model's first clip, if it has one.
fn read_animation(value: Value<'_>, model: Option<BlobId>, library: &Library) -> Result<Vec<Clip>, Invalid> {
    let clip_set = ClipSet::of(model, library)?;
    let clips = match value.read::<bool>() {
        Ok(plays) => return Ok(if plays { clip_set.default_clips() } else { Vec::new() }),
        Err(_) => read_clips(value)?,
    };
    Clip::indices(&clips, &clip_set.clips).map(|_| clips)
}

fn read_clips(value: Value<'_>) -> Result<Vec<Clip>, Invalid> {
    if value.is_array() { value.read() } else { Ok(vec![value.read()?]) }
}

impl Clip {
    /// Reads a name, an object with the keys of a scene's `animation`, or an array of those.
    pub(crate) fn list_from_json(json: &serde_json::Value) -> Result<Vec<Self>, Invalid> {
        if json.is_null() {
            Ok(Vec::new())
        } else {
            read_clips(Value::Json(json)).map_err(|error| error.under("animation"))
        }
    }
}

impl FromValue for Clip {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        if !value.is_table() {
            return value.text().map(Self::named);
        }
        let mut clip = Self::named("");
        read_keys!(value, |value| {
            ClipKey::Clip => clip.name = value.text()?.to_owned(),
            ClipKey::Speed => clip.speed = value.read()?,
            ClipKey::Weight => clip.weight = value.read()?,
            ClipKey::Loop => clip.loops = value.read()?,
            ClipKey::Start => clip.start = value.read()?,
        })?;
        value
            .get(ClipKey::Clip)
            .map(|_| clip)
            .ok_or_else(|| Invalid::new("", "names no `clip`", "add one, such as `clip = \"Walk\"`"))
    }
}
