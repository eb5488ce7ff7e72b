//! The packet: one whole tick of a world. With the blobs that it names, it is enough to draw.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::container::ensure;
use super::instance::padded_text;
use super::section::open_enum;
use super::{
    Atmosphere, Attribute, BlobId, CellStatus, Container, ContainerKind, Contents, EntityId, FormatError, Interior,
    OneShot, Playing, Record, Records, RoomId, Space, Starfield,
};
use crate::coords::{Cell, CellSize, SpaceId};
use crate::limits::HUD_RECORD_BYTES;

/// Names a player. It is saved with the world, and outlasts a connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct PlayerId(pub u64);

impl PlayerId {
    /// Addresses all players and spectators.
    pub const EVERYONE: Self = Self(0);
}

/// When a packet is from, and where its still content starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PacketInfo {
    /// Raised by a reset, a restore or a seek. Ticks and ids compare within one timeline.
    pub timeline: u64,
    /// Ticks simulated so far. A paused world may publish one tick more than once.
    pub tick: u64,
    /// Simulated seconds in a tick.
    pub tick_seconds: f64,
    /// Simulated seconds that the clock aims to pass per real second, or 0 if it is unpaced.
    pub speed: f32,
    /// The cell's width in metres, as a power of two.
    pub cell_size_log2: u32,
    /// [`PAUSED`](Self::PAUSED), [`REPLAY`](Self::REPLAY) and [`LOADING`](Self::LOADING).
    pub flags: u64,
    /// The root node of the still content, if there is any.
    pub root: BlobId,
}

impl PacketInfo {
    /// No further tick is due.
    pub const PAUSED: u64 = 1;
    /// The tick is played back from history.
    pub const REPLAY: u64 = 1 << 1;
    /// Still content is being prepared, so a later packet of this same tick may show more.
    pub const LOADING: u64 = 1 << 2;
}

/// The light that comes from all around, as linear RGB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Environment {
    /// Straight up.
    pub sky: Vec3,
    /// Level.
    pub horizon: Vec3,
    /// Straight down.
    pub ground: Vec3,
}

open_enum! {
    /// Who moves a camera.
    CameraMode(u16) {
        /// The renderer does. The record only says where to start.
        FREE = 0,
        /// The simulation does. Interpolate it like an instance.
        DRIVEN = 1,
    }
}

/// Where the world suggests looking from. A player's own camera takes the place of everyone's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Camera {
    /// Whose it is.
    pub player: PlayerId,
    /// The entity that it follows, if any.
    pub follows: EntityId,
    /// The entity that it is inside of, and should not draw, if any.
    pub hides: EntityId,
    /// Its cell.
    pub cell: Cell,
    /// Its space.
    pub space: SpaceId,
    /// Its room.
    pub room: RoomId,
    /// Metres from the cell's corner.
    pub offset: DVec3,
    /// A unit quaternion: x, y, z, w. Unrotated, it looks along −Z with +Y up.
    pub rotation: [f64; 4],
    /// The vertical field of view, in radians.
    pub fov: f32,
    /// Metres to what it is meant to show: a scale for its speed and its near plane.
    pub focus: f32,
    /// Who moves it.
    pub mode: CameraMode,
    /// As [`Instance::discontinuity`](super::Instance::discontinuity).
    pub discontinuity: u16,
    /// Zero.
    pub reserved: u32,
}

/// A piece of the text on a player's screen. Join the pieces of one player and `kind`, in order.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct HudText {
    /// Who sees it.
    pub player: PlayerId,
    /// [`GAME`](Self::GAME) or [`NOTICE`](Self::NOTICE).
    pub kind: u32,
    /// Zero.
    pub reserved: u32,
    /// Whole UTF-8 characters, padded with zeroes. Lines end with `\n`.
    pub text: [u8; HUD_RECORD_BYTES],
}

impl HudText {
    /// The game's own text.
    pub const GAME: u32 = 0;
    /// A message from the engine, such as the error in an edited scene.
    pub const NOTICE: u32 = 1;

    /// Cuts `text` into records.
    pub fn pieces(player: PlayerId, kind: u32, mut text: &str) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let piece;
            (piece, text) = text.split_at(text.floor_char_boundary(HUD_RECORD_BYTES));
            let mut record = Self { player, kind, ..Self::zeroed() };
            record.text[..piece.len()].copy_from_slice(piece.as_bytes());
            (!piece.is_empty()).then_some(record)
        })
    }

    /// The text of this piece.
    pub fn as_str(&self) -> &str {
        padded_text(&self.text)
    }
}

/// A debug line. Both ends are measured from one cell's corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Line {
    /// The cell of its start.
    pub cell: Cell,
    /// Its space.
    pub space: SpaceId,
    /// Its start.
    pub from: Vec3,
    /// Its end.
    pub to: Vec3,
    /// Linear RGB.
    pub color: Vec3,
}

/// A validated packet.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Packet<'a> {
    /// When it is from.
    pub info: PacketInfo,
    /// The width of the cells in it and in its blobs.
    pub cell_size: CellSize,
    /// The light from all around.
    pub environment: Environment,
    /// The air of the spaces that have any.
    pub atmospheres: Records<'a, Atmosphere>,
    /// The stars, if the sky has any.
    pub starfield: Option<Starfield>,
    /// The clips that moving instances play.
    pub playing: Records<'a, Playing>,
    /// Every space, the root first.
    pub spaces: Records<'a, Space>,
    /// What moves, and what has not yet reached a blob.
    pub moving: Contents<'a>,
    /// Suggested cameras.
    pub cameras: Records<'a, Camera>,
    /// Text for the screen.
    pub hud: Records<'a, HudText>,
    /// Debug lines.
    pub lines: Records<'a, Line>,
    /// The state of the cells around the views that ask.
    pub cells: Records<'a, CellStatus>,
    /// Where each level stands.
    pub interiors: Records<'a, Interior>,
    /// The values that the game has put on entities.
    pub attributes: Records<'a, Attribute>,
    /// What has happened lately.
    pub one_shots: Records<'a, OneShot>,
    /// Every section, for those that have no field here.
    pub container: Container<'a>,
}

impl<'a> Packet<'a> {
    /// Validates a packet, at a cost that follows its groups and not its instances.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let container = Container::parse_as(bytes, ContainerKind::PACKET)?;
        let info: PacketInfo = container.required()?;
        let timed = info.tick_seconds > 0.0 && info.tick_seconds.is_finite() && (0.0..=f32::MAX).contains(&info.speed);
        ensure(timed, PacketInfo::NAME, "its tick length or speed is out of range")?;
        let cell_size = CellSize::from_log2(info.cell_size_log2)
            .ok_or(FormatError::Damaged { place: PacketInfo::NAME, problem: "its cell size is out of range" })?;
        Ok(Self {
            info,
            cell_size,
            environment: container.records()?.get(0).unwrap_or_default(),
            atmospheres: container.records()?,
            starfield: container.records()?.get(0),
            playing: container.records()?,
            spaces: container.records()?,
            moving: Contents::read(&container)?,
            cameras: container.records()?,
            hud: container.records()?,
            lines: container.records()?,
            cells: container.records()?,
            interiors: container.records()?,
            attributes: container.records()?,
            one_shots: container.records()?,
            container,
        })
    }

    /// The camera of `player`, or else everyone's.
    pub fn camera_for(&self, player: PlayerId) -> Option<Camera> {
        let of = |player| self.cameras.iter().find(|camera| camera.player == player);
        of(player).or_else(|| of(PlayerId::EVERYONE))
    }
}
