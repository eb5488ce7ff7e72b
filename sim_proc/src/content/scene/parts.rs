//! An entity's `parts`: a model that is put together from shapes.

use farfield_shm::wire::BlobId;

use super::entity::{EntityReader, Templates};
use crate::content::Invalid;
use crate::content::geometry::assemble;
use crate::content::invalid::{at_most, require};
use crate::content::source::Value;
use crate::limits::MAX_ENTITY_PARTS;

const KEYS: [&str; 9] =
    ["template", "shape", "position", "rotation", "ypr", "color", "roughness", "metallic", "emissive"];

impl EntityReader<'_> {
    pub(super) fn parts(&mut self, tables: Value<'_>, templates: &Templates) -> Result<BlobId, Invalid> {
        let tables = tables.items(Ok)?;
        require(!tables.is_empty(), "", "is empty", "list some, such as `[{ shape = { box = 1 } }]`")?;
        at_most("", tables.len(), MAX_ENTITY_PARTS, "parts")?;
        let pieces = tables.into_iter().enumerate().map(|(index, table)| {
            let known =
                table.each_key(|key, _| if KEYS.contains(&key) { Ok(()) } else { Err(Value::unknown_key(key, &KEYS)) });
            known
                .and_then(|()| self.read(table, templates, &[]))
                .map_err(|error| error.under(format_args!("[{index}]")))
        });
        let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
        assemble(&pieces, self.library)
    }
}
