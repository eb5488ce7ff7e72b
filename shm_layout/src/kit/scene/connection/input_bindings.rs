//! Maps keys and the mouse to a game's named buttons and axes.

use std::sync::Arc;

use super::input_state::InputState;
use crate::wire::control::{AxisKind, Controls, InputChange, Source};

/// A game's controls, and the values last sent for them. All start released.
#[derive(Clone, Debug)]
pub struct InputBindings {
    controls: Arc<Controls>,
    buttons: Vec<bool>,
    axes: Vec<f64>,
}

impl InputBindings {
    pub fn new(controls: Controls) -> Self {
        Self {
            buttons: vec![false; controls.buttons.len()],
            axes: vec![0.0; controls.axes.len()],
            controls: controls.into(),
        }
    }

    /// Returns whether the game binds a key or mouse button.
    pub fn uses(&self, source: &Source) -> bool {
        let Controls { buttons, axes, .. } = &*self.controls;
        buttons.iter().any(|button| button.bindings.contains(source))
            || axes.iter().flat_map(|axis| &axis.bindings).any(|binding| binding.source == *source)
    }

    /// Returns the changes to send to the game after `seconds` of this input, and records them as sent.
    pub fn take_change(&mut self, input: &InputState, seconds: f64) -> Option<InputChange> {
        let mut change = InputChange::default();
        for (button, sent) in self.controls.buttons.iter().zip(&mut self.buttons) {
            let down = button.bindings.iter().any(|source| input.is_down(source));
            if std::mem::replace(sent, down) != down {
                change.buttons.insert(button.name.clone(), down);
            }
        }
        for (axis, sent) in self.controls.axes.iter().zip(&mut self.axes) {
            let held = axis.kind == AxisKind::Held;
            let amount = |source: &Source| match source {
                Source::MouseX => input.motion.x,
                Source::MouseY => input.motion.y,
                _ if !input.is_down(source) => 0.0,
                _ if held => 1.0,
                _ => seconds,
            };
            let sum = axis.bindings.iter().fold(0.0, |sum, binding| sum + binding.scale * amount(&binding.source));
            let value = if held { sum.clamp(-1.0, 1.0) } else { sum };
            if value != *sent {
                change.axes.insert(axis.name.clone(), value);
            }
            *sent = if held { value } else { 0.0 };
        }
        (change != InputChange::default()).then_some(change)
    }

    /// Returns the keys and the name of each control, for the on-screen help.
    pub fn help(&self) -> Vec<(String, String)> {
        let row = |name: &str, sources: Vec<&Source>| {
            let mut labels: Vec<_> = sources.into_iter().map(label).collect();
            labels.dedup();
            (labels.join(" "), name.replace('_', " "))
        };
        let axes = self
            .controls
            .axes
            .iter()
            .map(|axis| row(&axis.name, axis.bindings.iter().map(|one| &one.source).collect()));
        let buttons = self.controls.buttons.iter().map(|button| row(&button.name, button.bindings.iter().collect()));
        axes.chain(buttons).filter(|(keys, _)| !keys.is_empty()).collect()
    }
}

fn label(source: &Source) -> String {
    match source {
        Source::Key(code) => {
            let name = ["Key", "Digit", "Arrow"].iter().find_map(|prefix| code.strip_prefix(prefix));
            name.unwrap_or_else(|| code.trim_end_matches("Left").trim_end_matches("Right")).into()
        }
        Source::Mouse(button) => format!("{button:?} click"),
        _ => "Mouse".into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn change(bindings: &mut InputBindings, input: &mut InputState) -> serde_json::Value {
        let change = bindings.take_change(input, 0.5);
        input.end_update();
        json!(change)
    }

    #[test]
    fn held_controls_are_sent_when_they_change_and_accumulating_ones_while_they_move() {
        let (mut bindings, mut input) = (InputBindings::new(Controls::default()), InputState::default());
        ["KeyW", "ArrowLeft", "ShiftLeft"].into_iter().for_each(|code| input.set(Source::key(code), true));
        input.motion.y = 100.0;
        let pressed = json!({"buttons": {"run": true}, "axes": {"move_y": 1.0, "look_x": -60.0, "look_y": -15.0}});
        assert_eq!(change(&mut bindings, &mut input), pressed);
        assert_eq!(change(&mut bindings, &mut input), json!({"axes": {"look_x": -60.0}}));
        let released = json!({"buttons": {"run": false}, "axes": {"move_y": 0.0}});
        assert_eq!(change(&mut bindings, &mut InputState::default()), released);
        assert_eq!(change(&mut bindings, &mut InputState::default()), json!(null));
    }

    #[test]
    fn a_tap_shorter_than_a_frame_is_a_press_and_then_a_release() {
        let (mut bindings, mut input) = (InputBindings::new(Controls::default()), InputState::default());
        input.set(Source::key("Space"), true);
        input.set(Source::key("Space"), false);
        assert_eq!(change(&mut bindings, &mut input), json!({"buttons": {"jump": true}}));
        assert_eq!(change(&mut bindings, &mut input), json!({"buttons": {"jump": false}}));
    }
}
