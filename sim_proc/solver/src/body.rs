//! Rigid bodies. Each is one part, or several that are welded together.

use glam::{DQuat, DVec3};
use parry3d_f64::math::Pose;
use serde::{Deserialize, Serialize};

use crate::collide::BodyContacts;
use crate::inertia::{rotation_by, turn_freely};

/// The body that all fixed parts belong to.
pub(crate) const GROUND: u32 = 0;

/// A body's pose and velocities. They are stored apart, so that threads can read them while they change the rest.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BodyMotion {
    /// The position of its centre of mass.
    pub position: DVec3,
    /// The rotation of its principal axes.
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
    /// Its displacement in the last step.
    pub shift: DVec3,
    /// Radians that it turned in the last step.
    pub turn: f64,
    /// Whether it has been teleported since the last step.
    pub jumped: bool,
    /// Whether impulses move it.
    pub is_dynamic: bool,
    pub awake: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Body {
    pub mass: f64,
    pub moments: DVec3,
    /// The acceleration from gravity and the forces on its parts.
    pub acceleration: DVec3,
    pub torque: DVec3,
    pub load: AppliedLoad,
    /// Whether `acceleration` and `torque` must be summed again.
    pub has_new_forces: bool,
    pub damping: [f64; 2],
    /// Lower bounds on its mass and moments of inertia, which keep it stable while its joints are under great tension.
    pub least_inertia: [f64; 2],
    /// The least of its parts' scales.
    pub scale: f64,
    /// The greatest of its parts' thicknesses.
    pub thickness: f64,
    /// The greatest of its parts' reaches.
    pub reach: f64,
    /// Metres that it can move before a part could leave its box in the broad phase.
    pub slack: f64,
    pub rest: RestTracker,
    pub can_sleep: bool,
    /// The sleeping island that it is in.
    pub island: Option<u32>,
    /// Its pairs with fixed parts and with larger ones.
    pub contacts: BodyContacts,
    /// The bodies that hold pairs with this one, once for each pair.
    pub owners: Vec<u32>,
    pub parts: Vec<u32>,
    /// For each part of a welded body, the weld that leads toward the first part or the anchor.
    pub welds: Vec<Option<u32>>,
}

/// The sum of the [loads](crate::Load) on a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct AppliedLoad {
    pub acceleration: DVec3,
    pub torque: DVec3,
    pub is_support: bool,
    pub keeps_awake: bool,
}

/// How a body has moved since the last sleep test.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RestTracker {
    pub seconds: f64,
    pub shift: DVec3,
    pub turn: DVec3,
    /// The length of the path that its surface has travelled, in metres.
    pub path: f64,
    /// How many sleep tests in a row have found its island at rest.
    pub resting_windows: u8,
}

impl BodyMotion {
    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.position, self.rotation)
    }

    pub fn is_still(&self) -> bool {
        self.velocity == DVec3::ZERO && self.spin == DVec3::ZERO
    }

    pub fn is_finite(&self) -> bool {
        (self.position + self.velocity + self.spin).is_finite() && self.rotation.is_finite()
    }

    /// The same after `seconds` at its velocity and angular velocity.
    pub fn extrapolated(&self, seconds: f64) -> Self {
        let (shift, turn) = (self.velocity * seconds, self.spin * seconds);
        let rotation =
            if turn == DVec3::ZERO { self.rotation } else { (rotation_by(turn) * self.rotation).normalize() };
        Self { position: self.position + shift, rotation, shift, turn: turn.length(), jumped: false, ..*self }
    }
}

impl Body {
    /// Its motion after `seconds` with no contacts or joints.
    pub fn integrate_free(&self, from: &BodyMotion, seconds: f64) -> BodyMotion {
        let [kept, spin_kept] = self.kept(seconds);
        // The first two integrals of the decay, over time.
        let decay = self.damping[0] * seconds;
        let (once, twice) = if decay < 1e-4 {
            (1.0 - decay * (0.5 - decay / 6.0), 0.5 - decay / 6.0)
        } else {
            ((1.0 - kept) / decay, (decay - 1.0 + kept) / (decay * decay))
        };
        let gain = self.acceleration * seconds;
        let shift = (from.velocity * once + gain * twice) * seconds;

        let half_kick = |rotation: DQuat, spin: DVec3| match self.torque {
            DVec3::ZERO => spin,
            torque => spin + rotation * (rotation.inverse() * torque * (seconds / 2.0) / self.moments),
        };
        let halfway = half_kick(from.rotation, from.spin) * spin_kept.sqrt();
        let (rotation, spin) = turn_freely(from.rotation, halfway, self.moments, seconds);
        BodyMotion {
            position: from.position + shift,
            rotation,
            velocity: from.velocity * kept + gain * once,
            spin: half_kick(rotation, spin * spin_kept.sqrt()),
            shift,
            turn: halfway.length() * seconds,
            jumped: false,
            ..*from
        }
    }

    /// The fractions of its velocity and of its angular velocity that damping leaves after `seconds`.
    pub fn kept(&self, seconds: f64) -> [f64; 2] {
        self.damping.map(|rate| if rate == 0.0 { 1.0 } else { libm::exp(-rate * seconds) })
    }
}
