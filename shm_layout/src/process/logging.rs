//! Short log lines on standard error.

use std::fmt;

use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

/// The environment variable that sets the level: `off`, `error`, `warn`, `info`, `debug` or `trace`.
pub const LOG_VARIABLE: &str = "FARFIELD_LOG";

/// Sends `tracing`'s events to standard error, unless the program has already sent them elsewhere.
pub fn init_logging() {
    let setting = std::env::var(LOG_VARIABLE).ok().filter(|text| !text.is_empty());
    let parsed = setting.as_deref().map(str::parse::<LevelFilter>);
    let level = parsed.clone().and_then(Result::ok).unwrap_or(LevelFilter::INFO);
    // The window libraries narrate at `info`.
    let quiet = ["winit", "calloop", "sctk"].map(|target| (target, level.min(LevelFilter::WARN)));
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        // Reporting a closed standard error on standard error would panic.
        .log_internal_errors(false)
        .event_format(ShortLine)
        .finish()
        .with(Targets::new().with_default(level).with_targets(quiet));
    if subscriber.try_init().is_ok() && matches!(parsed, Some(Err(_))) {
        tracing::warn!("{LOG_VARIABLE} should be off, error, warn, info, debug or trace; using info");
    }
}

struct ShortLine;

impl<S, N> FormatEvent<S, N> for ShortLine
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
