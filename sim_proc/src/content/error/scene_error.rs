//! The error for a file that can't be loaded, with its location and help text.

use std::fmt;
use std::io::IsTerminal;
use std::ops::Range;
use std::path::{Path, PathBuf};

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};

use super::invalid::Invalid;

/// The bytes of a long line that are shown on either side of an error's start.
const EXCERPT_CONTEXT: usize = 100;

/// An error in loading a scene or a model. It displays as a plain report of several lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneError(Box<SceneErrorDetails>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct SceneErrorDetails {
    file: PathBuf,
    problem: String,
    help: String,
    excerpt: Option<Excerpt>,
}

/// The line that an error starts on.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    line: usize,
    column: usize,
    text: String,
    /// The bytes of `text` to underline.
    marked: Range<usize>,
}

impl SceneError {
    pub(in crate::content) fn new(file: &Path, problem: &str, help: &str) -> Self {
        Self(Box::new(SceneErrorDetails {
            file: file.into(),
            problem: printable(problem),
            help: printable(help),
            excerpt: None,
        }))
    }

    pub(in crate::content) fn invalid(file: &Path, invalid: &Invalid) -> Self {
        Self::new(file, &invalid.statement(), &invalid.cure)
    }

    /// Locates the error at a span of the file's `text`.
    pub(in crate::content) fn at(mut self, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        let from = text.floor_char_boundary(start.saturating_sub(EXCERPT_CONTEXT).max(line_start));
        let to = text.floor_char_boundary((start + EXCERPT_CONTEXT).min(line_end));
        let end = text.floor_char_boundary(span.end.clamp(start, to));
        let [before, marked, after] = [from..start, start..end, end..to].map(|part| printable(&text[part]));
        // An error at the end of a line needs a character to point at.
        let marked = if marked.is_empty() && after.is_empty() { " ".to_owned() } else { marked };
        self.0.excerpt = Some(Excerpt {
            line: text[..start].matches('\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            marked: before.len()..before.len() + marked.len(),
            text: format!("{before}{marked}{after}"),
        });
        self
    }

    /// Converts this to a validation error for the `key` that named the file.
    pub(in crate::content) fn named_by(&self, key: &str) -> Invalid {
        Invalid::new(key, format!("can't be loaded: {}", self.headline()), self.cure())
    }

    /// Returns the file that has the error.
    pub fn file(&self) -> &Path {
        &self.0.file
    }

    /// Returns the line and column, counted from 1, if the error has a location in a text file.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.excerpt.as_ref().map(|excerpt| (excerpt.line, excerpt.column))
    }

    /// Returns what is wrong.
    pub fn problem(&self) -> &str {
        &self.0.problem
    }

    /// Returns the help text, which says how to correct the error.
    #[doc(alias = "help")]
    pub fn cure(&self) -> &str {
        &self.0.help
    }

    /// Returns the location, the problem and the help text on one line.
    pub fn summary(&self) -> String {
        format!("{}; {}", self.headline(), self.cure())
    }

    /// Returns the report, in colour if standard error is a terminal and `NO_COLOR` is not set.
    #[doc(hidden)]
    pub fn for_stderr(&self) -> String {
        let colored = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
        self.render(if colored { GraphicalTheme::unicode() } else { GraphicalTheme::none() })
    }

    fn headline(&self) -> String {
        let place = self.line_and_column().map(|(line, column)| format!(":{line}:{column}")).unwrap_or_default();
        format!("{}{place}: {}", self.file().display(), self.problem())
    }

    fn render(&self, mut theme: GraphicalTheme) -> String {
        // The caller says that it is an error, so the report needs no symbol.
        theme.characters.error.clear();
        let diagnostic = MietteDiagnostic::new(self.headline()).with_help(self.cure());
        let report = match self.0.excerpt.clone() {
            Some(excerpt) => {
                let label = LabeledSpan::underline(excerpt.marked.clone());
                miette::Report::new(diagnostic.with_label(label)).with_source_code(excerpt)
            }
            None => miette::Report::new(diagnostic),
        };
        let (handler, mut text) = (GraphicalReportHandler::new_themed(theme).with_wrap_lines(false), String::new());
        handler.render_report(&mut text, report.as_ref()).map_or_else(|_| self.summary(), |()| text.trim().to_owned())
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(GraphicalTheme::none()))
    }
}

impl std::error::Error for SceneError {}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let whole = (0..self.text.len()).into();
        Ok(Box::new(MietteSpanContents::new(self.text.as_bytes(), whole, self.line - 1, self.column - 1, 1)))
    }
}

/// Replaces control characters, so that a file's contents can't affect the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
