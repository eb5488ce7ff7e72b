//! A scene: the state that a world starts in, with the checks and defaults that span its tables.

mod bounds;
mod camera;
mod description;
mod joints;
mod levels;
mod lint;
mod placement;
mod placement_cells;
mod precision_lint;
mod report;
mod spaces;
mod validation;

pub use self::camera::SceneCamera;
pub(super) use self::camera::{CameraOptions, camera_space};
pub use self::description::Scene;
pub(super) use self::joints::SceneJoint;
pub(super) use self::lint::lint_scene;
pub(crate) use self::placement::EntityPlacement;
pub(super) use self::placement::Repeat;
pub(super) use self::report::SceneReport;
pub(super) use self::spaces::TerrainsBySpace;
pub(super) use self::validation::{check_names, check_scatters};
