//! Help texts for TOML syntax errors.

use std::path::Path;

use crate::content::SceneError;

/// Characters that word processors, web pages and other systems bring in, with the help text for each.
const SUSPECT_CHARACTERS: [(&[char], &str); 6] = [
    (&['\r'], "save it with LF or CRLF line endings, not CR alone"),
    (&['\u{a0}', '\u{200b}', '\u{202f}', '\u{3000}'], "this line has a no-break or invisible space: retype it"),
    (&['“', '”', '‘', '’'], "use plain quotes (\"), not typographic ones"),
    (&['−', '–'], "use a plain minus sign (-)"),
    (&['`'], "remove the Markdown backticks"),
    (&['\\'], "write paths with /, or in single quotes"),
];

pub(super) fn syntax_error(error: &toml::de::Error, text: &str, name: &Path) -> SceneError {
    let span = error.span().unwrap_or(0..0);
    let line_start = text[..text.floor_char_boundary(span.start)].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let help = match SUSPECT_CHARACTERS.iter().find(|(characters, _)| line.contains(*characters)) {
        _ if error.message().contains("duplicate key") => {
            "give each key and each [table] once; every entity starts with its own [[entity]]"
        }
        Some((_, help)) => help,
        None => "write `key = value`, with text in quotes, arrays as [1, 2, 3] and tables as { key = value }",
    };
    SceneError::new(name, &format!("it is not valid TOML: {}", error.message()), help).at(text, span)
}
