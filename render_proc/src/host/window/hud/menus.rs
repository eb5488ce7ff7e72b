//! The menus at the top right.

use std::path::Path;

use egui::{Button, RichText, Slider, Ui};
use farfield_shm::wire::control::Command;

use super::{FAINT, Hud, Wish};
use crate::quality::{PRESETS, SAMPLES, SWITCH, TRANSFORMS};

/// Points across an open menu, and down its list of spaces.
const WIDTH: f32 = 276.0;
const PLACES_HEIGHT: f32 = 110.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    Scenes,
    View,
    Quality,
    Crash,
}

impl Menu {
    pub const ALL: [Self; 4] = [Self::Scenes, Self::View, Self::Quality, Self::Crash];
}

fn remark(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).size(11.5).color(FAINT)).wrap());
}

/// A row of the grid, in which one of a few values is chosen.
fn choice<T: Copy + PartialEq>(ui: &mut Ui, name: &str, value: &mut T, choices: &[(&str, T)]) {
    ui.label(name);
    ui.horizontal(|ui| choices.iter().for_each(|&(label, choice)| _ = ui.selectable_value(value, choice, label)));
    ui.end_row();
}

/// A row of the grid with a slider.
fn slide(ui: &mut Ui, name: &str, value: &mut f32, range: std::ops::RangeInclusive<f32>) {
    ui.label(name);
    let mut slid = *value;
    let response =
        ui.add(Slider::new(&mut slid, range).logarithmic(true).show_value(false).text(format!("{value:.2}")));
    ui.end_row();
    // A value from the command line may lie beyond the slider's ends, and stays until it is moved.
    if response.dragged() || response.drag_stopped() || response.clicked() {
        *value = slid;
    }
}

impl Hud<'_> {
    pub(super) fn menus(&mut self, ui: &mut Ui) {
        // The tabs stay put as a menu opens beneath them.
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
        self.messages.rooms.iter().for_each(|map| map.show(ui));
        self.messages.cells.iter().for_each(|map| map.show(ui));
    }

    fn scenes(&mut self, ui: &mut Ui) {
        let messages = self.messages;
        if messages.scenes.is_empty() {
            remark(
                ui,
                "A game, a replay or a world with a --save keeps its scene. Run farfield alone to try the others.",
            );
        }
        for scene in &messages.scenes {
            let name = Path::new(scene).file_name().unwrap_or_default().to_string_lossy();
            let button =
                Button::new(name.as_ref()).selected(*scene == messages.scene).min_size(egui::vec2(WIDTH, 22.0));
            if ui.add(button).clicked() {
                self.wishes.push(Wish::send(Command::Load { scene: scene.clone() }));
            }
        }
        remark(ui, "Drop a .glb or .gltf file on the window to add it.");
    }

    fn view(&mut self, ui: &mut Ui) {
        let options = &mut *self.options;
        ui.checkbox(&mut options.shows_cells, "Map of cells (F2)");
        ui.checkbox(&mut options.overlays.portals, "Portals and rooms (F3)");
        ui.checkbox(&mut options.overlays.cell_edges, "Edges of cells (F5)");
        ui.checkbox(&mut options.overlays.plain_f32, "As a plain f32 engine would draw it (F4)");
        self.wishes.extend(ui.button("Screenshot (F12)").clicked().then_some(Wish::Screenshot));
        if self.messages.places.len() > 1 {
            remark(ui, "Go to a space");
            egui::ScrollArea::vertical().max_height(PLACES_HEIGHT).show(ui, |ui| {
                ui.horizontal_wrapped(|ui| {
                    let chosen = self.messages.places.iter().filter(|place| ui.button(place.as_str()).clicked());
                    self.wishes.extend(chosen.cloned().map(Wish::Visit));
                });
            });
        }
    }

    fn quality(&mut self, ui: &mut Ui) {
        let quality = &mut self.options.quality;
        egui::Grid::new("quality").spacing([8.0, 4.0]).show(ui, |ui| {
            choice(ui, "Preset", &mut quality.preset, PRESETS);
            choice(ui, "Output", &mut quality.output_transform, TRANSFORMS);
            slide(ui, "Exposure", &mut quality.exposure, 0.0625..=16.0);
            choice(ui, "MSAA", &mut quality.msaa, SAMPLES);
            choice(ui, "Shadows", &mut quality.shadows, SWITCH);
            choice(ui, "Culling", &mut quality.cull, SWITCH);
            choice(ui, "Portals", &mut quality.portals, SWITCH);
            choice(ui, "Detail", &mut quality.lod, SWITCH);
            slide(ui, "Error, px", &mut quality.lod_error, 0.25..=16.0);
            let scales = [("auto", None), ("½", Some(0.5)), ("¾", Some(0.75)), ("1", Some(1.0))];
            choice(ui, "Scale", &mut quality.render_scale, &scales);
        });
        if let Some((adapter, usual)) = &self.messages.adapter {
            remark(ui, &format!("On {adapter}, auto is {}.", format!("{usual:?}").to_lowercase()));
        }
    }

    fn crash(&mut self, ui: &mut Ui) {
        let is_supervised = self.messages.is_supervised;
        let crashes = [
            ("Kill the simulation", is_supervised, Wish::KillSimulation),
            ("Kill this renderer", is_supervised, Wish::KillRenderer),
            ("Lose the GPU", true, Wish::LoseDevice),
        ];
        for (label, is_safe, wish) in crashes {
            let button = Button::new(label).min_size(egui::vec2(WIDTH, 22.0));
            self.wishes.extend(ui.add_enabled(is_safe, button).clicked().then_some(wish));
        }
        remark(
            ui,
            match is_supervised {
                true => "Each comes back by itself: the world at its last tick, and the window at its camera.",
                false => "No launcher watches this window, so nothing would bring a process back. Try farfield run.",
            },
        );
    }
}
