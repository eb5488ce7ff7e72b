//! Takes one screenshot of a fully loaded world, for `farfield shot`.

use std::path::Path;
use std::time::{Duration, Instant};

use farfield_shm::endpoint::{ControlClient, ControlError};
use farfield_shm::kit::scene::{LoadMode, LoadParams, SnapshotLoader, SnapshotPlayback, control_view};
use farfield_shm::wire::control::{Command, Step};
use farfield_shm::wire::{Packet, PacketInfo, PlayerId};
use farfield_shm::{Link, Reader, WorldName};
use glam::DVec3;

use super::picture::{Picture, Size};
use crate::error::RenderError;
use crate::gpu::{Gpu, Readback};
use crate::passes::Shaders;
use crate::quality::{QUALITY_HELP, Quality, QualitySetting};
use crate::renderer::{FrameStats, Renderer};
use crate::resources::Uploader;

/// How often a wait checks for cancellation.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The ticks requested at a time, so that a long run can be cancelled too.
const TICKS_PER_STEP: u64 = 120;

/// The options for a screenshot.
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

/// Takes a screenshot: writes a PNG of the world called `name`, from the world's own camera and with all its detail
/// loaded.
///
/// It waits for the world to appear. With a [`tick`](ShotOptions::tick), it pauses the world and steps it there. It
/// calls `cancelled` periodically, and gives up if that returns true.
#[doc(alias = "screenshot")]
pub fn shoot(
    name: &WorldName,
    path: &Path,
    options: &ShotOptions,
    cancelled: &dyn Fn() -> bool,
) -> Result<FrameStats, RenderError> {
    // Running to a late tick is slow, so check for the likeliest mistake first.
    if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        std::fs::metadata(folder).map_err(|source| RenderError::Output { path: path.into(), source })?;
    }
    let gpu = Gpu::open(&Gpu::instance(), None)?;
    let (uploader, quality) = (Uploader::new(&gpu), options.quality.iter().cloned().collect::<Quality>());
    let mut renderer = Renderer::new(&gpu, &uploader, &Shaders::load(), Readback::FORMAT, quality);
    let load_params = LoadParams {
        viewpoint: None,
        player: PlayerId::EVERYONE,
        size: options.size.0,
        tolerance: quality.tolerance(),
    };

    let timeout = Duration::from_secs(options.timeout.into());
    let mut waiter = PacketWaiter { reader: Reader::new(name), timeout, cancelled };
    let socket = waiter
        .wait_for(&format!("the world \"{name}\""), |reader, _| Some(reader.manifest()?.socket_path().to_owned()))?;
    let mut control = ControlClient::connect(&socket, "renderer", timeout).map_err(world_error)?;
    let tick = options.tick.map_or(Ok(0), |tick| waiter.run_to(tick, &mut control))?;
    let lod_view = waiter.wait_for(&format!("tick {tick}"), |_, packet| {
        (packet.info.tick >= tick).then(|| load_params.lod_view(packet))
    })?;
    // The reply is sent after a packet that accounts for the view, so the LOADING flag of any later packet covers
    // it.
    control.call::<serde_json::Value>(Command::View(control_view(&lod_view, DVec3::ZERO))).map_err(world_error)?;

    let mut loader = SnapshotLoader::new(uploader, LoadMode::Complete);
    let (snapshot, lod_view) = waiter.wait_for("the world's content to load", |reader, packet| {
        let lod_view = (packet.info.flags & PacketInfo::LOADING == 0).then(|| load_params.lod_view(packet))?;
        let snapshot = loader.load(packet, &reader.blobs(), &lod_view, 0.0).ok()?;
        snapshot.settled.then_some((snapshot, lod_view))
    })?;
    if let Some((_, problem)) = &snapshot.unusable {
        return Err(RenderError::World(problem.to_string()));
    }
    let scale = quality.render_scale.unwrap_or(1.0);
    let stats = renderer.draw(
        &SnapshotPlayback::new(snapshot, 0.0).scene_at(0.0),
        lod_view.viewpoint,
        options.size.0,
        scale,
        0.0,
    );
    if stats.omitted > 0 {
        tracing::warn!(
            "{} instances, lights or lines are past the renderer's limits, and were left out",
            stats.omitted
        );
    }
    Picture::read_back(&gpu, &mut renderer, options.size, stats)?.save(path)?;
    Ok(stats)
}

fn world_error(error: ControlError) -> RenderError {
    RenderError::World(error.to_string())
}

/// Waits for packets, with a timeout and cancellation.
struct PacketWaiter<'a> {
    reader: Reader,
    timeout: Duration,
    cancelled: &'a dyn Fn() -> bool,
}

impl PacketWaiter<'_> {
    /// Calls `accept` on the newest packet repeatedly, until it returns a value.
    fn wait_for<T>(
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
            } else if started.elapsed() > self.timeout {
                return Err(RenderError::TimedOut { what: what.into(), patience: self.timeout });
            }
            self.reader.wait(POLL_INTERVAL);
        }
    }

    fn run_to(&self, wanted: u64, control: &mut ControlClient) -> Result<u64, RenderError> {
        let mut request = |command| {
            let reply = control.request(command).map_err(world_error)?;
            reply.outcome.map(|_| reply.tick).map_err(|refusal| world_error(refusal.into()))
        };
        let mut tick = request(Command::Pause)?;
        while tick < wanted {
            if (self.cancelled)() {
                return Err(RenderError::Cancelled);
            }
            let before = tick;
            tick = request(Command::Step(Step { ticks: (wanted - before).min(TICKS_PER_STEP), ..Step::default() }))?;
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
