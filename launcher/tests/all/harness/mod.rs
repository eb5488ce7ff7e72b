//! Driving the built `farfield` from outside, as a user would.

mod checkpoint;
mod other_languages;
mod process;
mod random;
mod sandbox;
mod xvfb;

use std::io::Write;
use std::time::{Duration, Instant};

pub use checkpoint::{edit_checkpoint, give_another_solver};
pub use other_languages::{c_renderer, python, python_package};
pub use process::{Finished, Running, children_of, is_running, processes, signal};
pub use random::SeededRandom;
pub use sandbox::{Sandbox, files_under, segments_like};
pub use xvfb::Xvfb;

/// The program under test.
pub const FARFIELD: &str = env!("CARGO_BIN_EXE_farfield");
/// Far more than anything takes, even on a loaded machine.
pub const DEADLINE: Duration = Duration::from_secs(90);

/// Asks until there is an answer.
#[track_caller]
pub fn wait_for<T>(what: &str, mut answer: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = answer() {
            return found;
        }
        assert!(started.elapsed() < DEADLINE, "timed out waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Asks until the answer is yes.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// Says that the calling test can't run for want of something. With `FARFIELD_REQUIRE_ALL=1`, fails it.
#[track_caller]
pub fn skip(missing: &str) {
    assert!(std::env::var_os("FARFIELD_REQUIRE_ALL").is_none_or(|value| value != "1"), "this test needs {missing}");
    announce_skip(missing);
}

/// As [`skip`], for what `tools/test` can't install.
pub fn announce_skip(missing: &str) {
    // Unlike `eprintln!`, this isn't captured.
    let line = format!("SKIPPED {}: it needs {missing}\n", std::thread::current().name().unwrap_or("a test"));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
