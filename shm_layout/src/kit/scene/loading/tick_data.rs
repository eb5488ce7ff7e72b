//! An owned copy of a packet's contents.

use crate::coords::CellSize;
use crate::kit::scene::view::Viewpoint;
use crate::limits::{MAX_HUD_BYTES, MAX_LEVELS};
use crate::wire::{
    Atmosphere, Attribute, Camera, CellStatus, Environment, Group, HudText, Instance, Interior, Light, Line, Look,
    OneShot, Packet, PacketInfo, PathLeg, PlayerId, Playing, Space, Spaces, Starfield, Water,
};

/// The contents of a packet, copied out of the reader's buffer.
#[derive(Debug)]
pub struct TickData {
    pub info: PacketInfo,
    pub cell_size: CellSize,
    pub environment: Environment,
    pub atmospheres: Vec<Atmosphere>,
    pub starfield: Option<Starfield>,
    /// The animation clips that are playing, sorted by entity.
    pub playing: Vec<Playing>,
    pub spaces: Spaces,
    pub looks: Vec<Look>,
    /// Each group's range lies within `instances`.
    pub groups: Vec<Group>,
    pub instances: Vec<Instance>,
    pub lights: Vec<Light>,
    pub lines: Vec<Line>,
    pub cells: Vec<CellStatus>,
    pub interiors: Vec<Interior>,
    pub attributes: Vec<Attribute>,
    pub one_shots: Vec<OneShot>,
    pub waters: Vec<Water>,
    pub paths: Vec<PathLeg>,
    cameras: Vec<Camera>,
    hud: Vec<HudText>,
}

impl TickData {
    pub fn new(packet: &Packet) -> Self {
        let mut spaces = Spaces::default();
        spaces.read(packet);
        let mut playing: Vec<Playing> = packet.playing.iter().collect();
        playing.sort_by_key(|playing| playing.id);
        Self {
            info: packet.info,
            spaces,
            cell_size: packet.cell_size,
            environment: packet.environment,
            looks: packet.moving.looks.iter().collect(),
            atmospheres: packet.atmospheres.iter().collect(),
            starfield: packet.starfield,
            playing,
            groups: packet.moving.groups.iter().collect(),
            instances: bytemuck::pod_collect_to_vec(&packet.moving.instances.packed()),
            lights: packet.moving.lights.iter().collect(),
            lines: packet.lines.iter().collect(),
            cells: packet.cells.iter().collect(),
            interiors: packet.interiors.iter().take(MAX_LEVELS).collect(),
            attributes: packet.attributes.iter().collect(),
            one_shots: packet.one_shots.iter().collect(),
            waters: packet.waters.iter().collect(),
            paths: packet.paths.iter().collect(),
            cameras: packet.cameras.iter().collect(),
            hud: packet.hud.iter().collect(),
        }
    }

    /// Returns whether every instance, light, space, animation and wave is posed as in `other`.
    pub fn has_same_poses(&self, other: &Self) -> bool {
        let same_bytes =
            || bytemuck::cast_slice::<_, u8>(&self.instances) == bytemuck::cast_slice::<_, u8>(&other.instances);
        let same = || self.groups == other.groups && self.lights == other.lights && self.has_same_spaces(other);
        let same_waves = self.info.tick == other.info.tick || self.waters.iter().all(|water| water.waves == 0.0);
        std::ptr::eq(self, other) || (same_waves && same() && self.playing == other.playing && same_bytes())
    }

    /// Returns whether every space is placed as in `other`.
    pub fn has_same_spaces(&self, other: &Self) -> bool {
        let pose = |space: &Space| (space.id, space.parent, space.placement());
        self.spaces.iter().map(pose).eq(other.spaces.iter().map(pose))
    }

    /// Returns `player`'s camera, or else the shared one.
    pub fn camera_for(&self, player: PlayerId) -> Option<&Camera> {
        let find_camera = |player| self.cameras.iter().find(|camera| camera.player == player);
        find_camera(player).or_else(|| find_camera(PlayerId::EVERYONE))
    }

    /// Returns the viewpoint that the world suggests for `player`.
    pub fn viewpoint_for(&self, player: PlayerId) -> Viewpoint {
        Viewpoint::from_camera_or_default(self.camera_for(player), self.cell_size)
    }

    /// Returns the HUD text of one kind for `player`: the shared text, then their own.
    pub fn text_for(&self, player: PlayerId, kind: u32) -> String {
        let mut text = String::new();
        for recipient in [Some(PlayerId::EVERYONE), (player != PlayerId::EVERYONE).then_some(player)] {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            let start = text.len();
            for piece in self.hud.iter().filter(|piece| Some(piece.player) == recipient && piece.kind == kind) {
                if text.len() - start < MAX_HUD_BYTES {
                    text.push_str(piece.as_str());
                }
            }
        }
        text.trim_end().into()
    }
}
