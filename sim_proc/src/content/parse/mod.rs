//! Parsing scene files (TOML), and the commands (JSON) that use the same keys.

mod camera;
mod compound_parts;
mod document;
mod entity;
mod entity_placement;
mod equipment;
mod fluid;
mod joint;
mod legend;
mod level;
mod light_gait_craft;
mod load;
mod model;
mod geodetic;
mod planet;
mod planet_maps;
mod tileset;
mod date;
mod rooms;
mod scatter;
mod shape;
mod space;
mod syntax_error;
mod template_copy_limit;
mod terrain;
mod value;
mod values_with_units;
mod world;

pub use self::load::check;
