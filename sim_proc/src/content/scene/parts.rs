//! An entity's `parts`: a model that is put together from shapes.

use super::entity::{EntityReader, Templates};
use crate::content::invalid::at_most;
use crate::content::source::Value;
use crate::content::{Blueprint, Invalid, Spawn};
use crate::limits::MAX_ENTITY_PARTS;

const KEYS: [&str; 9] =
    ["template", "shape", "position", "rotation", "ypr", "color", "roughness", "metallic", "emissive"];

impl EntityReader<'_> {
    /// Gives `whole` the parts, and the model that they make.
    pub(super) fn parts(
        &mut self,
        tables: Value<'_>,
        templates: &Templates,
        whole: &mut Blueprint,
    ) -> Result<(), Invalid> {
        let tables = tables.items(Ok)?;
        at_most("", tables.len(), MAX_ENTITY_PARTS, "parts")?;
        let pieces = tables.into_iter().enumerate().map(|(index, table)| {
            let known =
                table.each_key(|key, _| if KEYS.contains(&key) { Ok(()) } else { Err(Value::unknown_key(key, &KEYS)) });
            known
                .and_then(|()| self.read(table, templates, &[]))
                .map_err(|error| error.under(format_args!("[{index}]")))
        });
        let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
        let Blueprint { model, parts, .. } = Spawn::of_parts(&pieces, self.library)?.blueprint;
        (whole.model, whole.parts) = (model, parts);
        Ok(())
    }
}
