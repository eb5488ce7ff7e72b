//! The kit's front: one object that follows a world.

use std::time::Duration;

use glam::{DVec2, DVec3};

use super::compose::Order;
use super::mesh::Converter;
use super::scene::{Demand, Feed, Focus, Gatherer, Input, Playback, Seat, Sight, Volume, view};
use super::{Eye, Frame};
use crate::coords::Convention;
use crate::wire::control::{Command, Source};
use crate::wire::{BlobId, Packet, PacketInfo, PlayerId};
use crate::{BlobError, Link, WorldName};

/// What detail is loaded for until the first frame says.
const FIRST_SIZE: [u32; 2] = [1280, 720];

/// How a [`Viewer`] sees its world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The axes and unit of everything in a frame. Native by default.
    pub convention: Convention,
    /// The name to play under. By default it only watches.
    pub player: Option<String>,
    /// The pixels by which coarse detail may stray, 1.5 by default. With `None` it declines every proxy
    /// and coarse level that it can.
    pub tolerance: Option<f32>,
    /// Whether frames run evenly, a little behind the newest packet, as they do by default. If not, each
    /// shows the newest packet exactly.
    pub interpolate: bool,
    /// Whether to leave out what is outside the picture, as it does by default.
    pub cull: bool,
    /// Whether depth is 1 at the near plane and 0 at infinity, which suits a float depth buffer. Off by default.
    pub reversed_depth: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            convention: Convention::Native,
            player: None,
            tolerance: Some(1.5),
            interpolate: true,
            cull: true,
            reversed_depth: false,
        }
    }
}

/// Follows one world, through restarts and new epochs. Only [`wait`](Self::wait) and
/// [`blob`](Self::blob) ever block.
pub struct Viewer {
    settings: Settings,
    feed: Feed<Converter>,
    seat: Seat,
    input: Input,
    /// When input was last sent.
    played_at: f64,
    gatherer: Gatherer,
    /// The packet of the last frame, and the number of the last event handed out.
    heard: (PacketInfo, u64),
}

impl Viewer {
    /// A viewer of the world with this name, which need not be running yet.
    pub fn attach(name: &WorldName, mut settings: Settings) -> Self {
        settings.tolerance = settings.tolerance.filter(|&pixels| pixels > 0.0);
        let demand =
            Demand { viewpoint: None, player: PlayerId::EVERYONE, size: FIRST_SIZE, tolerance: settings.tolerance };
        Self {
            feed: Feed::start(name, Converter(settings.convention.from_native()), demand),
            seat: Seat::take(name, settings.player.clone()),
            settings,
            input: Input::default(),
            played_at: 0.0,
            gatherer: Gatherer::default(),
            heard: Default::default(),
        }
    }

    /// Sleeps for up to `timeout` until there is something new to draw, and says whether there is: a
    /// packet with its blobs, or more detail. A zero timeout polls.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        self.speak();
        self.feed.wait(timeout)
    }

    /// The frame for this instant, for a picture of `size` pixels, from `eye` or else from the world's
    /// camera. It also declares that view to the simulation.
    ///
    /// There is none until the first packet and its blobs are in. From then on there always is: while
    /// the simulation is down, the last picture stays.
    pub fn frame(&mut self, eye: Option<&Eye>, size: [u32; 2]) -> Option<Frame<'_>> {
        self.wait(Duration::ZERO);
        let Self { settings, feed, seat, gatherer, heard, .. } = self;
        let (now, size, player) = (feed.now(), size.map(|pixels| pixels.max(1)), seat.player());
        let cell_size = feed.playback.as_ref()?.newest().tick.cell_size;
        let own = eye.map(|eye| eye.viewpoint(settings.convention, cell_size));
        *feed.demand() = Demand { viewpoint: own, player, size, tolerance: settings.tolerance };

        let playback = feed.playback.as_mut()?;
        if !settings.interpolate {
            *playback = Playback::new(playback.newest().clone(), now);
        }
        let moment = playback.moment(now);
        let (tick, driven) = (&moment.snapshot.tick, moment.driven(player));
        let viewpoint = own.or(driven).unwrap_or_else(|| tick.viewpoint_for(player));
        let focus = Focus::new(viewpoint, size, settings.tolerance);
        let velocity = eye.map(|eye| settings.convention.to_native().vector(eye.velocity));
        seat.declare(view(&focus, velocity.filter(|velocity| velocity.is_finite()).unwrap_or(DVec3::ZERO)), now);

        let goes_on = tick.info.timeline == heard.0.timeline && tick.info.tick >= heard.0.tick;
        let before = if goes_on { heard.1 } else { 0 };
        *heard = (tick.info, tick.one_shots.iter().map(|event| event.number).fold(before, u64::max));

        let volumes = &[if settings.cull { Volume::of(viewpoint.clip_from_eye(size)) } else { Volume::EVERYWHERE }];
        let list = gatherer.gather(&moment, &Sight { focus, volumes, now });
        let order = Order { settings, viewpoint, driven: driven.is_some(), size, player, heard: before };
        Some(Frame::new(&moment, &list, &order))
    }

    /// How it stands with its world.
    pub fn link(&self) -> Link {
        self.feed.standing().link
    }

    /// The newest packet as of the last [`wait`](Self::wait) or [`frame`](Self::frame), in native axes
    /// and with all its sections.
    pub fn packet(&self) -> Option<Packet<'_>> {
        Packet::parse(self.packet_bytes()?).ok()
    }

    /// The bytes of [`packet`](Self::packet), aligned to 8.
    pub fn packet_bytes(&self) -> Option<&[u8]> {
        self.feed.raw.as_ref().map(|raw| bytemuck::cast_slice(&raw.words))
    }

    /// Reads a blob that a packet leads to, such as a texture, and checks it against its name.
    pub fn blob(&self, id: BlobId) -> Result<Vec<u8>, BlobError> {
        self.feed.raw.as_ref().ok_or(BlobError::Missing(id))?.blobs.get(id)
    }

    /// The player that it plays as, once it has joined.
    pub fn player(&self) -> Option<PlayerId> {
        self.seat.standing.joined.as_ref().map(|joined| joined.player)
    }

    /// Says that a key or mouse button is down, or up again. The game's bindings decide what that means.
    ///
    /// Input goes out at the next [`wait`](Self::wait) or [`frame`](Self::frame). A simulation that has
    /// restarted is told what is held.
    pub fn press(&mut self, source: Source, down: bool) {
        self.input.set(source, down);
    }

    /// Says that the mouse has moved so many pixels to the right and down.
    pub fn move_mouse(&mut self, pixels: DVec2) {
        if pixels.is_finite() {
            self.input.motion += pixels;
        }
    }

    /// Lets go of everything, as when a window loses focus.
    pub fn release_all(&mut self) {
        self.input = Input::default();
    }

    /// Sends any command, such as input by the game's own names, without waiting for its reply. False if
    /// [too many](crate::limits::MAX_QUEUED_COMMANDS) are queued. What is queued while there is no
    /// connection is dropped, so to be sure of a command use a [`ControlClient`](crate::endpoint::ControlClient).
    pub fn send(&self, command: impl Into<Command>) -> bool {
        self.seat.session.post(command)
    }

    /// What the simulation has refused in the last few seconds, if anything.
    pub fn refusal(&self) -> Option<&str> {
        self.seat.standing.refusal()
    }

    /// Tells the simulation of input and progress.
    fn speak(&mut self) {
        let now = self.feed.now();
        let seconds = (now - std::mem::replace(&mut self.played_at, now)).min(Input::MAX_TURN_SECONDS);
        self.seat.catch_up();
        self.seat.report(self.feed.standing().progress, now);
        self.seat.play(&self.input, seconds);
        self.input.settle();
    }
}
