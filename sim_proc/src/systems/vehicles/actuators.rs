//! What a vehicle's thrusters, wings and reaction wheels do in one step, for given controls.

use std::borrow::Cow;

use farfield_shm::wire::EntityId;
use glam::{DMat3, DQuat, DVec3};

use crate::content::{CollisionFilter, Equipment, Medium, STANDARD_GRAVITY, Thruster, VehicleControls};
use crate::physics::loads::{Flow, LoadSum, MidStep, add_wing, outer};
use crate::physics::{PartId, Pose, SignedParts};
use crate::state::EquipmentState;
use crate::systems::fluids::{LocalAir, LocalWater};

/// The Earth's air at sea level, in pascals and in kg/m³.
const SEA_LEVEL: [f64; 2] = [101_325.0, 1.225];
/// The share of its arm that a reaction control thruster's lever must have, for it to be used for turning.
const MIN_LEVER: f64 = 0.05;

/// One entity's equipment, through a tick.
pub(super) struct WorkingPart<'a> {
    pub id: EntityId,
    pub equipment: Cow<'a, Equipment>,
    pub state: EquipmentState,
    pub feed: usize,
    /// Whether its thrusters are a `craft`'s, which only push.
    pub is_craft: bool,
    pub layers: CollisionFilter,
}

/// A vehicle in one step.
pub(super) struct Situation<'a> {
    pub body: MidStep,
    /// Each working part in the solver, with its arm and its axes.
    pub places: Vec<(PartId, Pose)>,
    pub air: Option<LocalAir>,
    pub waters: &'a [LocalWater],
    pub controls: VehicleControls,
    /// The axes that the controls are given in, and those of the vehicle's named space.
    pub axes: DQuat,
    pub space_axes: DQuat,
    /// The kilograms of fuel that each feed has.
    pub fuel: &'a [f64],
}

/// What one part does.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub sum: LoadSum,
    /// The force and the torque in that which come from pushing on air or water.
    pub from_fluid: [DVec3; 2],
    /// In newtons.
    pub thrust: f64,
    /// In kilograms, over the step.
    pub burnt: f64,
    /// Of its reaction wheel.
    pub torque: DVec3,
}

impl Situation<'_> {
    fn water_at(&self, arm: DVec3) -> Option<Flow> {
        self.waters.iter().find(|water| water.covers(arm)).map(|water| water.flow)
    }

    fn air_at(&self, arm: DVec3) -> Option<Flow> {
        self.air.filter(|air| !air.is_thin && self.water_at(arm).is_none()).map(|air| air.flow())
    }

    /// The fluid at the end of an arm.
    pub fn flow_at(&self, arm: DVec3) -> Flow {
        self.water_at(arm).or_else(|| self.air_at(arm)).unwrap_or_default()
    }

    /// The thrusters whose stage has come, each with the index of its part, its arm and its direction.
    fn thrusters<'p>(&self, parts: &'p [WorkingPart<'_>]) -> impl Iterator<Item = (usize, &'p Thruster, DVec3, DVec3)> {
        parts.iter().zip(&self.places).enumerate().flat_map(|(index, (part, (_, place)))| {
            let ready = part.equipment.thrusters.iter().filter(|thruster| thruster.stage <= part.state.stage);
            ready.map(move |it| (index, it, place.to_space(it.position), place.rotation * it.direction))
        })
    }

    /// The direction in which the throttle pushes, or else −Z.
    pub fn nose(&self, parts: &[WorkingPart<'_>]) -> DVec3 {
        let main =
            self.thrusters(parts).filter(|it| !it.1.rcs).map(|(_, thruster, _, direction)| direction * thruster.thrust);
        main.sum::<DVec3>().normalize_or(self.axes * DVec3::NEG_Z)
    }

    /// What reaction control is told to translate by, from −1 to 1 along any direction.
    fn translation(&self, parts: &[WorkingPart<'_>]) -> DVec3 {
        let (manual, wanted) = (self.axes * self.controls.translate, self.space_axes * self.controls.acceleration);
        if wanted == DVec3::ZERO {
            return manual;
        }
        // Half of the thrusters along any line push each way.
        let rcs = self.thrusters(parts).filter(|it| it.1.rcs);
        let capacity: DMat3 = rcs.map(|(_, thruster, _, direction)| outer(direction) * (thruster.thrust / 2.0)).sum();
        let least = 1e-12 * capacity.diagonal().max_element();
        if least == 0.0 {
            manual
        } else {
            manual + (capacity + DMat3::IDENTITY * least).inverse() * wanted * self.body.start.mass
        }
    }

    /// The fraction of its rated thrust that a thruster gives where it is.
    fn efficiency(&self, thruster: &Thruster, arm: DVec3, direction: DVec3) -> f64 {
        let loss = thruster.isp.zip(thruster.sea_level_isp).map_or(0.0, |(vacuum, low)| 1.0 - low / vacuum);
        let nozzle = (1.0 - loss * self.air.map_or(0.0, |air| air.sample.pressure / SEA_LEVEL[0])).positive_part();
        let (flow, density) = match thruster.medium {
            Medium::Any => return nozzle,
            Medium::Air => (self.air_at(arm), SEA_LEVEL[1]),
            Medium::Water => (self.water_at(arm), 1000.0),
        };
        let Some(flow) = flow else { return 0.0 };
        let speed = (self.body.velocity_at(arm) - flow.velocity).dot(direction);
        nozzle * flow.density / density * thruster.top_speed.map_or(1.0, |top| (1.0 - speed / top).clamp(0.0, 1.0))
    }

    /// What each part does when the vehicle is told to `turn`, from −1 to 1 about each of its controls' axes.
    pub fn efforts(&self, parts: &[WorkingPart<'_>], turn: DVec3) -> Vec<Effort> {
        let (body, idle) = (
            &self.body,
            Effort { sum: LoadSum::ZERO, from_fluid: [DVec3::ZERO; 2], thrust: 0.0, burnt: 0.0, torque: DVec3::ZERO },
        );
        let (mut efforts, about, translation) = (vec![idle; parts.len()], self.axes * turn, self.translation(parts));
        let (mut firing, mut wanted) = (Vec::new(), vec![0.0; self.fuel.len()]);
        for (index, thruster, arm, direction) in self.thrusters(parts) {
            let lever = Some(arm.cross(direction))
                .filter(|it| it.length() > MIN_LEVER * arm.length() && !parts[index].is_craft);
            let level = match self.controls.throttle {
                _ if thruster.rcs => {
                    (translation.dot(direction) + lever.map_or(0.0, |it| it.normalize().dot(about))).clamp(0.0, 1.0)
                }
                throttle @ ..0.0 => throttle * thruster.reverse,
                throttle => throttle,
            };
            if level == 0.0 {
                continue;
            }
            let swivel = about.cross(arm.normalize_or_zero()).reject_from_normalized(direction).clamp_length_max(1.0);
            let heading = (direction + swivel * libm::tan(thruster.gimbal.to_radians())).normalize() * level.signum();
            let (efficiency, rated) = (self.efficiency(thruster, arm, heading), thruster.thrust * level.abs());
            // A rocket burns as much at any pressure, and a jet burns for the thrust that it gives.
            let used = if thruster.medium == Medium::Any { rated } else { rated * efficiency };
            let burnt = thruster.isp.map_or(0.0, |isp| used / (isp * STANDARD_GRAVITY) * body.seconds);
            wanted[parts[index].feed] += burnt;
            firing.push((index, arm, heading, [rated * efficiency, burnt], thruster));
        }
        for (index, arm, heading, [thrust, burnt], thruster) in firing {
            let (feed, effort) = (parts[index].feed, &mut efforts[index]);
            let share = if burnt > 0.0 { (self.fuel[feed] / wanted[feed]).min(1.0) } else { 1.0 };
            let force = heading * (thrust * share);
            effort.sum.push(force, arm);
            if thruster.medium != Medium::Any {
                effort.from_fluid = [effort.from_fluid[0] + force, effort.from_fluid[1] + arm.cross(force)];
            }
            thruster
                .top_speed
                .inspect(|top| effort.sum.need_inertia(heading, arm, body.stabiliser(thrust * share / top, 0.0)));
            (effort.thrust, effort.burnt) = (effort.thrust + thrust * share, effort.burnt + burnt * share);
        }

        for ((part, &(_, place)), effort) in parts.iter().zip(&self.places).zip(&mut efforts) {
            effort.from_fluid = [effort.from_fluid[0] - effort.sum.force, effort.from_fluid[1] - effort.sum.torque];
            for wing in &part.equipment.wings {
                add_wing(&mut effort.sum, body, (wing, place), (turn, self.axes), |arm| self.flow_at(arm));
            }
            effort.from_fluid = [effort.from_fluid[0] + effort.sum.force, effort.from_fluid[1] + effort.sum.torque];
            if let Some(wheel) = part.equipment.reaction_wheel {
                let (stored, most) =
                    (part.state.stored_momentum, DVec3::splat(wheel.momentum.unwrap_or(f64::INFINITY)));
                let asked = (place.rotation.inverse() * about).clamp(DVec3::NEG_ONE, DVec3::ONE) * wheel.torque;
                effort.torque = asked.max((stored - most) / body.seconds).min((stored + most) / body.seconds);
                effort.sum.torque += place.rotation * effort.torque;
            }
        }
        efforts
    }
}
