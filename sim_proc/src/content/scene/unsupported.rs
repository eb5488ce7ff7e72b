//! Keys that the format reserves, and of which this version reads only the default.

use crate::content::Invalid;
use crate::content::invalid::require;
use crate::content::source::Value;

const UNSUPPORTED: &str = "is not supported by this version of Farfield";

pub(super) fn require_format(value: Value<'_>) -> Result<(), Invalid> {
    let format: u32 = value.read()?;
    require(format == 1, "", &format!("is {format}, which {UNSUPPORTED}"), "use `format = 1`, or a newer Farfield")
}
