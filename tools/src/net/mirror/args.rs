//! The command-line arguments of `farfield mirror`.

use farfield_shm::{NAME_VARIABLE, WorldName};

/// Publishes a remote world under a local name, and passes its clients' requests on.
#[derive(Clone, Debug, clap::Args)]
pub struct MirrorArgs {
    /// An address that `farfield serve` printed, with its token.
    #[arg(env = "FARFIELD_URL", hide_env_values = true)]
    pub(super) url: String,
    /// The name by which renderers find the copy.
    #[arg(long, env = NAME_VARIABLE, default_value_t)]
    pub(super) name: WorldName,
}
