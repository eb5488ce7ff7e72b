//! The camera, and the maths that depends on it: eye-relative transforms, frustums and LOD selection.

mod frustum;
mod lod;
mod space_transforms;
mod viewpoint;

pub use frustum::{Frustum, VisibilityMask, distance_to_bounds, transformed_bounds, translated_bounds};
pub use lod::{DitherRange, FADE_SECONDS, HYSTERESIS, LodBlend, LodHistory, LodView, fade_steps};
pub use space_transforms::{CellCorner, SpaceTransforms};
pub use viewpoint::{Location, Viewpoint};
