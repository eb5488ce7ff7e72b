//! Handling the signals that ask a process to stop.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// Makes SIGTERM, SIGINT and SIGHUP set `stop` instead of ending the process.
///
/// A Ctrl-C that comes more than `force_quit_delay` after the first one still ends the process at once.
pub(crate) fn handle_stop_signals(stop: &Arc<AtomicBool>, force_quit_delay: Duration) -> io::Result<()> {
    let (started, first_interrupt) = (Instant::now(), AtomicU64::new(u64::MAX));
    let quit_if_repeated = move || {
        let now = started.elapsed().as_millis() as u64;
        if now.saturating_sub(first_interrupt.fetch_min(now, Relaxed)) > force_quit_delay.as_millis() as u64 {
            let _ = signal_hook::low_level::emulate_default_handler(SIGINT);
        }
    };
    // SAFETY: reading the clock, updating an atomic and raising a signal are all safe in a signal handler.
    unsafe { signal_hook::low_level::register(SIGINT, quit_if_repeated) }?;
    let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    for signal in [SIGTERM, SIGINT].into_iter().chain(hang_up) {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(())
}

/// Ends this process without running exit handlers, which could wait for a thread that is stuck.
pub(crate) fn exit_immediately(status: u8) -> ! {
    signal_hook::low_level::exit(status.into())
}

/// Returns whether this process was started with a signal ignored, as `nohup` does with SIGHUP.
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: `sigaction` may be all zeroes, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
