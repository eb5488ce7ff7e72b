//! A top-down plan of the rooms around the camera, which shows those that are drawn and those that portals culled.

use egui::{Color32, RichText, Sense, Shape, Stroke, Ui, Vec2};
use farfield_shm::kit::scene::{RoomFootprint, Viewpoint};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// The width of the plan, in points.
const MAP_SIZE: f32 = 220.0;
/// The least and the most metres shown on either side of the camera.
const EXTENT_RANGE: [f32; 2] = [24.0, 160.0];
const CAMERA_ROOM: Color32 = Color32::from_rgb(255, 170, 50);
const DRAWN: Color32 = Color32::from_rgb(70, 200, 110);
const CULLED: Color32 = Color32::from_gray(95);

#[derive(Clone, Debug, PartialEq)]
pub struct RoomMap {
    footprints: Vec<RoomFootprint>,
    drawn: u64,
    heading: DVec2,
}

impl RoomMap {
    /// Returns `None` in a world without levels.
    pub fn around(viewpoint: &Viewpoint, footprints: &[RoomFootprint], drawn: u64) -> Option<Self> {
        let heading = -(viewpoint.rotation * DVec3::X).xz().normalize_or(DVec2::X).perp();
        (!footprints.is_empty()).then(|| Self { footprints: footprints.into(), drawn, heading })
    }

    /// Draws the plan centred on the camera, with X to the right and Z down.
    pub fn show(&self, ui: &mut Ui) {
        let drawn = self.footprints.iter().filter(|footprint| footprint.is_drawn);
        let farthest =
            drawn.flat_map(|it| it.corners).map(|corner| corner.abs().max_element()).fold(EXTENT_RANGE[0], f32::max);
        // The scale changes in powers of two, so that it is steady as the camera moves.
        let extent = (EXTENT_RANGE[0] * (farthest / EXTENT_RANGE[0]).log2().ceil().exp2()).min(EXTENT_RANGE[1]);
        let (response, painter) = ui.allocate_painter(Vec2::splat(MAP_SIZE), Sense::hover());
        let camera = response.rect.center();
        for RoomFootprint { corners, is_drawn, has_camera } in &self.footprints {
            let color = if *has_camera {
                CAMERA_ROOM
            } else if *is_drawn {
                DRAWN
            } else {
                CULLED
            };
            let corners = corners.map(|corner| camera + Vec2::new(corner.x, corner.y) * MAP_SIZE / (2.0 * extent));
            painter.add(Shape::convex_polygon(corners.into(), color.gamma_multiply(0.75), Stroke::NONE));
        }
        let forward = Vec2::new(self.heading.x as f32, self.heading.y as f32);
        painter.arrow(camera, forward * 16.0, Stroke::new(2.0, Color32::WHITE));
        painter.circle(camera, 3.0, Color32::WHITE, Stroke::new(1.0, Color32::BLACK));

        ui.horizontal(|ui| {
            let drawn = format!("{} drawn", self.drawn);
            for (text, color) in [("camera's room", CAMERA_ROOM), (&drawn, DRAWN), ("culled", Color32::from_gray(160))]
            {
                ui.label(RichText::new(text).size(11.5).color(color));
            }
        });
    }
}
