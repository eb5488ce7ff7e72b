//! The built `farfield`, driven from outside, with real processes that are really killed.

mod attaching;
mod command_line;
mod harness;
mod hot_swap;
mod leftovers;
mod panicking_game;
#[cfg(feature = "render")]
mod pictures;
mod supervision;
#[cfg(feature = "render")]
mod windows;
