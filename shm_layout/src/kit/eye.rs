//! [`Eye`], the camera that a caller passes in and gets back.

use glam::{DQuat, DVec3};

use super::scene::Viewpoint;
use crate::coords::{Cell, CellSize, Convention, SpaceId};
use crate::wire::{Camera, RoomId};

/// A camera. All its fields but `cell` are in the viewer's convention.
///
/// For a free camera, take the last [`Frame::eye`](super::Frame::eye), move it, and pass it back. To give an
/// absolute position, leave `cell` at zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Camera")]
pub struct Eye {
    /// The space that the camera is in.
    pub space: SpaceId,
    /// The room that the camera starts in, which matters only where rooms overlap.
    pub room: RoomId,
    /// The cell that `position` is measured from, along native axes.
    pub cell: Cell,
    /// The offset from that cell's corner. It may lie outside the cell.
    pub position: DVec3,
    /// The orientation. With the identity, the camera looks along the convention's forward axis.
    pub rotation: DQuat,
    /// The velocity in units a second. The simulation uses it only to load content ahead of the camera.
    pub velocity: DVec3,
    /// The vertical field of view, in radians.
    pub fov: f32,
    /// The distance to the subject, which sets the near plane. 0 stands for 10 m.
    pub focus: f32,
}

impl Default for Eye {
    /// Returns a camera at the root space's origin, with a 60° field of view.
    fn default() -> Self {
        Self { focus: 0.0, ..Self::from_viewpoint(&Viewpoint::default(), Convention::Native) }
    }
}

impl Eye {
    pub(super) fn from_viewpoint(viewpoint: &Viewpoint, convention: Convention) -> Self {
        let (location, convert) = (viewpoint.location, convention.from_native());
        Self {
            space: location.space,
            room: viewpoint.room,
            cell: location.cell,
            position: convert.vector(location.offset),
            rotation: convert.rotation(viewpoint.rotation),
            velocity: DVec3::ZERO,
            fov: viewpoint.fov,
            focus: convert.length(viewpoint.focus.into()) as f32,
        }
    }

    /// Converts to native axes, and replaces invalid values with defaults.
    pub(super) fn to_viewpoint(self, convention: Convention, cell_size: CellSize) -> Viewpoint {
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
        Viewpoint::from_camera(&camera, cell_size)
    }
}
