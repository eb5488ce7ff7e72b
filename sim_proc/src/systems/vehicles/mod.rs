//! Vehicles: rigid bodies with equipment, and the loads that it and the fluids put on them.

mod actuators;
mod attitude_hold;
mod controls;
mod docking;
mod layout;
mod loaded_body;
mod staging;
mod wheels;

pub(crate) use controls::{controls_of, set_controls, set_dry_mass, set_fuel, store_controls};
pub(crate) use docking::{dock, undock};
pub(crate) use layout::{hull_of, layout_of};
pub(crate) use loaded_body::{EquipmentUpdate, LoadedBody, record_equipment};
pub(crate) use staging::{cut_parachute, decouple, open_parachute, stage};
