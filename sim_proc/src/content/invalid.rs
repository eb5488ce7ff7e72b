//! Why a description is refused, and the checks on single numbers that every rule is made of.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// A value that breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` {problem}; {cure}")]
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
    pub fn new(key: impl Into<String>, problem: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { key: key.into(), problem: problem.into(), cure: cure.into() }
    }
}

pub(super) fn require(holds: bool, key: &str, problem: &str, cure: &str) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid::new(key, problem, cure)) }
}

/// NaN is within no range.
pub(super) fn within(key: &str, value: impl Into<f64>, range: RangeInclusive<f64>) -> Result<(), Invalid> {
    let value = value.into();
    if range.contains(&value) {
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
