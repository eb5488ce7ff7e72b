//! The subcommands that the launcher implements itself. The others belong to the crates that they run.

mod check;
mod completions;
mod doctor;
mod new;
mod print;
mod renderers;
mod replay;
mod run;
#[cfg(feature = "render")]
mod shot;
mod supervised_run;

pub use check::{CheckArgs, check};
pub use completions::{CompletionsArgs, completions, schema};
pub use doctor::{DoctorArgs, doctor};
pub use new::{NewArgs, new};
pub use renderers::{RenderersArgs, renderers};
pub use replay::{ReplayCommandArgs, replay};
pub use run::{RunArgs, run};
#[cfg(feature = "render")]
pub use shot::{ShotArgs, shot};
