//! The keys of an entity that can be read only once its model is known.

use farfield_shm::coords::Convention;
use glam::DVec2;

use crate::content::clip::read_animation;
use crate::content::invalid::{require, within};
use crate::content::rules::SIZES;
use crate::content::source::Value;
use crate::content::{Blueprint, Invalid, Library, appearance};

pub(super) fn read_model_keys(
    table: Value<'_>,
    convention: Convention,
    blueprint: &mut Blueprint,
    library: &Library,
) -> Result<(), Invalid> {
    if let Some(clips) = table.key("animation", |value| read_animation(value, blueprint.model, library))? {
        blueprint.animation = clips;
    }
    let fit = table.key("fit", Value::one_or_two)?.map(|fit| fit.map(|size| convention.to_native().length(size)));
    let Some(DVec2 { x: least, y: most }) = fit else { return Ok(()) };
    within("fit", least, SIZES)?;
    within("fit", most, least..=*SIZES.end())?;
    require(blueprint.model.is_some(), "fit", "has no `model` to scale", "give a shape its own size")?;
    let drawn = appearance(&Blueprint { visible: true, ..blueprint.clone() }, library)?;
    let longest = drawn.map_or(0.0, |drawn| f64::from((drawn.bounds.max - drawn.bounds.min).max_element()));
    if longest > 0.0 {
        blueprint.scale *= longest.clamp(least, most) / longest;
    }
    Ok(())
}
