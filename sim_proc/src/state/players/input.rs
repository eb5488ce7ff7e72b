//! The state of a player's buttons and axes.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::control::{AxisKind, Controls, InputChange};

use crate::limits::MAX_AXIS_STEP;
use crate::state::error::WorldError;

/// A player's buttons and axes in this tick. A name that the game doesn't have reads as untouched.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub(crate) down: BTreeSet<String>,
    pub(crate) pressed: BTreeSet<String>,
    pub(crate) held: BTreeMap<String, f64>,
    /// What each accumulating axis has gained since the last tick.
    pub(crate) gained: BTreeMap<String, f64>,
}

impl Input {
    /// Whether a button is down, or was at any moment since the last tick.
    pub fn is_down(&self, button: &str) -> bool {
        self.down.contains(button) || self.was_pressed(button)
    }

    /// Whether a button has gone down since the last tick.
    pub fn was_pressed(&self, button: &str) -> bool {
        self.pressed.contains(button)
    }

    /// A held axis's position from −1 to 1, or what an accumulating one has gained since the last tick.
    pub fn axis(&self, axis: &str) -> f64 {
        self.held.get(axis).or_else(|| self.gained.get(axis)).copied().unwrap_or(0.0)
    }

    pub(crate) fn apply(&mut self, change: &InputChange, controls: &Controls) -> Result<(), WorldError> {
        let mut next = self.clone();
        for (name, &is_down) in &change.buttons {
            let buttons = controls.buttons.iter().map(|button| &*button.name);
            if !buttons.clone().any(|button| button == name) {
                return Err(unknown("button", name, buttons));
            }
            if !is_down {
                next.down.remove(name);
            } else if next.down.insert(name.clone()) {
                next.pressed.insert(name.clone());
            }
        }
        for (name, &value) in &change.axes {
            let axis = controls.axes.iter().find(|axis| axis.name == *name);
            let axis = axis.ok_or_else(|| unknown("axis", name, controls.axes.iter().map(|axis| &*axis.name)))?;
            let limit = if axis.kind == AxisKind::Held { 1.0 } else { MAX_AXIS_STEP };
            WorldError::unless(
                value.abs() <= limit,
                format!("the axis `{name}` takes values from -{limit} to {limit}"),
            )?;
            if axis.kind == AxisKind::Held {
                next.held.insert(name.clone(), value);
            } else {
                *next.gained.entry(name.clone()).or_default() += value;
            }
        }
        *self = next;
        Ok(())
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.down.is_empty() && self.held.values().all(|&value| value == 0.0)
    }

    /// Lets go of everything. A press that no tick has seen yet still counts.
    pub(crate) fn release(&mut self) {
        self.down.clear();
        self.held.clear();
    }

    pub(crate) fn end_tick(&mut self) {
        self.pressed.clear();
        self.gained.clear();
    }
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> WorldError {
    WorldError::Invalid(format!("the game has no {what} `{name}`; it has: {}", known.collect::<Vec<_>>().join(", ")))
}
