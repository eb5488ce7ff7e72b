//! Reading and working a vehicle's equipment.

use farfield_shm::wire::{EntityId, PlayerId};
use serde::Serialize;

use super::World;
use crate::content::VehicleControls;
use crate::state::{Canopy, Docking, Entity, WorldError};
use crate::systems::vehicles;

/// A vehicle as it is now: an entity, with all that is welded to it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct VehicleView {
    /// Its controls.
    pub controls: VehicleControls,
    /// In kilograms, with its fuel.
    pub mass: f64,
    /// The kilograms of fuel in all its tanks.
    pub fuel: f64,
    /// The newtons that all its thrusters gave in the last step.
    pub thrust: f64,
    /// How many stages have been fired.
    pub stage: u32,
    /// The parts that have equipment, in order of id.
    pub parts: Vec<PartView>,
}

/// The equipment of one part of a vehicle.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PartView {
    /// The part.
    pub entity: EntityId,
    /// The kilograms in its tank, if it has one.
    pub fuel: Option<f64>,
    /// The newtons that its thrusters gave in the last step.
    pub thrust: f64,
    /// Its wheels, in the order of its equipment.
    pub wheels: Vec<WheelView>,
    /// Its parachute, if it has one.
    pub parachute: Option<ParachuteState>,
    /// The entity whose port its own is welded to.
    pub docked_to: Option<EntityId>,
    /// The player who is in its seat.
    pub occupant: Option<PlayerId>,
}

/// One wheel, after the last step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WheelView {
    /// What it stands on. Terrain is [`EntityId::NONE`].
    pub ground: Option<EntityId>,
    /// In newtons.
    pub load: f64,
    /// Metres by which its hub has risen.
    pub compression: f64,
    /// Radians to the right.
    pub steer: f64,
    /// Radians a second, forward.
    pub spin: f64,
    /// Metres a second at which its tread slides over the ground.
    pub slip: f64,
}

/// How far a parachute has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ParachuteState {
    /// It hasn't been opened.
    Packed,
    /// It is out, and not yet full.
    Opening,
    /// It is full.
    Open,
    /// It has been cut away.
    Cut,
}

impl World {
    /// The vehicle that an entity is a part of.
    pub fn vehicle(&mut self, id: EntityId) -> Result<VehicleView, WorldError> {
        self.while_live(id, |world| {
            let entities = &world.entities;
            let layout = entities.require(id).map(|_| vehicles::layout_of(entities, &world.globals.joints, id))?;
            let fitted = layout.fitted.iter().filter_map(|part| entities.get(part.id));
            let parts = Vec::from_iter(fitted.clone().map(|part| world.part_view(part)));
            let members = layout.members.iter().filter_map(|&(id, _)| entities.live_entity(id));
            Ok(VehicleView {
                controls: vehicles::controls_of(entities, &layout).map(|(_, controls)| controls).unwrap_or_default(),
                mass: members.map(|live| live.mass_properties().mass).sum(),
                fuel: parts.iter().filter_map(|part| part.fuel).fold(0.0, |sum, fuel| sum + fuel),
                thrust: parts.iter().fold(0.0, |sum, part| sum + part.thrust),
                stage: fitted
                    .filter_map(|part| Some(part.components.equipment.as_ref()?.stage))
                    .max()
                    .unwrap_or_default(),
                parts,
            })
        })
    }

    fn part_view(&self, part: &Entity) -> PartView {
        let (state, equipment) = (part.components.equipment.as_deref().cloned().unwrap_or_default(), part.equipment());
        let wheels = state.wheels.iter().map(|it| WheelView {
            ground: it.ground,
            load: it.load,
            compression: it.compression,
            steer: it.steer,
            spin: it.spin,
            slip: it.slip,
        });
        PartView {
            entity: part.id,
            fuel: equipment.and_then(|it| it.tank).map(|_| state.fuel),
            thrust: state.thrust,
            wheels: wheels.collect(),
            parachute: equipment.and_then(|it| it.parachute).map(|_| match state.canopy {
                Canopy::Packed => ParachuteState::Packed,
                Canopy::Out(..1.0, _) => ParachuteState::Opening,
                Canopy::Out(..) => ParachuteState::Open,
                Canopy::Cut => ParachuteState::Cut,
            }),
            docked_to: if let Docking::Docked(other) = state.docking { Some(other) } else { None },
            occupant: self.players().find(|player| player.entity() == Some(part.id)).map(|player| player.id()),
        }
    }

    /// Sets the controls of the vehicle that an entity is a part of. They stay so, unless a player in its seat steers.
    ///
    /// ```
    /// use farfield_sim::prelude::*;
    ///
    /// let scene = Scene::parse("[world]\ngravity = [0, 0, 0]")?;
    /// let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 0)?;
    /// let world = simulation.world_mut();
    /// let mut equipment = Equipment::default();
    /// equipment.thrusters.push(Thruster::new(500.0, DVec3::Y));
    /// let probe = world.spawn(Spawn::sphere(1.0).dynamic().mass(100.0).equipped(equipment))?;
    /// let mut controls = world.vehicle(probe)?.controls;
    /// (controls.throttle, controls.hold) = (0.5, Some(Hold::Still));
    /// world.set_controls(probe, controls)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_controls(&mut self, id: EntityId, controls: VehicleControls) -> Result<(), WorldError> {
        self.with_live([id], |world| vehicles::set_controls(&mut world.entities, &world.globals.joints, id, controls))
    }

    /// Fires a vehicle's next stage: the decouplers and parachutes of that number act, and its thrusters come to work.
    pub fn stage(&mut self, id: EntityId) -> Result<(), WorldError> {
        self.with_live([id], |world| vehicles::stage(&mut world.globals, &mut world.entities, id))
    }

    /// Fires an entity's decoupler, whatever its stage.
    pub fn decouple(&mut self, id: EntityId) -> Result<(), WorldError> {
        self.with_live([id], |world| vehicles::decouple(&mut world.globals, &mut world.entities, id))
    }

    /// Has an entity's docking port let go.
    pub fn undock(&mut self, id: EntityId) -> Result<(), WorldError> {
        self.with_live([id], |world| vehicles::undock(&mut world.globals, &mut world.entities, id))
    }

    /// Opens an entity's parachute.
    pub fn open_parachute(&mut self, id: EntityId) -> Result<(), WorldError> {
        self.with_live([id], |world| vehicles::open_parachute(&mut world.globals, &mut world.entities, id))
    }

    /// Cuts an entity's parachute away, for good.
    pub fn cut_parachute(&mut self, id: EntityId) -> Result<(), WorldError> {
        self.with_live([id], |world| vehicles::cut_parachute(&mut world.entities, id))
    }

    /// Sets the kilograms of fuel in an entity's tank.
    pub fn set_fuel(&mut self, id: EntityId, fuel: f64) -> Result<(), WorldError> {
        self.with_live([id], |world| vehicles::set_fuel(&mut world.entities, &world.globals.joints, id, fuel))
    }
}
