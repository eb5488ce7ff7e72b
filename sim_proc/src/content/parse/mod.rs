//! Parsing scene files (TOML), and the commands (JSON) that use the same keys.

mod camera;
mod components;
mod copy_limit;
mod document;
mod entity;
mod joint;
mod legend;
mod level;
mod load;
mod model;
mod parts;
mod placement;
mod planet;
mod quantity;
mod rooms;
mod scatter;
mod shape;
mod space;
mod syntax_error;
mod terrain;
mod value;
mod world;

pub use self::load::check;
