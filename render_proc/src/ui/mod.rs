//! The HUD, drawn with egui. It shows the data that the window gives it, and returns [`UiAction`]s.

mod action;
mod cell_map;
mod clock_shortcuts;
mod egui_overlay;
mod frame_timing;
mod hud;
mod inspector;
mod layout;
mod menus;
mod number_format;
mod planet_place;
mod room_map;
mod status_panel;
mod widgets;

pub use action::UiAction;
pub use cell_map::CellMap;
pub use clock_shortcuts::{LIVE_HELP, REPLAY_HELP, shortcut_command};
pub use egui_overlay::EguiOverlay;
pub use frame_timing::FrameTiming;
pub use hud::{Hud, HudOptions, HudStats, HudStatus, Menu};
pub use inspector::SelectedEntity;
pub use planet_place::PlanetPlace;
pub use room_map::RoomMap;
