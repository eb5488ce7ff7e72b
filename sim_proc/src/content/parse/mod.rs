//! Parsing scene files (TOML), and the commands (JSON) that use the same keys.

mod camera;
mod compound_parts;
mod date;
mod document;
mod entity;
mod entity_placement;
mod equipment;
mod fluid;
mod geodetic;
mod joint;
mod legend;
mod level;
mod light_gait_craft;
mod load;
mod model;
mod planet;
mod planet_maps;
mod rooms;
mod scatter;
mod shape;
mod space;
mod syntax_error;
mod template_copy_limit;
mod terrain;
mod tileset;
mod value;
mod values_with_units;
mod world;

pub use self::load::check;
