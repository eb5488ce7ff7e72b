//! The built `farfield`, driven from outside, with real processes that are really killed.

mod attaching;
mod chaos;
mod command_line;
mod conformance;
mod failing_games;
mod first_run;
mod folder_order;
mod golden;
mod harness;
mod hot_swap;
mod inspecting;
mod kit;
mod languages;
mod leftovers;
mod levels;
mod limits;
mod network;
mod os_calls;
#[cfg(feature = "render")]
mod pictures;
mod publishing;
mod simulation;
mod streaming;
mod supervision;
mod swapping;
#[cfg(feature = "render")]
mod windows;
