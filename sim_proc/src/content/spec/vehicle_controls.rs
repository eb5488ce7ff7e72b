//! What a vehicle is told to do.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::content::Invalid;
use crate::content::error::{UNIT_RANGE, all_within, require, validate_rotation, within};
use crate::limits::{MAX_SPEED, MAX_SPIN};

/// A vehicle's controls, which stay as they are set. Local axes are those of the part that they were set on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VehicleControls {
    /// For thrusters and driven wheels, from −1 to 1.
    pub throttle: f64,
    /// For all wheels, from 0 to 1.
    pub brake: f64,
    /// Whether the wheels that don't steer are locked.
    pub handbrake: bool,
    /// For wheels, from −1 (left) to 1.
    pub steer: f64,
    /// From −1 to 1, which raises the nose. Control surfaces, gimbals, reaction wheels and reaction control obey it.
    pub pitch: f64,
    /// From −1 to 1, which turns right.
    pub yaw: f64,
    /// From −1 to 1, which lowers the right side.
    pub roll: f64,
    /// For reaction control, from −1 to 1 along each local axis.
    pub translate: DVec3,
    /// What reaction control should add to its acceleration, in m/s² along the axes of its named space.
    pub acceleration: DVec3,
    /// A forward speed for the wheels to keep, in metres a second, in place of their throttle and brake.
    #[doc(alias = "cruise_control")]
    pub speed: Option<f64>,
    /// An attitude to hold, about each axis whose own control is 0.
    #[doc(alias("attitude_hold", "sas"))]
    pub hold: Option<Hold>,
}

/// What an attitude hold keeps. The *nose* is the direction in which the throttle pushes, or else −Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Hold {
    /// No rotation.
    Still,
    /// An angular velocity, in radians a second about its local axes.
    Spin(DVec3),
    /// A rotation in its named space.
    Rotation(DQuat),
    /// Its nose along a direction of its named space.
    Direction(DVec3),
    /// Its nose along its velocity: that through the air, or above the air that of its orbit.
    Prograde,
    /// Its nose against that.
    Retrograde,
}

impl VehicleControls {
    /// The controls of a vehicle that has been left.
    pub(crate) fn parked() -> Self {
        Self { brake: 1.0, ..Self::default() }
    }

    /// The torque that is asked for about each local axis, from −1 to 1.
    pub(crate) fn turn(&self) -> DVec3 {
        DVec3::new(self.pitch, -self.yaw, -self.roll)
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        let Self { throttle, steer, pitch, yaw, roll, .. } = *self;
        for (key, value) in [("throttle", throttle), ("steer", steer), ("pitch", pitch), ("yaw", yaw), ("roll", roll)] {
            within(key, value, -1.0..=1.0)?;
        }
        within("brake", self.brake, UNIT_RANGE)?;
        all_within::<f64>("translate", self.translate, -1.0..=1.0)?;
        all_within::<f64>("acceleration", self.acceleration, -MAX_SPEED..=MAX_SPEED)?;
        within("speed", self.speed.unwrap_or_default(), -MAX_SPEED..=MAX_SPEED)?;
        match self.hold {
            Some(Hold::Spin(spin)) => all_within::<f64>("hold.spin", spin, -MAX_SPIN..=MAX_SPIN),
            Some(Hold::Rotation(rotation)) => validate_rotation(rotation).map_err(|error| error.under("hold")),
            Some(Hold::Direction(direction)) => {
                let help = "give one such as [0, 1, 0]";
                require(direction.try_normalize().is_some(), "hold.direction", "points nowhere", help)
            }
            _ => Ok(()),
        }
    }
}
