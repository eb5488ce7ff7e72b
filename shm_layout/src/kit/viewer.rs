//! [`Viewer`], the kit's entry point, which follows one world and produces its frames.

use std::time::Duration;

use glam::{DVec2, DVec3};

use super::eye::Eye;
use super::frame::Frame;
use super::frame_builder::FrameParams;
use super::mesh::CpuBackend;
use super::scene::{
    CullParams, Culler, Frustum, InputState, LoadParams, LoaderThread, LodView, PlayerClient, SnapshotPlayback,
    control_view,
};
use super::settings::Settings;
use crate::wire::control::{Command, Source};
use crate::wire::{BlobId, Packet, PacketInfo, PlayerId};
use crate::{BlobError, Link, WorldName};

/// The picture size for which detail is loaded until the first frame gives one.
const INITIAL_SIZE: [u32; 2] = [1280, 720];

/// Follows one world, through restarts and new epochs. Only [`wait`](Self::wait) and
/// [`blob`](Self::blob) ever block.
pub struct Viewer {
    settings: Settings,
    loader: LoaderThread<CpuBackend>,
    client: PlayerClient,
    input: InputState,
    /// When input was last sent.
    input_sent_at: f64,
    culler: Culler,
    /// The packet of the last frame, and the number of the last event returned.
    last_event: (PacketInfo, u64),
}

impl Viewer {
    /// Attaches to the world with this name, which need not be running yet.
    pub fn attach(name: &WorldName, mut settings: Settings) -> Self {
        settings.tolerance = settings.tolerance.filter(|&pixels| pixels > 0.0);
        let load_params = LoadParams {
            viewpoint: None,
            player: PlayerId::EVERYONE,
            size: INITIAL_SIZE,
            tolerance: settings.tolerance,
        };
        Self {
            loader: LoaderThread::start(name, CpuBackend(settings.convention.from_native()), load_params),
            client: PlayerClient::connect(name, settings.player.clone()),
            settings,
            input: InputState::default(),
            input_sent_at: 0.0,
            culler: Culler::default(),
            last_event: Default::default(),
        }
    }

    /// Waits up to `timeout` for something new to draw, and returns whether there is any: a packet with its blobs,
    /// or more detail. A zero timeout polls.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        self.update_client();
        self.loader.wait(timeout)
    }

    /// Returns the frame for this instant, for a picture of `size` pixels, seen from `eye` or else from the world's
    /// camera. It also declares that view to the simulation.
    ///
    /// It returns `None` until the first packet and its blobs are loaded. After that there is always a frame: while
    /// the simulation is down, the last one is repeated.
    pub fn frame(&mut self, eye: Option<&Eye>, size: [u32; 2]) -> Option<Frame<'_>> {
        self.wait(Duration::ZERO);
        let Self { settings, loader, client, culler, last_event, .. } = self;
        let (now, size, player) = (loader.now(), size.map(|pixels| pixels.max(1)), client.player());
        let cell_size = loader.playback.as_ref()?.newest().tick.cell_size;
        let own_viewpoint = eye.map(|eye| eye.to_viewpoint(settings.convention, cell_size));
        *loader.load_params() = LoadParams { viewpoint: own_viewpoint, player, size, tolerance: settings.tolerance };

        let playback = loader.playback.as_mut()?;
        if !settings.interpolate {
            *playback = SnapshotPlayback::new(playback.newest().clone(), now);
        }
        let scene = playback.scene_at(now);
        let (tick, driven) = (&scene.snapshot.tick, scene.driven_viewpoint(player));
        let viewpoint = own_viewpoint.or(driven).unwrap_or_else(|| tick.viewpoint_for(player));
        let lod_view = LodView::new(viewpoint, size, settings.tolerance);
        let velocity = eye.map(|eye| settings.convention.to_native().vector(eye.velocity));
        client.declare_view(
            control_view(&lod_view, velocity.filter(|velocity| velocity.is_finite()).unwrap_or(DVec3::ZERO)),
            now,
        );

        let is_continuous = tick.info.timeline == last_event.0.timeline && tick.info.tick >= last_event.0.tick;
        let before = if is_continuous { last_event.1 } else { 0 };
        *last_event = (tick.info, tick.one_shots.iter().map(|event| event.number).fold(before, u64::max));

        let frustums =
            &[if settings.cull { Frustum::from_matrix(viewpoint.clip_from_eye(size)) } else { Frustum::UNBOUNDED }];
        culler.player = player;
        let list = culler.cull(&scene, &CullParams { lod_view, frustums, now });
        let params = FrameParams { settings, viewpoint, driven: driven.is_some(), size, player, last_event: before };
        Some(Frame::new(&scene, &list, &params))
    }

    /// Returns the state of the connection to the world.
    #[doc(alias = "connection")]
    pub fn link(&self) -> Link {
        self.loader.status().link
    }

    /// Returns the newest packet as of the last [`wait`](Self::wait) or [`frame`](Self::frame), in native axes and
    /// with all its sections.
    pub fn packet(&self) -> Option<Packet<'_>> {
        Packet::parse(self.packet_bytes()?).ok()
    }

    /// Returns the bytes of [`packet`](Self::packet), aligned to 8.
    pub fn packet_bytes(&self) -> Option<&[u8]> {
        self.loader.raw.as_ref().map(|raw| bytemuck::cast_slice(&raw.words))
    }

    /// Reads a blob that a packet refers to, such as a texture, and verifies its hash.
    pub fn blob(&self, id: BlobId) -> Result<Vec<u8>, BlobError> {
        self.loader.raw.as_ref().ok_or(BlobError::Missing(id))?.blobs.get(id)
    }

    /// Returns the viewer's player, once it has joined.
    pub fn player(&self) -> Option<PlayerId> {
        self.client.status.joined.as_ref().map(|joined| joined.player)
    }

    /// Records that a key or mouse button was pressed or released. The game's bindings decide what that does.
    ///
    /// Input is sent at the next [`wait`](Self::wait) or [`frame`](Self::frame). Held keys are sent again after the
    /// simulation restarts.
    pub fn press(&mut self, source: Source, down: bool) {
        self.input.set(source, down);
    }

    /// Records mouse motion, in pixels to the right and down.
    pub fn move_mouse(&mut self, pixels: DVec2) {
        if pixels.is_finite() {
            self.input.motion += pixels;
        }
    }

    /// Releases every key and button. Call it when a window loses focus.
    pub fn release_all(&mut self) {
        self.input = InputState::default();
    }

    /// Queues any command, such as input by the game's own names, without waiting for its reply. Returns false if
    /// [too many](crate::limits::MAX_QUEUED_COMMANDS) are queued. Commands that are queued while there is no
    /// connection are dropped, so use a [`ControlClient`](crate::endpoint::ControlClient) if one must arrive.
    pub fn send(&self, command: impl Into<Command>) -> bool {
        self.client.session.post(command)
    }

    /// Returns the error message of a command that the simulation refused in the last few seconds.
    #[doc(alias = "error")]
    pub fn refusal(&self) -> Option<&str> {
        self.client.status.refusal()
    }

    /// Sends input and read progress to the simulation.
    fn update_client(&mut self) {
        let now = self.loader.now();
        let seconds = (now - std::mem::replace(&mut self.input_sent_at, now)).min(InputState::MAX_UPDATE_SECONDS);
        self.client.poll();
        self.client.report_progress(self.loader.status().progress, now);
        self.client.send_input(&self.input, seconds);
        self.input.end_update();
    }
}
