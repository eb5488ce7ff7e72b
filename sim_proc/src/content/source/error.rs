//! A fault in a file, with its place and its cure.

use std::fmt;
use std::io::IsTerminal;
use std::ops::Range;
use std::path::{Path, PathBuf};

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};

use crate::content::Invalid;

/// Bytes of a long line that are shown on either side of a fault's start.
const EXCERPT_REACH: usize = 100;

/// Why a scene or a model can't be loaded. It displays as a plain report of several lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneError(Box<Fault>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Fault {
    file: PathBuf,
    problem: String,
    cure: String,
    excerpt: Option<Excerpt>,
}

/// The line that a fault starts on.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    line: usize,
    column: usize,
    text: String,
    /// The bytes of `text` that are at fault.
    marked: Range<usize>,
}

impl SceneError {
    pub(in crate::content) fn new(file: &Path, problem: &str, cure: &str) -> Self {
        Self(Box::new(Fault { file: file.into(), problem: printable(problem), cure: printable(cure), excerpt: None }))
    }

    pub(in crate::content) fn invalid(file: &Path, invalid: &Invalid) -> Self {
        Self::new(file, &invalid.statement(), &invalid.cure)
    }

    /// Places it at some bytes of the file's `text`.
    pub(in crate::content) fn at(mut self, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        let from = text.floor_char_boundary(start.saturating_sub(EXCERPT_REACH).max(line_start));
        let to = text.floor_char_boundary((start + EXCERPT_REACH).min(line_end));
        let end = text.floor_char_boundary(span.end.clamp(start, to));
        let [before, marked, after] = [from..start, start..end, end..to].map(|part| printable(&text[part]));
        // A fault at the end of a line needs something to point at.
        let marked = if marked.is_empty() && after.is_empty() { " ".to_owned() } else { marked };
        self.0.excerpt = Some(Excerpt {
            line: text[..start].matches('\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            marked: before.len()..before.len() + marked.len(),
            text: format!("{before}{marked}{after}"),
        });
        self
    }

    /// The same fault as one in the `key` that named its file.
    pub(in crate::content) fn named_by(&self, key: &str) -> Invalid {
        Invalid::new(key, format!("can't be loaded: {}", self.headline()), self.cure())
    }

    /// The file that is at fault.
    pub fn file(&self) -> &Path {
        &self.0.file
    }

    /// The line and column, from 1, if the fault has a place in some text.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.excerpt.as_ref().map(|excerpt| (excerpt.line, excerpt.column))
    }

    /// What is wrong.
    pub fn problem(&self) -> &str {
        &self.0.problem
    }

    /// What to do about it.
    pub fn cure(&self) -> &str {
        &self.0.cure
    }

    /// The place, the problem and the cure on one line.
    pub fn summary(&self) -> String {
        format!("{}; {}", self.headline(), self.cure())
    }

    /// The report, in colour if standard error is a terminal and `NO_COLOR` is not set.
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
        // Whoever prints the report says that it is an error.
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

/// Keeps a file's control characters away from the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
