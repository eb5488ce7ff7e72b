//! The working parts of a vehicle. Positions and directions are in the local axes of the entity that has them.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::vehicle_controls::VehicleControls;
use crate::content::Extent;

/// All that a dynamic entity is fitted with. Entities that are welded together make one *vehicle*, whose equipment obeys
/// one set of [controls](VehicleControls).
///
/// ```
/// use farfield_sim::content::{Equipment, Spawn, Tank, Thruster};
///
/// let mut equipment = Equipment::default();
/// equipment.tank = Some(Tank::new(900.0));
/// equipment.thrusters.push(Thruster::new(20e3, [0.0, 1.0, 0.0]).burning(300.0));
/// assert!(Spawn::cylinder(0.5, 4.0).dynamic().mass(100.0).equipped(equipment).validate().is_ok());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Equipment {
    /// Wheels, each on its own suspension.
    pub wheels: Vec<Wheel>,
    /// Wings, fins, rudders and keels.
    pub wings: Vec<Wing>,
    /// Rocket engines, jets and propellers.
    pub thrusters: Vec<Thruster>,
    /// A fuel tank.
    pub tank: Option<Tank>,
    /// A reaction wheel for each axis.
    pub reaction_wheel: Option<ReactionWheel>,
    /// A parachute.
    pub parachute: Option<Parachute>,
    /// A decoupler.
    pub decoupler: Option<Decoupler>,
    /// A docking port.
    pub docking_port: Option<DockingPort>,
    /// A seat for a player.
    pub seat: Option<Seat>,
    /// The controls that the vehicle starts with.
    pub controls: Option<VehicleControls>,
}

/// A wheel with a tyre. It rolls along −Z, and its suspension moves along Y.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Wheel {
    /// Its hub, when the suspension is fully extended.
    pub position: DVec3,
    /// In metres.
    pub radius: f64,
    /// The metres by which the hub can rise. The default is 0.7 of the radius.
    pub travel: Option<f64>,
    /// The spring's rate, in N/m. By default the vehicle's weight on the Earth takes up 0.4 of the travel.
    pub stiffness: Option<f64>,
    /// The damper's rate, in N·s/m. The default is half of critical damping.
    pub damping: Option<f64>,
    /// The tyre's coefficient of friction. The mean of this and the ground's is used.
    pub friction: f64,
    /// The rolling resistance, as a fraction of the load.
    pub rolling_resistance: f64,
    /// Degrees that it turns at full lock. A negative angle steers a rear wheel.
    pub steer: f64,
    /// The drive torque at full throttle, in N·m.
    pub torque: f64,
    /// The most watts that the drive gives.
    pub power: Option<f64>,
    /// The brake torque, in N·m. The default is enough to lock the wheel.
    pub brake: Option<f64>,
    /// Whether anti-lock braking and traction control keep the tyre from sliding along its track.
    #[doc(alias("abs", "traction_control"))]
    pub assist: bool,
    /// Whether it is drawn.
    pub visible: bool,
}

/// A lifting surface. Before its `rotation`, its leading edge faces −Z, its span runs along X, and it lifts toward +Y.
#[doc(alias("Airfoil", "ControlSurface"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Wing {
    /// The middle of its quarter-chord line.
    pub position: DVec3,
    /// As a unit quaternion.
    pub rotation: DQuat,
    /// In m².
    pub area: f64,
    /// In metres. The default gives an aspect ratio of 6.
    pub span: Option<f64>,
    /// Degrees by which each half rises toward its tip.
    pub dihedral: f64,
    /// The lift coefficient at no angle of attack.
    pub lift: f64,
    /// The drag coefficient at no lift.
    pub drag: f64,
    /// The coefficient of its pitching moment, which is positive if that raises the leading edge.
    pub moment: f64,
    /// The angle of attack at which it stalls, in degrees.
    pub stall: f64,
    /// Degrees of angle of attack that a full `pitch` control adds. Each half moves whichever way turns the vehicle as
    /// asked.
    pub elevator: f64,
    /// The same for `yaw`.
    pub rudder: f64,
    /// The same for `roll`.
    pub aileron: f64,
}

/// What a thruster needs around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Medium {
    /// Nothing, as a rocket.
    #[default]
    Any,
    /// Air, as a jet or a propeller. Its thrust follows the density.
    Air,
    /// Water, as a boat's screw.
    Water,
}

/// An engine that pushes along a direction.
#[doc(alias("Engine", "Propeller"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Thruster {
    /// Where it pushes.
    pub position: DVec3,
    /// The unit direction of its force.
    pub direction: DVec3,
    /// In newtons: in a vacuum, or at rest at sea level if it needs a medium.
    pub thrust: f64,
    /// The specific impulse, in seconds. Without one it needs no fuel.
    #[doc(alias = "specific_impulse")]
    pub isp: Option<f64>,
    /// The same at the Earth's sea level, if the pressure lowers it.
    pub sea_level_isp: Option<f64>,
    /// The most degrees by which it swivels to turn the vehicle.
    pub gimbal: f64,
    /// The fraction of its thrust that a negative throttle gives backward.
    pub reverse: f64,
    /// What it needs around it.
    pub medium: Medium,
    /// The speed through that medium at which its thrust has fallen to nothing, in metres a second.
    pub top_speed: Option<f64>,
    /// Whether it is for reaction control: it fires to turn and translate the vehicle, and ignores the throttle.
    pub rcs: bool,
    /// The stage from which it works.
    pub stage: u32,
}

/// A fuel tank. Its fuel adds to the entity's mass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tank {
    /// The kilograms that it starts with.
    pub fuel: f64,
    /// The kilograms that it can hold. The default is what it starts with.
    pub capacity: Option<f64>,
    /// The fuel's centre of mass. The default is the entity's.
    pub position: Option<DVec3>,
}

/// Flywheels that turn a vehicle without fuel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReactionWheel {
    /// About each axis, in N·m.
    pub torque: f64,
    /// The angular momentum at which it saturates, in N·m·s.
    pub momentum: Option<f64>,
}

/// A parachute, which opens once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Parachute {
    /// Where its lines are tied.
    pub position: DVec3,
    /// Its drag coefficient times its area when it is open, in m².
    pub drag_area: f64,
    /// How long it takes to open.
    pub seconds: f64,
    /// The height in the air below which it opens by itself on the way down, in metres.
    pub open_below: Option<f64>,
    /// The stage that opens it.
    pub stage: Option<u32>,
}

/// Cuts the welds between its entity and the parts on one side of it, and pushes them apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Decoupler {
    /// The unit direction toward the parts that it lets go.
    pub direction: DVec3,
    /// In newton-seconds.
    pub impulse: f64,
    /// The stage that fires it.
    pub stage: u32,
}

/// Draws in another vehicle's port that comes near, and welds the two together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct DockingPort {
    /// The middle of its face.
    pub position: DVec3,
    /// The unit direction that it faces.
    pub direction: DVec3,
    /// The metres within which it captures another.
    pub range: f64,
    /// The greatest speed between the two at which it does, in metres a second.
    pub speed: f64,
    /// The most degrees by which they may be from facing each other.
    pub angle: f64,
    /// The newton-seconds with which it pushes the other away when it lets go.
    pub impulse: f64,
}

/// What a seated player's buttons do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SeatMode {
    /// They drive a car or a boat.
    Drive,
    /// They fly an aeroplane or a rocket, with a stick and a throttle.
    Fly,
    /// They choose a velocity, which the reaction control thrusters keep.
    Hover,
    /// Nothing.
    Passenger,
}

/// A place for one player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Seat {
    /// Their eyes. The default is near the top of the entity.
    pub position: Option<DVec3>,
    /// What their buttons do. The default follows from the vehicle's equipment.
    pub mode: Option<SeatMode>,
    /// Where their character stands when they leave. The default is beside the entity.
    pub exit: Option<DVec3>,
}

impl Default for Wheel {
    fn default() -> Self {
        Self::new(DVec3::ZERO, 0.0)
    }
}

impl Wheel {
    /// A wheel that rolls freely, with a brake.
    pub fn new(position: impl Into<DVec3>, radius: f64) -> Self {
        Self {
            position: position.into(),
            radius,
            travel: None,
            stiffness: None,
            damping: None,
            friction: 1.2,
            rolling_resistance: 0.012,
            steer: 0.0,
            torque: 0.0,
            power: None,
            brake: None,
            assist: true,
            visible: true,
        }
    }

    /// Its bounding box, at any point of its travel.
    pub(crate) fn extent(&self) -> Extent {
        Extent::around(self.position, self.radius).swept(DVec3::Y * self.travel())
    }

    pub(crate) fn travel(&self) -> f64 {
        self.travel.unwrap_or(0.7 * self.radius)
    }
}

impl Default for Wing {
    fn default() -> Self {
        Self::new(DVec3::ZERO, 0.0)
    }
}

impl Wing {
    /// A level, symmetric wing with no control surface.
    pub fn new(position: impl Into<DVec3>, area: f64) -> Self {
        Self {
            position: position.into(),
            rotation: DQuat::IDENTITY,
            area,
            span: None,
            dihedral: 0.0,
            lift: 0.0,
            drag: 0.01,
            moment: 0.0,
            stall: 15.0,
            elevator: 0.0,
            rudder: 0.0,
            aileron: 0.0,
        }
    }

    pub(crate) fn span(&self) -> f64 {
        self.span.unwrap_or((6.0 * self.area).sqrt())
    }
}

impl Default for Thruster {
    fn default() -> Self {
        Self::new(0.0, DVec3::NEG_Z)
    }
}

impl Thruster {
    /// An engine at the entity's origin, which needs no fuel.
    pub fn new(thrust: f64, direction: impl Into<DVec3>) -> Self {
        Self {
            position: DVec3::ZERO,
            direction: direction.into().normalize_or_zero(),
            thrust,
            isp: None,
            sea_level_isp: None,
            gimbal: 0.0,
            reverse: 0.0,
            medium: Medium::Any,
            top_speed: None,
            rcs: false,
            stage: 0,
        }
    }

    /// The same engine, burning fuel at a specific impulse in seconds.
    #[must_use]
    pub fn burning(self, isp: f64) -> Self {
        Self { isp: Some(isp), ..self }
    }
}

impl Tank {
    /// A full tank of so many kilograms.
    pub fn new(fuel: f64) -> Self {
        Self { fuel, ..Self::default() }
    }

    pub(crate) fn capacity(&self) -> f64 {
        self.capacity.unwrap_or(self.fuel)
    }
}

impl Default for Parachute {
    fn default() -> Self {
        Self { position: DVec3::ZERO, drag_area: 0.0, seconds: 2.0, open_below: None, stage: None }
    }
}

impl Default for Decoupler {
    fn default() -> Self {
        Self { direction: DVec3::NEG_Y, impulse: 0.0, stage: 1 }
    }
}

impl Decoupler {
    /// Whether it lets go of a part that lies at `position` in its entity's axes.
    pub(crate) fn lets_go(&self, position: DVec3) -> bool {
        position.dot(self.direction) > 1e-6 * position.length()
    }
}

impl Default for DockingPort {
    fn default() -> Self {
        Self { position: DVec3::ZERO, direction: DVec3::NEG_Z, range: 0.5, speed: 1.0, angle: 15.0, impulse: 0.0 }
    }
}

impl Equipment {
    /// Whether fuel stops at a weld to a part that has the `other` equipment, and lies at `position` in this one's axes.
    pub(crate) fn seals_weld(&self, other: Option<&Self>, position: DVec3) -> bool {
        self.decoupler.is_some_and(|decoupler| decoupler.lets_go(position))
            || self.docking_port.and(other.and_then(|other| other.docking_port)).is_some()
    }

    /// Whether any thruster needs a tank.
    pub(crate) fn burns_fuel(&self) -> bool {
        self.thrusters.iter().any(|thruster| thruster.isp.is_some())
    }
}
