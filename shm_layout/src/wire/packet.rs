//! The packet: a snapshot of one tick. A packet and the blobs that it refers to are enough to draw a frame.

use super::container::ensure;
use super::section_table::SectionLayout;
use super::{
    Atmosphere, Attribute, Camera, CellStatus, Container, ContainerKind, Contents, Environment, FormatError, HudText,
    Interior, Line, OneShot, PacketInfo, PathLeg, PlayerId, Playing, Record, Records, Space, Starfield, Water,
};
use crate::coords::CellSize;

/// A validated packet.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Packet<'a> {
    /// The header record.
    pub info: PacketInfo,
    /// The cell size of the packet and its blobs.
    pub cell_size: CellSize,
    /// The ambient light.
    pub environment: Environment,
    /// The atmospheres of the spaces that have one.
    pub atmospheres: Records<'a, Atmosphere>,
    /// The stars, if the sky has any.
    pub starfield: Option<Starfield>,
    /// The animation clips that moving instances are playing.
    pub playing: Records<'a, Playing>,
    /// Every space, the root first.
    pub spaces: Records<'a, Space>,
    /// The moving content, and static content that is not yet in a blob.
    pub moving: Contents<'a>,
    /// Suggested cameras.
    pub cameras: Records<'a, Camera>,
    /// HUD text.
    pub hud: Records<'a, HudText>,
    /// Debug lines.
    pub lines: Records<'a, Line>,
    /// The state of the cells around the views that request it.
    pub cells: Records<'a, CellStatus>,
    /// The placement of each level.
    pub interiors: Records<'a, Interior>,
    /// The values that the game has put on entities.
    pub attributes: Records<'a, Attribute>,
    /// Recent one-shot events.
    pub one_shots: Records<'a, OneShot>,
    /// The seas and the boxes of water.
    pub waters: Records<'a, Water>,
    /// The legs of predicted paths.
    pub paths: Records<'a, PathLeg>,
    /// All sections, including those that have no field here.
    pub container: Container<'a>,
}

impl<'a> Packet<'a> {
    /// Validates a packet. The cost is proportional to the number of groups, not of instances.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let container = Container::parse_as(bytes, ContainerKind::PACKET)?;
        let info: PacketInfo = container.required()?;
        let has_valid_timing =
            info.tick_seconds > 0.0 && info.tick_seconds.is_finite() && (0.0..=f32::MAX).contains(&info.speed);
        ensure(has_valid_timing, PacketInfo::NAME, "its tick length or speed is out of range")?;
        let cell_size = CellSize::from_log2(info.cell_size_log2)
            .ok_or(FormatError::Damaged { place: PacketInfo::NAME, problem: "its cell size is out of range" })?;
        let packet = Self {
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
            waters: container.records()?,
            paths: container.records()?,
            container,
        };
        // This also covers the sections that have no field, so reading them from `container` can't fail.
        for section in SectionLayout::all_in(ContainerKind::PACKET) {
            container.section_bytes(section.kind, section.name, section.record.size())?;
        }
        Ok(packet)
    }

    /// Returns the camera of `player`, or else the one for everyone.
    pub fn camera_for(&self, player: PlayerId) -> Option<Camera> {
        let of = |player| self.cameras.iter().find(|camera| camera.player == player);
        of(player).or_else(|| of(PlayerId::EVERYONE))
    }
}
