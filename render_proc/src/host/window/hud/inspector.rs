//! The entity that was clicked.

use std::sync::Arc;

use egui::{Color32, Context, RichText, Stroke, Ui, vec2};
use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::EntityState;
use glam::Vec3;

use super::numbers::{grouped, per_second, triple};
use super::{FAINT, TEXT, Wish, figures, rows};

/// Characters of a game's data that are shown.
const DATA_SHOWN: usize = 48;

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub id: EntityId,
    /// What the simulation has said of it.
    pub state: Option<Arc<EntityState>>,
    /// Its middle in clip space, and its radius as a share of half the picture's height.
    pub ring: Option<Vec3>,
    pub is_followed: bool,
}

impl Selection {
    pub(super) fn mark(&self, context: &Context) {
        let (Some(ring), screen) = (self.ring.filter(|ring| ring.z < 1.0), context.content_rect()) else { return };
        let middle = screen.center() + vec2(ring.x, -ring.y) * screen.size() / 2.0;
        let (painter, radius) =
            (context.layer_painter(egui::LayerId::background()), ring.z * screen.height() / 2.0 + 8.0);
        painter.circle_stroke(middle, radius + 1.0, Stroke::new(1.0, Color32::from_black_alpha(120)));
        painter.circle_stroke(middle, radius, Stroke::new(1.5, TEXT));
    }

    pub(super) fn show(&self, ui: &mut Ui, wishes: &mut Vec<Wish>) {
        let name = self.state.as_ref().and_then(|state| state.name.as_deref());
        ui.label(RichText::new(format!("{} {}", name.unwrap_or("entity"), self.id)).size(15.0).color(TEXT));
        match &self.state {
            Some(state) => rows(ui, "entity", [FAINT, TEXT], &facts(state)),
            None => figures(ui, "The simulation hasn't described it.\nIt may be frozen.", FAINT),
        }
        ui.horizontal(|ui| {
            let follow = if self.is_followed { ("Let go", Wish::LetGo) } else { ("Follow", Wish::Follow(self.id)) };
            for (label, wish) in [follow, ("Close", Wish::Deselect)] {
                wishes.extend(ui.button(label).clicked().then_some(wish));
            }
        });
    }
}

fn facts(state: &EntityState) -> Vec<(&'static str, String)> {
    let mut facts = vec![
        ("space", format!("{}{}", state.space, if state.frozen { ", frozen" } else { "" })),
        ("position", format!("{} m", triple(state.position))),
        ("speed", per_second(state.velocity.length())),
        ("spin", format!("{}°/s", grouped(state.spin.length().to_degrees(), 1))),
    ];
    facts.extend((!state.data.is_null()).then(|| ("data", format!("{:.DATA_SHOWN$}", state.data.to_string()))));
    facts
}
