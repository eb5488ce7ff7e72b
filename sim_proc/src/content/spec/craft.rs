//! A ready-made set of equipment for a spacecraft.

use farfield_shm::wire::control::{Controls, Source};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::equipment::{Equipment, ReactionWheel, SeatMode, Thruster};
use crate::content::error::within;
use crate::content::{Invalid, MassProperties};
use crate::limits::MAX_SPEED;

/// The seconds in which its reaction wheel brings it to its greatest rate of turn.
const SPIN_UP_SECONDS: f64 = 0.1;

/// Shorthand for the [`Equipment`] of a simple spacecraft: a seat, a reaction wheel, and six thrusters that need no fuel.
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
    /// Adds the buttons `board`, `descend`, `assist` and `stage` to controls that lack them. A scene with a seat or a
    /// craft gets them automatically, and a game that spawns its own calls this.
    pub fn controls(controls: Controls) -> Controls {
        [("board", "KeyF"), ("descend", "KeyQ"), ("assist", "KeyX"), ("stage", "KeyE")].into_iter().fold(
            controls,
            |controls, (name, key)| {
                let has_it = controls.buttons.iter().any(|button| button.name == name);
                if has_it { controls } else { controls.button(name, [Source::key(key)]) }
            },
        )
    }

    /// Adds the craft's equipment to what a body of this `mass` has already.
    pub(crate) fn fit(&self, equipment: &mut Equipment, mass: &MassProperties) {
        let thruster = |direction| Thruster {
            position: mass.centre_of_mass,
            rcs: true,
            ..Thruster::new(self.thrust * mass.mass, direction)
        };
        equipment.thrusters.extend(DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(thruster));
        let torque = mass.principal().0.max_element() * self.turn.to_radians() / SPIN_UP_SECONDS;
        equipment.reaction_wheel.get_or_insert(ReactionWheel { torque, momentum: None });
        equipment.seat.get_or_insert_default().mode.get_or_insert(SeatMode::Hover);
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        within("craft.thrust", self.thrust, 1e-3..=MAX_SPEED / 2.0)?;
        within("craft.turn", self.turn, 0.0..=720.0)
    }
}
