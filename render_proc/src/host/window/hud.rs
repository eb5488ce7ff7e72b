//! What the HUD says, and how it is laid out.

use egui::{Align2, Color32, Context, RichText, Ui};
use glam::DVec3;

use super::cell_map::CellMap;

const TEXT: Color32 = Color32::from_gray(235);
const FAINT: Color32 = Color32::from_gray(175);
const GOOD: Color32 = Color32::from_rgb(110, 220, 140);
const WARNING: Color32 = Color32::from_rgb(255, 200, 100);
/// Points between the window's edge and a panel.
const MARGIN: f32 = 12.0;

/// What changes at every frame. A new value alone isn't worth one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Readings {
    pub tick: u64,
    pub triangles: u64,
    pub position: DVec3,
    /// The free camera's, in metres a second.
    pub speed: Option<f64>,
    /// Absent while the picture is at rest.
    pub frames_per_second: Option<f64>,
}

/// What changes now and then.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Messages {
    /// Such as "live" or "paused".
    pub state: String,
    /// Why the picture isn't keeping up with a world, if it isn't.
    pub waiting: Option<String>,
    /// The first and last tick, in a replay.
    pub replay: Option<[u64; 2]>,
    pub game: String,
    pub notices: Vec<String>,
    /// Keys, and what they do.
    pub help: Vec<(String, String)>,
    pub cells: Option<CellMap>,
}

pub fn lay_out(context: &Context, readings: Option<&Readings>, messages: &Messages) {
    if let Some(readings) = readings {
        panel(context, "status", Align2::LEFT_BOTTOM, |ui| status(ui, readings, messages));
    }
    if !messages.game.is_empty() {
        panel(context, "game", Align2::LEFT_TOP, |ui| {
            _ = ui.label(RichText::new(&messages.game).size(18.0).color(TEXT))
        });
    }
    if !messages.help.is_empty() {
        panel(context, "help", Align2::RIGHT_BOTTOM, |ui| help(ui, &messages.help));
    }
    if let Some(map) = &messages.cells {
        panel(context, "cells", Align2::RIGHT_TOP, |ui| map.show(ui));
    }
    if messages.waiting.is_some() || !messages.notices.is_empty() {
        panel(context, "notices", Align2::CENTER_TOP, |ui| {
            if let Some(waiting) = &messages.waiting {
                ui.label(RichText::new(waiting).size(18.0).color(WARNING));
            }
            // Errors point into source lines, so their columns must line up.
            messages.notices.iter().for_each(|notice| _ = ui.label(RichText::new(notice).monospace().color(WARNING)));
        });
    }
}

fn panel(context: &Context, name: &str, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let area = egui::Area::new(egui::Id::unique(name)).anchor(corner, corner.to_sign() * -MARGIN);
    area.interactable(false).fade_in(false).show(context, |ui| {
        ui.set_max_width((context.content_rect().width() - 4.0 * MARGIN).max(MARGIN));
        let frame = egui::Frame::new().fill(Color32::from_black_alpha(150)).corner_radius(6).inner_margin(8);
        frame.show(ui, contents);
    });
}

fn status(ui: &mut Ui, readings: &Readings, messages: &Messages) {
    let Readings { tick, triangles, position, speed, frames_per_second } = *readings;
    let line = |ui: &mut Ui, text: String, color| _ = ui.label(RichText::new(text).monospace().size(11.5).color(color));
    ui.horizontal(|ui| {
        line(ui, messages.state.clone(), if messages.waiting.is_some() { WARNING } else { GOOD });
        let end = messages.replay.map_or(String::new(), |[_, last]| format!(" of {}", grouped(last as f64, 0)));
        line(ui, format!("tick {}{end}", grouped(tick as f64, 0)), TEXT);
    });
    line(ui, format!("{} m", position.to_array().map(|metres| grouped(metres, 2)).join("  ")), TEXT);
    let details = [
        speed.map(|speed| format!("flying at {}", per_second(speed))),
        Some(format!("{} triangles", grouped(triangles as f64, 0))),
        frames_per_second.map(|rate| format!("{rate:.0} fps")),
    ];
    line(ui, details.into_iter().flatten().collect::<Vec<_>>().join(" · "), FAINT);
}

fn help(ui: &mut Ui, rows: &[(String, String)]) {
    egui::Grid::new("keys").spacing([12.0, 1.0]).min_row_height(0.0).min_col_width(0.0).show(ui, |ui| {
        for (keys, meaning) in rows {
            ui.label(RichText::new(keys).monospace().size(11.5).color(TEXT));
            ui.label(RichText::new(meaning).size(11.5).color(FAINT));
            ui.end_row();
        }
    });
}

/// With a comma between thousands.
fn grouped(number: f64, decimals: usize) -> String {
    let mut text = format!("{number:.decimals$}");
    let (start, mut end) = (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    while end > start + 3 {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

fn per_second(metres: f64) -> String {
    match metres {
        ..1.0 => format!("{:.1} cm/s", metres * 100.0),
        ..1000.0 => format!("{metres:.1} m/s"),
        _ => format!("{} km/s", grouped(metres / 1000.0, 1)),
    }
}
