//! What `run` and `replay` share: the choice of renderers, and a supervised world from start to clean-up.

use std::process::ExitCode;
use std::time::Duration;

use farfield_shm::process::Lifeline;
use farfield_shm::{Lease, Manifest, TransportError, WorldName, clear_world};

use crate::failure::Failure;
use crate::limits::{HANG_SECONDS, MAX_RENDERERS};
use crate::scratch::Scratch;
use crate::supervise::{CommandLine, Desk, Ending, HotSwap, Program, Supervisor};

#[derive(clap::Args)]
pub struct SessionArgs {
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
    #[arg(long, value_name = "KEY=VALUE", conflicts_with_all = ["headless", "renderer"], value_parser = quality)]
    quality: Vec<String>,
    /// Restart a child that has been silent this long. 0 never does, which suits a debugger.
    #[arg(long, value_name = "SECONDS", default_value_t = HANG_SECONDS)]
    hang_timeout: u32,
}

/// Checks a setting now, so that a mistake doesn't wait for the window to start.
fn quality(text: &str) -> Result<String, String> {
    #[cfg(feature = "render")]
    text.parse::<farfield_render::QualitySetting>().map_err(|error| error.to_string())?;
    Ok(text.to_owned())
}

impl SessionArgs {
    /// The simulation that `--sim` names, or else the stock one.
    pub fn sim_program(&self, world: &WorldName) -> Result<Program, Failure> {
        match &self.sim {
            Some(command) => Program::custom("sim", command, world),
            None => Program::stock("sim", world),
        }
    }

    fn renderers(&self, world: &WorldName, scratch: &Scratch) -> Result<Vec<Program>, Failure> {
        // Where there can be no window there is the browser viewer, with tokens that last as long as the run.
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
                window.stand_in = Some(Box::new(gateway));
                Ok(vec![window])
            }
            [only] => Ok(vec![Program::custom("render", only, world)?]),
            many if many.len() > MAX_RENDERERS => Err(Failure::bad_input(format!(
                "a launcher starts at most {MAX_RENDERERS} renderers; any more can be started by hand"
            ))),
            many => (1..)
                .zip(many)
                .map(|(number, each)| Program::custom(&format!("render {number}"), each, world))
                .collect(),
        }
    }

    /// Keeps `sim` and the renderers running until the run ends, and clears up after them.
    pub fn supervise(
        &self,
        world: &WorldName,
        sim: Program,
        hot_swap: Option<HotSwap>,
        scratch: &Scratch,
    ) -> Result<ExitCode, Failure> {
        let renderers = self.renderers(world, scratch)?;
        if let Some(theirs) = Desk::deserted(world) {
            scratch.outwait_orphans(&theirs);
        }
        // The simulation would refuse too, but by then a renderer might have joined the other's world.
        if let Ok(other) = Manifest::read(world) {
            return Err(TransportError::NameTaken { name: world.to_string(), pid: other.sim_pid }.into());
        }
        let hang_timeout = (self.hang_timeout > 0).then(|| Duration::from_secs(self.hang_timeout.into()));
        let lease = Lease::new(world)?;
        let desk = Desk::open(world, scratch.path())
            .map_err(|error| Failure::other(format!("can't listen for `farfield renderers`: {error}")))?;
        let ending = Supervisor::new(world, sim, renderers, desk, hot_swap, hang_timeout).run(&Lifeline::from_env());
        drop(lease);
        clear_world(world);
        match ending {
            Ending::Asked => Ok(ExitCode::SUCCESS),
            Ending::BadInput => Err(Failure::explained()),
            // A temporary save is worth keeping when it holds the way to a crash.
            Ending::Failed { message, mid_history } => Err(match mid_history.then(|| scratch.rescue_save()) {
                Some(Ok(kept)) => {
                    Failure::other(format!("{message}\nThe world is kept; resume it with --save {}", kept.display()))
                }
                _ => Failure::other(message),
            }),
        }
    }
}
