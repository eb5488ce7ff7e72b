//! The subcommands that are the launcher's own, and not another crate's.

mod check;
mod completions;
mod doctor;
mod new;
mod renderers;
mod replay;
mod run;
mod session;
#[cfg(feature = "render")]
mod shot;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

pub use check::{CheckArgs, check};
pub use completions::{CompletionsArgs, completions, schema};
pub use doctor::{DoctorArgs, doctor};
pub use new::{NewArgs, new};
pub use renderers::{RenderersArgs, renderers};
pub use replay::{ReplayArgs, replay};
pub use run::{RunArgs, run};
#[cfg(feature = "render")]
pub use shot::{ShotArgs, shot};

use crate::failure::Failure;

/// Prints a command's result. A reader that has had enough, as `head` does, is no failure.
fn answer(text: impl std::fmt::Display) -> Result<ExitCode, Failure> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::other(format!("can't write the answer: {error}")))
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn answer_json(value: &impl serde::Serialize) -> Result<ExitCode, Failure> {
    answer(serde_json::to_string(value).map_err(Failure::other)?)
}
