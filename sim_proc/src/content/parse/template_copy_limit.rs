//! The limit on how much geometry a scene may copy from its templates.

use super::entity::Templates;
use super::value::Value;
use crate::content::keys::{EntityKey, SceneKey};
use crate::content::{Body, Invalid};
use crate::limits::MAX_COPIED_POINTS;

/// Refuses a file whose entities would copy too much of their templates' shapes, before any entity is read.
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

/// Returns the points and triangles that a table or an array of tables copies, including nested ones. Errors in them
/// are left for their own readers to report.
fn copied_points(value: Value<'_>, templates: &Templates) -> usize {
    let template = value.get(EntityKey::Template).and_then(|name| templates.get(name.text().ok()?));
    let items = if value.is_array() { value.items(Ok).unwrap_or_default() } else { Vec::new() };
    let inner = [value.get(SceneKey::Entity), value.get(SceneKey::Scatter), value.get(EntityKey::Parts)]
        .into_iter()
        .flatten()
        .chain(items);
    let body = value.get(EntityKey::Body).and_then(|body| body.text().ok());
    let points = template.map_or(0, |template| {
        let is_dynamic = body.map_or(template.blueprint.body == Body::Dynamic, |body| body == "dynamic");
        template.points() + if is_dynamic { template.points_of_parts() } else { 0 }
    });
    points + inner.map(|it| copied_points(it, templates)).sum::<usize>()
}
