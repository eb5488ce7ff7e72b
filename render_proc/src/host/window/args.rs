//! The window's command-line options.

use farfield_shm::{NAME_VARIABLE, WorldName};

use crate::quality::{QUALITY_HELP, QualitySetting};

const DEFAULT_PLAYER: &str = "player";

/// The options for a window: which world it shows, and how.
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
