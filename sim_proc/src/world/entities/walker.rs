//! What a character has that other entities don't.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::physics::Footing;
use crate::world::navigation::{Roam, Route};

/// What a character tries to do. It holds until the character is steered again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Steering {
    /// The velocity that it wants, in metres a second. Only the level part counts.
    pub velocity: DVec3,
    /// Whether to jump, if it is on the ground. This alone lasts one tick.
    pub jump: bool,
}

impl Steering {
    /// Walking at this velocity, in metres a second. The default stands still.
    pub fn new(velocity: impl Into<DVec3>) -> Self {
        Self { velocity: velocity.into(), jump: false }
    }

    /// The same, with or without a jump.
    #[must_use]
    pub fn jumping(self, jump: bool) -> Self {
        Self { jump, ..self }
    }
}

/// The state that only a character has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Walker {
    pub steering: Steering,
    pub footing: Option<Footing>,
    pub route: Option<Route>,
    pub roam: Option<Roam>,
}

impl Walker {
    /// Steering it to move takes it off its route.
    pub fn steer(&mut self, steering: Steering) {
        self.steering = steering;
        self.route.take_if(|_| steering.velocity != DVec3::ZERO);
    }
}
