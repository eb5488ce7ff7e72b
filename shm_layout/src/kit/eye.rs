//! A camera, in the caller's convention.

use glam::{DQuat, DVec3};

use super::scene::Viewpoint;
use crate::coords::{Cell, CellSize, Convention, SpaceId};
use crate::wire::{Camera, RoomId};

/// Where a frame is seen from. All but `cell` is in the viewer's convention.
///
/// To fly, take the last [`Frame::eye`](super::Frame::eye), move it, and pass it back. To stand at an
/// absolute position, leave `cell` at zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Eye {
    /// Its space.
    pub space: SpaceId,
    /// The room that it starts in, which matters only where rooms overlap.
    pub room: RoomId,
    /// The cell that `position` is measured from, along native axes.
    pub cell: Cell,
    /// From that cell's corner. It may lie beyond the cell.
    pub position: DVec3,
    /// Unrotated, it looks along the convention's forward axis.
    pub rotation: DQuat,
    /// In units a second. It only tells the simulation where to load ahead.
    pub velocity: DVec3,
    /// The vertical field of view, in radians.
    pub fov: f32,
    /// The distance to what it is meant to show, which sets its near plane. 0 stands for 10 m.
    pub focus: f32,
}

impl Default for Eye {
    /// At the root's origin, with a 60° lens.
    fn default() -> Self {
        Self { focus: 0.0, ..Self::of(&Viewpoint::default(), Convention::Native) }
    }
}

impl Eye {
    pub(super) fn of(viewpoint: &Viewpoint, convention: Convention) -> Self {
        let (place, convert) = (viewpoint.place, convention.from_native());
        Self {
            space: place.space,
            room: viewpoint.room,
            cell: place.cell,
            position: convert.vector(place.offset),
            rotation: convert.rotation(viewpoint.rotation),
            velocity: DVec3::ZERO,
            fov: viewpoint.fov,
            focus: convert.length(viewpoint.focus.into()) as f32,
        }
    }

    /// With defaults in place of any numbers that make no sense.
    pub(super) fn viewpoint(&self, convention: Convention, cell_size: CellSize) -> Viewpoint {
        let convert = convention.to_native();
        let camera = Camera {
            space: self.space,
            room: self.room,
            cell: self.cell,
            offset: convert.vector(self.position),
            rotation: convert.rotation(self.rotation).to_array(),
            fov: self.fov,
            focus: convert.length(self.focus.into()) as f32,
            ..Camera::default()
        };
        Viewpoint::of(&camera, cell_size)
    }
}
