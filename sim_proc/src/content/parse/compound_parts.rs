//! Reading an entity's `parts`: a compound of shapes.

use super::entity::{EntityReader, Templates};
use super::value::Value;
use crate::content::error::at_most;
use crate::content::keys::{Key, PartKey};
use crate::content::{Blueprint, Invalid, Spawn};
use crate::limits::MAX_ENTITY_PARTS;

impl EntityReader<'_> {
    /// Reads the parts into `whole`, and gives it the model that they make.
    pub(super) fn parts(
        &mut self,
        tables: Value<'_>,
        templates: &Templates,
        whole: &mut Blueprint,
    ) -> Result<(), Invalid> {
        let tables = tables.items(Ok)?;
        at_most("", tables.len(), MAX_ENTITY_PARTS, "parts")?;
        let pieces = tables.into_iter().enumerate().map(|(index, table)| {
            table
                .check_keys(PartKey::TABLE)
                .and_then(|()| self.read(table, templates, PartKey::TABLE))
                .map_err(|error| error.under(format_args!("[{index}]")))
        });
        let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
        let Blueprint { model, parts, .. } = Spawn::of_parts(&pieces, self.library)?.blueprint;
        (whole.model, whole.parts) = (model, parts);
        Ok(())
    }
}
