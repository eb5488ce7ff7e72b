//! What Farfield's own programs share as processes: exit statuses, logging, and the line between the
//! launcher and a child. None of it is part of the contract with other renderers.

mod children;
mod graphics;
mod lifeline;
mod logging;

pub use children::{Signal, Tether, bequeath, kill, signal_group, spawn_tethered};
pub use graphics::quieten_graphics_drivers;
pub use lifeline::{Hello, LIFELINE_VARIABLE, Lifeline, Loading, Report, Stop};
pub use logging::{LOG_FORMAT_VARIABLE, LOG_VARIABLE, init_logging, print_line};

/// The exit status for a failure that trying again may cure.
pub const EXIT_FAILURE: u8 = 1;
/// The exit status for bad usage or bad input. The launcher never restarts after it.
pub const EXIT_BAD_INPUT: u8 = 2;
/// The exit status of a supervised renderer that finds no display or no GPU adapter. The launcher goes
/// on headless.
pub const EXIT_NO_GRAPHICS: u8 = 69;

/// The environment variable that gives a simulation its default scene.
pub const SCENE_VARIABLE: &str = "FARFIELD_SCENE";
/// The environment variable that gives a simulation its default `--save`.
pub const SAVE_VARIABLE: &str = "FARFIELD_SAVE";
/// The environment variable that gives a simulation its default `--memory-budget`.
pub const MEMORY_BUDGET_VARIABLE: &str = "FARFIELD_MEMORY_BUDGET";
/// The environment variable that, set to 1, has a simulation reload its scene when that is edited.
pub const WATCH_VARIABLE: &str = "FARFIELD_WATCH";
/// The environment variable that has a simulation play back the save that it names.
pub const REPLAY_VARIABLE: &str = "FARFIELD_REPLAY";
/// The environment variable that, set to 1, has a replay check its hashes and exit.
pub const VERIFY_VARIABLE: &str = "FARFIELD_VERIFY";
/// The environment variable that, set to 1, tells a simulation that nobody will keep its save.
pub const TEMPORARY_SAVE_VARIABLE: &str = "FARFIELD_TEMPORARY_SAVE";
/// The environment variable that names a file in which a child may leave notes for the one that takes over from it.
pub const NOTES_VARIABLE: &str = "FARFIELD_NOTES";
/// The environment variable that, set to 1, tells a child that it is taking over from an earlier one.
pub const RESUME_VARIABLE: &str = "FARFIELD_RESUME";
