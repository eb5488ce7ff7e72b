//! The [`World`] facade: everything that games and commands can do, by topic.
//!
//! A method here checks its arguments and calls a system with the stores that it needs. No other folder has an
//! `impl World`.

mod animation;
mod attachments;
mod casts;
mod clock_and_counts;
mod crate_accessors;
mod debug_display;
mod entities;
mod entity_view;
mod fluids;
mod geodesy;
mod in_space;
mod joints;
mod mass_and_layers;
mod motion;
mod navigation;
mod orbits;
mod players;
mod render_events;
mod rooms;
mod spaces;
mod teleport;
mod thawing;
mod values;
mod vehicles;
mod world;

pub use entity_view::EntityView;
pub use fluids::{AirData, WaterSample};
pub use geodesy::GeodeticState;
pub use in_space::InSpace;
pub use joints::JointView;
pub use spaces::SpaceView;
pub use values::EntityValue;
pub use vehicles::{ParachuteState, PartView, VehicleView, WheelView};
pub use world::World;
