//! The menus at the top right.

use std::path::Path;

use egui::{Button, RichText, Slider, Ui};
use farfield_shm::wire::control::Command;

use super::action::UiAction;
use super::hud::{Hud, Menu};
use super::widgets::FAINT;
use crate::quality::{PRESETS, SAMPLES, SWITCH, TRANSFORMS};

/// The width of an open menu and the height of its list of spaces, in points.
const WIDTH: f32 = 276.0;
const SPACE_LIST_HEIGHT: f32 = 110.0;

fn hint_label(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).size(11.5).color(FAINT)).wrap());
}

/// Adds a grid row for choosing one of a few values.
fn choice_row<T: Copy + PartialEq>(ui: &mut Ui, name: &str, value: &mut T, choices: &[(&str, T)]) {
    ui.label(name);
    ui.horizontal(|ui| choices.iter().for_each(|&(label, choice)| _ = ui.selectable_value(value, choice, label)));
    ui.end_row();
}

/// Adds a grid row with a slider.
fn slider_row(ui: &mut Ui, name: &str, value: &mut f32, range: std::ops::RangeInclusive<f32>) {
    ui.label(name);
    let mut edited = *value;
    let response =
        ui.add(Slider::new(&mut edited, range).logarithmic(true).show_value(false).text(format!("{value:.2}")));
    ui.end_row();
    // A value from the command line may be outside the slider's range, so keep it until the user moves the slider.
    if response.dragged() || response.drag_stopped() || response.clicked() {
        *value = edited;
    }
}

impl Hud<'_> {
    pub(super) fn menus(&mut self, ui: &mut Ui) {
        // A fixed width keeps the tabs in place as a menu opens beneath them.
        ui.set_width(WIDTH);
        ui.horizontal(|ui| {
            for menu in Menu::ALL {
                let is_open = self.options.menu == Some(menu);
                let tab =
                    Button::new(format!("{menu:?}")).selected(is_open).min_size(egui::vec2(WIDTH / 4.0 - 6.0, 0.0));
                if ui.add(tab).clicked() {
                    self.options.menu = (!is_open).then_some(menu);
                }
            }
        });
        match self.options.menu {
            Some(Menu::Scenes) => self.scenes(ui),
            Some(Menu::View) => self.view(ui),
            Some(Menu::Quality) => self.quality(ui),
            Some(Menu::Crash) => self.crash(ui),
            None => {}
        }
        self.status.rooms.iter().for_each(|map| map.show(ui));
        self.status.cells.iter().for_each(|map| map.show(ui));
    }

    fn scenes(&mut self, ui: &mut Ui) {
        let status = self.status;
        if status.scenes.is_empty() {
            hint_label(
                ui,
                "A game, a replay or a world with a --save keeps its scene. Run farfield alone to try the others.",
            );
        }
        for scene in &status.scenes {
            let name = Path::new(scene).file_name().unwrap_or_default().to_string_lossy();
            let button = Button::new(name.as_ref()).selected(*scene == status.scene).min_size(egui::vec2(WIDTH, 22.0));
            if ui.add(button).clicked() {
                self.actions.push(UiAction::send(Command::Load { scene: scene.clone() }));
            }
        }
        hint_label(ui, "Drop a .glb or .gltf file on the window to add it.");
    }

    fn view(&mut self, ui: &mut Ui) {
        let options = &mut *self.options;
        ui.checkbox(&mut options.shows_cells, "Map of cells (F2)");
        ui.checkbox(&mut options.overlays.portals, "Portals and rooms (F3)");
        ui.checkbox(&mut options.overlays.cell_edges, "Edges of cells (F5)");
        ui.checkbox(&mut options.overlays.plain_f32, "As a plain f32 engine would draw it (F4)");
        self.actions.extend(ui.button("Screenshot (F12)").clicked().then_some(UiAction::Screenshot));
        if self.status.space_names.len() > 1 {
            hint_label(ui, "Go to a space");
            egui::ScrollArea::vertical().max_height(SPACE_LIST_HEIGHT).show(ui, |ui| {
                ui.horizontal_wrapped(|ui| {
                    let chosen = self.status.space_names.iter().filter(|name| ui.button(name.as_str()).clicked());
                    self.actions.extend(chosen.cloned().map(UiAction::GoToSpace));
                });
            });
        }
    }

    fn quality(&mut self, ui: &mut Ui) {
        let quality = &mut self.options.quality;
        egui::Grid::new("quality").spacing([8.0, 4.0]).show(ui, |ui| {
            choice_row(ui, "Preset", &mut quality.preset, PRESETS);
            choice_row(ui, "Output", &mut quality.output_transform, TRANSFORMS);
            slider_row(ui, "Exposure", &mut quality.exposure, 0.0625..=16.0);
            choice_row(ui, "MSAA", &mut quality.msaa, SAMPLES);
            choice_row(ui, "Shadows", &mut quality.shadows, SWITCH);
            choice_row(ui, "Culling", &mut quality.cull, SWITCH);
            choice_row(ui, "Portals", &mut quality.portals, SWITCH);
            choice_row(ui, "Detail", &mut quality.lod, SWITCH);
            slider_row(ui, "Error, px", &mut quality.lod_error, 0.25..=16.0);
            let scales = [("auto", None), ("½", Some(0.5)), ("¾", Some(0.75)), ("1", Some(1.0))];
            choice_row(ui, "Scale", &mut quality.render_scale, &scales);
        });
        if let Some((adapter, default_preset)) = &self.status.adapter {
            hint_label(ui, &format!("On {adapter}, auto is {}.", format!("{default_preset:?}").to_lowercase()));
        }
    }

    fn crash(&mut self, ui: &mut Ui) {
        let is_supervised = self.status.is_supervised;
        let crashes = [
            ("Kill the simulation", is_supervised, UiAction::KillSimulation),
            ("Kill this renderer", is_supervised, UiAction::KillRenderer),
            ("Lose the GPU", true, UiAction::LoseDevice),
        ];
        for (label, is_safe, action) in crashes {
            let button = Button::new(label).min_size(egui::vec2(WIDTH, 22.0));
            self.actions.extend(ui.add_enabled(is_safe, button).clicked().then_some(action));
        }
        hint_label(
            ui,
            match is_supervised {
                true => "Each comes back by itself: the world at its last tick, and the window at its camera.",
                false => "No launcher watches this window, so nothing would bring a process back. Try farfield run.",
            },
        );
    }
}
