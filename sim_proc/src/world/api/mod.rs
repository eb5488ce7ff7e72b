//! The [`World`] facade: everything that games and commands can do, by topic.
//!
//! A method here checks its arguments and calls a system with the stores that it needs. No other folder has an
//! `impl World`.

mod animation;
mod casts;
mod clock_and_counts;
mod debug_display;
mod declared_spaces;
mod entities;
mod entity_view;
mod internal;
mod joints;
mod mass_and_layers;
mod motion;
mod navigation;
mod players;
mod render_signals;
mod rooms;
mod spaces;
mod teleport;
mod world;

pub use entity_view::EntityView;
pub use joints::JointView;
pub use spaces::SpaceView;
pub use world::World;
