//! What a player can board and fly.

use farfield_shm::wire::control::{Controls, Source};
use serde::{Deserialize, Serialize};

use super::Invalid;
use super::invalid::within;
use super::source::{FromValue, Value, read_keys};
use crate::limits::MAX_SPEED;

/// The engines of a dynamic body that a player can board and fly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Craft {
    /// The most that they accelerate it by, in any direction, in metres a second squared.
    pub thrust: f64,
    /// The fastest that they turn it, in degrees a second.
    pub turn: f64,
}

impl Default for Craft {
    fn default() -> Self {
        Self { thrust: 40.0, turn: 120.0 }
    }
}

impl Craft {
    /// Adds the buttons `board`, `descend` and `assist` to controls that lack them. A scene with a craft
    /// gets them by itself; a game that spawns its own calls this.
    pub fn controls(controls: Controls) -> Controls {
        [("board", "KeyF"), ("descend", "KeyQ"), ("assist", "KeyX")].into_iter().fold(
            controls,
            |controls, (name, key)| {
                let has_it = controls.buttons.iter().any(|button| button.name == name);
                if has_it { controls } else { controls.button(name, [Source::key(key)]) }
            },
        )
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        within("craft.thrust", self.thrust, 1e-3..=MAX_SPEED / 2.0)?;
        within("craft.turn", self.turn, 0.0..=720.0)
    }
}

/// `true`, `false`, or a table.
pub(super) fn read_craft(value: Value<'_>) -> Result<Option<Craft>, Invalid> {
    let mut craft = Craft::default();
    if !value.is_table() {
        let flies = bool::from_value(value).map_err(|_| value.not("a table, true or false", "write `craft = true`"))?;
        return Ok(flies.then_some(craft));
    }
    read_keys!(value, |value| {
        "thrust" => craft.thrust = value.read()?,
        "turn" => craft.turn = value.read()?,
    })?;
    Ok(Some(craft))
}
