//! Why a description is refused, and the checks on single numbers that every rule is made of.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::limits::MAX_NAME_BYTES;

/// A value that breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}; {cure}", self.statement())]
#[non_exhaustive]
pub struct Invalid {
    /// Its key as a scene file spells it, such as `shape.box`.
    pub key: String,
    /// What is wrong with it: the rest of a sentence that starts with the key.
    pub problem: String,
    /// What to do about it.
    pub cure: String,
}

impl Invalid {
    /// Says that `key` has a `problem`, and how to `cure` it.
    pub(crate) fn new(key: impl Into<String>, problem: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { key: key.into(), problem: problem.into(), cure: cure.into() }
    }

    /// The same fault, as seen from the table or array that holds its key at `parent`.
    pub(crate) fn under(mut self, parent: impl Display) -> Self {
        let dot = if self.key.is_empty() || self.key.starts_with('[') { "" } else { "." };
        self.key = format!("{parent}{dot}{}", self.key);
        self
    }

    /// The same fault, saying which space has it.
    pub(super) fn of_space(self, name: &str) -> Self {
        if name.is_empty() { self } else { Self { problem: format!("of \"{name:.64}\" {}", self.problem), ..self } }
    }

    /// The key and its problem.
    pub(super) fn statement(&self) -> String {
        match self.key.as_str() {
            "" => format!("it {}", self.problem),
            key => format!("`{key}` {}", self.problem),
        }
    }
}

/// The choice that `word` is most likely a slip for, if any is near.
pub(super) fn nearest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(MAX_NAME_BYTES).collect::<String>().to_lowercase();
    let scored = choices.into_iter().filter_map(|choice| {
        let lower = choice.to_lowercase();
        let distance = strsim::damerau_levenshtein(&word, &lower);
        let shortened = word.len().min(lower.len()) >= 3 && (lower.starts_with(&word) || word.starts_with(&lower));
        (shortened || distance <= word.len().max(lower.len()).div_ceil(4)).then_some((distance, choice))
    });
    scored.min().map(|(_, choice)| choice)
}

/// The cure for a word that is none of the `choices`.
pub(super) fn suggest(word: &str, choices: &[&str]) -> String {
    match nearest(word, choices.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None if choices.is_empty() => "there are none to choose from, so define it first".to_owned(),
        None => format!("use one of `{}`", choices[..choices.len().min(64)].join("`, `")),
    }
}

pub(super) fn require(holds: bool, key: &str, problem: &str, cure: &str) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid::new(key, problem, cure)) }
}

/// NaN is within no range.
pub(super) fn within(key: &str, value: impl Into<f64>, range: RangeInclusive<f64>) -> Result<(), Invalid> {
    let (is_narrow, value) = (size_of_val(&value) < size_of::<f64>(), value.into());
    // An end that is written as an f32 may have been rounded outward.
    let is_an_end = is_narrow && [range.start(), range.end()].iter().any(|&&end| f64::from(end as f32) == value);
    if is_an_end || range.contains(&value) {
        return Ok(());
    }
    let problem = match value {
        _ if value.is_nan() => "is not a number (NaN)".to_owned(),
        _ if value.is_infinite() => "is infinite".to_owned(),
        _ if value < 0.0 && *range.start() >= 0.0 => format!("is negative ({})", brief(value)),
        _ => format!("is out of range ({})", brief(value)),
    };
    Err(Invalid::new(key, problem, format!("use a number from {} to {}", brief(*range.start()), brief(*range.end()))))
}

pub(super) fn all_within<T: Into<f64>>(
    key: &str,
    values: impl Into<[T; 3]>,
    range: RangeInclusive<f64>,
) -> Result<(), Invalid> {
    values.into().into_iter().try_for_each(|value| within(key, value, range.clone()))
}

pub(super) fn at_most<T: PartialOrd + Display>(key: &str, count: T, limit: T, things: &str) -> Result<(), Invalid> {
    if count <= limit {
        return Ok(());
    }
    Err(Invalid::new(key, format!("has {count} {things}"), format!("use at most {limit}")))
}

/// A number as a person would write it.
fn brief(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e7).contains(&value.abs()) {
        format!("{value:e}")
    } else if f64::from(value as f32) == value {
        (value as f32).to_string()
    } else {
        value.to_string()
    }
}
