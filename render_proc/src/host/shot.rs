//! One fully loaded picture.

use std::path::Path;
use std::time::{Duration, Instant};

use farfield_shm::endpoint::{ControlClient, ControlError};
use farfield_shm::kit::scene::{Demand, Loader, Pace, Playback, view};
use farfield_shm::wire::control::{Command, Step};
use farfield_shm::wire::{Packet, PacketInfo, PlayerId};
use farfield_shm::{Link, Reader, WorldName};
use glam::DVec3;

use super::{Picture, Size};
use crate::gpu::{Gpu, Readback};
use crate::passes::{Shaders, Uploader};
use crate::quality::QUALITY_HELP;
use crate::renderer::Renderer;
use crate::{FrameStats, Quality, QualitySetting, RenderError};

/// How often a wait asks whether it has been called off.
const POLL: Duration = Duration::from_millis(20);
/// Ticks asked for at a time, so that a long run can be called off too.
const STRIDE: u64 = 120;

/// Which picture to take.
#[derive(Clone, Debug, PartialEq, clap::Args)]
#[non_exhaustive]
pub struct ShotOptions {
    /// Run the world up to this tick first
    #[arg(long, value_name = "T")]
    pub tick: Option<u64>,
    /// The picture's width and height in pixels
    #[arg(long, value_name = "WxH", default_value_t)]
    pub size: Size,
    /// What `--quality` gives. Of two with one key, the later wins.
    #[arg(long, value_name = "KEY=VALUE", help = QUALITY_HELP)]
    pub quality: Vec<QualitySetting>,
    /// Give up if any one step, such as loading, takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = Self::default().timeout)]
    pub timeout: u32,
}

impl Default for ShotOptions {
    fn default() -> Self {
        Self { tick: None, size: Size::default(), quality: Vec::new(), timeout: 600 }
    }
}

/// Writes a PNG of the world called `name`, from the world's own camera and with all its detail in.
///
/// It waits for the world to appear. With a [`tick`](ShotOptions::tick), it pauses the world and steps
/// it there. It asks `cancelled` every so often, and gives up if that says so.
pub fn shoot(
    name: &WorldName,
    path: &Path,
    options: &ShotOptions,
    cancelled: &dyn Fn() -> bool,
) -> Result<FrameStats, RenderError> {
    // A run to a late tick takes long, so the likeliest mistake is looked for first.
    if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        std::fs::metadata(folder).map_err(|source| RenderError::Output { path: path.into(), source })?;
    }
    let gpu = Gpu::open(&Gpu::instance(), None)?;
    let (uploader, quality) = (Uploader::new(&gpu), options.quality.iter().cloned().collect::<Quality>());
    let mut renderer = Renderer::new(&gpu, &uploader, &Shaders::newest(), Readback::FORMAT, quality);
    let demand =
        Demand { viewpoint: None, player: PlayerId::EVERYONE, size: options.size.0, tolerance: quality.tolerance() };

    let patience = Duration::from_secs(options.timeout.into());
    let mut world = World { reader: Reader::new(name), patience, cancelled };
    let socket =
        world.until(&format!("the world \"{name}\""), |reader, _| Some(reader.manifest()?.socket_path().to_owned()))?;
    let mut control = ControlClient::connect(&socket, "renderer", patience).map_err(refused)?;
    let tick = options.tick.map_or(Ok(0), |tick| world.run_to(tick, &mut control))?;
    let focus =
        world.until(&format!("tick {tick}"), |_, packet| (packet.info.tick >= tick).then(|| demand.focus(packet)))?;
    // The reply follows a packet that knows of the view, so any later one's LOADING flag answers for it.
    control.call::<serde_json::Value>(Command::View(view(&focus, DVec3::ZERO))).map_err(refused)?;

    let mut loader = Loader::new(uploader, Pace::Thorough);
    let (snapshot, focus) = world.until("the world's content to load", |reader, packet| {
        let focus = (packet.info.flags & PacketInfo::LOADING == 0).then(|| demand.focus(packet))?;
        let snapshot = loader.load(packet, &reader.blobs(), &focus, 0.0).ok()?;
        snapshot.settled.then_some((snapshot, focus))
    })?;
    if let Some((_, problem)) = &snapshot.unusable {
        return Err(RenderError::World(problem.to_string()));
    }
    let scale = quality.render_scale.unwrap_or(1.0);
    let stats = renderer.draw(&Playback::new(snapshot, 0.0).moment(0.0), focus.viewpoint, options.size.0, scale, 0.0);
    if stats.omitted > 0 {
        tracing::warn!(
            "{} instances, lights or lines are past the renderer's limits, and were left out",
            stats.omitted
        );
    }
    Picture::take(&gpu, &mut renderer, options.size, stats)?.save(path)?;
    Ok(stats)
}

fn refused(error: ControlError) -> RenderError {
    RenderError::World(error.to_string())
}

struct World<'a> {
    reader: Reader,
    patience: Duration,
    cancelled: &'a dyn Fn() -> bool,
}

impl World<'_> {
    /// Offers `accept` the newest packet, again and again, until it makes something of one.
    fn until<T>(
        &mut self,
        what: &str,
        mut accept: impl FnMut(&Reader, &Packet) -> Option<T>,
    ) -> Result<T, RenderError> {
        let started = Instant::now();
        self.reader.poll();
        loop {
            if let Link::Incompatible { message } = self.reader.link() {
                return Err(RenderError::World(message.clone()));
            } else if let Some(accepted) = self.reader.packet().and_then(|packet| accept(&self.reader, &packet)) {
                return Ok(accepted);
            } else if (self.cancelled)() {
                return Err(RenderError::Cancelled);
            } else if started.elapsed() > self.patience {
                return Err(RenderError::TimedOut { what: what.into(), patience: self.patience });
            }
            self.reader.wait(POLL);
        }
    }

    fn run_to(&self, wanted: u64, control: &mut ControlClient) -> Result<u64, RenderError> {
        let mut ask = |command| {
            let reply = control.request(command).map_err(refused)?;
            reply.outcome.map(|_| reply.tick).map_err(|refusal| refused(refusal.into()))
        };
        let mut tick = ask(Command::Pause)?;
        while tick < wanted {
            if (self.cancelled)() {
                return Err(RenderError::Cancelled);
            }
            let before = tick;
            tick = ask(Command::Step(Step { ticks: (wanted - before).min(STRIDE), ..Step::default() }))?;
            if tick <= before {
                return Err(RenderError::World(format!("the world ends at tick {tick}, before tick {wanted}")));
            }
        }
        if tick > wanted {
            return Err(RenderError::World(format!("the world is at tick {tick}, which is past tick {wanted}")));
        }
        Ok(tick)
    }
}
