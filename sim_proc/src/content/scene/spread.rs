//! Limits on what a few lines of a scene multiply into.

use super::Scene;
use super::entity::Templates;
use crate::content::source::Value;
use crate::content::{Body, Invalid};
use crate::limits::{MAX_COPIED_POINTS, MAX_SCATTER_CELLS, MAX_UNFROZEN_ENTITIES};

/// Refuses a file whose entities would copy too much of their templates' shapes, before any is read.
pub(super) fn check_copied_points(root: Value<'_>, templates: &Templates) -> Result<(), Invalid> {
    match copied_points(root, templates) {
        points if points > MAX_COPIED_POINTS => Err(Invalid::new(
            "template",
            format!(
                "has shapes that are copied to {points} points and triangles, and the limit is {MAX_COPIED_POINTS}"
            ),
            "put large shapes in models, which entities share, or place them with `repeat`",
        )),
        _ => Ok(()),
    }
}

/// What a table and those in it copy, or the tables of an array. Their faults are left for their readers.
fn copied_points(value: Value<'_>, templates: &Templates) -> usize {
    let template = value.get("template").and_then(|name| templates.get(name.text().ok()?));
    let items = if value.is_array() { value.items(Ok).unwrap_or_default() } else { Vec::new() };
    let inner = ["entity", "scatter", "parts"].into_iter().filter_map(|key| value.get(key)).chain(items);
    let body = value.get("body").and_then(|body| body.text().ok());
    let points = template.map_or(0, |template| {
        let is_dynamic = body.map_or(template.blueprint.body == Body::Dynamic, |body| body == "dynamic");
        template.points() + if is_dynamic { template.points_of_parts() } else { 0 }
    });
    points + inner.map(|it| copied_points(it, templates)).sum::<usize>()
}

/// Refuses a scatter that has more around one observer than could be live, or could be searched.
pub(super) fn check_scatters(scene: &Scene) -> Result<(), Invalid> {
    let cell = scene.settings.cell_size.metres();
    let width = scene.settings.live_radius.map_or(f64::INFINITY, |radius| 2.0 * radius + cell);
    for (index, scatter) in scene.scatters.iter().enumerate() {
        let (entities, sides) = scatter.within(width);
        let cells = (sides / cell).ceil().element_product() as u64;
        let (problem, cure) = if entities > MAX_UNFROZEN_ENTITIES {
            let problem =
                format!("puts {entities} entities around one observer, and {MAX_UNFROZEN_ENTITIES} can be live");
            (problem, "thin it out, or lower `live_radius` and `cell_size` in [world]")
        } else if cells > MAX_SCATTER_CELLS {
            let problem = format!("spans {cells} live cells, and the limit is {MAX_SCATTER_CELLS}");
            (problem, "narrow its `area`, or in [world] set a smaller `live_radius` or a larger `cell_size`")
        } else {
            continue;
        };
        return Err(Invalid::new(format!("scatter[{index}]"), problem, cure));
    }
    Ok(())
}
