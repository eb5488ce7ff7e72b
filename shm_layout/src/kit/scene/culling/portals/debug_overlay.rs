//! The portal debug overlay: outlines of portals, and a floor plan of the rooms.

use glam::{Vec3, Vec3Swizzles};

use super::level_instance::LevelInstance;
use super::traversal::project_portal;
use super::visibility::PortalVisibility;
use crate::kit::scene::culling::eye_relative::EyeRelativeLine;
use crate::limits::MAX_CHARTED_BOXES;
use crate::wire::{Portal, Room, RoomId};

const PASSED: Vec3 = Vec3::new(0.1, 1.0, 0.2);
const NOT_PASSED: Vec3 = Vec3::new(1.0, 0.15, 0.1);
/// Metres by which an outline is moved away from the walls, which would otherwise hide it.
const CLEARANCE: f32 = 0.04;

/// One box of a room's open volume, seen from above.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RoomFootprint {
    /// Metres from the eye along X and Z, in order around the perimeter.
    pub corners: [glam::Vec2; 4],
    pub is_drawn: bool,
    /// Whether the camera is in this room.
    pub has_camera: bool,
}

impl PortalVisibility<'_> {
    /// Outlines the portals of the visible rooms: green if the traversal passed through them, and otherwise red.
    pub fn portal_outlines(&self) -> Vec<EyeRelativeLine> {
        let mut lines = Vec::new();
        for level in &self.levels {
            for room in level.graph.rooms().map(|room| room.id).chain([RoomId::OUTDOORS]) {
                let Some(visible) = self.visible.get(&room) else { continue };
                for portal in level.graph.portals(room).iter().filter(|portal| portal.height_of(level.eye) >= 0.0) {
                    let clip_from_level = self.clip_from_eye.as_dmat4() * level.eye_from_level;
                    let is_passed = project_portal(portal, visible.rect, level.eye, clip_from_level).is_some();
                    lines.extend(outline(level, portal, if is_passed { PASSED } else { NOT_PASSED }));
                }
            }
        }
        lines
    }

    /// Returns the footprints nearest to the eye, with those of drawn rooms last.
    pub fn footprints(&self) -> Vec<RoomFootprint> {
        let mut footprints = Vec::new();
        for level in &self.levels {
            for room in level.graph.rooms() {
                let (is_drawn, has_camera) = (self.is_drawn(level, room), room.id == self.camera_room);
                let boxes = level.graph.boxes(room.id).iter().filter(|_| is_drawn || room.flags & Room::HIDDEN == 0);
                footprints.extend(boxes.map(|&bounds| {
                    let floor = Portal { normal: Vec3::Y, bounds, ..Portal::default() };
                    RoomFootprint {
                        corners: floor.corners().map(|corner| level.point(corner).xz()),
                        is_drawn,
                        has_camera,
                    }
                }));
            }
        }
        footprints.sort_by(|a, b| a.corners[0].length_squared().total_cmp(&b.corners[0].length_squared()));
        footprints.truncate(MAX_CHARTED_BOXES);
        footprints.sort_by_key(|footprint| (footprint.is_drawn, footprint.has_camera));
        footprints
    }
}

/// Returns a portal's edges and diagonals.
fn outline(level: &LevelInstance<'_>, portal: &Portal, color: Vec3) -> [EyeRelativeLine; 6] {
    let middle = portal.bounds.min.midpoint(portal.bounds.max);
    let inset = |corner: Vec3| (middle - corner).clamp(Vec3::splat(-CLEARANCE), Vec3::splat(CLEARANCE));
    let corners = portal.corners().map(|corner| level.point(corner + inset(corner) + portal.normal * CLEARANCE));
    [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2], [1, 3]]
        .map(|ends| EyeRelativeLine { ends: ends.map(|end| corners[end]), color })
}
