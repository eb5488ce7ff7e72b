//! The error for a value that fails validation.

use std::fmt::Display;

/// A validation error: a value that breaks a rule.
#[doc(alias = "ValidationError")]
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}; {cure}", self.statement())]
#[non_exhaustive]
pub struct Invalid {
    /// The value's key as a scene file spells it, such as `shape.box`.
    pub key: String,
    /// What is wrong with the value, as the rest of a sentence that starts with the key.
    pub problem: String,
    /// The help text, which says how to correct the value.
    #[doc(alias = "help")]
    pub cure: String,
}

impl Invalid {
    pub(crate) fn new(key: impl Into<String>, problem: impl Into<String>, help: impl Into<String>) -> Self {
        Self { key: key.into(), problem: problem.into(), cure: help.into() }
    }

    /// Prefixes the key with the table or array that holds it.
    pub(crate) fn under(mut self, parent: impl Display) -> Self {
        let dot = if self.key.is_empty() || self.key.starts_with('[') { "" } else { "." };
        self.key = format!("{parent}{dot}{}", self.key);
        self
    }

    /// Turns a problem with a file into one with the key that names it.
    pub(in crate::content) fn of_file(self, path: &std::path::Path) -> Self {
        Self::new("", format!("names {}, which {}", path.display(), self.problem), self.cure)
    }

    /// Adds the name of the space that has the error.
    pub(in crate::content) fn of_space(self, name: &str) -> Self {
        if name.is_empty() { self } else { Self { problem: format!("of \"{name:.64}\" {}", self.problem), ..self } }
    }

    /// Returns the key and its problem as one clause.
    pub(in crate::content) fn statement(&self) -> String {
        match self.key.as_str() {
            "" => format!("it {}", self.problem),
            key => format!("`{key}` {}", self.problem),
        }
    }
}
