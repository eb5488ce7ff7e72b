//! A plan of the rooms around the camera, from above: which are drawn, and which portals have culled.

use egui::{Color32, RichText, Sense, Shape, Stroke, Ui, Vec2};
use farfield_shm::kit::scene::{Footprint, Viewpoint};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// Points across the plan.
const SIDE: f32 = 220.0;
/// The least and the most metres that it shows to either side of the camera.
const REACH: [f32; 2] = [24.0, 160.0];
const HOME: Color32 = Color32::from_rgb(255, 170, 50);
const DRAWN: Color32 = Color32::from_rgb(70, 200, 110);
const CULLED: Color32 = Color32::from_gray(95);

#[derive(Clone, Debug, PartialEq)]
pub struct RoomMap {
    footprints: Vec<Footprint>,
    drawn: u64,
    heading: DVec2,
}

impl RoomMap {
    /// Absent in a world without levels.
    pub fn around(viewpoint: &Viewpoint, footprints: &[Footprint], drawn: u64) -> Option<Self> {
        let heading = -(viewpoint.rotation * DVec3::X).xz().normalize_or(DVec2::X).perp();
        (!footprints.is_empty()).then(|| Self { footprints: footprints.into(), drawn, heading })
    }

    /// X runs to the right, and Z down. The camera is in the middle.
    pub fn show(&self, ui: &mut Ui) {
        let drawn = self.footprints.iter().filter(|footprint| footprint.is_drawn);
        let farthest =
            drawn.flat_map(|it| it.corners).map(|corner| corner.abs().max_element()).fold(REACH[0], f32::max);
        // In steps, so that it doesn't breathe as the camera moves.
        let reach = (REACH[0] * (farthest / REACH[0]).log2().ceil().exp2()).min(REACH[1]);
        let (response, painter) = ui.allocate_painter(Vec2::splat(SIDE), Sense::hover());
        let camera = response.rect.center();
        for Footprint { corners, is_drawn, is_home } in &self.footprints {
            let color = if *is_home {
                HOME
            } else if *is_drawn {
                DRAWN
            } else {
                CULLED
            };
            let corners = corners.map(|corner| camera + Vec2::new(corner.x, corner.y) * SIDE / (2.0 * reach));
            painter.add(Shape::convex_polygon(corners.into(), color.gamma_multiply(0.75), Stroke::NONE));
        }
        let ahead = Vec2::new(self.heading.x as f32, self.heading.y as f32);
        painter.arrow(camera, ahead * 16.0, Stroke::new(2.0, Color32::WHITE));
        painter.circle(camera, 3.0, Color32::WHITE, Stroke::new(1.0, Color32::BLACK));

        ui.horizontal(|ui| {
            let drawn = format!("{} drawn", self.drawn);
            for (text, color) in [("camera's room", HOME), (&drawn, DRAWN), ("culled", Color32::from_gray(160))] {
                ui.label(RichText::new(text).size(11.5).color(color));
            }
        });
    }
}
