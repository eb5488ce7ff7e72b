//! One tick, with everything that drawing it takes.

use std::sync::Arc;

use super::tree::Tree;
use super::{Backend, Model, Viewpoint};
use crate::coords::CellSize;
use crate::limits::{MAX_HUD_BYTES, MAX_LEVELS};
use crate::wire::{
    Atmosphere, Attribute, Camera, CellStatus, Environment, Group, HudText, Instance, Interior, Light, Line, Look,
    OneShot, Packet, PacketInfo, PlayerId, Playing, RoomGraph, Space, Spaces, Starfield,
};

/// A packet, copied out of the reader's buffer.
#[derive(Debug)]
pub struct Tick {
    pub info: PacketInfo,
    pub cell_size: CellSize,
    pub environment: Environment,
    pub atmospheres: Vec<Atmosphere>,
    pub starfield: Option<Starfield>,
    /// In order of entity.
    pub playing: Vec<Playing>,
    pub spaces: Spaces,
    pub looks: Vec<Look>,
    /// Their runs lie within `instances`.
    pub groups: Vec<Group>,
    pub instances: Vec<Instance>,
    pub lights: Vec<Light>,
    pub lines: Vec<Line>,
    pub cells: Vec<CellStatus>,
    pub interiors: Vec<Interior>,
    pub attributes: Vec<Attribute>,
    pub one_shots: Vec<OneShot>,
    cameras: Vec<Camera>,
    hud: Vec<HudText>,
}

impl Tick {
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
            cameras: packet.cameras.iter().collect(),
            hud: packet.hud.iter().collect(),
        }
    }

    /// Whether all that moves stands where it does in `other`.
    pub fn is_posed_like(&self, other: &Self) -> bool {
        let same_bytes =
            || bytemuck::cast_slice::<_, u8>(&self.instances) == bytemuck::cast_slice::<_, u8>(&other.instances);
        let same = || self.groups == other.groups && self.lights == other.lights && self.has_spaces_like(other);
        std::ptr::eq(self, other) || (same() && self.playing == other.playing && same_bytes())
    }

    /// Whether every space lies where it does in `other`.
    pub fn has_spaces_like(&self, other: &Self) -> bool {
        let pose = |space: &Space| (space.id, space.parent, space.placement());
        self.spaces.iter().map(pose).eq(other.spaces.iter().map(pose))
    }

    /// The camera of `player`, or else everyone's.
    pub fn camera_for(&self, player: PlayerId) -> Option<&Camera> {
        let of = |player| self.cameras.iter().find(|camera| camera.player == player);
        of(player).or_else(|| of(PlayerId::EVERYONE))
    }

    /// Where the world suggests that `player` look from.
    pub fn viewpoint_for(&self, player: PlayerId) -> Viewpoint {
        Viewpoint::suggested(self.camera_for(player), self.cell_size)
    }

    /// The text of one kind that `player` sees: everyone's, then their own.
    pub fn text_for(&self, player: PlayerId, kind: u32) -> String {
        let mut text = String::new();
        for reader in [Some(PlayerId::EVERYONE), (player != PlayerId::EVERYONE).then_some(player)] {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            let start = text.len();
            for piece in self.hud.iter().filter(|piece| Some(piece.player) == reader && piece.kind == kind) {
                if text.len() - start < MAX_HUD_BYTES {
                    text.push_str(piece.as_str());
                }
            }
        }
        text.trim_end().into()
    }
}

/// A tick whose blobs are in. It holds them for as long as it lives, whatever becomes of the world.
pub struct Snapshot<B: Backend> {
    pub tick: Arc<Tick>,
    /// The model of each of the packet's looks.
    pub models: Vec<Option<Arc<Model<B>>>>,
    pub still: Option<Tree<B>>,
    pub levels: Vec<(Interior, Arc<RoomGraph>)>,
    /// Whether all the detail that the view wants is there, with no fade left to run.
    pub settled: bool,
    /// How many things have been left out as unusable so far, and why the last was.
    pub unusable: Option<(u64, Arc<str>)>,
}

impl<B: Backend> Snapshot<B> {
    /// Whether neither the loader nor the simulation has detail left to add.
    pub fn is_complete(&self) -> bool {
        self.settled && self.tick.info.flags & PacketInfo::LOADING == 0
    }

    /// Whether it is sure to give the same picture as `other`, from any one place.
    pub fn looks_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.tick, &other.tick);
        let models = |snapshot: &Self| -> Vec<_> {
            snapshot.models.iter().map(|model| model.as_ref().map(Arc::as_ptr)).collect()
        };
        // Branches that are unchanged are shared, so the top of a tree speaks for all of it.
        let branches = |snapshot: &Self| -> Vec<_> {
            snapshot.still.iter().flat_map(|tree| &tree.branches).map(Arc::as_ptr).collect()
        };
        (ours.info.root, ours.environment, &ours.lines) == (theirs.info.root, theirs.environment, &theirs.lines)
            && ours.interiors == theirs.interiors
            && (&ours.atmospheres, ours.starfield) == (&theirs.atmospheres, theirs.starfield)
            && ours.is_posed_like(theirs)
            && models(self) == models(other)
            && branches(self) == branches(other)
    }
}
