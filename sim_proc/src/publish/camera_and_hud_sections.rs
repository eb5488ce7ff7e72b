//! The small sections of a packet: cameras, HUD text, levels and debug lines.

use farfield_shm::coords::WorldPosition;
use farfield_shm::wire::{Camera, CameraMode, Encoder, HudText, Interior, Line, PlayerId};

use crate::systems::players::Viewpoint;
use crate::world::World;

/// Encodes those sections, and reuses its buffers from packet to packet.
#[derive(Debug, Default)]
pub(super) struct OverlayEncoder {
    players: Vec<PlayerId>,
    cameras: Vec<Camera>,
    hud: Vec<HudText>,
    text: String,
}

impl OverlayEncoder {
    pub fn encode(&mut self, world: &mut World, notice: &str, encoder: &mut Encoder) {
        self.players.clear();
        self.players.extend(world.players().filter(|player| player.is_connected()).map(|player| player.id()));

        self.cameras.clear();
        let scene_viewpoint = world.cameras().scene_viewpoint();
        self.cameras.push(camera(world, PlayerId::EVERYONE, scene_viewpoint));
        for &player in &self.players {
            let viewpoint = world.cameras().viewpoint(player);
            self.cameras.extend(viewpoint.map(|viewpoint| camera(world, player, viewpoint)));
        }

        self.hud.clear();
        self.hud.extend(HudText::pieces(PlayerId::EVERYONE, HudText::NOTICE, notice));
        for player in std::iter::once(&PlayerId::EVERYONE).chain(&self.players) {
            self.text.clear();
            world.describe_vehicle(*player, &mut self.text);
            if let Some(game_text) = world.globals.hud.get(player) {
                self.text.push_str(if self.text.is_empty() { "" } else { "\n" });
                self.text.push_str(game_text);
            }
            self.hud.extend(HudText::pieces(*player, HudText::GAME, &self.text));
        }
        encoder.section(&self.cameras).section(&self.hud);

        let size = world.settings().cell_size;
        for (out, loaded) in encoder.reserve(world.levels.iter().count()).iter_mut().zip(world.levels.iter()) {
            let (level, rooms) = (&loaded.level, loaded.blob(world.globals.flips));
            let cell = size.cell_of(WorldPosition(level.position));
            let (offset, rotation) = (level.position - size.corner(cell).0, level.rotation.to_array());
            *out = Interior { cell, space: level.space, offset, rotation, rooms, reserved: 0 };
        }
        for (out, line) in encoder.reserve(world.globals.lines.len()).iter_mut().zip(&world.globals.lines) {
            let start = size.split(WorldPosition(line.from));
            let to = WorldPosition(line.to).offset_from(size.corner(start.cell));
            *out = Line { cell: start.cell, space: line.space, from: start.offset, to, color: line.color };
        }
    }
}

fn camera(world: &mut World, player: PlayerId, viewpoint: Viewpoint) -> Camera {
    let size = world.settings().cell_size;
    let cell = size.cell_of(WorldPosition(viewpoint.pose.position));
    Camera {
        player,
        follows: viewpoint.follows,
        hides: viewpoint.hides,
        cell,
        space: viewpoint.space,
        offset: viewpoint.pose.position - size.corner(cell).0,
        rotation: viewpoint.pose.rotation.to_array(),
        fov: world.config.camera.fov.to_radians() as f32,
        focus: viewpoint.focus as f32,
        mode: if viewpoint.is_driven { CameraMode::DRIVEN } else { CameraMode::FREE },
        discontinuity: viewpoint.discontinuity,
        room: world.cameras().room_of(&viewpoint),
        ..Camera::default()
    }
}
