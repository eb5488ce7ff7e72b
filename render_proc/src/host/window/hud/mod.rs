//! What the HUD says, how it is laid out, and what the user asks for through it.

mod inspector;
mod menus;
mod numbers;
mod status;

use egui::{Align2, Color32, Context, Rect, RichText, Ui, Vec2};
use farfield_shm::coords::Cell;
use farfield_shm::wire::control::Command;
use farfield_shm::wire::{EntityId, PacketInfo};
use glam::DVec3;

pub use self::inspector::Selection;
pub use self::menus::Menu;
use super::cell_map::CellMap;
use super::room_map::RoomMap;
use crate::renderer::Overlays;
use crate::{Preset, Quality};

const TEXT: Color32 = Color32::from_gray(235);
const FAINT: Color32 = Color32::from_gray(175);
const GOOD: Color32 = Color32::from_rgb(110, 220, 140);
const WARNING: Color32 = Color32::from_rgb(255, 200, 100);
/// Points between the window's edge and a panel.
const MARGIN: f32 = 12.0;
/// A window with fewer points than this gets only the shortest status, and no menus.
const ROOMY: Vec2 = Vec2::new(600.0, 340.0);
/// Points down one of [`rows`], at most.
const ROW_HEIGHT: f32 = 15.0;

/// What changes at every frame. A new value alone isn't worth one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Readings {
    pub info: PacketInfo,
    pub triangles: u64,
    pub space: String,
    pub cell: Cell,
    pub offset: DVec3,
    pub position: DVec3,
    /// The free camera's, in metres a second.
    pub speed: Option<f64>,
    /// Absent while the picture is at rest.
    pub frames_per_second: Option<f64>,
    /// The seconds that recent frames took, the oldest first.
    pub frame_times: Vec<f32>,
    pub selection: Option<Selection>,
}

/// What changes now and then.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Messages {
    /// Such as "live" or "paused".
    pub state: String,
    /// What it is attached to.
    pub link: String,
    /// Why the picture isn't keeping up with a world, if it isn't.
    pub waiting: Option<String>,
    /// The first and last tick, in a replay.
    pub replay: Option<[u64; 2]>,
    /// Absent in a world without spaces.
    pub warp: Option<f64>,
    pub game: String,
    pub notices: Vec<String>,
    /// Keys, and what they do.
    pub help: Vec<(String, String)>,
    pub cells: Option<CellMap>,
    pub rooms: Option<RoomMap>,
    /// The scene that runs, and those that may be loaded in its place.
    pub scene: String,
    pub scenes: Vec<String>,
    /// The names of the spaces.
    pub places: Vec<String>,
    /// The GPU's name, and the preset that suits it.
    pub adapter: Option<(String, Preset)>,
    /// Whether a launcher would bring back what is killed.
    pub is_supervised: bool,
}

/// What the HUD changes by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    pub quality: Quality,
    pub overlays: Overlays,
    pub shows_cells: bool,
    pub menu: Option<Menu>,
}

/// What it leaves to the window.
#[derive(Clone, Debug, PartialEq)]
pub enum Wish {
    Send(Box<Command>),
    Follow(EntityId),
    LetGo,
    Deselect,
    /// Go to the space of this name.
    Visit(String),
    Screenshot,
    KillSimulation,
    KillRenderer,
    LoseDevice,
}

impl Wish {
    fn send(command: Command) -> Self {
        Self::Send(command.into())
    }
}

/// One pass over the HUD.
pub struct Hud<'a> {
    /// Absent while only the game's text and notices show.
    pub readings: Option<&'a Readings>,
    pub messages: &'a Messages,
    pub options: &'a mut Options,
    pub wishes: &'a mut Vec<Wish>,
}

impl Hud<'_> {
    pub fn lay_out(&mut self, context: &Context) {
        let (messages, room) = (self.messages, context.content_rect().size());
        let is_roomy = room.x >= ROOMY.x && room.y >= ROOMY.y;
        if let Some(readings) = self.readings {
            panel(context, "status", Align2::LEFT_BOTTOM, is_roomy, |ui| self.status(ui, readings, is_roomy));
            if let Some(selection) = &readings.selection {
                selection.mark(context);
                panel(context, "selection", Align2::LEFT_CENTER, true, |ui| selection.show(ui, self.wishes));
            }
        }
        let has_menus = self.readings.is_some() && is_roomy;
        let is_menu_open = has_menus && self.options.menu.is_some();
        let top_right = if has_menus {
            Some(panel(context, "menus", Align2::RIGHT_TOP, true, |ui| self.menus(ui)))
        } else if let Some(map) = &messages.rooms {
            Some(panel(context, "rooms", Align2::RIGHT_TOP, false, |ui| map.show(ui)))
        } else {
            messages.cells.as_ref().map(|map| panel(context, "cells", Align2::RIGHT_TOP, false, |ui| map.show(ui)))
        };
        // What the user has opened comes first: the game's text wraps before it, and the help gives way.
        let taken = top_right.map_or(Vec2::ZERO, |panel| panel.size() + Vec2::splat(MARGIN));
        if !messages.game.is_empty() {
            panel(context, "game", Align2::LEFT_TOP, false, |ui| {
                ui.set_max_width((room.x - taken.x - 4.0 * MARGIN).max(room.x / 3.0));
                ui.add(egui::Label::new(RichText::new(&messages.game).size(18.0).color(TEXT)).wrap());
            });
        }
        let has_map = messages.rooms.is_some() || messages.cells.is_some();
        let help_height = messages.help.len() as f32 * ROW_HEIGHT + 3.0 * MARGIN;
        let is_crowded = is_menu_open || has_map && taken.y + help_height > room.y;
        if !messages.help.is_empty() && !is_crowded {
            panel(context, "help", Align2::RIGHT_BOTTOM, false, |ui| rows(ui, "keys", [TEXT, FAINT], &messages.help));
        }
        if messages.waiting.is_some() || !messages.notices.is_empty() {
            panel(context, "notices", Align2::CENTER_TOP, false, |ui| notices(ui, messages));
        }
    }
}

/// Returns what it covers. The mouse reaches the picture through a panel that isn't `interactive`.
fn panel(context: &Context, name: &str, corner: Align2, interactive: bool, contents: impl FnOnce(&mut Ui)) -> Rect {
    let area = egui::Area::new(egui::Id::unique(name)).anchor(corner, corner.to_sign() * -MARGIN);
    let shown = area.interactable(interactive).fade_in(false).show(context, |ui| {
        ui.set_max_width((context.content_rect().width() - 4.0 * MARGIN).max(MARGIN));
        let frame = egui::Frame::new().fill(Color32::from_black_alpha(165)).corner_radius(6).inner_margin(8);
        frame.show(ui, contents).response.rect
    });
    shown.inner
}

fn notices(ui: &mut Ui, messages: &Messages) {
    if let Some(waiting) = &messages.waiting {
        ui.label(RichText::new(waiting).size(18.0).color(WARNING));
    }
    // Errors point into source lines, so their columns must line up.
    messages.notices.iter().for_each(|notice| _ = ui.label(RichText::new(notice).monospace().color(WARNING)));
}

fn figures(ui: &mut Ui, text: impl Into<String>, color: Color32) {
    ui.label(RichText::new(text).monospace().size(11.5).color(color));
}

/// Two columns of small text, each of its own colour.
fn rows(ui: &mut Ui, name: &str, colors: [Color32; 2], rows: &[(impl AsRef<str>, String)]) {
    egui::Grid::new(name).spacing([10.0, 1.0]).min_row_height(0.0).min_col_width(0.0).show(ui, |ui| {
        for (left, right) in rows {
            figures(ui, left.as_ref(), colors[0]);
            figures(ui, right, colors[1]);
            ui.end_row();
        }
    });
}
