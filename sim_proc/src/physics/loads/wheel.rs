//! A wheel on the end of a ray: a spring and a damper, and a tyre that grips by stretching.
//!
//! The tread stretches with the slip, and relaxes as it rolls. So a rolling tyre's force follows its slip ratio and its
//! slip angle, and a locked one holds without creeping. The friction circle bounds both.

use std::f64::consts::TAU;

use farfield_shm::coords::turn;
use farfield_shm::wire::EntityId;
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::{LoadSum, MidStep};
use crate::content::{STANDARD_GRAVITY, Wheel};
use crate::physics::{Pose, SignedParts};

/// The fraction of its travel that a default spring gives under the vehicle's weight on the Earth.
const SAG: f64 = 0.4;
/// The damping ratios of a default damper, and of the tread.
const DAMPING_RATIOS: [f64; 2] = [0.5, 0.45];
/// The stiffness of the bump stop, over that of the spring.
const BUMP_STOP: f64 = 12.0;
/// The fraction of its radius by which a tread stretches under a force of its load on the Earth.
const STRETCH: f64 = 0.06;
/// The most radians that the tread's own vibration may turn through in a step.
const MAX_PHASE: f64 = 0.4;
/// The force over the load for each unit of slip: along the track, sideways, and sideways for a wheel that steers. A
/// softer front makes a car understeer, and so run straight at any speed.
const SLIP_STIFFNESS: [f64; 3] = [25.0, 24.0, 16.0];
/// The mass at a wheel's rim, as a fraction of what it carries.
const RIM_MASS: f64 = 0.02;
/// The default brake's force at the rim, over the weight that the wheel carries on the Earth.
const BRAKE: f64 = 4.0;
/// The fraction of its grip that an assisted wheel may always use along its track.
const MIN_TRACTION: f64 = 0.3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct WheelState {
    /// Metres by which the hub has risen.
    pub compression: f64,
    /// Radians to the right.
    pub steer: f64,
    /// Radians a second, forward.
    pub spin: f64,
    /// Radians that it has rolled, up to a whole turn.
    pub angle: f64,
    /// Metres by which the tread is stretched, forward and to the right.
    pub stretch: DVec2,
    /// What it stands on.
    pub ground: Option<EntityId>,
    /// Metres a second at which it goes forward over that.
    pub ground_speed: f64,
    /// In newtons.
    pub load: f64,
    /// Metres a second at which the tread moves over the ground.
    pub slip: f64,
}

/// What a wheel is told to do in a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WheelDemand {
    pub throttle: f64,
    pub brake: f64,
    pub is_locked: bool,
    /// In radians to the right.
    pub steer: f64,
    /// Its share of the vehicle's mass.
    pub kilograms: f64,
}

/// The ground beneath a wheel, at the start of a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GroundHit {
    pub entity: EntityId,
    /// Metres by which the hub must rise to clear it.
    pub compression: f64,
    /// From the vehicle's centre of mass, and from the ground's own.
    pub arms: [DVec3; 2],
    pub normal: DVec3,
    pub velocity: DVec3,
    pub friction: f64,
}

/// The forces at a wheel's rim, along its track.
struct Rim {
    kilograms: f64,
    speed: f64,
    drive: f64,
    brake: f64,
}

impl Rim {
    /// Its speed after some `seconds`, with a force from the road of `force - damping * speed`.
    fn speed_after(&self, force: f64, damping: f64, seconds: f64) -> f64 {
        let (momentum, braking) = (self.kilograms * self.speed + seconds * (self.drive + force), seconds * self.brake);
        (momentum - momentum.clamp(-braking, braking)) / (self.kilograms + seconds * damping)
    }
}

/// The most newtons that the drive and the brake give at the rim of a wheel that carries some `kilograms`.
pub(crate) fn rim_forces(wheel: &Wheel, state: &WheelState, kilograms: f64) -> [f64; 2] {
    let torque = wheel.power.map_or(wheel.torque, |power| wheel.torque.min(power / state.spin.abs()));
    [torque / wheel.radius, wheel.brake.map_or(BRAKE * kilograms * STANDARD_GRAVITY, |torque| torque / wheel.radius)]
}

/// Takes a wheel through a step, on a part that has this `place`. Adds its loads on the vehicle and on the ground.
pub(crate) fn roll(
    (wheel, state): (&Wheel, &mut WheelState),
    demand: WheelDemand,
    (body, place): (&MidStep, Pose),
    hit: Option<GroundHit>,
    sums: &mut [LoadSum; 2],
) {
    let (seconds, radius, kilograms) = (body.seconds, wheel.radius, demand.kilograms);
    let [drive, brake] = rim_forces(wheel, state, kilograms);
    let mut rim = Rim {
        kilograms: RIM_MASS * kilograms,
        speed: state.spin * radius,
        drive: demand.throttle * drive,
        brake: brake * if demand.is_locked { 1.0 } else { demand.brake },
    };
    let is_assisted = wheel.assist && !demand.is_locked;
    let before = std::mem::replace(state, WheelState { steer: demand.steer, ..WheelState::default() });
    let speed = match hit {
        Some(hit) => {
            let velocity = body.velocity_at(hit.arms[0]) - hit.velocity;
            let (load, stabiliser) = suspension(wheel, kilograms, body, &hit, velocity.dot(hit.normal));
            let axle = place.rotation * turn(DVec3::NEG_Y * demand.steer) * DVec3::X;
            let right = axle.reject_from_normalized(hit.normal).normalize_or_zero();
            let (forward, limit) = (hit.normal.cross(right), load * wheel.friction.midpoint(hit.friction));
            let slide = DVec2::new(velocity.dot(forward), velocity.dot(right));
            rim.brake += wheel.rolling_resistance * load;
            let tread = Tread::of(wheel, kilograms, (load, before.stretch), rim.speed, seconds);
            let (force, speed) = tread.grip(&rim, slide, (limit, is_assisted), seconds, &mut state.stretch);

            let total = hit.normal * load + forward * force.x + right * force.y;
            for ((sum, arm), sign) in sums.iter_mut().zip(hit.arms).zip([1.0, -1.0]) {
                sum.push(total * sign, arm);
                let rows = [
                    (hit.normal, stabiliser),
                    (forward, seconds * tread.damping.x),
                    (right, seconds * tread.damping.y),
                ];
                rows.into_iter().for_each(|(direction, kilograms)| sum.need_inertia(direction, arm, kilograms));
            }
            (state.compression, state.ground) = (hit.compression.min(wheel.travel()), Some(hit.entity));
            (state.load, state.ground_speed, state.slip) = (load, slide.x, (slide - DVec2::X * speed).length());
            speed
        }
        None => {
            // Its bearing slows it, and traction control keeps it from racing.
            rim.brake += wheel.rolling_resistance * kilograms;
            rim.drive *= f64::from(u8::from(!is_assisted));
            rim.speed_after(0.0, 0.0, seconds)
        }
    };
    (state.spin, state.angle) = (speed / radius, (before.angle + speed / radius * seconds) % TAU);
}

/// The load on a wheel whose ground falls away at the speed `leaving`, and the kilograms that keep that stable.
fn suspension(wheel: &Wheel, kilograms: f64, body: &MidStep, hit: &GroundHit, leaving: f64) -> (f64, f64) {
    let rate = wheel.stiffness.unwrap_or(kilograms * STANDARD_GRAVITY / (SAG * wheel.travel()));
    let damping = wheel.damping.unwrap_or(2.0 * DAMPING_RATIOS[0] * (rate * kilograms).sqrt());
    let compression = hit.compression - leaving * body.seconds / 2.0;
    let (stop, past) = (BUMP_STOP * rate, (compression - wheel.travel()).positive_part());
    let (stiffness, damping) =
        if past > 0.0 { (rate + stop, damping + (stop * kilograms).sqrt() / 2.0) } else { (rate, damping) };
    ((rate * compression + stop * past - damping * leaving).positive_part(), body.stabiliser(damping, stiffness))
}

/// A tread's force in a step is `held - damping * slip`, forward and to the right.
struct Tread {
    held: DVec2,
    damping: DVec2,
    stiffness: f64,
    /// The fraction of its stretch that rolling leaves.
    kept: DVec2,
    stretch: DVec2,
}

impl Tread {
    fn of(wheel: &Wheel, kilograms: f64, (load, stretch): (f64, DVec2), rolling: f64, seconds: f64) -> Self {
        let rate = (STANDARD_GRAVITY / (STRETCH * wheel.radius)).sqrt().min(MAX_PHASE / seconds);
        let (stiffness, damping) = (kilograms * rate * rate, 2.0 * DAMPING_RATIOS[1] * kilograms * rate);
        let sideways = SLIP_STIFFNESS[if wheel.steer > 0.0 { 2 } else { 1 }];
        let relaxation = DVec2::new(SLIP_STIFFNESS[0], sideways) * load / stiffness;
        let kept = relaxation / (relaxation + seconds * rolling.abs() + f64::MIN_POSITIVE);
        Self {
            held: -stiffness * stretch * kept,
            damping: (stiffness * seconds + damping) * kept,
            stiffness,
            kept,
            stretch,
        }
    }

    /// The force on a wheel whose hub has the velocity `slide` over the ground, and the speed of its rim afterwards.
    fn grip(
        &self,
        rim: &Rim,
        slide: DVec2,
        (limit, is_assisted): (f64, bool),
        seconds: f64,
        stretch: &mut DVec2,
    ) -> (DVec2, f64) {
        let speed = rim.speed_after(self.damping.x * slide.x - self.held.x, self.damping.x, seconds);
        let slip = slide - DVec2::X * speed;
        let wanted = self.held - self.damping * slip;
        if wanted.length() <= limit {
            *stretch = (self.stretch + slip * seconds) * self.kept;
            return (wanted, speed);
        }
        let (force, speed) = if is_assisted {
            // The drive or the brake eases off, and leaves the tyre its grip to the side.
            let left = |other: f64| (limit * limit - other * other).positive_part().sqrt();
            let (most, side) = (left(wanted.y).max(MIN_TRACTION * limit), wanted.y);
            let along = wanted.x.clamp(-most, most);
            (DVec2::new(along, side.clamp(-left(along), left(along))), speed + (along - wanted.x) / self.damping.x)
        } else {
            let force = wanted.clamp_length_max(limit);
            (force, rim.speed_after(-force.x, 0.0, seconds))
        };
        *stretch = ((self.stretch + (slide - DVec2::X * speed) * seconds) * self.kept)
            .clamp(-force.abs() / self.stiffness, force.abs() / self.stiffness);
        (force, speed)
    }
}
