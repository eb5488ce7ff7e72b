//! Render space: a floating origin at the minimum corner of the camera's cell, which keeps f32 positions precise.
//!
//! The origin moves only in whole cells. If it followed the camera continuously, every vertex would round differently
//! in every frame.

use glam::Vec3;

use super::{Cell, CellPosition, CellSize, WorldPosition};

/// A camera-relative position, in metres from a [`RenderOrigin`].
#[doc(alias = "camera-relative")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RenderPosition(pub Vec3);

/// The floating origin from which one frame is drawn. Each renderer has its own, and no packet holds it.
#[doc(alias("floating origin", "FloatingOrigin"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RenderOrigin {
    /// The cell whose minimum corner is the origin.
    pub cell: Cell,
    /// The width of that cell.
    pub cell_size: CellSize,
}

/// Returns the floating origin for a camera at `camera`.
#[doc(alias("floating origin", "origin rebasing"))]
pub fn render_origin(camera: WorldPosition, cell_size: CellSize) -> RenderOrigin {
    RenderOrigin { cell: cell_size.cell_of(camera), cell_size }
}

/// Converts a position from a packet to render space.
#[inline]
pub fn to_render_space(position: CellPosition, origin: RenderOrigin) -> RenderPosition {
    let corner = origin.cell_size.between(origin.cell, position.cell);
    RenderPosition((corner + position.offset.as_dvec3()).as_vec3())
}

/// Converts a position in render space to an absolute one, by adding the origin in f64.
#[inline]
pub fn to_world_space(position: RenderPosition, origin: RenderOrigin) -> WorldPosition {
    origin.cell_size.join(CellPosition { cell: origin.cell, offset: position.0 })
}
