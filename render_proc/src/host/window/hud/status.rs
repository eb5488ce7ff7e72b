//! Where the camera is, how the world and the picture are getting on, and the buttons of the clock.

use egui::{Color32, Rect, Sense, Ui, pos2, vec2};
use farfield_shm::wire::PacketInfo;
use farfield_shm::wire::control::{Action, Command, Step};

use super::numbers::{grouped, per_second, triple};
use super::{FAINT, GOOD, Hud, Readings, TEXT, WARNING, Wish, figures, rows};
use crate::host::window::shortcuts;
use crate::host::window::timing::PLOTTED_FRAMES;

/// Points across the plot and the timeline.
const WIDTH: f32 = 300.0;
const BARS: Color32 = Color32::from_rgb(84, 140, 170);
/// The most warp that the buttons ask for: four months a second.
const MOST_WARP: f64 = 1e7;

impl Hud<'_> {
    pub(super) fn status(&mut self, ui: &mut Ui, readings: &Readings, is_roomy: bool) {
        let messages = self.messages;
        ui.horizontal(|ui| {
            figures(ui, &messages.state, if messages.waiting.is_some() { WARNING } else { GOOD });
            let end = messages.replay.map_or(String::new(), |[_, last]| format!(" of {}", grouped(last as f64, 0)));
            figures(ui, format!("tick {}{end}", grouped(readings.info.tick as f64, 0)), TEXT);
            if is_roomy {
                figures(ui, &messages.link, FAINT);
            }
        });
        if !is_roomy {
            return;
        }
        let places = [
            ("space", readings.space.clone()),
            ("cell", readings.cell.0.map(|index| index.to_string()).join("  ")),
            ("offset", format!("{} m", triple(readings.offset))),
            ("in all", format!("{} m", triple(readings.position))),
        ];
        rows(ui, "place", [FAINT, TEXT], &places);
        plot(ui, &readings.frame_times);
        let details = [
            Some(readings.frames_per_second.map_or("at rest".into(), |rate| format!("{rate:.0} fps"))),
            Some(format!("{} triangles", grouped(readings.triangles as f64, 0))),
            readings.speed.map(per_second),
            messages.help.is_empty().then(|| "F1 keys".into()),
        ];
        figures(ui, details.into_iter().flatten().collect::<Vec<_>>().join(" · "), FAINT);
        ui.horizontal(|ui| self.clock(ui, &readings.info));
        // A row of its own keeps the panel clear of the menus in a small window.
        if let Some(warp) = messages.warp.filter(|_| messages.replay.is_none()) {
            ui.horizontal(|ui| self.warp(ui, warp));
        }
        let sought = messages.replay.and_then(|span| timeline(ui, span, readings.info.tick));
        self.wishes.extend(sought.map(|tick| Wish::send(Command::Seek { tick, timeline: None })));
    }

    fn clock(&mut self, ui: &mut Ui, info: &PacketInfo) {
        let is_paused = info.flags & PacketInfo::PAUSED != 0;
        let buttons = [
            if is_paused { ("Resume", Command::Resume) } else { ("Pause", Command::Pause) },
            ("Step", Command::Step(Step::default())),
            ("Slower", shortcuts::speed(info, 0.5)),
            ("Faster", shortcuts::speed(info, 2.0)),
        ];
        for (label, command) in buttons {
            self.wishes.extend(ui.button(label).clicked().then_some(Wish::send(command)));
        }
    }

    fn warp(&mut self, ui: &mut Ui, warp: f64) {
        figures(ui, "warp", FAINT);
        for (label, factor) in [("÷10", 0.1), ("×10", 10.0)] {
            let wanted = next_warp(warp, factor);
            let is_clicked = ui.add_enabled(wanted.is_some(), egui::Button::new(label)).clicked();
            self.wishes.extend(wanted.filter(|_| is_clicked).map(|factor| Wish::send(Action::Warp { factor }.into())));
        }
        figures(ui, grouped(warp, 0), if warp == 1.0 { FAINT } else { WARNING });
    }
}

/// The power of ten that a button leads to, unless the buttons' range ends before it.
fn next_warp(warp: f64, factor: f64) -> Option<f64> {
    let wanted = 10_f64.powf((warp * factor).log10().round()).clamp(1.0, MOST_WARP);
    Some(wanted).filter(|&wanted| if factor > 1.0 { wanted > warp } else { wanted < warp })
}

/// Returns the tick to go to. Each seek replays from a checkpoint, so a drag asks only for where it ends.
fn timeline(ui: &mut Ui, [first, last]: [u64; 2], tick: u64) -> Option<u64> {
    let (response, painter) = ui.allocate_painter(vec2(WIDTH, 16.0), Sense::click_and_drag());
    let (area, ticks) = (response.rect.shrink(6.0), last.saturating_sub(first) as f64);
    let is_chosen = response.clicked() || response.drag_stopped();
    let pointer = ui.input(|input| input.pointer.latest_pos()).filter(|_| is_chosen || response.dragged());
    let pointed = pointer.map(|at| f64::from((at.x - area.left()) / area.width()));
    let share = pointed.unwrap_or(tick.saturating_sub(first) as f64 / ticks.max(1.0)).clamp(0.0, 1.0);
    let handle = area.left_center() + vec2(area.width() * share as f32, 0.0);
    painter.rect_filled(area, 2.0, Color32::from_white_alpha(45));
    painter.rect_filled(area.with_max_x(handle.x), 2.0, BARS);
    painter.circle_filled(handle, 6.0, TEXT);
    is_chosen.then(|| first + (share * ticks).round() as u64)
}

/// A bar for each frame, on a scale that doubles from 1/30 s until all but a few stalls fit.
fn plot(ui: &mut Ui, seconds: &[f32]) {
    let (response, painter) = ui.allocate_painter(vec2(WIDTH, 26.0), Sense::hover());
    let mut sorted = seconds.to_vec();
    sorted.sort_by(f32::total_cmp);
    let (area, slowest) = (response.rect, sorted.get(sorted.len() * 9 / 10).map_or(0.0, |&slow| slow).max(1.0 / 30.0));
    let (top, width) = ((slowest * 30.0).log2().ceil().exp2() / 30.0, WIDTH / PLOTTED_FRAMES as f32);
    painter.rect_filled(area, 2.0, Color32::from_black_alpha(70));
    for (age, seconds) in seconds.iter().rev().enumerate() {
        let (right, height) = (area.right() - age as f32 * width, area.height() * (seconds / top).min(1.0));
        let bar = Rect::from_min_max(pos2(right - width + 0.5, area.bottom() - height), pos2(right, area.bottom()));
        painter.rect_filled(bar, 0.0, BARS);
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
        assert_eq!(both(1e9), [Some(MOST_WARP), None]);
    }
}
