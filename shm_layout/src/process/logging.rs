//! The log on standard error: short lines, or one JSON object a line.

use std::fmt;
use std::io::Write;

use serde_json::{Map, Value};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

/// The environment variable that sets the level: `off`, `error`, `warn`, `info`, `debug` or `trace`.
pub const LOG_VARIABLE: &str = "FARFIELD_LOG";
/// The environment variable that chooses between `text` and `json`.
pub const LOG_FORMAT_VARIABLE: &str = "FARFIELD_LOG_FORMAT";

/// Sends `tracing`'s events to standard error, unless the program has already sent them elsewhere.
pub fn init_logging() {
    let parsed = non_empty_variable(LOG_VARIABLE).as_deref().map(str::parse::<LevelFilter>);
    let level = parsed.clone().and_then(Result::ok).unwrap_or(LevelFilter::INFO);
    // The window libraries are too verbose at `info`.
    let quiet = ["winit", "calloop", "sctk"].map(|target| (target, level.min(LevelFilter::WARN)));
    let targets = Targets::new().with_default(level).with_targets(quiet);
    // Reporting a closed standard error on standard error would panic.
    let subscriber =
        tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).log_internal_errors(false);
    let started = match is_json() {
        true => subscriber.json().flatten_event(true).finish().with(targets).try_init(),
        false => subscriber.with_ansi(false).event_format(ShortLineFormat).finish().with(targets).try_init(),
    };
    if started.is_ok() && matches!(parsed, Some(Err(_))) {
        tracing::warn!("{LOG_VARIABLE} should be off, error, warn, info, debug or trace; using info");
    }
    if started.is_ok() && non_empty_variable(LOG_FORMAT_VARIABLE).is_some_and(|format| format != "text" && !is_json()) {
        tracing::warn!("{LOG_FORMAT_VARIABLE} should be text or json; using text");
    }
}

/// Writes a line to the log whatever the level. `label` names the child that wrote the line, if it isn't this process's
/// own.
///
/// Unlike `eprintln!` it makes one write, and doesn't panic if standard error is closed.
pub fn print_line(label: Option<&str>, line: &str) {
    let line = match label {
        _ if is_json() => json_line(label, line),
        Some(label) => format!("[{label}] {line}"),
        None => line.to_owned(),
    };
    let _ = std::io::stderr().write_all((line + "\n").as_bytes());
}

/// Converts a line to a JSON log record. A line that is a JSON object already only gains the label.
fn json_line(label: Option<&str>, line: &str) -> String {
    let mut fields: Map<String, Value> = serde_json::from_str(line).unwrap_or_else(|_| {
        let levels = [("error: ", "ERROR"), ("warning: ", "WARN")];
        let found = levels.into_iter().find_map(|(prefix, level)| Some((level, line.strip_prefix(prefix)?)));
        let (level, message) = found.unwrap_or(("INFO", line));
        let mut now = String::new();
        let _ = SystemTime.format_time(&mut Writer::new(&mut now));
        let fields = [("timestamp", &*now), ("level", level), ("message", message)];
        fields.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect()
    });
    fields.extend(label.map(|label| ("process".to_owned(), label.into())));
    Value::Object(fields).to_string()
}

fn is_json() -> bool {
    non_empty_variable(LOG_FORMAT_VARIABLE).is_some_and(|format| format == "json")
}

fn non_empty_variable(variable: &str) -> Option<String> {
    std::env::var(variable).ok().filter(|text| !text.is_empty())
}

/// Formats an event as its message, with a prefix for every level but `info`.
struct ShortLineFormat;

impl<S, N> FormatEvent<S, N> for ShortLineFormat
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, context: &FmtContext<'_, S, N>, mut line: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        match *event.metadata().level() {
            Level::ERROR => line.write_str("error: ")?,
            Level::WARN => line.write_str("warning: ")?,
            Level::INFO => {}
            _ => write!(line, "{}: ", event.metadata().target())?,
        }
        context.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}
