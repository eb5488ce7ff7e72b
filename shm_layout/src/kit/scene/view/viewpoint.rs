//! A camera, and the precise locations that it is expressed in.

use glam::{DQuat, DVec3, Mat4, Vec2, Vec4};

use crate::coords::{Cell, CellSize, GridPosition, RenderOrigin, SpaceId, SpaceTree, WorldPosition};
use crate::wire::{Camera, EntityId, RoomId};

/// A position as a space, a cell and an f64 offset. It is as precise at the edge of the grid as at the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Location {
    pub space: SpaceId,
    pub cell: Cell,
    /// Metres from the cell's corner.
    pub offset: DVec3,
}

impl Location {
    /// Returns the metres from here to `other`, if both are in the same space.
    #[inline]
    pub fn offset_to(&self, other: &Self, cell_size: CellSize) -> Option<DVec3> {
        (self.space == other.space).then(|| cell_size.between(self.cell, other.cell) + (other.offset - self.offset))
    }

    /// Returns the location `by` metres away, with its offset brought back within its cell.
    #[must_use]
    pub fn translated(self, by: DVec3, cell_size: CellSize) -> Self {
        let offset = self.offset + by;
        let cells = cell_size.cell_of(WorldPosition(offset));
        let cell = Cell(std::array::from_fn(|axis| self.cell.0[axis].saturating_add(cells.0[axis])));
        Self { cell, offset: offset - cell_size.corner(cells).0, ..self }
    }

    /// Returns the same location in another space, and the rotation from the old axes to the new.
    pub fn in_space(self, spaces: &SpaceTree, space: SpaceId) -> Option<(Self, DQuat)> {
        if space == self.space {
            return Some((self, DQuat::IDENTITY));
        }
        let GridPosition { cell, offset } =
            spaces.locate(GridPosition { cell: self.cell, offset: self.offset }, self.space, space)?;
        let rotation = spaces.relate(self.space, space)?.rotation;
        ((rotation.length_squared() - 1.0).abs() < 1e-3).then_some((Self { space, cell, offset }, rotation))
    }

    /// Returns the position relative to the space's origin.
    pub fn position(&self, cell_size: CellSize) -> DVec3 {
        cell_size.corner(self.cell).0 + self.offset
    }
}

/// A camera in native axes. The corner of its cell is the origin of render space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub location: Location,
    pub cell_size: CellSize,
    pub rotation: DQuat,
    /// The vertical field of view, in radians.
    pub fov: f32,
    /// The distance to the subject, in metres.
    pub focus: f32,
    /// The entity that the camera is inside, which isn't drawn.
    pub hides: EntityId,
    /// The room that the camera is in, or started in. It matters only where rooms overlap.
    pub room: RoomId,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self {
            location: Location::default(),
            cell_size: CellSize::default(),
            rotation: DQuat::IDENTITY,
            fov: 60_f32.to_radians(),
            focus: 10.0,
            hides: EntityId::NONE,
            room: RoomId::OUTDOORS,
        }
    }
}

impl Viewpoint {
    /// Converts a packet's camera, and replaces invalid values with defaults.
    pub fn from_camera(camera: &Camera, cell_size: CellSize) -> Self {
        let default = Self::default();
        let offset = if camera.offset.is_finite() { camera.offset } else { DVec3::ZERO };
        let rotation = glam::DVec4::from_array(camera.rotation).try_normalize();
        Self {
            location: Location { space: camera.space, cell: camera.cell, offset: DVec3::ZERO }
                .translated(offset, cell_size),
            cell_size,
            rotation: rotation.map_or(default.rotation, DQuat::from_vec4),
            fov: if (1e-6..3.1).contains(&camera.fov) { camera.fov } else { default.fov },
            focus: if camera.focus > 0.0 { camera.focus.clamp(1e-4, 1e12) } else { default.focus },
            hides: camera.hides,
            room: camera.room,
        }
    }

    /// Converts a packet's camera, or returns the default viewpoint if there is none.
    pub fn from_camera_or_default(camera: Option<&Camera>, cell_size: CellSize) -> Self {
        camera.map_or(Self { cell_size, ..Self::default() }, |camera| Self::from_camera(camera, cell_size))
    }

    /// Returns the same camera on a grid whose cells may be of another size.
    #[must_use]
    pub fn with_cell_size(self, cell_size: CellSize) -> Self {
        if cell_size == self.cell_size {
            return self;
        }
        let origin = Location { space: self.location.space, ..Location::default() };
        Self { location: origin.translated(self.location.position(self.cell_size), cell_size), cell_size, ..self }
    }

    /// Returns the origin of render space.
    pub fn origin(&self) -> RenderOrigin {
        RenderOrigin { cell: self.location.cell, cell_size: self.cell_size }
    }

    /// Returns the same camera, with the same view, expressed in another space.
    pub fn in_space(self, spaces: &SpaceTree, space: SpaceId) -> Option<Self> {
        let (location, space_rotation) = self.location.in_space(spaces, space)?;
        Some(Self { location, rotation: space_rotation * self.rotation, ..self })
    }

    /// Returns the distance to the near plane. With reversed float depth, a close one costs no precision.
    pub fn near(&self) -> f32 {
        (self.focus / 200.0).min(0.025)
    }

    /// Returns the tangents of half the horizontal and half the vertical field of view.
    pub fn tan_half_fov(&self, size: [u32; 2]) -> Vec2 {
        Vec2::new(size[0] as f32 / size[1] as f32, 1.0) * (self.fov / 2.0).tan()
    }

    /// Returns the pixels per radian at the centre of the picture.
    pub fn pixels_per_radian(&self, size: [u32; 2]) -> f32 {
        size[1] as f32 / (2.0 * self.tan_half_fov(size).y)
    }

    /// Returns the matrix from eye-relative metres, along the space's axes, to clip space. Depth is reversed: 1 at
    /// the near plane and 0 at infinity.
    pub fn clip_from_eye(&self, size: [u32; 2]) -> Mat4 {
        let scale = self.tan_half_fov(size).recip();
        let clip_from_view = Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, -Vec4::W, Vec4::Z * self.near());
        clip_from_view * Mat4::from_quat(self.rotation.inverse().as_quat())
    }
}
