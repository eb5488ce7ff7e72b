//! What the portal overlay shows: outlines in the picture, and a plan of the rooms.

use glam::{Vec3, Vec3Swizzles};

use super::walk::through;
use super::{Prospect, Site};
use crate::kit::scene::PlacedLine;
use crate::limits::MAX_CHARTED_BOXES;
use crate::wire::{Portal, Room, RoomId};

const PASSED: Vec3 = Vec3::new(0.1, 1.0, 0.2);
const NOT_PASSED: Vec3 = Vec3::new(1.0, 0.15, 0.1);
/// Metres by which an outline keeps clear of the walls that it would be lost in.
const CLEARANCE: f32 = 0.04;

/// One box of a room's air, as seen from above.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    /// Metres from the eye along X and Z, in order round the edge.
    pub corners: [glam::Vec2; 4],
    pub is_drawn: bool,
    /// Whether the camera is in its room.
    pub is_home: bool,
}

impl Prospect<'_> {
    /// The portals of the rooms that are drawn: green if they were looked through, and otherwise red.
    pub fn outlines(&self) -> Vec<PlacedLine> {
        let mut lines = Vec::new();
        for site in &self.sites {
            for room in site.graph.rooms().map(|room| room.id).chain([RoomId::OUTDOORS]) {
                let Some(seen) = self.seen.get(&room) else { continue };
                for portal in site.graph.portals(room).iter().filter(|portal| portal.height_of(site.eye) >= 0.0) {
                    let clip_from_level = self.clip_from_eye.as_dmat4() * site.eye_from_level;
                    let is_passed = through(portal, seen.window, site.eye, clip_from_level).is_some();
                    lines.extend(outline(site, portal, if is_passed { PASSED } else { NOT_PASSED }));
                }
            }
        }
        lines
    }

    /// The rooms nearest to the eye, with those that are drawn last.
    pub fn footprints(&self) -> Vec<Footprint> {
        let mut footprints = Vec::new();
        for site in &self.sites {
            for room in site.graph.rooms() {
                let (is_drawn, is_home) = (self.is_drawn(site, room), room.id == self.home);
                let boxes = site.graph.boxes(room.id).iter().filter(|_| is_drawn || room.flags & Room::HIDDEN == 0);
                footprints.extend(boxes.map(|&bounds| {
                    let floor = Portal { normal: Vec3::Y, bounds, ..Portal::default() };
                    Footprint { corners: floor.corners().map(|corner| site.point(corner).xz()), is_drawn, is_home }
                }));
            }
        }
        footprints.sort_by(|a, b| a.corners[0].length_squared().total_cmp(&b.corners[0].length_squared()));
        footprints.truncate(MAX_CHARTED_BOXES);
        footprints.sort_by_key(|footprint| (footprint.is_drawn, footprint.is_home));
        footprints
    }
}

/// A portal's edges and diagonals.
fn outline(site: &Site<'_>, portal: &Portal, color: Vec3) -> [PlacedLine; 6] {
    let middle = portal.bounds.min.midpoint(portal.bounds.max);
    let inset = |corner: Vec3| (middle - corner).clamp(Vec3::splat(-CLEARANCE), Vec3::splat(CLEARANCE));
    let corners = portal.corners().map(|corner| site.point(corner + inset(corner) + portal.normal * CLEARANCE));
    [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2], [1, 3]]
        .map(|ends| PlacedLine { ends: ends.map(|end| corners[end]), color })
}
