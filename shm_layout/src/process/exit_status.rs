//! The exit statuses of Farfield's programs, which tell the launcher whether to restart them.

/// The exit status for a failure that may not recur on another try.
pub const EXIT_FAILURE: u8 = 1;
/// The exit status for bad usage or bad input. The launcher never restarts after it.
pub const EXIT_BAD_INPUT: u8 = 2;
/// The exit status of a supervised renderer that finds no display or no GPU adapter. The launcher goes
/// on headless.
pub const EXIT_NO_GRAPHICS: u8 = 69;
