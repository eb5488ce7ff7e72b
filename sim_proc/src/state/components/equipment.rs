//! The state of an entity's equipment, and the mark of a box of water.

use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::Serialize;

use super::{Component, ComponentContext, SpaceChange};
use crate::content::{Equipment, Hold, MassProperties, Tank, VehicleControls};
use crate::physics::loads::WheelState;
use crate::state::error::WorldError;

/// Vectors are in the entity's own axes, unless they say otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct EquipmentState {
    /// One part of a vehicle has its controls.
    pub controls: Option<VehicleControls>,
    /// Whether those controls had no effect in the last tick, as when the fuel has run out.
    pub is_idle: bool,
    /// How many stages have been fired.
    pub stage: u32,
    /// In kilograms.
    pub fuel: f64,
    /// The mass properties of an entity that has a tank, without its fuel.
    pub dry: Option<MassProperties>,
    /// The newtons that its thrusters gave in the last step.
    pub thrust: f64,
    /// What its reaction wheel has taken up, in N·m·s.
    pub stored_momentum: DVec3,
    pub wheels: Vec<WheelState>,
    pub canopy: Canopy,
    pub docking: Docking,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) enum Canopy {
    #[default]
    Packed,
    /// With the fraction of its width that it has opened to, and the direction that it trails in, unless it hangs limp.
    Out(f64, DVec3),
    Cut,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) enum Docking {
    #[default]
    Free,
    /// It is being drawn toward this entity's port, and has been since a tick.
    Capturing(EntityId, u64),
    Docked(EntityId),
    /// It has let go of this one, which it won't capture until they have been out of range.
    Leaving(EntityId),
}

/// Marks an entity whose blueprint has water.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct WaterBox;

impl EquipmentState {
    /// As it starts on an entity that has the mass properties `dry`.
    pub fn new(equipment: &Equipment, dry: MassProperties) -> Self {
        Self {
            controls: equipment.controls,
            fuel: equipment.tank.map_or(0.0, |tank| tank.fuel),
            dry: equipment.tank.map(|_| dry),
            wheels: vec![WheelState::default(); equipment.wheels.len()],
            ..Self::default()
        }
    }

    /// The entity's mass properties with its fuel, which is spread as its own mass is.
    pub fn loaded_mass(&self, tank: Tank) -> Option<MassProperties> {
        let dry = self.dry?;
        Some(MassProperties::combined([dry, dry.with(Some(self.fuel), tank.position, None)]))
    }

    /// Whether its controls make its vehicle thrust or turn.
    pub fn is_under_power(&self) -> bool {
        let demands =
            |it: VehicleControls| it.throttle != 0.0 || [it.turn(), it.translate, it.acceleration] != [DVec3::ZERO; 3];
        !self.is_idle && self.controls.is_some_and(demands)
    }

    /// Whether it fits the equipment of the entity that a save gives it to.
    pub fn fits(&self, equipment: Option<&Equipment>) -> bool {
        let (wheels, tank) = equipment.map_or((0, None), |it| (it.wheels.len(), it.tank));
        self.wheels.len() == wheels
            && (0.0..=tank.map_or(0.0, |tank| tank.capacity())).contains(&self.fuel)
            && self.dry.is_none_or(|dry| dry.is_sound())
    }
}

impl Component for Box<EquipmentState> {
    fn change_space(mut self, change: &SpaceChange) -> Option<Self> {
        if let Some(controls) = self.controls.as_mut().filter(|_| !change.keeps_declared_space) {
            let turn = change.declared_rotation;
            controls.acceleration = turn * controls.acceleration;
            match &mut controls.hold {
                Some(Hold::Rotation(rotation)) => *rotation = (turn * *rotation).normalize(),
                Some(Hold::Direction(direction)) => *direction = turn * *direction,
                _ => {}
            }
        }
        Some(self)
    }

    /// The limit on an acceleration is for each axis, and a transfer may have turned it.
    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        let controls = self.controls.map(|it| VehicleControls { acceleration: it.acceleration / 2.0, ..it });
        Ok(controls.as_ref().map_or(Ok(()), VehicleControls::validate)?)
    }
}

impl Component for WaterBox {
    fn change_space(self, _: &SpaceChange) -> Option<Self> {
        Some(self)
    }

    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        Ok(())
    }
}
