//! Lays out the HUD's panels in the window.

use egui::{Align2, Area, Color32, Context, Id, Rect, RichText, Ui, Vec2};

use super::hud::{Hud, HudStatus};
use super::widgets::{FAINT, TEXT, WARNING, two_column_table};

/// Points between the window's edge and a panel.
const MARGIN: f32 = 12.0;
/// Points between two panels.
const GAP: f32 = 4.0;
/// A window smaller than this, in points, gets a one-line status and no menus.
const MIN_FULL_HUD_SIZE: Vec2 = Vec2::new(600.0, 340.0);
/// The greatest height of a row of [`two_column_table`], in points.
const ROW_HEIGHT: f32 = 15.0;

impl Hud<'_> {
    pub fn lay_out(&mut self, context: &Context) {
        let (status, available) = (self.status, context.content_rect().size());
        let is_full_size = available.x >= MIN_FULL_HUD_SIZE.x && available.y >= MIN_FULL_HUD_SIZE.y;
        if let Some(stats) = self.stats {
            let status_rect = panel(context, "status", Align2::LEFT_BOTTOM, is_full_size, |ui| {
                self.status_panel(ui, stats, is_full_size)
            });
            if let Some(selection) = &stats.selection {
                selection.draw_marker(context);
                show_panel(context, selection_area(context, status_rect), |ui| selection.show(ui, self.actions));
            }
        }
        let has_menus = self.stats.is_some() && is_full_size;
        let is_menu_open = has_menus && self.options.menu.is_some();
        let top_right = if has_menus {
            Some(panel(context, "menus", Align2::RIGHT_TOP, true, |ui| self.menus(ui)))
        } else if let Some(map) = &status.rooms {
            Some(panel(context, "rooms", Align2::RIGHT_TOP, false, |ui| map.show(ui)))
        } else {
            status.cells.as_ref().map(|map| panel(context, "cells", Align2::RIGHT_TOP, false, |ui| map.show(ui)))
        };
        // Panels that the user opened take priority: the game's text wraps around them, and the help is hidden.
        let taken = top_right.map_or(Vec2::ZERO, |panel| panel.size() + Vec2::splat(MARGIN));
        if !status.game.is_empty() {
            panel(context, "game", Align2::LEFT_TOP, false, |ui| {
                ui.set_max_width((available.x - taken.x - 4.0 * MARGIN).max(available.x / 3.0));
                ui.add(egui::Label::new(RichText::new(&status.game).size(18.0).color(TEXT)).wrap());
            });
        }
        let has_map = status.rooms.is_some() || status.cells.is_some();
        let help_height = status.help.len() as f32 * ROW_HEIGHT + 3.0 * MARGIN;
        let is_crowded = is_menu_open || has_map && taken.y + help_height > available.y;
        if !status.help.is_empty() && !is_crowded {
            panel(context, "help", Align2::RIGHT_BOTTOM, false, |ui| {
                two_column_table(ui, "keys", [TEXT, FAINT], &status.help)
            });
        }
        if status.waiting.is_some() || !status.notices.is_empty() {
            panel(context, "notices", Align2::CENTER_TOP, false, |ui| notices(ui, status));
        }
    }
}

/// Shows a panel, and returns its rectangle. Mouse events pass through a panel that isn't `interactive`.
fn panel(context: &Context, name: &str, corner: Align2, interactive: bool, contents: impl FnOnce(&mut Ui)) -> Rect {
    let area = Area::new(Id::unique(name)).anchor(corner, corner.to_sign() * -MARGIN);
    show_panel(context, area.interactable(interactive), contents)
}

/// Returns the area for the inspector: halfway up the left side, or as much higher as keeps it clear of the `status` panel.
fn selection_area(context: &Context, status: Rect) -> Area {
    let id = Id::unique("selection");
    let height = context.memory(|memory| memory.area_rect(id)).map_or(0.0, |rect| rect.height());
    let overlap = context.content_rect().center().y + height / 2.0 + GAP - status.top();
    Area::new(id).anchor(Align2::LEFT_CENTER, Vec2::new(MARGIN, -overlap.max(0.0)))
}

fn show_panel(context: &Context, area: Area, contents: impl FnOnce(&mut Ui)) -> Rect {
    let shown = area.fade_in(false).show(context, |ui| {
        ui.set_max_width((context.content_rect().width() - 4.0 * MARGIN).max(MARGIN));
        let frame = egui::Frame::new().fill(Color32::from_black_alpha(165)).corner_radius(6).inner_margin(8);
        frame.show(ui, contents).response.rect
    });
    shown.inner
}

fn notices(ui: &mut Ui, status: &HudStatus) {
    if let Some(waiting) = &status.waiting {
        ui.label(RichText::new(waiting).size(18.0).color(WARNING));
    }
    // Error messages point into source lines, so they need a monospace font.
    status.notices.iter().for_each(|notice| _ = ui.label(RichText::new(notice).monospace().color(WARNING)));
}
