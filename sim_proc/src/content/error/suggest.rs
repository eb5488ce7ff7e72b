//! "Did you mean" suggestions for misspelt words.

use crate::limits::MAX_NAME_BYTES;

/// Returns the choice that `word` is most likely a misspelling of, if any is close.
pub(in crate::content) fn closest_match<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(MAX_NAME_BYTES).collect::<String>().to_lowercase();
    let scored = choices.into_iter().filter_map(|choice| {
        let lower = choice.to_lowercase();
        let distance = strsim::damerau_levenshtein(&word, &lower);
        let shortened = word.len().min(lower.len()) >= 3 && (lower.starts_with(&word) || word.starts_with(&lower));
        (shortened || distance <= word.len().max(lower.len()).div_ceil(4)).then_some((distance, choice))
    });
    scored.min().map(|(_, choice)| choice)
}

/// Returns the help text for a word that is none of the `choices`.
pub(in crate::content) fn suggest(word: &str, choices: &[&str]) -> String {
    match closest_match(word, choices.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None if choices.is_empty() => "there are none to choose from, so define it first".to_owned(),
        None => format!("use one of `{}`", choices[..choices.len().min(64)].join("`, `")),
    }
}
