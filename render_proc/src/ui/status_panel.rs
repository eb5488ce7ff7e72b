//! The status panel: the camera's position, frame times, and the controls for the simulation's clock.

use egui::{Color32, Rect, Sense, Ui, pos2, vec2};
use farfield_shm::wire::PacketInfo;
use farfield_shm::wire::control::{Action, Command, Step};

use super::action::UiAction;
use super::clock_shortcuts::speed_command;
use super::frame_timing::PLOTTED_FRAMES;
use super::hud::{Hud, HudStats};
use super::number_format::{format_lengths, format_speed, with_thousands};
use super::planet_place::PlanetPlace;
use super::widgets::{FAINT, GOOD, TEXT, WARNING, mono_label, two_column_table};

/// The width of the frame time plot and of the timeline, in points.
const WIDTH: f32 = 300.0;
const BAR_COLOR: Color32 = Color32::from_rgb(84, 140, 170);
/// The highest time warp that the buttons request: four months a second.
const MAX_WARP: f64 = 1e7;

impl Hud<'_> {
    pub(super) fn status_panel(&mut self, ui: &mut Ui, stats: &HudStats, is_full_size: bool) {
        let status = self.status;
        ui.horizontal(|ui| {
            mono_label(ui, &status.state, if status.waiting.is_some() { WARNING } else { GOOD });
            let end =
                status.replay.map_or(String::new(), |[_, last]| format!(" of {}", with_thousands(last as f64, 0)));
            mono_label(ui, format!("tick {}{end}", with_thousands(stats.info.tick as f64, 0)), TEXT);
            if is_full_size {
                mono_label(ui, &status.link, FAINT);
            }
        });
        if !is_full_size {
            return;
        }
        let mut camera_rows = vec![
            ("space", stats.space.clone()),
            ("cell", stats.cell.0.map(|index| index.to_string()).join("  ")),
            ("offset", format!("{} m", format_lengths(stats.offset))),
            ("in all", format!("{} m", format_lengths(stats.position))),
        ];
        camera_rows.extend(stats.place.iter().flat_map(PlanetPlace::rows));
        two_column_table(ui, "place", [FAINT, TEXT], &camera_rows);
        frame_time_plot(ui, &stats.frame_times);
        let details = [
            Some(stats.frames_per_second.map_or("at rest".into(), |rate| format!("{rate:.0} fps"))),
            Some(format!("{} triangles", with_thousands(stats.triangles as f64, 0))),
            stats.speed.map(format_speed),
            status.help.is_empty().then(|| "F1 keys".into()),
        ];
        mono_label(ui, details.into_iter().flatten().collect::<Vec<_>>().join(" · "), FAINT);
        ui.horizontal(|ui| self.clock_buttons(ui, &stats.info));
        // Giving the warp its own row keeps the panel clear of the menus in a small window.
        if let Some(warp) = status.warp.filter(|_| status.replay.is_none()) {
            ui.horizontal(|ui| self.warp_buttons(ui, warp));
        }
        let seek_tick = status.replay.and_then(|span| timeline(ui, span, stats.info.tick));
        self.actions.extend(seek_tick.map(|tick| UiAction::send(Command::Seek { tick, timeline: None })));
    }

    fn clock_buttons(&mut self, ui: &mut Ui, info: &PacketInfo) {
        let is_paused = info.flags & PacketInfo::PAUSED != 0;
        let buttons = [
            if is_paused { ("Resume", Command::Resume) } else { ("Pause", Command::Pause) },
            ("Step", Command::Step(Step::default())),
            ("Slower", speed_command(info, 0.5)),
            ("Faster", speed_command(info, 2.0)),
        ];
        for (label, command) in buttons {
            self.actions.extend(ui.button(label).clicked().then_some(UiAction::send(command)));
        }
    }

    fn warp_buttons(&mut self, ui: &mut Ui, warp: f64) {
        mono_label(ui, "warp", FAINT);
        for (label, factor) in [("÷10", 0.1), ("×10", 10.0)] {
            let wanted = next_warp(warp, factor);
            let is_clicked = ui.add_enabled(wanted.is_some(), egui::Button::new(label)).clicked();
            self.actions
                .extend(wanted.filter(|_| is_clicked).map(|factor| UiAction::send(Action::Warp { factor }.into())));
        }
        mono_label(ui, with_thousands(warp, 0), if warp == 1.0 { FAINT } else { WARNING });
    }
}

/// Returns the power of ten that a warp button selects, or `None` at the end of the range.
fn next_warp(warp: f64, factor: f64) -> Option<f64> {
    let wanted = 10_f64.powf((warp * factor).log10().round()).clamp(1.0, MAX_WARP);
    Some(wanted).filter(|&wanted| if factor > 1.0 { wanted > warp } else { wanted < warp })
}

/// Shows a replay's timeline, and returns the tick to seek to. Each seek replays from a checkpoint, so a drag seeks
/// only when it ends.
fn timeline(ui: &mut Ui, [first, last]: [u64; 2], tick: u64) -> Option<u64> {
    let (response, painter) = ui.allocate_painter(vec2(WIDTH, 16.0), Sense::click_and_drag());
    let (area, ticks) = (response.rect.shrink(6.0), last.saturating_sub(first) as f64);
    let is_chosen = response.clicked() || response.drag_stopped();
    let pointer = ui.input(|input| input.pointer.latest_pos()).filter(|_| is_chosen || response.dragged());
    let pointed = pointer.map(|at| f64::from((at.x - area.left()) / area.width()));
    let fraction = pointed.unwrap_or(tick.saturating_sub(first) as f64 / ticks.max(1.0)).clamp(0.0, 1.0);
    let handle = area.left_center() + vec2(area.width() * fraction as f32, 0.0);
    painter.rect_filled(area, 2.0, Color32::from_white_alpha(45));
    painter.rect_filled(area.with_max_x(handle.x), 2.0, BAR_COLOR);
    painter.circle_filled(handle, 6.0, TEXT);
    is_chosen.then(|| first + (fraction * ticks).round() as u64)
}

/// Plots a bar for each frame. The scale doubles from 1/30 s until nine frames in ten fit.
fn frame_time_plot(ui: &mut Ui, seconds: &[f32]) {
    let (response, painter) = ui.allocate_painter(vec2(WIDTH, 26.0), Sense::hover());
    let mut sorted = seconds.to_vec();
    sorted.sort_by(f32::total_cmp);
    let (area, slowest) = (response.rect, sorted.get(sorted.len() * 9 / 10).map_or(0.0, |&slow| slow).max(1.0 / 30.0));
    let (top, width) = ((slowest * 30.0).log2().ceil().exp2() / 30.0, WIDTH / PLOTTED_FRAMES as f32);
    painter.rect_filled(area, 2.0, Color32::from_black_alpha(70));
    for (age, seconds) in seconds.iter().rev().enumerate() {
        let (right, height) = (area.right() - age as f32 * width, area.height() * (seconds / top).min(1.0));
        let bar = Rect::from_min_max(pos2(right - width + 0.5, area.bottom() - height), pos2(right, area.bottom()));
        painter.rect_filled(bar, 0.0, BAR_COLOR);
    }
    let label = format!("{:.0} ms", top * 1000.0);
    painter.text(area.left_top() + vec2(3.0, 1.0), egui::Align2::LEFT_TOP, label, egui::FontId::monospace(9.5), TEXT);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warp_button_never_goes_against_its_label() {
        let both = |warp| [0.1, 10.0].map(|factor| next_warp(warp, factor));
        assert_eq!(both(100.0), [Some(10.0), Some(1000.0)]);
        assert_eq!(both(1.0), [None, Some(10.0)]);
        assert_eq!(both(0.0), [None, Some(1.0)]);
        assert_eq!(both(1e9), [Some(MAX_WARP), None]);
    }
}
