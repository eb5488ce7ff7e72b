//! Reading a vehicle's equipment. A table changes the keys that it gives of what a template has, and an array replaces it.

use farfield_shm::coords::{Convention, rotation_from_ypr};
use glam::DVec3;

use super::value::{Value, read_keys};
use crate::content::error::require;
use crate::content::keys::{
    ControlsKey, DecouplerKey, DockingPortKey, EntityKey, HOLDS, HoldKey, MEDIA, ParachuteKey, ReactionWheelKey,
    SEAT_MODES, SeatKey, TankKey, ThrusterKey, WheelKey, WingKey,
};
use crate::content::{
    Blueprint, Decoupler, DockingPort, Equipment, Hold, Invalid, Parachute, ReactionWheel, Seat, Tank, Thruster,
    VehicleControls, Wheel, Wing,
};

/// Applies a table's keys to a `T`.
type ReadInto<T> = fn(Value<'_>, Convention, &mut T) -> Result<(), Invalid>;

/// Reads all of an entity's keys that describe equipment.
pub(super) fn read_equipment(
    table: Value<'_>,
    convention: Convention,
    blueprint: &mut Blueprint,
) -> Result<(), Invalid> {
    let mut all = blueprint.equipment.as_deref().cloned().unwrap_or_default();
    table.key(EntityKey::Wheels, |it| read_list(it, convention, &mut all.wheels, read_wheel))?;
    table.key(EntityKey::Wings, |it| read_list(it, convention, &mut all.wings, read_wing))?;
    table.key(EntityKey::Thrusters, |it| read_list(it, convention, &mut all.thrusters, read_thruster))?;
    table.key(EntityKey::Tank, |it| read_optional(it, convention, &mut all.tank, read_tank))?;
    table.key(EntityKey::ReactionWheel, |it| read_optional(it, convention, &mut all.reaction_wheel, read_flywheel))?;
    table.key(EntityKey::Parachute, |it| read_optional(it, convention, &mut all.parachute, read_parachute))?;
    table.key(EntityKey::Decoupler, |it| read_optional(it, convention, &mut all.decoupler, read_decoupler))?;
    table.key(EntityKey::DockingPort, |it| read_optional(it, convention, &mut all.docking_port, read_port))?;
    table.key(EntityKey::Seat, |it| read_optional(it, convention, &mut all.seat, read_seat))?;
    table.key(EntityKey::Controls, |it| read_optional(it, convention, &mut all.controls, read_controls))?;
    if blueprint.equipment.as_deref() != Some(&all) {
        blueprint.equipment = (all != Equipment::default()).then(|| all.into());
    }
    Ok(())
}

fn read_list<T: Default>(
    value: Value<'_>,
    convention: Convention,
    list: &mut Vec<T>,
    read: ReadInto<T>,
) -> Result<(), Invalid> {
    *list = value.one_or_many(|table| {
        let mut item = T::default();
        read(table, convention, &mut item).map(|()| item)
    })?;
    Ok(())
}

/// Reads a table, `true` for the defaults, or `false` for none.
pub(super) fn read_optional<T: Default>(
    value: Value<'_>,
    convention: Convention,
    slot: &mut Option<T>,
    read: ReadInto<T>,
) -> Result<(), Invalid> {
    match value.read::<bool>() {
        Ok(is_wanted) => *slot = is_wanted.then(|| slot.take().unwrap_or_default()),
        Err(_) => read(value, convention, slot.get_or_insert_default())?,
    }
    Ok(())
}

fn read_direction(value: Value<'_>, convention: Convention) -> Result<DVec3, Invalid> {
    let unit = value.vector(convention)?.try_normalize();
    unit.ok_or_else(|| Invalid::new("", "points nowhere", "give a direction such as [0, 1, 0]"))
}

fn read_wheel(table: Value<'_>, convention: Convention, wheel: &mut Wheel) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        WheelKey::Position => wheel.position = value.vector(convention)?,
        WheelKey::Radius => wheel.radius = value.length(convention)?,
        WheelKey::Travel => wheel.travel = Some(value.length(convention)?),
        WheelKey::Stiffness => wheel.stiffness = value.read()?,
        WheelKey::Damping => wheel.damping = value.read()?,
        WheelKey::Friction => wheel.friction = value.read()?,
        WheelKey::RollingResistance => wheel.rolling_resistance = value.read()?,
        WheelKey::Steer => wheel.steer = value.degrees(convention)?,
        WheelKey::Torque => wheel.torque = value.read()?,
        WheelKey::Power => wheel.power = value.read()?,
        WheelKey::Brake => wheel.brake = value.read()?,
        WheelKey::Assist => wheel.assist = value.read()?,
        WheelKey::Visible => wheel.visible = value.read()?,
    })
}

fn read_wing(table: Value<'_>, convention: Convention, wing: &mut Wing) -> Result<(), Invalid> {
    let is_turned_twice = table.get(WingKey::Rotation).and(table.get(WingKey::Ypr)).is_some();
    require(!is_turned_twice, "ypr", "turns a wing that `rotation` turns too", "keep one of them")?;
    read_keys!(table, |value| {
        WingKey::Position => wing.position = value.vector(convention)?,
        WingKey::Rotation => wing.rotation = value.rotation(convention)?,
        WingKey::Ypr => {
            let [yaw, pitch, roll] = value.ypr(convention)?.to_array().map(f64::to_radians);
            wing.rotation = rotation_from_ypr(yaw, pitch, roll);
        },
        WingKey::Area => wing.area = value.read()?,
        WingKey::Span => wing.span = Some(value.length(convention)?),
        WingKey::Dihedral => wing.dihedral = value.degrees(convention)?,
        WingKey::Lift => wing.lift = value.read()?,
        WingKey::Drag => wing.drag = value.read()?,
        WingKey::Moment => wing.moment = value.read()?,
        WingKey::Stall => wing.stall = value.degrees(convention)?,
        WingKey::Elevator => wing.elevator = value.degrees(convention)?,
        WingKey::Rudder => wing.rudder = value.degrees(convention)?,
        WingKey::Aileron => wing.aileron = value.degrees(convention)?,
    })
}

fn read_thruster(table: Value<'_>, convention: Convention, thruster: &mut Thruster) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        ThrusterKey::Position => thruster.position = value.vector(convention)?,
        ThrusterKey::Direction => thruster.direction = read_direction(value, convention)?,
        ThrusterKey::Thrust => thruster.thrust = value.read()?,
        ThrusterKey::Isp => thruster.isp = value.read()?,
        ThrusterKey::SeaLevelIsp => thruster.sea_level_isp = value.read()?,
        ThrusterKey::Gimbal => thruster.gimbal = value.degrees(convention)?,
        ThrusterKey::Reverse => thruster.reverse = value.read()?,
        ThrusterKey::Medium => thruster.medium = value.choice(&MEDIA)?,
        ThrusterKey::TopSpeed => thruster.top_speed = Some(value.length(convention)?),
        ThrusterKey::Rcs => thruster.rcs = value.read()?,
        ThrusterKey::Stage => thruster.stage = value.read()?,
    })
}

fn read_tank(table: Value<'_>, convention: Convention, tank: &mut Tank) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        TankKey::Fuel => tank.fuel = value.read()?,
        TankKey::Capacity => tank.capacity = value.read()?,
        TankKey::Position => tank.position = Some(value.vector(convention)?),
    })
}

fn read_flywheel(table: Value<'_>, _: Convention, wheel: &mut ReactionWheel) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        ReactionWheelKey::Torque => wheel.torque = value.read()?,
        ReactionWheelKey::Momentum => wheel.momentum = value.read()?,
    })
}

fn read_parachute(table: Value<'_>, convention: Convention, parachute: &mut Parachute) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        ParachuteKey::Position => parachute.position = value.vector(convention)?,
        ParachuteKey::DragArea => parachute.drag_area = value.read()?,
        ParachuteKey::Seconds => parachute.seconds = value.read()?,
        ParachuteKey::OpenBelow => parachute.open_below = Some(value.length(convention)?),
        ParachuteKey::Stage => parachute.stage = value.read()?,
    })
}

fn read_decoupler(table: Value<'_>, convention: Convention, decoupler: &mut Decoupler) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        DecouplerKey::Direction => decoupler.direction = read_direction(value, convention)?,
        DecouplerKey::Impulse => decoupler.impulse = value.read()?,
        DecouplerKey::Stage => decoupler.stage = value.read()?,
    })
}

fn read_port(table: Value<'_>, convention: Convention, port: &mut DockingPort) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        DockingPortKey::Position => port.position = value.vector(convention)?,
        DockingPortKey::Direction => port.direction = read_direction(value, convention)?,
        DockingPortKey::Range => port.range = value.length(convention)?,
        DockingPortKey::Speed => port.speed = value.length(convention)?,
        DockingPortKey::Angle => port.angle = value.degrees(convention)?,
        DockingPortKey::Impulse => port.impulse = value.read()?,
    })
}

fn read_seat(table: Value<'_>, convention: Convention, seat: &mut Seat) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        SeatKey::Position => seat.position = Some(value.vector(convention)?),
        SeatKey::Mode => seat.mode = Some(value.choice(&SEAT_MODES)?),
        SeatKey::Exit => seat.exit = Some(value.vector(convention)?),
    })
}

fn read_controls(table: Value<'_>, convention: Convention, controls: &mut VehicleControls) -> Result<(), Invalid> {
    read_keys!(table, |value| {
        ControlsKey::Throttle => controls.throttle = value.read()?,
        ControlsKey::Brake => controls.brake = value.read()?,
        ControlsKey::Handbrake => controls.handbrake = value.read()?,
        ControlsKey::Steer => controls.steer = value.read()?,
        ControlsKey::Pitch => controls.pitch = value.read()?,
        ControlsKey::Yaw => controls.yaw = value.read()?,
        ControlsKey::Roll => controls.roll = value.read()?,
        ControlsKey::Translate => controls.translate = convention.to_native().direction(value.read()?),
        ControlsKey::Acceleration => controls.acceleration = value.vector(convention)?,
        ControlsKey::Speed => controls.speed = Some(value.length(convention)?),
        ControlsKey::Hold => controls.hold = Some(read_hold(value, convention)?),
    })
}

fn read_hold(value: Value<'_>, convention: Convention) -> Result<Hold, Invalid> {
    if !value.is_table() {
        return value.choice(&HOLDS);
    }
    let mut holds = Vec::new();
    read_keys!(value, |value| {
        HoldKey::Spin => holds.push(Hold::Spin(value.spin(convention)?)),
        HoldKey::Rotation => holds.push(Hold::Rotation(value.rotation(convention)?)),
        HoldKey::Direction => holds.push(Hold::Direction(read_direction(value, convention)?)),
    })?;
    require(holds.len() == 1, "", "must have one key", "give a `spin`, a `rotation` or a `direction`")
        .map(|()| holds[0])
}
