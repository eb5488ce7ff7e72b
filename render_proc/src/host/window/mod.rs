//! The window: a surface, a camera, a player's input and a HUD.

mod app;
mod cell_map;
mod controls;
mod events;
mod fly;
mod hud;
mod input;
mod messages;
mod notes;
mod overlay;
mod pilot;
mod room_map;
mod screen;
mod shortcuts;
mod timing;
mod visit;
mod wishes;
mod workshop;

use std::process::ExitCode;

use farfield_shm::process::{EXIT_FAILURE, EXIT_NO_GRAPHICS, Lifeline, init_logging};
use farfield_shm::{NAME_VARIABLE, WorldName};

pub(super) use self::events::find_display;
use crate::quality::QUALITY_HELP;
use crate::{QualitySetting, RenderError};

const DEFAULT_PLAYER: &str = "player";

/// Which world a window shows, and how.
#[derive(Clone, Debug, PartialEq, clap::Args)]
#[non_exhaustive]
pub struct RenderArgs {
    /// The running world to show
    #[arg(long, env = NAME_VARIABLE, default_value_t)]
    pub name: WorldName,
    /// Only watch: join as no player, and wake no part of the world
    #[arg(long)]
    pub spectate: bool,
    /// What `--quality` gives. Of two with one key, the later wins.
    #[arg(long, value_name = "KEY=VALUE", help = QUALITY_HELP)]
    pub quality: Vec<QualitySetting>,
    /// The player to join as
    #[arg(long, value_name = "NAME", default_value = DEFAULT_PLAYER, conflicts_with = "spectate")]
    pub player: String,
    /// Start with the free camera at this space, or following this entity (a name, or '#42')
    #[arg(long, value_name = "NAME")]
    pub visit: Option<String>,
}

impl Default for RenderArgs {
    fn default() -> Self {
        Self {
            name: WorldName::default(),
            spectate: false,
            quality: Vec::new(),
            player: DEFAULT_PLAYER.into(),
            visit: None,
        }
    }
}

/// Opens a window on a world, which need not be running yet, and returns success once the user closes
/// it. Otherwise it says on standard error what went wrong. Call it once, from the main thread.
pub fn run_window(args: RenderArgs) -> ExitCode {
    init_logging();
    let lifeline = Lifeline::from_env();
    let Err(error) = events::run(args, lifeline.clone()) else { return ExitCode::SUCCESS };
    tracing::error!("{error}");
    match error {
        RenderError::NoDisplay(_) | RenderError::NoAdapter(_) if lifeline.is_supervised() => EXIT_NO_GRAPHICS.into(),
        _ => EXIT_FAILURE.into(),
    }
}
