//! The description of a vehicle that a player can board and fly.

use farfield_shm::wire::control::{Controls, Source};
use serde::{Deserialize, Serialize};

use crate::content::Invalid;
use crate::content::error::within;
use crate::limits::MAX_SPEED;

/// A vehicle's settings: the engines of a dynamic body that a player can board and fly.
#[doc(alias = "Vehicle")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Craft {
    /// The greatest acceleration in any direction, in metres a second squared.
    pub thrust: f64,
    /// The greatest rate of turn, in degrees a second.
    pub turn: f64,
}

impl Default for Craft {
    fn default() -> Self {
        Self { thrust: 40.0, turn: 120.0 }
    }
}

impl Craft {
    /// Adds the buttons `board`, `descend` and `assist` to controls that lack them. A scene with a craft gets them
    /// automatically, and a game that spawns its own craft calls this.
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
