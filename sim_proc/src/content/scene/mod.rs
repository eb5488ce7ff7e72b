//! A scene: the state that a world starts in, with the checks and defaults that span its tables.

mod bounds;
mod camera;
mod date;
mod description;
mod joints;
mod levels;
mod lint;
mod precision_lint;
mod repeated_entities;
mod repeats_in_cell;
mod repeats_on_planet;
mod report;
mod spaces;
mod validation;
mod vehicles;

pub use self::camera::SceneCamera;
pub(super) use self::camera::{CameraOptions, camera_space};
pub use self::description::Scene;
pub(super) use self::joints::SceneJoint;
pub(super) use self::lint::lint_scene;
pub(crate) use self::repeated_entities::EntityPlacement;
pub(super) use self::repeated_entities::Repeat;
pub(super) use self::repeats_on_planet::PlanetGrid;
pub(super) use self::report::SceneReport;
pub(super) use self::spaces::TerrainsBySpace;
pub(super) use self::validation::{check_names, check_scatters};
