//! Every key of a scene file, with its type and description: one declaration for each TOML table.
//!
//! Each declaration gives an enum of the table's keys. The parser can look a value up only by one of those, refuses
//! any other key, and takes its "did you mean" suggestions from the same list. The JSON Schema is built from the
//! declarations at compile time.
//!
//! To add a key:
//! 1. Declare it in this folder. Its one-line doc comment is its description in the schema.
//! 2. Read it in `parse`. The table's `read_keys!` doesn't compile until it has an arm for the key.
//! 3. Document it, and run `farfield schema > sim_proc/scenes/scene.schema.json`.

mod declaration_macro;
mod earth;
mod entity;
mod equipment;
mod fluid;
mod joint;
mod level;
mod procgen;
mod scene;
mod schema;
mod space;

pub(super) use self::declaration_macro::{Key, TableSpec};
pub(super) use self::earth::*;
pub(super) use self::entity::*;
pub(super) use self::equipment::*;
pub(super) use self::fluid::*;
pub(super) use self::joint::*;
pub(super) use self::level::*;
pub(super) use self::procgen::*;
pub(super) use self::scene::*;
pub(super) use self::schema::SCHEMA;
pub(super) use self::space::*;
