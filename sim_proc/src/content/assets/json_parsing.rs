//! Parsing JSON that other programs wrote, with errors that point into the file.

use std::borrow::Cow;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::content::SceneError;

/// Every whole number up to this is exact in an `f64`.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

/// Parses the text of the file `name`, in which `3.0` is an integer. `what` says what the file should be, and `help`
/// what to do if it isn't.
pub(in crate::content) fn parse_json<T: DeserializeOwned>(
    text: &str,
    name: &Path,
    (what, help): (&str, &str),
) -> Result<T, SceneError> {
    let plain = with_plain_integers(text);
    serde_json::from_str(&plain).map_err(|error| {
        let text = if plain.len() == text.len() { text } else { &plain };
        let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = line_start + error.column().saturating_sub(1);
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
        let fault = if error.is_eof() { "it is truncated".to_owned() } else { format!("it is not {what}") };
        SceneError::new(name, &format!("{fault}: {message:.200}"), help).at(text, at..at + 1)
    })
}

/// Rewrites each whole number without a fraction or an exponent. It is padded, so that what follows keeps its place.
fn with_plain_integers(text: &str) -> Cow<'_, str> {
    let (bytes, mut plain) = (text.as_bytes(), String::new());
    let (mut at, mut copied, mut is_in_string) = (0, 0, false);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' if is_in_string => at += 1,
            b'-' | b'0'..=b'9' if !is_in_string => {
                at += bytes[at..].iter().take_while(|byte| byte.is_ascii_digit() || b".eE+-".contains(byte)).count();
                if let Some(whole) = whole_number(&text[start..at]) {
                    plain.push_str(&text[copied..start]);
                    plain.push_str(&format!("{whole:>width$}", width = at - start));
                    copied = at;
                }
            }
            _ => {}
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(plain + &text[copied..]) }
}

/// Returns the value of a number that is written as a decimal but is whole. Negative zero is no integer.
fn whole_number(written: &str) -> Option<i64> {
    let value: f64 = written.contains(['.', 'e', 'E']).then(|| serde_json::from_str(written).ok())??;
    (value.abs() <= MAX_EXACT && (value as i64 as f64).to_bits() == value.to_bits()).then_some(value as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_numbers_outside_strings_are_rewritten() {
        let text = r#"{"a\"3.0é": [3.0, -2.00, 1e3, 2.5, -0.0, 1e300, 7, 3., "\\", 0.0]}"#;
        let plain = r#"{"a\"3.0é": [  3,    -2, 1000, 2.5, -0.0, 1e300, 7, 3., "\\",   0]}"#;
        assert_eq!(with_plain_integers(text), plain);
    }
}
