//! What `run` and `replay` share: the flags that choose programs, and a supervised run from start to clean-up.

use std::process::ExitCode;
use std::time::Duration;

use farfield_shm::process::Heartbeat;
use farfield_shm::{Lease, Manifest, TransportError, WorldName, clear_world};

use crate::failure::CommandFailure;
use crate::limits::{HANG_SECONDS, MAX_RENDERERS};
use crate::scratch::ScratchDir;
use crate::supervise::{AdminSocket, CommandLine, HotSwap, Program, RunOutcome, Supervisor};

#[derive(clap::Args)]
pub struct SupervisionArgs {
    /// Start no renderer.
    #[arg(long, conflicts_with = "renderer")]
    headless: bool,
    /// Run this program in place of the stock window. May be repeated.
    #[arg(long, value_name = "CMD")]
    renderer: Vec<CommandLine>,
    /// Run this program, such as a game, in place of the stock simulation.
    #[arg(long, value_name = "CMD")]
    sim: Option<CommandLine>,
    /// Have the window watch without playing.
    #[arg(long, conflicts_with_all = ["headless", "renderer"])]
    spectate: bool,
    /// A setting for the window, as for `farfield render`. May be repeated.
    #[arg(long, value_name = "KEY=VALUE", conflicts_with_all = ["headless", "renderer"], value_parser = parse_quality)]
    quality: Vec<String>,
    /// Restart a child that has been silent this long. 0 never does, which suits a debugger.
    #[arg(long, value_name = "SECONDS", default_value_t = HANG_SECONDS)]
    hang_timeout: u32,
}

/// Validates a quality setting, so that a mistake is reported before the window starts.
fn parse_quality(text: &str) -> Result<String, String> {
    #[cfg(feature = "render")]
    text.parse::<farfield_render::QualitySetting>().map_err(|error| error.to_string())?;
    Ok(text.to_owned())
}

impl SupervisionArgs {
    /// Returns the simulation that `--sim` names, or else the stock one.
    pub fn sim_program(&self, world: &WorldName) -> Result<Program, CommandFailure> {
        match &self.sim {
            Some(command) => Program::custom("sim", command, world),
            None => Program::stock("sim", world),
        }
    }

    fn renderers(&self, world: &WorldName, scratch: &ScratchDir) -> Result<Vec<Program>, CommandFailure> {
        // The gateway's browser viewer is the fallback for a window. Its tokens last as long as the run.
        let gateway = Program::stock("serve", world)?.args(["--key"]).args([scratch.path().join("gateway.key")]);
        match &self.renderer[..] {
            _ if self.headless => Ok(Vec::new()),
            #[cfg(not(feature = "render"))]
            [] => {
                tracing::warn!("running headless: {}", crate::failure::NO_RENDERER);
                Ok(vec![gateway])
            }
            #[cfg(feature = "render")]
            [] => {
                let quality = self.quality.iter().flat_map(|setting| ["--quality", setting]);
                let mut window =
                    Program::stock("render", world)?.args(self.spectate.then_some("--spectate")).args(quality);
                window.fallback = Some(Box::new(gateway));
                Ok(vec![window])
            }
            [only] => Ok(vec![Program::custom("render", only, world)?]),
            many if many.len() > MAX_RENDERERS => Err(CommandFailure::bad_input(format!(
                "a launcher starts at most {MAX_RENDERERS} renderers; any more can be started by hand"
            ))),
            many => (1..)
                .zip(many)
                .map(|(number, each)| Program::custom(&format!("render {number}"), each, world))
                .collect(),
        }
    }

    /// Keeps `sim` and the renderers running until the run ends, and cleans up after them.
    pub fn supervise(
        &self,
        world: &WorldName,
        sim: Program,
        hot_swap: Option<HotSwap>,
        scratch: &ScratchDir,
    ) -> Result<ExitCode, CommandFailure> {
        let renderers = self.renderers(world, scratch)?;
        if let Some(abandoned) = AdminSocket::abandoned_folder(world) {
            scratch.wait_for_orphans(&abandoned);
        }
        // The simulation would refuse the name too, but by then a renderer might have attached to the other world.
        if let Ok(other) = Manifest::read(world) {
            return Err(TransportError::NameTaken { name: world.to_string(), pid: other.sim_pid }.into());
        }
        let hang_timeout = (self.hang_timeout > 0).then(|| Duration::from_secs(self.hang_timeout.into()));
        let lease = Lease::new(world)?;
        let admin_socket = AdminSocket::open(world, scratch.path())
            .map_err(|error| CommandFailure::other(format!("can't listen for `farfield renderers`: {error}")))?;
        let outcome =
            Supervisor::new(world, sim, renderers, admin_socket, hot_swap, hang_timeout).run(&Heartbeat::from_env());
        drop(lease);
        clear_world(world);
        match outcome {
            RunOutcome::Stopped => Ok(ExitCode::SUCCESS),
            RunOutcome::BadInput => Err(CommandFailure::already_reported()),
            // A temporary save is worth keeping when it can reproduce a crash.
            RunOutcome::Failed { message, has_ticked } => Err(match has_ticked.then(|| scratch.keep_save()) {
                Some(Ok(kept)) => CommandFailure::other(format!(
                    "{message}\nThe world is kept; resume it with --save {}",
                    kept.display()
                )),
                _ => CommandFailure::other(message),
            }),
        }
    }
}
