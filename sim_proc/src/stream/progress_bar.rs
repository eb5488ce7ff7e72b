//! A progress bar for long operations.

use std::io::IsTerminal;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam::channel::{self, Receiver, RecvTimeoutError, Sender};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner shows nothing.
const INITIAL_DELAY: Duration = Duration::from_millis(750);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const LOG_INTERVAL: Duration = Duration::from_secs(3);

/// Shows a bar on standard error until it is dropped, or logs lines if that is not a terminal.
pub(crate) struct ProgressReporter {
    bar: ProgressBar,
    /// Dropping the sender ends the thread.
    reporter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl ProgressReporter {
    /// Starts reporting. `activity` reads like "verifying", and `unit` like "ticks".
    pub fn begin(activity: impl Into<String>, unit: &'static str) -> Self {
        let bar = ProgressBar::hidden().with_message(activity.into());
        let ((working, ended), shown) = (channel::bounded(0), bar.clone());
        let thread = thread::Builder::new().name("progress".into()).spawn(move || report(&shown, unit, &ended));
        // If the thread can't start, the work goes on without a bar.
        Self { bar, reporter: thread.ok().map(|thread| (working, thread)) }
    }

    /// Sets the progress. Until the first call, only the elapsed time is shown.
    pub fn set(&self, done: u64, total: u64) {
        self.bar.set_length(total.max(done));
        self.bar.set_position(done);
    }
}

impl Drop for ProgressReporter {
    fn drop(&mut self) {
        if let Some((working, thread)) = self.reporter.take() {
            drop(working);
            // A panic on that thread has already been printed.
            drop(thread.join());
        }
        self.bar.finish_and_clear();
    }
}

fn report(bar: &ProgressBar, unit: &str, ended: &Receiver<()>) {
    let started = Instant::now();
    let is_running_after = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !is_running_after(INITIAL_DELAY) || !tracing::enabled!(tracing::Level::INFO) {
        return;
    }
    let on_terminal = std::io::stderr().is_terminal();
    loop {
        match (on_terminal, bar.length()) {
            (true, total) => draw(bar, total.map(|_| unit)),
            (false, Some(total)) => tracing::info!("{}: {} of {total} {unit}", bar.message(), bar.position()),
            (false, None) => tracing::info!("{}: {:.0} s so far", bar.message(), started.elapsed().as_secs_f64()),
        }
        if !is_running_after(if on_terminal { REDRAW_INTERVAL } else { LOG_INTERVAL }) {
            return;
        }
    }
}

/// Draws a bar if there is a `unit` to count in, and otherwise a spinner.
fn draw(bar: &ProgressBar, unit: Option<&str>) {
    let template = unit.map_or("{spinner} {msg}, {elapsed} so far".into(), |unit| {
        format!("{{msg}} {{wide_bar}} {{human_pos}} of {{human_len}} {unit}, {{eta}} left")
    });
    bar.set_style(ProgressStyle::with_template(&template).expect("the template is well formed"));
    if bar.is_hidden() {
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    bar.tick();
}
