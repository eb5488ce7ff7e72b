//! Small functions that the fuzz targets share.

use crate::world::Random;

/// Converts an error to its message, for `map_err`.
pub fn error_text(error: impl ToString) -> String {
    error.to_string()
}

/// Returns one of `choices` at random.
pub fn pick<'a, T>(choices: &'a [T], random: &mut Random) -> &'a T {
    &choices[random.index(choices.len())]
}
