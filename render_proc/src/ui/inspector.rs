//! The inspector panel for the selected entity.

use std::sync::Arc;

use egui::{Color32, Context, RichText, Stroke, Ui, vec2};
use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::EntityState;
use glam::Vec3;

use super::action::UiAction;
use super::number_format::{format_lengths, format_speed, with_thousands};
use super::planet_place::PlanetPlace;
use super::widgets::{FAINT, TEXT, mono_label, two_column_table};

/// The number of characters of a game's data that are shown.
const MAX_DATA_CHARS: usize = 48;

#[derive(Clone, Debug, PartialEq)]
pub struct SelectedEntity {
    pub id: EntityId,
    /// The entity's state, as the simulation last reported it.
    pub state: Option<Arc<EntityState>>,
    /// The selection marker: its centre in clip space, and its radius as a fraction of half the picture's height.
    pub marker: Option<Vec3>,
    pub is_followed: bool,
}

impl SelectedEntity {
    pub(super) fn draw_marker(&self, context: &Context) {
        let (Some(marker), screen) = (self.marker.filter(|marker| marker.z < 1.0), context.content_rect()) else {
            return;
        };
        let centre = screen.center() + vec2(marker.x, -marker.y) * screen.size() / 2.0;
        let (painter, radius) =
            (context.layer_painter(egui::LayerId::background()), marker.z * screen.height() / 2.0 + 8.0);
        painter.circle_stroke(centre, radius + 1.0, Stroke::new(1.0, Color32::from_black_alpha(120)));
        painter.circle_stroke(centre, radius, Stroke::new(1.5, TEXT));
    }

    pub(super) fn show(&self, ui: &mut Ui, actions: &mut Vec<UiAction>) {
        let name = self.state.as_ref().and_then(|state| state.name.as_deref());
        ui.label(RichText::new(format!("{} {}", name.unwrap_or("entity"), self.id)).size(15.0).color(TEXT));
        match &self.state {
            Some(state) => two_column_table(ui, "entity", [FAINT, TEXT], &properties(state)),
            None => mono_label(ui, "The simulation hasn't described it.\nIt may be frozen.", FAINT),
        }
        ui.horizontal(|ui| {
            let follow = if self.is_followed {
                ("Let go", UiAction::StopFollowing)
            } else {
                ("Follow", UiAction::Follow(self.id))
            };
            for (label, action) in [follow, ("Close", UiAction::Deselect)] {
                actions.extend(ui.button(label).clicked().then_some(action));
            }
        });
    }
}

fn properties(state: &EntityState) -> Vec<(&'static str, String)> {
    let mut properties = vec![
        ("space", format!("{}{}", state.space, if state.frozen { ", frozen" } else { "" })),
        ("position", format!("{} m", format_lengths(state.position))),
        ("speed", format_speed(state.velocity.length())),
        ("spin", format!("{}°/s", with_thousands(state.spin.length().to_degrees(), 1))),
    ];
    let place = state.geodetic.zip(state.heading).map(|(geodetic, heading)| PlanetPlace { geodetic, heading });
    properties.extend(place.iter().flat_map(PlanetPlace::rows));
    properties
        .extend((!state.data.is_null()).then(|| ("data", format!("{:.MAX_DATA_CHARS$}", state.data.to_string()))));
    properties
}
