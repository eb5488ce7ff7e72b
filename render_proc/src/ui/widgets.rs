//! The colours and the small widgets that the HUD's panels share.

use egui::{Color32, RichText, Ui};

pub const TEXT: Color32 = Color32::from_gray(235);
pub const FAINT: Color32 = Color32::from_gray(175);
pub const GOOD: Color32 = Color32::from_rgb(110, 220, 140);
pub const WARNING: Color32 = Color32::from_rgb(255, 200, 100);

pub fn mono_label(ui: &mut Ui, text: impl Into<String>, color: Color32) {
    ui.label(RichText::new(text).monospace().size(11.5).color(color));
}

/// Shows two columns of small text, each in its own colour.
pub fn two_column_table(ui: &mut Ui, name: &str, colors: [Color32; 2], rows: &[(impl AsRef<str>, String)]) {
    egui::Grid::new(name).spacing([10.0, 1.0]).min_row_height(0.0).min_col_width(0.0).show(ui, |ui| {
        for (left, right) in rows {
            mono_label(ui, left.as_ref(), colors[0]);
            mono_label(ui, right, colors[1]);
            ui.end_row();
        }
    });
}
