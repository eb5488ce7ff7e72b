//! Bounding boxes, mass properties, colour conversion, noise and random numbers.

mod aabb;
mod color;
mod convex_hull;
mod mass_properties;
mod perlin;
pub(crate) mod random;
mod scalar;
mod simplex;
mod vertex_grid;

pub use self::aabb::Extent;
pub(super) use self::aabb::cell_extent;
pub(super) use self::color::{LINEAR_FROM_SRGB, SRGB_FROM_LINEAR, linear_from_srgb, quantize, vertex_color};
pub(super) use self::convex_hull::convex_hull;
pub use self::mass_properties::MassProperties;
pub(super) use self::mass_properties::stretched_inertia;
pub(super) use self::perlin::{PerlinAxis, PerlinCell, add_noise};
pub(super) use self::random::Random;
pub(super) use self::scalar::smoothstep;
pub(super) use self::simplex::simplex;
pub(super) use self::vertex_grid::{grid_crossings, grid_points, grid_triangles, height_on_quad};
