//! Render space: the world as seen from the minimum corner of the camera's cell.
//!
//! The origin moves in whole cells only. One that slid with the camera would requantise every
//! vertex in every frame.

use glam::Vec3;

use super::{Cell, CellPosition, CellSize, WorldPosition};

/// Metres from a [`RenderOrigin`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RenderPosition(pub Vec3);

/// The origin that one frame is drawn from. It belongs to a renderer, and is in no packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RenderOrigin {
    /// The cell whose minimum corner is the origin.
    pub cell: Cell,
    /// The width of that cell.
    pub cell_size: CellSize,
}

/// The origin for a camera at `camera`.
pub fn render_origin(camera: WorldPosition, cell_size: CellSize) -> RenderOrigin {
    RenderOrigin { cell: cell_size.cell_of(camera), cell_size }
}

/// Where a position from a packet lies in render space.
#[inline]
pub fn to_render_space(position: CellPosition, origin: RenderOrigin) -> RenderPosition {
    let corner = origin.cell_size.between(origin.cell, position.cell);
    RenderPosition((corner + position.offset.as_dvec3()).as_vec3())
}

/// Adds the origin back, in f64.
#[inline]
pub fn to_world_space(position: RenderPosition, origin: RenderOrigin) -> WorldPosition {
    origin.cell_size.join(CellPosition { cell: origin.cell, offset: position.0 })
}
