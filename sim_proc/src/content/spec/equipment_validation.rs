//! Validation of an entity's equipment.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::equipment::{
    Decoupler, DockingPort, Equipment, Medium, Parachute, ReactionWheel, Seat, Tank, Thruster, Wheel, Wing,
};
use super::vehicle_controls::VehicleControls;
use crate::content::Invalid;
use crate::content::error::{
    COORDINATE_RANGE, SIZE_RANGE, UNIT_RANGE, all_within, at_most, require, validate_rotation, within,
};
use crate::limits::{MASS_RANGE, MAX_AREA, MAX_FITTINGS, MAX_FORCE, MAX_SIZE, MAX_SPEED};

const FORCE_RANGE: RangeInclusive<f64> = 0.0..=MAX_FORCE;

fn place(key: &str, position: DVec3) -> Result<(), Invalid> {
    all_within::<f64>(key, position, -MAX_SIZE..=MAX_SIZE)
}

fn direction(direction: DVec3) -> Result<(), Invalid> {
    require(direction.is_normalized(), "direction", "is not of unit length", "give one such as [0, 1, 0]")
}

fn optional(key: &str, value: Option<f64>, range: RangeInclusive<f64>) -> Result<(), Invalid> {
    value.map_or(Ok(()), |value| within(key, value, range))
}

/// Checks a value that has no default, and whose `example` follows its key in a scene.
fn given(key: &str, value: f64, range: RangeInclusive<f64>, example: &str) -> Result<(), Invalid> {
    require(value != 0.0, key, "is missing or 0", &format!("give one above 0, such as `{key} = {example}`"))?;
    within(key, value, range)
}

fn each<T>(key: &str, items: &[T], validate: fn(&T) -> Result<(), Invalid>) -> Result<(), Invalid> {
    at_most(key, items.len(), MAX_FITTINGS, "tables")?;
    let mut items = items.iter().enumerate();
    items.try_for_each(|(index, item)| validate(item).map_err(|error| error.under(format_args!("{key}[{index}]"))))
}

fn one<T>(key: &str, item: Option<T>, validate: fn(&T) -> Result<(), Invalid>) -> Result<(), Invalid> {
    item.as_ref().map_or(Ok(()), validate).map_err(|error| error.under(key))
}

impl Equipment {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        each("wheels", &self.wheels, Wheel::validate)?;
        each("wings", &self.wings, Wing::validate)?;
        each("thrusters", &self.thrusters, Thruster::validate)?;
        one("tank", self.tank, Tank::validate)?;
        one("reaction_wheel", self.reaction_wheel, ReactionWheel::validate)?;
        one("parachute", self.parachute, Parachute::validate)?;
        one("decoupler", self.decoupler, Decoupler::validate)?;
        one("docking_port", self.docking_port, DockingPort::validate)?;
        one("seat", self.seat, Seat::validate)?;
        one("controls", self.controls, VehicleControls::validate)
    }

    /// The error for an engine that no tank feeds.
    pub(crate) fn missing_tank(&self) -> Invalid {
        let index = self.thrusters.iter().position(|thruster| thruster.isp.is_some()).unwrap_or_default();
        let help = "give the entity a `tank`, weld it to one that has one in the same stage, or leave `isp` out";
        Invalid::new(format!("thrusters[{index}].isp"), "is for an engine that no tank feeds", help)
    }
}

impl Wheel {
    fn validate(&self) -> Result<(), Invalid> {
        place("position", self.position)?;
        given("radius", self.radius, SIZE_RANGE, "0.35")?;
        optional("travel", self.travel, SIZE_RANGE)?;
        optional("stiffness", self.stiffness, 1e-9..=MAX_FORCE)?;
        optional("damping", self.damping, FORCE_RANGE)?;
        within("friction", self.friction, 0.0..=100.0)?;
        within("rolling_resistance", self.rolling_resistance, UNIT_RANGE)?;
        within("steer", self.steer, -80.0..=80.0)?;
        within("torque", self.torque, FORCE_RANGE)?;
        optional("power", self.power, 1e-9..=MAX_FORCE)?;
        require(
            self.power.is_none() || self.torque > 0.0,
            "power",
            "limits no drive",
            "give the wheel a `torque` too",
        )?;
        optional("brake", self.brake, FORCE_RANGE)
    }
}

impl Wing {
    fn validate(&self) -> Result<(), Invalid> {
        place("position", self.position)?;
        validate_rotation(self.rotation)?;
        given("area", self.area, 1e-12..=MAX_AREA, "16")?;
        optional("span", self.span, SIZE_RANGE)?;
        within("dihedral", self.dihedral, -80.0..=80.0)?;
        within("lift", self.lift, -5.0..=5.0)?;
        within("drag", self.drag, 0.0..=5.0)?;
        within("moment", self.moment, -5.0..=5.0)?;
        within("stall", self.stall, 1.0..=60.0)?;
        within("elevator", self.elevator, 0.0..=60.0)?;
        within("rudder", self.rudder, 0.0..=60.0)?;
        within("aileron", self.aileron, 0.0..=60.0)
    }
}

impl Thruster {
    fn validate(&self) -> Result<(), Invalid> {
        place("position", self.position)?;
        direction(self.direction)?;
        given("thrust", self.thrust, FORCE_RANGE, "20e3")?;
        optional("isp", self.isp, 1e-3..=MAX_SPEED)?;
        let has_isp = self.isp.is_some() || self.sea_level_isp.is_none();
        require(has_isp, "sea_level_isp", "has no `isp` beside it", "give the specific impulse in a vacuum too")?;
        optional("sea_level_isp", self.sea_level_isp, 0.0..=self.isp.unwrap_or_default())?;
        within("gimbal", self.gimbal, 0.0..=80.0)?;
        within("reverse", self.reverse, UNIT_RANGE)?;
        let has_medium = self.top_speed.is_none() || self.medium != Medium::Any;
        require(has_medium, "top_speed", "means nothing to a rocket", "set `medium` to \"air\" or \"water\"")?;
        optional("top_speed", self.top_speed, 1e-3..=MAX_SPEED)
    }
}

impl Tank {
    fn validate(&self) -> Result<(), Invalid> {
        within("fuel", self.fuel, 0.0..=*MASS_RANGE.end())?;
        require(self.capacity() != 0.0, "", "holds nothing", "give it some `fuel`, or a `capacity`, in kilograms")?;
        optional("capacity", self.capacity, self.fuel..=*MASS_RANGE.end())?;
        place("position", self.position.unwrap_or_default())
    }
}

impl ReactionWheel {
    fn validate(&self) -> Result<(), Invalid> {
        given("torque", self.torque, FORCE_RANGE, "500")?;
        optional("momentum", self.momentum, FORCE_RANGE)
    }
}

impl Parachute {
    fn validate(&self) -> Result<(), Invalid> {
        place("position", self.position)?;
        given("drag_area", self.drag_area, 0.0..=MAX_AREA, "50")?;
        within("seconds", self.seconds, 0.0..=1e3)?;
        optional("open_below", self.open_below, COORDINATE_RANGE)?;
        within("stage", self.stage.unwrap_or(1), 1.0..=u32::MAX.into())
    }
}

impl Decoupler {
    fn validate(&self) -> Result<(), Invalid> {
        direction(self.direction)?;
        within("impulse", self.impulse, FORCE_RANGE)?;
        within("stage", self.stage, 1.0..=u32::MAX.into())
    }
}

impl DockingPort {
    fn validate(&self) -> Result<(), Invalid> {
        place("position", self.position)?;
        direction(self.direction)?;
        within("range", self.range, 1e-3..=1e3)?;
        within("speed", self.speed, 1e-3..=1e3)?;
        within("angle", self.angle, 0.1..=90.0)?;
        within("impulse", self.impulse, FORCE_RANGE)
    }
}

impl Seat {
    fn validate(&self) -> Result<(), Invalid> {
        place("position", self.position.unwrap_or_default())?;
        place("exit", self.exit.unwrap_or_default())
    }
}
